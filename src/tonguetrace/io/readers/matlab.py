"""MVIEW's struct arrays, and plain MATLAB and NumPy arrays."""

from pathlib import Path
from tokenize import TokenError
from typing import TYPE_CHECKING, Any

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.guard import check_archive, reading
from tonguetrace.io.readers.raw import NUMBERED_ANGLES, Layout, MotionFile, RawMotion
from tonguetrace.io.readers.sensor_columns import split_columns

if TYPE_CHECKING:
    from tonguetrace.io.sound import SoundArray

Entry = dict[str, Any]  # an element of an MVIEW file: NAME, SRATE, SIGNAL and any other fields

SLOWEST_SOUND = 4000  # Hz. Articulographs stop at 1,250.
_PALATE_NAMES = ("PALATE", "PAL")


def matlab_variables(path: Path, *, as_stored: bool = False) -> dict[str, Any]:
    """With structs as dictionaries; or, `as_stored`, in the form that SciPy can write back unchanged."""
    from scipy.io import loadmat
    from scipy.io.matlab import MatReadError

    # SciPy raises these, too, on damaged bytes.
    with reading(path, "a MATLAB file", MatReadError, TypeError, UnboundLocalError):
        try:
            contents = loadmat(path, simplify_cells=not as_stored, mat_dtype=as_stored)
        except NotImplementedError as error:
            raise TonguetraceError(f"{path}: is in MATLAB's 7.3 format; save it with -v7") from error
    return {name: value for name, value in contents.items() if not name.startswith("__")}


def mview_entries(path: Path) -> list[Entry]:
    """The elements of an MVIEW file, and none if it is a plain array."""
    return _entries(matlab_variables(path))


def mview_sound(path: Path, channel: int | None = None) -> "SoundArray":
    from tonguetrace.io.sound import NoSoundError, SoundArray

    with reading(path, "an MVIEW file"):
        for entry in filter(is_sound, mview_entries(path)):
            return SoundArray(entry["SIGNAL"], entry["SRATE"], channel=channel, name=str(path))
    raise NoSoundError(f"{path}: holds no sound")


def mview_palate(path: Path) -> np.ndarray | None:
    """Points × 2 or 3, from a field or variable named `PALATE` or `PAL`, or a file's only such array."""
    variables = matlab_variables(path)
    entries = _entries(variables)
    fields = [(name, value) for holder in (*entries, variables) for name, value in holder.items()]
    traces = {
        name.upper(): value for name, value in fields if _is_array(value) and value.shape[1:] in [(2,), (3,)]
    }
    if len(traces) == 1 and not entries:
        return traces.popitem()[1].astype(float)
    return next((traces[name].astype(float) for name in _PALATE_NAMES if name in traces), None)


def is_sound(entry: Entry) -> bool:
    return _has_signal(entry) and entry["SRATE"] >= SLOWEST_SOUND


def is_sensor(entry: Entry) -> bool:
    return _has_signal(entry) and not is_sound(entry) and entry["SIGNAL"].ndim == 2


def read_mat(file: MotionFile, layout: Layout) -> RawMotion:
    variables = matlab_variables(file.path)
    if not (entries := _entries(variables)):
        return _only_array(file.path, variables, layout)
    if not (sensors := list(filter(is_sensor, entries))):
        raise TonguetraceError(f"{file.path}: holds no sensors")
    rate = float(max(entry["SRATE"] for entry in sensors))
    frames = max(round(len(entry["SIGNAL"]) * rate / entry["SRATE"]) for entry in sensors)
    width = max(entry["SIGNAL"].shape[1] for entry in sensors)
    values = np.full((frames, len(sensors), width), np.nan)
    for index, entry in enumerate(sensors):
        # Among sensors with three axes, one with two has x and z.
        columns = [0, 2] if entry["SIGNAL"].shape[1] == 2 < width else range(entry["SIGNAL"].shape[1])
        for column, signal in zip(columns, entry["SIGNAL"].T, strict=True):
            values[:, index, column] = _resampled(signal, rate / entry["SRATE"], frames)
    measures = [
        entry for entry in entries if _has_signal(entry) and not (is_sound(entry) or is_sensor(entry))
    ]
    return RawMotion(
        values[:, :, :3],
        [str(entry["NAME"]) for entry in sensors],
        rate=rate,
        angles=values[:, :, 3 : 3 + len(NUMBERED_ANGLES)],
        others={str(e["NAME"]): _resampled(e["SIGNAL"], rate / e["SRATE"], frames) for e in measures},
    )


def read_numpy(file: MotionFile, layout: Layout) -> RawMotion:
    # NumPy parses an array's header as Python.
    with reading(file.path, "a NumPy file", SyntaxError, TokenError, TypeError):
        if file.suffix == ".npy":
            variables = {"": np.load(file.path, mmap_mode="r")}
        else:
            check_archive(file.path)
            with np.load(file.path) as arrays:
                variables = dict(arrays)
    return _only_array(file.path, variables, layout)


def _entries(variables: dict[str, Any]) -> list[Entry]:
    for value in variables.values():
        entries = value if isinstance(value, list) else [value]
        if entries and all(isinstance(e, dict) and {"NAME", "SRATE", "SIGNAL"} <= e.keys() for e in entries):
            return entries
    return []


def _is_array(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in "iuf" and value.size > 0


def _has_signal(entry: Entry) -> bool:
    has_rate = isinstance(entry["SRATE"], int | float) and entry["SRATE"] > 0
    return has_rate and _is_array(entry["SIGNAL"]) and entry["SIGNAL"].ndim <= 2


def _resampled(signal: np.ndarray, step: float, frames: int) -> np.ndarray:
    """A signal with a sample every `step` frames, at each frame."""
    return np.interp(np.arange(frames), np.arange(len(signal)) * step, signal, right=np.nan)


def _only_array(path: Path, variables: dict[str, Any], layout: Layout) -> RawMotion:
    arrays = [value for value in variables.values() if _is_array(value) and value.ndim >= 2]
    if len(arrays) != 1:
        raise TonguetraceError(f"{path}: should hold one array of frames × columns, and holds {len(arrays)}")
    return split_columns(path, arrays[0], layout)
