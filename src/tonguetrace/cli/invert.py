from argparse import ArgumentParser, Namespace

from tonguetrace.batch import invert_files
from tonguetrace.cli.files import add_file_options, add_interval_options, interval_options, run_files
from tonguetrace.cli.options import add_inversion_options, inversion_options


def configure(parser: ArgumentParser) -> None:
    add_file_options(parser, "sound, video or MVIEW files")
    add_inversion_options(parser)
    add_interval_options(parser)


def run(options: Namespace) -> int:
    return run_files(invert_files, options, **inversion_options(options), **interval_options(options))
