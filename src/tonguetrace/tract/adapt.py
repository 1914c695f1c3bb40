"""Fitting the reference tract to one speaker's sensors and palate."""

from dataclasses import replace

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.motion.contours import contour_points
from tonguetrace.motion.frames import rigid_transform
from tonguetrace.motion.sensors import with_standard_names
from tonguetrace.tracks import POINTS, Tracks, coordinates
from tonguetrace.tract import anatomy
from tonguetrace.tract.curves import along
from tonguetrace.tract.palate import SENTENCE, roof_from_reach, roof_from_trace
from tonguetrace.tract.tongue import Tract, sensor_sites, tongue_sensors

_LIPS = ("upper_lip", "lower_lip")
_SAME_FRAME = 16.0  # mm: sensors this near the reference's are level with the bite plane already
_SAME_ORIGIN = 3.5  # mm: about how far speakers differ, so a smaller shift would be a guess
_TONGUE_LENGTHS = (4.0, 90.0)  # mm from the first sensor to the last; past these the unit is wrong
_LIPS_MEET = 5  # the percentile of a speaker's lip distances that counts as closed
_TIP_TOUCHES = 98  # and of the tip's heights
_RIDGE = (-16.0, -3.0)  # its x, from back to front


def tract_of(tracks: Tracks, palate: np.ndarray | None = None) -> Tract:
    """The tract that tracks were estimated in, or else one adapted to them."""
    has_tongue = anatomy.PARAMETERS[0] in tracks or len(tongue_sensors(tracks.points)) > 1
    if palate is None and has_tongue and tracks.origin.tract is not None:
        return Tract.from_json(tracks.origin.tract)
    if palate is None and _is_default_estimate(tracks):
        return Tract()
    return adapt_tract(tracks, palate)


def can_be_drawn(tracks: Tracks) -> bool:
    """Whether `tract_of` finds a tract for the tracks."""
    try:
        tract_of(tracks)
    except TonguetraceError:
        return False
    return True


def adapt_tract(tracks: Tracks, palate: np.ndarray | None = None) -> Tract:
    """A tract for the speaker of `tracks`, which need two tongue sensors or more.

    `palate` is a trace, points × (x, z), in the same frame. Without it the palate is estimated
    from how far the tongue reaches.
    """
    tracks = with_standard_names(tracks)
    palate = None if palate is None else palate[np.isfinite(palate).all(axis=1)]
    means = _mean_positions(tracks)
    level = _levelled(means)
    further = _to_incisors(level, means, tracks, palate)
    shift = level.shift + further if np.abs(further).max() > _SAME_ORIGIN else level.shift
    tract = replace(level, shift=(float(shift[0]), float(shift[1])))
    tract = replace(tract, rest={name: tract.place(mean) for name, mean in means.items()})
    if set(_LIPS) <= set(means):
        tract = replace(tract, closed_lips=_closed_lips(tract, tracks))
    tract = replace(tract, roof=roof_from_reach(tract, tracks))
    return tract if palate is None else replace(tract, roof=roof_from_trace(tract, palate))


def carried_into(tracks: Tracks, tract: Tract, host: Tracks, host_tract: Tract) -> Tracks:
    """`tracks` as they are drawn over `host`, described by its tract.

    Estimates in one tract are returned as they are. Otherwise the two have different heads and frames,
    so each point keeps only its movement, about the host's mean for that point.
    """
    if tracks.origin.tract is not None and tracks.origin.tract == host.origin.tract:
        return tracks
    kept = [name for name in tracks if name in ("speech", "velum", "voicing") or name.endswith("_sd")]
    moved = tracks.select(kept)
    for point in host_tract.rest:
        own, hosts = tract.movement(tracks, point), host_tract.movement(host, point)
        if np.isfinite(own).any():
            usual = np.nanmean(hosts, axis=0) if np.isfinite(hosts).any() else 0
            placed = host_tract.to_speaker(own - np.nanmean(own, axis=0) + usual + host_tract.rest[point])
            moved = moved.with_channels(dict(zip(coordinates([point]), placed.T, strict=True)), "mm")
    return host_tract.describe(moved.with_channels(host_tract.lips(moved), "mm"))


def _is_default_estimate(tracks: Tracks) -> bool:
    """An estimate that has lost its description names no tract, but the jaw shows if it is the reference."""
    if not tracks.origin.is_estimate or "jaw" not in tracks.points:
        return False
    return np.allclose(np.nanmean(tracks.array(coordinates(["jaw"])), axis=0), anatomy.REST["jaw"], atol=3)


def _mean_positions(tracks: Tracks) -> dict[str, np.ndarray]:
    """Of the live sensors that a tract has a place for, with the tongue's first, from front to back."""
    source = tracks.origin.source or "tracks"
    names = [point for point in tracks.points if point in POINTS or point.startswith("tongue_")]
    live = [name for name in names if np.isfinite(tracks[f"{name}_z"]).any()]
    means = {name: np.nanmean(tracks.array(coordinates([name])), axis=0) for name in live}
    tongue = sorted(tongue_sensors(means), key=lambda name: -means[name][0])
    if len(tongue) < 2 and contour_points(tracks):
        raise TonguetraceError(f"{source}: holds contours in the probe's frame, which give no head or mesh")
    if len(tongue) < 2:
        raise TonguetraceError(
            f"{source}: needs two tongue sensors, with names such as tongue_tip and tongue_body "
            f"(--sensors gives names); it has {', '.join(tracks.points) or 'none'}"
        )
    length = np.linalg.norm(means[tongue[0]] - means[tongue[-1]])
    if not _TONGUE_LENGTHS[0] < length < _TONGUE_LENGTHS[1]:
        raise TonguetraceError(f"{source}: tongue sensors {length:.1f} mm apart; check --units and --axes")
    return {name: means[name] for name in tongue} | means


def _levelled(means: dict[str, np.ndarray]) -> Tract:
    """A tract whose turn and shift bring the speaker's sensors near the reference's."""
    own, count = np.array(list(means.values())), len(tongue_sensors(means))
    others = [anatomy.REST[name] for name in list(means)[count:]]
    reference = np.vstack([along(anatomy.OUTLINE, sensor_sites(own[:count])), *others])
    if np.linalg.norm(own - reference, axis=1).max() <= _SAME_FRAME:
        return Tract()
    rotation, shift = rigid_transform(own, reference)
    return Tract(turn=float(np.arctan2(rotation[0, 1], rotation[0, 0])), shift=tuple(shift.tolist()))


def _to_incisors(
    level: Tract, means: dict[str, np.ndarray], tracks: Tracks, palate: np.ndarray | None
) -> np.ndarray:
    """The further shift that puts the edge of the upper incisors at the origin.

    Laboratories put their origin anywhere, often on the gum. The tip, the jaw and the lips each say where
    the teeth are. So does the ridge, which the palate's trace shows, or else the height that the tip reaches.
    """
    tip = next(iter(means))
    offsets = {name: anatomy.REST[name] - level.place(means[name]) for name in anatomy.REST if name in means}
    guesses = [anatomy.REST["tongue_tip"] - level.place(means[tip])]
    if "jaw" in offsets:
        guesses.append(offsets["jaw"])
    if set(_LIPS) <= set(offsets):
        guesses.append(np.mean([offsets[lip] for lip in _LIPS], axis=0))
    forward, upward = np.median(guesses, axis=0)

    def under_ridge(points: np.ndarray) -> np.ndarray:
        x, z = level.place(points).T
        ridge = np.interp(x + forward, *anatomy.ROOF[anatomy.HARD_PALATE_END :: -1].T)
        return (ridge - z)[(x + forward > _RIDGE[0]) & (x + forward < _RIDGE[1]) & np.isfinite(z)]

    if palate is not None and len(gaps := under_ridge(palate)):
        return np.array([forward, gaps.mean()])
    if len(tracks) >= SENTENCE * tracks.rate and len(gaps := under_ridge(tracks.array(coordinates([tip])))):
        upward = (upward + np.percentile(gaps, 100 - _TIP_TOUCHES)) / 2
    return np.array([forward, upward])


def _closed_lips(tract: Tract, tracks: Tracks) -> float:
    """The distance between the lip sensors at which the lips meet. In a mere moment they may never do."""
    upper, lower = (tract.place(tracks.array(coordinates([lip]))) for lip in _LIPS)
    distance = (upper - lower)[:, 1]
    if len(tracks) < SENTENCE * tracks.rate or np.isnan(distance).all():
        return float(tract.rest["upper_lip"][1] - tract.rest["lower_lip"][1] - anatomy.REST_APERTURE)
    return float(np.nanpercentile(distance, _LIPS_MEET))
