from argparse import ArgumentParser, Namespace

from tonguetrace.cli.options import add_output
from tonguetrace.cli.progress import progress_bar
from tonguetrace.cli.view import add_take_options, take_options
from tonguetrace.figures.figure import figure


def configure(parser: ArgumentParser) -> None:
    add_output(parser, "OUT", "outlines or tracks (.svg, .pdf, .png), a film (.mp4, .gif), or a mesh (.obj)")
    parser.add_argument(
        "--time",
        nargs="+",
        type=float,
        metavar="S",
        help="the outline at each of these times; for a film or --tracks, the start and the end",
    )
    parser.add_argument(
        "--labels", nargs="*", metavar="LABEL", help="the mean outline for these labels, or for all"
    )
    parser.add_argument(
        "--tracks", nargs="*", metavar="NAME", help="plot these channels, or the usual ones, against time"
    )
    parser.add_argument("--tier", metavar="NAME", help="the tier of the labels (default: the phones)")
    parser.add_argument(
        "--at", type=float, default=0.5, metavar="FRACTION", help="where in each interval (default: 0.5)"
    )
    parser.add_argument("--slow", type=float, default=1.0, metavar="N", help="play a film N times slower")
    parser.add_argument("--names", action="store_true", help="name the parts of the head")
    add_take_options(parser)


def run(options: Namespace) -> None:
    own = ("time", "labels", "tracks", "tier", "at", "slow", "names", "force")
    with progress_bar(options.output.name) as progress:
        choices = {name: getattr(options, name) for name in own} | take_options(options)
        figure(options.input, options.output, progress=progress, **choices)
