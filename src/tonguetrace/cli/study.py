from argparse import ArgumentParser, Namespace
from pathlib import Path

from tonguetrace.acoustics.measures import WINDOWS
from tonguetrace.cli.options import add_corpus, add_output, corpus, positive
from tonguetrace.cli.progress import progress_bar
from tonguetrace.corpus.checks import sound_takes
from tonguetrace.corpus.description import Corpus
from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.face.measuring import NoFaceError
from tonguetrace.io.atomic import require_writable
from tonguetrace.learning.examples import recordings_of
from tonguetrace.pages.study_reports import write_bands, write_curves
from tonguetrace.studies import bands, curves, tokens
from tonguetrace.tracks import Progress


def configure(parser: ArgumentParser) -> None:
    studies = parser.add_subparsers(dest="study", required=True)
    by_band = studies.add_parser(
        "bands", help="how much of the tongue the face recovers in each band (Kroos et al.)"
    )
    by_curve = studies.add_parser(
        "curves", help="the shapes of acoustic curves against the lips' (Goecke et al.)"
    )
    for study in (by_band, by_curve):
        add_corpus(study)
        add_output(study, "FOLDER", "for the page, the tables, the JSON and the figures")
    by_band.add_argument(
        "--method", nargs="+", choices=bands.METHODS, default=list(bands.METHODS), help="(default: both)"
    )
    by_curve.add_argument(
        "--cut",
        choices=tokens.CUTS,
        default="labels",
        help="tokens are labelled intervals, or run between two lip closures",
    )
    by_curve.add_argument("--tier", metavar="NAME", help="the tier of the labels (default: the phones)")
    by_curve.add_argument(
        "--labels", nargs="+", metavar="LABEL", help="only these (default: all with ten voiced cases)"
    )
    by_curve.add_argument(
        "--points",
        nargs=2,
        type=positive(int),
        default=(50, 10),
        metavar=("ACOUSTIC", "VISUAL"),
        help="of each curve (default: 50 10)",
    )
    by_curve.add_argument(
        "--spline", action="store_true", help="resample with a cubic spline, and not linearly"
    )
    by_curve.add_argument("--analysis", choices=WINDOWS, default="default", help="as for acoustics")
    by_curve.add_argument(
        "--permutations", type=positive(int), default=1999, metavar="N", help="(default: 1999)"
    )


def run(options: Namespace) -> None:
    require_writable(options.output / options.study)
    usable = sound_takes(corpus(options), keep_faulty=options.keep_faulty)
    with progress_bar(options.study) as progress:
        page = (_bands if options.study == "bands" else _curves)(usable, options, progress)
    print(f"Open {page.resolve().as_uri()}")


def _bands(usable: Corpus, options: Namespace, progress: Progress) -> Path:
    pairs, face, tongue = bands.pairs_of(recordings_of(usable))
    result = bands.study_bands(pairs, tongue, methods=options.method, progress=progress)
    return write_bands({"takes": len(pairs), "face": face, "tongue": tongue} | result, options.output)


def _curves(usable: Corpus, options: Namespace, progress: Progress) -> Path:
    if min(options.points) < 2:
        raise TonguetraceError("a curve needs two points or more")
    found = []
    for index, take in enumerate(usable.takes):
        try:
            found += tokens.tokens_of(
                take,
                cut=options.cut,
                tier=options.tier,
                points=options.points,
                spline=options.spline,
                analysis=options.analysis,
            )
        except NoFaceError:
            notices.warning(f"{take.name}: no face was found, so it is left out")
        progress(index / len(usable.takes))
    wanted = [token for token in found if not options.labels or token.label in options.labels]
    return write_curves(curves.study_curves(wanted, permutations=options.permutations), options.output)
