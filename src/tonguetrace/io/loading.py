"""Tracks that were saved earlier, by us or as a plain table."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np

from tonguetrace.errors import TonguetraceError, require
from tonguetrace.io.atomic import PathLike
from tonguetrace.io.guard import check_archive, reading
from tonguetrace.io.motion import ordered_frames, read_motion
from tonguetrace.io.readers.matlab import mview_entries
from tonguetrace.io.readers.raw import Layout
from tonguetrace.io.readers.text import time_column
from tonguetrace.io.readers.tracks_with_headers import ssff_tracks
from tonguetrace.io.saving import DESCRIBED_BESIDE, FORMAT_VERSION, description_path, mview_name
from tonguetrace.io.table import read_table
from tonguetrace.tracks import Tracks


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
    ours = {"format", "tonguetrace", "columns", "units", "checksum"}
    provenance = {key: value for key, value in description.items() if key not in ours}
    return Tracks(tracks.time, tracks.channels, description["units"], provenance)


def saved_description(path: Path) -> dict[str, Any] | None:
    """What we wrote about a file when we saved it, or None if it is not ours."""
    suffix = path.suffix.lower()
    try:
        with reading(path, "saved tracks"):
            if suffix in DESCRIBED_BESIDE:
                text = description_path(path).read_text("utf-8")
            elif suffix == ".npz":
                check_archive(path)
                with np.load(path) as arrays:
                    text = str(arrays["provenance"])
            elif suffix == ".parquet":
                text = require("pyarrow.parquet", "tables").read_metadata(path).metadata[b"tonguetrace"]
            elif suffix == ".mat":
                text = mview_entries(path)[0]["SOURCE"]
            else:
                return None
            description = json.loads(text)
            return description if {"tonguetrace", "format"} <= description.keys() else None
    except TonguetraceError:
        return None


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
    return Tracks(time, channels, {}, {"source": str(path)}).frames(ordered_frames(path, time))


def _table_or_motion(path: Path) -> Tracks:
    """Our own columns, less their description, are tracks. Any other table is a motion file."""
    with reading(path, "a table"), open(path, encoding="utf-8-sig", errors="replace") as file:
        ours = re.search(r"(?i)\b(speech|mouth.height|mouth.width|jaw.drop|f0)\b", file.read(4000))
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
