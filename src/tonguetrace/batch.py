"""Many files through one task: on this machine's cores or on a Dask cluster, and resumably."""

import logging
import os
import threading
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tonguetrace.errors import TonguetraceError, notices, require
from tonguetrace.io.atomic import refuse_to_overwrite
from tonguetrace.io.folders import visible_files
from tonguetrace.io.records import unchanged_record
from tonguetrace.io.writing import remove_leftovers
from tonguetrace.version import __version__


@dataclass(frozen=True)
class Job:
    source: Path
    output: Path
    relative: Path  # the source, from the folder that the user named


@dataclass(frozen=True)
class Outcome:
    job: Job
    skipped: bool = False
    error: str | None = None
    notices: list[str] = field(default_factory=list)


# A task writes the job's output, and puts the stamp that it is given in the provenance.
Task = Callable[[Job, dict[str, Any]], None]


def plan(inputs: Sequence[Path], folder: Path, extension: str, suffixes: Collection[str]) -> list[Job]:
    """An output in `folder` for each input file, with subfolders mirrored."""
    if folder.is_file():
        raise TonguetraceError(f"{folder}: is a file, but several inputs need a folder")
    roots = [os.path.abspath(path if path.is_dir() else path.parent) for path in inputs]
    common = os.path.commonpath(roots)
    sources: dict[Path, Path] = {}
    for path in inputs:
        inside = (p for p in visible_files(path) if p.suffix.lower() in suffixes)
        # Our own multichannel WAVs, from an earlier run, are no recordings.
        found = [p for p in inside if not _holds_tracks(p)] if path.is_dir() else [path]
        if not found:
            raise TonguetraceError(f"{path}: holds no files that end in {' '.join(sorted(suffixes))}")
        sources |= {Path(os.path.relpath(source, common)): source for source in found}

    def folded(path: Path) -> str:
        # macOS and Windows take names that differ in case, or in Unicode form, for the same.
        return unicodedata.normalize("NFC", str(path)).casefold()

    names = {relative: relative.with_suffix("") for relative in sources}
    while clashes := {n for n, count in Counter(map(folded, names.values())).items() if count > 1}:
        lengthened = {r: r for r, name in names.items() if folded(name) in clashes and name != r}
        if not lengthened:
            raise TonguetraceError(f"{min(clashes)}: two inputs have this name but for its case")
        names |= lengthened
    jobs = [Job(sources[r], folder / f"{name}.{extension}", r) for r, name in names.items()]
    refuse_to_overwrite((job.output for job in jobs), sources.values())
    return jobs


def _holds_tracks(path: Path) -> bool:
    if path.suffix != ".wav" or not path.with_suffix(".wav.json").exists():
        return False
    from tonguetrace.io.loading import saved_description

    return saved_description(path) is not None


def file_stamp(path: Path | None) -> list[int] | None:
    """Changes when the file does."""
    return [path.stat().st_size, path.stat().st_mtime_ns] if path and path.is_file() else None


def run_jobs(
    task: Task,
    jobs: Sequence[Job],
    settings: Callable[[Job], dict[str, Any]],
    *,
    workers: int = 1,
    scheduler: str | None = None,
    force: bool = False,
) -> Iterator[Outcome]:
    """Yield each job's outcome as it ends. An output made with the same `settings` is kept."""
    from concurrent.futures import BrokenExecutor

    import joblib

    remove_leftovers([job.output for job in jobs])
    with ExitStack() as stack:
        if scheduler:
            distributed = require("distributed", "cluster")
            try:
                stack.enter_context(distributed.Client(scheduler, timeout=10))
            except (OSError, ValueError) as error:
                raise TonguetraceError(f"{scheduler}: no Dask scheduler answers there") from error
            stack.enter_context(joblib.parallel_config(backend="dask", wait_for_workers_timeout=3600))
        else:
            # joblib keeps its workers, which would stay in an earlier call's working folder.
            stack.enter_context(joblib.parallel_config("loky", initializer=os.chdir, initargs=(os.getcwd(),)))
        # Workers elsewhere have another working folder.
        placed = (Job(j.source.absolute(), j.output.absolute(), j.relative) if scheduler else j for j in jobs)
        calls = (joblib.delayed(_run_one)(task, job, settings, force) for job in placed)
        try:
            yield from joblib.Parallel(-1 if scheduler else workers, return_as="generator_unordered")(calls)
        except BrokenExecutor as error:
            raise TonguetraceError("a worker was killed; run this again to do what is left") from error


class _Collector(logging.Filter):
    """Keeps this thread's notices, to be told by the process that the user is watching."""

    def __init__(self) -> None:
        self.thread = threading.get_ident()
        self.lines: list[str] = []

    def filter(self, record: logging.LogRecord) -> bool:
        if record.thread == self.thread:
            self.lines.append(record.getMessage())
        return record.thread != self.thread


def _run_one(task: Task, job: Job, settings: Callable[[Job], dict[str, Any]], force: bool) -> Outcome:
    notices.addFilter(collector := _Collector())
    try:
        stamp = {"input": file_stamp(job.source), "version": __version__, **settings(job)}
        if not force and _is_current(job.output, stamp):
            return Outcome(job, skipped=True)
        task(job, stamp)
        return Outcome(job, notices=collector.lines)
    except TonguetraceError as error:
        return Outcome(job, error=str(error))
    except Exception as error:  # whatever one file does, the others go on
        return Outcome(job, error=f"{job.source}: {type(error).__name__}: {error}")
    finally:
        notices.removeFilter(collector)


def _is_current(output: Path, stamp: dict[str, Any]) -> bool:
    if not output.exists():
        return False
    from tonguetrace.io.loading import saved_description

    if (description := saved_description(output)) is None:
        raise TonguetraceError(f"{output}: is there already and is not ours; --force replaces it")
    return description.get("job") == stamp and unchanged_record(output) is not None
