"""Praat's TextGrids: long, short, chronological and binary.

Each is a stream of numbers and strings, as "TextGrid file formats" in Praat's manual describes it.
"""

import math
import re
import struct
from pathlib import Path

from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.io.labels.tiers import Interval, Tiers, labelled_tiers
from tonguetrace.io.text import read_text

_BINARY_MARK = b"ooBinaryFile"
_CHRONOLOGICAL_MARK = "Praat chronological TextGrid text file"
_START_BYTES = 100
_INTERVAL_TIER, _POINT_TIER = "IntervalTier", "TextTier"
_NEXT_VALUE = re.compile(
    r"""
    (?: \s+ | !.* | [^\s"<\d+-]\S* )*+      # comments, and words such as xmin or [1]:, mean nothing
    ( "(?:[^"]|"")*+" | \S+ | \Z )          # a string, a number or a <flag>
    """,
    re.VERBOSE | re.ASCII,
)
_LEADING_NUMBER = re.compile(r"[-+]?\d+([.,]\d*)?([eE][-+]?\d+)?")


def read_textgrid(path: Path) -> Tiers:
    with open(path, "rb") as file:
        binary = file.read() if file.read(len(_BINARY_MARK)) == _BINARY_MARK else None
    try:
        tiers = _read_text_form(path) if binary is None else _read_object(_BinaryStream(binary), path)
    except EOFError:
        raise TonguetraceError(f"{path}: is cut off: it ends before the labels that it announces") from None
    if not tiers:
        raise TonguetraceError(f"{path}: holds no tiers")
    return labelled_tiers(tiers)


def is_praat_file(path: Path) -> bool:
    """By its start, whatever its name."""
    with open(path, "rb") as file:
        start = file.read(_START_BYTES).replace(b"\0", b"")  # UTF-16 spaces out the same letters
    return any(mark in start for mark in (_BINARY_MARK, b"ooTextFile", _CHRONOLOGICAL_MARK.encode()))


class _TextStream:
    def __init__(self, text: str) -> None:
        self._values = [value for value in reversed(_NEXT_VALUE.findall(text)) if value]

    def at_end(self) -> bool:
        return not self._values

    def number(self) -> float:
        value = self._next()
        try:
            return float(value)
        except ValueError:
            return _unusual_number(value)

    def count(self) -> int:
        return int(self.number())

    def string(self) -> str:
        value = self._next()
        if not value.startswith('"'):
            raise ValueError(f"{value} stands where a text in quotes should")
        if value.count('"') % 2:
            raise EOFError
        return value[1:-1].replace('""', '"')

    def class_name(self) -> str:
        return self.string()

    def flag(self) -> bool:
        value = self._next()
        if value not in ("<exists>", "<absent>"):
            raise ValueError(f"{value} stands where <exists> should")
        return value == "<exists>"

    def _next(self) -> str:
        if not self._values:
            raise EOFError
        return self._values.pop()


def _unusual_number(value: str) -> float:
    """Praat also takes `1/3`, `50%` and `0.5s`. A decimal comma is read as it was meant."""
    if not (found := _LEADING_NUMBER.match(value)):
        raise ValueError(f"{value} stands where a number should")
    number, rest = float(found[0].replace(",", ".")), value[found.end() :]
    if rest.startswith("/"):
        return number / _unusual_number(rest[1:])
    return number / 100 if rest.startswith("%") else number


class _BinaryStream:
    _WIDE = 0xFFFF  # in place of a string's length: the true one follows, and then UTF-16

    def __init__(self, data: bytes) -> None:
        self._data, self._position = data, 0

    def number(self) -> float:
        return struct.unpack(">d", self._next(8))[0]

    def count(self) -> int:
        return int.from_bytes(self._next(4), signed=True)

    def string(self) -> str:
        length = int.from_bytes(self._next(2))
        if length != self._WIDE:
            return self._next(length).decode("latin-1")
        # The length counts characters, and one may take four bytes.
        length = int.from_bytes(self._next(2))
        enough = self._data[self._position : self._position + 4 * length]
        text = enough.decode("utf-16-be", "replace")[:length]
        self._next(len(text.encode("utf-16-be")))
        return text

    def class_name(self) -> str:
        return self._next(self._next(1)[0]).decode("latin-1")

    def flag(self) -> bool:
        return self._next(1) != b"\0"

    def _next(self, size: int) -> bytes:
        start, self._position = self._position, self._position + size
        if self._position > len(self._data):
            raise EOFError
        return self._data[start : self._position]


_Stream = _TextStream | _BinaryStream
_Tier = tuple[str, list[Interval]]


def _read_text_form(path: Path) -> list[_Tier]:
    text = read_text(path).lstrip()
    first_line, _, rest = text.partition("\n")
    if _CHRONOLOGICAL_MARK in first_line:
        return _read_chronological(_TextStream(text))
    if "ooTextFile" not in first_line:
        raise TonguetraceError(f"{path}: is not a TextGrid, or any other kind of labels that can be read")
    stream = _TextStream(rest)
    tiers = _read_object(stream, path)
    if not stream.at_end():
        notices.warning(f"{path}: holds more than its sizes announce; like Praat, reading only that much")
    return tiers


def _read_object(stream: _Stream, path: Path) -> list[_Tier]:
    """A TextGrid, or a tier that was saved alone."""
    kind = _kind(stream)
    if kind in (_INTERVAL_TIER, _POINT_TIER):
        return [(path.stem, _read_entries(stream, kind))]
    if kind != "TextGrid":
        raise TonguetraceError(f"{path}: holds Praat's {kind[:40]!r}, not a TextGrid")
    _skip_time_domain(stream)
    tiers = []
    for _ in range(stream.count() if stream.flag() else 0):
        kind, name = _kind(stream), stream.string()
        tiers.append((name, _read_entries(stream, kind)))
    return tiers


def _read_chronological(stream: _TextStream) -> list[_Tier]:
    """All tiers are announced first. Each entry then starts with its tier's number."""
    stream.string()
    _skip_time_domain(stream)
    kinds, tiers = [], list[_Tier]()
    for _ in range(stream.count()):
        kinds.append(_kind(stream))
        tiers.append((stream.string(), []))
        _skip_time_domain(stream)
    while not stream.at_end():
        number = stream.count()
        if not 1 <= number <= len(tiers):
            raise ValueError(f"an entry belongs to tier {number} of {len(tiers)}")
        _, entries = tiers[number - 1]
        entries.append(_read_entry(stream, kinds[number - 1]))
    return tiers


def _read_entries(stream: _Stream, kind: str) -> list[Interval]:
    _skip_time_domain(stream)
    return [_read_entry(stream, kind) for _ in range(stream.count())]


def _read_entry(stream: _Stream, kind: str) -> Interval:
    if kind not in (_INTERVAL_TIER, _POINT_TIER):
        raise ValueError(f"{kind!r} is no kind of tier")
    start = stream.number()
    end = stream.number() if kind == _INTERVAL_TIER else start
    if not -math.inf < start <= end < math.inf:
        raise ValueError(f"an interval runs from {start} to {end} s")
    return Interval(start, end, stream.string())


def _kind(stream: _Stream) -> str:
    """A class's name, without the version that may follow it."""
    return stream.class_name().partition(" ")[0]


def _skip_time_domain(stream: _Stream) -> None:
    stream.number()
    stream.number()
