"""The lines of the head in midsagittal section, as moving points in mm in the reference frame.

The nose, chin and throat stand where MRI has them, and the velum and lips move as they do there
(`anatomy.MRI`). The corners between those landmarks are our own drawing.
"""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from tonguetrace.tract import anatomy
from tonguetrace.tract.anatomy import FRENULUM, MRI, VALLECULA
from tonguetrace.tract.curves import spline
from tonguetrace.tract.pose import DRIVERS, EPIGLOTTIS_TIP, OUTLINE_POINTS, velum_lowering
from tonguetrace.tract.shapes import curve, joined, line
from tonguetrace.tract.tongue import Tract

GLOTTIS = -67.0  # its height
JAW, _UPPER, _LOWER = (DRIVERS.point(name) for name in ("jaw", "upper_lip", "lower_lip"))
TONGUE = line(DRIVERS.point(name) for name in OUTLINE_POINTS)
SMOOTH_TONGUE = spline(TONGUE, 2, closed=True)
TONGUE_SURFACE = SMOOTH_TONGUE[:, 2 * VALLECULA : 2 * FRENULUM + 1]
LIPS_MEET = 5  # the corner of each lip's curve that touches the other lip
_UPPER_LIP, _LOWER_LIP = np.array([14.0, 5.0]), np.array([12.0, -11.0])  # their most forward points
_LEAST_LIFT = -1.5  # mm: under a lower palate the bone is thicker, and the teeth keep room for their roots

fixed = DRIVERS.fixed


def still(points: Iterable[Iterable[float]]) -> list[np.ndarray]:
    return [fixed(*point) for point in points]


def on_jaw(points: Iterable[Iterable[float]]) -> list[np.ndarray]:
    return [point + JAW for point in still(points)]


class Profile:
    """One speaker's lines. The nose rises with a high palate, and the throat goes with the pharynx."""

    def __init__(self, tract: Tract) -> None:
        self.roof = tract.roof
        self.lift = max(_LEAST_LIFT, float(tract.roof[:, 1].max() - anatomy.ROOF[:, 1].max()))
        self._set_back = float(tract.roof[anatomy.WALL + 4, 0] - anatomy.ROOF[anatomy.WALL + 4, 0])

    def behind(self, x: float, z: float) -> np.ndarray:
        """A point in the throat."""
        return fixed(x + self._set_back, z)

    def high(self, x: float, z: float) -> np.ndarray:
        """A point over the palate."""
        return fixed(x + self._set_back * float(np.interp(x, [-80, -40], [1, 0])), z + self.lift)

    def by_nose(self, landmark: str, x: float, z: float) -> np.ndarray:
        return self.high(*(_UPPER_LIP + MRI["profile"][landmark] + (x, z)))

    def _by_chin(self, landmark: str, x: float, z: float) -> np.ndarray:
        return fixed(*(_LOWER_LIP + MRI["profile"][landmark] + (x, z)))

    @cached_property
    def upper_lip(self) -> np.ndarray:
        """From the base of the nose, round the lip, to the gum."""
        return curve(
            [
                self.by_nose("nose_base", 1.3, -0.6) + _UPPER * [MRI["shares"]["nose_base_with_lip"], 0],
                fixed(12.2, 13.5 + self.lift / 3) + _UPPER * [0.7, 0.4],
                fixed(13.9, 8.3) + _UPPER * [0.95, 0.85],
                fixed(*_UPPER_LIP) + _UPPER,
                fixed(12.3, 1.8) + _UPPER,
                fixed(8.4, 0.5) + _UPPER,
                fixed(5.0, 1.3) + _UPPER * [0.75, 1],
                fixed(3.0, 4.6) + _UPPER * [0.4, 0.7],
                fixed(2.1, 9.5) + _UPPER * [0.15, 0.25],
                fixed(0.9, 12.5),
                fixed(-0.1, 9.6),
            ]
        )

    @cached_property
    def lower_lip(self) -> np.ndarray:
        """From the gum, round the lip, to the fold over the chin."""

        def shared(forward: float, upward: float) -> np.ndarray:
            return JAW + (_LOWER - JAW) * [forward, upward]

        with_fold = MRI["shares"]["chin_fold_with_lip"]
        return curve(
            [
                fixed(-2.3, -14.3) + JAW,
                fixed(-1.1, -18.5) + JAW,
                fixed(0.4, -15.5) + shared(0.15, 0.35),
                fixed(1.5, -10.3) + shared(0.35, 0.8),
                fixed(3.9, -7.2) + shared(0.75, 1),
                fixed(7.8, -6.5) + _LOWER,
                fixed(10.8, -7.9) + _LOWER,
                fixed(*_LOWER_LIP) + _LOWER,
                fixed(11.2, -14.8) + shared(0.9, 0.9),
                fixed(8.4, -19.0) + shared(0.5, 0.55),
                self._by_chin("chin_fold", 0, 0) + shared(with_fold, with_fold),
            ]
        )

    @cached_property
    def chin(self) -> np.ndarray:
        """From the fold over the chin to the bottom of the neck."""
        return curve(
            [
                self.lower_lip[:, -1],
                self._by_chin("chin", -1.7, 11.5) + JAW,
                self._by_chin("chin", 0.2, 2.5) + JAW,
                self._by_chin("chin", -2.2, -6) + JAW,
                self._by_chin("under_chin", -0.5, -1.2) + JAW,
                self._by_chin("under_chin", -18, -3.2) + 0.75 * JAW,
                self._by_chin("throat", 17, 9.5) + 0.35 * JAW,
                self._by_chin("throat", 7.5, 2.5) + 0.1 * JAW,
                self._by_chin("throat", 3.5, -9),
                self._by_chin("throat", 1, -30),
                self._by_chin("throat", -1, -61),
            ]
        )

    @cached_property
    def nose(self) -> np.ndarray:
        """From the forehead, over the tip, to the nostril's front rim."""
        bridge = [(-17, 95), (-13, 62), (-16, 42), (-15.5, 32), (-10, 20), (-3.5, 9.5)]
        tip = [(0.5, 2), (0.2, -3.5), (-2.8, -7.3), (-6.2, -8.6)]
        return curve(self.by_nose("nose_tip", *offset) for offset in bridge + tip)

    @cached_property
    def nasal_roof(self) -> np.ndarray:
        """From the nostril's front rim to the top of the pharynx."""
        rim = [self.by_nose("nose_tip", *offset) for offset in [(-6.2, -8.6), (-7.4, -5.5), (-10.5, 1.5)]]
        roof = [(7, 44.5), (-7, 49.5), (-25, 50), (-42, 46), (-55, 40), (-68, 35), (-78, 28), (-82, 18)]
        return curve([*rim, *(self.high(*point) for point in roof), self.back_wall[:, 0]])

    @cached_property
    def nasal_floor(self) -> np.ndarray:
        """From the velum's top to the base of the nose."""
        floor = [self.high(*point) for point in [(-46, 23), (-30, 23.3), (-12, 23.3), (0, 24.4)]]
        sill = [self.by_nose("nose_base", *offset) for offset in [(-3, 5.4), (1.4, 4.6), (2.3, 2.6)]]
        return curve([*floor, *sill, self.upper_lip[:, 0]])

    @cached_property
    def palate(self) -> np.ndarray:
        return line(still(self.roof[anatomy.GUM - 2 : anatomy.HARD_PALATE_END + 1]))

    @cached_property
    def velum(self) -> np.ndarray:
        """Along its underside to the uvula, and back over its top."""
        raised = self.roof[anatomy.HARD_PALATE_END : anatomy.VELUM_END + 1]
        lowering = [DRIVERS.moved_by("velum", *by) for by in velum_lowering()]
        *under, end = (point + by for point, by in zip(still(raised), lowering, strict=True))
        knee = DRIVERS.moved_by("velum", *MRI["velum_lowering"]["velum_knee"])
        top = [
            end,
            end + fixed(-1.7, -1.9),
            end + fixed(-3.5, -0.2),
            self.behind(-81.7, 5 + self.lift / 2) + 0.6 * lowering[-1] + 0.4 * knee,
            self.high(-82.2, 12) + knee,
            self.high(-78.5, 17.8) + knee,
            self.high(-69, 20.3) + 0.62 * knee,
            self.high(-57, 22) + 0.18 * knee,
            self.high(-46, 23),
        ]
        return joined(line(under), curve(top))

    @cached_property
    def back_wall(self) -> np.ndarray:
        """The pharynx from behind the velum down, the arytenoids, and the back of the windpipe."""
        above = [self.behind(-82.3, 6), self.behind(-82.3, -10)]
        wall = still(self.roof[anatomy.WALL + 4 : -1 : 4] - (0.2, 0))
        below = [
            (-80.2, -53),
            (-78.6, -58),
            (-76, -61.5),
            (-75.4, -66),
            (-76.6, -73),
            (-78.2, -82),
            (-80, -100),
            (-83, -130),
        ]
        return curve([*above, *wall, *(self.behind(*point) for point in below)])

    @cached_property
    def epiglottis(self) -> np.ndarray:
        """From the bottom of the vallecula to its tip, and down its back to the larynx."""
        away = DRIVERS.moved_by("vallecula", -1, 0)
        facing, base = TONGUE[:, EPIGLOTTIS_TIP] + away, TONGUE[:, VALLECULA]
        middle = TONGUE[:, EPIGLOTTIS_TIP - 2] + 0.7 * away
        return curve(
            [
                base,
                middle + fixed(-0.3, 0),
                facing + fixed(-0.3, -1),
                facing + fixed(-1.5, 0.6),
                facing + fixed(-2.6, -1.4),
                middle + fixed(-3, -1),
                base + fixed(-3.2, -2),
                0.5 * (base + fixed(-2, -6)) + 0.5 * self.behind(-64.5, -57),
                self.behind(-63, -61),
            ]
        )

    @cached_property
    def throat(self) -> np.ndarray:
        """The front of the windpipe, and on up over the epiglottis."""
        windpipe = [
            self.behind(*point) for point in [(-68.5, -130), (-65.5, -100), (-63.5, -78), (-62.3, GLOTTIS)]
        ]
        return joined(curve([*windpipe, self.epiglottis[:, -1]]), self.epiglottis[:, ::-1])

    @cached_property
    def mouth_floor(self) -> np.ndarray:
        """From under the tongue to the back of the lower incisor."""
        sag = 0.5 * (fixed(-13.5, -24) + JAW) + 0.5 * TONGUE[:, FRENULUM]
        return curve([TONGUE[:, FRENULUM], sag, *on_jaw([anatomy.FLOOR[3], anatomy.FLOOR[2] + (0.6, 0)])])
