"""The face measures that video, stereo video and markers all reduce to."""

from dataclasses import replace

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.motion.sensors import with_standard_names
from tonguetrace.tracks import Tracks

DISTANCES = ("mouth_height", "mouth_width", "jaw_drop", "upper_lip_protrusion", "lower_lip_protrusion")
SHARES = ("upper_teeth", "lower_teeth", "confidence")
APPEARANCE = tuple(f"mouth_appearance_{number}" for number in range(1, 9))
LEAST_CONFIDENCE = 0.2


def face_tracks(time: np.ndarray, distances: np.ndarray, shares: np.ndarray) -> Tracks:
    """From frames × `DISTANCES` and frames × `SHARES`. Where the face is lost, confidence is 0."""
    shares = np.column_stack([shares[:, :2], np.nan_to_num(shares[:, 2])]).astype(np.float32)
    tracks = Tracks.from_array(time, distances.astype(np.float32), DISTANCES, "mm")
    return tracks.with_channels(dict(zip(SHARES, shares.T, strict=True)))


def as_measures(tracks: Tracks) -> Tracks:
    """Face measures from a table of them, in any subset, or from lip and jaw sensors."""
    plain = {name.lower().replace(" ", "_"): values for name, values in tracks.channels.items()}
    channels = {name: plain[name] for name in (*DISTANCES, *SHARES, *APPEARANCE) if name in plain}
    if np.isnan(channels.get("confidence", np.zeros(1))).all():
        del channels["confidence"]
    if not set(channels) & set(DISTANCES):
        channels = _from_markers(with_standard_names(tracks))
    if not channels:
        raise TonguetraceError(
            f"{tracks.origin.source or 'face'}: has none of {', '.join(DISTANCES)}, and no lip or jaw sensors"
        )
    units = {name: "mm" for name in channels if name in DISTANCES}
    return Tracks(tracks.time, channels, units, tracks.provenance, tracks.origin)


def confident(measures: Tracks) -> Tracks:
    """All of `DISTANCES`, with NaN where confidence is low or a measure is missing."""
    doubtful = ~(measures["confidence"] >= LEAST_CONFIDENCE) if "confidence" in measures else False
    missing = np.nan * measures.time
    channels = {name: np.where(doubtful, np.nan, measures.channels.get(name, missing)) for name in DISTANCES}
    return replace(measures, channels=channels, units=dict.fromkeys(channels, "mm"))


def centred(measures: Tracks) -> Tracks:
    """The `confident` distances less their means. An offset must not matter."""
    distances = confident(measures)
    known = {name: values for name, values in distances.channels.items() if np.isfinite(values).any()}
    return distances.with_channels({name: values - np.nanmean(values) for name, values in known.items()})


def appearance_of(measures: Tracks) -> np.ndarray | None:
    """Frames × `APPEARANCE`. The components count only together, so it is None if any is missing."""
    return measures.array(APPEARANCE) if all(name in measures for name in APPEARANCE) else None


def _from_markers(markers: Tracks) -> dict[str, np.ndarray]:
    channels, points = {}, set(markers.points)
    if {"upper_lip", "lower_lip"} <= points:
        channels["mouth_height"] = markers["upper_lip_z"] - markers["lower_lip_z"]
    if {"left_lip_corner", "right_lip_corner"} <= points:
        channels["mouth_width"] = np.abs(markers["left_lip_corner_y"] - markers["right_lip_corner_y"])
    if "jaw" in points:
        channels["jaw_drop"] = -markers["jaw_z"]
    lips = [lip for lip in ("upper_lip", "lower_lip") if lip in points]
    return channels | {f"{lip}_protrusion": markers[f"{lip}_x"] for lip in lips}
