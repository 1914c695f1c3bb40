"""Named channels on a clock: motion, face measures and estimates alike."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from tonguetrace.errors import TonguetraceError, require

if TYPE_CHECKING:
    import pandas
    import xarray
    from matplotlib.figure import Figure

    from tonguetrace.io.paths import PathLike

TONGUE = ("tongue_tip", "tongue_body", "tongue_dorsum")
POINTS = (*TONGUE, "jaw", "upper_lip", "lower_lip")
QUATERNION = ("q0", "qx", "qy", "qz")  # the axes of a sensor's orientation

BAND = 1.645  # the 90% band is this many spreads either side

FaceInput = Literal["camera", "stereo", "sensors"]
Progress = Callable[[float], None]  # told the share of a long step that is done


def coordinates(points: Iterable[str], axes: Iterable[str] = "xz") -> list[str]:
    """Channel names of points: `coordinates(["jaw"])` is `["jaw_x", "jaw_z"]`."""
    return [f"{point}_{axis}" for point in points for axis in axes]


CHANNELS = coordinates(POINTS)  # what a general model estimates, the tongue's first
TONGUE_CHANNELS = coordinates(TONGUE)


def frame_times(duration: float, rate: float) -> np.ndarray:
    """Frame centres: 0, 1/rate, 2/rate and so on, up to but without `duration`."""
    return np.arange(math.ceil(round(duration * rate, 6))) / rate


@dataclass(frozen=True)
class Origin:
    """What tracks are, as far as later steps depend on it. `provenance` is only a record."""

    estimated_from: Literal["sound", "face", "both"] | None = None  # None for a measurement
    tract: str | dict[str, Any] | None = None  # the tract of an estimate, as `Tract.to_json` gives it
    face_input: FaceInput = "sensors"  # what took face measures
    source: str | None = None  # the recording or the motion file
    face_source: str | None = None
    face_lag: float = 0.0  # seconds by which the picture trailed the sound, where that was corrected
    channel: int | None = None  # of the source's sound, counted from 1
    frame_rate: float | None = None  # for tracks too short to show theirs

    @property
    def is_estimate(self) -> bool:
        return self.estimated_from is not None


@dataclass(frozen=True, repr=False, eq=False)
class Tracks:
    """Channels of equal length, with the time of each frame's centre in seconds.

    A missing value is NaN. `units` maps a channel to its unit, where it has one, and
    `provenance` says how the tracks were made, in values that JSON can hold.
    """

    time: np.ndarray
    channels: dict[str, np.ndarray]
    units: dict[str, str] = field(default_factory=dict)
    provenance: dict[str, Any] = field(default_factory=dict)
    origin: Origin = Origin()

    def __post_init__(self) -> None:
        for name, values in self.channels.items():
            if values.shape != self.time.shape:
                raise TonguetraceError(
                    f"channel {name} has shape {values.shape}, but time has {self.time.shape}"
                )

    @classmethod
    def from_array(cls, time: np.ndarray, values: np.ndarray, names: Sequence[str], unit: str = "") -> Tracks:
        """Tracks from frames × channels, all in one unit."""
        channels = dict(zip(names, np.ascontiguousarray(values.T), strict=True))
        return cls(time, channels, dict.fromkeys(names, unit) if unit else {})

    @classmethod
    def concatenate(cls, pieces: Iterable[Tracks]) -> Tracks:
        """Join pieces that follow one another. The provenance is the last one's."""
        *earlier, last = pieces = list(pieces)
        if not earlier:
            return last
        channels = {name: np.concatenate([piece[name] for piece in pieces]) for name in last}
        return replace(last, time=np.concatenate([p.time for p in pieces]), channels=channels)

    def __len__(self) -> int:
        return len(self.time)

    def __iter__(self) -> Iterator[str]:
        return iter(self.channels)

    def __contains__(self, name: object) -> bool:
        return name in self.channels

    def __getitem__(self, name: str) -> np.ndarray:
        return self.time if name == "time" else self.channels[name]

    def __repr__(self) -> str:
        span = f", {self.time[0]:.2f} to {self.time[-1]:.2f} s" if len(self) else ""
        return f"Tracks({len(self)} frames{span}: {', '.join(self)})"

    @cached_property
    def rate(self) -> float:
        """Frames a second, or the usual rate where the clock is uneven."""
        if len(self) < 2:
            return float(self.origin.frame_rate or 1.0)
        steps = np.diff(self.time)
        middle = (len(steps) - 1) // 2
        usual = np.partition(steps, middle)[middle]
        return round(1 / float(steps[np.abs(steps - usual) <= 0.5 * usual].mean()), 6)

    @property
    def points(self) -> list[str]:
        """The sensors or flesh points: the names that have both `_x` and `_z`."""
        return [name[:-2] for name in self if name.endswith("_x") and f"{name[:-2]}_z" in self]

    def array(self, names: Iterable[str] | None = None) -> np.ndarray:
        """Frames × channels."""
        columns = [self.channels[name] for name in self._known(names)]
        return np.column_stack(columns) if columns else np.zeros((len(self), 0))

    def select(self, names: Iterable[str]) -> Tracks:
        names = self._known(names)
        units = {name: self.units[name] for name in names if name in self.units}
        return replace(self, channels={name: self.channels[name] for name in names}, units=units)

    def frames(self, index: slice | np.ndarray) -> Tracks:
        """The frames that a slice or a mask picks."""
        channels = {name: values[index] for name, values in self.channels.items()}
        return replace(self, time=self.time[index], channels=channels)

    def at(self, time: np.ndarray | Sequence[float]) -> Tracks:
        """Interpolate linearly. Times more than a frame beyond either end, or in a gap, are NaN."""
        time = np.asarray(time, dtype=float)
        if not len(self):
            return replace(self, time=time, channels={n: np.full(len(time), np.nan) for n in self})
        after = np.searchsorted(self.time, time).clip(max=len(self) - 1)
        distance = np.minimum(*(np.abs(self.time[i] - time) for i in (after, (after - 1).clip(0))))
        unknown = distance > 1.001 / self.rate
        channels = {
            name: np.where(unknown, np.nan, np.interp(time, self.time, values))
            for name, values in self.channels.items()
        }
        return replace(self, time=time, channels=channels)

    def with_channels(self, channels: Mapping[str, np.ndarray], unit: str = "") -> Tracks:
        """Add channels, or replace those of the same name."""
        units = self.units | (dict.fromkeys(channels, unit) if unit else {})
        return replace(self, channels={**self.channels, **channels}, units=units)

    def shifted(self, seconds: float) -> Tracks:
        return replace(self, time=self.time + seconds)

    def noting(self, **facts: Any) -> Tracks:
        """Add to the provenance."""
        return replace(self, provenance=self.provenance | facts)

    def with_origin(self, **fields: Any) -> Tracks:
        """Change fields of the `Origin`."""
        return replace(self, origin=replace(self.origin, **fields))

    def to_pandas(self) -> pandas.DataFrame:
        """A column for `time` and for each channel; units and provenance are in `attrs`."""
        frame = require("pandas", "tables").DataFrame({"time": self.time, **self.channels})
        frame.attrs = {"units": self.units, "provenance": self.provenance}
        return frame

    def to_xarray(self) -> xarray.Dataset:
        """A variable for each channel, along `time`."""
        variables = {
            name: ("time", values, {"units": self.units.get(name, "1")})
            for name, values in self.channels.items()
        }
        time = ("time", self.time, {"units": "s"})
        return require("xarray", "tables").Dataset(variables, {"time": time}, self.provenance)

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write in the format of the extension: csv, npz, mat, ssff, wav or parquet."""
        from tonguetrace.io.saving import save_tracks

        save_tracks([self], path, force=force)

    def plot(self, channels: Sequence[str] | None = None) -> Figure:
        """Plot channels against time, each with its 90% band where it has a spread."""
        from tonguetrace.figures.plots import plot_tracks

        return plot_tracks(self, channels)

    def _repr_html_(self) -> str:
        from tonguetrace.pages.notebook import notebook_html

        return notebook_html(self)

    def _known(self, names: Iterable[str] | None) -> list[str]:
        names = list(self if names is None else names)
        if missing := [name for name in names if name not in self]:
            source = self.origin.source or "tracks"
            raise TonguetraceError(f"{source}: no channel {', '.join(missing)}; there are {', '.join(self)}")
        return names
