"""Tiers of labelled intervals."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.io.paths import PathLike

# Aligners round the last boundary up by a frame or two. Past this, the labels are another recording's.
_TOLERATED_OVERRUN = 0.1


class Interval(NamedTuple):
    """In seconds. A point has `start == end`."""

    start: float
    end: float
    label: str


Tiers = dict[str, list[Interval]]


def labelled_tiers(tiers: Iterable[tuple[str, list[Interval]]]) -> Tiers:
    """Each tier's labelled intervals in order of time. A second tier named `a` becomes `a_2`."""
    labelled: Tiers = {}
    for name, intervals in tiers:
        free_name, copy = name, 1
        while free_name in labelled:
            copy += 1
            free_name = f"{name}_{copy}"
        with_text = (interval for interval in intervals if interval.label.strip())
        labelled[free_name] = sorted(with_text, key=lambda interval: interval.start)
    return labelled


def choose_tier(tiers: Tiers, name: str | None, source: PathLike) -> list[Interval]:
    """The named tier; without a name, the one of phones, or else the one with most intervals.

    Spaces around a label are trimmed, so that a stray one does not make another kind of it.
    """
    if name is None and tiers:
        name = max(tiers, key=lambda tier: (bool(re.search("phon|segm", tier, re.I)), len(tiers[tier])))
    if name not in tiers:
        raise TonguetraceError(f"{source}: no tier {name!r}; there are: {', '.join(tiers)}")
    return [Interval(start, end, label.strip()) for start, end, label in tiers[name]]


def labels_at(intervals: list[Interval], time: np.ndarray) -> np.ndarray:
    """The label at each time, and "" where there is none."""
    labels = np.full(len(time), "", dtype=object)
    for start, end, label in intervals:
        labels[np.searchsorted(time, start) : np.searchsorted(time, end)] = label
    return labels


def note_overrun(tiers: Tiers, duration: float, path: PathLike) -> None:
    """Give a notice if the labels in `path` go on after the end of their recording."""
    end = max((interval.end for intervals in tiers.values() for interval in intervals), default=0.0)
    if end > duration + _TOLERATED_OVERRUN:
        notices.warning(
            f"{path}: its labels are longer than the recording: they end at {end:.2f} s, "
            f"and it at {duration:.2f} s. Do they belong together?"
        )
