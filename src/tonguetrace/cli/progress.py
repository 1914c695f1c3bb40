"""A progress bar that appears only on a terminal, and only once the work has proved long."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from tonguetrace.tracks import Progress

_PATIENCE = 1.0  # seconds


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    started, bar = time.monotonic(), None

    def advance(share: float) -> None:
        nonlocal bar
        if bar is None and sys.stderr.isatty() and time.monotonic() - started > _PATIENCE:
            from rich import console, markup, progress

            bar = stack.enter_context(progress.Progress(console=console.Console(stderr=True), transient=True))
            bar.add_task(markup.escape(title), total=1)
        if bar is not None:
            bar.update(bar.task_ids[0], completed=share)

    with ExitStack() as stack:
        yield advance
