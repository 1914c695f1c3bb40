"""How the articulators differ from a noisy sound's estimate, given what the face shows.

The teacher is the estimate from the clean sound. The faces are GRID speaker 1's, and, since GRID has
51 words, also faces simulated from the clean estimate of other open speech. A camera's mouth width
is not the distance between two sensors, so measures from sensors get figures of their own.
"""

from itertools import product
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d

from tonguetrace.face.columns import as_measures, centred
from tonguetrace.inversion import fusion
from tonguetrace.inversion.listening import FRAME_RATE, listen
from tonguetrace.inversion.speaking_face import measure_face
from tonguetrace.inversion.windows import Frames
from tonguetrace.io.loading import load_tracks
from tonguetrace.model.file import Model
from tonguetrace.motion.sync import lagged_correlation
from tonguetrace.tracks import Tracks
from training.align import load_aligned
from training.augment import add_noise, babble, stretch_of
from training.figures import JAW
from training.labels import Speaker
from training.measured import Measured, less_mean
from training.speech import Utterance

_SNRS = (60, 10, 4, 0, -5, -12, None)  # and no sound at all
_SIMULATED_LENGTH = 48000
_SIMULATED_NOISE = np.array([1.5, 2.0, 1.2, 0.8, 1.0])  # mm, of each measure about the clean estimate


def tracked_face(utterance: Utterance, cache: Path) -> Tracks:
    if not (path := cache / "faces" / f"{utterance.name}.npz").exists():
        measure_face(utterance.path, tracker="landmarks").save(path)
    return load_tracks(path)


def fusion_figures(
    model: Model, clips: list[Utterance], speakers: list[Speaker], cache: Path
) -> dict[str, np.ndarray]:
    rng, voices = np.random.default_rng(0), [speaker.samples for speaker in speakers]
    takes = [
        (load_aligned(clip, cache).samples.astype(np.float32), tracked_face(clip, cache)) for clip in clips
    ]
    takes += [
        (stretch_of(voices[index % len(voices)], _SIMULATED_LENGTH, rng), None) for index in range(len(clips))
    ]
    rows, doubts, pairs = ({snr: [] for snr in _SNRS} for _ in range(3))
    for samples, face in takes:
        clean = listen(model, samples, ["mean"])["mean"]
        noise = gaussian_filter1d(rng.standard_normal((len(clean), len(_SIMULATED_NOISE))), 3, axis=0)
        seen = clean @ fusion.SHOWS + noise / noise.std(axis=0) * _SIMULATED_NOISE
        if face:  # one camera does not measure protrusion, so that stays simulated
            seen[:, :3] = centred(face).at(np.arange(len(clean)) / FRAME_RATE).array()[:, :3]
        for snr in _SNRS:
            estimate = np.zeros_like(clean)
            if snr is not None:
                heard = _in_babble(model, samples, voices, snr, rng)
                estimate = heard["mean"]
                doubts[snr].append(
                    np.average(fusion.local_doubt(heard, model), weights=heard["flags"][:, 0] + 1e-6)
                )
            if face:
                pairs[snr].append((estimate @ fusion.SHOWS[:, :1], seen[:, :1]))
            rows[snr].append(_row(clean, estimate, seen))
    levels = [np.mean(doubts[snr]) for snr in _SNRS[:-1]]
    return {
        "fusion/levels": np.array([*levels, max(1.0, levels[-1] + 0.1)]),
        "fusion/covariances": np.array([np.cov(np.nan_to_num(np.vstack(rows[snr])).T) for snr in _SNRS]),
        "fusion/agreement": np.array(
            [lagged_correlation(pairs[snr], FRAME_RATE, 0.04)[1].max() for snr in _SNRS]
        ),
    }


def sensor_figures(
    model: Model, arrays: dict[str, np.ndarray], takes: list[Measured], speakers: list[Speaker]
) -> dict[str, np.ndarray]:
    """The same covariances from real sensors, at the same levels of doubt, and half of each."""
    rng, voices, rows, doubts = np.random.default_rng(0), [speaker.samples for speaker in speakers], [], []
    for take, snr in product(takes, _SNRS):
        estimate, doubt = np.zeros_like(take.movement), np.full(len(take.movement), np.inf)
        if snr is not None:
            heard = _in_babble(model, take.samples, voices, snr, rng)
            estimate, doubt = heard["mean"], fusion.local_doubt(heard, model)
        seen = centred(as_measures(take.motion)).at(np.arange(len(estimate)) / FRAME_RATE).array()
        rows.append(_row(take.movement, estimate, seen))
        doubts.append(doubt)
    values, levels, taught = (
        np.nan_to_num(np.vstack(rows)),
        arrays["fusion/levels"],
        arrays["fusion/covariances"],
    )
    weights = [np.interp(np.concatenate(doubts), levels, share) + 1e-9 for share in np.eye(len(levels))]
    blend = (taught + [np.cov(values.T, aweights=own) for own in weights]) / 2
    blend[..., JAW] = taught[..., JAW]  # these takes have no jaw sensor
    return {"fusion/sensor_covariances": blend}


def _in_babble(
    model: Model, samples: np.ndarray, voices: list[np.ndarray], snr: float, rng: np.random.Generator
) -> Frames:
    return listen(
        model, add_noise(samples, babble(voices, len(samples), rng, 6), snr), ["mean", "spread", "flags"]
    )


def _row(truth: np.ndarray, estimate: np.ndarray, seen: np.ndarray) -> np.ndarray:
    return np.hstack([less_mean(truth - estimate), fusion.with_lags(fusion.surprise(estimate, seen))])
