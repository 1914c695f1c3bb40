"""Scoring an attempt at English, against text, phones or a teacher's recording."""

from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import numpy as np

from tonguetrace.coaching import alignment, scoring
from tonguetrace.coaching.advice import advise
from tonguetrace.coaching.alignment import Segment
from tonguetrace.errors import TonguetraceError
from tonguetrace.inversion.channels import SpeakerFrame
from tonguetrace.inversion.estimate import Estimate
from tonguetrace.inversion.estimators import estimate_sound
from tonguetrace.inversion.listening import FRAME_RATE
from tonguetrace.io.labels import Interval, Tiers, write_textgrid
from tonguetrace.io.paths import PathLike
from tonguetrace.io.sound import SoundInput, SoundSource, open_sound
from tonguetrace.model.file import Model, load_model
from tonguetrace.phones import IPA, MANNERS, PHONES, VOWELS
from tonguetrace.phonetics.dictionary import words_of_phones, words_of_text
from tonguetrace.tracks import Tracks

MAX_SECONDS = 180
CAUTION = (
    "A practice aid, which learned from English and has had no clinical trial. "
    "The tongue is estimated from sound."
)
_LEAST_SPEECH = 4  # frames
_WEAK_LIKENESS, _UNLIKE_THE_TEACHER = 0.45, 0.4
_CLOSED = {*MANNERS["stop"], *MANNERS["fricative"], *MANNERS["nasal"]}
_STOPS = [PHONES.index(phone) for phone in MANNERS["stop"]]


@dataclass(frozen=True)
class Phone:
    """`score` is 0 to 1, and higher is better. `heard` is the sound that a weak phone was more like."""

    phone: str
    word: str
    word_index: int
    start: float
    end: float
    score: float
    weak: bool
    heard: str | None
    advice: str | None
    move: str | None  # what the advice asks for, such as "tip_height+"
    said: np.ndarray = field(repr=False, compare=False)
    target: np.ndarray = field(repr=False, compare=False)

    @property
    def remark(self) -> str:
        """What to tell the learner of a weak phone."""
        heard = {None: "was unclear.", "SIL": "was left out, or too short to hear."}.get(
            self.heard
        ) or f"sounded like /{IPA[self.heard or '']}/."
        return " ".join(filter(None, [f"/{IPA[self.phone]}/ in “{self.word}” {heard}", self.advice]))

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not isinstance(value, np.ndarray)}


@dataclass(frozen=True)
class Assessment:
    phones: list[Phone]
    tracks: Tracks = field(repr=False)

    @property
    def score(self) -> float:
        return float(np.mean([phone.score for phone in self.phones]))

    @property
    def words(self) -> list[list[Phone]]:
        return [list(phones) for _, phones in groupby(self.phones, lambda phone: phone.word_index)]

    def tiers(self) -> Tiers:
        """Model-labelled words and phones."""
        return {
            "words": [Interval(word[0].start, word[-1].end, word[0].word) for word in self.words],
            "phones": [Interval(phone.start, phone.end, phone.phone) for phone in self.phones],
        }

    def save_textgrid(self, path: PathLike) -> None:
        scores = [Interval(phone.start, phone.end, f"{phone.score:.2f}") for phone in self.phones]
        write_textgrid(path, self.tiers() | {"scores": scores}, len(self.tracks) / FRAME_RATE)


def assess(
    source: SoundInput,
    *,
    text: str | None = None,
    phones: str | None = None,
    teacher: SoundInput | None = None,
    sample_rate: int | None = None,
    channel: int | None = None,
) -> Assessment:
    """Score each phone of an attempt, and say what to move for the weak ones.

    Give one of English `text`, `phones` (ARPAbet or IPA, with `|` between words), or a `teacher`'s
    recording of the same thing. Speech that is something else raises an error and gets no score.
    """
    if sum(given is not None for given in (text, phones, teacher)) != 1:
        raise TonguetraceError("give one of text, phones or a teacher's recording")
    model = load_model()
    words = words_of_text(text) if text is not None else words_of_phones(phones) if phones is not None else []
    sound = open_sound(source, sample_rate=sample_rate, channel=channel)
    heard = _hear(model, sound)
    if teacher is None:
        segments = alignment.align(heard.phones, words)
        if scoring.mismatch(heard, segments) > model.coach.mismatch:
            raise TonguetraceError(
                f"{sound.name}: the speech does not seem to be this text, so it gets no score"
            )
        scores = scoring.phone_scores(scoring.evidence(heard, segments), model)
        weak, names = scores < model.coach.weak, [word.text for word in words]
        targets = model.coach.postures[[segment.phone for segment in segments]]
    else:
        model_take = _hear(model, open_sound(teacher, sample_rate=sample_rate))
        segments, scores, targets = _against_teacher(heard, model_take)
        if not segments or scores.mean() < _UNLIKE_THE_TEACHER:
            raise TonguetraceError(
                f"{sound.name}: does not seem to say what the teacher says, so it gets no score"
            )
        weak = scores < _WEAK_LIKENESS
        names = [
            "".join(IPA[PHONES[s.phone]] for s in segments if s.word == word)
            for word in range(segments[-1].word + 1)
        ]
    found = [
        _describe(heard, segment, names[segment.word], float(score), bool(is_weak), target, model)
        for segment, score, is_weak, target in zip(segments, scores, weak, targets, strict=True)
    ]
    return Assessment(found, SpeakerFrame(model).tracks(heard).noting(**sound.provenance()))


def _hear(model: Model, sound: SoundSource) -> Estimate:
    heard = None if (sound.duration or 0) > MAX_SECONDS else estimate_sound(model, sound, scoring.EXTRAS)
    if heard is None or len(heard.time) > (MAX_SECONDS + 1) * FRAME_RATE:
        raise TonguetraceError(f"{sound.name}: is longer than the limit of {MAX_SECONDS} s for one attempt")
    if (heard.speech > 0.5).sum() < _LEAST_SPEECH:
        raise TonguetraceError(f"{sound.name}: no speech was heard")
    return heard


def posture(heard: Estimate, segment: Segment) -> np.ndarray:
    """The mean over where a phone is at its target: a stop's closure, or else the middle."""
    low, high = (0.15, 0.55) if segment.phone in _STOPS else (0.3, 0.7)
    length = segment.stop - segment.start
    rows = slice(segment.start + int(low * length), segment.start + int(high * length) + 1)
    return np.hstack([heard.mean[rows], heard.flags[rows, 1:]]).mean(axis=0)


def _describe(
    heard: Estimate, segment: Segment, word: str, score: float, weak: bool, target: np.ndarray, model: Model
) -> Phone:
    phone, said, instead, advice = PHONES[segment.phone], posture(heard, segment), None, None
    if weak:
        shares = scoring.heard_shares(heard, segment)
        if (likeliest := int(shares.argmax())) != segment.phone:
            # A consonant where a vowel should be, or the reverse, is a neighbour filling its place.
            kinds = {phone, PHONES[likeliest]}
            instead = "SIL" if kinds & set(VOWELS) and kinds & _CLOSED else PHONES[likeliest]
        # There is no tongue to correct in a sound that was left out.
        if instead != "SIL":
            spread = heard.spread[segment.start : segment.stop].mean(axis=0)
            usual = model.coach.postures[likeliest] if instead else None
            advice = advise(phone, said, spread, target, usual)
    # A frame reaches half a step to either side of its time.
    start, end = (max(0.0, round((frame - 0.5) / FRAME_RATE, 3)) for frame in (segment.start, segment.stop))
    move = advice and f"{advice.dimension}{'+' if advice.way > 0 else '-'}"
    return Phone(
        phone,
        word,
        segment.word,
        start,
        end,
        round(score, 4),
        weak,
        instead,
        advice and advice.words,
        move,
        said,
        target,
    )


def _against_teacher(heard: Estimate, teacher: Estimate) -> tuple[list[Segment], np.ndarray, np.ndarray]:
    """The teacher's sounds, where the learner said them, how alike they are, and the teacher's postures."""
    theirs, ours = alignment.warp(np.exp(teacher.phones), np.exp(heard.phones))
    segments, scores, targets, taken = [], [], [], 0
    for model_segment in alignment.recognise(teacher.phones):
        frames = ours[(theirs >= model_segment.start) & (theirs < model_segment.stop)]
        start = max(int(frames[0]), taken)
        if start >= len(heard.time):
            break
        segment = model_segment._replace(start=start, stop=(taken := max(int(frames[-1]), start) + 1))
        segments.append(segment)
        scores.append(
            np.sqrt(scoring.heard_shares(heard, segment) * scoring.heard_shares(teacher, model_segment)).sum()
        )
        targets.append(posture(teacher, model_segment))
    return segments, np.array(scores).clip(0, 1), np.array(targets)
