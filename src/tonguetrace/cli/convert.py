from argparse import ArgumentParser, Namespace
from pathlib import Path

from tonguetrace.cli.options import add_layout_options, add_output, layout
from tonguetrace.errors import notices
from tonguetrace.io.motion import read_motion
from tonguetrace.motion.plausibility import implausible_range


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="a motion file; docs/formats.md lists the kinds"
    )
    add_output(parser, "OUT", "a file ending in .csv, .npz, .mat, .ssff, .wav or .parquet")
    parser.add_argument("--orientations", action="store_true", help="also write NDI sensors' quaternions")
    add_layout_options(parser)


def run(options: Namespace) -> None:
    tracks = read_motion(options.file, layout(options), orientations=options.orientations)
    if doubt := implausible_range(tracks):
        notices.warning(f"{options.file}: {doubt}")
    tracks.save(options.output)
