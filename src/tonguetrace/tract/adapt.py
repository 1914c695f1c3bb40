"""Fitting the reference tract to one speaker's sensors and palate."""

from dataclasses import replace

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.motion.frames import rigid_transform
from tonguetrace.motion.sensors import with_standard_names
from tonguetrace.tracks import POINTS, Tracks, coordinates
from tonguetrace.tract import anatomy
from tonguetrace.tract.anatomy import CENTRE
from tonguetrace.tract.curves import along
from tonguetrace.tract.tongue import Tract, polar, sensor_sites, tongue_sensors

_SAME_FRAME = 16.0  # mm: sensors this near the reference's are in a bite-plane frame already
_LONGEST_TONGUE = 90.0
_ENOUGH_TO_REACH = 3000  # frames after which the tongue has surely touched all of the palate
_BLEND = np.radians(14)


def tract_of(tracks: Tracks, palate: np.ndarray | None = None) -> Tract:
    """The tract that tracks were estimated in, or else one adapted to them."""
    if (
        palate is None
        and "tract" in tracks.provenance
        and ("tip_raise" in tracks or len(tongue_sensors(tracks.points)) > 1)
    ):
        return Tract.from_json(tracks.provenance["tract"])
    # A table of the default model's that has lost its description still shows where it is from.
    if (
        palate is None
        and "speech" in tracks
        and "jaw_x" in tracks
        and np.allclose(np.nanmean(tracks.array(["jaw_x", "jaw_z"]), axis=0), anatomy.REST["jaw"], atol=3)
    ):
        return Tract()
    return adapt_tract(tracks, palate)


def adapt_tract(tracks: Tracks, palate: np.ndarray | None = None) -> Tract:
    """A tract for the speaker of `tracks`, which need two tongue sensors or more.

    `palate` is a trace, points × (x, z), in the same frame. Without it the palate is estimated
    from how far the tongue reaches.
    """
    tracks, source = with_standard_names(tracks), tracks.provenance.get("source", "tracks")
    names = [p for p in tracks.points if p in POINTS or p.startswith("tongue_")]
    live = [name for name in names if np.isfinite(tracks[f"{name}_z"]).any()]
    means = {name: np.nanmean(tracks.array(coordinates([name])), axis=0) for name in live}
    tongue = sorted(tongue_sensors(means), key=lambda name: -means[name][0])
    if len(tongue) < 2:
        raise TonguetraceError(
            f"{source}: needs two tongue sensors, with names such as tongue_tip and tongue_body "
            f"(--sensors gives names); it has {', '.join(tracks.points) or 'none'}"
        )
    on_tongue = np.array([means[name] for name in tongue])
    if not 4 < (length := np.linalg.norm(on_tongue[0] - on_tongue[-1])) < _LONGEST_TONGUE:
        raise TonguetraceError(f"{source}: tongue sensors {length:.1f} mm apart; check --units")
    others = [name for name in means if name not in tongue]
    own = np.array([means[name] for name in tongue + others])
    reference = np.vstack(
        [along(anatomy.OUTLINE, sensor_sites(on_tongue)), *(anatomy.REST[n] for n in others)]
    )
    tract = Tract()
    if np.linalg.norm(own - reference, axis=1).max() > _SAME_FRAME:
        rotation, shift = rigid_transform(own, reference)
        tract = Tract(turn=float(np.arctan2(rotation[0, 1], rotation[0, 0])), shift=tuple(shift.tolist()))
    tract = replace(tract, rest=dict(zip(tongue + others, tract.place(own), strict=True)))
    if {"upper_lip", "lower_lip"} <= set(others):
        upper, lower = (tract.place(tracks.array(coordinates([lip]))) for lip in POINTS[-2:])
        tract = replace(tract, closed_lips=float(np.nanpercentile((upper - lower)[:, 1], 5)))
    tract = replace(tract, roof=_roof_from_reach(tract, tracks))
    return tract if palate is None else replace(tract, roof=_roof_from_trace(tract, palate))


def _roof_from_reach(tract: Tract, tracks: Tracks) -> np.ndarray:
    """Where the tongue got to. A short take may reach nowhere, so it leans on the usual room."""
    angle, radius = polar(anatomy.ROOF)
    top = slice(anatomy.ROOT, anatomy.APEX - 1)

    def radii(outline: np.ndarray) -> np.ndarray:
        own_angle, own_radius = polar(outline[top][::-1])
        return np.interp(angle, np.maximum.accumulate(own_angle), own_radius)

    parameters = tract.fit(tracks.frames(slice(None, None, 1 + len(tracks) // 4000)))
    outlines = tract.free_outlines(parameters[np.isfinite(parameters[:, 0])])
    reach = np.percentile([radii(outline) for outline in outlines], 99.5, axis=0)
    usual = radius + radii(tract.rest_outline) - radii(anatomy.OUTLINE)
    trust = min(1.0, len(tracks) / tracks.rate * 50 / _ENOUGH_TO_REACH)
    # The pharynx's wall is never touched, and the teeth stay where they are.
    touched = np.interp(np.arange(len(angle)), [anatomy.HARD_PALATE_END, anatomy.VELUM_END], [trust, 0])
    change = np.maximum(reach, touched * reach + (1 - touched) * usual) - radius
    change = np.convolve(np.pad(change, 3, "edge"), np.hanning(7) / 3, "valid")
    return _from_polar(angle, radius + change * np.interp(np.arange(len(angle)), [0, 10], [0, 1]))


def _roof_from_trace(tract: Tract, palate: np.ndarray) -> np.ndarray:
    angle, radius = polar(tract.roof)
    trace_angle, trace_radius = polar(tract.place(palate[np.isfinite(palate).all(axis=1)]))
    order = trace_angle.argsort()
    change = trace_radius[order] - np.interp(trace_angle[order], angle, radius)
    if len(change) < 3 or np.abs(np.median(change)) > 15:
        raise TonguetraceError("the palate does not lie over the tongue: is it in the sensors' frame?")
    first, last = trace_angle[order[[0, -1]]]
    knots = np.r_[min(angle[0], first - 1e-3), trace_angle[order], last + 2 * _BLEND]
    return _from_polar(angle, radius + np.interp(angle, knots, np.r_[0, change, 0]))


def _from_polar(angle: np.ndarray, radius: np.ndarray) -> np.ndarray:
    return CENTRE + radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
