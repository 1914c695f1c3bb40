"""The names that laboratories give their sensors, and ours."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.tracks import TONGUE, Tracks, coordinates

_ALIASES = {
    "jaw": "jaw li lt mani lowerincisor lowerteeth chin",
    "upper_lip": "ul ulip upperlip",
    "lower_lip": "ll llip lowerlip",
    "left_lip_corner": "ml lc leftlipcorner",
    "right_lip_corner": "mr rc rightlipcorner",
    "velum": "velum vel v",
}
_TIP = ("tt", "ttip", "tonguetip")
# For a lone sensor on the tongue, or more than four, only the names that leave no doubt.
_TONGUE_ALIASES = {"tongue_tip": " ".join(_TIP), "tongue_dorsum": "td tdorsum tonguedorsum"}
_FRAMES_ENOUGH = 2000  # for a median
_ON_THE_TONGUE = re.compile(r"t[tbdrm1-4]|tbo\d|t(ongue)?(tip|blade|mid|middle|body|dorsum|back|root)")
FRONT_TO_BACK: dict[int, tuple[str, ...]] = {
    2: ("tongue_tip", "tongue_dorsum"),
    3: TONGUE,
    4: ("tongue_tip", "tongue_blade", "tongue_body", "tongue_dorsum"),
}


def renamed(tracks: Tracks, names: Mapping[str, str]) -> Tracks:
    """Give sensors new names, as `{old: new}`."""

    def new(channel: str) -> str:
        sensor, _, axis = channel.rpartition("_")
        return f"{names[sensor]}_{axis}" if sensor in names else channel

    if shared := [name for name, count in Counter(map(new, tracks)).items() if count > 1]:
        sensor = shared[0].rpartition("_")[0]
        raise TonguetraceError(f"{tracks.origin.source or 'tracks'}: two sensors would be named {sensor}")
    channels = {new(name): values for name, values in tracks.channels.items()}
    return replace(tracks, channels=channels, units={new(n): u for n, u in tracks.units.items()})


def with_standard_names(tracks: Tracks) -> Tracks:
    """Turn `TT`, `T1`, `ulip` and the like into our names."""
    return renamed(tracks, standard_names(tracks))


def standard_names(tracks: Tracks) -> dict[str, str]:
    """Our names for the sensors that go by another, as `{theirs: ours}`."""
    plain = {point: re.sub(r"[\W_]", "", point.lower()) for point in tracks.points}
    names = {}
    tongue = {point: name for point, name in plain.items() if _ON_THE_TONGUE.fullmatch(name)}
    goes_by_order = len(tongue) in FRONT_TO_BACK
    for ours, aliases in (_ALIASES if goes_by_order else _ALIASES | _TONGUE_ALIASES).items():
        found = [point for alias in aliases.split() for point in plain if plain[point] == alias]
        if found and ours not in plain:
            names[found[0]] = ours
    if goes_by_order and not set(tongue) <= set(FRONT_TO_BACK[4]):
        names |= dict(zip(_from_the_tip(tracks, tongue), FRONT_TO_BACK[len(tongue)], strict=True))
    return names


def usual_place(tracks: Tracks, point: str) -> np.ndarray | None:
    """A sensor's median x, y and z, with y = 0 if it was not measured. None for a dead sensor."""
    step = 1 + len(tracks) // _FRAMES_ENOUGH
    place = []
    for name in coordinates([point], "xyz"):
        values = tracks.channels.get(name, np.empty(0))
        values = values[np.isfinite(values)][::step]
        place.append(np.median(values) if len(values) else 0.0 if name.endswith("y") else np.nan)
    return np.array(place) if np.isfinite(place).all() else None


def _from_the_tip(tracks: Tracks, tongue: dict[str, str]) -> list[str]:
    """`TB` is a blade, a body or a back, so tongue sensors go by their order in the mouth.

    One that is called the tip stays the tip, so that wrong axes are seen and not covered up.
    """
    places = {point: place for point in tongue if (place := usual_place(tracks, point)) is not None}
    if len(places) < len(tongue):  # a dead sensor has no place
        return sorted(tongue, key=lambda point: (_rank(tongue[point]), tongue[point]))
    tip = next((point for point, name in tongue.items() if name in _TIP), None)
    if tip is None:
        return sorted(tongue, key=lambda point: -places[point][0])
    return sorted(tongue, key=lambda point: (point != tip, np.linalg.norm(places[point] - places[tip])))


def _rank(name: str) -> int:
    """Tip, blade or body, middle, dorsum, and root or back. Numbered sensors all rank alike."""
    part = name.removeprefix("tongue") if name.startswith("tongue") else name[1:]
    return "tbmdr".find("r" if part == "back" else part[0])
