"""What a model declares of itself: what it takes, what it gives, and what it learned from."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from tonguetrace.acoustics.level import local_peak
from tonguetrace.acoustics.log_mel import log_mel, normalise
from tonguetrace.phonetics.inventory import Inventory

Use = Literal["sound", "face", "both"]
# What a `speech` graph may give beside its mean, spread and flags. `Estimate` describes each.
Extra = Literal["phones", "fine_phones", "thirds", "goodness", "features"]


@dataclass(frozen=True)
class FrontEnd:
    """How sound becomes the spectra that the networks take."""

    # What a spectrum is measured against: the peak of the whole window, or that of the turn around it.
    level: Literal["window", "local"] = "local"
    peak_decay: float = 2.0  # dB a second by which a stream forgets a loud sound

    def spectra(self, samples: np.ndarray, centres: np.ndarray | None = None) -> np.ndarray:
        """Frames × 80 for 16 kHz samples, around `centres` or every 10 ms."""
        return self.normalised(log_mel(samples, centres))

    def normalised(self, spectra: np.ndarray) -> np.ndarray:
        """The same, from log10 spectra."""
        return normalise(spectra, local_peak(spectra) if self.level == "local" else None)


@dataclass(frozen=True)
class Inputs:
    sound: bool = True
    # What the mean is estimated from: spectra by the network itself, or else features by a regression.
    features: Literal["spectra", "encoder", "lsp"] = "spectra"
    in_context: bool = False  # whether a regression takes the frames before and after
    face: tuple[str, ...] = ()  # the channels that the network or regression takes
    face_set: str = "measures"  # where those come from, as `train --face-set` names it


@dataclass(frozen=True)
class Outputs:
    channels: tuple[str, ...]
    unit: str = "mm"
    frame_rate: float = 50.0
    extras: tuple[Extra, ...] = ()
    stream: bool = False  # whether there is a causal graph, which gives the same channels
    stream_delay: int = 3  # frames that the causal graph hears past the one that it answers for


@dataclass(frozen=True)
class Speaker:
    rest: tuple[float, ...]  # a value for each channel
    tract: str | dict[str, Any] | None  # as `Tract.to_json` gives it


@dataclass(frozen=True)
class Training:
    options: dict[str, str] = field(default_factory=dict)  # those of `train`; only a record
    takes: tuple[str, ...] = ()  # that trained the weights
    summary_takes: tuple[str, ...] = ()  # that gave means, covariances and error spread
    description: str = ""

    def used(self, take: str) -> bool:
        """Whether a take would flatter the model's score. A published one may lie in any folder."""
        return take in self.takes or take.rpartition("/")[2] in self.summary_takes


@dataclass(frozen=True, kw_only=True)
class Card:
    name: str
    licence: str
    front_end: FrontEnd
    inputs: Inputs
    outputs: Outputs
    inventory: Inventory | None  # the order of the phone posteriors, if it gives any
    speakers: dict[str, Speaker]
    training: Training

    def __post_init__(self) -> None:
        if not self.speakers:
            raise ValueError("its card has no speaker")
        if any(len(speaker.rest) != len(self.outputs.channels) for speaker in self.speakers.values()):
            raise ValueError("a speaker's rest position does not match its channels")
        if "phones" in self.outputs.extras and self.inventory is None:
            raise ValueError("its card has phones but no inventory")
