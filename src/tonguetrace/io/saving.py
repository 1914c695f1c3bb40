"""Tracks to the formats of the field. A file's extension picks its format."""

import csv
import json
import re
import struct
import zlib
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from tonguetrace.errors import TonguetraceError, require
from tonguetrace.io.atomic import PathLike, refuse_to_overwrite, replacing
from tonguetrace.io.table import as_text, write_json
from tonguetrace.tracks import Tracks, coordinates
from tonguetrace.version import __version__

FORMAT_VERSION = 1
MVIEW_NAMES = {
    "tongue_tip": "TT",
    "tongue_body": "TB",
    "tongue_dorsum": "TD",
    "jaw": "JAW",
    "upper_lip": "UL",
    "lower_lip": "LL",
}
# These formats cannot hold provenance, so it goes beside them.
DESCRIBED_BESIDE = (".csv", ".ssff", ".wav")
_ROWS_AT_ONCE = 2000


def save_tracks(pieces: Iterable[Tracks], path: PathLike) -> None:
    """Write pieces that follow one another. CSV, SSFF and Parquet never hold them all at once."""
    path = Path(path)
    writer = writer_for(path)
    pieces = iter(pieces)
    first = next(pieces)
    refuse_to_overwrite([path], [first.provenance.get(key) for key in ("source", "face_source")])
    with replacing(path) as partial:
        last = writer(chain([first], pieces), partial, path.stem)
        if path.suffix.lower() in DESCRIBED_BESIDE:
            # Written first, with a checksum: a kill between the two leaves a pair that disagrees.
            write_json(description_path(path), describe(last) | {"checksum": checksum(partial)})


def description_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.json")


def checksum(path: Path) -> int:
    """Of the file's size and its start, which is enough to tell two results apart."""
    with open(path, "rb") as file:
        return zlib.crc32(file.read(2**16), path.stat().st_size & 0xFFFFFFFF)


def describe(tracks: Tracks) -> dict[str, Any]:
    return {
        "format": FORMAT_VERSION,
        "tonguetrace": __version__,
        **tracks.provenance,
        "columns": list(tracks),
        "units": tracks.units,
    }


def _write_csv(pieces: Iterator[Tracks], path: Path, stem: str) -> Tracks:
    with open(path, "w", newline="", encoding="utf-8") as file:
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


def _write_npz(pieces: Iterator[Tracks], path: Path, stem: str) -> Tracks:
    tracks = Tracks.concatenate(pieces)
    arrays: dict[str, Any] = {"time": tracks.time, **tracks.channels}
    with open(path, "wb") as file:
        np.savez(file, **arrays, provenance=json.dumps(describe(tracks)))
    return tracks


def _write_parquet(pieces: Iterator[Tracks], path: Path, stem: str) -> Tracks:
    arrow, parquet = require("pyarrow", "tables"), require("pyarrow.parquet", "tables")
    writer = None
    with open(path, "wb") as file:
        for piece in pieces:
            columns = {name: arrow.array(piece[name], from_pandas=True) for name in ["time", *piece]}
            table = arrow.table(columns)
            writer = writer or parquet.ParquetWriter(file, table.schema, use_dictionary=False)
            writer.write_table(table)
        assert writer
        writer.add_key_value_metadata({"tonguetrace": json.dumps(describe(piece))})
        writer.close()
    return piece


def _write_ssff(pieces: Iterator[Tracks], path: Path, stem: str) -> Tracks:
    with open(path, "wb") as file:
        for index, piece in enumerate(pieces):
            piece = _evenly_spaced(piece)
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


def _write_wav(pieces: Iterator[Tracks], path: Path, stem: str) -> Tracks:
    """Floats in the channels' own units, with their names in the comment."""
    from scipy.io import wavfile

    tracks = Tracks.concatenate(pieces)
    # Praat puts a sample half a period in, so sample there. At twice the rate little is lost.
    rate = 2 * round(tracks.rate)
    time = (np.arange(round((tracks.time[-1] + 1 / tracks.rate) * rate)) + 0.5) / rate
    comment = " ".join(f"{i}:{name}" for i, name in enumerate(tracks, 1)).encode() + b"\0"
    comment += b"\0" * (len(comment) % 2)
    with open(path, "w+b") as file:
        wavfile.write(file, rate, np.nan_to_num(tracks.at(time).array()).astype(np.float32))
        file.seek(0, 2)
        file.write(struct.pack("<4sI8sI", b"LIST", 12 + len(comment), b"INFOICMT", len(comment)))
        size = file.tell() + file.write(comment)
        file.seek(4)
        file.write(struct.pack("<I", size - 8))
    return tracks


def _write_mview(pieces: Iterator[Tracks], path: Path, stem: str) -> Tracks:
    """A struct array named as the file: the sound, each point as x y z, then the other channels."""
    from scipy.io import savemat

    from tonguetrace.io.sound import read_sound

    tracks = Tracks.concatenate(pieces)
    even = _evenly_spaced(tracks, start=0)
    source = tracks.provenance.get("source", "")
    signals: list[tuple[str, float, np.ndarray]] = []
    if "channel" in tracks.provenance and Path(source).is_file():
        sound = read_sound(source, channel=tracks.provenance["channel"])
        signals.append(("AUDIO", sound.sample_rate, sound.samples[:, None]))
    for point in even.points:
        axes = [even.channels.get(name, 0 * even.time) for name in coordinates([point], "xyz")]
        signals.append((mview_name(point), even.rate, np.column_stack(axes)))
    in_points = set(coordinates(even.points, "xyz"))
    signals += [(mview_name(n), even.rate, even[n][:, None]) for n in even if n not in in_points]
    entries = np.zeros((1, len(signals)), [(f, object) for f in ("NAME", "SRATE", "SIGNAL", "SOURCE")])
    for index, (name, rate, signal) in enumerate(signals):
        entries[0, index] = name, float(rate), signal, "" if index else json.dumps(describe(tracks))
    variable = re.sub(r"^(?![A-Za-z])", "x", re.sub(r"\W", "_", stem, flags=re.ASCII))[:63]
    with open(path, "wb") as file:
        savemat(file, {variable: entries})
    return tracks


def mview_name(name: str) -> str:
    return MVIEW_NAMES.get(name, name.upper())


def _evenly_spaced(tracks: Tracks, start: float | None = None) -> Tracks:
    """For the formats that hold a rate and no times."""
    start = tracks.time[0] if start is None else start
    time = start + np.arange(round((tracks.time[-1] - start) * tracks.rate) + 1) / tracks.rate
    is_even = len(time) == len(tracks) and np.allclose(time, tracks.time, rtol=0, atol=1e-4)
    return tracks if is_even else tracks.at(time)


Writer = Callable[[Iterator[Tracks], Path, str], Tracks]
WRITERS: dict[str, Writer] = {
    "csv": _write_csv,
    "npz": _write_npz,
    "mat": _write_mview,
    "ssff": _write_ssff,
    "wav": _write_wav,
    "parquet": _write_parquet,
}


def writer_for(path: Path) -> Writer:
    if (extension := path.suffix.lower().lstrip(".")) not in WRITERS:
        raise TonguetraceError(f"{path}: end the name in one of .{', .'.join(WRITERS)}")
    if extension == "parquet":
        require("pyarrow", "tables")
    return WRITERS[extension]
