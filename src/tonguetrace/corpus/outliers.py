"""Phones that are unlike the same speaker's others, and so may be mislabelled or mismeasured."""

from typing import NamedTuple

import numpy as np

from tonguetrace.corpus.phone_table import FORMANTS, TONGUE, PhoneTable

# The modified z-score and its limit are those of Iglewicz and Hoaglin (1993).
_MAD_OF_NORMAL, LIMIT = 0.6745, 3.5
FEWEST_TOKENS = 8
# No spread is taken to be under what can be measured: in Hz, mm, and log seconds.
_LEAST_SPREAD = {"f1": 30.0, "f2": 60.0, **dict.fromkeys(TONGUE, 1.0), "duration": 0.25}


class Outlier(NamedTuple):
    row: int  # which phone of the table
    measure: str
    value: float
    usual: float  # the median for this speaker and phone
    score: float


def find_outliers(table: PhoneTable) -> list[Outlier]:
    """Each such phone once, by its oddest measure halfway through, and the oddest first."""
    measures = {name: values for name, values in table.middles.items() if name in _LEAST_SPREAD}
    measures["duration"] = table.context["duration"]
    found = []
    for own in table.speakers.values():
        labels = table.context["phone"][own]
        for rows in (own[labels == label] for label in set(labels)):
            names = [name for name in measures if table.is_vowel[rows[0]] or name not in FORMANTS]
            found += [outlier for name in names for outlier in _among(rows, name, measures[name])]
    found.sort(key=lambda outlier: (-outlier.score, outlier.row))
    oddest: dict[int, Outlier] = {}
    for outlier in found:
        oddest.setdefault(outlier.row, outlier)
    return list(oddest.values())


def _among(rows: np.ndarray, name: str, values: np.ndarray) -> list[Outlier]:
    rows = rows[np.isfinite(values[rows])]
    if len(rows) < FEWEST_TOKENS:
        return []
    scaled = np.log(values[rows].clip(1e-3)) if name == "duration" else values[rows]
    apart = np.abs(scaled - np.median(scaled))
    scores = apart / max(np.median(apart) / _MAD_OF_NORMAL, _LEAST_SPREAD[name])
    usual = float(np.median(values[rows]))
    odd = np.flatnonzero(scores > LIMIT)
    return [Outlier(int(rows[n]), name, float(values[rows[n]]), usual, float(scores[n])) for n in odd]
