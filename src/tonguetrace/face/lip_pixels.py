"""What the colours around the mouth say about the gap between the lips."""

import numpy as np


def ramp(value: np.ndarray | float, low: float, high: float) -> np.ndarray:
    """0 under `low`, 1 over `high`, and straight between."""
    return np.minimum(np.maximum((value - low) / (high - low), 0), 1)


def brightness_and_redness(patch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    both = patch @ np.array([[0.3, 1], [0.59, -1], [0.11, 0]], np.float32)
    return both[..., 0], both[..., 1]


def inside_and_teeth(patch: np.ndarray, lip: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each pixel, 0 to 1: that it is no lip of the colour `lip`, and that it is a tooth.

    The inside of the mouth is darker than the lips, and teeth are less red.
    """
    brightness, redness = brightness_and_redness(patch)
    lip_brightness, lip_redness = map(float, brightness_and_redness(lip))
    relative = brightness / max(lip_brightness, 1.0)
    # In a grey picture only brightness is left to go by.
    pale = 1 - redness / lip_redness if lip_redness > 8 else relative - 1
    return np.maximum(pale, 1 - relative).clip(0, 1), ramp(pale, 0.3, 0.55) * ramp(relative, 0.6, 0.85)


def teeth_showing(teeth: np.ndarray) -> tuple[float, float]:
    """Upper and lower, 0 to 1, from the teeth's share of each row of the gap."""
    if len(teeth) < 2:
        return 0.0, 0.0
    upper, lower = teeth[: len(teeth) // 2 + 1], teeth[len(teeth) // 2 :]
    return float(ramp(upper[:-1].max(), 0.1, 0.5)), float(ramp(lower.max(), 0.1, 0.5))
