"""What is to be found in a recording: a text's tokens, and the ways in which each can be said."""

from dataclasses import dataclass

# A stretch of speech whose sounds are not known. Its label is the Montreal Forced Aligner's.
ANY_SPEECH, ANY_SPEECH_LABEL = "*", "spn"


@dataclass(frozen=True)
class Word:
    """One pronunciation of one word."""

    spelling: str
    phones: tuple[str, ...]  # IPA without stress, or `ANY_SPEECH`
    labels: tuple[str, ...]  # each phone as it is to be written in a tier
    is_guessed: bool = False  # no dictionary has the word


Reading = tuple[Word, ...]


@dataclass(frozen=True)
class Token:
    """A stretch of text. A word has a reading for each pronunciation; "$5" reads as two words."""

    text: str
    span: tuple[int, int]  # where it stands in the whole text
    readings: tuple[Reading, ...]  # the most usual first
    is_optional: bool = False  # may be a remark that nobody said, as in "(laughs)"

    @property
    def phone_count(self) -> int:
        return sum(len(word.phones) for word in self.readings[0])
