"""Regressions from frames of inputs to frames of targets. Each gives a `Mapping` of plain arrays."""

import itertools
import warnings
from collections.abc import Callable, Sequence

import numpy as np
from scipy import linalg

from tonguetrace.errors import require
from tonguetrace.learning.splits import folds
from tonguetrace.model.mapping import Layer, Mapping

# Inputs, targets, and each frame's group (a text or a take), by which anything is held out.
Fit = Callable[[np.ndarray, np.ndarray, np.ndarray], list[Layer]]

_PENALTIES = np.geomspace(1e-4, 3, 10)
_KERNEL_FRAMES = 3000
_RELEVANCE_CANDIDATES = 400
_MLP_FRAMES = 8000
_DEEP_LAYERS = (117,) * 5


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


def _held_out_parts(groups: np.ndarray) -> list[np.ndarray]:
    if len(np.unique(groups)) < 2:  # one long take: hold out stretches of it
        groups = np.arange(len(groups)) * 4 // len(groups)
    return folds(list(groups), 4)


def _by_inner_folds(solutions: Callable[[np.ndarray, np.ndarray], Sequence[np.ndarray]]) -> Fit:
    """A linear fit whose one setting is chosen on four inner folds, from sums of products alone."""

    def fit(inputs: np.ndarray, targets: np.ndarray, groups: np.ndarray) -> list[Layer]:
        inputs, targets = inputs.astype(np.float32), targets.astype(np.float32)
        parts = [(inputs[rows], targets[rows]) for rows in _held_out_parts(groups)]
        grams, crosses = (
            np.array([x.T @ pair[side] for pair in parts for x in pair[:1]], float) for side in (0, 1)
        )
        gram, cross = grams.sum(axis=0), crosses.sum(axis=0)
        errors = sum(
            np.array(
                [
                    (w * (held_gram @ w - 2 * held_cross)).sum()
                    for w in solutions(gram - held_gram, cross - held_cross)
                ]
            )
            for held_gram, held_cross in zip(grams, crosses, strict=True)
        )
        return _affine(solutions(gram, cross)[int(np.argmin(errors))])

    return fit


def _ridge_solutions(gram: np.ndarray, cross: np.ndarray) -> list[np.ndarray]:
    sizes, axes = linalg.eigh(gram.astype(np.float32), driver="evd")
    turned, unit = axes.T @ cross, np.trace(gram) / len(gram) + 1e-9
    return [axes @ (turned / (sizes.clip(0) + penalty * unit)[:, None]) for penalty in _PENALTIES]


def _pls_solutions(gram: np.ndarray, cross: np.ndarray, most: int = 30) -> list[np.ndarray]:
    """Partial least squares with 1, 2, … components, by the kernel algorithm of Dayal and MacGregor."""
    rotations, loadings = np.zeros((2, len(gram), 0))
    solution, solutions = np.zeros_like(cross), []
    for _ in range(min(most, len(gram))):
        weight = np.linalg.svd(cross, full_matrices=False)[0][:, 0]
        rotation = weight - rotations @ (loadings.T @ weight)
        if (size := rotation @ gram @ rotation) > 1e-8 * np.trace(gram):
            loading, response = gram @ rotation / size, rotation @ cross / size
            cross = cross - size * np.outer(loading, response)
            rotations, loadings = (
                np.column_stack([rotations, rotation]),
                np.column_stack([loadings, loading]),
            )
            solution = solution + np.outer(rotation, response)
        solutions.append(solution)
    return solutions


def _some(count: int, *arrays: np.ndarray) -> list[np.ndarray]:
    """At most `count` frames, evenly spread. Neighbouring frames say nearly the same."""
    rows = np.unique(np.linspace(0, len(arrays[0]) - 1, count).astype(int))
    return [array[rows] for array in arrays]


def _mlp(inputs: np.ndarray, targets: np.ndarray, groups: np.ndarray) -> list[Layer]:
    """The paper's: five tanh units for each output, a weight prior, and a quasi-Newton fit."""
    networks = require("sklearn.neural_network", "train")
    inputs, targets = _some(_MLP_FRAMES, inputs, targets)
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
    """Kroos's five tanh layers of 117, with Adam, stopped early on one inner fold."""
    torch = require("torch", "train")
    torch.manual_seed(0)
    held = torch.from_numpy(_held_out_parts(groups)[0])
    x, y = (torch.tensor(array, dtype=torch.float32) for array in (inputs, targets))
    sizes = [inputs.shape[1], *_DEEP_LAYERS, targets.shape[1]]
    layers = [torch.nn.Linear(*pair) for pair in itertools.pairwise(sizes)]
    for layer in layers[:-1]:
        torch.nn.init.orthogonal_(layer.weight)
    network = torch.nn.Sequential(*[m for layer in layers for m in (layer, torch.nn.Tanh())][:-1])
    optimiser = torch.optim.AdamW(network.parameters(), 1e-3, weight_decay=0.05, fused=True)
    taught, (held_x, held_y) = torch.nonzero(~held)[:, 0], _some(3000, x[held], y[held])
    best, least, since = [], np.inf, 0
    for _ in range(80):
        for rows in taught[torch.randint(len(taught), (30, 256))]:
            optimiser.zero_grad()
            torch.nn.functional.mse_loss(network(x[rows]), y[rows]).backward()
            optimiser.step()
        with torch.no_grad():
            error, since = float(torch.nn.functional.mse_loss(network(held_x), held_y)), since + 1
            if error < least:
                best, least, since = (
                    [(m.weight.T.numpy().copy(), m.bias.numpy().copy()) for m in layers],
                    error,
                    0,
                )
        if since == 8:
            break
    return [("affine" if index == len(best) - 1 else "tanh", *layer) for index, layer in enumerate(best)]


def _kernel_layer(centres: np.ndarray) -> Layer:
    return "rbf", centres.T, np.array(0.5 / centres.var(axis=0).sum())


def _svr(inputs: np.ndarray, targets: np.ndarray, groups: np.ndarray) -> list[Layer]:
    svm = require("sklearn.svm", "train")
    inputs, targets = _some(_KERNEL_FRAMES, inputs.astype(float), targets)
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
    inputs, targets = _some(_KERNEL_FRAMES, inputs.astype(float), targets)
    layer = _kernel_layer(_some(min(_RELEVANCE_CANDIDATES, len(inputs) // 2), inputs)[0])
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
