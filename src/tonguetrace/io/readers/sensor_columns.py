"""Steps that several readers share: which columns are whose, and how much of a file is whole."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.io.axes import axis_words
from tonguetrace.io.readers.raw import NUMBERED_ANGLES, Layout, RawMotion

_SENSOR_AND_AXIS = re.compile(r"(.+?)(?:[-_ .:](?:pos|p)?)?([xyz])(?:_raw)?", re.I)
_AXIS_AND_SENSOR = re.compile(r"([xyz])(?:[_ .:]|(?=\d))(.+)", re.I)
# Orientations and velocities (`T3_ox`, `TT_qx`, `TT_vx`) end like positions.
_NOT_A_POSITION = re.compile(r"(.+)_(?:o|ori|q|v|vel|acc)")


def group_by_sensor(path: Path, names: Sequence[str]) -> tuple[list[str], np.ndarray]:
    """Sensors, and their columns (sensors × axes), from names like `TT_x`, `TT X`, `TTx_raw` or `x_TT`."""
    found: dict[str, dict[str, int]] = {}
    repeated = []
    for column, name in enumerate(names):
        if sensor_and_axis := _sensor_and_axis(name):
            sensor, axis = sensor_and_axis
            if found.setdefault(sensor, {}).setdefault(axis, column) != column and name in names[:column]:
                repeated.append(name)
    sensors = {name: axes for name, axes in found.items() if len(axes) >= 2 and not _is_derived(name, found)}
    if sensors and repeated:
        raise TonguetraceError(f"{path}: two columns are named {repeated[0]}")
    used = sorted({axis for axes in sensors.values() for axis in axes})
    if lacking := [f"{name} has no {a}" for name, axes in sensors.items() for a in used if a not in axes]:
        raise TonguetraceError(f"{path}: sensors need the same axes, but {', '.join(lacking[:5])}")
    return list(sensors), np.array([[axes[axis] for axis in used] for axes in sensors.values()], int)


def _sensor_and_axis(name: str) -> tuple[str, str] | None:
    if found := _SENSOR_AND_AXIS.fullmatch(name):
        return found[1], found[2].lower()
    if found := _AXIS_AND_SENSOR.fullmatch(name):
        return found[2], found[1].lower()
    return None


def _is_derived(name: str, sensors: dict[str, dict[str, int]]) -> bool:
    found = _NOT_A_POSITION.fullmatch(name)
    return found is not None and found[1] in sensors


def split_columns(path: Path, values: np.ndarray, layout: Layout) -> RawMotion:
    """Sensors from an array that does not say where one ends. Columns past a position are its angles."""
    if values.ndim == 2:
        values = values.reshape(len(values), -1, _columns_of_each(path, values.shape[1], layout))
    if values.ndim != 3 or values.shape[2] < 2:
        raise TonguetraceError(f"{path}: an array of shape {values.shape} is not frames × sensors")
    axes = len(axis_words(layout.axes)) if layout.axes else 3
    return RawMotion(values[:, :, :axes], angles=values[:, :, axes : axes + len(NUMBERED_ANGLES)])


def _columns_of_each(path: Path, width: int, layout: Layout) -> int:
    if not (layout.columns or layout.count):
        raise TonguetraceError(
            f"{path}: has {width} columns with no names; say how many sensors (--channels), "
            "or how many columns each has (--columns)"
        )
    columns = layout.columns or width // (layout.count or 1)
    if columns < 2 or width != columns * (layout.count or width // columns):
        raise TonguetraceError(
            f"{path}: its {width} columns do not fit {layout.count or 'a whole number of'} "
            f"sensors of {layout.columns or 'equally many'} columns"
        )
    return columns


def without_subjects(markers: Sequence[str]) -> list[str]:
    """`UL` for `Anna:UL`, unless that would give two markers one name."""
    short = [marker.split(":")[-1] for marker in markers]
    return short if len(set(short)) == len(short) else list(markers)


def whole_records(path: Path, body: bytes, record: np.dtype) -> np.ndarray:
    if len(body) % record.itemsize:
        notices.warning(f"{path}: is cut off; using the frames that are whole")
    return np.frombuffer(body, record, len(body) // record.itemsize)


def note_missing_frames(path: Path, promised: float, found: int) -> None:
    if found < promised:
        notices.warning(f"{path}: is cut off; using its {found} of {promised:.0f} frames")
