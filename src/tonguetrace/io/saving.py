"""Tracks to the formats of the field. A file's extension picks its format."""

import csv
import json
import struct
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from tonguetrace.errors import require
from tonguetrace.io.descriptions import DESCRIBED_BESIDE, Description, describe
from tonguetrace.io.even_clock import evenly_spaced
from tonguetrace.io.mview_writer import write_mview
from tonguetrace.io.paths import PathLike
from tonguetrace.io.table import as_text
from tonguetrace.io.writing import claim, replacing
from tonguetrace.tracks import Tracks

_ROWS_AT_ONCE = 2000


def save_tracks(pieces: Iterable[Tracks], path: PathLike, *, force: bool = False) -> None:
    """Write pieces that follow one another. CSV, SSFF and Parquet never hold them all at once."""
    pieces = iter(pieces)
    first = next(pieces)
    inputs = [first.origin.source, first.origin.face_source]
    output = claim(path, suffixes=TRACK_SUFFIXES, inputs=inputs, force=force)
    suffix = output.path.suffix.lower()
    require_writer(suffix)
    # Only the last piece tells of damage at a recording's end, so this is filled in afterwards.
    description: Description = {}
    with replacing(
        replace(output, description=description if suffix in DESCRIBED_BESIDE else None)
    ) as partial:
        last = _WRITERS[suffix](chain([first], pieces), partial, output.path)
        description |= describe(last, output.path)


def require_writer(suffix: str) -> None:
    """Say before the work if a format needs an extra that is not installed."""
    if suffix == ".parquet":
        require("pyarrow", "tables")


def _write_csv(pieces: Iterator[Tracks], partial: Path, path: Path) -> Tracks:
    with open(partial, "w", newline="", encoding="utf-8") as file:
        for index, piece in enumerate(pieces):
            if not index:
                csv.writer(file, lineterminator="\n").writerow(map(as_text, ["time", *piece]))
            # An estimate has no use for a fourth decimal. A measurement keeps what it had.
            cells = [
                "%.3f" if values.dtype == np.float32 and name != "rms" else "%.9g"
                for name, values in piece.channels.items()
            ]
            row = ",".join(["%.6f", *cells]) + "\n"
            for start in range(0, len(piece), _ROWS_AT_ONCE):
                part = piece.frames(slice(start, start + _ROWS_AT_ONCE))
                values = np.column_stack([part.time, part.array()])
                file.write((row * len(part) % tuple(values.ravel().tolist())).replace("nan", ""))
    return piece


def _write_npz(pieces: Iterator[Tracks], partial: Path, path: Path) -> Tracks:
    tracks = Tracks.concatenate(pieces)
    arrays: dict[str, Any] = {"time": tracks.time, **tracks.channels}
    with open(partial, "wb") as file:
        np.savez(file, **arrays, provenance=json.dumps(describe(tracks, path)))
    return tracks


def _write_parquet(pieces: Iterator[Tracks], partial: Path, path: Path) -> Tracks:
    arrow, parquet = require("pyarrow", "tables"), require("pyarrow.parquet", "tables")
    writer = None
    with open(partial, "wb") as file:
        for piece in pieces:
            columns = {name: arrow.array(piece[name], from_pandas=True) for name in ["time", *piece]}
            table = arrow.table(columns)
            writer = writer or parquet.ParquetWriter(file, table.schema, use_dictionary=False)
            writer.write_table(table)
        assert writer
        writer.add_key_value_metadata({"tonguetrace": json.dumps(describe(piece, path))})
        writer.close()
    return piece


def _write_ssff(pieces: Iterator[Tracks], partial: Path, path: Path) -> Tracks:
    with open(partial, "wb") as file:
        for index, piece in enumerate(pieces):
            piece = evenly_spaced(piece)
            if not index:
                lines = [
                    "SSFF -- (c) SHLRC",
                    "Machine IBM-PC",
                    f"Record_Freq {piece.rate}",
                    f"Start_Time {piece.time[0]}",
                    *(f"Column {'_'.join(name.split())} FLOAT 1" for name in piece),
                    "-----------------\n",
                ]
                file.write("\n".join(lines).encode())
            file.write(piece.array().astype("<f4").tobytes())
    return piece


def _write_wav(pieces: Iterator[Tracks], partial: Path, path: Path) -> Tracks:
    """Floats in the channels' own units, with their names in the comment."""
    from scipy.io import wavfile

    tracks = Tracks.concatenate(pieces)
    # Praat puts a sample half a period in, so sample there. At twice the rate little is lost.
    rate = 2 * round(tracks.rate)
    time = (np.arange(round((tracks.time[-1] + 1 / tracks.rate) * rate)) + 0.5) / rate
    comment = " ".join(f"{i}:{name}" for i, name in enumerate(tracks, 1)).encode() + b"\0"
    comment += b"\0" * (len(comment) % 2)
    with open(partial, "w+b") as file:
        wavfile.write(file, rate, np.nan_to_num(tracks.at(time).array()).astype(np.float32))
        file.seek(0, 2)
        file.write(struct.pack("<4sI8sI", b"LIST", 12 + len(comment), b"INFOICMT", len(comment)))
        size = file.tell() + file.write(comment)
        file.seek(4)
        file.write(struct.pack("<I", size - 8))
    return tracks


# Writes the pieces to a hidden file that will become the path, and returns the last piece.
Writer = Callable[[Iterator[Tracks], Path, Path], Tracks]
_WRITERS: dict[str, Writer] = {
    ".csv": _write_csv,
    ".npz": _write_npz,
    ".mat": write_mview,
    ".ssff": _write_ssff,
    ".wav": _write_wav,
    ".parquet": _write_parquet,
}
TRACK_SUFFIXES = tuple(_WRITERS)
