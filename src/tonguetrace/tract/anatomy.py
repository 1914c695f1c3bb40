"""The reference vocal tract, in mm, with its origin at the upper incisors and the bite plane level.

The shapes are our own drawing of an adult's proportions. How the tongue's points move together is
a summary of 43,260 postures of one speaker in the X-Ray Microbeam database (Westbury 1994): the
regression on the jaw, and then the four principal components of what is left. The root, the
velum's movement and the face's proportions are summaries of real-time MRI (Narayanan et al. 2014).
"""

import json
from pathlib import Path

import numpy as np

from tonguetrace.tract.curves import spline

PARAMETERS = ("jaw_height", "dorsum_raise", "body_raise", "tip_raise", "tip_advance")
# In mm from rest. Each tongue parameter is its own point's movement, less what the jaw carries.
LOWEST = np.array([-14.0, -12.0, -13.0, -12.0, -16.0])
HIGHEST = np.array([6.0, 12.0, 14.0, 18.0, 15.0])
SPREAD = np.array([2.8, 4.1, 4.7, 5.4, 5.0])  # standard deviations in those postures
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
REST_APERTURE = REST["upper_lip"][1] - REST["lower_lip"][1] - CLOSED_LIPS

# Parameters × four pellets from tip to dorsum × (x, z), as `pellet_modes` in training/anatomy.py gives.
PELLETS = np.array(
    [
        [[0.80, 1.25], [0.76, 1.07], [0.70, 0.78], [0.43, 0.43]],
        [[0.00, 0.00], [0.18, -0.18], [0.36, 0.26], [0.17, 1.00]],
        [[0.00, 0.00], [0.21, 1.01], [0.24, 0.99], [0.22, 0.00]],
        [[0.00, 1.00], [-0.04, 0.11], [-0.01, -0.17], [0.06, 0.00]],
        [[1.00, 0.00], [0.92, -0.02], [0.89, 0.03], [0.81, 0.00]],
    ]
)
JAW_MOVEMENT = np.array([0.1, 1.0])  # the incisor pellet's regression on its own height

MRI_FILE = Path(__file__).parents[1] / "data" / "anatomy.json"
MRI = json.loads(MRI_FILE.read_text("utf-8"))  # see training/anatomy.py

_STEPS = 4
_Corner = tuple[tuple[float, float], np.ndarray]  # its place at rest, and parameters × (x, z)


def _outline(corners: list[_Corner]) -> np.ndarray:
    """(Rest, then the five parameters) × points × (x, z)."""
    return spline(np.stack([np.vstack(corner) for corner in corners], axis=1), _STEPS, closed=True)


def _outlines() -> tuple[np.ndarray, np.ndarray]:
    """The tongue that the sensors' figures give, and the same with the root from MRI and a mouth floor."""
    tip, blade, body, dorsum = PELLETS.transpose(1, 0, 2)
    jaw = np.outer([1, 0, 0, 0, 0], JAW_MOVEMENT)
    # No pellet sits on the root. As a first guess it moves forward as the body rises.
    root = np.column_stack([0.7 * dorsum[:, 0] + 0.4 * body[:, 1], 0.25 * dorsum[:, 1]])
    apex = tip + np.outer(tip[:, 1] - blade[:, 1], [0.0, 0.4])
    surface = [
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
    ]
    bulk = [
        ((-16.0, -13.0), 0.9 * tip + 0.1 * jaw),
        ((-20.0, -19.0), tip * [0.7, 0.62] + 0.38 * jaw),
        ((-19.0, -28.0), tip * [0.3, 0.25] + 0.75 * jaw),
        ((-15.0, -39.0), jaw),
        ((-32.0, -47.0), 0.6 * jaw),
        ((-54.0, -52.0), 0.2 * jaw),
    ]
    underside = [
        ((-15.0, -12.5), tip * [0.9, 0.8] + 0.2 * jaw),
        ((-19.0, -18.5), tip * [0.65, 0.35] + 0.65 * jaw),
        ((-18.0, -27.0), tip * [0.3, 0.12] + 0.88 * jaw),
        ((-16.0, -37.0), jaw),
        ((-32.0, -43.5), 0.65 * jaw),
        ((-53.0, -48.0), 0.2 * jaw),
    ]
    measured, drawn = _outline(surface + bulk), _outline(surface + underside)
    outward = np.array(MRI["root"])
    rays = measured[0, : outward.shape[1]] - CENTRE
    drawn[:, : len(rays)] += outward[..., None] * rays / np.linalg.norm(rays, axis=1, keepdims=True)
    return measured, drawn


# Every ray from here meets the roof once, so the roof is a radius for each angle.
CENTRE = np.array([-42.0, -22.0])
_MEASURED, _DRAWN = _outlines()
# Sensors are fitted to this outline, and its area gives the tongue's width.
OUTLINE, MODES = _MEASURED[0], _MEASURED[1:]
# This one is drawn, and makes the constrictions. From behind the dorsum to the apex the two are the same.
DRAWN_OUTLINE, DRAWN_MODES = _DRAWN[0], _DRAWN[1:]
# Indices into the outline, which runs from the root over the top to the apex, and back underneath.
VALLECULA, ROOT, DORSUM, TIP, APEX, FRENULUM = 2, _STEPS, 5 * _STEPS, 8 * _STEPS, 10 * _STEPS, 13 * _STEPS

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
GUM, RIDGE, HARD_PALATE_END, VELUM_END, WALL = 2 * 4, 3 * 4, 9 * 4, 13 * 4, 14 * 4  # indices into the roof
# What the tip can touch below: the lower incisor from its edge down, the gum, and the inside of the jaw.
FLOOR = np.array([(-3.0, -3.5), (-5.0, -8.0), (-8.2, -12.5), (-11.0, -18.0), (-13.5, -27.0), (-15.0, -38.0)])
