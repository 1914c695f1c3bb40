"""Tracks that were saved earlier, by us or as a plain table."""

import re
from collections.abc import Collection
from pathlib import Path

import numpy as np

from tonguetrace.errors import TonguetraceError, require
from tonguetrace.io.descriptions import FORMAT_VERSION, origin_in, provenance_in, saved_description
from tonguetrace.io.guard import reading
from tonguetrace.io.motion import ordered_frames, read_motion
from tonguetrace.io.mview_writer import mview_name
from tonguetrace.io.paths import PathLike
from tonguetrace.io.readers.matlab import mview_entries
from tonguetrace.io.readers.raw import Layout
from tonguetrace.io.readers.text import time_column
from tonguetrace.io.readers.tracks_with_headers import ssff_tracks
from tonguetrace.io.table import read_table
from tonguetrace.tracks import Origin, Tracks


def load_tracks(path: PathLike, layout: Layout | None = None) -> Tracks:
    """Open what `Tracks.save` wrote, any table with a `time` column, or a motion file."""
    path = Path(path)
    description = saved_description(path)
    if description is None or (layout and layout != Layout()):
        plain = path.suffix.lower() == ".csv" and (layout or Layout()) == Layout()
        return _table_or_motion(path) if plain else read_motion(path, layout)
    if description["format"] > FORMAT_VERSION:
        raise TonguetraceError(f"{path}: was saved by a later tonguetrace; upgrade to open it")
    with reading(path, "saved tracks"):
        tracks = _LOADERS[path.suffix.lower()](path, description["columns"])
        origin = origin_in(description, path)
        return Tracks(tracks.time, tracks.channels, description["units"], provenance_in(description), origin)


def read_columns(path: PathLike) -> Tracks:
    """A table's named columns of numbers, on the clock of its `time` column."""
    path = Path(path)
    with reading(path, "a table"):
        table = read_table(path)
    if (time := time_column(table)) is None:
        raise TonguetraceError(f"{path}: has no column named time")
    channels = {}
    for index, name in enumerate(table.names):
        all_words = index in table.words and np.isnan(table.values[:, index]).all()
        if name and not all_words and not re.match(r"t$|time", name, re.I):
            if name in channels:
                raise TonguetraceError(f"{path}: two columns are named {name}")
            values = table.columns([index])[:, 0]
            channels[name] = np.where(np.abs(values) < 1e6, values, np.nan)
    tracks = Tracks(time, channels, {}, {"source": str(path)}, _origin_by_columns(channels, path))
    return tracks.frames(ordered_frames(path, time))


def _origin_by_columns(names: Collection[str], path: Path) -> Origin:
    """What a table that has lost its description still shows of itself."""
    if "speech" in names or any(name.endswith(("_x_sd", "_z_sd")) for name in names):
        return Origin(estimated_from="sound", source=str(path))
    by_camera = {"upper_teeth", "lower_teeth"} & set(names)
    return Origin(face_input="camera" if by_camera else "sensors", source=str(path))


def _table_or_motion(path: Path) -> Tracks:
    """Our own columns, less their description, are tracks. Any other table is a motion file."""
    with reading(path, "a table"), open(path, encoding="utf-8-sig", errors="replace") as file:
        ours = re.search(
            r"(?i)\b(speech|\w+_[xz]_sd|mouth.height|mouth.width|jaw.drop|f0)\b", file.read(4000)
        )
    return read_columns(path) if ours else read_motion(path)


def _load_npz(path: Path, columns: list[str]) -> Tracks:
    with np.load(path) as arrays:
        return Tracks(arrays["time"], {name: arrays[name] for name in columns})


def _load_parquet(path: Path, columns: list[str]) -> Tracks:
    table = require("pyarrow.parquet", "tables").read_table(path)
    return Tracks(table["time"].to_numpy(), {name: table[name].to_numpy() for name in columns})


def _load_mview(path: Path, columns: list[str]) -> Tracks:
    entries = {entry["NAME"]: entry for entry in mview_entries(path)}
    channels = {}
    for name in columns:
        if entry := entries.get(mview_name(name)):
            channels[name] = np.atleast_1d(entry["SIGNAL"])
        else:
            entry = entries[mview_name(name[:-2])]
            channels[name] = np.atleast_2d(entry["SIGNAL"])[:, "xyz".index(name[-1])]
        time = np.arange(len(channels[name])) / entry["SRATE"]
    return Tracks(time, channels)


def _load_wav(path: Path, columns: list[str]) -> Tracks:
    from scipy.io import wavfile

    rate, values = wavfile.read(path)
    time = (np.arange(len(values)) + 0.5) / rate
    return Tracks.from_array(time, values.reshape(len(time), -1), columns)


_LOADERS = {
    ".csv": lambda path, columns: read_columns(path),
    ".ssff": lambda path, columns: ssff_tracks(path),
    ".npz": _load_npz,
    ".parquet": _load_parquet,
    ".mat": _load_mview,
    ".wav": _load_wav,
}
