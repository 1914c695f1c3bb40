"""NDI Wave and Vox. One dialect has `X Y Z Q0 …` after a sensor's status, and the other `Q0 … Tx Ty Tz`."""

import re

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.clock import seconds_in, time_column
from tonguetrace.io.headings import parse_heading
from tonguetrace.io.number_table import find_table
from tonguetrace.io.readers.raw import Layout, MotionFile, RawMotion
from tonguetrace.tracks import QUATERNION

_SENSOR_ID = re.compile(r"Sensor (\d+) Id", re.I)


def read_ndi_wave(file: MotionFile, layout: Layout) -> RawMotion:
    # Any other state, such as "Signal too small", stays NaN.
    table = find_table(file.sheet, codes={"OK": 1.0})
    headings = [parse_heading(heading.text) for heading in table.headings]

    def columns_named(*names: str) -> list[int]:
        return [column for column, heading in enumerate(headings) if heading.name.lower() in names]

    axes = [columns_named(axis, f"t{axis}") for axis in "xyz"]
    quaternion = [columns_named(part) for part in QUATERNION]
    clock, count = time_column(table), len(quaternion[0])
    if clock is None or not count or any(len(columns) != count for columns in (*axes, *quaternion)):
        raise TonguetraceError(f"{file.path}: needs a time, and X, Y, Z and Q0 to Qz for each sensor")
    positions = table.columns(np.transpose(axes))
    if states := columns_named("state"):
        positions[np.isnan(table.values[:, states])] = np.nan
    numbers = [found[1] for heading in headings if (found := _SENSOR_ID.fullmatch(heading.name))]
    return RawMotion(
        positions,
        time=seconds_in(table, clock),
        units=headings[axes[0][0]].unit or "mm",
        orientations=table.columns(np.transpose(quaternion)),
        own_names=[f"sensor{number}" for number in numbers] if len(numbers) == count else (),
    )
