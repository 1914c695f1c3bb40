"""What the commands that take many files share: one file to a file, or many to a folder."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from tonguetrace.cli.options import add_output, positive
from tonguetrace.cli.progress import progress_bar
from tonguetrace.io.jobs import BatchResult, is_one_file
from tonguetrace.io.saving import TRACK_SUFFIXES


def add_file_options(parser: ArgumentParser, what: str, writes: Sequence[str] = TRACK_SUFFIXES) -> None:
    parser.add_argument("inputs", nargs="+", type=Path, metavar="INPUT", help=f"{what}, or folders of them")
    add_output(parser, "OUT", f"for one input, a file ending in {', '.join(writes)}; for several, a folder")
    many = parser.add_argument_group("many files; a rerun skips what is current, unless with --force")
    if len(formats := [suffix[1:] for suffix in writes]) > 1:
        many.add_argument("--format", choices=formats, help=f"of a folder's files (default: {formats[0]})")
    many.add_argument("--jobs", type=positive(int), metavar="N", help="processes (default: one a core)")
    many.add_argument("--scheduler", metavar="ADDRESS", help="spread the files over this Dask cluster")


def add_interval_options(parser: ArgumentParser) -> None:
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


def interval_options(options: Namespace) -> dict[str, Any]:
    return {"textgrid": options.textgrid, "tiers": options.tier, "at": options.at}


def run_files(function: Callable[..., BatchResult], options: Namespace, **keywords: Any) -> int:
    """Call a function such as `invert_files`, with progress and failures shown. Returns the exit status."""
    names = ("format", "jobs", "scheduler", "force")
    keywords |= {name: getattr(options, name) for name in names if name in options}
    one_file = is_one_file(options.inputs, options.output)
    with progress_bar(options.inputs[0].name if one_file else str(options.output)) as progress:
        result = function(options.inputs, options.output, progress=progress, on_failure=_complain, **keywords)
    if not one_file:
        written, current, failed = len(result.written), len(result.current), len(result.failed)
        print(f"{options.output}: {written} written, {current} already current, {failed} failed")
    return 1 if result.failed else 0


def _complain(line: str) -> None:
    print(f"tonguetrace: {line}", file=sys.stderr)
