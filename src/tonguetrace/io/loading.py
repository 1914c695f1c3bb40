"""Tracks that were saved earlier, by us or as a plain table."""

from pathlib import Path

import numpy as np

from tonguetrace.errors import TonguetraceError, require
from tonguetrace.io.clock import time_column
from tonguetrace.io.descriptions import (
    FORMAT_VERSION,
    Description,
    origin_in,
    provenance_in,
    saved_description,
)
from tonguetrace.io.guard import reading
from tonguetrace.io.motion import opened_motion, raw_motion, tracks_of
from tonguetrace.io.mview_writer import mview_place
from tonguetrace.io.number_table import column_names
from tonguetrace.io.paths import PathLike
from tonguetrace.io.readers.matlab import mview_entries
from tonguetrace.io.readers.raw import Layout, MotionFile
from tonguetrace.io.readers.registry import PLAIN_TABLE, format_of
from tonguetrace.io.readers.sensor_columns import group_by_sensor
from tonguetrace.io.readers.ssff import ssff_tracks
from tonguetrace.io.table_tracks import looks_estimated, table_tracks
from tonguetrace.tracks import Tracks


def load_tracks(path: PathLike, layout: Layout | None = None, *, orientations: bool = False) -> Tracks:
    """Open what `Tracks.save` wrote, any table with a `time` column, or a motion file.

    Unlike `read_motion`, it also gives the columns that are no sensor's. Lengths are turned into mm
    where a heading such as `mouth_height (cm)` names their unit.

    >>> invert(sample_clip()).save("sample.csv")
    >>> load_tracks("sample.csv").origin.is_estimate
    True
    """
    path, layout = Path(path), layout or Layout()
    if layout == Layout() and (description := saved_description(path)):
        return _saved_tracks(path, description)
    with opened_motion(path) as file:
        if format_of(file) is PLAIN_TABLE and time_column(file.table) is not None:
            return _timed_table(file, layout)
        return tracks_of(raw_motion(file, layout), path, layout, orientations=orientations, others=True)


def is_table_without_sensors(path: Path) -> bool:
    """Whether a file's columns have names, none of them a position's. A damaged file is not known to."""
    try:
        if description := saved_description(path):
            return not group_by_sensor(path, description["columns"])[0]
        if path.suffix.lower() not in PLAIN_TABLE.suffixes:
            return False
        with opened_motion(path) as file:
            if format_of(file) is not PLAIN_TABLE:
                return False
            names = column_names(file.sheet)
            return bool(names) and not group_by_sensor(path, names)[0]
    except TonguetraceError:
        return False


def _timed_table(file: MotionFile, layout: Layout) -> Tracks:
    table = file.table
    sensors, columns = group_by_sensor(file.path, table.names)
    is_motion = bool(sensors or layout.columns or layout.count)
    if not is_motion or (looks_estimated(table.names) and layout == Layout()):
        return table_tracks(table)
    motion = tracks_of(raw_motion(file, layout), file.path, layout)
    if not sensors:
        return motion
    others = table_tracks(table, skip=columns.ravel().tolist())
    channels = others.at(motion.time).channels if len(others) != len(motion) else others.channels
    units = motion.units | others.units
    return Tracks(motion.time, motion.channels | channels, units, motion.provenance, others.origin)


def _saved_tracks(path: Path, description: Description) -> Tracks:
    if description["format"] > FORMAT_VERSION:
        raise TonguetraceError(f"{path}: was saved by a later tonguetrace; upgrade to open it")
    with reading(path, "saved tracks"):
        tracks = _LOADERS[path.suffix.lower()](path, description["columns"])
        # A heading that was given a unit since knows better than the description.
        units = description["units"] | tracks.units
        return Tracks(
            tracks.time, tracks.channels, units, provenance_in(description), origin_in(description, path)
        )


def _load_csv(path: Path, columns: list[str]) -> Tracks:
    return table_tracks(MotionFile(path).table, exact_names=columns)


def _load_ssff(path: Path, columns: list[str]) -> Tracks:
    return ssff_tracks(path)


def _load_npz(path: Path, columns: list[str]) -> Tracks:
    with np.load(path) as arrays:
        return Tracks(arrays["time"], {name: arrays[name] for name in columns})


def _load_parquet(path: Path, columns: list[str]) -> Tracks:
    table = require("pyarrow.parquet", "tables").read_table(path)
    return Tracks(table["time"].to_numpy(), {name: table[name].to_numpy() for name in columns})


def _load_mview(path: Path, columns: list[str]) -> Tracks:
    entries = {entry["NAME"]: entry for entry in mview_entries(path)}
    channels = {}
    for channel in columns:
        name, column = mview_place(channel, entries.keys())
        signal = entries[name]["SIGNAL"]
        channels[channel] = np.atleast_1d(signal) if column is None else np.atleast_2d(signal)[:, column]
    return Tracks(np.arange(len(channels[columns[-1]])) / entries[name]["SRATE"], channels)


def _load_wav(path: Path, columns: list[str]) -> Tracks:
    from scipy.io import wavfile

    rate, values = wavfile.read(path)
    time = (np.arange(len(values)) + 0.5) / rate
    return Tracks.from_array(time, values.reshape(len(time), -1), columns)


_LOADERS = {
    ".csv": _load_csv,
    ".ssff": _load_ssff,
    ".npz": _load_npz,
    ".parquet": _load_parquet,
    ".mat": _load_mview,
    ".wav": _load_wav,
}
