"""Tokens of phones or words, each with its acoustic and visual curves resampled to one length."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import interpolate, signal

from tonguetrace.acoustics.measures import measure_acoustics
from tonguetrace.corpus.checks import tell_left_out
from tonguetrace.corpus.take import Take
from tonguetrace.errors import TonguetraceError
from tonguetrace.face.columns import DISTANCES
from tonguetrace.face.measuring import NoFaceError
from tonguetrace.io.labels import Interval
from tonguetrace.phonetics.notations import is_pause
from tonguetrace.tracks import Progress, Tracks

_FORMANTS = ("f1", "f2", "f3")
ACOUSTIC = ("f0", *_FORMANTS, "rms")
CUTS = ("labels", "closures")
_LEAST_SEEN = 0.4  # of a token's pictures; as for its voicing
_CLOSED = 1.5  # mm over the take's narrowest: twice the noise of a tracked mouth's height


@dataclass(frozen=True)
class Token:
    label: str
    speaker: str
    curves: dict[str, np.ndarray]


@dataclass(frozen=True)
class Tokenising:
    """How tokens are cut and sampled. These are the options of `study_curves`."""

    cut: str = "labels"
    tier: str | None = None
    points: tuple[int, int] = (50, 10)  # of acoustic and of visual curves, as in the paper
    spline: bool = False
    analysis: str = "default"
    least_voiced: float = 0.4  # lets in a word of one vowel between voiceless consonants

    def __post_init__(self) -> None:
        if self.cut not in CUTS:
            raise TonguetraceError(f"cut is {' or '.join(CUTS)}, not {self.cut!r}")
        if min(self.points) < 2:
            raise TonguetraceError("a curve needs two points or more")
        if not 0 < self.least_voiced <= 1:
            raise TonguetraceError(f"the least voiced share lies between 0 and 1, not at {self.least_voiced}")


def tokens_of_all(takes: Sequence[Take], how: Tokenising, progress: Progress | None = None) -> list[Token]:
    tokens, faceless, unlabelled = [], [], []
    for number, take in enumerate(takes, 1):
        try:
            if how.cut == "labels" and not take.tiers:
                unlabelled.append(take.name)
            else:
                tokens += tokens_of(take, how)
        except NoFaceError:
            faceless.append(take.name)
        if progress:
            progress(number / len(takes))
    if tokens:
        tell_left_out(unlabelled, "without labels")
        tell_left_out(faceless, "in which no face was found")
    return tokens


def tokens_of(take: Take, how: Tokenising) -> list[Token]:
    """A token that lacks a curve is left out."""
    acoustics, face = _voiced_acoustics(take, how.analysis), take.face_measures()
    intervals = [one for one in take.labels(how.tier) if one.end > one.start and not is_pause(one.label)]
    if how.cut == "closures":
        spans = between_closures(face, take.name)
        intervals = [span._replace(label=_label_within(span, intervals) or take.text) for span in spans]
    face = face.select(name for name in DISTANCES if name in face)
    tokens = []
    for interval in intervals:
        heard = _curves(acoustics, interval, how.points[0], how.least_voiced, how.spline)
        seen = _curves(face, interval, how.points[1], _LEAST_SEEN, how.spline)
        if heard and seen:
            tokens.append(Token(interval.label, take.speaker, heard | seen))
    return tokens


def between_closures(face: Tracks, name: str = "face") -> list[Interval]:
    """From the lips' parting to their next meeting, as in /bVb/."""
    if "mouth_height" not in face or not np.isfinite(face["mouth_height"]).any():
        raise TonguetraceError(f"{name}: cutting at closures needs mouth_height")
    height = face["mouth_height"] - np.nanmin(face["mouth_height"])
    height = np.nan_to_num(height, nan=np.nanmax(face["mouth_height"]))  # an unseen mouth is no closure
    closed, peaks = np.flatnonzero(height <= _CLOSED), signal.find_peaks(height, height=2 * _CLOSED)[0]
    spans = [(a, b) for a, b in pairwise(closed) if ((peaks > a) & (peaks < b)).any()]
    return [Interval(face.time[a], face.time[b], "") for a, b in spans]


def _voiced_acoustics(take: Take, analysis: str) -> Tracks:
    """Formants are kept only where there is a pitch, so that all curves rest on the same frames."""
    acoustics = measure_acoustics(take.sound(), analysis=analysis).select(ACOUSTIC)
    voiced = np.isfinite(acoustics["f0"])
    return acoustics.with_channels({name: np.where(voiced, acoustics[name], np.nan) for name in _FORMANTS})


def _label_within(span: Interval, labels: Sequence[Interval]) -> str:
    """The label that takes up most of the span."""
    overlaps = [(min(span.end, end) - max(span.start, start), label) for start, end, label in labels]
    return max((pair for pair in overlaps if pair[0] > 0), default=(0, ""))[1]


def _curves(
    tracks: Tracks, interval: Interval, points: int, least_known: float, spline: bool
) -> dict[str, np.ndarray] | None:
    """Every channel over the interval, or None if one is known in too few of its frames."""
    step = 1 / tracks.rate
    near = tracks.frames((tracks.time > interval.start - step) & (tracks.time < interval.end + step))
    curves = {}
    for name, values in near.channels.items():
        known = np.isfinite(values)
        if known.sum() < max(2, least_known * len(near)):
            return None
        time = near.time[known]
        wanted = np.linspace(interval.start, interval.end, points).clip(time[0], time[-1])
        if spline:
            curves[name] = interpolate.CubicSpline(time, values[known], bc_type="natural")(wanted)
        else:
            curves[name] = np.interp(wanted, time, values[known])
    return curves
