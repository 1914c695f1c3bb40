"""The face that a model takes: from a table, from sensors, or by tracking a video."""

from dataclasses import dataclass

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.face import appearance
from tonguetrace.face.columns import DISTANCES, as_measures
from tonguetrace.face.measuring import Box, NoFaceError
from tonguetrace.inversion.speaking_face import track_speaker
from tonguetrace.io.loading import load_tracks
from tonguetrace.io.paths import PathLike
from tonguetrace.io.sound import SoundSource
from tonguetrace.model.file import Model
from tonguetrace.motion.plausibility import anatomy_fault
from tonguetrace.motion.sensors import with_standard_names
from tonguetrace.tracks import Progress, Tracks, coordinates

_MARKER_SETS = ("markers", "frontal", "depth")
# In mm. An adult's mouth is about 50 wide and opens about 50 at most, so these leave room for any speaker.
_WIDTHS, _LARGEST_MOVEMENT = (15.0, 110.0), 55.0


@dataclass(frozen=True)
class FaceSource:
    """`invert`'s options that say where the face is to come from."""

    face: Tracks | PathLike | None
    video: PathLike | None
    tracker: str | None
    mouth_box: Box | None
    progress: Progress | None

    @property
    def path(self) -> str | None:
        if isinstance(self.face, Tracks):
            return self.face.origin.source
        return str(self.video if self.face is None else self.face)

    @property
    def name(self) -> str:
        return self.path or "face"

    def read(self, model: Model, general: Model, sound: SoundSource | None) -> Tracks:
        """The channels of `model`'s face set. `general` hears which of several faces speaks."""
        inputs = model.card.inputs
        if not model.fusion and not inputs.face:
            raise NoFaceError(f"the model {model.card.name} was trained without a face")
        face = self._tracked(model, general, sound) if self.face is None else self._given(self.face, model)
        wanted = inputs.face or DISTANCES
        if not any(name in face and np.isfinite(face[name]).any() for name in wanted):
            raise NoFaceError(f"{self.name}: has no values of {', '.join(wanted[:6])}")
        return face

    def _given(self, face: Tracks | PathLike, model: Model) -> Tracks:
        given = face if isinstance(face, Tracks) else load_tracks(face).with_origin(source=self.path)
        if fault := _impossible_face(given):
            raise TonguetraceError(f"{self.name}: {fault}")
        return (
            with_standard_names(given) if model.card.inputs.face_set in _MARKER_SETS else as_measures(given)
        )

    def _tracked(self, model: Model, general: Model, sound: SoundSource | None) -> Tracks:
        assert self.video is not None
        basis = model.appearance
        if self.mouth_box and basis is None:
            raise TonguetraceError(
                "--mouth-box needs a model trained on the mouth's appearance; see docs/video.md"
            )
        if model.card.inputs.face_set in _MARKER_SETS:
            raise NoFaceError(f"the model {model.card.name} takes markers, with --face, and not video")
        seen = track_speaker(
            self.video,
            sound,
            model=general,
            mouths=basis is not None,
            tracker=self.tracker,
            mouth_box=self.mouth_box,
            progress=self.progress,
        )
        if basis is None or seen.mouths is None:
            return seen.measures
        components = appearance.components(seen.measures.time, appearance.differences(seen.mouths), basis)
        return seen.measures.with_channels(components.channels)


def _impossible_face(given: Tracks) -> str | None:
    """Why these cannot be a mouth in millimetres, or None if they can."""
    distances = [name for name in given if name.lower().replace(" ", "_") in DISTANCES]
    for name in distances or coordinates(given.points):
        if given.units.get(name, "mm") != "mm":
            return f"{name} is in {given.units[name]}; convert it to mm"
    if distances:
        return _impossible_measures(as_measures(given))
    return anatomy_fault(with_standard_names(given))


def _impossible_measures(measures: Tracks) -> str | None:
    """An offset in a measure is no fault."""
    for name in DISTANCES:
        if name not in measures or not len(values := measures[name][np.isfinite(measures[name])]):
            continue
        low, usual, high = np.percentile(values, [2, 50, 98])
        # A width about zero has had its mean removed.
        is_absolute_width = name == "mouth_width" and low > 0
        if is_absolute_width and not _WIDTHS[0] <= usual <= _WIDTHS[1]:
            fault = f"mouth_width is about {usual:.3g} mm"
        elif high - low > _LARGEST_MOVEMENT:
            fault = f"{name} moves by {high - low:.3g} mm"
        else:
            continue
        return f"{fault}, as in no mouth; convert pixels to mm, or put the unit in the header: {name} (cm)"
    return None
