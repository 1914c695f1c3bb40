"""Regressions from frames of inputs to frames of targets. Each gives a `Mapping` of plain arrays."""

import warnings
from collections.abc import Callable, Sequence

import numpy as np
from scipy import linalg

from tonguetrace.errors import require
from tonguetrace.learning.splits import frame_masks
from tonguetrace.model.mapping import Layer, Mapping

# Inputs, targets, and each frame's group (a text or a take), by which anything is held out.
Fit = Callable[[np.ndarray, np.ndarray, np.ndarray], list[Layer]]

_INNER_FOLDS = 4  # as in Kroos et al., section 2.4
# Of the inputs' mean sum of squares: from next to no penalty to one that outweighs the data.
_PENALTIES = np.geomspace(1e-4, 3, 10)
_MOST_PLS_COMPONENTS = 30
# These keep one fit within seconds, since their costs grow faster than the data.
_KERNEL_FRAMES, _RELEVANCE_CANDIDATES, _MLP_FRAMES = 3000, 400, 8000


def fit_regression(
    name: str, inputs: np.ndarray, targets: np.ndarray, groups: np.ndarray, scale: np.ndarray | None = None
) -> Mapping:
    """Centre both sides, divide the inputs by `scale` (by default their spreads), and fit."""
    centre, target_centre = inputs.mean(axis=0), targets.mean(axis=0)
    scale = inputs.std(axis=0) + 1e-9 if scale is None else scale
    size = targets.std(axis=0) + 1e-9
    layers = _FITS[name]((inputs - centre) / scale, (targets - target_centre) / size, groups)
    kind, matrix, vector = layers[0]
    if kind == "rbf":
        layers.insert(0, ("affine", np.diag(1 / scale), -centre / scale))
    else:
        layers[0] = kind, matrix / scale[:, None], vector - (centre / scale) @ matrix
    kind, matrix, vector = layers[-1]
    layers[-1] = kind, matrix * size, vector * size + target_centre
    return Mapping(layers)


def _affine(matrix: np.ndarray) -> list[Layer]:
    return [("affine", matrix, np.zeros(matrix.shape[1]))]


def _linear(inputs: np.ndarray, targets: np.ndarray, groups: np.ndarray) -> list[Layer]:
    inputs = inputs.astype(float)
    return _affine(linalg.pinvh(inputs.T @ inputs, rtol=1e-10) @ (inputs.T @ targets))


def _by_inner_folds(solutions: Callable[[np.ndarray, np.ndarray], Sequence[np.ndarray]]) -> Fit:
    """A linear fit whose one setting is chosen on inner folds, from sums of products alone.

    `solutions` takes XᵀX and XᵀY, and gives the weights for each setting.
    """

    def fit(inputs: np.ndarray, targets: np.ndarray, groups: np.ndarray) -> list[Layer]:
        grams, crosses = [], []
        for held in frame_masks(groups, _INNER_FOLDS):
            x, y = inputs[held].astype(np.float32), targets[held].astype(np.float32)
            grams.append((x.T @ x).astype(float))
            crosses.append((x.T @ y).astype(float))
        gram, cross = np.sum(grams, axis=0), np.sum(crosses, axis=0)
        errors = []
        for held_gram, held_cross in zip(grams, crosses, strict=True):
            # The held-out squared error, less YᵀY, which is the same for every setting.
            candidates = solutions(gram - held_gram, cross - held_cross)
            errors.append(
                [(weights * (held_gram @ weights - 2 * held_cross)).sum() for weights in candidates]
            )
        return _affine(solutions(gram, cross)[int(np.sum(errors, axis=0).argmin())])

    return fit


def _ridge_solutions(gram: np.ndarray, cross: np.ndarray) -> list[np.ndarray]:
    sizes, axes = linalg.eigh(gram.astype(np.float32), driver="evd")
    turned, unit = axes.T @ cross, np.trace(gram) / len(gram) + 1e-9
    return [axes @ (turned / (sizes.clip(0) + penalty * unit)[:, None]) for penalty in _PENALTIES]


def _pls_solutions(gram: np.ndarray, cross: np.ndarray) -> list[np.ndarray]:
    """Partial least squares with 1, 2, … components, by the kernel algorithm of Dayal and MacGregor."""
    rotations, loadings = np.zeros((2, len(gram), 0))
    solution, solutions = np.zeros_like(cross), []
    for _ in range(min(_MOST_PLS_COMPONENTS, len(gram))):
        weight = np.linalg.svd(cross, full_matrices=False)[0][:, 0]
        rotation = weight - rotations @ (loadings.T @ weight)
        if (size := rotation @ gram @ rotation) > 1e-8 * np.trace(gram):
            loading, response = gram @ rotation / size, rotation @ cross / size
            cross = cross - size * np.outer(loading, response)
            rotations = np.column_stack([rotations, rotation])
            loadings = np.column_stack([loadings, loading])
            solution = solution + np.outer(rotation, response)
        solutions.append(solution)
    return solutions


def _thinned(count: int, *arrays: np.ndarray) -> list[np.ndarray]:
    """At most `count` frames, evenly spread. Neighbouring frames say nearly the same."""
    rows = np.unique(np.linspace(0, len(arrays[0]) - 1, count).astype(int))
    return [array[rows] for array in arrays]


def _mlp(inputs: np.ndarray, targets: np.ndarray, groups: np.ndarray) -> list[Layer]:
    """The paper's: five tanh units for each output, a weight prior, and a quasi-Newton fit."""
    networks = require("sklearn.neural_network", "train")
    inputs, targets = _thinned(_MLP_FRAMES, inputs, targets)
    settings = {"activation": "tanh", "solver": "lbfgs", "alpha": 10.0, "max_iter": 120, "random_state": 0}
    with warnings.catch_warnings(action="ignore"):
        fitted = [
            networks.MLPRegressor(hidden_layer_sizes=(5,), **settings).fit(inputs, column)
            for column in targets.T
        ]
    return [
        ("tanh", np.hstack([n.coefs_[0] for n in fitted]), np.hstack([n.intercepts_[0] for n in fitted])),
        (
            "affine",
            linalg.block_diag(*(n.coefs_[1] for n in fitted)),
            np.hstack([n.intercepts_[1] for n in fitted]),
        ),
    ]


def _deep(inputs: np.ndarray, targets: np.ndarray, groups: np.ndarray) -> list[Layer]:
    require("torch", "train")
    from tonguetrace.learning.deep_regressor import fit_deep

    return fit_deep(inputs, targets, frame_masks(groups, _INNER_FOLDS)[0])


def _kernel_layer(centres: np.ndarray) -> Layer:
    """Gaussians as wide as the data: 1/e at the mean squared distance between two frames."""
    return "rbf", centres.T, np.array(0.5 / centres.var(axis=0).sum())


def _svr(inputs: np.ndarray, targets: np.ndarray, groups: np.ndarray) -> list[Layer]:
    """The targets are standardised, so errors under a quarter of their spread cost nothing."""
    svm = require("sklearn.svm", "train")
    inputs, targets = _thinned(_KERNEL_FRAMES, inputs.astype(float), targets)
    layer = _kernel_layer(inputs)
    kernel, weights, intercepts = Mapping([layer])(inputs), np.zeros(targets.shape), []
    for index, column in enumerate(targets.T):
        machine = svm.SVR(kernel="precomputed", C=1.0, epsilon=0.25).fit(kernel, column)
        weights[machine.support_, index] = machine.dual_coef_[0]
        intercepts.append(machine.intercept_[0])
    return [layer, ("affine", weights, np.array(intercepts))]


def _rvm(inputs: np.ndarray, targets: np.ndarray, groups: np.ndarray) -> list[Layer]:
    """Tipping's machine is automatic relevance determination over kernel functions."""
    linear = require("sklearn.linear_model", "train")
    inputs, targets = _thinned(_KERNEL_FRAMES, inputs.astype(float), targets)
    layer = _kernel_layer(_thinned(min(_RELEVANCE_CANDIDATES, len(inputs) // 2), inputs)[0])
    kernel = Mapping([layer])(inputs)
    fitted = [
        linear.ARDRegression(max_iter=25, threshold_lambda=300).fit(kernel, column) for column in targets.T
    ]
    return [
        layer,
        ("affine", np.column_stack([m.coef_ for m in fitted]), np.array([m.intercept_ for m in fitted])),
    ]


_FITS: dict[str, Fit] = {
    "linear": _linear,
    "quick": _by_inner_folds(_ridge_solutions),
    "pls": _by_inner_folds(_pls_solutions),
    "mlp": _mlp,
    "svr": _svr,
    "rvm": _rvm,
    "deep": _deep,
}
