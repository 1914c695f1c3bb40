"""A model's estimate of one of a corpus's takes, in the channels that were measured."""

import numpy as np

from tonguetrace.corpus.take import Take
from tonguetrace.inversion.estimate import Estimate
from tonguetrace.inversion.estimators import estimator, regress
from tonguetrace.inversion.invert import invert
from tonguetrace.inversion.windows import over_windows
from tonguetrace.io.sound import SAMPLE_RATE
from tonguetrace.learning.inputs import FaceInputs, face_measures_of, features_of
from tonguetrace.learning.takes import samples_of, times_of
from tonguetrace.model.card import Speaker
from tonguetrace.model.file import Model
from tonguetrace.tracks import Tracks, coordinates
from tonguetrace.tract.anatomy import PARAMETERS
from tonguetrace.tract.tongue import Tract


def estimate_take(model: Model, take: Take, use: str) -> Tracks:
    """By the steps that `invert` takes."""
    samples, outputs = samples_of(take), model.card.outputs
    if use != "sound" and model.fusion is not None:
        tracks = invert(samples, sample_rate=SAMPLE_RATE, model=model, use=use, face=face_measures_of(take))
        return tracks.select(outputs.channels)
    face = Tracks.from_array(
        times_of(take, outputs.frame_rate), _face(model, take, use), model.card.inputs.face
    )
    heard = use != "face"
    blocks = [samples if heard else np.zeros_like(samples)]
    stretches = over_windows(blocks, estimator(model, face, heard=heard), outputs.frame_rate)
    return _positions(model, take, Estimate.concatenate(stretches))


def estimate_from_kept_features(model: Model, take: Take, use: str) -> Tracks:
    """The same, with no new pass over the sound for each regression and fold."""
    if not model.regressions:
        return estimate_take(model, take, use)
    heard = features_of(take, model.general, model.card.inputs.features, model.card.outputs.frame_rate)
    return _positions(model, take, regress(model, heard, _face(model, take, use), use != "face"))


def estimated_channels(model: Model) -> list[str]:
    """Those of the sensors that `estimate_take` gives."""
    channels, speaker = list(model.card.outputs.channels), next(iter(model.card.speakers.values()))
    tract = _parameter_tract(model, speaker)
    return coordinates(tract.sensors) if tract else channels


def _face(model: Model, take: Take, use: str) -> np.ndarray:
    inputs, rate = model.card.inputs, model.card.outputs.frame_rate
    if use == "sound":
        return np.full((len(times_of(take, rate)), len(inputs.face)), np.nan)
    return FaceInputs(inputs.face_set, inputs.face, model.appearance).values(take, rate)


def _positions(model: Model, take: Take, estimate: Estimate) -> Tracks:
    """A speaker that the model does not know is scored without means, so any frame will do."""
    speakers, outputs = model.card.speakers, model.card.outputs
    speaker = speakers.get(take.speaker) or next(iter(speakers.values()))
    tracks = Tracks.from_array(estimate.time, estimate.mean + speaker.rest, outputs.channels, outputs.unit)
    tract = _parameter_tract(model, speaker)
    return tracks.with_channels(tract.sensors_at(tracks).channels, "mm") if tract else tracks


def _parameter_tract(model: Model, speaker: Speaker) -> Tract | None:
    """For a model of the tongue's parameters, the tract that turns them into sensors."""
    if model.card.outputs.channels == PARAMETERS and speaker.tract:
        return Tract.from_json(speaker.tract)
    return None
