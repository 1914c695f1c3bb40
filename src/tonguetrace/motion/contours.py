"""A tongue contour, as traced from ultrasound: any number of points along the tongue's surface.

In `Tracks` they are the points `contour_01`, `contour_02` and so on, from the tip back to the root, with x
forward and z up in the probe's frame. Their unit is "mm", or "px" if the picture's scale is unknown.
A point that was not seen in a frame is NaN there.
"""

import numpy as np

from tonguetrace.io.readers.raw import CONTOUR_PREFIX
from tonguetrace.tracks import Tracks, coordinates


def contour_points(tracks: Tracks) -> list[str]:
    """The names of the contour's points, from the tip back; none if the tracks hold no contour."""
    numbers = {point: point.removeprefix(CONTOUR_PREFIX) for point in tracks.points}
    points = [point for point, number in numbers.items() if number != point and number.isdecimal()]
    return sorted(points, key=lambda point: int(numbers[point]))


def contour_positions(tracks: Tracks) -> np.ndarray:
    """Frames × points × (x, z)."""
    points = contour_points(tracks)
    return tracks.array(coordinates(points)).reshape(len(tracks), len(points), 2)
