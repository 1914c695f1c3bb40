"""American English pronunciations in ARPAbet with stress: CMUdict's, or else a guess."""

import gzip
import re
import unicodedata
from bisect import bisect_left
from functools import cache
from importlib.resources import files

from tonguetrace.phonetics.spelling import guess_pronunciation

Codes = tuple[str, ...]

# Latin letters that Unicode does not take apart into a plain letter and an accent.
_PLAIN_LETTERS = str.maketrans(dict(zip("ßæœøłđðþı", "ss ae oe o l d th th i".split(), strict=True)))
_VOICELESS = {"P", "T", "K", "F", "TH", "S", "SH", "CH"}
_SIBILANTS = {"S", "Z", "SH", "ZH", "CH", "JH"}
_CLITICS = {"'d": ("D",), "'ll": ("AH0", "L"), "'ve": ("AH0", "V"), "'re": ("ER0",)}
_LONGEST_INITIALISM = 5  # letters, as in UNHCR
_LONGEST_WORD = 45  # letters; English dictionaries have none longer


@cache
def entries() -> list[str]:
    """CMUdict's sorted lines: a word, a tab, and its pronunciations with | between."""
    return gzip.decompress((files("tonguetrace") / "data/cmudict.txt.gz").read_bytes()).decode().splitlines()


def look_up(spelling: str) -> list[Codes]:
    """CMUdict's pronunciations of a word in small letters, whatever its accents."""
    head = f"{_without_accents(spelling)}\t"
    place = bisect_left(entries(), head)
    if place == len(entries()) or not entries()[place].startswith(head):
        return []
    return [tuple(codes.split()) for codes in entries()[place].removeprefix(head).split("|")]


def guess(spelling: str) -> list[Codes]:
    """For a word that CMUdict lacks: from a stem that it has, or from the letters. Empty in other scripts."""
    word = _without_accents(spelling)
    if not re.fullmatch("[a-z][a-z']*", word) or len(word) > _LONGEST_WORD:
        return []
    if derived := _from_stem(word):
        return derived
    as_a_word = [codes] if re.search("[aeiouy]|mm|hh", word) and (codes := guess_pronunciation(word)) else []
    if as_a_word and len(word) > _LONGEST_INITIALISM:
        return as_a_word
    return [*as_a_word, tuple(code for letter in word.replace("'", "") for code in look_up(f"{letter}.")[0])]


def _from_stem(word: str) -> list[Codes]:
    if word.endswith("in") and (full := look_up(f"{word}g")):
        return [(*codes[:-1], "N") for codes in full]
    if not (parts := re.fullmatch(r"(.+?)('s|'d|'ll|'ve|'re)|(.{4,})(s)", word)):
        return []
    stem, ending = parts[1] or parts[3], parts[2] or parts[4]
    stems = look_up(stem) or (guess(stem) if "'" in ending else [])
    return [codes + (_CLITICS.get(ending) or _plural_ending(codes[-1])) for codes in stems]


def _plural_ending(last: str) -> Codes:
    return ("IH0", "Z") if last in _SIBILANTS else ("S",) if last in _VOICELESS else ("Z",)


def _without_accents(spelling: str) -> str:
    decomposed = unicodedata.normalize("NFKD", spelling.translate(_PLAIN_LETTERS))
    return "".join(character for character in decomposed if not unicodedata.combining(character))
