"""Forced alignment of many short utterances side by side, which is what makes a pass take seconds."""

from dataclasses import dataclass

import numpy as np

from tonguetrace.phonetics.inventory import SILENCE
from training.pronunciations import Words

THIRDS = 3
_PAUSE_COST = 10.0


@dataclass(frozen=True)
class Graph:
    """Phones of three states each. A state follows the one before it, unless it begins a word or pause."""

    symbols: list[str]
    entries: dict[int, list[tuple[int, float]]]  # from which states such a state is entered, at what cost
    firsts: list[int]
    lasts: list[int]

    @classmethod
    def of(cls, words: Words) -> "Graph":
        symbols: list[str] = []
        entries = {}

        def add(phones: tuple[str, ...], sources: list[int], cost: float = 0.0) -> int:
            entries[THIRDS * len(symbols)] = [(source, cost) for source in sources]
            symbols.extend(phones)
            return THIRDS * len(symbols) - 1

        ends = [add((SILENCE,), [])]
        for number, pronunciations in enumerate(words, 1):
            ends = [add(phones, ends) for phones in pronunciations]
            ends = [*ends, add((SILENCE,), ends, _PAUSE_COST * (number < len(words)))]
        return cls(symbols, entries, [0, THIRDS], ends)


def best_paths(graphs: list[Graph], scores: list[np.ndarray]) -> list[np.ndarray | None]:
    """For scores of frames × states, each frame's state; or None where the sound is too short."""
    offsets = np.cumsum([0, *(own.shape[1] for own in scores)])
    lengths = np.array([len(own) for own in scores])
    joined = np.zeros((lengths.max(), offsets[-1]), np.float32)
    best = np.full(offsets[-1], -np.inf, np.float32)
    for graph, own, offset in zip(graphs, scores, offsets, strict=False):
        joined[: len(own), offset : offset + own.shape[1]] = own
        best[offset + np.array(graph.firsts)] = 0
    entered, sources, costs = _entry_table(graphs, offsets)

    moved = np.zeros(joined.shape, bool)
    choices = np.zeros((len(joined), len(entered)), np.uint8)
    arriving, columns, finals = np.empty_like(best), np.arange(len(entered)), {}
    for frame, score in enumerate(joined):
        if frame:
            arriving[1:] = best[:-1]
            options = best[sources] - costs
            choices[frame] = choice = options.argmax(axis=0)
            arriving[entered] = options[choice, columns]
            np.greater(arriving, best, out=moved[frame])
            np.maximum(arriving, best, out=best)
        best += score
        for index in np.flatnonzero(lengths == frame + 1):
            finals[index] = max((best[state], state) for state in offsets[index] + graphs[index].lasts)

    column_of = np.full(offsets[-1], -1)
    column_of[entered] = columns
    states = np.array([finals[index][1] for index in range(len(graphs))])
    paths = np.zeros((len(joined), len(graphs)), int)
    for frame in reversed(range(len(joined))):
        paths[frame], column = states, column_of[states]
        before = np.where(column < 0, states - 1, sources[choices[frame, column], column])
        states = np.where(moved[frame, states] & (frame < lengths), before, states)
    return [
        paths[: lengths[index], index] - offsets[index] if np.isfinite(finals[index][0]) else None
        for index in range(len(graphs))
    ]


def _entry_table(graphs: list[Graph], offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The states that begin something, and for each a column of its sources and of their costs."""
    entries = {
        offset + state: [(offset + source, cost) for source, cost in ways]
        for graph, offset in zip(graphs, offsets, strict=False)
        for state, ways in graph.entries.items()
    }
    sources = np.zeros((max(map(len, entries.values())), len(entries)), int)
    costs = np.full(sources.shape, np.inf, np.float32)
    for column, ways in enumerate(entries.values()):
        for row, (source, cost) in enumerate(ways):
            sources[row, column], costs[row, column] = source, cost
    return np.array(list(entries)), sources, costs
