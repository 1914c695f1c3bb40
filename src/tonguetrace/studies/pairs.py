"""Each take's face and tongue on one clock, with no gaps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tonguetrace.corpus.checks import tell_left_out
from tonguetrace.corpus.take import Take
from tonguetrace.errors import TonguetraceError
from tonguetrace.face.columns import APPEARANCE
from tonguetrace.learning.targets import columns
from tonguetrace.motion.cleaning import fill_gaps, resample, runs
from tonguetrace.studies.wavelets import RATE
from tonguetrace.tracks import Tracks, coordinates

_SHORTEST = 1.0  # seconds: the slowest band needs more than one of its periods
_USUALLY = 0.8  # of the takes must have a channel, since those that lack it are lost


@dataclass(frozen=True)
class Pair:
    """One take's frames × channels, at 50 Hz."""

    name: str
    speaker: str
    text: str
    face: np.ndarray
    tongue: np.ndarray


@dataclass(frozen=True)
class Pairs:
    takes: list[Pair]
    face_channels: list[str]
    tongue_channels: list[str]


def pairs_of(takes: Sequence[Take], *, jaw: bool = True) -> Pairs:
    """The longest stretch of each take in which every channel is known."""
    tongues = [resample(fill_gaps(take.motion()), RATE) for take in takes]
    faces = [
        resample(fill_gaps(_face(take, jaw)), RATE).at(tongue.time)
        for take, tongue in zip(takes, tongues, strict=True)
    ]
    tongue_points = [point for point in tongues[0].points if point.startswith("tongue_")]
    tongue_channels = _usually_moving(tongues, coordinates(tongue_points, "xyz"))
    face_channels = _usually_moving(faces, [n for n in faces[0] if n not in ("confidence", *APPEARANCE)])
    if not (tongue_channels and face_channels):
        raise TonguetraceError("this study needs tongue sensors, and lip sensors, face markers or video")
    pairs, too_short = [], []
    for take, face, tongue in zip(takes, faces, tongues, strict=True):
        sides = columns(face, face_channels), columns(tongue, tongue_channels)
        start, stop = max(runs(np.isfinite(np.hstack(sides)).all(axis=1)), key=np.ptp, default=(0, 0))
        if stop - start >= _SHORTEST * RATE:
            pairs.append(Pair(take.name, take.speaker, take.text, *(side[start:stop] for side in sides)))
        else:
            too_short.append(take.name)
    tell_left_out(too_short, f"without {_SHORTEST:g} s of whole face and tongue")
    return Pairs(pairs, face_channels, tongue_channels)


def _face(take: Take, jaw: bool) -> Tracks:
    if "face" in take.files:
        return take.markers()
    if "video" in take.files:
        return take.face_measures()
    sensors = take.markers()
    return sensors.select(name for name in sensors if "lip" in name or (jaw and name.startswith("jaw_")))


def _usually_moving(takes: Sequence[Tracks], names: Sequence[str]) -> list[str]:
    def moves(tracks: Tracks, name: str) -> bool:
        return name in tracks and bool(np.isfinite(tracks[name]).any() and np.nanstd(tracks[name]) > 0)

    return [name for name in names if np.mean([moves(tracks, name) for tracks in takes]) > _USUALLY]
