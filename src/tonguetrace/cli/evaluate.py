from argparse import ArgumentParser, Namespace
from itertools import product
from pathlib import Path

from tonguetrace.cli.options import add_corpus, add_output, corpus, positive
from tonguetrace.cli.progress import progress_bar
from tonguetrace.cli.train import add_method_options
from tonguetrace.corpus.checks import sound_takes
from tonguetrace.errors import TonguetraceError
from tonguetrace.io.atomic import refuse_to_overwrite, require_writable
from tonguetrace.learning.evaluation import cross_validate, score_model
from tonguetrace.learning.examples import recordings_of
from tonguetrace.learning.method import CHOICES, Method
from tonguetrace.learning.splits import SPLITS
from tonguetrace.model.file import load_model
from tonguetrace.pages.evaluation_report import summary_rows, write_evaluation

# Does the face help, does depth help, does a non-linear map help, and which fusion is best?
PAPER = [
    Method(method, "lsp", use, face_set, fusion)
    for method in ("linear", "mlp")
    for use, face_set, fusion in [
        ("sound", "frontal", "early"),
        ("face", "frontal", "early"),
        ("both", "frontal", "early"),
        ("both", "frontal", "late"),
        *([("both", "depth", "early"), ("both", "markers", "early")] if method == "linear" else []),
    ]
]


def configure(parser: ArgumentParser) -> None:
    add_corpus(parser)
    add_output(parser, "FOLDER", "for evaluation.json, evaluation.html, a table and the plots")
    parser.add_argument(
        "--model", metavar="M", help='score this model file, or "default", in place of comparing methods'
    )
    parser.add_argument(
        "--paper", action="store_true", help="compare the methods and inputs of Kjellström and Engwall"
    )
    parser.add_argument(
        "--split", choices=SPLITS, default="takes", help="what a fold holds out (default: takes)"
    )
    parser.add_argument("--folds", type=positive(int), default=10, metavar="N", help="(default: 10)")
    parser.add_argument(
        "--test-texts", nargs="+", metavar="TEXT", help="score once, on these texts, in place of folds"
    )
    add_method_options(parser, several=True)


def run(options: Namespace) -> None:
    named_file = options.output.suffix.lower() in (".json", ".html")
    folder, name = (
        (options.output.parent, options.output.stem) if named_file else (options.output, "evaluation")
    )
    given = {key: values for key in CHOICES if (values := getattr(options, key))}
    if options.model and (options.paper or given.keys() - {"use"} or len(given.get("use", ())) > 1):
        raise TonguetraceError("--model scores one finished model, and takes no method options but one --use")
    methods, opened = PAPER if options.paper else _methods(given), corpus(options)
    refuse_to_overwrite([folder / f"{name}.json", folder / f"{name}.html"], [*opened.files, options.model])
    require_writable(folder / name)
    tested = (
        {take.name for take in opened.only(texts=options.test_texts).takes} if options.test_texts else None
    )
    recordings = recordings_of(sound_takes(opened, keep_faulty=options.keep_faulty))
    with progress_bar("evaluating") as progress:
        if options.model:
            model = load_model(None if options.model == "default" else Path(options.model))
            use = given["use"][0] if given else "sound" if model.card.inputs.sound else "face"
            scored = [r for r in recordings if tested is None or r.take.name in tested]
            result = score_model(scored, model, use=use, progress=progress)
        else:
            held_out = None if tested is None else lambda recording: recording.take.name in tested
            result = cross_validate(
                recordings,
                methods,
                split=options.split,
                fold_count=max(2, options.folds),
                held_out=held_out,
                epochs=options.epochs,
                progress=progress,
            )
    page, rows = write_evaluation(result, folder, name), summary_rows(result)
    widths = [max(len(row[key]) for row in rows) for key in rows[0]]
    for line in [list(rows[0]), *(list(row.values()) for row in rows)]:
        print("  ".join(text.ljust(width) for text, width in zip(line, widths, strict=True)).rstrip())
    print(f"Open {page.resolve().as_uri()}")


def _methods(given: dict[str, list[str]]) -> list[Method]:
    """Every combination, less those that differ only in what they do not use."""
    given = {"method": ["linear" if given.get("features") == ["lsp"] else "quick"]} | given
    methods = (Method(**dict(zip(given, values, strict=True))) for values in product(*given.values()))
    return list({str(method): method for method in methods}.values())
