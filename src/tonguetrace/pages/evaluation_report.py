"""The page of `evaluate`."""

from pathlib import Path
from typing import Any

from tonguetrace.figures.plots import new_figure
from tonguetrace.pages.reports import Report, Rows, grouped_bars

_BREAKDOWNS = {
    "by_channel": "channel",
    "by_parameter": "tongue parameter",
    "by_manner": "manner of articulation",
    "by_speaker": "speaker",
}


def summary_rows(result: dict[str, Any]) -> Rows:
    def figure(scores: dict[str, float], name: str) -> str:
        return (
            f"{scores[name]:.3f} ({scores[f'{name}_low']:.2f} to {scores[f'{name}_high']:.2f})"
            if scores
            else ""
        )

    return [
        {
            "method": method["name"],
            "tongue r": figure(method["tongue"], "r"),
            "RMSE, mm": figure(method["tongue"], "rmse"),
            "R²": figure(method["tongue"], "r2"),
            "outline, mm": figure(method["outline"], "rmse"),
        }
        for method in result["methods"]
    ]


def write_evaluation(result: dict[str, Any], folder: Path, name: str = "evaluation") -> Path:
    report = Report(folder, name, "Estimated against measured motion")
    split = f" Split by {result['split']}, in {result['folds']} folds." if "split" in result else ""
    report.say(
        f"{result['takes']} takes of {', '.join(result['speakers'])}.{split} "
        f"Positions are {result['positions']}. "
        f"Scores are over each speaker's frames, and then averaged. Brackets and whiskers are 95% bootstrap "
        f"intervals over takes. Phones are {result['phones']}."
    )
    report.table(summary_rows(result))
    tidy = []
    for key, what in _BREAKDOWNS.items():
        rows = [
            {"method": m["name"], "by": what, "part": part} | scores
            for m in result["methods"]
            for part, scores in m[key].items()
        ]
        if rows:
            figure = new_figure(11, 5.5)
            for axes, measure, label in zip(
                figure.subplots(2), ("r", "rmse"), ("r", "RMSE (mm)"), strict=True
            ):
                grouped_bars(axes, rows, "part", "method", measure, label)
            report.heading(f"By {what}")
            report.figure(key.replace("_", "-"), figure, f"Correlation and error by {what}.")
        tidy += rows
    report.data("scores", tidy)
    report.heading("Fricatives' place of articulation")
    report.say(
        "The share of a place's frames whose estimated tongue is nearest to that place's measured mean."
    )
    report.table(
        [
            {"method": m["name"]}
            | {
                f"{place} ({found['frames']} frames)": found["right"]
                for place, found in m["fricative_place"].items()
            }
            for m in result["methods"]
        ]
    )
    return report.finish(result)
