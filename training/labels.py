"""Model-labelled phones for the teaching speech, every 10 ms."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from tonguetrace.phonetics.ipa import Phone, phone
from training.inventory import INVENTORY

UNKNOWN = -1
WELL_SCORED = 1.75  # of the experts' 2


@dataclass(frozen=True)
class Labels:
    symbols: np.ndarray  # every IPA symbol that occurs, with its diacritics, and silence
    symbol: np.ndarray  # each frame's, as an index; UNKNOWN where the alignment is not trusted
    third: np.ndarray  # 0, 1 or 2: the first, middle or last part of the phone
    expert: np.ndarray  # the experts' score of the phone, 0 to 2; native speech has 2

    @cached_property
    def classes(self) -> np.ndarray:
        """Each frame's place in the inventory, or UNKNOWN."""
        return self.each_frame([INVENTORY.distances(str(s)).argmin() for s in self.symbols], UNKNOWN)

    @cached_property
    def sounds(self) -> list[Phone | None]:
        return [phone(str(symbol)) if symbol else None for symbol in self.symbols]

    @cached_property
    def is_vowel(self) -> np.ndarray:
        return self.each_frame([bool(sound and sound.is_vowel) for sound in self.sounds], False)

    @property
    def trusted(self) -> np.ndarray:
        """Frames whose label may teach. A doubtful phone would teach the model to hide errors."""
        return (self.symbol != UNKNOWN) & (self.expert >= WELL_SCORED)

    def each_frame(self, of_symbols: list, unknown: object) -> np.ndarray:
        return np.array([*of_symbols, unknown])[self.symbol]

    def save(self, folder: Path) -> None:
        np.savez(folder / "labels.npz", **{name: getattr(self, name) for name in self.__dataclass_fields__})

    @classmethod
    def load(cls, folder: Path) -> "Labels":
        with np.load(folder / "labels.npz") as arrays:
            return cls(**arrays)
