"""Inputs with a known right answer, made on the spot."""

from simulation.made.articulation import SENTENCES
from simulation.made.laboratory import corpus
from simulation.made.motion import OFFSET, TONGUE_XZ, distance, r, sensors, table
from simulation.made.pictures import STEREO_RIG, face, moved, stereo_views, video
from simulation.made.programs import chromium, chromium_program, command, fake_devices
from simulation.made.sounds import encoded, noisy, vowel, wav
from simulation.made.synthesis import say

TEXT = "She sells a cool pot of tea to three red cats."  # what the sample clip says

__all__ = [
    "OFFSET",
    "SENTENCES",
    "STEREO_RIG",
    "TEXT",
    "TONGUE_XZ",
    "chromium",
    "chromium_program",
    "command",
    "corpus",
    "distance",
    "encoded",
    "face",
    "fake_devices",
    "moved",
    "noisy",
    "r",
    "say",
    "sensors",
    "stereo_views",
    "table",
    "video",
    "vowel",
    "wav",
]
