"""Speech made into a whisper."""

import numpy as np
from scipy import linalg, signal


def whispered(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Noise through each frame's linear-prediction filter. Training makes its whispers in another way."""
    window, emphasised = np.hanning(400), np.diff(samples, prepend=0)
    result = np.zeros(len(samples))
    for start in range(0, len(samples) - 400, 200):
        frame = emphasised[start : start + 400] * window
        lags = np.correlate(frame, frame, "full")[399:418] + np.r_[1e-9, np.zeros(18)]
        predictor = linalg.solve_toeplitz(lags[:-1], lags[1:])
        gain = np.sqrt(max(lags[0] - predictor @ lags[1:], 0) / 400)
        result[start : start + 400] += window * signal.lfilter(
            [gain], np.r_[1, -predictor], rng.standard_normal(400)
        )
    return result
