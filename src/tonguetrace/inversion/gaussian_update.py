"""How a model in format 1 takes a face: a Gaussian update of the estimate from sound.

The residual is what the face shows less what the sound expected it to show. How the articulators
then differ from their estimate was learned at several levels of the estimate's own variance.
"""

from dataclasses import replace

import numpy as np

from tonguetrace.inversion.estimate import Estimate
from tonguetrace.inversion.fusion import SeenFace, SoFar, WholeTake
from tonguetrace.inversion.noise_level import PAUSE_WEIGHT, local_variance, relative_variance
from tonguetrace.model.file import Model

_LAGS = (0, -4, -2, 2, 4)  # frames of residual that each frame learns from: a gesture lasts about 160 ms
_RIDGE = 0.15  # the tracker's noise, as a share of each residual's variance
_LEAST_VARIANCE_LEFT = 0.6  # the statistics come from a few speakers, and promise too much for others
_LEVEL_MEMORY = 0.98  # from frame to frame, which is about a second


def update_take(estimate: Estimate, face: SeenFace, model: Model, *, heard: bool) -> Estimate:
    residuals, index = WholeTake().residuals(estimate, face), np.arange(len(estimate))
    lagged = np.hstack([residuals[(index + lag).clip(0, len(index) - 1)] for lag in _LAGS])
    level = local_variance(estimate, model) if heard else np.full(len(estimate), np.inf)
    return _updated(estimate, lagged, face, model, level)


class RunningUpdate:
    """The same for a stream, a frame at a time and with no lags."""

    def __init__(self, model: Model) -> None:
        self._model, self._context = model, SoFar()
        self._variance = self._weight = 0.0

    def push(self, estimate: Estimate, face: SeenFace) -> Estimate:
        return Estimate.concatenate(self._frame(estimate[[i]], face[[i]]) for i in range(len(estimate)))

    def _frame(self, estimate: Estimate, face: SeenFace) -> Estimate:
        if not face.weight[0]:
            return estimate
        weight = estimate.speech[0] + PAUSE_WEIGHT
        self._variance = _LEVEL_MEMORY * self._variance + weight * relative_variance(estimate, self._model)[0]
        self._weight = _LEVEL_MEMORY * self._weight + weight
        level = np.array([self._variance / self._weight])
        return _updated(estimate, self._context.residuals(estimate, face), face, self._model, level)


def _updated(
    estimate: Estimate, residuals: np.ndarray, face: SeenFace, model: Model, level: np.ndarray
) -> Estimate:
    """Each frame goes by the two learned levels that are nearest to its own."""
    statistics, count = model.fusion, estimate.mean.shape[1]
    assert statistics is not None
    by_sensors = face.face_input == "sensors"
    covariances = statistics.sensor_covariances if by_sensors else statistics.camera_covariances
    assert covariances is not None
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
    variance = np.maximum(estimate.spread**2 - explained, _LEAST_VARIANCE_LEFT * estimate.spread**2)
    return replace(estimate, mean=estimate.mean + change, spread=np.sqrt(variance))
