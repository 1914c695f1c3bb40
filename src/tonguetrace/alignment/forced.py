"""Aligning tokens with a stretch of posteriors that is short enough to search at once."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from tonguetrace.alignment.edges import Stretch, kind_of, stretches_of
from tonguetrace.alignment.graph import Costs, Graph, Kind
from tonguetrace.alignment.hidden import spread_under_noise
from tonguetrace.alignment.posteriors import Posteriors
from tonguetrace.alignment.result import AlignedPhone, AlignedWord, Alignment
from tonguetrace.alignment.viterbi import best_path
from tonguetrace.errors import TonguetraceError
from tonguetrace.phonetics.words import Token

DEFAULT_COSTS = Costs()
# Seconds. A shorter silence is a stop's closure or a glottal stop, and no pause.
_SHORTEST_PAUSE, _SHORTEST_PAUSE_IN_WORD = 0.03, 0.25


class TooShortError(TonguetraceError):
    """The phones that must all be placed need more frames than there are."""


def align_tokens(
    posteriors: Posteriors,
    tokens: Sequence[Token],
    costs: Costs = DEFAULT_COSTS,
    *,
    beam: float = np.inf,
    starts: Sequence[float] = (0.0,),
    is_open: bool = False,
) -> Alignment:
    """The likeliest way through the tokens' readings. Work and memory grow with frames times phones.

    `starts` has the cost of beginning with the first token, with the second, and so on.
    With `is_open`, the recording goes on, so tokens beyond the frames' end cost nothing, and the last
    word may lack phones.
    """
    graph = Graph(tokens, posteriors.inventory, costs, starts, is_open)
    scores = graph.scores(posteriors)
    path, score = best_path(graph.trellis, scores, beam)
    if score == -np.inf:
        raise TooShortError("the recording is too short for its phones")
    stretches = _without_short_pauses(stretches_of(path, graph, scores, posteriors))
    stretches = spread_under_noise(stretches, posteriors)
    phones = [stretch for stretch in stretches if stretch.unit.kind is Kind.PHONE]
    by_word = groupby(phones, key=lambda stretch: (stretch.unit.token, stretch.unit.word))
    extra = [(stretch.start, stretch.end) for stretch in stretches if stretch.unit.kind is Kind.EXTRA]
    return Alignment(
        tuple(tokens), tuple(_aligned_word(list(own), tokens) for _, own in by_word), tuple(extra)
    )


def _aligned_word(stretches: list[Stretch], tokens: Sequence[Token]) -> AlignedWord:
    unit = stretches[0].unit
    word = tokens[unit.token].readings[unit.reading][unit.word]
    phones = tuple(
        AlignedPhone(round(stretch.start, 4), round(stretch.end, 4), label, symbol, stretch.match)
        for stretch, label, symbol in zip(stretches, word.labels, word.phones, strict=False)
    )
    confidence = min(float(np.exp([phone.match for phone in phones]).mean()), 1.0)
    return AlignedWord(unit.token, word, phones, confidence)


def _without_short_pauses(stretches: list[Stretch]) -> list[Stretch]:
    """A short silence between two phones goes to the one that is a stop, or else half to each."""
    kept = stretches[:1]
    for stretch in stretches[1:]:
        if len(kept) > 1 and _is_short_pause(kept[-2], kept[-1], stretch):
            pause, before = kept.pop(), kept.pop()
            edge = _edge_within(pause, before, stretch)
            kept.append(before._replace(end=edge))
            stretch = stretch._replace(start=edge)
        kept.append(stretch)
    return kept


def _edge_within(pause: Stretch, before: Stretch, after: Stretch) -> float:
    follows_a_stop, precedes_a_stop = (kind_of(own.unit.symbol) == "stop" for own in (before, after))
    if follows_a_stop == precedes_a_stop:
        return (pause.start + pause.end) / 2
    return pause.end if follows_a_stop else pause.start


def _is_short_pause(before: Stretch, pause: Stretch, after: Stretch) -> bool:
    if pause.unit.kind is not Kind.PAUSE or not (before.unit.kind is after.unit.kind is Kind.PHONE):
        return False
    return pause.end - pause.start < (_SHORTEST_PAUSE if pause.unit.token < 0 else _SHORTEST_PAUSE_IN_WORD)
