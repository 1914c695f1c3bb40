from argparse import ArgumentParser, Namespace
from pathlib import Path

from tonguetrace.cli.options import add_output, positive
from tonguetrace.face import stereo
from tonguetrace.io.saving import TRACK_SUFFIXES
from tonguetrace.io.writing import claim


def _corners(text: str) -> tuple[int, int]:
    across, down = map(int, text.lower().split("x"))
    if min(across, down) < 3:
        raise ValueError(text)
    return across, down


def configure(parser: ArgumentParser) -> None:
    steps = parser.add_subparsers(dest="step", required=True)
    calibrate = steps.add_parser("calibrate", help="from stills or videos of a chessboard")
    calibrate.add_argument(
        "--left",
        nargs="+",
        required=True,
        type=Path,
        metavar="FILE",
        help="the first camera's files; with --split, the files that hold both views",
    )
    calibrate.add_argument(
        "--right",
        nargs="+",
        default=[],
        type=Path,
        metavar="FILE",
        help="the second camera's, in the same order",
    )
    calibrate.add_argument(
        "--corners", type=_corners, default=(9, 6), metavar="9x6", help="the board's inner corners"
    )
    calibrate.add_argument(
        "--square", type=positive(float), required=True, metavar="MM", help="a square's side"
    )
    add_output(calibrate, "RIG.json", "the calibration")
    measure = steps.add_parser("measure", help="lip measures and lip points in 3D")
    measure.add_argument(
        "videos", nargs="+", type=Path, metavar="VIDEO", help="the first camera's, then the second's"
    )
    measure.add_argument("--rig", required=True, type=Path, metavar="RIG.json", help="from calibrate")
    measure.add_argument("--tracker", choices=("landmarks", "template"))
    add_output(measure, "OUT", "a file of tracks, such as lips.csv")
    for step in (calibrate, measure):
        step.add_argument("--split", choices=stereo.SPLITS, help="how one picture holds both views")


def run(options: Namespace) -> None:
    (_calibrate if options.step == "calibrate" else _measure)(options)


def _calibrate(options: Namespace) -> None:
    inputs = [*options.left, *options.right]
    output = claim(options.output, suffixes=[".json"], inputs=inputs, force=options.force, command="stereo")
    rig = stereo.calibrate_stereo(
        options.left, options.right, square=options.square, corners=options.corners, split=options.split
    )
    rig.save(output)
    print(f"{output}: error {rig.error:.2f} px, cameras {rig.baseline:.1f} mm apart")


def _measure(options: Namespace) -> None:
    inputs = [*options.videos, options.rig]
    output = claim(
        options.output, suffixes=TRACK_SUFFIXES, inputs=inputs, force=options.force, command="stereo"
    )
    stereo.measure_stereo(options.videos, options.rig, split=options.split, tracker=options.tracker).save(
        output
    )
