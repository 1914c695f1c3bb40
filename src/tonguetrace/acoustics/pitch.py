"""F0 by autocorrelation, corrected for the window as in Boersma (1993)."""

import numpy as np
from scipy import fft

from tonguetrace.acoustics.framing import neighbours

LOWEST, HIGHEST = 60.0, 700.0
_CANDIDATES = 4
# Near Praat's defaults, and set on Hillenbrand's odd-numbered speakers.
_SILENCE_THRESHOLD = 0.03
_VOICING_THRESHOLD, _AT_ITS_EDGE = 0.43, 0.27
_OCTAVE_PREFERENCE = 0.025
_DEPARTURE_COST = 0.25


def pitch_candidates(
    power: np.ndarray, window: np.ndarray, sample_rate: int
) -> tuple[np.ndarray, np.ndarray]:
    """Frequencies and strengths, frames × candidates, from the power spectra of windowed frames."""
    # Periodicity lives under 4 kHz, so half the spectrum and half the lags are enough.
    size, rate = power.shape[1] // 2 + 1, sample_rate / 2
    longest = min(int(rate / LOWEST), len(window) * 2 // 9) + 2
    hertz = np.linspace(0, rate / 2, size, dtype=np.float32)
    emphasis = (hertz > 40) / (1 + (hertz / 1500) ** 2)
    # Flattened, so that a harmonic which sits on F1 does not pass for the fundamental.
    magnitude = np.sqrt(power[:, :size])
    correlation = fft.irfft(magnitude * np.sqrt(magnitude) * emphasis)[:, :longest]
    own = np.correlate(window[::2], window[::2], "full")[(len(window) - 1) // 2 :][:longest]
    correlation = correlation / (correlation[:, :1] + 1e-30) * (own[0] / own)

    shortest = int(rate / HIGHEST)
    left, middle, right = (correlation[:, shortest + i : longest - 1 + i] for i in (-1, 0, 1))
    bend = np.minimum(left - 2 * middle + right, -1e-9)
    offset = (0.5 * (left - right) / bend).clip(-0.5, 0.5)
    height = np.minimum(middle - 0.25 * (left - right) * offset, 1)
    frequency = rate / (np.arange(shortest, longest - 1, dtype=np.float32) + offset)
    strength = height + _OCTAVE_PREFERENCE * np.log2(frequency / 200)
    strength[(middle <= left) | (middle < right)] = -1
    best = np.arange(len(power))[:, None], np.argpartition(-strength, _CANDIDATES)[:, :_CANDIDATES]
    return frequency[best], strength[best]


def audible_frames(rms: np.ndarray) -> np.ndarray:
    """A mask of the frames that are loud enough to be voice, beside the loudest within a second."""
    loudest = neighbours(rms[::5], 20).max(axis=0).repeat(5)[: len(rms)]
    return rms > _SILENCE_THRESHOLD * loudest


def choose_pitch(
    frequency: np.ndarray, strength: np.ndarray, rms: np.ndarray, audible: np.ndarray
) -> np.ndarray:
    """One F0 a frame, NaN where unvoiced: the strong candidate that agrees with its neighbours."""
    rows, octaves = np.arange(len(rms)), np.log2(frequency)
    choice = strength.argmax(axis=1)
    for reach in (12, 3):
        trust = (strength[rows, choice] - _VOICING_THRESHOLD).clip(0) * rms
        usual = _weighted_median(neighbours(octaves[rows, choice], reach), neighbours(trust, reach))
        departure = (np.abs(octaves - usual[:, None]) - 0.2).clip(0, 1)
        merit = strength - _DEPARTURE_COST * departure
        choice = merit.argmax(axis=1)
    voiced = audible & (merit[rows, choice] > _VOICING_THRESHOLD)
    voiced &= neighbours(voiced, 2).sum(axis=0) >= 3
    # Where the voice starts or stops, it fills only part of the window.
    voiced |= neighbours(voiced, 1).any(axis=0) & audible & (merit[rows, choice] > _AT_ITS_EDGE)
    return np.where(voiced, frequency[rows, choice], np.nan)


def _weighted_median(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    columns, order = np.arange(values.shape[1]), values.argsort(axis=0)
    total = weights[order, columns].cumsum(axis=0)
    return values[order[(total < total[-1] / 2).sum(axis=0), columns], columns]
