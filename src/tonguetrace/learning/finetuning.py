"""Fine-tuning the base model's encoder, with a new temporal head, on measured motion."""

import hashlib
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.optim import swa_utils

from tonguetrace.acoustics.log_mel import BANDS
from tonguetrace.inversion.estimate import FLAGS
from tonguetrace.inversion.listening import face_input
from tonguetrace.io.writing import Output
from tonguetrace.learning.batches import BATCH, CROP, SAMPLES_A_FRAME, Batch, Example, draw_batch
from tonguetrace.learning.checkpoint import TrainingState
from tonguetrace.learning.export import load_weights, to_graph
from tonguetrace.learning.network import HIDDEN, WIDTH, Dense, Encoder, Head, fast_products, fit_loss
from tonguetrace.model.card import FrontEnd
from tonguetrace.model.file import Model
from tonguetrace.motion.means import known_mean
from tonguetrace.tracks import Progress

# Set by hand, for a few minutes of speech on two cores. `benchmarks.laboratory` scores the result.
EPOCHS, _PATIENCE = 50, 15
_FEWEST_STEPS, _MOST_STEPS = 12, 400  # to an epoch
_ENCODER_RATE, _HEAD_RATE, _WARM_UP_STEPS = 1.5e-4, 1.5e-3, 30
_FLAG_WEIGHT = 0.3
_LONGEST = 400  # frames that are scored at once: a little over a window of `invert`


class SpeakerNetwork(torch.nn.Module):
    def __init__(self, face_channels: int, size: np.ndarray) -> None:
        """`size` is each channel's standard deviation, in which the head answers."""
        super().__init__()
        self.encoder, self.flags = Encoder(), Dense(HIDDEN, len(FLAGS))
        self.heard = Dense(WIDTH + HIDDEN, HIDDEN)
        self.face_width = face_input(np.zeros((1, face_channels)), heard=True).shape[1]
        self.head = Head(HIDDEN + self.face_width, len(size))
        self.register_buffer("size", torch.tensor(size, dtype=torch.float32))
        self.register_buffer("calibration", torch.ones(len(size)))

    def standardised(self, spectra: Tensor, face: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The mean and log spread in units of `size`, and the flags' logits."""
        levels = self.encoder.levels(spectra)
        hidden = self.encoder.summarise(levels)
        sound = self.heard(functional.dropout(torch.cat([levels[-1], hidden], dim=2), 0.2, self.training))
        has_sound = face[..., -1:]
        return *self.head(torch.cat([sound * has_sound, face], dim=2)), self.flags(hidden)

    def forward(self, spectra: Tensor, face: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        mean, log_spread, logits = self.standardised(spectra, face)
        flags, spread = logits.sigmoid(), log_spread.exp() * self.calibration
        # With no speech and no face the tongue could be anywhere, so the spread nears the whole range.
        has_face = face[..., :-1].abs().sum(dim=2, keepdim=True).clamp(max=1)
        unknown = (1 - flags[..., :1]) * (1 - has_face)
        spread = spread + 0.7 * unknown * (1 - spread).clamp(min=0)
        return mean * self.size, spread * self.size, flags


def fine_tune(
    base: Model,
    taught: Sequence[Example],
    held_out: Sequence[Example],
    use: str,
    *,
    epochs: int = EPOCHS,
    checkpoint: Output | None = None,
    progress: Progress | None = None,
) -> bytes:
    """The `speech` graph of the best epoch on `held_out`. With a checkpoint, it resumes from there."""
    whole, front_end = Example.concatenate(taught), base.card.front_end
    state, identity = _first_state(base, whole, epochs), _identity(base, whole, use, epochs)
    if checkpoint:
        state.resume(checkpoint, identity)
    steps = int(np.clip(len(whole) / CROP / BATCH, _FEWEST_STEPS, _MOST_STEPS))
    while (epoch := len(state.errors)) < epochs and state.epochs_since_best < _PATIENCE:
        # Seeds go by the epoch, so that a resumed run ends as an unbroken one does.
        rng = np.random.default_rng(epoch)
        torch.manual_seed(epoch)
        for step in range(epoch * steps, (epoch + 1) * steps):
            _set_rates(state.optimiser, step, epochs * steps)
            _train_on(state, draw_batch(whole, front_end, use, rng))
            if progress:
                progress(step / (epochs * steps))
        errors, _ = _errors_and_spreads(state.average.module, held_out, use, front_end)
        state.end_epoch(float(np.nanmean(errors**2)))
        if checkpoint:
            state.save(checkpoint, identity)
    network = state.network
    network.load_state_dict(state.best)
    _calibrate(network, *_errors_and_spreads(network, held_out, use, front_end))
    inputs = {"spectra": torch.zeros(1, 100, BANDS), "face": torch.zeros(1, 50, network.face_width)}
    return to_graph(network, inputs, ("mean", "spread", "flags"))


def _first_state(base: Model, whole: Example, epochs: int) -> TrainingState:
    torch.manual_seed(0)
    network = SpeakerNetwork(whole.face.shape[1], np.nanstd(whole.target, axis=0) + 1e-6)
    load_weights(network.encoder, base.graphs["speech"], "encoder.")
    network.to("cuda" if torch.cuda.is_available() else "cpu")
    # The running mean of the weights is steadier than any one step's, and is what is kept.
    decay = 1 - 1 / min(80, 2 * epochs)
    average = swa_utils.AveragedModel(network, multi_avg_fn=swa_utils.get_ema_multi_avg_fn(decay))
    head = [weights for name, weights in network.named_parameters() if not name.startswith("encoder.")]
    groups = [{"params": network.encoder.parameters()}, {"params": head}]
    return TrainingState(network, average, torch.optim.AdamW(groups, weight_decay=0.05, fused=True))


def _identity(base: Model, whole: Example, use: str, epochs: int) -> str:
    """A checkpoint serves only the same data and settings."""
    digest = hashlib.sha256(f"{use} {epochs} {base.fingerprint}".encode())
    for array in (whole.samples, whole.face, whole.target):
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


def _set_rates(optimiser: torch.optim.Optimizer, step: int, steps: int) -> None:
    """A random head would spoil the encoder, so the head warms up first. Both fade after a third."""
    encoder, head = optimiser.param_groups
    warm, fade = (step + 1) / _WARM_UP_STEPS, min(1, 1.5 * (1 - step / steps))
    head["lr"] = _HEAD_RATE * min(warm, 1) * fade
    encoder["lr"] = _ENCODER_RATE * min(max(warm - 1, 0), 1) * fade


def _train_on(state: TrainingState, batch: Batch) -> None:
    network = state.network.train()
    spectra, face, target, flags = (torch.from_numpy(part).to(network.size.device) for part in batch)
    with fast_products():
        mean, log_spread, logits = network.standardised(spectra, face)
    flag_loss = functional.binary_cross_entropy_with_logits(logits, flags)
    state.optimiser.zero_grad()
    (fit_loss(mean, log_spread, target / network.size) + _FLAG_WEIGHT * flag_loss).backward()
    torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
    state.optimiser.step()
    state.average.update_parameters(network)


@torch.no_grad()
def _errors_and_spreads(
    network: SpeakerNetwork, examples: Sequence[Example], use: str, front_end: FrontEnd
) -> tuple[np.ndarray, np.ndarray]:
    """Standardised errors, and the spreads that the network expected of them."""
    network.eval()
    heard, errors, spreads = use != "face", [], []
    for example in examples:
        for start in range(0, len(example), _LONGEST):
            stop = start + _LONGEST
            samples = example.samples[SAMPLES_A_FRAME * start : SAMPLES_A_FRAME * stop]
            spectra = front_end.spectra(samples if heard else np.zeros_like(samples))
            face = face_input(example.face[start:stop], heard=heard)
            inputs = (torch.from_numpy(part)[None].to(network.size.device) for part in (spectra, face))
            mean, log_spread, _ = network.standardised(*inputs)
            errors.append(mean[0].cpu().numpy() - example.target[start:stop] / network.size.cpu().numpy())
            spreads.append(log_spread[0].exp().cpu().numpy())
    return np.vstack(errors), np.vstack(spreads)


def _calibrate(network: SpeakerNetwork, errors: np.ndarray, spreads: np.ndarray) -> None:
    """Scale each channel's spread to the errors that it really has."""
    factors = np.sqrt(known_mean((errors / spreads) ** 2))
    network.calibration[:] = torch.from_numpy(np.nan_to_num(factors, nan=1.0))
