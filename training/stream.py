"""Distil the causal network from the file model, which hears the same degraded sound, whole."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from tonguetrace.acoustics.log_mel import normalise, running_peak
from tonguetrace.inversion.causal import CONTEXT
from tonguetrace.inversion.estimate import FLAGS
from tonguetrace.learning.network import HIDDEN, RECURRENT, CausalEncoder, Dense, fast_products
from training.batches import Examples, made_ahead
from training.graphs import SpeechGraph
from training.inventory import INVENTORY
from training.listener import FRONT_END, save_state
from training.optimising import optimise
from training.released import load_released_stream
from training.targets import SENSORS
from training.teaching import PATH_UNIT

DELAY = 3  # frames that the network hears past the one that it answers for
STREAM_OUTPUTS = ("mean", "spread", "flags", "next_state")
_HOURS, _STEPS = 7, 4000
_FRAMES, _CROP, _BATCH = 300, 100, 24
# What the file model gives for each frame. Its phones and its own frames only help the student learn.
_TAUGHT = {
    "mean": len(SENSORS),
    "spread": len(SENSORS),
    "flags": len(FLAGS),
    "phones": len(INVENTORY),
    "hidden": HIDDEN,
}


class StreamGraph(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = CausalEncoder()
        self.mean, self.log_spread = (Dense(RECURRENT, len(SENSORS), 0.1) for _ in range(2))
        self.flags = Dense(RECURRENT, len(FLAGS), 0.1)

    def forward(self, spectra: Tensor, state: Tensor) -> tuple[Tensor, ...]:
        hidden, state = self.encoder(spectra, state)
        spread = self.log_spread(hidden).exp()
        return PATH_UNIT * self.mean(hidden), PATH_UNIT * spread, self.flags(hidden).sigmoid(), state


def train_stream(
    folder: Path, data: Path, decoded: Path, prepared: Path, network: Path, figures: Path
) -> None:
    torch.manual_seed(0)
    teacher, examples = (
        SpeechGraph.load(network, figures / "default.npz"),
        Examples(data, decoded, prepared, seed=0),
    )
    spectra, taught = _hear_with_teacher(teacher, examples, round(_HOURS * 3600 * 50 / _FRAMES))
    student, helpers = StreamGraph(), Dense(RECURRENT, len(INVENTORY) + HIDDEN)
    load_released_stream(student.encoder)
    rng = np.random.default_rng(0)

    def next_loss() -> Tensor:
        # Mostly short crops, for a large batch; some whole ones, so that the state learns to last.
        frames, count = (_CROP, _BATCH) if rng.random() < 5 / 6 else (_FRAMES, _BATCH // 3)
        starts = rng.integers(-60, _FRAMES - frames + 1, count).clip(0)
        picks = list(zip(rng.integers(len(spectra), size=count), starts, strict=True))
        heard = torch.stack([spectra[i][2 * at : 2 * (at + frames) + CONTEXT - 1].float() for i, at in picks])
        right = torch.stack([taught[i][at : at + frames - DELAY].float() for i, at in picks])
        own = student.encoder(heard)[0][:, DELAY:]
        return _loss(student, helpers, own, *right.split(list(_TAUGHT.values()), dim=2))

    stem = list(student.encoder.stem.parameters())
    rest = [p for name, p in student.named_parameters() if ".stem." not in name] + list(helpers.parameters())
    optimise([(stem, 3e-4), (rest, 2e-3)], _STEPS, next_loss)
    save_state(student, folder)


@torch.no_grad()
def _hear_with_teacher(
    teacher: SpeechGraph, examples: Examples, count: int
) -> tuple[list[Tensor], list[Tensor]]:
    """The student's spectra for each stretch, and the columns of `_TAUGHT`."""

    def both_ways() -> tuple[np.ndarray, np.ndarray]:
        spectra = examples.draw(2 * _FRAMES)[0]
        causal = normalise(spectra, running_peak(spectra, FRONT_END.peak_decay))
        return FRONT_END.normalised(spectra), np.pad(causal, ((CONTEXT, 0), (0, 0)), "edge").astype(
            np.float16
        )

    spectra, taught, stretches = [], [], made_ahead(both_ways)
    for _ in range(count):
        whole, causal = next(stretches)
        with fast_products():
            heard = teacher.outputs(whole[None])
        columns = (
            heard["mean"] / PATH_UNIT,
            heard["spread"] / PATH_UNIT,
            heard["flags"],
            heard["phones"].exp(),
        )
        spectra.append(causal.clone())
        taught.append(torch.cat([*columns, heard["features"][..., -HIDDEN:]], dim=2)[0].half())
    return spectra, taught


def _loss(student: StreamGraph, helpers: Dense, own: Tensor, *taught: Tensor) -> Tensor:
    mean, spread, flags, phones, hidden = taught
    error, log_spread = (student.mean(own) - mean) ** 2, student.log_spread(own).float()
    own_phones, own_hidden = helpers(own).split([len(INVENTORY), HIDDEN], dim=2)
    # Its variance is the teacher's, and its own distance from the teacher.
    variance = spread**2 + error.detach()
    return (
        20 * error.mean()
        + 0.5 * functional.cross_entropy(own_phones.flatten(0, 1), phones.flatten(0, 1))
        + 2 * functional.binary_cross_entropy_with_logits(student.flags(own), flags.clamp(0, 1))
        + (log_spread + 0.5 * variance * torch.exp(-2 * log_spread)).mean()
        + functional.mse_loss(own_hidden, hidden)
    )
