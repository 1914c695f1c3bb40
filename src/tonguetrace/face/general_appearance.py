"""The mouth's appearance in a few components that mean the same for every speaker.

They are what the pixels tell of the tongue beyond the measures. training/appearance.py learns the basis.
"""

from functools import cache
from importlib.resources import files

import numpy as np

BLOCKS = (11, 8)  # rows and columns of 2 × 2 pixels, in half of the mouth
_BLACK = 10.0  # added before the logarithm, so that the noise of dark pixels does not grow
# From the logarithms of red, green and blue to those of brightness and of redness.
_SHADES = np.array([[1 / 3, 1], [1 / 3, -1], [1 / 3, 0]], np.float32)


def pixel_features(mouths: np.ndarray) -> np.ndarray:
    """Frames × features, from frames × 23 × 33 × RGB.

    Exposure and white balance hardly change them, and a mirror does not.
    """
    shades = np.log(mouths + np.float32(_BLACK)) @ _SHADES
    folded = (shades + shades[:, :, ::-1])[:, : 2 * BLOCKS[0], : 2 * BLOCKS[1]]
    rows = folded[:, ::2] + folded[:, 1::2]
    blocks = rows[:, :, ::2] + rows[:, :, 1::2]
    return (blocks - blocks.mean(axis=(1, 2), keepdims=True)).reshape(len(mouths), -1)


def general_components(features: np.ndarray) -> np.ndarray:
    """From `pixel_features` to `APPEARANCE`. Each varies by about 1 in speech, around the face's mean."""
    return features @ _basis()


@cache
def _basis() -> np.ndarray:
    with (files("tonguetrace") / "data/appearance_basis.npy").open("rb") as file:
        return np.load(file)
