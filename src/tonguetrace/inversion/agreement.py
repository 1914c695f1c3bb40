"""Whether a face belongs to a sound, and how far the two are out of step.

The constants are settings of this project. `benchmarks/video.py` scores them on true, shifted and
other speakers' faces.
"""

from dataclasses import dataclass

import numpy as np

from tonguetrace.inversion import fusion
from tonguetrace.inversion.estimate import Estimate
from tonguetrace.inversion.listening import FRAME_RATE
from tonguetrace.inversion.noise_level import local_variance
from tonguetrace.model.file import Model
from tonguetrace.motion.sync import best_lag, lagged_correlation

MAX_LAG = 1.0
_IN_STEP = 0.045  # seconds; about a frame of video
# Before any evidence. Most recordings are in step, and a lag is more usual than a stranger's face.
_PRIOR_IN_STEP, _PRIOR_OUT_OF_STEP, _PRIOR_OTHER_FACE = 0.6, 0.25, 0.15
_INDEPENDENT_A_SECOND = 7.0  # independent values in a second of lip movement: under two a syllable
_BETWEEN_SPEAKERS = 0.1  # spread of the correlation's Fisher z, however long the take
_CAUTION = 3.0  # the better the sound, the less is lost by dropping a face that was the speaker's after all
_TOO_NOISY_TO_JUDGE = 0.35  # Fisher z; a true match would be no better than the best chance one


@dataclass(frozen=True)
class Agreement:
    belongs: bool
    lag: float  # seconds by which the picture trails the sound, and 0 if they are in step
    correlation: float


def judge(estimate: Estimate, face: np.ndarray, model: Model) -> Agreement:
    """Weigh the three cases by how well the lips follow the sound, against how well they should.

    In heavy noise the sound knows little, so a poor match is no evidence against the face.
    """
    column = next((i for i in (fusion.HEIGHT, fusion.JAW_DROP) if np.isfinite(face[:, i]).any()), None)
    if column is None:
        return Agreement(True, 0.0, np.nan)
    pair = estimate.mean @ fusion.SHOWS[:, [column]], face[:, [column]]
    lags, correlation = lagged_correlation([pair], FRAME_RATE, MAX_LAG)
    near = np.abs(lags) <= _IN_STEP
    speaking = estimate.speech * np.isfinite(face[:, column])
    expected = _expected_z(estimate, speaking, model)
    if expected < _TOO_NOISY_TO_JUDGE:
        return Agreement(True, 0.0, float(correlation[near].max()))

    evidence = _log_ratio(correlation, expected, seconds=speaking.sum() / FRAME_RATE)
    in_step = np.log(_PRIOR_IN_STEP) + evidence[near].max()
    out_of_step = np.log(_PRIOR_OUT_OF_STEP / (~near).sum()) + np.logaddexp.reduce(evidence[~near])
    other_face = np.log(_PRIOR_OTHER_FACE * (1 + _CAUTION * expected**2))
    if out_of_step > max(in_step, other_face):
        return Agreement(True, *best_lag(lags, correlation))
    return Agreement(bool(in_step >= other_face), 0.0, float(correlation[near].max()))


def _expected_z(estimate: Estimate, speaking: np.ndarray, model: Model) -> float:
    """Fisher's z of the correlation that the speaker's own lips have with sound of this quality."""
    assert model.fusion is not None
    level = np.average(local_variance(estimate, model), weights=speaking + 1e-6)
    return float(np.arctanh(np.interp(level, model.fusion.levels, model.fusion.agreement)))


def _log_ratio(correlation: np.ndarray, expected: float, seconds: float) -> np.ndarray:
    """For each lag: the log likelihood of a true match there, less that of chance."""
    chance_variance = 1 / (_INDEPENDENT_A_SECOND * seconds + 1e-3)
    match_variance = chance_variance + _BETWEEN_SPEAKERS**2
    z = np.arctanh(correlation.clip(-0.999, 0.999))
    # Following the sound better than expected is no evidence against belonging.
    return (
        z.clip(0) ** 2 / (2 * chance_variance)
        - np.minimum(z - expected, 0) ** 2 / (2 * match_variance)
        - np.log(match_variance / chance_variance) / 2
    )
