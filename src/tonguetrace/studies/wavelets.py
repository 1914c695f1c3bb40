"""Movement in octave bands that sum to it (Kroos et al. 2017, section 2.3)."""

from math import comb

import numpy as np
import pywt

RATE = 50.0
BANDS = {
    "D1": "12.5–25 Hz",
    "D2": "6.25–12.5 Hz",
    "D3": "3.13–6.25 Hz",
    "D4": "1.56–3.13 Hz",
    "A": "0–1.56 Hz",
}
_LEVELS = 4
_MARGIN = 144  # frames: half the longest filter, 9 × 15, rounded up to a multiple of 2**_LEVELS


def _cubic_spline_wavelet() -> pywt.Wavelet:
    """Cohen, Daubechies and Feauveau's pair (4, 8), whose synthesis function is the cubic B-spline.

    PyWavelets' own "bior4.4" is not a spline, and its spline pairs stop at the quadratic.
    """
    cosine, sine = np.array([1, 2, 1]) / 4, np.array([-1, 2, -1]) / 4
    series = np.zeros(1)
    for power in range(5, -1, -1):
        series = np.convolve(series, sine) if power < 5 else series
        series[len(series) // 2] += comb(5 + power, power)
    spline = np.convolve(cosine, cosine)
    analysis = np.sqrt(2) * np.convolve(np.convolve(spline, spline), series)
    low, synthesis = np.pad(analysis, (1, 0)), np.pad(np.sqrt(2) * spline, (7, 8))
    signs = (-1.0) ** np.arange(len(low))
    return pywt.Wavelet("cubic spline", filter_bank=[low, -signs * synthesis, synthesis, signs * low])


def split_into_bands(values: np.ndarray) -> dict[str, np.ndarray]:
    """Frames × channels at 50 Hz, as four details and an approximation.

    The transform is undecimated, so a band does not depend on where a take starts. The take is
    mirrored at both ends, which adds no step and suits takes as short as the filters.
    """
    padded = np.pad(values, ((_MARGIN, _MARGIN + -len(values) % 2**_LEVELS), (0, 0)), "symmetric")
    wavelet = _cubic_spline_wavelet()
    levels = pywt.swt(padded, wavelet, _LEVELS, axis=0, trim_approx=True)
    parts = [
        pywt.iswt([c * (i == kept) for i, c in enumerate(levels)], wavelet, axis=0)
        for kept in range(_LEVELS + 1)
    ]
    return {
        name: part[_MARGIN : _MARGIN + len(values)] for name, part in zip(BANDS, parts[::-1], strict=True)
    }
