import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections import Counter
from pathlib import Path

from tonguetrace.cli.options import add_layout_options, add_output, layout, positive
from tonguetrace.cli.progress import progress_bar
from tonguetrace.corpus.gesture_finder import USUAL_CHANNELS
from tonguetrace.corpus.gestures import find_gestures
from tonguetrace.motion.gestures import THRESHOLD


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="+",
        type=Path,
        metavar="INPUT",
        help="recordings, tracks, motion files, folders or corpora",
    )
    add_output(parser, "OUT", "a table (.csv), or for one take a TextGrid (.TextGrid)")
    parser.add_argument(
        "--per-segment", action="store_true", help="a row for each labelled consonant, on its own articulator"
    )
    parser.add_argument(
        "--of",
        nargs="+",
        default=(),
        metavar="NAME",
        help=f"sensors or channels (default: each consonant's own, or else {' '.join(USUAL_CHANNELS)})",
    )
    parser.add_argument(
        "--articulator",
        nargs="+",
        action="extend",
        type=_label_and_name,
        default=[],
        metavar="LABEL=NAME",
        help="with --per-segment, the sensor or channel for a label, as in l=tongue_dorsum",
    )
    parser.add_argument(
        "--corrections",
        nargs="+",
        type=Path,
        default=(),
        metavar="CSV",
        help="landmarks that the viewer saved",
    )
    parser.add_argument(
        "--threshold", type=float, default=THRESHOLD, help="share of the peak speed (default: %(default)s)"
    )
    parser.add_argument(
        "--min-size", type=positive(float), metavar="MM", help="smallest gesture (default: 2; per segment, 1)"
    )
    parser.add_argument(
        "--textgrid",
        type=Path,
        metavar="PATH",
        help="labels, or a folder of them (default: a file of the same name)",
    )
    parser.add_argument("--tier", metavar="NAME", help="the tier of those labels (default: the phones)")
    parser.add_argument("--palate", type=Path, metavar="FILE", help="a trace, for NAME_palate_distance")
    parser.add_argument("--recipe", metavar="NAME", help="for a folder that holds a known corpus")
    parser.add_argument("--channel", type=positive(int), metavar="N", help="of a recording, counted from 1")
    parser.add_argument("--model", type=Path, metavar="M", help="for recordings (default: the embedded one)")
    parser.add_argument("--jobs", type=positive(int), default=1, metavar="N", help="processes (default: 1)")
    add_layout_options(parser)


def _label_and_name(text: str) -> tuple[str, str]:
    label, _, name = text.rpartition("=")
    if not (label and name):
        raise ArgumentTypeError(f"is LABEL=NAME, not {text}")
    return label, name


def run(options: Namespace) -> int:
    with progress_bar("finding gestures") as progress:
        gestures = find_gestures(
            options.inputs,
            options.of,
            per_segment=options.per_segment,
            articulators=dict(options.articulator),
            threshold=options.threshold,
            min_size=options.min_size,
            corrections=options.corrections,
            recipe=options.recipe,
            textgrid=options.textgrid,
            tier=options.tier,
            palate=options.palate,
            layout=layout(options),
            channel=options.channel,
            model=options.model,
            output=options.output,
            force=options.force,
            jobs=options.jobs,
            progress=progress,
        )
    for failure in gestures.failed:
        print(f"tonguetrace: {failure}", file=sys.stderr)
    marks = Counter(mark for gesture in gestures if (mark := gesture.corrected or gesture.flag))
    counts = [f"{len(gestures)} rows", *(f"{mark}: {count}" for mark, count in marks.most_common())]
    print(f"{options.output}: {'; '.join(counts)}")
    return int(bool(gestures.failed))
