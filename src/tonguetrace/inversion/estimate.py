"""What a model gives for a stretch of time."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

FLAGS = ("speech", "velum", "voicing")


@dataclass(frozen=True, eq=False)
class Estimate:
    """Arrays with a row for each frame. The optional ones are there when asked for, if the model has them."""

    time: np.ndarray
    mean: np.ndarray  # frames × the card's channels, from the speaker's rest
    spread: np.ndarray  # frames × channels: the error's standard deviation
    flags: np.ndarray  # frames × FLAGS, 0 to 1
    phones: np.ndarray | None = None  # frames × inventory: log posteriors
    fine_phones: np.ndarray | None = None  # frames × 2 × inventory: the same now, and 10 ms later
    thirds: np.ndarray | None = None  # frames × 2 × 3: log posteriors of a phone's start, middle and end
    goodness: np.ndarray | None = None  # frames × inventory: the logit of the experts' score as that phone
    features: np.ndarray | None = None  # frames × features: what a regression takes

    @classmethod
    def concatenate(cls, stretches: Iterable["Estimate"]) -> "Estimate":
        parts = [stretch.arrays() for stretch in stretches]
        return cls(**{name: np.concatenate([part[name] for part in parts]) for name in parts[0]})

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, frames: slice | np.ndarray | list[int]) -> "Estimate":
        return Estimate(**{name: values[frames] for name, values in self.arrays().items()})

    @property
    def speech(self) -> np.ndarray:
        return self.flags[:, FLAGS.index("speech")]

    def arrays(self) -> dict[str, np.ndarray]:
        """Those that are there, by name."""
        return {name: values for name, values in vars(self).items() if values is not None}
