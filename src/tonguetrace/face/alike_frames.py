"""Averaging a measure over the nearby frames in which the mouth looks the same.

The mesh flickers and drifts with the head even when the mouth's pixels do not change. This is the
non-local mean of image denoising, in time.
"""

import numpy as np

from tonguetrace.face.general_appearance import BLOCKS

_REACH = 12  # frames either side
# The RMS difference of two thumbnails at which a frame counts for a third: twice that of a frozen mouth.
# In the speech of GRID's speaker 1, 99% of heights then change by under 0.5 mm.
_ALIKE = 0.073


def thumbnail(features: np.ndarray) -> np.ndarray:
    """One frame's `pixel_features`, so coarse that a jitter of the patch hardly shows."""
    blocks = features.reshape(*BLOCKS, -1)[1:]  # the top row is the nose's
    rows = blocks[::2] + blocks[1::2]
    return (rows[:, ::2] + rows[:, 1::2]).ravel() / 4


def mean_of_alike(values: np.ndarray, thumbnails: np.ndarray) -> np.ndarray:
    """Frames × measures, each frame's being a weighted mean of its own and its neighbours'."""
    sums, weights = values.astype(float), np.ones((len(values), 1))
    for apart in range(1, _REACH + 1):
        earlier, later = slice(None, -apart), slice(apart, None)
        squared = ((thumbnails[later] - thumbnails[earlier]) ** 2).mean(axis=1, keepdims=True)
        weight = np.exp(-((squared / _ALIKE**2) ** 2))
        for own, other in ((earlier, later), (later, earlier)):
            sums[own] += weight * values[other]
            weights[own] += weight
    return sums / weights
