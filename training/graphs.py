"""The default model's graphs: networks taught by open speech, and a read-out of summary figures."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from tonguetrace.learning.network import RECURRENT, CausalEncoder, Dense, Head
from tonguetrace.phones import PHONES
from training.encoder import PATH_UNIT, Listener
from training.labels import STATES
from training.targets import CHANNELS

# The basis, which the read-out mixes, is three sets of paths and then how much of each phone there is.
# The head's paths are the sharpest. The encoder's own, and their slow part, carry best to other languages.
PATH_SETS = 3
SPEECH_OUTPUTS = ("mean", "spread", "flags", "phones", "goodness", "features")
STREAM_OUTPUTS = ("mean", "spread", "flags", "next_state")


def _blurred(values: Tensor, width: float) -> Tensor:
    """A Gaussian mean, `width` frames wide, of the frames that exist."""
    reach = round(2.5 * width)
    kernel = torch.exp(-0.5 * (torch.arange(-reach, reach + 1) / width) ** 2)[None, None]
    flat = values[0].T[:, None]
    total = functional.conv1d(flat, kernel, padding=reach)
    return (total / functional.conv1d(torch.ones_like(flat[:1]), kernel, padding=reach))[:, 0].T[None]


class ReadOut(torch.nn.Module):
    """Movement in mm and its spread. `training.figures` fills the buffers; nothing here is trained."""

    def __init__(self, figures: dict[str, np.ndarray]) -> None:
        super().__init__()
        for name in ("mix", "offset", "variance_terms", "total_variance"):
            self.register_buffer(name, torch.tensor(figures[name], dtype=torch.float32))

    def forward(self, basis: Tensor) -> Tensor:
        return basis @ self.mix + self.offset

    def spread(self, doubt: Tensor) -> Tensor:
        """`doubt` is the head's own variance for each channel, the pause, and the long pause."""
        own, pause, long_pause = doubt[..., :-2], doubt[..., -2:-1], doubt[..., -1:]
        constant, per_doubt, per_pause = self.variance_terms.unbind()
        variance = constant + per_doubt * own + per_pause * pause
        # Far from any speech, all that is known is how widely the point ranges.
        return (variance + long_pause * (self.total_variance - variance).clamp(min=0)).sqrt()


class SpeechGraph(torch.nn.Module):
    def __init__(self, listener: Listener, head: Head, read_out: ReadOut | None = None) -> None:
        super().__init__()
        self.encoder, self.continuous, self.head, self.read_out = (
            listener.encoder,
            listener.continuous,
            head,
            read_out,
        )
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
        (paths, log_spread), own = self.head(hidden), self.continuous(hidden)
        pause = _blurred(phones[..., :1], 0.8)
        variance = torch.exp(2 * log_spread)
        # Noise shows in all channels at once, and lasts, so their local mean counts for half.
        shared = _blurred(variance[..., :6].mean(dim=2, keepdim=True), 5)
        long_pause = _blurred(pause, 11) ** 8
        return {
            "flags": torch.cat([1 - pause, self.velum_voicing(hidden).sigmoid()], dim=2).clamp(0, 1),
            "phones": (phones + 1e-9).log(),
            "goodness": self.goodness(hidden),
            "features": torch.cat([levels[-1], hidden], dim=2),
            "basis": torch.cat([paths, _blurred(own, 1), _blurred(own, 5), _blurred(phones, 1.5)], dim=2),
            "doubt": torch.cat([(variance[..., : len(CHANNELS)] + shared) / 2, pause, long_pause], dim=2),
        }

    def forward(self, spectra: Tensor) -> tuple[Tensor, ...]:
        heard = self.hear(spectra)
        heard["mean"], heard["spread"] = self.read_out(heard["basis"]), self.read_out.spread(heard["doubt"])
        return tuple(heard[name] for name in SPEECH_OUTPUTS)


class StreamGraph(torch.nn.Module):
    """The causal student. It gives the movement itself, and the same doubt as its teacher."""

    def __init__(self, read_out: ReadOut | None = None) -> None:
        super().__init__()
        self.encoder, self.read_out = CausalEncoder(), read_out
        self.mean, self.log_spread = (Dense(RECURRENT, len(CHANNELS), 0.1) for _ in range(2))
        self.flags = Dense(RECURRENT, 4, 0.1)

    def forward(self, spectra: Tensor, state: Tensor) -> tuple[Tensor, ...]:
        hidden, state = self.encoder(spectra, state)
        flags, variance = self.flags(hidden).sigmoid(), torch.exp(2 * self.log_spread(hidden))
        doubt = torch.cat([variance, 1 - flags[..., :1], flags[..., 3:]], dim=2)
        return PATH_UNIT * self.mean(hidden), self.read_out.spread(doubt), flags[..., :3], state
