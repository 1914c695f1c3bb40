"""Any table with a `time` column as tracks."""

from collections.abc import Collection

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.clock import running_clock, seconds_in, time_column
from tonguetrace.io.headings import Heading
from tonguetrace.io.motion import LOST_CODE
from tonguetrace.io.number_table import Table
from tonguetrace.io.units import MILLIMETRES
from tonguetrace.tracks import Origin, Tracks


def table_tracks(table: Table, *, skip: Collection[int] = (), exact_names: Collection[str] = ()) -> Tracks:
    """Each named column of numbers as a channel, with lengths in mm. Columns of labels are left out.

    `exact_names` are the channels that we saved: each is a whole name, even if it seems to end in a unit.
    """
    if (clock := time_column(table)) is None:
        raise TonguetraceError(f"{table.path}: has no column named time")
    channels, units = {}, {}
    for column, heading in _measures(table, skip={clock, *skip}):
        if heading.text in exact_names:
            heading = Heading(heading.text, heading.text)
        if heading.name in channels:
            raise TonguetraceError(f"{table.path}: two columns are named {heading.name}")
        values = table.columns(column)
        values = np.where(np.abs(values) < LOST_CODE, values, np.nan)
        channels[heading.name] = values * MILLIMETRES.get(heading.unit or "", 1.0)
        if heading.unit:
            units[heading.name] = "mm" if heading.unit in MILLIMETRES else heading.unit
    is_our_clock = exact_names and table.headings[clock].text == "time"
    seconds = table.columns(clock) if is_our_clock else seconds_in(table, clock)
    time, rows = running_clock(table.path, seconds, np.isnan(table.values).all(axis=1))
    channels = {name: values[rows] for name, values in channels.items()}
    source = str(table.path)
    return Tracks(time, channels, units, {"source": source}, _origin_by_columns(channels, source))


def _measures(table: Table, skip: Collection[int]) -> list[tuple[int, Heading]]:
    left_out = {*skip, *table.label_columns}
    return [(i, heading) for i, heading in enumerate(table.headings) if heading.name and i not in left_out]


def looks_estimated(names: Collection[str]) -> bool:
    return "speech" in names or any(name.endswith(("_x_sd", "_z_sd")) for name in names)


def _origin_by_columns(names: Collection[str], source: str) -> Origin:
    """What a table that has lost its description still shows of itself."""
    if looks_estimated(names):
        return Origin(estimated_from="sound", source=source)
    if {"upper_teeth", "lower_teeth"} & set(names):
        return Origin(face_input="stereo" if "upper_lip_y" in names else "camera", source=source)
    return Origin(source=source)
