"""The one scorer: r, RMSE and R², with bootstrap intervals over takes.

Each channel is scored over all of a speaker's frames. Scores are then averaged over speakers and channels.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tonguetrace.motion.means import known_mean, less_mean

RESAMPLES = 1000
_STILL = 1e-10  # a variance under this share of the mean square is rounding error


class Comparison(NamedTuple):
    """One take's frames × channels. Frames that are NaN on either side are not scored."""

    speaker: str
    estimated: np.ndarray
    measured: np.ndarray


@dataclass(frozen=True)
class Score:
    """Pearson's r, the RMS error and the share of variance explained, each with its 95% interval.

    What is not defined is None: every figure where no frame was scored, and the interval of one take.
    """

    r: float | None
    r_low: float | None
    r_high: float | None
    rmse: float | None
    rmse_low: float | None
    rmse_high: float | None
    r2: float | None
    r2_low: float | None
    r2_high: float | None


class Scores:
    """The scores of every channel of some takes.

    `remove_means` first takes each take's mean from both sides, for a speaker that a model does not know.
    Without `with_r`, r is None.

    >>> measured = np.array([[1.0, 0.0], [2.0, 1.0], [3.0, 0.0]])
    >>> scores = Scores([Comparison("A", measured + 5, measured)])
    >>> round(scores.mean().r, 3), round(scores.mean([0]).rmse, 3), scores.mean().r_low
    (1.0, 5.0, None)
    """

    def __init__(
        self, takes: Iterable[Comparison], *, remove_means: bool = False, with_r: bool = True
    ) -> None:
        moments: dict[str, list[np.ndarray]] = {}
        for speaker, estimated, measured in takes:
            if remove_means:
                estimated, measured = less_mean(estimated), less_mean(measured)
            moments.setdefault(speaker, []).append(_moments(estimated, measured))
        # Resampling one take shows none of its uncertainty.
        can_resample = np.mean([len(own) > 1 for own in moments.values()]) > 0.5
        rng, resamples = np.random.default_rng(0), RESAMPLES if can_resample else 0
        by_speaker = [
            _scores_from(np.tensordot(resampling_weights(len(own), resamples, rng), np.array(own), 1))
            for own in moments.values()
        ]
        self._draws = known_mean(np.array(by_speaker))  # draws × (r, RMSE, R²) × channels
        if not with_r:
            self._draws[:, 0] = np.nan

    def mean(self, channels: Sequence[int] | slice = slice(None)) -> Score:
        """The mean over some channels, by their columns."""
        r, rmse, r2 = known_mean(self._draws[..., channels].T)
        return Score(*with_interval(r), *with_interval(rmse), *with_interval(r2))

    def by_channel(self) -> list[Score]:
        return [self.mean([column]) for column in range(self._draws.shape[2])]


def correlation(estimated: np.ndarray, measured: np.ndarray) -> np.ndarray:
    """Pearson's r for each column, over the frames that both have."""
    return _scores_from(_moments(estimated, measured))[0]


def resampling_weights(count: int, resamples: int, rng: np.random.Generator) -> np.ndarray:
    """(1 + resamples) × count: how often a bootstrap draws each item. The first row has each once."""
    return np.vstack([np.ones(count), rng.multinomial(count, np.full(count, 1 / count), resamples)])


def with_interval(draws: np.ndarray) -> tuple[float | None, float | None, float | None]:
    """From a figure for each row of `resampling_weights`: the figure, and its 95% interval."""
    figure, resampled = draws[0], draws[1:][np.isfinite(draws[1:])]
    if not np.isfinite(figure):
        return None, None, None
    if not len(resampled):
        return float(figure), None, None
    return float(figure), *middle_95(resampled)


def middle_95(values: np.ndarray) -> tuple[float, float]:
    low, high = np.percentile(values, [2.5, 97.5])
    return float(low), float(high)


def _moments(estimated: np.ndarray, measured: np.ndarray) -> np.ndarray:
    """6 × channels: the sums from which every score follows. Those of several takes add up."""
    known = np.isfinite(estimated) & np.isfinite(measured)
    x, y = (np.where(known, values, 0.0).astype(float) for values in (estimated, measured))
    return np.array([part.sum(axis=0) for part in (known, x, y, x * x, y * y, x * y)])


def _scores_from(moments: np.ndarray) -> np.ndarray:
    """… × 6 × channels of moments, to … × (r, RMSE, R²) × channels."""
    with np.errstate(all="ignore"):
        _, x, y, xx, yy, xy = np.moveaxis(moments / moments[..., :1, :], -2, 0)
        squared_error = (xx - 2 * xy + yy).clip(0)
        # A sensor that never moves has nothing to explain, and an estimate that never moves explains nothing.
        measured_variance = np.where(yy - y * y > _STILL * yy, yy - y * y, np.nan)
        estimated_variance = np.where(xx - x * x > _STILL * xx, xx - x * x, np.inf)
        r = (xy - x * y) / np.sqrt(estimated_variance * measured_variance)
        return np.stack([r, np.sqrt(squared_error), 1 - squared_error / measured_variance], axis=-2)
