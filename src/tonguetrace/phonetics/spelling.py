"""A pronunciation for an English word that no dictionary has, from its spelling.

A small network, trained on CMUdict by `training/spelling.py`, gives each letter's phones from the letters
round it and from the phones that follow. It reads from the word's end, where English stress is counted.
"""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np

from tonguetrace.phonetics.letters import LETTERS

LETTER_REACH, SOUND_REACH = 5, 3
_BEAM = 4

Weights = dict[str, np.ndarray]


def feature_count(sound_count: int) -> int:
    return (2 * LETTER_REACH + 1) * (len(LETTERS) + 1) + SOUND_REACH * (sound_count + 1) + 2


def features(spelling: str, place: int, later: Sequence[int], sounds: Sequence[str]) -> list[int]:
    """The inputs that are on for one letter. `later` has the index in `sounds` of each later letter's."""
    window = f"{' ' * LETTER_REACH}{spelling}{' ' * LETTER_REACH}"[place : place + 2 * LETTER_REACH + 1]
    on = [slot * (len(LETTERS) + 1) + LETTERS.find(letter) + 1 for slot, letter in enumerate(window)]
    first = len(window) * (len(LETTERS) + 1)
    following = [*later, *[len(sounds)] * SOUND_REACH][:SOUND_REACH]
    on += [first + slot * (len(sounds) + 1) + sound for slot, sound in enumerate(following)]
    has_stress = any("1" in sounds[sound] for sound in later)
    return [*on, feature_count(len(sounds)) - 1 - has_stress]


def guess_pronunciation(spelling: str, weights: Weights | None = None) -> tuple[str, ...]:
    """ARPAbet with stress, for small letters from a to z.

    >>> guess_pronunciation("blick")
    ('B', 'L', 'IH1', 'K')
    """
    weights = weights or _shipped_weights()
    sounds = weights["sounds"].tolist()
    endings: list[tuple[int, ...]] = [()]
    scores = np.zeros(1)
    for place in reversed(range(len(spelling))):
        inputs = [features(spelling, place, ending, sounds) for ending in endings]
        totals = scores[:, None] + _log_probabilities(weights, np.array(inputs))
        rows, choices = np.unravel_index(np.argsort(-totals, axis=None)[:_BEAM], totals.shape)
        endings = [(int(choice), *endings[row]) for row, choice in zip(rows, choices, strict=True)]
        scores = totals[rows, choices]
    candidates = [" ".join(sounds[sound] for sound in ending) for ending in endings]
    return tuple(max(candidates, key=lambda codes: codes.count("1") == 1).split())


def _log_probabilities(weights: Weights, inputs: np.ndarray) -> np.ndarray:
    hidden = weights["embedding"][inputs].sum(axis=1).clip(0)
    hidden = (hidden @ weights["hidden"] + weights["hidden_bias"]).clip(0)
    logits = hidden @ weights["output"] + weights["output_bias"]
    return logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)


@cache
def _shipped_weights() -> Weights:
    with (files("tonguetrace") / "data/spelling.npz").open("rb") as file, np.load(file) as arrays:
        return {name: array if name == "sounds" else array.astype("f4") for name, array in arrays.items()}
