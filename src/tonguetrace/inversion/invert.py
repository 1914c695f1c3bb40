"""The main job: from a recording to the movement of tongue, jaw and lips."""

import os
from collections.abc import Iterable, Iterator

from tonguetrace.errors import TonguetraceError
from tonguetrace.inversion.channels import SpeakerFrame
from tonguetrace.inversion.estimate import Estimate
from tonguetrace.inversion.estimators import run_model
from tonguetrace.inversion.voices import closest_speaker
from tonguetrace.io.media import has_picture
from tonguetrace.io.paths import PathLike
from tonguetrace.io.sound import NoSoundError, SoundInput, open_sound
from tonguetrace.model.file import Model, load_model
from tonguetrace.tracks import Progress, Tracks

USES = ("sound", "face", "both")
_WINDOWS_A_PIECE = 6


def invert(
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
) -> Tracks:
    """Estimate how the tongue, jaw and lips move in a recording.

    `source` is an audio or video file, or an array of samples. The result has a frame every
    20 ms from time 0, so `ceil(duration / 0.02)` of them, with positions in mm.

    - `sample_rate`: of an array.
    - `channel`: counted from 1. By default, the channel that holds speech.
    - `model`: from `train`, or its file. By default, the embedded model.
    - `speaker`: whose frame a model of several speakers answers in. By default, the closest voice.
    - `use`: "sound", "face" or "both". By default both, where there is a face.
    - `face`: face measures, as `Tracks` or a file, in place of tracking the picture.
    - `video`: a picture that was recorded apart from the sound.
    - `tracker`, `mouth_box`: as for `measure_face`.
    - `progress`: is called with the share that is done.

    >>> tracks = invert(sample_clip())
    >>> tracks["tongue_tip_z"].shape == tracks.time.shape
    True
    """
    pieces = invert_in_pieces(
        source,
        sample_rate=sample_rate,
        channel=channel,
        model=model,
        speaker=speaker,
        use=use,
        face=face,
        video=video,
        tracker=tracker,
        mouth_box=mouth_box,
        progress=progress,
    )
    return Tracks.concatenate(pieces)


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
    use = _possible_use(use, model)
    path = str(source) if isinstance(source, str | os.PathLike) else None
    if face is None and video is None and use != "sound" and path and has_picture(path):
        video = path
    has_face = use != "sound" and (face is not None or video is not None)
    if use == "face" and not has_face:
        raise TonguetraceError(f"{path or 'samples'}: has no picture; give the face with --video or --face")
    try:
        sound = None if use == "face" else open_sound(source, sample_rate=sample_rate, channel=channel)
    except NoSoundError:
        if not has_face:
            raise
        sound = None

    frame = SpeakerFrame(model, speaker or closest_speaker(model, sound))
    stretches: Iterable[Estimate]
    if has_face:
        from tonguetrace.inversion.face_source import FaceSource
        from tonguetrace.inversion.with_face import estimate_with_face

        # A speaker's model in format 1 has no base, and so nothing to check a face against.
        general = model.general if model.general.fusion else load_model()
        face_source = FaceSource(face, video, tracker, mouth_box, progress)
        result = estimate_with_face(model, general, sound, face_source)
        stretches, use, facts = result.stretches, result.use, result.facts
        of_face = {"face_source": face_source.path, "face_lag": result.lag}
    else:
        stretches, use, facts, of_face = run_model(model, sound, progress=progress), "sound", {}, {}

    for piece, is_last in _in_pieces(stretches):
        # Damage at the file's end is known only to the last piece.
        of_sound = sound.provenance() if sound and is_last else {}
        tracks = frame.tracks(piece).noting(**{"source": path or "samples", "use": use} | facts | of_sound)
        yield tracks.with_origin(
            estimated_from=use, source=path, channel=sound.channel if sound else None, **of_face
        )


def _possible_use(use: str, model: Model) -> str:
    if use not in USES:
        raise TonguetraceError(f"use must be one of {', '.join(USES)}, not {use!r}")
    if use == "sound" and not model.card.inputs.sound:
        raise TonguetraceError(f"the model {model.card.name} was trained on the face alone")
    return use if model.card.inputs.sound else "face"


def _in_pieces(stretches: Iterable[Estimate]) -> Iterator[tuple[Estimate, bool]]:
    """A few stretches at a time, and whether they are the last."""
    held: list[Estimate] = []
    for stretch in stretches:
        if len(held) == _WINDOWS_A_PIECE:
            yield Estimate.concatenate(held), False
            held = []
        held.append(stretch)
    yield Estimate.concatenate(held), True
