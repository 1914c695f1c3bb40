from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from tonguetrace.cli.options import add_corpus, add_output, corpus
from tonguetrace.cli.progress import progress_bar
from tonguetrace.corpus.checks import check_corpus
from tonguetrace.io.atomic import refuse_to_overwrite
from tonguetrace.io.table import write_rows


def configure(parser: ArgumentParser) -> None:
    add_corpus(parser, choose=False)
    add_output(parser, "FINDINGS.csv", "also write the findings as a table", required=False)
    parser.add_argument("--strict", action="store_true", help="exit with 1 if there is any finding")


def run(options: Namespace) -> int:
    opened = corpus(options)
    refuse_to_overwrite([options.output] if options.output else [], opened.files)
    with progress_bar("checking") as progress:
        findings = check_corpus(opened, progress=progress)
    for finding in findings:
        print(finding)
    named = {finding.take for finding in findings} & {take.name for take in opened.takes}
    print(f"{opened}; {len(named)} with findings.")
    if options.output:
        write_rows(options.output, [asdict(finding) for finding in findings])
    return int(options.strict and bool(findings))
