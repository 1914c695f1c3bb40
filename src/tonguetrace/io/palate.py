"""Palate traces: a table with a row for each point."""

import re
from pathlib import Path

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.axes import axis_matrix, axis_words, in_our_axes
from tonguetrace.io.guard import reading
from tonguetrace.io.number_table import Table, find_table
from tonguetrace.io.paths import PathLike
from tonguetrace.io.readers.matlab import mview_entries, mview_palate
from tonguetrace.io.readers.raw import Layout
from tonguetrace.io.sheet import Sheet
from tonguetrace.io.units import MILLIMETRES

_AXIS_NAME = re.compile(r"(?:.*[\W_])?([xyz])", re.I)
_USUAL_LENGTH = 50.0  # mm, of a hard palate. Units differ tenfold or more, so this leaves no doubt.
_METRIC_SCALES = [scale for unit, scale in MILLIMETRES.items() if unit != "in"]


def read_palate(path: PathLike, layout: Layout | None = None, *, lateral: bool = False) -> np.ndarray:
    """Points × (x, z) in mm, from a table of two or three coordinates for each point, or an MVIEW file.

    `layout` is that of the motion, whose axes a palate with as many shares. With `lateral`
    the points are (x, y, z), and y is NaN if the trace has none.
    """
    path, layout = Path(path), layout or Layout()
    with reading(path, "a palate trace"):
        points, unit = _own_points(path, layout)
    points = points[np.isfinite(points).all(axis=1)]
    if len(points) < 2:
        raise TonguetraceError(f"{path}: a palate needs two points or more, and this has {len(points)}")
    shares_axes = layout.axes and len(axis_words(layout.axes)) == points.shape[1]
    turn = axis_matrix(layout.axes if shares_axes else None, points.shape[1], path)
    points = in_our_axes(points, turn)
    points *= MILLIMETRES[unit] if unit in MILLIMETRES else _likely_scale(points[:, [0, 2]])
    return points if lateral else points[:, [0, 2]]


def holds_palate(path: PathLike) -> bool:
    """Whether a motion file is its own palate trace, as an MVIEW file can be."""
    path = Path(path)
    return path.suffix.lower() == ".mat" and bool(mview_entries(path)) and mview_palate(path) is not None


def _own_points(path: Path, layout: Layout) -> tuple[np.ndarray, str | None]:
    """Points × 2 or 3 as the file has them, and their unit if it is stated."""
    if path.suffix.lower() == ".mat":
        if (points := mview_palate(path)) is None:
            raise TonguetraceError(f"{path}: holds no palate")
        return points, (layout.units or "mm") if mview_entries(path) else None
    table = find_table(Sheet(path))
    columns = _coordinate_columns(table)
    if len(columns) not in (2, 3):
        raise TonguetraceError(f"{path}: a palate has two or three columns, not {len(columns)}")
    unit = table.headings[columns[0]].unit if table.headings else None
    if unit is not None and unit not in MILLIMETRES:
        raise TonguetraceError(f"{path}: no unit {unit!r}; there are {', '.join(MILLIMETRES)}")
    return table.columns(columns), unit


def _coordinate_columns(table: Table) -> list[int]:
    """Those named x, y and z; or else all that hold numbers, less a first that only counts the rows."""
    filled = table.filled_columns()
    names = {column: _AXIS_NAME.fullmatch(name) for column, name in enumerate(table.names)}
    named = {found[1].lower(): column for column, found in names.items() if found and column in filled}
    if len(named) >= 2:
        return [named[axis] for axis in sorted(named)]
    first = table.values[:, filled[0]]
    first = first[np.isfinite(first)]
    counts_rows = len(filled) > 2 and first[0] in (0, 1) and (np.diff(first) == 1).all()
    return filled[1:] if counts_rows else filled


def _likely_scale(points: np.ndarray) -> float:
    length = max(float(np.linalg.norm(np.ptp(points, axis=0))), np.finfo(float).tiny)
    return min(_METRIC_SCALES, key=lambda scale: abs(np.log(scale * length / _USUAL_LENGTH)))
