from argparse import ArgumentParser, Namespace
from pathlib import Path

from tonguetrace.cli.options import add_output
from tonguetrace.corpus.description import open_corpus
from tonguetrace.corpus.drafting import draft_description


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="the corpus")
    add_output(parser, "CORPUS.toml", "the description (default: corpus.toml in the folder)", required=False)


def run(options: Namespace) -> None:
    path = options.output or options.folder / "corpus.toml"
    to_do = draft_description(options.folder, path)
    corpus = open_corpus(path)
    print(f"{path}: {corpus}. Next:")
    for step in [*to_do, f"run tonguetrace check {path}"]:
        print(f"- {step}")
