from argparse import ArgumentParser, Namespace
from pathlib import Path

from tonguetrace.cli.options import add_output
from tonguetrace.corpus.drafting import describe


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="the corpus")
    add_output(parser, "CORPUS.toml", "the description (default: corpus.toml in the folder)", required=False)


def run(options: Namespace) -> None:
    draft = describe(options.folder, options.output, force=options.force)
    print(f"{draft.path}: {draft.corpus}.")
    for remark in draft.remarks:
        print(f"- {remark}")
    print("Next:")
    for step in [*draft.to_do, f"run tonguetrace check {draft.path}"]:
        print(f"- {step}")
