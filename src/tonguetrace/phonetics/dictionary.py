"""From English text, or phones as typed, to the pronunciations to align."""

import re
import unicodedata
from typing import NamedTuple

from tonguetrace.errors import TonguetraceError
from tonguetrace.phones import PHONES, as_arpabet
from tonguetrace.phonetics.english import look_up

MAX_PHONES = 3000
_SMALL_NUMBERS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen twenty"
).split()


class Word(NamedTuple):
    text: str
    pronunciations: tuple[tuple[str, ...], ...]


def _look_up(word: str) -> tuple[tuple[str, ...], ...]:
    return tuple(dict.fromkeys(tuple(code.rstrip("012") for code in codes) for codes in look_up(word)))


def words_of_text(text: str) -> list[Word]:
    decomposed = unicodedata.normalize("NFKD", text.lower().replace("’", "'"))
    plain = "".join(character for character in decomposed if not unicodedata.combining(character))
    spellings = re.findall(r"[^\W_]+(?:'[^\W_]+)*", plain)
    _check_count(len(spellings), "the text has no words")
    spellings = [
        _SMALL_NUMBERS[int(s)] if s.isdecimal() and len(s) < 3 and int(s) <= 20 else s for s in spellings
    ]
    words = [Word(spelling, _look_up(spelling)) for spelling in spellings]
    if unknown := dict.fromkeys(word.text for word in words if not word.pronunciations):
        raise TonguetraceError(
            f"not in the English dictionary: {', '.join(unknown)}. "
            "Spell out numbers, or give phones instead of text"
        )
    _check_count(sum(len(word.pronunciations[0]) for word in words), "")
    return words


def words_of_phones(phones: str) -> list[Word]:
    """Phones in ARPAbet or IPA, with spaces between. A `|` may part the words."""
    groups = [tuple(map(as_arpabet, group.split())) for group in phones.split("|") if group.strip()]
    _check_count(sum(map(len, groups)), "no phones were given")
    if unknown := dict.fromkeys(phone for group in groups for phone in group if phone not in PHONES[1:]):
        raise TonguetraceError(
            f"not phones of English: {', '.join(unknown)}. They are {' '.join(PHONES[1:])}"
        )
    return [Word(" ".join(group), (group,)) for group in groups]


def _check_count(count: int, if_none: str) -> None:
    if not 0 < count <= MAX_PHONES:
        raise TonguetraceError(f"the text is over the limit of {MAX_PHONES} phones" if count else if_none)
