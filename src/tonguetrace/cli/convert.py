from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path

from tonguetrace.cli.options import add_layout_options, add_output, layout
from tonguetrace.errors import TonguetraceError
from tonguetrace.motion.aaa_recordings import split_recordings
from tonguetrace.motion.conversion import convert


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file",
        type=Path,
        metavar="FILE",
        help="a motion file or saved tracks; docs/formats.md lists the kinds",
    )
    add_output(parser, "OUT", "a file ending in .csv, .npz, .mat, .ssff, .wav or .parquet")
    parser.add_argument(
        "--derived", action="store_true", help="add lip aperture, and each sensor's speed and velocities"
    )
    parser.add_argument(
        "--orientations",
        action=BooleanOptionalAction,
        default=True,
        help="keep the sensors' angles or quaternions (the default)",
    )
    parser.add_argument(
        "--split", action="store_true", help="write each recording of an AAA export into the folder OUT"
    )
    take = parser.add_argument_group("the rest of the take, which a .mat holds")
    take.add_argument(
        "--sound", type=Path, metavar="FILE", help="default: the file's own, or the one beside it"
    )
    take.add_argument("--textgrid", type=Path, metavar="FILE", help="labels, found in the same way")
    take.add_argument("--palate", type=Path, metavar="FILE", help="a trace, also used by --derived")
    take.add_argument(
        "--beside", action="store_true", help="write what the format cannot hold to files next to OUT"
    )
    add_layout_options(parser)


def run(options: Namespace) -> None:
    if options.split:
        if options.derived or options.sound or options.textgrid or options.palate:
            raise TonguetraceError("--split writes the recordings as they are; convert each one afterwards")
        takes = split_recordings(options.file, options.output, layout=layout(options), force=options.force)
        print(f"{options.output}: {len(takes)} recordings")
        return
    convert(
        options.file,
        options.output,
        layout=layout(options),
        orientations=options.orientations,
        derived=options.derived,
        sound=options.sound,
        textgrid=options.textgrid,
        palate=options.palate,
        beside=options.beside,
        force=options.force,
    )
