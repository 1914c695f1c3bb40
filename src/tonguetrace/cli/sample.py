from argparse import ArgumentParser, Namespace
from pathlib import Path

from tonguetrace import sample_clip
from tonguetrace.cli.options import add_force
from tonguetrace.io.writing import claim, whole_file


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, default=Path(), help="(default: this one)")
    add_force(parser)


def run(options: Namespace) -> None:
    bundled = (sample_clip(), sample_clip().with_suffix(".TextGrid"))
    copies = {options.folder / source.name: source.read_bytes() for source in bundled}
    needed = [path for path, data in copies.items() if not (path.is_file() and path.read_bytes() == data)]
    for output in [claim(path, force=options.force, command="sample", in_folder=True) for path in needed]:
        # With no record, the copies are kept from later commands as any recording is.
        with whole_file(output) as partial:
            partial.write_bytes(copies[output.path])
    print(*copies, sep="\n")
