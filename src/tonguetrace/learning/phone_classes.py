"""The classes of sound by which scores are broken down. Each function labels frames, and "" is no class."""

from collections.abc import Callable

import numpy as np

from tonguetrace.phonetics.ipa import Phone, is_ipa, phone

MANNERS = ("vowel", "stop", "fricative", "nasal", "approximant")
# Kjellström and Engwall (section 5.1.3) group /l j h r/ as one.
_GROUPED_WITH = {"affricate": "fricative", "click": "stop", "trill": "approximant", "tap": "approximant"}


def manners(phones: np.ndarray) -> np.ndarray:
    return _classes(phones, _manner)


def vowels(phones: np.ndarray) -> np.ndarray:
    return _classes(phones, lambda sound: sound.symbol if sound.is_vowel else None)


def fricative_places(phones: np.ndarray) -> np.ndarray:
    return _classes(phones, lambda sound: sound.place if _manner(sound) == "fricative" else None)


def _manner(sound: Phone) -> str:
    if (sound.manner, sound.place) == ("fricative", "glottal"):
        return "approximant"
    return _GROUPED_WITH.get(sound.manner, sound.manner)


def _classes(phones: np.ndarray, class_of: Callable[[Phone], str | None]) -> np.ndarray:
    symbols, index = np.unique(phones, return_inverse=True)
    return np.array([(class_of(phone(symbol)) or "") if is_ipa(symbol) else "" for symbol in symbols])[index]
