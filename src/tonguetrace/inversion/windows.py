"""Sound of any length goes through a model in overlapping windows, which fade into one another."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np

from tonguetrace.acoustics.log_mel import SAMPLE_RATE
from tonguetrace.cores import one_blas_thread, usable_cores
from tonguetrace.io.sound import sliding_pieces
from tonguetrace.tracks import frame_times

WINDOW, OVERLAP = 6.0, 0.5  # seconds; whole frames at 50 Hz and at 60 Hz

Frames = dict[str, np.ndarray]  # arrays with a row for each frame; "time" is one of them
Estimator = Callable[[np.ndarray, np.ndarray], Frames]  # from a window's samples and frame times


def over_windows(blocks: Iterable[np.ndarray], estimate: Estimator, rate: float) -> Iterator[Frames]:
    """Yield consecutive stretches of `estimate`'s arrays, for blocks of 16 kHz sound."""
    shared = round(OVERLAP * rate)
    # The outermost frames have heard too little, and count for almost nothing.
    fade = (np.sin(np.linspace(0, np.pi / 2, shared + 2)[1:-1]) ** 2).astype(np.float32)[:, None]
    tail: Frames = {}
    for time, arrays, is_last in _estimates(blocks, estimate, rate):
        for name, earlier in tail.items():
            arrays[name][:shared] = earlier + fade * (arrays[name][:shared] - earlier)
        tail = {name: values[-shared:] for name, values in arrays.items()}
        end = len(time) if is_last else -shared
        yield {"time": time[:end]} | {name: values[:end] for name, values in arrays.items()}


def joined(stretches: Iterable[Frames]) -> Frames:
    stretches = list(stretches)
    return {name: np.concatenate([s[name] for s in stretches]) for name in stretches[0]}


def _estimates(
    blocks: Iterable[np.ndarray], estimate: Estimator, rate: float
) -> Iterator[tuple[np.ndarray, Frames, bool]]:
    """Each window's estimate in order, a few windows ahead on other threads."""
    threads = min(usable_cores(), 8)
    pending: deque[tuple[np.ndarray, Future[Frames], bool]] = deque()
    pieces = sliding_pieces(blocks, round(WINDOW * SAMPLE_RATE), round(OVERLAP * SAMPLE_RATE))
    with ExitStack() as stack, ThreadPoolExecutor(threads) as pool:
        for start, samples, is_last in pieces:
            # Setting the limit takes time, which a recording of one window would not win back.
            if not start and not is_last:
                stack.enter_context(one_blas_thread())
            count = len(frame_times(len(samples) / SAMPLE_RATE, rate))
            time = (round(start / SAMPLE_RATE * rate) + np.arange(count)) / rate
            pending.append((time, pool.submit(estimate, samples, time), is_last))
            while pending and (is_last or len(pending) > 2 * threads):
                time, future, was_last = pending.popleft()
                yield time, future.result(), was_last
