"""Splits by take, text or speaker. Frames of one take never part."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np

from tonguetrace.corpus.description import by_speaker
from tonguetrace.corpus.take import Take
from tonguetrace.errors import TonguetraceError

SPLITS = ("takes", "texts", "speakers")
Item = TypeVar("Item")
_ENOUGH_TEXTS = 5  # to hold out a fifth of them


class Named(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def text(self) -> str: ...


@dataclass(frozen=True)
class Fold:
    taught: list[Take]
    scored: list[Take]


def held_out_masks(takes: Sequence[Take], split: str, count: int) -> list[np.ndarray]:
    """For each of `count` folds by one of `SPLITS`, a mask of the takes that it holds out."""
    field = {"takes": "name", "texts": "text", "speakers": "speaker"}[split]
    return fold_masks([getattr(take, field) for take in takes], count)


def folds_of(takes: Sequence[Take], masks: Sequence[np.ndarray], *, each_speaker: bool) -> list[Fold]:
    """With `each_speaker`, a fold holds one speaker's takes alone. It may then have none to train on."""
    folds = [Fold(*parted(takes, mask)) for mask in masks]
    if not each_speaker:
        return folds
    return [
        Fold([take for take in fold.taught if take.speaker == speaker], scored)
        for fold in folds
        for speaker, scored in by_speaker(fold.scored).items()
    ]


def fold_masks(groups: Sequence[str] | np.ndarray, count: int) -> list[np.ndarray]:
    """For each fold, a mask of the items that it holds out. Items of one group stay together."""
    names, index = np.unique(groups, return_inverse=True)
    if len(names) < 2:
        raise TonguetraceError(
            f"holding some out needs two takes, texts or speakers, and there is only {names[0]}"
        )
    count = min(count, len(names))
    fold = np.random.default_rng(0).permutation(len(names)) % count
    return [fold[index] == number for number in range(count)]


def frame_masks(groups: np.ndarray, count: int) -> list[np.ndarray]:
    """The same for frames. Where all are of one long take, stretches of it are held out."""
    if len(np.unique(groups)) < 2:
        groups = np.arange(len(groups)) * count // len(groups)
    return fold_masks(groups, count)


def inner_groups(takes: Sequence[Named]) -> list[str]:
    """Hold out whole texts where there are enough of them, or repetitions would flatter the fit."""
    texts = [take.text for take in takes]
    return texts if len(set(texts)) >= _ENOUGH_TEXTS else [take.name for take in takes]


def parted(items: Sequence[Item], held_out: Iterable[bool]) -> tuple[list[Item], list[Item]]:
    """Those to train on, and those that are held out."""
    marked = list(zip(items, held_out, strict=True))
    return [item for item, held in marked if not held], [item for item, held in marked if held]
