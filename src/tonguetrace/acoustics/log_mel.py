"""The encoder's input: Whisper's log-mel spectrum, made independent of the recording level."""

import numpy as np

from tonguetrace.acoustics.framing import frames_at
from tonguetrace.io.sound import SAMPLE_RATE

HOP = 160
WINDOW = 400
BANDS = 80
_DYNAMIC_RANGE = 6.5  # decades of power: what lies further under the peak is floor
_QUIETEST_PEAK = -11.0  # below 24-bit rounding noise; keeps digital silence at the floor
_SPEECH_PEAK = 1.0  # where Whisper's training data has its peaks


def _mel_filters() -> np.ndarray:
    """Slaney's triangles of equal area: bins × bands."""
    log_step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2000) / log_step, BANDS + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp((mels - 15) * log_step))
    bins = np.fft.rfftfreq(WINDOW, 1 / SAMPLE_RATE)[:, None]
    rising = (bins - edges[:-2]) / (edges[1:-1] - edges[:-2])
    falling = (edges[2:] - bins) / (edges[2:] - edges[1:-1])
    return (np.minimum(rising, falling).clip(0) * 2 / (edges[2:] - edges[:-2])).astype(np.float32)


_FILTERS = _mel_filters()
_HANN = np.hanning(WINDOW + 1)[:-1].astype(np.float32)


def log_mel(samples: np.ndarray, centres: np.ndarray | None = None) -> np.ndarray:
    """log10 power, frames × 80, around `centres` or every 10 ms (an even number of frames)."""
    if centres is None:
        centres = np.arange(2 * -(-len(samples) // (2 * HOP))) * HOP
    spectrum = np.fft.rfft(frames_at(samples, centres, WINDOW) * _HANN)
    return np.log10((spectrum.real**2 + spectrum.imag**2) @ _FILTERS + np.float32(1e-20))


def normalise(spectrum: np.ndarray, peak: np.ndarray | None = None) -> np.ndarray:
    """Scale a log-mel spectrum for the encoder, against its own peak or a given one."""
    reference = np.maximum(spectrum.max() if peak is None else peak, _QUIETEST_PEAK)
    below = np.maximum(spectrum - reference, -_DYNAMIC_RANGE)
    return ((below + _SPEECH_PEAK + 4) / 4).astype(np.float32)


def running_peak(spectrum: np.ndarray, decay: float, before: float = -np.inf) -> np.ndarray:
    """A peak that knows only the past, and sinks by `decay` dB a second: frames × 1."""
    sunk = decay / 10 * HOP / SAMPLE_RATE * np.arange(1, len(spectrum) + 1)
    return (np.maximum.accumulate(np.maximum(spectrum.max(axis=1) + sunk, before)) - sunk)[:, None]
