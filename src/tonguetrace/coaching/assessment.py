"""Scoring an attempt against text, phones or a teacher's recording."""

from dataclasses import dataclass

import numpy as np

from tonguetrace.alignment.posteriors import STEP, inventory_of
from tonguetrace.coaching.evidence import is_attempt
from tonguetrace.coaching.heard import Heard
from tonguetrace.coaching.phones_heard import Place
from tonguetrace.coaching.report import Report
from tonguetrace.coaching.result import Assessment, Playback
from tonguetrace.coaching.target import Target, language_code, read_target
from tonguetrace.coaching.teacher import target_of, variants_of
from tonguetrace.coaching.tips import choose_tips
from tonguetrace.coaching.variants import Variants
from tonguetrace.coaching.verdicts import Hearing, hear_target
from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.inversion.channels import SpeakerFrame
from tonguetrace.inversion.estimators import estimate_sound
from tonguetrace.inversion.voices import closest_speaker
from tonguetrace.io.paths import PathLike
from tonguetrace.io.sound import SAMPLE_RATE, Sound, SoundInput, SoundSource, open_sound
from tonguetrace.model.file import Model, load_model
from tonguetrace.tracks import Tracks

MAX_SECONDS = 180
_LEAST_SPEECH = 0.08  # seconds: a short vowel


def assess(
    source: SoundInput,
    *,
    text: str | None = None,
    phones: str | None = None,
    teacher: SoundInput | None = None,
    language: str | None = None,
    dictionary: PathLike | None = None,
    sample_rate: int | None = None,
    channel: int | None = None,
    model: PathLike | Model | None = None,
    speaker: str | None = None,
) -> Assessment:
    """Judge each word and phone of an attempt, and say what to work on.

    The target is `text`, or `phones` (ARPAbet or IPA, with `|` between words), or a `teacher`'s
    recording, which may come with either. Text is read as `align` reads it, by `language` and
    `dictionary`. A minimal pair, such as "sheep ship", is a drill, whose contrast is judged strictly.
    Noise, or speech that is something else, raises an error and gets no score.

    With a speaker's `model`, the result's `tracks` are in that `speaker`'s frame.

    >>> result = assess(sample_clip(), text="She sells a cool pot of key to three red cats.")
    >>> [(phone.word, phone.phone, phone.heard) for phone in result.phones if phone.score < 0.3]
    [('key', 'K', 'T')]
    """
    if (text is not None and phones is not None) or (text is phones is None and teacher is None):
        raise TonguetraceError("give one of text and phones, or a teacher's recording, or both")
    model = load_model(model)
    general = coaching_model(model)
    target = None if text is phones is None else read_target(text, phones, language, dictionary)

    attempt = _Take.of(open_sound(source, sample_rate=sample_rate, channel=channel), general)
    teachers_take, teachers, what = None, None, "this text"
    if teacher is not None:
        teachers_take = _Take.of(open_sound(teacher, sample_rate=sample_rate), general)
        if target is None:
            target, what = target_of(teachers_take.heard, language_code(language)), "what the teacher says"
        teachers = teachers_take.against(target, {}, "this text")
    assert target is not None
    hearing = attempt.against(target, variants_of(teachers) if teachers else {}, what)
    _tell_of_unheard_contrasts(hearing)

    report = Report(hearing, teachers, general)
    playback = attempt.playback()
    return Assessment(
        phones=report.phones,
        tracks=playback.tracks if model is general else attempt.tracks_by(model, speaker),
        word_verdicts=report.words,
        added=report.added,
        tips=choose_tips(report.phones, report.words, report.added, set(target.contrasts.values())),
        language=target.language,
        attempt=playback,
        teacher=teachers_take.playback() if teachers_take else None,
        model=general,
    )


def coaching_model(model: Model) -> Model:
    """The general model that judges for `model`, or an error if it has none that can."""
    if model.general.coach is None:
        raise TonguetraceError(
            f"the model {model.card.name} cannot coach; train it again, with --method network or quick"
        )
    inventory_of(model)
    return model.general


@dataclass(frozen=True, eq=False)
class _Take:
    source: SoundSource
    sound: Sound
    heard: Heard
    model: Model

    @classmethod
    def of(cls, source: SoundSource, model: Model) -> "_Take":
        blocks, count = [], 0
        # A header may not know the length, so count as well.
        for block in source.blocks(SAMPLE_RATE):
            blocks.append(block)
            count += len(block)
            if max(count / SAMPLE_RATE - 1, source.duration or 0) > MAX_SECONDS:
                raise TonguetraceError(
                    f"{source.name}: is longer than the limit of {MAX_SECONDS} s for one attempt"
                )
        sound = Sound(np.concatenate(blocks), SAMPLE_RATE, source.channel)
        heard = Heard.of(sound.samples, model)
        if heard.is_speech.sum() * STEP < _LEAST_SPEECH:
            raise TonguetraceError(f"{source.name}: no speech was heard")
        return cls(source, sound, heard, model)

    def against(self, target: Target, also: dict[Place, Variants], what: str) -> Hearing:
        assert self.model.coach is not None
        hearing = hear_target(self.heard, target, also) if target.tokens else None
        if hearing is None or not is_attempt(hearing.attempt_evidence, self.model.coach):
            raise TonguetraceError(
                f"{self.source.name}: does not seem to be {what} from one near voice, so it gets no score"
            )
        return hearing

    def playback(self) -> Playback:
        return Playback(self.sound, self._described(SpeakerFrame(self.model).tracks(self.heard.estimate)))

    def tracks_by(self, model: Model, speaker: str | None) -> Tracks:
        sound = open_sound(self.sound)
        frame = SpeakerFrame(model, speaker or closest_speaker(model, sound))
        return self._described(frame.tracks(estimate_sound(model, sound)))

    def _described(self, tracks: Tracks) -> Tracks:
        path = str(self.source.path) if self.source.path else None
        return tracks.noting(**self.source.provenance()).with_origin(source=path, channel=self.source.channel)


def _tell_of_unheard_contrasts(hearing: Hearing) -> None:
    for phone in hearing.phones:
        other = hearing.target.contrasts.get((phone.word.token, phone.position))
        if other is not None and phone.contrast is None:
            notices.warning(
                f"the model cannot tell /{phone.aligned.symbol}/ from /{other}/, so that is not judged"
            )
            return
