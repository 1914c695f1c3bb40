"""Articulatory targets of phones, and the coarticulated paths through them.

Each third of a phone has a target for each channel, and a dominance: how hard it pulls that channel.
The path is the mean of the targets nearby, weighed by dominance and by nearness in time (Cohen and
Massaro 1993). So a lip closure reaches its target, and leaves the tongue to its neighbours.
"""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.ndimage import correlate1d, minimum_filter1d

from tonguetrace import tracks

SENSORS = list(tracks.CHANNELS)  # in mm from the mean of speech
PROTRUSIONS = [SENSORS.index(f"{lip}_lip_x") for lip in ("upper", "lower")]
CHANNELS = [*SENSORS, "velum"]  # 0 as in a voiced stop, 1 as in a nasal
THIRDS = 3
REACH = 30  # frames of 10 ms over which a target acts, either way
TABLE = Path(__file__).with_name("phone_targets.csv")
_EDGE_OF_A_PAUSE = 20  # frames in which the tongue is still leaving speech, or getting ready for it
_FIGURES = ("position", "dominance", "spread")


@dataclass(frozen=True)
class Target:
    """Each array is thirds × `CHANNELS`."""

    position: np.ndarray
    dominance: np.ndarray
    spread: np.ndarray  # how far single tokens lie from the path

    def towards(self, other: "Target", share: float | np.ndarray) -> "Target":
        """Part of the way to another target: in all channels, or by a share for each."""
        return Target(
            self.position + share * (other.position - self.position),
            self.dominance ** (1 - share) * other.dominance**share,
            self.spread + share * (other.spread - self.spread),
        )


@dataclass(frozen=True)
class TargetTable:
    """The measured phones, by IPA symbol. `python -m training.derive_targets` makes the file."""

    targets: dict[str, Target]
    nearness: np.ndarray  # (2 REACH + 1) × `CHANNELS`: the weight of a target at each lag

    def save(self, path: Path = TABLE) -> None:
        rows = [
            [symbol, figure, third + 1, *(f"{value:.3g}" for value in values)]
            for symbol, target in self.targets.items()
            for figure in _FIGURES
            for third, values in enumerate(getattr(target, figure))
        ]
        rows += [
            ["", "nearness", 10 * lag, *(f"{value:.3g}" for value in values)]
            for lag, values in enumerate(self.nearness, -REACH)
        ]
        with open(path, "w", newline="", encoding="utf-8") as file:
            csv.writer(file, lineterminator="\n").writerows(
                [["phone", "figure", "third_or_ms", *CHANNELS], *rows]
            )

    @classmethod
    def load(cls, path: Path = TABLE) -> "TargetTable":
        figures: dict[str, dict[str, list[list[float]]]] = {}
        with open(path, newline="", encoding="utf-8") as file:
            for row in csv.DictReader(file):
                values = [float(row[name]) for name in CHANNELS]
                figures.setdefault(row["phone"], {}).setdefault(row["figure"], []).append(values)
        targets = {symbol: Target(*(np.array(own[f]) for f in _FIGURES)) for symbol, own in figures.items()}
        return cls(targets, np.array(figures[""]["nearness"]))


def thirds_with_pauses(third: np.ndarray, is_pause: np.ndarray) -> np.ndarray:
    """A pause's first and last parts are the frames next to speech, however long it is."""
    shift = _EDGE_OF_A_PAUSE // 2
    after_speech, before_speech = (
        ~minimum_filter1d(is_pause, _EDGE_OF_A_PAUSE + 1, origin=origin, mode="nearest")
        for origin in (shift, -shift)
    )
    return np.where(is_pause, 1 + before_speech.astype(int) - after_speech, third)


def coarticulated(position: np.ndarray, dominance: np.ndarray, nearness: np.ndarray) -> np.ndarray:
    """One channel's path, from the target and dominance of each frame."""
    pulled, total = (
        correlate1d(part, nearness, mode="nearest") for part in (dominance * position, dominance)
    )
    return pulled / total


def paths(targets: list[Target], which: np.ndarray, third: np.ndarray, nearness: np.ndarray) -> np.ndarray:
    """Frames × `CHANNELS`, from each frame's index into `targets` and its third."""
    position, dominance = (
        np.array([getattr(target, figure) for target in targets], np.float32) for figure in _FIGURES[:2]
    )
    columns = [
        coarticulated(position[which, third, channel], dominance[which, third, channel], own)
        for channel, own in enumerate(nearness.T)
    ]
    return np.column_stack(columns)
