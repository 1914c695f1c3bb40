"""Which words of the target are in a recording, and what else is said in it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tonguetrace.alignment.following import follow_text
from tonguetrace.alignment.forced import align_tokens
from tonguetrace.alignment.posteriors import STEP
from tonguetrace.alignment.result import AlignedWord
from tonguetrace.coaching.departures import CAUTIOUS, KEEN, align_attempt
from tonguetrace.coaching.heard import Heard
from tonguetrace.errors import TonguetraceError
from tonguetrace.phonetics.words import Token

_FORCED = replace(CAUTIOUS, unsaid=np.inf, extra_speech=1e4)
_ANY_OF_THEM = replace(KEEN, unsaid=8.0, unsaid_phone=0.0)
_LEAST_VOWEL = 0.025  # seconds of vowel, without which other speech is no word
_SHORTEST_WORD = 0.08  # seconds; anything shorter that touches a word is a sound added to it
_FAR_VOICE = 12.0  # dB under the attempt's own vowels; fainter speech is someone else's
_NEARBY_WORDS = 8  # among which a repeated word is looked for
_REPEAT_CONFIDENCE, _REPEAT_SHARE = 0.5, 0.6


class OtherSpeech(NamedTuple):
    start: float
    end: float
    repeats: tuple[str, ...]  # the target's words that it says again, if that is what it is


class WordsFound(NamedTuple):
    said: list[AlignedWord]
    added: list[OtherSpeech]


def find_words(heard: Heard, tokens: Sequence[Token]) -> WordsFound:
    """Each word is said or left out, and there may be words that the target does not have."""
    alignment = align_attempt(heard.posteriors, tokens)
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
    again = follow_text([heard.posteriors.between(*stretch)], nearby * 2, _ANY_OF_THEM)
    words = [word for word in again.words if word.confidence > _REPEAT_CONFIDENCE]
    speech = heard.is_speech[heard.frames(*stretch)].sum() * STEP
    if sum(word.end - word.start for word in words) < _REPEAT_SHARE * speech:
        return ()
    return tuple(word.word.spelling for word in words)
