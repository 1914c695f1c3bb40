"""Finding users' files."""

import os
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.paths import PathLike
from tonguetrace.io.records import description_beside, last_record
from tonguetrace.io.suffixes import AUDIO_SUFFIXES, MEDIA_SUFFIXES


@dataclass(frozen=True)
class FoundFile:
    """One of the files that a user named, alone or by its folder."""

    path: Path
    relative: Path  # from the folder that holds all the inputs
    has_namesake: bool = False  # an input in another folder has the same stem

    def __fspath__(self) -> str:
        return str(self.path)

    def __str__(self) -> str:
        return str(self.path)


def visible_files(folder: Path) -> list[Path]:
    """In all subfolders, linked ones too, but nothing hidden, such as the `._` twins that macOS leaves."""
    found, visited = [], set()
    for root, folders, names in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(root)) in visited:  # a link may lead back, or to a folder twice
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        found += [Path(root, name) for name in names if not name.startswith(".")]
    return sorted(found)


def find_files(inputs: Iterable[PathLike], suffixes: Collection[str]) -> list[FoundFile]:
    """The files among `inputs`, and those in its folders that end in one of `suffixes`, each once."""
    paths = [Path(path) for path in inputs]
    roots = _relative_roots([Path(os.path.abspath(p if p.is_dir() else p.parent)) for p in paths])
    found: dict[Path, Path] = {}
    for path, root in zip(paths, roots, strict=True):
        if path.is_dir():
            found |= {root / file.relative_to(path): file for file in _files_in(path, suffixes)}
        else:
            found[root / path.name] = path
    takes = {(relative.parent, folded(relative.stem)) for relative in found}
    folders_with = Counter(stem for _, stem in takes)
    return [FoundFile(path, rel, folders_with[folded(rel.stem)] > 1) for rel, path in found.items()]


def folded(name: PathLike) -> str:
    """macOS and Windows take names that differ in case, or in Unicode form, for the same."""
    return unicodedata.normalize("NFC", str(name)).casefold()


def holds_saved_tracks(path: Path) -> bool:
    """Whether a file that is named like a recording is one of our multichannel WAVs."""
    return path.suffix.lower() in MEDIA_SUFFIXES and description_beside(path) is not None


def _files_in(folder: Path, suffixes: Collection[str]) -> list[Path]:
    wanted = {suffix.lower() for suffix in suffixes}
    every = visible_files(folder)
    files = [path for path in every if path.suffix.lower() in wanted and not holds_saved_tracks(path)]
    if wants_sound := wanted >= set(AUDIO_SUFFIXES):
        stems = {path.with_suffix("") for path in files}
        files += [path for path in every if path.with_suffix("") not in stems and _is_mview_with_sound(path)]
    if not files:
        missing = "sound or video" if wants_sound else f"files that end in {' '.join(sorted(suffixes))}"
        raise TonguetraceError(f"{folder}: holds no {missing}")
    return sorted(files)


def _is_mview_with_sound(path: Path) -> bool:
    """Our own results hold their sound too, but are no recordings."""
    if path.suffix.lower() != ".mat" or _is_measured_from_sound(path):
        return False
    from tonguetrace.io.readers.matlab import mview_sound

    try:
        mview_sound(path, 1)
    except TonguetraceError:
        return False
    return True


def _is_measured_from_sound(path: Path) -> bool:
    record = last_record(path)
    return record is not None and record.command in ("invert", "acoustics")


def _relative_roots(folders: list[Path]) -> list[Path]:
    """Each folder from the one that holds them all. Folders on several drives start with their drive."""
    if not folders:
        raise TonguetraceError("there are no inputs")
    try:
        common = os.path.commonpath(folders)
    except ValueError:
        return [Path(folder.drive.strip("\\/:"), *folder.parts[1:]) for folder in folders]
    return [folder.relative_to(common) for folder in folders]
