"""Competing accounts of the frames between two sounds, each with its best edges.

A difference of two scores is a log likelihood ratio that no first alignment has biased.
"""

import numpy as np

SHORTEST = 3  # frames of 10 ms that a sound lasts at least


class Between:
    """The frames go to `left`, then to one candidate or none, then to `right`.

    Each argument has a row of log posteriors for each frame. `kept` is how many frames the left and the
    right sound keep at least.
    """

    def __init__(
        self, left: np.ndarray, candidates: np.ndarray, right: np.ndarray, kept: tuple[int, int] = (0, 0)
    ) -> None:
        before = np.concatenate([[0], left.cumsum()])
        after = np.concatenate([right[::-1].cumsum()[::-1], [0]])
        before[: kept[0]] = after[max(len(after) - kept[1], 0) :] = -np.inf
        running = np.vstack([np.zeros(candidates.shape[1]), candidates.cumsum(axis=0)])
        shortest = min(SHORTEST, len(left))
        self._entering = (before[:, None] - running)[: len(running) - shortest]
        self._ending = np.maximum.accumulate(self._entering) + (running + after[:, None])[shortest:]
        self._shortest = shortest
        self.scores: np.ndarray = self._ending.max(axis=0)  # with each candidate
        self.without = float((before + after).max())

    def span(self, candidate: int) -> tuple[int, int]:
        """The candidate's first frame, and the one after its last."""
        latest_start = int(self._ending[:, candidate].argmax())
        return int(self._entering[: latest_start + 1, candidate].argmax()), latest_start + self._shortest
