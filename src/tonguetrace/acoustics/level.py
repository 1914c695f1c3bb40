"""The level that a spectrum is measured against, so that a quiet turn is heard beside a loud one."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

# In spectra, 10 ms apart. A dip shorter than a turn, such as a consonant or a pause for breath,
# keeps the level around it.
_SHORTEST_TURN = 121
_SYLLABLE = 31  # a word's first and last consonants are measured against its vowel
_LOUDEST_BANDS = 6  # more than a pure tone fills
_BELOW_THE_PEAK = 0.7  # decades by which that band usually lies under the loudest
_DEEPEST = 4.5  # decades under the window's peak; anything fainter is background


def local_peak(spectra: np.ndarray) -> np.ndarray:
    """For log10 spectra, frames × bands, the peak of the turn around each frame: frames × 1.

    This is a morphological closing, which fills short dips and keeps the step between two turns sharp.
    """
    level = np.partition(spectra, -_LOUDEST_BANDS, axis=1)[:, -_LOUDEST_BANDS] + _BELOW_THE_PEAK
    closed = _around(_around(level, _SHORTEST_TURN).max(axis=1), _SHORTEST_TURN).min(axis=1)
    peak = _around(_around(closed, _SYLLABLE).max(axis=1), _SYLLABLE // 2).mean(axis=1)
    return np.maximum(peak, level.max() - _DEEPEST)[:, None]


def _around(values: np.ndarray, count: int) -> np.ndarray:
    """Each value with its neighbours, `count` in all. The ends are held."""
    return sliding_window_view(np.pad(values, count // 2, "edge"), count)
