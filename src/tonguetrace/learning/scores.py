"""r, RMSE and R², with bootstrap intervals over takes."""

from collections.abc import Sequence

import numpy as np

MEASURES = ("r", "rmse", "r2")
_RESAMPLES = 1000


def moments(estimated: np.ndarray, measured: np.ndarray) -> np.ndarray:
    """6 × channels: the sums from which every score follows, over the frames that both have."""
    known = np.isfinite(estimated) & np.isfinite(measured)
    x, y = (np.where(known, values, 0.0).astype(float) for values in (estimated, measured))
    return np.array([part.sum(axis=0) for part in (known, x, y, x * x, y * y, x * y)])


def scores_of(sums: np.ndarray) -> np.ndarray:
    """… × 6 × channels of moments, to … × `MEASURES` × channels."""
    with np.errstate(all="ignore"):
        count, x, y, xx, yy, xy = np.moveaxis(sums / sums[..., :1, :], -2, 0)
        error, estimated, measured = (xx - 2 * xy + yy).clip(0), xx - x * x, yy - y * y
        # An estimate that never moves, like the mean shape, correlates with nothing.
        r = np.where(estimated > 1e-10 * xx, (xy - x * y) / np.sqrt(estimated * measured), 0 * count)
        return np.stack([r, np.sqrt(error), 1 - error / measured], axis=-2)


def correlation(estimated: np.ndarray, measured: np.ndarray) -> np.ndarray:
    """Pearson's r for each channel."""
    return scores_of(moments(estimated, measured))[0]


def bootstrap(by_speaker: Sequence[np.ndarray]) -> np.ndarray:
    """(1 + resamples) × `MEASURES` × channels, from each speaker's takes × 6 × channels of moments.

    Scores are taken over all of a speaker's frames, then averaged over speakers. The first row is
    the score itself; in the others, each speaker's takes are drawn with replacement.
    """
    rng, results = np.random.default_rng(0), []
    for takes in by_speaker:
        draws = rng.multinomial(len(takes), np.full(len(takes), 1 / len(takes)), _RESAMPLES)
        results.append(scores_of(np.tensordot(np.vstack([np.ones(len(takes)), draws]), takes, 1)))
    return np.ma.masked_invalid(results).mean(axis=0).filled(np.nan)


def with_interval(samples: np.ndarray) -> dict[str, float]:
    """From a column of `bootstrap`: each measure, and the ends of its 95% interval."""
    row: dict[str, float] = {}
    for name, values in zip(MEASURES, samples.T, strict=True):
        draws = values[1:][np.isfinite(values[1:])]
        low, high = np.percentile(draws, [2.5, 97.5]) if len(draws) else (np.nan, np.nan)
        row |= {name: float(values[0]), f"{name}_low": float(low), f"{name}_high": float(high)}
    return row
