"""The head around the tongue, as shapes that a few drivers move. Pages and figures both draw these."""

from dataclasses import dataclass, field

import numpy as np

from tonguetrace.tracks import Tracks
from tonguetrace.tract import anatomy
from tonguetrace.tract.curves import spline
from tonguetrace.tract.tongue import Tract

DRIVERS = (
    "jaw_x",
    "jaw_z",
    "upper_x",
    "upper_z",
    "lower_x",
    "lower_z",
    "aperture",
    "rounding",
    "velum",
    "voicing",
)
SIDE_VIEW, FRONT_VIEW = ((-102.0, -80.0, 38.0, 46.0), (-34.0, -28.0, 34.0, 20.0))  # left, bottom, right, top
COLOURS = {
    "air": "#fdfcfa",
    "skin": "#f3ddcb",
    "lip": "#dd9a8f",
    "bone": "#e6dfcf",
    "soft": "#ebbcae",
    "tooth": "#ffffff",
    "tongue": "#d9686c",
    "dark": "#47222a",
    "voice": "#f0a01e",
    "line": "#6d5248",
    "second": "#1668b8",
}
_LIP_LINE = -1.5  # where the lips meet
_UPPER_LIP_RAISED = 2.0  # over that line, at rest
_STEPS = 4


@dataclass(frozen=True)
class Shape:
    """Points at `rest`, plus each driver's value times its mode."""

    fill: str
    rest: np.ndarray
    modes: dict[str, np.ndarray] = field(default_factory=dict)
    outlined: bool = True

    def at(self, drivers: np.ndarray) -> np.ndarray:
        return self.rest + sum(drivers[DRIVERS.index(name)] * mode for name, mode in self.modes.items())


def _shape(fill: str, corners: list[tuple], *, outlined: bool = True, smooth: bool = True) -> Shape:
    """From corners (x, z, {group: share}). A group is a driver with its direction, or a pair of them."""
    rest = np.array([corner[:2] for corner in corners], float)
    modes: dict[str, np.ndarray] = {}
    for index, corner in enumerate(corners):
        for group, share in (corner[2] if len(corner) > 2 else {}).items():
            moves = (
                {group: share} if group in DRIVERS else {f"{group}_x": (share, 0), f"{group}_z": (0, share)}
            )
            for name, direction in moves.items():
                modes.setdefault(name, np.zeros_like(rest))[index] = direction
    steps = _STEPS if smooth else 1
    return Shape(
        fill,
        spline(rest, steps, closed=True),
        {n: spline(m, steps, closed=True) for n, m in modes.items()},
        outlined,
    )


def side_shapes(tract: Tract) -> tuple[list[Shape], list[Shape]]:
    """What is drawn under the tongue, the two lips last, and what is drawn over it."""
    roof = [tuple(point) for point in tract.roof[::4]]
    hard, soft, wall = roof[1:10], roof[9:14], roof[14:]
    floor = max(z for _, z in hard) + 6  # of the nose
    (back, _), (edge_x, edge_z), (knee_x, knee_z), (tip_x, tip_z) = wall[0], soft[0], soft[-2], soft[-1]
    jaw, upper, lower = {"jaw": 1.0}, {"upper": 1.0}, {"lower": 1.0}

    # fmt: off
    upper_lip = [
        (16.4, 6.5, {"upper": 0.8}), (17.4, 2.6, upper), (15.0, -0.6, upper), (10.5, _LIP_LINE, upper),
        (6.0, -0.2, upper), (3.6, 4.0, {"upper": 0.7}),
    ]
    lower_lip = [
        (13.6, -11.0, {"lower": 0.85}), (15.8, -6.6, lower), (14.0, -2.7, lower), (8.0, _LIP_LINE, lower),
        (2.6, -2.0, lower), (0.8, -8.0, {"lower": 0.7, "jaw": 0.3}),
    ]
    skull = [
        (back - 1, floor - 2), (back - 1, 6), *wall, (back + 2, -70), (back + 2, -95), (-150, -95),
        (-150, 80), (5, 80), (12, 60), (19, floor + 24), (30, floor + 8), (31, floor + 1),
        (25.5, floor - 0.5), (21, floor + 6), (8, floor + 13), (-25, floor + 15),
        (-58, floor + 13), (back + 6, floor + 7),
    ]
    upper_jaw = [
        (edge_x, edge_z + 5), (-30, floor), (0, floor + 0.5), (12, floor + 1), (16.5, floor - 2),
        (15.4, 12, {"upper": 0.4}), *upper_lip, (1.5, 7), *hard,
    ]
    maxilla = [
        (edge_x + 3, edge_z + 4), (-30, floor - 0.9), (0, floor - 0.5), (6, floor - 1.2), (1.5, 12),
        (-6, hard[1][1] + 3), *((x, z + 1.8) for x, z in hard[3:-1]),
    ]
    velum = [
        (edge_x + 4, edge_z + 0.4), soft[0], (*soft[1], {"velum": (0.3, -0.8)}),
        (*soft[2], {"velum": (1.5, -2)}), (*soft[3], {"velum": (3.5, -3)}),
        (tip_x, tip_z, {"velum": (5, -3)}),
        (tip_x - 2.6, tip_z - 1.2, {"velum": (5, -3)}), (back - 1.2, knee_z + 1, {"velum": (7, -4.5)}),
        (back + 0.5, knee_z + 8, {"velum": (7, -6.5)}), (knee_x + 2, edge_z + 3.5, {"velum": (3, -5.5)}),
        (edge_x - 8, edge_z + 5, {"velum": (0, -1.5)}), (edge_x + 4, edge_z + 5),
    ]
    lower_jaw = [
        *lower_lip, (-0.5, -17, jaw), (-7, -13, jaw), (-16, -16, jaw), (-32, -20, {"jaw": 0.6}), (-58, -42),
        (-63, -51), (-62, -62), (-62, -95), (-40, -95), (-38, -68), (-28, -59, {"jaw": 0.5}), (-6, -56, jaw),
        (7, -50, jaw), (11.5, -38, jaw), (9.5, -25, {"jaw": 0.8, "lower": 0.2}),
        (10, -16, {"jaw": 0.4, "lower": 0.6}),
    ]
    mandible = [
        (x, z, jaw) for x, z in
        [(-2, -18), (-8, -18), (-12, -28), (-14, -41), (-8, -50), (1, -47), (3.5, -38), (-0.5, -26)]
    ]
    epiglottis = [(-61, -56), (-64, -48), (-70, -42), (-74, -39), (-72, -45), (-67, -54), (-64, -63)]
    vocal_folds = [(back + 2, -72), (-71, -70.5), (-62, -72), (-71, -73.5)]
    upper_tooth = [(0.3, -0.6), (-1.5, 1.0), (-5.2, 3.4), (-6.5, 9), (-5, 15), (-0.5, 9), (1.4, 3.5)]
    lower_tooth = [
        (x, z, jaw) for x, z in [(-2.8, -3.6), (-4.4, -6), (-7.4, -12), (-7, -23), (-2.6, -15), (-1.2, -8)]
    ]
    buzz = [(-70.5, -72, {"voicing": (6 * np.cos(a), 3.6 * np.sin(a))}) for a in np.arange(8) * np.pi / 4]
    under = [
        _shape("skin", skull), _shape("skin", lower_jaw), _shape("soft", epiglottis), _shape("soft", velum),
        _shape("skin", upper_jaw), _shape("bone", maxilla, outlined=False), _shape("soft", vocal_folds),
        _shape("lip", [*upper_lip[:5], (10.5, 3.5, upper)]), _shape("lip", [*lower_lip[:5], (9, -7, lower)]),
    ]
    over = [
        _shape("bone", mandible, outlined=False), _shape("tooth", upper_tooth), _shape("tooth", lower_tooth),
        _shape("voice", buzz, outlined=False),
    ]
    # fmt: on
    return under, over


def front_shapes() -> list[Shape]:
    """The lips from the front: the mouth's inside and teeth, then the skin and lips that frame them."""
    across = np.sin(np.linspace(-np.pi / 2, np.pi / 2, 21))
    arch = 1 - across**2
    with_jaw = {"jaw_z": (0, 1)}

    def edge(height: np.ndarray, half_width: float, opening: float, narrowing: float) -> list[tuple]:
        return [
            (half_width * u, z, {"aperture": (0, opening * a**0.7), "rounding": (-narrowing * u, 0.05 * z)})
            for u, z, a in zip(across, height, arch, strict=True)
        ]

    def box(left: float, right: float, bottom: float, top: float, *moves: dict) -> list[tuple]:
        return [(x, z, *moves) for x, z in ((left, bottom), (right, bottom), (right, top), (left, top))]

    cupids_bow = 8 * arch**0.8 - 1.6 * np.exp(-((across / 0.14) ** 2))
    inner_top, inner_bottom = edge(0 * arch, 23, 0.3, 4.2), edge(0 * arch, 23, -0.7, 4.2)
    top, bottom = edge(cupids_bow, 25, 0.25, 2.2), edge(-9.5 * arch**0.7, 25, -0.65, 2.2)
    tongue = [(17 * u, -10 + 6 * a, with_jaw) for u, a in zip(across, arch, strict=True)]
    upper_teeth = [(0, 8, -1.5), (8, 14.5, -1), (14.5, 22, -0.5)]
    shapes = [
        ("dark", box(-27, 27, -28, 14), False),
        ("tongue", [*tongue, (17, -26), (-17, -26)], False),
        *(("tooth", box(x, x + 5.5, -14, -4.5, with_jaw), True) for x in np.arange(-22, 22, 5.5)),
        *(("tooth", box(a * side, b * side, z, 12), True) for side in (1, -1) for a, b, z in upper_teeth),
        ("skin", [*inner_top, (45, -2), (45, 40), (-45, 40), (-45, -2)], False),
        ("skin", [*inner_bottom, (45, 2), (45, -45), (-45, -45), (-45, 2)], False),
        ("lip", top + inner_top[::-1], True),
        ("lip", bottom + inner_bottom[::-1], True),
    ]
    return [_shape(fill, corners, outlined=outlined, smooth=False) for fill, corners, outlined in shapes]


def poses(tracks: Tracks, tract: Tract) -> tuple[np.ndarray, np.ndarray]:
    """Frames × `DRIVERS`, and frames × the five parameters, from tracks that `tract` has described."""
    parameters = tracks.array(anatomy.PARAMETERS)
    jaw = np.nan_to_num(parameters[:, :1]) * anatomy.JAW_MOVEMENT
    upper, lower = (np.nan_to_num(tract.movement(tracks, lip)) for lip in ("upper_lip", "lower_lip"))
    aperture = np.nan_to_num(tracks.channels.get("lip_aperture", (4 - jaw[:, 1]).clip(0)), nan=4)
    # A sensor sits outside its lip. The edges that are drawn part by the aperture, and no further.
    upper[:, 1] = upper[:, 1] + _UPPER_LIP_RAISED
    lower[:, 1] = upper[:, 1] - aperture
    rounding = ((upper[:, 0] + lower[:, 0]) / 2 * 1.6).clip(-0.8, 3.4)
    flags = [np.nan_to_num(tracks.channels.get(name, 0 * tracks.time)) for name in ("velum", "voicing")]
    return np.column_stack([jaw, upper, lower, aperture, rounding, *flags]).astype(np.float32), parameters


def pose_rows(tracks: Tracks, tract: Tract) -> np.ndarray:
    """A row a frame: the drivers, the tongue's width, and its outline as x, z, x, z and so on."""
    drivers, parameters = poses(tracks, tract)
    outlines = tract.outlines(parameters).reshape(len(tracks), 2 * len(anatomy.OUTLINE))
    return np.column_stack([drivers, tract.width(parameters).astype(np.float32), outlines])
