"""The default model's graphs: networks taught by open speech, and a read-out of summary figures."""

import torch
from torch import Tensor
from torch.nn import functional

from tonguetrace.learning.network import RECURRENT, CausalEncoder, Dense, Head
from tonguetrace.phones import PHONES
from training.encoder import Listener
from training.head import PATHS
from training.labels import STATES
from training.targets import CHANNELS

# What the networks give and the read-out mixes: paths, and how much of each phone there is.
BASIS = PATHS + len(PHONES)
SPREAD_TERMS = 3
SPEECH_OUTPUTS = ("mean", "spread", "flags", "phones", "goodness", "features", "basis", "doubt")
STREAM_OUTPUTS = ("mean", "spread", "flags", "next_state")


def _smoothed(values: Tensor, weights: Tensor) -> Tensor:
    """Along the frames, as a weighted mean of those that exist."""
    kernel, reach = weights[None, None], len(weights) // 2
    flat = values[0].T[:, None]
    total = functional.conv1d(flat, kernel, padding=reach)
    return (total / functional.conv1d(torch.ones_like(flat[:1]), kernel, padding=reach))[:, 0].T[None]


class ReadOut(torch.nn.Module):
    """Movement in mm and its spread. `training.figures` fills the buffers; nothing here is trained."""

    def __init__(self, figures: dict[str, Tensor]) -> None:
        super().__init__()
        for name in ("mix", "offset", "variance_terms", "total_variance"):
            self.register_buffer(name, figures[name].float())

    def forward(self, basis: Tensor, doubt: Tensor) -> tuple[Tensor, Tensor]:
        """`doubt` is the head's own variance for each channel, the pause, and the long pause."""
        own, pause, long_pause = doubt[..., :-2], doubt[..., -2:-1], doubt[..., -1:]
        constant, per_doubt, per_pause = self.variance_terms.unbind()
        variance = constant + per_doubt * own + per_pause * pause
        # Far from any speech, all that is known is how widely the point ranges.
        variance = variance + long_pause * (self.total_variance - variance).clamp(min=0)
        return basis @ self.mix + self.offset, variance.sqrt()


class SpeechGraph(torch.nn.Module):
    def __init__(self, listener: Listener, head: Head, read_out: ReadOut | None = None) -> None:
        super().__init__()
        self.encoder, self.head, self.read_out = listener.encoder, head, read_out
        self.states, self.velum_voicing, self.goodness = (
            listener.states,
            listener.velum_voicing,
            listener.goodness,
        )

    def hear(self, spectra: Tensor) -> dict[str, Tensor]:
        levels = self.encoder.levels(spectra)
        hidden = self.encoder.summarise(levels)
        states = self.states(hidden).softmax(dim=2)
        phones = states.reshape(1, -1, len(PHONES), STATES).sum(dim=3)
        paths, log_spread = self.head(hidden)
        pause = _smoothed(phones[..., :1], torch.tensor([1.0, 2, 1]))
        variance = torch.exp(2 * log_spread)
        # Noise shows in all channels at once, and lasts, so their local mean counts for half.
        shared = _smoothed(variance[..., :6].mean(dim=2, keepdim=True), torch.hann_window(27)[1:-1])
        long_pause = _smoothed(pause, torch.ones(41)) ** 8
        return {
            "flags": torch.cat([1 - pause, self.velum_voicing(hidden).sigmoid()], dim=2).clamp(0, 1),
            "phones": (phones + 1e-9).log(),
            "goodness": self.goodness(hidden),
            "features": torch.cat([levels[-1], hidden], dim=2),
            "basis": torch.cat([paths, _smoothed(phones, torch.tensor([1.0, 3, 5, 6, 5, 3, 1]))], dim=2),
            "doubt": torch.cat([(variance[..., : len(CHANNELS)] + shared) / 2, pause, long_pause], dim=2),
        }

    def forward(self, spectra: Tensor) -> tuple[Tensor, ...]:
        heard = self.hear(spectra)
        heard["mean"], heard["spread"] = self.read_out(heard["basis"], heard["doubt"])
        return tuple(heard[name] for name in SPEECH_OUTPUTS)


class StreamGraph(torch.nn.Module):
    """The causal student. It gives the same basis and doubt, and so shares the read-out."""

    def __init__(self, read_out: ReadOut | None = None) -> None:
        super().__init__()
        self.encoder, self.read_out = CausalEncoder(), read_out
        self.paths, self.log_spread = Dense(RECURRENT, PATHS, 0.1), Dense(RECURRENT, PATHS, 0.1)
        self.phones, self.flags = Dense(RECURRENT, len(PHONES)), Dense(RECURRENT, 4, 0.1)

    def forward(self, spectra: Tensor, state: Tensor) -> tuple[Tensor, ...]:
        hidden, state = self.encoder(spectra, state)
        flags, variance = self.flags(hidden).sigmoid(), torch.exp(2 * self.log_spread(hidden))
        basis = torch.cat([self.paths(hidden), self.phones(hidden).softmax(dim=2)], dim=2)
        doubt = torch.cat([variance[..., : len(CHANNELS)], 1 - flags[..., :1], flags[..., 3:]], dim=2)
        return *self.read_out(basis, doubt), flags[..., :3], state
