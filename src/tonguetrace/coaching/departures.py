"""Aligning an attempt that may leave words out or add some.

A keen search finds every departure from the text, but also takes a badly said word for one. So a departure
stands only among clear words, and a cautious search settles the rest. The numbers were chosen on the
training speakers of LibriSpeech and speechocean762.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from tonguetrace.alignment.following import WINDOW, follow_text, merged_stretches
from tonguetrace.alignment.forced import align_tokens
from tonguetrace.alignment.graph import Costs
from tonguetrace.alignment.posteriors import STEP, Posteriors
from tonguetrace.alignment.result import AlignedWord, Alignment
from tonguetrace.phonetics.words import Token

CAUTIOUS = Costs(extra_speech=25.0, extra_frame=2.8, unsaid=30.0, unsaid_phone=2.0)
KEEN = Costs(extra_speech=10.0, extra_frame=1.25, unsaid=12.0, unsaid_phone=3.0)
_BESIDE_UNSAID = 0.3  # the least confidence of the words on either side
_AROUND_ADDED = 0.75  # the least mean confidence of all words
_BESIDE_ADDED = -3.0  # the least match of a phone in the words beside it; a worse one was squeezed out
_BEAM = 1000.0  # what a second and a half of quite wrong sounds costs
_NEVER = -30.0  # a log posterior

Stretch = tuple[float, float]


def align_attempt(posteriors: Posteriors, tokens: Sequence[Token]) -> Alignment:
    keen = _search(posteriors, tokens, KEEN)
    unsaid, added = _clear_departures(keen)
    if len(keen.unsaid) <= len(unsaid) and len(keen.extra_speech) == len(added):
        return keen
    optional = [replace(token, is_optional=True) if n in unsaid else token for n, token in enumerate(tokens)]
    rest = _search(_silenced(posteriors, added), optional, CAUTIOUS)
    extra_speech = merged_stretches([*rest.extra_speech, *_between_words(added, rest)])
    return Alignment(tuple(tokens), rest.words, extra_speech)


def _search(posteriors: Posteriors, tokens: Sequence[Token], costs: Costs) -> Alignment:
    """At once and widely, if the take is short enough.

    The search for long recordings gives up a path after one drawn-out wrong vowel, and takes a word between
    two hesitations for chance.
    """
    if posteriors.end - posteriors.start > WINDOW:
        return follow_text([posteriors], tokens, costs)
    alignment = align_tokens(posteriors, tokens, costs, beam=_BEAM)
    return replace(alignment, extra_speech=merged_stretches(alignment.extra_speech))


def _clear_departures(keen: Alignment) -> tuple[set[int], list[Stretch]]:
    """The tokens that were plainly not said, and the stretches of speech that were plainly added."""
    unsaid: set[int] = set()
    added: list[Stretch] = []
    if not keen.words:
        return unsaid, added
    is_clear_speaker = np.mean([word.confidence for word in keen.words]) > _AROUND_ADDED
    edged: list[AlignedWord | None] = [None, *keen.words, None]
    for before, after in pairwise(edged):
        between = range(before.token + 1 if before else 0, after.token if after else len(keen.tokens))
        missing = [number for number in between if not keen.tokens[number].is_optional]
        start, end = before.start if before else -np.inf, after.start if after else np.inf
        extra = [stretch for stretch in keen.extra_speech if start < stretch[0] < end]
        beside = [word for word in (before, after) if word]
        worst = min(phone.match for word in beside for phone in word.phones)
        # Words missing beside other speech are more likely words that were said badly.
        if not extra and min(word.confidence for word in beside) > _BESIDE_UNSAID:
            unsaid.update(missing)
        elif not missing and is_clear_speaker and worst > _BESIDE_ADDED:
            added += extra
    return unsaid, added


def _silenced(posteriors: Posteriors, stretches: list[Stretch]) -> Posteriors:
    phones, time = posteriors.phones.copy(), posteriors.start + STEP * np.arange(len(posteriors))
    silence = np.where(np.arange(phones.shape[1]) == posteriors.inventory.silence, 0.0, _NEVER)
    for start, end in stretches:
        phones[(start <= time) & (time < end)] = silence
    return replace(posteriors, phones=phones)


def _between_words(stretches: list[Stretch], alignment: Alignment) -> list[Stretch]:
    return [s for s in stretches if not any(word.start < sum(s) / 2 < word.end for word in alignment.words)]
