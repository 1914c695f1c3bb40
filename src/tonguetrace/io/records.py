"""How a file is known as ours, and as unchanged since we wrote it.

Each output has a record with a hash of all its bytes. The record is part of the description beside
the file where there is one, and otherwise a small file in the hidden folder `.tonguetrace` next to
it. No two outputs share a record, so any number of workers can write at once, and a folder that is
moved or copied takes its records along.
"""

import hashlib
import json
import os
import zlib
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from tonguetrace.io.descriptions import (
    DESCRIBED_BESIDE,
    Description,
    description_path,
    origin_in,
    parse_description,
    saved_description,
)
from tonguetrace.io.paths import restored_path, same_file

RECORDS_FOLDER = ".tonguetrace"
_SAMPLED_BYTES = 2**16


@dataclass(frozen=True)
class Record:
    """Which command made a file, and from what."""

    command: str = ""
    source: str | None = None  # as `stored_path` gives it
    source_fingerprint: str | None = None
    settings: str | None = None  # a digest of all else that a batch's result depends on

    def is_from(self, source: Path | None, output: Path) -> bool:
        """Whether this is the record of a result for `source`, also after either has been moved."""
        if source is None or self.source is None:
            return source is None and self.source is None
        recorded = restored_path(self.source, output)
        if recorded.exists():
            return same_file(recorded, source)
        return source.is_file() and fingerprint(source) == self.source_fingerprint


def fingerprint(path: Path) -> str:
    """Tells recordings apart by their size, start and end, without reading hours of video."""
    size = path.stat().st_size
    with open(path, "rb") as file:
        start = file.read(_SAMPLED_BYTES)
        file.seek(max(0, size - _SAMPLED_BYTES))
        return hashlib.sha256(f"{size}".encode() + start + file.read()).hexdigest()[:16]


def hidden_record_path(path: Path) -> Path:
    # A digest, so that a search for *.csv or *.TextGrid does not find records.
    return path.parent / RECORDS_FOLDER / hashlib.sha256(os.fsencode(path.name)).hexdigest()[:20]


def record_text(content: Path, record: Record, description: Description | None) -> str:
    """The JSON that vouches for `content`, and for the description that it is added to."""
    # Through JSON and back, so that what is hashed is what will be read. NaN becomes null.
    as_json = json.dumps(description or {}, default=lambda array: array.tolist())
    plain = json.loads(as_json, parse_constant=lambda _: None)
    facts = {name: value for name, value in asdict(record).items() if value}
    return json.dumps(plain | {"written": facts | {"sha256": _digest(content, plain)}}, indent=1) + "\n"


def has_record(path: Path) -> bool:
    """Whether we once wrote a file of this name here."""
    return hidden_record_path(path).is_file() or description_beside(path) is not None


def unchanged_record(path: Path) -> Record | None:
    """The record of a file that we wrote and nobody has changed since; otherwise None."""
    if not path.is_file():
        return None
    for saved in _saved_records(path):
        written = saved.pop("written")
        if written.get("sha256") == _digest(path, saved):
            return _as_record(written)
    return _unchanged_in_format_1(path)


def last_record(path: Path) -> Record | None:
    """The record of what we last wrote under this name, changed since or not."""
    return next((_as_record(saved["written"]) for saved in _saved_records(path)), None)


def description_beside(path: Path) -> Description | None:
    """Our description beside `path`, whether or not that file is still there."""
    beside = description_path(path)
    is_there = path.suffix.lower() in DESCRIBED_BESIDE and beside.is_file()
    return parse_description(beside.read_bytes()) if is_there else None


def _saved_records(path: Path) -> list[dict[str, Any]]:
    places = (description_beside(path) or {}, _hidden_record(path))
    return [saved for saved in places if isinstance(saved.get("written"), dict)]


def _as_record(written: dict[str, Any]) -> Record:
    return Record(**{field.name: written[field.name] for field in fields(Record) if field.name in written})


def _hidden_record(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(hidden_record_path(path).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _digest(content: Path, description: Description) -> str:
    with open(content, "rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update(json.dumps(description, sort_keys=True).encode() if description else b"")
    return digest.hexdigest()


def _unchanged_in_format_1(path: Path) -> Record | None:
    """Release 0.1.0 kept no records, but its tracks have a description.

    MVIEW files are left out: MVIEW keeps the description when it saves a user's labels into one.
    """
    suffix = path.suffix.lower()
    description = saved_description(path) if suffix != ".mat" else None
    if description is None or description["format"] != 1:
        return None
    if suffix in DESCRIBED_BESIDE and not _checksum_holds(path, description):
        return None
    marks = {"model": "invert", "analysis": "acoustics", "tracker": "face"}
    command = next((command for key, command in marks.items() if key in description), "")
    return Record(command, origin_in(description, path).source)


def _checksum_holds(path: Path, description: Description) -> bool:
    """Format 1's checksum covers a file's size and start. Past that, only its date shows a change."""
    status = path.stat()
    with open(path, "rb") as file:
        checksum = zlib.crc32(file.read(_SAMPLED_BYTES), status.st_size & 0xFFFFFFFF)
    is_older = status.st_mtime_ns <= description_path(path).stat().st_mtime_ns
    return checksum == description.get("checksum") and (status.st_size <= _SAMPLED_BYTES or is_older)
