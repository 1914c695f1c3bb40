"""How far measured motion leads the sound, judged by the default model's estimate from that sound."""

from collections.abc import Sequence

import numpy as np

from tonguetrace.inversion.invert import invert
from tonguetrace.inversion.listening import FRAME_RATE
from tonguetrace.io.sound import SoundSource
from tonguetrace.motion.cleaning import low_pass
from tonguetrace.motion.sync import best_lag, lagged_correlation
from tonguetrace.tracks import POINTS, Tracks, coordinates

MAX_LAG = 0.4
_CHANNELS = coordinates(POINTS)
# Under these correlations a peak may be chance: for one take, and for a speaker's takes together.
SURE_ALONE, SURE_TOGETHER = 0.45, 0.2

Pair = tuple[np.ndarray, np.ndarray]


def measured_and_estimated(motion: Tracks, sound: SoundSource) -> Pair:
    estimate = invert(sound)
    measured = low_pass(motion.select(n for n in _CHANNELS if n in motion), 20).at(estimate.time)
    unmeasured = np.full(len(estimate), np.nan)
    columns = [measured.channels.get(name, unmeasured) for name in _CHANNELS]
    return np.column_stack(columns), estimate.array(_CHANNELS)


def motion_lead(pairs: Sequence[Pair]) -> tuple[float, float]:
    """Seconds to add to the motion's clock, and the correlation that this gives."""
    return best_lag(*lagged_correlation(pairs, FRAME_RATE, MAX_LAG))
