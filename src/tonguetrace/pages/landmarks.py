"""A take's gestures as data for the viewer, in which their landmarks can be corrected."""

import shlex
from collections.abc import Sequence
from typing import Any

import numpy as np

from tonguetrace.corpus.gesture_corrections import read_corrections, require_placed
from tonguetrace.corpus.gesture_finder import GestureFinder, Search
from tonguetrace.corpus.gesture_table import Gesture
from tonguetrace.corpus.take import Take
from tonguetrace.errors import TonguetraceError
from tonguetrace.io.paths import PathLike
from tonguetrace.motion.gestures import LANDMARKS, Trajectory
from tonguetrace.pages.packing import packed_tracks
from tonguetrace.tracks import Tracks

# The columns that say which gesture a row is. Its measures are left to `gestures` to work out anew.
_NAMING_COLUMNS = ("file", "speaker", "word", "channel", "label", "start", "end", "flag")


def landmark_data(take: Take, of: Sequence[str] = (), corrections: Sequence[PathLike] = ()) -> dict[str, Any]:
    """Each labelled consonant's gesture. With no such labels, or with `of`, every gesture."""
    corrected = read_corrections(corrections)
    for per_segment in (True, False) if take.tiers and not of else (False,):
        finder = GestureFinder(take, Search(tuple(of), per_segment, corrections=corrected))
        found = finder.gestures()
        if gestures := [gesture for gesture in found if gesture.flag not in ("no sensor", "no articulator")]:
            break
    else:
        raise TonguetraceError(f"{take.name}: has no gestures to show")
    require_placed(corrected, found)
    options = ["--per-segment"] if per_segment else ["--of", *of] if of else []
    return {
        "names": LANDMARKS,
        "gestures": [_gesture_data(gesture) for gesture in gestures],
        "signals": [
            _signal_data(channel, finder.trajectory(channel))
            for channel in sorted({gesture.channel for gesture in gestures})
        ],
        "command": shlex.join(["tonguetrace", "gestures", take.name, *options, "--corrections"]),
    }


def _gesture_data(gesture: Gesture) -> dict[str, Any]:
    return {
        "columns": {name: getattr(gesture, name) for name in _NAMING_COLUMNS},
        "corrected": gesture.corrected,
        "times": [None if np.isnan(time) else float(time) for time in gesture.landmarks],
    }


def _signal_data(channel: str, trajectory: Trajectory) -> dict[str, Any]:
    """What the landmarks were set on: a point's height or a channel's value, and the speed."""
    path = trajectory.path
    position, speed = list(path)[-1], f"{channel}_speed"
    unit = path.units.get(position, "mm")
    tracks = Tracks(
        path.time,
        {position: path[position], speed: trajectory.speed},
        {position: unit, speed: f"{unit}/s"},
        origin=path.origin,
    )
    return {"channel": channel, "tracks": packed_tracks(tracks)}
