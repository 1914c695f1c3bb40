"""Faces simulated from an estimate of clean speech, each with a speaker and a tracker of its own.

How the lips go with the tongue differs from speaker to speaker, and a network that knows one way makes
the others worse. So a measure is only partly what the estimate says. The rest is this speaker's own
habit for each sound, and movement that has nothing to do with the speech.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from tonguetrace.inversion.estimate import Estimate
from tonguetrace.inversion.fusion import (
    HEIGHT,
    JAW_DROP,
    LOWER_PROTRUSION,
    SHOWS,
    UPPER_PROTRUSION,
    WIDTH,
    SeenFace,
)
from tonguetrace.inversion.listening import FRAME_RATE
from tonguetrace.motion.means import less_mean
from tonguetrace.tracks import TONGUE_CHANNELS

# Lowest and highest, for each of `DISTANCES`. They span stem-e2va's tuning texts and GRID's speaker 1.
_CORRELATION = np.array([[0.6, 0.1, 0.5, 0.3, 0.45], [0.95, 0.8, 0.95, 0.85, 0.9]])
_MOVEMENT = np.array([[2.0, 0.7, 1.2, 0.5, 0.8], [7.0, 3.5, 5.0, 2.0, 3.0]])  # standard deviation, in mm
_PRESENT = np.array([0.95, 0.6, 0.6, 0.75, 0.75])
_TONGUE = slice(len(TONGUE_CHANNELS))
_RIDGE = 0.1
_HABITS = 8  # directions in the space of sounds, in which a speaker may differ
_PICTURES_A_SECOND = (15, 25, 25, 30, 50, 60)
_LIKE_MSAK0, _LIKE_MSAK0_WITH_A_JAW = 0.2, 0.75  # his is the only jaw that was measured at length
_WIDER = 1.25  # he moves less than other speakers
_BY_CAMERA, _WITH_A_GAP = 0.4, 0.15


@dataclass(frozen=True)
class Relations:
    """How face and tongue go together in the teacher's estimates, and in speakers who were measured."""

    scale: np.ndarray  # how widely each of the teacher's channels ranges
    shows: np.ndarray  # channels × `DISTANCES`, each of unit variance
    taught: np.ndarray  # correlations, `DISTANCES` × the tongue's channels
    measured: np.ndarray  # the same for each real speaker, with NaN for a measure that they lack
    tongue_precision: np.ndarray
    departures: np.ndarray  # a long run of `TimeCourses.departures`

    @classmethod
    def of(cls, clean: Sequence[Estimate], measured: np.ndarray, departures: np.ndarray) -> "Relations":
        means = np.vstack([less_mean(estimate.mean) for estimate in clean])
        # The lips also go back as the mouth opens, but only rounding narrows them.
        covariance, shows = np.cov((means @ SHOWS).T), SHOWS.copy()
        shows[:, WIDTH] -= SHOWS[:, HEIGHT] * covariance[HEIGHT, WIDTH] / covariance[HEIGHT, HEIGHT]
        shows /= (means @ shows).std(axis=0)
        tongue = means[:, _TONGUE]
        precision = np.linalg.inv(np.corrcoef(tongue.T) + _RIDGE * np.eye(tongue.shape[1]))
        taught = correlations(means @ shows, tongue)
        return cls(means.std(axis=0), shows, taught, measured, precision, departures)


def correlations(face: np.ndarray, movement: np.ndarray) -> np.ndarray:
    """Of each measure with each of the tongue's channels, over the frames that have both."""
    known = np.isfinite(movement[:, _TONGUE]).all(axis=1)
    table = np.ma.corrcoef(np.ma.masked_invalid(np.hstack([face, movement[:, _TONGUE]])[known]), rowvar=False)
    return table.filled(np.nan)[: face.shape[1], face.shape[1] :]


class MadeSpeaker(NamedTuple):
    face: SeenFace
    movement: np.ndarray  # the teacher's, or nearer to msak0's for the same phones
    unheard: np.ndarray | float = 0.0  # the part of it that the face shows and no sound could


def made_speaker(
    clean: Estimate, like_msak0: np.ndarray, relations: Relations, rng: np.random.Generator
) -> MadeSpeaker:
    present, by_camera = rng.random(len(_PRESENT)) < _PRESENT, rng.random() < _BY_CAMERA
    present[HEIGHT] |= not present[JAW_DROP]
    unheard: np.ndarray | float = 0.0
    if rng.random() < (_LIKE_MSAK0_WITH_A_JAW if present[JAW_DROP] else _LIKE_MSAK0):
        share, likeness = rng.uniform(0.8, 1), rng.uniform(*_CORRELATION)
        if by_camera:  # it sees the skin of the chin, and no data tells how that carries the tongue
            likeness **= 0.5  # these paths are nearer to measured ones
        else:
            start = rng.integers(len(relations.departures) - len(clean))
            unheard = _WIDER * rng.uniform(0.5, 1) * relations.departures[start : start + len(clean)]
            likeness **= 0.2  # and with his departures from them, nearer still
        movement = share * _WIDER * like_msak0 + (1 - share) * clean.mean + unheard
        measures = _measures(movement, likeness, relations, rng)
    else:
        movement, likeness = clean.mean, rng.uniform(*_CORRELATION)
        measures = _measures(movement, likeness, relations, rng) + _as_measured(
            movement, likeness, relations, rng
        )
    distances = _with_rests(measures, clean.speech, rng) * np.exp(rng.uniform(*np.log(_MOVEMENT)))
    if by_camera:  # the inner lips meet before the sensors on them stop
        closed = np.quantile(distances[:, HEIGHT], rng.uniform(0, 0.35))
        distances[:, HEIGHT] = distances[:, HEIGHT].clip(closed)
    face = with_tracker_faults(np.where(present, distances, np.nan), by_camera, rng)
    return MadeSpeaker(face, movement, unheard)


def _measures(
    movement: np.ndarray, likeness: np.ndarray, relations: Relations, rng: np.random.Generator
) -> np.ndarray:
    """Of unit variance, and each correlated by `likeness` with what the movement shows."""
    shown = _standardised(movement @ relations.shows)
    sounds = movement / relations.scale
    habits = np.tanh(sounds @ rng.normal(0, 0.6, (sounds.shape[1], _HABITS)) + rng.normal(0, 1, _HABITS))
    drift = gaussian_filter1d(rng.normal(size=shown.shape), rng.uniform(2, 7), axis=0)
    share = rng.uniform(0.2, 0.8)
    own = share**0.5 * _standardised(habits @ rng.normal(size=(_HABITS, shown.shape[1])))
    own += (1 - share) ** 0.5 * _standardised(drift)
    # The jaw carries the lower lip, and lips that protrude also narrow.
    own[:, HEIGHT] += rng.random() * own[:, JAW_DROP]
    own[:, LOWER_PROTRUSION] += rng.random() * own[:, UPPER_PROTRUSION] - rng.random() * own[:, JAW_DROP]
    own[:, WIDTH] -= rng.random() * own[:, UPPER_PROTRUSION]
    return likeness * shown + np.sqrt(1 - likeness**2) * _standardised(own)


def _as_measured(
    movement: np.ndarray, likeness: np.ndarray, relations: Relations, rng: np.random.Generator
) -> np.ndarray:
    """What to add for the face to go with the tongue about as some mix of the real speakers' faces does."""
    mix = rng.dirichlet(np.ones(len(relations.measured)))[:, None, None] * np.isfinite(relations.measured)
    wanted = (mix * np.nan_to_num(relations.measured)).sum(axis=0) / mix.sum(axis=0)
    missing = (wanted - likeness[:, None] * relations.taught) * rng.uniform(0.5, 1.1)
    return (less_mean(movement) / relations.scale)[:, _TONGUE] @ relations.tongue_precision @ missing.T


def _with_rests(measures: np.ndarray, speech: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """In a pause the mouth rests in some posture, often closed, and wanders a little."""
    posture = rng.normal(0, 0.7, measures.shape[1])
    posture[[HEIGHT, JAW_DROP]] -= rng.uniform(0, 1.5)
    wandering = _standardised(gaussian_filter1d(rng.normal(size=(len(speech), 1)), 10, axis=0))
    resting = (1 - gaussian_filter1d(speech, 3)[:, None]) * rng.random()
    return (1 - resting) * measures + resting * (posture + rng.uniform(0, 0.6) * wandering)


def with_tracker_faults(distances: np.ndarray, by_camera: bool, rng: np.random.Generator) -> SeenFace:
    """At some frame rate, with noise, a small lag, and now and then a gap."""
    frames = np.arange(len(distances))
    pictures = np.arange(-rng.random(), len(frames) + 4, FRAME_RATE / rng.choice(_PICTURES_A_SECOND))
    lag, noise = rng.normal(0, 0.8), rng.uniform(0.02, 0.5)
    columns = (np.interp(pictures + lag, frames, column) for column in distances.T)
    seen = np.column_stack([np.interp(frames, pictures, c + rng.normal(0, noise, len(c))) for c in columns])
    weight = np.ones(len(frames))
    if rng.random() < _WITH_A_GAP:
        weight[rng.integers(len(frames)) :][: rng.integers(3, 80)] = 0
    return SeenFace(seen, weight, "camera" if by_camera else "sensors")


def _standardised(values: np.ndarray) -> np.ndarray:
    return (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-6)
