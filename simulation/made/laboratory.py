"""A small corpus as a laboratory would have it, synthesised from known tracks."""

from pathlib import Path

import numpy as np

from simulation.made.articulation import SENTENCES
from simulation.made.motion import OFFSET, table
from simulation.made.sounds import noisy, wav
from simulation.made.synthesis import SAMPLE_RATE, say
from tonguetrace.io.labels import write_textgrid
from tonguetrace.tracks import Tracks

# Each speaker's pitch in Hz, length of tract, and place in the articulograph.
_SPEAKERS = {"A": (110.0, 1.0, OFFSET), "B": (195.0, 0.87, OFFSET + np.array([40, 0, 0]))}
_SENSOR_NOISE = 0.03  # mm
_DESCRIPTION = """names = '(?P<speaker>[AB])_(?P<text>\\d+)'
[files]
motion = 'pos/{take}.csv'
sound = 'wav/{take}.wav'
labels = 'wav/{take}.TextGrid'
"""


def corpus(folder: Path, *, sentences: tuple[str, ...] = SENTENCES) -> Path:
    """Speakers A and B say each sentence once, as takes A_01 and on. Returns the description's path.

    B has a higher voice, and sits 40 mm further forward. The sensors are at 100 Hz.
    """
    for number, (speaker, (pitch, tract, place)) in enumerate(_SPEAKERS.items()):
        for text, sentence in enumerate(sentences, 1):
            name, seed = f"{speaker}_{text:02}", 100 * number + text
            said = say(sentence, pitch=pitch, tract=tract, seed=seed)
            wav(folder / "wav" / f"{name}.wav", noisy(said.samples, 45, seed))
            write_textgrid(folder / "wav" / f"{name}.TextGrid", said.tiers, len(said.samples) / SAMPLE_RATE)
            table(folder / "pos" / f"{name}.csv", _as_measured(said.motion, place, seed))
    (folder / "corpus.toml").write_text(_DESCRIPTION)
    return folder / "corpus.toml"


def _as_measured(motion: Tracks, place: np.ndarray, seed: int) -> Tracks:
    motion = motion.frames(slice(None, None, 2))
    positions = motion.array() + np.tile(place, len(motion.points))
    positions += np.random.default_rng(seed).normal(0, _SENSOR_NOISE, positions.shape)
    return Tracks.from_array(motion.time, positions, list(motion), "mm")
