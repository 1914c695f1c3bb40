"""A folder with a result as JSON, as tidy CSV, and as a page with its figures, also as SVG."""

from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tonguetrace.figures.plots import plain, svg_text
from tonguetrace.io.atomic import replacing
from tonguetrace.io.table import write_json, write_rows
from tonguetrace.pages import html

Rows = Sequence[dict[str, Any]]
PALETTE = ("#b8434a", "#1668b8", "#e09a2b", "#3d8f6b", "#7d5ba6", "#8a7f79", "#52b6c9", "#c77bab")


class Report:
    """Its files are `NAME.html`, `NAME.json`, and `NAME-PART.csv` or `.svg`, all in one folder."""

    def __init__(self, folder: Path, name: str, title: str) -> None:
        self.folder, self.name, self.title = folder, name, title
        self.body = [f"<h1>{escape(title)}</h1>"]

    def say(self, text: str) -> None:
        self.body.append(f"<p>{escape(text)}</p>")

    def heading(self, text: str) -> None:
        self.body.append(f"<h2>{escape(text)}</h2>")

    def table(self, rows: Rows) -> None:
        names = list(rows[0]) if rows else []
        lines = ["".join(f"<th>{escape(name)}</th>" for name in names)]
        lines += ["".join(f"<td>{escape(cell(row.get(name, '')))}</td>" for name in names) for row in rows]
        self.body.append(f'<div class="scroll"><table><tr>{"</tr><tr>".join(lines)}</tr></table></div>')

    def figure(self, part: str, figure: Figure, caption: str) -> None:
        drawing = svg_text(figure)
        with replacing(self.folder / f"{self.name}-{part}.svg") as partial:
            partial.write_text(drawing, "utf-8")
        self.body.append(f"<figure>{drawing}<figcaption>{escape(caption)}</figcaption></figure>")

    def data(self, part: str, rows: Rows) -> None:
        write_rows(self.folder / f"{self.name}-{part}.csv", rows)

    def finish(self, result: dict[str, Any]) -> Path:
        write_json(self.folder / f"{self.name}.json", result)
        page = self.folder / f"{self.name}.html"
        html.write_page(page, html.page(self.title, f'<main class="report">{"".join(self.body)}</main>'))
        return page


def cell(value: Any) -> str:
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else f"{value:.3f}"
    return str(value)


def grouped_bars(axes: Axes, rows: Rows, along: str, series: str, value: str, label: str) -> None:
    """The mean of `value` for each place `along` the axis, with a bar for each of `series`.

    Where a bar is one row that has an interval, that is drawn too.
    """
    places, names = (list(dict.fromkeys(row[key] for row in rows)) for key in (along, series))
    width = 0.8 / len(names)
    for number, name in enumerate(names):
        for index, place in enumerate(places):
            if not (own := [row for row in rows if (row[along], row[series]) == (place, name)]):
                continue
            x = index - 0.4 + (number + 0.5) * width
            style: dict[str, Any] = {
                "color": PALETTE[number % len(PALETTE)],
                "hatch": "//" * (number // len(PALETTE)),
            }
            axes.bar(
                x,
                np.mean([row[value] for row in own]),
                width,
                label=None if index else plain(f" {name}"),
                **style,
            )
            if len(own) == 1 and f"{value}_low" in own[0]:
                axes.vlines(
                    x, own[0][f"{value}_low"], own[0][f"{value}_high"], color="#2c2523", linewidth=0.8
                )
    slanted = max(len(str(place)) for place in places) * len(places) > 45
    axes.set_xticks(
        range(len(places)),
        [plain(str(p)) for p in places],
        rotation=25 * slanted,
        ha="right" if slanted else "center",
    )
    axes.set_ylabel(label)
    axes.axhline(0, color="#2c2523", linewidth=0.6)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, fontsize=8, loc="upper left", bbox_to_anchor=(1, 1))
