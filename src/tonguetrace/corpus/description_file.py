"""A corpus description as TOML: pydantic checks it, and tomlkit writes it."""

import json
import tomllib
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from tonguetrace.corpus.settings import Description, Role, Settings
from tonguetrace.errors import TonguetraceError
from tonguetrace.io.guard import reading
from tonguetrace.io.paths import PathLike
from tonguetrace.io.text import read_text
from tonguetrace.io.writing import replacing

if TYPE_CHECKING:
    from pydantic import TypeAdapter
    from pydantic_core import ErrorDetails

FORMAT_VERSION = 1
_UNKNOWN_KEY = "unexpected_keyword_argument"  # pydantic's name for that error
Document = dict[str, Any]  # TOML's tables and values, before they are checked


def read_description(path: Path) -> Description:
    with reading(path, "a corpus description in TOML"):
        document = tomllib.loads(read_text(path))
    return parse_description(document, path)


def parse_description(document: Document, source: PathLike = "description") -> Description:
    """The typed description, or an error that lists all that is wrong with it."""
    version = document.get("format")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise TonguetraceError(f"{source}: was written for a later tonguetrace; upgrade to use it")
    as_written = _validated(document, source)
    if not as_written.speakers:
        return as_written
    shared = {key.name: document[key.name] for key in fields(Settings) if key.name in document}
    speakers = {name: _overridden(shared, own) for name, own in document["speakers"].items()}
    return _validated(document | {"speakers": speakers}, source)


def write_description(path: PathLike, document: Document, remarks: Mapping[str, str] | None = None) -> None:
    """Check a description and write it. `remarks` maps a table's name, or "" for the top, to comments."""
    import tomlkit

    document, remarks = {"format": FORMAT_VERSION} | document, remarks or {}
    parse_description(document, path)
    tables = {key: value for key, value in document.items() if isinstance(value, dict)}
    toml = tomlkit.document()
    toml.update({key: value for key, value in document.items() if key not in tables})
    for line in remarks.get("", "").splitlines():
        toml.add(tomlkit.comment(line))
    for name, values in tables.items():
        table = tomlkit.table()
        table.update(values)
        for line in remarks.get(name, "").splitlines():
            table.add(tomlkit.comment(line))
        toml.add(name, table)
    with replacing(path) as partial:
        partial.write_text(tomlkit.dumps(toml), "utf-8")


def _overridden(shared: Document, own: Document) -> Document:
    """A speaker's table adds to the corpus's table of that name, key by key."""
    return shared | {
        name: shared.get(name, {}) | value if isinstance(value, dict) else value
        for name, value in own.items()
    }


@cache
def _adapter() -> "TypeAdapter[Description]":
    from pydantic import TypeAdapter

    return TypeAdapter(Description)


def _validated(document: Document, source: PathLike) -> Description:
    from pydantic import ValidationError

    try:
        # As JSON, strict checking takes a table for a dataclass but still refuses "20" for a number.
        return _adapter().validate_json(json.dumps(document, default=str), strict=True)
    except ValidationError as error:
        unknown_first = sorted(error.errors(), key=lambda found: found["type"] != _UNKNOWN_KEY)
        problems = dict.fromkeys(map(_in_plain_words, unknown_first))
        raise TonguetraceError(f"{source}: {'; '.join(problems)}") from None


def _in_plain_words(error: "ErrorDetails") -> str:
    path = [part for part in error["loc"] if isinstance(part, str)]
    if path[0] == "files" and path[-1] == "[key]":
        return f"files.{path[1]} is not one of {', '.join(get_args(Role))}"
    # Past a role, pydantic names the kind of value that it tried.
    key = ".".join(path[:2] if path[0] == "files" else path)
    if error["type"] == _UNKNOWN_KEY:
        return f"{key} is not one of {', '.join(_keys_of(path[:-1]))}"
    if error["type"] == "missing":
        return f"{key} is missing or too short"
    if error["type"] == "literal_error":
        return f"{key} is {error['ctx']['expected']}, not {error['input']!r}"
    return f"{key} cannot be {error['input']!r}"


def _keys_of(path: list[str]) -> list[str]:
    """The keys that the table at `path` may have."""
    table: Any = Description
    if path[:1] == ["speakers"]:
        table, path = Settings, path[2:]
    for name in path:
        declared = next(key.type for key in fields(table) if key.name == name)
        table = next(filter(is_dataclass, (declared, *get_args(declared))))
    return [key.name for key in fields(table)]
