"""Fine-tuning the default model's encoder, with a new temporal head, on measured motion."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from tonguetrace.acoustics.log_mel import BANDS, HOP
from tonguetrace.errors import notices
from tonguetrace.inversion.listening import face_input
from tonguetrace.io.atomic import replacing
from tonguetrace.io.guard import reading
from tonguetrace.learning.export import load_weights, to_graph
from tonguetrace.learning.network import HIDDEN, WIDTH, Dense, Encoder, Head, fast_products, fit_loss
from tonguetrace.model.card import FrontEnd
from tonguetrace.model.file import Model
from tonguetrace.tracks import Progress

EPOCHS = 50
_PATIENCE = 15
_CROP, _BATCH = 150, 4  # frames, and crops to a step
_LONGEST = 400  # frames that are scored at once
_FEWEST_STEPS, _MOST_STEPS = 12, 400  # to an epoch
_ENCODER_RATE, _HEAD_RATE = 1.5e-4, 1.5e-3


@dataclass(frozen=True)
class Example:
    """One take, or several joined, a row every 20 ms."""

    samples: np.ndarray
    face: np.ndarray  # standardised
    target: np.ndarray  # movement from rest
    flags: np.ndarray  # the default model's, which the new one keeps giving

    @classmethod
    def joined(cls, examples: Sequence["Example"]) -> "Example":
        padded = [np.pad(one.samples, (0, 2 * HOP * len(one.target) - len(one.samples))) for one in examples]
        others = (
            np.concatenate([getattr(one, name) for one in examples]) for name in ("face", "target", "flags")
        )
        return cls(np.concatenate(padded), *others)


class SpeakerNetwork(torch.nn.Module):
    def __init__(self, faces: int, size: np.ndarray) -> None:
        super().__init__()
        self.encoder, self.flags = Encoder(), Dense(HIDDEN, 3)
        self.heard = Dense(WIDTH + HIDDEN, HIDDEN)
        self.head = Head(HIDDEN + 2 * faces + 1, len(size))
        self.register_buffer("size", torch.tensor(size, dtype=torch.float32))
        self.register_buffer("calibration", torch.ones(len(size)))

    def standardised(self, spectra: Tensor, face: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        levels = self.encoder.levels(spectra)
        hidden = self.encoder.summarise(levels)
        sound = self.heard(functional.dropout(torch.cat([levels[-1], hidden], dim=2), 0.2, self.training))
        return *self.head(torch.cat([sound * face[..., -1:], face], dim=2)), self.flags(hidden)

    def forward(self, spectra: Tensor, face: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        mean, log_spread, flags = self.standardised(spectra, face)
        flags = flags.sigmoid()
        spread = log_spread.exp() * self.calibration
        # In a pause, or in sound unlike any that it learned from, the tongue could be anywhere.
        unknown = (1 - flags[..., :1]) * (1 - face[..., :-1].abs().sum(dim=2, keepdim=True).clamp(max=1))
        spread = spread + 0.7 * unknown * (1 - spread).clamp(min=0)
        return mean * self.size, spread * self.size, flags


def fine_tune(
    base: Model,
    taught: Sequence[Example],
    held_out: Sequence[Example],
    use: str,
    *,
    epochs: int = EPOCHS,
    checkpoint: Path | None = None,
    progress: Progress | None = None,
) -> bytes:
    """The `speech` graph of the best epoch on `held_out`. With a checkpoint, it resumes from there."""
    whole = Example.joined(taught)
    size = np.nanstd(whole.target, axis=0) + 1e-6
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    torch.manual_seed(0)
    network = SpeakerNetwork(whole.face.shape[1], size)
    load_weights(network.encoder, base.graphs["speech"], "encoder.")
    network.to(device)
    # The running mean of the weights is steadier than any one step's, and is what is kept.
    average = torch.optim.swa_utils.AveragedModel(
        network, multi_avg_fn=torch.optim.swa_utils.get_ema_multi_avg_fn(1 - 1 / min(80, 2 * epochs))
    )
    fresh = [p for name, p in network.named_parameters() if not name.startswith("encoder.")]
    optimiser = torch.optim.AdamW(
        [{"params": network.encoder.parameters()}, {"params": fresh}], weight_decay=0.05, fused=True
    )
    steps = int(np.clip(len(whole.target) / _CROP / _BATCH, _FEWEST_STEPS, _MOST_STEPS))
    state = _State(network, average, optimiser, checkpoint, _identity(base, whole, use, epochs))
    for epoch in range(len(state.errors), epochs):
        if state.errors and epoch - int(np.argmin(state.errors)) > _PATIENCE:
            break
        rng = np.random.default_rng(epoch)
        torch.manual_seed(epoch)
        network.train()
        for step in range(epoch * steps, (epoch + 1) * steps):
            done = step / (epochs * steps)
            # A random head would spoil the encoder, so the head has a start on it.
            for group, rate, start in zip(
                optimiser.param_groups, (_ENCODER_RATE, _HEAD_RATE), (30, 0), strict=True
            ):
                group["lr"] = rate * float(np.clip((step + 1 - start) / 30, 0, 1)) * min(1, 1.5 * (1 - done))
            spectra, face, target, flags = (
                part.to(device) for part in _batch(base.card.front_end, whole, use, rng)
            )
            with fast_products():
                mean, log_spread, logits = network.standardised(spectra, face)
            loss = fit_loss(mean, log_spread, target / network.size)
            loss = loss + 0.3 * functional.binary_cross_entropy_with_logits(logits, flags)
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
            optimiser.step()
            average.update_parameters(network)
            if progress:
                progress(done)
        state.record(float(np.nanmean(_errors(average.module, held_out, use, base.card.front_end)[0] ** 2)))
    network.load_state_dict(state.best)
    errors, spreads = _errors(network, held_out, use, base.card.front_end)
    network.calibration[:] = torch.from_numpy(
        np.nan_to_num(np.sqrt(np.nanmean((errors / spreads) ** 2, axis=0)), nan=1.0)
    )
    inputs = {"spectra": torch.zeros(1, 100, BANDS), "face": torch.zeros(1, 50, 2 * whole.face.shape[1] + 1)}
    return to_graph(network, inputs, ("mean", "spread", "flags"))


def _batch(front_end: FrontEnd, whole: Example, use: str, rng: np.random.Generator) -> list[Tensor]:
    rows = []
    frames = min(_CROP, len(whole.target) * 3 // 4)
    for _ in range(_BATCH):
        # Reading the spectra faster or slower changes the tempo and leaves the voice alone.
        position = np.arange(2 * frames) * rng.uniform(0.8, 1.25)
        start = rng.uniform(0, max(0.0, 2 * len(whole.target) - position[-1] - 2))
        samples = whole.samples[int(start * HOP) : int((start + position[-1] + 1) * HOP)]
        if rng.random() < 0.3:
            noise = np.convolve(rng.standard_normal(len(samples)), rng.random(rng.integers(1, 12)), "same")
            samples = samples + (noise / noise.std() * samples.std() * 10 ** -rng.uniform(0, 2)).astype("f4")
        spectra = front_end.spectra(samples, np.round(position * HOP).astype(int))
        spectra += np.interp(np.arange(BANDS), np.linspace(0, BANDS, 5), rng.normal(0, 0.03, 5)).astype("f4")
        low = rng.integers(BANDS)
        spectra[:, low : low + rng.integers(10)] = spectra.mean()
        # Short holes make it learn from context, and not each frame by heart.
        for hole in rng.integers(len(spectra), size=frames // 25):
            spectra[hole : hole + rng.integers(2, 12)] = spectra.mean(axis=0)
        nearest = np.round((start + position[::2]) / 2).astype(int).clip(max=len(whole.target) - 1)
        face, flags, luck = whole.face[nearest], whole.flags[nearest], rng.random()
        heard = use == "sound" or (use == "both" and luck > 0.1)
        # Either input may be missing later, and so may any of the face's channels.
        if use == "both" and luck > 0.65:
            face[:] = np.nan
        elif luck > 0.5:
            face[slice(*np.sort(rng.integers(frames, size=2)))] = np.nan
            face[:, rng.random(face.shape[1]) < 0.3] = np.nan
        face += rng.normal(0, 0.15, face.shape[1]) + rng.normal(0, rng.uniform(0, 0.2), face.shape)
        if not heard:
            spectra, flags = (
                front_end.spectra(0 * samples, np.arange(2 * frames)),
                np.tile([0, 0.6, 0], (frames, 1)),
            )
        rows.append((spectra, face_input(face, heard=heard), whole.target[nearest], flags))
    return [torch.tensor(np.stack(part), dtype=torch.float32) for part in zip(*rows, strict=True)]


@torch.no_grad()
def _errors(
    network: SpeakerNetwork, examples: Sequence[Example], use: str, front_end: FrontEnd
) -> tuple[np.ndarray, np.ndarray]:
    """Standardised errors, and the spreads that the network expected of them."""
    network.eval()
    device, errors, spreads = network.size.device, [], []
    for example in examples:
        for start in range(0, len(example.target), _LONGEST):
            rows = slice(start, start + _LONGEST)
            samples = example.samples[2 * HOP * start : 2 * HOP * rows.stop] * (use != "face")
            inputs = front_end.spectra(samples), face_input(example.face[rows], heard=use != "face")
            mean, log_spread, _ = network.standardised(
                *(torch.from_numpy(part)[None].to(device) for part in inputs)
            )
            errors.append(mean[0].cpu().numpy() - example.target[rows] / network.size.cpu().numpy())
            spreads.append(log_spread[0].exp().cpu().numpy())
    return np.vstack(errors), np.vstack(spreads)


def _identity(base: Model, whole: Example, use: str, epochs: int) -> str:
    """A checkpoint serves only the same data and settings."""
    digest = hashlib.sha256(f"{use} {epochs} {base.fingerprint}".encode())
    for array in (whole.samples, whole.face, whole.target):
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


class _State:
    """What training has reached, kept as plain arrays after each epoch."""

    def __init__(
        self,
        network: torch.nn.Module,
        average: torch.nn.Module,
        optimiser: torch.optim.Optimizer,
        path: Path | None,
        identity: str,
    ) -> None:
        self.modules, self.optimiser, self.path, self.identity = (
            {"network": network, "average": average},
            optimiser,
            path,
            identity,
        )
        self.errors: list[float] = []
        self.best: dict[str, Tensor] = {}
        if path and path.exists():
            with reading(path, "a checkpoint; delete it to start afresh"), np.load(path) as arrays:
                if str(arrays["identity"]) == identity:
                    self._restore(dict(arrays))

    def record(self, error: float) -> None:
        if not self.errors or error < min(self.errors):
            self.best = {
                name: value.clone() for name, value in self.modules["average"].module.state_dict().items()
            }
        self.errors.append(error)
        if self.path:
            groups = {name: module.state_dict() for name, module in self.modules.items()} | {
                "best": self.best
            }
            groups |= {str(index): moments for index, moments in self.optimiser.state_dict()["state"].items()}
            arrays = {
                f"{group}/{name}": value.cpu().numpy()
                for group, values in groups.items()
                for name, value in values.items()
            }
            with replacing(self.path) as partial, open(partial, "wb") as file:
                np.savez(file, identity=self.identity, errors=self.errors, **arrays)

    def _restore(self, arrays: dict[str, np.ndarray]) -> None:
        groups: dict[str, dict[str, Tensor]] = {}
        for key, value in arrays.items():
            if "/" in key:
                groups.setdefault(key.split("/")[0], {})[key.split("/")[1]] = torch.from_numpy(value)
        for name, module in self.modules.items():
            module.load_state_dict(groups[name])
        moments = {int(name): values for name, values in groups.items() if name.isdigit()}
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": moments})
        self.errors, self.best = arrays["errors"].tolist(), groups["best"]
        notices.warning(f"{self.path}: resuming after epoch {len(self.errors)}")
