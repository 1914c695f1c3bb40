"""Cutting samples into frames around given centres."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def frames_at(samples: np.ndarray, centres: np.ndarray, length: int) -> np.ndarray:
    """Frames × `length`, each less its own mean. The ends of the sound are held."""
    if not len(centres):
        return np.zeros((0, length), samples.dtype)
    first, last = centres[0] - length // 2, centres[-1] - length // 2 + length
    stretch = samples[np.arange(first, last).clip(0, len(samples) - 1)]
    frames = sliding_window_view(stretch, length)[centres - centres[0]]
    frames -= frames.mean(axis=1, keepdims=True)
    return frames


def neighbours(values: np.ndarray, reach: int) -> np.ndarray:
    """For each frame, those within `reach` of it, on a new first axis. The ends are held."""
    index = np.arange(-reach, reach + 1)[:, None] + np.arange(len(values))
    return values[index.clip(0, len(values) - 1)]
