"""Plane curves as arrays of points, with (x, z) on the last axis."""

import numpy as np


def spline(corners: np.ndarray, steps: int, *, closed: bool = False) -> np.ndarray:
    """A Catmull-Rom curve through points on the second-last axis, `steps` points to a span."""
    count = corners.shape[-2]
    position = np.arange(count * steps if closed else (count - 1) * steps + 1) / steps
    t = position % 1
    weights = np.zeros((len(position), count))
    basis = (-t * (1 - t) ** 2, 2 - 5 * t**2 + 3 * t**3, t + 4 * t**2 - 3 * t**3, t**3 - t**2)
    for offset, weight in enumerate(basis, -1):
        index = position.astype(int) + offset
        index = index % count if closed else index.clip(0, count - 1)
        np.add.at(weights, (np.arange(len(position)), index), weight / 2)
    return weights @ corners


def along(values: np.ndarray, index: np.ndarray) -> np.ndarray:
    """Points of an outline (its second-last axis) at fractional indices."""
    whole, part = index.astype(int), (index % 1)[:, None]
    return values[..., whole, :] * (1 - part) + values[..., whole + 1, :] * part


def arc_lengths(points: np.ndarray) -> np.ndarray:
    return np.r_[0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()]


def points_along(points: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """The points at these distances from a line's start."""
    return np.column_stack([np.interp(distances, arc_lengths(points), axis) for axis in points.T])


def left_normals(points: np.ndarray) -> np.ndarray:
    """Unit vectors at right angles to a line, to the left of the way that it runs."""
    x, z = np.gradient(points, axis=0).T
    return np.column_stack([-z, x]) / np.hypot(x, z)[:, None]
