from argparse import ArgumentParser, Namespace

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


def run(options: Namespace) -> None:
    serve(options.port, open_browser=not options.no_browser)
