from argparse import ArgumentParser, Namespace
from pathlib import Path

from tonguetrace.batch import Job
from tonguetrace.cli.files import add_file_options, is_single, run_files
from tonguetrace.cli.options import add_tracker, positive
from tonguetrace.errors import TonguetraceError
from tonguetrace.face import appearance
from tonguetrace.inversion.speaking_face import track_speaker
from tonguetrace.io.sound import VIDEO_SUFFIXES
from tonguetrace.tracks import Progress, Tracks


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
    if options.draw and (
        not is_single(options) or options.mouth_box or options.draw.suffix.lower() != ".mp4"
    ):
        raise TonguetraceError("--draw names an .mp4 file, and goes with one video of a whole face")
    # What is drawn is an output, and run_files takes the other paths for inputs.
    options.draw = options.draw and str(options.draw)
    return run_files(options, VIDEO_SUFFIXES, _measure)


def _measure(options: Namespace, job: Job, progress: Progress | None) -> list[Tracks]:
    kind = options.appearance or (options.mouth_box and "principal")
    face = track_speaker(
        job.source,
        tracker=options.tracker,
        eye_distance=options.eye_distance,
        mouth_box=options.mouth_box,
        mouths=bool(kind),
        progress=progress,
    )
    if options.draw:
        from tonguetrace.face.drawing import draw_tracking

        draw_tracking(job.source, face, options.draw)
    if face.mouths is None:
        return [face.measures]
    pixels = appearance.differences(face.mouths)
    found = appearance.components(face.measures.time, pixels, appearance.learn_basis(pixels, kind))
    return [face.measures.with_channels(found.channels)]
