"""A fitted regression as plain arrays, so that using it needs only NumPy."""

from dataclasses import dataclass

import numpy as np

from tonguetrace.errors import TonguetraceError

# "affine" and "tanh" hold a weight matrix and a bias. "rbf" holds centres (inputs × centres) and
# the factor on their squared distances.
Layer = tuple[str, np.ndarray, np.ndarray]


@dataclass(frozen=True, eq=False)
class Mapping:
    layers: list[Layer]

    def __call__(self, values: np.ndarray) -> np.ndarray:
        for kind, matrix, vector in self.layers:
            if kind == "rbf":
                distance = (values**2).sum(axis=1)[:, None] - 2 * values @ matrix + (matrix**2).sum(axis=0)
                values = np.exp(-vector * distance)
            elif kind in ("affine", "tanh"):
                values = values @ matrix + vector
                values = np.tanh(values) if kind == "tanh" else values
            else:
                raise TonguetraceError(f"the model has a layer of an unknown kind, {kind}")
        return values
