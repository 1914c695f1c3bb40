"""From a video to the measures of the face that speaks."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.face.columns import APPEARANCE, face_tracks
from tonguetrace.face.following import MOUTH_SIZE, Face, Tracker, follow_faces
from tonguetrace.face.mesh_model import NoFaceModelError, face_model
from tonguetrace.io.media import media_duration
from tonguetrace.io.paths import PathLike
from tonguetrace.io.video import Picture, read_pictures
from tonguetrace.motion.sync import lagged_correlation
from tonguetrace.tracks import Origin, Progress, Tracks

Box = tuple[int, int, int, int]
# How the speaker's mouth should open and close, going by the sound. Asked only among several faces.
Opening = Callable[[], Tracks | None]
_PASSER_BY = 0.2  # a face seen for less than this share of the longest one's frames is not the speaker's
_SMALLEST_BOX = 8  # pixels
_GREATEST_LAG = 0.12  # seconds by which a mouth may be out of step with its sound, when choosing a face


class NoFaceError(TonguetraceError):
    """The picture shows no face."""


@dataclass(frozen=True)
class FaceVideo:
    measures: Tracks
    lips: np.ndarray  # frames × (two corners, upper, lower) × (x, y) in pixels
    mouths: np.ndarray | None  # frames × 23 × 33 × RGB, black where the face is lost


def open_tracker(name: str | None) -> tuple[Tracker, dict[str, Any]]:
    """The tracker, and what provenance should say of it."""
    if name not in (None, "landmarks", "template"):
        raise TonguetraceError(f"the tracker is landmarks or template, not {name!r}")
    facts: dict[str, Any] = {"tracker": "template"}
    if name != "template":
        from tonguetrace.face.landmark_tracker import LandmarkTracker

        try:
            return LandmarkTracker(face_model()), {"tracker": "landmarks"}
        except NoFaceModelError as error:
            if name:
                raise
            notices.warning(f"{error}; using the template tracker")
            facts["tracker_reason"] = str(error)
    from tonguetrace.face.template_tracker import TemplateTracker

    return TemplateTracker(), facts


def track_face(
    video: PathLike,
    *,
    tracker: str | None = None,
    eye_distance: float | None = None,
    mouth_box: Box | None = None,
    mouths: bool = False,
    part: Callable[[Picture], Picture] | None = None,
    opening: Opening | None = None,
    progress: Progress | None = None,
) -> FaceVideo:
    """Measures, lip points and, if asked for, stabilised `mouths`. `part` crops each picture."""
    pictures = _watched(read_pictures(video), media_duration(video) if progress else None, progress)
    pictures = map(part, pictures) if part else pictures
    if mouth_box:
        return _fixed_mouth(video, pictures, mouth_box)
    follower, facts = open_tracker(tracker)
    time, faces = follow_faces(pictures, follower, keep_mouths=mouths)
    if not faces:
        raise NoFaceError(
            f"{video}: no face was found. A camera that shows only the mouth needs --mouth-box, "
            "and a model trained on its appearance"
        )
    longest = max(len(face.frames) for face in faces)
    faces = [face for face in faces if len(face.frames) >= _PASSER_BY * longest]
    found = [_collect(face, time, follower, eye_distance) for face in faces]
    best = found[0]
    if len(found) > 1:
        heard = opening() if opening else None
        best = max(found, key=lambda face: _speaking(face.measures, heard))
    own_scale = "iris" if facts["tracker"] == "landmarks" else "assumed"
    scale = "eye distance" if eye_distance else own_scale
    facts |= {"source": str(video), "faces": len(found), "scale": scale, "protrusion": "inferred"}
    return replace(
        best, measures=best.measures.noting(**facts).with_origin(face_input="camera", source=str(video))
    )


def _watched(
    pictures: Iterable[Picture], duration: float | None, progress: Progress | None
) -> Iterator[Picture]:
    for picture in pictures:
        if progress and duration:
            progress(picture.time / duration)
        yield picture


def _collect(face: Face, time: np.ndarray, tracker: Tracker, eye_distance: float | None) -> FaceVideo:
    def in_every_frame(values: np.ndarray, unseen: float) -> np.ndarray:
        whole = np.full((len(time), *values.shape[1:]), unseen, values.dtype)
        whole[face.frames] = values
        return whole

    distances, shares, lips = (
        in_every_frame(v, np.nan) for v in tracker.finish(np.array(face.values), eye_distance)
    )
    mouths = None if face.mouths[0] is None else in_every_frame(np.array(face.mouths), 0)
    measures = face_tracks(time, distances, shares)
    if face.appearances[0] is not None:
        appearance = in_every_frame(np.array(face.appearances), np.nan)
        measures = measures.with_channels(dict(zip(APPEARANCE, appearance.T, strict=True)))
    return FaceVideo(measures, lips, mouths)


def _fixed_mouth(video: PathLike, pictures: Iterable[Picture], box: Box) -> FaceVideo:
    import cv2

    left, top, width, height = box
    times, mouths = [], []
    for picture in pictures:
        is_inside = 0 <= left <= picture.size[0] - width and 0 <= top <= picture.size[1] - height
        if not is_inside or min(width, height) < _SMALLEST_BOX:
            raise TonguetraceError(
                f"{video}: the mouth box does not fit its {'×'.join(map(str, picture.size))} pixels"
            )
        times.append(picture.time)
        mouths.append(cv2.resize(picture.part(*box).whole(), MOUTH_SIZE, interpolation=cv2.INTER_AREA))
    facts = {"source": str(video), "tracker": "mouth box"}
    measures = Tracks(np.array(times), {}, {}, facts, Origin(face_input="camera", source=str(video)))
    return FaceVideo(measures, np.full((len(times), 4, 2), np.nan), np.array(mouths))


def _speaking(measures: Tracks, heard: Tracks | None) -> float:
    """A mouth speaks if it moves much, and, where there is sound, in step with it."""
    movement = float(np.nansum(np.abs(np.diff(measures["mouth_height"]))))
    if heard is None or not heard["opening"].std() > 1e-6:
        return movement
    pair = heard.array(), measures.at(heard.time).array(["mouth_height"])
    in_step = max(0.0, lagged_correlation([pair], heard.rate, _GREATEST_LAG)[1].max())
    # Being in step decides. Movement only tells apart faces that are equally so, or not at all.
    return movement**0.25 * (0.05 + in_step)
