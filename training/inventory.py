"""The sounds that the default model tells apart: those that the open speech has enough of."""

from dataclasses import replace

import numpy as np

from tonguetrace.phonetics.inventory import SILENCE, Inventory
from tonguetrace.phonetics.ipa import MANNERS, PLACES, Phone

# Length and aspiration change no articulator's place, so they make no class of their own.
INVENTORY = Inventory(
    (
        SILENCE,
        *"i y ɨ ʉ ɯ u ɪ ʏ ʊ e ø ɤ o ə ɛ œ ʌ ɔ æ ɐ a ɑ ɒ ɝ ĩ ũ ɛ̃ ɔ̃ ɑ̃ aɪ aʊ ɔɪ eɪ oʊ".split(),
        *"p b t d tʲ dʲ ʈ ɖ c ɟ k ɡ q ʔ m n ɳ ɲ ŋ r ɾ ɽ".split(),
        *"t͡s d͡z t͡ʃ d͡ʒ t͡ɕ d͡ʑ ʈ͡ʂ β f v θ ð s z ɬ ʃ ʒ ʂ ʐ ɕ ʑ ç x ɣ χ ʁ ħ ʕ h".split(),
        *"ʋ ɹ ɻ j w l ɫ ɭ ʎ".split(),
    )
)


def shared_features() -> np.ndarray:
    """Inventory × features. Through these, a rare sound learns from the common ones that it resembles."""
    rows = [_features(sound) for sound in INVENTORY.phones.values()]
    return np.insert(np.array(rows, np.float32), INVENTORY.silence, 0, axis=0)


def _features(sound: Phone) -> list[float]:
    vowel = replace(sound, height=sound.height - 0.5, backness=sound.backness - 0.5)
    quality = [vowel.height, vowel.backness, abs(vowel.height), abs(vowel.backness), vowel.rounded]
    return [
        *(sound.manner == manner for manner in MANNERS),
        *(sound.place == place for place in PLACES),
        *(2 * value * sound.is_vowel for value in quality),
        *(sound.voiced, sound.lateral, sound.nasal, sound.rhotic),
    ]
