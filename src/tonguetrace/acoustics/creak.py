"""Creak: voice whose pulses are too slow or too uneven to have a pitch."""

import numpy as np
from scipy import fft

from tonguetrace.acoustics.formants import FFT_SIZE, HERTZ
from tonguetrace.acoustics.framing import neighbours
from tonguetrace.acoustics.linear_prediction import levinson

_ORDER = 10
_BINS = FFT_SIZE // 4 + 1  # up to 4 kHz
_FIRST_FORMANT = (HERTZ > 150) & (HERTZ < 1200)
# Chosen on TIMIT's regions 1 and 3; `python -m benchmarks.acoustics voicing` scores the others.
_LEAST_LOW_SHARE = 0.5
_LEAST_KURTOSIS = 4.5  # noise has 3
_REACH, _FEWEST_FRAMES = 4, 7  # one pulse, such as a stop's burst, shows in fewer frames than this


def find_creak(frames: np.ndarray, power: np.ndarray, voiced: np.ndarray, audible: np.ndarray) -> np.ndarray:
    """A mask of the frames that are not `voiced`, but have a vowel's spectrum and a train of pulses."""
    low_share = power[:, _FIRST_FORMANT].sum(axis=1) / (power[:, HERTZ > 150].sum(axis=1) + 1e-30)
    pulsed = audible & ~voiced & (low_share > _LEAST_LOW_SHARE)
    pulsed[pulsed] = _residual_kurtosis(frames[pulsed], power[pulsed]) > _LEAST_KURTOSIS
    return pulsed & (neighbours(pulsed | voiced, _REACH).sum(axis=0) >= _FEWEST_FRAMES)


def _residual_kurtosis(frames: np.ndarray, power: np.ndarray) -> np.ndarray:
    """How peaked each frame's source is, once linear prediction has removed the formants."""
    size = FFT_SIZE // 2
    inverse_filter = fft.rfft(levinson(fft.irfft(power[:, :_BINS])[:, : _ORDER + 1]).astype("f4"), size)
    residual = fft.irfft(fft.rfft(frames, FFT_SIZE)[:, :_BINS] * inverse_filter)
    # The frame's cut ends would look like pulses.
    squares = residual[:, 2 * _ORDER : frames.shape[1] // 2 - _ORDER].astype(float) ** 2
    return (squares**2).mean(axis=1) / (squares.mean(axis=1) ** 2 + 1e-60)
