"""Means of columns that have gaps."""

import numpy as np


def known_mean(values: np.ndarray) -> np.ndarray:
    """The mean over frames, the first axis, of the values that are known. NaN where there are none."""
    known = np.isfinite(values)
    count = known.sum(axis=0)
    return np.where(known, values, 0).sum(axis=0, dtype=float) / np.where(count, count, np.nan)


def less_mean(values: np.ndarray) -> np.ndarray:
    """Each column about its own mean. Gaps stay gaps."""
    return values - known_mean(values)
