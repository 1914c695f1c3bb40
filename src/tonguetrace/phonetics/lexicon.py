"""From text, or from phones as typed, to tokens with their pronunciations."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Literal, get_args

from tonguetrace.errors import TonguetraceError
from tonguetrace.phonetics import english, espeak, ipa
from tonguetrace.phonetics.notations import Notation, label_to_ipa, notation_of, stress_of
from tonguetrace.phonetics.text import Written, spelling_of, split_text
from tonguetrace.phonetics.words import ANY_SPEECH, ANY_SPEECH_LABEL, Reading, Token, Word

EnglishNotation = Literal["arpabet", "ipa"]
_AMERICAN = ("en", "en-us")
_MOST_READINGS = 8
# Where no language is named, a text with this share of its words in CMUdict is English.
_ENGLISH_SHARE = 0.75
# Of a longer run of typed phones with no |, each is a word, so that the aligner can stop after any.
_LONGEST_WORD = 200


@dataclass(frozen=True, eq=False)
class Dictionary:
    """A user's pronunciations."""

    entries: dict[str, list[tuple[str, ...]]]
    notation: Notation

    @classmethod
    def parse(cls, text: str, name: str) -> "Dictionary":
        """The Montreal Forced Aligner's form: on each line a word, any probabilities, and its phones."""
        entries = defaultdict(list)
        for number, line in enumerate(text.splitlines(), 1):
            if not line.strip() or line.startswith(";;;"):
                continue
            word, *labels = line.partition(" # ")[0].split()
            # SAMPA has digits for vowels, so a whole number is a probability only in a column of its own.
            columns = line.split("\t")[1:-1]
            while labels and (
                re.fullmatch(r"\d*\.\d+(e-\d+)?", labels[0]) or (labels[0].isdigit() and labels[0] in columns)
            ):
                labels.pop(0)
            if not labels:
                raise TonguetraceError(f"{name}: line {number} has a word but no phones")
            entries[spelling_of(re.sub(r"\(\d+\)$", "", word))].append(tuple(labels))
        labels_used = {label for own in entries.values() for labels in own for label in labels}
        notation = notation_of(labels_used)
        unread = sorted(label for label in labels_used if label_to_ipa(label, notation) is None)
        if not entries or len(unread) > len(labels_used) / 10:
            problem = f"has phones such as {' '.join(unread[:5])}" if entries else "has no words"
            raise TonguetraceError(f"{name}: {problem}; a dictionary needs phones in IPA, ARPAbet or SAMPA")
        return cls(dict(entries), notation)

    def look_up(self, spelling: str) -> list[Word]:
        return [_word(spelling, labels, self.notation) for labels in self.entries.get(spelling, [])]


@dataclass(frozen=True)
class Lexicon:
    """Where pronunciations come from: first the dictionary, then CMUdict or the language's eSpeak NG voice.

    >>> [token.readings[0][0].labels for token in Lexicon().tokens("I’m 2")]
    [('AY1', 'M'), ('T', 'UW1')]
    """

    language: str | None = None
    dictionary: Dictionary | None = None
    notation: EnglishNotation = "arpabet"  # in which American English is labelled

    def __post_init__(self) -> None:
        if self.notation not in get_args(EnglishNotation):
            raise TonguetraceError(f"the notation must be arpabet or ipa, not {self.notation!r}")

    def check_language(self) -> None:
        """Refuse a language that cannot be pronounced here."""
        if self._voice:
            espeak.transcribe(["a"], self._voice)

    @property
    def _voice(self) -> str | None:
        """eSpeak NG's name for the language, unless CMUdict serves."""
        code = (self.language or "en").lower().replace("_", "-")
        return None if code in _AMERICAN else code

    def tokens(self, text: str) -> list[Token]:
        """The text's words. One with no pronunciation to be had stands for any speech."""
        return self.tokens_of_each([text])[0]

    def tokens_of_each(self, texts: Sequence[str]) -> list[list[Token]]:
        """For many utterances at once, since eSpeak NG takes a while to start."""
        is_english = self._is_english(" ".join(texts))
        is_listed = partial(self._is_listed, is_english=is_english)
        written = [split_text(text, is_english=is_english, is_listed=is_listed) for text in texts]
        readings = (words for tokens in written for token in tokens for words in token.readings)
        words = self._pronounce({spelling for words in readings for spelling in words.split()}, is_english)
        if words and not any(words.values()):
            raise TonguetraceError(
                "no word of the text has a pronunciation; give its language or a dictionary"
            )
        words = {spelling: own or [_unknown_word(spelling)] for spelling, own in words.items()}
        return [
            [
                Token(text[slice(*own.span)], own.span, _readings(own, words), own.is_optional)
                for own in tokens
            ]
            for text, tokens in zip(texts, written, strict=True)
        ]

    def _is_english(self, text: str) -> bool:
        if self.language:
            return self._voice is None or self._voice.startswith("en-")
        if self.dictionary is None or self.dictionary.notation in ("arpabet", "timit", "mocha"):
            return True
        known = [bool(english.look_up(word)) for word in re.findall(r"[^\W\d]+", text.lower())]
        return sum(known) >= _ENGLISH_SHARE * len(known)

    def _is_listed(self, spelling: str, is_english: bool) -> bool:
        is_own = self.dictionary is not None and spelling in self.dictionary.entries
        return is_own or (is_english and bool(english.look_up(spelling)))

    def _pronounce(self, spellings: Iterable[str], is_english: bool) -> dict[str, list[Word]]:
        words = {word: self.dictionary.look_up(word) if self.dictionary else [] for word in spellings}
        missing = [spelling for spelling, own in words.items() if not own]
        if self._voice:
            return words | _from_espeak(missing, self._voice, is_guess=self.dictionary is not None)
        return words | {spelling: self._american(spelling) for spelling in missing if is_english}

    def _american(self, spelling: str) -> list[Word]:
        listed = english.look_up(spelling)
        words = [_word(spelling, codes, "arpabet", not listed) for codes in listed or english.guess(spelling)]
        in_ipa = self.notation == "ipa" or (self.dictionary is not None and self.dictionary.notation == "ipa")
        return [_labelled_in_ipa(word) for word in words] if in_ipa else words


def american_pronunciations(spelling: str) -> list[tuple[str, ...]]:
    """CMUdict's pronunciations of a word in small letters, in IPA without stress. Empty if it has none.

    >>> american_pronunciations("above")
    [('ə', 'b', 'ʌ', 'v')]
    """
    return list(
        dict.fromkeys(_word(spelling, codes, "arpabet").phones for codes in english.look_up(spelling))
    )


def tokens_of_phones(phones: str) -> list[Token]:
    """Phones with spaces between, in IPA, ARPAbet or SAMPA. A `|` parts the words, and pauses are ignored.

    >>> [token.readings[0][0].phones for token in tokens_of_phones("t͡ʃ aː | kʷ õ")]
    [('t͡ʃ', 'aː'), ('kʷ', 'õ')]
    """
    labels = re.findall(r"[^\s|]+", phones)
    notation = notation_of(labels)
    # A stress mark or a tone that stands alone is no mistake.
    if unread := [
        own for own in dict.fromkeys(labels) if label_to_ipa(own, notation) is None and ipa.split(own)
    ]:
        raise TonguetraceError(f"not phones in IPA, ARPAbet or SAMPA: {' '.join(unread[:10])}")
    tokens = []
    for start, end in _typed_words(phones):
        if own := tuple(label for label in phones[start:end].split() if label_to_ipa(label, notation)):
            spelling = ("" if notation == "ipa" else " ").join(own)
            tokens.append(Token(phones[start:end], (start, end), ((_word(spelling, own, notation),),)))
    if not tokens:
        raise TonguetraceError("no phones were given")
    return tokens


def _typed_words(phones: str) -> Iterator[tuple[int, int]]:
    for group in re.finditer("[^|]+", phones):
        spans = [label.span() for label in re.compile(r"\S+").finditer(phones, *group.span())]
        yield from [(spans[0][0], spans[-1][1])] if 0 < len(spans) <= _LONGEST_WORD else spans


def _word(spelling: str, labels: tuple[str, ...], notation: Notation, is_guessed: bool = False) -> Word:
    phones = tuple(label_to_ipa(label, notation) or ANY_SPEECH for label in labels)
    return Word(spelling.removesuffix("."), phones, labels, is_guessed)


def _unknown_word(spelling: str) -> Word:
    return Word(spelling, (ANY_SPEECH,), (ANY_SPEECH_LABEL,), is_guessed=True)


def _labelled_in_ipa(word: Word) -> Word:
    labels = (
        stress_of(code, "arpabet") + phone for code, phone in zip(word.labels, word.phones, strict=True)
    )
    return Word(word.spelling, word.phones, tuple(labels), word.is_guessed)


def _from_espeak(spellings: list[str], voice: str, *, is_guess: bool) -> dict[str, list[Word]]:
    words = {}
    transcriptions = espeak.transcribe(spellings, voice, stress=voice.startswith("en-"))
    for spelling, said in zip(spellings, transcriptions, strict=True):
        labels = tuple(label for word in said.words for label in word)
        words[spelling] = [_word(spelling, labels, "ipa", is_guess or said.is_doubtful)] if labels else []
    return words


def _readings(token: Written, words: dict[str, list[Word]]) -> tuple[Reading, ...]:
    """A single word in each of its pronunciations, and several words in their first."""
    readings: dict[tuple[str, ...], Reading] = {}
    for spellings in map(str.split, token.readings):
        variants = [words[spelling][: None if len(spellings) == 1 else 1] for spelling in spellings]
        for reading in product(*variants):
            # The sound cannot tell readings apart that differ only in stress.
            readings.setdefault(tuple(phone for word in reading for phone in word.phones), reading)
    return tuple(readings.values())[:_MOST_READINGS]
