"""How far measured motion leads the sound, judged by the default model's estimate from that sound."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tonguetrace.inversion.invert import invert
from tonguetrace.inversion.listening import FRAME_RATE
from tonguetrace.io.sound import SoundSource
from tonguetrace.motion.cleaning import SPEECH_CUTOFF, low_pass
from tonguetrace.motion.sync import best_lag, lagged_correlation
from tonguetrace.tracks import CHANNELS, Tracks

MAX_LAG = 0.4  # seconds: twice what systems that are started together are off by
# Under these correlations a peak may be chance: for one take, and for a speaker's takes together.
SURE_ALONE, SURE_TOGETHER = 0.45, 0.2

Pair = tuple[np.ndarray, np.ndarray]


class Lead(NamedTuple):
    """What to add to the motion's clock, and the correlation with the estimate that this gives."""

    seconds: float
    correlation: float


def measured_and_estimated(motion: Tracks, sound: SoundSource) -> Pair:
    estimate = invert(sound)
    measured = low_pass(motion.select(n for n in CHANNELS if n in motion), SPEECH_CUTOFF).at(estimate.time)
    unmeasured = np.full(len(estimate), np.nan)
    columns = [measured.channels.get(name, unmeasured) for name in CHANNELS]
    return np.column_stack(columns), estimate.array(CHANNELS)


def motion_lead(pairs: Sequence[Pair]) -> Lead:
    return Lead(*best_lag(*lagged_correlation(pairs, FRAME_RATE, MAX_LAG)))
