"""The summary figures that turn what the network hears into mm and their spread.

The network's own paths follow msak0 and HPRC's speakers. Texts 1 to 12 of stem-e2va add two more
speakers: each phone's mean position, how positions vary with the paths and the formants, and the
spread of the error. No network sees any of these while it is trained.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from scipy.optimize import minimize

from tonguetrace.motion.means import less_mean
from training.augment import Augmenter, add_noise, babble
from training.batches import Examples
from training.closures import closure_figures
from training.composition import Composer
from training.graphs import PATH_SETS, ReadOut, SpeechGraph
from training.hprc import vowel_middles
from training.inventory import INVENTORY
from training.listener import FRONT_END, Listener
from training.measured import SPEAKERS, TUNING_TEXTS, Measured, stem_takes
from training.targets import PROTRUSIONS, SENSORS, TargetTable
from training.teaching import FORMANT_PATHS, FORMANT_UNITS, PATH_UNIT, PATHS, TOKEN_PATHS

TONGUE, JAW, LIPS = [0, 1, 2, 3, 4, 5], [6, 7], [8, 9, 10, 11]
_BASIS = PATH_SETS * PATHS + len(INVENTORY)
# The network's share of each channel, against stem-e2va's. That has no jaw sensor, and its tip
# sensor sits further back than other corpora have it.
_OWN_SHARE = np.array([0.35, 0.55, 0.35, 0.35, 0.35, 0.35, 1, 1, 0.85, 0.7, 0.85, 0.7])
# These were chosen on the same texts, with the figures from one speaker and the score from the other.
_HEAD_SHARE = 0.6  # against the linear paths, which are less sharp
# Of HPRC's slopes, for the formants and for how this token's differ from its vowel's usual ones.
# The paths hold the rest already.
_FORMANT_SHARE, _TOKEN_SHARE = 0.6, 0.4
# More of F1 for the body's height, which would else follow F2 as much: of its path, and of the token's own.
_HEIGHTS, _HEIGHT_SHARES = [3, 5], (0.4, 0.3)
_SMOOTH_PATHS = PATHS  # where the linear paths start in the basis
_ROUNDING_SHARE = 0.4
_EVERY_NTH_TAKE = 40  # of the open speech, to find its mean
_SHRINKAGE = 0.02  # of the ridge regression, for each frame
_PHONE_SCALE = 10.0  # a phone's own offset is shrunk as if it were a path of this many mm
# In the X-Ray Microbeam postures the jaw ranges this share of the lower lip.
_JAW_PER_LOWER_LIP = np.array([0.35, 0.65])
_WELL_KNOWN = 60.0  # seconds of a sound in the teaching speech, at which half its strangeness is gone
# Most of the teaching speech is English, which makes the network doubt every other sound. This power
# of a sound's frequency is divided out before closures are made. Chosen on Common Voice's training clips.
_FAIRNESS, _LEAST_SECONDS = 0.6, 10.0
_LEAST_SHARES = (
    0.1,
    0.15,
    0.2,
    0.06,
    0.08,
    0.03,
)  # of the error's variance: a constant, and `ReadOut.variances`

Heard = dict[str, torch.Tensor]


@dataclass(frozen=True)
class HeardTake:
    speaker: str
    movement: np.ndarray
    heard: Heard

    @property
    def basis(self) -> np.ndarray:
        return self.heard["basis"][0].numpy()


@dataclass(frozen=True)
class OpenSpeech:
    """What the read-out needs to know of the teaching speech and of HPRC's vowels."""

    mean_basis: np.ndarray  # over frames of speech
    seconds: np.ndarray  # of each sound in the inventory
    vowel_sensors: np.ndarray
    vowel_formants: np.ndarray


def find_figures(folder: Path, data: Path, decoded: Path, prepared: Path, network: Path) -> None:
    """`default.npz`; and the same from each speaker alone, so that the other can be scored as unseen."""
    graph, examples = SpeechGraph(Listener.load(network)), Examples(data, decoded, prepared, seed=0)
    known = open_speech(graph, examples, data)
    takes = hear_takes(graph, stem_takes(data, TUNING_TEXTS), examples.augment)
    for name, speakers in {"default": SPEAKERS, **{speaker: [speaker] for speaker in SPEAKERS}}.items():
        clean, degraded = ([take for take in own if take.speaker in speakers] for own in takes)
        np.savez(folder / f"{name}.npz", **read_out_figures(clean, degraded, known))


def open_speech(graph: SpeechGraph, examples: Examples, data: Path) -> OpenSpeech:
    recordings, phones = examples.recordings, examples.frames["phone"]
    takes = [recordings.frames(index) for index in range(0, len(recordings.starts) - 1, _EVERY_NTH_TAKE)]
    basis = [hear(graph, recordings.sound(own))["basis"][0].numpy()[phones[own][::2] > 0] for own in takes]
    seconds = np.bincount(phones[phones >= 0], minlength=len(INVENTORY)) / 100
    return OpenSpeech(np.vstack(basis).mean(axis=0), seconds, *vowel_middles(data)[1:])


@torch.no_grad()
def hear(graph: SpeechGraph, samples: np.ndarray) -> Heard:
    heard = graph.hear(torch.from_numpy(FRONT_END.spectra(samples.astype(np.float32)))[None])
    return {name: heard[name] for name in ("basis", "phones", "thirds", "variance", "pause")}


def hear_takes(
    graph: SpeechGraph, takes: list[Measured], augment: Augmenter
) -> tuple[list[HeardTake], list[HeardTake]]:
    """Each take as it is, and again in babble or through the augmenter."""
    rng = augment.rng

    def degraded(samples: np.ndarray, index: int) -> np.ndarray:
        if index % 2:
            return augment(samples)
        return add_noise(samples, babble(augment.voices, len(samples), rng, 6), rng.uniform(-6, 12))

    return (
        [HeardTake(take.speaker, take.movement, hear(graph, take.samples)) for take in takes],
        [HeardTake(t.speaker, t.movement, hear(graph, degraded(t.samples, i))) for i, t in enumerate(takes)],
    )


def read_out_figures(
    clean: list[HeardTake], degraded: list[HeardTake], known: OpenSpeech
) -> dict[str, np.ndarray]:
    composer = Composer(TargetTable.load())
    mix = _mix(clean, known, composer)
    total = np.nanvar(np.vstack([take.movement[:, TONGUE + LIPS] for take in clean]), axis=0)
    total = _with_jaw(total)
    spreads = np.array([composer.target(symbol).spread[1, : len(SENSORS)] for symbol in INVENTORY])
    figures = closure_figures(composer) | {
        "mix": mix,
        "offset": -known.mean_basis @ mix,
        "fairness": _fairness(known.seconds),
        "total_variance": total,
        "freedom": spreads**2,
        "strangeness": np.outer(_WELL_KNOWN / (_WELL_KNOWN + known.seconds), total),
    }
    return figures | _variance_figures(ReadOut(figures), clean + degraded)


def _fairness(seconds: np.ndarray) -> np.ndarray:
    """A factor for each sound's chance, with a mean of 1 over speech. A pause's is 1."""
    factors, is_sound = (seconds + _LEAST_SECONDS) ** -_FAIRNESS, np.arange(len(seconds)) != INVENTORY.silence
    return np.where(is_sound, factors / np.average(factors, weights=seconds * is_sound), 1)


def _mix(clean: list[HeardTake], known: OpenSpeech, composer: Composer) -> np.ndarray:
    """Basis × channels: the network's paths and stem-e2va's regression, at equal spread, and blended."""
    basis, movement = _pooled(clean)
    slopes = _formant_slopes(known)
    of_head, linear = (np.eye(_BASIS, len(SENSORS), -first) for first in (0, PATHS))
    own = PATH_UNIT * (_HEAD_SHARE * of_head + (1 - _HEAD_SHARE) * linear)
    size = (basis @ own).std(axis=0)
    own[FORMANT_PATHS, TONGUE] += _FORMANT_SHARE * slopes[:, TONGUE]
    mix = own.copy()
    for channels, related in ((TONGUE, TONGUE), (LIPS, JAW + LIPS)):
        sensed = _regression(basis, movement[:, channels], related)
        sizes = [(basis @ part).std(axis=0) for part in (own[:, channels], sensed)]
        share = _OWN_SHARE[channels]
        blend = share * own[:, channels] / sizes[0] + (1 - share) * sensed / sizes[1]
        mix[:, channels] = blend / (basis @ blend).std(axis=0) * size[channels]
    mix[TOKEN_PATHS] += _TOKEN_SHARE * slopes
    for path, share in zip((FORMANT_PATHS.start, TOKEN_PATHS.start), _HEIGHT_SHARES, strict=True):
        mix[_SMOOTH_PATHS + path, _HEIGHTS] += share * slopes[0, _HEIGHTS]
    mix[:, PROTRUSIONS] = _with_rounding(mix, basis, composer)
    # msak0 moves his jaw little. Give it the range that goes with the lower lip's.
    ranges = (basis @ mix).std(axis=0)
    mix[:, JAW] *= _JAW_PER_LOWER_LIP * ranges[LIPS[2:]] / ranges[JAW]
    return mix


def _with_rounding(mix: np.ndarray, basis: np.ndarray, composer: Composer) -> np.ndarray:
    """The protrusions' columns, at the same range, with a share of each vowel's and /w/'s own target.

    The paths alone blur rounding, since the jaw moves the lower lip forward as far as rounding does.
    """
    columns = mix[:, PROTRUSIONS].copy()
    for symbol, sound in INVENTORY.phones.items():
        if sound.is_vowel or sound.rounded:
            target = composer.target(symbol).position[1, PROTRUSIONS]
            columns[PATH_SETS * PATHS + INVENTORY.index(symbol)] += _ROUNDING_SHARE * target
    # Nearly every /w/ was taught with msak0's, who rounds less than the vowels beside it are composed.
    lacking = composer.target("w").position - composer.target("w", english=True).position
    columns[PATH_SETS * PATHS + INVENTORY.index("w")] += lacking[1, PROTRUSIONS]
    return columns * (basis @ mix[:, PROTRUSIONS]).std(axis=0) / (basis @ columns).std(axis=0)


def _pooled(takes: list[HeardTake]) -> tuple[np.ndarray, np.ndarray]:
    """The basis and the movement, in which each speaker counts alike however far they move."""
    basis = np.vstack([less_mean(take.basis) for take in takes])
    speakers = np.concatenate([[take.speaker] * len(take.movement) for take in takes])
    movement = np.vstack([take.movement for take in takes])
    measured = np.isfinite(movement[:, 0])
    basis, speakers, movement = basis[measured], speakers[measured], np.nan_to_num(movement[measured])
    for speaker in set(speakers):
        movement[speakers == speaker] /= movement[speakers == speaker].std(axis=0) + 1e-9
    return basis, movement


def _regression(basis: np.ndarray, movement: np.ndarray, related: list[int]) -> np.ndarray:
    """Ridge regression on the `related` channels' paths, the formants' and the phones."""
    paths = np.add.outer(PATHS * np.arange(PATH_SETS), np.r_[related, FORMANT_PATHS]).ravel()
    columns = np.r_[paths, PATH_SETS * PATHS : _BASIS]
    scale = np.where(columns < PATH_SETS * PATHS, PATH_UNIT, _PHONE_SCALE)
    inputs = basis[:, columns] * scale
    normal = inputs.T @ inputs + _SHRINKAGE * len(inputs) * np.eye(len(columns))
    weights = np.zeros((_BASIS, movement.shape[1]))
    weights[columns] = scale[:, None] * np.linalg.solve(normal, inputs.T @ movement)
    return weights


def _formant_slopes(known: OpenSpeech) -> np.ndarray:
    """Formants × channels: how HPRC's vowels go with F1 and F2. F3 adds nothing to those."""
    sensors, formants = (
        part.reshape(-1, part.shape[-1]) for part in (known.vowel_sensors, known.vowel_formants)
    )
    slopes = np.linalg.lstsq((formants / FORMANT_UNITS)[:, :2], sensors, rcond=None)[0]
    return np.vstack([slopes, np.zeros(len(SENSORS))])


@torch.no_grad()
def _variance_figures(read_out: ReadOut, takes: list[HeardTake]) -> dict[str, np.ndarray]:
    """For each channel, the likeliest variance: a constant, and a weight for each thing that widens it."""
    pairs = [(take, read_out.mean(take.heard)) for take in takes]
    errors = np.vstack([less_mean(take.movement - mean[0].numpy()) for take, mean in pairs])
    parts = np.vstack([read_out.variances(take.heard, mean)[0].numpy() for take, mean in pairs])
    measured = np.isfinite(errors[:, 0])
    weights = [_likeliest_weights(parts[measured, c], errors[measured, c] ** 2) for c in TONGUE + LIPS]
    weights = np.insert(weights, JAW[0], weights[-2:], axis=0)
    # The jaw's error is taken as the lower lip's, scaled, with the same share for each part.
    means = np.c_[np.ones(len(SENSORS)), parts.mean(axis=0)]
    weights[JAW] *= _JAW_PER_LOWER_LIP[:, None] ** 2 * means[LIPS[2:]] / means[JAW]
    return {"least_variance": weights[:, 0], "variance_weights": weights[:, 1:]}


def _likeliest_weights(parts: np.ndarray, squared_errors: np.ndarray) -> np.ndarray:
    inputs = np.c_[np.ones(len(parts)), parts]

    def cost(logs: np.ndarray) -> float:
        variance = inputs @ np.exp(logs)
        return float(np.mean(np.log(variance) + squared_errors / variance))

    # Two speakers of one language cannot show what each part is worth, so none may vanish.
    least = np.log(squared_errors.mean() * np.array(_LEAST_SHARES) / inputs.mean(axis=0))
    return np.exp(minimize(cost, least + 0.5, bounds=[(low, None) for low in least]).x)


def _with_jaw(variances: np.ndarray) -> np.ndarray:
    return np.insert(variances, JAW[0], variances[-2:] * _JAW_PER_LOWER_LIP**2)
