"""What a model learns: sensors, a contour or the tongue's parameters, about each speaker's rest."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tonguetrace.corpus.description import by_speaker
from tonguetrace.corpus.take import Take
from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.io.readers.raw import CONTOUR_PREFIX
from tonguetrace.learning.takes import times_of
from tonguetrace.motion.contours import contour_points
from tonguetrace.motion.means import known_mean
from tonguetrace.tracks import POINTS, Tracks, coordinates, frame_times
from tonguetrace.tract.adapt import adapt_tract
from tonguetrace.tract.anatomy import PARAMETERS
from tonguetrace.tract.tongue import Tract

_POOLING_RATE = 25.0  # enough for a mean and a range
# The ends of an ultrasound contour come and go. One seen less often shows only when the tongue is somewhere.
_LEAST_SEEN = 0.5


@dataclass(frozen=True)
class Targets:
    channels: list[str]
    unit: str
    rest: dict[str, np.ndarray]  # for each speaker, a value a channel
    tracts: dict[str, Tract | None]

    @classmethod
    def of(cls, takes: Sequence[Take], target: str = "sensors") -> "Targets":
        """The channels that every speaker has."""
        speakers, candidates = by_speaker(takes), _candidates(takes)
        pooled = {speaker: _pooled(own, candidates) for speaker, own in speakers.items()}
        channels = [name for name in candidates if all(_is_seen(own, name) for own in pooled.values())]
        if not any(is_tongue(name) for name in channels):
            raise TonguetraceError(
                f"{takes[0].name}: has no tongue sensor or contour, "
                f"only {', '.join(takes[0].clean_motion.points)}; "
                "name the sensors under [motion] in the description"
            )
        pooled = {speaker: tracks.select(channels) for speaker, tracks in pooled.items()}
        tracts = {
            speaker: _tract(pooled[speaker], own[0].palate(), needed=target == "parameters")
            for speaker, own in speakers.items()
        }
        if target == "parameters":
            return cls(list(PARAMETERS), "mm", dict.fromkeys(speakers, np.zeros(len(PARAMETERS))), tracts)
        rest = {speaker: known_mean(tracks.array()) for speaker, tracks in pooled.items()}
        return cls(channels, _unit(takes, channels), rest, tracts)

    @property
    def is_contour(self) -> bool:
        return any(name.startswith(CONTOUR_PREFIX) for name in self.channels)

    def movement(self, take: Take, rate: float) -> np.ndarray:
        """Frames × channels, from the speaker's rest. NaN where a sensor is missing."""
        motion, tract = take.clean_motion.at(times_of(take, rate)), self.tracts[take.speaker]
        if tract and self.channels == list(PARAMETERS):
            return tract.fit(motion)
        return columns(motion, self.channels) - self.rest[take.speaker]

    def tell_rare_points(self, takes: Sequence[Take]) -> None:
        """Name the tongue's points that some take has, and that are not learned."""
        rare = [name[:-2] for name in _candidates(takes) if is_tongue(name) and name not in self.channels]
        if rare and self.channels != list(PARAMETERS):
            notices.warning(
                f"leaving out {', '.join(dict.fromkeys(rare))}: seen too seldom, or not in every speaker"
            )


def is_tongue(channel: str) -> bool:
    return channel.startswith(("tongue_", CONTOUR_PREFIX))


def columns(tracks: Tracks, names: Sequence[str]) -> np.ndarray:
    """Frames × names, with NaN for a channel that these tracks lack."""
    values = np.full((len(tracks), len(names)), np.nan)
    for column, name in enumerate(names):
        if name in tracks:
            values[:, column] = tracks[name]
    return values


def _candidates(takes: Sequence[Take]) -> list[str]:
    points = dict.fromkeys(point for take in takes for point in take.clean_motion.points)
    more_tongue = [point for point in points if point.startswith("tongue_") and point not in POINTS]
    contour = max((contour_points(take.clean_motion) for take in takes), key=len)
    return coordinates([point for point in POINTS if point in points] + more_tongue + contour)


def _pooled(takes: Sequence[Take], channels: list[str]) -> Tracks:
    motions = (take.clean_motion for take in takes)
    values = np.vstack(
        [columns(own.at(frame_times(own.time[-1], _POOLING_RATE)), channels) for own in motions]
    )
    pooled = Tracks.from_array(np.arange(len(values)) / _POOLING_RATE, values, channels, "mm")
    return pooled.with_origin(source=takes[0].speaker)


def _is_seen(pooled: Tracks, name: str) -> bool:
    seen = np.isfinite(pooled[name])
    if name.startswith(CONTOUR_PREFIX) and seen.any():
        traced = np.isfinite(pooled.array(coordinates(contour_points(pooled)))).any(axis=1)
        return bool(seen[traced].mean() >= _LEAST_SEEN)
    return bool(seen.any())


def _unit(takes: Sequence[Take], channels: list[str]) -> str:
    units = {take.clean_motion.units.get(name) for take in takes for name in channels} - {None}
    if len(units) > 1:
        raise TonguetraceError("some points are in pixels and some in mm; give pixels_per_mm under [motion]")
    return next(iter(units), None) or "mm"


def _tract(pooled: Tracks, palate: np.ndarray | None, *, needed: bool) -> Tract | None:
    if contour_points(pooled) and not needed:
        return None  # a contour is in the probe's frame, which says nothing of the head
    try:
        return adapt_tract(pooled, palate)
    except TonguetraceError:
        # One tongue sensor, or points that are not in mm, can be learned but not drawn.
        if needed or palate is not None:
            raise
        return None
