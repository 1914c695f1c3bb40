"""From a video's stored colours to ordinary RGB, for HDR too. The numbers are ITU-R's."""

from dataclasses import dataclass
from functools import cache

import av
import numpy as np

# The shares of red and blue in luma, by FFmpeg's code for the matrix: BT.709, BT.2020, and else BT.601.
_LUMA_SHARES = {1: (0.2126, 0.0722), 9: (0.2627, 0.0593), 10: (0.2627, 0.0593)}
_BT601 = (0.299, 0.114)
_FULL_RANGE, _PQ, _HLG, _BT2020_PRIMARIES = 2, 16, 18, 9
# Between linear primaries, from BT.2087.
_BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)
_REFERENCE_WHITE = 203.0  # cd/m², from BT.2408
_DISPLAY_GAMMA = 2.4  # BT.1886


@dataclass(frozen=True)
class Colours:
    matrix: np.ndarray  # 3 × 4, from YUV to RGB as stored
    light: np.ndarray | None  # for HDR: each stored value's light, where 1 is white
    is_wide: bool

    def to_rgb(self, yuv: np.ndarray) -> np.ndarray:
        """Rows × columns × 3 bytes, as an ordinary camera would have recorded them."""
        import cv2

        rgb = cv2.transform(yuv, self.matrix)
        if self.light is None:
            return rgb
        light = cv2.LUT(rgb, self.light)
        light = cv2.transform(light, _BT2020_TO_BT709) if self.is_wide else light
        return cv2.convertScaleAbs(light.clip(0, 1) ** np.float32(1 / _DISPLAY_GAMMA), alpha=255)


def frame_colours(frame: av.VideoFrame) -> Colours:
    return _colours(frame.colorspace, frame.color_range, frame.color_trc, frame.color_primaries)


@cache
def _colours(colourspace: int, colour_range: int, transfer: int, primaries: int) -> Colours:
    red, blue = _LUMA_SHARES.get(colourspace, _BT601)
    luma = np.array([red, 1 - red - blue, blue])
    forward = np.array([luma, ([0, 0, 1] - luma) / (2 - 2 * blue), ([1, 0, 0] - luma) / (2 - 2 * red)])
    is_full = colour_range == _FULL_RANGE
    matrix = np.linalg.inv(forward) * (1 if is_full else 255 / np.array([219, 224, 224]))
    matrix = np.column_stack([matrix, -matrix @ [0 if is_full else 16, 128, 128]])
    curve = {_HLG: _hlg_light, _PQ: _pq_light}.get(transfer)
    light = (curve(np.linspace(0, 1, 256)) / _REFERENCE_WHITE).astype(np.float32) if curve else None
    return Colours(matrix, light, primaries == _BT2020_PRIMARIES)


def _hlg_light(signal: np.ndarray) -> np.ndarray:
    """In cd/m², on BT.2100's reference display, with its system gamma applied to each primary."""
    a, b, c = 0.17883277, 0.28466892, 0.55991073
    scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - c) / a) + b) / 12)
    return 1000 * scene**1.2


def _pq_light(signal: np.ndarray) -> np.ndarray:
    """In cd/m², by BT.2100."""
    m1, m2, c1, c2, c3 = 0.1593017578125, 78.84375, 0.8359375, 18.8515625, 18.6875
    root = signal ** (1 / m2)
    return 10_000 * ((root - c1).clip(0) / (c2 - c3 * root)) ** (1 / m1)
