"""A verdict on each phone. The score follows the experts, and the verdict follows what was heard."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from tonguetrace.coaching.attempt import Heard, WordsFound, find_words
from tonguetrace.coaching.evidence import attempt_evidence, phone_evidence, phone_scores
from tonguetrace.coaching.phones_heard import CAREFUL_WORDS, FLOOR, PhoneHeard, Place, SoundAdded, hear_phones
from tonguetrace.coaching.sounds import Sounds, sounds_of
from tonguetrace.coaching.target import Target
from tonguetrace.coaching.variants import Variants
from tonguetrace.model.file import Model

Verdict = Literal["right", "replaced", "left out", "unclear"]

# Log odds by which another sound must win in a word that is said by itself, whatever the experts would
# let pass. Chosen on words cut from LibriSpeech's training speakers. A drill's own contrast has no margin.
_VOWEL_MARGIN, _CONSONANT_MARGIN = 0.7, 2.0
_LEAST_SHARE = 0.25  # of a phone's frames, for another sound to be named


@dataclass(frozen=True, eq=False)
class Hearing:
    """All the evidence of one recording against one target."""

    heard: Heard
    target: Target
    sounds: Sounds
    found: WordsFound
    phones: list[PhoneHeard]
    added_sounds: list[SoundAdded]
    phone_evidence: np.ndarray
    attempt_evidence: np.ndarray


class Judgement(NamedTuple):
    verdict: Verdict
    score: float
    instead: str | None = None  # the IPA of what replaced it


def hear_target(heard: Heard, target: Target, also: Mapping[Place, Variants] | None = None) -> Hearing | None:
    """None if no word of the target is there. `also` has variants to accept beside the usual ones."""
    found = find_words(heard, target.tokens)
    if not found.said:
        return None
    sounds = sounds_of(target, heard.posteriors.inventory)
    phones, added = hear_phones(heard, found, target, sounds, also or {})
    of_phones = phone_evidence(phones, heard, sounds)
    of_attempt = attempt_evidence(phones, of_phones, found, heard, target)
    return Hearing(heard, target, sounds, found, phones, added, of_phones, of_attempt)


def judge_phones(hearing: Hearing, model: Model) -> list[Judgement]:
    assert model.coach is not None
    scores = phone_scores(hearing.phone_evidence, model)
    return [
        _strictly(phone, float(score), hearing)
        or _as_experts_would(phone, float(score), hearing, model.coach.weak)
        for phone, score in zip(hearing.phones, scores, strict=True)
    ]


def _strictly(phone: PhoneHeard, score: float, hearing: Hearing) -> Judgement | None:
    """In a drill, or a word said by itself: a fault that was plainly heard, or a contrast that was made."""
    sounds, own = hearing.sounds, float(phone.shares @ phone.accepted) + FLOOR
    contests = []
    if phone.contrast is not None:
        contests.append((phone.contrast, 0.0))
    if hearing.target.contrasts or len(hearing.target.tokens) <= CAREFUL_WORDS:
        is_vowel = sounds.is_vowel[phone.accepted].any()
        contests.append((phone.rival, _VOWEL_MARGIN if is_vowel else _CONSONANT_MARGIN))
    for column, margin in contests:
        other = float(phone.shares[column])
        is_there = other > _LEAST_SHARE and not phone.is_left_out
        if is_there and np.log(other / own) > margin:
            return Judgement("replaced", min(score, own / (own + other)), sounds.symbols[column])
    if phone.contrast is not None and own > 0.5:
        return Judgement("right", max(score, own))
    return None


def _as_experts_would(phone: PhoneHeard, score: float, hearing: Hearing, weak: float) -> Judgement:
    if score >= weak:
        return Judgement("right", score)
    if phone.is_left_out:
        return Judgement("right" if phone.may_drop else "left out", score)
    if phone.against_rival < 0 and phone.shares[phone.rival] > _LEAST_SHARE:
        return Judgement("replaced", score, hearing.sounds.symbols[phone.rival])
    return Judgement("unclear", score)
