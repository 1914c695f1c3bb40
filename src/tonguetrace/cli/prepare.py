import sys
from argparse import ArgumentParser, Namespace

from tonguetrace.cli.options import add_corpus, add_output, corpus, positive
from tonguetrace.cli.progress import progress_bar
from tonguetrace.corpus.preparation import SYNCS, prepare_corpus

_STEPS = ("sync", "trigger_channel", "references", "max_gap", "low_pass", "rate")


def configure(parser: ArgumentParser) -> None:
    add_corpus(parser, choose=False)
    add_output(parser, "FOLDER", "for the clean motion and its corpus.toml")
    steps = parser.add_argument_group(
        "steps; [prepare] in the description has these, the bite plane and alignment"
    )
    steps.add_argument(
        "--sync", choices=SYNCS, help="by a pulse in the sound file, or by correlation with the speech"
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
    overrides = {name: value for name in _STEPS if (value := getattr(options, name)) is not None}
    with progress_bar("preparing") as progress:
        failures = prepare_corpus(corpus(options), options.output, overrides=overrides, progress=progress)
    for failure in failures:
        print(f"tonguetrace: {failure}", file=sys.stderr)
    print(f"{options.output / 'corpus.toml'} describes the prepared takes; {len(failures)} failed.")
    return int(bool(failures))
