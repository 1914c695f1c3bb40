"""Tracks read off at labelled intervals."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.labels import Tiers
from tonguetrace.tracks import Tracks


def interval_table(
    tracks: Tracks, tiers: Tiers, fractions: Sequence[float] = (0.25, 0.5, 0.75)
) -> list[dict[str, Any]]:
    """A row for each labelled interval, with a column such as `jaw_z_50` for each fraction of it."""
    if not all(0 <= fraction <= 1 for fraction in fractions):
        raise TonguetraceError(f"fractions of an interval lie from 0 to 1, not {list(fractions)}")
    rows: list[dict[str, Any]] = [
        {"tier": tier, "label": label, "start": start, "end": end}
        for tier, intervals in tiers.items()
        for start, end, label in intervals
    ]
    starts, ends = (np.array([row[edge] for row in rows]) for edge in ("start", "end"))
    sampled = {fraction: tracks.at(starts + fraction * (ends - starts)) for fraction in fractions}
    for name in tracks:
        for fraction, at in sampled.items():
            for row, value in zip(rows, at[name].round(3), strict=True):
                row[f"{name}_{100 * fraction:g}"] = value
    return rows
