"""Principal components of curves, and the first canonical correlation of two sets of columns."""

from dataclasses import dataclass

import numpy as np

_DEPENDENT = 1e-3  # a singular value of standardised columns under this only repeats the others


@dataclass(frozen=True)
class Components:
    """The top principal components of one feature's curves."""

    mean: np.ndarray
    axes: np.ndarray  # components × points
    variance_shares: np.ndarray

    @classmethod
    def of(cls, curves: np.ndarray, count: int) -> "Components":
        mean = curves.mean(axis=0)
        _, sizes, axes = np.linalg.svd(curves - mean, full_matrices=False)
        # The sign is free. Fix it, so that folds and labels can be compared.
        signs = np.where(axes[:count].sum(axis=1, keepdims=True) < 0, -1, 1)
        return cls(mean, axes[:count] * signs, sizes[:count] ** 2 / ((sizes**2).sum() + 1e-30))

    def scores(self, curves: np.ndarray) -> np.ndarray:
        return (curves - self.mean) @ self.axes.T


def first_canonical(first: np.ndarray, second: np.ndarray) -> tuple[float, tuple[np.ndarray, np.ndarray]]:
    """The correlation, and each set's weights."""
    (one, to_one), (other, to_other) = _orthonormal(first), _orthonormal(second)
    if not (one.size and other.size):
        return 0.0, (np.zeros(first.shape[1]), np.zeros(second.shape[1]))
    left, sizes, right = np.linalg.svd(one.T @ other)
    sign = np.sign(to_other @ right[0])[0] or 1  # free, and fixed as that of a component is
    return float(sizes[0]), (sign * to_one @ left[:, 0], sign * to_other @ right[0])


def canonical_by_chance(first: np.ndarray, second: np.ndarray, orders: np.ndarray) -> np.ndarray:
    """The correlation for each of `orders`, a permutation of the second set's rows."""
    one, other = _orthonormal(first)[0], _orthonormal(second)[0]
    if not (one.size and other.size):
        return np.zeros(len(orders))
    products = one.T @ other[orders]
    return np.sqrt(np.linalg.eigvalsh(products @ products.transpose(0, 2, 1))[:, -1].clip(0))


def _orthonormal(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A basis of the centred columns, and the matrix that gives it."""
    centred, scale = values - values.mean(axis=0), values.std(axis=0) + 1e-12
    basis, sizes, axes = np.linalg.svd(centred / scale, full_matrices=False)
    kept = sizes > _DEPENDENT
    return basis[:, kept], axes[kept].T / sizes[kept] / scale[:, None]
