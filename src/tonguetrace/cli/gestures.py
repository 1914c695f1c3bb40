from argparse import ArgumentParser, Namespace
from pathlib import Path

from tonguetrace.cli.options import add_layout_options, add_output, layout, positive
from tonguetrace.corpus.opening import open_take
from tonguetrace.errors import TonguetraceError
from tonguetrace.io.atomic import refuse_to_overwrite
from tonguetrace.io.labels import choose_tier, write_textgrid
from tonguetrace.io.table import write_rows
from tonguetrace.motion.gestures import find_gestures, gesture_tiers

_USUAL = ("tongue_tip", "tongue_dorsum", "lip_aperture")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "input", type=Path, metavar="INPUT", help="a recording, saved tracks or a motion file"
    )
    add_output(parser, "OUT", "a table (.csv) or a TextGrid (.TextGrid)")
    parser.add_argument(
        "--of", nargs="+", metavar="NAME", help=f"points or channels (default: {' '.join(_USUAL)})"
    )
    parser.add_argument("--threshold", type=float, default=0.2, help="share of the peak speed (default: 0.2)")
    parser.add_argument(
        "--min-size", type=positive(float), default=2.0, metavar="MM", help="smallest gesture (default: 2)"
    )
    parser.add_argument(
        "--textgrid", type=Path, metavar="FILE", help="name each gesture by the label at its maximum"
    )
    parser.add_argument("--tier", metavar="NAME", help="the tier of those labels (default: the phones)")
    add_layout_options(parser)


def run(options: Namespace) -> None:
    if (kind := options.output.suffix.lower()) not in (".csv", ".textgrid"):
        raise TonguetraceError(f"{options.output}: end the name in .csv or .TextGrid")
    take = open_take(options.input, textgrid=options.textgrid, layout=layout(options))
    refuse_to_overwrite([options.output], take.files)
    tracks = take.tracks
    labels = choose_tier(take.tiers, options.tier, options.input) if take.tiers else []
    names = options.of or [name for name in _USUAL if name in tracks or name in tracks.points]
    rows = [
        row
        for name in names or tracks.points
        for row in find_gestures(
            tracks, name, threshold=options.threshold, min_size=options.min_size, intervals=labels
        )
    ]
    if not rows:
        raise TonguetraceError(f"{options.input}: has no gesture of {options.min_size} mm or more")
    if kind == ".csv":
        write_rows(options.output, rows)
    else:
        write_textgrid(options.output, gesture_tiers(rows), float(tracks.time[-1]))
