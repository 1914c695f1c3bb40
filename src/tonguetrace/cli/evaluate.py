from argparse import ArgumentParser, Namespace

from tonguetrace.cli.options import add_corpus, add_output, corpus, positive
from tonguetrace.cli.progress import progress_bar
from tonguetrace.cli.train import add_method_options, method_options
from tonguetrace.learning.evaluation import FOLDS, evaluate
from tonguetrace.learning.splits import SPLITS
from tonguetrace.pages.evaluation_report import EVALUATION
from tonguetrace.pages.report_writing import write_report


def configure(parser: ArgumentParser) -> None:
    add_corpus(parser)
    add_output(parser, "FOLDER", "for evaluation.json, evaluation.html, the tables and the plots")
    parser.add_argument(
        "--model", metavar="M", help='score this model file, or "default", in place of comparing methods'
    )
    parser.add_argument(
        "--paper", action="store_true", help="compare the methods and inputs of Kjellström and Engwall"
    )
    parser.add_argument(
        "--split", choices=SPLITS, default="takes", help="what a fold holds out (default: takes)"
    )
    parser.add_argument(
        "--folds", type=positive(int), default=FOLDS, metavar="N", help="(default: %(default)s)"
    )
    parser.add_argument(
        "--test-texts",
        nargs="+",
        default=(),
        metavar="TEXT",
        help="score once, on these texts, in place of folds",
    )
    parser.add_argument("--without-pauses", action="store_true", help="score only the frames of speech")
    add_method_options(parser, several=True)


def run(options: Namespace) -> None:
    opened = corpus(options)
    EVALUATION.claim(options.output, [*opened.files, options.model], options.force)
    with progress_bar("evaluating") as progress:
        result = evaluate(
            opened,
            model=options.model,
            **method_options(options),
            paper=options.paper,
            split=options.split,
            folds=options.folds,
            test_texts=options.test_texts,
            without_pauses=options.without_pauses,
            keep_faulty=options.keep_faulty,
            progress=progress,
        )
    page = write_report(result, options.output, force=options.force)
    print(result)
    print(f"Open {page.resolve().as_uri()}")
