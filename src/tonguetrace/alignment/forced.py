"""Aligning tokens with a stretch of posteriors that is short enough to search at once."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from tonguetrace.alignment.edges import Stretch, kind_of, stretches_of, usual_length
from tonguetrace.alignment.graph import Costs, Graph, Kind
from tonguetrace.alignment.posteriors import STEP, Posteriors
from tonguetrace.alignment.result import AlignedPhone, AlignedWord, Alignment
from tonguetrace.alignment.viterbi import best_path
from tonguetrace.errors import TonguetraceError
from tonguetrace.phonetics.words import Token, Word

DEFAULT_COSTS = Costs()
# Seconds. A shorter silence is a stop's closure or a glottal stop, and no pause.
_SHORTEST_PAUSE, _SHORTEST_PAUSE_IN_WORD = 0.03, 0.25
_FEWEST_HIDDEN = 3  # phones; fewer are only the ends of the words on either side of a noise
# Before a pause of so many seconds, the last few phones are so many times longer, in TIMIT's regions 1 and 3.
_PHRASE_END, _FINAL_PHONES, _FINAL_LENGTHENING = 0.15, 3, 1.8
_SLOWEST = 2.5  # times the usual lengths; a longer noise must hide a pause too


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
    stretches = _spread_under_noise(stretches, posteriors)
    phones = [stretch for stretch in stretches if stretch.unit.kind is Kind.PHONE]
    by_word = groupby(phones, key=lambda stretch: (stretch.unit.token, stretch.unit.word))
    extra = [(stretch.start, stretch.end) for stretch in stretches if stretch.unit.kind is Kind.EXTRA]
    return Alignment(
        tuple(tokens), tuple(_aligned_word(list(own), tokens) for _, own in by_word), tuple(extra)
    )


def path_score(posteriors: Posteriors, phones: Sequence[str], costs: Costs = DEFAULT_COSTS) -> float:
    """How well IPA phones, with any pause round them, account for all the frames: 0 at best.

    The difference between two pronunciations' scores is a log likelihood ratio. Too many phones for
    the frames score -inf.
    """
    token = Token("", (0, 0), ((Word("", tuple(phones), tuple(phones)),),))
    graph = Graph([token] if phones else [], posteriors.inventory, costs.forcing())
    return best_path(graph.trellis, graph.scores(posteriors))[1]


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
            closes = [kind_of(own.unit.symbol) == "stop" for own in (before, stretch)]
            edge = (
                (pause.start + pause.end) / 2
                if closes[0] == closes[1]
                else pause.end
                if closes[0]
                else pause.start
            )
            kept.append(before._replace(end=edge))
            stretch = stretch._replace(start=edge)
        kept.append(stretch)
    return kept


def _is_short_pause(before: Stretch, pause: Stretch, after: Stretch) -> bool:
    if pause.unit.kind is not Kind.PAUSE or not (before.unit.kind is after.unit.kind is Kind.PHONE):
        return False
    return pause.end - pause.start < (_SHORTEST_PAUSE if pause.unit.token < 0 else _SHORTEST_PAUSE_IN_WORD)


def _spread_under_noise(stretches: list[Stretch], posteriors: Posteriors) -> list[Stretch]:
    """The phones that a burst of noise hides take up all of it, unless it is too long for them."""
    changes = np.flatnonzero(np.diff(posteriors.masked, prepend=False, append=False))
    for start, end in (posteriors.start + STEP * changes).reshape(-1, 2).tolist():
        touched = [own for own in stretches if own.end > start and own.start < end]
        phones = [own for own in touched if own.unit.kind is Kind.PHONE]
        usual = sum(usual_length(own.unit.symbol) for own in phones)
        if len(phones) >= _FEWEST_HIDDEN and end - start < _SLOWEST * usual:
            goes_on = any(
                own.unit.kind is Kind.PHONE and 0 <= own.start - end < _PHRASE_END for own in stretches
            )
            spread = _spread(phones, start, end, ends_phrase=not goes_on)
            first, last = spread[0].start, spread[-1].end
            before = [own._replace(end=min(own.end, first)) for own in stretches if own.start < first]
            after = [own._replace(start=max(own.start, last)) for own in stretches if own.end > last]
            stretches = before + spread + after
    return stretches


def _spread(phones: list[Stretch], start: float, end: float, *, ends_phrase: bool) -> list[Stretch]:
    """By their usual lengths, and with no confidence. The first and the last may be heard in part."""
    heard = np.array([max(start - own.start, 0) + max(own.end - end, 0) for own in phones])
    usual = np.array([usual_length(own.unit.symbol) for own in phones])
    if ends_phrase:
        usual[-_FINAL_PHONES:] *= _FINAL_LENGTHENING
    hidden = np.maximum(usual - heard, STEP)
    inner = start + (end - start) * hidden.cumsum()[:-1] / hidden.sum()
    edges = [min(phones[0].start, start), *inner.tolist(), max(phones[-1].end, end)]
    return [Stretch(edges[n], edges[n + 1], own.unit, -np.inf) for n, own in enumerate(phones)]
