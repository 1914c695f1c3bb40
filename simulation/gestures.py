"""Movements whose landmarks are known in closed form, and the score of landmarks on real ones."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tonguetrace.corpus.gesture_table import Gesture
from tonguetrace.io.labels import Interval, write_textgrid
from tonguetrace.motion.gestures import Landmarks
from tonguetrace.phonetics.ipa import phone
from tonguetrace.tracks import Tracks

# A half cosine's speed is a half sine, which passes 20% of its peak this far into the movement.
_SLOW_SHARE = np.arcsin(0.2) / np.pi
_REST = {
    "tongue_tip": (-12.0, -8.0),
    "tongue_body": (-28.0, 0.0),
    "tongue_dorsum": (-45.0, -3.0),
    "jaw": (-2.0, -22.0),
    "upper_lip": (10.0, 2.0),
    "lower_lip": (10.0, -26.0),
}
SENSOR_OF = {"t": "tongue_tip", "k": "tongue_dorsum", "p": "lower_lip"}


@dataclass(frozen=True)
class MadeGesture:
    """A half cosine up, a hold, and a half cosine down."""

    label: str
    start: float
    closing: float = 0.12
    hold: float = 0.0
    release: float = 0.15
    size: float = 8.0

    @property
    def landmarks(self) -> Landmarks:
        shares = np.array([_SLOW_SHARE, 0.5, 1 - _SLOW_SHARE])
        top = self.start + self.closing
        closing, release = self.start + self.closing * shares, top + self.hold + self.release * shares
        return Landmarks(*closing, top + self.hold / 2, *release)

    @property
    def segment(self) -> Interval:
        return Interval(self.landmarks.peak_velocity, self.landmarks.release_peak_velocity, self.label)

    def height(self, time: np.ndarray) -> np.ndarray:
        knots = self.start + np.cumsum([0, self.closing, self.hold, self.release])
        return self.size * (1 - np.cos(np.pi * np.interp(time, knots, [0, 1, 1, 2]))) / 2


def random_gestures(seed: int, count: int = 9) -> list[MadeGesture]:
    """Stops at three places in turn, of 80 to 200 ms each way and 4 to 14 mm."""
    rng = np.random.default_rng(seed)
    return [
        MadeGesture(
            "tkp"[index % 3],
            0.3 + 0.35 * index + rng.uniform(0, 0.05),
            rng.uniform(0.08, 0.2),
            rng.choice([0.0, 0.08]),
            rng.uniform(0.08, 0.2),
            rng.uniform(4, 14),
        )
        for index in range(count)
    ]


def motion(gestures: list[MadeGesture], rate: float = 100.0) -> Tracks:
    time = np.arange(round((gestures[-1].start + 1) * rate)) / rate
    channels = {}
    for point, (x, z) in _REST.items():
        own = (gesture.height(time) for gesture in gestures if SENSOR_OF[gesture.label] == point)
        channels |= {f"{point}_x": np.full(len(time), x), f"{point}_z": sum(own, np.full(len(time), z))}
    return Tracks(time, channels, dict.fromkeys(channels, "mm"))


def write_take(path: Path, gestures: list[MadeGesture], rate: float = 100.0) -> Path:
    """A table of the motion, with a TextGrid beside it in which each stop is a word."""
    tracks = motion(gestures, rate)
    tracks.save(path)
    phones = [gesture.segment for gesture in gestures]
    words = [segment._replace(label=f"{segment.label}a") for segment in phones]
    write_textgrid(path.with_suffix(".TextGrid"), {"words": words, "phones": phones}, float(tracks.time[-1]))
    return path


def stops_and_nasals(gestures: Iterable[Gesture]) -> list[Gesture]:
    return [gesture for gesture in gestures if phone(gesture.ipa).manner in ("stop", "nasal")]


def is_in_place(gesture: Gesture) -> bool:
    """Whether its maximum lies in the segment or within 30 ms of it."""
    return gesture.start - 0.03 <= gesture.landmarks.max_constriction <= gesture.end + 0.03
