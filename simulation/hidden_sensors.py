"""Takes with their sensors' names and their axes hidden, and whether a draft has found them again."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tonguetrace import Tracks
from tonguetrace.corpus.drafting import Draft
from tonguetrace.tracks import POINTS, coordinates

_WAYS = [("forward", "back"), ("left", "right"), ("up", "down")]
_SCORED = (*POINTS, "tongue_blade")


@dataclass(frozen=True)
class Hidden:
    sensors: list[str]  # the true names, in the files' order
    axes: list[str]


def hide(takes: list[Tracks], folder: Path, rng: np.random.Generator) -> Hidden:
    """Write the takes as plain arrays, with sensors and axes shuffled, axes flipped, and the origin moved."""
    sensors = [str(point) for point in rng.permutation(takes[0].points)]
    has_y = any(np.isfinite(takes[0].channels.get(f"{point}_y", np.nan)).any() for point in sensors)
    order = rng.permutation([0, 1, 2] if has_y else [0, 2])
    flipped, origin = rng.integers(2, size=len(order)), rng.uniform(-100, 100, len(order))
    for number, tracks in enumerate(takes):
        values = tracks.array(coordinates(sensors, ["xyz"[axis] for axis in order]))
        positions = values.reshape(len(tracks), len(sensors), -1) * (1 - 2 * flipped) + origin
        np.save(folder / f"take{number}.npy", positions)
    return Hidden(sensors, [_WAYS[axis][flip] for axis, flip in zip(order, flipped, strict=True)])


def outcome(draft: Draft, hidden: Hidden) -> str:
    """To be right, it needs the axes and each sensor of the tongue, jaw and lips, but not left and right."""
    if draft.axes is None:
        return "Cannot tell"
    pairs = zip(draft.sensors, hidden.sensors, strict=True)
    names_agree = all(found == true for found, true in pairs if found in _SCORED or true in _SCORED)
    axes_agree = draft.axes.replace("right", "left") == ",".join(hidden.axes).replace("right", "left")
    return "Right" if names_agree and axes_agree else "Wrong"
