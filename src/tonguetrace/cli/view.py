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
    second = parser.add_mutually_exclusive_group()
    second.add_argument(
        "--overlay", type=Path, metavar="FILE", help="a second take, or the measured motion, to compare"
    )
    second.add_argument(
        "--estimate", action="store_true", help="lay the estimate from its own sound over measured motion"
    )
    parser.add_argument("--text", help="what is said, to align and show")
    parser.add_argument("--language", metavar="L", help="of the text, as for align (default: English)")
    group = parser.add_argument_group("correcting gestures' landmarks")
    group.add_argument("--landmarks", action="store_true", help="open the page with them in view")
    group.add_argument(
        "--of",
        nargs="+",
        default=(),
        metavar="NAME",
        help="sensors or channels (default: each consonant's own)",
    )
    group.add_argument(
        "--corrections", nargs="+", type=Path, default=(), metavar="CSV", help="landmarks that a page saved"
    )
    add_take_options(parser)


def run(options: Namespace) -> None:
    with progress_bar(options.input.name) as progress:
        page = view(
            options.input,
            options.output,
            overlay=options.overlay,
            estimate=options.estimate,
            text=options.text,
            language=options.language,
            landmarks=options.landmarks,
            of=options.of,
            corrections=options.corrections,
            force=options.force,
            progress=progress,
            **take_options(options),
        )
    print(f"Open {page.resolve().as_uri()}")
