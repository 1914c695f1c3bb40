"""Carstens AG500 and AG501: `.pos` files and their text exports."""

import re

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.clock import note_empty_rows, seconds_in, time_column
from tonguetrace.io.readers.raw import CARSTENS_ANGLES, Layout, MotionFile, RawMotion
from tonguetrace.io.readers.sensor_columns import group_by_sensor, whole_records

VALUES = 7  # a channel has x, y, z, two angles, a residual and a spare
CHANNEL_COUNTS = (8, 12, 16, 24)
_AG500_CHANNELS, _AG500_RATE, _AG501_RATE = 12, 200.0, 250.0
_VALUES_TRIED = 20_000  # records, which are a few seconds of any sweep


def read_ag501(file: MotionFile, layout: Layout) -> RawMotion:
    data = file.path.read_bytes()
    header_size = int(data[:40].split(b"\n")[1])
    fields = dict(re.findall(r"(\w+)=(\S+)", data[:header_size].decode("latin-1")))
    count = int(fields["NumberOfChannels"])
    if layout.channels not in (None, count):
        raise TonguetraceError(f"{file.path}: its header says {count} channels, not {layout.channels}")
    values = whole_records(file.path, data[header_size:], np.dtype(("<f4", (count, VALUES))))
    return channels_of(values, rate=float(fields["SamplingFrequencyHz"]))


def read_ag500(file: MotionFile, layout: Layout) -> RawMotion:
    """The same records with no header."""
    data, count = file.path.read_bytes(), layout.count
    if not count:
        raise TonguetraceError(f"{file.path}: has no header, so give --channels (12 for an AG500)")
    values = np.frombuffer(data, "<f4", len(data) // 4)
    if len(data) % (4 * VALUES * count) or _scrambles(values, count):
        raise TonguetraceError(f"{file.path}: its {len(data)} bytes do not fit {count} channels")
    return channels_of(values.reshape(-1, count, VALUES), rate=_AG500_RATE)


def read_export(file: MotionFile, layout: Layout) -> RawMotion:
    """Text with the columns `Ch1_X`, `Ch1_Y`, `Ch1_Z`, `Ch1_phi` and so on."""
    table = file.table
    names = [name.lower().replace(" ", "_") for name in table.names]
    sensors, columns = group_by_sensor(file.path, names)
    angle_names = [name for name in CARSTENS_ANGLES if all(f"{s}_{name}" in names for s in sensors)]
    angles = np.array([[names.index(f"{sensor}_{name}") for name in angle_names] for sensor in sensors], int)
    if (clock := time_column(table)) is None:
        note_empty_rows(table)
    return RawMotion(
        table.columns(columns),
        sensors,
        time=None if clock is None else seconds_in(table, clock),
        rate=_usual_rate(len(sensors)),
        angles=table.columns(angles),
        angle_names=angle_names,
    )


def channels_of(values: np.ndarray, rate: float | None = None) -> RawMotion:
    """From frames × channels × `VALUES`."""
    return RawMotion(
        values[:, :, :3],
        rate=rate or _usual_rate(values.shape[1]),
        angles=values[:, :, 3:6],
        angle_names=CARSTENS_ANGLES,
    )


def _usual_rate(channels: int) -> float:
    return _AG500_RATE if channels == _AG500_CHANNELS else _AG501_RATE


def _scrambles(values: np.ndarray, count: int) -> bool:
    """A wrong count that divides the file's size still makes sensors jump from frame to frame."""
    smoothest = min(_mean_step(values, other) for other in CHANNEL_COUNTS)
    return _mean_step(values, count) > 3 * smoothest + 1


def _mean_step(values: np.ndarray, count: int) -> float:
    """In mm, with wild values held to a metre."""
    positions = np.nan_to_num(values.reshape(-1, VALUES)[:_VALUES_TRIED, :3].astype(float)).clip(-1e3, 1e3)
    steps = np.abs(positions[count:] - positions[:-count])
    return float(steps.mean()) if len(steps) else np.inf
