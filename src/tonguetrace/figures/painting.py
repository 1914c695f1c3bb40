"""A scene's shapes on Matplotlib axes, with its key, scale bar and the names of its parts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.colors import to_rgb, to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.path import Path
from matplotlib.text import Annotation
from matplotlib.transforms import Affine2D, Bbox, Transform

from tonguetrace.tract.colours import COLOURS
from tonguetrace.tract.shapes import DASHES, LINE, KeyEntry, Scene, Shape, View

INKS = COLOURS["light"]
_RGB = {name: to_rgb(ink) for name, ink in INKS.items()}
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
        self.painter(renderer).paint(self.pose)

    def painter(self, renderer: RendererBase) -> "Painter":
        """For the place and size that it now has."""
        transform = Affine2D(self.get_transform().get_affine().get_matrix())
        return Painter(renderer, self.scene, self.view.shapes, transform, self._frame.frozen())


class Painter:
    """Paints shapes in one pose after another, with paths and pens that it makes once."""

    def __init__(
        self, renderer: RendererBase, scene: Scene, shapes: Sequence[Shape], transform: Transform, frame: Bbox
    ) -> None:
        self._renderer, self._scene, self._transform, self._frame = renderer, scene, transform, frame
        self._parts = [(shape, _outline(shape), self._pen(shape)) for shape in shapes]

    def paint(self, pose: np.ndarray) -> None:
        has_gaps = np.isnan(pose).any()
        for shape, outline, pen in self._parts:
            if not (opacity := self._scene.opacity(shape, pose)):
                continue
            points = shape.at(pose)
            if has_gaps and np.isnan(points).any():
                continue
            np.asarray(outline.vertices)[: len(points)] = points
            if shape.stroke:
                pen.set_foreground((*_RGB[shape.stroke], opacity), isRGBA=True)
            fill = (*_RGB[shape.fill], opacity) if shape.fill else None
            self._renderer.open_group(shape.name)
            self._renderer.draw_path(pen, outline, self._transform, fill)
            self._renderer.close_group(shape.name)

    def _pen(self, shape: Shape) -> GraphicsContextBase:
        scale = self._transform.get_matrix()[0, 0] / self._renderer.points_to_pixels(1.0)  # points a unit
        scale = max(scale, _THINNEST / max(shape.width, LINE))
        pen = GraphicsContextBase()
        pen.set_clip_rectangle(self._frame)
        pen.set_snap(False)
        pen.set_linewidth(shape.width * scale if shape.stroke else 0)
        pen.set_joinstyle("round")
        pen.set_capstyle("round")
        pen.set_dashes(0, [length * scale for length in DASHES] if shape.dashed else None)
        return pen


def _outline(shape: Shape) -> Path:
    """At rest. A closed path has one more vertex, whose place does not count."""
    points = shape.points[0].astype(float)
    return Path(np.vstack([points, points[:1]]), closed=True) if shape.closed else Path(points)


def add_names(axes: Axes, scene: Scene, pose: np.ndarray, size: float) -> list[Annotation]:
    leader = {"arrowstyle": "-", "color": INKS["text"], "linewidth": size / 18, "shrinkA": 0, "shrinkB": 0}
    style: dict[str, Any] = {"fontsize": size, "color": INKS["text"], "va": "center", "arrowprops": leader}
    return [
        axes.annotate(name.text, name.anchor.at(pose)[0], name.at, ha=name.align, **style)
        for name in scene.names
    ]


def add_scale_bar(axes: Axes, scene: Scene, size: float) -> None:
    """In the bottom right corner, of the power of ten nearest to a tenth of the view."""
    left, bottom, right, _ = scene.side.box
    length, inset = 10 ** round(np.log10((right - left) / 10)), (right - left) / 18
    end, height = right - 2 * inset, bottom + inset
    pen: dict[str, Any] = {"color": INKS["text"], "linewidth": size / 6, "solid_capstyle": "butt"}
    text = f"{length:g} {scene.unit}"
    axes.plot([end - length, end], [height, height], **pen)
    axes.text(end - length / 2, height + inset / 5, text, ha="center", va="bottom", fontsize=size)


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
