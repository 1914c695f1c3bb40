"""Whether a face belongs to a sound, and how far the two are out of step."""

from dataclasses import dataclass

import numpy as np

from tonguetrace.inversion import fusion
from tonguetrace.inversion.estimate import Estimate
from tonguetrace.inversion.listening import FRAME_RATE
from tonguetrace.model.file import Model
from tonguetrace.motion.sync import best_lag, lagged_correlation

MAX_LAG = 1.0
_IN_STEP = 0.045  # seconds; about a frame of video
# Before any evidence: in step, out of step, or someone else's face.
_PRIORS = (0.6, 0.25, 0.15)
_INDEPENDENT_A_SECOND = 7.0  # independent values in a second of lip movement
_BETWEEN_SPEAKERS = 0.1  # spread of the correlation's Fisher z, however long the take
_CAUTION = 3.0
_TOO_NOISY_TO_JUDGE = 0.35  # a true match would be no better than chance ones
_OPENINGS = (0, 2)  # mouth height, or else jaw drop


@dataclass(frozen=True)
class Agreement:
    belongs: bool
    lag: float  # seconds by which the picture trails the sound, and 0 if they are in step
    correlation: float


def judge(frames: Estimate, face: np.ndarray, model: Model) -> Agreement:
    """Weigh the three cases by how well the lips follow the sound, against how well they should.

    In heavy noise the sound knows little, so a poor match is no evidence against the face.
    """
    column = next((index for index in _OPENINGS if np.isfinite(face[:, index]).any()), None)
    if column is None:
        return Agreement(True, 0.0, np.nan)
    pair = frames.mean @ fusion.SHOWS[:, [column]], face[:, [column]]
    lags, correlation = lagged_correlation([pair], FRAME_RATE, MAX_LAG)
    speaking = frames.speech * np.isfinite(face[:, column])
    level = float(np.average(fusion.local_variance(frames, model), weights=speaking + 1e-6))
    assert model.fusion is not None
    expected = np.arctanh(np.interp(level, model.fusion.levels, model.fusion.agreement))
    chance = 1 / (_INDEPENDENT_A_SECOND * speaking.sum() / FRAME_RATE + 1e-3)
    matching = chance + _BETWEEN_SPEAKERS**2
    z = np.arctanh(correlation.clip(-0.999, 0.999))
    # Following the sound better than expected is no evidence against belonging.
    evidence = (
        z.clip(0) ** 2 / (2 * chance)
        - np.minimum(z - expected, 0) ** 2 / (2 * matching)
        - np.log(matching / chance) / 2
    )
    evidence = np.exp(evidence - max(0.0, evidence.max())), np.exp(-max(0.0, evidence.max()))
    near = np.abs(lags) <= _IN_STEP
    odds = np.multiply(_PRIORS, [evidence[0][near].max(), evidence[0][~near].mean(), evidence[1]])
    # The better the sound, the less is lost by dropping a face that was the speaker's after all.
    odds[2] *= 1 + _CAUTION * expected**2
    if expected < _TOO_NOISY_TO_JUDGE:
        odds[1:] = 0
    if odds.argmax() == 1:
        return Agreement(True, *best_lag(lags, correlation))
    return Agreement(odds.argmax() == 0, 0.0, float(correlation[near].max()))
