"""A verdict on each phone. The score follows the experts, and the verdict follows what was heard."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from tonguetrace.coaching.attempt import WordsFound, find_words
from tonguetrace.coaching.drills import AMERICAN
from tonguetrace.coaching.evidence import attempt_evidence, phone_evidence, phone_scores
from tonguetrace.coaching.heard import Heard
from tonguetrace.coaching.phones_heard import FLOOR, PhoneHeard, Place, SoundAdded, hear_phones
from tonguetrace.coaching.sounds import Sounds, sounds_of
from tonguetrace.coaching.target import Target
from tonguetrace.coaching.variants import Variants
from tonguetrace.coaching.vowels import USUAL_CONFUSIONS, VOWELS, only_vowel, vowel_shares
from tonguetrace.model.file import Model
from tonguetrace.model.mapping import Mapping

Verdict = Literal["right", "replaced", "left out", "unclear"]

# The share that a phone of a word said by itself must keep against its best rival, whatever the experts
# would let pass. Chosen on words cut from LibriSpeech's training speakers. A drill's contrast must keep half.
_LEAST_FOR_A_VOWEL, _LEAST_FOR_A_CONSONANT = 0.17, 0.12
_LEAST_IF_USUAL = 0.45  # against the vowel that learners most often say in its place
_PRIOR_SHARE, _RAREST = 0.7, 0.002  # how far a sound's frequency is taken out, and the least that counts
_LEAST_SHARE = 0.25  # of a phone's frames, for another sound to be named
_NO_TRACE = 0.005  # of a phone's frames, under which nothing of it was heard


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


def hear_target(heard: Heard, target: Target, also: dict[Place, Variants] | None = None) -> Hearing | None:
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
    scores = phone_scores(hearing.phone_evidence, model.coach)
    weights = np.ones(len(hearing.sounds))
    if model.coach.frequencies is not None:
        weights = (model.coach.frequencies @ hearing.sounds.grouping).clip(_RAREST) ** -_PRIOR_SHARE
    return [
        _as_lone_vowel(phone, float(score), hearing, model.coach.vowels)
        or _strictly(phone, float(score), hearing, weights)
        or _as_experts_would(phone, float(score), hearing, model.coach.weak)
        for phone, score in zip(hearing.phones, scores, strict=True)
    ]


def _as_lone_vowel(
    phone: PhoneHeard, score: float, hearing: Hearing, classifier: Mapping | None
) -> Judgement | None:
    """The vowel of an American monosyllable in a drill, or said by itself, has a classifier of its own."""
    target, word = hearing.target, phone.word.word
    is_such = target.language == AMERICAN and target.is_careful and only_vowel(word) == phone.position
    if classifier is None or not is_such or not hearing.heard.is_vowel[phone.frames].any():
        return None
    shares = vowel_shares(hearing.heard, phone.frames, classifier)
    columns = np.array([hearing.sounds.column(symbol) for symbol in VOWELS])
    own, others = float(shares @ phone.accepted[columns]), np.where(phone.accepted[columns], 0, shares)
    least = np.full(len(VOWELS), _LEAST_FOR_A_VOWEL)
    least[[vowel == USUAL_CONFUSIONS.get(phone.aligned.symbol) for vowel in VOWELS]] = _LEAST_IF_USUAL
    least[columns == phone.contrast] = 0.5
    if (wins := own < least * (own + others)).any():
        # A drill's other word, or the usual confusion, is the likelier account if it wins at all.
        rival = max(np.flatnonzero(wins), key=lambda index: (least[index], others[index]))
        return Judgement("replaced", min(score, own / (own + float(others[rival]))), VOWELS[rival])
    return Judgement("right", max(score, (1 + own) / 2))


def _strictly(phone: PhoneHeard, score: float, hearing: Hearing, weights: np.ndarray) -> Judgement | None:
    """In a drill, or a word said by itself: a fault that was plainly heard, or a contrast that was made.

    `weights` take out the model's leaning to common sounds, since either word of a drill is as likely.
    """
    sounds, own = hearing.sounds, float(phone.shares @ phone.accepted) + FLOOR
    own_weight = weights[sounds.column(phone.aligned.symbol)]

    def share_against(other: int) -> float:
        return float(own * own_weight / (own * own_weight + phone.shares[other] * weights[other]))

    if phone.contrast is not None and own + phone.shares[phone.contrast] > _LEAST_SHARE:
        share = share_against(phone.contrast)
        if share < 0.5:
            return Judgement("replaced", min(score, share), sounds.symbols[phone.contrast])
        if own > _LEAST_SHARE:
            return Judgement("right", max(score, own))
    if not hearing.target.is_careful:
        return None
    least = _LEAST_FOR_A_VOWEL if sounds.is_vowel[phone.accepted].any() else _LEAST_FOR_A_CONSONANT
    is_there = phone.shares[phone.rival] > max(_LEAST_SHARE, own) and not phone.is_left_out
    if is_there and (share := share_against(phone.rival)) < least:
        return Judgement("replaced", min(score, share), sounds.symbols[phone.rival])
    return None


def _as_experts_would(phone: PhoneHeard, score: float, hearing: Hearing, weak: float) -> Judgement:
    # Experts often pass a missing sound, but the verdict follows what was heard.
    is_absent = phone.is_left_out and phone.shares @ phone.accepted < _NO_TRACE
    if score >= weak and not is_absent:
        return Judgement("right", score)
    if phone.is_left_out:
        return Judgement("right" if phone.may_drop else "left out", score)
    if phone.against_rival < 0 and phone.shares[phone.rival] > _LEAST_SHARE:
        return Judgement("replaced", score, hearing.sounds.symbols[phone.rival])
    return Judgement("unclear", score)
