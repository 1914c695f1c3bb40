"""The sounds that a model tells apart, and how any other sound relates to them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import zip_longest

import numpy as np

from tonguetrace.phonetics.ipa import Phone, phone

SILENCE = ""  # the label of a pause, in an inventory as in a tier

# The scale of `distance` is a convention of this project: 1 is about one phonemic contrast, such
# as p against t. Places lie along the tract, and those made with one articulator lie close together.
_ALONG_THE_TRACT = {
    "bilabial": 0.0,
    "labiodental": 0.5,
    "dental": 1.3,
    "alveolar": 1.7,
    "postalveolar": 2.3,
    "retroflex": 2.45,
    "alveolopalatal": 2.6,
    "palatal": 3.0,
    "velar": 3.7,
    "uvular": 4.2,
    "pharyngeal": 4.9,
    "glottal": 5.3,
}
# How open the mouth is, and how far the sound is one of a resonating tract.
_STRICTURE = {
    "click": (-0.3, 0.0),
    "stop": (0.0, 0.0),
    "affricate": (0.5, 0.0),
    "fricative": (1.1, 0.0),
    "nasal": (0.0, 0.7),
    "tap": (0.4, 0.5),
    "trill": (0.7, 0.5),
    "approximant": (1.2, 0.7),
}
_FEATURE_COSTS = {"voiced": 0.6, "lateral": 0.7, "rhotic": 0.6, "secondary": 0.25, "airstream": 0.2}
_SEMIVOWELS = {
    ("palatal", False, False): "i",
    ("palatal", True, False): "y",
    ("velar", False, False): "ɯ",
    ("velar", True, False): "u",
    ("alveolar", False, True): "ɝ",
    ("retroflex", False, True): "ɝ",
}
_VOWEL_AND_CONSONANT = 4.0


@cache
def distance(first: str, second: str) -> float:
    """How unlike two IPA sounds are: 0 for the same features, and about 1 for one contrast."""
    ours, theirs = phone(first).parts, phone(second).parts
    pairs = [(a or ours[-1], b or theirs[-1]) for a, b in zip_longest(ours, theirs)]
    return sum(_simple_distance(*pair) for pair in pairs) / len(pairs) + 0.3 * (len(ours) != len(theirs))


def _simple_distance(a: Phone, b: Phone) -> float:
    if a.is_vowel != b.is_vowel:
        vowel, other = (a, b) if a.is_vowel else (b, a)
        twin = _SEMIVOWELS.get((other.place or "", other.rounded, other.rhotic))
        if other.manner != "approximant" or other.lateral or twin is None:
            return _VOWEL_AND_CONSONANT
        return 0.7 + _simple_distance(vowel, phone(twin))
    total = sum(cost for name, cost in _FEATURE_COSTS.items() if getattr(a, name) != getattr(b, name))
    total += 0.15 * (a.aspirated != b.aspirated) + 0.05 * (a.long != b.long)
    if a.is_vowel:
        quality = math.hypot(2.7 * (a.height - b.height), 1.7 * (a.backness - b.backness))
        return total + quality + 0.5 * (a.rounded != b.rounded) + 0.3 * (a.nasal != b.nasal)
    along = abs(_ALONG_THE_TRACT[a.place or ""] - _ALONG_THE_TRACT[b.place or ""])
    stricture = sum(abs(x - y) for x, y in zip(_STRICTURE[a.manner], _STRICTURE[b.manner], strict=True))
    total += 0.25 * (a.rounded != b.rounded) + 0.3 * (a.second_place != b.second_place)
    return total + min(along, 0.9 + 0.2 * along) + stricture + 0.7 * (a.nasal != b.nasal)


@dataclass(frozen=True)
class Inventory:
    """IPA symbols, and `SILENCE`, in the order of a model's posteriors."""

    symbols: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.symbols)

    def __iter__(self) -> Iterator[str]:
        return iter(self.symbols)

    def index(self, symbol: str) -> int:
        return self.symbols.index(symbol)

    @property
    def silence(self) -> int:
        return self.index(SILENCE)

    @cached_property
    def phones(self) -> dict[str, Phone]:
        """The features of each sound."""
        return {symbol: phone(symbol) for symbol in self.symbols if symbol != SILENCE}

    def distances(self, symbol: str) -> np.ndarray:
        """From any IPA sound, or silence, to each of these. Silence is infinitely far from a sound."""
        return _distances(self.symbols, symbol)

    def nearest(self, symbol: str) -> str:
        return self.symbols[int(self.distances(symbol).argmin())]

    def grouping(self, symbols: Sequence[str]) -> np.ndarray:
        """This inventory × `symbols`: posteriors times this are those of one language's sounds.

        Each sound here goes to the nearest of `symbols`, and is shared among equally near ones.
        """
        apart = np.column_stack([self.distances(symbol) for symbol in symbols])
        nearest = np.isfinite(apart) & (apart <= apart.min(axis=1, keepdims=True) + 1e-6)
        return (nearest / nearest.sum(axis=1, keepdims=True).clip(1)).astype(np.float32)


@cache
def _distances(symbols: tuple[str, ...], symbol: str) -> np.ndarray:
    apart = np.array(
        [
            0 if own == symbol else np.inf if SILENCE in (own, symbol) else distance(own, symbol)
            for own in symbols
        ]
    )
    apart.flags.writeable = False
    return apart
