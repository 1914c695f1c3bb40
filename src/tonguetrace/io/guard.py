"""What every reader of users' files starts with."""

import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tonguetrace.errors import TonguetraceError

MAX_BYTES = 2**30
# What parsers, ours and libraries', raise when bytes are not what their format promises.
# TypeError, AttributeError and NameError are not among them: in our code, they are bugs.
_DAMAGE = (
    ArithmeticError,
    EOFError,
    LookupError,
    MemoryError,
    OSError,
    RuntimeError,
    StopIteration,
    ValueError,
    struct.error,
    zipfile.BadZipFile,
    zlib.error,
)


@contextmanager
def reading(path: Path, kind: str, *also: type[Exception]) -> Iterator[None]:
    """Refuse a missing, empty or huge file, and turn a parser's failure into one line.

    `also` names what a library's parser raises beside the usual. Keep such a block to that call.
    """
    require_file(path)
    check_size(path, path.stat().st_size)
    failures = _DAMAGE + also
    try:
        yield
    except failures as error:
        cause = " ".join(str(error).split())[:120] or type(error).__name__
        raise TonguetraceError(f"{path}: is damaged, or is not {kind} ({cause})") from error


def require_file(path: Path) -> None:
    if not path.is_file():
        raise TonguetraceError(f"{path}: {'is not a file' if path.exists() else 'no such file'}")
    if not path.stat().st_size:
        raise TonguetraceError(f"{path}: the file is empty")


def check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise TonguetraceError(f"{path}: holds more than the limit of {MAX_BYTES // 2**30} GB")


def check_archive(path: Path) -> None:
    """A zip file's limit is on what it unpacks to."""
    with zipfile.ZipFile(path) as archive:
        check_size(path, sum(member.file_size for member in archive.infolist()))
