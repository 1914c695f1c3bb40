"""Splits by take, text or speaker. Frames of one take never part."""

from collections.abc import Sequence

import numpy as np

from tonguetrace.errors import TonguetraceError

SPLITS = ("takes", "texts", "speakers")


def folds(groups: Sequence[str], count: int, seed: int = 0) -> list[np.ndarray]:
    """For each fold, a mask of the items that it holds out. Items of one group stay together."""
    names, index = np.unique(groups, return_inverse=True)
    if len(names) < 2:
        raise TonguetraceError(
            f"holding some out needs two takes, texts or speakers, and there is only {names[0]}"
        )
    count = min(count, len(names))
    fold = np.random.default_rng(seed).permutation(len(names)) % count
    return [fold[index] == number for number in range(count)]


def inner_groups(texts: Sequence[str], names: Sequence[str]) -> Sequence[str]:
    """Hold out whole texts where there are enough of them, or repetitions would flatter the fit."""
    return texts if len(set(texts)) >= 5 else names
