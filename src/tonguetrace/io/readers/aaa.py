"""Tongue contours as Articulate Assistant Advanced (AAA) exports them.

An export has a row for each frame, from any number of recordings, with or without a header.
"""

import math
import re
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np

from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.io.number_table import Table
from tonguetrace.io.readers.contours import runs_along_x, with_contour_first
from tonguetrace.io.readers.raw import Layout, MotionFile, RawMotion
from tonguetrace.io.sheet import count_numbers, number_in

DATE_AND_TIME = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}[ T]\d\d?:\d\d(:\d\d)?( ?[AP]M)?")
_COORDINATE = re.compile(r"([XY]) ?(\d+) (?:DLC_)?(.+)", re.I)
_FEWEST_COORDINATES = 16  # in a row with no header. DeepLabCut's 11 knots make the shortest usual contour.
_LARGEST_STEP = 4  # times the usual one. A pair of numbers further from the next is no point of the contour.


@dataclass(frozen=True)
class Recording:
    """The frames of one recording, on the clock of its sound."""

    date: str
    prompt: str
    time: np.ndarray
    positions: np.ndarray  # frames × points × (x, y)
    annotations: list[tuple[float, float, str]]


@dataclass(frozen=True)
class Export:
    recordings: list[Recording]
    names: list[str]
    axes: str

    def placed(self, number: int | None, path: Path) -> list[tuple[int, float, Recording]]:
        """Recordings with their numbers and the times at which they start.

        Recording `number` keeps its own clock. Without one, each starts at the next whole second
        that leaves a second free after the one before.
        """
        if number is not None:
            if not 1 <= number <= len(self.recordings):
                raise TonguetraceError(
                    f"{path}: has {len(self.recordings)} recordings, so no number {number}"
                )
            return [(number, 0.0, self.recordings[number - 1])]
        placed, start = [], 0.0
        for own_number, recording in enumerate(self.recordings, 1):
            placed.append((own_number, start, recording))
            start = math.ceil(start + recording.time[-1]) + 1.0
        return placed


@dataclass(frozen=True)
class _Columns:
    """Which column holds what. Any of the texts may have been left out of the export."""

    time: int
    speaker: int | None
    date: int | None
    prompt: int | None
    annotation: int | None
    points: dict[str, tuple[int, int]]
    contour: list[int]  # which of the points
    knots_from_root: bool = False


def is_aaa(file: MotionFile) -> bool:
    for _, cells in file.sheet.top[:5]:
        has_coordinates = sum(bool(_COORDINATE.fullmatch(cell.strip())) for cell in cells) >= 4
        if has_coordinates and any(cell.lower().startswith(("time of", "annotation")) for cell in cells):
            return True
    dated = (cells for _, cells in file.sheet.top if any(map(DATE_AND_TIME.fullmatch, cells[:6])))
    return any(count_numbers(cells) > _FEWEST_COORDINATES for cells in dated) and not file.table.names


def read_aaa(file: MotionFile, layout: Layout) -> RawMotion:
    export = read_export(file, layout.axes)
    placed = export.placed(layout.recording, file.path)
    if len(placed) > 1:
        notices.warning(
            f"{file.path}: holds {len(placed)} recordings, which are laid end to end; --recording picks one"
        )
    return RawMotion(
        np.concatenate([recording.positions for _, _, recording in placed]),
        export.names,
        np.concatenate([start + recording.time for _, start, recording in placed]),
        axes=export.axes,
    )


def read_export(file: MotionFile, axes: str | None = None) -> Export:
    table = file.table
    columns = _named_columns(table) if table.names else _unnamed_columns(file)
    time = table.columns(columns.time)
    positions = table.columns(np.array(list(columns.points.values())))
    # By custom the tip is on the right. DeepLabCut's knots start at the root, and so show where it is.
    faces_left = columns.knots_from_root and not runs_along_x(positions[:, columns.contour])
    axes = axes or ("back,up" if faces_left else "forward,up")
    positions, names = with_contour_first(positions, list(columns.points), columns.contour, axes)
    speakers, dates, prompts, labels = (
        [""] * len(time) if column is None else table.texts(column)
        for column in (columns.speaker, columns.date, columns.prompt, columns.annotation)
    )
    keys = list(zip(speakers, dates, prompts, strict=True))
    recordings = []
    for rows in _rows_of_each_recording(keys, time, dated=columns.date is not None):
        # A frame that lies in two annotations is exported twice.
        own_time, first_rows = np.unique(time[rows], return_index=True)
        annotations = _annotations(time[rows], [labels[row] for row in rows])
        frames = positions[rows][first_rows]
        recordings.append(Recording(dates[rows[0]], prompts[rows[0]], own_time, frames, annotations))
    return Export(recordings, names, axes)


def _rows_of_each_recording(
    keys: list[tuple[str, str, str]], time: np.ndarray, *, dated: bool
) -> list[list[int]]:
    """Without dates, a clock that goes back is all that tells one repetition from the next."""
    groups: dict[tuple[object, ...], list[int]] = {}
    timed = np.flatnonzero(np.isfinite(time))
    restarts = np.cumsum(np.diff(time[timed], prepend=-np.inf) <= 0)
    for row, restart in zip(timed.tolist(), restarts.tolist(), strict=True):
        groups.setdefault(keys[row] if dated else (*keys[row], restart), []).append(row)
    return list(groups.values())


def _annotations(time: np.ndarray, labels: list[str]) -> list[tuple[float, float, str]]:
    """From the first to the last frame of each run of one label."""
    runs = ((label, time[list(rows)]) for label, rows in groupby(range(len(time)), labels.__getitem__))
    return [(float(times.min()), float(times.max()), label) for label, times in runs if label]


def _named_columns(table: Table) -> _Columns:
    headings = [heading.text for heading in table.headings]

    def column(*patterns: str) -> int | None:
        matches = (
            i for pattern in patterns for i, text in enumerate(headings) if re.match(pattern, text, re.I)
        )
        return next(matches, None)

    time = column("time of sample in rec", "time of sample", "annotation.*time", "time")
    if time is None:
        raise TonguetraceError(f"{table.path}: has no times; export 'Time of sample in recording' too")
    coordinates = {
        (found[3], found[2], found[1].upper()): index
        for index, text in enumerate(headings)
        if (found := _COORDINATE.fullmatch(text))
    }
    knots = [(spline, number) for spline, number, axis in coordinates if axis == "X"]
    splines = [spline for spline, _ in knots]
    tongue = max(splines, key=lambda spline: ("tongue" in spline.lower(), splines.count(spline)))
    return _Columns(
        time,
        speaker=column("client"),
        date=column("date"),
        prompt=column("prompt"),
        annotation=column("annotation (title|label|text)", "annotation$"),
        points={f"{s}_{n}": (coordinates[s, n, "X"], coordinates[s, n, "Y"]) for s, n in knots},
        contour=[point for point, spline in enumerate(splines) if spline == tongue],
        knots_from_root=any(text.endswith(f" DLC_{tongue}") for text in headings),
    )


def _unnamed_columns(file: MotionFile) -> _Columns:
    """The speaker, a time, the date, the prompt and the label; then any derived values; then the points."""
    table = file.table
    cells = next(cells for _, cells in file.sheet.top if any(map(DATE_AND_TIME.fullmatch, cells[:6])))
    date = next(column for column, cell in enumerate(cells) if DATE_AND_TIME.fullmatch(cell))
    texts = table.label_columns
    after_date = [column for column in texts if column > date]
    times = [column for column in range(texts[-1] + 2) if number_in(cells[column]) is not None]
    end = table.values.shape[1] - (cells[-1].strip() == "")
    first = _contour_start(table.values[:, texts[-1] + 1 : end]) + texts[-1] + 1
    if not times or times[0] >= first:
        raise TonguetraceError(f"{table.path}: has no times; export 'Time of sample in recording' too")
    return _Columns(
        times[0],
        speaker=0 if texts[0] == 0 < date else None,
        date=date,
        prompt=after_date[0] if after_date else None,
        annotation=after_date[-1] if len(after_date) > 1 else None,
        points={f"point_{x}": (x, x + 1) for x in range(first, end, 2)},
        contour=list(range((end - first) // 2)),
    )


def _contour_start(numbers: np.ndarray) -> int:
    """The first of the columns that, taken as pairs up to the last, trace one curve."""
    spare = numbers.shape[1] % 2
    points = numbers[:, spare:].reshape(len(numbers), -1, 2)
    seen = np.flatnonzero(np.isfinite(points).all(axis=2).any(axis=0))
    distances = np.linalg.norm(np.diff(points[:, seen], axis=1), axis=2)
    steps = np.ma.median(np.ma.masked_invalid(distances), axis=0).filled(0)
    jumps = np.flatnonzero(steps > _LARGEST_STEP * np.median(steps))
    return spare + (2 * (seen[jumps[-1]] + 1) if len(jumps) else 0)
