from argparse import ArgumentParser, Namespace
from pathlib import Path

from tonguetrace import sample_clip
from tonguetrace.errors import TonguetraceError
from tonguetrace.io.atomic import replacing


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, default=Path(), help="(default: this one)")


def run(options: Namespace) -> None:
    for source in (sample_clip(), sample_clip().with_suffix(".TextGrid")):
        target, data = options.folder / source.name, source.read_bytes()
        if target.exists() and target.read_bytes() != data:
            raise TonguetraceError(f"{target}: is there already, and is another file")
        with replacing(target) as partial:
            partial.write_bytes(data)
        print(target)
