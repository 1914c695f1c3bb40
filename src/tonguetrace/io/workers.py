"""One task for many items: in this process, on this machine's cores, or on a Dask cluster."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Generic, TypeVar

from tonguetrace.cores import usable_cores
from tonguetrace.errors import TonguetraceError, notices, require
from tonguetrace.io.writing import discard_unfinished
from tonguetrace.tracks import Progress

Item = TypeVar("Item")
Value = TypeVar("Value")

# Starting a worker takes about as long as inverting this many sentences.
_ITEMS_WORTH_A_WORKER = 20
_CONNECTION_TIMEOUT = 10  # seconds
_WORKERS_TIMEOUT = 3600  # seconds, since workers may sit in a cluster's queue
_WATCH_INTERVAL = 0.2  # seconds


@dataclass(frozen=True)
class Outcome(Generic[Item, Value]):
    """What the task returned for an item, or the one line that says why it failed."""

    item: Item
    value: Value | None = None
    error: str | None = None
    notices: list[str] = field(default_factory=list)


def run_each(
    task: Callable[[Item], Value],
    items: Sequence[Item],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Iterator[Outcome[Item, Value]]:
    """Yield each item's outcome as it ends, in any order. One failure does not stop the rest.

    `jobs` is the number of processes: by default one a core, if there are enough items. With the
    address of a Dask `scheduler`, its workers do the work, and paths must be absolute.
    The notices of a task are told in this process.
    """
    if jobs is not None and jobs < 1:
        raise TonguetraceError(f"jobs must be 1 or more, not {jobs}")
    jobs = min(jobs, len(items)) if jobs else min(usable_cores(), 1 + len(items) // _ITEMS_WORTH_A_WORKER)
    attempt = partial(_attempt, task)
    outcomes: Iterator[Outcome[Item, Value]]
    if scheduler:
        outcomes = _on_cluster(attempt, items, scheduler)
    else:
        outcomes = _in_processes(attempt, items, jobs) if jobs > 1 else map(attempt, items)
    for done, outcome in enumerate(outcomes, 1):
        for line in outcome.notices:
            notices.warning(line)
        if progress:
            progress(done / len(items))
        yield outcome


def _in_processes(attempt: Callable[[Item], Outcome], items: Sequence[Item], jobs: int) -> Iterator[Outcome]:
    from concurrent.futures import BrokenExecutor

    import joblib

    # joblib keeps its workers for later calls, unless these arguments differ.
    with joblib.parallel_config("loky", initializer=_start_worker, initargs=(os.getcwd(), os.getpid())):
        parallel = joblib.Parallel(jobs, return_as="generator_unordered")
    try:
        yield from parallel(map(joblib.delayed(attempt), items))
    except BrokenExecutor as error:
        raise TonguetraceError("a worker was killed; run this again to do what is left") from error


def _start_worker(folder: str, parent_id: int) -> None:
    os.chdir(folder)
    threading.Thread(target=_end_with_parent, args=(parent_id,), daemon=True).start()


def _end_with_parent(parent_id: int) -> None:
    """A process that is killed cannot stop its workers, so they watch it."""
    import psutil

    while (parent := psutil.Process().parent()) and parent.pid == parent_id:
        time.sleep(_WATCH_INTERVAL)
    discard_unfinished()
    os._exit(1)


def _on_cluster(attempt: Callable[[Item], Outcome], items: Sequence[Item], address: str) -> Iterator[Outcome]:
    """The scheduler holds all the items, so workers that join late get their share."""
    distributed = require("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=_CONNECTION_TIMEOUT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise TonguetraceError(f"{address}: no Dask scheduler answers there") from error
    with client:
        if not client.nthreads():
            notices.warning(f"{address}: waiting for a worker to join")
        try:
            client.wait_for_workers(1, _WORKERS_TIMEOUT)
        except TimeoutError as error:
            raise TonguetraceError(f"{address}: no worker joined in {_WORKERS_TIMEOUT} s") from error
        futures = dict(zip(client.map(attempt, items, pure=False), items, strict=True))
        for future in distributed.as_completed(futures, loop=client.loop):
            try:
                yield future.result()
            except distributed.KilledWorker:
                yield Outcome(futures[future], error=f"{futures[future]}: each worker that took it died")
            future.release()


class _NoticeCollector(logging.Filter):
    """Keeps this thread's notices, to be told by the process that the user is watching."""

    def __init__(self) -> None:
        self.thread = threading.get_ident()
        self.lines: list[str] = []

    def filter(self, record: logging.LogRecord) -> bool:
        if record.thread == self.thread:
            self.lines.append(record.getMessage())
        return record.thread != self.thread


def _attempt(task: Callable[[Item], Value], item: Item) -> Outcome[Item, Value]:
    notices.addFilter(collector := _NoticeCollector())
    try:
        return Outcome(item, task(item), notices=collector.lines)
    except (TonguetraceError, OSError) as error:
        return Outcome(item, error=str(error), notices=collector.lines)
    except Exception as error:  # whatever one item does, the others go on
        bug = f"{item}: a bug in tonguetrace: {type(error).__name__}: {error}"
        return Outcome(item, error=bug, notices=collector.lines)
    finally:
        notices.removeFilter(collector)
