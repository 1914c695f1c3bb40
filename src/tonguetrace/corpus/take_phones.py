"""One take's phones, from its labels or by aligning its transcript, with its tracks read off at each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tonguetrace.acoustics.measures import measure_acoustics
from tonguetrace.alignment.aligning import Aligner, open_lexicon
from tonguetrace.alignment.posteriors import Posteriors, hear, posteriors_in_stretches
from tonguetrace.alignment.review import Review, word_rows
from tonguetrace.alignment.speakers import sounds_of_speakers, speaker_of, tiers_of_kind
from tonguetrace.alignment.transcripts import Transcript, find_transcript, read_transcript, untimed
from tonguetrace.corpus.phone_table import TONGUE, SpeakerPhones
from tonguetrace.corpus.take import Take
from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.inversion.channels import SpeakerFrame
from tonguetrace.inversion.estimate import Estimate
from tonguetrace.inversion.estimators import run_model
from tonguetrace.inversion.listening import FRAME_RATE
from tonguetrace.inversion.voices import closest_speaker
from tonguetrace.io.companions import companions
from tonguetrace.io.labels import Interval, Tiers, choose_tier, is_transcript, note_overrun, read_labels
from tonguetrace.io.sound import SoundSource
from tonguetrace.model.file import Model, load_model
from tonguetrace.motion.derived import derive_channels
from tonguetrace.motion.intervals import read_at
from tonguetrace.phonetics.lexicon import EnglishNotation
from tonguetrace.phonetics.notations import is_pause, to_ipa
from tonguetrace.tracks import Tracks
from tonguetrace.tract.anatomy import PARAMETERS

_IN_A_REPORT = ("f1", "f2", *TONGUE, *PARAMETERS)
_ACOUSTICS = ("f0", "f1", "f2", "f3", "rms")
_TOUCHING = 0.001  # seconds; a longer gap between two phones is a pause
_PHONE_SHARE, _LONGEST_PHONE = 0.9, 0.3  # of a tier's labels, and their median length in seconds


@dataclass(frozen=True)
class _Labels:
    """One speaker's."""

    phones: list[Interval]
    words: list[Interval]
    confidences: Sequence[float] = ()  # of the words, where we aligned them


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
        if labels := _own_labels(take):
            sounds = _sounds(take, {speaker: own.phones for speaker, own in labels.items()})
            if duration := take.duration():
                note_overrun({speaker: own.phones for speaker, own in labels.items()}, duration, take.name)
        elif take.has_sound and (transcript := _transcript(take)):
            sounds = _sounds(take, transcript)
            labels, review = self._aligned(take, transcript, sounds, listener)
        elif take.has_sound or take.tiers:
            raise TonguetraceError(f"{take.name}: has no tier of phones, and no transcript to align")
        else:
            notices.warning(f"{take.name}: has no labels and no sound, so it is left out")
        parts = []
        for sound in dict.fromkeys(sounds[speaker] for speaker in labels):
            tracks = self._tracks(take, sound, listener)
            own = {speaker: own for speaker, own in labels.items() if sounds[speaker] is sound and own.phones}
            parts += [self._read(take, speaker, phones, tracks) for speaker, phones in own.items()]
        return parts, review

    def _aligned(
        self, take: Take, transcript: Transcript, sounds: dict, listener: "_Listener"
    ) -> tuple[dict[str, _Labels], Review]:
        lexicon = open_lexicon(self.language or take.language, self.dictionary, self.notation)
        alignments = Aligner(lexicon, listener.posteriors).align(sounds, transcript)
        labels = {}
        for speaker, alignment in alignments.items():
            tiers, confidences = alignment.tiers(), [round(word.confidence, 3) for word in alignment.words]
            phones = [phone for phone in tiers["phones"] if not is_pause(phone.label)]
            labels[speaker] = _Labels(phones, tiers["words"], confidences)
        return labels, Review.of(take.name, word_rows(alignments))

    def _tracks(self, take: Take, sound: SoundSource | None, listener: "_Listener") -> list[Tracks]:
        """The motion, and then the acoustics where there is sound."""
        motion = take.tracks if sound is None or take.has_motion else listener.tracks(sound)
        if self.derived:
            motion = derive_channels(motion, palate=take.palate())
        return [motion, measure_acoustics(sound).select(_ACOUSTICS)] if sound else [motion]

    def _read(self, take: Take, speaker: str, labels: _Labels, tracks: list[Tracks]) -> SpeakerPhones:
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
        tract = origin.tract if origin.is_estimate else None
        return SpeakerPhones(context | _context(labels), read(self.channels, self.fractions), middles, tract)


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


def _sounds(take: Take, turns: Transcript) -> dict:
    if not take.has_sound:
        return dict.fromkeys(turns)
    return sounds_of_speakers(take.file("sound"), turns, channel=take.settings.sound.channel)


def _transcript(take: Take) -> Transcript | None:
    if take.words is not None:
        return untimed(take.words)
    is_named = {role: role in take.files and role not in take.companions for role in ("labels", "transcript")}
    named = next((take.file(role) for role, holds in is_named.items() if holds), None)  # type: ignore[arg-type]
    path = named or find_transcript(take.file("sound"))
    return read_transcript(path) if path else None


def _own_labels(take: Take) -> dict[str, _Labels]:
    """By speaker; empty if the take has no tier of phones."""
    if "labels" not in take.files or (
        len(take.companions.get("labels", ())) < 2 and is_transcript(take.file("labels"))
    ):
        return {}
    tiers = take.tiers
    if name := take.settings.labels.tier:
        choose_tier(tiers, name, take.file("labels"))
    names = [name] if name else tiers_of_kind(tiers, "phones") or _unnamed_phone_tiers(tiers)
    # TIMIT keeps its words in a file of their own.
    for path in (
        companions(take.file("labels"), "labels") if take.file("labels").suffix.lower() == ".phn" else ()
    ):
        tiers = tiers | read_labels(path) if path.suffix.lower() == ".wrd" else tiers
    words = {speaker_of(name): _spoken(tiers[name]) for name in tiers_of_kind(tiers, "words")}
    labels = {}
    for name in names:
        speaker = name if speaker_of(name) in labels else speaker_of(name)
        labels[speaker] = _Labels(_spoken(tiers[name]), words.get(speaker) or words.get("", []))
    return labels if any(own.phones for own in labels.values()) else {}


def _unnamed_phone_tiers(tiers: Tiers) -> list[str]:
    """The longest tier whose labels are phones, whatever it is called."""

    def holds_phones(intervals: list[Interval]) -> bool:
        symbols = to_ipa([interval.label for interval in intervals])
        share = np.mean([symbol is not None and len(symbol) <= 3 for symbol in symbols])
        return (
            share >= _PHONE_SHARE
            and 0 < np.median([end - start for start, end, _ in intervals]) < _LONGEST_PHONE
        )

    words = tiers_of_kind(tiers, "words")
    names = [name for name in tiers if name not in words and tiers[name] and holds_phones(tiers[name])]
    return sorted(names, key=lambda name: len(tiers[name]))[-1:]


def _spoken(intervals: list[Interval]) -> list[Interval]:
    return [Interval(start, end, label.strip()) for start, end, label in intervals if not is_pause(label)]


def _context(labels: _Labels) -> dict[str, np.ndarray]:
    """Each phone's times, word and neighbours. A neighbour beyond a pause is empty."""
    starts, ends = np.array([phone[:2] for phone in labels.phones]).T
    phones = np.array([phone.label for phone in labels.phones], object)
    touching = starts[1:] - ends[:-1] < _TOUCHING
    # One more word, which is empty, is for the phones that lie in none.
    word_starts, word_ends = np.array([word[:2] for word in labels.words] + [(np.inf, -np.inf)]).T
    word = np.searchsorted(word_starts, (starts + ends) / 2, "right") - 1
    word[word_ends[word] < (starts + ends) / 2] = -1
    confidences = labels.confidences or [np.nan] * len(labels.words)
    return {
        "word": np.array([*(word.label for word in labels.words), ""], object)[word],
        "phone": phones,
        "previous": np.insert(np.where(touching, phones[:-1], ""), 0, ""),
        "next": np.append(np.where(touching, phones[1:], ""), ""),
        "start": starts.round(6),
        "end": ends.round(6),
        "duration": (ends - starts).round(6),
        "confidence": np.array([*confidences, np.nan])[word],
    }
