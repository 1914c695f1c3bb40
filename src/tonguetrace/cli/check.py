from argparse import ArgumentParser, Namespace

from tonguetrace.cli.options import add_corpus, add_output, corpus
from tonguetrace.cli.progress import progress_bar
from tonguetrace.corpus.checks import check


def configure(parser: ArgumentParser) -> None:
    add_corpus(parser, choose=False)
    add_output(parser, "FINDINGS.csv", "also write the findings as a table", required=False)
    parser.add_argument("--strict", action="store_true", help="exit with 1 if there is any finding")
    parser.add_argument(
        "--quick", action="store_true", help="leave out the lengths and lags, which need the sound"
    )


def run(options: Namespace) -> int:
    with progress_bar("checking") as progress:
        findings = check(
            corpus(options),
            with_sound=not options.quick,
            output=options.output,
            force=options.force,
            progress=progress,
        )
    print(findings)
    return int(options.strict and bool(findings))
