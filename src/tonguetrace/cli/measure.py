import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tonguetrace.cli.align import add_alignment_options, alignment_options
from tonguetrace.cli.options import add_output, positive
from tonguetrace.cli.progress import progress_bar
from tonguetrace.measuring import measure


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="+",
        type=Path,
        metavar="INPUT",
        help="recordings or motion files, folders, or a corpus",
    )
    add_output(parser, "TABLE", "a file ending in .csv, .parquet or .xlsx")
    parser.add_argument(
        "--report", type=Path, metavar="PAGE.html", help="vowel spaces, mean outlines and outliers"
    )
    parser.add_argument(
        "--textgrid", type=Path, metavar="DIR", help="your own labels (default: those beside each recording)"
    )
    parser.add_argument("--tier", metavar="NAME", help="the tier of phones (default: found by its name)")
    parser.add_argument("--recipe", metavar="NAME", help="the layout of a published corpus")
    table = parser.add_argument_group("the table")
    places = table.add_mutually_exclusive_group()
    places.add_argument(
        "--at",
        nargs="+",
        type=float,
        default=[0.5],
        metavar="FRACTION",
        help="where in a phone (default: 0.5)",
    )
    places.add_argument(
        "--trajectories",
        nargs="?",
        const=11,
        type=positive(int),
        metavar="N",
        help="long form: a row for each of N even steps through a phone (default: 11)",
    )
    table.add_argument("--channels", nargs="+", metavar="NAME", help="only these, such as tongue_body_z f1")
    table.add_argument("--derived", action="store_true", help="add speeds, velocities and the like")
    table.add_argument(
        "--normalise", "--normalize", action="store_true", help="add z-scores by speaker, ending in _norm"
    )
    add_alignment_options(parser)
    parser.add_argument("--jobs", type=positive(int), metavar="N", help="processes (default: one a core)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="spread the files over this Dask cluster")


def run(options: Namespace) -> int:
    names = (
        "report textgrid tier recipe at trajectories channels derived normalise jobs scheduler force".split()
    )
    with progress_bar(str(options.output)) as progress:
        table = measure(
            options.inputs,
            options.output,
            progress=progress,
            on_failure=lambda line: print(f"tonguetrace: {line}", file=sys.stderr),
            **{name: getattr(options, name) for name in names},
            **alignment_options(options),
        )
    files = len(set(table["file"]))
    print(f"{options.output}: {len(table):,} rows from {files:,} files, {len(table.failed)} failed")
    return 1 if table.failed else 0
