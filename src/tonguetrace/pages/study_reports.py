"""The pages of `study bands` and `study curves`."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from tonguetrace.figures.score_plots import Bar, bar_chart, component_chart, correlation_grid, trace_chart
from tonguetrace.pages.reports import Report, ReportKind
from tonguetrace.studies.bands import ACROSS, FULL, OWN, BandExample, BandInformation, BandScore, BandStudy
from tonguetrace.studies.curves import CurveCorrelation, CurveLoading, CurveStudy
from tonguetrace.studies.wavelets import BANDS, RATE
from tonguetrace.tracks import Tracks

BAND_STUDY = ReportKind(
    command="study bands",
    name="bands",
    title="How much of the tongue's movement the face recovers",
    tables=("scores", "information"),
    figures=("by-speaker", "by-sensor", "across-speakers", "example", "information"),
)
CURVE_STUDY = ReportKind(
    command="study curves",
    name="curves",
    title="The shapes of acoustic curves against those of the lips",
    tables=("correlations", "loadings", "prediction"),
    figures=("by-label", "by-pair", "loadings", "prediction"),
)
_MOST_LABELS_SHOWN, _MOST_TESTS_SHOWN = 24, 20
_SIGNIFICANT = 0.05


def fill_bands(report: Report, study: BandStudy) -> None:
    report.data("scores", [asdict(row) for row in study.scores])
    information = [{"speaker": row.speaker, "band": row.band} | asdict(row) for row in study.information]
    report.data("information", information)
    report.say(
        f"{study.takes} takes. The face is {', '.join(study.face)}.",
        "Scores are on a fifth of the sentences, which no fit has seen.",
        "Whiskers are 95% bootstrap intervals over those takes, where there are several.",
    )
    report.say(f"Bands: {'; '.join(f'{name} {span}' for name, span in BANDS.items())}.")
    own, across = ([row for row in study.by_speaker if row.trained_on == kind] for kind in (OWN, ACROSS))
    report.figure(
        "by-speaker",
        _recovered(own, "speaker"),
        "Recovered variance for each speaker, averaged over the sensors.",
    )
    report.figure(
        "by-sensor",
        _recovered(study.by_sensor, "sensor"),
        "Recovered variance for each sensor, averaged over the speakers.",
    )
    if across:
        report.figure(
            "across-speakers",
            _recovered(across, "speaker"),
            "For each speaker, from the others alone, each standardised on their own.",
        )
    report.figure(
        "example",
        _example(study.example),
        f"The first held-out frames of {study.example.speaker}, and their predictions from the full signal.",
    )
    report.figure(
        "information",
        _excess_information(study.information),
        "Mutual information, less that of shuffled takes. Whiskers span the middle 95% of the shuffles.",
    )
    report.heading("Mutual information (Holm's correction)")
    report.table(information)
    report.heading("Euclidean error of the full signal, in mm")
    report.table([asdict(row) for row in study.scores if row.band == FULL])


def _recovered(rows: Sequence[BandScore], by: str) -> Figure:
    bars = [
        Bar(row.band, f"{getattr(row, by)}, {row.method}", row.r2, row.r2_low, row.r2_high) for row in rows
    ]
    return bar_chart({"R²": bars})


def _example(example: BandExample) -> Figure:
    def as_tracks(values: np.ndarray) -> Tracks:
        return Tracks.from_array(np.arange(len(values)) / RATE, values[:, None], [example.channel], "mm")

    estimates = {method: as_tracks(values) for method, values in example.estimated.items()}
    return trace_chart(as_tracks(example.measured), estimates)


def _excess_information(rows: Sequence[BandInformation]) -> Figure:
    bars = [
        Bar(
            row.band,
            row.speaker,
            row.bits - row.shuffled_bits,
            row.bits - row.shuffled_high,
            row.bits - row.shuffled_low,
        )
        for row in rows
    ]
    return bar_chart({"bits over shuffled": bars})


def fill_curves(report: Report, study: CurveStudy) -> None:
    tests = study.correlations
    report.data("correlations", [_flat(test) for test in tests])
    report.data("loadings", [asdict(row) for row in study.loadings])
    report.data("prediction", [asdict(row) for row in study.prediction])
    _introduce_curves(report, study)
    commonest_first = sorted(tests, key=lambda test: -test.cases)
    labels = list(dict.fromkeys(test.label for test in commonest_first))[:_MOST_LABELS_SHOWN]
    shown = [test for test in tests if (test.acoustic, test.visual) == ("f1 + f2", tests[0].visual)]
    report.figure(
        "by-label",
        _by_label([test for test in shown if test.label in labels]),
        f"F1 and F2 against {tests[0].visual}. Whiskers span the middle 95% of the permutations (by chance), "
        "and of a bootstrap over cases (held out).",
    )
    report.figure(
        "by-pair",
        _by_pair(tests),
        "Held-out canonical correlation for each pair of pairs, averaged over the labels.",
    )
    report.figure(
        "loadings",
        _loadings([row for row in study.loadings if row.label in labels]),
        "The principal components of each feature's curve, a line for each label.",
    )
    bars = [
        Bar(row.feature, row.label, row.r2_held_out, row.r2_held_out_low, row.r2_held_out_high)
        for row in study.mean_prediction
    ]
    report.figure(
        "prediction",
        bar_chart({"held-out R²": bars}),
        "Predicting each acoustic curve from the face, against the label's mean curve: the mean over labels, "
        "with its 95% bootstrap interval over cases.",
    )
    report.heading("The surest correlations, with each component's loading on its variate")
    surest = sorted(tests, key=lambda test: (test.p_corrected, -(test.r_held_out or 0)))
    report.table([_without_intervals(_flat(test)) for test in surest[:_MOST_TESTS_SHOWN]])


def _introduce_curves(report: Report, study: CurveStudy) -> None:
    significant = sum(test.p_corrected < _SIGNIFICANT for test in study.correlations)
    report.say(
        f"Cases are {study.cases}.",
        "They are too few for two principal components of each curve, so it has one."
        if study.components == 1
        else "",
        f"Of {len(study.correlations)} first canonical correlations, {significant} have p under",
        f"{_SIGNIFICANT} once corrected for their number.",
        "With few cases a high r arises by chance, so go by the held-out r.",
        *(f"{name} is left out: it {why}." for name, why in study.dropped_features.items()),
    )
    if study.labels_left_out:
        report.say(f"These labels have too few cases: {', '.join(study.labels_left_out)}.")


def _flat(test: CurveCorrelation) -> dict[str, Any]:
    row = asdict(test)
    structure = row.pop("structure")
    return row | structure


def _without_intervals(row: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in row.items() if not name.endswith(("_low", "_high"))}


def _by_label(tests: Sequence[CurveCorrelation]) -> Figure:
    bars = []
    for test in tests:
        bars += [
            Bar(test.label, "fitted", test.r),
            Bar(test.label, "by chance", test.r_by_chance, test.r_by_chance_low, test.r_by_chance_high),
            Bar(test.label, "held out", test.r_held_out, test.r_held_out_low, test.r_held_out_high),
        ]
    return bar_chart({"first canonical r": bars})


def _by_pair(tests: Sequence[CurveCorrelation]) -> Figure:
    found: dict[str, dict[str, list[float]]] = {}
    for test in tests:
        found.setdefault(test.visual, {}).setdefault(test.acoustic, []).append(test.r_held_out or 0.0)
    means = np.array([[np.mean(values) for values in row.values()] for row in found.values()])
    return correlation_grid(means, list(found), list(found[tests[0].visual]), "held-out r")


def _loadings(rows: Sequence[CurveLoading]) -> Figure:
    curves: dict[tuple[str, int], dict[str, list[float]]] = {}
    for row in rows:
        curves.setdefault((row.feature, row.component), {}).setdefault(row.label, []).append(row.loading)
    return component_chart({key: list(by_label.values()) for key, by_label in curves.items()})
