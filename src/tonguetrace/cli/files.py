"""What `invert`, `face` and `acoustics` share: one file to a file, or many to a folder."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Collection, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from tonguetrace import batch
from tonguetrace.cli.options import positive
from tonguetrace.cli.progress import progress_bar
from tonguetrace.cores import usable_cores
from tonguetrace.errors import TonguetraceError
from tonguetrace.io.atomic import refuse_to_overwrite
from tonguetrace.io.saving import WRITERS, save_tracks, writer_for
from tonguetrace.tracks import Progress, Tracks

_FILES_WORTH_A_WORKER = 20
_ONLY_HOW = {"inputs", "output", "format", "jobs", "scheduler", "force", "run"}

Measure = Callable[[Namespace, batch.Job, Progress | None], Iterable[Tracks]]
Save = Callable[[Namespace, batch.Job, Iterable[Tracks]], None]


def add_file_options(parser: ArgumentParser, what: str) -> None:
    parser.add_argument("inputs", nargs="+", type=Path, metavar="INPUT", help=f"{what}, or folders of them")
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        type=Path,
        metavar="OUT",
        help=f"for one input, a file ending in .{', .'.join(WRITERS)}; for several, a folder",
    )
    many = parser.add_argument_group("many files")
    many.add_argument("--format", choices=WRITERS, help="of the files in a folder (default: csv)")
    many.add_argument("--jobs", type=positive(int), metavar="N", help="processes (default: one a core)")
    many.add_argument("--scheduler", metavar="ADDRESS", help="spread the files over this Dask cluster")
    many.add_argument("--force", action="store_true", help="also redo outputs that are current")


def is_single(options: Namespace) -> bool:
    """One file to one file; anything else goes to a folder."""
    into_folder = options.output.is_dir() or (options.format and not options.output.suffix)
    return len(options.inputs) == 1 and not options.inputs[0].is_dir() and not into_folder


def _save(options: Namespace, job: batch.Job, pieces: Iterable[Tracks]) -> None:
    save_tracks(pieces, job.output, force=options.force)


def run_files(
    options: Namespace,
    suffixes: Collection[str],
    measure: Measure,
    save: Save = _save,
    depends_on: Callable[[Namespace, batch.Job], Any] | None = None,
) -> int:
    """`depends_on` stamps whatever else, beside the input and the options, makes an output stale."""
    named = [value for key, value in vars(options).items() if isinstance(value, Path) and key != "output"]
    if is_single(options):
        (source,) = options.inputs
        writer_for(options.output)
        refuse_to_overwrite([options.output], [source, *named])
        job = batch.Job(source, options.output, Path(source.name))
        with progress_bar(source.name) as progress:
            save(options, job, measure(options, job, progress))
        return 0
    if options.output.suffix.lstrip(".") in WRITERS and not options.output.is_dir():
        raise TonguetraceError(f"{options.output}: several inputs go to a folder; --format picks their kind")
    jobs = batch.plan(options.inputs, options.output, options.format or "csv", suffixes)
    writer_for(jobs[0].output)
    refuse_to_overwrite((job.output for job in jobs), named)
    if options.scheduler:
        options = Namespace(
            **{k: v.absolute() if isinstance(v, Path) else v for k, v in vars(options).items()}
        )
    workers = options.jobs or min(usable_cores(), 1 + len(jobs) // _FILES_WORTH_A_WORKER)
    outcomes = batch.run_jobs(
        partial(_task, options, measure, save),
        jobs,
        partial(_settings, options, depends_on),
        workers=workers,
        scheduler=options.scheduler,
        force=options.force,
    )
    failed = skipped = 0
    with progress_bar(f"{len(jobs)} files") as progress:
        for done, outcome in enumerate(outcomes, 1):
            for line in [*outcome.notices, *([f"tonguetrace: {outcome.error}"] if outcome.error else [])]:
                print(line, file=sys.stderr)
            failed, skipped = failed + bool(outcome.error), skipped + outcome.skipped
            progress(done / len(jobs))
    written = len(jobs) - failed - skipped
    print(f"{options.output}: {written} written, {skipped} already current, {failed} failed")
    return int(failed > 0)


def _task(options: Namespace, measure: Measure, save: Save, job: batch.Job, stamp: dict[str, Any]) -> None:
    save(options, job, (piece.noting(job=stamp) for piece in measure(options, job, None)))


def _settings(
    options: Namespace, depends_on: Callable[[Namespace, batch.Job], Any] | None, job: batch.Job
) -> dict[str, Any]:
    chosen = {
        key: value for key, value in vars(options).items() if key not in _ONLY_HOW and value is not None
    }
    settings = {key: value.name if isinstance(value, Path) else str(value) for key, value in chosen.items()}
    return {"options": settings, "depends_on": depends_on(options, job) if depends_on else None}
