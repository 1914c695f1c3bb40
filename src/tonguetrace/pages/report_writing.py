"""Saving what `evaluate` or a study found."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from tonguetrace.io.paths import PathLike
from tonguetrace.learning.evaluation_result import Evaluation
from tonguetrace.pages.evaluation_report import EVALUATION, fill_evaluation
from tonguetrace.pages.reports import Report, ReportKind
from tonguetrace.pages.study_reports import BAND_STUDY, CURVE_STUDY, fill_bands, fill_curves
from tonguetrace.studies.bands import BandStudy
from tonguetrace.studies.curves import CurveStudy

_REPORTS: dict[type, tuple[ReportKind, Callable[[Report, Any], None]]] = {
    Evaluation: (EVALUATION, fill_evaluation),
    BandStudy: (BAND_STUDY, fill_bands),
    CurveStudy: (CURVE_STUDY, fill_curves),
}


def write_report(
    result: Evaluation | BandStudy | CurveStudy, output: PathLike, *, force: bool = False
) -> Path:
    """Write a result's page, its JSON, its tables as CSV and its figures as SVG, and return the page's path.

    `output` is a folder, or the name of the page or the JSON, after which the other files are named.
    Without `force`, only an unchanged report of the same kind on the same corpus is replaced.

    >>> write_report(evaluate(open_corpus("lab", texts=["1"]), model="default"), "scores").name
    'evaluation.html'
    """
    kind, fill = _REPORTS[type(result)]
    report = Report(kind, kind.claim(output, [result.source], force))
    fill(report, result)
    return report.finish(result)
