"""A corpus's takes as arrays on one clock, ready to learn from or to score against."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tonguetrace.acoustics.log_mel import SAMPLE_RATE
from tonguetrace.corpus.description import Corpus
from tonguetrace.corpus.take import Take
from tonguetrace.errors import TonguetraceError
from tonguetrace.face import appearance
from tonguetrace.face.columns import centred
from tonguetrace.face.measuring import FaceVideo
from tonguetrace.inversion.estimate import Estimate
from tonguetrace.inversion.estimators import estimate_sound, sound_features, stand_in_silence
from tonguetrace.inversion.windows import over_windows
from tonguetrace.io.sound import Sound, open_sound
from tonguetrace.learning.method import Method
from tonguetrace.model.file import load_model
from tonguetrace.motion import cleaning
from tonguetrace.tracks import POINTS, Tracks, coordinates, frame_times
from tonguetrace.tract.adapt import adapt_tract
from tonguetrace.tract.anatomy import PARAMETERS
from tonguetrace.tract.tongue import Tract

MAX_HOURS = 30
_LIPS_AND_JAW = ("jaw", "upper_lip", "lower_lip")
_CORNERS = ("left_lip_corner", "right_lip_corner")
# The marker sets of Kjellström and Engwall, section 3.3.
_FRONTAL = coordinates(_LIPS_AND_JAW, "z") + coordinates(_CORNERS, "y")
_MARKER_SETS = {"frontal": _FRONTAL, "depth": _FRONTAL + coordinates(_LIPS_AND_JAW + _CORNERS, "x")}


class Recording:
    """One take, whose costly parts are each made once however many methods and folds use them."""

    def __init__(self, take: Take) -> None:
        self.take = take
        self._heard: dict[str, Estimate] = {}

    @cached_property
    def motion(self) -> Tracks:
        return cleaning.low_pass(cleaning.fill_gaps(self.take.motion()), 20)

    @cached_property
    def sound(self) -> Sound:
        if "sound" in self.take.files:
            return self.take.sound().read(SAMPLE_RATE)
        return Sound(np.concatenate(stand_in_silence(self.motion.time[-1])), SAMPLE_RATE)

    @cached_property
    def video(self) -> FaceVideo:
        return self.take.video(mouths=True)

    @cached_property
    def measures(self) -> Tracks:
        from_video = (
            "face" not in self.take.files and "video" in self.take.files and len(self.video.measures.channels)
        )
        return self.video.measures if from_video else self.take.face_measures()

    @cached_property
    def markers(self) -> Tracks:
        return cleaning.low_pass(cleaning.fill_gaps(self.take.markers()), 20)

    def pixels(self) -> np.ndarray:
        assert self.video.mouths is not None
        return appearance.differences(self.video.mouths)

    def time(self, rate: float) -> np.ndarray:
        return frame_times(self.sound.duration, rate)

    def heard(self, method: Method) -> Estimate:
        """The default model's flags, and a regression's features, frame by frame."""
        if method.features not in self._heard:
            model = load_model()
            self._heard[method.features] = Estimate.concatenate(
                over_windows(
                    [self.sound.samples],
                    lambda samples, time: sound_features(model, method.features, samples, time),
                    method.frame_rate,
                )
            )
        return self._heard[method.features]

    def flags(self) -> np.ndarray:
        return estimate_sound(load_model(), open_sound(self.sound)).flags

    def face(self, face_set: str, basis: np.ndarray | None = None) -> Tracks:
        """The channels of a face set, as a model takes them. `basis` is for appearance."""
        if face_set in ("markers", *_MARKER_SETS):
            return self.markers.select(
                n for n in _MARKER_SETS.get(face_set, self.markers) if n in self.markers
            )
        if basis is None:
            return centred(self.measures)
        seen = appearance.components(self.video.measures.time, self.pixels(), basis)
        return (
            seen.with_channels(centred(self.measures).at(seen.time).channels)
            if "measures" in face_set
            else seen
        )


def recordings_of(corpus: Corpus) -> list[Recording]:
    if "motion" not in corpus.description["files"]:
        raise TonguetraceError(f"{corpus.source}: has no motion files, so there is nothing to learn or score")
    recordings, seconds = [Recording(take) for take in corpus.takes], 0.0
    for recording in recordings:
        if (seconds := seconds + recording.motion.time[-1]) > MAX_HOURS * 3600:
            raise TonguetraceError(
                f"{corpus.source}: is over the limit of {MAX_HOURS} hours; pick with --speaker"
            )
    return recordings


def with_available_inputs(method: Method, recordings: Sequence[Recording]) -> Method:
    """Narrow `use="both"` to what the corpus has, and take a mouth-only camera by its appearance."""
    take = recordings[0].take
    if "video" in take.files and take.settings["video"].get("mouth_box") and method.face_set == "measures":
        method = replace(method, face_set="appearance")
    if "sound" not in take.files and method.use == "sound":
        raise TonguetraceError(f"{take.name}: has no sound file")
    if method.use != "both":
        return method
    if "sound" not in take.files:
        return replace(method, use="face")
    has_face = take.files.keys() & {"face", "video"} or {"upper_lip", "lower_lip", "jaw"} & set(
        recordings[0].motion.points
    )
    return method if has_face or method.face_set != "measures" else replace(method, use="sound")


@dataclass(frozen=True)
class Targets:
    """What is learned: channels, and for each speaker their rest values and tract."""

    channels: list[str]
    rest: dict[str, np.ndarray]
    tracts: dict[str, Tract | None]

    @classmethod
    def of(cls, recordings: Sequence[Recording], target: str) -> "Targets":
        speakers = dict.fromkeys(recording.take.speaker for recording in recordings)
        own = {speaker: [r for r in recordings if r.take.speaker == speaker] for speaker in speakers}
        channels = [
            name for name in _sensor_channels(recordings) if all(_has(group, name) for group in own.values())
        ]
        if not any(name.startswith("tongue_") for name in channels):
            raise TonguetraceError(
                f"{recordings[0].take.name}: has no tongue sensor, "
                f"only {', '.join(recordings[0].motion.points)}; "
                "name the sensors under [motion] in the description"
            )
        pooled = {speaker: _pooled(group, channels) for speaker, group in own.items()}
        tracts = {
            speaker: _tract(pooled[speaker], group[0], needed=target == "parameters")
            for speaker, group in own.items()
        }
        if target == "parameters":
            return cls(list(PARAMETERS), {speaker: np.zeros(len(PARAMETERS)) for speaker in own}, tracts)
        return cls(
            channels,
            {speaker: np.nanmean(tracks.array(), axis=0) for speaker, tracks in pooled.items()},
            tracts,
        )

    def movement(self, recording: Recording, rate: float) -> np.ndarray:
        """Frames × channels, from the speaker's rest. NaN where a sensor is missing."""
        motion, speaker = recording.motion.at(recording.time(rate)), recording.take.speaker
        if (tract := self.tracts[speaker]) and self.channels == list(PARAMETERS):
            return tract.fit(motion)
        return columns(motion, self.channels) - self.rest[speaker]


def columns(tracks: Tracks, names: Sequence[str]) -> np.ndarray:
    """Frames × names, with NaN for a channel that these tracks lack."""
    lacking = np.full(len(tracks), np.nan)
    return np.array([tracks.channels.get(name, lacking) for name in names]).reshape(len(names), len(tracks)).T


def _sensor_channels(recordings: Sequence[Recording]) -> list[str]:
    points = dict.fromkeys(point for recording in recordings for point in recording.motion.points)
    extra = [point for point in points if point.startswith("tongue_") and point not in POINTS]
    return coordinates([point for point in POINTS if point in points] + extra)


def _has(recordings: Sequence[Recording], name: str) -> bool:
    return any(name in r.motion and np.isfinite(r.motion[name]).any() for r in recordings)


def _pooled(recordings: Sequence[Recording], channels: list[str]) -> Tracks:
    values = np.vstack(
        [columns(r.motion.at(frame_times(r.motion.time[-1], 25)), channels) for r in recordings]
    )
    return Tracks.from_array(np.arange(len(values)) / 25, values, channels, "mm").noting(
        source=recordings[0].take.speaker
    )


def _tract(pooled: Tracks, recording: Recording, *, needed: bool) -> Tract | None:
    palate = recording.take.palate()
    try:
        return adapt_tract(pooled, palate)
    except TonguetraceError:
        # One tongue sensor, or points that are not in mm, can be learned but not drawn.
        if needed or palate is not None:
            raise
        return None


@dataclass(frozen=True)
class FaceInputs:
    """Which face channels a model takes, as learned from its training takes alone."""

    face_set: str
    names: list[str]
    basis: np.ndarray | None = None

    @classmethod
    def of(cls, recordings: Sequence[Recording], method: Method) -> "FaceInputs":
        if method.use == "sound":
            return cls(method.face_set, [])
        basis = None
        if "appearance" in method.face_set:
            step = 1 + sum(len(r.video.measures) for r in recordings) // 3000
            basis = appearance.learn_basis(
                np.vstack([r.pixels()[::step] for r in recordings]), method.components
            )
        faces = [
            recording.face(method.face_set, basis) for recording in recordings[:: 1 + len(recordings) // 20]
        ]
        names = [n for n in faces[0] if np.mean([n in f and np.isfinite(f[n]).any() for f in faces]) > 0.7]
        if not names:
            raise TonguetraceError(
                f"{recordings[0].take.name}: has nothing of the face set {method.face_set}"
            )
        return cls(method.face_set, names, basis)

    def values(self, recording: Recording, rate: float) -> np.ndarray:
        time = recording.time(rate)
        if not self.names:
            return np.zeros((len(time), 0))
        return columns(recording.face(self.face_set, self.basis).at(time), self.names)
