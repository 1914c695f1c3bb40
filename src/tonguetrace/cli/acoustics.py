from argparse import ArgumentParser, Namespace

from tonguetrace.acoustics.measures import WINDOWS, measure_acoustics
from tonguetrace.batch import Job
from tonguetrace.cli.files import add_file_options, run_files
from tonguetrace.cli.options import add_channel
from tonguetrace.io.sound import MEDIA_SUFFIXES
from tonguetrace.tracks import Progress, Tracks


def configure(parser: ArgumentParser) -> None:
    add_file_options(parser, "sound or video files")
    add_channel(parser)
    parser.add_argument(
        "--analysis",
        choices=WINDOWS,
        default="default",
        help="goecke: a 30 ms Hann window for F0 and energy, and a 49 ms cos⁴ window for formants",
    )


def run(options: Namespace) -> int:
    return run_files(options, MEDIA_SUFFIXES, _measure)


def _measure(options: Namespace, job: Job, progress: Progress | None) -> list[Tracks]:
    return [measure_acoustics(job.source, channel=options.channel, analysis=options.analysis)]
