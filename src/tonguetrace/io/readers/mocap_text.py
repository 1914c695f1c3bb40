"""Motion capture in text: TRC, and the exports of Vicon and Qualisys."""

import re
from itertools import islice

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.number_table import Table, find_table
from tonguetrace.io.readers.raw import Layout, MotionFile, RawMotion
from tonguetrace.io.readers.sensor_columns import note_missing_frames, without_subjects
from tonguetrace.io.sheet import Row, Sheet, number_in

_LONGEST_VICON_HEADER = 12  # rows: its own four, and any titles that were typed among them
_VICON_SECTION = re.compile(r'\s*"?(Devices|Events|Joints|Model Outputs|Segments|Trajectories)\W*', re.I)


def read_trc(file: MotionFile, layout: Layout) -> RawMotion:
    keys = _row_starting(file.sheet, "DataRate")
    values, markers = _rows_after(file.sheet, keys.line, 2)
    fields = {key.strip().lower(): value for key, value in zip(keys.cells, values.cells, strict=False)}
    names = _filled(markers.cells[2:])
    table = find_table(file.sheet, markers.line)
    time = table.columns(1)
    note_missing_frames(file.path, float(fields["numframes"]), np.isfinite(time).sum())
    return RawMotion(_triples(table, 2, len(names)), names, time, units=fields["units"])


def is_vicon(file: MotionFile) -> bool:
    top = (file.sheet.lines[row.line - 1] for row in file.sheet.top)
    return file.has_cell("Frame") and any(map(_VICON_SECTION.fullmatch, top))


def read_vicon(file: MotionFile, layout: Layout) -> RawMotion:
    """The section `Trajectories`, among those of force plates, microphones and models."""
    first, last = _trajectories(file.sheet)
    rate, *below = _rows_after(file.sheet, first, _LONGEST_VICON_HEADER)
    at = next((index for index, row in enumerate(below) if row.cells[0].strip().lower() == "frame"), 0)
    if not 0 < at < len(below) - 1:
        raise TonguetraceError(f"{file.path}: lacks the rows of markers, axes and units under Trajectories")
    markers, axes, units = below[at - 1 : at + 2]
    names = _filled(markers.cells)
    table = find_table(file.sheet, markers.line, last)
    # Velocities, if they were exported, follow under X', Y' and Z'.
    x = np.array([column for column, axis in enumerate(axes.cells) if axis.strip().upper() == "X"], int)
    if len(names) < len(x):
        raise TonguetraceError(f"{file.path}: line {markers.line} names {len(names)} of {len(x)} markers")
    return RawMotion(
        table.columns(x[:, None] + np.arange(3)),
        without_subjects(names[: len(x)]),
        rate=number_in(rate.cells[0]),
        frames=table.columns(0) - 1,
        units=units.cells[x[0]] or "mm",
    )


def read_qualisys(file: MotionFile, layout: Layout) -> RawMotion:
    sheet = file.sheet
    markers = _row_starting(sheet, "MARKER_NAMES")
    names = _filled(markers.cells[1:])
    table = find_table(sheet, markers.line)
    # Columns of frame and time are optional in the export, and so is the row that names them.
    leading = _leading_columns(table, len(names))
    note_missing_frames(file.path, float(_row_starting(sheet, "NO_OF_FRAMES").cells[1]), len(table.values))
    return RawMotion(
        _triples(table, leading, len(names)),
        names,
        time=table.columns(1) if leading == 2 else None,
        rate=number_in(_row_starting(sheet, "FREQUENCY").cells[1]),
    )


def _leading_columns(table: Table, markers: int) -> int:
    if table.header and table.header[-1][0].lower() == "frame":
        return next(column for column, name in enumerate(table.header[-1]) if name.upper().endswith(" X"))
    return 2 if table.values.shape[1] >= 3 * markers + 2 else 0


def _trajectories(sheet: Sheet) -> tuple[int, int | None]:
    """The line of that section's title, and its last line if another section follows."""
    matches = enumerate(map(_VICON_SECTION.fullmatch, sheet.lines), 1)
    titles = {line: found[1].lower() for line, found in matches if found}
    first = next((line for line, title in titles.items() if title == "trajectories"), None)
    if first is None:
        raise TonguetraceError(f"{sheet.path}: has no section named Trajectories; export the markers too")
    return first, next((line - 1 for line in titles if line > first), None)


def _row_starting(sheet: Sheet, word: str) -> Row:
    if (row := sheet.row_starting(word)) is None:
        raise TonguetraceError(f"{sheet.path}: has no row that starts with {word}")
    return row


def _rows_after(sheet: Sheet, line: int, count: int) -> list[Row]:
    return list(islice((row for row in sheet.rows(line + 1) if _filled(row.cells)), count))


def _filled(cells: list[str]) -> list[str]:
    return [cell.strip() for cell in cells if cell.strip()]


def _triples(table: Table, first: int, count: int) -> np.ndarray:
    return table.columns(first + np.arange(3 * count).reshape(-1, 3))
