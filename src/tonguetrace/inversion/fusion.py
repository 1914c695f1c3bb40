"""A general model's use of the face: a Gaussian update of the estimate from sound.

The residual is what the face shows less what the sound expected it to show. How the articulators
then differ from their estimate was learned at several levels of the estimate's own variance, so
noise shifts the weight to the face, and a lost face leaves the sound's estimate as it was.

The constants here are settings of this project, and `benchmarks/video.py` scores them.
"""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from tonguetrace.face.columns import DISTANCES
from tonguetrace.inversion.estimate import Estimate
from tonguetrace.model.file import Model
from tonguetrace.motion.means import less_mean
from tonguetrace.motion.sync import moving_mean
from tonguetrace.tracks import CHANNELS, TONGUE_CHANNELS, FaceInput
from tonguetrace.tract import anatomy

LAGS = (0, -4, -2, 2, 4)  # frames of residual that each frame learns from: a gesture lasts about 160 ms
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
_RIDGE = 0.15  # the tracker's noise, as a share of each residual's variance
_LEAST_VARIANCE_LEFT = 0.6  # the statistics come from a few speakers, and promise too much for others

_PAUSE_WEIGHT = 0.02  # so that a take of pauses alone still has a level
_NEARBY = 40  # frames either side: a few syllables
_LEVEL_MEMORY = 0.98  # from frame to frame, which is about a second
_OFFSET_MEMORY = 250  # frames: a sentence or two

_APERTURE_AT_REST = anatomy.REST["upper_lip"][1] - anatomy.REST["lower_lip"][1] - anatomy.CLOSED_LIPS
_LEAST_MOVEMENT = 4.0  # mm of mouth height; with less, the narrowest frames need not be closures
_PRESSED = 0.2  # mm by which closed lips overlap, so that rounding leaves no slit


@dataclass(frozen=True)
class SeenFace:
    """A face on an estimate's clock."""

    distances: np.ndarray  # frames × `DISTANCES` in mm, and NaN where not seen
    weight: np.ndarray  # the confidence, and 0 where the face is lost
    face_input: FaceInput


class Context(Protocol):
    """What a frame's fusion takes from other frames. A file has them all, and a stream only the past."""

    def residuals(self, differences: np.ndarray) -> np.ndarray:
        """Without the face's constant offset, at each of `LAGS` or only the first."""

    def level(self, estimate: Estimate, model: Model) -> np.ndarray:
        """The relative variance of the speech around each frame."""

    def aperture(self, fused: Estimate, face: SeenFace) -> Estimate:
        """Put back what removing the offset lost: where the lips are closed."""


def fuse(estimate: Estimate, face: SeenFace, model: Model, context: Context) -> Estimate:
    """The estimate from sound, corrected by the face."""
    distances = face.distances.copy()
    if face.face_input == "camera":  # its guess of protrusion adds nothing to the width that it comes from
        distances[:, [UPPER_PROTRUSION, LOWER_PROTRUSION]] = np.nan
    residuals = context.residuals(distances - estimate.mean @ SHOWS)
    change, explained = _update(residuals, face, model, context.level(estimate, model))
    variance = np.maximum(estimate.spread**2 - explained, _LEAST_VARIANCE_LEFT * estimate.spread**2)

    # Lips and jaw are in plain sight, so they go most of the rest of the way.
    now = residuals[:, : len(DISTANCES)]
    seen = np.isfinite(now) * face.weight[:, None]
    left = np.nan_to_num(now - change @ SHOWS) * seen
    change += left @ _FOLLOWS
    change[:, _JAW_Z] += _JAW_PER_HEIGHT * left[:, HEIGHT] * (seen[:, JAW_DROP] == 0)
    variance *= 1 - _SETTLED * (seen @ np.abs(_FOLLOWS)).clip(max=1)
    mean, spread = (estimate.mean + change).astype(np.float32), np.sqrt(variance).astype(np.float32)
    return context.aperture(replace(estimate, mean=mean, spread=spread), face)


@dataclass(frozen=True)
class WholeTake:
    """The `Context` of a file."""

    heard: bool = True

    def residuals(self, differences: np.ndarray) -> np.ndarray:
        return with_lags(less_mean(differences))

    def level(self, estimate: Estimate, model: Model) -> np.ndarray:
        return local_variance(estimate, model) if self.heard else np.full(len(estimate), np.inf)

    def aperture(self, fused: Estimate, face: SeenFace) -> Estimate:
        """The lips meet in the narrowest twentieth of the take, if they open and close at all."""
        height = face.distances[:, HEIGHT]
        known = height[np.isfinite(height)]
        if len(known) < 10 or np.ptp(np.percentile(known, [3, 97])) < _LEAST_MOVEMENT:
            return fused
        gap = np.median(_aperture(fused)[height <= np.percentile(known, 5)]) + _PRESSED
        mean = fused.mean.copy()
        mean[:, _LOWER_Z] += gap * np.nan_to_num(moving_mean(face.weight, 5))
        return replace(fused, mean=mean)


class SoFar:
    """The `Context` of a stream, in running means. It takes one frame at a time."""

    def __init__(self) -> None:
        self._offset, self._counts = np.zeros((2, len(DISTANCES)))
        self._variance = self._weight = 0.0

    @property
    def has_seen(self) -> bool:
        return bool(self._counts.any())

    def residuals(self, differences: np.ndarray) -> np.ndarray:
        self._counts += np.isfinite(differences[0])
        self._offset += np.nan_to_num(differences[0] - self._offset) / self._counts.clip(1, _OFFSET_MEMORY)
        return differences - self._offset

    def level(self, estimate: Estimate, model: Model) -> np.ndarray:
        weight = estimate.speech[0] + _PAUSE_WEIGHT
        self._variance = _LEVEL_MEMORY * self._variance + weight * relative_variance(estimate, model)[0]
        self._weight = _LEVEL_MEMORY * self._weight + weight
        return np.array([self._variance / self._weight])

    def aperture(self, fused: Estimate, face: SeenFace) -> Estimate:
        """A camera's mouth height is the gap itself, so a mouth that is held still is drawn as it is."""
        if face.face_input == "sensors":
            return fused
        wanted = np.where(face.distances[:, HEIGHT] <= 0, -_PRESSED, face.distances[:, HEIGHT])
        # From half confidence up, the picture is trusted fully.
        missing = np.nan_to_num(wanted - _aperture(fused)) * (2 * face.weight).clip(max=1)
        opening = _FOLLOWS[HEIGHT] / (_FOLLOWS[HEIGHT] @ SHOWS[:, HEIGHT])
        opening[_JAW_Z] = _JAW_PER_HEIGHT
        return replace(fused, mean=(fused.mean + missing[:, None] * opening).astype(np.float32))


def relative_variance(estimate: Estimate, model: Model) -> np.ndarray:
    """For each frame, the tongue's error variance as a share of its whole variance."""
    return ((estimate.spread / model.spread_without_input)[:, : len(TONGUE_CHANNELS)] ** 2).mean(axis=1)


def local_variance(estimate: Estimate, model: Model) -> np.ndarray:
    """The relative variance of the speech nearby. A short pause is no sign that the sound is poor."""
    weight = estimate.speech + _PAUSE_WEIGHT
    return moving_mean(relative_variance(estimate, model) * weight, _NEARBY) / moving_mean(weight, _NEARBY)


def residual(mean: np.ndarray, face: np.ndarray) -> np.ndarray:
    """Frames × `DISTANCES`, about its own mean, so that an offset in a measure does not matter."""
    return less_mean(face - mean @ SHOWS)


def with_lags(values: np.ndarray) -> np.ndarray:
    index = np.arange(len(values))
    return np.hstack([values[(index + lag).clip(0, len(values) - 1)] for lag in LAGS])


def _update(
    residuals: np.ndarray, face: SeenFace, model: Model, level: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The change of the mean and the variance that it explains, between the two nearest learned levels."""
    statistics, count = model.fusion, len(CHANNELS)
    assert statistics is not None
    by_sensors = face.face_input == "sensors"
    covariances = statistics.sensor_covariances if by_sensors else statistics.camera_covariances
    present = np.flatnonzero(np.isfinite(residuals).any(axis=0))
    known, columns = np.nan_to_num(residuals[:, present]) * face.weight[:, None], count + present
    change, explained = np.zeros((2, len(level), count))
    for peak, covariance in zip(np.eye(len(covariances)), covariances, strict=True):
        share = np.interp(level, statistics.levels, peak)[:, None]
        if not share.any():
            continue
        own, cross = covariance[np.ix_(columns, columns)], covariance[columns, :count]
        gain = np.linalg.solve(own + _RIDGE * np.diag(np.diag(own)), cross)
        change += share * (known @ gain)
        explained += share * face.weight[:, None] * (gain * cross).sum(axis=0)
    return change, explained


def _aperture(estimate: Estimate) -> np.ndarray:
    return _APERTURE_AT_REST + estimate.mean @ SHOWS[:, HEIGHT]
