"""Any motion file as tracks in our units and axes: mm; x forward, y left, z up."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.io.atomic import PathLike
from tonguetrace.io.guard import reading
from tonguetrace.io.readers import c3d, carstens, matlab, text, tracks_with_headers
from tonguetrace.io.readers.raw import Layout, RawMotion
from tonguetrace.io.table import read_table
from tonguetrace.tracks import QUATERNION, Tracks, coordinates

MOTION_SUFFIXES = frozenset(".c3d .csv .ema .mat .npy .npz .pos .ssff .trc .tsv .txt .txy".split())
MILLIMETRES = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "um": 0.001, "µm": 0.001, "mm/100": 0.01}
DIRECTIONS = {
    "forward": (0, 1),
    "back": (0, -1),
    "left": (1, 1),
    "right": (1, -1),
    "up": (2, 1),
    "down": (2, -1),
}

Reader = Callable[[Path, Layout], RawMotion]
_BY_FIRST_BYTES: dict[bytes, Reader] = {
    b"AG50xDATA": carstens.read_pos,
    b"EST_File": tracks_with_headers.read_est,
    b"SSFF --": tracks_with_headers.read_ssff,
}
_BY_SUFFIX: dict[str, Reader] = {
    ".pos": carstens.read_pos,
    ".mat": matlab.read_mat,
    ".npy": matlab.read_numpy,
    ".npz": matlab.read_numpy,
    ".c3d": c3d.read_c3d,
}


def read_motion(path: PathLike, layout: Layout | None = None, *, orientations: bool = False) -> Tracks:
    """Read `NAME_x`, `NAME_y` and `NAME_z` for each sensor, on the file's own clock.

    Unnamed sensors are `ch1`, `ch2` and so on. Missing samples are NaN, and so is y where a
    system measures only the midline. With `orientations`, sensors that have one also get
    `NAME_q0` to `NAME_qz`.
    """
    path, layout = Path(path), layout or Layout()
    with reading(path, "a motion file that can be read"), np.errstate(all="ignore"):
        with open(path, "rb") as file:
            start = file.read(16)
        known = (reader for magic, reader in _BY_FIRST_BYTES.items() if start.startswith(magic))
        raw = next(known, _BY_SUFFIX.get(path.suffix.lower(), text.read_text))(path, layout)
        if not raw.positions.size:
            raise TonguetraceError(f"{path}: holds no frames")
        time, names = _clock(path, raw, layout), _names(path, raw, layout)
        turn = _axis_matrix(path, layout.axes or raw.axes, raw.positions.shape[2])
        own = _in_millimetres(path, raw, layout)
    positions = np.full((*own.shape[:2], 3), np.nan)
    positions[:, :, np.abs(turn).argmax(axis=1)] = own * turn.sum(axis=1)
    kept = [index for index, name in enumerate(names) if name]
    names = [names[index] for index in kept]
    values = positions[:, kept].reshape(len(time), -1)
    tracks = Tracks.from_array(time, values, coordinates(names, "xyz"), "mm")
    if orientations and raw.orientations is not None:
        # A rotation's axis turns with the frame, and flips in a mirror.
        axis = raw.orientations[:, kept, 1:] @ turn * np.linalg.det(turn)
        rotation = np.dstack([raw.orientations[:, kept, 0], axis])
        rotation[np.isnan(positions[:, kept, 0])] = np.nan
        columns = rotation.reshape(len(time), -1).T
        tracks = tracks.with_channels(dict(zip(coordinates(names, QUATERNION), columns, strict=True)))
    return tracks.noting(source=str(path)).with_origin(source=str(path))


def read_palate(path: PathLike, layout: Layout | None = None) -> np.ndarray:
    """Points × (x, z) in mm, from a table with a row of two or three coordinates for each point."""
    path, layout = Path(path), layout or Layout()
    with reading(path, "a palate trace"):
        table = read_table(path)
    points = table.columns(np.flatnonzero(np.isfinite(table.values).any(axis=0)))
    if points.shape[1] not in (2, 3):
        raise TonguetraceError(f"{path}: a palate has two or three columns, not {points.shape[1]}")
    fits = layout.axes and layout.axes.count(",") + 1 == points.shape[1]
    points = (points @ _axis_matrix(path, layout.axes if fits else None, points.shape[1]))[:, [0, 2]]
    # A palate is some 50 mm long, which leaves no doubt about its unit.
    length = np.linalg.norm(np.nanmax(points, axis=0) - np.nanmin(points, axis=0)) + 1e-12
    return points * min(MILLIMETRES.values(), key=lambda scale: abs(np.log(scale * length / 50)))


def ordered_frames(path: Path, time: np.ndarray) -> np.ndarray:
    """A mask of the frames that move the clock on. A clock that runs backward is refused."""
    if not np.isfinite(time).all():
        raise TonguetraceError(f"{path}: frame {np.isfinite(time).argmin() + 1} has no time")
    steps = np.diff(time, prepend=-np.inf)
    if (steps < 0).any():
        raise TonguetraceError(f"{path}: time runs backward at frame {(steps < 0).argmax() + 1}")
    return steps > 0


def _clock(path: Path, raw: RawMotion, layout: Layout) -> np.ndarray:
    if raw.time is not None:
        if not (moving := ordered_frames(path, raw.time)).all():
            notices.warning(f"{path}: {(~moving).sum()} frames repeat a time; spacing them evenly")
            frames = np.arange(len(raw.time))
            step = (raw.time[-1] - raw.time[0]) / (len(frames) - 1) or 1e-3
            return np.interp(frames, [*frames[moving], len(frames)], [*raw.time[moving], raw.time[-1] + step])
        return raw.time.astype(float)
    rate = layout.rate or raw.rate
    if rate is None:
        raise TonguetraceError(f"{path}: has neither times nor a rate, so give --rate")
    if not 0 < rate <= 100_000:
        raise TonguetraceError(f"{path}: {rate} frames a second is no rate of motion")
    return np.arange(len(raw.positions)) / rate


def _names(path: Path, raw: RawMotion, layout: Layout) -> list[str]:
    count = raw.positions.shape[1]
    if len(layout.sensors) > count:
        raise TonguetraceError(f"{path}: has {count} sensors, not {len(layout.sensors)}")
    names = list(layout.sensors or raw.names or (f"ch{index + 1}" for index in range(count)))
    if repeated := {name for name in names if name and names.count(name) > 1}:
        raise TonguetraceError(f"{path}: two sensors are named {', '.join(sorted(repeated))}")
    return names


def _in_millimetres(path: Path, raw: RawMotion, layout: Layout) -> np.ndarray:
    units = layout.units or raw.units
    if units not in MILLIMETRES:
        raise TonguetraceError(f"{path}: no unit {units!r}; there are {', '.join(MILLIMETRES)}")
    positions = np.array(raw.positions, dtype=float)
    # An axis that is empty throughout was not measured, and does not spoil the others.
    measured = np.isfinite(positions).any(axis=0)
    # XRMB writes 1000000 for a lost sample, NDI -3.697314E28, and Carstens and Qualisys 0, 0, 0.
    lost = (measured & ~(np.abs(positions) < 1e6)).any(axis=2)
    all_zero = (positions == 0).all(axis=2)
    near_origin = np.nan_to_num(np.abs(positions)).max(axis=2) * MILLIMETRES[units] < 2
    at_the_origin = (near_origin & ~all_zero & ~lost).any(axis=0)
    positions[lost | (all_zero & ~at_the_origin)] = np.nan
    return positions * MILLIMETRES[units]


def _axis_matrix(path: Path, axes: str | None, count: int) -> np.ndarray:
    """File axes × our axes."""
    words = (axes or ("forward,left,up" if count == 3 else "forward,up")).replace(" ", "").split(",")
    targets = {DIRECTIONS[word][0] for word in words if word in DIRECTIONS}
    if not len(words) == len(targets) == count:
        raise TonguetraceError(
            f"{path}: has {count} axes, so give {count} different ones of {', '.join(DIRECTIONS)}, "
            f"not {axes!r}"
        )
    matrix = np.zeros((count, 3))
    for row, word in enumerate(words):
        matrix[row, DIRECTIONS[word][0]] = DIRECTIONS[word][1]
    return matrix
