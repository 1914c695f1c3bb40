from argparse import ArgumentParser, Namespace
from pathlib import Path

from tonguetrace.cli.coach import add_practice_options
from tonguetrace.live.server import serve


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--port",
        type=int,
        default=8765,
        metavar="N",
        help="on this machine only; 0 takes a free one (default: 8765)",
    )
    parser.add_argument("--no-browser", action="store_true", help="print the address, and do not open it")
    parser.add_argument(
        "--lesson", type=Path, metavar="FOLDER", help="a teacher's recordings, each with its text beside it"
    )
    add_practice_options(parser)


def run(options: Namespace) -> None:
    serve(
        options.port,
        open_browser=not options.no_browser,
        model=options.model,
        speaker=options.speaker,
        lesson=options.lesson,
        language=options.language,
        dictionary=options.dictionary,
    )
