"""Gesture landmarks from velocity, in the manner of MVIEW's `findgest`."""

import itertools
import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tonguetrace.motion.cleaning import SPEECH_CUTOFF, low_pass, unbroken_stretches
from tonguetrace.motion.derived import derivative
from tonguetrace.tracks import Tracks, coordinates

THRESHOLD = 0.2  # of the peak speed: MVIEW's default, and the usual choice in the literature
LABEL_SLACK = 0.03  # seconds by which a forced alignment's edge is often off
_LONGEST_MOVEMENT = 0.6  # seconds beside a segment. What lies farther belongs to a pause.
_FEWEST_FRAMES = 5
# In a cluster such as /nd/ or /st/, the articulator stays within this share of one gesture's size.
_STILL_CONSTRICTED = 0.3
_HALT = 0.7  # of the peaks on either side: a speed under this share of them parts two movements
_CLEAR_STEP = 1.5  # mm, five times a sensor's noise: a smaller step is a ripple on the plateau
_TOP = 0.02  # of a gesture's size: more than the filter rings by, after a sharp stop
_FLAT_SHARE = 0.5  # of the top's width
_FALLING = ("aperture", "degree", "distance", "upper_lip", "mouth_")


class Landmarks(NamedTuple):
    """Times in seconds, and NaN for one that is not known."""

    onset: float = np.nan
    peak_velocity: float = np.nan
    target: float = np.nan
    max_constriction: float = np.nan
    release: float = np.nan
    release_peak_velocity: float = np.nan
    offset: float = np.nan


LANDMARKS = Landmarks._fields


class Movement(NamedTuple):
    """A gesture's closing or its release."""

    amplitude: float = np.nan  # mm, in a straight line
    peak_speed: float = np.nan  # mm/s

    @property
    def stiffness(self) -> float:
        """Peak speed over amplitude, in 1/s."""
        return self.peak_speed / self.amplitude if self.amplitude > 0 else np.nan


class Span(NamedTuple):
    """The frames at which a gesture starts, is most constricted, and ends.

    One with no closing starts at its peak, and one with no release ends there.
    """

    before: int
    peak: int
    after: int
    peak_time: float | None = None  # where it is known more finely than the frame


@dataclass(frozen=True, eq=False)
class Trajectory:
    """The smoothed path on which landmarks are set: of a point in x and z, or of one channel."""

    path: Tracks
    direction: np.ndarray  # the unit vector along which the path constricts

    @classmethod
    def of(cls, tracks: Tracks, name: str, tilt: float = 0.0) -> "Trajectory":
        """Apertures, distances and the upper lip constrict by falling; all else by rising.

        `tilt` turns a point's direction forward, in degrees.
        """
        is_point = name in tracks.points
        path = low_pass(tracks.select(coordinates([name]) if is_point else [name]), SPEECH_CUTOFF)
        upward = np.array([np.sin(np.radians(tilt)), np.cos(np.radians(tilt))] if is_point else [1.0])
        return cls(path, -upward if any(word in name for word in _FALLING) else upward)

    @property
    def time(self) -> np.ndarray:
        return self.path.time

    @cached_property
    def position(self) -> np.ndarray:
        """Frames × (x, z), or frames × 1."""
        return self.path.array()

    @cached_property
    def constriction(self) -> np.ndarray:
        return self.position @ self.direction

    @cached_property
    def speed(self) -> np.ndarray:
        return np.linalg.norm(derivative(self.position, self.path), axis=1)

    def positions_at(self, times: tuple[float, ...]) -> np.ndarray:
        return np.column_stack([np.interp(times, self.time, axis) for axis in self.position.T])

    def covers(self, start: float, end: float) -> bool:
        """Whether the path is known from `start` to `end`."""
        first, last = np.searchsorted(self.time, (start, end))
        is_inside = self.time[0] <= end and start <= self.time[-1]
        return is_inside and bool(np.isfinite(self.constriction[first : last + 1]).all())

    def spans(self, min_size: float, *, open_ended: bool = False) -> list[Span]:
        """Each constriction that is reached and left by at least `min_size`, from valley to valley.

        `open_ended` adds those that are there from the start of the path, or last to its end.
        """
        from scipy.signal import find_peaks

        spans: list[Span] = []
        for start, stop in unbroken_stretches(self.path, np.isfinite(self.constriction)):
            if stop - start >= _FEWEST_FRAMES:
                height = self.constriction[start:stop]
                ends = [height.min()] if open_ended else []
                found = find_peaks(np.r_[ends, height, ends], prominence=min_size)[0]
                peaks = self._distinct((start - len(ends) + found).tolist(), min_size)
                valleys = [self._lowest(*pair) for pair in itertools.pairwise([start, *peaks, stop - 1])]
                spans += map(Span, valleys, peaks, valleys[1:])
        return spans

    def span_for(self, spans: list[Span], start: float, end: float, min_size: float) -> Span | None:
        """The gesture of the segment from `start` to `end`: its maximum and the movements next to that.

        A segment with no peak of its own may lie on the plateau of a longer constriction, as in
        /nd/. Its maximum is then its slowest moment there.
        """
        peak_times = self.time[[span.peak for span in spans]]
        for slack in (0.0, LABEL_SLACK):
            if len(near := np.flatnonzero(abs(peak_times - (start + end) / 2) < (end - start) / 2 + slack)):
                tightest = max((spans[index] for index in near), key=lambda s: self.constriction[s.peak])
                return self._narrowed(self._with_exact_peak(tightest, start, end), start, end, min_size)
        frames = np.arange(*np.searchsorted(self.time, (start, end)))
        following = int(peak_times.searchsorted(end))
        for span in spans[max(following - 1, 0) : following + 1]:
            if len(held := self._held(span, frames)):
                slowest = int(held[self.speed[held].argmin()])
                return self._narrowed(span._replace(peak=slowest), start, end, min_size)
        return None

    def landmarks(self, span: Span, threshold: float = THRESHOLD) -> Landmarks:
        """A landmark is where the speed passes `threshold` of the way from its minimum to its peak."""
        before, peak, after, peak_time = span
        closing = release = (np.nan, np.nan, np.nan)
        if before < peak:
            fastest = before + int(self.speed[before:peak].argmax())
            closing = self._movement_times(before, fastest, peak, threshold)
        if peak < after:
            fastest = peak + 1 + int(self.speed[peak + 1 : after + 1].argmax())
            release = self._movement_times(peak, fastest, after, threshold)
        top = float(self.time[peak]) if peak_time is None else peak_time
        return Landmarks._make(np.r_[np.minimum(closing, top), top, np.maximum(release, top)].tolist())

    def movements(self, landmarks: Landmarks, span: Span | None = None) -> tuple[Movement, Movement]:
        """The closing and the release, each between the maximum and a turning point.

        Those are the ends of `span`, or else the slowest moments just outside onset and offset.
        """
        if span:
            first, last = (
                np.nan if end == span.peak else self.time[end] for end in (span.before, span.after)
            )
        else:
            first, last = self._turning_point(landmarks.onset, -1), self._turning_point(landmarks.offset, 1)
        before, tightest, after = self.positions_at((first, landmarks.max_constriction, last))
        speeds = np.interp((landmarks.peak_velocity, landmarks.release_peak_velocity), self.time, self.speed)
        return (
            Movement(math.dist(tightest, before), float(speeds[0])),
            Movement(math.dist(tightest, after), float(speeds[1])),
        )

    @cached_property
    def _halts(self) -> np.ndarray:
        """The frames between one movement and the next, where the speed dips clearly."""
        from scipy.signal import find_peaks

        speed = np.nan_to_num(self.speed)
        return find_peaks(-speed, prominence=speed * (1 / _HALT - 1), wlen=max(3, round(self.path.rate)))[0]

    def _lowest(self, first: int, last: int) -> int:
        return int(first + self.constriction[first : last + 1].argmin())

    def _distinct(self, peaks: list[int], min_size: float) -> list[int]:
        """Two peaks of equal height both count as prominent, even with no valley between them."""
        return peaks[:1] + [
            peak
            for earlier, peak in itertools.pairwise(peaks)
            if self.constriction[peak] - self.constriction[earlier:peak].min() >= min_size
        ]

    def _with_exact_peak(self, span: Span, start: float, end: float) -> Span:
        """The maximum between frames. On a flat top, as of closed lips, it is the middle."""
        before, peak, after, _ = span
        if not before < peak < after:
            return span
        near, far = self._top(span, _TOP), self._top(span, 4 * _TOP)
        # A parabola is twice as wide four times as far down, so this leaves the top without its shoulders.
        first, last = 2 * near - far
        if last - first > _FLAT_SHARE * (near[1] - near[0]) and start <= (first + last) / 2 <= end:
            middle = float(first + last) / 2
            frame = before + 1 + int(np.abs(self.time[before + 1 : after] - middle).argmin())
            return Span(before, frame, after, middle)
        left, top, right = self.constriction[peak - 1 : peak + 2]
        frames = 0.5 * (left - right) / min(left - 2 * top + right, -1e-12)
        return span._replace(peak_time=float(self.time[peak] + frames / self.path.rate))

    def _top(self, span: Span, share: float) -> np.ndarray:
        """When the gesture comes within `share` of its size of the maximum, and when it leaves."""
        rising = self.constriction[span.before : span.peak + 1]
        falling = self.constriction[span.peak : span.after + 1][::-1]
        level = rising[-1] - share * (rising[-1] - max(rising[0], falling[0]))
        times = self.time[span.before : span.peak + 1], self.time[span.peak : span.after + 1][::-1]
        sides = zip((rising, falling), times, strict=True)
        return np.array([np.interp(level, np.maximum.accumulate(side), time) for side, time in sides])

    def _held(self, span: Span, frames: np.ndarray) -> np.ndarray:
        """Those of `frames` in which the gesture is still near its maximum."""
        frames = frames[(span.before < frames) & (frames < span.after)]
        top, bottom = self.constriction[span.peak], self.constriction[[span.before, span.after]].min()
        return frames[self.constriction[frames] >= top - _STILL_CONSTRICTED * (top - bottom)]

    def _narrowed(self, span: Span, start: float, end: float, min_size: float) -> Span | None:
        """The span cut to the last clear movement before its peak and the first one after it."""
        first, last = np.searchsorted(self.time, (start - _LONGEST_MOVEMENT, end + _LONGEST_MOVEMENT))
        before = self._movement_end(span.peak, max(span.before, int(first)), min_size)
        after = self._movement_end(span.peak, min(span.after, int(last)), min_size)
        return span._replace(before=before, after=after) if before < after else None

    def _movement_end(self, peak: int, limit: int, min_size: float) -> int:
        """The first halt towards `limit` that is a clear step under the peak; the peak if nothing moves."""
        top, (low, high) = self.constriction[peak], sorted((peak, limit))
        halts = self._halts[self._halts.searchsorted(low) : self._halts.searchsorted(high)]
        if len(clear := halts[top - self.constriction[halts] >= max(_CLEAR_STEP, min_size)]):
            return int(clear[0] if limit > peak else clear[-1])
        lowest = self._lowest(low, high)
        return lowest if top - self.constriction[lowest] >= min_size else peak

    def _movement_times(
        self, first: int, fastest: int, last: int, threshold: float
    ) -> tuple[float, float, float]:
        start, end = (self._slowing(fastest, towards, threshold) for towards in (first, last))
        return start, float(self.time[fastest]), end

    def _slowing(self, fastest: int, towards: int, threshold: float) -> float:
        """When the speed first drops through the threshold, going away from its peak."""
        step = 1 if towards > fastest else -1
        index = np.arange(fastest, towards + step, step)
        # In one dimension the speed is 0 at a turning point, even if no frame falls on it.
        floor = self.speed[index].min() if len(self.direction) > 1 else 0.0
        level = floor + threshold * (self.speed[fastest] - floor)
        if not (under := self.speed[index] <= level).any() or under[0]:
            return float(self.time[towards])
        pair = index[[under.argmax(), under.argmax() - 1]]
        return float(np.interp(level, self.speed[pair], self.time[pair]))

    def _turning_point(self, time: float, step: int) -> float:
        if np.isnan(time):
            return np.nan
        frame = int(np.abs(self.time - time).argmin())
        while 0 <= frame + step < len(self.time) and self.speed[frame + step] < self.speed[frame]:
            frame += step
        return float(self.time[frame])
