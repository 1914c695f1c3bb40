"""One recording as the coach hears it, and which words of the target are in it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tonguetrace.alignment.following import follow_text
from tonguetrace.alignment.forced import align_tokens
from tonguetrace.alignment.graph import Costs
from tonguetrace.alignment.posteriors import EXTRAS, STEP, Posteriors, inventory_of
from tonguetrace.alignment.result import AlignedWord, Alignment
from tonguetrace.errors import TonguetraceError
from tonguetrace.inversion.estimate import Estimate
from tonguetrace.inversion.estimators import estimate_sound
from tonguetrace.io.sound import SAMPLE_RATE, SoundArray
from tonguetrace.model.file import Model
from tonguetrace.motion.sync import moving_mean
from tonguetrace.phonetics.words import Token

# Chosen on the training speakers of LibriSpeech and speechocean762. It is dear to leave the text, so that
# a learner's badly said word stays that word.
_CAUTIOUS = Costs(
    pause=4.0,
    pause_in_word=25.0,
    short_phone=3.0,
    extra_speech=25.0,
    extra_frame=2.8,
    unsaid=30.0,
    unsaid_phone=2.0,
)
# Where every phone is clear, whatever fits less well was not said or is other speech, however short.
_KEEN = replace(_CAUTIOUS, extra_speech=10.0, extra_frame=1.3, unsaid=8.0)
_CLEAR_MEAN, _CLEAR_WORST = -0.6, -3.5  # by `Posteriors.match`
_FORCED = replace(_CAUTIOUS, unsaid=np.inf, extra_speech=1e4)
_LEAST_VOWEL = 0.04  # seconds of vowel, without which other speech is no word
_SHORTEST_WORD = 0.12  # seconds; anything shorter that touches a word is a sound added to it
_FAR_VOICE = 12.0  # dB under the attempt's own vowels; fainter speech is someone else's
_NEARBY_WORDS = 8  # among which a repeated word is looked for
_REPEAT_CONFIDENCE, _REPEAT_SHARE = 0.5, 0.6


@dataclass(frozen=True, eq=False)
class Heard:
    """What a general model makes of a recording."""

    estimate: Estimate
    posteriors: Posteriors
    levels: np.ndarray  # dB, for each row of the posteriors

    @classmethod
    def of(cls, samples: np.ndarray, model: Model) -> "Heard":
        """From 16 kHz samples."""
        inventory = inventory_of(model)
        estimate = estimate_sound(
            model.general, SoundArray(samples, SAMPLE_RATE), (*EXTRAS, "goodness", "features")
        )
        posteriors, hop = Posteriors.of(estimate, inventory), round(STEP * SAMPLE_RATE)
        frames = np.pad(samples, (0, len(posteriors) * hop - len(samples)), "edge").reshape(-1, hop)
        power = moving_mean(frames.var(axis=1, dtype=float), 1).clip(1e-20)
        return cls(estimate, posteriors, 10 * np.log10(power))

    @cached_property
    def probabilities(self) -> np.ndarray:
        """Frames × the model's inventory."""
        return np.exp(self.posteriors.phones.clip(-20))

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


class OtherSpeech(NamedTuple):
    start: float
    end: float
    repeats: tuple[str, ...]  # the target's words that it says again, if that is what it is


class WordsFound(NamedTuple):
    said: list[AlignedWord]
    added: list[OtherSpeech]


def find_words(heard: Heard, tokens: Sequence[Token]) -> WordsFound:
    """Each word is said or left out, and there may be words that the target does not have."""
    alignment = _align(heard, tokens)
    said, others = list(alignment.words), []
    for start, end in alignment.extra_speech:
        if stretch := _spoken_part(heard, start, end):
            attempted = _attempted_in(stretch, heard, tokens, said)
            said = sorted(said + attempted, key=lambda word: word.start)
            others += [] if attempted else [stretch]
    if not said:
        return WordsFound([], [])
    loudness = np.median([heard.loudness(word.start, word.end) for word in said])
    added = [
        OtherSpeech(*stretch, _repeats(stretch, heard, tokens, said))
        for stretch in others
        if heard.loudness(*stretch) > loudness - _FAR_VOICE and not _is_part_of_a_word(stretch, said)
    ]
    return WordsFound(said, added)


def _align(heard: Heard, tokens: Sequence[Token]) -> Alignment:
    keen = follow_text([heard.posteriors], tokens, _KEEN)
    if not keen.unsaid and not keen.extra_speech:  # then the dearer costs would change nothing
        return keen
    matches = np.array([phone.match for phone in keen.phones] or [-np.inf])
    # Words missing beside other speech are more likely words that were said badly.
    is_plain = not (keen.unsaid and keen.extra_speech)
    is_clear = is_plain and matches.mean() > _CLEAR_MEAN and matches.min() > _CLEAR_WORST
    return keen if is_clear else follow_text([heard.posteriors], tokens, _CAUTIOUS)


def _spoken_part(heard: Heard, start: float, end: float) -> tuple[float, float] | None:
    """Without the pauses at its ends; or None for a breath, a click or a lone consonant."""
    frames = heard.frames(start, end)
    if heard.is_vowel[frames].sum() * STEP < _LEAST_VOWEL:
        return None
    first, last = frames.start + np.flatnonzero(heard.is_speech[frames])[[0, -1]]
    return max(start, float(first - 0.5) * STEP), min(end, float(last + 0.5) * STEP)


def _attempted_in(
    stretch: tuple[float, float], heard: Heard, tokens: Sequence[Token], said: list[AlignedWord]
) -> list[AlignedWord]:
    """Other speech in the very place of words that are missing is an attempt at those words."""
    first = max((word.token + 1 for word in said if word.start < stretch[0]), default=0)
    stop = min((word.token for word in said if word.start > stretch[0]), default=len(tokens))
    if all(token.is_optional for token in tokens[first:stop]):
        return []
    try:
        forced = align_tokens(heard.posteriors.between(*stretch), tokens[first:stop], _FORCED, beam=300)
    except TonguetraceError:  # too short for them
        return []
    return [replace(word, token=first + word.token) for word in forced.words]


def _is_part_of_a_word(stretch: tuple[float, float], said: list[AlignedWord]) -> bool:
    start, end = stretch
    return end - start < _SHORTEST_WORD and any(abs(word.end - start) < 2 * STEP for word in said)


def _repeats(
    stretch: tuple[float, float], heard: Heard, tokens: Sequence[Token], said: list[AlignedWord]
) -> tuple[str, ...]:
    here = max((word.token for word in said if word.start < stretch[0]), default=0)
    nearby = list(tokens[max(here - _NEARBY_WORDS, 0) : here + _NEARBY_WORDS])
    # Twice over, since a second try may start in the middle.
    again = follow_text([heard.posteriors.between(*stretch)], nearby * 2, replace(_KEEN, unsaid_phone=0.0))
    words = [word for word in again.words if word.confidence > _REPEAT_CONFIDENCE]
    speech = heard.is_speech[heard.frames(*stretch)].sum() * STEP
    if sum(word.end - word.start for word in words) < _REPEAT_SHARE * speech:
        return ()
    return tuple(word.word.spelling for word in words)
