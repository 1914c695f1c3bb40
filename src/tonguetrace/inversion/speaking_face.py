"""Measuring the face that speaks. Among several, the default model hears which one that is."""

from typing import Any

from tonguetrace.face.measuring import FaceVideo, track_face
from tonguetrace.inversion.estimators import estimate_sound
from tonguetrace.inversion.fusion import SHOWS
from tonguetrace.io.paths import PathLike
from tonguetrace.io.sound import NoSoundError, SoundFile, SoundSource
from tonguetrace.model.file import Model, load_model
from tonguetrace.tracks import Tracks


def measure_face(video: PathLike, *, tracker: str | None = None, eye_distance: float | None = None) -> Tracks:
    """Lip and jaw measures in mm, for every frame of a video. They are NaN where the face is lost.

    `tracker` is "landmarks" or "template". By default it is the first, or the second if the face
    model cannot be had. Scale comes from the iris, or from `eye_distance`, the mm between the
    pupils. Protrusion is inferred from one view, not measured.
    """
    return track_speaker(video, tracker=tracker, eye_distance=eye_distance).measures


def track_speaker(
    video: PathLike, sound: SoundSource | None = None, *, model: Model | None = None, **options: Any
) -> FaceVideo:
    """`track_face`, going by `sound`, or else by the video's own."""

    def opening() -> Tracks | None:
        try:
            heard = estimate_sound(load_model(model).general, sound or SoundFile(video))
        except NoSoundError:
            return None
        return Tracks(heard.time, {"opening": heard.mean @ SHOWS[:, 0]})

    return track_face(video, opening=opening, **options)
