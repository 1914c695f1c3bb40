"""One take's phones, from its labels or by aligning its transcript, with its tracks read off at each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tonguetrace.acoustics.measures import measure_acoustics
from tonguetrace.alignment.aligning import Aligner, open_lexicon
from tonguetrace.alignment.posteriors import Posteriors, hear, posteriors_in_stretches
from tonguetrace.alignment.review import Review, word_rows
from tonguetrace.alignment.speakers import sounds_of_speakers
from tonguetrace.alignment.transcripts import (
    Transcript,
    find_transcript,
    holds_transcript,
    read_transcript,
    untimed,
)
from tonguetrace.corpus.phone_labels import PhoneLabels, own_labels
from tonguetrace.corpus.phone_table import TONGUE, SpeakerPhones
from tonguetrace.corpus.take import Take
from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.inversion.channels import SpeakerFrame
from tonguetrace.inversion.estimate import Estimate
from tonguetrace.inversion.estimators import run_model
from tonguetrace.inversion.listening import FRAME_RATE
from tonguetrace.inversion.voices import closest_speaker
from tonguetrace.io.labels import note_overrun
from tonguetrace.io.sound import SAMPLE_RATE, SoundArray, SoundSource
from tonguetrace.model.file import Model, load_model
from tonguetrace.motion.derived import derive_channels
from tonguetrace.motion.intervals import read_at
from tonguetrace.phonetics.lexicon import EnglishNotation
from tonguetrace.tracks import Tracks
from tonguetrace.tract.anatomy import PARAMETERS

_IN_A_REPORT = ("f1", "f2", *TONGUE, *PARAMETERS)
_ACOUSTICS = ("f0", "f1", "f2", "f3", "rms")
_LONGEST_IN_MEMORY = 300.0  # seconds, or 20 MB


@dataclass(frozen=True)
class TakeMeasurer:
    """Is sent to other processes, so its paths are absolute."""

    fractions: Sequence[float]
    channels: Sequence[str] | None
    derived: bool
    language: str | None
    dictionary: Path | None
    notation: EnglishNotation

    def __call__(self, take: Take) -> tuple[list[SpeakerPhones], Review | None]:
        """Each speaker's phones, and how aligning went if it was needed."""
        listener, review = _Listener(load_model(take.inversion.model), take), None
        if labels := own_labels(take):
            phones = {speaker: own.phones for speaker, own in labels.items()}
            sounds = _sounds(take, phones) if _has_sound(take) else {}
            note_overrun(phones, take.duration() or np.inf, take.name)
        elif _has_sound(take) and (transcript := _transcript(take)):
            sounds = _sounds(take, transcript)
            lexicon = open_lexicon(self.language or take.language, self.dictionary, self.notation)
            alignments = Aligner(lexicon, listener.posteriors).align(sounds, transcript)
            labels = {speaker: PhoneLabels.aligned(own) for speaker, own in alignments.items()}
            review = Review.of(take.name, word_rows(alignments))
        elif _has_sound(take) or take.tiers:
            raise TonguetraceError(f"{take.name}: has no tier of phones, and no transcript to align")
        else:
            notices.warning(f"{take.name}: has no labels and no sound, so it is left out")
        labels = {speaker: own for speaker, own in labels.items() if own.phones}
        parts = []
        for sound in dict.fromkeys(sounds.get(speaker) for speaker in labels):
            tracks = self._tracks(take, sound, listener)
            speakers = [speaker for speaker in labels if sounds.get(speaker) is sound]
            parts += [self._read(take, speaker, labels[speaker], tracks) for speaker in speakers]
        return parts, review

    def _tracks(self, take: Take, sound: SoundSource | None, listener: "_Listener") -> list[Tracks]:
        """The motion, and then the acoustics where there is sound."""
        motion = take.tracks if sound is None or take.has_motion else listener.tracks(sound)
        if self.derived:
            motion = derive_channels(motion, palate=take.palate())
        return [motion, measure_acoustics(sound).select(_ACOUSTICS)] if sound else [motion]

    def _read(self, take: Take, speaker: str, labels: PhoneLabels, tracks: list[Tracks]) -> SpeakerPhones:
        def read(names: Sequence[str] | None, fractions: Sequence[float]) -> dict[str, np.ndarray]:
            chosen = (own.select(n for n in own if names is None or n in names) for own in tracks)
            return {name: v for own in chosen for name, v in read_at(own, labels.phones, fractions).items()}

        origin = tracks[0].origin
        fixed = {
            "file": take.name,
            "speaker": speaker or take.speaker,
            "motion": "estimated" if origin.is_estimate else "measured",
        }
        context = {name: np.full(len(labels.phones), value, object) for name, value in fixed.items()}
        middles = {name: values[:, 0] for name, values in read(_IN_A_REPORT, [0.5]).items()}
        values = read(self.channels and [take.our_name(name) for name in self.channels], self.fractions)
        tract = origin.tract if origin.is_estimate else None
        return SpeakerPhones(context | labels.context(), values, middles, tract)


class _Listener:
    """Runs the model once over each channel, for both the alignment and the estimate."""

    def __init__(self, model: Model, take: Take) -> None:
        self._model = model
        self._is_shared = not take.has_motion and model.card.outputs.frame_rate == FRAME_RATE
        self._runs: dict[SoundSource, tuple[Iterator[Posteriors], list[Estimate]]] = {}

    def posteriors(self, sound: SoundSource) -> Iterator[Posteriors]:
        if not self._is_shared:
            return posteriors_in_stretches(sound, self._model)
        estimates: list[Estimate] = []
        self._runs[sound] = self._keeping(sound, estimates), estimates
        return self._runs[sound][0]

    def tracks(self, sound: SoundSource) -> Tracks:
        if sound in self._runs:
            rest, estimates = self._runs.pop(sound)
            for _ in rest:  # aligning stops at the last utterance's end
                pass
        else:
            estimates = list(run_model(self._model, sound))
        frame = SpeakerFrame(self._model, closest_speaker(self._model, sound))
        return frame.tracks(Estimate.concatenate(estimates))

    def _keeping(self, sound: SoundSource, estimates: list[Estimate]) -> Iterator[Posteriors]:
        for estimate, posteriors in hear(sound, self._model):
            estimates.append(Estimate(estimate.time, estimate.mean, estimate.spread, estimate.flags))
            yield posteriors


def _has_sound(take: Take) -> bool:
    """A recording is taken at its word, which spares a search for the channel with speech."""
    return ("sound" in take.files and not take.has_motion) or take.has_sound


def _sounds(take: Take, turns: Transcript) -> dict[str, SoundSource]:
    """Each speaker's. A short one is decoded once, for both the model and the acoustics."""
    sounds = sounds_of_speakers(take.sound, turns)
    decoded = {
        sound: SoundArray(sound.read(SAMPLE_RATE).samples, SAMPLE_RATE, name=sound.name)
        for sound in set(sounds.values())
        if (sound.duration or np.inf) < _LONGEST_IN_MEMORY
    }
    return {speaker: decoded.get(sound, sound) for speaker, sound in sounds.items()}


def _transcript(take: Take) -> Transcript | None:
    """One that the user or the corpus's description names, or else the recording's own."""
    if take.words is not None:
        return untimed(take.words)
    named = {role: path for role, path in take.files.items() if role not in take.companions}
    labels = named.get("labels")
    path = named.get("transcript") or (labels if labels and holds_transcript(labels) else None)
    path = path or find_transcript(take.file("sound"))
    return read_transcript(path) if path else None
