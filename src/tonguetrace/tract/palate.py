"""A speaker's roof of the mouth, from a palate trace or from how far the tongue reaches."""

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tonguetrace.errors import TonguetraceError
from tonguetrace.tracks import Tracks
from tonguetrace.tract import anatomy
from tonguetrace.tract.anatomy import CENTRE, HARD_PALATE_END, RIDGE, VELUM_END
from tonguetrace.tract.roof import polar
from tonguetrace.tract.tongue import Tract

SENTENCE = 1.0  # seconds of speech in which the tip will have touched the ridge, and the lips have met
_ENOUGH_TO_REACH = 60.0  # seconds in which the tongue has surely touched all of the palate
_MOST_FRAMES = 4000
# Percentiles of the tongue's reach. The tip spends far longer on the ridge than the body on the palate.
# They and the limits of a gesture below were set on MOCHA-TIMIT's msak0 and on one HPRC sentence.
_AT_THE_RIDGE, _AT_THE_PALATE = 94, 99.5
_GESTURE_RATE, _HALF_GESTURE = 100, 0.12  # frames a second that suffice; seconds of a closing or a release
_CLEAR_GESTURE, _NEARLY_TOUCHING = 2.0, 3.0  # mm of movement each way; mm from the envelope
_LOWEST_RIDGE = 5.0  # mm under the usual one: a tip that stays farther off than this did not touch it
_FARTHEST_TRACE = 15.0  # mm from the tongue's reach
_BLEND = np.radians(36)  # behind a trace's end, in which it joins the estimate
_INDEX = np.arange(len(anatomy.ROOF))


def roof_from_reach(tract: Tract, tracks: Tracks) -> np.ndarray:
    """The envelope of the tongue, with the ridge brought down to where the tip's gestures end."""
    roof = _envelope(tract, tracks)
    angle, radius = polar(roof)
    share = _smoothed(np.interp(_INDEX, [2, anatomy.GUM, RIDGE + 4, RIDGE + 12], [0, 1, 1, 0])) * (_INDEX > 0)
    shortfall = (1 - _surely_reached(tracks)) * _shortfall(replace(tract, roof=roof), tracks)
    return _from_polar(angle, radius - share * shortfall)


def _surely_reached(tracks: Tracks) -> float:
    """From 0 to 1: how far the envelope alone can be trusted."""
    return min(1.0, len(tracks) / tracks.rate / _ENOUGH_TO_REACH)


def _shortfall(tract: Tract, tracks: Tracks) -> float:
    """How far under the roof the weakest of the tip's clear gestures turns back, in mm.

    The sensor sits behind the apex, so in a tap or a dental it stays lower than the flesh that touches.
    """
    step = max(1, int(tracks.rate // _GESTURE_RATE))
    speech = tracks.frames(slice(0, _MOST_FRAMES * step, step))
    gap = tract.constrictions(tract.fit(speech))["tip_constriction_degree"]
    side = round(_HALF_GESTURE * tracks.rate / step)
    if side == 0 or len(gap) <= 2 * side:
        return 0.0
    windows = sliding_window_view(gap, 2 * side + 1)
    before, least, after = windows[:, :side], windows[:, side], windows[:, side + 1 :]
    is_turn = (least < before.min(axis=1)) & (least <= after.min(axis=1))
    is_clear = np.minimum(before.max(axis=1), after.max(axis=1)) > least + _CLEAR_GESTURE
    ends = least[is_turn & is_clear & (least < _NEARLY_TOUCHING)]
    return float(ends.max(initial=0))


def _envelope(tract: Tract, tracks: Tracks) -> np.ndarray:
    """Where the tongue got to. A short take may reach only the ridge, so it leans on the usual room."""
    angle, radius = polar(anatomy.ROOF)

    def radii(outline: np.ndarray) -> np.ndarray:
        own_angle, own_radius = polar(outline[anatomy.APEX + 2 : anatomy.ROOT : -1])
        return np.interp(angle, np.maximum.accumulate(own_angle), own_radius, left=0)

    def at_rest(own: Tract) -> np.ndarray:
        return radii(own.free_outlines(np.zeros((1, len(anatomy.MODES))))[0])

    parameters = tract.fit(tracks.frames(slice(None, None, 1 + len(tracks) // _MOST_FRAMES)))
    reached = [radii(outline) for outline in tract.free_outlines(parameters[np.isfinite(parameters[:, 0])])]
    on_ridge = np.interp(_INDEX, [RIDGE + 4, RIDGE + 12], [1, 0])
    ridge, palate = np.percentile(reached, [_AT_THE_RIDGE, _AT_THE_PALATE], axis=0)
    # From here on, all are mm beyond the reference's roof.
    reach = on_ridge * ridge + (1 - on_ridge) * palate - radius
    usual = (1 - on_ridge) * (at_rest(tract) - at_rest(Tract()))
    touched = np.interp(_INDEX, [HARD_PALATE_END, VELUM_END], [_surely_reached(tracks), 0])
    touched = np.maximum(touched, on_ridge * (len(tracks) >= SENTENCE * tracks.rate))
    lowest = np.maximum(reach, usual - _LOWEST_RIDGE / on_ridge.clip(0.5))
    change = touched * lowest + (1 - touched) * usual
    # The teeth stay where they are, and the root, which has no sensor, does not move the pharynx.
    least = np.where((_INDEX >= anatomy.GUM) & (_INDEX < VELUM_END - 4), reach, -np.inf)
    for _ in range(3):
        change = _smoothed(np.maximum(change, least))
    return _from_polar(angle, radius + change * np.interp(_INDEX, [0, anatomy.GUM], [0, 1]))


def roof_from_trace(tract: Tract, palate: np.ndarray) -> np.ndarray:
    """The tract's roof, bent to pass through a trace in the speaker's frame."""
    angle, radius = polar(tract.roof)
    trace_angle, trace_radius = polar(tract.place(palate))
    order = trace_angle.argsort()
    change = trace_radius[order] - np.interp(trace_angle[order], angle, radius)
    if len(change) < 3 or np.abs(np.median(change)) > _FARTHEST_TRACE:
        raise TonguetraceError("the palate does not lie over the tongue: is it in the sensors' frame?")
    first, last = trace_angle[order[[0, -1]]]
    knots = np.r_[min(angle[0], first - 1e-3), trace_angle[order], last + _BLEND]
    bent = np.interp(angle, knots, np.r_[0, change, 0])
    return _from_polar(angle, radius + np.where(angle > last, _smoothed(bent), bent))


def _smoothed(values: np.ndarray) -> np.ndarray:
    window = np.hanning(9)
    return np.convolve(np.pad(values, len(window) // 2, "edge"), window / window.sum(), "valid")


def _from_polar(angle: np.ndarray, radius: np.ndarray) -> np.ndarray:
    return CENTRE + radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
