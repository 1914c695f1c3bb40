"""Inversion with a face: checking it against the sound, and handing it to the model."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from tonguetrace.errors import notices
from tonguetrace.face.columns import DISTANCES, appearance_of, centred, confident
from tonguetrace.face.lip_pixels import ramp
from tonguetrace.face.measuring import NoFaceError
from tonguetrace.inversion import agreement, fusion
from tonguetrace.inversion.estimate import Estimate
from tonguetrace.inversion.estimators import estimate_sound, run_model
from tonguetrace.inversion.face_network import correct_take
from tonguetrace.inversion.face_source import FaceSource
from tonguetrace.inversion.gaussian_update import update_take
from tonguetrace.io.sound import SoundSource
from tonguetrace.model.card import Use
from tonguetrace.model.file import Model
from tonguetrace.motion.sync import moving_mean
from tonguetrace.tracks import Tracks, frame_times

_WHILE_SPEAKING = np.array([1.0, 0.15, 0.65])  # the flags' means in read speech, for a film with no sound
_STILL, _SPEAKING = 0.3, 0.8  # mm a frame: the tracker's jitter, and lips in speech
_FOLLOWS, _LEAST_OPENING = 0.5, 2.5  # r with the sound; and mm, which is less than any speaker opens
_FRAMES_A_STRETCH = 300  # as many as a window of sound gives


@dataclass(frozen=True)
class WithFace:
    stretches: Iterable[Estimate]
    use: Use  # "sound" if the face was dropped
    facts: dict[str, Any]  # for the provenance
    lag: float = 0.0  # that was corrected


def estimate_with_face(
    model: Model, general: Model, sound: SoundSource | None, source: FaceSource
) -> WithFace:
    """`general` has fusion statistics, and tells whether the face belongs to the sound.

    Where there is sound, a face that cannot be used is dropped with a notice.
    """
    facts: dict[str, Any] = {}
    heard, lag = None, 0.0
    try:
        face = source.read(model, general, sound)
        facts |= {
            key: face.provenance[key] for key in ("tracker", "tracker_reason") if key in face.provenance
        }
        facts |= {"face_source": source.path} if source.path else {}
        if sound and _has_distances(face):
            heard = estimate_sound(general, sound)
            verdict = _agreement(face, heard, general, source.name)
            correlation = None if np.isnan(verdict.correlation) else round(verdict.correlation, 2)
            facts |= {"face_agreement": correlation, "face_lag": round(verdict.lag, 3)}
            face, lag = _in_step(face, verdict, source.name), verdict.lag
    except NoFaceError as error:
        if sound is None:
            raise
        notices.warning(f"{error}; going by the sound alone")
        is_general = model is general
        alone = (
            _stretches(heard) if heard and is_general else run_model(model, sound, progress=source.progress)
        )
        return WithFace(alone, "sound", facts | {"face_dropped": str(error)})

    stretches: Iterable[Estimate]
    if model.fusion:
        stretches = _stretches(fuse(model, heard, face))
    else:
        inputs = face.with_channels(centred(face).channels) if _has_distances(face) else face
        stretches = run_model(model, sound, inputs)
    return WithFace(stretches, "both" if sound else "face", facts, lag)


def fuse(model: Model, heard: Estimate | None, face: Tracks) -> Estimate:
    """A general model's estimate from a face that is in step, and from the sound if there is any."""
    estimate, has_network = heard or _unheard(model, face), "face" in model.graphs
    seen = seen_at(face, estimate.time)
    corrected = (correct_take if has_network else update_take)(estimate, seen, model, heard=heard is not None)
    return fusion.follow_lips(estimate, corrected, seen, fusion.WholeTake(camera_sees_the_gap=has_network))


def _has_distances(face: Tracks) -> bool:
    return any(name in face for name in DISTANCES)


def _agreement(face: Tracks, heard: Estimate, model: Model, name: str) -> agreement.Agreement:
    seen = centred(face).at(heard.time).array()
    if np.isnan(seen).all():
        raise NoFaceError(f"{name}: shows no face during the sound")
    verdict = agreement.judge(heard, seen, model)
    if verdict.correlation > _FOLLOWS and "mouth_height" in face and "mouth_width" not in face:
        # With no width to give the scale away, only the sound tells small numbers from a still mouth.
        low, high = np.nanpercentile(seen[:, fusion.HEIGHT], [2, 98])
        if high - low < _LEAST_OPENING:
            raise NoFaceError(
                f"{name}: mouth_height follows the speech, but by only {high - low:.2g} mm "
                "(if it is in another unit, put that in the header: mouth_height (cm))"
            )
    return verdict


def _in_step(face: Tracks, verdict: agreement.Agreement, name: str) -> Tracks:
    if not verdict.belongs:
        raise NoFaceError(f"{name}: the lips do not follow the sound (r {verdict.correlation:.2f})")
    if verdict.lag:
        way, milliseconds = "trails" if verdict.lag > 0 else "leads", abs(verdict.lag) * 1000
        notices.warning(f"{name}: the picture {way} the sound by {milliseconds:.0f} ms; correcting that")
    return face.shifted(-verdict.lag)


def _unheard(model: Model, face: Tracks) -> Estimate:
    """The rest position and the widest spread. A moving mouth is taken for speech."""
    time = frame_times(face.time[-1] + 1 / face.rate, model.card.outputs.frame_rate)
    frontal = centred(face).at(time).array()[:, [fusion.HEIGHT, fusion.WIDTH, fusion.JAW_DROP]]
    largest_step = np.fmax.reduce(np.abs(np.diff(frontal, axis=0, prepend=np.nan)), axis=1)
    speech = ramp(np.nan_to_num(moving_mean(largest_step, 10)), _STILL, _SPEAKING)
    spread = np.tile(model.spread_without_input, (len(time), 1))
    return Estimate(time, np.zeros_like(spread), spread, np.outer(speech, _WHILE_SPEAKING).astype(np.float32))


def seen_at(face: Tracks, time: np.ndarray) -> fusion.SeenFace:
    distances = confident(face).at(time).array()
    weight = np.isfinite(distances).any(axis=1).astype(float)
    if "confidence" in face:
        weight *= np.nan_to_num(face.select(["confidence"]).at(time)["confidence"]).clip(0, 1)
    # Fade over a few frames, so that losing the face makes no step.
    weight *= moving_mean(weight > 0, 2)
    return fusion.SeenFace(distances, weight, face.origin.face_input, appearance_of(face.at(time)))


def _stretches(estimate: Estimate) -> list[Estimate]:
    return [estimate[at : at + _FRAMES_A_STRETCH] for at in range(0, len(estimate), _FRAMES_A_STRETCH)]
