import sys
from argparse import ArgumentParser, Namespace
from typing import get_args

from tonguetrace.cli.options import add_corpus, add_output, corpus, positive
from tonguetrace.cli.progress import progress_bar
from tonguetrace.corpus.preparation import prepare
from tonguetrace.corpus.prepared_folder import Format
from tonguetrace.corpus.settings import Sync


def configure(parser: ArgumentParser) -> None:
    add_corpus(parser, choose=False)
    add_output(parser, "FOLDER", "for the clean motion and its corpus.toml")
    parser.add_argument(
        "--format", choices=get_args(Format), default="csv", help="mat is MVIEW's (default: csv)"
    )
    steps = parser.add_argument_group(
        "steps; [prepare] in the description has these, the bite plane and alignment"
    )
    steps.add_argument(
        "--sync",
        choices=get_args(Sync),
        help="by a pulse in the sound file, or by correlation with the speech",
    )
    steps.add_argument(
        "--trigger-channel", type=positive(int), metavar="N", help="the channel with the pulse"
    )
    steps.add_argument(
        "--references", nargs="+", metavar="SENSOR", help="on the head: three or more, or one with 6 degrees"
    )
    steps.add_argument("--max-gap", type=float, metavar="S", help="the longest gap to bridge (default: 0.1)")
    steps.add_argument("--low-pass", type=float, metavar="HZ", help="0 for none (default: 20)")
    steps.add_argument(
        "--rate", type=positive(float), metavar="HZ", help="resample to this (default: keep each file's)"
    )


def run(options: Namespace) -> int:
    with progress_bar("preparing") as progress:
        prepared = prepare(
            corpus(options),
            options.output,
            format=options.format,
            sync=options.sync,
            trigger_channel=options.trigger_channel,
            references=options.references,
            max_gap=options.max_gap,
            low_pass=options.low_pass,
            rate=options.rate,
            force=options.force,
            progress=progress,
        )
    for name, why in prepared.failed.items():
        print(f"tonguetrace: {name}: {why}", file=sys.stderr)
    print(f"{prepared.description} describes the prepared takes; {len(prepared.failed)} failed.")
    if parts := " or ".join(prepared.left_in_place):
        print(f"A .{options.format} cannot hold {parts}, so the description points to the old files.")
    return int(bool(prepared.failed))
