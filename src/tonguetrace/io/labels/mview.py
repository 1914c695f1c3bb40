"""The labels in an MVIEW file: `WORDS` and `PHONES` with spans in seconds, and `LABELS` at times in ms."""

from pathlib import Path
from typing import Any

import numpy as np

from tonguetrace.io.labels.tiers import Interval, Tiers
from tonguetrace.io.readers.matlab import mview_entries


def read_mview_labels(path: Path) -> Tiers:
    """A tier for each field that holds labels, under the field's name in lower case."""
    tiers: Tiers = {}
    for entry in mview_entries(path):
        for field, value in entry.items():
            items = value if isinstance(value, list) else [value]
            if intervals := [interval for item in items if (interval := _interval(item))]:
                tiers.setdefault(field.lower(), []).extend(intervals)
    return tiers


def _interval(item: Any) -> Interval | None:
    if not isinstance(item, dict):
        return None
    if np.size(item.get("OFFS", ())) == 2 and isinstance(item.get("LABEL"), str):
        start, end = np.ravel(item["OFFS"])
        return Interval(float(start), float(end), item["LABEL"])
    if np.size(item.get("OFFSET", ())) == 1 and isinstance(item.get("NAME"), str):
        time = float(item["OFFSET"]) / 1000
        return Interval(time, time, item["NAME"])
    return None
