"""The midsagittal MRI outlines, in the reference tract's frame, with three points standing in for sensors."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from tonguetrace.motion.frames import rigid_transform
from tonguetrace.tracks import TONGUE, Tracks, coordinates
from tonguetrace.tract import anatomy
from tonguetrace.tract.curves import arc_lengths, points_along, spline
from tonguetrace.tract.roof import polar
from tonguetrace.tract.tongue import Tract

TRAINING, SCORED = slice(0, 2000), slice(-500, None)
# Stretches of the 180 traced points.
SURFACE = slice(12, 29)  # of the tongue, from the root to the front
_TONGUE_FRONT = slice(22, 32)
_ROOF = [*range(125, 139), *range(88, 93)]
_SKULL = [*range(126, 135), *range(160, 168), *range(88, 96)]
_RIDGE, _RIDGE_IN_REFERENCE = 125, (-7.0, 3.5)
_MISTRACED = 20.0  # mm between neighbours on the tongue: four times the usual step
_APEX_DIRECTION = np.array([np.cos(np.radians(20)), np.sin(np.radians(20))])  # as the tongue points at rest


@dataclass(frozen=True)
class Speaker:
    """Frames × 180 × (x, z), without the frames that are mistraced."""

    name: str
    training: np.ndarray
    scored: np.ndarray

    def tract(self) -> Tract:
        """The reference tract, with its tongue bent through this speaker's mean points."""
        rest = tongue_points(self.training).mean(axis=0)
        return Tract(dict(zip(TONGUE, rest, strict=True)))


def speakers(data: Path) -> list[Speaker]:
    found = []
    for name, traced in np.load(data / "mri-contours" / "contours.npz").items():
        median = np.median(traced[TRAINING], axis=0).astype(float)
        rotation, shift = rigid_transform(traced[:, _SKULL], _on_reference_roof(median)[None, _SKULL])
        frames = traced @ rotation + shift[:, None]
        found.append(Speaker(name, _well_traced(frames[TRAINING]), _well_traced(frames[SCORED])))
    return found


def surface_from_apex(frame: np.ndarray) -> np.ndarray:
    """One frame's tongue, from its apex back to the epiglottis."""
    apex = _TONGUE_FRONT.start + (frame[_TONGUE_FRONT] @ _APEX_DIRECTION).argmax()
    return frame[apex : SURFACE.start - 1 : -1]


def tongue_points(frames: np.ndarray) -> np.ndarray:
    """Frames × 3 × (x, z): stand-ins for sensors, which MRI does not have.

    Flesh stretches, so each keeps the share of the surface's length at which the reference has it.
    """
    reference = anatomy.OUTLINE[anatomy.APEX : anatomy.ROOT : -1]
    behind_apex = np.interp(anatomy.APEX - Tract().sites, np.arange(len(reference)), arc_lengths(reference))
    shares = behind_apex / _length_to_root(reference)
    surfaces = map(surface_from_apex, frames)
    return np.array([points_along(surface, shares * _length_to_root(surface)) for surface in surfaces])


def _length_to_root(surface: np.ndarray) -> float:
    """From the apex to where the surface passes under the tongue's centre, short of the epiglottis."""
    angle = np.maximum.accumulate(polar(surface)[0])
    return float(np.interp(np.pi, angle, arc_lengths(surface)))


def tongue_tracks(frames: np.ndarray) -> Tracks:
    values = tongue_points(frames).reshape(len(frames), -1)
    return Tracks.from_array(np.arange(len(frames), dtype=float), values, coordinates(TONGUE), "mm")


def _on_reference_roof(frame: np.ndarray) -> np.ndarray:
    """Turn and shift an outline until its palate and pharynx lie on the reference's (closest points)."""
    roof = spline(anatomy.ROOF, 6)
    nearest, placed = KDTree(roof), frame - frame[_RIDGE] + _RIDGE_IN_REFERENCE
    for _ in range(40):
        rotation, shift = rigid_transform(frame[_ROOF], roof[nearest.query(placed[_ROOF])[1]])
        placed = frame @ rotation + shift
    return placed


def _well_traced(frames: np.ndarray) -> np.ndarray:
    steps = np.linalg.norm(np.diff(frames[:, SURFACE.start : _TONGUE_FRONT.stop], axis=1), axis=2)
    return frames[steps.max(axis=1) < _MISTRACED]


def outlines_without_mri(tract: Tract, parameters: np.ndarray) -> np.ndarray:
    """The tongue as the sensors' figures alone draw it, with a root that is a guess."""
    return tract.rest_outline + np.tensordot(parameters, anatomy.MODES, 1)
