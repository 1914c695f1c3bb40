"""What a reader is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from tonguetrace.io.number_table import Table, find_table
from tonguetrace.io.sheet import Sheet

CONTOUR_PREFIX = "contour_"
CARSTENS_ANGLES = ("phi", "theta", "rms")
NUMBERED_ANGLES = tuple(f"angle{number}" for number in range(1, 10))
# What a sensor records beside its position, as channels such as `TT_phi`. `rms` is the fit's residual.
ANGLES = (*CARSTENS_ANGLES, *NUMBERED_ANGLES)


@dataclass(frozen=True)
class Layout:
    """What a motion file does not say about itself, or says wrongly.

    `axes` names the way in which each of the file's axes grows, as in "back,up" or
    "forward,left,up". `units` is "mm", "cm", "m", "um" or "mm/100". `sensors` names the sensors in
    the file's order, and an empty name leaves one out. `channels` counts the sensors of a file
    with no header, and `columns` the values that each has, position first.

    `pixels_per_mm` is the scale of points in a picture. DeepLabCut's points with less than
    `min_likelihood` (by default 0.6) are missing. `recording` picks one of an AAA export, counted from 1.

    >>> mocha = Layout(rate=100, units="mm/100", axes="back,up", sensors=["jaw", "upper_lip"])
    """

    rate: float | None = None
    units: str | None = None
    axes: str | None = None
    sensors: Sequence[str] = ()
    channels: int | None = None
    columns: int | None = None
    pixels_per_mm: float | None = None
    min_likelihood: float | None = None
    recording: int | None = None

    @property
    def count(self) -> int | None:
        return self.channels or len(self.sensors) or None


@dataclass(frozen=True)
class MotionFile:
    """A file whose format is not yet known. Each view of it is made once, when first asked for."""

    path: Path

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @cached_property
    def start(self) -> bytes:
        with open(self.path, "rb") as file:
            return file.read(16)

    @cached_property
    def sheet(self) -> Sheet:
        return Sheet(self.path)

    @cached_property
    def table(self) -> Table:
        return find_table(self.sheet)

    def has_cell(self, text: str) -> bool:
        """Whether a cell near the top is `text`, in any case, and with spaces or underscores."""
        return text.lower() in self._top_cells

    @cached_property
    def _top_cells(self) -> set[str]:
        return {cell.strip().lower().replace(" ", "_") for row in self.sheet.top for cell in row.cells}


@dataclass(frozen=True)
class RawMotion:
    """Positions as the file has them, with the format's own units and axes.

    The clock is `time` in seconds; or `rate`, with the number of each of the `frames` if they do
    not simply count from 0.
    """

    positions: np.ndarray  # frames × sensors × 2 or 3
    names: Sequence[str] = ()
    time: np.ndarray | None = None
    rate: float | None = None
    frames: np.ndarray | None = None
    units: str | np.ndarray = "mm"  # one for all, or sensors × axes
    axes: str | None = None
    orientations: np.ndarray | None = None  # frames × sensors × 4: quaternions, scalar first
    angles: np.ndarray | None = None  # frames × sensors × any number
    angle_names: Sequence[str] = NUMBERED_ANGLES
    own_names: Sequence[str] = ()  # where the file numbers its sensors otherwise than from 1 on
    others: dict[str, np.ndarray] = field(default_factory=dict)  # measures that are no sensor's, by frame


def contour_names(count: int) -> list[str]:
    """Our names for the points of a tongue contour, from the tip back."""
    return [f"{CONTOUR_PREFIX}{number:02d}" for number in range(1, count + 1)]
