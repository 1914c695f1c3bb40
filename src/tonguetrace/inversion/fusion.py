"""A face on an estimate's clock, and how the lips and jaw then follow what is seen of them.

The tongue's correction comes first, in face_network.py. The constants here are settings of this
project, and `benchmarks/face.py` scores them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from tonguetrace.face.columns import DISTANCES
from tonguetrace.inversion.estimate import Estimate
from tonguetrace.motion.means import less_mean
from tonguetrace.motion.sync import moving_mean
from tonguetrace.tracks import CHANNELS, FaceInput
from tonguetrace.tract import anatomy

HEIGHT, WIDTH, JAW_DROP, UPPER_PROTRUSION, LOWER_PROTRUSION = range(len(DISTANCES))
_JAW_Z, _UPPER_X, _UPPER_Z, _LOWER_X, _LOWER_Z = (
    CHANNELS.index(name) for name in ("jaw_z", "upper_lip_x", "upper_lip_z", "lower_lip_x", "lower_lip_z")
)

# Channels × `DISTANCES`: how each measure follows from the points. Lips narrow as they protrude.
SHOWS = np.zeros((len(CHANNELS), len(DISTANCES)))
SHOWS[[_UPPER_Z, _LOWER_Z], HEIGHT] = 1, -1
SHOWS[[_UPPER_X, _LOWER_X], WIDTH] = -1, -1
SHOWS[[_JAW_Z, _UPPER_X, _LOWER_X], [JAW_DROP, UPPER_PROTRUSION, LOWER_PROTRUSION]] = -1, 1, 1

# `DISTANCES` × channels: how far each point goes to meet what is seen of it. The opening is seen best
# and is met almost fully, three parts by the lower lip, which rides on the jaw, to one by the upper.
_FOLLOWS = np.zeros((len(DISTANCES), len(CHANNELS)))
_FOLLOWS[HEIGHT, [_UPPER_Z, _LOWER_Z]] = 0.24, -0.72
_FOLLOWS[[JAW_DROP, UPPER_PROTRUSION, LOWER_PROTRUSION], [_JAW_Z, _UPPER_X, _LOWER_X]] = -0.7, 0.7, 0.7
_JAW_PER_HEIGHT = -0.3  # where the jaw itself is not seen
_SETTLED = 0.85  # share of a point's error variance that following fully would remove
_OFFSET_MEMORY = 250  # frames: a sentence or two

_APERTURE_AT_REST = anatomy.REST["upper_lip"][1] - anatomy.REST["lower_lip"][1] - anatomy.CLOSED_LIPS
_LEAST_MOVEMENT = 4.0  # mm of mouth height; with less, the narrowest frames need not be closures
_FEWEST_CLOSED = 0.03  # share of frames at one least height, for that to be a camera's zero
_PRESSED = 0.2  # mm by which closed lips overlap, so that rounding leaves no slit


@dataclass(frozen=True)
class SeenFace:
    """A face on an estimate's clock."""

    distances: np.ndarray  # frames × `DISTANCES` in mm, and NaN where not seen
    weight: np.ndarray  # the confidence, and 0 where the face is lost
    face_input: FaceInput
    appearance: np.ndarray | None = None  # frames × `APPEARANCE`, and NaN where not seen

    @classmethod
    def concatenate(cls, faces: Sequence["SeenFace"]) -> "SeenFace":
        """As one face of the last one's kind, with only the `usable` distances of each."""
        distances, weight = np.vstack([face.usable for face in faces]), np.hstack([f.weight for f in faces])
        return cls(distances, weight, faces[-1].face_input)

    def __getitem__(self, frames: slice | list[int]) -> "SeenFace":
        appearance = None if self.appearance is None else self.appearance[frames]
        return SeenFace(self.distances[frames], self.weight[frames], self.face_input, appearance)

    @cached_property
    def usable(self) -> np.ndarray:
        """The distances, less one camera's guess of protrusion, which adds nothing to its width."""
        distances = self.distances.astype(float)
        if self.face_input == "camera":
            distances[:, [UPPER_PROTRUSION, LOWER_PROTRUSION]] = np.nan
        return distances


class Context(Protocol):
    """What a frame takes from other frames. A file has them all, and a stream only the past."""

    def residuals(self, estimate: Estimate, face: SeenFace) -> np.ndarray:
        """What the face shows less what the estimate expected it to, without their constant offset."""

    def aperture(self, fused: Estimate, face: SeenFace) -> Estimate:
        """Put back what removing the offset lost: where the lips are closed."""


def follow_lips(estimate: Estimate, corrected: Estimate, face: SeenFace, context: Context) -> Estimate:
    """Lips and jaw are in plain sight, so from `corrected` they go most of the rest of the way."""
    residuals = context.residuals(estimate, face)
    seen = np.isfinite(residuals) * face.weight[:, None]
    left = np.nan_to_num(residuals - (corrected.mean - estimate.mean) @ SHOWS) * seen
    mean = corrected.mean + left @ _FOLLOWS
    mean[:, _JAW_Z] += _JAW_PER_HEIGHT * left[:, HEIGHT] * (seen[:, JAW_DROP] == 0)
    spread = corrected.spread * np.sqrt(1 - _SETTLED * (seen @ np.abs(_FOLLOWS)).clip(max=1))
    return context.aperture(
        replace(corrected, mean=mean.astype(np.float32), spread=spread.astype(np.float32)), face
    )


@dataclass(frozen=True)
class WholeTake:
    """The `Context` of a file. Models in format 1 treat a camera's mouth height as they do sensors'."""

    camera_sees_the_gap: bool = True

    def residuals(self, estimate: Estimate, face: SeenFace) -> np.ndarray:
        return less_mean(face.usable - estimate.mean @ SHOWS)

    def aperture(self, fused: Estimate, face: SeenFace) -> Estimate:
        height = face.distances[:, HEIGHT]
        known = height[np.isfinite(height)]
        opens_and_closes = len(known) >= 10 and np.ptp(np.percentile(known, [3, 97])) >= _LEAST_MOVEMENT
        if self.camera_sees_the_gap and face.face_input != "sensors":
            # Closed lips all have one height, which an offset in the column may have moved from 0.
            has_zero = opens_and_closes and np.mean(known < known.min() + 0.01) >= _FEWEST_CLOSED
            return _with_gap(fused, height - known.min() if has_zero else height, face.weight)
        if not opens_and_closes:
            return fused
        # Sensors have no zero, so the lips are taken to meet in the narrowest twentieth of the take.
        gap = np.median(_aperture(fused)[height <= np.percentile(known, 5)]) + _PRESSED
        mean = fused.mean.copy()
        mean[:, _LOWER_Z] += gap * np.nan_to_num(moving_mean(face.weight, 5))
        return replace(fused, mean=mean)


class SoFar:
    """The `Context` of a stream, in running means. It takes one frame at a time."""

    def __init__(self) -> None:
        self._offset, self._counts = np.zeros((2, len(DISTANCES)))

    @property
    def has_seen(self) -> bool:
        return bool(self._counts.any())

    def residuals(self, estimate: Estimate, face: SeenFace) -> np.ndarray:
        differences = face.usable - estimate.mean @ SHOWS
        self._counts += np.isfinite(differences[0])
        self._offset += np.nan_to_num(differences[0] - self._offset) / self._counts.clip(1, _OFFSET_MEMORY)
        return differences - self._offset

    def aperture(self, fused: Estimate, face: SeenFace) -> Estimate:
        return (
            fused
            if face.face_input == "sensors"
            else _with_gap(fused, face.distances[:, HEIGHT], face.weight)
        )


def _with_gap(fused: Estimate, height: np.ndarray, weight: np.ndarray) -> Estimate:
    """A camera's mouth height is the gap itself, so a mouth that is held still is drawn as it is."""
    wanted = np.where(height <= 0, -_PRESSED, height)
    # From half confidence up, the picture is trusted fully.
    missing = np.nan_to_num(wanted - _aperture(fused)) * (2 * weight).clip(max=1)
    opening = _FOLLOWS[HEIGHT] / (_FOLLOWS[HEIGHT] @ SHOWS[:, HEIGHT])
    opening[_JAW_Z] = _JAW_PER_HEIGHT
    return replace(fused, mean=(fused.mean + missing[:, None] * opening).astype(np.float32))


def _aperture(estimate: Estimate) -> np.ndarray:
    return _APERTURE_AT_REST + estimate.mean @ SHOWS[:, HEIGHT]
