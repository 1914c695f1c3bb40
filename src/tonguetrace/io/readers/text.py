"""Motion in text: NDI Wave, TRC, Vicon, Qualisys, XRMB, Carstens' export and plain tables."""

import re
from pathlib import Path

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.readers import carstens
from tonguetrace.io.readers.raw import Layout, RawMotion, group_by_sensor, note_missing_frames, split_columns
from tonguetrace.io.readers.tracks_with_headers import mocha_coils
from tonguetrace.io.table import Table, read_table

XRMB_PELLETS = ("UL", "LL", "T1", "T2", "T3", "T4", "MANi", "MANm")


def read_text(path: Path, layout: Layout) -> RawMotion:
    table = read_table(path)
    rows = {row[0]: row for row in table.header}
    names = [name.lower() for name in table.names]
    if "DataRate" in rows:
        return _trc(table)
    if "Trajectories" in rows:
        return _vicon(table)
    if "MARKER_NAMES" in rows:
        return _qualisys(table, rows)
    if "q0" in names:
        return _ndi_wave(table, names)
    if names:
        return _named_columns(table, layout)
    values = table.columns(range(table.values.shape[1] - np.isnan(table.values[:, -1]).all()))
    if path.suffix.lower() == ".txy":
        positions = values[:, 1:].reshape(len(values), len(XRMB_PELLETS), 2)
        return RawMotion(positions, XRMB_PELLETS, values[:, 0] / 1e6, units="um")
    if path.suffix.lower() == ".ema" and values.shape[1] == 22:
        return mocha_coils(values[:, 0], np.where(values[:, 1:2] == 0, np.nan, values[:, 2:]))
    count, spare = divmod(values.shape[1], carstens.VALUES)
    if not spare and count in (8, 12, 16, 24) and not layout.columns and layout.count in (None, count):
        rate = carstens.AG500_RATE if count == 12 else carstens.AG501_RATE
        return RawMotion(values.reshape(len(values), count, -1)[:, :, :3], rate=rate)
    return RawMotion(split_columns(path, values, layout))


def time_column(table: Table) -> np.ndarray | None:
    """In seconds, from the column named for time."""
    for index, name in enumerate(table.names):
        if re.fullmatch(r"t|(audio|wav )?time(stamp)?([_ ]?m?s)?|seconds", name, re.I):
            cells = " ".join(row[index] for row in table.header if len(row) > index)
            in_milliseconds = re.search(r"(?<![a-z])ms\b", cells, re.I)
            return table.columns([index])[:, 0] / (1000 if in_milliseconds else 1)
    return None


def _named_columns(table: Table, layout: Layout) -> RawMotion:
    sensors, columns = group_by_sensor(table.path, table.names)
    time = time_column(table)
    if not sensors:
        raise TonguetraceError(f"{table.path}: no columns are named like NAME_x, NAME_y, NAME_z")
    rate = None
    if any(re.fullmatch(r"ch\d+.phi", name, re.I) for name in table.names):
        rate = carstens.AG500_RATE if len(sensors) == 12 else carstens.AG501_RATE
        sensors = [name.lower() for name in sensors]
    cells = " ".join(row[columns[0, 0]] for row in table.header if len(row) > columns[0, 0])
    stated = re.search(r"(?:^|[\[( ])(mm|cm|m|um|µm)(?:[\])]|$)", cells)
    units = stated[1] if stated else "mm"
    return RawMotion(table.columns(columns), sensors, time, rate, units=units)


def _triples(table: Table, first: int, count: int) -> np.ndarray:
    return table.columns(first + np.arange(3 * count).reshape(-1, 3))


def _trc(table: Table) -> RawMotion:
    row = next(index for index, row in enumerate(table.header) if row[0] == "DataRate")
    fields = dict(zip(table.header[row], table.header[row + 1], strict=False))
    names = [name for name in table.header[row + 2][2:] if name]
    note_missing_frames(table.path, float(fields["NumFrames"]), len(table.values))
    time = table.columns([1])[:, 0]
    return RawMotion(_triples(table, 2, len(names)), names, time, units=fields["Units"])


def _vicon(table: Table) -> RawMotion:
    row = next(index for index, row in enumerate(table.header) if row[0] == "Trajectories")
    rate, markers, _, units = table.header[row + 1 : row + 5]
    names = [name for name in markers if name]
    short = [name.split(":")[-1] for name in names]
    frame = table.columns([0])[:, 0]
    return RawMotion(
        _triples(table, 2, len(names)),
        short if len(set(short)) == len(short) else names,
        (frame - frame[0]) / float(rate[0].replace(",", ".")),
        units=units[2],
    )


def _qualisys(table: Table, rows: dict[str, list[str]]) -> RawMotion:
    names = [name for name in rows["MARKER_NAMES"][1:] if name]
    note_missing_frames(table.path, float(rows["NO_OF_FRAMES"][1]), len(table.values))
    # The columns of frame and time are optional in the export, and so is the row that names them.
    first = table.names.index(f"{names[0]} X") if "Frame" in rows else table.values.shape[1] % 3
    rate = float(rows["FREQUENCY"][1].replace(",", "."))
    time = table.columns([1])[:, 0] if first == 2 else None
    return RawMotion(_triples(table, first, len(names)), names, time, rate)


def _ndi_wave(table: Table, names: list[str]) -> RawMotion:
    """Dialect A has `X Y Z Q0 …` after a sensor's status; dialect B has `Q0 … Tx Ty Tz`."""
    first = np.array([index for index, name in enumerate(names) if name in ("x", "tx")])
    quaternion = np.array([index for index, name in enumerate(names) if name == "q0"])
    positions = table.columns(first[:, None] + np.arange(3))
    if "state" in names:
        positions[np.isnan(table.values[:, quaternion - 1])] = np.nan
    orientations = table.columns(quaternion[:, None] + np.arange(4))
    time = table.columns([0])[:, 0]
    return RawMotion(positions, time=time, orientations=orientations)
