"""Measuring the face that speaks. Among several, a model hears which one that is."""

from tonguetrace.errors import TonguetraceError
from tonguetrace.face.appearance import KINDS, with_own_components
from tonguetrace.face.measuring import Box, FaceVideo, track_face
from tonguetrace.inversion.estimators import estimate_sound
from tonguetrace.inversion.fusion import SHOWS
from tonguetrace.io.paths import PathLike
from tonguetrace.io.sound import NoSoundError, SeveralSpeakersError, SoundSource, open_sound
from tonguetrace.io.writing import claim
from tonguetrace.model.file import Model, load_model
from tonguetrace.tracks import Progress, Tracks


def measure_face(
    video: PathLike,
    *,
    tracker: str | None = None,
    eye_distance: float | None = None,
    mouth_box: Box | None = None,
    appearance: str | None = None,
    draw: PathLike | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> Tracks:
    """Lip and jaw measures in mm, for every frame of a video. They are NaN where the face is lost.

    `tracker` is "landmarks" or "template". By default it is the first, or the second if the face
    model cannot be had. Scale comes from the iris, or from `eye_distance`, the mm between the
    pupils. Protrusion is inferred from one view, not measured.

    `appearance`, "principal" or "independent", adds 50 components of this video's mouth. For a camera
    that shows only the mouth, `mouth_box` (left, top, width, height) gives just those. `draw` names
    an MP4 that shows the tracking, and `force` lets it replace a file that is not ours.

    >>> face = measure_face("clip.mp4")
    >>> closed = face.time[face["mouth_height"] == 0]
    """
    if appearance not in (None, *KINDS):
        raise TonguetraceError(f"the appearance is {' or '.join(KINDS)}, not {appearance!r}")
    if draw and mouth_box:
        raise TonguetraceError("--draw shows the tracking of a whole face, so it cannot go with --mouth-box")
    drawing = claim(draw, suffixes=[".mp4"], inputs=[video], force=force, command="face") if draw else None
    face = track_speaker(
        video,
        tracker=tracker,
        eye_distance=eye_distance,
        mouth_box=mouth_box,
        mouths=appearance is not None,
        progress=progress,
    )
    if drawing:
        from tonguetrace.face.drawing import draw_tracking

        draw_tracking(video, face, drawing)
    if face.mouths is None:
        return face.measures
    return with_own_components(face.measures, face.mouths, appearance or "principal")


def track_speaker(
    video: PathLike,
    sound: SoundSource | None = None,
    *,
    model: Model | None = None,
    tracker: str | None = None,
    eye_distance: float | None = None,
    mouth_box: Box | None = None,
    mouths: bool = False,
    progress: Progress | None = None,
) -> FaceVideo:
    """`track_face`, going by `sound`, or else by the video's own."""

    def opening() -> Tracks | None:
        try:
            heard = estimate_sound(load_model(model).general, sound or open_sound(video))
        except (NoSoundError, SeveralSpeakersError):
            return None
        return Tracks(heard.time, {"opening": heard.mean @ SHOWS[:, 0]})

    return track_face(
        video,
        tracker=tracker,
        eye_distance=eye_distance,
        mouth_box=mouth_box,
        mouths=mouths,
        opening=opening,
        progress=progress,
    )
