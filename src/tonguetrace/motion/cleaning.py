"""Spikes, ghost markers, gaps, low-pass filtering and resampling. No NaN spreads through any."""

import itertools
from functools import lru_cache

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.units import PIXELS
from tonguetrace.tracks import Tracks, coordinates

SPEECH_CUTOFF = 20.0  # Hz. The articulators' movements lie below it, and sensors' noise above.
MAX_GAP = 0.1  # seconds, about one phone: a spline across more would invent a gesture
_CLOCK_JUMP = 4.0  # frames. A camera may drop a few; more is a break in the recording.
_SPLINE_SUPPORT = 6  # frames on each side of a gap


def runs(mask: np.ndarray) -> np.ndarray:
    """Start and stop index of each stretch of True."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def unbroken_stretches(tracks: Tracks, known: np.ndarray) -> np.ndarray:
    """Start and stop index of each stretch of `known` frames in which the clock does not jump."""
    joined = known[:-1] & known[1:] & (np.diff(tracks.time) < _CLOCK_JUMP / tracks.rate)
    starts, ends = known & np.r_[True, ~joined], known & np.r_[~joined, True]
    return np.column_stack([np.flatnonzero(starts), np.flatnonzero(ends) + 1])


def remove_spikes(tracks: Tracks, *, max_speed: float = 1000.0, max_length: float = 0.5) -> Tracks:
    """Blank where a sensor leaps away and back, or shows up briefly somewhere else.

    A leap is a step faster than `max_speed` mm/s, and over 3 mm. No articulator does that, but a
    mistracked sensor or a marker's ghost does. Stretches over `max_length` seconds are kept, and so is all
    that is in pixels, whose speed is unknown.
    """
    from scipy import ndimage

    cleaned: dict[str, np.ndarray] = {}
    for point in tracks.points:
        names = [n for n in coordinates([point], "xyz") if n in tracks and np.isfinite(tracks[n]).any()]
        values = tracks.array(names)
        seen = np.flatnonzero(np.isfinite(values).all(axis=1))
        if not names or len(seen) < 3 or tracks.units.get(names[0]) == PIXELS:
            continue
        time, path = tracks.time[seen], values[seen]
        allowed = np.maximum(3.0, max_speed * np.diff(time).clip(max=0.04))
        edges = np.r_[
            0, np.flatnonzero(np.linalg.norm(np.diff(path, axis=0), axis=1) > allowed) + 1, len(seen)
        ]
        usual = (
            ndimage.median_filter(path, (int(2 * max_length * tracks.rate) * 2 + 1, 1), mode="reflect")
            if len(edges) > 2
            else path
        )
        distance = np.linalg.norm(path - usual, axis=1)
        for index, (start, stop) in enumerate(itertools.pairwise(edges)):
            beside = [distance[i] for i in (start - 1, stop) if 0 <= i < len(seen)]
            is_brief = time[stop - 1] - time[start] <= max_length
            lone = stop - start <= 2 and 0 < index < len(edges) - 2
            if beside and is_brief and (lone or distance[start:stop].mean() > min(beside)):
                values[seen[start:stop]] = np.nan
        cleaned |= dict(zip(names, values.T, strict=True))
    return tracks.with_channels(cleaned)


def fill_gaps(tracks: Tracks, *, max_gap: float = MAX_GAP) -> Tracks:
    """Bridge dropouts of at most `max_gap` seconds with a quintic spline.

    Longer gaps, and gaps at either end, stay NaN.
    """
    from scipy import interpolate

    filled, time, step = {}, tracks.time, 1 / tracks.rate
    for name, original in tracks.channels.items():
        if not 0 < np.isnan(original).sum() < len(original):
            continue
        values, known = original.copy(), np.flatnonzero(np.isfinite(original))
        for start, stop in runs(np.isnan(original)):
            if start == 0 or stop == len(time) or time[stop] - time[start - 1] - step > max_gap + 1e-9:
                continue
            # Support points as far apart as a third of the gap, or the spline would ring with noise.
            at, stride = np.searchsorted(known, start), max(1, (stop - start) // 3)
            reach = stride * np.arange(_SPLINE_SUPPORT)
            index = np.r_[at - 1 - reach[::-1], at + reach]
            support = known[index[(index >= 0) & (index < len(known))]]
            spline = interpolate.make_interp_spline(
                time[support], original[support], min(5, len(support) - 1)
            )
            values[start:stop] = spline(time[start:stop])
        filled[name] = values
    return tracks.with_channels(filled)


def low_pass(tracks: Tracks, cutoff: float) -> Tracks:
    """A fourth-order Butterworth filter, run both ways over each unbroken stretch."""
    from scipy import signal

    if not cutoff > 0:
        raise TonguetraceError(f"a low-pass cutoff must be above 0 Hz, not {cutoff}")
    if cutoff >= tracks.rate / 2:
        return tracks
    sections = _butterworth(cutoff, tracks.rate)
    values, settle = tracks.array().astype(float), round(3 * tracks.rate / cutoff)
    known = np.isfinite(values)
    whole = known.all(axis=0)
    # Most channels have no gap, and one call filters them all.
    groups = [np.flatnonzero(whole), *np.flatnonzero(~whole & known.any(axis=0))[:, None]]
    for columns in filter(len, groups):
        for start, stop in unbroken_stretches(tracks, known[:, columns[0]]):
            stretch = values[start:stop, columns]
            pad = min(settle, stop - start - 1)
            values[start:stop, columns] = signal.sosfiltfilt(sections, stretch, axis=0, padlen=pad)
    return tracks.with_channels(dict(zip(tracks, values.T, strict=True)))


@lru_cache
def _butterworth(cutoff: float, rate: float) -> np.ndarray:
    from scipy import signal

    return signal.butter(4, cutoff, fs=rate, output="sos")


def resample(tracks: Tracks, rate: float) -> Tracks:
    """To multiples of 1/`rate` seconds, low-passed first where that is slower."""
    if not 0 < rate <= 10_000:
        raise TonguetraceError(f"a rate must be above 0 and at most 10,000 Hz, not {rate}")
    smooth = low_pass(tracks, 0.45 * rate) if rate < 0.99 * tracks.rate else tracks
    first, last = np.ceil(tracks.time[0] * rate - 1e-6), np.floor(tracks.time[-1] * rate + 1e-6)
    return smooth.at(np.arange(first, last + 1) / rate)
