"""What the coach has learned for one general model. `training/coach.py` makes it."""

from dataclasses import dataclass

import numpy as np

from tonguetrace.model.mapping import Mapping


@dataclass(frozen=True, eq=False)
class CoachStatistics:
    postures: np.ndarray  # inventory × (channels from rest, velum, voicing): each phone in native speech
    frequencies: np.ndarray | None = None  # inventory: each phone's mean posterior in read speech
    scorer: Mapping | None = None  # from a phone's evidence to the logit of the experts' score
    swaps: Mapping | None = None  # the same, where many texts had a phone swapped for another
    gate: Mapping | None = None  # from a take's evidence to a number that is positive for an attempt
    vowels: Mapping | None = None  # from the evidence of a lone word's vowel to a logit for each vowel
    weak: float = 0.75  # a phone that scores less is flagged
