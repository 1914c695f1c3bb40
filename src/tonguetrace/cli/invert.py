from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tonguetrace.batch import Job, file_stamp
from tonguetrace.cli.files import add_file_options, is_single, run_files
from tonguetrace.cli.options import add_inversion_options, inversion_options
from tonguetrace.errors import TonguetraceError
from tonguetrace.inversion.invert import invert_in_pieces
from tonguetrace.io.saving import save_tracks
from tonguetrace.io.sound import MEDIA_SUFFIXES
from tonguetrace.io.table import write_rows
from tonguetrace.io.writing import claim
from tonguetrace.model.file import load_model
from tonguetrace.tracks import Progress, Tracks


def configure(parser: ArgumentParser) -> None:
    add_file_options(parser, "sound or video files")
    add_inversion_options(parser)
    table = parser.add_argument_group("a row for each labelled interval, in place of each frame")
    table.add_argument(
        "--textgrid", type=Path, metavar="PATH", help="a TextGrid, or a folder with one named like each input"
    )
    table.add_argument("--tier", nargs="+", metavar="NAME", help="only these tiers")
    table.add_argument(
        "--at",
        nargs="+",
        type=float,
        default=[0.25, 0.5, 0.75],
        metavar="FRACTION",
        help="where in an interval to read the tracks (default: 0.25 0.5 0.75)",
    )


def run(options: Namespace) -> int:
    load_model(options.model)
    single = is_single(options)
    if not single and (options.face or options.video or (options.textgrid and not options.textgrid.is_dir())):
        raise TonguetraceError(
            "--face, --video and a single --textgrid go with one input and one output file"
        )
    if (
        options.textgrid
        and (options.output.suffix.lower()[1:] if single else options.format or "csv") != "csv"
    ):
        raise TonguetraceError("--textgrid writes a table of labels, which must be CSV")
    return run_files(options, MEDIA_SUFFIXES, _measure, _save, _depends_on)


def _measure(options: Namespace, job: Job, progress: Progress | None) -> Iterable[Tracks]:
    return invert_in_pieces(job.source, progress=progress, **inversion_options(options))


def _save(options: Namespace, job: Job, pieces: Iterable[Tracks]) -> None:
    if not options.textgrid:
        return save_tracks(pieces, job.output, force=options.force)
    from tonguetrace.io.labels import choose_tier, read_labels
    from tonguetrace.motion.intervals import interval_table

    path = _textgrid(options, job)
    tiers = read_labels(path)
    if options.tier:
        tiers = {name: choose_tier(tiers, name, path) for name in options.tier}
    if not any(tiers.values()):
        raise TonguetraceError(f"{path}: has no labelled intervals")
    tracks = Tracks.concatenate(pieces)
    write_rows(claim(job.output, force=options.force), interval_table(tracks, tiers, options.at))


def _textgrid(options: Namespace, job: Job) -> Path:
    if not options.textgrid.is_dir():
        return options.textgrid
    for place in (job.relative, Path(job.relative.name)):
        for suffix in (".TextGrid", ".textgrid", ".TEXTGRID", ".lab"):
            if (path := options.textgrid / place.with_suffix(suffix)).is_file():
                return path
    raise TonguetraceError(f"{job.source}: has no TextGrid in {options.textgrid}")


def _depends_on(options: Namespace, job: Job) -> Any:
    labels = file_stamp(_textgrid(options, job)) if options.textgrid else None
    return [load_model(options.model).fingerprint, labels]
