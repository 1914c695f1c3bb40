"""Which sensor is which, and which way the axes grow, from where sensors lie and how they move.

The two lips anchor the face. Every choice of lips, axes and unit is tried, and the other sensors are
sorted by their place behind those lips. A proposal is made only if exactly one choice gives a whole mouth.

Lengths are in mm. The limits leave room around the speakers of HPRC, MOCHA, XRMB and STEM-E2VA;
`benchmarks/describe.py` tries them on those and on others.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, permutations

import numpy as np

from tonguetrace.io.axes import OUR_AXES, axes_of, axis_matrix
from tonguetrace.io.units import MILLIMETRES
from tonguetrace.motion.plausibility import right_angle_turns
from tonguetrace.motion.sensors import FRONT_TO_BACK
from tonguetrace.tracks import Tracks, coordinates

_UNITS = ("mm", "cm", "m", "mm/100", "um")
_FEWEST_FRAMES, _FRAMES_ENOUGH = 50, 3000
_LIP_DISTANCE = (12.0, 50.0)
_UPRIGHT = 0.75  # the least cosine between the line of the lips and the vertical: 41°
_MIDLINE = 18.0  # a sensor on the tongue's midline may lie this far to the side
_CORNER_SIDE = (18.0, 45.0)
_CORNER_DEPTH = 35.0  # behind the lips, as is the jaw's sensor at the incisors or the chin
_TONGUE_DEPTH = (12.0, 95.0)
_VELUM_DEPTH = 60.0
_NOSE_HEIGHT = 20.0  # above the upper lip. Only from here up may a sensor lie ahead of the lips.
_AHEAD = 3.0
_LEAST_MOVEMENT = 1.0  # of a tongue in speech, as a standard deviation
_STILL = 0.25  # of the liveliest tongue sensor's movement. A reference moves less, from noise alone.
_SLUGGISH = 0.7  # of the tongue's movement from front to back. The jaw's is less.
_CLEARLY = 1.2  # times as much. The lower lip moves up and down by more than this times the upper.
_RIGID = 0.12  # of the jaw's movement. The distance to a second sensor on the jaw varies less.
_IN_STEP = 0.6  # the least correlation of neighbours at the back of the tongue. The tip is freer.
_X, _Y, _Z = range(3)


@dataclass(frozen=True)
class Proposal:
    """Our `names` for the sensors that were recognised. Left and right hold if the axes are right-handed."""

    names: dict[str, str]
    axes: str
    units: str


@dataclass(frozen=True)
class _Sensor:
    name: str
    path: np.ndarray  # frames × (forward, left, up)

    @cached_property
    def place(self) -> np.ndarray:
        return self.path.mean(axis=0)

    @cached_property
    def spread(self) -> np.ndarray:
        return self.path.std(axis=0)

    @cached_property
    def movement(self) -> float:
        return float(np.linalg.norm(self.spread))

    def distance_to(self, other: "_Sensor") -> float:
        return float(np.linalg.norm(self.place - other.place))

    def agreement(self, other: "_Sensor") -> float:
        """The correlation of two sensors' displacements."""
        first, second = ((sensor.path - sensor.place).ravel() for sensor in (self, other))
        return float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second) or 1))


def propose_sensors(tracks: Tracks) -> Proposal | None:
    """Names, axes and unit for tracks that were read as if in mm and our axes; None if they are unclear.

    It needs a take of speech with both lips and two to four sensors on the tongue, and a head that
    is held or corrected.
    """
    names, positions = _live_positions(tracks)
    if len(positions) < _FEWEST_FRAMES or len(names) < 4:
        return None
    is_flat = not positions[:, :, _Y].any()
    own_axes = axis_matrix(OUR_AXES[2 if is_flat else 3], 2 if is_flat else 3)
    proposals = []
    for units in _UNITS:
        for turn in right_angle_turns(is_flat=is_flat):
            places = positions.mean(axis=0) @ turn * MILLIMETRES[units]
            for upper, lower in _possible_lips(places):
                in_face_frame = _face_frame(positions @ turn * MILLIMETRES[units], upper, lower)
                sensors = [_Sensor(name, in_face_frame[:, index]) for index, name in enumerate(names)]
                if found := _mouth(sensors, sensors[upper], sensors[lower]):
                    proposals.append(Proposal(found, axes_of(own_axes @ turn), units))
    return proposals[0] if len(proposals) == 1 else None


def _live_positions(tracks: Tracks) -> tuple[list[str], np.ndarray]:
    """The sensors that are mostly there, and frames × sensors × 3 for the frames that have them all."""
    tracks = tracks.frames(slice(None, None, 1 + len(tracks) // _FRAMES_ENOUGH))
    names = [point for point in tracks.points if np.isfinite(tracks[f"{point}_z"]).mean() > 0.5]
    unmeasured = [y for y in coordinates(names, "y") if y not in tracks or np.isnan(tracks[y]).all()]
    tracks = tracks.with_channels(dict.fromkeys(unmeasured, np.zeros(len(tracks))))
    positions = tracks.array(coordinates(names, "xyz")).reshape(len(tracks), len(names), 3)
    return names, positions[np.isfinite(positions).all(axis=(1, 2))]


def _possible_lips(places: np.ndarray) -> list[tuple[int, int]]:
    """The pairs of which the first lies over the second, about as far as lips do."""
    lines = places[:, None] - places
    lengths = np.linalg.norm(lines, axis=2)
    fit = (_LIP_DISTANCE[0] < lengths) & (lengths < _LIP_DISTANCE[1]) & (lines[:, :, _Z] > _UPRIGHT * lengths)
    fit &= np.abs(lines[:, :, _Y]) < _MIDLINE / 2
    return [(upper, lower) for upper, lower in permutations(range(len(places)), 2) if fit[upper, lower]]


def _face_frame(positions: np.ndarray, upper: int, lower: int) -> np.ndarray:
    """With the origin between the lips, and tilted so that they stand upright."""
    lips = positions[:, [upper, lower]].mean(axis=0)
    forward, _, up = lips[0] - lips[1]
    cosine, sine = np.array([up, forward]) / np.hypot(up, forward)
    tilt = np.array([[cosine, 0, sine], [0, 1, 0], [-sine, 0, cosine]])
    return (positions - lips.mean(axis=0)) @ tilt


def _mouth(sensors: list[_Sensor], upper: _Sensor, lower: _Sensor) -> dict[str, str] | None:
    """Our name for each sensor that is recognised behind these lips, or None if they are no lips."""
    others = [sensor for sensor in sensors if sensor is not upper and sensor is not lower]
    below_nose = (sensor for sensor in others if sensor.place[_Z] < upper.place[_Z] + _NOSE_HEIGHT)
    if any(sensor.place[_X] > _AHEAD for sensor in below_nose):
        return None
    if lower.spread[_Z] < _CLEARLY * upper.spread[_Z]:
        return None
    inside = [s for s in others if -s.place[_X] < _TONGUE_DEPTH[1] and abs(s.place[_Y]) < _MIDLINE]
    jaw = _jaw(inside, lower)
    tongue = _tongue_and_velum(inside, jaw, lower)
    velum = tongue.pop() if _ends_in_a_velum(tongue) else None
    if not _is_a_tongue(tongue, lower):
        return None
    parts = {"upper_lip": upper, "lower_lip": lower, "jaw": jaw, "velum": velum, **_corners(others, upper)}
    parts |= dict(zip(FRONT_TO_BACK[len(tongue)], tongue, strict=True))
    return {sensor.name: ours for ours, sensor in parts.items() if sensor}


def _jaw(inside: list[_Sensor], lower_lip: _Sensor) -> _Sensor | None:
    """It lies low behind the lower lip, and goes to and fro no more than that, unlike the tongue."""
    liveliest = max((sensor.movement for sensor in inside), default=0.0)
    tongue_to_and_fro = max((sensor.spread[_X] for sensor in inside), default=0.0)
    most_to_and_fro = min(_CLEARLY * lower_lip.spread[_X], _SLUGGISH * tongue_to_and_fro)
    possible = [
        sensor
        for sensor in inside
        if -sensor.place[_X] < _CORNER_DEPTH
        and sensor.place[_Z] < 0
        and sensor.spread[_X] < most_to_and_fro
        and sensor.movement > _STILL / 2 * liveliest
    ]
    return min(possible, key=lower_lip.distance_to, default=None)


def _tongue_and_velum(inside: list[_Sensor], jaw: _Sensor | None, lower_lip: _Sensor) -> list[_Sensor]:
    """From the front: all that is neither a reference nor on the jaw."""
    liveliest = max((sensor.movement for sensor in inside), default=0.0)
    moving = [sensor for sensor in inside if sensor.movement > _STILL * liveliest]
    return sorted((s for s in moving if not (jaw and _is_fixed_to(s, jaw))), key=lower_lip.distance_to)


def _is_fixed_to(sensor: _Sensor, jaw: _Sensor) -> bool:
    return np.linalg.norm(sensor.path - jaw.path, axis=1).std() < _RIGID * jaw.movement


def _ends_in_a_velum(from_the_front: list[_Sensor]) -> bool:
    """The velum lies far back, and moves less than the tongue and not with it."""
    if len(from_the_front) < 3:
        return False
    *tongue, last = from_the_front
    usual = float(np.median([sensor.movement for sensor in tongue]))
    return -last.place[_X] > _VELUM_DEPTH and last.movement < usual and last.agreement(tongue[-1]) < _IN_STEP


def _is_a_tongue(sensors: list[_Sensor], lower_lip: _Sensor) -> bool:
    """They lie behind the lips and over the lower one, and move together, in the midline plane."""
    if len(sensors) not in FRONT_TO_BACK:
        return False
    places, spreads = np.array([s.place for s in sensors]), np.array([s.spread for s in sensors])
    return bool(
        (-places[:, _X] > _TONGUE_DEPTH[0]).all()
        and places[:, _Z].mean() > lower_lip.place[_Z]
        and min(sensor.movement for sensor in sensors) > _LEAST_MOVEMENT
        and spreads.sum(axis=0).argmin() == _Y
        and all(front.agreement(back) > _IN_STEP / 2 for front, back in pairwise(sensors))
    )


def _corners(sensors: list[_Sensor], upper_lip: _Sensor) -> dict[str, _Sensor]:
    """On each side, the one sensor that lies level with the mouth and just behind the lips."""
    corners = {}
    for name, side in (("left_lip_corner", 1), ("right_lip_corner", -1)):
        found = [
            sensor
            for sensor in sensors
            if _CORNER_SIDE[0] < side * sensor.place[_Y] < _CORNER_SIDE[1]
            and -sensor.place[_X] < _CORNER_DEPTH
            and abs(sensor.place[_Z]) < upper_lip.place[_Z]
        ]
        if len(found) == 1:
            corners[name] = found[0]
    return corners
