"""The states through which a recording of some tokens passes: phones, pauses, other speech, unsaid words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import chain
from typing import NamedTuple

import numpy as np

from tonguetrace.alignment.posteriors import Posteriors, parts_heard
from tonguetrace.alignment.viterbi import Trellis
from tonguetrace.phonetics.inventory import SILENCE, Inventory
from tonguetrace.phonetics.words import ANY_SPEECH, Reading, Token


@dataclass(frozen=True)
class Costs:
    """What a path pays for leaving the text, in the units of log posteriors summed over 10 ms frames.

    They were chosen on TIMIT's regions 1 and 3, and on open speech with words added and taken out.
    """

    pause: float = 4.0
    pause_in_word: float = 25.0
    short_phone: float = 3.0  # of two frames instead of at least three
    extra_speech: float = 40.0  # for each stretch of speech that is not in the text
    extra_frame: float = 1.5  # and for each of its frames
    unsaid: float = 30.0  # for each run of tokens that were not said; infinite to force them all
    unsaid_phone: float = 3.0  # and for each of their phones

    def forcing(self) -> "Costs":
        return replace(self, unsaid=np.inf)


class Kind(Enum):
    PHONE = auto()
    PAUSE = auto()
    EXTRA = auto()  # speech that is not in the text
    UNSAID = auto()  # one frame that stands for a token that was left out


class Unit(NamedTuple):
    """What some states stand for."""

    kind: Kind
    token: int = -1  # of a phone, or of a pause inside a word
    reading: int = 0
    word: int = 0  # in the reading
    symbol: str = SILENCE


Arcs = dict[int, float]  # the states that lead to some point, and at what cost


class _Gap(NamedTuple):
    """What lies between two tokens."""

    pause: int  # its first state
    ready: Arcs  # the ways on from a word, a pause or other speech
    unsaid: Arcs  # the way on from a token that was left out


_PAUSE, _OTHER_SPEECH, _UNSAID = Unit(Kind.PAUSE), Unit(Kind.EXTRA, symbol=ANY_SPEECH), Unit(Kind.UNSAID)
# The first columns of the scores. Three for each sound follow.
_FREE, _SILENT, _EXTRA, _ANY = range(4)
_OPTIONAL_COST = 2.0  # for leaving out a token that may be a remark
_CUT_OFF_COST = 1e4  # for ending inside a word, where the search has kept no other path
_SHORTEST_UNKNOWN = 8  # frames, of a word that has no pronunciation
_LEAST_REACH = 48  # states: twelve phones, which is more than a block of the search can hold
# The thirds are surer of themselves than they are right.
_THIRDS_WEIGHT, _WORST_THIRD = 0.7, -5.0
# Any phone may lie under a masking noise, but none is stretched over it.
_MASKED_FRAME_COST = 0.05


class Graph:
    """`starts` has the cost of beginning with the first token, with the second, and so on.

    With `is_open`, the recording goes on after the frames, so a path may end anywhere.
    """

    def __init__(
        self,
        tokens: Sequence[Token],
        inventory: Inventory,
        costs: Costs,
        starts: Sequence[float] = (0.0,),
        is_open: bool = False,
    ) -> None:
        self.costs, self._inventory = costs, inventory
        self.units: list[Unit] = []
        self._symbols: dict[str, int] = {}
        # For each state: its unit, its column of the scores, and the arcs into it.
        self._unit_numbers: list[int] = []
        self._columns: list[int] = []
        self._arcs: list[Arcs] = []
        gaps = self._add_tokens(tokens)
        final_costs = np.zeros(len(self._arcs)) if is_open else self._final_costs(tokens, gaps)
        self.unit_of_state = np.array(self._unit_numbers)
        self.trellis = self._trellis(np.array([gap.pause for gap in gaps]), starts[: len(gaps)], final_costs)

    def scores(self, posteriors: Posteriors) -> np.ndarray:
        """Frames × the columns that the trellis names."""
        matches = posteriors.match([SILENCE, *self._symbols])
        silent = matches[:, 0]
        phones = matches[:, 1:, None] + _THIRDS_WEIGHT * posteriors.thirds[:, None, :].clip(_WORST_THIRD)
        # Other speech has its own pauses, but a plain pause should win where it fits.
        extra = np.maximum(silent - 0.1, -self.costs.extra_frame)
        unknown = np.log1p(-np.exp(silent).clip(max=0.99)) - self.costs.extra_frame
        fixed = np.column_stack([np.zeros_like(silent), silent, extra, unknown])
        scores = np.hstack([fixed, phones.reshape(len(silent), -1)]).astype(np.float32)
        scores[posteriors.masked, _EXTRA:] = -_MASKED_FRAME_COST
        scores[posteriors.masked, _EXTRA], scores[posteriors.masked, _SILENT] = -self.costs.extra_frame, 0.0
        return scores

    def _add_tokens(self, tokens: Sequence[Token]) -> list[_Gap]:
        """Gives the gap before each token, and the one after the last."""
        word_ends: Arcs = {}
        unsaid: Arcs = {}
        gaps = []
        for number, token in enumerate(tokens):
            gaps.append(gap := self._gap(word_ends, unsaid, self.costs.pause))
            unsaid = self._left_out(token, gap)
            word_ends = {}
            for variant, reading in enumerate(token.readings):
                word_ends |= self._reading(reading, number, variant, gap.ready | gap.unsaid)
        return [*gaps, self._gap(word_ends, unsaid, 0.0)]

    def _unit(self, unit: Unit) -> int:
        self.units.append(unit)
        return len(self.units) - 1

    def _state(self, unit: int, column: int, arcs: Arcs, *, loops: bool = True) -> int:
        state = len(self._arcs)
        self._unit_numbers.append(unit)
        self._columns.append(column)
        self._arcs.append({state: 0.0} | arcs if loops else arcs)
        return state

    def _gap(self, word_ends: Arcs, unsaid: Arcs, pause_cost: float) -> _Gap:
        """Add the pause and the other speech that may come between two tokens, in any order."""
        pause, extra = len(self._arcs), len(self._arcs) + 1
        self._state(self._unit(_PAUSE), _SILENT, _costlier(word_ends, pause_cost) | unsaid | {extra: 0.0})
        leaving = _costlier(word_ends | unsaid | {pause: 0.0}, self.costs.extra_speech)
        self._state(self._unit(_OTHER_SPEECH), _EXTRA, leaving)
        return _Gap(pause, word_ends | {pause: 0.0, extra: 0.0}, unsaid)

    def _left_out(self, token: Token, gap: _Gap) -> Arcs:
        opening, own = self._costs_of_leaving_out(token)
        if opening == np.inf:
            return {}
        arcs = _costlier(_costlier(gap.ready, opening) | gap.unsaid, own)
        return {self._state(self._unit(_UNSAID), _FREE, arcs, loops=False): 0.0}

    def _costs_of_leaving_out(self, token: Token) -> tuple[float, float]:
        """That of starting a run of unsaid tokens with this one, and its own."""
        if token.is_optional:
            return _OPTIONAL_COST, 0.0
        return self.costs.unsaid, self.costs.unsaid_phone * token.phone_count

    def _reading(self, reading: Reading, token: int, variant: int, entries: Arcs) -> Arcs:
        """Add a reading's phones after `entries`, and give the way out of them."""
        in_word = Unit(Kind.PAUSE, token)
        for number, word in enumerate(reading):
            if number:
                entries = self._or_pause(entries, _PAUSE, self.costs.pause)
            for position, symbol in enumerate(word.phones):
                if position:
                    entries = self._or_pause(entries, in_word, self.costs.pause_in_word)
                entries = self._phone(
                    self._unit(Unit(Kind.PHONE, token, variant, number, symbol)), symbol, entries
                )
        return entries

    def _phone(self, unit: int, symbol: str, entries: Arcs) -> Arcs:
        if symbol == ANY_SPEECH:
            for _ in range(_SHORTEST_UNKNOWN):
                entries = {self._state(unit, _ANY, entries): 0.0}
            return entries
        for part in parts_heard(self._inventory, symbol):
            column = _ANY + 1 + 3 * self._symbols.setdefault(part, len(self._symbols))
            start = self._state(unit, column, entries)
            middle = self._state(unit, column + 1, {start: 0.0})
            entries = {self._state(unit, column + 2, {middle: 0.0, start: self.costs.short_phone}): 0.0}
        return entries

    def _or_pause(self, entries: Arcs, unit: Unit, cost: float) -> Arcs:
        return entries | {self._state(self._unit(unit), _SILENT, _costlier(entries, cost)): 0.0}

    def _final_costs(self, tokens: Sequence[Token], gaps: list[_Gap]) -> np.ndarray:
        """A path may end before any token, if it pays for leaving out the rest."""
        final_costs = np.full(len(self._arcs), self.costs.unsaid + _CUT_OFF_COST)
        final_costs[list(gaps[-1].ready | gaps[-1].unsaid)] = 0.0
        opening = rest = 0.0
        for token, gap in zip(reversed(tokens), reversed(gaps[:-1]), strict=True):
            own_opening, own = self._costs_of_leaving_out(token)
            opening, rest = max(opening, own_opening), rest + own
            final_costs[list(gap.ready | gap.unsaid)] = opening + rest
        return final_costs

    def _trellis(self, firsts: np.ndarray, starts: Sequence[float], final_costs: np.ndarray) -> Trellis:
        """`firsts` has the first state of each token, which is the pause before it."""
        states, counts = np.arange(len(self._arcs)), np.fromiter(map(len, self._arcs), int)
        is_arc = np.arange(counts.max()) < counts[:, None]
        sources, costs = np.zeros(is_arc.shape, np.intp), np.full(is_arc.shape, np.inf, np.float32)
        sources[is_arc] = np.fromiter(chain.from_iterable(self._arcs), np.intp)
        costs[is_arc] = np.fromiter(chain.from_iterable(map(dict.values, self._arcs)), np.float32)
        start_costs = np.full(firsts[len(starts) - 1] + 1, np.inf, np.float32)
        start_costs[firsts[: len(starts)]] = starts
        # A token's readings lie one after another, so the band takes in whole tokens: two more than it has.
        whole_tokens = np.r_[firsts, [len(states)] * 3][np.searchsorted(firsts, states, "right") + 2]
        reach = np.maximum(whole_tokens, states + _LEAST_REACH).clip(max=len(states))
        return Trellis(
            np.array(self._columns), sources.T.copy(), costs.T.copy(), start_costs, final_costs, reach
        )


def _costlier(arcs: Arcs, cost: float) -> Arcs:
    return {state: own + cost for state, own in arcs.items()}
