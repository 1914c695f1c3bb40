"""Options that several commands take."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from tonguetrace.corpus.description import Corpus
    from tonguetrace.io.readers.raw import Layout

Number = TypeVar("Number", int, float)


def positive(kind: type[Number]) -> Callable[[str], Number]:
    def number(text: str) -> Number:
        if not 0 < (value := kind(text)) < float("inf"):
            raise ArgumentTypeError(f"must be above 0, not {text}")
        return value

    return number


def box(text: str) -> tuple[int, int, int, int]:
    left, top, width, height = map(int, text.split(","))
    return left, top, width, height


def add_output(parser: ArgumentParser, metavar: str, what: str, *, required: bool = True) -> None:
    parser.add_argument("-o", "--output", required=required, type=Path, metavar=metavar, help=what)
    add_force(parser)


def add_force(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--force", action="store_true", help="also replace files that are not ours, or that were changed"
    )


def add_channel(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--channel",
        type=positive(int),
        metavar="N",
        help="the sound's channel, counted from 1 (default: the one that holds speech)",
    )


def add_tracker(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--tracker",
        choices=("landmarks", "template"),
        help="landmarks (the default) downloads its model once; template needs no download",
    )
    parser.add_argument(
        "--mouth-box",
        type=box,
        metavar="LEFT,TOP,WIDTH,HEIGHT",
        help="where the mouth is, in pixels, for a camera that shows nothing else",
    )


def add_inversion_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--model", type=Path, metavar="M", help="a model from train (default: the embedded one)"
    )
    parser.add_argument(
        "--speaker", metavar="NAME", help="for a model of several speakers (default: the closest voice)"
    )
    parser.add_argument(
        "--use",
        choices=("sound", "face", "both"),
        default="both",
        help="what to go by (default: both, where there is a face)",
    )
    parser.add_argument("--face", type=Path, metavar="CSV", help="face measures from any source")
    parser.add_argument("--video", type=Path, metavar="FILE", help="a picture recorded apart from the sound")
    add_channel(parser)
    add_tracker(parser)


def inversion_options(options: Namespace) -> dict[str, Any]:
    names = ("model", "speaker", "use", "face", "video", "channel", "tracker", "mouth_box")
    return {name: getattr(options, name) for name in names}


def add_layout_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("what a motion file does not say about itself")
    group.add_argument("--rate", type=positive(float), metavar="HZ", help="frames a second")
    group.add_argument("--units", choices=("mm", "cm", "m", "um", "mm/100"), help="of its positions")
    group.add_argument("--axes", metavar="WAYS", help="how its axes grow, such as forward,left,up or back,up")
    group.add_argument(
        "--sensors",
        type=lambda text: text.split(","),
        default=(),
        metavar="A,B,...",
        help="names in the file's order; an empty one leaves that sensor out",
    )
    group.add_argument("--channels", type=positive(int), metavar="N", help="sensors in a file with no header")
    group.add_argument(
        "--columns", type=positive(int), metavar="N", help="values for each sensor, position first"
    )
    group.add_argument(
        "--pixels-per-mm", type=positive(float), metavar="N", help="the scale of a picture's points"
    )
    group.add_argument(
        "--min-likelihood",
        type=float,
        metavar="P",
        help="DeepLabCut points under it are missing (default: 0.6)",
    )
    group.add_argument(
        "--recording", type=positive(int), metavar="N", help="one recording of an AAA export, counted from 1"
    )


def layout(options: Namespace) -> "Layout":
    from tonguetrace.io.readers.raw import Layout

    return Layout(**{name: getattr(options, name) for name in Layout.__dataclass_fields__})


def add_corpus(parser: ArgumentParser, *, choose: bool = True) -> None:
    parser.add_argument(
        "corpus", type=Path, metavar="CORPUS", help="a TOML description, or a folder with --recipe"
    )
    parser.add_argument(
        "--recipe", metavar="NAME", help="stem-e2va, hprc, mocha, mocha-msak0, xrmb, usc-timit or grid"
    )
    parser.add_argument("--speaker", nargs="+", default=(), metavar="NAME", help="only these speakers")
    parser.add_argument(
        "--texts", nargs="+", default=(), metavar="TEXT", help="only these texts; 1-12 is a range"
    )
    if choose:
        parser.add_argument(
            "--keep-faulty", action="store_true", help="also use the takes that check would leave out"
        )


def corpus(options: Namespace) -> "Corpus":
    from tonguetrace.corpus.description import open_corpus

    return open_corpus(options.corpus, recipe=options.recipe).only(options.speaker, options.texts)
