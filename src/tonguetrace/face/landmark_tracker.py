"""Lip and jaw measures from Face Mesh's landmarks, in the head's own frame, refined by colour."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np

from tonguetrace.face.following import EYE_DISTANCE, MOUTH_SIZE, Sighting
from tonguetrace.face.lip_pixels import inside_and_teeth, ramp, teeth_showing
from tonguetrace.face.mesh import FaceMesh, Region
from tonguetrace.io.video import Picture
from tonguetrace.motion.sync import moving_mean

IRIS = 11.7  # mm across, in nearly everyone
_RIGHT, _LEFT = [33, 133, 127, 234, 70], [263, 362, 356, 454, 300]
_FOREHEAD, _CHEEKS = [10, 151, 9, 109, 338], [2, 98, 327, 116, 345]
_RIGID = [*_RIGHT, *_LEFT, *_FOREHEAD, 168, 6, 116, 345]
_RIGID_RADIUS = 55.0  # mm, of those points about their mean, when the pupils are 63 mm apart
_NOSE_BASE, _CHIN = 2, [152, 175, 199]
_LIP_POINTS = [78, 308, 13, 14]  # on the inner contour: the two corners, then upper and lower
_VERMILION = [11, 72, 302, 16, 85, 315]
_STEP = 1.2  # mm for a pixel of the mouth's patch
_PATCH = (2 * MOUTH_SIZE[0], 2 * MOUTH_SIZE[1])
_MOUTH_UNDER_NOSE = 26.0
_JITTER = np.array([0.4, 0.9])  # mm by which height and width flicker when nothing moves
_COLUMNS = np.arange(_PATCH[0])
_ROWS = np.arange(_PATCH[1])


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
        height, narrowing, teeth = _refine(patch, spots, max(0.0, head[14, 1] - head[13, 1]))

        corners = points[_LIP_POINTS[:2], :2]
        corners = corners + narrowing / 2 * (corners[::-1] - corners)
        width = (head[308, 0] - head[78, 0]) * (1 - narrowing)
        distances = [height, width, head[_CHIN, 1].mean(), -head[0, 2], -head[17, 2]]
        iris = np.linalg.norm(points[[469, 474]] - points[[471, 476]], axis=1).mean() / pixels_a_mm
        pupils = np.linalg.norm(head[468] - head[473])
        in_view = all(0 <= points[13, axis] < picture.size[axis] for axis in (0, 1))
        if not in_view:
            return None
        confidence = mesh.presence * ramp(abs(axes[2, 2]), 0.4, 0.8)
        values = np.r_[
            distances, teeth, confidence, iris, pupils, corners.ravel(), points[[13, 14], :2].ravel()
        ]
        mouth = cv2.resize(patch, MOUTH_SIZE, interpolation=cv2.INTER_AREA)
        return Sighting(mesh.region, values.astype(np.float32), mouth)

    def finish(self, values: np.ndarray, eye_distance: float | None) -> tuple[np.ndarray, ...]:
        iris, pupils = np.median(values[:, 8:10], axis=0)
        # An iris of a few pixels can mislead, but not past the range of real heads.
        eye_distance = eye_distance or np.clip(pupils * IRIS / iris, 0.7 * EYE_DISTANCE, 1.15 * EYE_DISTANCE)
        distances = values[:, :5] * eye_distance / pupils
        distances[:, :2] = _steadied(distances[:, :2], _JITTER)
        distances[:, 2] -= np.percentile(distances[:, 2], 2)
        distances[:, 3:] -= np.median(distances[:, 3:], axis=0)
        return distances, values[:, 5:8], values[:, 10:].reshape(-1, 4, 2)


def _steadied(values: np.ndarray, jitter: np.ndarray) -> np.ndarray:
    """Wiener's filter: it evens out flicker, leaves larger movements alone, and delays nothing."""
    mean = moving_mean(values, 3)
    variance = moving_mean(values**2, 3) - mean**2
    return mean + (values - mean) * (1 - jitter**2 / np.maximum(variance, jitter**2))


def _head_frame(points: np.ndarray) -> tuple[np.ndarray, float]:
    """The head's axes as rows, and its size, from points that speech does not move."""
    across = (points[_LEFT] - points[_RIGHT]).sum(axis=0)
    across /= np.sqrt(across @ across)
    down = (points[_CHEEKS] - points[_FOREHEAD]).sum(axis=0)
    down -= across * (down @ across)
    down /= np.sqrt(down @ down)
    back = across[[1, 2, 0]] * down[[2, 0, 1]] - across[[2, 0, 1]] * down[[1, 2, 0]]
    return np.array([across, down, back]), float(np.sqrt(points[_RIGID].var(axis=0).sum())) / _RIGID_RADIUS


def _refine(patch: np.ndarray, spots: np.ndarray, height: float) -> tuple[float, float, tuple[float, float]]:
    """The height, the share by which the opening is narrower than the corners, and the teeth.

    The mesh leaves closed lips ajar, and draws a rounded opening as wide as the mouth.
    """
    columns, rows = spots[4:].round().astype(int).clip(0, np.array(_PATCH) - 1).T
    inside, teeth = inside_and_teeth(patch, patch[rows, columns].mean(axis=0))
    (left, _), (right, _), (middle, top), (_, bottom) = spots[:4]
    in_gap = ramp(np.minimum(_ROWS - top, bottom - _ROWS), -2.0, -1.0)
    evidence = (inside * in_gap[:, None]).max(axis=0)
    central = ramp(np.abs(_COLUMNS - middle), 6.0, 4.0)
    at_middle = float(evidence @ central / (central.sum() + 1e-6))

    sealed = 1 - ramp(at_middle, 0.25, 0.5)
    height = max(0.0, height - float((0.6 + 1.6 * sealed) * ramp(height, 8.0, 2.0)))
    between_corners = ramp(np.minimum(_COLUMNS - left, right - _COLUMNS), -0.5, 0.5)
    is_open = ramp(evidence, 0.45 * at_middle + 0.05, 0.8 * at_middle + 0.051)
    open_share = float(is_open @ between_corners / (between_corners.sum() + 1e-6))
    narrowing = max(0.0, 1 - open_share / 0.8) * float(ramp(height, 0.0, 3.0) * (1 - sealed))
    gap = teeth[max(0, round(top)) : max(0, round(bottom)) + 1] @ central / (central.sum() + 1e-6)
    return height, min(narrowing, 0.8), teeth_showing(gap if height > 1 else gap[:0])
