"""The states through which a recording of some tokens passes: phones, pauses, other speech, unsaid words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from tonguetrace.alignment.posteriors import Posteriors, parts_heard
from tonguetrace.alignment.viterbi import Trellis
from tonguetrace.phonetics.inventory import SILENCE, Inventory
from tonguetrace.phonetics.words import ANY_SPEECH, Reading, Token, Word


@dataclass(frozen=True)
class Costs:
    """What a path pays for leaving the text, in the units of log posteriors summed over 10 ms frames.

    They were chosen on TIMIT's regions 1 and 3 and on LibriSpeech; see `benchmarks/alignment.py`.
    """

    pause: float = 4.0
    pause_in_word: float = 25.0
    short_phone: float = 3.0  # of two frames instead of at least three
    extra_speech: float = 35.0  # for each stretch of speech that is not in the text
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
    phone: int = 0  # in the word


Arcs = list[tuple[int, float]]  # the states that lead to some point, and at what cost

# The first columns of the scores. Three for each sound follow.
_FREE, _SILENT, _EXTRA, _ANY = range(4)
_OPTIONAL_COST = 2.0  # for leaving out a token that may be a remark
_SHORTEST_UNKNOWN_WORD = 10  # frames
_LEAST_REACH = 48  # states: twelve phones, which is more than a block of the search can hold
# The thirds are surer of themselves than they are right.
_THIRDS_WEIGHT = 0.7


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
        self._states: list[tuple[int, int, Arcs]] = []  # unit, column, and the arcs into it
        word_ends: Arcs = []
        unsaid: Arcs = []
        firsts, junctions = [], []
        for number, token in enumerate(tokens):
            firsts.append(len(self._states))
            ready = self._gap(word_ends, unsaid, self.costs.pause)
            junctions.append((ready, unsaid))
            entries, unsaid = ready + unsaid, self._left_out(token, ready, unsaid)
            word_ends = [
                (self._reading(reading, Unit(Kind.PHONE, number, variant), entries), 0.0)
                for variant, reading in enumerate(token.readings)
            ]
        firsts.append(len(self._states))
        junctions.append((self._gap(word_ends, unsaid, 0.0), unsaid))
        final_costs = np.zeros(len(self._states)) if is_open else self._final_costs(tokens, junctions)
        self.unit_of_state = np.array([unit for unit, _, _ in self._states])
        self.trellis = self._trellis(starts[: len(firsts)], final_costs, np.array(firsts))

    def scores(self, posteriors: Posteriors) -> np.ndarray:
        """Frames × the columns that the trellis names."""
        matches = posteriors.match([SILENCE, *self._symbols])
        silent = matches[:, 0]
        speech = np.log1p(-np.exp(silent).clip(max=0.99))
        phones = matches[:, 1:, None] + _THIRDS_WEIGHT * posteriors.thirds[:, None, :].clip(-5)
        extra = np.maximum(silent - 0.1, -self.costs.extra_frame)
        fixed = np.column_stack([np.zeros_like(silent), silent, extra, speech - self.costs.extra_frame])
        return np.hstack([fixed, phones.reshape(len(silent), -1)]).astype(np.float32)

    def _unit(self, unit: Kind | Unit) -> int:
        self.units.append(Unit(unit) if isinstance(unit, Kind) else unit)
        return len(self.units) - 1

    def _state(self, unit: int, column: int, arcs: Arcs, *, loops: bool = True) -> int:
        state = len(self._states)
        self._states.append((unit, column, [(state, 0.0), *arcs] if loops else arcs))
        return state

    def _gap(self, word_ends: Arcs, unsaid: Arcs, pause_cost: float) -> Arcs:
        """Add the pause and the other speech that may come between two tokens, in any order."""
        pause, extra = len(self._states), len(self._states) + 1
        pausing = _costlier(word_ends, pause_cost)
        self._state(self._unit(Kind.PAUSE), _SILENT, [*pausing, *unsaid, (extra, 0.0)])
        leaving = _costlier([*word_ends, *unsaid, (pause, 0.0)], self.costs.extra_speech)
        self._state(self._unit(Kind.EXTRA), _EXTRA, leaving)
        return [*word_ends, (pause, 0.0), (extra, 0.0)]

    def _left_out(self, token: Token, ready: Arcs, unsaid: Arcs) -> Arcs:
        opening, own = self._costs_of_leaving_out(token)
        if opening == np.inf:
            return []
        arcs = _costlier(_costlier(ready, opening) + unsaid, own)
        return [(self._state(self._unit(Kind.UNSAID), _FREE, arcs, loops=False), 0.0)]

    def _costs_of_leaving_out(self, token: Token) -> tuple[float, float]:
        """That of starting a run of unsaid tokens with this one, and its own."""
        if token.is_optional:
            return _OPTIONAL_COST, 0.0
        return self.costs.unsaid, self.costs.unsaid_phone * token.phone_count

    def _reading(self, reading: Reading, unit: Unit, entries: Arcs) -> int:
        """Add a reading's phones, and give its last state."""
        for number, word in enumerate(reading):
            if number:
                entries = self._or_pause(entries, Unit(Kind.PAUSE), self.costs.pause)
            entries = self._word(word, unit._replace(word=number), entries)
        return entries[0][0]

    def _word(self, word: Word, unit: Unit, entries: Arcs) -> Arcs:
        for position, symbol in enumerate(word.phones):
            if position:
                entries = self._or_pause(entries, Unit(Kind.PAUSE, unit.token), self.costs.pause_in_word)
            own = self._unit(Unit(Kind.PHONE, unit.token, unit.reading, unit.word, position))
            if symbol == ANY_SPEECH:
                for _ in range(_SHORTEST_UNKNOWN_WORD if len(word.phones) == 1 else 3):
                    entries = [(self._state(own, _ANY, entries), 0.0)]
                continue
            for part in parts_heard(self._inventory, symbol):
                entries = self._thirds(own, part, entries)
        return entries

    def _thirds(self, unit: int, symbol: str, entries: Arcs) -> Arcs:
        column = _ANY + 1 + 3 * self._symbols.setdefault(symbol, len(self._symbols))
        start = self._state(unit, column, entries)
        middle = self._state(unit, column + 1, [(start, 0.0)])
        return [(self._state(unit, column + 2, [(middle, 0.0), (start, self.costs.short_phone)]), 0.0)]

    def _or_pause(self, entries: Arcs, unit: Unit, cost: float) -> Arcs:
        return [*entries, (self._state(self._unit(unit), _SILENT, _costlier(entries, cost)), 0.0)]

    def _final_costs(self, tokens: Sequence[Token], junctions: list[tuple[Arcs, Arcs]]) -> np.ndarray:
        """A path may end before any token, if it pays for leaving out the rest."""
        final_costs = np.full(len(self._states), np.inf)
        opening = rest = 0.0
        for number in reversed(range(len(junctions))):
            if number < len(tokens):
                own_opening, own = self._costs_of_leaving_out(tokens[number])
                opening, rest = max(opening, own_opening), rest + own
            ready, unsaid = junctions[number]
            final_costs[[state for state, _ in ready + unsaid]] = opening + rest
        return final_costs

    def _trellis(self, starts: Sequence[float], final_costs: np.ndarray, firsts: np.ndarray) -> Trellis:
        """`firsts` has the first state of each token, which is the pause before it."""
        count = len(self._states)
        arcs = [
            (slot, state, *arc)
            for state, (_, _, own) in enumerate(self._states)
            for slot, arc in enumerate(own)
        ]
        slots, states, origins, prices = map(np.array, zip(*arcs, strict=True))
        sources, costs = (
            np.zeros((slots.max() + 1, count), np.intp),
            np.full((slots.max() + 1, count), np.inf, "f4"),
        )
        sources[slots, states], costs[slots, states] = origins, prices
        # A token's readings lie one after another, so the band takes in whole tokens: two more than it has.
        whole_tokens = np.r_[firsts, [count] * 3][np.searchsorted(firsts, np.arange(count), "right") + 2]
        reach = np.maximum(whole_tokens, np.arange(count) + _LEAST_REACH).clip(max=count)
        start_costs = np.full(firsts[len(starts) - 1] + 1, np.inf, np.float32)
        start_costs[firsts[: len(starts)]] = starts
        columns = np.array([column for _, column, _ in self._states])
        return Trellis(columns, sources, costs, start_costs, final_costs, reach)


def _costlier(arcs: Arcs, cost: float) -> Arcs:
    return [(state, own + cost) for state, own in arcs]
