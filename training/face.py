"""The two networks that correct an estimate from noisy sound, or from none, by what the face does.

The teacher is the model's own estimate from the clean sound. The faces are simulated from that
estimate for all the open speech, and are real for GRID's speaker 1, as our tracker sees them.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from tonguetrace.face.columns import DISTANCES, as_measures, centred
from tonguetrace.inversion import face_network
from tonguetrace.inversion.estimate import FLAGS
from tonguetrace.inversion.face_windows import AROUND, SO_FAR
from tonguetrace.inversion.fusion import HEIGHT, SHOWS
from tonguetrace.inversion.listening import FRAME_RATE
from tonguetrace.inversion.noise_level import local_variance
from tonguetrace.learning.export import to_graph
from tonguetrace.learning.network import Dense
from tonguetrace.model.file import Model, load_model
from tonguetrace.model.statistics import FusionStatistics
from tonguetrace.motion.means import less_mean
from tonguetrace.motion.sync import lagged_correlation
from tonguetrace.tracks import CHANNELS, Tracks
from training.appearance import fit_correction
from training.face_material import Heard, hear_films, hear_speech
from training.made_faces import MadeSpeaker, Relations, correlations, made_speaker, with_tracker_faults
from training.measured import TUNING_TEXTS, stem_takes
from training.mocha import msak0_takes
from training.optimising import optimise
from training.speech import grid
from training.time_courses import TimeCourses

_NO_SOUND, _QUIET, _WRONG_FACE, _FILMED = 0.3, 0.1, 0.04, 0.05  # shares of examples
# SNRs, and the share of the noise's error to undo at each. Clean speech of an unfamiliar kind has the
# spread of light babble, so there the face may only nudge. Set on stem-e2va's tuning texts.
_BOLDNESS = ((-5, 7), (0.9, 0.4))
_WIDTH, _DISTANCES, _BATCH = 96, (1, 2, 4, 8, 1), 24
_EXAMPLES_A_STEP = 5  # that are made, so each is used about five times
_EVERY_NTH_FILM, _STEPS, _STREAM_STEPS = 3, 7000, 2500
_DEPARTURES = 200_000  # frames, which examples take their stretches from
_CHANNEL_WEIGHTS = torch.tensor([1.0] * 6 + [0.3] * 6)  # lips and jaw will follow the face anyway


class Block(nn.Module):
    def __init__(self, distance: int, causal: bool) -> None:
        super().__init__()
        self.distance, self.padding = distance, (2 * distance, 0) if causal else (distance, distance)
        self.norm = nn.LayerNorm(_WIDTH)
        self.gather, self.mix = Dense(3 * _WIDTH, _WIDTH), Dense(_WIDTH, _WIDTH, 0.3)

    def forward(self, values: Tensor) -> Tensor:
        padded, near = functional.pad(self.norm(values), (0, 0, *self.padding)), self.distance
        taps = torch.cat([padded[:, : -2 * near], padded[:, near:-near], padded[:, 2 * near :]], dim=2)
        return values + self.mix(functional.relu(self.gather(taps)))


class FaceNetwork(nn.Module):
    """`face_network.network_inputs` to `face_network.OUTPUTS`."""

    def __init__(self, inputs: int, channels: int, causal: bool) -> None:
        super().__init__()
        assert 2 * sum(_DISTANCES) <= face_network.REACH
        self.project = Dense(inputs, _WIDTH)
        self.blocks = nn.Sequential(*(Block(distance, causal) for distance in _DISTANCES))
        self.sizes = [channels, channels, len(FLAGS)]
        self.out = Dense(_WIDTH, sum(self.sizes), 0.1)

    def forward(self, inputs: Tensor) -> tuple[Tensor, ...]:
        return self.out(self.blocks(self.project(inputs))).float().split(self.sizes, dim=2)


def agreement_statistics(model: Model, films: list[Heard]) -> FusionStatistics:
    """How well the speaker's own lips follow the estimate, from quiet to no sound at all."""
    levels, agreement = [], []
    for estimates in zip(*(film.noisy.values() for film in films), strict=True):
        levels.append(
            np.mean([np.average(local_variance(e, model), weights=e.speech + 1e-6) for e in estimates])
        )
        pairs = [
            (estimate.mean @ SHOWS[:, [HEIGHT]], film.face.distances[:, [HEIGHT]])
            for estimate, film in zip(estimates, films, strict=True)
        ]
        agreement.append(lagged_correlation(pairs, FRAME_RATE, 0.04)[1].max())
    rising = np.maximum.accumulate(levels)
    return FusionStatistics(np.r_[rising, max(1.0, rising[-1] + 0.1)], np.r_[agreement, 0.0])


@dataclass(frozen=True)
class Material:
    """What examples are drawn from."""

    speech: list[Heard]
    films: list[Heard]
    relations: Relations


def measured_correlations(data: Path) -> np.ndarray:
    """Speakers × measures × the tongue's channels: summary figures, from the takes that are not scored."""
    speakers = defaultdict(list)
    for take in stem_takes(data, TUNING_TEXTS):
        time = np.arange(len(take.movement)) / FRAME_RATE
        speakers[take.speaker].append((centred(as_measures(take.motion)).at(time).array(), take.movement))
    for labelled in msak0_takes(data, scored=False):
        movement = less_mean(labelled.motion[:, : len(CHANNELS)])
        sensors = Tracks.from_array(np.arange(len(movement)) / 100, movement, CHANNELS)
        speakers["msak0"].append((centred(as_measures(sensors)).array(), movement))
    return np.array([correlations(*map(np.vstack, zip(*takes, strict=True))) for takes in speakers.values()])


def _example(model: Model, material: Material, causal: bool, rng: np.random.Generator) -> list[np.ndarray]:
    """The inputs, the wanted change, the spread before, the variance after, and flags before and after."""
    scale, speech = model.spread_without_input, material.speech
    stretches = material.films if rng.random() < _FILMED else speech
    stretch, kind = stretches[rng.integers(len(stretches))], rng.random()
    clean = stretch.clean
    if stretch.video:
        distances = stretch.face.distances * rng.uniform(0.6, 1.4, len(DISTANCES))
        face, movement, unheard = MadeSpeaker(with_tracker_faults(distances, True, rng), clean.mean)
    else:
        seen = (
            speech[rng.integers(len(speech))] if kind > _NO_SOUND and rng.random() < _WRONG_FACE else stretch
        )
        face, movement, unheard = made_speaker(seen.clean, seen.like_msak0, material.relations, rng)
    if kind < _NO_SOUND and not causal:  # a stream always has sound
        heard, change, spread = None, movement, np.broadcast_to(scale, movement.shape)
    else:
        snr = np.inf if kind > 1 - _QUIET else rng.choice(list(stretch.noisy))
        heard = stretch.noisy.get(snr, clean)
        change, spread = (clean.mean + unheard - heard.mean) * np.interp(snr, *_BOLDNESS), heard.spread
    inputs = face_network.network_inputs(heard, face, model, SO_FAR if causal else AROUND)
    logits = np.broadcast_to(face_network.flag_logits(heard), clean.flags.shape)
    # What the wanted change leaves of the noise's error, and the teacher's own, which no face removes.
    left = clean.spread**2 + (0 if heard is None else (clean.mean + unheard - heard.mean - change) ** 2)
    columns = inputs, change / scale, spread / scale, left / scale**2, logits, clean.flags
    return [column.astype(np.float16) for column in columns]


def train_network(model: Model, material: Material, *, causal: bool, steps: int) -> bytes:
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    examples = [_example(model, material, causal, rng) for _ in range(_EXAMPLES_A_STEP * steps)]
    columns = [torch.tensor(np.array(column)) for column in zip(*examples, strict=True)]
    network = FaceNetwork(columns[0].shape[2], len(model.spread_without_input), causal)

    def next_loss() -> Tensor:
        chosen = torch.randint(len(examples), (_BATCH,))
        inputs, wanted, spread, left, logits, flags = (column[chosen].float() for column in columns)
        change, log_ratio, flag_change = network(inputs)
        squares = (change - wanted) ** 2
        variance = (squares.detach() + left) / spread**2
        likelihood = log_ratio + 0.5 * variance * torch.exp(-2 * log_ratio)
        flag_loss = functional.binary_cross_entropy_with_logits(logits + flag_change, flags)
        return (_CHANNEL_WEIGHTS * squares).mean() + 0.05 * likelihood.mean() + 0.1 * flag_loss

    optimise([(network.parameters(), 4e-3)], steps, next_loss)
    return to_graph(network, {"inputs": columns[0][:1].float()}, face_network.OUTPUTS)


def add_face(folder: Path, data: Path, decoded: Path, prepared: Path, of_sound: Path) -> None:
    model, rng = load_model(of_sound), np.random.default_rng(0)
    courses, clips = TimeCourses.of_msak0(data, model.inventory), [c for c in grid(data) if not c.scored]
    speech = hear_speech(model, data, decoded, courses, rng)
    # Appearance is to mend what the networks get wrong in films that they have not seen.
    films, fresh_films = (
        hear_films(model, data, decoded, clips[first::_EVERY_NTH_FILM], rng) for first in (0, 1)
    )
    departures = courses.departures(_DEPARTURES, rng)
    relations = Relations.of([heard.clean for heard in speech], measured_correlations(data), departures)
    material = Material(speech, films, relations)
    graphs = {
        "face": train_network(model, material, causal=False, steps=_STEPS),
        "face_stream": train_network(model, material, causal=True, steps=_STREAM_STEPS),
    }
    fusion = agreement_statistics(model, films + fresh_films)
    model = replace(model, graphs=model.graphs | graphs, fusion=fusion)
    fusion = replace(fusion, appearance=fit_correction(model, fresh_films))
    replace(model, fusion=fusion).save(folder / of_sound.name)
