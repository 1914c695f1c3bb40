"""Tracks against time, and saving any figure."""

import io
from collections.abc import Sequence
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.atomic import PathLike, replacing
from tonguetrace.tracks import BAND, Tracks

FIGURE_FORMATS = ("svg", "pdf", "png")
INK = "#b8434a"
_USUAL = ("tongue_tip_z", "tongue_body_x", "tongue_body_z", "tongue_dorsum_z", "jaw_z", "lip_aperture")


class ShownFigure(Figure):
    """Shows itself in a notebook without pyplot, which would keep every figure alive."""

    def _repr_png_(self) -> bytes:
        self.savefig(buffer := io.BytesIO(), format="png")
        return buffer.getvalue()


def new_figure(width: float, height: float) -> Figure:
    return ShownFigure((width, height), layout="constrained")


def plain(text: str) -> str:
    """Keep Matplotlib from reading a user's text as mathematics."""
    return text.replace("$", r"\$")


def plot_tracks(tracks: Tracks, channels: Sequence[str] | None = None) -> Figure:
    names = (
        [channels]
        if isinstance(channels, str)
        else channels or [n for n in _USUAL if n in tracks] or list(tracks)[:8]
    )
    figure = new_figure(9, 0.6 + 1.2 * len(names))
    panels = figure.subplots(len(names), sharex=True, squeeze=False)[:, 0]
    for axes, name, values in zip(panels, names, tracks.array(names).T, strict=True):
        if f"{name}_sd" in tracks:
            reach = BAND * tracks[f"{name}_sd"]
            axes.fill_between(tracks.time, values - reach, values + reach, color=INK, alpha=0.16, linewidth=0)
        axes.plot(tracks.time, values, color=INK, linewidth=1.2)
        axes.set_ylabel(plain(f"{name}\n{tracks.units.get(name, '')}"), fontsize=8)
        axes.spines[["top", "right"]].set_visible(False)
        axes.margins(x=0)
    panels[-1].set_xlabel("time (s)")
    return figure


def save_figure(figure: Figure, path: PathLike) -> None:
    if (kind := Path(path).suffix.lower()[1:]) not in FIGURE_FORMATS:
        raise TonguetraceError(f"{path}: end the name in one of .{', .'.join(FIGURE_FORMATS)}")
    with replacing(path) as partial:
        figure.savefig(partial, format=kind, dpi=130)


def svg_text(figure: Figure) -> str:
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(buffer := io.StringIO(), format="svg", metadata={"Date": None})
    return buffer.getvalue()[buffer.getvalue().index("<svg") :]
