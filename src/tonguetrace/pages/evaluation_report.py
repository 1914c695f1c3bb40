"""The page of `evaluate`."""

from collections.abc import Callable, Mapping
from dataclasses import asdict

from tonguetrace.figures.score_plots import Bar, bar_chart, dot_chart, trace_chart
from tonguetrace.learning.baselines import BASELINES
from tonguetrace.learning.breakdown import MethodScores
from tonguetrace.learning.evaluation_result import Evaluation
from tonguetrace.learning.scores import Score
from tonguetrace.learning.targets import is_tongue
from tonguetrace.pages.reports import Report, ReportKind
from tonguetrace.tracks import coordinates

_BREAKDOWNS: dict[str, tuple[str, Callable[[MethodScores], Mapping[str, Score]]]] = {
    "by-channel": ("channel", lambda method: method.by_channel),
    "by-parameter": ("tongue parameter", lambda method: method.by_parameter),
    "by-manner": ("manner of articulation", lambda method: method.by_manner),
    "by-speaker": ("speaker", lambda method: method.by_speaker),
}
_TRACED = {"median": 0.5, "worst": 0.0, "best": 1.0}  # places among the takes, by r
_MOST_TRACED_POINTS, _MOST_TRACED_SECONDS = 4, 8.0  # as much as can be read on one screen
EVALUATION = ReportKind(
    command="evaluate",
    name="evaluation",
    title="Estimated against measured motion",
    tables=("scores", "takes"),
    figures=(*_BREAKDOWNS, "by-take", *(f"{which}-take" for which in _TRACED)),
)


def fill_evaluation(report: Report, result: Evaluation) -> None:
    _introduce(report, result)
    report.table(result.summary())
    methods = [method for method in result.methods if method.name not in BASELINES]
    _show_traces(report, result, max(methods, key=lambda method: method.tongue.r or 0))
    _show_takes(report, methods)
    _show_breakdowns(report, result)
    _show_fricatives(report, result)


def _introduce(report: Report, result: Evaluation) -> None:
    report.say(
        f"{result.takes} {'take' if result.takes == 1 else 'takes'} of {', '.join(result.speakers)}.",
        f"Split by {result.split}, in {result.folds} {'fold' if result.folds == 1 else 'folds'}."
        if result.split
        else "",
        f"Positions are {result.positions}.",
        "Pauses are scored too." if result.frames == "all" else "Pauses are not scored.",
        "Scores are over each speaker's frames, and then averaged.",
        "Brackets and whiskers are 95% bootstrap intervals over takes."
        if result.methods[0].tongue.rmse_low is not None
        else "An interval would need several takes of each speaker.",
        f"Phones are {result.phones}.",
    )
    if result.not_estimated:
        report.say(f"The model does not estimate {', '.join(result.not_estimated)}, so those are not scored.")
    if result.left_out:
        report.table(
            [{"take": name} for name in result.left_out],
            folded_under=f"Left out, since the model learned from them: {len(result.left_out)} takes. "
            "Their speakers are thus not new to it.",
        )


def _show_traces(report: Report, result: Evaluation, method: MethodScores) -> None:
    by_take = {name: score.r for name, score in method.by_take.items() if score.r is not None}
    ranked = sorted(by_take, key=by_take.__getitem__)
    shown: dict[str, str] = {}
    for which, place in _TRACED.items() if ranked else ():
        shown.setdefault(ranked[round(place * (len(ranked) - 1))], which)
    report.heading("Measured and estimated traces")
    for name, which in shown.items():
        measured, estimated = result.measured[name], method.estimated[name]
        points = [point for point in measured.points if is_tongue(point)]
        points = points[:: 1 + (len(points) - 1) // _MOST_TRACED_POINTS]
        frames = measured.time < _MOST_TRACED_SECONDS
        measured = measured.select(coordinates(points)).frames(frames)
        report.figure(
            f"{which}-take",
            trace_chart(measured, {method.name: estimated.frames(frames)}),
            f"{name}, the {which if len(ranked) > 1 else 'only'} take: r {by_take[name]:.2f}.",
        )


def _show_takes(report: Report, methods: list[MethodScores]) -> None:
    rows = [
        {"take": name, "method": method.name, "r": score.r, "rmse": score.rmse, "r2": score.r2}
        for method in methods
        for name, score in method.by_take.items()
    ]
    report.data("takes", rows)
    report.heading("By take")
    values = {m.name: {name: s.r for name, s in m.by_take.items() if s.r is not None} for m in methods}
    if values[methods[0].name]:
        report.figure(
            "by-take",
            dot_chart(values, "tongue r"),
            "Each take's r. One far under the rest may be out of step, or have a loose sensor.",
        )
    report.table(rows, folded_under="Each take's score")


def _show_breakdowns(report: Report, result: Evaluation) -> None:
    tidy = []
    for part, (what, scores_of) in _BREAKDOWNS.items():
        found = [(place, m.name, score) for m in result.methods for place, score in scores_of(m).items()]
        tidy += [{"method": name, "by": what, "part": place} | asdict(score) for place, name, score in found]
        if len({place for place, _, _ in found}) > 1:
            correlations = [Bar(place, name, s.r, s.r_low, s.r_high) for place, name, s in found]
            errors = [Bar(place, name, s.rmse, s.rmse_low, s.rmse_high) for place, name, s in found]
            report.heading(f"By {what}")
            chart = bar_chart({"r": correlations, f"RMSE ({result.unit})": errors})
            report.figure(part, chart, f"Correlation and error by {what}.")
    report.data("scores", tidy)


def _show_fricatives(report: Report, result: Evaluation) -> None:
    if not result.methods[0].fricative_place:
        return
    report.heading("Fricatives' place of articulation")
    report.say(
        "The share of a place's frames whose estimated tongue is nearest to that place's measured mean."
    )
    report.table(
        [
            {"method": method.name}
            | {
                f"{place} ({found.frames} frames)": found.right
                for place, found in method.fricative_place.items()
            }
            for method in result.methods
        ]
    )
