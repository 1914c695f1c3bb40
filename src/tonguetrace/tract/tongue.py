"""A vocal tract with its tongue: from sensors to parameters, and from parameters to shapes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from tonguetrace.tracks import Tracks, coordinates
from tonguetrace.tract import anatomy
from tonguetrace.tract.anatomy import HIGHEST, LOWEST, MODES, OUTLINE, PARAMETERS
from tonguetrace.tract.contact import CONTACT, held_back
from tonguetrace.tract.curves import along, arc_lengths
from tonguetrace.tract.roof import REGIONS, Roof

_SENSOR_NOISE = 0.5  # mm, about an articulograph's accuracy; with the controls' spread it sets the ridge
_JAW_WEIGHT = 3.0  # its sensor is on bone, so it outweighs a point on the tongue
_JAW_PER_LOWER_LIP = 0.5  # with no jaw sensor, half of the lip's movement is put down to the jaw
_VELUM_RANGE = 1.5  # mm, at least: its sensor's fall from voiced stops to nasals in MOCHA-TIMIT's msak0
_FRAMES_AT_ONCE = 2000


def tongue_sensors(names: Mapping[str, Any] | list[str]) -> list[str]:
    return [name for name in names if name.startswith("tongue_")]


def sensor_sites(means: np.ndarray) -> np.ndarray:
    """Where on the outline sensors sit, as indices, given their mean positions from front to back."""
    behind_tip = arc_lengths(OUTLINE[anatomy.TIP :: -1])
    return anatomy.TIP - np.interp(arc_lengths(means), behind_tip, np.arange(len(behind_tip)))


@dataclass(frozen=True, eq=False)
class Tract:
    """One speaker's tract. Without arguments, the reference tract of the default model.

    `turn` (radians) and `shift` take the speaker's own x and z into the reference frame, where
    `rest` (each sensor's mean position, the tongue's from front to back) and `roof` are given.
    """

    rest: Mapping[str, Any] = field(default_factory=anatomy.REST.copy)
    roof: np.ndarray = field(default_factory=anatomy.ROOF.copy)
    turn: float = 0.0
    shift: tuple[float, float] = (0.0, 0.0)
    closed_lips: float = anatomy.CLOSED_LIPS

    def to_json(self) -> dict[str, Any]:
        rest = [[name, *np.round(point, 2).tolist()] for name, point in self.rest.items()]
        own = {"turn": self.turn, "shift": list(self.shift), "closed_lips": self.closed_lips}
        return own | {"rest": rest, "roof": self.roof.round(2).tolist()}

    @classmethod
    def from_json(cls, value: Any) -> "Tract":
        """From what `to_json` gave, or from the word "reference"."""
        if value == "reference":
            return cls()
        rest = {name: (x, z) for name, x, z in value["rest"]}
        shift = tuple(value["shift"])
        return cls(rest, np.array(value["roof"]), value["turn"], shift, value["closed_lips"])

    def place(self, points: np.ndarray) -> np.ndarray:
        """The speaker's (x, z) in the reference frame."""
        return points @ self._rotation + self.shift

    def to_speaker(self, points: np.ndarray) -> np.ndarray:
        """The inverse of `place`."""
        return (points - self.shift) @ self._rotation.T

    def movement(self, tracks: Tracks, point: str) -> np.ndarray:
        """Frames × (x, z) from rest, and NaN for a point that was not measured."""
        if point not in self.rest or f"{point}_x" not in tracks or f"{point}_z" not in tracks:
            return np.full((len(tracks), 2), np.nan)
        return self.place(tracks.array(coordinates([point]))) - self.rest[point]

    @cached_property
    def sensors(self) -> list[str]:
        return tongue_sensors(self.rest)

    @cached_property
    def sites(self) -> np.ndarray:
        return sensor_sites(np.array([self.rest[name] for name in self.sensors]))

    @cached_property
    def rest_outline(self) -> np.ndarray:
        """The reference outline, bent to pass through this speaker's mean sensor positions."""
        offsets = np.array([self.rest[name] for name in self.sensors]) - along(OUTLINE, self.sites)
        knots = np.r_[0, self.sites[::-1], anatomy.APEX + 8, anatomy.APEX + 20]
        values = np.vstack([[0, 0], offsets[::-1], offsets[0], [0, 0]])
        index = np.arange(len(OUTLINE))
        return OUTLINE + np.column_stack([np.interp(index, knots, axis) for axis in values.T])

    def fit(self, tracks: Tracks) -> np.ndarray:
        """Frames × the five midsagittal parameters that come closest to the sensors.

        Each stays within its range, and so does the width that keeps the tongue's volume.
        A frame with no tongue sensor is NaN.
        """
        jaw = self.movement(tracks, "jaw")[:, 1]
        jaw = np.where(np.isnan(jaw), _JAW_PER_LOWER_LIP * self.movement(tracks, "lower_lip")[:, 1], jaw)
        seen = np.column_stack([_JAW_WEIGHT * jaw, *(self.movement(tracks, s) for s in self.sensors)])
        known = np.isfinite(seen)
        patterns = known @ (1 << np.arange(known.shape[1]))
        parameters = np.full((len(tracks), len(MODES)), np.nan)
        for pattern in np.unique(patterns[patterns > 1]):
            rows = patterns == pattern
            columns = known[rows.argmax()]
            parameters[rows] = _bounded_fit(self._design[:, columns], seen[rows][:, columns])
        for _ in range(30):
            width = self.width(parameters)
            if not (strained := (width < anatomy.NARROWEST) | (width > anatomy.WIDEST)).any():
                break
            parameters[strained, 1:] *= 0.95
        return parameters

    def sensors_at(self, tracks: Tracks) -> Tracks:
        """Where the tongue's sensors would be, in the speaker's frame, for tracks of parameters."""
        moved = np.tensordot(tracks.array(PARAMETERS), along(MODES, self.sites), 1)
        own = self.to_speaker(along(self.rest_outline, self.sites) + moved)
        return Tracks.from_array(tracks.time, own.reshape(len(own), -1), coordinates(self.sensors), "mm")

    def width(self, parameters: np.ndarray) -> np.ndarray:
        """The width, in mm, at which the tongue has its volume at rest."""
        weights = np.column_stack([np.ones(len(parameters)), parameters])
        area = (weights @ self._area_form * weights).sum(axis=1)
        return anatomy.REST_WIDTH * self._area_form[0, 0] / area

    def free_outlines(self, parameters: np.ndarray, part: slice = slice(None)) -> np.ndarray:
        """Frames × points × (x, z), as if there were no roof."""
        modes = self._drawn_modes[:, part].reshape(len(MODES), -1)
        moved = parameters.astype(np.float32) @ modes
        return moved.reshape(len(moved), modes.shape[1] // 2, 2) + self._drawn_rest[part]

    def jaw_movement(self, parameters: np.ndarray) -> np.ndarray:
        """Frames × (x, z) from rest, as far as the lower incisor can rise behind the upper one."""
        edge_x, edge_z = anatomy.FLOOR[0] + (anatomy.JAW_MOVEMENT[0] * HIGHEST[0], 0)
        highest = np.interp(edge_x, *self.roof[anatomy.GUM :: -1].T) - edge_z - CONTACT
        return parameters[:, :1].clip(max=highest) * anatomy.JAW_MOVEMENT

    def clearance(self, points: np.ndarray) -> np.ndarray:
        """How far each point is under the roof, along its ray from the centre. Past it is negative."""
        return self._roof.clearance(points)

    def outlines(self, parameters: np.ndarray) -> np.ndarray:
        """Frames × points × (x, z): the closed midsagittal outline, held back by the roof and the teeth."""
        return np.concatenate(
            [
                held_back(self.free_outlines(piece), self._roof, self.jaw_movement(piece))
                for piece in _in_pieces(parameters)
            ]
        )

    def constrictions(self, parameters: np.ndarray) -> dict[str, np.ndarray]:
        """Place (mm along the roof, behind the upper incisors) and degree (the gap, in mm).

        The tip is held against the teeth and hard palate, the body against the palate and uvula, and
        the root against the wall of the pharynx.
        """
        channels: dict[str, np.ndarray] = {}
        for name, region in REGIONS.items():
            outlines = (self.free_outlines(piece, region.tongue) for piece in _in_pieces(parameters))
            place, degree = np.hstack([self._roof.constriction(points, region) for points in outlines])
            channels |= {f"{name}_constriction_place": place, f"{name}_constriction_degree": degree}
        return channels

    def lips(self, tracks: Tracks) -> dict[str, np.ndarray]:
        """The gap between the lips, 0 when they meet, and how far they are in front of rest."""
        if not {"upper_lip_z", "lower_lip_z"} <= set(tracks):
            return {}
        upper, lower = (self.movement(tracks, lip) for lip in ("upper_lip", "lower_lip"))
        at_rest = self.rest["upper_lip"][1] - self.rest["lower_lip"][1] - self.closed_lips
        return {
            "lip_aperture": (at_rest + upper[:, 1] - lower[:, 1]).clip(0).astype(np.float32),
            "lip_protrusion": ((upper[:, 0] + lower[:, 0]) / 2).astype(np.float32),
        }

    def describe(self, tracks: Tracks, parameters: np.ndarray | None = None) -> Tracks:
        """Add the six parameters, fitted to the sensors unless given, and the constrictions."""
        parameters = self.fit(tracks) if parameters is None else parameters.clip(LOWEST, HIGHEST)
        channels = dict(zip(PARAMETERS, parameters.T, strict=True))
        channels |= {"tongue_width": self.width(parameters)} | self.constrictions(parameters)
        described = tracks.with_channels({n: v.astype(np.float32) for n, v in channels.items()}, "mm")
        return described if "velum" in tracks else described.with_channels(self._velum(tracks))

    def _velum(self, tracks: Tracks) -> dict[str, np.ndarray]:
        """From 0, raised, to 1, lowered, by where a sensor on it lies in its own range."""
        if "velum" not in tracks.points or np.isnan(tracks["velum_z"]).all():
            return {}
        height = self.place(tracks.array(coordinates(["velum"])))[:, 1]
        low, high = np.nanpercentile(height, [2, 75])
        return {"velum": ((high - height) / max(high - low, _VELUM_RANGE)).clip(0, 1).astype(np.float32)}

    @cached_property
    def _rotation(self) -> np.ndarray:
        cos, sin = np.cos(self.turn), np.sin(self.turn)
        return np.array([[cos, sin], [-sin, cos]])

    @cached_property
    def _drawn_rest(self) -> np.ndarray:
        return (self.rest_outline + anatomy.DRAWN_OUTLINE - OUTLINE).astype(np.float32)

    @cached_property
    def _drawn_modes(self) -> np.ndarray:
        """Sensors that end well short of the dorsum fit it wildly, so it mostly follows the last of them."""
        last, modes = self.sites[-1:], anatomy.DRAWN_MODES
        trust = np.interp(last[0], [anatomy.DORSUM + 1.5, anatomy.DORSUM + 5], [1, 0.2])
        if trust < 1:
            stretch = [anatomy.ROOT + 4, anatomy.DORSUM - 4, last[0], last[0] + 1]
            own = np.interp(np.arange(len(OUTLINE)), stretch, [1, trust, trust, 1])[:, None]
            modes = own * modes + (1 - own) * along(modes, last)
        return modes.astype(np.float32)

    @cached_property
    def _design(self) -> np.ndarray:
        """Parameters × what `fit` sees: the jaw's height, and each tongue sensor's x and z."""
        moved = along(MODES, self.sites).reshape(len(MODES), -1)
        return np.column_stack([_JAW_WEIGHT * np.eye(len(MODES))[0], moved])

    @cached_property
    def _roof(self) -> Roof:
        return Roof(self.roof)

    @cached_property
    def _area_form(self) -> np.ndarray:
        """The outline is linear in the parameters, so its area is this quadratic form."""
        x, z = np.vstack([self.rest_outline[None], MODES]).transpose(2, 0, 1)
        return (z @ np.roll(x, -1, axis=1).T - x @ np.roll(z, -1, axis=1).T) / 2


def _bounded_fit(design: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Ridge regression, then coordinate descent within the ranges for the frames that leave them."""
    normal = design @ design.T + np.diag((_SENSOR_NOISE / anatomy.SPREAD) ** 2)
    pull = seen @ design.T
    parameters = pull @ np.linalg.inv(normal)
    outside = ((parameters < LOWEST) | (parameters > HIGHEST)).any(axis=1)
    if outside.any():
        held, pull = parameters[outside].clip(LOWEST, HIGHEST), pull[outside]
        for index in np.tile(np.arange(len(normal)), 20):
            step = (pull[:, index] - held @ normal[index]) / normal[index, index]
            held[:, index] = (held[:, index] + step).clip(LOWEST[index], HIGHEST[index])
        parameters[outside] = held
    return parameters


def _in_pieces(parameters: np.ndarray) -> Iterator[np.ndarray]:
    for start in range(0, max(len(parameters), 1), _FRAMES_AT_ONCE):
        yield parameters[start : start + _FRAMES_AT_ONCE]
