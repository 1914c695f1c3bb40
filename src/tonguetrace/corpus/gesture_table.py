"""Gestures as they are handed back: typed, as a table, and as a TextGrid's tiers."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from tonguetrace.errors import TonguetraceError, require
from tonguetrace.io.labels import Interval, Tiers, write_textgrid
from tonguetrace.io.paths import PathLike
from tonguetrace.io.table import write_rows
from tonguetrace.io.writing import claim
from tonguetrace.motion.gestures import LANDMARKS, Landmarks, Movement

if TYPE_CHECKING:
    import pandas

SUFFIXES = (".csv", ".TextGrid")
Flag = Literal["", "no gesture", "missing data", "no sensor", "no articulator"]  # why there are no landmarks
Note = Literal["", "shared", "no closing", "no release"]
Correction = Literal["", "moved", "deleted"]
Row = dict[str, str | float]
_NO_POSITIONS = np.full((len(LANDMARKS), 1), np.nan)


class Lags(NamedTuple):
    """Seconds from a landmark of the gesture before to this one's."""

    onset: float = np.nan
    target: float = np.nan
    max_constriction: float = np.nan
    plateau: float = np.nan  # from its release to this one's target: negative where they overlap


@dataclass(frozen=True, eq=False)
class Gesture:
    """One constriction, or one labelled segment and the constriction that was found for it.

    `start` and `end` are the segment's, or else the onset and offset as first found.
    """

    file: str
    speaker: str
    channel: str
    start: float
    end: float
    motion: Literal["measured", "estimated"]
    label: str = ""
    ipa: str = ""
    word: str = ""
    flag: Flag = ""
    note: Note = ""
    corrected: Correction = ""
    landmarks: Landmarks = field(default_factory=Landmarks)
    positions: np.ndarray | None = None  # landmarks × (x, z) of a point, or landmarks × 1 of a channel
    closing: Movement = field(default_factory=Movement)
    release: Movement = field(default_factory=Movement)
    previous: str = ""  # the label of the gesture before
    lags: Lags = field(default_factory=Lags)

    @property
    def is_found(self) -> bool:
        return bool(np.isfinite(self.landmarks).any())

    def row(self) -> Row:
        """The columns of the table; docs/gestures.md explains them."""
        names = "file speaker motion word channel label ipa start end flag note corrected".split()
        row: Row = {name: getattr(self, name) for name in names} | self.landmarks._asdict()
        for prefix, movement in (("", self.closing), ("release_", self.release)):
            row |= {prefix + name: getattr(movement, name) for name in (*Movement._fields, "stiffness")}
        row["previous"] = self.previous
        row |= {f"{name}_lag": seconds for name, seconds in self.lags._asdict().items()}
        positions = _NO_POSITIONS if self.positions is None else self.positions
        for landmark, position in zip(LANDMARKS, positions.tolist(), strict=True):
            x, z, value = (*position, np.nan) if len(position) == 2 else (np.nan, np.nan, *position)
            row |= {f"{landmark}_x": x, f"{landmark}_z": z, f"{landmark}_value": value}
        return row


@dataclass(frozen=True, repr=False)
class Gestures:
    """What `find_gestures` gives: iterate over it for each `Gesture`."""

    gestures: list[Gesture]
    failed: list[str]  # a line for each take that could not be used
    duration: float  # of the longest take

    def __iter__(self) -> Iterator[Gesture]:
        return iter(self.gestures)

    def __len__(self) -> int:
        return len(self.gestures)

    def __getitem__(self, index: int) -> Gesture:
        return self.gestures[index]

    def __repr__(self) -> str:
        return f"Gestures({len(self)} rows, {sum(gesture.is_found for gesture in self)} with landmarks)"

    def rows(self) -> list[Row]:
        return [gesture.row() for gesture in self]

    def to_pandas(self) -> "pandas.DataFrame":
        return require("pandas", "tables").DataFrame(self.rows())

    def tiers(self) -> Tiers:
        """For each channel of one take, a tier of closing, plateau and release, and a tier of maxima."""
        if len({gesture.file for gesture in self}) > 1:
            raise TonguetraceError("a TextGrid holds the gestures of one take; write several to a .csv")
        tiers: Tiers = {}
        found = [gesture for gesture in self if np.isfinite(gesture.landmarks.max_constriction)]
        for gesture in sorted(found, key=lambda gesture: gesture.landmarks.max_constriction):
            _add_phases(tiers.setdefault(gesture.channel, []), gesture.landmarks)
            maxima, peak = (
                tiers.setdefault(f"{gesture.channel} maxima", []),
                gesture.landmarks.max_constriction,
            )
            shared_with = [maxima.pop().label] if maxima and maxima[-1].start == peak else []
            maxima.append(Interval(peak, peak, " ".join([*shared_with, gesture.label or "max"])))
        # A channel's tiers stand in the order in which it was first asked for.
        channels = dict.fromkeys(gesture.channel for gesture in found)
        return {name: tiers[name] for channel in channels for name in (channel, f"{channel} maxima")}

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write a table (.csv), or one take's TextGrid."""
        output = claim(path, suffixes=SUFFIXES, force=force)
        if Path(output).suffix.lower() == ".csv":
            write_rows(output, self.rows())
        elif tiers := self.tiers():
            write_textgrid(output, tiers, self.duration)
        else:
            raise TonguetraceError(f"{path}: there is no gesture to write; a .csv would say why")


def _add_phases(phases: list[Interval], landmarks: Landmarks) -> None:
    """A tier's intervals cannot overlap, so a phase starts no earlier than the last one ended."""
    edges = landmarks.onset, landmarks.target, landmarks.release, landmarks.offset
    for start, end, label in zip(edges, edges[1:], ("closing", "plateau", "release"), strict=False):
        if (start := max(start, phases[-1].end if phases else 0.0)) < end:
            phases.append(Interval(start, end, label))
