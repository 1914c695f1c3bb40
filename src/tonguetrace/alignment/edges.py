"""From a path of states to stretches of time, with edges that lie between frames."""

from typing import NamedTuple

import numpy as np

from tonguetrace.alignment.graph import Graph, Kind, Unit
from tonguetrace.alignment.posteriors import STEP, Posteriors

_REACH = 4  # frames by which an edge may move from the best path's
# Neighbouring frames repeat the same evidence, so it is weakened before the edge's places are averaged.
_EVIDENCE_WEIGHT = 0.5


class Stretch(NamedTuple):
    start: float
    end: float
    unit: Unit
    match: float  # the mean score of its frames


def stretches_of(path: np.ndarray, graph: Graph, scores: np.ndarray, posteriors: Posteriors) -> list[Stretch]:
    """One for each phone, pause and piece of other speech, from the first frame to the last."""
    path = _without_unsaid(path, graph)
    units, columns = graph.unit_of_state[path], graph.trellis.columns[path]
    frames = np.r_[0, np.flatnonzero(np.diff(units)) + 1, len(path)]
    inner = posteriors.start + STEP * (_expected_edges(frames, columns, scores) - 0.5)
    times = [posteriors.start, *inner.tolist(), posteriors.end]
    matches = np.add.reduceat(scores[np.arange(len(path)), columns], frames[:-1]) / np.diff(frames)
    return [
        Stretch(times[number], times[number + 1], graph.units[unit], match)
        for number, (unit, match) in enumerate(zip(units[frames[:-1]], matches.tolist(), strict=True))
    ]


def _without_unsaid(path: np.ndarray, graph: Graph) -> np.ndarray:
    """The frame that stands for an unsaid token goes to the state before it, or at the start after it."""
    is_real = np.array([unit.kind is not Kind.UNSAID for unit in graph.units])[graph.unit_of_state[path]]
    return path[np.maximum.accumulate(np.where(is_real, np.arange(len(path)), is_real.argmax()))]


def _expected_edges(frames: np.ndarray, columns: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The mean place of each inner edge, in frames, over the paths that differ from the best only in it."""
    edges, shifts = frames[1:-1, None], np.arange(-_REACH, _REACH + 1)
    around = (edges + shifts[:-1]).clip(0, len(scores) - 1)
    for_the_earlier = scores[around, columns[edges - 1]] - scores[around, columns[edges]]
    evidence = _EVIDENCE_WEIGHT * np.pad(for_the_earlier.cumsum(axis=1), ((0, 0), (1, 0)))
    # Neither neighbour may lose half its length, so edges cannot cross.
    lengths = np.diff(frames)[:, None]
    evidence[(-2 * shifts >= lengths[:-1]) | (2 * shifts >= lengths[1:])] = -np.inf
    weights = np.exp(evidence - evidence.max(axis=1, keepdims=True))
    return edges[:, 0] + weights @ shifts / weights.sum(axis=1)
