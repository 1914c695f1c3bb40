"""Gesture landmarks from velocity, as MVIEW's `findgest` sets them."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import signal

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.labels import Interval, Tiers, labels_at
from tonguetrace.motion.cleaning import low_pass, runs
from tonguetrace.tracks import Tracks, coordinates

LANDMARKS = (
    "onset",
    "peak_velocity",
    "target",
    "max_constriction",
    "release",
    "release_peak_velocity",
    "offset",
)
_SMOOTHING_HZ = 20


def find_gestures(
    tracks: Tracks,
    name: str,
    *,
    threshold: float = 0.2,
    min_size: float = 2.0,
    falling: bool | None = None,
    intervals: Sequence[Interval] = (),
) -> list[dict[str, Any]]:
    """A row of landmark times for each constriction of at least `min_size` mm.

    `name` is a channel, or a point, whose height then finds the gestures and whose tangential
    speed times them. A landmark is where the speed passes `threshold` of the way from its minimum
    to its peak. Apertures, degrees and the upper lip constrict by `falling`; all else by rising.
    """
    if not 0 < threshold < 1:
        raise TonguetraceError(f"the threshold lies between 0 and 1, not {threshold}")
    names = coordinates([name], "zx") if name in tracks.points else [name]
    values = low_pass(tracks.select(names), _SMOOTHING_HZ).array()
    if falling is None:
        falling = any(word in name for word in ("aperture", "degree", "upper_lip", "mouth_"))
    rows = []
    for start, stop in runs(np.isfinite(values).all(axis=1)):
        if stop - start > 4:
            path = values[start:stop] * (-1 if falling else 1)
            rows += _gestures(tracks.time[start:stop], path, threshold, min_size)
    labels = labels_at(list(intervals), np.array([row["max_constriction"] for row in rows]))
    return [{"channel": name, "label": label} | row for label, row in zip(labels, rows, strict=True)]


def _gestures(time: np.ndarray, path: np.ndarray, threshold: float, min_size: float) -> list[dict[str, Any]]:
    height = path[:, 0]
    speed = np.linalg.norm(np.gradient(path, time, axis=0), axis=1)
    peaks = signal.find_peaks(height, prominence=min_size)[0]
    bounds = [0, *peaks, len(height) - 1]
    valleys = [a + int(height[a : b + 1].argmin()) for a, b in itertools.pairwise(bounds)]

    def slows(fastest: int, towards: int) -> float:
        """When the speed first drops through the threshold, going away from its peak."""
        index = np.arange(fastest, towards, 1 if towards > fastest else -1)
        index = np.r_[index, towards]
        # In one dimension the speed is 0 at a turning point, even if no frame falls on it.
        floor = speed[index].min() if path.shape[1] > 1 else 0.0
        level = floor + threshold * (speed[fastest] - floor)
        if not (under := speed[index] <= level).any() or under[0]:
            return float(time[towards])
        pair = index[[under.argmax(), under.argmax() - 1]]
        return float(np.interp(level, speed[pair], time[pair]))

    rows = []
    for before, peak, after in zip(valleys, peaks, valleys[1:], strict=False):
        closing = before + int(speed[before:peak].argmax())
        opening = peak + 1 + int(speed[peak + 1 : after + 1].argmax())
        target, release = slows(closing, peak), slows(opening, peak)
        times = (
            slows(closing, before),
            time[closing],
            target,
            time[peak],
            release,
            time[opening],
            slows(opening, after),
        )
        size = {"amplitude": np.linalg.norm(path[peak] - path[before]), "peak_speed": speed[closing]}
        rows.append(dict(zip(LANDMARKS, times, strict=True)) | size)
    return rows


def gesture_tiers(rows: Sequence[dict[str, Any]]) -> Tiers:
    """For each channel, a tier of closing, plateau and release, and a tier of maxima."""
    tiers: Tiers = {}
    for row in rows:
        phases = tiers.setdefault(row["channel"], [])
        edges = [
            max(row[n], phases[-1].end if phases else 0) for n in ("onset", "target", "release", "offset")
        ]
        for start, end, label in zip(edges, edges[1:], ("closing", "plateau", "release"), strict=False):
            if end > start:
                phases.append(Interval(start, end, label))
        peak = row["max_constriction"]
        tiers.setdefault(f"{row['channel']} maxima", []).append(Interval(peak, peak, row["label"] or "max"))
    return tiers
