"""Edinburgh's EST tracks, as MOCHA and mngu0 have them: a header in text, then frames."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.readers.raw import Layout, MotionFile, RawMotion
from tonguetrace.io.readers.sensor_columns import (
    group_by_sensor,
    note_missing_frames,
    split_columns,
    whole_records,
)

# In the order of the corpus's columns. The ninth was not used, and its header names it `****`.
_MOCHA_COILS = ("ui", "li", "ul", "ll", "tt", "tb", "td", "v", "****", "bn")
_MOCHA_COLUMNS = 2 * len(_MOCHA_COILS)


def read_est(file: MotionFile, layout: Layout) -> RawMotion:
    head, body = file.path.read_bytes().split(b"EST_Header_End", 1)
    pairs = (line.split(maxsplit=1) for line in head.decode("latin-1").splitlines())
    fields = {pair[0]: pair[1].strip() for pair in pairs if len(pair) == 2}
    time, values = _frames(file.path, fields, body.split(b"\n", 1)[1])
    labels = [fields.get(f"Channel_{index}", "") for index in range(values.shape[1])]
    names, columns = group_by_sensor(file.path, labels)
    if not names:
        if len(labels) == _MOCHA_COLUMNS and not (layout.columns or layout.channels):
            return _mocha(time, _unnamed_coils(values))
        return replace(split_columns(file.path, values, layout), time=time)
    positions = values[:, columns]
    if any(label.endswith("_px") for label in labels):  # mngu0
        return RawMotion(positions, names, time, units="cm", axes="left,back,up")
    if columns.shape[1] == 3:
        return RawMotion(positions, names, time)
    if len(layout.sensors) == len(_MOCHA_COILS) and set(names) <= set(_MOCHA_COILS):
        return _mocha(time, _all_coils(positions, names))
    return replace(_mocha(time, positions), names=names)


def is_mocha_text(file: MotionFile) -> bool:
    return file.suffix == ".ema" and not file.table.names and file.table.values.shape[1] == 2 + _MOCHA_COLUMNS


def read_mocha_text(file: MotionFile, layout: Layout) -> RawMotion:
    """The same frames with no header."""
    rows = file.table.columns(range(2 + _MOCHA_COLUMNS))
    return _mocha(rows[:, 0], _unnamed_coils(_unless_flagged(rows)))


def _frames(path: Path, fields: dict[str, str], body: bytes) -> tuple[np.ndarray, np.ndarray]:
    """Times, and frames × channels."""
    has_flag = fields.get("BreaksPresent") == "true"
    width = 1 + has_flag + int(fields["NumChannels"])
    if fields["DataType"] == "ascii":
        flat = np.array(body.split(), float)
        rows = flat[: len(flat) // width * width].reshape(-1, width)
    else:
        order = ">" if fields.get("ByteOrder") == "10" else "<"
        rows = whole_records(path, body, np.dtype((f"{order}f4", (width,)))).astype(float)
    if not len(rows):
        raise TonguetraceError(f"{path}: holds no frames")
    note_missing_frames(path, int(fields.get("NumFrames", 0)), len(rows))
    return rows[:, 0], _unless_flagged(rows) if has_flag else rows[:, 1:]


def _unless_flagged(rows: np.ndarray) -> np.ndarray:
    """The values after each row's time and flag. A flag of 0 marks a break in the track."""
    return np.where(rows[:, 1:2] == 0, np.nan, rows[:, 2:])


def _mocha(time: np.ndarray, positions: np.ndarray) -> RawMotion:
    return RawMotion(positions, time=time, units="mm/100", axes="back,up")


def _unnamed_coils(values: np.ndarray) -> np.ndarray:
    """MOCHA's 20 columns are x of coils 1 to 5, their y, and the same for coils 6 to 10."""
    return values.reshape(-1, 2, 2, 5).transpose(0, 1, 3, 2).reshape(-1, 10, 2)


def _all_coils(positions: np.ndarray, names: list[str]) -> np.ndarray:
    """The ten coils in their usual order, so that one list of sensors fits files with and without names."""
    coils = np.full((len(positions), len(_MOCHA_COILS), 2), np.nan)
    coils[:, [_MOCHA_COILS.index(name) for name in names]] = positions
    return coils
