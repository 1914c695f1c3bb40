"""Running the `face` and `face_stream` graphs, which correct an estimate from sound by what a face does.

They go by the time course of the face's measures, and have learned how far to trust them at each
spread of the estimate. training/face.py makes them.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tonguetrace.inversion.estimate import Estimate
from tonguetrace.inversion.face_appearance import with_appearance
from tonguetrace.inversion.face_windows import AROUND, SO_FAR, Windows, deviations, need
from tonguetrace.inversion.fusion import SeenFace
from tonguetrace.model.file import Model

# The fusion's levels from which a correction counts, and at which it counts fully: quiet and babble at
# 4 dB. A stream's is less sure, and waits for 4 and −5 dB. Set on stem-e2va's tuning texts.
_LEVELS, _STREAM_LEVELS = (0, 2), (2, 4)
REACH = 32  # frames that a graph looks back, at most
_USUAL_MOVEMENT = 4.0  # mm, which brings the inputs near 1
_NOISE_VARIANCE = 0.25  # mm², so that a still face's jitter is not scaled up into speech
_SUREST_FLAG = 0.99
_LEAST_RATIO = 0.6**0.5  # the faces were simulated, and would promise too much for real ones
_FRAMES_AT_ONCE = 30_000


def network_inputs(heard: Estimate | None, face: SeenFace, model: Model, windows: Windows) -> np.ndarray:
    """Frames × inputs. Without `heard`, there is no sound."""
    count, scale = len(face.weight), model.spread_without_input
    if heard is None:
        of_sound = np.zeros((count, 2 * len(scale) + 4))
    else:
        of_sound = np.hstack(
            [heard.mean / scale, 2 * np.log(heard.spread / scale), heard.flags, np.ones((count, 1))]
        )
    known = np.isfinite(face.usable) & (face.weight[:, None] > 0)
    centred, variance = deviations(face.usable, known, windows)
    by_camera = np.full((count, 1), face.face_input != "sensors")
    of_face = [centred / _USUAL_MOVEMENT, centred / np.sqrt(variance + _NOISE_VARIANCE), known, by_camera]
    return np.hstack([of_sound, *of_face], dtype=np.float32)


def flag_logits(heard: Estimate | None) -> np.ndarray:
    """What a graph's `flag_change` is added to."""
    chance = np.array(0.5) if heard is None else heard.flags.clip(1 - _SUREST_FLAG, _SUREST_FLAG)
    return np.log(chance / (1 - chance))


class _Outputs(NamedTuple):
    change: np.ndarray  # of the mean, in each channel's whole spread
    log_ratio: np.ndarray  # of the spread after to that before
    flag_change: np.ndarray


OUTPUTS = _Outputs._fields


def correct_take(estimate: Estimate, face: SeenFace, model: Model, *, heard: bool) -> Estimate:
    """Without `heard`, the estimate only stands in for one: it is at rest, with the widest spread."""
    of_sound = estimate if heard else None
    inputs, parts = network_inputs(of_sound, face, model, AROUND), []
    for start in range(0, len(inputs), _FRAMES_AT_ONCE):
        lead_in = min(start, REACH)
        outputs = _run(model, "face", inputs[start - lead_in : start + _FRAMES_AT_ONCE + REACH])
        parts.append([output[lead_in : lead_in + _FRAMES_AT_ONCE] for output in outputs])
    joined = _Outputs(*map(np.concatenate, zip(*parts, strict=True)))
    weight = face.weight * (need(estimate, model, AROUND, _LEVELS) if heard else 1)
    flags = _flags(estimate, flag_logits(of_sound) + joined.flag_change, face.weight)
    corrected = replace(_moved(estimate, joined, weight, model), flags=flags)
    return with_appearance(corrected, of_sound, face, model)


class RunningNetwork:
    """The same for a stream. It keeps all the past that a frame depends on, so the cuts do not matter."""

    def __init__(self, model: Model) -> None:
        self._model, self._heard, self._seen = model, list[Estimate](), list[SeenFace]()

    def push(self, estimate: Estimate, face: SeenFace) -> Estimate:
        new, kept = slice(-len(estimate), None), slice(-SO_FAR.face[0] - REACH, None)
        heard, seen = (
            Estimate.concatenate([*self._heard, estimate]),
            SeenFace.concatenate([*self._seen, face]),
        )
        self._heard, self._seen = [heard[kept]], [seen[kept]]
        inputs = network_inputs(heard, seen, self._model, SO_FAR)[new.start - REACH :]
        outputs = _Outputs(*(output[new] for output in _run(self._model, "face_stream", inputs)))
        weight = face.weight * need(heard, self._model, SO_FAR, _STREAM_LEVELS)[new]
        flags = _flags(estimate, flag_logits(estimate) + outputs.flag_change, face.weight)
        return replace(_moved(estimate, outputs, weight, self._model), flags=flags)


def _run(model: Model, graph: str, inputs: np.ndarray) -> list[np.ndarray]:
    return [batch[0] for batch in model.session(graph).run(list(OUTPUTS), {"inputs": inputs[None]})]


def _moved(estimate: Estimate, outputs: _Outputs, weight: np.ndarray, model: Model) -> Estimate:
    """Each frame's correction counts by its weight, so a lost face leaves the estimate as it was."""
    share = weight[:, None].astype(np.float32)
    mean = estimate.mean + share * outputs.change * model.spread_without_input.astype(np.float32)
    spread = estimate.spread * np.exp(share * outputs.log_ratio).clip(_LEAST_RATIO, 1)
    return replace(estimate, mean=mean, spread=spread)


def _flags(estimate: Estimate, logits: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """However clear a voice is, it is not this speaker's while their mouth is still."""
    chance = (1 + np.tanh(logits / 2)) / 2
    return (estimate.flags + weight[:, None] * (chance - estimate.flags)).astype(np.float32)
