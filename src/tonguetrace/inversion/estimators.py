"""From a window of sound, and what was seen of the face meanwhile, to a mean and a spread."""

from collections.abc import Iterable, Iterator

import numpy as np

from tonguetrace.acoustics.framing import neighbours
from tonguetrace.acoustics.log_mel import SAMPLE_RATE
from tonguetrace.inversion.listening import FRAME_RATE, face_input, listen
from tonguetrace.inversion.windows import Estimator, Frames, over_windows
from tonguetrace.io.sound import SoundSource
from tonguetrace.model.file import Model
from tonguetrace.model.mapping import Mapping
from tonguetrace.tracks import Progress, Tracks

_SMOOTHING = np.array([1, 4, 6, 4, 1], np.float32) / 16


def run_model(
    model: Model, sound: SoundSource | None, face: Tracks | None, progress: Progress | None
) -> Iterator[Frames]:
    """The model's arrays for a whole recording, a window at a time."""
    blocks: Iterable[np.ndarray]
    if sound:
        blocks, duration = sound.blocks(SAMPLE_RATE), sound.duration
    else:
        assert face is not None
        duration = face.time[-1] + 1 / face.rate
        blocks = stand_in_silence(duration)
    estimate = estimator(model, face, heard=sound is not None)
    for stretch in over_windows(blocks, estimate, model.card["frame_rate"]):
        if progress and duration:
            progress(stretch["time"][-1] / duration)
        yield stretch


def stand_in_silence(duration: float) -> list[np.ndarray]:
    """Blocks that stand in for the sound of a silent film."""
    whole, rest = divmod(round(duration * SAMPLE_RATE), SAMPLE_RATE)
    second = np.zeros(SAMPLE_RATE, np.float32)
    return [*[second] * whole, second[: rest or int(not whole)]]


def estimator(model: Model, face: Tracks | None = None, *, heard: bool = True) -> Estimator:
    """`face` holds the model's face inputs. Without `heard`, the samples stand in for no sound."""
    names = model.card["face_inputs"]
    # A model takes whichever of its inputs there are.
    face = face and face.with_channels({n: np.nan * face.time for n in names if n not in face})
    by_network = model.card["method"] == "network"

    def estimate(samples: np.ndarray, time: np.ndarray) -> Frames:
        seen = np.full((len(time), len(names)), np.nan) if face is None else face.at(time).array(names)
        if not by_network:
            return regress(model, sound_features(model, model.card["features"], samples, time), seen, heard)
        scaled = (seen - model.arrays["face_mean"]) / model.arrays["face_scale"] if names else seen
        return listen(model, samples, ("mean", "spread", "flags"), face_input(scaled, heard=heard))

    return estimate


def sound_features(model: Model, kind: str, samples: np.ndarray, time: np.ndarray) -> Frames:
    """A regression's input from the sound, and the network's flags, at a window's frame times."""
    if kind == "encoder":
        return listen(model, samples, ("features", "flags"))
    from tonguetrace.acoustics.linear_prediction import lsp_features

    features = lsp_features(samples, SAMPLE_RATE, time - time[0])
    features[:, -1] /= features[:, -1].max() + 1e-12  # so that the level does not matter
    flags = listen(model, samples, ("flags",))["flags"]
    nearest = np.round((time - time[0]) * FRAME_RATE).astype(int).clip(max=len(flags) - 1)
    return {"features": features, "flags": flags[nearest]}


def in_context(features: np.ndarray) -> np.ndarray:
    """For the quick method: smoothed frames from 40 ms before and after, side by side."""
    around = neighbours(np.einsum("k,kfc->fc", _SMOOTHING, neighbours(features, 2)), 2)
    return np.hstack([around[0], around[-1]])


def regress(model: Model, of_sound: Frames, seen: np.ndarray, heard: bool) -> Frames:
    """Each frame takes the best regression whose inputs it has."""
    frames, sound = {"flags": of_sound["flags"]}, of_sound["features"]
    if model.card["method"] == "quick":
        sound, seen = in_context(sound), in_context(seen)
    inputs = {"sound": sound, "face": seen, "both": np.hstack([sound, seen])}
    frames["spread"] = np.tile(model.arrays["spread_without_input"], (len(sound), 1))
    frames["mean"] = np.zeros_like(frames["spread"])
    for use in ("face", "sound", "both") if heard else ("face",):
        if arrays := model.arrays_under(use):
            rows = np.isfinite(inputs[use]).all(axis=1)
            frames["mean"][rows] = apply_regression(arrays, inputs[use][rows], sound.shape[1])
            pause = 1 - frames["flags"][rows, :1] if heard else 0.5
            frames["spread"][rows] = arrays["spread"][0] * (1 - pause) + arrays["spread"][1] * pause
    return frames


def apply_regression(arrays: dict[str, np.ndarray], inputs: np.ndarray, sound_columns: int) -> np.ndarray:
    """One mapping; or, for late fusion, one of the sound's columns and one of the face's, weighed."""
    if "sound_weight" not in arrays:
        return Mapping.from_arrays(arrays)(inputs)
    sound, face = (
        Mapping.from_arrays({n.removeprefix(use): a for n, a in arrays.items() if n.startswith(use)})
        for use in ("sound/", "face/")
    )
    weight = arrays["sound_weight"]
    return weight * sound(inputs[:, :sound_columns]) + (1 - weight) * face(inputs[:, sound_columns:])
