"""Tracks against time, and saving any figure."""

import io
from collections.abc import Sequence
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tonguetrace.io.labels import Interval
from tonguetrace.io.paths import PathLike
from tonguetrace.io.writing import claim, replacing
from tonguetrace.motion.contours import contour_points
from tonguetrace.motion.derived import derive_channels
from tonguetrace.tracks import BAND, Tracks

FIGURE_SUFFIXES = (".svg", ".pdf", ".png")
INK = "#b8434a"
_USUAL = ("tongue_tip_z", "tongue_body_x", "tongue_body_z", "tongue_dorsum_z", "jaw_z", "lip_aperture")
_SOURCES = {"sound": "sound", "face": "the face", "both": "sound and face"}
_MOST_LABELS = 45  # that can be read across a plot
_DOTS_AN_INCH = 150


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


def caption(tracks: Tracks) -> str:
    """Whether the tracks are estimated or measured, which every figure of them says."""
    if source := tracks.origin.estimated_from:
        return f"Tongue estimated from {_SOURCES[source]}"
    return "Tongue measured by ultrasound" if contour_points(tracks) else "Motion measured by sensors"


def plot_tracks(
    tracks: Tracks,
    channels: Sequence[str] | None = None,
    *,
    stretch: tuple[float, float] | None = None,
    labels: Sequence[Interval] = (),
) -> Figure:
    """A panel for each channel, with its 90% band. Velocities and the like are derived when asked for."""
    names = [channels] if isinstance(channels, str) else list(channels or ())
    names = names or [name for name in _USUAL if name in tracks] or list(tracks)[:8]
    if not set(names) <= set(tracks) and tracks.points:
        tracks = derive_channels(tracks)
    if stretch:
        tracks = tracks.frames((tracks.time >= stretch[0]) & (tracks.time <= stretch[1]))
    figure = new_figure(9, 0.9 + 1.2 * len(names))
    panels = list(figure.subplots(len(names), sharex=True, squeeze=False)[:, 0])
    for axes, name, values in zip(panels, names, tracks.array(names).T, strict=True):
        if f"{name}_sd" in tracks:
            reach = BAND * tracks[f"{name}_sd"]
            axes.fill_between(tracks.time, values - reach, values + reach, color=INK, alpha=0.16, linewidth=0)
        axes.plot(tracks.time, values, color=INK, linewidth=1.2)
        axes.set_ylabel(plain(f"{name}\n{tracks.units.get(name, '')}"), fontsize=8)
        axes.spines[["top", "right"]].set_visible(False)
        axes.margins(x=0)
    panels[-1].set(xlabel="time (s)", xlim=stretch)
    _mark_labels(panels, labels)
    if tracks.origin.is_estimate or tracks.points:
        figure.suptitle(caption(tracks), x=0.99, ha="right", fontsize=9)
    return figure


def _mark_labels(panels: Sequence[Axes], labels: Sequence[Interval]) -> None:
    first, last = panels[0].get_xlim()
    shown = [own for own in labels if own.label and own.end >= first and own.start <= last]
    if not 0 < len(shown) <= _MOST_LABELS:
        return
    edges = [time for own in shown for time in (own.start, own.end)]
    for axes in panels:
        axes.vlines(edges, 0, 1, transform=axes.get_xaxis_transform(), color="0.88", linewidth=0.6, zorder=0)
    top = panels[0].secondary_xaxis("top")
    middles = [(max(own.start, first) + min(own.end, last)) / 2 for own in shown]
    top.set_xticks(middles, [plain(own.label) for own in shown], fontsize=8)
    top.tick_params(length=0)
    top.spines["top"].set_visible(False)
    panels[0].set_xlim(first, last)


def save_figure(figure: Figure, path: PathLike) -> None:
    with replacing(claim(path, suffixes=FIGURE_SUFFIXES)) as partial:
        figure.savefig(partial, format=Path(path).suffix.lower()[1:], dpi=_DOTS_AN_INCH)


def svg_text(figure: Figure) -> str:
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(buffer := io.StringIO(), format="svg", metadata={"Date": None})
    return buffer.getvalue()[buffer.getvalue().index("<svg") :]
