"""C3D motion capture, as the format's guide at c3d.org lays it out: a header, parameters, and frames."""

import math
from dataclasses import dataclass

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.readers.raw import Layout, MotionFile, RawMotion
from tonguetrace.io.readers.sensor_columns import note_missing_frames, without_subjects

_BLOCK = 512
_KEY = b"\x50"
_DEC, _MIPS = 85, 86  # the processors whose numbers are not Intel's
_LARGEST_WORD = 0xFFFF
_TEXT, _FLOAT = -1, 4  # a parameter's type, which is otherwise the size of its integers

_Parameters = dict[str, np.ndarray | list[str]]


@dataclass(frozen=True)
class _Numbers:
    """How the processor that wrote the file stores numbers."""

    processor: int

    def integers(self, data: bytes, kind: str = "u2") -> np.ndarray:
        return np.frombuffer(data, (">" if self.processor == _MIPS else "<") + kind).astype(np.int64)

    def floats(self, data: bytes) -> np.ndarray:
        if self.processor == _DEC:  # the halves are swapped, and the exponent is 2 higher
            return np.frombuffer(data, "<u2").reshape(-1, 2)[:, ::-1].copy().view("<f4").ravel() / 4
        return np.frombuffer(data, ">f4" if self.processor == _MIPS else "<f4")


def read_c3d(file: MotionFile, layout: Layout) -> RawMotion:
    data = file.path.read_bytes()
    if data[1:2] != _KEY:
        raise TonguetraceError(f"{file.path}: is not a C3D file")
    parameter_start = (data[0] - 1) * _BLOCK
    numbers = _Numbers(data[parameter_start + 3])
    _, markers, analogs, first, last, _, _, _, data_block = numbers.integers(data[:18]).tolist()
    scale, _, rate = numbers.floats(data[12:24]).tolist()
    data_start = (data_block - 1) * _BLOCK
    parameters = _parameters(data[parameter_start + 4 : data_start], numbers)
    if not markers:
        raise TonguetraceError(f"{file.path}: holds no markers")
    records = _records(data[data_start:], numbers, 4 * markers + analogs, as_floats=scale < 0)
    first, count = _frame_range(first, last, parameters)
    if count is None:
        # Zeros fill up the last block.
        count = int(np.flatnonzero(records.any(axis=1)).max(initial=-1)) + 1
    note_missing_frames(file.path, count, len(records))
    points = records[:count, : 4 * markers].reshape(-1, markers, 4)
    # A point's fourth value is its residual, which is negative if the marker was not seen.
    positions = np.where(points[:, :, 3:] < 0, np.nan, points[:, :, :3] * (1 if scale < 0 else scale))
    return RawMotion(
        positions,
        without_subjects(_labels(parameters, markers)),
        rate=rate,
        frames=max(first - 1, 0) + np.arange(len(positions)),
        units=next(filter(None, map(str, parameters.get("POINT:UNITS", ()))), "mm"),
    )


def _records(body: bytes, numbers: _Numbers, width: int, *, as_floats: bool) -> np.ndarray:
    """Whole frames × values."""
    size = width * (4 if as_floats else 2)
    whole = body[: len(body) // size * size]
    return (numbers.floats(whole) if as_floats else numbers.integers(whole, "i2")).reshape(-1, width)


def _frame_range(first: int, last: int, parameters: _Parameters) -> tuple[int, int | None]:
    """The first frame's number, and the count if it is stated. The header's words stop at 65,535."""
    if last < _LARGEST_WORD:
        return first, max(last - first + 1, 0)
    ends = [parameters.get(f"TRIAL:ACTUAL_{end}_FIELD", ()) for end in ("START", "END")]
    if all(len(words) == 2 for words in ends):
        first, last = (int(words[0]) + (int(words[1]) << 16) for words in map(list, ends))
        return first, max(last - first + 1, 0)
    for count in (*parameters.get("POINT:LONG_FRAMES", ()), *parameters.get("POINT:FRAMES", ())):
        if int(count) > _LARGEST_WORD:
            return first, int(count)
    return first, None


def _labels(parameters: _Parameters, count: int) -> list[str]:
    """A parameter holds 255 at most, so more follow in LABELS2, LABELS3 and so on."""
    keys = ["POINT:LABELS", *(f"POINT:LABELS{number}" for number in range(2, count // 255 + 2))]
    labels = [str(label) for key in keys for label in parameters.get(key, ())]
    labels += [""] * (count - len(labels))
    return [label or f"ch{number}" for number, label in enumerate(labels[:count], 1)]


def _parameters(section: bytes, numbers: _Numbers) -> _Parameters:
    """By names such as `POINT:LABELS`. Each entry says how far on the next one is."""
    groups, values, position = {}, {}, 0
    while position + 2 < len(section) and section[position]:
        length, group = numbers.integers(section[position : position + 2], "i1").tolist()
        name_end = position + 2 + abs(length)
        name = section[position + 2 : name_end].decode("latin-1").upper()
        if group < 0:
            groups[-group] = name
        else:
            values[group, name] = section[name_end + 2 :]
        if not (step := int(numbers.integers(section[name_end : name_end + 2])[0])):
            break
        position = name_end + step
    return {
        f"{groups[group]}:{name}": _value(entry, numbers)
        for (group, name), entry in values.items()
        if groups.get(group) in ("POINT", "TRIAL")
    }


def _value(entry: bytes, numbers: _Numbers) -> np.ndarray | list[str]:
    """From a type, a count of dimensions, their sizes, and the values."""
    kind, shape = int.from_bytes(entry[:1], signed=True), entry[2 : 2 + entry[1]]
    data = entry[2 + len(shape) :][: abs(kind) * math.prod(shape)]
    if kind == _TEXT:
        width = shape[0] if shape and shape[0] else 1
        texts = (data[start : start + width] for start in range(0, len(data), width))
        return [text.decode("utf-8", "replace").strip(" \0") for text in texts]
    return numbers.floats(data) if kind == _FLOAT else numbers.integers(data, "u2" if kind == 2 else "u1")
