"""A scene's shapes on Matplotlib axes, with its key, scale bar and the names of its parts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.path import Path
from matplotlib.text import Annotation

from tonguetrace.tract.colours import COLOURS
from tonguetrace.tract.shapes import DASHES, LINE, KeyEntry, Scene, Shape, View

INKS = COLOURS["light"]
_THINNEST = 0.7  # points: an outline in a small panel still prints


class Painting(Artist):
    """One view of a scene in `pose`. It is a single artist, so that a film can redraw it fast."""

    def __init__(self, axes: Axes, scene: Scene, view: View, pose: np.ndarray) -> None:
        super().__init__()
        self.scene, self.view, self.pose = scene, view, pose
        left, bottom, right, top = view.box
        axes.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
        axes.set_axis_off()
        axes.add_artist(self)
        self._frame = axes.bbox

    def draw(self, renderer: RendererBase) -> None:
        for shape in self.view.shapes:
            if opacity := self.scene.opacity(shape, self.pose):
                renderer.open_group(shape.name)
                self._draw_shape(renderer, shape, opacity)
                renderer.close_group(shape.name)

    def _draw_shape(self, renderer: RendererBase, shape: Shape, opacity: float) -> None:
        points, transform = shape.at(self.pose), self.get_transform().get_affine()
        if np.isnan(points).any():
            return
        scale = transform.get_matrix()[0, 0] / renderer.points_to_pixels(1.0)  # points for each unit
        scale = max(scale, _THINNEST / max(shape.width, LINE))
        pen = renderer.new_gc()
        pen.set_clip_rectangle(self._frame)
        pen.set_snap(False)
        pen.set_linewidth(shape.width * scale if shape.stroke else 0)
        if shape.stroke:
            pen.set_foreground(to_rgba(INKS[shape.stroke], opacity))
            pen.set_joinstyle("round")
            pen.set_capstyle("round")
            pen.set_dashes(0, [length * scale for length in DASHES] if shape.dashed else None)
        path = Path(np.vstack([points, points[:1]]), closed=True) if shape.closed else Path(points)
        renderer.draw_path(pen, path, transform, to_rgba(INKS[shape.fill], opacity) if shape.fill else None)
        pen.restore()


def add_names(axes: Axes, scene: Scene, pose: np.ndarray, size: float) -> list[Annotation]:
    leader = {"arrowstyle": "-", "color": INKS["text"], "linewidth": size / 18, "shrinkA": 0, "shrinkB": 0}
    style: dict[str, Any] = {"fontsize": size, "color": INKS["text"], "va": "center", "arrowprops": leader}
    return [
        axes.annotate(name.text, name.anchor.at(pose)[0], name.at, ha=name.align, **style)
        for name in scene.names
    ]


def add_scale_bar(axes: Axes, scene: Scene, size: float) -> list[Artist]:
    """In the bottom right corner, of the power of ten nearest to a tenth of the view."""
    left, bottom, right, _ = scene.side.box
    length, inset = 10 ** round(np.log10((right - left) / 10)), (right - left) / 18
    end, height = right - 2 * inset, bottom + inset
    pen: dict[str, Any] = {"color": INKS["text"], "linewidth": size / 6, "solid_capstyle": "butt"}
    text = f"{length:g} {scene.unit}"
    return [
        *axes.plot([end - length, end], [height, height], **pen),
        axes.text(end - length / 2, height + inset / 5, text, ha="center", va="bottom", fontsize=size),
    ]


def key_handles(scene: Scene, poses: np.ndarray) -> Sequence[Artist]:
    """A legend's entries for the marks that these poses show."""

    def shown(entry: KeyEntry) -> bool:
        return not entry.shown_by or bool(poses[:, scene.drivers.index(entry.shown_by)].max() > 0.1)

    def handle(entry: KeyEntry) -> Artist:
        ink = INKS[entry.colour]
        if entry.colour == "band":
            return Patch(facecolor=to_rgba(ink, 0.16), label=entry.text)
        if entry.colour == "closure":
            return Line2D([], [], color=ink, ls="none", marker="o", mfc="none", mew=1.5, label=entry.text)
        return Line2D([], [], color=ink, linestyle="--" if entry.dashed else "-", label=entry.text)

    return [handle(entry) for entry in scene.key if shown(entry)]
