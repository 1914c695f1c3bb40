"""Real Fourier transforms along the last axis, by whichever library gives them sooner.

SciPy's are four times as fast as NumPy's, but take as long to import as NumPy's take for a minute of speech.
"""

from types import ModuleType

import numpy as np

_MANY_FRAMES = 1000


def rfft(frames: np.ndarray, size: int) -> np.ndarray:
    return _library(frames).rfft(frames, size)


def irfft(spectra: np.ndarray) -> np.ndarray:
    return _library(spectra).irfft(spectra)


def _library(frames: np.ndarray) -> ModuleType:
    if len(frames) < _MANY_FRAMES:
        return np.fft
    from scipy import fft

    return fft
