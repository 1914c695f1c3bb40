"""The pictures of a film. Only what has changed since the last one is drawn again."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.text import Annotation, Text
from matplotlib.transforms import Bbox, IdentityTransform

from tonguetrace.figures.painting import INKS, Painting, add_names, add_scale_bar, key_handles
from tonguetrace.figures.plots import plain
from tonguetrace.tract.shapes import Scene

_INCHES = (16, 9)
_LEFT, _MIDDLE = 0.56, 0.77  # of the column of text, as shares of the width
_TEXT: dict[str, Any] = {"ha": "center", "va": "center", "color": INKS["text"]}
_TIERS = [(0.5, 30), (0.37, 58)]  # the height and the font size of each label
_TIME = (0.24, 20)
_GAP = 2.0  # points between a name and its line
_LINE_SPACING = 1.7  # font sizes that a line of text may fill, with its accents


class Slide:
    """The head on the left; on the right the lips, the labels of `tiers` tiers, the time and the key.

    The key has the marks that some of `poses` show.
    """

    def __init__(
        self, scene: Scene, poses: np.ndarray, lines: int, caption: str, tiers: int, *, names: bool
    ) -> None:
        self._scene, figure = scene, Figure(_INCHES, dpi=lines / _INCHES[1], facecolor=INKS["air"])
        self._canvas = FigureCanvasAgg(figure)
        side = figure.add_axes((0, 0, _LEFT, 1), anchor="W")
        views = [(side, scene.side)]
        if scene.front.shapes:
            views.append((figure.add_axes((0.61, 0.6, 0.32, 0.35)), scene.front))
        paintings = [Painting(axes, scene, view, poses[0]) for axes, view in views]
        annotations = add_names(side, scene, poses[0], 14) if names else []
        add_scale_bar(side, scene, 15)
        _add_key(figure, scene, poses, caption)
        for artist in (*paintings, *annotations):
            artist.set_animated(True)
        self._canvas.draw()

        self._renderer = self._canvas.get_renderer()
        self._names = [_Name(annotation, self._renderer) for annotation in annotations]
        self._painters = [painting.painter(self._renderer) for painting in paintings]
        # Names may reach beyond the head.
        changing = [_region(figure, 0, 0, _LEFT, 1), *(axes.bbox.padded(1) for axes, _ in views[1:])]
        self._backgrounds = [self._canvas.copy_from_bbox(region) for region in changing]
        self._labels = [_Line(self._canvas, *place) for place in _TIERS[len(_TIERS) - tiers :]]
        self._time = _Line(self._canvas, *_TIME, family="monospace")

    def image(self, time: float, pose: np.ndarray, labels: Iterable[str]) -> np.ndarray:
        """RGBA. The next call paints over it."""
        for background in self._backgrounds:
            self._canvas.restore_region(background)
        for painter in self._painters:
            painter.paint(pose)
        for name, part in zip(self._names, self._scene.names, strict=False):
            name.draw(part.anchor.at(pose)[0])
        for line, label in zip(self._labels, labels, strict=True):
            line.show(plain(label))
        self._time.show(f"{time:.2f} s")
        return np.asarray(self._canvas.buffer_rgba())


class _Name:
    """An annotation whose text is kept as pixels, since Matplotlib takes 2 ms to lay one out."""

    def __init__(self, annotation: Annotation, renderer: RendererAgg) -> None:
        assert annotation.axes is not None and annotation.arrow_patch is not None
        self._renderer, self._to_pixels = renderer, annotation.axes.transData
        self._pen = renderer.new_gc()
        self._pen.set_foreground(INKS["text"])
        self._pen.set_linewidth(annotation.arrow_patch.get_linewidth())
        self._pen.set_snap(False)
        annotation.update_positions(renderer)
        self._box = Text.get_window_extent(annotation, renderer).padded(renderer.points_to_pixels(_GAP))
        blank = RendererAgg(renderer.width, renderer.height, renderer.dpi)
        Text.draw(annotation, blank)
        (self._left, self._bottom), (right, top) = self._box.get_points().clip(0).astype(int).tolist()
        self._pixels = np.asarray(blank.buffer_rgba())[::-1][self._bottom : top, self._left : right].copy()

    def draw(self, anchor: np.ndarray) -> None:
        """With a line from the edge of the text to `anchor`, in the scene's units."""
        middle, end = self._box.get_points().mean(axis=0), self._to_pixels.transform(anchor)
        half_boxes = max(np.abs(2 * (end - middle) / self._box.size).max(), 1)
        leader = Path([middle + (end - middle) / half_boxes, end])
        self._renderer.draw_path(self._pen, leader, IdentityTransform())
        self._renderer.draw_image(self._pen, self._left, self._bottom, self._pixels)


class _Line:
    """A line of the column of text."""

    def __init__(self, canvas: FigureCanvasAgg, height: float, size: float, **font: Any) -> None:
        self._canvas, half = canvas, _LINE_SPACING * size / 72 / _INCHES[1] / 2
        region = _region(canvas.figure, _LEFT, height - half, 1, height + half)
        self._background = canvas.copy_from_bbox(region.padded(1))
        self._text = canvas.figure.text(_MIDDLE, height, "", fontsize=size, **font, **_TEXT)
        self._text.set(clip_box=region, clip_on=True)

    def show(self, text: str) -> None:
        if text != self._text.get_text():
            self._text.set_text(text)
            self._canvas.restore_region(self._background)
            self._text.draw(self._canvas.get_renderer())


def _region(figure: Figure, *extents: float) -> Bbox:
    """In pixels, from the left, bottom, right and top as shares of the figure."""
    return Bbox.from_extents(*extents).transformed(figure.transFigure)


def _add_key(figure: Figure, scene: Scene, poses: np.ndarray, caption: str) -> None:
    figure.text(_MIDDLE, 0.05, caption, fontsize=15, wrap=True, **_TEXT)
    if handles := key_handles(scene, poses):
        place: dict[str, Any] = {"loc": "center", "bbox_to_anchor": (_MIDDLE, 0.14), "ncols": 3}
        figure.legend(handles=handles, fontsize=15, markerscale=2, frameon=False, **place)
