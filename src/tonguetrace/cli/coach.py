from argparse import ArgumentParser, Namespace
from pathlib import Path

from tonguetrace.cli.options import add_channel, add_force
from tonguetrace.coaching.assessment import assess
from tonguetrace.coaching.drills import AMERICAN, drills
from tonguetrace.coaching.lessons import Exercise, open_lesson
from tonguetrace.coaching.result import CAUTION, Assessment
from tonguetrace.coaching.target import language_code, read_target
from tonguetrace.errors import TonguetraceError
from tonguetrace.io.writing import claim
from tonguetrace.pages.feedback import FEEDBACK_SUFFIXES, save_feedback


def add_practice_options(parser: ArgumentParser) -> None:
    parser.add_argument("--language", metavar="L", help="of the text, such as en-gb or de (default: en-us)")
    parser.add_argument("--dictionary", type=Path, metavar="FILE", help="pronunciations, as for align")
    parser.add_argument("--model", type=Path, metavar="FILE", help="a model from train")
    parser.add_argument("--speaker", metavar="NAME", help="one of that model's speakers")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "input",
        nargs="?",
        type=Path,
        metavar="INPUT",
        help="the attempt; without it, the target is only checked",
    )
    target = parser.add_mutually_exclusive_group()
    target.add_argument("--text", help="what was to be said")
    target.add_argument("--phones", help='its phones, as in "R AA K | L AA K"')
    target.add_argument(
        "--lesson",
        type=Path,
        metavar="FOLDER",
        help="take the text and the teacher of INPUT's name from here",
    )
    target.add_argument("--drills", action="store_true", help="list minimal pairs to practise")
    parser.add_argument(
        "--teacher", type=Path, metavar="FILE", help="a teacher's recording of the same thing"
    )
    parser.add_argument(
        "-o",
        "--output",
        action="append",
        default=[],
        type=Path,
        metavar="OUT",
        help="a page (.html), the alignment (.TextGrid) or the scores (.csv, .json); repeatable",
    )
    add_force(parser)
    add_channel(parser)
    add_practice_options(parser)


def run(options: Namespace) -> None:
    if options.drills:
        for contrast, pairs in drills(language_code(options.language) or AMERICAN).items():
            print(f"{contrast:6}{', '.join(pairs)}")
        return
    reading = {"language": options.language, "dictionary": options.dictionary}
    lesson = open_lesson(options.lesson, **reading) if options.lesson else []
    if options.input is None:
        return _check_target(options, lesson)
    text, teacher = options.text, options.teacher
    if lesson:
        exercise = _named_like(options.input, lesson, options.lesson)
        text, teacher = exercise.text, teacher or exercise.recording
    inputs = [options.input, teacher, options.dictionary, options.model]
    outputs = [
        claim(o, suffixes=FEEDBACK_SUFFIXES, inputs=inputs, force=options.force) for o in options.output
    ]
    assessment = assess(
        options.input,
        text=text,
        phones=options.phones,
        teacher=teacher,
        channel=options.channel,
        model=options.model,
        speaker=options.speaker,
        **reading,
    )
    for output in outputs:
        save_feedback(assessment, output)
    _print(assessment)


def _check_target(options: Namespace, lesson: list[Exercise]) -> None:
    if options.output or not (lesson or options.text or options.phones):
        raise TonguetraceError("give the recording of the attempt")
    for exercise in lesson:
        print(f"{exercise.name}: {exercise.text}")
    if not lesson:
        print(read_target(options.text, options.phones, options.language, options.dictionary).describe())


def _named_like(attempt: Path, lesson: list[Exercise], folder: Path) -> Exercise:
    found = [exercise for exercise in lesson if exercise.recording.stem == attempt.stem]
    if len(found) != 1:
        names = ", ".join(exercise.name for exercise in (found or lesson)[:10])
        raise TonguetraceError(f"{attempt}: must be named like one exercise of {folder}; it has {names}")
    return found[0]


def _print(assessment: Assessment) -> None:
    for word, phones in zip(assessment.word_verdicts, assessment.words, strict=True):
        scores = "  ".join(f"{phone.phone} {phone.score:.2f}{'*' * phone.weak}" for phone in phones)
        print(
            f"{word.text or f'at {word.start:.1f} s':14}",
            "left out" if word.verdict == "left out" else scores,
        )
    tips = [f"* {tip.text}" for tip in assessment.tips] or ["No weak sounds."]
    print("", *tips, f"Score {assessment.score:.2f} of 1. {CAUTION}", sep="\n")
