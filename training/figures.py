"""The summary figures that the default model takes from texts 1 to 12 of stem-e2va.

They are each phone's mean position, how positions vary with the table's paths and with the
formants, the size of the movements, and the spread of the error. No network sees these takes
while it is trained.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from tonguetrace.phones import PHONES
from training.augment import Augmenter, add_noise, babble
from training.encoder import PATH_UNIT
from training.graphs import PATH_SETS
from training.head import PATHS
from training.measured import Measured, less_mean
from training.targets import CHANNELS

Hear = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]  # samples to basis and doubt
Heard = list[tuple[Measured, np.ndarray, np.ndarray]]

TONGUE, JAW, LIPS = [0, 1, 2, 3, 4, 5], [6, 7], [8, 9, 10, 11]
_FORMANTS = list(range(len(CHANNELS), PATHS))
# The table's share of each channel. The sensors speak Mandarin, and their tip sits further back
# than English corpora have it, so the table keeps most say in the tip's height and in the lips.
TABLE_SHARE = np.array([0.3, 0.6, 0.25, 0.25, 0.25, 0.3, 1, 1, 0.6, 0.7, 0.6, 0.7])
_TIP_HEIGHT_GAIN = 1.15  # for the same reason
# Within the table's share, the head's part. Closures at the tip and the lips need its sharp paths.
_HEAD_SHARE = np.array([0.5, 1, 0.5, 0.5, 0.5, 0.5, 1, 1, 1, 1, 1, 1])
_SHRINKAGE, _PHONE_SCALE = 300.0, 10.0
# stem-e2va has no jaw sensor. In the X-Ray Microbeam postures the jaw ranges this share of the lower lip.
_JAW_PER_LOWER_LIP = np.array([0.35, 0.65])


def hear_takes(
    takes: list[Measured], hear: Hear, voices: list[np.ndarray], data: Path
) -> tuple[Heard, Heard]:
    """Each take as it is, and again in babble or through the augmenter."""
    rng = np.random.default_rng(0)
    augment = Augmenter(data, voices, rng)

    def degraded(samples: np.ndarray, index: int) -> np.ndarray:
        if index % 2:
            return augment(samples * 32768, len(samples))
        return add_noise(samples, babble(voices, len(samples), rng, 6), rng.uniform(-6, 12))

    clean = [(take, *hear(take.samples)) for take in takes]
    return clean, [(take, *hear(degraded(take.samples, index))) for index, take in enumerate(takes)]


def movement_figures(clean: Heard, open_basis: np.ndarray) -> dict[str, np.ndarray]:
    """`mix` and `offset`, which turn the basis into mm from rest. Rest is open speech's mean."""
    basis = np.vstack([less_mean(basis) for _, basis, _ in clean])
    speakers = np.concatenate([[take.speaker] * len(take.movement) for take, _, _ in clean])
    movement = np.vstack([take.movement for take, _, _ in clean])
    known = np.isfinite(movement[:, 0])
    basis, speakers, movement = basis[known], speakers[known], np.nan_to_num(movement[known])
    # Each speaker counts alike, however large their movements.
    sizes = {speaker: movement[speakers == speaker].std(axis=0) + 1e-9 for speaker in set(speakers)}
    usual_size = np.exp(np.log(list(sizes.values())).mean(axis=0))
    movement *= usual_size / np.array([sizes[speaker] for speaker in speakers])

    heads, encoders = (PATH_UNIT * np.eye(basis.shape[1], len(CHANNELS), -first) for first in (0, PATHS))
    table = _HEAD_SHARE * heads + (1 - _HEAD_SHARE) * encoders
    mix = table.copy()
    for channels in (TONGUE, LIPS):
        paths = np.add.outer(
            PATHS * np.arange(PATH_SETS), (TONGUE if channels is TONGUE else JAW + LIPS) + _FORMANTS
        )
        related = np.r_[paths.ravel(), PATH_SETS * PATHS + np.arange(len(PHONES))]
        scale = np.where(related < PATH_SETS * PATHS, PATH_UNIT, _PHONE_SCALE)
        inputs = basis[:, related] * scale
        normal = inputs.T @ inputs + _SHRINKAGE * len(inputs) / 14000 * np.eye(len(related))
        sensed = np.zeros((basis.shape[1], len(channels)))
        sensed[related] = scale[:, None] * np.linalg.solve(normal, inputs.T @ movement[:, channels])
        share = TABLE_SHARE[channels]
        parts = [part / (basis @ part).std(axis=0) for part in (table[:, channels], sensed)]
        blend = share * parts[0] + (1 - share) * parts[1]
        estimate = basis @ blend
        mix[:, channels] = blend * (estimate * movement[:, channels]).sum(axis=0) / (estimate**2).sum(axis=0)
    mix[:, CHANNELS.index("tongue_tip_z")] *= _TIP_HEIGHT_GAIN
    return {"mix": mix, "offset": -open_basis.mean(axis=0) @ mix}


def spread_figures(heard: Heard, mix: np.ndarray) -> dict[str, np.ndarray]:
    """For each channel, the most likely variance: a constant, and terms for doubt and for pauses."""
    errors = np.vstack([less_mean(take.movement - basis @ mix) for take, basis, _ in heard])
    doubt = np.vstack([doubt for _, _, doubt in heard])
    known = np.isfinite(errors[:, 0])
    errors, doubt = errors[known], doubt[known]
    terms = np.zeros((3, len(CHANNELS)))
    for channel in TONGUE + LIPS:
        inputs = np.column_stack([np.ones(len(doubt)), doubt[:, channel], doubt[:, -2]])
        squared = errors[:, channel] ** 2

        def cost(logs: np.ndarray, inputs: np.ndarray = inputs, squared: np.ndarray = squared) -> float:
            variance = inputs @ np.exp(logs)
            return float(np.mean(np.log(variance) + squared / variance))

        # Pauses and doubt may only widen the band, and always do a little.
        least = np.log(squared.mean() * np.array([0.1, 0.2, 0.1]))
        terms[:, channel] = np.exp(minimize(cost, least + 1.5, bounds=[(low, None) for low in least]).x)
    total = np.nanvar(np.vstack([take.movement[:, TONGUE + LIPS] for take, _, _ in heard]), axis=0)
    figures = {"variance_terms": terms, "total_variance": np.insert(total, JAW[0], [0, 0])}
    for values in figures.values():
        values[..., JAW] = values[..., LIPS[2:]] * _JAW_PER_LOWER_LIP**2
    return figures
