"""Tokens of phones or words, each with its acoustic and visual curves resampled to one length."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import interpolate, signal

from tonguetrace.acoustics.measures import measure_acoustics
from tonguetrace.corpus.take import Take
from tonguetrace.errors import TonguetraceError
from tonguetrace.face.columns import DISTANCES
from tonguetrace.io.labels import Interval
from tonguetrace.phones import SILENCE, as_arpabet
from tonguetrace.tracks import Tracks

ACOUSTIC = ("f0", "f1", "f2", "f3", "rms")
CUTS = ("labels", "closures")
_LEAST_KNOWN = 0.4  # of a token's frames, for each curve
_CLOSED = 1.5  # mm over the take's narrowest


@dataclass(frozen=True)
class Token:
    label: str
    speaker: str
    curves: dict[str, np.ndarray]


def tokens_of(
    take: Take,
    *,
    cut: str = "labels",
    tier: str | None = None,
    points: tuple[int, int] = (50, 10),
    spline: bool = False,
    analysis: str = "default",
) -> list[Token]:
    """`points` are for acoustic and for visual curves. A token that lacks a curve is left out."""
    face, acoustics = take.face_measures(), measure_acoustics(take.sound(), analysis=analysis)
    labels = [
        interval
        for interval in take.labels(tier)
        if interval.end > interval.start and as_arpabet(interval.label) != SILENCE
    ]
    if cut == "closures":
        labels = [
            span._replace(label=_label_within(span, labels) or take.text) for span in between_closures(face)
        ]
    elif "labels" not in take.files:
        return []
    # Formants mean little where there is no voice.
    acoustics = acoustics.with_channels(
        {name: acoustics[name] + 0 * acoustics["f0"] for name in ACOUSTIC[1:4]}
    )
    sides = [
        (acoustics, ACOUSTIC, points[0]),
        (face, [name for name in DISTANCES if name in face], points[1]),
    ]
    tokens = []
    for interval in labels:
        curves = {
            name: _curve(tracks, name, interval, count, spline)
            for tracks, names, count in sides
            for name in names
        }
        if all(np.isfinite(curve).all() for curve in curves.values()):
            tokens.append(Token(interval.label, take.speaker, curves))
    return tokens


def between_closures(face: Tracks) -> list[Interval]:
    """From the lips' parting to their next meeting, as in /bVb/."""
    if "mouth_height" not in face or not np.isfinite(face["mouth_height"]).any():
        raise TonguetraceError(
            f"{face.provenance.get('source', 'face')}: cutting at closures needs mouth_height"
        )
    height = np.nan_to_num(
        face["mouth_height"] - np.nanmin(face["mouth_height"]), nan=np.nanmax(face["mouth_height"])
    )
    closed, peaks = (np.flatnonzero(height <= _CLOSED), signal.find_peaks(height, height=2 * _CLOSED)[0])
    spans = [(a, b) for a, b in pairwise(closed) if ((peaks > a) & (peaks < b)).any()]
    return [Interval(face.time[a], face.time[b], "") for a, b in spans]


def _label_within(span: Interval, labels: Sequence[Interval]) -> str:
    """The label that takes up most of the span."""
    overlaps = [(min(span.end, end) - max(span.start, start), label) for start, end, label in labels]
    return max((pair for pair in overlaps if pair[0] > 0), default=(0, ""))[1]


def _curve(tracks: Tracks, name: str, interval: Interval, count: int, spline: bool) -> np.ndarray:
    step = 1 / tracks.rate
    near = (tracks.time > interval.start - step) & (tracks.time < interval.end + step)
    known = near & np.isfinite(tracks[name])
    if known.sum() < max(2, _LEAST_KNOWN * near.sum()):
        return np.full(count, np.nan)
    time, values = tracks.time[known], tracks[name][known]
    wanted = np.linspace(interval.start, interval.end, count).clip(time[0], time[-1])
    return (
        interpolate.CubicSpline(time, values, bc_type="natural")(wanted)
        if spline
        else np.interp(wanted, time, values)
    )
