from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from tonguetrace.cli.options import (
    add_inversion_options,
    add_layout_options,
    add_output,
    inversion_options,
    layout,
)
from tonguetrace.cli.progress import progress_bar
from tonguetrace.pages.viewer import view


def add_take_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "input", type=Path, metavar="INPUT", help="a recording, saved tracks or a motion file"
    )
    parser.add_argument(
        "--sound", type=Path, metavar="FILE", help="for tracks or motion (default: a file of the same name)"
    )
    parser.add_argument(
        "--textgrid", type=Path, metavar="FILE", help="labels (default: a file of the same name)"
    )
    parser.add_argument("--palate", type=Path, metavar="FILE", help="a palate trace in the sensors' frame")
    add_inversion_options(parser)
    add_layout_options(parser)


def take_options(options: Namespace) -> dict[str, Any]:
    own = {"sound": options.sound, "textgrid": options.textgrid, "palate": options.palate}
    return own | {"layout": layout(options)} | inversion_options(options)


def configure(parser: ArgumentParser) -> None:
    add_output(parser, "PAGE.html", "the page, which needs no network")
    parser.add_argument(
        "--overlay", type=Path, metavar="FILE", help="a second take, or the measured motion, to lay over it"
    )
    parser.add_argument("--text", help="English words to align and show")
    add_take_options(parser)


def run(options: Namespace) -> None:
    with progress_bar(options.input.name) as progress:
        page = view(
            options.input,
            options.output,
            overlay=options.overlay,
            text=options.text,
            progress=progress,
            **take_options(options),
        )
    print(f"Open {page.resolve().as_uri()}")
