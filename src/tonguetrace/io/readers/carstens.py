"""Carstens AG500 and AG501 `.pos` files."""

import re
from pathlib import Path

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.readers.raw import Layout, RawMotion, whole_records

VALUES = 7  # a channel has x, y, z, two angles, a residual and a spare
AG500_RATE, AG501_RATE = 200.0, 250.0


def read_pos(path: Path, layout: Layout) -> RawMotion:
    data = path.read_bytes()
    if not data.startswith(b"AG50xDATA"):
        return _read_headerless(path, data, layout)
    header_size = int(data[:40].split(b"\n")[1])
    fields = dict(re.findall(r"(\w+)=(\S+)", data[:header_size].decode("latin-1")))
    count = int(fields["NumberOfChannels"])
    if layout.channels not in (None, count):
        raise TonguetraceError(f"{path}: its header says {count} channels, not {layout.channels}")
    values = whole_records(path, data[header_size:], np.dtype(("<f4", (count, VALUES))))
    return RawMotion(values[:, :, :3], rate=float(fields["SamplingFrequencyHz"]))


def _read_headerless(path: Path, data: bytes, layout: Layout) -> RawMotion:
    count = layout.count
    if not count:
        raise TonguetraceError(f"{path}: has no header, so give --channels (12 for an AG500)")
    values = np.frombuffer(data, "<f4", len(data) // 4)
    if (
        len(data) % (4 * VALUES * count)
        or _jumps(values, count) > 3 * min(_jumps(values, other) for other in (8, 12, 16, 24)) + 1
    ):
        raise TonguetraceError(f"{path}: its {len(data)} bytes do not fit {count} channels")
    return RawMotion(values.reshape(-1, count, VALUES)[:, :, :3], rate=AG500_RATE)


def _jumps(values: np.ndarray, count: int) -> float:
    """Mean step from frame to frame. A wrong count that divides the size still jumps about."""
    positions = np.nan_to_num(values.reshape(-1, VALUES)[:20000, :3].astype(float)).clip(-1e3, 1e3)
    steps = np.abs(positions[count:] - positions[:-count])
    return float(steps.mean()) if len(steps) else np.inf
