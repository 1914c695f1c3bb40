from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any, get_args

from tonguetrace.alignment.folders import align_files
from tonguetrace.cli.files import add_file_options, run_files
from tonguetrace.cli.options import add_channel
from tonguetrace.phonetics.lexicon import EnglishNotation


def configure(parser: ArgumentParser) -> None:
    add_file_options(parser, "sound or video files", [".TextGrid"])
    said = parser.add_mutually_exclusive_group()
    said.add_argument("--text", metavar="T", help="what was said (default: the transcript of the same name)")
    said.add_argument(
        "--phones", metavar="P", help="IPA, ARPAbet or SAMPA with spaces between; | parts words"
    )
    parser.add_argument(
        "--tier",
        nargs="+",
        metavar="NAME",
        help="a transcript's tiers of utterances (default: all of speech)",
    )
    add_alignment_options(parser)


def add_alignment_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--language",
        metavar="L",
        help="a voice of eSpeak NG, such as de or en-gb (default: American English)",
    )
    parser.add_argument(
        "--dictionary",
        type=Path,
        metavar="FILE",
        help="pronunciations that come first: a word and its phones a line",
    )
    parser.add_argument(
        "--notation",
        choices=get_args(EnglishNotation),
        default="arpabet",
        help="for the phones of American English (default: arpabet)",
    )
    add_channel(parser)
    parser.add_argument(
        "--model", type=Path, metavar="M", help="a model from train (default: the embedded one)"
    )


def alignment_options(options: Namespace) -> dict[str, Any]:
    return {
        name: getattr(options, name) for name in ("language", "dictionary", "notation", "channel", "model")
    }


def run(options: Namespace) -> int:
    said = {"text": options.text, "phones": options.phones, "tiers": options.tier}
    return run_files(align_files, options, **said, **alignment_options(options))
