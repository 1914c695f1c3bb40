"""Users' text files, as Praat, Excel, Notepad and scripts save them."""

from pathlib import Path

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.guard import check_size, require_file

# For a file with no byte-order mark. Latin-1 takes the five bytes that Windows leaves undefined.
_ENCODINGS = ("utf-8", "windows-1252", "latin-1")


def read_text(path: Path) -> str:
    """The text of a file in UTF-8, UTF-16 or Windows-1252, with every line ended by a line feed."""
    from bs4.dammit import UnicodeDammit

    require_file(path)
    check_size(path, path.stat().st_size)
    try:
        text = UnicodeDammit(path.read_bytes(), user_encodings=_ENCODINGS).unicode_markup or ""
    except OSError as error:
        raise TonguetraceError(f"{path}: cannot be read: {error.strerror}") from error
    if "\0" in text:
        raise TonguetraceError(f"{path}: is not text")
    return text.replace("\r\n", "\n").replace("\r", "\n")
