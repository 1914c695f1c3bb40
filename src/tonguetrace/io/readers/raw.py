"""What a reader is told about a file, and what it finds there."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tonguetrace.errors import TonguetraceError, notices

CONTOUR_PREFIX = "contour_"


@dataclass(frozen=True)
class Layout:
    """What a motion file does not say about itself, or says wrongly.

    `axes` names the way in which each of the file's axes grows, as in "back,up" or
    "forward,left,up". `units` is "mm", "cm", "m", "um" or "mm/100". `sensors` names the sensors in
    the file's order, and an empty name leaves one out. `channels` counts the sensors of a file
    with no header, and `columns` the values that each has, position first.
    """

    rate: float | None = None
    units: str | None = None
    axes: str | None = None
    sensors: Sequence[str] = ()
    channels: int | None = None
    columns: int | None = None

    @property
    def count(self) -> int | None:
        return self.channels or len(self.sensors) or None


@dataclass(frozen=True)
class RawMotion:
    """Positions as the file has them, with the format's own units and axes."""

    positions: np.ndarray  # frames × sensors × 2 or 3
    names: Sequence[str] = ()
    time: np.ndarray | None = None
    rate: float | None = None
    units: str = "mm"
    axes: str | None = None
    orientations: np.ndarray | None = None  # frames × sensors × 4: quaternions, scalar first


def group_by_sensor(path: Path, names: Sequence[str]) -> tuple[list[str], np.ndarray]:
    """Sensors, and their columns (sensors × axes), from names like `TT_x`, `TT X` or `TTx_raw`."""
    sensors: dict[str, dict[str, int]] = {}
    for column, name in enumerate(names):
        if found := re.fullmatch(r"(.+?)(?:[_ .:](?:pos|p)?)?([xyz])(?:_raw)?", name, re.I):
            sensors.setdefault(found[1], {}).setdefault(found[2].lower(), column)
    # Orientations and velocities (`T3_ox`, `TT_vx`) end like positions.
    sensors = {
        name: axes
        for name, axes in sensors.items()
        if len(axes) >= 2 and not (re.search("_(o|ori|v|vel)$", name) and name.rpartition("_")[0] in sensors)
    }
    used = sorted({axis for axes in sensors.values() for axis in axes})
    if lacking := [f"{name} has no {a}" for name, axes in sensors.items() for a in used if a not in axes]:
        raise TonguetraceError(f"{path}: sensors need the same axes, but {', '.join(lacking[:5])}")
    return list(sensors), np.array([[axes[a] for a in used] for axes in sensors.values()], int)


def split_columns(path: Path, values: np.ndarray, layout: Layout) -> np.ndarray:
    """Frames × sensors × axes, from an array that does not say where one sensor ends."""
    if values.ndim == 2:
        width = values.shape[1]
        if not (layout.columns or layout.count):
            raise TonguetraceError(
                f"{path}: has {width} columns with no names; say how many sensors (--channels), "
                "or how many columns each has (--columns)"
            )
        columns = layout.columns or width // (layout.count or 1)
        if columns < 2 or width % columns or width != columns * (layout.count or width // columns):
            raise TonguetraceError(
                f"{path}: its {width} columns do not fit {layout.count or 'a whole number of'} "
                f"sensors of {layout.columns or 'equally many'} columns"
            )
        values = values.reshape(len(values), -1, columns)
    if values.ndim != 3 or values.shape[2] < 2:
        raise TonguetraceError(f"{path}: an array of shape {values.shape} is not frames × sensors")
    return values[:, :, : len(layout.axes.split(",")) if layout.axes else 3]


def whole_records(path: Path, body: bytes, record: np.dtype) -> np.ndarray:
    if len(body) % record.itemsize:
        notices.warning(f"{path}: is cut off; using the frames that are whole")
    return np.frombuffer(body, record, len(body) // record.itemsize)


def note_missing_frames(path: Path, promised: float, found: int) -> None:
    if found < promised:
        notices.warning(f"{path}: is cut off; using its {found} of {promised:.0f} frames")


def contour_names(count: int) -> list[str]:
    """Our names for the points of a tongue contour, from the tip back."""
    return [f"{CONTOUR_PREFIX}{number:02d}" for number in range(1, count + 1)]
