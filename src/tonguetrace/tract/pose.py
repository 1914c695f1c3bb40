"""From tracks to poses: for each frame, the numbers that move the shapes of the head."""

import numpy as np

from tonguetrace.tracks import BAND, TONGUE, Tracks, coordinates
from tonguetrace.tract import anatomy
from tonguetrace.tract.anatomy import REST_APERTURE
from tonguetrace.tract.contact import CONTACT, pulled_in
from tonguetrace.tract.curves import points_along
from tonguetrace.tract.roof import polar
from tonguetrace.tract.shapes import Drivers
from tonguetrace.tract.tongue import Tract

PARTS = ("tongue", "jaw", "upper_lip", "lower_lip", "velum", "voicing")  # that can be unknown
OUTLINE_POINTS = [f"outline_{index}" for index in range(len(anatomy.OUTLINE))]
BAND_POINTS = ("root", *TONGUE[::-1])
DRIVERS = Drivers(
    [
        *coordinates(["jaw", "upper_lip", "lower_lip"]),  # mm from rest
        *("aperture", "rounding", "vallecula", "width"),  # mm
        *("velum", "nasal", "voicing"),  # this line and the next three run from 0 to 1
        *(f"{part}_{state}" for part in PARTS for state in ("known", "unknown")),
        *("any_unknown", "any_closure"),
        *(f"{part}_closure" for part in ("lip", "tip", "body")),
        *coordinates(["tip_closure", "body_closure"]),
        *(f"{point}_band" for point in BAND_POINTS),  # mm either side
        *coordinates(OUTLINE_POINTS),
    ]
)

_ROOT_SPREAD = 2.7  # mm by which the front of the tongue misses the root in MRI (benchmarks/mri.py)
_CLOSED, _OPEN = 0.5, 1.0  # mm: a closure's mark fades out between these gaps
_ORAL, _NASAL = 0.25, 0.6  # the breath through the nose fades in between these lowerings
_LEAST_VELUM_SHARE = 0.65  # of its lowering, which a velum keeps when the tongue pushes it up
_UNDER_THE_UVULA = 2.0  # mm that a velum leaves over the tongue, where it can
_REST_VALLECULA = 2.0  # mm between the root and the tip of the epiglottis
_EPIGLOTTIS_ROOM = 3.6  # mm: its thickness, and a little air behind it
EPIGLOTTIS_TIP = 6  # the outline's point that it faces
# How far the drawn lips can go from rest, as the lowest and highest (x, z), before they meet the teeth.
_UPPER_LIP_RANGE = ((-2.0, -3.5), (8.0, 5.0))
_LOWER_LIP_RANGE = ((-4.0, -8.0), (10.0, 30.0))  # from the jaw
_ROUNDING_PER_PROTRUSION, _ROUNDING_RANGE = 1.6, (-0.8, 3.4)  # by eye: /u/ halves the mouth's width


def pose_rows(tracks: Tracks, tract: Tract) -> np.ndarray:
    """Frames × `DRIVERS`, from tracks that `tract` has described.

    A part that was neither measured nor estimated in a frame is at rest there, and marked unknown.
    """
    parameters = tracks.array(anatomy.PARAMETERS)
    lowering, voicing = _channel(tracks, "velum"), _channel(tracks, "voicing")
    lips = {lip: tract.movement(tracks, lip) for lip in ("upper_lip", "lower_lip")}
    has_jaw = np.isfinite(tract.movement(tracks, "jaw")[:, 1]) | tracks.origin.is_estimate
    known = {
        "tongue": np.isfinite(parameters).all(axis=1),
        "jaw": np.isfinite(parameters[:, 0]) & has_jaw,
        "velum": np.isfinite(lowering),
        "voicing": np.isfinite(voicing),
    } | {lip: np.isfinite(movement).all(axis=1) for lip, movement in lips.items()}

    parameters = np.nan_to_num(parameters)
    jaw = tract.jaw_movement(parameters)
    outlines = tract.outlines(parameters)
    # An unknown velum is drawn half way, which claims neither an oral nor a nasal sound.
    velum = _drape_velum(tract, outlines, np.where(known["velum"], lowering, 0.5).clip(0, 1))
    columns = _lips(tracks, tract, jaw, lips["upper_lip"], lips["lower_lip"])
    columns |= _closures(tract, parameters, known["tongue"]) | _band(tracks) | _xz("jaw", jaw)
    columns |= {
        "width": tract.width(parameters),
        "vallecula": _vallecula(tract, outlines),
        "velum": velum,
        "nasal": np.interp(np.nan_to_num(lowering), [_ORAL, _NASAL], [0, 1]),
        "voicing": np.nan_to_num(voicing),
        "any_unknown": ~np.all(list(known.values()), axis=0),
        "any_closure": np.max([columns[f"{part}_closure"] for part in ("lip", "tip", "body")], axis=0),
    }
    for part, is_known in known.items():
        columns |= {f"{part}_known": is_known, f"{part}_unknown": ~is_known}
    outline_columns = outlines.reshape(len(tracks), 2 * len(OUTLINE_POINTS))
    others = [columns[name] for name in DRIVERS[: -outline_columns.shape[1]]]
    return np.column_stack([np.array(others, np.float32).T, outline_columns])


def sensor_points(tracks: Tracks, tract: Tract) -> np.ndarray:
    """Frames × sensors × (x, z): where the tract's sensors are, in the drawing's frame."""
    return np.stack([tract.movement(tracks, name) + rest for name, rest in tract.rest.items()], axis=1)


def velum_lowering() -> np.ndarray:
    """Roof points × (x, z): how far a lowered velum moves each point from the hard palate to the uvula."""
    share = np.linspace(0, 1, anatomy.VELUM_END - anatomy.HARD_PALATE_END + 1) ** 1.6
    return share[:, None] * anatomy.MRI["velum_lowering"]["uvula"]


def _channel(tracks: Tracks, name: str) -> np.ndarray:
    return tracks.channels.get(name, np.full(len(tracks), np.nan))


def _xz(name: str, points: np.ndarray) -> dict[str, np.ndarray]:
    return dict(zip(coordinates([name]), points.T, strict=True))


def _closed(gap: np.ndarray) -> np.ndarray:
    return np.nan_to_num(np.interp(gap, [_CLOSED, _OPEN], [1, 0]))


def _lips(
    tracks: Tracks, tract: Tract, jaw: np.ndarray, upper: np.ndarray, lower: np.ndarray
) -> dict[str, np.ndarray]:
    """A sensor sits outside its lip, so the edges that are drawn part by the aperture, and no further."""
    gap = tract.lips(tracks).get("lip_aperture", np.full(len(tracks), np.nan))
    upper = np.nan_to_num(upper).clip(*_UPPER_LIP_RANGE)
    lower = np.where(np.isfinite(lower), lower, jaw)
    lower[:, 1] = np.where(np.isfinite(gap), upper[:, 1] + REST_APERTURE - gap, lower[:, 1])
    lower = jaw + (lower - jaw).clip(*_LOWER_LIP_RANGE)
    lower[:, 1] = np.minimum(lower[:, 1], upper[:, 1] + REST_APERTURE)
    protrusion = (upper[:, 0] + lower[:, 0]) / 2
    return {
        **_xz("upper_lip", upper),
        **_xz("lower_lip", lower),
        "aperture": upper[:, 1] + REST_APERTURE - lower[:, 1],
        "rounding": (_ROUNDING_PER_PROTRUSION * protrusion).clip(*_ROUNDING_RANGE),
        "lip_closure": _closed(gap),
    }


def _closures(tract: Tract, parameters: np.ndarray, has_tongue: np.ndarray) -> dict[str, np.ndarray]:
    found, columns = tract.constrictions(parameters), {}
    for part in ("tip", "body"):
        columns[f"{part}_closure"] = _closed(found[f"{part}_constriction_degree"]) * has_tongue
        columns |= _xz(f"{part}_closure", points_along(tract.roof, found[f"{part}_constriction_place"]))
    return columns


def _band(tracks: Tracks) -> dict[str, np.ndarray]:
    """The outline runs level over the sensors, so its spread is that of their heights.

    The root stands upright. It has the spread of the dorsum's x, and that of having no sensor.
    """
    spreads = {point: np.nan_to_num(_channel(tracks, f"{point}_z_sd")) for point in TONGUE}
    spreads["root"] = np.hypot(_ROOT_SPREAD, np.nan_to_num(_channel(tracks, "tongue_dorsum_x_sd")) / 2)
    return {f"{point}_band": BAND * spread for point, spread in spreads.items()}


def _drape_velum(tract: Tract, outlines: np.ndarray, lowering: np.ndarray) -> np.ndarray:
    """The lowering that is drawn. The velum yields to the tongue first, and then `outlines` to the velum."""
    raised = tract.roof[anatomy.HARD_PALATE_END : anatomy.VELUM_END + 1]
    angles, lowered_radii = polar(raised + velum_lowering())
    depths = np.interp(angles, *polar(tract.roof)) - lowered_radii
    back = outlines[:, anatomy.ROOT : anatomy.TIP]
    # Past the uvula the depth fades slowly enough for the outline's edges to clear its tip.
    depth = np.interp(polar(back)[0], np.r_[angles, angles[-1] + [0.15, 0.5]], np.r_[depths, depths[-1], 0])
    clearance = tract.clearance(back)
    room = ((clearance - _UNDER_THE_UVULA) / depth.clip(1)).min(axis=1, where=depth > 1, initial=1)
    drawn = room.clip(_LEAST_VELUM_SHARE * lowering, lowering)
    excess = (drawn[:, None] * depth + CONTACT - clearance).clip(0)
    back[:] = pulled_in(back, excess)
    return drawn


def _vallecula(tract: Tract, outlines: np.ndarray) -> np.ndarray:
    """The epiglottis follows only part of the root's movement, and stays clear of the pharynx's wall."""
    root = outlines[:, EPIGLOTTIS_TIP]
    advance = root[:, 0] - tract.free_outlines(np.zeros((1, len(anatomy.MODES))))[0, EPIGLOTTIS_TIP, 0]
    left_behind = (1 - anatomy.MRI["shares"]["epiglottis_with_root"]) * advance
    return np.minimum(_REST_VALLECULA + left_behind, tract.clearance(root) - _EPIGLOTTIS_ROOM).clip(0)
