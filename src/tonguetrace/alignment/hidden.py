"""Placing the phones that a burst of noise hides, by their usual lengths.

The settings were chosen on the damaged files of TIMIT's regions 1 and 3.
"""

import numpy as np

from tonguetrace.alignment.edges import Stretch, usual_length
from tonguetrace.alignment.graph import Kind
from tonguetrace.alignment.posteriors import STEP, Posteriors

_FEWEST_PHONES = 3  # fewer are only the ends of the words on either side of a noise
_SLOWEST = 2.5  # times the usual lengths; a longer noise must hide a pause too
# Before a pause of so many seconds, the last few phones are so many times longer.
_PHRASE_END, _FINAL_PHONES, _FINAL_LENGTHENING = 0.15, 3, 1.6


def spread_under_noise(stretches: list[Stretch], posteriors: Posteriors) -> list[Stretch]:
    """The phones in a burst take up all of it, unless it is too long for them, and have no confidence."""
    changes = np.flatnonzero(np.diff(posteriors.masked, prepend=False, append=False))
    for start, end in (posteriors.start + STEP * changes).reshape(-1, 2).tolist():
        phones = [own for own in stretches if own.unit.kind is Kind.PHONE and own.end > start]
        following = [own for own in phones if own.start >= end]
        phones = phones[: len(phones) - len(following)]
        usual = np.array([usual_length(own.unit.symbol) for own in phones])
        if len(phones) < _FEWEST_PHONES or end - start > _SLOWEST * usual.sum():
            continue
        if not following or following[0].start - end > _PHRASE_END:
            usual[-_FINAL_PHONES:] *= _FINAL_LENGTHENING
        first, last = min(phones[0].start, start), max(phones[-1].end, end)
        edges = [first, *(first + (last - first) * usual.cumsum()[:-1] / usual.sum()).tolist(), last]
        stretches = [
            *(own._replace(end=min(own.end, first)) for own in stretches if own.start < first),
            *(Stretch(edges[n], edges[n + 1], own.unit, -np.inf) for n, own in enumerate(phones)),
            *(own._replace(start=max(own.start, last)) for own in stretches if own.end > last),
        ]
    return stretches
