"""Linear prediction of many frames at once, and its line spectrum pairs."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tonguetrace.acoustics.framing import frames_at

_LSP_ORDER = 16
_LSP_WINDOW = 0.024
_PRE_EMPHASIS = 0.97


def levinson(correlation: np.ndarray) -> np.ndarray:
    """Prediction polynomials, frames × (order + 1), from frames × (order + 1) autocorrelations."""
    lags = np.ascontiguousarray(correlation.T, dtype=float)
    polynomial = np.zeros_like(lags)
    polynomial[0] = 1
    error = lags[0] * (1 + 1e-7) + 1e-30
    for order in range(1, len(lags)):
        reflection = -(polynomial[:order] * lags[order:0:-1]).sum(axis=0) / error
        polynomial[1 : order + 1] += reflection * polynomial[order - 1 :: -1]
        error *= 1 - reflection**2
    return polynomial.T


def covariance_method(frames: np.ndarray, order: int) -> np.ndarray:
    """Least-squares prediction polynomials, which use no sample from outside the frame."""
    past = sliding_window_view(frames.astype(float), order + 1, axis=1)[..., ::-1].copy()
    products = past.transpose(0, 2, 1) @ past
    ridge = (1e-9 * products[:, :1, :1] + 1e-30) * np.eye(order)
    predictor = np.linalg.solve(products[:, 1:, 1:] + ridge, -products[:, 1:, :1])[..., 0]
    return np.column_stack([np.ones(len(frames)), predictor])


def line_spectrum_pairs(polynomial: np.ndarray) -> np.ndarray:
    """Rising angles, 0 to π, frames × order, for polynomials of even order."""
    order = polynomial.shape[1] - 1
    padded = np.pad(polynomial, ((0, 0), (0, 1)))
    angles = []
    for sign in (1, -1):
        # Divide out the trivial root at ∓1. The symmetric rest is a Chebyshev series in cos ω.
        signs = (-sign) ** np.arange(order + 2)
        series = np.cumsum((padded + sign * padded[:, ::-1]) * signs, axis=1) * signs
        series = series[:, order // 2 :: -1] * np.r_[1, np.full(order // 2, 2)]
        angles.append(np.arccos(_chebyshev_roots(series).real.clip(-1, 1)))
    return np.sort(np.concatenate(angles, axis=1))


def _chebyshev_roots(series: np.ndarray) -> np.ndarray:
    degree = series.shape[1] - 1
    colleague = (np.eye(degree, k=1) + np.eye(degree, k=-1)) / 2
    colleague[0, 1] = 1
    matrices = np.tile(colleague, (len(series), 1, 1))
    matrices[:, -1] -= series[:, :-1] / (2 * series[:, -1:])
    return np.linalg.eigvals(matrices)


def lsp_features(samples: np.ndarray, sample_rate: int, time: np.ndarray) -> np.ndarray:
    """Frames × 17: 16 line spectrum pairs and RMS amplitude (Kjellström and Engwall, 3.1)."""
    length = round(_LSP_WINDOW * sample_rate)
    rows = []
    for start in range(0, len(time), 500):
        centres = np.round(time[start : start + 500] * sample_rate).astype(int)
        frames = frames_at(samples, centres, length + 1)
        windowed = (frames[:, 1:] - _PRE_EMPHASIS * frames[:, :-1]) * np.hamming(length)
        pairs = line_spectrum_pairs(covariance_method(windowed, _LSP_ORDER))
        rows.append(np.column_stack([pairs, np.sqrt((frames**2).mean(axis=1))]))
    return np.concatenate(rows)
