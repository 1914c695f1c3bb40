"""The files that belong with a file: its sound, video, labels and transcript."""

import filecmp
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal, TypeVar

from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.io.folders import FoundFile, holds_saved_tracks
from tonguetrace.io.labels import is_transcript
from tonguetrace.io.paths import PathLike, located, same_file
from tonguetrace.io.records import fingerprint, last_record
from tonguetrace.io.suffixes import LABEL_SUFFIXES, MEDIA_SUFFIXES, TRANSCRIPT_SUFFIXES, VIDEO_SUFFIXES
from tonguetrace.tracks import Origin

Kind = Literal["sound", "video", "labels", "transcript"]
Contents = TypeVar("Contents")

_SUFFIXES = {
    "sound": MEDIA_SUFFIXES,
    "video": VIDEO_SUFFIXES,
    "labels": LABEL_SUFFIXES,
    "transcript": TRANSCRIPT_SUFFIXES,
}


def companions(
    path: PathLike | None, kind: Kind, *, origin: Origin | None = None, folder: PathLike | None = None
) -> list[Path]:
    """The files of a `kind` that belong with `path`, the best first. A recording is its own sound.

    They have its name and lie beside it, or beside the source that the `origin` of its tracks names.
    With `folder` they are looked for there instead: in the subfolder that mirrors the file's own,
    and then at the top, unless that one could be another recording's. Pass one of many inputs as
    the `FoundFile` that `find_files` gave. The working folder plays no part.

    >>> [file.name for file in companions("speech.wav", "labels")]
    ['speech.TextGrid']
    """
    if path is not None and folder is not None:
        found = path if isinstance(path, FoundFile) else FoundFile(Path(path), Path(Path(path).name))
        places = _places_in(Path(folder), found)
    else:
        places = _places_beside(Path(path) if path is not None else None, origin or Origin(), kind)
    files = (
        file for place in places for file in _named_like(place, _SUFFIXES[kind]) if _is_of_kind(file, kind)
    )
    return list({located(file): file for file in files}.values())


def read_companion(
    read: Callable[[Path], Contents], path: PathLike | None, kind: Kind, *, origin: Origin | None = None
) -> tuple[Path, Contents] | None:
    """The best companion that `read` can read, and what it holds.

    The user did not name these files, so one that cannot be read is passed over with a notice.
    """
    for file in companions(path, kind, origin=origin):
        try:
            return file, read(file)
        except TonguetraceError as error:
            notices.warning(f"{error}; going on without it")
    return None


def _is_of_kind(file: Path, kind: Kind) -> bool:
    """A `.lab` file holds either timed labels or a plain transcript."""
    return file.suffix.lower() != ".lab" or is_transcript(file) == (kind == "transcript")


def _places_beside(path: Path | None, origin: Origin, kind: Kind) -> list[Path]:
    named = (origin.face_source or origin.source) if kind == "video" else origin.source
    source = Path(named) if named and Path(named).is_file() else None
    if path is None:
        return [source] if source else []
    places = [path]
    if source and located(source).with_suffix("") != located(path).with_suffix(""):
        places = [source] if _belongs_to_another(path, source) else [path, source]
    return [place for place in places if not _was_replaced(place, path, tell=kind == "sound")]


def _was_replaced(place: Path, result: Path, *, tell: bool) -> bool:
    """Whether the recording at `place` is named like the one that `result` was made from, but is another."""
    record = last_record(result)
    suffix = Path(record.source).suffix if record and record.source else ""
    if record is None or suffix.lower() not in MEDIA_SUFFIXES:
        return False
    recording = place.with_suffix(suffix)
    is_another = (
        recording.is_file() and recording != result and fingerprint(recording) != record.source_fingerprint
    )
    if is_another and tell:
        notices.warning(f"{recording}: is not the recording that {result} was made from, so it is left out")
    return is_another


def _places_in(folder: Path, found: FoundFile) -> list[Path]:
    mirrored, at_top = folder / found.relative, folder / found.path.name
    if located(found.path).is_relative_to(located(folder)):
        # The folder holds recordings too, so a file of the right name may be another's.
        certain, uncertain = found.path, [mirrored]
    else:
        certain, uncertain = mirrored, []
    uncertain += [] if found.has_namesake else [at_top]
    return [certain, *(place for place in uncertain if not _belongs_to_another(place, found.path))]


def _belongs_to_another(place: Path, source: Path) -> bool:
    """Whether files named like `place` go with a recording there that is not `source`'s, or a copy of it."""
    own, there = (list(_named_like(path, MEDIA_SUFFIXES)) for path in (source, place))
    return bool(own and there) and not any(_same_recording(file, ours) for file in there for ours in own)


def _same_recording(first: Path, second: Path) -> bool:
    return same_file(first, second) or filecmp.cmp(first, second, shallow=False)


def _named_like(place: Path, suffixes: tuple[str, ...]) -> Iterator[Path]:
    """`place` itself if it is of the kind, and then its stem with each suffix, in the usual cases."""
    own = [place.suffix] if place.suffix.lower() in map(str.lower, suffixes) else []
    for suffix in (*own, *suffixes):
        spellings = (suffix, suffix.lower(), suffix.upper(), f".{suffix[1:].capitalize()}")
        file = next(filter(Path.is_file, map(place.with_suffix, dict.fromkeys(spellings))), None)
        if file and not holds_saved_tracks(file):
            yield file
