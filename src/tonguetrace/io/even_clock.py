"""Tracks for the formats that hold a rate and no times."""

import numpy as np

from tonguetrace.tracks import Tracks


def evenly_spaced(tracks: Tracks, start: float | None = None) -> Tracks:
    """At the tracks' usual rate, from `start` or from their first frame."""
    start = tracks.time[0] if start is None else start
    time = start + np.arange(round((tracks.time[-1] - start) * tracks.rate) + 1) / tracks.rate
    is_even = len(time) == len(tracks) and np.allclose(time, tracks.time, rtol=0, atol=1e-4)
    return tracks if is_even else tracks.at(time)
