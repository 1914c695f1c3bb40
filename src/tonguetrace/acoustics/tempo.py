"""Changing the tempo of speech."""

import numpy as np

_HALF_WINDOW, _LEEWAY = 0.012, 0.007  # seconds: about one period of a low voice, and half of one


def stretched(samples: np.ndarray, rate: int, factor: float) -> np.ndarray:
    """The sound at its own pitch, `factor` times as long.

    Windows are overlapped and added, each taken where it best continues the one before (WSOLA).
    FFmpeg's atempo does the same, but runs some 30 ms ahead.
    """
    hop, leeway = round(_HALF_WINDOW * rate), round(_LEEWAY * rate)
    window, length = np.hanning(2 * hop + 1)[:-1], round(len(samples) * factor)
    padded = np.pad(samples, (hop + leeway, round(hop / factor) + 4 * hop + leeway))
    result, start = np.zeros(length + 3 * hop, np.float32), leeway
    for place in range(0, length + hop, hop):
        earliest, continuation = round(place / factor), padded[start + hop :][: 2 * hop]
        start = earliest + int(np.correlate(padded[earliest:][: 2 * (hop + leeway)], continuation).argmax())
        result[place : place + 2 * hop] += window * padded[start:][: 2 * hop]
    return result[hop:][:length]
