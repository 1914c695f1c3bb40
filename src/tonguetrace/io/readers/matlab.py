"""MVIEW's struct arrays, and plain MATLAB and NumPy arrays."""

from pathlib import Path
from typing import Any

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.guard import check_archive, reading
from tonguetrace.io.readers.raw import Layout, RawMotion, split_columns
from tonguetrace.io.sound import NoSoundError, SoundArray

_SLOWEST_SOUND = 4000


def _variables(path: Path) -> dict[str, Any]:
    from scipy.io import loadmat
    from scipy.io.matlab import MatReadError

    try:
        contents = loadmat(path, simplify_cells=True)
    except NotImplementedError as error:
        raise TonguetraceError(f"{path}: is in MATLAB's 7.3 format; save it with -v7") from error
    except MatReadError as error:
        raise ValueError(error) from error
    return {name: value for name, value in contents.items() if not name.startswith("__")}


def _entries(variables: dict[str, Any]) -> list[dict[str, Any]]:
    for value in variables.values():
        entries = [value] if isinstance(value, dict) else value
        if isinstance(entries, list) and entries and "SIGNAL" in entries[0]:
            return entries
    return []


def mview_entries(path: Path) -> list[dict[str, Any]]:
    """The elements of an MVIEW file, and none if it is a plain array."""
    return _entries(_variables(path))


def mview_sound(path: Path, channel: int | None = None) -> SoundArray:
    with reading(path, "an MVIEW file"):
        for entry in mview_entries(path):
            if entry["SRATE"] >= _SLOWEST_SOUND:
                return SoundArray(entry["SIGNAL"], entry["SRATE"], channel=channel, name=str(path))
    raise NoSoundError(f"{path}: holds no sound")


def read_mat(path: Path, layout: Layout) -> RawMotion:
    variables = _variables(path)
    if not (entries := _entries(variables)):
        return _only_array(path, variables, layout)
    sensors = [e for e in entries if np.ndim(e["SIGNAL"]) == 2 and e["SRATE"] < _SLOWEST_SOUND]
    if not sensors:
        raise TonguetraceError(f"{path}: holds no sensors")
    rate = float(max(entry["SRATE"] for entry in sensors))
    frames = max(round(len(entry["SIGNAL"]) * rate / entry["SRATE"]) for entry in sensors)
    axes = min(3, *(entry["SIGNAL"].shape[1] for entry in sensors))
    positions = np.empty((frames, len(sensors), axes))
    for index, entry in enumerate(sensors):
        own = np.arange(len(entry["SIGNAL"])) * (rate / entry["SRATE"])
        for axis in range(axes):
            positions[:, index, axis] = np.interp(
                np.arange(frames), own, entry["SIGNAL"][:, axis], right=np.nan
            )
    return RawMotion(positions, [str(entry["NAME"]) for entry in sensors], rate=rate)


def read_numpy(path: Path, layout: Layout) -> RawMotion:
    if path.suffix.lower() == ".npy":
        return _only_array(path, {"": np.load(path, mmap_mode="r")}, layout)
    check_archive(path)
    with np.load(path) as arrays:
        return _only_array(path, dict(arrays), layout)


def _only_array(path: Path, variables: dict[str, Any], layout: Layout) -> RawMotion:
    arrays = {
        name: value
        for name, value in variables.items()
        if isinstance(value, np.ndarray) and value.ndim >= 2 and value.dtype.kind in "iuf"
    }
    if len(arrays) != 1:
        raise TonguetraceError(f"{path}: should hold one array of frames × columns, and holds {len(arrays)}")
    return RawMotion(split_columns(path, arrays.popitem()[1], layout))
