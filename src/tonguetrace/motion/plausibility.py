"""Whether positions could be those of a mouth."""

import numpy as np

from tonguetrace.tracks import Tracks, coordinates

# For the diagonal of the box around all sensors' usual positions, in mm.
_SMALLEST, _LARGEST = 12.0, 450.0
_LARGEST_MOUTH = 150.0
_MOUTH = ("tongue_", "jaw", "upper_lip", "lower_lip")


def implausible_range(tracks: Tracks) -> str | None:
    """Why these cannot be millimetres of a mouth or face, or None if they can."""
    live = [point for point in tracks.points if np.isfinite(tracks[f"{point}_z"]).any()]
    in_mouth = [point for point in live if point.startswith(_MOUTH)]
    points, largest = (in_mouth, _LARGEST_MOUTH) if len(in_mouth) > 2 else (live, _LARGEST)
    if len(points) < 2:
        return None
    usual = np.array([np.nanmedian(tracks.array(coordinates([point])), axis=0) for point in points])
    span = float(np.linalg.norm(np.ptp(usual, axis=0)))
    if (_SMALLEST if len(points) > 2 else _SMALLEST / 3) <= span <= largest:
        return None
    return f"the sensors span {span:.3g} mm, which no mouth does; are the units right?"
