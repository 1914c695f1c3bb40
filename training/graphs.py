"""The default model's `speech` graph: a network taught by open speech, and a read-out of summary figures."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from training.closures import POINTS_WATCHED
from training.inventory import INVENTORY
from training.listener import HALVES, Listener
from training.targets import SENSORS, THIRDS

EXTRAS = ("phones", "fine_phones", "thirds", "goodness", "features")
SPEECH_OUTPUTS = ("mean", "spread", "flags", *EXTRAS)
# The basis, which the read-out mixes, is three sets of paths and then how much of each phone there is:
# the head's paths, which are the sharpest, the linear ones, and the slow part of those.
PATH_SETS = 3
# The chances from which a closure, or a passage, is begun, and at which it is made in full. A brief
# closure never gets a high one. These were chosen on Common Voice's training clips. A steeper
# rise closes more tokens, but makes the tongue jump with small changes in the sound.
_CLOSING, _OPENING = (0.0, 0.53), (0.015, 0.15)


def _blurred(values: Tensor, width: float) -> Tensor:
    """A Gaussian mean, `width` frames wide, of the frames that exist."""
    reach = round(2.5 * width)
    kernel = torch.exp(-0.5 * (torch.arange(-reach, reach + 1) / width) ** 2)[None, None]
    flat = values[0].T[:, None]
    total = functional.conv1d(flat, kernel, padding=reach)
    return (total / functional.conv1d(torch.ones_like(flat[:1]), kernel, padding=reach))[:, 0].T[None]


def _ramp(values: Tensor, start: float, end: float) -> Tensor:
    return ((values - start) / (end - start)).clamp(0, 1)


class _Figures(torch.nn.Module):
    def __init__(self, figures: dict[str, np.ndarray], prefix: str = "") -> None:
        super().__init__()
        for name, values in figures.items():
            if name.startswith(prefix) and "." not in (own := name.removeprefix(prefix)):
                self.register_buffer(own, torch.tensor(values, dtype=torch.float32))


class Constrictions(_Figures):
    def gaps(self, mean: Tensor) -> Tensor:
        """How far each is from being made, and negative past it."""
        return (mean @ self.slopes + self.offsets).unflatten(2, (-1, POINTS_WATCHED)).min(dim=3).values


class ReadOut(_Figures):
    """Movement in mm and its spread. `training.read_out` finds the figures; nothing here is trained."""

    def __init__(self, figures: dict[str, np.ndarray]) -> None:
        super().__init__(figures)
        self.closures, self.passages = (
            Constrictions(figures, "closures."),
            Constrictions(figures, "passages."),
        )

    def states(self, heard: dict[str, Tensor]) -> Tensor:
        """The chance of each third of each phone, in a language that is less like the teaching speech."""
        weighed = heard["phones"].exp() * self.fairness
        phones = weighed / weighed.sum(dim=2, keepdim=True)
        return (heard["thirds"][:, :, 0, :, None].exp() * phones[:, :, None]).flatten(2)

    def mean(self, heard: dict[str, Tensor]) -> Tensor:
        mean, closures, passages = heard["basis"] @ self.mix + self.offset, self.closures, self.passages
        states = self.states(heard)
        # Each step is blurred, or a small change in a chance would make the tongue jump.
        closing = _blurred(_ramp(_blurred(states @ closures.holds, 1), *_CLOSING), 0.8)
        mean = mean + _blurred(closing * closures.gaps(mean).clamp(min=0), 0.5) @ closures.movements
        opening = _blurred(_ramp(states @ passages.holds, *_OPENING), 0.8)
        return mean + _blurred(opening * passages.gaps(mean).clamp(max=0), 0.82) @ passages.movements

    def variances(self, heard: dict[str, Tensor], mean: Tensor) -> Tensor:
        """… × channels × the things that widen the band.

        These are noise, an articulator that the sound leaves free, a sound that the model hardly
        knows, a pause, and a large movement, whose size differs by speaker.
        """
        phones, noise = heard["basis"][..., -len(INVENTORY) :], heard["variance"]
        parts = noise, phones @ self.freedom, phones @ self.strangeness, heard["pause"], mean**2
        return torch.stack([part.expand_as(noise) for part in parts], dim=3)

    def spread(self, heard: dict[str, Tensor], mean: Tensor) -> Tensor:
        variance = self.least_variance + (self.variances(heard, mean) * self.variance_weights).sum(dim=3)
        # Far from any speech, all that is known is how widely the point ranges.
        long_pause = _blurred(heard["pause"], 11) ** 8
        return (variance + long_pause * (self.total_variance - variance).clamp(min=0)).sqrt()


class SpeechGraph(torch.nn.Module):
    def __init__(self, listener: Listener, read_out: ReadOut | None = None) -> None:
        super().__init__()
        self.encoder, self.head, self.linear_paths = listener.encoder, listener.head, listener.linear_paths
        self.phones, self.goodness = listener.phones.folded(), listener.goodness.folded()
        self.thirds, self.velum_voicing, self.read_out = listener.thirds, listener.velum_voicing, read_out
        self.eval()

    @classmethod
    def load(cls, network: Path, figures: Path) -> "SpeechGraph":
        with np.load(figures) as arrays:
            return cls(Listener.load(network), ReadOut(dict(arrays)))

    def hear(self, spectra: Tensor) -> dict[str, Tensor]:
        """All that does not depend on the read-out, for one window."""
        levels = self.encoder.levels(spectra)
        hidden = self.encoder.summarise(levels)
        fine_phones = self.phones(hidden).float().reshape(1, -1, HALVES, len(INVENTORY)).log_softmax(dim=3)
        thirds = self.thirds(hidden).float().reshape(1, -1, HALVES, THIRDS).log_softmax(dim=3)
        phones = fine_phones[:, :, 0].exp()
        paths, log_spread, linear = (part.float() for part in (*self.head(hidden), self.linear_paths(hidden)))
        pause = _blurred(phones[..., INVENTORY.silence, None], 0.8)
        variance = torch.exp(2 * log_spread[..., : len(SENSORS)])
        # Noise shows in all channels at once, and lasts, so their local mean counts for half.
        shared = _blurred(variance[..., :6].mean(dim=2, keepdim=True), 5)
        return {
            "flags": torch.cat([1 - pause, self.velum_voicing(hidden).sigmoid()], dim=2).clamp(0, 1),
            "phones": fine_phones[:, :, 0],
            "fine_phones": fine_phones,
            "thirds": thirds,
            "goodness": self.goodness(hidden),
            "features": torch.cat([levels[-1], hidden], dim=2),
            "basis": torch.cat(
                [paths, _blurred(linear, 1), _blurred(linear, 5), _blurred(phones, 1.5)], dim=2
            ),
            "variance": (variance + shared) / 2,
            "pause": pause,
        }

    def outputs(self, spectra: Tensor) -> dict[str, Tensor]:
        heard = {name: values.float() for name, values in self.hear(spectra).items()}
        with torch.autocast("cpu", enabled=False):  # millimetres need more than 8 bits
            mean = self.read_out.mean(heard)
            return heard | {"mean": mean, "spread": self.read_out.spread(heard, mean)}

    def forward(self, spectra: Tensor) -> tuple[Tensor, ...]:
        outputs = self.outputs(spectra)
        return tuple(outputs[name] for name in SPEECH_OUTPUTS)
