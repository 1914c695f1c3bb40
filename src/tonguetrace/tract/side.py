"""The head in midsagittal section.

The nose, chin and throat stand where MRI has them (`anatomy.MRI`). The corners between those landmarks,
and the bones and larynx, are our own drawing. All are in mm, in the reference frame.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from tonguetrace.tract import anatomy
from tonguetrace.tract.anatomy import APEX, FRENULUM, MRI, VALLECULA
from tonguetrace.tract.curves import left_normals, spline
from tonguetrace.tract.pose import BAND_POINTS, DRIVERS, EPIGLOTTIS_TIP, OUTLINE_POINTS, velum_lowering
from tonguetrace.tract.shapes import LINE, PartName, Shape, View, curve, joined, line
from tonguetrace.tract.tongue import Tract

BOX = (-106.0, -86.0, 38.0, 62.0)
_FAR = 130.0  # mm: beyond any edge of the picture
_UPPER_LIP, _LOWER_LIP = np.array([14.0, 5.0]), np.array([12.0, -11.0])  # their most forward points
_GLOTTIS = -67.0
_JAW, _UPPER, _LOWER = (DRIVERS.point(name) for name in ("jaw", "upper_lip", "lower_lip"))
TONGUE = line(DRIVERS.point(name) for name in OUTLINE_POINTS)
_SMOOTHING = 2  # drawn points for each of the tongue's own

fixed = DRIVERS.fixed


def _still(points: Iterable) -> list[np.ndarray]:
    return [fixed(*point) for point in points]


def _on_jaw(points: Iterable) -> list[np.ndarray]:
    return [point + _JAW for point in _still(points)]


def _ellipse(centre: np.ndarray, width: float, height: float, tilt: float = 0.0) -> np.ndarray:
    turn = np.linspace(0, 2 * np.pi, 20, endpoint=False)
    rim = (width * np.cos(turn) + 1j * height * np.sin(turn)) * np.exp(1j * np.radians(tilt))
    return line(centre + fixed(point.real, point.imag) for point in rim)


def _bone(name: str, points: np.ndarray, fill: str = "bone") -> Shape:
    return Shape(name, points, fill, "bone_line", 0.7 * LINE, closed=True)


def _edge(part: str, points: np.ndarray) -> list[Shape]:
    """A part's outline: solid where the part is known, and dashed where it is not."""
    return [
        Shape(part, points, stroke="line", shown_by=f"{part}_known"),
        Shape(f"{part}_unknown", points, stroke="unknown_line", dashed=True, shown_by=f"{part}_unknown"),
    ]


def _area(part: str, points: np.ndarray, fill: str) -> list[Shape]:
    """A part's colour, which turns grey where the part is not known."""
    return [
        Shape(f"{part}_area", points, fill, closed=True),
        Shape(f"{part}_area_unknown", points, "unknown", closed=True, shown_by=f"{part}_unknown"),
    ]


class Head:
    """The lines of one speaker's head. What lies over a high palate rises with it."""

    def __init__(self, tract: Tract) -> None:
        self.roof, self.sites = tract.roof, tract.sites
        self._lift = max(-1.5, float(tract.roof[:, 1].max() - anatomy.ROOF[:, 1].max()))
        self._set_back = float(tract.roof[anatomy.WALL, 0] - anatomy.ROOF[anatomy.WALL, 0])
        self.tongue = spline(TONGUE, _SMOOTHING, closed=True)
        self.tongue_surface = self.tongue[:, _SMOOTHING * VALLECULA : _SMOOTHING * FRENULUM + 1]
        self.upper_lip, self.lower_lip = self._upper_lip(), self._lower_lip()
        self.nose, self.chin = self._nose(), self._chin()
        self.back_wall = self._back_wall()
        self.nasal_roof = self._nasal_roof()
        self.velum, self.epiglottis = self._velum(), self._epiglottis()
        self.palate = line(_still(self.roof[anatomy.GUM - 2 : anatomy.HARD_PALATE_END + 1]))

    def view(self) -> View:
        return View(
            BOX,
            [
                *self._airway(),
                *self._lower_face(),
                *self._tongue(),
                *band(self.sites, "band"),
                *self._skull(),
                *self._upper_face(),
                *self._teeth(),
                *self._larynx(),
                *self._closures(),
            ],
        )

    def overlay(self) -> list[Shape]:
        parts = {"tongue": self.tongue_surface, "velum": self.velum}
        parts |= {"upper_lip": self.upper_lip, "lower_lip": self.lower_lip}
        lines = [
            Shape(part, points, stroke="second", width=LINE * (2.2 if part == "tongue" else 1.3))
            for part, points in parts.items()
        ]
        return [*band(self.sites, "second"), *(replace(own, shown_by=f"{own.name}_known") for own in lines)]

    def names(self) -> list[PartName]:
        roof, (left, _, right, _) = self.roof, BOX
        found = [
            ("nasal cavity", (-22, 56 + self._lift), "center", self._high(-22, 42)),
            ("hard palate", (-34, 28.5 + self._lift), "center", fixed(*roof[30])),
            ("alveolar ridge", (-5, 32 + self._lift), "center", fixed(*roof[anatomy.RIDGE + 2])),
            ("velum", (left + 2, 26), "left", self.velum[:, 11] + fixed(-1, 4)),
            ("uvula", (left + 2, -2), "left", self.velum[:, 16] + fixed(-1.2, 1)),
            ("pharynx", (left + 2, -20), "left", fixed(*roof[anatomy.WALL + 3]) + fixed(2, 0)),
            ("epiglottis", (left + 2, -42), "left", self.epiglottis[:, 15]),
            ("vocal folds", (left + 2, -76), "left", self._behind(-71, _GLOTTIS)),
            ("lips", (right - 2, -3), "right", self.upper_lip[:, 15]),
            ("teeth", (right - 2, -24), "right", fixed(-3.5, -9) + _JAW),
            ("jaw", (right - 2, -46), "right", fixed(-4, -40) + _JAW),
            ("tip", (-24, -13), "center", TONGUE[:, APEX - 1]),
            ("blade", (-32, -7), "center", TONGUE[:, anatomy.TIP - 1]),
            ("body", (-45, -10), "center", TONGUE[:, 22]),
            ("root", (-54, -27), "center", TONGUE[:, 9]),
        ]
        return [PartName(text, at, align, Shape(text, line([on]))) for text, at, align, on in found]  # type: ignore[arg-type]

    def _behind(self, x: float, z: float) -> np.ndarray:
        """A point at the back of the head, which goes with the speaker's pharynx."""
        return fixed(x + self._set_back, z)

    def _high(self, x: float, z: float) -> np.ndarray:
        """A point over the palate."""
        return fixed(x + self._set_back * np.interp(x, [-80, -40], [1, 0]), z + self._lift)

    def _landmark(self, name: str, x: float = 0.0, z: float = 0.0) -> np.ndarray:
        """A point near one of the profile's landmarks."""
        if name.startswith("nose"):
            return self._high(*(_UPPER_LIP + MRI["profile"][name] + (x, z)))
        return fixed(*(_LOWER_LIP + MRI["profile"][name] + (x, z)))

    def _upper_lip(self) -> np.ndarray:
        """From the base of the nose, round the lip, to the fold over the gum."""
        with_base = MRI["shares"]["nose_base_with_lip"] * _UPPER * [1, 0]
        return curve(
            [
                self._landmark("nose_base", 1.2, 0) + with_base,
                fixed(12.0, 13.5 + self._lift / 3) + _UPPER * [0.7, 0.4],
                fixed(13.7, 8.3) + _UPPER * [0.95, 0.85],
                fixed(*_UPPER_LIP) + _UPPER,
                fixed(12.3, 1.7) + _UPPER,
                fixed(8.8, 0.55) + _UPPER,
                fixed(5.4, 1.2) + _UPPER * [0.75, 1],
                fixed(3.3, 4.6) + _UPPER * [0.4, 0.7],
                fixed(2.3, 9.5) + _UPPER * [0.15, 0.25],
                fixed(1.0, 12.5),
                fixed(0.2, 10.0),
            ]
        )

    def _lower_lip(self) -> np.ndarray:
        """From the fold under the gum, round the lip, to the fold over the chin."""

        def on_lip(x: float, z: float, forward: float, upward: float) -> np.ndarray:
            return fixed(x, z) + _JAW + (_LOWER - _JAW) * [forward, upward]

        with_fold = MRI["shares"]["chin_fold_with_lip"]
        return curve(
            [
                on_lip(-1.9, -15.0, 0, 0),
                on_lip(-1.2, -20.0, 0, 0),
                on_lip(0.4, -16.5, 0.15, 0.35),
                on_lip(1.6, -10.5, 0.35, 0.8),
                on_lip(4.0, -7.2, 0.75, 1),
                on_lip(7.6, -6.5, 1, 1),
                on_lip(10.7, -7.9, 1, 1),
                on_lip(*_LOWER_LIP, 1, 1),
                on_lip(11.2, -14.8, 0.9, 0.9),
                on_lip(8.5, -19.0, 0.5, 0.55),
                self._landmark("chin_fold") + on_lip(0, 0, with_fold, with_fold),
            ]
        )

    def _chin(self) -> np.ndarray:
        """From the fold over the chin to the bottom of the neck."""
        throat = self._landmark("throat", 4, 0)
        return curve(
            [
                self.lower_lip[:, -1],
                self._landmark("chin", -1.2, 9.5) + _JAW,
                self._landmark("chin", 0.2, 1.5) + _JAW,
                self._landmark("chin", -2.6, -6.5) + _JAW,
                self._landmark("under_chin", -1, -1.5) + _JAW,
                self._landmark("under_chin", -18, -3) + 0.75 * _JAW,
                throat + fixed(12, 9.5) + 0.35 * _JAW,
                throat + fixed(3, 2) + 0.1 * _JAW,
                throat + fixed(-0.5, -9),
                throat + fixed(-3, -30),
            ]
        )

    def _nose(self) -> np.ndarray:
        """From the forehead, over the tip, to the nostril's front rim."""
        offsets = [
            (-15, 62),
            (-16, 42),
            (-15.5, 32),
            (-10, 20),
            (-3.5, 9.5),
            (0.5, 2),
            (0, -3.5),
            (-3.2, -7.2),
        ]
        return curve(self._landmark("nose_tip", *offset) for offset in [*offsets, (-6.2, -8.4)])

    def _nasal_roof(self) -> np.ndarray:
        """From the nostril's front rim to the top of the pharynx."""
        rim = [self._landmark("nose_tip", *offset) for offset in [(-6.2, -8.4), (-7.2, -5.5), (-10, 1.5)]]
        roof = [(7, 45.5), (-7, 51), (-25, 52), (-42, 47.5), (-55, 40.5), (-68, 35.5), (-78, 28.5), (-82, 18)]
        return curve([*rim, *(self._high(*point) for point in roof), self.back_wall[:, 0]])

    def _back_wall(self) -> np.ndarray:
        """The pharynx from behind the velum down, the arytenoids, and the back of the windpipe."""
        above = [self._behind(-82.3, 6), self._behind(-82.2, -10)]
        below = [(-79.6, -56), (-76.8, -59.5), (-75.4, -64), (-76.2, -70), (-78, -79), (-80, -100)]
        wall = _still(self.roof[anatomy.WALL + 4 : -1 : 4] - (0.2, 0))
        return curve([*above, *wall, *(self._behind(*point) for point in below)])

    def _velum(self) -> np.ndarray:
        """Along its underside to the uvula, and back over its top."""
        raised = self.roof[anatomy.HARD_PALATE_END : anatomy.VELUM_END + 1]
        under = [
            fixed(*at) + DRIVERS.moved_by("velum", *by)
            for at, by in zip(raised, velum_lowering(), strict=True)
        ]
        uvula, knee = (
            DRIVERS.moved_by("velum", *MRI["velum_lowering"][part]) for part in ("uvula", "velum_knee")
        )
        top = [
            under[-1],
            under[-1] + fixed(-1.9, -1.6),
            under[-1] + fixed(-3.6, 0.2),
            self._behind(-81.6, 5 + self._lift / 2) + 0.6 * uvula + 0.4 * knee,
            self._high(-82.2, 12) + knee,
            self._high(-78.5, 17.8) + knee,
            self._high(-69, 20.3) + 0.62 * knee,
            self._high(-57, 22) + 0.18 * knee,
            self._high(-46, 23),
        ]
        return joined(line(under[:-1]), curve(top))

    def _nasal_floor(self) -> np.ndarray:
        """From the velum's top to the base of the nose."""
        sill = [self._landmark("nose_base", *offset) for offset in [(-3, 5.6), (2.4, 4.9), (3.6, 3.2)]]
        floor = [self._high(*point) for point in [(-46, 23), (-30, 23.3), (-12, 23.2), (0, 24.4)]]
        return curve([*floor, *sill, self.upper_lip[:, 0]])

    def _epiglottis(self) -> np.ndarray:
        """From the bottom of the vallecula to its tip, and down its back to the larynx."""
        away = DRIVERS.moved_by("vallecula", -1, 0)
        facing, base = TONGUE[:, EPIGLOTTIS_TIP] + away, TONGUE[:, VALLECULA]
        middle = TONGUE[:, EPIGLOTTIS_TIP - 2] + 0.7 * away
        return curve(
            [
                base,
                middle + fixed(-0.2, 0),
                facing + fixed(-0.3, -1),
                facing + fixed(-1.5, 0.6),
                facing + fixed(-2.6, -1.4),
                middle + fixed(-2.9, -1),
                base + fixed(-3, -2),
                0.5 * (base + fixed(-1.5, -6)) + 0.5 * self._behind(-63, -58),
                self._behind(-62.5, -61),
            ]
        )

    def _airway(self) -> list[Shape]:
        """The far wall of the mouth and nose, with the conchae, and the way of breath through the nose."""
        nostril = line([self.nose[:, -1], self._landmark("nose_base", 3.6, 3.2)])
        lips = line([self.upper_lip[:, 25], self.lower_lip[:, 25]])
        around = line(
            [
                fixed(0, -45),
                fixed(-58, -55),
                fixed(-60, -_FAR),
                fixed(-95, -_FAR),
                fixed(-95, 65),
                fixed(8, 65),
            ]
        )
        conchae = [
            [(3, 32), (-10, 35.5), (-32, 34.5), (-50, 29.5), (-34, 28.5), (-12, 28.5)],
            [(-5, 42), (-14, 45.5), (-30, 44), (-45, 38), (-31, 38.3), (-15, 39)],
        ]
        path = [(-79.5, 12), (-75, 23), (-60, 28.5), (-40, 26.3), (-15, 26), (5, 29)]
        leaving = [self._landmark("nose_base", *offset) for offset in [(5.5, 7.5), (10.5, -0.5)]]
        breath = curve(
            [self._behind(-78.6, -16), self._behind(-79.4, -2), *(self._high(*p) for p in path), *leaving]
        )
        head = line(breath[:, -1] + fixed(*offset) for offset in [(-2.6, 0.6), (1.3, -2.4), (1.3, 2.5)])
        return [
            Shape("cavity", joined(nostril, lips, around), "cavity", closed=True),
            *(
                Shape("concha", curve((self._high(*p) for p in own), closed=True), "concha", closed=True)
                for own in conchae
            ),
            Shape("nostril", nostril, stroke="bone_line"),
            Shape("breath", breath, stroke="breath", width=2.4 * LINE, shown_by="nasal"),
            Shape("breath_head", head, "breath", closed=True, shown_by="nasal"),
        ]

    def _lower_face(self) -> list[Shape]:
        gum = _on_jaw(anatomy.FLOOR[2:4])
        sag = 0.5 * (fixed(-13.5, -24) + _JAW) + 0.5 * TONGUE[:, FRENULUM]
        floor = curve([TONGUE[:, FRENULUM], sag, *gum[::-1]])
        windpipe = curve(
            [*(self._behind(*p) for p in [(-65.5, -100), (-63.5, -78), (-62.3, -68)]), self.epiglottis[:, -1]]
        )
        throat = joined(windpipe, self.epiglottis[:, ::-1])
        under_tongue = line([TONGUE[:, anatomy.ROOT] + fixed(6, 0)])
        outline = joined(throat, under_tongue, floor, self.lower_lip, self.chin)
        mandible = [
            (-2.6, -19),
            (-8.6, -18),
            (-12, -28),
            (-14, -38),
            (-10.5, -46.5),
            (-2, -48),
            (3, -42),
            (0.3, -31),
        ]
        red = joined(
            self.lower_lip[:, 17:43],
            line([0.5 * (self.lower_lip[:, 17] + self.lower_lip[:, 42]) + fixed(-0.5, -0.8)]),
        )
        cartilage = joined(self.epiglottis[:, :36], line([self._behind(-61, -55)]))
        return [
            Shape("lower_face", outline, "skin", closed=True),
            Shape("epiglottis_area", cartilage, "soft", closed=True),
            *_area("lower_lip", red, "lip"),
            _bone("mandible", curve(_on_jaw(mandible), closed=True)),
            Shape(
                "mandible_unknown",
                curve(_on_jaw(mandible), closed=True),
                "unknown",
                closed=True,
                shown_by="jaw_unknown",
            ),
            _bone("hyoid", _ellipse(fixed(-53.5, -52.5) + 0.2 * _JAW, 3.6, 2.2, -25)),
            _bone("thyroid", _ellipse(self._behind(-57.5, -69), 1.6, 7, -6), "cartilage"),
            Shape("throat", throat, stroke="line"),
            Shape("floor", floor, stroke="line"),
            *_edge("lower_lip", self.lower_lip),
            *_edge("jaw", self.chin),
        ]

    def _tongue(self) -> list[Shape]:
        """With the fibres of the genioglossus, which fan out from the back of the chin."""
        origin = 0.8 * TONGUE[:, FRENULUM + 8] + 0.2 * TONGUE[:, FRENULUM + 13]
        middle = 0.5 * (TONGUE[:, 24] + TONGUE[:, -8])
        fibres = []
        for index in (3, 7, 11, 15, 19, 23, 27, 31):
            end = 0.86 * TONGUE[:, index] + 0.14 * middle
            bend = 0.42 * origin + 0.28 * end + 0.3 * middle
            points = curve([0.85 * origin + 0.15 * bend, bend, end])
            fibres.append(Shape("fibre", points, stroke="muscle", width=0.8 * LINE, shown_by="tongue_known"))
        return [*_area("tongue", self.tongue, "tongue"), *fibres, *_edge("tongue", self.tongue_surface)]

    def _skull(self) -> list[Shape]:
        edge = joined(self.nose, self.nasal_roof, self.back_wall)
        around = line(_still([(-_FAR, -_FAR), (-_FAR, _FAR), (10, _FAR)]))
        shapes = [Shape("skull", joined(edge, around), "skin", closed=True)]
        for top, bottom in ((5, -25), (-28.5, -41), (-44.5, -57), (-60.5, -73), (-76.5, -89)):
            corners = [(-89.5, top - 1), (-89.2, (top + bottom) / 2), (-88, bottom + 1), (-92, bottom)]
            corners += [(-102, bottom + 1), (-102.5, (top + bottom) / 2), (-100, top - 0.5), (-93, top)]
            shapes.append(_bone("vertebra", curve((self._behind(*p) for p in corners), 3, closed=True)))
        return [*shapes, Shape("nose_and_pharynx", edge, stroke="line")]

    def _upper_face(self) -> list[Shape]:
        floor = self._nasal_floor()
        under = [fixed(x, z + 2.0) for x, z in self.roof[anatomy.HARD_PALATE_END - 1 : anatomy.RIDGE : -5]]
        top = [self._high(*point) for point in [(4, 23.2), (-12, 22), (-30, 22.2), (-43, 21.8)]]
        maxilla = curve(
            [
                *top,
                *under,
                fixed(*self.roof[anatomy.GUM]) + fixed(-0.5, 3),
                fixed(-1, 12.5),
                fixed(-0.5, 18.5 + self._lift),
            ],
            closed=True,
        )
        red = joined(
            self.upper_lip[:, 9:33],
            line([0.5 * (self.upper_lip[:, 9] + self.upper_lip[:, 32]) + fixed(-0.6, 0.9)]),
        )
        return [
            Shape("upper_face", joined(floor, self.upper_lip, self.palate), "skin", closed=True),
            *_area("velum", joined(self.velum, line([self._high(-43, 21)])), "soft"),
            *_area("upper_lip", red, "lip"),
            _bone("maxilla", maxilla),
            Shape("nasal_floor", floor, stroke="line"),
            Shape("palate", self.palate, stroke="line"),
            *_edge("velum", self.velum),
            *_edge("upper_lip", self.upper_lip),
        ]

    def _teeth(self) -> list[Shape]:
        behind = self.roof[[3, anatomy.GUM - 1]]
        upper = [(0.2, 0), *behind, behind[-1] + (-0.6, 5), (-6, 17.5), (-4.2, 16.5), (-0.2, 10), (1.5, 4.5)]
        lower = [
            *anatomy.FLOOR[:2],
            (-7.9, -13),
            (-7.8, -20),
            (-7.3, -27),
            (-5.2, -23),
            (-2.2, -14.5),
            (-1.4, -8),
        ]
        return [
            Shape(name, curve(corners, 4, closed=True), "tooth", "line", 0.8 * LINE, closed=True)
            for name, corners in (("upper_tooth", _still(upper)), ("lower_tooth", _on_jaw(lower)))
        ]

    def _larynx(self) -> list[Shape]:
        """The vocal folds, with a wave along them while they vibrate."""
        folds = _ellipse(self._behind(-68.9, _GLOTTIS), 6.6, 1.7)
        wave = line(
            self._behind(x, _GLOTTIS) + DRIVERS.moved_by("voicing", 0, 2.6 * np.sin(turn) * np.sin(turn / 7))
            for x, turn in zip(np.linspace(-74.8, -63, 43), np.linspace(0, 7 * np.pi, 43), strict=True)
        )
        return [
            *_area("voicing", folds, "soft"),
            *_edge("voicing", joined(folds, folds[:, :1])),
            Shape("voice", wave, stroke="voice", width=2 * LINE, shown_by="voicing"),
        ]

    def _closures(self) -> list[Shape]:
        places = {"lip": 0.5 * (self.upper_lip[:, 25] + self.lower_lip[:, 25])}
        places |= {part: DRIVERS.point(f"{part}_closure") for part in ("tip", "body")}
        ring = Shape("", TONGUE, stroke="closure", width=2 * LINE, closed=True, layer="closure")
        return [
            replace(ring, name=f"{part}_closure", points=_ellipse(at, 3.6, 3.6), shown_by=f"{part}_closure")
            for part, at in places.items()
        ]


def band(sites: np.ndarray, colour: str) -> list[Shape]:
    """The 90% band about the tongue's surface, with narrower ones inside it, so that its edge is soft."""
    index = np.arange(VALLECULA, APEX + 5)
    normals = left_normals(anatomy.DRAWN_OUTLINE)[index]
    knots = [12, min(sites[-1], 20), sites[[0, -1]].mean(), sites[0]]
    fading = np.sin(np.interp(index, [VALLECULA, 8, APEX - 3, APEX + 4], [0, 1, 1, 0]) * np.pi / 2)
    reach = np.zeros_like(TONGUE[:, index])
    for point, own in zip(BAND_POINTS, np.eye(len(knots)), strict=True):
        reach[1 + DRIVERS.index(f"{point}_band")] = (np.interp(index, knots, own) * fading)[:, None] * normals
    soft = Shape("band", TONGUE, colour, closed=True, opacity=0.08, shown_by="tongue_known", layer="band")
    return [
        replace(
            soft, points=joined(TONGUE[:, index] + share * reach, (TONGUE[:, index] - share * reach)[:, ::-1])
        )
        for share in (1, 0.5)
    ]
