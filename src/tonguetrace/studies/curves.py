"""Do the shapes of acoustic curves go with those of the lips? (Goecke et al., sections 3 and 4)"""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.learning.regressors import fit_regression
from tonguetrace.learning.scores import correlation
from tonguetrace.learning.splits import folds
from tonguetrace.studies.tokens import ACOUSTIC, Token

FEWEST_TOKENS = 10
_COMPONENTS = 2
_REPEATS = 0.95  # a visual feature that correlates this well with another adds nothing
_SPEAKERS_AS_CASES = 8
_FOLDS = 5


def study_curves(tokens: Sequence[Token], *, permutations: int = 1999, seed: int = 0) -> dict[str, Any]:
    """Tidy rows of `correlations`, `loadings` and `prediction`, for each label with enough cases.

    With eight speakers or more, a case is a speaker's mean token, as in the paper. With fewer, it
    is a token, less its speaker's mean.
    """
    if not tokens:
        raise TonguetraceError(
            "there are no voiced tokens with a face; the corpus needs labels, or lip closures to --cut at"
        )
    visual, dropped = _distinct_features(tokens)
    by_speakers = len({token.speaker for token in tokens}) >= _SPEAKERS_AS_CASES
    rng, nulls = np.random.default_rng(seed), []
    result: dict[str, Any] = {"cases": "speakers" if by_speakers else "tokens", "dropped_features": dropped}
    result |= {"correlations": [], "loadings": [], "prediction": []}
    for label in sorted({token.label for token in tokens}):
        curves, speakers = _cases([token for token in tokens if token.label == label], by_speakers)
        if len(speakers) < FEWEST_TOKENS:
            continue
        shapes = {name: _Shapes(curves[name]) for name in (*ACOUSTIC, *visual)}
        result["loadings"] += [
            {"label": label, "feature": name} | row
            for name, shape in shapes.items()
            for row in shape.loadings()
        ]
        # Cases change places only within a speaker, and all of a label's tests share the draws.
        orders = np.tile(np.arange(len(speakers)), (permutations, 1))
        for speaker in set(speakers):
            orders[:, speakers == speaker] = rng.permuted(orders[:, speakers == speaker], axis=1)
        splits = [
            (held, {n: _Shapes(curves[n][~held]).scores(curves[n]) for n in shapes})
            for held in folds(np.arange(len(speakers)).astype(str).tolist(), _FOLDS)
        ]
        for heard in combinations(ACOUSTIC, 2):
            for seen in combinations(visual, min(2, len(visual))):
                sides = [
                    np.hstack([shapes[name].scores(curves[name]) for name in names])
                    for names in (heard, seen)
                ]
                r, weights = first_canonical(*sides)
                first, second = (_orthonormal(side)[0] for side in sides)
                nulls.append(
                    np.linalg.svd(first.T @ second[orders], compute_uv=False)[:, 0]
                    if r
                    else np.zeros(permutations)
                )
                structure = {
                    f"{kind}_{1 + i // _COMPONENTS}_pc{1 + i % _COMPONENTS}": value
                    for kind, side, weight in zip(("acoustic", "visual"), sides, weights, strict=True)
                    for i, value in enumerate(correlation(side, np.tile(side @ weight, (side.shape[1], 1)).T))
                }
                row = {
                    "label": label,
                    "cases": len(speakers),
                    "acoustic": " + ".join(heard),
                    "visual": " + ".join(seen),
                    "r": r,
                }
                result["correlations"].append(
                    row
                    | {
                        "r_by_chance": nulls[-1].mean(),
                        "r_held_out": _held_out(splits, heard, seen),
                        "p": None,
                        "p_corrected": None,
                    }
                    | structure
                )
        result["prediction"] += [{"label": label} | row for row in _predict(curves, splits, visual)]
    if not nulls:
        raise TonguetraceError(f"no label has {FEWEST_TOKENS} voiced {result['cases']} with a face")
    _add_p_values(result["correlations"], np.array(nulls))
    return result


class _Shapes:
    """The top principal components of one feature's curves."""

    def __init__(self, curves: np.ndarray) -> None:
        self.mean = curves.mean(axis=0)
        _, sizes, axes = np.linalg.svd(curves - self.mean, full_matrices=False)
        self.axes = axes[:_COMPONENTS] * np.where(axes[:_COMPONENTS].sum(axis=1, keepdims=True) < 0, -1, 1)
        self.shares = sizes[:_COMPONENTS] ** 2 / ((sizes**2).sum() + 1e-30)

    def scores(self, curves: np.ndarray) -> np.ndarray:
        return (curves - self.mean) @ self.axes.T

    def loadings(self) -> list[dict[str, Any]]:
        return [
            {"component": number, "variance_share": share, "position": position, "loading": loading}
            for number, (axis, share) in enumerate(zip(self.axes, self.shares, strict=True), 1)
            for position, loading in zip(np.linspace(0, 1, len(axis)), axis, strict=True)
        ]


def _orthonormal(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A basis of the centred columns, and the matrix that gives it."""
    centred, scale = values - values.mean(axis=0), values.std(axis=0) + 1e-12
    basis, sizes, axes = np.linalg.svd(centred / scale, full_matrices=False)
    kept = sizes > 1e-3
    return basis[:, kept], axes[kept].T / sizes[kept] / scale[:, None]


def first_canonical(first: np.ndarray, second: np.ndarray) -> tuple[float, tuple[np.ndarray, np.ndarray]]:
    """The first canonical correlation of two sets of columns, and each set's weights."""
    (one, to_one), (other, to_other) = _orthonormal(first), _orthonormal(second)
    if not (one.size and other.size):
        return 0.0, (np.zeros(first.shape[1]), np.zeros(second.shape[1]))
    left, sizes, right = np.linalg.svd(one.T @ other)
    # The sign is free. Fix it, so that folds and labels can be compared.
    sign = np.sign(to_other @ right[0])[0] or 1
    return float(sizes[0]), (sign * to_one @ left[:, 0], sign * to_other @ right[0])


Splits = list[tuple[np.ndarray, dict[str, np.ndarray]]]


def _held_out(splits: Splits, heard: Sequence[str], seen: Sequence[str]) -> float:
    """The correlation of the two variates on cases that neither components nor weights have seen."""
    variates = np.zeros((2, len(splits[0][0])))
    for held, scores in splits:
        sides = [np.hstack([scores[name] for name in names]) for names in (heard, seen)]
        weights = first_canonical(*(side[~held] for side in sides))[1]
        variates[:, held] = [side[held] @ weight for side, weight in zip(sides, weights, strict=True)]
    return float(variates[0] @ variates[1] / (np.linalg.norm(variates, axis=1).prod() + 1e-30))


def _predict(curves: dict[str, np.ndarray], splits: Splits, visual: Sequence[str]) -> list[dict[str, Any]]:
    """Held-out R² of each acoustic curve from the face's shapes, against the label's mean curve."""
    rows = []
    for name in ACOUSTIC:
        errors = np.zeros(2)
        for held, scores in splits:
            face, target = np.hstack([scores[feature] for feature in visual]), curves[name]
            estimate = fit_regression("quick", face[~held], target[~held], np.arange((~held).sum()))(
                face[held]
            )
            errors += [
                ((guess - target[held]) ** 2).sum() for guess in (estimate, target[~held].mean(axis=0))
            ]
        rows.append({"feature": name, "r2_held_out": 1 - errors[0] / (errors[1] + 1e-30)})
    return rows


def _add_p_values(rows: list[dict[str, Any]], nulls: np.ndarray) -> None:
    """Each test's own, and corrected for all of them by Westfall and Young's maximum statistic."""
    observed = np.array([row["r"] for row in rows])
    draws = np.arctanh(np.column_stack([observed, nulls]).clip(0, 1 - 1e-9))
    # Labels differ in their counts, so each test is first put on its own null's scale.
    draws = (draws - draws.mean(axis=1, keepdims=True)) / (draws.std(axis=1, keepdims=True) + 1e-12)
    largest = draws.max(axis=0)
    for row, own in zip(rows, draws, strict=True):
        row["p"], row["p_corrected"] = (np.mean(own >= own[0] - 1e-9), np.mean(largest >= own[0] - 1e-9))


def _distinct_features(tokens: Sequence[Token]) -> tuple[list[str], dict[str, str]]:
    kept: list[str] = []
    dropped = {}
    shared = [
        name
        for name in tokens[0].curves
        if name not in ACOUSTIC and all(name in token.curves for token in tokens)
    ]
    values = {name: np.concatenate([token.curves[name] for token in tokens])[:, None] for name in shared}
    for name in shared:
        if twin := next(
            (other for other in kept if abs(correlation(values[name], values[other])[0]) > _REPEATS), None
        ):
            dropped[name] = f"repeats {twin}"
        else:
            kept.append(name)
    return kept, dropped


def _cases(tokens: list[Token], by_speakers: bool) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Cases × points for each feature, and the group within which each case may change places."""
    speakers, index = np.unique([token.speaker for token in tokens], return_inverse=True)
    curves = {
        name: np.array([token.curves[name] for token in tokens])
        for name in tokens[0].curves
        if all(name in t.curves for t in tokens)
    }
    means = {
        name: np.array([values[index == i].mean(axis=0) for i in range(len(speakers))])
        for name, values in curves.items()
    }
    if by_speakers:
        return means, np.zeros(len(speakers), int)
    has_company = np.bincount(index)[index] > 1
    return {name: (values - means[name][index])[has_company] for name, values in curves.items()}, index[
        has_company
    ]
