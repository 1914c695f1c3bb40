"""An ultrasound contour as a scene. It lies in the probe's frame, so there is no head around it."""

from itertools import pairwise

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.motion.contours import contour_points, contour_positions
from tonguetrace.tracks import Tracks, coordinates
from tonguetrace.tract.shapes import Drivers, Scene, Shape, View, line

_MARGIN, _LINE = 0.1, 0.008  # shares of the contours' extent


def contour_rows(tracks: Tracks) -> np.ndarray:
    """Frames × the drivers of `contour_scene`: x and z of each point, NaN where it was not seen."""
    return tracks.array(coordinates(contour_points(tracks))).astype(np.float32)


def contour_scene(tracks: Tracks) -> Scene:
    """A view that holds all of the tracks' contours. A point that was not seen breaks the line."""
    names, positions = contour_points(tracks), contour_positions(tracks).reshape(-1, 2)
    if not len(seen := positions[np.isfinite(positions).all(axis=1)]):
        raise TonguetraceError(f"{tracks.origin.source or 'tracks'}: no point of the contour was ever seen")
    extent = max(float(np.ptp(seen, axis=0).max()), 1.0)
    (left, bottom), (right, top) = seen.min(axis=0) - _MARGIN * extent, seen.max(axis=0) + _MARGIN * extent
    drivers = Drivers(coordinates(names))

    def pieces(colour: str) -> list[Shape]:
        ends = pairwise(map(drivers.point, names))
        return [Shape("contour", line(pair), stroke=colour, width=_LINE * extent) for pair in ends]

    box = float(left), float(bottom), float(right), float(top)
    unit = tracks.units.get(drivers[0], "mm")
    return Scene(drivers, View(box, pieces("tongue")), pieces("second"), unit=unit)
