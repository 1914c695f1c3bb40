"""What can be had with no inversion (Kjellström and Engwall, sections 5.1.1 and 5.2)."""

from collections.abc import Sequence

import numpy as np

from tonguetrace.corpus.take import Take
from tonguetrace.learning.phone_classes import vowels
from tonguetrace.learning.reference import Reference
from tonguetrace.learning.splits import Fold
from tonguetrace.motion.means import known_mean, less_mean
from tonguetrace.tracks import Tracks

MEAN_SHAPE, VOWEL_PROTOTYPES = "mean shape (baseline)", "vowel prototypes (baseline)"
BASELINES = (MEAN_SHAPE, VOWEL_PROTOTYPES)


def baselines(reference: Reference, folds: Sequence[Fold]) -> dict[str, dict[Take, Tracks]]:
    """The mean shape; and each vowel's mean shape, with one more for consonants and pauses together."""
    kinds = {take: vowels(measured.phones) for take, measured in reference.takes.items()}
    positions = {
        take: measured.positions if reference.absolute else less_mean(measured.positions)
        for take, measured in reference.takes.items()
    }
    mean_shape, by_vowel = {}, {}
    for fold in folds:
        taught = np.vstack([positions[take] for take in fold.taught])
        mean = known_mean(taught)
        prototypes = _prototypes(taught, np.concatenate([kinds[take] for take in fold.taught]), mean)
        for take in fold.scored:
            mean_shape[take] = reference.tracks(take, np.tile(mean, (len(kinds[take]), 1)))
            by_vowel[take] = reference.tracks(take, np.array([prototypes.get(k, mean) for k in kinds[take]]))
    has_vowels = any((own != "").any() for own in kinds.values())
    return {MEAN_SHAPE: mean_shape} | ({VOWEL_PROTOTYPES: by_vowel} if has_vowels else {})


def _prototypes(positions: np.ndarray, kinds: np.ndarray, mean: np.ndarray) -> dict[str, np.ndarray]:
    shapes = {kind: known_mean(positions[kinds == kind]) for kind in np.unique(kinds)}
    return {kind: np.where(np.isnan(shape), mean, shape) for kind, shape in shapes.items()}
