"""Results as tidy CSV and as JSON."""

import csv
import json
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from tonguetrace.io.paths import PathLike
from tonguetrace.io.writing import replacing

_DECIMALS = 7  # enough for the time of a sample at 16 kHz


def as_text(label: str) -> str:
    """Keep a spreadsheet from running a label as a formula."""
    return f"'{label}" if len(label) > 1 and label.lstrip()[:1] in tuple("=+-@") else label


def write_rows(path: PathLike, rows: Sequence[dict[str, Any]], header: Sequence[str] = ()) -> None:
    """Write a tidy CSV of text and numbers. NaN is an empty cell. `header` stands even with no rows."""

    def cell(value: Any) -> Any:
        if isinstance(value, float | np.floating):
            return "" if np.isnan(value) else f"{round(float(value), _DECIMALS):.12g}"
        return as_text(value) if isinstance(value, str) else value

    names = list(dict.fromkeys(chain(header, *rows)))
    with replacing(path) as partial, open(partial, "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(as_text, names))
        writer.writerows([cell(row.get(name, "")) for name in names] for row in rows)


def write_json(path: PathLike, value: Any) -> None:
    """Write strict JSON, in which NaN is null."""
    plain = json.loads(json.dumps(value, default=lambda v: v.tolist()), parse_constant=lambda _: None)
    with replacing(path) as partial:
        partial.write_text(json.dumps(plain, indent=1) + "\n", encoding="utf-8")
