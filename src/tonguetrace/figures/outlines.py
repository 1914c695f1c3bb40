"""The midsagittal head as a still, a contact sheet, an animation or a mesh."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from tonguetrace.corpus.opening import OpenTake
from tonguetrace.errors import TonguetraceError
from tonguetrace.figures.plots import new_figure, plain
from tonguetrace.io.atomic import PathLike, replacing
from tonguetrace.io.labels import Interval
from tonguetrace.io.video import write_mp4
from tonguetrace.tracks import Progress, frame_times
from tonguetrace.tract import head
from tonguetrace.tract.head import pose_rows
from tonguetrace.tract.tongue import Tract, surface

MOST_LABELS = 120
_WIDTH, _OUTLINE = len(head.DRIVERS), slice(len(head.DRIVERS) + 1, None)  # in a pose's row
_FILM_RATE, _PIXELS_A_MM = 50, 4.0


def pose_at(take: OpenTake, time: float) -> np.ndarray:
    pose = pose_rows(take.tracks.at([time]), take.drawable())[0]
    if np.isnan(pose).any():
        first, last = take.tracks.time[[0, -1]]
        raise TonguetraceError(
            f"{take.name}: has no tongue at {time} s; it runs from {first:.2f} to {last:.2f} s"
        )
    return pose


def mean_poses(
    take: OpenTake, intervals: Sequence[Interval], labels: Sequence[str] = (), fraction: float = 0.5
) -> dict[str, np.ndarray]:
    """For each label, the mean pose at a fraction of its intervals, under a title that counts them."""
    own = np.array([interval.label for interval in intervals])
    labels = labels or sorted(set(own))
    if missing := [label for label in labels if label not in own]:
        raise TonguetraceError(f"{take.name}: no interval is labelled {', '.join(missing)}")
    if not 0 < len(labels) <= MOST_LABELS:
        raise TonguetraceError(
            f"{take.name}: has {len(labels)} labels; pick 1 to {MOST_LABELS} with --labels"
        )
    times = np.array([start + fraction * (end - start) for start, end, _ in intervals])
    rows = pose_rows(take.tracks.at(times), take.drawable())
    groups = {label: rows[(own == label) & np.isfinite(rows).all(axis=1)] for label in labels}
    return {
        f"{label}  (n = {len(group)})": group.mean(axis=0) for label, group in groups.items() if len(group)
    }


def _polygons(
    shapes: tuple[list[head.Shape], list[head.Shape]], pose: np.ndarray
) -> Iterator[tuple[np.ndarray, str, bool]]:
    under, over = shapes
    tongue = [] if np.isnan(pose).any() else [head.Shape("tongue", pose[_OUTLINE].reshape(-1, 2))]
    for shape in (*under, *tongue, *over):
        yield shape.at(pose), head.COLOURS[shape.fill], shape.outlined


def draw_head(axes: Axes, tract: Tract, pose: np.ndarray) -> None:
    for points, colour, outlined in _polygons(head.side_shapes(tract), pose):
        axes.fill(*points.T, facecolor=colour, edgecolor=head.COLOURS["line"], linewidth=0.7 * outlined)
    left, bottom, right, top = head.SIDE_VIEW
    axes.set(xlim=(left, right), ylim=(bottom, top), aspect="equal", xticks=[], yticks=[], frame_on=False)


def contact_sheet(tract: Tract, poses: dict[str, np.ndarray]) -> Figure:
    columns = min(len(poses), 4 if len(poses) <= 12 else 7)
    rows, side = -(-len(poses) // columns), 5 if len(poses) == 1 else 2.6
    figure = new_figure(side * columns, side * 1.02 * rows)
    for index, (title, pose) in enumerate(poses.items(), 1):
        draw_head(axes := figure.add_subplot(rows, columns, index), tract, pose)
        axes.set_title(plain(title))
    return figure


def write_animation(take: OpenTake, path: PathLike, progress: Progress | None = None) -> None:
    """The head at 50 frames a second, with the take's sound, as MP4."""
    import cv2

    tract = take.drawable()
    shapes, (left, bottom, right, top) = head.side_shapes(tract), head.SIDE_VIEW
    size = round((top - bottom) * _PIXELS_A_MM), round((right - left) * _PIXELS_A_MM), 3
    rgb = {colour: [255 * part for part in to_rgb(colour)] for colour in head.COLOURS.values()}
    blank = np.full(size, rgb[head.COLOURS["air"]], np.uint8)
    times = frame_times(take.tracks.time[-1] + 1 / take.tracks.rate, _FILM_RATE)

    def images() -> Iterator[tuple[float, np.ndarray]]:
        for time, pose in zip(times, pose_rows(take.tracks.at(times), tract), strict=True):
            image = blank.copy()
            for points, colour, outlined in _polygons(shapes, pose):
                pixels = [((points - (left, top)) * (16 * _PIXELS_A_MM, -16 * _PIXELS_A_MM)).astype(np.int32)]
                cv2.fillPoly(image, pixels, rgb[colour], cv2.LINE_8 if outlined else cv2.LINE_AA, 4)
                if outlined:
                    cv2.polylines(image, pixels, True, rgb[head.COLOURS["line"]], 1, cv2.LINE_AA, 4)
            if progress:
                progress(time / (times[-1] + 1e-9))
            yield time, image

    with replacing(path) as partial, open(partial, "wb") as file:
        write_mp4(file, images(), take.sound.read() if take.sound else None)


def write_mesh(pose: np.ndarray, path: Path) -> None:
    """The tongue's closed surface as Wavefront OBJ, in mm: x forward, y left, z up."""
    vertices, triangles = surface(pose[_OUTLINE].reshape(-1, 2), pose[_WIDTH])
    with replacing(path) as partial, open(partial, "w") as file:
        np.savetxt(file, vertices, "v %.3f %.3f %.3f", header="tonguetrace tongue surface, mm")
        np.savetxt(file, triangles + 1, "f %d %d %d")
