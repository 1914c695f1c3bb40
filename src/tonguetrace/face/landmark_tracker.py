"""Lip and jaw measures from Face Mesh's landmarks, in the head's own frame, refined by colour."""

from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from tonguetrace.face.alike_frames import mean_of_alike, thumbnail
from tonguetrace.face.following import EYE_DISTANCE, MOUTH_SIZE, Sighting
from tonguetrace.face.general_appearance import general_components, pixel_features
from tonguetrace.face.lip_opening import mouth_height, mouth_width, pixels_agree
from tonguetrace.face.lip_pixels import inside_and_teeth, ramp, teeth_showing
from tonguetrace.face.mesh import FaceMesh, Region
from tonguetrace.io.video import Picture

IRIS = 11.7  # mm across, in nearly everyone
# Numbers of Face Mesh's landmarks.
_RIGHT, _LEFT = [33, 133, 127, 234, 70], [263, 362, 356, 454, 300]
_FOREHEAD, _CHEEKS = [10, 151, 9, 109, 338], [2, 98, 327, 116, 345]
_RIGID = [*_RIGHT, *_LEFT, *_FOREHEAD, 168, 6, 116, 345]
_RIGID_RADIUS = 55.0  # mm, of those points about their mean, when the pupils are 63 mm apart
_NOSE_BASE, _CHIN = 2, [152, 175, 199]
_LIP_POINTS = [78, 308, 13, 14]  # on the inner contour: the two corners, then upper and lower
_OUTER_UPPER, _OUTER_LOWER = 0, 17
_PUPILS, _IRIS_EDGES = [468, 473], np.array([[469, 474], [471, 476]])
_VERMILION = [11, 72, 302, 16, 85, 315]
_STEP = 1.2  # mm for a pixel of the mouth's patch
_PATCH = (2 * MOUTH_SIZE[0], 2 * MOUTH_SIZE[1])
_MOUTH_UNDER_NOSE = 26.0  # mm
_TEETH_SHOW_FROM = 2.0  # mm of gap
_COLUMNS, _ROWS = np.arange(_PATCH[0]), np.arange(_PATCH[1])
# Where confidence runs from 0 to 1: the cosine of the head's turn, and the picture's pixels for a mm.
_FACING, _RESOLUTION = (0.4, 0.8), (0.15, 0.45)


class _Frame(NamedTuple):
    """What `follow` keeps of a frame, in the mm of a head of average size; or of many, as columns."""

    mesh_gap: Any
    seen_gap: Any
    width: Any
    chin: Any
    upper_protrusion: Any
    lower_protrusion: Any
    upper_teeth: Any
    lower_teeth: Any
    confidence: Any
    iris: Any
    pupils: Any


class LandmarkTracker:
    lag = 4

    def __init__(self, model: Path) -> None:
        self.mesh = FaceMesh(model)

    def detect(self, picture: Picture) -> list[Region]:
        return self.mesh.detect(picture)

    def follow(self, picture: Picture, region: Region, state: Any = None) -> Sighting | None:
        if (mesh := self.mesh.locate(picture, region)) is None:
            return None
        points = mesh.points
        axes, pixels_a_mm = _head_frame(points)
        head = (points - points[_NOSE_BASE]) @ axes.T / pixels_a_mm  # across, down, back
        # The patch lies in the plane of the face, at the depth of the lips.
        corner = np.array([-_PATCH[0] / 2, _MOUTH_UNDER_NOSE / _STEP - _PATCH[1] / 2]) * _STEP
        origin = points[_NOSE_BASE] + pixels_a_mm * np.append(corner, head[_LIP_POINTS, 2].mean()) @ axes
        transform = np.column_stack([axes[:2, :2].T * pixels_a_mm * _STEP, origin[:2]])
        patch = picture.sample(transform, _PATCH)
        spots = (points[_LIP_POINTS + _VERMILION, :2] - origin[:2]) @ np.linalg.inv(transform[:, :2]).T
        if not all(0 <= x < picture.size[0] and 0 <= y < picture.size[1] for x, y in points[_LIP_POINTS, :2]):
            return None
        seen_rows, teeth = _gap_in_pixels(patch, spots)
        right, left, upper, lower = head[_LIP_POINTS]
        frame = _Frame(
            mesh_gap=lower[1] - upper[1],
            seen_gap=seen_rows * _STEP,
            width=left[0] - right[0],
            chin=head[_CHIN, 1].mean(),
            upper_protrusion=-head[_OUTER_UPPER, 2],
            lower_protrusion=-head[_OUTER_LOWER, 2],
            upper_teeth=teeth[0],
            lower_teeth=teeth[1],
            confidence=mesh.presence * ramp(abs(axes[2, 2]), *_FACING) * ramp(pixels_a_mm, *_RESOLUTION),
            iris=np.linalg.norm(np.subtract(*points[_IRIS_EDGES]), axis=1).mean() / pixels_a_mm,
            pupils=np.linalg.norm(np.subtract(*head[_PUPILS])),
        )
        mouth = cv2.resize(patch, MOUTH_SIZE, interpolation=cv2.INTER_AREA)
        features = pixel_features(mouth[None])
        values = np.concatenate([frame, points[_LIP_POINTS, :2].ravel(), thumbnail(features)])
        appearance = general_components(features)[0]
        return Sighting(mesh.region, values.astype(np.float32), mouth, appearance=appearance)

    def finish(self, values: np.ndarray, eye_distance: float | None) -> tuple[np.ndarray, ...]:
        columns, lips, thumbnails = np.split(
            values, np.cumsum([len(_Frame._fields), 2 * len(_LIP_POINTS)]), 1
        )
        frames = _Frame(*columns.T)
        of_lips = np.column_stack([frames.mesh_gap, frames.seen_gap, frames.width])
        mesh_gap, seen_gap, width = mean_of_alike(of_lips, thumbnails).T
        iris, pupils = np.median(frames.iris), np.median(frames.pupils)
        # An iris of a few pixels can mislead, but not past the range of real heads.
        eye_distance = eye_distance or np.clip(pupils * IRIS / iris, 0.7 * EYE_DISTANCE, 1.15 * EYE_DISTANCE)
        distances = [
            mouth_height(mesh_gap, seen_gap),
            mouth_width(width),
            frames.chin - np.percentile(frames.chin, 2),
            frames.upper_protrusion - np.median(frames.upper_protrusion),
            frames.lower_protrusion - np.median(frames.lower_protrusion),
        ]
        confidence = frames.confidence * (1 + pixels_agree(frames.mesh_gap, frames.seen_gap)) / 2
        shares = np.column_stack([frames.upper_teeth, frames.lower_teeth, confidence])
        return np.column_stack(distances) * eye_distance / pupils, shares, lips.reshape(-1, 4, 2)


def _head_frame(points: np.ndarray) -> tuple[np.ndarray, float]:
    """The head's axes as rows, and its size, from points that speech does not move."""
    across = (points[_LEFT] - points[_RIGHT]).sum(axis=0)
    across /= np.sqrt(across @ across)
    down = (points[_CHEEKS] - points[_FOREHEAD]).sum(axis=0)
    down -= across * (down @ across)
    down /= np.sqrt(down @ down)
    back = across[[1, 2, 0]] * down[[2, 0, 1]] - across[[2, 0, 1]] * down[[1, 2, 0]]
    return np.array([across, down, back]), float(np.sqrt(points[_RIGID].var(axis=0).sum())) / _RIGID_RADIUS


def _gap_in_pixels(patch: np.ndarray, spots: np.ndarray) -> tuple[float, tuple[float, float]]:
    """How many rows at the mouth's middle are unlike lip, and how much the upper and lower teeth show.

    The rows are a sum with no threshold, so it hardly matters where exactly the mesh put the lips.
    """
    columns, rows = spots[len(_LIP_POINTS) :].astype(np.float32).T
    lip = cv2.remap(patch, columns[None], rows[None], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    inside, teeth = inside_and_teeth(patch, lip[0].mean(axis=0))
    (middle, top), (_, bottom) = spots[2:4]
    near_the_gap = ramp(np.minimum(_ROWS - top, bottom - _ROWS), -3.0, -2.0)
    central = ramp(np.abs(_COLUMNS - middle), 5.5, 3.5)
    central /= central.sum() + 1e-6
    between_lips = teeth[max(0, round(top)) : max(0, round(bottom)) + 1] @ central
    is_open = (bottom - top) * _STEP > _TEETH_SHOW_FROM
    return float(near_the_gap @ inside @ central), teeth_showing(between_lips) if is_open else (0.0, 0.0)
