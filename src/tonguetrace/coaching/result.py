"""What `assess` returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, Literal

import numpy as np

from tonguetrace.coaching.verdicts import Verdict
from tonguetrace.inversion.channels import SpeakerFrame
from tonguetrace.inversion.estimate import Estimate
from tonguetrace.io.labels import Interval, Tiers, write_textgrid
from tonguetrace.io.paths import PathLike
from tonguetrace.io.sound import Sound
from tonguetrace.io.writing import claim
from tonguetrace.model.file import Model
from tonguetrace.tracks import Tracks

CAUTION = (
    "A practice aid, tested only on learners of English and in no clinical trial. "
    "The tongue is estimated from sound."
)


@dataclass(frozen=True)
class Phone:
    """One phone of the target. One whose word was left out starts and ends where the word should be."""

    phone: str  # ARPAbet for English, and otherwise IPA
    word: str  # empty where a teacher's take has no text
    word_index: int
    start: float
    end: float
    score: float  # 0 to 1, and higher is better
    weak: bool  # whether the verdict is other than "right"
    heard: str | None  # the sound that replaced it, written as `phone` is; "SIL" if it was left out
    advice: str | None
    move: str | None  # what the advice asks for, such as "tip_height+"
    verdict: Verdict
    ipa: str
    heard_ipa: str | None
    remark: str  # what to tell the learner of a weak phone
    letters: tuple[int, int] | None = field(repr=False)  # its span in `word`, where that is known
    # Postures, in the frame of the general model: its channels from rest, then velum and voicing.
    said: np.ndarray = field(repr=False, compare=False)
    target: np.ndarray = field(repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """The fields that fit a table."""
        return {
            name: value for name, value in vars(self).items() if name not in ("letters", "said", "target")
        }


@dataclass(frozen=True)
class WordVerdict:
    text: str
    verdict: Literal["said", "left out", "unclear"]  # unclear: most of its sounds were others
    start: float
    end: float
    in_teachers_take: tuple[float, float] | None = None


@dataclass(frozen=True)
class Added:
    """Words, or a sound, that the target does not have."""

    kind: Literal["words", "sound"]
    start: float
    end: float
    word_index: int  # the word that a sound is in, or that words follow; -1 before the first
    text: str  # a sound's IPA; or the words, if they are the target's own said again
    remark: str


@dataclass(frozen=True)
class Tip:
    """One thing to work on."""

    text: str
    word_index: int | None = None
    phone: Phone | None = None  # the clearest case, if it is about a sound of the target
    span: tuple[float, float] | None = None  # what to listen to in the attempt


@dataclass(frozen=True, eq=False)
class Playback:
    """A take to hear again, with the general model's tracks."""

    sound: Sound
    tracks: Tracks


@dataclass(frozen=True, eq=False)
class Assessment:
    phones: list[Phone]  # one for each phone of the target, whatever was added or left out
    tracks: Tracks = field(repr=False)
    word_verdicts: list[WordVerdict]  # one for each of `words`
    added: list[Added]
    tips: list[Tip]  # at most three, the most useful first
    language: str | None
    attempt: Playback = field(repr=False)
    teacher: Playback | None = field(repr=False)
    model: Model = field(repr=False)  # the general one, which judged

    @property
    def score(self) -> float:
        return float(np.mean([phone.score for phone in self.phones]))

    @property
    def words(self) -> list[list[Phone]]:
        return [list(phones) for _, phones in groupby(self.phones, lambda phone: phone.word_index)]

    def tiers(self) -> Tiers:
        """Model-labelled words and phones, of the words that were said."""
        words = [word for word in self.word_verdicts if word.text and word.end > word.start]
        return {
            "words": [Interval(word.start, word.end, word.text) for word in words],
            "phones": [Interval(phone.start, phone.end, phone.phone) for phone in self._spoken()],
        }

    def save_textgrid(self, path: PathLike, *, force: bool = False) -> None:
        """The tiers, and one of scores."""
        output = claim(path, suffixes=[".TextGrid"], inputs=[self.tracks.origin.source], force=force)
        scores = [Interval(phone.start, phone.end, f"{phone.score:.2f}") for phone in self._spoken()]
        write_textgrid(output, self.tiers() | {"scores": scores}, self.attempt.sound.duration)

    def to_dict(self) -> dict[str, Any]:
        return {
            "score": self.score,
            "phones": [phone.to_dict() for phone in self.phones],
            "words": [vars(word) for word in self.word_verdicts],
            "added": [vars(added) for added in self.added],
            "tips": [tip.text for tip in self.tips],
        }

    def _spoken(self) -> list[Phone]:
        return [phone for phone in self.phones if phone.end > phone.start]


def tracks_of_postures(postures: Sequence[np.ndarray], model: Model) -> Tracks:
    """A frame for each of a general model's postures, as if it were held in speech."""
    mean, flags = np.hsplit(np.array(postures), [len(model.card.outputs.channels)])
    speaking = np.column_stack([np.ones(len(mean)), flags])
    return SpeakerFrame(model).tracks(Estimate(np.arange(len(mean), dtype=float), mean, 0 * mean, speaking))
