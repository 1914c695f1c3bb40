"""Edinburgh's EST tracks (MOCHA, mngu0) and EMU's SSFF: a header in text, then frames."""

from pathlib import Path

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.readers.raw import (
    Layout,
    RawMotion,
    group_by_sensor,
    note_missing_frames,
    split_columns,
    whole_records,
)
from tonguetrace.tracks import Tracks

_SSFF_TYPES = {"DOUBLE": "f8", "FLOAT": "f4", "LONG": "i4", "SHORT": "i2", "BYTE": "u1", "CHAR": "i1"}


def read_est(path: Path, layout: Layout) -> RawMotion:
    head, body = path.read_bytes().split(b"EST_Header_End", 1)
    body = body.split(b"\n", 1)[1]
    pairs = (line.split(maxsplit=1) for line in head.decode("latin-1").splitlines())
    fields = {pair[0]: pair[1].strip() for pair in pairs if len(pair) == 2}
    count, has_flag = int(fields["NumChannels"]), fields.get("BreaksPresent") == "true"
    width = count + 1 + has_flag
    if fields["DataType"] == "ascii":
        flat = np.array(body.split(), float)
        rows = flat[: len(flat) // width * width].reshape(-1, width)
    else:
        order = ">" if fields.get("ByteOrder") == "10" else "<"
        rows = whole_records(path, body, np.dtype((f"{order}f4", width))).astype(float)
    if not len(rows):
        raise TonguetraceError(f"{path}: holds no frames")
    note_missing_frames(path, int(fields.get("NumFrames", 0)), len(rows))
    time, values = rows[:, 0], rows[:, -count:]
    if has_flag:
        values = np.where(rows[:, 1:2] == 0, np.nan, values)
    labels = [fields.get(f"Channel_{index}", "") for index in range(count)]
    names, columns = group_by_sensor(path, labels)
    if any(label.endswith("_px") for label in labels):  # mngu0
        return RawMotion(values[:, columns], names, time, units="cm", axes="left,back,up")
    if names and columns.shape[1] == 2:  # MOCHA
        return RawMotion(values[:, columns], names, time, units="mm/100", axes="back,up")
    if names:
        return RawMotion(values[:, columns], names, time)
    if count == 20 and not (layout.columns or layout.channels):
        return mocha_coils(time, values)
    return RawMotion(split_columns(path, values, layout), time=time)


def mocha_coils(time: np.ndarray, values: np.ndarray) -> RawMotion:
    """MOCHA's 20 columns: x of coils 1 to 5, their y, and the same for coils 6 to 10."""
    positions = values.reshape(-1, 2, 2, 5).transpose(0, 1, 3, 2).reshape(-1, 10, 2)
    return RawMotion(positions, time=time, units="mm/100", axes="back,up")


def ssff_tracks(path: Path) -> Tracks:
    """Every column. One of several values becomes NAME_1, NAME_2 and so on."""
    head, body = path.read_bytes().split(b"-----------------\n", 1)
    lines = [line.split() for line in head.decode().splitlines() if line.strip()]
    fields = {line[0]: line[-1] for line in lines}
    order = "<" if fields["Machine"] == "IBM-PC" else ">"
    columns = [line[1:] for line in lines if line[0] == "Column"]
    record = np.dtype([(n, order + _SSFF_TYPES[kind], (int(size),)) for n, kind, size in columns])
    frames = whole_records(path, body, record)
    if not len(frames):
        raise TonguetraceError(f"{path}: holds no frames")
    channels = {
        name if size == "1" else f"{name}_{index}": values.astype(float)
        for name, _, size in columns
        for index, values in enumerate(frames[name].T, 1)
    }
    time = float(fields["Start_Time"]) + np.arange(len(frames)) / float(fields["Record_Freq"])
    return Tracks(time, channels)


def read_ssff(path: Path, layout: Layout) -> RawMotion:
    tracks = ssff_tracks(path)
    names, columns = group_by_sensor(path, list(tracks))
    # Beside `TTx_raw`, tools write filtered copies and velocities under longer names.
    if names:
        return RawMotion(tracks.array()[:, columns], names, tracks.time)
    return RawMotion(split_columns(path, tracks.array(), layout), time=tracks.time)
