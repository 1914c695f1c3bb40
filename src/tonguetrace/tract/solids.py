"""The tongue, palate and upper teeth as meshes. Only their midline rests on data; the rest is drawing."""

import numpy as np

from tonguetrace.tract import anatomy
from tonguetrace.tract.pose import DRIVERS
from tonguetrace.tract.profile import TONGUE
from tonguetrace.tract.shapes import Shape, Solid
from tonguetrace.tract.tongue import Tract

_MIDDLE = np.array([-38.0, 0.0, -14.0])  # of the three together, which a page turns them about
_RINGS = 15
_CROSS_SECTION = 3.0  # exponent of the superellipse that rounds the tongue's sides and the palate's
_SIDES = np.array([-38.0, -13.0])  # where the tongue is widest, as (x, z)
# The share of its width that it has at each x, and at each z.
_TOWARD_APEX, _TOWARD_BASE = ([-38.0, -7.0], [1.0, 0.7]), ([-48.0, -14.0], [0.7, 1.0])
# From the midline back: each upper tooth's length along the arch, its thickness, and its crown's height.
_TEETH = ((8.6, 5, 10.5), (6.6, 5, 9), (7.6, 7, 10), (7, 9, 8), (6.8, 9, 7.5), (10.2, 11, 7), (9.6, 11, 6.5))
_ARCH_LENGTH, _ARCH_HALF_WIDTH = 50.0, 27.0


def tongue_mesh() -> tuple[Shape, np.ndarray]:
    """A closed mesh, x forward, y left and z up: a stack of outlines that shrink toward the sides."""
    side = np.sin(np.linspace(-np.pi / 2, np.pi / 2, _RINGS))
    centre = DRIVERS.fixed(*_SIDES)[:, None, None]
    x, z = np.moveaxis(centre + _rounded(side)[:, None, None] * (TONGUE[:, None] - centre), -1, 0)
    rest_x, rest_z = np.moveaxis(
        _SIDES + _rounded(side)[:, None, None] * (anatomy.DRAWN_OUTLINE - _SIDES), -1, 0
    )
    y = np.zeros_like(x)
    narrowing = np.interp(rest_x, *_TOWARD_APEX) * np.interp(rest_z, *_TOWARD_BASE)
    y[1 + DRIVERS.index("width")] = side[:, None] / 2 * narrowing
    vertices = np.stack([x, y, z], axis=-1).reshape(len(x), -1, 3)
    return Shape("tongue", vertices), _triangles(*x.shape[1:], closed=True)


def solids(tract: Tract) -> list[Solid]:
    tongue, triangles = tongue_mesh()
    moving = tongue.points - DRIVERS.fixed(*_MIDDLE)[:, None]
    teeth = _teeth()
    tooth_triangles = _triangles(*teeth.shape[1:3], closed=True)
    all_teeth = np.vstack([tooth_triangles + index * teeth[0, ..., 0].size for index in range(len(teeth))])
    palate = _palate(tract)
    return [
        Solid("tongue", "tongue", 1.0, Shape("tongue", moving), triangles),
        Solid("teeth", "tooth", 0.7, _still("teeth", teeth), all_teeth),
        Solid("palate", "soft", 0.3, _still("palate", palate), _triangles(*palate.shape[:2], closed=False)),
    ]


def _rounded(side: np.ndarray) -> np.ndarray:
    return (1 - np.abs(side) ** _CROSS_SECTION).clip(0) ** (1 / _CROSS_SECTION)


def _arch_half_width(x: np.ndarray) -> np.ndarray:
    """The dental arch, as a quarter of an ellipse that starts behind the incisors' edge."""
    back = ((-1.5 - x) / _ARCH_LENGTH).clip(0, 1)
    return _ARCH_HALF_WIDTH * np.sqrt(1 - (1 - back) ** 2)


def _palate(tract: Tract) -> np.ndarray:
    """Across × along × (x, y, z): a vault from gum to gum, which runs on as the velum."""
    x, z = tract.roof[anatomy.VELUM_END : anatomy.GUM - 3 : -2].T
    side = np.sin(np.linspace(-np.pi / 2, np.pi / 2, _RINGS))[:, None]
    rim = np.minimum(z - np.interp(x, [-70, -45], [9, 0]), 5.0)
    half_width = (_arch_half_width(x) - 3) * np.interp(x, [-80, -50], [0.6, 1])
    return np.stack(np.broadcast_arrays(x, side * half_width, rim + (z - rim) * _rounded(side)), axis=-1)


def _teeth() -> np.ndarray:
    """Teeth × rings × points × (x, y, z): rounded crowns along the arch."""
    arch_x = -1.5 - _ARCH_LENGTH * np.linspace(0, 1, 60) ** 2
    arch = arch_x + 1j * _arch_half_width(arch_x)
    lengths = np.r_[0, np.abs(np.diff(arch)).cumsum()]
    ends = np.interp(np.r_[0, np.cumsum([tooth[0] for tooth in _TEETH])], lengths, arch)
    turn = np.exp(1j * np.pi / 4 * (np.arange(8) + 0.5))
    heights, scales = np.array([0, 0.03, 0.3, 0.75, 1]), np.array([0, 0.75, 1.05, 0.9, 0.3])
    crowns = []
    for start, end, (length, thickness, height) in zip(ends[:-1], ends[1:], _TEETH, strict=True):
        rim = (length * turn.real + 1j * thickness * turn.imag) / 2 * (end - start) / abs(end - start)
        plan = (start + end) / 2 + scales[:, None] * rim
        left = np.stack(np.broadcast_arrays(plan.real, plan.imag, height * heights[:, None]), axis=-1)
        crowns += [left, left[:, ::-1] * (1, -1, 1)]
    return np.array(crowns)


def _still(name: str, vertices: np.ndarray) -> Shape:
    points = np.zeros((1 + len(DRIVERS), vertices.size // 3, 3))
    points[0] = vertices.reshape(-1, 3) - _MIDDLE
    return Shape(name, points)


def _triangles(rings: int, count: int, *, closed: bool) -> np.ndarray:
    """Two for each cell of a grid of vertices, whose rings may close on themselves."""
    grid = np.arange(rings * count).reshape(rings, count)
    here, ahead = (grid, np.roll(grid, -1, axis=1)) if closed else (grid[:, :-1], grid[:, 1:])
    corners = [(here[:-1], ahead[:-1], ahead[1:]), (here[:-1], ahead[1:], here[1:])]
    return np.vstack([np.dstack(triangle).reshape(-1, 3) for triangle in corners])
