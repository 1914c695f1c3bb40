"""The roof of the mouth as a limit to the tongue, and the constrictions that the tongue makes against it."""

from typing import NamedTuple

import numpy as np

from tonguetrace.tract.anatomy import APEX, CENTRE, DORSUM, ROOT, TIP, VELUM_END
from tonguetrace.tract.curves import arc_lengths

_LIPS = ((8.0, -14.0), (5.0, -2.0))  # in front of the teeth the limit falls away, as the lips do
_NO_LIMIT = 99.0  # mm from the centre, for rays that pass under the roof's ends
_BEYOND_REGION = 200.0  # mm a radian: a point that faces another part of the roof soon stops counting
_TOUCHING, _NEARLY_AS_NARROW = 0.2, 0.25  # mm, and a share of the gap: how much wider still counts


class Region(NamedTuple):
    """A part of the tongue's outline, and the first and last points of the roof that it is held against."""

    tongue: slice
    roof: tuple[int, int] | None = None  # None for the tip, which is narrow and may touch anywhere


REGIONS = {
    "tip": Region(slice(TIP - 1, APEX + 1)),
    "body": Region(slice(DORSUM - 9, TIP - 5), (0, VELUM_END)),
    "root": Region(slice(ROOT, DORSUM - 7), (VELUM_END + 2, -1)),
}


def polar(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Angle (−π/2 to 3π/2, so that the roof is one stretch) and radius about the tongue's centre."""
    x, z = points[..., 0] - float(CENTRE[0]), points[..., 1] - float(CENTRE[1])
    return np.arctan2(-x, z) + np.pi / 2, np.sqrt(x * x + z * z)


class Roof:
    """A line from the upper incisors over the palate to the bottom of the pharynx."""

    def __init__(self, points: np.ndarray) -> None:
        self._points, self._places = points.astype(np.float32), arc_lengths(points)
        self._angles = polar(points)[0]
        self._limit = polar(np.vstack([_LIPS, points]))

    def clearance(self, points: np.ndarray) -> np.ndarray:
        """How far each point is under the roof, along its ray from the centre. Past it is negative."""
        return self._clearance(*polar(points))

    def constriction(self, points: np.ndarray, region: Region) -> np.ndarray:
        """(Place, gap) × frames in mm, for frames × the region's points × (x, z)."""
        angle, radius = polar(points)
        clearance = self._clearance(angle, radius)
        if region.roof:
            first, last = self._angles[list(region.roof)].tolist()
            clearance += _BEYOND_REGION * np.abs(angle - angle.clip(first, last))
        tightest = np.arange(len(points)), clearance.argmin(axis=1)
        place, gap = self._nearest(points[tightest])
        gap = gap * (clearance[tightest] > 0)
        if region.roof:
            # A wide channel is about as narrow over a long stretch, and its narrowest point jumps from
            # end to end. Its middle does not; and as the gap closes, the middle is that point.
            slack = clearance - clearance[tightest][:, None]
            weights = np.exp(-slack / (_TOUCHING + _NEARLY_AS_NARROW * gap[:, None]))
            middle = np.einsum("ij,ij->i", weights, angle) / np.einsum("ij->i", weights)
            place = np.interp(middle.clip(first, last), self._angles, self._places)
        return np.stack([place, gap])

    def _clearance(self, angle: np.ndarray, radius: np.ndarray) -> np.ndarray:
        return np.interp(angle, *self._limit, left=_NO_LIMIT, right=_NO_LIMIT).astype(np.float32) - radius

    def _nearest(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each point, the nearest place along the roof, and the distance to it."""
        spans = np.diff(self._points, axis=0)
        middles = self._points[:-1] + spans / 2
        edge = ((middles**2).sum(axis=1) - points @ (2 * middles.T)).argmin(axis=1)
        offset, span = points - self._points[edge], spans[edge]
        share = (np.einsum("ij,ij->i", offset, span) / (spans**2).sum(axis=1)[edge]).clip(0, 1)
        gap = np.hypot(*(offset - share[:, None] * span).T)
        return self._places[edge] + share * np.diff(self._places)[edge], gap
