"""The mouth's height and width over a video, from each frame's landmarks and pixels.

The mesh snaps nearly closed lips shut, leaves some speakers' closed lips ajar, and flickers. The pixels
between the lips are steady and show a narrow opening, but teeth and tongue mislead them in a wide one.
All figures are mm, set on the clips of GRID's speaker 1 that are not scored.
"""

import numpy as np

from tonguetrace.acoustics.framing import neighbours
from tonguetrace.face.lip_pixels import ramp
from tonguetrace.motion.sync import moving_mean

# Closed lips, for a video in which they never close: the mesh's gap, and the dark line that is seen.
_USUAL_MESH_GAP, _USUAL_SEEN_GAP = 0.3, 1.2
_MAY_BE_CLOSED = (2.5, 1.0)  # from surely not to surely, by the mesh's least gap
_AS_CLOSED = 0.8  # over that least gap
_SEEN_LEEWAY = 0.2  # by which the line between closed lips varies
_SPEAKING_GAP, _NEARBY = 4.0, 8  # lips are in speech if so far apart within so many frames before and after
_PRESSED_PERCENTILE = 10  # of the line between lips that are nearly closed in speech, for /b p m/
_GAP_PER_SEEN = 2.4  # the inside of a mouth is not wholly unlike lip
_MOST_HIDDEN = 2.5  # that the mesh can miss
_NARROW, _WIDE = (0.5, 3.0), (5.0, 9.0)  # over each, the mesh gains half the weight
_SEEN_SHARE = (0.15, 0.35)  # of a wide gap; it is about 0.5 when all is well
# The flicker to remove, by the frames either side over which it is judged.
_MESH_GAP_FLICKER = {1: 0.3, 4: 0.45}
_SEEN_GAP_FLICKER = {3: 0.11}
_WIDTH_FLICKER = {1: 0.45, 4: 0.45}


def mouth_height(mesh_gap: np.ndarray, seen_gap: np.ndarray) -> np.ndarray:
    """0 where the lips are as they are when this speaker closes them."""
    mesh_gap, seen_gap = _steadied(mesh_gap, _MESH_GAP_FLICKER), _steadied(seen_gap, _SEEN_GAP_FLICKER)
    mesh_closed, seen_closed = _when_closed(mesh_gap, seen_gap)
    closed_line = _closed_line(mesh_gap, seen_gap, seen_closed)
    by_mesh = (mesh_gap - mesh_closed * ramp(mesh_gap, _WIDE[1], _NARROW[1])).clip(0)
    by_pixels = (_GAP_PER_SEEN * (seen_gap - closed_line - _SEEN_LEEWAY)).clip(0, by_mesh + _MOST_HIDDEN)
    weight = 1 - (ramp(by_mesh, *_NARROW) + ramp(by_mesh, *_WIDE)) / 2
    if (is_wide := mesh_gap > _WIDE[0]).any():
        weight *= np.median(pixels_agree(mesh_gap, seen_gap)[is_wide])
    return weight * by_pixels + (1 - weight) * by_mesh * ramp(by_mesh, 0.0, _NARROW[0])


def pixels_agree(mesh_gap: np.ndarray, seen_gap: np.ndarray) -> np.ndarray:
    """For each frame, 1, or down to 0 where the mesh is wide open and the pixels show no opening.

    That happens where teeth and tongue have the colour of the lips, and the mesh is then unsteady too.
    """
    return np.where(mesh_gap > _WIDE[0], ramp(seen_gap / mesh_gap.clip(_WIDE[0]), *_SEEN_SHARE), 1.0)


def mouth_width(mesh_width: np.ndarray) -> np.ndarray:
    return _steadied(mesh_width, _WIDTH_FLICKER)


def _when_closed(mesh_gap: np.ndarray, seen_gap: np.ndarray) -> tuple[float, float]:
    """Both gaps of this speaker's closed lips, in this light."""
    closed, trust = _narrowest(mesh_gap), float(ramp(np.percentile(mesh_gap, 2), *_MAY_BE_CLOSED))
    return (
        trust * float(np.median(mesh_gap[closed])) + (1 - trust) * _USUAL_MESH_GAP,
        trust * float(np.median(seen_gap[closed])) + (1 - trust) * _USUAL_SEEN_GAP,
    )


def _closed_line(mesh_gap: np.ndarray, seen_gap: np.ndarray, at_rest: float) -> np.ndarray:
    """For each frame, the line that is seen between closed lips.

    In speech they close by pressing, which leaves a fainter line than resting does. A line as dark as
    the resting one is then a narrow opening, as in /w/.
    """
    apart = neighbours(mesh_gap > _SPEAKING_GAP, _NEARBY)
    in_speech = apart[:_NEARBY].any(axis=0) & apart[_NEARBY:].any(axis=0)
    closures = seen_gap[in_speech & _narrowest(mesh_gap)]
    pressed = np.percentile(closures, _PRESSED_PERCENTILE) if len(closures) else at_rest
    return np.where(in_speech, min(pressed, at_rest), at_rest)


def _narrowest(mesh_gap: np.ndarray) -> np.ndarray:
    return mesh_gap <= np.percentile(mesh_gap, 2) + _AS_CLOSED


def _steadied(values: np.ndarray, flicker: dict[int, float]) -> np.ndarray:
    """Wiener's filter: it evens out flicker, leaves larger movements alone, and delays nothing."""
    steady = values.astype(float)[:, None]
    for reach, spread in flicker.items():
        mean = moving_mean(steady, reach)
        variance = moving_mean(steady**2, reach) - mean**2
        steady = mean + (steady - mean) * (1 - spread**2 / np.maximum(variance, spread**2))
    return steady[:, 0]
