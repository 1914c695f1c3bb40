"""The lips from the front, in mm from the middle of the closed mouth. They are our own drawing."""

import numpy as np

from tonguetrace.tract.pose import DRIVERS
from tonguetrace.tract.shapes import LINE, Shape, View, joined, line

_BOX = (-34.0, -28.0, 34.0, 20.0)
_ACROSS = np.sin(np.linspace(-np.pi / 2, np.pi / 2, 25))  # from corner to corner, finer at the ends
_ARCH = (1 - _ACROSS**2).clip(0)
_WITH_JAW = DRIVERS.moved_by("jaw_z", 0, 1)
_UPPER_TEETH = ((0, 8.4, -1.5), (8.4, 14.6, -0.9), (14.6, 19.5, -0.9), (19.5, 23, -0.2))  # from, to, edge
_LOWER_TOOTH = 5.3  # wide


def _lip_edge(height: np.ndarray, half_width: float, opening: float, narrowing: float) -> np.ndarray:
    """It takes the share `opening` of the aperture, and its corners come in as the lips round."""
    return line(
        DRIVERS.fixed(half_width * across, z)
        + DRIVERS.moved_by("aperture", 0, opening * arch**0.7)
        + DRIVERS.moved_by("rounding", -narrowing * across, 0.05 * z)
        for across, z, arch in zip(_ACROSS, height, _ARCH, strict=True)
    )


def _fixed(*corners: tuple[float, float]) -> np.ndarray:
    return line(DRIVERS.fixed(*corner) for corner in corners)


def _tooth(start: float, end: float, edge: float, root: float) -> np.ndarray:
    inward, rootward = 0.7 * np.sign(end - start), 0.7 * np.sign(root - edge)
    sides = [(start, root), (start, edge + rootward), (start + inward, edge)]
    return _fixed(*sides, (end - inward, edge), (end, edge + rootward), (end, root))


def front_view() -> View:
    """The mouth's inside and teeth, then the skin and lips that frame them."""
    cupids_bow = 8 * _ARCH**0.9 - 1.6 * np.exp(-((_ACROSS / 0.14) ** 2))
    inner_top, inner_bottom = (_lip_edge(0 * _ARCH, 23, share, 4.2) for share in (0.3, -0.7))
    top, bottom = _lip_edge(cupids_bow, 25, 0.25, 2.2), _lip_edge(-9.5 * _ARCH**0.7, 25, -0.65, 2.2)
    tongue = _fixed(*zip(17 * _ACROSS, -10 + 6 * _ARCH, strict=True), (17, -26), (-17, -26))
    teeth = [
        _tooth(x, x + _LOWER_TOOTH, -4.5, -20) + _WITH_JAW[:, None] for x in _LOWER_TOOTH * np.arange(-4, 4)
    ]
    teeth += [
        _tooth(side * start, side * end, edge, 12) for side in (1, -1) for start, end, edge in _UPPER_TEETH
    ]
    shapes = [
        Shape("mouth", _fixed((-28, -28), (28, -28), (28, 14), (-28, 14)), "dark", closed=True),
        Shape("tongue", tongue + _WITH_JAW[:, None], "tongue", closed=True),
        *(Shape("tooth", tooth, "tooth", "bone_line", 0.6 * LINE, closed=True) for tooth in teeth),
        Shape(
            "skin", joined(inner_top, _fixed((60, -2), (60, 45), (-60, 45), (-60, -2))), "skin", closed=True
        ),
        Shape(
            "skin",
            joined(inner_bottom, _fixed((60, 2), (60, -55), (-60, -55), (-60, 2))),
            "skin",
            closed=True,
        ),
    ]
    for lip, outer, inner in (("upper_lip", top, inner_top), ("lower_lip", bottom, inner_bottom)):
        points, thin = joined(outer, inner[:, ::-1]), 0.7 * LINE
        shapes += [
            Shape(lip, points, "lip", "line", thin, closed=True, shown_by=f"{lip}_known"),
            Shape(
                lip,
                points,
                "unknown",
                "unknown_line",
                thin,
                dashed=True,
                closed=True,
                shown_by=f"{lip}_unknown",
            ),
        ]
    return View(_BOX, shapes)
