"""Any motion file as tracks in our units and axes: mm; x forward, y left, z up."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.io.axes import axis_matrix, in_our_axes
from tonguetrace.io.clock import running_clock
from tonguetrace.io.guard import reading
from tonguetrace.io.paths import PathLike
from tonguetrace.io.readers.raw import Layout, MotionFile, RawMotion
from tonguetrace.io.readers.registry import format_of
from tonguetrace.io.units import MILLIMETRES, PIXELS, unit_named
from tonguetrace.tracks import QUATERNION, Tracks, coordinates

# XRMB writes 1000000 for a lost sample, and NDI -3.697314E28.
LOST_CODE = 1e6
_NINES = (999, 9999, 99999)  # what scripts write for a lost sample, on every axis
_NEAR_THE_ORIGIN = 2.0  # mm: about how far a reference sensor strays from it
_HIGHEST_RATE = 100_000  # far above any articulograph's 1,250 Hz


def read_motion(path: PathLike, layout: Layout | None = None, *, orientations: bool = False) -> Tracks:
    """Read `NAME_x`, `NAME_y` and `NAME_z` for each sensor, on the file's own clock.

    Unnamed sensors are `ch1`, `ch2` and so on, and a tongue contour's points `contour_01` and so on.
    Missing samples are NaN, and so is y where a system measures only the midline. With `orientations`,
    sensors also get the quaternion (`NAME_q0` to `NAME_qz`) or the angles (such as `NAME_phi`) that
    the file has for them.

    >>> tracks = read_motion("sweep.pos", Layout(sensors=["", "", "nose", "jaw"]))
    >>> tracks.points
    ['nose', 'jaw']
    """
    layout = layout or Layout()
    with opened_motion(path) as file:
        return tracks_of(raw_motion(file, layout), file.path, layout, orientations=orientations)


@contextmanager
def opened_motion(path: PathLike) -> Iterator[MotionFile]:
    """While the block reads the file, damage to it becomes a message of one line."""
    with reading(Path(path), "a motion file that can be read"), np.errstate(all="ignore"):
        yield MotionFile(Path(path))


def raw_motion(file: MotionFile, layout: Layout) -> RawMotion:
    return format_of(file).read(file, layout)


def tracks_of(
    raw: RawMotion, path: Path, layout: Layout, *, orientations: bool = False, others: bool = False
) -> Tracks:
    """What a reader found, in our units and axes. `others` adds the measures that are no sensor's."""
    if not raw.positions.size:
        raise TonguetraceError(f"{path}: holds no frames")
    names = _names(path, raw, layout)
    time, rows = _clock(path, raw, layout)
    scale, unit = _scale(path, raw, layout)
    turn = axis_matrix(layout.axes or raw.axes, raw.positions.shape[2], path)
    positions = in_our_axes(_without_lost_codes(raw.positions, scale) * scale, turn)
    tracks = Tracks(time, {}).with_channels(_channels(positions[rows], names, "xyz"), unit)
    if orientations and raw.orientations is not None:
        quaternions = _turned(raw.orientations, turn)
        quaternions[np.isnan(positions[:, :, 0])] = np.nan
        tracks = tracks.with_channels(_channels(quaternions[rows], names, QUATERNION))
    if orientations and raw.angles is not None:
        tracks = tracks.with_channels(_recorded_angles(raw.angles[rows], names, raw.angle_names))
    if others:
        tracks = tracks.with_channels({name: values[rows] for name, values in raw.others.items()})
    return tracks.noting(source=str(path)).with_origin(source=str(path))


def _channels(values: np.ndarray, names: list[str], parts: Sequence[str]) -> dict[str, np.ndarray]:
    """From frames × sensors × parts, for the sensors that have a name."""
    named = [index for index, name in enumerate(names) if name]
    columns = np.ascontiguousarray(values[:, named].reshape(len(values), -1).T, float)
    return dict(zip(coordinates(filter(None, names), parts), columns, strict=True))


def _recorded_angles(angles: np.ndarray, names: list[str], parts: Sequence[str]) -> dict[str, np.ndarray]:
    """As the file has them, less the sensors that have none."""
    has_some = np.nan_to_num(angles).any(axis=(0, 2))
    names = [name if has_some[index] else "" for index, name in enumerate(names)]
    return _channels(angles, names, parts[: angles.shape[2]]) if any(names) else {}


def _turned(quaternions: np.ndarray, turn: np.ndarray) -> np.ndarray:
    """A rotation's axis turns with the frame, and flips in a mirror."""
    return np.dstack([quaternions[:, :, 0], quaternions[:, :, 1:] @ turn * np.linalg.det(turn)])


def _names(path: Path, raw: RawMotion, layout: Layout) -> list[str]:
    count = raw.positions.shape[1]
    if len(layout.sensors) > count:
        raise TonguetraceError(f"{path}: has {count} sensors, not {len(layout.sensors)}")
    names = list(layout.sensors or raw.names or (f"ch{index + 1}" for index in range(count)))
    if repeated := [name for name, times in Counter(names).items() if name and times > 1]:
        raise TonguetraceError(f"{path}: two sensors are named {', '.join(sorted(repeated))}")
    return names


def _clock(path: Path, raw: RawMotion, layout: Layout) -> tuple[np.ndarray, np.ndarray]:
    """The frames' times, and a mask of the file's rows that are frames."""
    empty = np.isnan(raw.positions).all(axis=(1, 2))
    if raw.time is not None:
        return running_clock(path, raw.time.astype(float), empty)
    rate = layout.rate or raw.rate
    if rate is None:
        raise TonguetraceError(f"{path}: has neither times nor a rate, so give --rate")
    if not 0 < rate <= _HIGHEST_RATE:
        raise TonguetraceError(f"{path}: {rate} frames a second is no rate of motion")
    if raw.frames is not None:
        return running_clock(path, raw.frames / rate, empty)
    return np.arange(len(empty)) / rate, np.ones(len(empty), bool)


def _scale(path: Path, raw: RawMotion, layout: Layout) -> tuple[np.ndarray, str]:
    """What to multiply the file's numbers by, and the unit that they are then in."""
    if layout.pixels_per_mm is not None:
        if not layout.pixels_per_mm > 0:
            raise TonguetraceError(f"{path}: pixels_per_mm must be above 0, not {layout.pixels_per_mm}")
        return np.array(1 / layout.pixels_per_mm), "mm"
    spellings = np.array(layout.units or raw.units)
    units = {spelling: unit_named(spelling) or spelling for spelling in np.unique(spellings).tolist()}
    if set(units.values()) == {PIXELS}:
        notices.warning(f"{path}: is in pixels, and stays so; --pixels-per-mm turns them into mm")
        return np.array(1.0), PIXELS
    if unknown := [unit for unit in units.values() if unit not in MILLIMETRES]:
        raise TonguetraceError(
            f"{path}: no unit {unknown[0]!r}; there are {', '.join(MILLIMETRES)}. "
            "Mend the header, or give --units"
        )
    return np.vectorize(lambda spelling: MILLIMETRES[units[spelling]])(spellings), "mm"


def _without_lost_codes(positions: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """NaN on every axis of a sample that was lost on any."""
    positions = np.array(positions, float)
    was_measured = np.isfinite(positions).any(axis=0)  # an axis that is empty throughout spoils no other
    lost = (was_measured & ~(np.abs(positions) < LOST_CODE)).any(axis=2)
    lost |= np.isin(np.abs(positions), _NINES).all(axis=2)
    # Carstens and Qualisys write 0, 0, 0 for a lost sample, but a sensor at the origin may truly be there.
    zero = (positions == 0).all(axis=2)
    near = ~(np.abs(positions * scale) >= _NEAR_THE_ORIGIN).any(axis=2)
    comes_near = (near & ~zero & ~lost).any(axis=0)
    positions[lost | (zero & ~comes_near)] = np.nan
    return positions
