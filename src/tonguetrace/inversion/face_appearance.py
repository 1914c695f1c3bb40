"""What the mouth's appearance adds to the tongue, after the face's network.

The step is linear and short. All the real video that it learns from has one small vocabulary, which a
temporal network would learn as well. training/appearance.py fits it. Streams do without it: from past
frames alone, it added nothing for unseen speakers.
"""

from dataclasses import replace

import numpy as np

from tonguetrace.inversion.estimate import Estimate
from tonguetrace.inversion.face_windows import AROUND, deviations, need
from tonguetrace.inversion.fusion import SeenFace
from tonguetrace.model.file import Model
from tonguetrace.tracks import TONGUE_CHANNELS

LAGS = (-4, -2, 0, 2, 4)  # frames
NOISE_VARIANCE = 0.1  # of a component, so that a still mouth's flicker is not scaled up into speech
_LEVELS = (1, 4)  # it counts from babble at 10 dB, and fully at −5 dB
_TONGUE = slice(len(TONGUE_CHANNELS))


def appearance_inputs(
    corrected: Estimate, heard: Estimate | None, face: SeenFace, model: Model
) -> np.ndarray:
    """Frames × inputs, which are 0 where the mouth is not seen or the sound is clear."""
    assert face.appearance is not None
    known = np.isfinite(face.appearance).all(axis=1) & (face.weight > 0)
    centred, variance = deviations(face.appearance, known[:, None], AROUND)
    # Contrast differs from face to face, and from light to light.
    scaled = (centred / np.sqrt(variance.mean(axis=1, keepdims=True) + NOISE_VARIANCE)).astype(np.float32)
    frames = np.arange(len(known))
    in_context = [scaled[(frames + lag).clip(0, len(known) - 1)] for lag in LAGS]
    share = known * face.weight * (1 if heard is None else need(heard, model, AROUND, _LEVELS))
    inputs = np.hstack([*in_context, corrected.mean / model.spread_without_input], dtype=np.float32)
    return inputs * share[:, None].astype(np.float32)


def with_appearance(corrected: Estimate, heard: Estimate | None, face: SeenFace, model: Model) -> Estimate:
    """`corrected` as it is, if the face has no appearance or the model takes none."""
    assert model.fusion is not None
    weights = model.fusion.appearance
    if weights is None or face.appearance is None:
        return corrected
    mean = corrected.mean.copy()
    mean[:, _TONGUE] += appearance_inputs(corrected, heard, face, model) @ weights
    return replace(corrected, mean=mean)
