"""The best path through a left-to-right graph of states, searched in a band that follows the best paths."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

_BLOCK = 16  # frames for which the band stands still, so that a frame takes only four array operations


@dataclass(frozen=True)
class Trellis:
    """No arc goes back by more than one state."""

    columns: np.ndarray  # for each state, its column of the frames' scores
    sources: np.ndarray  # arcs × states: where each arc into a state comes from
    costs: np.ndarray  # arcs × states; infinite where a state has fewer arcs
    start_costs: np.ndarray  # of standing in each of the first states before the first frame
    final_costs: np.ndarray  # of ending in each state
    reach: np.ndarray  # for each state, the first that a path from it cannot get to within a block


class _Block(NamedTuple):
    low: int  # the band's first state
    sources: np.ndarray  # arcs × band, counted from `low`; one past the band's end for those outside it
    totals: np.ndarray  # the frame before the block, and then its own, × band and that one more


def best_path(trellis: Trellis, scores: np.ndarray, beam: float = np.inf) -> tuple[np.ndarray, float]:
    """The state at each frame, and the path's score, which is -inf if no path gets to an end.

    Paths that fall more than `beam` behind the best are given up.
    """
    blocks = []
    low, totals = 0, -trellis.start_costs
    for first in range(0, len(scores), _BLOCK):
        alive = np.flatnonzero(totals >= totals.max() - beam)
        begin, end = max(alive[0] - 1, 0), alive[-1] + 1
        low, high = low + begin, int(trellis.reach[low + end - 1])
        blocks.append(_advance(trellis, scores[first : first + _BLOCK], low, high, totals[begin:end]))
        totals = blocks[-1].totals[-1, :-1]
    ends = totals - trellis.final_costs[low : low + len(totals)]
    if not blocks or ends.max() == -np.inf:
        return np.zeros(0, int), -np.inf
    return _trace_back(trellis, blocks, low + int(ends.argmax())), float(ends.max())


def _advance(trellis: Trellis, scores: np.ndarray, low: int, high: int, before: np.ndarray) -> _Block:
    width = high - low
    sources, costs = trellis.sources[:, low:high] - low, np.ascontiguousarray(trellis.costs[:, low:high])
    sources[(sources < 0) | (sources >= width)] = width
    totals = np.full((len(scores) + 1, width + 1), -np.inf, np.float32)
    totals[0, : len(before)] = before
    totals[1:, :width] = scores[:, trellis.columns[low:high]]
    for previous, current in zip(totals, totals[1:, :width], strict=False):
        entering = previous.take(sources)
        entering -= costs
        current += np.maximum.reduce(entering)
    return _Block(low, sources, totals)


def _trace_back(trellis: Trellis, blocks: list[_Block], state: int) -> np.ndarray:
    """Finding each frame's arc again costs less than keeping all of them on the way forward."""
    path = []
    for low, sources, totals in reversed(blocks):
        for previous in totals[-2::-1]:
            path.append(state)
            arcs = sources[:, state - low]
            state = low + int(arcs[(previous.take(arcs) - trellis.costs[:, state]).argmax()])
    return np.array(path[::-1])
