"""The live vowel chart: where the tongue's body is, and where it is in each vowel."""

from typing import Any

import numpy as np

from tonguetrace.coaching.result import tracks_of_postures
from tonguetrace.coaching.target import Target, shown
from tonguetrace.model.file import Model
from tonguetrace.motion.means import known_mean
from tonguetrace.phonetics.ipa import phone
from tonguetrace.tracks import Tracks
from tonguetrace.tract.tongue import Tract

_CORNERS = ("i", "e", "a", "o", "u")  # for a language whose vowels are not known here


def tongue_body(tracks: Tracks, tract: Tract) -> list[list[float]]:
    """For each frame, x and z in mm from rest: the mean of the body and the dorsum."""
    points = np.array([tract.movement(tracks, name) for name in ("tongue_body", "tongue_dorsum")])
    return np.nan_to_num(known_mean(points)).round(2).tolist()


def vowel_places(target: Target, model: Model) -> list[dict[str, Any]]:
    """The language's plain vowels, as a general model places them. Those of the target are marked."""
    assert model.coach is not None
    wanted, inventory = [symbol for symbol in target.symbols if phone(symbol).is_vowel], model.inventory
    plain = [
        s for s in target.language_sounds if phone(s).is_vowel and not phone(s).then and not phone(s).rhotic
    ]
    # One symbol for each of the model's vowels, and the target's first.
    symbols = {inventory.nearest(s): s for s in [*(plain or _CORNERS), *wanted]}
    postures = [model.coach.postures[inventory.index(own)] for own in symbols]
    places = tongue_body(tracks_of_postures(postures, model), Tract())
    return [
        {"symbol": shown(symbol, target.language), "at": place, "isTarget": symbol in wanted}
        for symbol, place in zip(symbols.values(), places, strict=True)
    ]
