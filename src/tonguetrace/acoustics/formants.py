"""F1 to F3 with no ceiling to guess.

A small network, trained on synthetic vowels of all tract lengths, says roughly where the
formants and the ceiling are. Linear prediction up to that ceiling then says exactly.
"""

from functools import cache
from importlib.resources import files

import numpy as np

from tonguetrace.acoustics.framing import neighbours
from tonguetrace.acoustics.linear_prediction import levinson
from tonguetrace.io.sound import SAMPLE_RATE

FFT_SIZE = 1024
GUIDE_BINS = 208  # of 31.25 Hz
HERTZ = np.fft.rfftfreq(FFT_SIZE, 1 / SAMPLE_RATE)
_PRE_EMPHASIS = (np.abs(1 - 0.97 * np.exp(-2j * np.pi * HERTZ / SAMPLE_RATE)) ** 2).astype("f4")
_ORDER = 12
_CEILINGS = np.geomspace(4800, 8000, 7)
_CEILING_PER_SCALE = 5500
_TRUSTED_DISTANCE = 0.3  # between pole and guide, as a natural log of their ratio
_WIDEST_BANDWIDTH = 700


def guide_input(power: np.ndarray) -> np.ndarray:
    """The guide's view of frames × 513 power spectra: pre-emphasised, in decades under the peak."""
    pairs = (power * _PRE_EMPHASIS)[:, : 2 * GUIDE_BINS]
    bins = pairs[:, ::2] + pairs[:, 1::2]
    return np.log10(bins / (bins.max(axis=1, keepdims=True) + 1e-30) + 1e-6) / 2 + 1.5


def guide_formants(power: np.ndarray) -> np.ndarray:
    """Frames × 4: the natural logs of F1 to F3 in kHz, and of the tract's frequency scale."""
    values = guide_input(power)
    *hidden, (weight, bias) = _guide_layers()
    for hidden_weight, hidden_bias in hidden:
        values = np.maximum(values @ hidden_weight + hidden_bias, 0)
    return np.sort(neighbours(values @ weight + bias, 2), axis=0)[2]


def find_formants(power: np.ndarray) -> np.ndarray:
    """Frames × 3, in Hz, from the power spectra of consecutive frames."""
    guide = guide_formants(power)
    expected = 1000 * np.exp(guide[:, :3])
    wanted = _CEILING_PER_SCALE * np.exp(guide[:, 3:])
    choice = np.abs(np.log(wanted / _CEILINGS)).argmin(axis=1)
    correlation = (power @ _band_cosines()).reshape(len(power), len(_CEILINGS), -1)
    polynomial = levinson(correlation[np.arange(len(power)), choice])
    per_radian = _CEILINGS[choice, None] / np.pi
    poles = _nearest_roots(polynomial, np.exp((1j * expected - 25) / per_radian))
    found = np.abs(np.angle(poles)) * per_radian + 1e-3
    bandwidth = -2 * np.log(np.abs(poles) + 1e-9) * per_radian
    distance = np.abs(np.log(found[:, :, None] / expected[:, None, :]))
    trusted = (
        (distance.argmin(axis=2) == np.arange(3))
        & (distance.min(axis=2) < _TRUSTED_DISTANCE)
        & (bandwidth < _WIDEST_BANDWIDTH)
    )
    return np.sort(np.sort(neighbours(np.where(trusted, found, expected), 1), axis=0)[1])


def _nearest_roots(polynomial: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Newton's method, which costs a tenth of finding every root."""
    roots = start.T.astype(np.complex64)
    coefficients = polynomial.T.astype(np.float32)
    for _ in range(5):
        value, slope = roots + coefficients[1], np.ones_like(roots)
        for coefficient in coefficients[2:]:
            slope = slope * roots + value
            value = value * roots + coefficient
        step = value / (slope + 1e-12)
        roots -= step / np.maximum(1, np.abs(step) / 0.1)
    return roots.T


@cache
def _band_cosines() -> np.ndarray:
    """Turns a power spectrum into the autocorrelation of its part under each ceiling."""
    angles = np.pi * HERTZ[:, None, None] / _CEILINGS[:, None]
    cosines = np.cos(angles * np.arange(_ORDER + 1)) * (angles <= np.pi)
    return (cosines.reshape(len(HERTZ), -1) * _PRE_EMPHASIS[:, None]).astype(np.float32)


@cache
def _guide_layers() -> list[tuple[np.ndarray, np.ndarray]]:
    with (files("tonguetrace") / "data/formant_guide.npz").open("rb") as file:
        arrays = [array.astype(np.float32) for array in np.load(file).values()]
    return list(zip(arrays[::2], arrays[1::2], strict=True))
