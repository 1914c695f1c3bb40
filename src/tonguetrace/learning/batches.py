"""Examples for the speaker's network, and batches of them that are varied so that minutes of data suffice."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tonguetrace.acoustics.log_mel import BANDS, HOP
from tonguetrace.inversion.listening import face_input
from tonguetrace.model.card import FrontEnd

SAMPLES_A_FRAME = 2 * HOP
CROP, BATCH = 150, 4  # frames, and crops to a step
# The amounts below are set by hand, to about the range of tempos, rooms and trackers that a speaker meets.
_TEMPOS = 0.8, 1.25
_NOISY = 0.3  # of the crops get noise, from 0 to 40 dB under the speech
# One draw from 0 to 1 decides which inputs a crop loses, since any may be missing later.
_LOSES_SOUND, _LOSES_SOME_FACE, _LOSES_FACE = 0.1, 0.5, 0.65
_FLAGS_IN_SILENCE = 0, 0.6, 0  # no speech and no voice, and the velum as it hangs in a pause


@dataclass(frozen=True)
class Example:
    """One take, or several joined, a row every 20 ms."""

    samples: np.ndarray
    face: np.ndarray  # standardised
    target: np.ndarray  # movement from rest
    flags: np.ndarray  # the base model's, which the new one keeps giving

    @classmethod
    def concatenate(cls, examples: Sequence["Example"]) -> "Example":
        padded = [np.pad(one.samples, (0, SAMPLES_A_FRAME * len(one) - len(one.samples))) for one in examples]
        return cls(
            np.concatenate(padded),
            np.concatenate([one.face for one in examples]),
            np.concatenate([one.target for one in examples]),
            np.concatenate([one.flags for one in examples]),
        )

    def __len__(self) -> int:
        return len(self.target)


class Batch(NamedTuple):
    """Of one crop, or with a first axis of crops."""

    spectra: np.ndarray
    face: np.ndarray
    target: np.ndarray
    flags: np.ndarray


def draw_batch(example: Example, front_end: FrontEnd, use: str, rng: np.random.Generator) -> Batch:
    crops = [_crop(example, front_end, use, rng) for _ in range(BATCH)]
    return Batch(*(np.array(part, np.float32) for part in zip(*crops, strict=True)))


def _crop(example: Example, front_end: FrontEnd, use: str, rng: np.random.Generator) -> Batch:
    frames = min(CROP, len(example) * 3 // 4)
    # In hops. Reading the spectra faster or slower changes the tempo and leaves the voice alone.
    positions = np.arange(2 * frames) * rng.uniform(*_TEMPOS)
    start = rng.uniform(0, max(0.0, 2 * len(example) - positions[-1] - 2))
    samples = _sometimes_noisy(
        example.samples[int(start * HOP) : int((start + positions[-1] + 1) * HOP)], rng
    )
    spectra = _coloured_and_masked(front_end.spectra(samples, np.round(positions * HOP).astype(int)), rng)
    rows = np.round((start + positions[::2]) / 2).astype(int).clip(max=len(example) - 1)
    flags, draw = example.flags[rows], rng.random()
    face = _as_tracked(example.face[rows], use, draw, rng)
    heard = use == "sound" or (use == "both" and draw > _LOSES_SOUND)
    if not heard:
        spectra = front_end.spectra(np.zeros_like(samples), np.arange(2 * frames))
        flags = np.tile(_FLAGS_IN_SILENCE, (frames, 1))
    return Batch(spectra, face_input(face, heard=heard), example.target[rows], flags)


def _sometimes_noisy(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    if rng.random() >= _NOISY:
        return samples
    noise = np.convolve(rng.standard_normal(len(samples)), rng.random(rng.integers(1, 12)), "same")
    return samples + (noise / noise.std() * samples.std() * 10 ** -rng.uniform(0, 2)).astype(np.float32)


def _coloured_and_masked(spectra: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Another microphone's colour, a lost band, and short holes that make it learn from context."""
    colour = np.interp(np.arange(BANDS), np.linspace(0, BANDS, 5), rng.normal(0, 0.03, 5))
    spectra = spectra + colour.astype(np.float32)
    low = rng.integers(BANDS)
    spectra[:, low : low + rng.integers(10)] = spectra.mean()
    for hole in rng.integers(len(spectra), size=len(spectra) // 50):
        spectra[hole : hole + rng.integers(2, 12)] = spectra.mean(axis=0)
    return spectra


def _as_tracked(face: np.ndarray, use: str, draw: float, rng: np.random.Generator) -> np.ndarray:
    """With a tracker's faults: no face, or a gap and lost channels; and always an offset and noise."""
    face = face.copy()
    if use == "both" and draw > _LOSES_FACE:
        face[:] = np.nan
    elif draw > _LOSES_SOME_FACE:
        start, stop = np.sort(rng.integers(len(face), size=2))
        face[start:stop] = np.nan
        face[:, rng.random(face.shape[1]) < 0.3] = np.nan
    return face + (rng.normal(0, 0.15, face.shape[1]) + rng.normal(0, rng.uniform(0, 0.2), face.shape))
