"""The phones of speech that has no text, and where in a long text some speech may be."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tonguetrace.alignment.posteriors import STEP, Posteriors
from tonguetrace.io.labels import Interval
from tonguetrace.phonetics.inventory import SILENCE, distance
from tonguetrace.phonetics.words import ANY_SPEECH, Token

_CHANGE_COST = 8.0  # for each new phone, which keeps flickers of a frame or two out
# Speech is looked for by runs of broad classes, which are recognised far more surely than phones.
_CLASSES = ("i", "e", "a", "o", "p", "t", "k", "f", "s", "ʃ", "n", "l", "ɹ")
_RUN = 5
_SLACK = 25  # phones by which speech and text may slip against each other within one match
_MISSED_SHARE = 0.3  # at most, of the phones that were said, which are not recognised at all
_LEAST_VOTES, _LEAST_SHARE = 8, 0.04  # of the runs heard; chance gives about half of either


def recognise(posteriors: Posteriors, symbols: Sequence[str] | None = None) -> list[Interval]:
    """The likeliest run of IPA phones, from `symbols` or else from all the model's. Pauses are left out."""
    symbols = list(dict.fromkeys([SILENCE, *(symbols or posteriors.inventory)]))
    totals = posteriors.match(symbols)
    for previous, current in pairwise(totals):
        current += np.maximum(previous - previous.max(), -_CHANGE_COST)
    phones, end = [], len(totals)
    while end:
        state = int(totals[end - 1].argmax())
        start = end - 1
        while start and totals[start - 1, state] > totals[start - 1].max() - _CHANGE_COST:
            start -= 1
        if symbols[state] != SILENCE:
            begins, ends = (posteriors.start + STEP * max(frame - 0.5, 0) for frame in (start, end))
            phones.append(Interval(begins, ends, symbols[state]))
        end = start
    return phones[::-1]


class Place(NamedTuple):
    earliest: int  # the token at which the speech would begin, were all of it in the text
    token: int  # one that is surely in it
    votes: int  # how many runs of phones agree


class TextIndex:
    """Finds where in a text some speech is, without searching all of it."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        phones = [(n, p) for n, token in enumerate(tokens) for word in token.readings[0] for p in word.phones]
        self._tokens = np.array([number for number, _ in phones])
        self._places = defaultdict(list)
        for place, run in enumerate(_runs([symbol for _, symbol in phones])):
            self._places[run].append(place)

    def find(self, posteriors: Posteriors, near: int) -> Place | None:
        """Of places that match equally well, as in a repeated text, the nearest to token `near`."""
        heard = _runs([phone.label for phone in recognise(posteriors)])
        hits = [(place - own, place) for own, run in enumerate(heard) for place in self._places.get(run, ())]
        if not hits:
            return None
        offsets, places = np.array(sorted(hits)).T
        ends = np.searchsorted(offsets, offsets + _SLACK)
        votes = ends - np.arange(len(offsets))
        if votes.max() < max(_LEAST_VOTES, _LEAST_SHARE * len(heard)):
            return None
        best = np.flatnonzero(votes == votes.max())
        chosen = min(best, key=lambda hit: abs(self._tokens[places[hit]] - near))
        earliest = offsets[chosen] - _SLACK - _MISSED_SHARE * len(heard)
        middle = np.median(places[chosen : ends[chosen]])
        return Place(
            int(self._tokens[max(int(earliest), 0)]), int(self._tokens[int(middle)]), int(votes.max())
        )


def _runs(symbols: list[str]) -> list[str]:
    classes = "".join(map(_broad_class, symbols))
    return [classes[start : start + _RUN] for start in range(len(classes) - _RUN + 1)]


@cache
def _broad_class(symbol: str) -> str:
    return symbol if symbol == ANY_SPEECH else min(_CLASSES, key=lambda broad: distance(broad, symbol))
