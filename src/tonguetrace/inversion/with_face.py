"""Inversion with a face: getting it, checking it against the sound, and handing it to the model."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.face import appearance
from tonguetrace.face.columns import DISTANCES, as_measures, centred
from tonguetrace.face.lip_pixels import ramp
from tonguetrace.face.measuring import Box, NoFaceError
from tonguetrace.inversion import agreement, fusion
from tonguetrace.inversion.estimate import Estimate
from tonguetrace.inversion.estimators import run_model
from tonguetrace.inversion.speaking_face import track_speaker
from tonguetrace.io.loading import load_tracks
from tonguetrace.io.paths import PathLike
from tonguetrace.io.sound import SoundSource
from tonguetrace.model.file import Model
from tonguetrace.motion.sensors import with_standard_names
from tonguetrace.motion.sync import moving_mean
from tonguetrace.tracks import Progress, Tracks, frame_times

_MARKER_SETS = ("markers", "frontal", "depth")
_WHILE_SPEAKING = np.array([1.0, 0.15, 0.65])  # the flags' means, for a film with no sound
_FRAMES_A_STRETCH = 300


@dataclass(frozen=True)
class FaceSource:
    """Where the face is to come from."""

    face: Tracks | PathLike | None
    video: PathLike | None
    tracker: str | None
    mouth_box: Box | None
    progress: Progress | None


def with_face(
    model: Model, judge: Model, sound: SoundSource | None, origin: FaceSource, facts: dict[str, Any]
) -> Iterator[Estimate]:
    """Like `run_model`. What was used, and why, is added to `facts`.

    `judge` has fusion statistics, and tells whether the face belongs to the sound.
    """
    fuses = model.fusion is not None

    @cache
    def from_sound() -> Estimate:
        return Estimate.concatenate(run_model(judge, sound))

    try:
        if not fuses and not model.card.inputs.face:
            raise NoFaceError(f"the model {model.card.name} was trained without a face")
        face = _face(model, judge, origin, sound)
        facts |= {
            f"face_{key}" if key == "source" else key: face.provenance[key]
            for key in ("source", "tracker", "tracker_reason")
            if key in face.provenance
        }
        if sound and set(face) & set(DISTANCES):
            face = _in_step(face, from_sound(), judge, facts)
    except NoFaceError as error:
        if sound is None:
            raise
        notices.warning(f"{error}; going by the sound alone")
        facts["face_dropped"] = str(error)
        yield from (_stretches(from_sound()) if fuses else run_model(model, sound, progress=origin.progress))
        return
    facts["use"] = "both" if sound else "face"
    if fuses:
        yield from _stretches(
            _fused(from_sound() if sound else _unheard(model, face), face, model, heard=bool(sound))
        )
    else:
        inputs = face.with_channels(centred(face).channels) if set(face) & set(DISTANCES) else face
        yield from run_model(model, sound, inputs)


def _face(model: Model, judge: Model, origin: FaceSource, sound: SoundSource | None) -> Tracks:
    face_set, names = model.card.inputs.face_set, model.card.inputs.face
    if origin.face is not None:
        given = origin.face if isinstance(origin.face, Tracks) else load_tracks(origin.face)
        given = given if isinstance(origin.face, Tracks) else given.noting(source=str(origin.face))
        face = with_standard_names(given) if face_set in _MARKER_SETS else as_measures(given)
    else:
        assert origin.video is not None
        basis = model.appearance
        if origin.mouth_box and basis is None:
            raise TonguetraceError(
                "--mouth-box needs a model trained on the mouth's appearance; see docs/video.md"
            )
        if face_set in _MARKER_SETS:
            raise NoFaceError(f"the model {model.card.name} takes markers, with --face, and not video")
        options = {"tracker": origin.tracker, "mouth_box": origin.mouth_box, "progress": origin.progress}
        seen = track_speaker(origin.video, sound, model=judge, mouths=basis is not None, **options)
        face = seen.measures
        if basis is not None and seen.mouths is not None:
            face = face.with_channels(
                appearance.components(face.time, appearance.differences(seen.mouths), basis).channels
            )
    wanted = names or DISTANCES
    if not any(name in face and np.isfinite(face[name]).any() for name in wanted):
        raise NoFaceError(
            f"{face.provenance.get('source', 'face')}: has no values of {', '.join(wanted[:6])}"
        )
    return face


def _in_step(face: Tracks, heard: Estimate, model: Model, facts: dict[str, Any]) -> Tracks:
    source, seen = face.provenance.get("source", "face"), centred(face).at(heard.time).array()
    if np.isnan(seen).all():
        raise NoFaceError(f"{source}: shows no face during the sound")
    verdict = agreement.judge(heard, seen, model)
    facts |= {
        "face_agreement": None if np.isnan(verdict.correlation) else round(verdict.correlation, 2),
        "face_lag": round(verdict.lag, 3),
    }
    if not verdict.belongs:
        raise NoFaceError(f"{source}: the lips do not follow the sound (r {verdict.correlation:.2f})")
    if verdict.lag:
        way = "trails" if verdict.lag > 0 else "leads"
        notices.warning(
            f"{source}: the picture {way} the sound by {abs(verdict.lag) * 1000:.0f} ms; correcting that"
        )
    return face.shifted(-verdict.lag)


def _unheard(model: Model, face: Tracks) -> Estimate:
    """The rest position and the widest spread. A moving mouth is taken for speech."""
    time = frame_times(face.time[-1] + 1 / face.rate, model.card.outputs.frame_rate)
    steps = np.abs(np.diff(centred(face).at(time).array()[:, :3], axis=0, prepend=np.nan))
    speed = np.nan_to_num(moving_mean(np.fmax.reduce(steps, axis=1), 10))
    spread = np.tile(model.spread_without_input, (len(time), 1))
    flags = (ramp(speed, 0.3, 0.8)[:, None] * _WHILE_SPEAKING).astype(np.float32)
    return Estimate(time, np.zeros_like(spread), spread, flags)


def _fused(frames: Estimate, face: Tracks, model: Model, *, heard: bool) -> Estimate:
    time, seen = frames.time, centred(face).at(frames.time).array()
    if face.origin.face_input == "camera":
        seen[:, 3:] = np.nan  # one camera's guess adds nothing to the width that it comes from
    weight = np.isfinite(seen).any(axis=1).astype(float)
    if "confidence" in face:
        weight *= np.nan_to_num(face.select(["confidence"]).at(time)["confidence"]).clip(0, 1)
    # Fade over a few frames, so that losing the face makes no step.
    weight *= moving_mean(weight > 0, 2)
    level = fusion.local_variance(frames, model) if heard else np.full(len(time), np.inf)
    residuals = fusion.with_lags(fusion.residual(frames.mean, seen))
    fused = fusion.fuse(frames, model, residuals, weight, level, filmed=fusion.is_filmed(face))
    return fusion.with_closure(fused, seen[:, 0], weight)


def _stretches(frames: Estimate) -> Iterator[Estimate]:
    for start in range(0, len(frames.time), _FRAMES_A_STRETCH):
        yield frames[start : start + _FRAMES_A_STRETCH]
