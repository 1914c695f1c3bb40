"""Which channel of a recording holds the speech."""

from collections.abc import Iterable

import numpy as np

SAMPLE_RATE = 8000
_FRAME = 256
_BAND_EDGES = np.unique(np.geomspace(2, 124, 22).round().astype(int))
_FORMANT_BANDS = _BAND_EDGES[:-1] * SAMPLE_RATE / _FRAME >= 450
# Cosines 2 to 7 across the bands see formants, but neither level nor tilt.
_RIPPLES = np.cos(np.outer(np.linspace(0, np.pi, len(_BAND_EDGES) - 1), np.arange(2, 8)))
_ENOUGH_EVIDENCE = 600.0


def find_speech_channel(blocks: Iterable[np.ndarray]) -> int:
    """Return the channel, counted from 1, whose formants move most.

    `blocks` are samples × channels at `SAMPLE_RATE`; reading stops once the answer is clear.
    Silence, sync pulses and a laryngograph have a spectrum of one shape, however loud they are.
    """
    evidence = energy = np.zeros(1)
    for block in blocks:
        frames = np.pad(block, ((0, -len(block) % _FRAME), (0, 0))).T
        frames = frames.reshape(len(frames), -1, _FRAME)
        frames = frames - frames.mean(axis=2, keepdims=True)
        power = np.abs(np.fft.rfft(frames * np.hanning(_FRAME))) ** 2
        bands = np.add.reduceat(power, _BAND_EDGES, axis=2)[..., :-1]
        evidence = evidence + [_formant_movement(channel) for channel in bands]
        energy = energy + bands[..., _FORMANT_BANDS].sum(axis=(1, 2))
        if evidence.max() > _ENOUGH_EVIDENCE:
            break
    # Two microphones, or crosstalk: both hold the speech, and the louder holds it better.
    return int(np.argmax(np.where(evidence >= 0.75 * evidence.max(), energy, -1))) + 1


def _formant_movement(bands: np.ndarray) -> float:
    """Sum, over the loud frames, how far the spectrum's shape lies from their mean shape."""
    loudness = bands.sum(axis=1)
    loud = bands[loudness > 0.01 * loudness.max()]
    if not len(loud):
        return 0.0
    shape = np.log10(loud + 1e-4 * loud.max(axis=1, keepdims=True)) @ _RIPPLES
    # Products of neighbouring frames keep what lasts, and cancel the flicker of noise.
    departure = shape - shape.mean(axis=0)
    lasting = max(0.0, float((departure[1:] * departure[:-1]).sum())) / 10
    formant_share = float(np.mean(loud[:, _FORMANT_BANDS].sum(axis=1) / loud.sum(axis=1)))
    return lasting * min(1.0, formant_share / 0.15) ** 2
