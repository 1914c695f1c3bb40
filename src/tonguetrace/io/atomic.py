"""Outputs that are whole or absent, and never in place of an input."""

import os
import secrets
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tonguetrace.errors import TonguetraceError

PathLike = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a hidden path beside `path`, which takes its place once the block has ended well.

    The hidden name ends in `.part`, so a killed run leaves nothing that looks like a result.
    Tell the writer its format: it cannot go by the extension.
    """
    path = Path(path)
    partial = path.with_name(f".{path.name[:100]}.{secrets.token_hex(4)}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise TonguetraceError(f"{path}: cannot be written: {error.strerror or error}") from error


def remove_leftovers(outputs: Iterable[Path]) -> None:
    """Delete the hidden halves of these outputs, and of their descriptions, that a killed run left."""
    wanted = {path.with_name(name[:100]) for path in outputs for name in (path.name, f"{path.name}.json")}
    for folder in {path.parent for path in wanted}:
        for partial in folder.glob(".*.????????.part"):
            if partial.with_name(partial.name[1:].rsplit(".", 2)[0]) in wanted:
                partial.unlink(missing_ok=True)


def require_writable(path: PathLike) -> None:
    """Fail before long work, and not after it."""
    try:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=Path(path).parent).close()
    except OSError as error:
        raise TonguetraceError(f"{path}: cannot be written: {error.strerror}") from error
    if Path(path).is_dir():
        raise TonguetraceError(f"{path}: is a folder")


def refuse_to_overwrite(outputs: Iterable[PathLike], inputs: Iterable[PathLike | None]) -> None:
    """Stop if any output is one of the inputs, under whatever name."""
    taken = {_identity(path) for path in inputs if path is not None and os.path.exists(path)}
    for path in outputs:
        if os.path.exists(path) and _identity(path) in taken:
            raise TonguetraceError(f"{path}: is an input, so choose another name for the output")


def _identity(path: PathLike) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_dev, status.st_ino
