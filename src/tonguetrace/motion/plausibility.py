"""Whether sensors lie as they could on a head: in size, in direction, and in order."""

from collections.abc import Iterator
from itertools import combinations, permutations, product

import numpy as np

from tonguetrace.io.axes import OUR_AXES, axes_of, axis_matrix, axis_words
from tonguetrace.io.units import PIXELS
from tonguetrace.motion.sensors import FRONT_TO_BACK, usual_place, with_standard_names
from tonguetrace.tracks import Tracks

# In mm, each with room to spare for children and large adults. Another unit is out by 4 times or more.
_MOUTH_SPAN = (12.0, 150.0)  # the diagonal of the box around three or more sensors of the mouth
_HEAD_SPAN = (12.0, 450.0)
_PAIR_SPAN = (4.0, 450.0)
_LIP_DISTANCE = (4.0, 60.0)

_TONGUE, _LIPS = FRONT_TO_BACK[4], ("upper_lip", "lower_lip")
_CORNERS = ("left_lip_corner", "right_lip_corner")
_X, _Y, _Z = range(3)
# The least cosine between an axis and the line through a pair. A level pair may be 75° off, for its own
# slope and the head's tilt. A steep one, which in STEM-E2VA comes within 7° of upright, may be 100° off.
_LEVEL, _STEEP = 0.26, -0.17
# On any head, the first of each pair lies further along the axis than the second.
_ORDER = {
    **{(front, back, _X): _STEEP for front, back in combinations(_TONGUE, 2)},
    ("tongue_tip", "tongue_dorsum", _X): _LEVEL,
    **{("upper_lip", tongue, _X): _LEVEL for tongue in _TONGUE},
    **{("lower_lip", tongue, _X): _STEEP for tongue in _TONGUE},
    ("upper_lip", "lower_lip", _Z): _LEVEL,
    ("upper_lip", "jaw", _Z): _LEVEL,
}
_RELATION = {_X: "ahead of", _Z: "above"}
_LEAST_DISTANCE = 2.0  # mm. Closer sensors show no direction.

_Places = dict[str, np.ndarray]


def anatomy_fault(tracks: Tracks, axes: str | None = None) -> str | None:
    """The finding of `implausible_range`, or else that of `misplaced_sensors`."""
    return implausible_range(tracks) or misplaced_sensors(tracks, axes)


def implausible_range(tracks: Tracks) -> str | None:
    """Why these cannot be millimetres of a mouth or face, or None if they can."""
    if PIXELS in tracks.units.values():
        return None
    places = _places(with_standard_names(tracks))
    in_mouth = [place for point, place in places.items() if point in (*_TONGUE, *_LIPS, "jaw")]
    if len(in_mouth) > 2:
        spanning, (least, most) = in_mouth, _MOUTH_SPAN
    else:
        spanning, (least, most) = list(places.values()), _HEAD_SPAN if len(places) > 2 else _PAIR_SPAN
    if len(spanning) > 1:
        span = float(np.hypot(*np.ptp(spanning, axis=0)[[_X, _Z]]))
        if not least <= span <= most:
            return f"the sensors span {span:.3g} mm, which no mouth does; {_unit_advice(span < least)}"
    # An estimate's lips are their inner edges, which do meet.
    if set(_LIPS) <= places.keys() and not tracks.origin.is_estimate:
        distance = float(np.linalg.norm(places["upper_lip"] - places["lower_lip"]))
        least, most = _LIP_DISTANCE
        if not least <= distance <= most:
            return f"the lips lie {distance:.3g} mm apart, as on no mouth; {_unit_advice(distance < least)}"
    return None


def misplaced_sensors(tracks: Tracks, axes: str | None = None) -> str | None:
    """Why the named sensors cannot lie on a head, with the likely fix; or None if they can.

    `axes` are those that the file was read with, so that the fix can be given in the file's terms.
    """
    tracks = with_standard_names(tracks)
    places, sway = _places(tracks), _tongue_sway(tracks)
    if not (faults := list(_faults(places, sway))):
        return None
    fixes = [f"the names of {a} and {b} are swapped" for a, b in _mending_swaps(places, sway)][:1]
    if better := likely_axes(tracks, axes):
        fixes.append(f'the axes are "{better}"')
    advice = f"probably {', or '.join(fixes)}" if fixes else "check the sensors' names and the axes"
    return f"{faults[0]}, as on no head; {advice}"


def likely_axes(tracks: Tracks, axes: str | None = None) -> str | None:
    """The file's axes under which the named sensors lie best, or None if they lie wrongly under all."""
    tracks = with_standard_names(tracks)
    places, sway = _places(tracks), _tongue_sway(tracks)
    is_flat = not any(place[_Y] for place in places.values())
    fits = []
    for turn in right_angle_turns(is_flat=is_flat):
        turned = {point: place @ turn for point, place in places.items()}
        if not any(_faults(turned, sway @ np.abs(turn))):
            # Where the sensors leave a choice, the least change is the likeliest.
            fits.append((round(sum(_cosines(turned).values()), 6), turn[:, _Z].sum(), turn.trace(), turn))
    if not fits:
        return None
    *_, turn = max(fits, key=lambda fit: fit[:3])
    has_y = any(np.isfinite(tracks.channels.get(f"{point}_y", np.nan)).any() for point in places)
    axes = axes or OUR_AXES[3 if has_y else 2]
    better = axis_matrix(axes, len(axis_words(axes))) @ turn
    # No sensor tells left from right, but instruments' frames are right-handed, whatever was stated.
    if len(better) == 3 and np.linalg.det(better) < 0:
        better[:, _Y] *= -1
    return axes_of(better)


def right_angle_turns(*, is_flat: bool) -> list[np.ndarray]:
    """Every way to lay a frame's axes along a head's, without mirroring it. A flat frame keeps its y."""
    turns = [
        np.eye(3)[list(order)] * signs
        for order in permutations(range(3))
        for signs in product((1, -1), repeat=3)
    ]
    return [turn for turn in turns if np.linalg.det(turn) > 0 and (turn[_Y, _Y] or not is_flat)]


def _unit_advice(too_small: bool) -> str:
    if too_small:
        return "are they in cm or m? Give the units"
    return "are they in pixels, um or mm/100? Give the units, or pixels_per_mm"


def _places(tracks: Tracks) -> _Places:
    return {point: place for point in tracks.points if (place := usual_place(tracks, point)) is not None}


def _tongue_sway(tracks: Tracks) -> np.ndarray:
    """How far the tongue's sensors move along each axis, as a sum of standard deviations."""
    sway = np.zeros(3)
    for point, (axis, letter) in product(_TONGUE, enumerate("xyz")):
        values = tracks.channels.get(f"{point}_{letter}", np.empty(0))
        values = values[np.isfinite(values)]
        sway[axis] += values.std() if len(values) else 0
    return sway


def _cosines(places: _Places) -> dict[tuple[str, str, int], float]:
    """For each pair in `_ORDER`, how nearly the line between them runs along its axis."""
    cosines = {}
    for first, second, axis in _ORDER:
        if first in places and second in places:
            line = places[first] - places[second]
            if (length := float(np.linalg.norm(line))) >= _LEAST_DISTANCE:
                cosines[first, second, axis] = line[axis] / length
    return cosines


def _faults(places: _Places, sway: np.ndarray) -> Iterator[str]:
    """The worst first."""
    cosines = _cosines(places)
    for (first, second, axis), cosine in sorted(cosines.items(), key=lambda item: item[1]):
        if cosine < _ORDER[first, second, axis]:
            yield f"{first} is not {_RELATION[axis]} {second}"
    if set(_CORNERS) <= places.keys():
        width = np.abs(places[_CORNERS[0]] - places[_CORNERS[1]])
        if width[_Y] and width.argmax() != _Y:
            yield "the lip corners are not side by side"
    # With no lips to show which way is up, the tongue does: it moves little from side to side.
    if not any(axis == _Z for _, _, axis in cosines) and sway[_Y] > 2 * sway[_Z] > 0:
        yield "the tongue moves sideways and not up and down"


def _mending_swaps(places: _Places, sway: np.ndarray) -> Iterator[tuple[str, str]]:
    named = [point for point in (*_TONGUE, *_LIPS, "jaw") if point in places]
    for a, b in combinations(named, 2):
        if not any(_faults(places | {a: places[b], b: places[a]}, sway)):
            yield a, b
