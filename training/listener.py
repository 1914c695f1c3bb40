"""The file model's network, taught by open speech alone: phones, paths, formants and experts' scores."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from tonguetrace.learning.export import load_weights
from tonguetrace.learning.network import HIDDEN, Dense, Encoder, Head, fit_loss
from tonguetrace.model.card import FrontEnd
from training.batches import Examples, made_ahead
from training.inventory import INVENTORY, shared_features
from training.labels import WELL_SCORED
from training.optimising import optimise
from training.released import released_graph
from training.targets import THIRDS
from training.teaching import FRAME, PATHS

# A stream forgets a loud turn within about two seconds.
FRONT_END = FrontEnd("local", peak_decay=12.0)
HALVES = 2  # the network's frames are 20 ms apart, and it labels each 10 ms
_LENGTHS = [6, 30, 40, 50, *[75, 100, 100, 150, 150, 200, 300] * 2, 450]  # of an example, in frames
_BATCH_FRAMES = 1200
# Fine-tuning narrows Whisper's blocks to what is taught. Going this far back to where they started
# carries better to real sensors, and the layers above then settle on them for a share of the steps.
_BACK_TO_WHISPER, _SETTLING = 0.3, 0.2
_BACK_TO_EARLIER = 0.4  # chosen on stem-e2va's tuning texts
_RARITY = 0.25  # a phone counts by its frequency to minus this power
# Of each part of the loss, so that none drowns the others.
_PATH_WEIGHT, _LINEAR_PATH_WEIGHT, _FLAG_WEIGHT, _GOODNESS_WEIGHT = 8.0, 3.0, 2.5, 2.5


class PhoneLayer(torch.nn.Module):
    """A linear layer whose weights are each phone's own, plus those of its features."""

    def __init__(self, halves: int) -> None:
        super().__init__()
        self.register_buffer("features", torch.from_numpy(shared_features()), persistent=False)
        self.own = Dense(HIDDEN, halves * len(INVENTORY), 0.1)
        self.shared = torch.nn.Parameter(torch.zeros(HIDDEN, halves, self.features.shape[1]))

    def forward(self, hidden: Tensor) -> Tensor:
        """… × halves × inventory."""
        weight = self.own.weight + (self.shared @ self.features.T).flatten(1)
        return (hidden @ weight + self.own.bias).unflatten(-1, (-1, len(INVENTORY)))

    def folded(self) -> Dense:
        """The same as one plain layer, for export."""
        layer = Dense(*self.own.weight.shape)
        layer.weight.data = (self.own.weight + (self.shared @ self.features.T).flatten(1)).detach()
        layer.bias.data = self.own.bias.detach()
        return layer


class Listener(torch.nn.Module):
    """The encoder, with a read-out for each thing that teaches it."""

    inventory = INVENTORY

    def __init__(self) -> None:
        super().__init__()
        self.encoder, self.head = Encoder(), Head(HIDDEN, PATHS)
        self.phones, self.goodness = PhoneLayer(HALVES), PhoneLayer(1)
        self.thirds = Dense(HIDDEN, HALVES * THIRDS, 0.1)
        self.linear_paths, self.velum_voicing = Dense(HIDDEN, PATHS, 0.1), Dense(HIDDEN, 2, 0.1)

    @classmethod
    def from_release(cls) -> "Listener":
        listener = cls()
        for name in ("encoder", "velum_voicing", "head.project", "head.temporal"):
            load_weights(listener.get_submodule(name), released_graph("speech"), f"{name}.")
        return listener

    @classmethod
    def load(cls, folder: Path) -> "Listener":
        listener = cls()
        load_state(listener, folder)
        return listener

    def posteriors(self, spectra: Tensor) -> tuple[Tensor, Tensor]:
        """Of phones, and of their thirds, every 10 ms."""
        phones, thirds = self._fine_logits(self.encoder(spectra))
        return phones.softmax(dim=2), thirds.softmax(dim=2)

    def loss(self, spectra: Tensor, fine: dict[str, Tensor], rarity: Tensor) -> Tensor:
        """`fine` holds the fields of `teaching.FRAME`, every 10 ms."""
        hidden = self.encoder(spectra)
        phone = fine["phone"].long().clamp(min=0)
        weight = (fine["phone"] >= 0) * rarity[phone]
        trusted = weight * (fine["expert"] >= WELL_SCORED)
        classes = sum(
            functional.cross_entropy(logits.flatten(0, 1), right.flatten(), reduction="none")
            for logits, right in zip(self._fine_logits(hidden), (phone, fine["third"].long()), strict=True)
        )
        loss = (trusted.flatten() * classes).mean()

        taught = {name: values[:, ::HALVES] for name, values in fine.items()}
        phone, weight, trusted = (values[:, ::HALVES, None] for values in (phone, weight, trusted))
        paths, own = taught["paths"], self.linear_paths(hidden).float()
        loss += _PATH_WEIGHT * fit_loss(*(part.float() for part in self.head(hidden)), paths, weight)
        loss += _LINEAR_PATH_WEIGHT * (weight * paths.isfinite() * (own - paths.nan_to_num()) ** 2).mean()
        flags = torch.stack([taught["velum"], taught["voiced"]], dim=2)
        loss += _FLAG_WEIGHT * (trusted * _logistic(self.velum_voicing(hidden), flags)).sum(dim=2).mean()
        goodness = _logistic(self.goodness(hidden)[:, :, 0].gather(2, phone), taught["expert"][..., None] / 2)
        return loss + _GOODNESS_WEIGHT * (goodness * (phone != INVENTORY.silence)).mean()

    def _fine_logits(self, hidden: Tensor) -> tuple[Tensor, Tensor]:
        thirds = self.thirds(hidden).unflatten(2, (HALVES, THIRDS))
        return self.phones(hidden).flatten(1, 2).float(), thirds.flatten(1, 2).float()


def _of_whisper(listener: Listener) -> list[torch.nn.Parameter]:
    return [*listener.encoder.stem.parameters(), *listener.encoder.blocks.parameters()]


def _logistic(logits: Tensor, target: Tensor) -> Tensor:
    """NaN targets cost nothing."""
    costs = functional.binary_cross_entropy_with_logits(logits.float(), target.nan_to_num(), reduction="none")
    return costs * target.isfinite()


def save_state(module: torch.nn.Module, folder: Path) -> None:
    np.savez(folder / "weights.npz", **{name: value.numpy() for name, value in module.state_dict().items()})


def load_state(module: torch.nn.Module, folder: Path) -> None:
    with np.load(folder / "weights.npz") as arrays:
        module.load_state_dict({name: torch.from_numpy(value) for name, value in arrays.items()})
    module.eval()


def average(folder: Path, earlier: Path, later: Path) -> None:
    """Long training sorts sounds into its classes. Part of the way back is truer to real sensors."""
    listener = Listener.load(later)
    for parameter, before in zip(listener.parameters(), Listener.load(earlier).parameters(), strict=True):
        parameter.data.lerp_(before.data, _BACK_TO_EARLIER)
    save_state(listener, folder)


def train_listener(
    folder: Path, data: Path, decoded: Path, prepared: Path, steps: int, earlier: Path | None = None
) -> None:
    """Go on from an `earlier` stage's network, or else from the released one."""
    torch.manual_seed(steps)
    listener = Listener.load(earlier) if earlier else Listener.from_release()
    examples = Examples(data, decoded, prepared, seed=steps)

    def batch() -> tuple[np.ndarray, dict[str, np.ndarray]]:
        length = int(examples.rng.choice(_LENGTHS))
        drawn = [examples.draw(HALVES * length) for _ in range(min(32, _BATCH_FRAMES // length))]
        spectra = np.stack([FRONT_END.normalised(own) for own, _ in drawn])
        # The peak that sets the level may be a click, or lie in another word.
        spectra += examples.rng.normal(0, 0.03, (len(spectra), 1, 1)).astype(np.float32)
        frames = np.stack([own for _, own in drawn])
        return spectra, {name: frames[name].astype(np.float32) for name in FRAME.names}

    phones = examples.frames["phone"]
    counts = np.bincount(phones[phones >= 0], minlength=len(INVENTORY)) + 1000
    rarity = torch.tensor(
        counts**-_RARITY / np.average(counts**-_RARITY, weights=counts), dtype=torch.float32
    )
    ours = [p for p in listener.parameters() if not any(p is other for other in _of_whisper(listener))]
    batches = made_ahead(batch)

    def next_loss() -> Tensor:
        return listener.loss(*next(batches), rarity)

    listener.train()
    optimise([(_of_whisper(listener), 2.5e-4), (ours, 1.2e-3)], steps, next_loss)
    for parameter, original in zip(_of_whisper(listener), _of_whisper(Listener.from_release()), strict=True):
        parameter.requires_grad_(False).lerp_(original.detach(), _BACK_TO_WHISPER)
    optimise([(ours, 4e-4)], round(_SETTLING * steps), next_loss)
    save_state(listener, folder)
