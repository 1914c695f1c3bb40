"""Takes from whatever a user points at: a recording, saved tracks, a motion file, a folder or a corpus."""

from dataclasses import asdict, replace
from pathlib import Path

from tonguetrace.corpus.settings import (
    LabelSettings,
    MotionSettings,
    Role,
    Settings,
    SoundSettings,
    VideoSettings,
)
from tonguetrace.corpus.take import Inversion, Take
from tonguetrace.errors import TonguetraceError
from tonguetrace.io.atomic import PathLike
from tonguetrace.io.guard import require_file
from tonguetrace.io.loading import saved_description
from tonguetrace.io.motion import MOTION_SUFFIXES
from tonguetrace.io.readers.raw import Layout
from tonguetrace.io.sound import MEDIA_SUFFIXES, has_picture, open_media
from tonguetrace.model.file import Model
from tonguetrace.tracks import Progress, Tracks


def open_take(
    source: PathLike | Tracks | Take,
    *,
    sound: PathLike | None = None,
    textgrid: PathLike | None = None,
    tier: str | None = None,
    palate: PathLike | None = None,
    layout: Layout | None = None,
    words: str | None = None,
    language: str | None = None,
    channel: int | None = None,
    model: PathLike | Model | None = None,
    speaker: str | None = None,
    use: str = "both",
    face: Tracks | PathLike | None = None,
    video: PathLike | None = None,
    tracker: str | None = None,
    mouth_box: tuple[int, int, int, int] | None = None,
    progress: Progress | None = None,
) -> Take:
    """A recording, saved tracks, a motion file or `Tracks` as one take. Nothing is inverted until asked for.

    The sound, labels and transcript that belong to the file are found, unless `sound`, `textgrid`
    or `words` gives them. `palate` is a trace in the sensors' frame, and `layout` what a motion
    file does not say. The options from `channel` on are `invert`'s. A `Take` is returned as it is.

    >>> take = open_take(sample_clip())
    >>> take.labels("words")[0].label, take.is_estimate
    ('she', True)
    """
    if isinstance(source, Take):
        return source
    stated: dict[Role, PathLike | None] = {
        "sound": sound,
        "labels": textgrid,
        "palate": palate,
        "video": video,
    }
    named = {role: Path(path) for role, path in stated.items() if path is not None}
    if not isinstance(source, Tracks):
        named = _own_roles(Path(source)) | named
    for path in named.values():
        require_file(path)
    take = Take(
        Path(source.origin.source or "tracks").name if isinstance(source, Tracks) else Path(source).name,
        named,
        words=words,
        settings=Settings(
            language,
            MotionSettings(**asdict(layout or Layout())),
            sound=SoundSettings(channel),
            labels=LabelSettings(tier),
            video=VideoSettings(mouth_box, tracker),
        ),
        inversion=Inversion(model, speaker, use, face, progress),
        given=source if isinstance(source, Tracks) else None,
    )
    return _with_companions(take, None if isinstance(source, Tracks) else Path(source))


def _own_roles(path: Path) -> dict[Role, Path]:
    if not _is_recording(path):
        return {"motion": path}
    return {"sound": path, "video": path} if has_picture(path) else {"sound": path}


def _is_recording(path: Path) -> bool:
    """By the extension where it is a known one, and else by whether the file opens as sound or video."""
    suffix = path.suffix.lower()
    if suffix in MEDIA_SUFFIXES:
        return saved_description(path) is None
    if suffix in MOTION_SUFFIXES:
        return False
    try:
        open_media(path).close()
    except TonguetraceError:
        return False
    return True


def _with_companions(take: Take, path: Path | None) -> Take:
    from tonguetrace.corpus import opening  # TO GO, for io.companions

    places = [path] if path else []
    origin = take.motion().origin if take.has_motion else None
    places += [Path(origin.source)] if origin and origin.source else []
    mview = [p for p in places if p.suffix.lower() == ".mat" and p.is_file()]
    media = [p for p in [*places, *opening._beside(places, ".wav .WAV .flac")] if opening._is_recording(p)]
    candidates: dict[Role, list[Path]] = {
        "sound": media + mview,
        "video": list(filter(has_picture, media)),
        "labels": [*opening._beside(places, ".TextGrid .lab .align"), *mview],
    }
    found = {role: paths[0] for role, paths in candidates.items() if paths and role not in take.files}
    return replace(take, files={**found, **take.files}, companions=frozenset(found))
