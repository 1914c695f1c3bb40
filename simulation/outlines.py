"""Scores of the tongue model and its drawing, for tests and benchmarks."""

import numpy as np

from tonguetrace.tracks import Tracks
from tonguetrace.tract import anatomy
from tonguetrace.tract.tongue import Tract


def fit_error(tract: Tract, motion: Tracks) -> float:
    """RMS over the tongue sensors' coordinates, in mm."""
    fitted = tract.sensors_at(Tracks.from_array(motion.time, tract.fit(motion), anatomy.PARAMETERS))
    return float(np.sqrt(np.nanmean((fitted.array() - motion.array(fitted)) ** 2)))


def crossings(outlines: np.ndarray, roof: np.ndarray) -> tuple[int, int]:
    """How many outlines cross the roof, and how many cross themselves, edge against edge."""

    def cross(first: np.ndarray, second: np.ndarray) -> bool:
        def straddles(line: np.ndarray, other: np.ndarray) -> np.ndarray:
            side = ((other[None] - line[:-1, None]) * np.diff(line).conj()[:, None]).imag
            return side[:, :-1] * side[:, 1:] < -1e-9

        return bool((straddles(first, second) & straddles(second, first).T).any())

    closed = np.concatenate([outlines, outlines[:, :1]], axis=1) @ [1, 1j]
    return sum(cross(line, roof @ [1, 1j]) for line in closed), sum(cross(line, line) for line in closed)
