"""EMU's SSFF tracks: a header in text, then binary frames."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.readers.raw import Layout, MotionFile, RawMotion
from tonguetrace.io.readers.sensor_columns import group_by_sensor, split_columns, whole_records
from tonguetrace.tracks import Tracks

_TYPES = {"DOUBLE": "f8", "FLOAT": "f4", "LONG": "i4", "SHORT": "i2", "BYTE": "u1", "CHAR": "i1"}


def ssff_tracks(path: Path) -> Tracks:
    """Every column. One of several values becomes NAME_1, NAME_2 and so on."""
    head, body = path.read_bytes().split(b"-----------------\n", 1)
    lines = [line.split() for line in head.decode().splitlines() if line.strip()]
    fields = {line[0]: line[-1] for line in lines}
    order = "<" if fields["Machine"] == "IBM-PC" else ">"
    columns = [line[1:] for line in lines if line[0] == "Column"]
    record = np.dtype([(name, order + _TYPES[kind], (int(size),)) for name, kind, size in columns])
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


def read_ssff(file: MotionFile, layout: Layout) -> RawMotion:
    tracks = ssff_tracks(file.path)
    # Beside `TTx_raw`, tools write filtered copies and velocities under longer names.
    names, columns = group_by_sensor(file.path, list(tracks))
    if names:
        return RawMotion(tracks.array()[:, columns], names, tracks.time)
    return replace(split_columns(file.path, tracks.array(), layout), time=tracks.time)
