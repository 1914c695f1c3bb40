"""What a teacher's recording adds to a target: variants, and the sounds themselves if there is no text."""

import numpy as np

from tonguetrace.alignment.recognition import recognise
from tonguetrace.coaching.heard import Heard
from tonguetrace.coaching.phones_heard import Place
from tonguetrace.coaching.target import AMERICAN_SOUNDS, Target
from tonguetrace.coaching.variants import Variants
from tonguetrace.coaching.verdicts import Hearing
from tonguetrace.phonetics.inventory import SILENCE
from tonguetrace.phonetics.words import Token, Word

_PHRASE_PAUSE = 0.2  # seconds; a shorter silence may be a stop's closure
_VARIANT_SHARE = 0.1  # of a phone's frames in the teacher's take
_BRIEF = 5  # frames; a recognised phone this short may be only the way from one sound to the next
_ENGLISH_SHARE = 0.85  # of the recognised phones; English speech has a few foreign ones, by mistake


def target_of(teacher: Heard, language: str | None) -> Target:
    """The recognised phones of a take that has no text. Its phrases stand for words, and have no spelling."""
    if language is None and _sounds_english(teacher):
        language = "en-us"
    phones = recognise(teacher.posteriors, Target((), language).language_sounds or None)
    phrases: list[list[str]] = []
    for index, phone in enumerate(phones):
        if not index or phone.start - phones[index - 1].end > _PHRASE_PAUSE:
            phrases.append([])
        phrases[-1].append(phone.label)
    tokens = (Token("", (0, 0), ((Word("", tuple(phrase), tuple(phrase)),),)) for phrase in phrases)
    return Target(tuple(tokens), language)


def variants_of(teacher: Hearing) -> dict[Place, Variants]:
    """What the model hears in the teacher's take is no fault in the learner's."""
    accepted = {}
    for phone in teacher.phones:
        heard = (teacher.sounds.symbols[column] for column in np.flatnonzero(phone.shares > _VARIANT_SHARE))
        is_doubtful = not phone.word.word.spelling and phone.length <= _BRIEF
        symbols = tuple(symbol for symbol in heard if symbol != SILENCE)
        accepted[phone.place] = Variants(symbols, phone.against_omission < 0 or is_doubtful)
    return accepted


def _sounds_english(teacher: Heard) -> bool:
    inventory = teacher.posteriors.inventory
    english = {inventory.nearest(symbol) for symbol in AMERICAN_SOUNDS}
    phones = recognise(teacher.posteriors)
    return sum(phone.label in english for phone in phones) >= _ENGLISH_SHARE * len(phones)
