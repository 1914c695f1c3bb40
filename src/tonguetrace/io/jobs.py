"""A result for each input: one file to a file, or many to a folder, where a rerun does what is left."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.io.folders import FoundFile, find_files, folded
from tonguetrace.io.guard import require_file
from tonguetrace.io.paths import PathLike
from tonguetrace.io.records import fingerprint, unchanged_record
from tonguetrace.io.suffixes import MEDIA_SUFFIXES
from tonguetrace.io.workers import run_each
from tonguetrace.io.writing import Output, claim, remove_leftovers
from tonguetrace.tracks import Progress
from tonguetrace.version import __version__

Inputs = PathLike | Iterable[PathLike]
# Writes one input's result. It is sent to other processes, so it is a function or a `partial` of one.
Task = Callable[[FoundFile, Output, Progress | None], None]
# The files, beside an input itself, that its result is made from.
OtherInputs = Callable[[FoundFile], Iterable[PathLike | None]]

# An output with one of these was meant as a file, and no folder of that name is made.
_FILE_SUFFIXES = (*MEDIA_SUFFIXES, ".csv", ".html", ".json", ".textgrid", ".tsv", ".txt", ".xlsx")


@dataclass(frozen=True)
class BatchResult:
    """The outputs that were `written` or were `current` already, and why each input `failed`."""

    written: list[Path] = field(default_factory=list)
    current: list[Path] = field(default_factory=list)
    failed: dict[Path, str] = field(default_factory=dict)


@dataclass(frozen=True)
class _Job:
    source: FoundFile
    output: Path

    def __str__(self) -> str:
        return str(self.source)


@dataclass(frozen=True)
class _Work:
    """What is the same for every job."""

    command: str
    task: Task
    settings: Mapping[str, Any]
    other_inputs: OtherInputs | None
    force: bool

    def claim(self, job: _Job, *, in_folder: bool) -> Output:
        require_file(job.source.path)
        inputs = [job.source, *(self.other_inputs(job.source) if self.other_inputs else ())]
        output = claim(job.output, inputs=inputs, force=self.force, command=self.command, in_folder=in_folder)
        state = [__version__, self.settings, [_file_stamp(path) for path in output.inputs]]
        digest = hashlib.sha256(json.dumps(state, sort_keys=True, default=str).encode())
        return replace(output, settings=digest.hexdigest()[:16])

    def __call__(self, job: _Job) -> bool:
        """Bring one output in a folder up to date. Returns whether it had to be written."""
        output = self.claim(job, in_folder=True)
        record = None if self.force else unchanged_record(output.path)
        if record and record.settings == output.settings:
            return False
        self.task(job.source, output, None)
        return True


def as_paths(inputs: Inputs) -> list[Path]:
    return [Path(inputs)] if isinstance(inputs, str | os.PathLike) else [Path(path) for path in inputs]


def is_one_file(inputs: Inputs, output: PathLike) -> bool:
    """Whether one file goes to one file. Anything else goes to a folder."""
    paths, output = as_paths(inputs), Path(output)
    return len(paths) == 1 and not paths[0].is_dir() and bool(output.suffix) and not output.is_dir()


def output_suffix(inputs: Inputs, output: PathLike, writes: Sequence[str], format: str | None) -> str:
    """Which of `writes` the results get: that of the file, or of `format`, or else the first."""
    known = {suffix.lower(): suffix for suffix in writes}
    asked = f".{format.lower().lstrip('.')}" if format else None
    own = Path(output).suffix.lower()
    if asked and asked not in known:
        raise TonguetraceError(f"the format must be one of {', '.join(writes)}, not {format}")
    if not is_one_file(inputs, output):
        if (own in known or own in _FILE_SUFFIXES) and not Path(output).is_dir():
            raise TonguetraceError(f"{output}: several inputs go to a folder, and this is a file's name")
        return known[asked] if asked else writes[0]
    if asked and asked != own:
        raise TonguetraceError(f"{output}: its name does not end in {asked}, the format asked for")
    return claim(output, suffixes=writes, force=True).path.suffix


def write_each(
    command: str,
    task: Task,
    inputs: Inputs,
    output: PathLike,
    *,
    reads: Collection[str] = MEDIA_SUFFIXES,
    writes: Sequence[str],
    format: str | None = None,
    settings: Mapping[str, Any] | None = None,
    other_inputs: OtherInputs | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    progress: Progress | None = None,
    on_failure: Callable[[str], None] | None = None,
) -> BatchResult:
    """Run `task` for each input, and for each file with a suffix in `reads` in folders among them.

    One file to one file raises its error. In a folder, a failure is told to `on_failure`, or else as
    a notice, and the rest go on. An output there is kept if it is unchanged and so are its source,
    its `other_inputs`, the `settings` and our version.
    """
    paths, output = as_paths(inputs), Path(output)
    suffix = output_suffix(paths, output, writes, format)
    work = _Work(command, task, settings or {}, other_inputs, force)
    if is_one_file(paths, output):
        job = _Job(FoundFile(paths[0], Path(paths[0].name)), output)
        claimed = work.claim(job, in_folder=False)
        remove_leftovers([output])
        task(job.source, claimed, progress)
        return BatchResult(written=[output])
    if scheduler:  # its workers have another working folder
        paths, output = [path.absolute() for path in paths], output.absolute()
    planned = _plan(find_files(paths, reads), output, suffix)
    remove_leftovers(job.output for job in planned)
    result = BatchResult()
    for outcome in run_each(work, planned, jobs=jobs, scheduler=scheduler, progress=progress):
        if outcome.error:
            result.failed[outcome.item.source.path] = outcome.error
            (on_failure or notices.warning)(outcome.error)
        else:
            (result.written if outcome.value else result.current).append(outcome.item.output)
    return BatchResult(sorted(result.written), sorted(result.current), result.failed)


def _plan(sources: Sequence[FoundFile], folder: Path, suffix: str) -> list[_Job]:
    """An output in `folder` for each source, with subfolders mirrored."""
    if folder.is_file():
        raise TonguetraceError(f"{folder}: is a file, but these results need a folder")
    # Two sources with one stem keep their extensions in their outputs' names.
    names = {source: source.relative.with_suffix("") for source in sources}
    while clashes := {name for name, count in Counter(map(folded, names.values())).items() if count > 1}:
        longer = {
            s: s.relative for s, name in names.items() if folded(name) in clashes and name != s.relative
        }
        if not longer:
            raise TonguetraceError(f"{min(clashes)}: two inputs have this name but for its case")
        names |= longer
    planned = [_Job(source, folder / f"{name}{suffix}") for source, name in names.items()]
    taken = {_identity(source.path) for source in sources if source.path.exists()}
    for job in planned:
        if job.output.exists() and _identity(job.output) in taken:
            raise TonguetraceError(f"{job.output}: is an input, so choose another folder for the output")
    return planned


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _file_stamp(path: Path) -> tuple[int, str] | None:
    """Changes when the file does."""
    return (path.stat().st_mtime_ns, fingerprint(path)) if path.is_file() else None
