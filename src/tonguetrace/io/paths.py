"""Paths as they are kept in a saved file: relative to that file, so that a folder can be moved."""

import os
from pathlib import Path

PathLike = str | os.PathLike[str]


def located(path: PathLike) -> Path:
    """Absolute, with links among its folders followed. A link to the file itself keeps its place."""
    path = Path(path)
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def stored_path(path: PathLike, saved_file: PathLike) -> str:
    """How `saved_file` refers to `path`."""
    try:
        return Path(os.path.relpath(located(path), located(saved_file).parent)).as_posix()
    except ValueError:  # on Windows, no relative path leads to another drive
        return located(path).as_posix()


def restored_path(stored: str, saved_file: PathLike) -> Path:
    """The inverse of `stored_path`."""
    return Path(os.path.normpath(located(saved_file).parent / stored))


def same_file(first: PathLike, second: PathLike) -> bool:
    """Whether both exist and are one file or folder, under whatever names."""
    return os.path.exists(first) and os.path.exists(second) and os.path.samefile(first, second)
