"""Shapes whose points are linear in one row of numbers, the pose. Pages and figures paint the same ones.

A moving point is an array of (1 + drivers) × axes: its place at rest, and then how far a unit of each
driver moves it. Moving points are added and scaled like any arrays.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from tonguetrace.tract.colours import COLOURS
from tonguetrace.tract.curves import spline

Alignment = Literal["left", "center", "right"]

LINE = 0.36  # mm: the width of an outline
DASHES = (1.5, 1.2)  # mm on and off
_STEPS = 5  # points of a curve for each of its corners


class Drivers(tuple[str, ...]):
    """The names of a pose's columns."""

    def fixed(self, *place: float) -> np.ndarray:
        point = np.zeros((1 + len(self), len(place)))
        point[0] = place
        return point

    def moved_by(self, driver: str, *direction: float) -> np.ndarray:
        point = np.zeros((1 + len(self), len(direction)))
        point[1 + self.index(driver)] = direction
        return point

    def point(self, name: str) -> np.ndarray:
        """The point that the drivers `name_x` and `name_z` hold."""
        return self.moved_by(f"{name}_x", 1, 0) + self.moved_by(f"{name}_z", 0, 1)


def line(points: Iterable[np.ndarray]) -> np.ndarray:
    """Moving points as (1 + drivers) × points × axes."""
    return np.stack(list(points), axis=1)


def curve(corners: Iterable[np.ndarray], steps: int = _STEPS, *, closed: bool = False) -> np.ndarray:
    """A smooth line through moving points."""
    return spline(line(corners), steps, closed=closed)


def corner(smooth: np.ndarray, number: float) -> np.ndarray:
    """A curve's point at one of its corners, counted from 0, or between two."""
    return smooth[:, round(number * _STEPS)]


def between(smooth: np.ndarray, first: float, last: float) -> np.ndarray:
    """The stretch of a curve from one corner to another."""
    return smooth[:, round(first * _STEPS) : round(last * _STEPS) + 1]


def joined(*lines: np.ndarray) -> np.ndarray:
    return np.concatenate(lines, axis=1)


@dataclass(frozen=True, eq=False)
class Shape:
    """A line or an area. `fill` and `stroke` name colours, and `shown_by` a driver that fades it in."""

    name: str
    points: np.ndarray  # (1 + drivers) × points × axes
    fill: str | None = None
    stroke: str | None = None
    width: float = LINE
    dashed: bool = False
    closed: bool = False
    opacity: float = 1.0
    shown_by: str | None = None
    layer: Literal["head", "band", "closure"] = "head"

    def at(self, pose: np.ndarray) -> np.ndarray:
        """Points × axes. They are NaN only where a driver that they follow is."""
        coordinate, driver, weight = self._terms
        moved = np.bincount(coordinate, weight * pose[driver], self.points[0].size)
        return self.points[0] + moved.reshape(self.points[0].shape)

    def to_json(self, drivers: Drivers) -> dict[str, Any]:
        coordinate, driver, weight = self._terms
        terms = {"coordinate": coordinate, "driver": driver, "weight": weight.round(3)}
        return {
            "name": self.name,
            "rest": self.points[0].round(2).ravel().tolist(),
            "terms": {name: values.tolist() for name, values in terms.items()},
            "fill": self.fill,
            "stroke": self.stroke,
            "width": self.width,
            "dashed": self.dashed,
            "closed": self.closed,
            "opacity": self.opacity,
            "shownBy": drivers.index(self.shown_by) if self.shown_by else None,
            "layer": self.layer,
        }

    @cached_property
    def _terms(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        modes = self.points[1:].reshape(len(self.points) - 1, -1)
        driver, coordinate = np.nonzero(np.abs(modes) >= 0.0005)
        return coordinate, driver, modes[driver, coordinate]


class View(NamedTuple):
    box: tuple[float, float, float, float]  # left, bottom, right, top
    shapes: Sequence[Shape] = ()


_NO_VIEW = View((0.0, 0.0, 1.0, 1.0))


class PartName(NamedTuple):
    text: str
    at: tuple[float, float]
    align: Alignment
    anchor: Shape  # one point on the part


class KeyEntry(NamedTuple):
    text: str
    colour: str
    dashed: bool = False
    shown_by: str | None = None


class Solid(NamedTuple):
    name: str
    colour: str
    opacity: float
    vertices: Shape
    triangles: np.ndarray  # that face outward


@dataclass(frozen=True, eq=False)
class Scene:
    """All that is drawn of one speaker. `overlay` is a second take's lines over the side view."""

    drivers: Drivers
    side: View
    overlay: Sequence[Shape]
    key: Sequence[KeyEntry] = ()
    front: View = _NO_VIEW
    names: Sequence[PartName] = ()
    solids: Sequence[Solid] = ()
    unit: str = "mm"

    def opacity(self, shape: Shape, pose: np.ndarray) -> float:
        shown = pose[self.drivers.index(shape.shown_by)] if shape.shown_by else 1.0
        return shape.opacity * min(float(shown), 1.0) if shown > 0 else 0.0

    def to_json(self) -> dict[str, Any]:
        drivers = self.drivers

        def view(own: View) -> dict[str, Any]:
            return {"box": own.box, "shapes": [shape.to_json(drivers) for shape in own.shapes]}

        def key_entry(entry: KeyEntry) -> dict[str, Any]:
            shown_by = drivers.index(entry.shown_by) if entry.shown_by else None
            return {"text": entry.text, "colour": entry.colour, "dashed": entry.dashed, "shownBy": shown_by}

        def solid(own: Solid) -> dict[str, Any]:
            mesh = {"vertices": own.vertices.to_json(drivers), "triangles": own.triangles.ravel().tolist()}
            return own._asdict() | mesh

        return {
            "drivers": list(drivers),
            "unit": self.unit,
            "colours": COLOURS,
            "key": [key_entry(entry) for entry in self.key],
            "side": view(self.side),
            "front": view(self.front),
            "overlay": [shape.to_json(drivers) for shape in self.overlay],
            "names": [name._asdict() | {"anchor": name.anchor.to_json(drivers)} for name in self.names],
            "solids": [solid(own) for own in self.solids],
        }
