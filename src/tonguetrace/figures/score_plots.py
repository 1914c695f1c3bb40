"""Plots of scores, for the pages of `evaluate` and the studies."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tonguetrace.figures.plots import new_figure, plain
from tonguetrace.tracks import Tracks

PALETTE = ("#b8434a", "#1668b8", "#e09a2b", "#3d8f6b", "#7d5ba6", "#8a7f79", "#52b6c9", "#c77bab")
DARK = "#2c2523"
_WIDTH = 10  # inches
_UPRIGHT_CHARACTERS = 70  # of labels that fit side by side
_MOST_TICKS = 30


class Bar(NamedTuple):
    """A `value` of None draws nothing, and `low` and `high` draw a whisker."""

    place: str
    series: str
    value: float | None
    low: float | None = None
    high: float | None = None


def bar_chart(panels: Mapping[str, Sequence[Bar]]) -> Figure:
    """A panel for each measure, with a group of bars at each place."""
    every = [bar for bars in panels.values() for bar in bars]
    places = list(dict.fromkeys(bar.place for bar in every))
    series = list(dict.fromkeys(bar.series for bar in every))
    figure = new_figure(_WIDTH, 0.9 + 2.1 * len(panels) + 0.1 * len(series))
    column = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
    for axes, (measure, bars) in zip(column, panels.items(), strict=True):
        _draw_bars(axes, bars, places, series)
        axes.set_ylabel(plain(measure))
    _label_places(column[-1], places)
    if len(series) > 1:
        _legend(figure, column[0], series)
    return figure


def dot_chart(values: Mapping[str, Mapping[str, float]], measure: str) -> Figure:
    """For each series, a dot for each named item. The items stand in the first series' rising order."""
    first = next(iter(values.values()))
    names = sorted(first, key=first.__getitem__)
    figure = new_figure(_WIDTH, 3.2 + 0.1 * len(values))
    axes = figure.subplots(subplot_kw={"ylabel": measure})
    for number, own in enumerate(values.values()):
        heights = [own.get(name, np.nan) for name in names]
        axes.plot(
            heights, "os^D"[number // len(PALETTE) % 4], color=_colour(number), markersize=3.5, zorder=-number
        )
    _label_places(axes, names)
    _legend(figure, axes, list(values))
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def trace_chart(measured: Tracks, estimates: Mapping[str, Tracks]) -> Figure:
    """Each measured channel against time, with the estimates over it. A point's x and z lie side by side."""
    names = list(measured)
    across = min(2, len(names))
    down = -(-len(names) // across)
    height = 0.9 + 1.4 * down
    # Fixed margins and few ticks, since laying out many panels takes longer than drawing them.
    figure = Figure((_WIDTH, height))
    margins = {"left": 0.08, "right": 0.99, "bottom": 0.5 / height, "top": 1 - 0.4 / height, "wspace": 0.22}
    panels = figure.subplots(down, across, sharex=True, squeeze=False, gridspec_kw=margins)
    for axes, name in zip(panels.flat, names, strict=False):
        axes.plot(measured.time, measured[name], color=DARK, linewidth=1.4)
        for number, tracks in enumerate(estimates.values()):
            axes.plot(tracks.time, tracks[name], color=_colour(number), linewidth=1.1)
        axes.set_ylabel(plain(f"{name}\n{measured.units.get(name, '')}"), fontsize=8)
        axes.spines[["top", "right"]].set_visible(False)
        axes.margins(x=0)
        axes.locator_params(nbins=4)
    for axes in panels[-1]:
        axes.set_xlabel("time (s)")
    _legend(figure, panels[0, 0], ["measured", *estimates])
    return figure


def correlation_grid(values: np.ndarray, rows: Sequence[str], columns: Sequence[str], label: str) -> Figure:
    figure = new_figure(_WIDTH, 1.6 + 0.32 * len(rows))
    axes = figure.subplots()
    figure.colorbar(axes.pcolormesh(values, cmap="RdBu_r", vmin=-1, vmax=1), label=label)
    axes.set_xticks(np.arange(len(columns)) + 0.5, columns, rotation=30, ha="right")
    axes.set_yticks(np.arange(len(rows)) + 0.5, rows, fontsize=8)
    return figure


def component_chart(components: Mapping[tuple[str, int], Sequence[Sequence[float]]]) -> Figure:
    """A panel for each feature and component number, with a line for each of its curves."""
    features = list(dict.fromkeys(feature for feature, _ in components))
    count = max(number for _, number in components)
    figure = new_figure(1.35 * len(features), 0.8 + 1.2 * count)
    panels = figure.subplots(count, len(features), sharex=True, sharey=True, squeeze=False)
    for (feature, number), curves in components.items():
        axes = panels[number - 1, features.index(feature)]
        for curve in curves:
            axes.plot(
                np.linspace(0, 1, len(curve)), curve, color=_colour(number - 1), alpha=0.45, linewidth=0.9
            )
        axes.set_title(f"{feature}\nPC{number}", fontsize=8)
    figure.supxlabel("share of the token", fontsize=9)
    return figure


def _colour(number: int) -> str:
    return PALETTE[number % len(PALETTE)]


def _draw_bars(axes: Axes, bars: Sequence[Bar], places: list[str], series: list[str]) -> None:
    width = 0.8 / len(series)
    for number, name in enumerate(series):
        own = [bar for bar in bars if bar.series == name]
        x = np.array([places.index(bar.place) for bar in own]) - 0.4 + (number + 0.5) * width
        values, lows, highs = (
            np.array([(bar.value, bar.low, bar.high) for bar in own], float).reshape(-1, 3).T
        )
        axes.bar(x, values, width, color=_colour(number), hatch="//" * (number // len(PALETTE)))
        axes.vlines(x, lows, highs, color=DARK, linewidth=0.8)
    axes.axhline(0, color=DARK, linewidth=0.6)
    axes.spines[["top", "right"]].set_visible(False)


def _label_places(axes: Axes, places: Sequence[str]) -> None:
    shown = range(0, len(places), 1 + (len(places) - 1) // _MOST_TICKS)
    labels = [plain(places[index]) for index in shown]
    is_crowded = len(labels) * max(map(len, labels)) > _UPRIGHT_CHARACTERS
    axes.set_xticks(shown, labels, rotation=35 if is_crowded else 0, ha="right" if is_crowded else "center")


def _legend(figure: Figure, axes: Axes, names: Sequence[str]) -> None:
    """`axes` has one line, or one set of bars, for each name."""
    labels = [plain(name) for name in names]
    columns = max(1, min(4, 120 // max(map(len, labels))))
    handles: list[Any] = [*axes.containers] or [*axes.lines]
    figure.legend(
        handles,
        labels,
        loc="outside upper center" if figure.get_layout_engine() else "upper center",
        ncols=columns,
        frameon=False,
        fontsize=8,
    )
