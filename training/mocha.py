"""MOCHA-TIMIT's speaker msak0: measured motion with phone labels, and no sound."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tonguetrace.io.labels import read_labels
from tonguetrace.phonetics.inventory import SILENCE
from tonguetrace.phonetics.notations import to_ipa
from training.targets import THIRDS, thirds_with_pauses

_RATE = 100
# The file has x backward and y up, in 1/100 mm, for jaw, both lips, the three tongue points and the velum.
_OUR_ORDER = [6, 7, 8, 9, 10, 11, 0, 1, 2, 3, 4, 5, 12, 13]
_TO_MM = np.tile([-0.01, 0.01], 7)


@dataclass(frozen=True)
class LabelledMotion:
    motion: np.ndarray  # frames × (`SENSORS`, then the velum's x and z), in mm
    symbol: np.ndarray  # each frame's IPA
    third: np.ndarray


def msak0_takes(data: Path, *, scored: bool) -> list[LabelledMotion]:
    """Takes whose number divides by 5 are kept for scores."""
    files = sorted((data / "mocha-msak0").glob("*.npy"))
    return [_take(path) for path in files if (int(path.stem[-3:]) % 5 == 0) == scored]


def _take(path: Path) -> LabelledMotion:
    motion = (np.load(path) * _TO_MM)[:, _OUR_ORDER]
    intervals = read_labels(path.with_suffix(".lab"))["phones"]
    symbols = np.array(to_ipa([interval.label for interval in intervals], "mocha"))
    starts, ends = np.array([interval[:2] for interval in intervals]).T
    time = (np.arange(len(motion)) + 0.5) / _RATE
    token = np.searchsorted(ends, time).clip(max=len(ends) - 1)
    third = (THIRDS * (time - starts[token]) / (ends - starts)[token]).astype(int).clip(0, THIRDS - 1)
    return LabelledMotion(motion, symbols[token], thirds_with_pauses(third, symbols[token] == SILENCE))
