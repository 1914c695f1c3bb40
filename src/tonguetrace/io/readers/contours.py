"""What the readers of tongue contours share."""

from collections.abc import Sequence

import numpy as np

from tonguetrace.io.axes import axis_words
from tonguetrace.io.readers.raw import contour_names


def with_contour_first(
    positions: np.ndarray, names: Sequence[str], contour: Sequence[int], axes: str
) -> tuple[np.ndarray, list[str]]:
    """The points `contour`, from the tip back and under our names, and then the others."""
    grows_back = axis_words(axes)[0] == "back"
    ends_in_front = runs_along_x(positions[:, contour]) != grows_back
    from_tip = list(reversed(contour) if ends_in_front else contour)
    others = [point for point in range(len(names)) if point not in contour]
    return positions[:, from_tip + others], [*contour_names(len(contour)), *(names[i] for i in others)]


def runs_along_x(contour: np.ndarray) -> bool:
    """Whether, of frames × points × axes, the later points lie further along the first axis."""
    return bool(np.nansum(np.diff(contour[:, :, 0], axis=1)) > 0)
