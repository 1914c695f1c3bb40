"""What is to be said: checked and read before there is any sound."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, product

from tonguetrace.alignment.aligning import open_lexicon
from tonguetrace.coaching import drills
from tonguetrace.coaching.drills import AMERICAN
from tonguetrace.errors import TonguetraceError
from tonguetrace.io.paths import PathLike
from tonguetrace.phonetics.inventory import distance
from tonguetrace.phonetics.lexicon import Dictionary, Lexicon, tokens_of_phones
from tonguetrace.phonetics.text import spelling_of
from tonguetrace.phonetics.words import ANY_SPEECH, Reading, Token

MAX_PHONES = 3000
_LONGEST_TEXT = 10 * MAX_PHONES  # characters
_LONGEST_DRILL = 8  # words
_CONSONANTS = "p b t d k ɡ t͡ʃ d͡ʒ f v θ ð s z ʃ ʒ h m n ŋ l ɹ w j"
AMERICAN_SOUNDS = f"i ɪ eɪ ɛ æ ɑ ɔ oʊ ʊ u ʌ ə ɝ aɪ aʊ ɔɪ {_CONSONANTS}".split()
BRITISH_SOUNDS = f"iː ɪ eɪ ɛ æ ɑː ɒ ɔː əʊ ʊ uː ʌ ə ɜː aɪ aʊ ɔɪ {_CONSONANTS}".split()
# How dictionaries for learners spell American English.
LEARNERS_SPELLINGS = {"i": "iː", "u": "uː", "ɹ": "r", "t͡ʃ": "tʃ", "d͡ʒ": "dʒ"}
_AS_AMERICAN = {typed: symbol for symbol, typed in LEARNERS_SPELLINGS.items()} | {"ɚ": "ɝ"}


@dataclass(frozen=True)
class Target:
    tokens: tuple[Token, ...]
    language: str | None  # as eSpeak NG names it, if it is known
    # In a drill: for a token and the position of a phone in it, the sound that the other word has there.
    contrasts: dict[tuple[int, int], str] = field(default_factory=dict)

    @property
    def is_english(self) -> bool:
        return (self.language or "").partition("-")[0] == "en"

    @property
    def is_careful(self) -> bool:
        """Whether its words are said one by one, and not run together."""
        return bool(self.contrasts) or (len(self.tokens) <= 2 and all(token.text for token in self.tokens))

    @property
    def language_sounds(self) -> list[str]:
        """All the sounds of the language, where they are known."""
        return [] if not self.is_english else AMERICAN_SOUNDS if self.language == AMERICAN else BRITISH_SOUNDS

    @property
    def symbols(self) -> list[str]:
        """The IPA that the text may have."""
        words = (word for token in self.tokens for reading in token.readings for word in reading)
        return list(dict.fromkeys(symbol for word in words for symbol in word.phones))

    def describe(self) -> str:
        """How the text will be read, for the learner to check before recording."""
        words = [word for token in self.tokens for word in token.readings[0]]
        spellings = " ".join(word.spelling for word in words)
        phones = " ".join("".join(shown(symbol, self.language) for symbol in word.phones) for word in words)
        guessed = ", ".join(dict.fromkeys(f"“{word.spelling}”" for word in words if word.is_guessed))
        doubt = (
            f" No dictionary has {guessed}, so the sounds are guessed from the spelling." if guessed else ""
        )
        return f"Read as “{spellings}” /{phones}/.{doubt}"


def shown(symbol: str, language: str | None) -> str:
    """An IPA symbol as a learner's dictionary has it."""
    return LEARNERS_SPELLINGS.get(symbol, symbol) if language == AMERICAN else symbol


def read_target(
    text: str | None = None,
    phones: str | None = None,
    language: str | None = None,
    dictionary: PathLike | None = None,
) -> Target:
    """`text` as the aligner reads it, or `phones`. What cannot be practised raises an error.

    >>> read_target("leave, live").contrasts
    {(0, 1): 'ɪ', (1, 1): 'i'}
    """
    if (text is None) == (phones is None):
        raise TonguetraceError("give one of text and phones")
    if len(text or phones or "") > _LONGEST_TEXT:
        raise TonguetraceError(f"the text has more than the limit of {MAX_PHONES} phones for one attempt")
    language = language_code(language)
    if text is not None:
        tokens = _lexicon(text, language, dictionary).tokens(text)
    else:
        tokens = tokens_of_phones(phones or "")
    _check(tokens)
    if language is None and ((text is not None and dictionary is None) or _is_american(tokens)):
        language = AMERICAN
    if language == AMERICAN:
        tokens = [_respelled(token) for token in tokens]
    return _as_drill(tokens, language) or Target(tuple(tokens), language)


def language_code(language: str | None) -> str | None:
    code = language.lower().replace("_", "-") if language else None
    return AMERICAN if code == "en" else code


def _lexicon(text: str, language: str | None, dictionary: PathLike | None) -> Lexicon:
    own = drills.pronunciations(language) if language and dictionary is None else {}
    if own and all(word in own for word in re.findall(r"\w+", spelling_of(text))):
        return Lexicon(None, Dictionary(own, "ipa"))
    return open_lexicon(language, dictionary)


def _check(tokens: Sequence[Token]) -> None:
    if all(token.is_optional for token in tokens):
        raise TonguetraceError("the text has no words")
    unknown = [t.text for t in tokens if any(ANY_SPEECH in w.phones for way in t.readings for w in way)]
    if unknown:
        raise TonguetraceError(
            f"no pronunciation is known for: {' '.join(unknown[:10])}; give the language, or a dictionary"
        )
    if sum(token.phone_count for token in tokens) > MAX_PHONES:
        raise TonguetraceError(f"the text has more than the limit of {MAX_PHONES} phones for one attempt")


def _is_american(tokens: Sequence[Token]) -> bool:
    return all(_AS_AMERICAN.get(s, s) in AMERICAN_SOUNDS for s in Target(tuple(tokens), None).symbols)


def _respelled(token: Token) -> Token:
    """In English, a typed r is no trill."""
    readings = tuple(
        tuple(replace(word, phones=tuple(_AS_AMERICAN.get(s, s) for s in word.phones)) for word in reading)
        for reading in token.readings
    )
    return replace(token, readings=readings)


def _as_drill(tokens: Sequence[Token], language: str | None) -> Target | None:
    """A few words, each of which differs from another in one sound."""
    if len(tokens) > _LONGEST_DRILL:
        return None
    settled = list(tokens)
    contrasts: dict[tuple[int, int], str] = {}
    for first, second in combinations(range(len(tokens)), 2):
        if tokens[first].text.lower() == tokens[second].text.lower():
            continue
        if pairs := _minimal_pairs(settled[first], settled[second]):
            position, ours, theirs = pairs[0][0], [pair[1] for pair in pairs], [pair[2] for pair in pairs]
            for number, own, other in ((first, ours, theirs), (second, theirs, ours)):
                settled[number] = replace(tokens[number], readings=tuple(own))
                contrasts.setdefault((number, position), other[0][0].phones[position])
    is_drill = len({number for number, _ in contrasts}) == len(tokens)
    return Target(tuple(settled), language, contrasts) if is_drill else None


def _minimal_pairs(first: Token, second: Token) -> list[tuple[int, Reading, Reading]]:
    """The readings that differ only in the nearest two sounds, and where: "live" is "leave" with /ɪ/."""
    by_contrast = defaultdict(list)
    for ours, theirs in product(first.readings, second.readings):
        if (position := _only_difference(ours, theirs)) is not None:
            contrast = position, ours[0].phones[position], theirs[0].phones[position]
            by_contrast[contrast].append((position, ours, theirs))
    return by_contrast[min(by_contrast, key=lambda own: distance(own[1], own[2]))] if by_contrast else []


def _only_difference(first: Reading, second: Reading) -> int | None:
    if len(first) != 1 or len(second) != 1 or len(first[0].phones) != len(second[0].phones):
        return None
    pairs = zip(first[0].phones, second[0].phones, strict=True)
    different = [position for position, (ours, theirs) in enumerate(pairs) if ours != theirs]
    return different[0] if len(different) == 1 else None
