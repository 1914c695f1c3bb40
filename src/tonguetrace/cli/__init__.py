"""The `tonguetrace` command. Each subcommand is a module with `configure` and `run`."""

import argparse
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from tonguetrace.errors import TonguetraceError
from tonguetrace.version import __version__

COMMANDS = {
    "invert": "estimate tongue, jaw and lip movement from sound, face video or both",
    "align": "find where a transcript's words and phones are, and write TextGrids",
    "measure": "write one table for a corpus, with the movement and formants of each phone",
    "view": "write one page that shows the tongue in step with the sound",
    "figure": "draw outlines (SVG, PDF, PNG), an animation (MP4) or a mesh (OBJ)",
    "face": "measure lips and jaw in video",
    "stereo": "calibrate two cameras, and measure the lips in 3D",
    "acoustics": "measure pitch, formants and energy",
    "gestures": "find the landmarks of gestures, for each consonant or each constriction",
    "convert": "turn an articulograph or motion-capture file into a table",
    "describe": "draft the description of a corpus from its folder",
    "check": "report what is wrong with a corpus, and change nothing",
    "prepare": "synchronise, head-correct and clean a corpus into a new folder",
    "train": "train a model on a corpus",
    "evaluate": "score a model, or compare methods and inputs",
    "study": "relate face, sound and tongue, by frequency band or by curve shape",
    "coach": "score an attempt at English text, and say what to move",
    "live": "see the tongue in a browser while you speak",
    "sample": "copy the bundled clip and its TextGrid into a folder",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    """The options, with the subcommand's `run`. Only that subcommand is imported."""
    parser = _Parser("tonguetrace", description="How the tongue, jaw and lips move in speech.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if name in arguments[:1]:
            module = import_module(f"tonguetrace.cli.{name}")
            module.configure(command)
            command.set_defaults(run=module.run)
    options = parser.parse_args(arguments)
    if "run" not in options:
        parser.print_help()
        parser.exit(2)
    return options


def _allow_any_text() -> None:
    """Redirected output on Windows is in a code page that has no IPA, so it gets UTF-8."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")


def _interrupt(signal_number: int, frame: object) -> NoReturn:
    raise KeyboardInterrupt


def main(arguments: Sequence[str] | None = None) -> int:
    _allow_any_text()
    options = parse(sys.argv[1:] if arguments is None else arguments)
    if arguments is None:
        # As for Ctrl-C: workers are stopped, and half-written files removed.
        signal.signal(signal.SIGTERM, _interrupt)
    try:
        return options.run(options) or 0
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (TonguetraceError, OSError) as error:
        print(f"tonguetrace: {error}", file=sys.stderr)
    except KeyboardInterrupt:
        print("tonguetrace: interrupted", file=sys.stderr)
        return 130
    return 1
