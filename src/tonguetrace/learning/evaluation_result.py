"""What `evaluate` returns."""

from dataclasses import dataclass, field
from pathlib import Path

from tonguetrace.learning.breakdown import MethodScores
from tonguetrace.tracks import Tracks


@dataclass(frozen=True)
class Evaluation:
    """What `evaluate` found. `methods` has the model or each method, and then the baselines."""

    methods: list[MethodScores]
    speakers: list[str]
    takes: int
    unit: str
    positions: str  # "absolute", or "less each take's mean"
    frames: str  # "all", or "without pauses"
    phones: str  # where they are from
    measured: dict[str, Tracks] = field(repr=False)  # by take, as they were scored
    model: str | None = None  # the name of a finished model
    left_out: list[str] = field(default_factory=list)  # takes that it learned from
    not_estimated: list[str] = field(default_factory=list)  # channels that were measured, and that it lacks
    split: str | None = None  # of a cross-validation
    folds: int | None = None
    source: Path | None = field(default=None, repr=False)  # the corpus

    def __str__(self) -> str:
        rows = self.summary()
        lines = [list(rows[0]), *(list(row.values()) for row in rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)

    def summary(self) -> list[dict[str, str]]:
        """The tongue's scores as text, a row for each method and baseline."""
        rows = []
        for method in self.methods:
            tongue, outline = method.tongue, method.outline
            row = {
                "method": method.name,
                "tongue r": _text(tongue.r, tongue.r_low, tongue.r_high),
                f"RMSE, {self.unit}": _text(tongue.rmse, tongue.rmse_low, tongue.rmse_high),
                "R²": _text(tongue.r2, tongue.r2_low, tongue.r2_high),
            }
            if outline:
                row["outline, mm"] = _text(outline.rmse, outline.rmse_low, outline.rmse_high)
            rows.append(row)
        return rows


def _text(value: float | None, low: float | None, high: float | None) -> str:
    if value is None:
        return ""
    return f"{value:z.3f}" if low is None or high is None else f"{value:z.3f} ({low:z.2f} to {high:z.2f})"
