"""Which of a model's speakers a recording sounds most like, and so whose frame to answer in."""

from itertools import islice

import numpy as np

from tonguetrace.acoustics.log_mel import log_mel, normalise
from tonguetrace.io.sound import SAMPLE_RATE, SoundSource
from tonguetrace.model.file import Model

_BLOCKS_HEARD = 6
_LOUD = 0.6  # in the units of `normalise`: within 24 dB of the peak


def voice_print(samples: np.ndarray) -> np.ndarray:
    """The mean and spread of each band over the loud frames, and 1 for an intercept."""
    spectra = normalise(log_mel(samples))
    level = spectra.max(axis=1)
    loud = spectra[level >= level.max() - _LOUD]
    return np.r_[loud.mean(axis=0), loud.std(axis=0), 1]


def closest_speaker(model: Model, sound: SoundSource | None) -> str:
    speakers = list(model.card.speakers)
    if len(speakers) == 1 or sound is None or model.voices is None:
        return speakers[0]
    samples = np.concatenate(list(islice(sound.blocks(SAMPLE_RATE, quietly=True), _BLOCKS_HEARD)))
    return speakers[int((voice_print(samples) @ model.voices).argmax())]
