"""Mutual information between face and tongue, against takes that are paired at random."""

from collections.abc import Sequence

import numpy as np
from scipy import special, stats

_BINS, _COMPONENTS = 6, 4
SHUFFLES = 199


def _binned_components(takes: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Each take's leading principal components, in bins of equal count.

    Each take loses its own mean, or a sensor's slow drift would count as information.
    """
    pooled = np.vstack([take - take.mean(axis=0) for take in takes])
    axes = np.linalg.eigh(pooled.T @ pooled)[1][:, ::-1][:, :_COMPONENTS]
    bins = (stats.rankdata(pooled @ axes, "ordinal", axis=0) - 1) * _BINS // len(pooled)
    return np.split(
        np.eye(_BINS, dtype=np.float32)[bins.astype(int)].reshape(len(pooled), -1),
        np.cumsum([len(t) for t in takes])[:-1],
    )


def _bits(first: np.ndarray, second: np.ndarray) -> float:
    """For each tongue component, its information with the face component that has most; summed."""
    joint = (first.T @ second).astype(float).reshape(-1, _BINS, second.shape[1] // _BINS, _BINS) / len(first)
    apart = joint.sum(axis=1, keepdims=True) * joint.sum(axis=3, keepdims=True)
    return float(special.rel_entr(joint, apart).sum(axis=(1, 3)).max(axis=0).sum() / np.log(2))


def mutual_information(
    face: Sequence[np.ndarray], tongue: Sequence[np.ndarray], *, shuffles: int = SHUFFLES, seed: int = 0
) -> dict[str, float]:
    """Bits a frame, the same for shuffled takes, and the p-value of the difference.

    Whole takes are shuffled, so that the null keeps each signal's own smoothness. Takes are paired
    within groups of like length, and cut to the group's shortest, so every pairing has the same frames.
    """
    face, tongue = _binned_components(face), _binned_components(tongue)
    order = np.argsort([len(take) for take in face], kind="stable")
    groups = np.array_split(order, max(1, len(order) // 10))
    lengths = {index: len(face[group[0]]) for group in groups for index in group}
    fixed, rng = (np.vstack([face[index][: lengths[index]] for index in order]), np.random.default_rng(seed))

    def paired(partners: np.ndarray) -> float:
        return _bits(fixed, np.vstack([tongue[index][: lengths[index]] for index in partners]))

    found = paired(order)
    null = np.array(
        [paired(np.concatenate([rng.permutation(group) for group in groups])) for _ in range(shuffles)]
    )
    return {
        "bits": found,
        "shuffled_bits": float(null.mean()),
        "p": float(((null >= found - 1e-12).sum() + 1) / (shuffles + 1)),
    }


def holm(p_values: np.ndarray) -> np.ndarray:
    """P-values corrected for their number, so that any false positive among them is as rare as one."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return corrected
