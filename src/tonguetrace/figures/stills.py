"""The head at some moments as a sheet of panels, contours on shared axes, and the tongue as a mesh."""

import math
from collections.abc import Mapping

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tonguetrace.figures.moments import mean_frame
from tonguetrace.figures.painting import INKS, Painting, add_names, add_scale_bar, key_handles
from tonguetrace.figures.plots import caption, new_figure, plain
from tonguetrace.io.paths import PathLike
from tonguetrace.io.writing import replacing
from tonguetrace.motion.contours import contour_points, contour_positions
from tonguetrace.tracks import Tracks
from tonguetrace.tract.curves import left_normals
from tonguetrace.tract.pose import pose_rows, sensor_points
from tonguetrace.tract.scene import scene_of
from tonguetrace.tract.solids import tongue_mesh
from tonguetrace.tract.tongue import Tract

_TITLE, _FOOTER = 0.45, 0.75  # inches
_LEAST_SEEN = 0.5  # of a label's contours must have a point, or their mean would jump there


def contact_sheet(tract: Tract, groups: Mapping[str, Tracks], *, names: bool = False) -> Figure:
    """A panel for the mean of each group of frames, under its title."""
    scene, means = scene_of(tract), [mean_frame(group) for group in groups.values()]
    poses = np.vstack([pose_rows(mean, tract) for mean in means])
    columns, side = _sheet_layout(len(means), names)
    rows = math.ceil(len(means) / columns)
    figure = new_figure(side * columns, (side + _TITLE) * rows + _FOOTER)
    for index, (title, mean, pose) in enumerate(zip(groups, means, poses, strict=True), 1):
        Painting(axes := figure.add_subplot(rows, columns, index), scene, scene.side, pose)
        axes.set_title(plain(title), color=INKS["text"], fontsize=13)
        add_scale_bar(axes, scene, 8)
        if not mean.origin.is_estimate:
            axes.plot(*sensor_points(mean, tract)[0].T, "o", color=INKS["sensor"], ms=side, label="sensor")
        if names:
            add_names(axes, scene, pose, 1.7 * side)
    handles = [*key_handles(scene, poses), *axes.get_legend_handles_labels()[0]]
    across = len(handles) if side * columns > 8 else 3
    figure.legend(
        handles=handles, title=caption(means[0]), loc="outside lower center", ncols=across, frameon=False
    )
    return figure


def _sheet_layout(panels: int, names: bool) -> tuple[int, float]:
    """How many columns keep the sheet about square, and a panel's side in inches. Names need room."""
    if panels == 1:
        return 1, 5.5
    side = 4.2 if names else 2.9
    if panels <= 12:
        return min(panels, 4), side
    return (5 if panels <= 20 else 7), side


def contour_plot(groups: Mapping[str, Tracks]) -> Figure:
    """The mean contour of each group of frames, with a band of one standard deviation across it."""
    figure = new_figure(8, 5)
    axes, first = figure.add_subplot(), next(iter(groups.values()))
    colours = colormaps["tab10" if len(groups) <= 10 else "tab20"]
    for index, (title, group) in enumerate(groups.items()):
        _draw_mean_contour(axes, contour_positions(group), plain(title), colours(index % colours.N))
    unit = first.units.get(f"{contour_points(first)[0]}_x", "mm")
    axes.set(xlabel=f"x, forward ({unit})", ylabel=f"z, up ({unit})")
    axes.set_aspect("equal", adjustable="datalim")
    axes.spines[["top", "right"]].set_visible(False)
    has_band = any(len(group) > 1 for group in groups.values())
    axes.set_title(caption(first) + ("; bands are ± 1 SD" if has_band else ""), loc="left", fontsize=10)
    figure.legend(handles=axes.lines, loc="outside right upper", frameon=False, ncols=1 + len(groups) // 22)
    return figure


def write_mesh(tract: Tract, frame: Tracks, path: PathLike) -> None:
    """The tongue's closed surface as Wavefront OBJ, in mm: x forward, y left, z up."""
    shape, triangles = tongue_mesh()
    header = f"tonguetrace tongue surface, mm. {caption(frame)}"
    with replacing(path) as partial, open(partial, "w") as file:
        np.savetxt(file, shape.at(pose_rows(frame, tract)[0]), "v %.3f %.3f %.3f", header=header)
        np.savetxt(file, triangles + 1, "f %d %d %d")


def _draw_mean_contour(axes: Axes, contours: np.ndarray, title: str, colour: tuple[float, ...]) -> None:
    kept = np.isfinite(contours).all(axis=2).mean(axis=0) >= _LEAST_SEEN
    mean = np.full(contours.shape[1:], np.nan)
    mean[kept] = np.nanmean(contours[:, kept], axis=0)
    axes.plot(*mean.T, color=colour, linewidth=2, label=title)
    if len(contours) > 1 and kept.sum() > 1:
        normals = left_normals(mean[kept])
        across = ((contours[:, kept] - mean[kept]) * normals).sum(axis=2)
        reach = np.nanstd(across, axis=0)[:, None] * normals
        band = np.vstack([mean[kept] + reach, (mean[kept] - reach)[::-1]])
        axes.fill(*band.T, color=colour, alpha=0.16, linewidth=0)
