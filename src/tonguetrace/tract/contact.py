"""Holding the drawn tongue back where it meets the roof or the lower teeth."""

import numpy as np

from tonguetrace.tract.anatomy import APEX, CENTRE, DORSUM, FLOOR, OUTLINE, TIP
from tonguetrace.tract.roof import Roof, polar

CONTACT = 0.15  # mm that a held-back outline keeps from the roof, so that no chord cuts it
_INDEX = np.arange(len(OUTLINE))
# More mm for some points: at the root for the epiglottis, and under the apex so that a pressed tip is thick.
_ROOM = np.interp(_INDEX, [6, 9, APEX - 2, APEX + 10], [3.0, 0, 0, 3.6])
_OVER_THE_TEETH = ((12.0, -1.2), (-3.0, -2.7))  # just over their edge, the lower teeth let the tip go
_TIP_POINTS = np.arange(1, 13)  # either side of the apex
# The root is always rounded where it joins the dorsum; the rest only where it is pressed.
_ALWAYS_ROUNDED = np.interp(_INDEX, [6, 10, DORSUM - 3, DORSUM - 1], [0, 1, 1, 0])[:, None]
_ROUNDING_PASSES = 9


def held_back(free: np.ndarray, roof: Roof, jaw: np.ndarray) -> np.ndarray:
    """Frames × points × (x, z), from the same as if nothing were in the way, and the jaw's movement."""
    points = _behind_lower_teeth(free, jaw)
    excess = (CONTACT + _ROOM - roof.clearance(points)).clip(0)
    # Tissue that is pressed down takes the underside of the tip with it.
    taken_along = excess[:, APEX - _TIP_POINTS] * np.linspace(1, 0.3, len(_TIP_POINTS))
    excess[:, APEX + _TIP_POINTS] = np.maximum(excess[:, APEX + _TIP_POINTS], taken_along)
    points = pulled_in(points, excess)
    pressed = np.linalg.norm(points - free, 1, axis=2, keepdims=True) / 2
    points = _behind_lower_teeth(_rounded(points, pressed.clip(_ALWAYS_ROUNDED, 1)), jaw)
    points = pulled_in(points, (CONTACT - roof.clearance(points)).clip(0))
    # The ridge bulges, so an edge can cut it though both of its ends are clear.
    sag = (CONTACT - roof.clearance((points + np.roll(points, 1, axis=1)) / 2)).clip(0)
    return pulled_in(points, np.maximum(sag, np.roll(sag, -1, axis=1)))


def pulled_in(points: np.ndarray, distance: np.ndarray) -> np.ndarray:
    """Each point moved toward the tongue's centre."""
    return (points - (points - CENTRE) * (distance / polar(points)[1].clip(1))[..., None]).astype(np.float32)


def _behind_lower_teeth(points: np.ndarray, jaw: np.ndarray) -> np.ndarray:
    floor_x, floor_z = np.vstack([_OVER_THE_TEETH, FLOOR])[::-1].T
    front, held = slice(TIP - 4, None), points.copy()
    limit = np.interp(points[:, front, 1] - jaw[:, 1:], floor_z, floor_x) + jaw[:, :1]
    # The underside stops sooner than the apex, or the two would lie on one line.
    held[:, front, 0] = np.minimum(points[:, front, 0], limit - CONTACT - 0.3 * _ROOM[front])
    return held


def _rounded(points: np.ndarray, share: np.ndarray) -> np.ndarray:
    step = share.astype(np.float32) / 4
    for _ in range(_ROUNDING_PASSES):
        points = points + step * (np.roll(points, 1, axis=1) + np.roll(points, -1, axis=1) - 2 * points)
    return points
