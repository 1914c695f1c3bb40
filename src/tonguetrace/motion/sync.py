"""Putting two recordings on one clock."""

from collections.abc import Sequence

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.sound import Sound


def trigger_time(sound: Sound) -> float:
    """When the first pulse of a trigger channel rises through half its height."""
    height = np.abs(sound.samples - np.median(sound.samples[: sound.sample_rate // 100 + 1]))
    edge = np.abs(np.diff(sound.samples))
    if not len(edge) or edge.max() <= 20 * np.median(edge) + 1e-4:
        raise TonguetraceError(f"channel {sound.channel} holds no trigger pulse")
    return float(np.argmax(height > height.max() / 2) / sound.sample_rate)


def lagged_correlation(
    pairs: Sequence[tuple[np.ndarray, np.ndarray]], rate: float, max_lag: float
) -> tuple[np.ndarray, np.ndarray]:
    """Lags in seconds, and the mean correlation at each, over pairs of frames × channels arrays.

    A positive lag means that the second of a pair comes later. Drift slower than about 1 Hz is
    left out, since it hardly tells one lag from another. NaN frames count for nothing.
    """
    reach = round(max_lag * rate)
    products, energies = np.zeros((2 * reach + 1, 1)), np.zeros((2, 1))
    for pair in pairs:
        first, second = (np.nan_to_num(v - moving_mean(v, round(0.25 * rate))) for v in pair)
        size = len(first) + reach + 1
        size = 1 << max(size, 2 * reach + 1).bit_length()
        cross = np.fft.rfft(first, size, axis=0).conj() * np.fft.rfft(second, size, axis=0)
        products = products + np.fft.irfft(cross, size, axis=0)[np.arange(-reach, reach + 1)]
        energies = energies + np.array([(first**2).sum(axis=0), (second**2).sum(axis=0)])
    scale = np.sqrt(energies.prod(axis=0))
    usable = scale > 1e-9
    correlation = (products[:, usable] / scale[usable]).sum(axis=1) / max(1, usable.sum())
    return np.arange(-reach, reach + 1) / rate, correlation


def best_lag(lags: np.ndarray, correlation: np.ndarray) -> tuple[float, float]:
    """The lag of the highest correlation, finer than a frame, and that correlation."""
    index = int(correlation.argmax())
    if not 0 < index < len(lags) - 1:
        return float(lags[index]), float(correlation[index])
    left, peak, right = correlation[index - 1 : index + 2]
    offset = 0.5 * (left - right) / min(left - 2 * peak + right, -1e-12)
    return float(lags[index] + offset * (lags[1] - lags[0])), float(peak)


def moving_mean(values: np.ndarray, reach: int) -> np.ndarray:
    """The mean of the known frames within `reach` of each, and NaN where there are none."""
    known, index = np.isfinite(values), np.arange(len(values))
    ends = (index + reach + 1).clip(max=len(values)), (index - reach).clip(0)
    totals = []
    for term in (np.where(known, values, 0.0), known):
        running = np.concatenate([np.zeros((1, *values.shape[1:])), term.cumsum(axis=0, dtype=float)])
        totals.append(running[ends[0]] - running[ends[1]])
    return totals[0] / np.where(totals[1] > 0, totals[1], np.nan)
