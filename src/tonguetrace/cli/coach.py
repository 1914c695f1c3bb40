from argparse import ArgumentParser, Namespace
from pathlib import Path

from tonguetrace.cli.options import add_channel
from tonguetrace.coaching.assessment import CAUTION, Assessment, assess
from tonguetrace.coaching.drills import DRILLS
from tonguetrace.errors import TonguetraceError
from tonguetrace.io.atomic import refuse_to_overwrite
from tonguetrace.io.table import write_json, write_rows

_KINDS = (".html", ".textgrid", ".csv", ".json")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("input", nargs="?", type=Path, metavar="INPUT", help="a recording of the attempt")
    target = parser.add_mutually_exclusive_group(required=True)
    target.add_argument("--text", help="the English that was attempted")
    target.add_argument("--phones", help='its phones, as in "R AA K | L AA K"')
    target.add_argument(
        "--teacher", type=Path, metavar="FILE", help="a teacher's recording of the same thing"
    )
    target.add_argument("--drills", action="store_true", help="list minimal pairs to practise")
    parser.add_argument(
        "-o",
        "--output",
        action="append",
        default=[],
        type=Path,
        metavar="OUT",
        help="a page (.html), the alignment (.TextGrid) or the scores (.csv, .json); repeatable",
    )
    add_channel(parser)


def run(options: Namespace) -> None:
    if options.drills:
        print("\n".join(f"{contrast:6}{', '.join(pairs)}" for contrast, pairs in DRILLS.items()))
        return
    if options.input is None:
        raise TonguetraceError("give the recording of the attempt")
    for path in options.output:
        if path.suffix.lower() not in _KINDS:
            raise TonguetraceError(f"{path}: end the name in .html, .TextGrid, .csv or .json")
    refuse_to_overwrite(options.output, [options.input, options.teacher])
    assessment = assess(
        options.input,
        text=options.text,
        phones=options.phones,
        teacher=options.teacher,
        channel=options.channel,
    )
    for path in options.output:
        _save(assessment, path, options.input.name)
    for word in assessment.words:
        print(f"{word[0].word:14}", "  ".join(f"{p.phone} {p.score:.2f}{'*' * p.weak}" for p in word))
    remarks = [f"* {phone.remark}" for phone in assessment.phones if phone.weak] or ["No weak sounds."]
    print("", *remarks, f"Score {assessment.score:.2f} of 1. {CAUTION}", sep="\n")


def _save(assessment: Assessment, path: Path, name: str) -> None:
    kind, rows = path.suffix.lower(), [phone.to_dict() for phone in assessment.phones]
    if kind == ".html":
        from tonguetrace.pages.feedback import feedback_html
        from tonguetrace.pages.html import write_page

        write_page(path, feedback_html(assessment, name))
    elif kind == ".textgrid":
        assessment.save_textgrid(path)
    elif kind == ".csv":
        write_rows(path, rows)
    else:
        write_json(path, {"score": assessment.score, "phones": rows})
