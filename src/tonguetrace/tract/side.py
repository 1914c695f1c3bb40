"""The head in midsagittal section, as shapes from the back of the picture to its front.

The bones, teeth and larynx are our own drawing, in mm in the reference frame.
"""

from dataclasses import replace

import numpy as np

from tonguetrace.tract import anatomy
from tonguetrace.tract.anatomy import APEX, FRENULUM, VALLECULA
from tonguetrace.tract.curves import left_normals
from tonguetrace.tract.pose import BAND_POINTS, DRIVERS
from tonguetrace.tract.profile import (
    GLOTTIS,
    JAW,
    LIPS_MEET,
    SMOOTH_TONGUE,
    TONGUE,
    TONGUE_SURFACE,
    Profile,
    fixed,
    on_jaw,
    still,
)
from tonguetrace.tract.shapes import LINE, Shape, View, between, corner, curve, joined, line
from tonguetrace.tract.tongue import Tract

BOX = (-106.0, -86.0, 38.0, 62.0)
_FAR = 130.0  # mm: beyond any edge of the picture


def side_view(tract: Tract, profile: Profile) -> View:
    below = [*_airway(profile), *_breath(profile), *_lower_face(profile), *_tongue(), *_band(tract, "band")]
    above = [*_skull(profile), *_upper_face(profile), *_teeth(profile), *_vocal_folds(profile)]
    return View(BOX, [*below, *above, *_closures(profile)])


def overlay(tract: Tract, profile: Profile) -> list[Shape]:
    """A second take's moving parts as lines, each only while it is known."""
    lines = [
        ("tongue", TONGUE_SURFACE, 2.2),
        ("velum", profile.velum, 1.3),
        ("upper_lip", between(profile.upper_lip, 1, 7), 1.3),
        ("lower_lip", between(profile.lower_lip, 3, 9), 1.3),
    ]
    return _band(tract, "second") + [
        Shape(part, points, stroke="second", width=weight * LINE, shown_by=f"{part}_known")
        for part, points, weight in lines
    ]


def _ellipse(centre: np.ndarray, width: float, height: float, tilt: float = 0.0) -> np.ndarray:
    turn = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    rim = (width * np.cos(turn) + 1j * height * np.sin(turn)) * np.exp(1j * np.radians(tilt))
    return line(centre + fixed(point.real, point.imag) for point in rim)


def _bone(name: str, points: np.ndarray, fill: str = "bone") -> Shape:
    return Shape(name, points, fill, "bone_line", 0.7 * LINE, closed=True)


def _edge(part: str, points: np.ndarray) -> list[Shape]:
    """A part's outline: solid while the part is known, and dashed while it is not."""
    return [
        Shape(part, points, stroke="line", shown_by=f"{part}_known"),
        Shape(f"{part}_unknown", points, stroke="unknown_line", dashed=True, shown_by=f"{part}_unknown"),
    ]


def _area(part: str, points: np.ndarray, fill: str) -> list[Shape]:
    """A part's colour, which turns grey while the part is not known."""
    return [
        Shape(f"{part}_area", points, fill, closed=True),
        Shape(f"{part}_area_unknown", points, "unknown", closed=True, shown_by=f"{part}_unknown"),
    ]


def _vermilion(surface: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """A lip's red: a stretch of its surface, closed by an arc that bulges into the flesh by `depth`."""
    start, end = surface[:, 0], surface[:, -1]
    return joined(surface, curve([end, (start + end) / 2 + depth, start]))


def _airway(profile: Profile) -> list[Shape]:
    """The far wall of the mouth and nose, with the conchae. The nostril and the cheek are its edges."""
    nostril = line([profile.nose[:, -1], profile.by_nose("nose_base", 2.3, 2.6)])
    upper, lower = (corner(lip, LIPS_MEET) for lip in (profile.upper_lip, profile.lower_lip))
    cheek = curve([upper, (upper + lower) / 2 + DRIVERS.moved_by("aperture", -0.2, 0), lower], 8)
    around = line(still([(0, -45), (-58, -50), (-58, -_FAR), (-100, -_FAR), (-100, 70), (5, 70)]))
    conchae = [
        [(3, 32), (-10, 35.5), (-32, 34.5), (-50, 30.5), (-34, 29), (-12, 29)],
        [(-5, 41), (-14, 44.3), (-30, 43), (-45, 37.8), (-31, 37.8), (-15, 38.5)],
    ]
    folds = [curve((profile.high(*point) for point in corners), closed=True) for corners in conchae]
    return [
        Shape("cavity", joined(nostril, cheek, around), "cavity", closed=True),
        *(Shape("concha", fold, "concha", closed=True) for fold in folds),
        Shape("nostril", nostril, stroke="bone_line"),
        Shape("cheek", cheek, stroke="bone_line"),
    ]


def _breath(profile: Profile) -> list[Shape]:
    """An arrow through the nose, while the velum is lowered."""
    rising = [profile.behind(-79.6, -12), profile.behind(-79.6, 0)]
    path = [(-79, 13), (-73, 23.5), (-58, 27), (-38, 26.3), (-15, 26.3), (5, 28.8)]
    leaving = [profile.by_nose("nose_base", *offset) for offset in [(5, 6.8), (10, -0.5)]]
    shaft = curve([*rising, *(profile.high(*point) for point in path), *leaving])
    head = line(shaft[:, -1] + fixed(*offset) for offset in [(-2.3, -0.4), (1.5, -2.6), (1.3, 1.9)])
    return [
        Shape("breath", shaft, stroke="breath", width=2 * LINE, shown_by="nasal"),
        Shape("breath_head", head, "breath", closed=True, shown_by="nasal"),
    ]


def _lower_face(profile: Profile) -> list[Shape]:
    inside_tongue = line([TONGUE[:, anatomy.ROOT] + fixed(6, 0)])
    flesh = joined(profile.throat, inside_tongue, profile.mouth_floor, profile.lower_lip, profile.chin)
    corners = [
        (-2.8, -20),
        (-8.4, -18.5),
        (-12, -28),
        (-14, -38),
        (-10.5, -46.5),
        (-2, -48),
        (3, -42),
        (0.5, -31),
    ]
    mandible = curve(on_jaw(corners), closed=True)
    stalk = [
        profile.epiglottis[:, -1],
        corner(profile.epiglottis, 7) + fixed(2.4, 0.6),
        profile.epiglottis[:, 0],
    ]
    return [
        Shape("lower_face", flesh, "skin", closed=True),
        Shape("epiglottis", joined(profile.epiglottis, curve(stalk)), "soft", closed=True),
        *_area("lower_lip", _vermilion(between(profile.lower_lip, 3.8, 8), fixed(-0.2, -0.2)), "lip"),
        _bone("mandible", mandible),
        Shape("mandible_unknown", mandible, "unknown", closed=True, shown_by="jaw_unknown"),
        _bone("hyoid", _ellipse(fixed(-53.5, -52.5) + 0.2 * JAW, 3.6, 2.2, -25)),
        _bone("thyroid", _ellipse(profile.behind(-58, -68.5), 1.6, 7, -4), "cartilage"),
        Shape("throat", profile.throat, stroke="line"),
        Shape("mouth_floor", profile.mouth_floor, stroke="line"),
        *_edge("lower_lip", profile.lower_lip),
        *_edge("jaw", profile.chin),
    ]


def _tongue() -> list[Shape]:
    """With the fibres of the genioglossus, which fan out from the back of the chin."""
    origin = 0.8 * TONGUE[:, FRENULUM + 8] + 0.2 * TONGUE[:, FRENULUM + 13]
    middle = 0.5 * (TONGUE[:, anatomy.DORSUM + 4] + TONGUE[:, -8])
    fibres = []
    for index in range(VALLECULA + 1, anatomy.TIP, 4):
        end = 0.86 * TONGUE[:, index] + 0.14 * middle
        bend = 0.42 * origin + 0.28 * end + 0.3 * middle
        points = curve([0.85 * origin + 0.15 * bend, bend, end])
        fibres.append(Shape("fibre", points, stroke="muscle", width=0.8 * LINE, shown_by="tongue_known"))
    return [*_area("tongue", SMOOTH_TONGUE, "tongue"), *fibres, *_edge("tongue", TONGUE_SURFACE)]


def _band(tract: Tract, colour: str) -> list[Shape]:
    """The 90% band about the tongue's surface, and a narrower one inside it, so that its edge is soft."""
    index = np.arange(VALLECULA, APEX + 5)
    back, front = np.clip(tract.sites[-1], anatomy.DORSUM - 4, anatomy.DORSUM), tract.sites[0]
    places = [anatomy.DORSUM - 8, back, (back + front) / 2, front]  # of `BAND_POINTS`
    fading = np.sin(np.interp(index, [VALLECULA + 2, 9, APEX - 3, APEX + 4], [0, 1, 1, 0]) * np.pi / 2)
    outward = fading[:, None] * left_normals(anatomy.DRAWN_OUTLINE)[index]
    surface, reach = TONGUE[:, index], np.zeros_like(TONGUE[:, index])
    for point, own in zip(BAND_POINTS, np.eye(len(places)), strict=True):
        reach[1 + DRIVERS.index(f"{point}_band")] = np.interp(index, places, own)[:, None] * outward
    areas = [joined(surface + share * reach, (surface - share * reach)[:, ::-1]) for share in (1, 0.5)]
    return [
        Shape("band", area, colour, closed=True, opacity=0.075, shown_by="tongue_known", layer="band")
        for area in areas
    ]


def _skull(profile: Profile) -> list[Shape]:
    edge = joined(profile.nose, profile.nasal_roof, profile.back_wall)
    around = line(still([(-_FAR, -_FAR), (-_FAR, _FAR), (10, _FAR)]))
    shapes = [Shape("skull", joined(edge, around), "skin", closed=True)]
    for top, bottom in (
        (4, -25),
        (-28.5, -41),
        (-44.5, -57),
        (-60.5, -73),
        (-76.5, -89),
        (-92.5, -105),
        (-108.5, -121),
    ):
        front = [
            (-91, top),
            (-89, top - 2.2),
            (-89.2, (top + bottom) / 2),
            (-88.4, bottom + 2),
            (-90.5, bottom),
        ]
        corners = front + [(-191 - x, z) for x, z in reversed(front)]
        vertebra = curve((profile.behind(*point) for point in corners), 3, closed=True)
        shapes.append(replace(_bone("vertebra", vertebra), opacity=0.65))
    return [*shapes, Shape("nose_and_pharynx", edge, stroke="line")]


def _upper_face(profile: Profile) -> list[Shape]:
    roof, velum = profile.roof, profile.velum
    top = [profile.high(*point) for point in [(4, 23), (-12, 21.9), (-30, 22), (-44, 21.7)]]
    under = still(roof[[anatomy.HARD_PALATE_END, *range(30, anatomy.RIDGE, -5)]] + (0, 2))
    front = [fixed(*roof[anatomy.GUM] + (-0.5, 3)), fixed(-1.2, 12.5), profile.high(-0.5, 18.5)]
    joint = curve([velum[:, -1], (velum[:, -1] + velum[:, 0]) / 2 + fixed(1.5, 0), velum[:, 0]])
    return [
        Shape(
            "upper_face", joined(profile.nasal_floor, profile.upper_lip, profile.palate), "skin", closed=True
        ),
        *_area("velum", joined(velum, joint), "soft"),
        *_area("upper_lip", _vermilion(between(profile.upper_lip, 2, 6.2), fixed(0, 0.3)), "lip"),
        _bone("maxilla", curve([*top, *under, *front], closed=True)),
        Shape("nasal_floor", profile.nasal_floor, stroke="line"),
        Shape("palate", profile.palate, stroke="line"),
        *_edge("velum", velum),
        *_edge("upper_lip", profile.upper_lip),
    ]


def _teeth(profile: Profile) -> list[Shape]:
    """Each from its edge, up its back to its root, and down its front."""
    back, neck = profile.roof[[3, anatomy.GUM - 1]] + (0, 0.3)
    upper = [
        (0.2, 0),
        back,
        neck,
        (neck + np.array([-7, 17])) / 2 - (0.4, 1),
        (-6.6, 17),
        (-4.6, 16.2),
        (-0.4, 10),
        (1.5, 4.5),
    ]
    lower = [
        *anatomy.FLOOR[:2],
        (-7.7, -13),
        (-7.8, -20),
        (-7.3, -27),
        (-5.2, -23),
        (-2.2, -14.5),
        (-1.4, -8),
    ]
    shapes = []
    for name, corners in (("upper_tooth", still(upper)), ("lower_tooth", on_jaw(lower))):
        tooth = curve(corners, closed=True)
        crown = joined(between(tooth, 6, len(corners)), between(tooth, 0, 2))
        shapes += [_bone(name, tooth, "tooth"), Shape(f"{name}_crown", crown, stroke="line")]
    return shapes


def _vocal_folds(profile: Profile) -> list[Shape]:
    """With a wave along them while they vibrate."""
    folds = _ellipse(profile.behind(-68.9, GLOTTIS), 6.5, 1.6)
    turns = np.linspace(0, 7 * np.pi, 43)
    wave = line(
        profile.behind(x, GLOTTIS) + DRIVERS.moved_by("voicing", 0, 3 * np.sin(turn) * np.sin(turn / 7))
        for x, turn in zip(np.linspace(-74.8, -63, len(turns)), turns, strict=True)
    )
    return [
        *_area("voicing", folds, "soft"),
        *_edge("voicing", joined(folds, folds[:, :1])),
        Shape("voice", wave, stroke="voice", width=1.8 * LINE, shown_by="voicing"),
    ]


def _closures(profile: Profile) -> list[Shape]:
    places = {
        "lip_closure": (corner(profile.upper_lip, LIPS_MEET) + corner(profile.lower_lip, LIPS_MEET)) / 2
    }
    places |= {name: DRIVERS.point(name) for name in ("tip_closure", "body_closure")}
    return [
        Shape(
            name, _ellipse(at, 4, 4), None, "closure", 1.8 * LINE, closed=True, shown_by=name, layer="closure"
        )
        for name, at in places.items()
    ]
