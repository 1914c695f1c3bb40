"""The reference vocal tract, in mm, with its origin at the upper incisors and the bite plane level.

The shapes are our own drawing of an adult's proportions. How the tongue's points move together is
a summary of 43,260 postures of one speaker in the X-Ray Microbeam database (Westbury 1994): the
regression on the jaw, and then the four principal components of what is left.
"""

from typing import NamedTuple

import numpy as np

PARAMETERS = ("jaw_height", "dorsum_raise", "body_raise", "tip_raise", "tip_advance")
# In mm from rest. Each tongue parameter is its own point's movement, less what the jaw carries.
LOWEST = np.array([-14.0, -12.0, -13.0, -12.0, -16.0])
HIGHEST = np.array([6.0, 12.0, 14.0, 18.0, 15.0])
SPREAD = np.array([2.8, 4.1, 4.7, 5.4, 5.0])
REST_WIDTH, NARROWEST, WIDEST = 42.0, 32.0, 54.0

REST = {
    "tongue_tip": (-15.5, 1.5),
    "tongue_body": (-33.0, 7.5),
    "tongue_dorsum": (-50.0, 8.0),
    "jaw": (-3.0, -14.0),
    "upper_lip": (13.0, 7.0),
    "lower_lip": (10.5, -16.0),
}
# The height between the two lip points at which the lips meet.
CLOSED_LIPS = 16.0

# Parameters × four pellets from tip to dorsum × (x, z).
_PELLETS = np.array(
    [
        [[0.80, 1.25], [0.76, 1.07], [0.70, 0.78], [0.43, 0.43]],
        [[0.00, 0.00], [0.18, -0.18], [0.36, 0.26], [0.17, 1.00]],
        [[0.00, 0.00], [0.21, 1.01], [0.24, 0.99], [0.22, 0.00]],
        [[0.00, 1.00], [-0.04, 0.11], [-0.01, -0.17], [0.06, 0.00]],
        [[1.00, 0.00], [0.92, -0.02], [0.89, 0.03], [0.81, 0.00]],
    ]
)
JAW_MOVEMENT = np.array([0.1, 1.0])


def _control_points() -> tuple[np.ndarray, np.ndarray]:
    """The outline's corners at rest, and how each parameter moves them."""
    tip, blade, body, dorsum = _PELLETS.transpose(1, 0, 2)
    jaw = np.outer([1, 0, 0, 0, 0], JAW_MOVEMENT)
    # No pellet sits on the root. It moves forward as the body rises, since the tongue is no sponge.
    root = np.column_stack([0.7 * dorsum[:, 0] + 0.4 * body[:, 1], 0.25 * dorsum[:, 1]])
    apex = tip + np.outer(tip[:, 1] - blade[:, 1], [0.0, 0.4])
    corners = [
        ((-65.0, -48.0), 0.25 * root),
        ((-69.5, -36.0), 0.7 * root),
        ((-71.5, -22.0), root),
        ((-69.0, -9.0), 0.4 * dorsum + 0.6 * root),
        ((-61.0, 2.0), 0.8 * dorsum + 0.2 * root),
        (REST["tongue_dorsum"], dorsum),
        ((-39.5, 8.8), 0.85 * body + 0.15 * dorsum),
        ((-26.5, 5.8), 0.95 * blade + 0.05 * body),
        (REST["tongue_tip"], tip),
        ((-9.3, -1.5), 0.25 * tip + 0.75 * apex),
        ((-7.2, -4.8), apex),
        ((-9.8, -8.4), 0.25 * tip + 0.75 * apex),
        ((-16.0, -13.0), 0.9 * tip + 0.1 * jaw),
        ((-20.0, -19.0), tip * [0.7, 0.62] + 0.38 * jaw),
        ((-19.0, -28.0), tip * [0.3, 0.25] + 0.75 * jaw),
        ((-15.0, -39.0), jaw),
        ((-32.0, -47.0), 0.6 * jaw),
        ((-54.0, -52.0), 0.2 * jaw),
    ]
    return np.array([c[0] for c in corners]), np.stack([c[1] for c in corners], axis=1)


def spline(corners: np.ndarray, steps: int, *, closed: bool = False) -> np.ndarray:
    """A Catmull-Rom curve through points on the second-last axis, `steps` points to a span."""
    count = corners.shape[-2]
    position = np.arange(count * steps if closed else (count - 1) * steps + 1) / steps
    t = position % 1
    weights = np.zeros((len(position), count))
    basis = (-t * (1 - t) ** 2, 2 - 5 * t**2 + 3 * t**3, t + 4 * t**2 - 3 * t**3, t**3 - t**2)
    for offset, weight in enumerate(basis, -1):
        index = position.astype(int) + offset
        index = index % count if closed else index.clip(0, count - 1)
        np.add.at(weights, (np.arange(len(position)), index), weight / 2)
    return weights @ corners


_STEPS = 4
OUTLINE, MODES = (spline(part, _STEPS, closed=True) for part in _control_points())
# Indices into the outline, which runs from the root over the top to the apex, and back underneath.
ROOT, TIP, APEX = 1 * _STEPS, 8 * _STEPS, 10 * _STEPS
TIP_REGION = slice(TIP - 1, APEX + 1)

# What the tongue can touch: upper teeth, ridge, hard palate, raised velum and the pharynx's wall.
ROOF = spline(
    np.array(
        [
            (0.0, 0.0),
            (-3.0, 2.2),
            (-6.5, 3.3),
            (-10.5, 4.3),
            (-14.0, 6.6),
            (-18.0, 10.3),
            (-23.5, 13.8),
            (-30.0, 16.3),
            (-38.0, 17.3),
            (-46.5, 16.2),
            (-55.0, 13.2),
            (-63.0, 10.0),
            (-70.5, 5.0),
            (-77.0, -2.5),
            (-81.0, -12.0),
            (-82.0, -24.0),
            (-81.5, -38.0),
            (-80.0, -54.0),
        ]
    ),
    4,
)
HARD_PALATE_END, VELUM_END = 9 * 4, 13 * 4  # indices into the roof
# Every ray from here meets the roof once, so the roof is a radius for each angle.
CENTRE = np.array([-42.0, -22.0])


class Region(NamedTuple):
    """A part of the tongue, and the stretch of the roof that its constriction lies on."""

    tongue: slice  # of the outline
    first: int | None = None  # indices into the roof
    last: int | None = None
    is_broad: bool = True


REGIONS = {
    "tip": Region(TIP_REGION, is_broad=False),
    "body": Region(slice(3 * _STEPS - 2, 7 * _STEPS - 1), last=VELUM_END),
    "root": Region(slice(ROOT, 4 * _STEPS - 2), first=VELUM_END + 2),
}
