"""NDI Wave and Vox. One dialect has `X Y Z Q0 …` after a sensor's status, and the other `Q0 … Tx Ty Tz`."""

import re

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.clock import seconds_in, time_column
from tonguetrace.io.headings import parse_heading
from tonguetrace.io.number_table import find_table
from tonguetrace.io.readers.raw import Layout, MotionFile, RawMotion

_SENSOR_ID = re.compile(r"Sensor (\d+) Id", re.I)


def read_ndi_wave(file: MotionFile, layout: Layout) -> RawMotion:
    # Any other state, such as "Signal too small", stays NaN.
    table = find_table(file.sheet, codes={"OK": 1.0})
    headings = [parse_heading(heading.text) for heading in table.headings]

    def columns_named(*names: str) -> np.ndarray:
        return np.array([i for i, heading in enumerate(headings) if heading.name.lower() in names], int)

    x, q0, state = columns_named("x", "tx"), columns_named("q0"), columns_named("state")
    clock = time_column(table)
    if clock is None or not len(x) or len(x) != len(q0):
        raise TonguetraceError(f"{file.path}: needs a time, and X, Y, Z and Q0 to Qz for each sensor")
    numbered = [f"sensor{found[1]}" for heading in headings if (found := _SENSOR_ID.fullmatch(heading.name))]
    positions = table.columns(x[:, None] + np.arange(3))
    if len(state):
        positions[np.isnan(table.values[:, state])] = np.nan
    return RawMotion(
        positions,
        time=seconds_in(table, clock),
        units=headings[x[0]].unit or "mm",
        orientations=table.columns(q0[:, None] + np.arange(4)),
        own_names=numbered if len(numbered) == len(x) else (),
    )
