"""The main job: from a recording to the movement of tongue, jaw and lips."""

import os
from collections.abc import Iterator
from typing import Any

from tonguetrace.errors import TonguetraceError
from tonguetrace.inversion.channels import SpeakerFrame
from tonguetrace.inversion.estimate import Estimate
from tonguetrace.inversion.estimators import run_model
from tonguetrace.inversion.voices import closest_speaker
from tonguetrace.io.paths import PathLike
from tonguetrace.io.sound import NoSoundError, SoundInput, SoundSource, has_picture, open_sound
from tonguetrace.model.file import Model, load_model
from tonguetrace.tracks import Progress, Tracks

USES = ("sound", "face", "both")
_WINDOWS_A_PIECE = 6


def invert(source: SoundInput, **options: Any) -> Tracks:
    """Estimate how the tongue, jaw and lips move in a recording.

    `source` is an audio or video file, or an array of samples. The result has a frame every
    20 ms from time 0, so `ceil(duration / 0.02)` of them, with positions in mm.

    Options, all by keyword:

    - `sample_rate`: of an array.
    - `channel`: counted from 1. By default, the channel that holds speech.
    - `model`: a model file from `train`. By default, the embedded model.
    - `speaker`: whose frame a model of several speakers answers in. By default, the closest voice.
    - `use`: "sound", "face" or "both". By default both, where there is a face.
    - `face`: face measures, as `Tracks` or a file, in place of tracking the picture.
    - `video`: a picture that was recorded apart from the sound.
    - `tracker`, `mouth_box`: as for `measure_face`.

    >>> tracks = invert(sample_clip())
    >>> tracks["tongue_tip_z"].shape == tracks.time.shape
    True
    """
    return Tracks.concatenate(invert_in_pieces(source, **options))


def invert_in_pieces(
    source: SoundInput,
    *,
    sample_rate: int | None = None,
    channel: int | None = None,
    model: PathLike | Model | None = None,
    speaker: str | None = None,
    use: str = "both",
    face: Tracks | PathLike | None = None,
    video: PathLike | None = None,
    tracker: str | None = None,
    mouth_box: tuple[int, int, int, int] | None = None,
    progress: Progress | None = None,
) -> Iterator[Tracks]:
    """As `invert`, about half a minute at a time, so that length does not matter to memory."""
    model = load_model(model)
    if use not in USES:
        raise TonguetraceError(f"use must be one of {', '.join(USES)}, not {use!r}")
    if use == "sound" and not model.card.inputs.sound:
        raise TonguetraceError(f"the model {model.card.name} was trained on the face alone")
    use = use if model.card.inputs.sound else "face"
    is_file = isinstance(source, str | os.PathLike)
    name = str(source) if is_file else "samples"
    if face is None and video is None and use != "sound" and is_file and has_picture(name):
        video = name
    has_face = use != "sound" and (face is not None or video is not None)
    if use == "face" and not has_face:
        raise TonguetraceError(f"{name}: has no picture; give the face with --video or --face")
    sound: SoundSource | None = None
    try:
        if use != "face":
            sound = open_sound(source, sample_rate=sample_rate, channel=channel)
    except NoSoundError:
        if not has_face:
            raise

    facts: dict[str, Any] = {"source": name, "use": "sound"}
    if has_face:
        from tonguetrace.inversion.with_face import FaceSource, with_face

        face_source = FaceSource(face, video, tracker, mouth_box, progress)
        # A speaker's model in format 1 has no base, and so nothing to check a face against.
        judge = model.general if model.general.fusion else load_model()
        stretches = with_face(model, judge, sound, face_source, facts)
    else:
        stretches = run_model(model, sound, progress=progress)
    as_tracks = SpeakerFrame(model, speaker or closest_speaker(model, sound)).tracks

    def origin() -> dict[str, Any]:
        heard = {"channel": sound.channel} if sound else {}
        source = {"source": name} if is_file else {}
        return {"estimated_from": facts["use"], "face_source": facts.get("face_source")} | source | heard

    held: list[Estimate] = []
    # A piece waits for the next, so that the last can tell of damage found at the file's end.
    for stretch in stretches:
        if len(held) == _WINDOWS_A_PIECE:
            yield as_tracks(Estimate.concatenate(held)).noting(**facts).with_origin(**origin())
            held = []
        held.append(stretch)
    facts |= sound.provenance() if sound else {}
    yield as_tracks(Estimate.concatenate(held)).noting(**facts).with_origin(**origin())
