from argparse import ArgumentParser, Namespace

from tonguetrace.acoustics.measures import WINDOWS
from tonguetrace.batch import measure_acoustics_files
from tonguetrace.cli.files import add_file_options, add_interval_options, interval_options, run_files
from tonguetrace.cli.options import add_channel


def configure(parser: ArgumentParser) -> None:
    add_file_options(parser, "sound or video files")
    add_channel(parser)
    parser.add_argument(
        "--analysis",
        choices=WINDOWS,
        default="default",
        help="goecke: a 30 ms Hann window for F0 and energy, and a 49 ms cos⁴ window for formants",
    )
    add_interval_options(parser)


def run(options: Namespace) -> int:
    return run_files(
        measure_acoustics_files,
        options,
        channel=options.channel,
        analysis=options.analysis,
        **interval_options(options),
    )
