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
from tonguetrace.inversion.estimators import run_model
from tonguetrace.inversion.speaking_face import track_speaker
from tonguetrace.inversion.windows import Frames, joined
from tonguetrace.io.atomic import PathLike
from tonguetrace.io.loading import load_tracks
from tonguetrace.io.sound import SoundSource
from tonguetrace.model.file import Model, load_model
from tonguetrace.motion.sensors import with_standard_names
from tonguetrace.motion.sync import moving_mean
from tonguetrace.tracks import Progress, Tracks, frame_times

_MARKER_SETS = ("markers", "frontal", "depth")
_WHILE_SPEAKING = np.array([1.0, 0.15, 0.65])  # the flags' means, for a film with no sound
_FRAMES_A_STRETCH = 300


@dataclass(frozen=True)
class Sight:
    """Where the face is to come from."""

    face: Tracks | PathLike | None
    video: PathLike | None
    tracker: str | None
    mouth_box: Box | None
    progress: Progress | None


def with_face(
    model: Model, sound: SoundSource | None, sight: Sight, facts: dict[str, Any]
) -> Iterator[Frames]:
    """Like `run_model`. What was used, and why, is added to `facts`."""
    fuses = "fusion/levels" in model.arrays
    judge = model if fuses else load_model()

    @cache
    def from_sound() -> Frames:
        return joined(run_model(judge, sound, None, None))

    try:
        if not fuses and not model.card["face_inputs"]:
            raise NoFaceError(f"the model {model.card['name']} was trained without a face")
        face = _face(model, sight, sound)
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
        yield from (_stretches(from_sound()) if fuses else run_model(model, sound, None, sight.progress))
        return
    facts["use"] = "both" if sound else "face"
    if fuses:
        yield from _stretches(
            _fused(from_sound() if sound else _unheard(model, face), face, model, heard=bool(sound))
        )
    else:
        inputs = face.with_channels(centred(face).channels) if set(face) & set(DISTANCES) else face
        yield from run_model(model, sound, inputs, None)


def _face(model: Model, sight: Sight, sound: SoundSource | None) -> Tracks:
    face_set, names = model.card.get("face_set", "measures"), model.card["face_inputs"]
    if sight.face is not None:
        given = sight.face if isinstance(sight.face, Tracks) else load_tracks(sight.face)
        given = given if isinstance(sight.face, Tracks) else given.noting(source=str(sight.face))
        face = with_standard_names(given) if face_set in _MARKER_SETS else as_measures(given)
    else:
        assert sight.video is not None
        basis = model.arrays.get("appearance")
        if sight.mouth_box and basis is None:
            raise TonguetraceError(
                "--mouth-box needs a model trained on the mouth's appearance; see docs/video.md"
            )
        if face_set in _MARKER_SETS:
            raise NoFaceError(f"the model {model.card['name']} takes markers, with --face, and not video")
        options = {"tracker": sight.tracker, "mouth_box": sight.mouth_box, "progress": sight.progress}
        seen = track_speaker(sight.video, sound, mouths=basis is not None, **options)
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


def _in_step(face: Tracks, heard: Frames, model: Model, facts: dict[str, Any]) -> Tracks:
    source, seen = face.provenance.get("source", "face"), centred(face).at(heard["time"]).array()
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


def _unheard(model: Model, face: Tracks) -> Frames:
    """The rest position and the widest spread. A moving mouth is taken for speech."""
    time = frame_times(face.time[-1] + 1 / face.rate, model.card["frame_rate"])
    steps = np.abs(np.diff(centred(face).at(time).array()[:, :3], axis=0, prepend=np.nan))
    speed = np.nan_to_num(moving_mean(np.fmax.reduce(steps, axis=1), 10))
    spread = np.tile(model.arrays["spread_without_input"], (len(time), 1))
    flags = (ramp(speed, 0.3, 0.8)[:, None] * _WHILE_SPEAKING).astype(np.float32)
    return {"time": time, "mean": np.zeros_like(spread), "spread": spread, "flags": flags}


def _fused(frames: Frames, face: Tracks, model: Model, *, heard: bool) -> Frames:
    time, seen = frames["time"], centred(face).at(frames["time"]).array()
    if face.provenance.get("protrusion") == "inferred":
        seen[:, 3:] = np.nan  # one camera's guess adds nothing to the width that it comes from
    weight = np.isfinite(seen).any(axis=1).astype(float)
    if "confidence" in face:
        weight *= np.nan_to_num(face.select(["confidence"]).at(time)["confidence"]).clip(0, 1)
    # Fade over a few frames, so that losing the face makes no step.
    weight *= moving_mean(weight > 0, 2)
    level = fusion.local_doubt(frames, model) if heard else np.full(len(time), np.inf)
    surprises = fusion.with_lags(fusion.surprise(frames["mean"], seen))
    fused = fusion.fuse(frames, model, surprises, weight, level, filmed=fusion.is_filmed(face))
    return fusion.with_closure(fused, seen[:, 0], weight)


def _stretches(frames: Frames) -> Iterator[Frames]:
    for start in range(0, len(frames["time"]), _FRAMES_A_STRETCH):
        yield {name: values[start : start + _FRAMES_A_STRETCH] for name, values in frames.items()}
