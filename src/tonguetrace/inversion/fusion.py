"""The default model's use of the face: a Gaussian update of the estimate from sound.

The residual is what the face shows less what the sound expected it to show. How the articulators
then differ from their estimate was learned at several levels of the sound's own variance, so noise
shifts the weight to the face, and a lost face leaves the sound's estimate as it was.
"""

from dataclasses import replace

import numpy as np

from tonguetrace.face.columns import DISTANCES
from tonguetrace.inversion.estimate import Estimate
from tonguetrace.model.file import Model
from tonguetrace.motion.sync import moving_mean
from tonguetrace.tracks import POINTS, Tracks, coordinates
from tonguetrace.tract import anatomy

CHANNELS = coordinates(POINTS)
LAGS = (0, -4, -2, 2, 4)  # frames of residual that each frame learns from
_JAW_Z, _UPPER_X, _UPPER_Z, _LOWER_X, _LOWER_Z = range(7, 12)
_RIDGE = 0.15  # tracker's noise, as a share of each residual's variance
_AT_REST = anatomy.REST["upper_lip"][1] - anatomy.REST["lower_lip"][1] - anatomy.CLOSED_LIPS

# Channels × `DISTANCES`: how each measure follows from the points. Lips narrow as they protrude.
SHOWS = np.zeros((len(CHANNELS), len(DISTANCES)))
SHOWS[[_UPPER_Z, _LOWER_Z], 0] = 1, -1
SHOWS[[_UPPER_X, _LOWER_X], 1] = -1, -1
SHOWS[_JAW_Z, 2], SHOWS[_UPPER_X, 3], SHOWS[_LOWER_X, 4] = -1, 1, 1
# `DISTANCES` × channels: how far each point goes to meet what is seen of it.
_FOLLOWS = np.zeros((len(DISTANCES), len(CHANNELS)))
_FOLLOWS[0, [_UPPER_Z, _LOWER_Z]] = 0.24, -0.72
_FOLLOWS[2, _JAW_Z], _FOLLOWS[3, _UPPER_X], _FOLLOWS[4, _LOWER_X] = -0.7, 0.7, 0.7
_JAW_PER_HEIGHT = -0.3  # where the jaw itself is not seen
_SETTLED = 0.85  # share of a point's error variance that following fully would remove


def relative_variance(frames: Estimate, model: Model) -> np.ndarray:
    """For each frame, the tongue's error variance as a share of its whole variance."""
    return ((frames.spread / model.spread_without_input)[:, :6] ** 2).mean(axis=1)


def local_variance(frames: Estimate, model: Model) -> np.ndarray:
    """The relative variance of the speech nearby. A short pause is no sign that the sound is poor."""
    weight = frames.speech + 0.02
    return moving_mean(relative_variance(frames, model) * weight, 40) / moving_mean(weight, 40)


def residual(mean: np.ndarray, face: np.ndarray) -> np.ndarray:
    """Frames × `DISTANCES`, about its own mean, so that an offset in a measure does not matter."""
    difference = face - mean @ SHOWS
    return difference - np.ma.masked_invalid(difference).mean(axis=0).filled(np.nan)


def with_lags(values: np.ndarray) -> np.ndarray:
    index = np.arange(len(values))
    return np.hstack([values[(index + lag).clip(0, len(values) - 1)] for lag in LAGS])


def fuse(
    frames: Estimate,
    model: Model,
    residuals: np.ndarray,
    weight: np.ndarray,
    level: np.ndarray,
    *,
    filmed: bool,
) -> Estimate:
    """`residuals` has all lags, or only the first. `weight` is the face's confidence, 0 where lost."""
    assert model.fusion is not None
    levels = model.fusion.levels
    covariances = model.fusion.camera_covariances if filmed else model.fusion.sensor_covariances
    count, measures = len(CHANNELS), len(DISTANCES)
    columns = count + np.flatnonzero(np.isfinite(residuals).any(axis=0))
    known = np.nan_to_num(residuals[:, columns - count]) * weight[:, None]
    change, explained = np.zeros((2, len(weight), count))
    for share, covariance in zip(np.eye(len(levels)), covariances, strict=True):
        own = covariance[np.ix_(columns, columns)]
        gain = np.linalg.solve(own + _RIDGE * np.diag(np.diag(own)), covariance[columns, :count])
        share = np.interp(level, levels, share)[:, None]
        change += share * (known @ gain)
        explained += share * weight[:, None] * (gain * covariance[columns, :count]).sum(axis=0)
    variance = frames.spread**2
    variance = np.maximum(variance - explained, 0.6 * variance)

    # Lips and jaw are in plain sight, so they go most of the rest of the way.
    seen = np.isfinite(residuals[:, :measures]) * weight[:, None]
    left = np.nan_to_num(residuals[:, :measures] - change @ SHOWS) * seen
    change += left @ _FOLLOWS
    change[:, _JAW_Z] += _JAW_PER_HEIGHT * left[:, 0] * (seen[:, 2] == 0)
    variance = variance * (1 - _SETTLED * (seen @ np.abs(_FOLLOWS)).clip(max=1))
    return replace(frames, mean=(frames.mean + change).astype("f4"), spread=np.sqrt(variance).astype("f4"))


def is_filmed(face: Tracks) -> bool:
    """Whether these are our own trackers' measures. Any others are taken as sensors'."""
    return face.origin.face_input != "sensors"


def with_closure(frames: Estimate, height: np.ndarray, weight: np.ndarray) -> Estimate:
    """Let the lips meet where the picture has them narrowest, if they open and close at all."""
    seen = np.isfinite(height)
    if seen.sum() < 10 or np.ptp(np.percentile(height[seen], [3, 97])) < 4:
        return frames
    narrowest = seen & (height <= np.percentile(height[seen], 5))
    mean = frames.mean.copy()
    gap = np.median(_AT_REST + mean[narrowest] @ SHOWS[:, 0]) + 0.2
    mean[:, _LOWER_Z] += gap * np.nan_to_num(moving_mean(weight, 5))
    return replace(frames, mean=mean)
