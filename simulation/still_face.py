"""One frame of a real face that moves as a whole, so that its measures should not change."""

from pathlib import Path

import numpy as np

from simulation import made
from tonguetrace import measure_face

_FRAMES = 40


def still_face_spread(image: np.ndarray, folder: Path) -> np.ndarray:
    """The SD of height and of width, in mm, while an RGB image shifts, rolls by 15° and grows by 1.3."""
    image = np.pad(image, ((60, 60), (20, 20), (0, 0)), "edge")
    swings, scales = np.sin(np.linspace(0, 2 * np.pi, _FRAMES)), np.linspace(1, 1.3, _FRAMES)
    images = [made.moved(image, (25 * s, -15 * s), 15 * s, z) for s, z in zip(swings, scales, strict=True)]
    face = measure_face(made.video(folder / "still.mp4", images), tracker="landmarks")
    return face.array(["mouth_height", "mouth_width"]).std(axis=0)
