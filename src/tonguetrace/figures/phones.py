"""A table of phones as vowel spaces and mean tongue shapes."""

from collections import Counter
from typing import NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse

from tonguetrace.corpus.phone_table import TONGUE_POINTS, PhoneTable
from tonguetrace.figures.plots import INK, ShownFigure, plain
from tonguetrace.tract.anatomy import PARAMETERS
from tonguetrace.tract.tongue import Tract

MOST_VOWELS, MOST_PHONES = 20, 96  # the commonest are drawn
_MOST_DOTS = 400  # in one panel, to keep a page of many speakers small
_COLOURS = [*matplotlib.colormaps["tab10"](range(10)), *matplotlib.colormaps["tab20b"](range(0, 20, 2))]
_GREY = "#8a7f79"
_SHEET_COLUMNS, _SHEET_GAP = 8, 1.25


class _Shape(NamedTuple):
    label: str
    tongue: np.ndarray  # points × (x, z) in mm


def vowel_spaces(table: PhoneTable, rows: np.ndarray) -> Figure:
    """The vowels among one speaker's rows: in formants, in the tongue body's position, and as mean shapes."""
    vowels = dict(sorted(_by_phone(table, rows[table.is_vowel[rows]], MOST_VOWELS).items()))
    # Laid out by hand, which is several times quicker.
    figure = ShownFigure((12, 3.8))
    margins = {"left": 0.06, "right": 0.99, "bottom": 0.14, "top": 0.97, "wspace": 0.24}
    formants, positions, shapes = figure.subplots(1, 3, gridspec_kw=margins)
    _scatter(formants, table, vowels, ("f2", "f1"), "F2 (Hz)", "F1 (Hz)")
    formants.invert_yaxis()
    body = ("tongue_body_x", "tongue_body_z")
    _scatter(positions, table, vowels, body, "tongue body, forward (mm)", "tongue body, up (mm)")
    tract = table.tract_of(rows)
    for colour, own in zip(_COLOURS, vowels.values(), strict=False):
        shapes.plot(
            *_mean_tongue(table, own, tract).T, color=colour, linewidth=1, marker="" if tract else "."
        )
    if tract:
        shapes.plot(*tract.roof.T, color=_GREY)
    shapes.set(aspect="equal", xlabel="forward (mm)", ylabel="up (mm)")
    # The lips are on the left, as in a vowel chart.
    for axes in (formants, positions, shapes):
        axes.invert_xaxis()
        axes.spines[["top", "right"]].set_visible(False)
    return figure


def mean_shapes(table: PhoneTable, rows: np.ndarray) -> Figure | None:
    """Each phone's mean tongue over that of all phones. The rows must share a tract, or a speaker."""
    tract, phones = table.tract_of(rows), _by_phone(table, rows, MOST_PHONES)
    usual = _mean_tongue(table, rows, tract)
    if len(usual) < 2 or not phones:
        return None
    ordered = sorted(phones.items(), key=lambda pair: (not table.is_vowel[pair[1][0]], pair[0]))
    shapes = [_Shape(f"{symbol}  ({len(own)})", _mean_tongue(table, own, tract)) for symbol, own in ordered]
    backdrop = [usual, tract.roof] if tract else [usual]
    everything = np.vstack([*backdrop, *(shape.tongue for shape in shapes)])
    corner, cell = everything.max(axis=0), _SHEET_GAP * np.ptp(everything, axis=0).clip(20)
    lines = -(-len(shapes) // _SHEET_COLUMNS)
    figure = ShownFigure((12, 12 * lines * cell[1] / (_SHEET_COLUMNS * cell[0])))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, -_SHEET_COLUMNS * cell[0]), ylim=(-lines * cell[1], 0))
    for number, (label, tongue) in enumerate(shapes):
        top_left = -cell * divmod(number, _SHEET_COLUMNS)[::-1]
        shift = top_left - corner - cell * (0.05, 0.18)
        for line in backdrop:
            axes.plot(*(line + shift).T, color=_GREY, linewidth=0.6)
        axes.plot(*(tongue + shift).T, color=INK, linewidth=1.3, marker="" if tract else ".")
        axes.annotate(plain(label), top_left - 0.05 * cell, va="top")
    axes.set_axis_off()
    return figure


def _by_phone(table: PhoneTable, rows: np.ndarray, most: int) -> dict[str, np.ndarray]:
    symbols = table.context["ipa"][rows]
    return {symbol: rows[symbols == symbol] for symbol, _ in Counter(filter(None, symbols)).most_common(most)}


def _known(table: PhoneTable, rows: np.ndarray, names: tuple[str, ...]) -> np.ndarray:
    """Rows × names halfway through each phone, without the rows that lack any."""
    if not all(name in table.middles for name in names):
        return np.zeros((0, len(names)))
    values = np.column_stack([table.middles[name][rows] for name in names])
    return values[np.isfinite(values).all(axis=1)]


def _mean_tongue(table: PhoneTable, rows: np.ndarray, tract: Tract | None) -> np.ndarray:
    """The outline in a tract, and else a line through the sensors."""
    if tract:
        parameters = _known(table, rows, PARAMETERS)
        return tract.outlines(parameters.mean(axis=0)[None])[0] if len(parameters) else np.zeros((0, 2))
    sensors = [_known(table, rows, (f"{point}_x", f"{point}_z")) for point in TONGUE_POINTS]
    return np.array([positions.mean(axis=0) for positions in sensors if len(positions)]).reshape(-1, 2)


def _scatter(
    axes: Axes, table: PhoneTable, vowels: dict[str, np.ndarray], names: tuple[str, str], across: str, up: str
) -> None:
    step = 1 + sum(map(len, vowels.values())) // _MOST_DOTS
    for colour, (symbol, rows) in zip(_COLOURS, vowels.items(), strict=False):
        if not len(points := _known(table, rows, names)):
            continue
        axes.plot(*points[::step].T, ".", color=colour, markersize=3, alpha=0.35)
        if len(points) > 2:
            variances, directions = np.linalg.eigh(np.cov(points.T))
            width, height = 2 * np.sqrt(variances.clip(0))
            angle = np.degrees(np.arctan2(directions[1, 0], directions[0, 0]))
            axes.add_patch(
                Ellipse(
                    points.mean(axis=0), width, height, angle=angle, color=colour, fill=False, linewidth=0.7
                )
            )
        axes.annotate(
            plain(symbol), points.mean(axis=0), color=colour, size=15, weight="bold", ha="center", va="center"
        )
    if not axes.lines:
        axes.text(0.5, 0.5, "not measured", color=_GREY, ha="center", transform=axes.transAxes)
        axes.set(xticks=[], yticks=[])
    axes.set(xlabel=across, ylabel=up)
