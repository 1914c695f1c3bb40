"""Mutual information between face and tongue, against takes that are paired at random."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special, stats

from tonguetrace.learning.scores import middle_95
from tonguetrace.motion.means import less_mean

# A minute of frames still puts 80 in each cell of a joint histogram.
_BINS = 6
_COMPONENTS = 4  # as many as the tongue has degrees of freedom beside the jaw's
_GROUP_SIZE = 10  # takes that change places: enough for millions of orders, and still alike in length


@dataclass(frozen=True)
class Information:
    """Bits a frame; their mean and middle 95% for shuffled takes; and the p-value of the difference."""

    bits: float
    shuffled_bits: float
    shuffled_low: float
    shuffled_high: float
    p: float


def mutual_information(
    face: Sequence[np.ndarray], tongue: Sequence[np.ndarray], *, shuffles: int, seed: int = 0
) -> Information:
    """Whole takes are shuffled, so that the null keeps each signal's own smoothness.

    Takes are paired within groups of like length, and cut to the group's shortest, so every pairing has
    the same frames.
    """
    face, tongue = _binned_components(face), _binned_components(tongue)
    by_length = np.argsort([len(take) for take in face], kind="stable")
    groups = [
        _joint_counts([face[take] for take in group], [tongue[take] for take in group])
        for group in np.array_split(by_length, max(1, len(by_length) // _GROUP_SIZE))
    ]
    rng = np.random.default_rng(seed)

    def bits(*, shuffled: bool) -> float:
        total = np.zeros(groups[0].shape[2:])
        for counts in groups:
            takes = np.arange(len(counts))
            total += counts[takes, rng.permutation(takes) if shuffled else takes].sum(axis=0)
        return _bits(total)

    found = bits(shuffled=False)
    null = np.array([bits(shuffled=True) for _ in range(shuffles)])
    p = ((null >= found - 1e-12).sum() + 1) / (shuffles + 1)
    return Information(found, float(null.mean()), *middle_95(null), float(p))


def holm(p_values: np.ndarray) -> np.ndarray:
    """P-values corrected for their number, so that any false positive among them is as rare as one."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return corrected


def _binned_components(takes: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Each take's leading principal components in bins of equal count, as one-hot columns.

    Each take loses its own mean, or a sensor's slow drift would count as information.
    """
    pooled = np.vstack([less_mean(take) for take in takes])
    axes = np.linalg.eigh(pooled.T @ pooled)[1][:, ::-1][:, :_COMPONENTS]
    bins = (stats.rankdata(pooled @ axes, "ordinal", axis=0) - 1) * _BINS // len(pooled)
    one_hot = np.eye(_BINS, dtype=np.float32)[bins.astype(int)].reshape(len(pooled), -1)
    return np.split(one_hot, np.cumsum([len(take) for take in takes])[:-1])


def _joint_counts(face: Sequence[np.ndarray], tongue: Sequence[np.ndarray]) -> np.ndarray:
    """Face takes × tongue takes × face bins × tongue bins, so that a shuffle only has to add them up."""
    shortest = min(len(take) for take in face)
    faces, tongues = (np.array([take[:shortest] for take in side]) for side in (face, tongue))
    return faces.transpose(0, 2, 1)[:, None] @ tongues


def _bits(counts: np.ndarray) -> float:
    """For each tongue component, its information with the face component that has most; summed."""
    joint = counts.reshape(len(counts) // _BINS, _BINS, -1, _BINS)
    joint = joint / joint.sum(axis=(1, 3), keepdims=True)
    independent = joint.sum(axis=1, keepdims=True) * joint.sum(axis=3, keepdims=True)
    return float(special.rel_entr(joint, independent).sum(axis=(1, 3)).max(axis=0).sum() / np.log(2))
