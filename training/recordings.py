"""All the teaching speech end to end, with its voicing and formants every 10 ms."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tonguetrace.acoustics.log_mel import HOP
from tonguetrace.acoustics.measures import measure_acoustics
from tonguetrace.io.sound import SAMPLE_RATE, read_sound
from training.speech import teaching_speech

FULL_SCALE = 2**15


@dataclass(frozen=True)
class Recordings:
    samples: np.ndarray  # int16, HOP to a frame
    starts: np.ndarray  # each utterance's first frame, and then the count of all frames
    voiced: np.ndarray
    log_formants: np.ndarray  # frames × 3, of Hz; NaN where unvoiced

    def frames(self, utterance: int) -> slice:
        return slice(int(self.starts[utterance]), int(self.starts[utterance + 1]))

    def sound(self, frames: slice) -> np.ndarray:
        return self.samples[frames.start * HOP : frames.stop * HOP].astype(np.float32) / FULL_SCALE

    @classmethod
    def load(cls, folder: Path) -> "Recordings":
        return cls(*(np.load(folder / f"{name}.npy", mmap_mode="r") for name in cls.__dataclass_fields__))


def decode(folder: Path, data: Path) -> None:
    samples, voiced, log_formants = [], [], []
    for utterance in teaching_speech(data):
        sound = read_sound(utterance.path, sample_rate=SAMPLE_RATE, channel=1).samples
        sound = sound[: len(sound) // (2 * HOP) * 2 * HOP]
        sound = 0.9 * sound / np.abs(sound).max()
        acoustics = measure_acoustics(sound, sample_rate=SAMPLE_RATE)
        samples.append((sound * FULL_SCALE).astype(np.int16))
        voiced.append(np.isfinite(acoustics["f0"]))
        log_formants.append(
            np.where(voiced[-1][:, None], np.log(acoustics.array(["f1", "f2", "f3"])), np.nan)
        )
    np.save(folder / "starts.npy", np.cumsum([0, *map(len, voiced)]))
    for name, parts in (("samples", samples), ("voiced", voiced), ("log_formants", log_formants)):
        np.save(folder / f"{name}.npy", np.concatenate(parts))
