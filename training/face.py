"""How the articulators differ from a noisy sound's estimate, given what the face shows.

The teacher is the estimate from the clean sound. The faces are GRID speaker 1's, and, since GRID has
51 words, also faces simulated from the clean estimate of other open speech. A camera's mouth width
is not the distance between two sensors, so measures from sensors get figures of their own.
"""

from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d

from tonguetrace.face.columns import as_measures, centred
from tonguetrace.inversion import fusion
from tonguetrace.inversion.estimate import Estimate
from tonguetrace.inversion.listening import FRAME_RATE, listen
from tonguetrace.inversion.speaking_face import measure_face
from tonguetrace.model.file import Model, load_model
from tonguetrace.model.statistics import FusionStatistics
from tonguetrace.motion.means import less_mean
from tonguetrace.motion.sync import lagged_correlation
from training.augment import add_noise, babble, stretch_of
from training.measured import TUNING_TEXTS, Measured, stem_takes
from training.read_out import JAW
from training.speech import grid, librispeech

_SNRS = (60, 10, 4, 0, -5, -12, None)  # and no sound at all
_SIMULATED_LENGTH = 48000
_SIMULATED_NOISE = np.array([1.5, 2.0, 1.2, 0.8, 1.0])  # mm, of each measure about the clean estimate


def fusion_statistics(model: Model, data: Path, takes: list[Measured], every: int = 1) -> FusionStatistics:
    voices = [take.samples.samples for take in librispeech(data)[::10] if not take.scored]
    clips = [clip for clip in grid(data) if not clip.scored][::every]
    rng = np.random.default_rng(0)
    filmed = [(clip.samples.samples, measure_face(clip.path, tracker="landmarks")) for clip in clips]
    simulated = [
        (stretch_of(voices[index % len(voices)], _SIMULATED_LENGTH, rng), None) for index in range(len(clips))
    ]
    rows, levels, pairs = ({snr: [] for snr in _SNRS} for _ in range(3))
    for samples, face in filmed + simulated:
        clean = listen(model, samples).mean
        noise = gaussian_filter1d(rng.standard_normal((len(clean), len(_SIMULATED_NOISE))), 3, axis=0)
        seen = clean @ fusion.SHOWS + noise / noise.std(axis=0) * _SIMULATED_NOISE
        if face:  # one camera does not measure protrusion, so that stays simulated
            seen[:, :3] = centred(face).at(np.arange(len(clean)) / FRAME_RATE).array()[:, :3]
        for snr in _SNRS:
            mean = np.zeros_like(clean)
            if snr is not None:
                heard = _in_babble(model, samples, voices, snr, rng)
                mean = heard.mean
                levels[snr].append(
                    np.average(fusion.local_variance(heard, model), weights=heard.speech + 1e-6)
                )
            if face:
                pairs[snr].append((mean @ fusion.SHOWS[:, :1], seen[:, :1]))
            rows[snr].append(_row(clean, mean, seen))
    usual = np.maximum.accumulate([np.mean(levels[snr]) for snr in _SNRS[:-1]])
    usual = np.r_[usual, max(1.0, usual[-1] + 0.1)]
    camera = np.array([np.cov(np.nan_to_num(np.vstack(rows[snr])).T) for snr in _SNRS])
    agreement = np.array([lagged_correlation(pairs[snr], FRAME_RATE, 0.04)[1].max() for snr in _SNRS])
    return FusionStatistics(
        usual, camera, _sensor_covariances(model, usual, camera, takes[::every], voices), agreement
    )


def _sensor_covariances(
    model: Model, levels: np.ndarray, taught: np.ndarray, takes: list[Measured], voices: list[np.ndarray]
) -> np.ndarray:
    """The same covariances from real sensors, at the same levels, and half of each."""
    rng, rows, variances = np.random.default_rng(0), [], []
    for take, snr in product(takes, _SNRS):
        mean, variance = np.zeros_like(take.movement), np.full(len(take.movement), np.inf)
        if snr is not None:
            heard = _in_babble(model, take.samples, voices, snr, rng)
            mean, variance = heard.mean, fusion.local_variance(heard, model)
        seen = centred(as_measures(take.motion)).at(np.arange(len(mean)) / FRAME_RATE).array()
        rows.append(_row(take.movement, mean, seen))
        variances.append(variance)
    values = np.nan_to_num(np.vstack(rows))
    weights = [np.interp(np.concatenate(variances), levels, share) + 1e-9 for share in np.eye(len(levels))]
    blend = (taught + [np.cov(values.T, aweights=own) for own in weights]) / 2
    blend[..., JAW] = taught[..., JAW]  # these takes have no jaw sensor
    return blend


def _in_babble(
    model: Model, samples: np.ndarray, voices: list[np.ndarray], snr: float, rng: np.random.Generator
) -> Estimate:
    return listen(model, add_noise(samples, babble(voices, len(samples), rng, 6), snr))


def _row(truth: np.ndarray, mean: np.ndarray, seen: np.ndarray) -> np.ndarray:
    return np.hstack([less_mean(truth - mean), fusion.with_lags(fusion.residual(mean, seen))])


def add_face(folder: Path, data: Path, decoded: Path, prepared: Path, of_sound: Path) -> None:
    model = load_model(of_sound)
    statistics = fusion_statistics(model, data, stem_takes(data, TUNING_TEXTS))
    replace(model, fusion=statistics).save(folder / of_sound.name)
