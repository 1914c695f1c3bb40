"""From a file's axes to ours: x forward, y to the speaker's left, z up."""

from pathlib import Path

import numpy as np

from tonguetrace.errors import TonguetraceError

DIRECTIONS = {
    "forward": (1, 0, 0),
    "back": (-1, 0, 0),
    "left": (0, 1, 0),
    "right": (0, -1, 0),
    "up": (0, 0, 1),
    "down": (0, 0, -1),
}
OUR_AXES = {2: "forward,up", 3: "forward,left,up"}


def axis_words(axes: str) -> list[str]:
    return axes.lower().replace(" ", "").split(",")


def axis_matrix(axes: str | None, count: int, path: Path | str = "axes") -> np.ndarray:
    """File axes × our axes, for a file with `count` axes that grow as `axes` says."""
    words = axis_words(axes or OUR_AXES.get(count, ""))
    matrix = np.array([DIRECTIONS.get(word, (0, 0, 0)) for word in words], float)
    if not len(words) == np.abs(matrix).any(axis=0).sum() == count:
        raise TonguetraceError(
            f"{path}: has {count} axes, so give {count} different ones of {', '.join(DIRECTIONS)}, "
            f"not {axes!r}"
        )
    return matrix


def axes_of(matrix: np.ndarray) -> str:
    """The inverse of `axis_matrix`."""
    words = {direction: word for word, direction in DIRECTIONS.items()}
    return ",".join(words[tuple(row)] for row in matrix.astype(int).tolist())


def in_our_axes(positions: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """… × 3. An axis that the file lacks is NaN, and a NaN on one axis does not reach the others."""
    ours = np.full((*positions.shape[:-1], 3), np.nan)
    ours[..., np.abs(matrix).argmax(axis=1)] = positions * matrix.sum(axis=1)
    return ours
