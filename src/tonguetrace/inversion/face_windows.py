"""What a frame's correction takes from the frames around it: the face's usual state, and the noise."""

from typing import NamedTuple

import numpy as np

from tonguetrace.inversion.estimate import Estimate
from tonguetrace.inversion.noise_level import PAUSE_WEIGHT, relative_variance
from tonguetrace.model.file import Model


class Windows(NamedTuple):
    """Each is a count of frames before, and one of frames after."""

    face: tuple[int, int]  # for a measure's mean and variance: a sentence or two
    sound: tuple[int, int]  # for how clear the sound is: a few syllables


AROUND, SO_FAR = Windows((150, 150), (40, 40)), Windows((250, 0), (80, 0))  # of files, and of streams


def deviations(values: np.ndarray, known: np.ndarray, windows: Windows) -> tuple[np.ndarray, np.ndarray]:
    """Each column less its mean nearby, and 0 where it is not known; and its variance nearby."""
    values = np.where(known, values, 0.0)
    frames = _window_sums(known, windows.face).clip(1)
    mean = _window_sums(values, windows.face) / frames
    variance = (_window_sums(values**2, windows.face) / frames - mean**2).clip(0)
    return (values - mean) * known, variance


def need(heard: Estimate, model: Model, windows: Windows, levels: tuple[int, int]) -> np.ndarray:
    """0 in sound as clear as at the first of two of the fusion's `levels`, and 1 from the second."""
    assert model.fusion is not None
    weight = (heard.speech + PAUSE_WEIGHT)[:, None]
    weighted = _window_sums(relative_variance(heard, model)[:, None] * weight, windows.sound)
    level = (weighted / _window_sums(weight, windows.sound))[:, 0]
    return np.interp(level, model.fusion.levels[list(levels)], [0, 1])


def _window_sums(values: np.ndarray, window: tuple[int, int]) -> np.ndarray:
    index, (before, after) = np.arange(len(values)), window
    running = np.vstack([np.zeros(values.shape[1]), values.cumsum(axis=0, dtype=float)])
    return running[(index + after + 1).clip(max=len(values))] - running[(index - before).clip(0)]
