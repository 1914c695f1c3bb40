"""One recording as the coach hears it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tonguetrace.acoustics.tempo import stretched
from tonguetrace.alignment.posteriors import EXTRAS, STEP, Posteriors, inventory_of
from tonguetrace.inversion.estimate import Estimate
from tonguetrace.inversion.estimators import estimate_sound
from tonguetrace.io.sound import SAMPLE_RATE, SoundArray
from tonguetrace.model.file import Model
from tonguetrace.motion.sync import moving_mean

# A model learns from fluent readers, and takes a drawn-out vowel for another or for several.
_USUAL_SYLLABLE = 0.25  # seconds; most of LibriSpeech's readers take 0.18 to 0.27
_NEAR_USUAL, _QUICKEST = 0.85, 0.45  # shares of a take's length; any quicker, and short consonants are lost
_LEAST_LOG = -20.0


@dataclass(frozen=True, eq=False)
class Heard:
    """What a general model makes of a recording."""

    estimate: Estimate
    posteriors: Posteriors
    levels: np.ndarray  # dB, for each row of the posteriors

    @classmethod
    def of(cls, samples: np.ndarray, model: Model) -> "Heard":
        """From 16 kHz samples. Slow speech is heard again at a usual tempo, and the two are averaged."""
        first = cls._as_it_is(samples, model)
        factor = max(_USUAL_SYLLABLE / first._syllable_length(), _QUICKEST)
        if factor > _NEAR_USUAL:
            return first
        return first._averaged_with(cls._as_it_is(stretched(samples, SAMPLE_RATE, factor), model), factor)

    @classmethod
    def _as_it_is(cls, samples: np.ndarray, model: Model) -> "Heard":
        inventory = inventory_of(model)
        estimate = estimate_sound(
            model.general, SoundArray(samples, SAMPLE_RATE), (*EXTRAS, "goodness", "features")
        )
        posteriors, hop = Posteriors.of(estimate, inventory), round(STEP * SAMPLE_RATE)
        frames = np.pad(samples, (0, len(posteriors) * hop - len(samples)), "edge").reshape(-1, hop)
        power = moving_mean(frames.var(axis=1, dtype=float), 1).clip(1e-20)
        return cls(estimate, posteriors, 10 * np.log10(power))

    def _syllable_length(self) -> float:
        """Seconds of speech for each run of vowel frames. Without a vowel there is no tempo to mend."""
        syllables = np.count_nonzero(np.diff(self.is_vowel.astype(int), prepend=0) > 0)
        return self.is_speech.sum() * STEP / syllables if syllables else _USUAL_SYLLABLE

    def _averaged_with(self, quick: "Heard", factor: float) -> "Heard":
        """On this one's clock, and with this one's motion and features: lone vowels are learned slow."""

        def mean(own: np.ndarray | None, theirs: np.ndarray | None) -> np.ndarray:
            assert own is not None and theirs is not None
            return (own + _rows_at(theirs, factor * np.arange(len(own)))) / 2

        phones = mean(*(heard.posteriors.phones.clip(_LEAST_LOG) for heard in (self, quick)))
        phones -= np.log(np.exp(phones).sum(axis=1, keepdims=True))
        estimate = replace(self.estimate, goodness=mean(self.estimate.goodness, quick.estimate.goodness))
        return Heard(estimate, replace(self.posteriors, phones=phones), self.levels)

    @cached_property
    def probabilities(self) -> np.ndarray:
        """Frames × the model's inventory."""
        return np.exp(self.posteriors.phones.clip(_LEAST_LOG))

    @cached_property
    def is_speech(self) -> np.ndarray:
        return self.probabilities[:, self.posteriors.inventory.silence] < 0.5

    @cached_property
    def is_vowel(self) -> np.ndarray:
        inventory = self.posteriors.inventory
        vowels = [inventory.index(symbol) for symbol, sound in inventory.phones.items() if sound.is_vowel]
        return self.probabilities[:, vowels].sum(axis=1) > 0.5

    def frames(self, start: float, end: float) -> slice:
        """The rows of a stretch of time: at least one."""
        first = min(int(np.ceil(start / STEP - 1e-6)), len(self.levels) - 1)
        return slice(first, max(min(int(np.ceil(end / STEP - 1e-6)), len(self.levels)), first + 1))

    def loudness(self, start: float, end: float) -> float:
        return float(np.percentile(self.levels[self.frames(start, end)], 90))


def _rows_at(rows: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Interpolated between rows, and held after the last."""
    lower, share = places.astype(int), (places % 1).astype(np.float32)[:, None]
    before, after = (rows.take(index, axis=0, mode="clip") for index in (lower, lower + 1))
    return before + share * (after - before)
