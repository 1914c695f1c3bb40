"""Summary figures: each phone's mean time course, and the covariances of what those leave.

They come from those of msak0's takes that are not scored.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d

from tonguetrace.motion.means import less_mean
from tonguetrace.phonetics.inventory import Inventory
from tonguetrace.tracks import CHANNELS
from training.mocha import msak0_takes

_SHIFTS = (-8, -4, -2, 0, 2, 4, 8)  # frames of 20 ms
_BLUR = 1.0  # frames
_RIDGE = 3.0


@dataclass(frozen=True)
class TimeCourses:
    grouping: np.ndarray  # a model's phones × the speaker's
    weights: np.ndarray
    # How he departs from those courses, as an autoregression on the two frames before.
    recurrence: np.ndarray
    innovation: np.ndarray  # the covariance of what is new in each frame

    @classmethod
    def of_msak0(cls, data: Path, inventory: Inventory) -> "TimeCourses":
        takes = msak0_takes(data, scored=False)
        symbols = np.unique(np.concatenate([take.symbol for take in takes]))
        phones = np.vstack([_in_context(take.symbol[::2, None] == symbols) for take in takes])
        movement = np.vstack([less_mean(take.motion[::2, : len(CHANNELS)]) for take in takes])
        weights = np.linalg.solve(phones.T @ phones + _RIDGE * np.eye(phones.shape[1]), phones.T @ movement)
        left = movement - phones @ weights
        before, now = np.hstack([left[1:-1], left[:-2]]), left[2:]
        recurrence = np.linalg.solve(before.T @ before, before.T @ now)
        innovation = np.cov((now - before @ recurrence).T)
        return cls(inventory.grouping(symbols.tolist()), weights, recurrence, innovation)

    def movement(self, log_posteriors: np.ndarray) -> np.ndarray:
        """Frames × `CHANNELS`: how this speaker would say the phones that a model heard."""
        return _in_context(np.exp(log_posteriors) @ self.grouping) @ self.weights

    def departures(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Frames × `CHANNELS` of made movement that no phone explains. Its jaw carries the tongue."""
        made = rng.multivariate_normal(np.zeros(len(self.innovation)), self.innovation, count)
        for frame in range(2, count):
            made[frame] += np.concatenate([made[frame - 1], made[frame - 2]]) @ self.recurrence
        return made


def _in_context(phones: np.ndarray) -> np.ndarray:
    blurred, index = gaussian_filter1d(phones.astype(np.float32), _BLUR, axis=0), np.arange(len(phones))
    return np.hstack([blurred[(index + shift).clip(0, len(index) - 1)] for shift in _SHIFTS])
