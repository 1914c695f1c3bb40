"""How poor a sound is, going by the spread of its estimate."""

import numpy as np

from tonguetrace.inversion.estimate import Estimate
from tonguetrace.model.file import Model
from tonguetrace.motion.sync import moving_mean
from tonguetrace.tracks import TONGUE_CHANNELS

PAUSE_WEIGHT = 0.02  # so that a take of pauses alone still has a level
_NEARBY = 40  # frames either side: a few syllables


def relative_variance(estimate: Estimate, model: Model) -> np.ndarray:
    """For each frame, the tongue's error variance as a share of its whole variance."""
    return ((estimate.spread / model.spread_without_input)[:, : len(TONGUE_CHANNELS)] ** 2).mean(axis=1)


def local_variance(estimate: Estimate, model: Model) -> np.ndarray:
    """The relative variance of the speech nearby. A short pause is no sign that the sound is poor."""
    weight = estimate.speech + PAUSE_WEIGHT
    return moving_mean(relative_variance(estimate, model) * weight, _NEARBY) / moving_mean(weight, _NEARBY)
