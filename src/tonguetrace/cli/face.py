from argparse import ArgumentParser, Namespace
from pathlib import Path

from tonguetrace.batch import measure_face_files
from tonguetrace.cli.files import add_file_options, run_files
from tonguetrace.cli.options import add_tracker, positive
from tonguetrace.face import appearance


def configure(parser: ArgumentParser) -> None:
    add_file_options(parser, "videos")
    add_tracker(parser)
    parser.add_argument(
        "--eye-distance",
        type=positive(float),
        metavar="MM",
        help="between the pupils, for scale (default: go by the iris)",
    )
    parser.add_argument(
        "--appearance",
        choices=appearance.KINDS,
        help="add 50 components of this video's mouth; --mouth-box gives only these",
    )
    parser.add_argument(
        "--draw", type=Path, metavar="MP4", help="also write the video with the tracking on it"
    )


def run(options: Namespace) -> int:
    names = ("tracker", "eye_distance", "mouth_box", "appearance", "draw")
    return run_files(measure_face_files, options, **{name: getattr(options, name) for name in names})
