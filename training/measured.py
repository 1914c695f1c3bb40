"""Takes with real sensors, as the design's score wants them: level, and on the estimate's clock."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tonguetrace.corpus.description import Corpus, open_corpus
from tonguetrace.inversion.listening import FRAME_RATE
from tonguetrace.io.sound import SAMPLE_RATE
from tonguetrace.motion.means import less_mean
from tonguetrace.tracks import CHANNELS, Tracks, frame_times

TUNING_TEXTS, SCORED_TEXTS = "1-12", "13-16"
SPEAKERS = ("CXYF", "JJWM")
_TILT_DEGREES = {"CXYF": 8, "JJWM": 18}
# A sensor's mean lies over 10 mm from the speaker's median in these.
MOVED_TAKES = {
    *"CXYFNE06 CXYFNE07 JJWMIJ08 JJWMIJ10 JJWMIJ11 JJWMIJ12 JJWMMJ04 JJWMMJ08".split(),
    *(f"JJWMMS{text}" for text in range(10, 17)),
}


@dataclass(frozen=True)
class Measured:
    name: str
    speaker: str
    samples: np.ndarray
    movement: np.ndarray  # frames × CHANNELS, less the take's mean; NaN where there is no sensor
    motion: Tracks


def stem_corpus(data: Path, texts: str, speakers: tuple[str, ...] = ()) -> Corpus:
    corpus = open_corpus(data / "stem-e2va", recipe="stem-e2va").only(speakers, [texts])
    return corpus.with_takes([take for take in corpus.takes if take.name not in MOVED_TAKES])


def stem_takes(data: Path, texts: str) -> list[Measured]:
    return [
        measured(
            take.name,
            take.speaker,
            take.sound().read(SAMPLE_RATE).samples,
            take.motion(),
            _TILT_DEGREES.get(take.speaker, 0),
        )
        for take in stem_corpus(data, texts).takes
    ]


def measured(name: str, speaker: str, samples: np.ndarray, motion: Tracks, tilt: float = 0) -> Measured:
    at = motion.at(frame_times(len(samples) / SAMPLE_RATE, FRAME_RATE))
    points = np.column_stack([at.channels.get(name, np.nan * at.time) for name in CHANNELS])
    cos, sin = np.cos(np.radians(tilt)), np.sin(np.radians(tilt))
    level = (points.reshape(len(points), -1, 2) @ [[cos, sin], [-sin, cos]]).reshape(len(points), -1)
    return Measured(name, speaker, samples, less_mean(level), motion)
