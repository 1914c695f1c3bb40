"""The file model's network, taught by open speech alone: phones, paths, formants and experts' scores."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from tonguetrace.learning.export import load_weights
from tonguetrace.learning.network import HIDDEN, Dense, Encoder, Head
from tonguetrace.model.card import FrontEnd
from training.inventory import INVENTORY, shared_features
from training.released import released_graph
from training.targets import THIRDS
from training.teaching import PATHS

# A stream forgets a loud turn within about two seconds.
FRONT_END = FrontEnd("local", peak_decay=12.0)
HALVES = 2  # the network's frames are 20 ms apart, and it labels each 10 ms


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


class Answers(NamedTuple):
    """All that a `Listener` gives. Phones and thirds are logits every 10 ms, and the rest is every 20 ms."""

    phones: Tensor
    thirds: Tensor
    paths: Tensor
    log_spread: Tensor
    linear_paths: Tensor
    velum_voicing: Tensor
    goodness: Tensor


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

    def forward(self, spectra: Tensor) -> Answers:
        hidden = self.encoder(spectra)
        read = (
            self.phones(hidden).flatten(1, 2),
            self.thirds(hidden).unflatten(2, (HALVES, THIRDS)).flatten(1, 2),
            *self.head(hidden),
            self.linear_paths(hidden),
            self.velum_voicing(hidden),
            self.goodness(hidden)[:, :, 0],
        )
        return Answers(*(values.float() for values in read))

    def posteriors(self, spectra: Tensor) -> tuple[Tensor, Tensor]:
        """Of phones, and of their thirds, every 10 ms."""
        answers = self(spectra)
        return answers.phones.softmax(dim=2), answers.thirds.softmax(dim=2)

    def of_whisper(self) -> list[torch.nn.Parameter]:
        return [*self.encoder.stem.parameters(), *self.encoder.blocks.parameters()]

    def above_whisper(self) -> list[torch.nn.Parameter]:
        pretrained = set(self.of_whisper())
        return [parameter for parameter in self.parameters() if parameter not in pretrained]


def save_state(module: torch.nn.Module, folder: Path) -> None:
    np.savez(folder / "weights.npz", **{name: value.numpy() for name, value in module.state_dict().items()})


def load_state(module: torch.nn.Module, folder: Path) -> None:
    with np.load(folder / "weights.npz") as arrays:
        module.load_state_dict({name: torch.from_numpy(value) for name, value in arrays.items()})
    module.eval()
