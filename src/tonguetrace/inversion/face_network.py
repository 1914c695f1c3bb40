"""Running the `face` and `face_stream` graphs, which correct an estimate from sound by what a face does.

They go by the time course of the face's measures, and have learned how far to trust them at each
spread of the estimate. training/face.py makes them.
"""

from dataclasses import replace

import numpy as np

from tonguetrace.face.columns import DISTANCES
from tonguetrace.inversion.estimate import Estimate
from tonguetrace.inversion.fusion import SeenFace
from tonguetrace.inversion.noise_level import PAUSE_WEIGHT, relative_variance
from tonguetrace.model.file import Model

# Frames before and after, over which a measure's mean and variance are taken: a sentence or two.
AROUND, SO_FAR = (150, 150), (250, 0)
_NEARBY, _LATELY = (40, 40), (80, 0)  # the same for how clear the sound is: a few syllables
REACH = 32  # frames that a graph looks back, at most
OUTPUTS = ("change", "log_ratio", "flag_change")
_USUAL_MOVEMENT = 4.0  # mm, which brings the inputs near 1
_NOISE_VARIANCE = 0.25  # mm², so that a still face's jitter is not scaled up into speech
_SUREST_FLAG = 0.99
_LEAST_RATIO = 0.6**0.5  # the faces were simulated, and would promise too much for real ones
_FRAMES_AT_ONCE = 30_000


def network_inputs(
    heard: Estimate | None, face: SeenFace, model: Model, window: tuple[int, int]
) -> np.ndarray:
    """Frames × inputs. Without `heard`, there is no sound."""
    count, scale = len(face.weight), model.spread_without_input
    if heard is None:
        of_sound = np.zeros((count, 2 * len(scale) + 4))
    else:
        of_sound = np.hstack(
            [heard.mean / scale, 2 * np.log(heard.spread / scale), heard.flags, np.ones((count, 1))]
        )
    known = np.isfinite(face.usable) & (face.weight[:, None] > 0)
    values = np.where(known, face.usable, 0.0)
    frames = _window_sums(known, window).clip(1)
    mean = _window_sums(values, window) / frames
    variance = (_window_sums(values**2, window) / frames - mean**2).clip(0)
    centred = (values - mean) * known
    by_camera = np.full((count, 1), face.face_input != "sensors")
    of_face = [centred / _USUAL_MOVEMENT, centred / np.sqrt(variance + _NOISE_VARIANCE), known, by_camera]
    return np.hstack([of_sound, *of_face], dtype=np.float32)


def flag_logits(heard: Estimate | None) -> np.ndarray:
    """What a graph's `flag_change` is added to."""
    chance = np.array(0.5) if heard is None else heard.flags.clip(1 - _SUREST_FLAG, _SUREST_FLAG)
    return np.log(chance / (1 - chance))


def correct_take(estimate: Estimate, face: SeenFace, model: Model, *, heard: bool) -> Estimate:
    inputs = network_inputs(estimate if heard else None, face, model, AROUND)
    parts = []
    for start in range(0, len(inputs), _FRAMES_AT_ONCE):
        lead_in = min(start, REACH)
        outputs = _run(model, "face", inputs[start - lead_in : start + _FRAMES_AT_ONCE + REACH])
        parts.append([output[lead_in : lead_in + _FRAMES_AT_ONCE] for output in outputs])
    change, log_ratio, flag_change = map(np.concatenate, zip(*parts, strict=True))
    logits = flag_logits(estimate if heard else None) + flag_change
    weight = face.weight * (_need(estimate, model, _NEARBY) if heard else 1)
    return _corrected(estimate, weight, model, change, log_ratio, logits)


class RunningNetwork:
    """The same for a stream. It keeps all the past that a frame depends on, so the cuts do not matter."""

    def __init__(self, model: Model) -> None:
        self._model, self._heard = model, list[Estimate]()
        self._distances, self._weight = np.zeros((0, len(DISTANCES))), np.zeros(0)

    def push(self, estimate: Estimate, face: SeenFace) -> Estimate:
        heard, kept = Estimate.concatenate([*self._heard, estimate]), slice(-SO_FAR[0] - REACH, None)
        seen = SeenFace(
            np.r_[self._distances, face.usable], np.r_[self._weight, face.weight], face.face_input
        )
        self._heard, self._distances, self._weight = [heard[kept]], seen.distances[kept], seen.weight[kept]
        inputs = network_inputs(heard, seen, self._model, SO_FAR)[-len(estimate) - REACH :]
        outputs = _run(self._model, "face_stream", inputs)
        change, log_ratio, flag_change = (output[-len(estimate) :] for output in outputs)
        weight = face.weight * _need(heard, self._model, _LATELY)[-len(estimate) :]
        logits = flag_logits(estimate) + flag_change
        return _corrected(estimate, weight, self._model, change, log_ratio, logits)


def _need(heard: Estimate, model: Model, window: tuple[int, int]) -> np.ndarray:
    """0 where the sound is as clear as a quiet studio's, so that it stands, and 1 from babble at 4 dB."""
    assert model.fusion is not None
    weight = (heard.speech + PAUSE_WEIGHT)[:, None]
    variance = _window_sums(relative_variance(heard, model)[:, None] * weight, window) / _window_sums(
        weight, window
    )
    return np.interp(variance[:, 0], model.fusion.levels[[0, 2]], [0, 1])


def _run(model: Model, graph: str, inputs: np.ndarray) -> list[np.ndarray]:
    return [batch[0] for batch in model.session(graph).run(list(OUTPUTS), {"inputs": inputs[None]})]


def _corrected(
    estimate: Estimate,
    weight: np.ndarray,
    model: Model,
    change: np.ndarray,
    log_ratio: np.ndarray,
    logits: np.ndarray,
) -> Estimate:
    """Each correction counts by its weight, so a lost face leaves the estimate as it was."""
    share, flags = weight[:, None].astype(np.float32), (1 + np.tanh(logits / 2, dtype=np.float32)) / 2
    return replace(
        estimate,
        mean=estimate.mean + share * change * model.spread_without_input.astype(np.float32),
        spread=estimate.spread * np.exp(share * log_ratio).clip(_LEAST_RATIO, 1),
        flags=(1 - share) * estimate.flags + share * flags,
    )


def _window_sums(values: np.ndarray, window: tuple[int, int]) -> np.ndarray:
    index, (before, after) = np.arange(len(values)), window
    running = np.vstack([np.zeros(values.shape[1]), values.cumsum(axis=0, dtype=float)])
    return running[(index + after + 1).clip(max=len(values))] - running[(index - before).clip(0)]
