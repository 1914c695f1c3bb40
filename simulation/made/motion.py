"""Sensor files, and how alike two sets of tracks are."""

import numpy as np

from tonguetrace.tracks import POINTS, TONGUE, Tracks, coordinates

TONGUE_XZ = coordinates(TONGUE)
OFFSET = np.array([60.0, 0.0, -30.0])  # of a made articulograph's frame from the upper incisors


def r(first, second, names=TONGUE_XZ):
    """Mean Pearson correlation of channels, over the frames that both have."""
    count = min(len(first), len(second))
    return np.mean([np.corrcoef(first[name][:count], second[name][:count])[0, 1] for name in names])


def distance(first, second, names=TONGUE_XZ):
    count = min(len(first), len(second))
    return np.sqrt(np.mean((first.array(names)[:count] - second.array(names)[:count]) ** 2))


def sensors(estimate, rate=100.0):
    """Sensors that move as a fixed mixture of an estimate's channels, in a frame of their own."""
    time = np.arange(int(estimate.time[-1] * rate)) / rate
    at, channels = estimate.at(time), {}
    for point in POINTS:
        x, z = at[f"{point}_x"], at[f"{point}_z"]
        position = np.column_stack([x + 0.1 * z, 0.1 * z, 1.1 * z]) + OFFSET
        channels |= dict(zip(coordinates([point], "xyz"), position.T, strict=True))
    return Tracks(time, channels, dict.fromkeys(channels, "mm"))


def table(path, tracks):
    """As a plain CSV, with nothing of ours beside it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    values = np.column_stack([tracks.time, tracks.array()])
    np.savetxt(path, values, "%.6f", ",", header=",".join(["time", *tracks]), comments="")
    return path
