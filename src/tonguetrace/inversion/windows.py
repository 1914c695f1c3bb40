"""Sound of any length goes through a model in overlapping windows, which fade into one another."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np

from tonguetrace.cores import one_blas_thread, usable_cores
from tonguetrace.inversion.estimate import Estimate
from tonguetrace.io.sound import SAMPLE_RATE, sliding_pieces
from tonguetrace.tracks import frame_times

WINDOW, OVERLAP = 6.0, 0.5  # seconds; whole frames at 50 Hz and at 60 Hz

Estimator = Callable[[np.ndarray, np.ndarray], Estimate]  # from a window's samples and frame times


def over_windows(blocks: Iterable[np.ndarray], estimator: Estimator, rate: float) -> Iterator[Estimate]:
    """Yield consecutive stretches of the estimate, for blocks of 16 kHz sound."""
    shared = round(OVERLAP * rate)
    # The outermost frames have heard too little, and count for almost nothing.
    fade = (np.sin(np.linspace(0, np.pi / 2, shared + 2)[1:-1]) ** 2).astype(np.float32)
    tail: dict[str, np.ndarray] = {}
    for estimate, is_last in _estimates(blocks, estimator, rate):
        for name, later in estimate[:shared].arrays().items():
            if tail and name != "time":
                later[:] = tail[name] + ((later - tail[name]).T * fade).T
        tail = estimate[-shared:].arrays()
        yield estimate if is_last else estimate[:-shared]


def _estimates(
    blocks: Iterable[np.ndarray], estimator: Estimator, rate: float
) -> Iterator[tuple[Estimate, bool]]:
    """Each window's estimate in order, a few windows ahead on other threads."""
    threads = min(usable_cores(), 8)
    pending: deque[tuple[Future[Estimate], bool]] = deque()
    pieces = sliding_pieces(blocks, round(WINDOW * SAMPLE_RATE), round(OVERLAP * SAMPLE_RATE))
    with ExitStack() as stack, ThreadPoolExecutor(threads) as pool:
        for start, samples, is_last in pieces:
            # Setting the limit takes time, which a recording of one window would not win back.
            if not start and not is_last:
                stack.enter_context(one_blas_thread())
            count = len(frame_times(len(samples) / SAMPLE_RATE, rate))
            time = (round(start / SAMPLE_RATE * rate) + np.arange(count)) / rate
            pending.append((pool.submit(estimator, samples, time), is_last))
            while pending and (is_last or len(pending) > 2 * threads):
                future, was_last = pending.popleft()
                yield future.result(), was_last
