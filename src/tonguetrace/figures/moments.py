"""The frames that a figure shows: those at given times, or those of labelled intervals."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.io.labels import Interval
from tonguetrace.motion.contours import contour_points
from tonguetrace.tracks import Tracks, coordinates
from tonguetrace.tract.anatomy import PARAMETERS

MOST_PANELS = 120


def at_times(tracks: Tracks, times: Sequence[float], name: str) -> dict[str, Tracks]:
    """One frame for each time, under its title."""
    found = tracks.at(times)
    if len(empty := found.time[~_has_tongue(found)]):
        first, last = tracks.time[[0, -1]]
        raise TonguetraceError(
            f"{name}: has no tongue at {empty[0]:g} s; it runs from {first:.2f} to {last:.2f} s"
        )
    return {f"{time:g} s": found.frames(found.time == time).frames(slice(1)) for time in times}


def by_label(
    tracks: Tracks, intervals: Sequence[Interval], labels: Sequence[str], at: float, name: str
) -> dict[str, Tracks]:
    """For each label, a frame at the fraction `at` of each of its intervals, titled with their count."""
    own = np.array([interval.label for interval in intervals])
    labels = labels or sorted(set(own) - {""})
    if missing := [label for label in labels if label not in own]:
        raise TonguetraceError(f"{name}: no interval is labelled {', '.join(missing)}")
    if not 0 < len(labels) <= MOST_PANELS:
        raise TonguetraceError(f"{name}: has {len(labels)} labels; pick 1 to {MOST_PANELS} with --labels")
    found = tracks.at([start + at * (end - start) for start, end, _ in intervals])
    has_tongue = _has_tongue(found)
    groups = {label: found.frames((own == label) & has_tongue) for label in labels}
    if empty := [label for label, group in groups.items() if not len(group)]:
        problem = f"{name}: has no tongue where the labels are {', '.join(empty)}"
        if len(empty) == len(groups):
            raise TonguetraceError(problem)
        notices.warning(f"{problem}; leaving those out")
    return {f"{label}  (n = {len(group)})": group for label, group in groups.items() if len(group)}


def mean_frame(tracks: Tracks) -> Tracks:
    """Each channel's mean over the frames that have it."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # a dead sensor's stays NaN
        means = {name: np.nanmean(values, keepdims=True) for name, values in tracks.channels.items()}
    return replace(tracks, time=tracks.time[:1], channels=means)


def _has_tongue(tracks: Tracks) -> np.ndarray:
    return np.isfinite(tracks.array(coordinates(contour_points(tracks)) or PARAMETERS)).any(axis=1)
