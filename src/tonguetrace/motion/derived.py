"""Channels that follow from positions: velocities, the lips, distance to the palate, and the jaw's part."""

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.motion import cleaning
from tonguetrace.motion.contours import contour_points
from tonguetrace.motion.sensors import standard_names
from tonguetrace.tracks import Tracks, coordinates

JAW_RADIUS = 110.0  # mm from an adult jaw's centre of rotation to the incisors: half a degree a mm
_CLOSED_JAW_PERCENTILE = 98  # and not the highest frame, which may be a spike
_PALATE_STEP = 0.02  # mm between the points that stand for a trace, far finer than a sensor's error
_FARTHEST_PALATE = 30.0  # mm. The tongue of a speaking mouth comes nearer than this.


def derive_channels(
    tracks: Tracks, *, palate: np.ndarray | None = None, low_pass: float | None = None
) -> Tracks:
    """Add what follows from the positions, measured or estimated. Channels that are there already stay.

    - `NAME_vx`, `NAME_vz` and `NAME_speed` (mm/s) and `NAME_acceleration` (mm/s²), for each sensor.
      Speed is tangential, in the midsagittal plane, and acceleration is its rate of change. They are
      central differences, after a filter at `low_pass` Hz: by default 20 for sensors, and 0, which is
      none, for an estimate.
    - `lip_aperture`, the distance between the lips' sensors; `lip_aperture_velocity`; and
      `lip_protrusion`, the mean of their x.
    - `NAME_palate_distance` for the tongue's sensors, given `palate` as points × (x, z) in mm.
      It is negative above the trace.
    - `NAME_x_less_jaw` and `NAME_z_less_jaw` for the tongue and the lower lip: their place in a
      frame that starts at the jaw's sensor and turns with the jaw.

    Sensors may go by their file's names, such as `TT` and `UL`, and the new channels keep those.

    >>> tracks = derive_channels(invert(sample_clip()))
    >>> tracks.units["tongue_tip_speed"]
    'mm/s'
    """
    if not tracks.points:
        raise TonguetraceError(f"{tracks.origin.source or 'tracks'}: has no sensors to derive channels from")
    if low_pass is None:
        low_pass = 0 if tracks.origin.is_estimate else cleaning.SPEECH_CUTOFF  # an estimate has no noise
    own = own_names(tracks)
    tracks = _adding(tracks, lip_channels(tracks), "mm")
    moving = [*coordinates(tracks.points), *(["lip_aperture"] if "lip_aperture" in tracks else [])]
    smooth = cleaning.low_pass(tracks.select(moving), low_pass) if low_pass else tracks
    for point in tracks.points:
        unit = tracks.units.get(f"{point}_z", "mm")
        velocity = derivative(smooth.array(coordinates([point])), tracks)
        speed = np.linalg.norm(velocity, axis=1)
        velocities = dict(zip(coordinates([point], ("vx", "vz", "speed")), (*velocity.T, speed), strict=True))
        tracks = _adding(tracks, velocities, f"{unit}/s")
        tracks = _adding(tracks, {f"{point}_acceleration": derivative(speed, tracks)}, f"{unit}/s²")
    if "lip_aperture" in tracks:
        tracks = _adding(
            tracks, {"lip_aperture_velocity": derivative(smooth["lip_aperture"], tracks)}, "mm/s"
        )
    tongue = [own[name] for name in own if name.startswith("tongue_")]
    if palate is not None:
        tracks = _adding(tracks, _palate_distances(tracks, tongue + contour_points(tracks), palate), "mm")
    if "jaw" in own:
        carried = tongue + ([own["lower_lip"]] if "lower_lip" in own else [])
        tracks = _adding(tracks, _less_jaw(tracks, carried, own["jaw"]), "mm")
    return tracks


def own_names(tracks: Tracks) -> dict[str, str]:
    """From our name for each sensor to the one that it has in these tracks."""
    ours = standard_names(tracks)
    return {ours.get(point, point): point for point in tracks.points}


def derivative(values: np.ndarray, clock: Tracks) -> np.ndarray:
    """Central differences along the first axis, within each unbroken stretch. A lone frame has none."""
    change = np.full(values.shape, np.nan)
    known = np.isfinite(values).all(axis=tuple(range(1, values.ndim)))
    for start, stop in cleaning.unbroken_stretches(clock, known):
        if stop - start > 1:
            change[start:stop] = np.gradient(values[start:stop], clock.time[start:stop], axis=0)
    return change


def lip_channels(tracks: Tracks) -> dict[str, np.ndarray]:
    """`lip_aperture` and `lip_protrusion` from the two lips' sensors, and nothing if one is lacking."""
    own = own_names(tracks)
    if not {"upper_lip", "lower_lip"} <= own.keys():
        return {}
    upper, lower = (tracks.array(coordinates([own[lip]])) for lip in ("upper_lip", "lower_lip"))
    return {
        "lip_aperture": np.linalg.norm(upper - lower, axis=1),
        "lip_protrusion": (upper + lower)[:, 0] / 2,
    }


def _adding(tracks: Tracks, channels: dict[str, np.ndarray], unit: str) -> Tracks:
    """New channels are as precise as the positions, so an estimate's are not written with nine digits."""
    precision = np.result_type(tracks[f"{tracks.points[0]}_z"], np.float32)
    return tracks.with_channels(
        {n: v.astype(precision) for n, v in channels.items() if n not in tracks}, unit
    )


def _palate_distances(tracks: Tracks, points: list[str], palate: np.ndarray) -> dict[str, np.ndarray]:
    from scipy.spatial import KDTree

    trace = _finely_spaced(np.asarray(palate, float))
    tree, channels = KDTree(trace), {}
    for point in points:
        path = tracks.array(coordinates([point]))
        known, signed = np.isfinite(path).all(axis=1), np.full(len(path), np.nan)
        distance, nearest = tree.query(path[known])
        signed[known] = np.where(path[known, 1] > trace[nearest, 1], -distance, distance)
        channels[f"{point}_palate_distance"] = signed
    if not any((np.abs(signed) < _FARTHEST_PALATE).any() for signed in channels.values()):
        raise TonguetraceError(
            f"{tracks.origin.source or 'tracks'}: no tongue sensor comes near the palate; "
            "is the trace in the sensors' frame?"
        )
    return channels


def _finely_spaced(trace: np.ndarray) -> np.ndarray:
    if trace.ndim != 2 or trace.shape[1] != 2 or np.isfinite(trace).all(axis=1).sum() < 2:
        raise TonguetraceError(
            f"a palate is two or more points × (x, z), not an array of shape {trace.shape}"
        )
    trace = trace[np.isfinite(trace).all(axis=1)]
    along = np.r_[0, np.linalg.norm(np.diff(trace, axis=0), axis=1).cumsum()]
    steps = np.linspace(0, along[-1], min(2 + int(along[-1] / _PALATE_STEP), 1_000_000))
    return np.column_stack([np.interp(steps, along, axis) for axis in trace.T])


def _less_jaw(tracks: Tracks, points: list[str], jaw_name: str) -> dict[str, np.ndarray]:
    """One sensor cannot show the jaw's turning, so that is estimated from how far the jaw has opened."""
    jaw = tracks.array(coordinates([jaw_name]))
    seen = jaw[np.isfinite(jaw).all(axis=1)]
    if len(seen) < 2:
        return {}
    main_axis = np.linalg.eigh(np.cov(seen.T)).eigenvectors[:, -1]
    height = jaw @ (main_axis if main_axis[1] >= 0 else -main_axis)
    opening = (np.nanpercentile(height, _CLOSED_JAW_PERCENTILE) - height) / JAW_RADIUS
    cos, sin = np.cos(opening), np.sin(opening)
    channels: dict[str, np.ndarray] = {}
    for point in points:
        x, z = (tracks.array(coordinates([point])) - jaw).T
        channels |= {f"{point}_x_less_jaw": cos * x - sin * z, f"{point}_z_less_jaw": sin * x + cos * z}
    return channels
