"""From sound, and what was seen of the face meanwhile, to an estimate, by a network or a regression."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from tonguetrace.acoustics.framing import neighbours
from tonguetrace.inversion.estimate import Estimate
from tonguetrace.inversion.listening import FRAME_RATE, face_input, listen
from tonguetrace.inversion.windows import Estimator, over_windows
from tonguetrace.io.sound import SAMPLE_RATE, SoundSource
from tonguetrace.model.card import Extra, Use
from tonguetrace.model.file import Model
from tonguetrace.tracks import Progress, Tracks

_SMOOTHING = np.array([1, 4, 6, 4, 1], np.float32) / 16  # binomial, about 40 ms wide


def estimate_sound(model: Model, sound: SoundSource, extras: Sequence[Extra] = ()) -> Estimate:
    """Any model's estimate for a whole recording, with those of `extras` that it has."""
    return Estimate.concatenate(run_model(model, sound, extras=extras))


def run_model(
    model: Model,
    sound: SoundSource | None,
    face: Tracks | None = None,
    *,
    extras: Sequence[Extra] = (),
    progress: Progress | None = None,
) -> Iterator[Estimate]:
    """The estimate for a whole recording, a window at a time."""
    blocks: Iterable[np.ndarray]
    if sound:
        blocks, duration = sound.blocks(SAMPLE_RATE), sound.duration
    else:
        assert face is not None
        duration = face.time[-1] + 1 / face.rate
        blocks = stand_in_silence(duration)
    estimate = estimator(model, face, heard=sound is not None, extras=extras)
    for stretch in over_windows(blocks, estimate, model.card.outputs.frame_rate):
        if progress and duration:
            progress(stretch.time[-1] / duration)
        yield stretch


def stand_in_silence(duration: float) -> list[np.ndarray]:
    """Blocks that stand in for the sound of a silent film."""
    whole, rest = divmod(round(duration * SAMPLE_RATE), SAMPLE_RATE)
    second = np.zeros(SAMPLE_RATE, np.float32)
    return [*[second] * whole, second[: rest or int(not whole)]]


def estimator(
    model: Model, face: Tracks | None = None, *, heard: bool = True, extras: Sequence[Extra] = ()
) -> Estimator:
    """`face` holds the model's face inputs. Without `heard`, the samples stand in for no sound."""
    inputs, scaling = model.card.inputs, model.face_scaling
    # A model takes whichever of its inputs there are.
    face = face and face.with_channels({n: np.nan * face.time for n in inputs.face if n not in face})

    def estimate(samples: np.ndarray, time: np.ndarray) -> Estimate:
        unseen = np.full((len(time), len(inputs.face)), np.nan)
        seen = unseen if face is None else face.at(time).array(inputs.face)
        if inputs.features != "spectra":
            of_sound = sound_features(model.general, inputs.features, samples, time, extras)
            kept = of_sound.features if "features" in extras else None
            return replace(regress(model, of_sound, seen, heard), features=kept)
        standardised = face_input((seen - scaling.mean) / scaling.scale, heard=heard) if scaling else None
        if not (model.base and extras):
            return replace(listen(model, samples, extras, standardised), time=time)
        own, of_base = listen(model, samples, (), standardised), listen(model.base, samples, extras)
        return replace(of_base, time=time, mean=own.mean, spread=own.spread, flags=own.flags)

    return estimate


def sound_features(
    model: Model, kind: str, samples: np.ndarray, time: np.ndarray, extras: Sequence[Extra] = ()
) -> Estimate:
    """The network's estimate at a window's frame times, with a regression's input as its `features`."""
    if kind == "encoder":
        return replace(listen(model, samples, sorted({*extras, "features"})), time=time)
    from tonguetrace.acoustics.linear_prediction import lsp_features

    features = lsp_features(samples, SAMPLE_RATE, time - time[0])
    features[:, -1] /= features[:, -1].max() + 1e-12  # so that the level does not matter
    network = listen(model, samples, extras)
    nearest = np.round((time - time[0]) * FRAME_RATE).astype(int).clip(max=len(network) - 1)
    return replace(network[nearest], time=time, features=features)


def in_context(features: np.ndarray) -> np.ndarray:
    """For the quick method: smoothed frames from 40 ms before and after, side by side."""
    around = neighbours(np.einsum("k,kfc->fc", _SMOOTHING, neighbours(features, 2)), 2)
    return np.hstack([around[0], around[-1]])


def regress(model: Model, of_sound: Estimate, seen: np.ndarray, heard: bool) -> Estimate:
    """Each frame takes the best regression whose inputs it has."""
    sound = of_sound.features
    assert sound is not None
    if model.card.inputs.in_context:
        sound, seen = in_context(sound), in_context(seen)
    inputs = {"sound": sound, "face": seen, "both": np.hstack([sound, seen])}
    spread = np.tile(model.spread_without_input, (len(sound), 1))
    mean = np.zeros_like(spread)
    worst_first: tuple[Use, ...] = ("face", "sound", "both") if heard else ("face",)
    for use in worst_first:
        if regression := model.regressions.get(use):
            rows = np.isfinite(inputs[use]).all(axis=1)
            mean[rows] = regression(inputs[use][rows], sound.shape[1])
            if regression.spread is not None:
                spread[rows] = regression.spread_at(
                    of_sound.speech[rows] if heard else np.full(rows.sum(), 0.5)
                )
    return replace(of_sound, mean=mean, spread=spread)
