from argparse import ArgumentParser, Namespace

from tonguetrace.acoustics.measures import WINDOWS
from tonguetrace.cli.options import add_corpus, add_output, corpus, positive
from tonguetrace.cli.progress import progress_bar
from tonguetrace.corpus.description import Corpus
from tonguetrace.pages.report_writing import write_report
from tonguetrace.pages.study_reports import BAND_STUDY, CURVE_STUDY
from tonguetrace.studies.bands import REGRESSORS, BandStudy, study_bands
from tonguetrace.studies.curves import PERMUTATIONS, CurveStudy, study_curves
from tonguetrace.studies.tokens import CUTS, Tokenising
from tonguetrace.tracks import Progress


def configure(parser: ArgumentParser) -> None:
    studies = parser.add_subparsers(dest="study", required=True)
    bands = studies.add_parser(
        "bands", help="how much of the tongue the face recovers in each band (Kroos et al.)"
    )
    curves = studies.add_parser(
        "curves", help="the shapes of acoustic curves against the lips' (Goecke et al.)"
    )
    for study in (bands, curves):
        add_corpus(study)
        add_output(study, "FOLDER", "for the page, the tables, the JSON and the figures")
    _configure_bands(bands)
    _configure_curves(curves)


def run(options: Namespace) -> None:
    opened = corpus(options)
    kind, study = (BAND_STUDY, _bands) if options.study == "bands" else (CURVE_STUDY, _curves)
    kind.claim(options.output, opened.files, options.force)
    with progress_bar(options.study) as progress:
        result = study(opened, options, progress)
    print(f"Open {write_report(result, options.output, force=options.force).resolve().as_uri()}")


def _configure_bands(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--method", nargs="+", choices=REGRESSORS, default=list(REGRESSORS), help="(default: both)"
    )
    parser.add_argument(
        "--no-jaw", action="store_true", help="where sensors stand in for the face, take the lips' alone"
    )


def _bands(opened: Corpus, options: Namespace, progress: Progress) -> BandStudy:
    return study_bands(
        opened,
        method=options.method,
        jaw=not options.no_jaw,
        keep_faulty=options.keep_faulty,
        progress=progress,
    )


def _configure_curves(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--cut",
        choices=CUTS,
        default=Tokenising.cut,
        help="tokens are labelled intervals, or run between two lip closures",
    )
    parser.add_argument("--tier", metavar="NAME", help="the tier of the labels (default: the phones)")
    parser.add_argument(
        "--labels", nargs="+", default=(), metavar="LABEL", help="only these (default: all with enough cases)"
    )
    parser.add_argument(
        "--points",
        nargs=2,
        type=positive(int),
        default=Tokenising.points,
        metavar=("ACOUSTIC", "VISUAL"),
        help="of each curve (default: %(default)s)",
    )
    parser.add_argument(
        "--spline", action="store_true", help="resample with a cubic spline, and not linearly"
    )
    parser.add_argument("--analysis", choices=WINDOWS, default=Tokenising.analysis, help="as for acoustics")
    parser.add_argument(
        "--least-voiced",
        type=positive(float),
        default=Tokenising.least_voiced,
        metavar="SHARE",
        help="of a token's frames (default: %(default)s)",
    )
    parser.add_argument(
        "--permutations", type=positive(int), default=PERMUTATIONS, metavar="N", help="(default: %(default)s)"
    )


def _curves(opened: Corpus, options: Namespace, progress: Progress) -> CurveStudy:
    return study_curves(
        opened,
        labels=options.labels,
        cut=options.cut,
        tier=options.tier,
        points=tuple(options.points),
        spline=options.spline,
        analysis=options.analysis,
        least_voiced=options.least_voiced,
        permutations=options.permutations,
        keep_faulty=options.keep_faulty,
        progress=progress,
    )
