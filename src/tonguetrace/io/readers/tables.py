"""Motion in plain tables, with or without names for their columns."""

import re
from dataclasses import replace

import numpy as np

from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.io.clock import frame_column, note_empty_rows, seconds_in, time_column
from tonguetrace.io.headings import remarked_unit
from tonguetrace.io.number_table import Table
from tonguetrace.io.readers import carstens
from tonguetrace.io.readers.raw import Layout, MotionFile, RawMotion
from tonguetrace.io.readers.sensor_columns import group_by_sensor, split_columns

_XRMB_PELLETS = ("UL", "LL", "T1", "T2", "T3", "T4", "MANi", "MANm")
# What pandas and R call the column of row numbers, once a table has been through them again.
_ROW_NUMBERS = re.compile(r"|Unnamed: 0|X|\.\.\.1|index")


def read_plain_table(file: MotionFile, layout: Layout) -> RawMotion:
    table = file.table
    sensors, columns = group_by_sensor(file.path, table.names)
    if sensors:
        raw = RawMotion(table.columns(columns), sensors, units=_units(table, columns))
    elif table.names and not (layout.columns or layout.count):
        raise TonguetraceError(f"{file.path}: no columns are named like NAME_x, NAME_y, NAME_z")
    else:
        raw = _unnamed_sensors(table, layout)
    if (column := time_column(table)) is not None:
        return replace(raw, time=seconds_in(table, column))
    if (column := frame_column(table)) is not None:
        return replace(raw, frames=table.columns(column) - np.nanmin(table.columns(column)))
    note_empty_rows(table)
    return raw


def read_xrmb(file: MotionFile, layout: Layout) -> RawMotion:
    """A time in µs, and x and y of each pellet in µm."""
    values = file.table.columns(range(1 + 2 * len(_XRMB_PELLETS)))
    positions = values[:, 1:].reshape(len(values), -1, 2)
    return RawMotion(positions, _XRMB_PELLETS, values[:, 0] / 1e6, units="um")


def _units(table: Table, columns: np.ndarray) -> np.ndarray:
    """Sensors × axes. A unit that the header states for some positions holds for the rest."""
    stated = [table.headings[column].unit for column in columns.ravel()]
    distinct = {unit for unit in stated if unit}
    usual = distinct.pop() if len(distinct) == 1 else remarked_unit(table.header) or "mm"
    states_none = [not any(table.headings[column].unit for column in sensor) for sensor in columns]
    if usual != "mm" and any(stated) and any(states_none):
        name = table.headings[columns[states_none.index(True), 0]].name
        notices.warning(f"{table.path}: {name} has no unit, so it is taken to be in {usual} like the others")
    return np.array([unit or usual for unit in stated]).reshape(columns.shape)


def _unnamed_sensors(table: Table, layout: Layout) -> RawMotion:
    values = table.columns(_measure_columns(table))
    count, spare = divmod(values.shape[1], carstens.VALUES)
    fits_carstens = not spare and count in carstens.CHANNEL_COUNTS
    if fits_carstens and not layout.columns and layout.count in (None, count):
        return carstens.channels_of(values.reshape(len(values), count, -1))
    return replace(split_columns(table.path, values, layout), units=remarked_unit(table.header) or "mm")


def _measure_columns(table: Table) -> list[int]:
    """All but the clock, the row numbers, labels, and the empty column after a closing delimiter."""
    filled, width = table.filled_columns(), table.values.shape[1]
    left_out = {time_column(table), frame_column(table), *table.label_columns}
    if table.header and len(table.header[-1]) == width and _ROW_NUMBERS.fullmatch(table.header[-1][0]):
        left_out.add(0)
    # A last sensor that was never seen leaves several empty columns, not one.
    if filled and filled[-1] == width - 2:
        left_out.add(width - 1)
    return [column for column in range(width) if column not in left_out]
