"""The names that laboratories give their sensors, and ours."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from tonguetrace.tracks import TONGUE, Tracks

_ALIASES = {
    "jaw": "jaw li lt mani lowerincisor lowerteeth chin",
    "upper_lip": "ul ulip upperlip",
    "lower_lip": "ll llip lowerlip",
    "left_lip_corner": "ml lc leftlipcorner",
    "right_lip_corner": "mr rc rightlipcorner",
}
_ON_THE_TONGUE = re.compile(r"t[tbdrm1-4]|tbo\d|t(ongue)?(tip|blade|mid|middle|body|dorsum|back|root)")
_FRONT_TO_BACK = {
    2: ("tongue_tip", "tongue_dorsum"),
    3: TONGUE,
    4: ("tongue_tip", "tongue_blade", "tongue_body", "tongue_dorsum"),
}


def renamed(tracks: Tracks, names: Mapping[str, str]) -> Tracks:
    """Give sensors new names, as `{old: new}`."""

    def new(channel: str) -> str:
        sensor, _, axis = channel.rpartition("_")
        return f"{names[sensor]}_{axis}" if sensor in names else channel

    channels = {new(name): values for name, values in tracks.channels.items()}
    return replace(tracks, channels=channels, units={new(n): u for n, u in tracks.units.items()})


def with_standard_names(tracks: Tracks) -> Tracks:
    """Turn `TT`, `T1`, `ulip` and the like into our names.

    `TB` is a blade, a body or a back, so tongue sensors are named by their order in the mouth.
    """
    plain = {point: re.sub(r"[\W_]", "", point.lower()) for point in tracks.points}
    names = {}
    for ours, aliases in _ALIASES.items():
        found = [point for alias in aliases.split() for point in plain if plain[point] == alias]
        if found and ours not in plain:
            names[found[0]] = ours
    tongue = [point for point in plain if _ON_THE_TONGUE.fullmatch(plain[point])]
    if len(tongue) in _FRONT_TO_BACK and not set(tongue) <= set(_FRONT_TO_BACK[4]):
        if all(np.isfinite(tracks[f"{point}_x"]).any() for point in tongue):
            tongue.sort(key=lambda point: -np.nanmean(tracks[f"{point}_x"]))
        else:
            # A dead sensor has no place, so go by its name: TT, TB, TM, TD, TR, or T1 to T4.
            tongue.sort(key=lambda point: ("tbmdr".find(plain[point][1]), plain[point]))
        names |= dict(zip(tongue, _FRONT_TO_BACK[len(tongue)], strict=True))
    return renamed(tracks, names)
