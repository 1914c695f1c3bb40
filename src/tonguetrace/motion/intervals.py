"""Tracks read off at labelled intervals."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.labels import Interval, Tiers
from tonguetrace.tracks import Tracks

DECIMALS = 3
_FINER = {"rms": 6}  # a quiet recording's is under 0.001


def check_fractions(fractions: Sequence[float]) -> None:
    if not len(fractions) or not all(0 <= fraction <= 1 for fraction in fractions):
        raise TonguetraceError(f"fractions of an interval lie from 0 to 1, not {list(fractions)}")


def column_name(channel: str, fraction: float) -> str:
    """Such as `jaw_z_50`."""
    return f"{channel}_{100 * fraction:g}"


def read_at(
    tracks: Tracks, intervals: Sequence[Interval], fractions: Sequence[float]
) -> dict[str, np.ndarray]:
    """For each channel, intervals × fractions."""
    check_fractions(fractions)
    starts, ends = np.array([interval[:2] for interval in intervals]).reshape(-1, 2).T[:, :, None]
    times = starts + np.array(fractions) * (ends - starts)
    values = tracks.at(times.ravel())
    return {name: values[name].reshape(times.shape).round(_FINER.get(name, DECIMALS)) for name in tracks}


def interval_table(
    tracks: Tracks, tiers: Tiers, fractions: Sequence[float] = (0.25, 0.5, 0.75)
) -> list[dict[str, Any]]:
    """A row for each labelled interval, with a column such as `jaw_z_50` for each fraction of it."""
    rows: list[dict[str, Any]] = [
        {"tier": tier, "label": label, "start": start, "end": end}
        for tier, intervals in tiers.items()
        for start, end, label in intervals
    ]
    for name, values in read_at(tracks, [own for tier in tiers.values() for own in tier], fractions).items():
        names = [column_name(name, fraction) for fraction in fractions]
        for row, own in zip(rows, values.tolist(), strict=True):
            row.update(zip(names, own, strict=True))
    return rows
