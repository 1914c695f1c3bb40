"""The sounds that an attempt is heard as: the language's own, and the model's others."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from tonguetrace.coaching.target import Target
from tonguetrace.phonetics.inventory import SILENCE, Inventory, distance
from tonguetrace.phonetics.ipa import MANNERS, PLACES, Phone, phone

# A sound of the model that is this far from all of the language's is heard as itself. A nearer one is
# an accent of one of them. Where only the text's sounds are known, every other sound may be a mistake.
_FOREIGN, _FOREIGN_TO_THE_TEXT = 1.0, 0.3


class Sounds:
    """Columns for posteriors. Symbols that the model cannot tell apart share one. Silence is first."""

    def __init__(self, inventory: Inventory, symbols: tuple[str, ...], foreign: float) -> None:
        self._inventory = inventory
        names: dict[str, str] = {}  # for the model's sound, the language's nearest symbol
        for symbol in sorted(symbols, key=lambda symbol: inventory.distances(symbol).min()):
            names.setdefault(inventory.nearest(symbol), symbol)
        own = list(names)
        names |= {s: s for s in inventory.phones if min((distance(s, o) for o in own), default=9) >= foreign}
        self.symbols = (SILENCE, *names.values())
        self.grouping = inventory.grouping([SILENCE, *names])  # inventory × these
        self.is_vowel = np.array([bool(symbol) and phone(symbol).is_vowel for symbol in self.symbols])
        self.features = np.array([features_of(symbol) for symbol in self.symbols], np.float32)
        self._columns = Inventory(self.symbols)

    def __len__(self) -> int:
        return len(self.symbols)

    def in_model(self, symbol: str) -> int:
        """The place in the model's inventory of any IPA sound."""
        return int(self._inventory.distances(symbol).argmin())

    def column(self, symbol: str) -> int:
        return int(self.grouping[self.in_model(symbol)].argmax())

    def mask(self, symbols: Iterable[str]) -> np.ndarray:
        chosen = np.zeros(len(self), bool)
        chosen[[self.column(symbol) for symbol in symbols]] = True
        return chosen

    def distances(self, symbol: str) -> np.ndarray:
        return self._columns.distances(symbol)


def sounds_of(target: Target, inventory: Inventory) -> Sounds:
    if target.language_sounds:
        return _shared(inventory, tuple(target.language_sounds), _FOREIGN)
    return _shared(inventory, tuple(target.symbols), _FOREIGN_TO_THE_TEXT)


_shared = lru_cache(maxsize=16)(Sounds)


def features_of(symbol: str) -> list[float]:
    """A sound as numbers, for a scorer that is to serve any inventory. Silence is all zeros."""
    sound = phone(symbol) if symbol else Phone(SILENCE, "", voiced=False)
    quality = (sound.height - 0.5, sound.backness - 0.5, abs(sound.height - 0.5))
    return [
        *(sound.manner == manner for manner in MANNERS[:5]),
        *(sound.place == place for place in PLACES[:5]),
        *(2 * value * sound.is_vowel for value in quality),
        *(sound.place == "velar", sound.voiced, sound.rounded, sound.lateral, sound.rhotic, bool(sound.then)),
    ]
