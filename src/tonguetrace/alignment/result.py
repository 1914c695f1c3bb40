"""Where the words of a text, and their phones, lie in a recording."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from tonguetrace.io.labels import Interval, Tiers
from tonguetrace.phonetics.words import Token, Word

_MOST_NAMED = 12  # words in one remark


class AlignedPhone(NamedTuple):
    start: float
    end: float
    label: str  # as the dictionary or the user wrote it
    symbol: str  # IPA
    match: float  # the mean of `Posteriors.match` over its frames: 0 at best


@dataclass(frozen=True)
class AlignedWord:
    token: int  # which of the tokens it is, or is part of
    word: Word  # the pronunciation that fitted best
    phones: tuple[AlignedPhone, ...]
    confidence: float  # 0 to 1: how much the sound is like these phones

    @property
    def start(self) -> float:
        return self.phones[0].start

    @property
    def end(self) -> float:
        return self.phones[-1].end


@dataclass(frozen=True)
class Alignment:
    tokens: tuple[Token, ...]
    words: tuple[AlignedWord, ...]  # those that were said, in order
    extra_speech: tuple[tuple[float, float], ...]  # when there is speech that the text does not have

    @classmethod
    def concatenate(cls, parts: Iterable["Alignment"]) -> "Alignment":
        """Of utterances in order, with their tokens numbered on."""
        tokens: list[Token] = []
        words: list[AlignedWord] = []
        extra_speech: list[tuple[float, float]] = []
        for part in parts:
            words += [replace(word, token=len(tokens) + word.token) for word in part.words]
            tokens += part.tokens
            extra_speech += part.extra_speech
        return cls(tuple(tokens), tuple(words), tuple(extra_speech))

    def ending_by(self, end: float) -> "Alignment":
        """With the last edge brought in to `end`, which the last frame may overhang."""
        words = list(self.words)
        if words and (last := words[-1].phones[-1]).start < end < last.end:
            words[-1] = replace(words[-1], phones=(*words[-1].phones[:-1], last._replace(end=end)))
        return replace(self, words=tuple(words))

    @property
    def unsaid(self) -> list[int]:
        """Which tokens were not said, apart from those that may be remarks."""
        said = {word.token for word in self.words}
        return [n for n, token in enumerate(self.tokens) if n not in said and not token.is_optional]

    @property
    def phones(self) -> list[AlignedPhone]:
        return [phone for word in self.words for phone in word.phones]

    def tiers(self) -> Tiers:
        return {
            "words": [Interval(word.start, word.end, word.word.spelling) for word in self.words],
            "phones": [Interval(phone.start, phone.end, phone.label) for phone in self.phones],
        }

    @property
    def guessed(self) -> list[Word]:
        """Each word that no dictionary has, once, as it was first pronounced."""
        guesses = (aligned.word for aligned in reversed(self.words) if aligned.word.is_guessed)
        return sorted({word.spelling: word for word in guesses}.values(), key=lambda word: word.spelling)

    def remarks(self) -> list[str]:
        """What a user should know, a line for each matter."""
        matters = {
            "not said, so left out": [self.tokens[number].text for number in self.unsaid],
            "in no dictionary, so guessed": [f"{w.spelling} ({' '.join(w.labels)})" for w in self.guessed],
        }
        return [f"{matter}: {some_of(words)}" for matter, words in matters.items() if words]


def some_of(words: list[str]) -> str:
    more = f", and {len(words) - _MOST_NAMED} more" if len(words) > _MOST_NAMED else ""
    return ", ".join(words[:_MOST_NAMED]) + more
