"""What the aligner takes from the sound itself: a coarse spectrum, and where a noise masks it."""

from collections.abc import Iterator

import numpy as np

from tonguetrace.acoustics.framing import frames_at
from tonguetrace.io.sound import SAMPLE_RATE, SoundSource, sliding_pieces

_HOP = SAMPLE_RATE // 100
_WINDOW = np.hanning(256).astype(np.float32)  # 16 ms, which is short enough for a stop's burst
_BAND_EDGES = np.array([1, 5, 9, 14, 20, 28, 38, 50, 66, 86])  # in bins of 62.5 Hz, about evenly in mels
_HIGHEST_BIN = 112  # 7 kHz; resampling and codecs cut off what lies above
_DYNAMIC_RANGE = 1e-6  # of power
_PIECE = 500  # frames, among which the level of speech is taken

# White noise has a spectral flatness of 0.56, and a vowel under 0.1. The flat sounds of speech are weak.
_FLAT = 0.3
_ABOVE_SPEECH = 2.0  # times the power of the louder quarter of the frames that are not flat
_LONGEST_GAP, _SHORTEST_BURST = 15, 8  # frames
_QUIETENED = 0.3  # of the amplitude of the rest


class WatchedSound(SoundSource):
    """Hands a sound on with its bursts of noise turned down, and keeps notes on each 10 ms frame."""

    def __init__(self, sound: SoundSource) -> None:
        self._sound, self.name, self.duration = sound, sound.name, sound.duration
        self._notes = np.zeros((0, len(_BAND_EDGES) + 1), np.float32)

    def blocks(self, sample_rate: int | None = None, *, quietly: bool = False) -> Iterator[np.ndarray]:
        assert sample_rate == SAMPLE_RATE
        for _, samples, _ in sliding_pieces(
            self._sound.blocks(SAMPLE_RATE, quietly=quietly), _PIECE * _HOP, 0
        ):
            power = _power_spectra(samples)
            masked = _masked(power)
            self._notes = np.concatenate([self._notes, np.column_stack([_levels(power), masked])])
            yield _quietened(samples, masked) if masked.any() else samples

    def next_notes(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """For the next frames, the log power in a few bands, and whether each is masked."""
        notes, self._notes = self._notes[:count], self._notes[count:]
        notes = np.pad(notes, ((0, count - len(notes)), (0, 0)), "edge")
        return notes[:, :-1], notes[:, -1] > 0


def _power_spectra(samples: np.ndarray) -> np.ndarray:
    frames = frames_at(samples, np.arange(0, len(samples), _HOP), len(_WINDOW))
    spectra = np.fft.rfft(frames * _WINDOW)[:, :_HIGHEST_BIN]
    return spectra.real**2 + spectra.imag**2 + np.float32(1e-20)


def _levels(power: np.ndarray) -> np.ndarray:
    bands = np.add.reduceat(power, _BAND_EDGES, axis=1)
    return np.log(bands + _DYNAMIC_RANGE * bands.max())


def _masked(power: np.ndarray) -> np.ndarray:
    """Whether each frame is in a burst of flat noise well above the speech, such as static."""
    level = power[:, 2:].mean(axis=1)
    is_flat = np.exp(np.log(power[:, 2:]).mean(axis=1)) > _FLAT * level
    masked = np.zeros(len(power), bool)
    if is_flat.all():
        return masked
    loud = np.flatnonzero(is_flat & (level > _ABOVE_SPEECH * np.percentile(level[~is_flat], 75)))
    for burst in np.split(loud, np.flatnonzero(np.diff(loud) > _LONGEST_GAP) + 1):
        if len(burst) >= _SHORTEST_BURST:
            # A frame more at each end, which the burst fills in part.
            masked[max(burst[0] - 1, 0) : burst[-1] + 2] = True
    return masked


def _quietened(samples: np.ndarray, masked: np.ndarray) -> np.ndarray:
    """Beside a burst at its own level, the model would take the speech for silence."""
    is_masked = masked.repeat(_HOP)[: len(samples)]
    rest = samples[~is_masked].std() if not is_masked.all() else 0.0
    return np.where(is_masked, samples * np.float32(_QUIETENED * rest / samples[is_masked].std()), samples)
