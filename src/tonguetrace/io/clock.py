"""The times of a file's frames."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise
from pathlib import Path

import numpy as np

from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.io.number_table import Table
from tonguetrace.io.units import TICKS_A_SECOND

_FRAME_NUMBER = re.compile(r"(frame|sample)s?[\s_.]?(#|n[or]\.?|num(ber)?|id|index)?", re.I)
_UNEVEN = 1.5  # times the shortest step. A clock's usual one stays under it, however it was rounded.
_USUAL_STEP = 1e-3  # for frames that all bear one time, and so show no rate


def time_column(table: Table) -> int | None:
    """Which column holds the time. One that counts frames or samples does not."""
    timed = (index for index, heading in enumerate(table.headings) if heading.is_time)
    named = (index for index in timed if not _FRAME_NUMBER.fullmatch(table.headings[index].unit or ""))
    return next(chain(named, _clocks_by_unit(table)), None)


def _clocks_by_unit(table: Table) -> Iterator[int]:
    """Columns such as `Zeit (ms)`. Unlike a duration or a word's start, a clock rises in even steps."""
    for index, heading in enumerate(table.headings):
        if heading.unit in TICKS_A_SECOND and len(table.values) > 2:
            steps = np.diff(table.values[:, index])
            if (steps > 0).all() and np.median(steps) < _UNEVEN * steps.min():
                yield index


def frame_column(table: Table) -> int | None:
    """Which column numbers the frames."""
    for index, heading in enumerate(table.headings):
        if _FRAME_NUMBER.fullmatch((heading.unit or "") if heading.is_time else heading.name):
            return index
    return None


def seconds_in(table: Table, column: int) -> np.ndarray:
    heading, time = table.headings[column], table.columns(column)
    if heading.unit is None:
        steps = np.diff(time[np.isfinite(time)])
        if len(steps) and np.median(steps) >= 1:
            notices.warning(
                f"{table.path}: {heading.name} has no unit, so its steps of {np.median(steps):g} are taken "
                f"as seconds; if they are not, name the column like {heading.name} (ms)"
            )
        return time
    if heading.unit not in TICKS_A_SECOND:
        raise TonguetraceError(
            f"{table.path}: {heading.name} is in {heading.unit!r}, which is no unit of time; "
            f"there are {', '.join(TICKS_A_SECOND)}"
        )
    return time / TICKS_A_SECOND[heading.unit]


def note_empty_rows(table: Table) -> None:
    """For a table with no clock, in which nothing tells a lost frame from a spreadsheet's blank row."""
    if empty := np.isnan(table.values).all(axis=1).sum():
        notices.warning(f"{table.path}: has no times, so its {empty} empty rows count as lost frames")
    blank = [line + 1 for line, next_line in pairwise(table.lines) if next_line > line + 1]
    if 0 < len(blank) < len(table.lines) - 1:  # and not after every row, as with doubled line ends
        notices.warning(
            f"{table.path}: has no times, and line {blank[0]} holds no row, so it counts as no frame; "
            "a lost frame needs empty cells or NaN"
        )


def running_clock(path: Path, time: np.ndarray, empty: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Times that only go up, and a mask of the rows that they belong to.

    A row that is `empty` and has no time is a lost frame if the clock leaves room for it, and else
    a spreadsheet's blank row.
    """
    known = np.isfinite(time)
    if (untimed := ~known & ~empty).any() or not known.any():
        raise TonguetraceError(f"{path}: frame {untimed.argmax() + 1} has no time")
    rows = np.flatnonzero(known)
    steps = np.diff(time[rows])
    if (steps < 0).any():
        raise TonguetraceError(f"{path}: time runs backward at frame {rows[(steps < 0).argmax() + 1] + 1}")
    kept = known.copy()
    if not known.all() and steps.any():
        room = np.round(steps / np.median(steps[steps > 0]))
        for gap in np.flatnonzero((np.diff(rows) > 1) & (room >= np.diff(rows))):
            kept[rows[gap] : rows[gap + 1]] = True
    time = np.interp(np.flatnonzero(kept), rows, time[rows])
    return _without_repeats(path, time), kept


def _without_repeats(path: Path, time: np.ndarray) -> np.ndarray:
    """A clock that was rounded too coarsely gives several frames one time."""
    is_new = np.diff(time, prepend=-np.inf) > 0
    if is_new.all():
        return time
    notices.warning(f"{path}: {(~is_new).sum()} frames repeat a time; spacing them evenly")
    frames = np.arange(len(time))
    step = (time[-1] - time[0]) / (len(time) - 1) or _USUAL_STEP
    return np.interp(frames, [*frames[is_new], len(time)], [*time[is_new], time[-1] + step])
