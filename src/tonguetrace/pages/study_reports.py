"""The pages of `study bands` and `study curves`."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from tonguetrace.figures.plots import new_figure, plain
from tonguetrace.pages.reports import PALETTE, Report, Rows, grouped_bars
from tonguetrace.studies.bands import ACROSS, FULL
from tonguetrace.studies.wavelets import BANDS, RATE

_MOST_LABELS_SHOWN = 24


def _bars(rows: Rows, along: str, series: str, value: str, label: str) -> Figure:
    figure = new_figure(9, 3.2)
    grouped_bars(figure.subplots(), rows, along, series, value, label)
    return figure


def write_bands(result: dict[str, Any], folder: Path) -> Path:
    report = Report(folder, "bands", "How much of the tongue's movement the face recovers")
    report.say(
        f"From {', '.join(result['face'])}. Scores are on a fifth of the sentences, which no fit has seen."
    )
    report.say("Bands: " + "; ".join(f"{name} {span}" for name, span in BANDS.items()) + ".")
    for part in ("scores", "information"):
        report.data(part, result[part])
    own = [
        row | {"who": f"{row['speaker']}, {row['method']}", "where": f"{row['sensor']}, {row['method']}"}
        for row in result["scores"]
        if row["trained_on"] == "own"
    ]
    report.figure(
        "by-speaker",
        _bars(own, "band", "who", "r2", "R²"),
        "Recovered variance for each speaker, averaged over the sensors.",
    )
    report.figure(
        "by-sensor",
        _bars(own, "band", "where", "r2", "R²"),
        "Recovered variance for each sensor, averaged over the speakers.",
    )
    if across := [
        row | {"who": f"{row['speaker']}, {row['method']}"}
        for row in result["scores"]
        if row["trained_on"] == ACROSS
    ]:
        report.figure(
            "across-speakers",
            _bars(across, "band", "who", "r2", "R²"),
            "The same from the other speakers alone, each standardised on their own.",
        )
    figure, example = new_figure(9, 2.8), dict(result["example"])
    axes = figure.subplots(
        subplot_kw={"xlabel": "time (s)", "ylabel": plain(f"{example.pop('channel')} (mm)")}
    )
    for colour, (name, values) in zip(("#2c2523", *PALETTE), example.items(), strict=False):
        axes.plot(np.arange(len(values)) / RATE, values, color=colour, label=name, linewidth=1.2)
    axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    report.figure(
        "example",
        figure,
        "The first held-out frames of the first speaker, and their predictions from the full signal.",
    )
    excess = [row | {"excess": row["bits"] - row["shuffled_bits"]} for row in result["information"]]
    report.figure(
        "information",
        _bars(excess, "band", "speaker", "excess", "bits over shuffled"),
        "Mutual information, less that of shuffled takes.",
    )
    report.heading("Mutual information (Holm's correction)")
    report.table(result["information"])
    report.heading("Euclidean error of the full signal, in mm")
    report.table([row for row in result["scores"] if row["band"] == FULL])
    return report.finish(result)


def write_curves(result: dict[str, Any], folder: Path) -> Path:
    report, rows = (
        Report(folder, "curves", "The shapes of acoustic curves against those of the lips"),
        result["correlations"],
    )
    for part in ("correlations", "loadings", "prediction"):
        report.data(part, result[part])
    sure = [row for row in rows if row["p_corrected"] < 0.05]
    dropped = "".join(f" {name} is left out: it {why}." for name, why in result["dropped_features"].items())
    report.say(
        f"Cases are {result['cases']}. Of {len(rows)} first canonical correlations, {len(sure)} have p "
        "under 0.05 once corrected for their number. With few cases a high r arises by chance, so go by "
        f"the held-out r.{dropped}"
    )
    labels = list(dict.fromkeys(row["label"] for row in sorted(rows, key=lambda row: -row["cases"])))[
        :_MOST_LABELS_SHOWN
    ]
    pair = [
        row
        for row in rows
        if (row["acoustic"], row["visual"]) == ("f1 + f2", rows[0]["visual"]) and row["label"] in labels
    ]
    kinds = {"r": "fitted", "r_by_chance": "by chance", "r_held_out": "held out"}
    long = [
        {"label": row["label"], "kind": kind, "r": row[key]} for row in pair for key, kind in kinds.items()
    ]
    report.figure(
        "by-label",
        _bars(long, "label", "kind", "r", "first canonical r"),
        f"F1 and F2 against {rows[0]['visual']}.",
    )
    report.figure(
        "by-pair",
        _by_pair(rows),
        "Held-out canonical correlation for each pair of pairs, averaged over the labels.",
    )
    report.figure(
        "loadings",
        _loadings(result["loadings"], labels),
        "The first two principal components of each feature's curve, a line for each label.",
    )
    report.figure(
        "prediction",
        _bars(
            [row | {"all": "mean over labels"} for row in result["prediction"]],
            "feature",
            "all",
            "r2_held_out",
            "held-out R²",
        ),
        "Predicting each acoustic curve from the face, against the label's mean curve.",
    )
    report.heading("The twenty surest correlations, with each component's loading on its variate")
    report.table(sorted(rows, key=lambda row: (row["p_corrected"], -row["r_held_out"]))[:20])
    return report.finish(result)


def _by_pair(rows: Rows) -> Figure:
    heard, seen = (list(dict.fromkeys(row[key] for row in rows)) for key in ("acoustic", "visual"))
    means = [
        [np.mean([r["r_held_out"] for r in rows if (r["acoustic"], r["visual"]) == (a, v)]) for a in heard]
        for v in seen
    ]
    figure = new_figure(9, 1.4 + 0.32 * len(seen))
    axes = figure.subplots()
    figure.colorbar(axes.pcolormesh(means, cmap="RdBu_r", vmin=-1, vmax=1), label="held-out r")
    axes.set_xticks(np.arange(len(heard)) + 0.5, heard, rotation=30, ha="right")
    axes.set_yticks(np.arange(len(seen)) + 0.5, seen, fontsize=8)
    return figure


def _loadings(rows: Rows, labels: list[str]) -> Figure:
    lines: dict[tuple[str, int, str], list[tuple[float, float]]] = {}
    for row in rows:
        lines.setdefault((row["feature"], row["component"], row["label"]), []).append(
            (row["position"], row["loading"])
        )
    features = list(dict.fromkeys(feature for feature, _, _ in lines))
    figure = new_figure(1.35 * len(features), 3.2)
    panels = figure.subplots(2, len(features), sharex=True, sharey=True)
    for (feature, component, label), points in lines.items():
        if label in labels:
            axes = panels[component - 1, features.index(feature)]
            axes.plot(*zip(*points, strict=True), color=PALETTE[component - 1], alpha=0.45, linewidth=0.9)
            axes.set_title(f"{feature}\nPC{component}", fontsize=8)
    figure.supxlabel("share of the token", fontsize=9)
    return figure
