"""Summary figures of nine vowels, from six American speakers of HPRC."""

import csv
from collections import defaultdict
from pathlib import Path

import numpy as np

from tonguetrace.phonetics.notations import label_to_ipa

_SENSORS = [f"{name}{axis}" for name in ("TT", "TB", "TR", "JAW", "UL", "LL") for axis in "xz"]


def vowel_middles(data: Path) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The vowels; and for speakers × vowels, the sensors in mm and log F1 to F3, less each speaker's mean."""
    found: dict[str, dict[str, list[float]]] = defaultdict(dict)
    with open(data / "hprc-vowels/vowel_targets.csv", newline="") as file:
        for row in csv.DictReader(file):
            if float(row["TimeAt"]) == 0.5:
                hertz = [700 * np.expm1(float(row[f"F{number}_mel"]) / 1127) for number in (1, 2, 3)]
                values = [*(float(row[name]) for name in _SENSORS), *np.log(hertz)]
                found[row["Speaker"]][label_to_ipa(row["Vowel"], "arpabet")] = values
    vowels = list(next(iter(found.values())))
    table = np.array([[own[vowel] for vowel in vowels] for own in found.values()])
    table -= table.mean(axis=1, keepdims=True)
    return vowels, table[..., : len(_SENSORS)], table[..., len(_SENSORS) :]
