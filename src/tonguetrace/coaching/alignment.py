"""Aligning a take with words, or with another take."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.phones import MANNERS, PHONES
from tonguetrace.phonetics.dictionary import Word

# No frame costs more than this, or a wrong sound would be squeezed out instead of found.
_WORST_FRAME = -6.0
# A wrong sound belongs to the phone of its own manner, and not to that phone's neighbour.
_CONFUSIONS = np.eye(len(PHONES)) + 0.01 * sum(
    np.outer(*[np.isin(PHONES, members)] * 2) for members in MANNERS.values()
)
_ONE_FRAME_COST = 2.5
_PAUSE_COST, _PAUSE_IN_WORD_COST = 1.0, 7.0
_CHANGE_COST = 4.0


class Segment(NamedTuple):
    phone: int  # an index into PHONES
    word: int
    start: int  # frames
    stop: int


def align(log_posteriors: np.ndarray, words: Sequence[Word]) -> list[Segment]:
    """The likeliest path through the words' pronunciations, with pauses wherever they fit."""
    phones: list[int] = []
    tokens: list[tuple[int, int] | None] = []  # word, and a number of its own for each phone
    entries: list[list[tuple[int, float]]] = []

    def state(
        phone: int, token: tuple[int, int] | None, sources: list[tuple[int, float]], *, loops: bool = True
    ) -> int:
        entries.append(sources + [(len(phones), 0.0)] * loops)
        phones.append(phone)
        tokens.append(token)
        return len(phones) - 1

    def or_pause(exits: list[tuple[int, float]], cost: float) -> list[tuple[int, float]]:
        return [*exits, (state(0, None, [(source, own + cost) for source, own in exits]), 0.0)]

    exits = [(state(0, None, []), 0.0)]
    for number, word in enumerate(words):
        ends = []
        for pronunciation in word.pronunciations:
            sources = exits
            for position, phone in enumerate(pronunciation):
                sources = or_pause(sources, _PAUSE_IN_WORD_COST) if position else sources
                own = number, len(phones)
                first = state(PHONES.index(phone), own, sources, loops=False)
                sources = [(state(PHONES.index(phone), own, [(first, 0.0)]), 0.0), (first, _ONE_FRAME_COST)]
            ends += sources
        exits = or_pause(ends, _PAUSE_COST)

    scores = np.log(np.exp(log_posteriors) @ _CONFUSIONS + np.exp(_WORST_FRAME))
    path = _best_path(scores, np.array(phones), entries, exits)
    edges = [0, *(i for i in range(1, len(path)) if tokens[path[i]] != tokens[path[i - 1]]), len(path)]
    return [
        Segment(phones[path[a]], token[0], a, b) for a, b in pairwise(edges) if (token := tokens[path[a]])
    ]


def _best_path(
    scores: np.ndarray,
    phones: np.ndarray,
    entries: list[list[tuple[int, float]]],
    exits: list[tuple[int, float]],
) -> list[int]:
    sources = np.zeros((len(entries), max(map(len, entries))), int)
    costs, rows = np.full(sources.shape, np.inf), np.arange(len(entries))
    for row, own in enumerate(entries):
        sources[row, : len(own)], costs[row, : len(own)] = zip(*own, strict=True)
    best, choices = (np.where(rows == 0, 0.0, -np.inf), np.zeros((len(scores), len(entries)), np.uint8))
    for frame, score in enumerate(scores):
        options = best[sources] - costs
        choices[frame] = choice = options.argmax(axis=1)
        best = options[rows, choice] + score[phones]
    state = max(exits, key=lambda way: best[way[0]] - way[1])[0]
    if best[state] == -np.inf:
        raise TonguetraceError("the recording is too short for the text")
    path = []
    for choice in choices[::-1]:
        path.append(state)
        state = sources[state, choice[state]]
    return path[::-1]


def recognise(log_posteriors: np.ndarray) -> list[Segment]:
    """The phones of a take that has no text. A pause starts a new word."""
    count = len(PHONES)
    entries = [
        [(source, _CHANGE_COST * (source != phone)) for source in range(count)] for phone in range(count)
    ]
    path = np.array(
        _best_path(log_posteriors, np.arange(count), entries, [(phone, 0.0) for phone in range(count)])
    )
    edges = [0, *np.flatnonzero(np.diff(path)) + 1, len(path)]
    words = np.cumsum(np.diff(path == 0, prepend=True) & (path != 0)) - 1
    return [Segment(int(path[a]), int(words[a]), int(a), int(b)) for a, b in pairwise(edges) if path[a]]


def warp(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Dynamic time warping of two takes' phone posteriors: the frames of each, along the path."""
    cost = 1 - np.sqrt(first) @ np.sqrt(second).T + 0.05
    total = np.empty(cost.shape, np.float32)
    total[0] = cost[0].cumsum()
    for row in range(1, len(cost)):
        entering = np.minimum(total[row - 1], np.r_[np.inf, total[row - 1, :-1]]) + cost[row]
        # Steps along the row are a running minimum, once its own costs are taken out.
        along = cost[row].cumsum()
        total[row] = np.minimum.accumulate(entering - along) + along
    path = [(len(first) - 1, len(second) - 1)]
    while path[-1] != (0, 0):
        i, j = path[-1]
        path.append(
            min(
                (step for step in ((i - 1, j - 1), (i - 1, j), (i, j - 1)) if min(step) >= 0),
                key=total.__getitem__,
            )
        )
    rows, columns = np.array(path[::-1]).T
    return rows, columns
