"""What a model learns from: features of a take's sound, and channels of its face."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tonguetrace.corpus.take import Take
from tonguetrace.errors import TonguetraceError
from tonguetrace.face import appearance
from tonguetrace.face.columns import centred
from tonguetrace.inversion.estimate import FLAGS, Estimate
from tonguetrace.inversion.estimators import sound_features
from tonguetrace.inversion.windows import over_windows
from tonguetrace.learning.method import Method
from tonguetrace.learning.takes import samples_of, times_of
from tonguetrace.learning.targets import columns
from tonguetrace.model.file import Model
from tonguetrace.tracks import Tracks, coordinates

_LIPS_AND_JAW = ("jaw", "upper_lip", "lower_lip")
_CORNERS = ("left_lip_corner", "right_lip_corner")
# The marker sets of Kjellström and Engwall, section 3.3.
_FRONTAL = coordinates(_LIPS_AND_JAW, "z") + coordinates(_CORNERS, "y")
_MARKER_SETS = {"frontal": _FRONTAL, "depth": _FRONTAL + coordinates(_LIPS_AND_JAW + _CORNERS, "x")}
_APPEARANCE_FRAMES = 3000  # that teach the mouth's components; the paper has 472
# A face channel is used if this share of a sample of the takes has it. The others' frames go by sound.
_USUALLY, _TAKES_SAMPLED = 0.7, 20


def with_available_inputs(method: Method, take: Take) -> Method:
    """Narrow `use="both"` to what a corpus's take has, and take a mouth-only camera by its appearance."""
    if "video" in take.files and take.settings.video.mouth_box and method.face_set == "measures":
        method = replace(method, face_set="appearance")
    if method.use == "sound" and not take.has_sound:
        raise TonguetraceError(f"{take.name}: has no sound, so go by the face, with --use face")
    if method.use == "both" and not take.has_sound:
        return replace(method, use="face")
    if method.use == "both" and method.face_set == "measures" and not _has_face(take):
        return replace(method, use="sound")
    return method


def features_of(take: Take, base: Model, kind: str, rate: float) -> Estimate:
    """The base model's flags, with a regression's input as `features`. They are made once a take."""
    if not take.has_sound:
        time = times_of(take, rate)
        nothing = np.zeros((len(time), 0), np.float32)
        return Estimate(time, nothing, nothing, np.zeros((len(time), len(FLAGS))), features=nothing)
    stretches = over_windows([samples_of(take)], partial(sound_features, base, kind), rate)
    return take.kept((base, kind, rate), lambda: Estimate.concatenate(stretches))


def face_measures_of(take: Take) -> Tracks:
    if "video" in take.files and "face" not in take.files:
        take.video(mouths=True)  # so that the video is tracked once, whichever face sets follow
    return take.kept("face measures", take.face_measures)


@dataclass(frozen=True)
class FaceInputs:
    """Which face channels a model takes, as learned from its training takes alone."""

    face_set: str
    names: tuple[str, ...]
    basis: np.ndarray | None = None  # of the mouth's appearance

    @classmethod
    def of(cls, takes: Sequence[Take], method: Method) -> "FaceInputs":
        if method.use == "sound":
            return cls(method.face_set, ())
        basis = _appearance_basis(takes, method.components) if "appearance" in method.face_set else None
        faces = [_face(take, method.face_set, basis) for take in takes[:: 1 + len(takes) // _TAKES_SAMPLED]]
        names = tuple(
            name
            for name in faces[0]
            if np.mean([name in face and np.isfinite(face[name]).any() for face in faces]) > _USUALLY
        )
        if not names:
            raise TonguetraceError(f"{takes[0].name}: has nothing of the face set {method.face_set}")
        return cls(method.face_set, names, basis)

    def values(self, take: Take, rate: float) -> np.ndarray:
        """Frames × names, and NaN where the face does not show one."""
        time = times_of(take, rate)
        if not self.names:
            return np.zeros((len(time), 0))
        return columns(_face(take, self.face_set, self.basis).at(time), self.names)


def _has_face(take: Take) -> bool:
    return bool(take.files.keys() & {"face", "video"} or set(_LIPS_AND_JAW) & set(take.clean_motion.points))


def _face(take: Take, face_set: str, basis: np.ndarray | None) -> Tracks:
    if face_set == "markers":
        return take.clean_markers
    if face_set in _MARKER_SETS:
        return take.clean_markers.select(n for n in _MARKER_SETS[face_set] if n in take.clean_markers)
    if basis is None:
        return centred(face_measures_of(take))
    components = appearance.components(take.video(mouths=True).measures.time, _mouth_pixels(take), basis)
    if face_set == "appearance":
        return components
    return components.with_channels(centred(face_measures_of(take)).at(components.time).channels)


def _mouth_pixels(take: Take) -> np.ndarray:
    mouths = take.video(mouths=True).mouths
    assert mouths is not None
    return appearance.differences(mouths)


def _appearance_basis(takes: Sequence[Take], kind: str) -> np.ndarray:
    step = 1 + sum(len(take.video(mouths=True).measures) for take in takes) // _APPEARANCE_FRAMES
    return appearance.learn_basis(np.vstack([_mouth_pixels(take)[::step] for take in takes]), kind)
