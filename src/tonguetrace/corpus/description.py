"""A corpus description in TOML, and the takes that it finds. See docs/laboratory.md."""

import json
import os
import re
import tomllib
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from tonguetrace.corpus.take import Take
from tonguetrace.errors import TonguetraceError
from tonguetrace.io.atomic import PathLike, replacing
from tonguetrace.io.folders import visible_files
from tonguetrace.io.guard import reading

FORMAT_VERSION = 1
ROLES = ("motion", "sound", "labels", "face", "video")
RECIPES = Path(__file__).with_name("recipes")
_NUMBER = (int, float)
_LAYOUT = {
    "rate": _NUMBER,
    "units": str,
    "axes": str,
    "sensors": list,
    "channels": int,
    "columns": int,
    "lag": _NUMBER,
}
_PER_SPEAKER: dict[str, Any] = {
    "motion": _LAYOUT | {"rename": {"*": str}, "palate": str},
    "face": _LAYOUT | {"rename": {"*": str}},
    "sound": {"channel": int},
    "labels": {"tier": str},
    "video": {"mouth_box": list, "tracker": str, "lag": _NUMBER},
    "prepare": {
        "sync": str,
        "trigger_channel": int,
        "sync_face": bool,
        "align": {"motion": str, "face": str},
        "references": list,
        "bite_plane": {"file": str, "origin": str, "behind": list, "above": str},
        "max_gap": _NUMBER,
        "low_pass": _NUMBER,
        "rate": _NUMBER,
    },
}
_SCHEMA = _PER_SPEAKER | {
    "format": int,
    "folder": str,
    "names": str,
    "exclude": list,
    "files": dict.fromkeys(ROLES, (str, list)),
    "speakers": {"*": _PER_SPEAKER},
}


@dataclass(frozen=True)
class Corpus:
    source: Path  # the description, or the folder of a recipe
    folder: Path
    description: dict[str, Any]
    takes: list[Take]

    def __str__(self) -> str:
        counts = {"take": len(self.takes), "speaker": len(self.speakers)}
        return " of ".join(f"{count} {noun}{'s' * (count != 1)}" for noun, count in counts.items())

    @cached_property
    def speakers(self) -> dict[str, list[Take]]:
        groups: dict[str, list[Take]] = {}
        for take in self.takes:
            groups.setdefault(take.speaker, []).append(take)
        return groups

    @property
    def files(self) -> list[Path]:
        return [self.source, *(path for take in self.takes for path in take.files.values())]

    def only(self, speakers: Sequence[str] = (), texts: Sequence[str] = ()) -> "Corpus":
        """The takes of some speakers and texts. A text such as "1-12" is a range of numbers."""
        if unknown := set(speakers) - set(self.speakers):
            raise TonguetraceError(
                f"{self.source}: no speaker {min(unknown)}; there are {', '.join(self.speakers)}"
            )
        takes = [
            take
            for take in self.takes
            if (not speakers or take.speaker in speakers)
            and (not texts or any(_is_text(take.text, t) for t in texts))
        ]
        if not takes:
            raise TonguetraceError(f"{self.source}: no take has the text {', '.join(texts)}")
        return replace(self, takes=takes)


def _is_text(text: str, wanted: str) -> bool:
    span = re.fullmatch(r"(\d+)(?:-(\d+))?", wanted)
    return text == wanted or bool(
        span and text.isdecimal() and int(span[1]) <= int(text) <= int(span[2] or span[1])
    )


def recipe_names() -> list[str]:
    return sorted(path.stem for path in RECIPES.glob("*.toml"))


def open_corpus(path: PathLike, *, recipe: str | None = None) -> Corpus:
    """Open a TOML description, a folder that holds `corpus.toml`, or a folder by a recipe."""
    source = Path(path)
    if recipe is not None:
        if recipe not in recipe_names():
            raise TonguetraceError(f"no recipe {recipe!r}; there are {', '.join(recipe_names())}")
        description, folder = _read(RECIPES / f"{recipe}.toml"), source
    else:
        if source.is_dir() and not (source := source / "corpus.toml").exists():
            raise TonguetraceError(
                f"{path}: is a folder; give --recipe ({', '.join(recipe_names())}), "
                "or draft a description with tonguetrace describe"
            )
        description = _read(source)
        folder = source.parent / description.get("folder", ".")
    if not folder.is_dir():
        raise TonguetraceError(f"{folder}: no such folder")
    try:
        takes = _find_takes(folder, description)
    except re.error as error:
        raise TonguetraceError(f"{source}: names or a pattern of files is not valid: {error}") from error
    if not takes:
        raise TonguetraceError(f"{source}: no file in {folder} fits {description.get('files', '[files]')}")
    return Corpus(source, folder, description, takes)


def _read(path: Path) -> dict[str, Any]:
    with reading(path, "a corpus description in TOML"):
        description = tomllib.loads(path.read_text("utf-8-sig"))
    if problems := _problems(description, _SCHEMA, ""):
        raise TonguetraceError(f"{path}: {'; '.join(problems)}")
    if description.get("format", 1) > FORMAT_VERSION:
        raise TonguetraceError(f"{path}: was written for a later tonguetrace; upgrade to use it")
    return description


def _problems(table: dict[str, Any], schema: dict[str, Any], prefix: str) -> list[str]:
    problems = []
    for key, value in table.items():
        expected = schema.get(key, schema.get("*"))
        if expected is None:
            problems.append(f"{prefix}{key} is not one of {', '.join(schema)}")
        elif not isinstance(value, dict if isinstance(expected, dict) else expected):
            problems.append(f"{prefix}{key} cannot be {value!r}")
        elif isinstance(expected, dict):
            problems += _problems(value, expected, f"{prefix}{key}.")
        elif isinstance(value, list) and not all(
            isinstance(v, int if key == "mouth_box" else str) for v in value
        ):
            problems.append(f"{prefix}{key} cannot hold {value!r}")
    return problems


def _find_takes(folder: Path, description: dict[str, Any]) -> list[Take]:
    found: dict[str, dict[str, Path]] = {}
    named: dict[str, dict[str, str]] = {}
    listings: dict[Path, dict[str, Path]] = {}
    for role, patterns in description.get("files", {}).items():
        for pattern in [patterns] if isinstance(patterns, str) else patterns:
            fixed, expression = _split_pattern(pattern)
            if (root := folder / fixed) not in listings:
                # macOS spells accents apart from their letters, and other systems do not.
                listings[root] = {
                    unicodedata.normalize("NFC", p.relative_to(root).as_posix()): p
                    for p in visible_files(root)
                }
            for relative, path in listings[root].items():
                if match := expression.fullmatch(relative):
                    name = "/".join(match[key] for key in ("speaker", "take") if key in match.groupdict())
                    found.setdefault(name, {}).setdefault(role, path)
                    named[name] = match.groupdict()
    takes = []
    for name in sorted(found):
        if name in description.get("exclude", ()):
            continue
        match = re.search(description.get("names", ""), name)
        parent, _, stem = name.rpartition("/")
        parts = {"speaker": parent.partition("/")[0] or "speaker", "text": stem} | named[name]
        parts |= {key: value for key, value in (match.groupdict() if match else {}).items() if value}
        own = description.get("speakers", {}).get(parts["speaker"], {})
        settings = {table: description.get(table, {}) | own.get(table, {}) for table in _PER_SPEAKER}
        takes.append(Take(name, parts["speaker"], parts["text"], found[name], settings, folder))
    return takes


def _split_pattern(pattern: str) -> tuple[str, re.Pattern[str]]:
    """The pattern's fixed folders, and an expression for the rest. `{take}` may span folders."""
    if "{take}" not in pattern:
        raise re.error(f"{pattern!r} lacks {{take}}")
    pattern = unicodedata.normalize("NFC", pattern.replace("\\", "/"))
    fixed = os.path.dirname(re.split(r"\{take\}|\{speaker\}|\*", pattern)[0])
    expression = re.escape(pattern.removeprefix(fixed).lstrip("/")).replace(r"\*", "[^/]*")
    for key, anything in (("speaker", "[^/]+"), ("take", ".+")):
        first, *rest = expression.split(rf"\{{{key}\}}")
        expression = first + (f"(?P<{key}>{anything})" + f"(?P={key})".join(rest) if rest else "")
    return fixed, re.compile(expression, re.I)


def write_description(path: Path, description: dict[str, Any], remarks: dict[str, str] | None = None) -> None:
    """Write TOML. `remarks` maps a table's name, or "" for the top, to comment lines under it."""

    def lines(table: dict[str, Any], name: str) -> list[str]:
        own = [f"\n[{name}]"] * bool(name)
        own += [
            f"{k} = {json.dumps(v, ensure_ascii=False)}" for k, v in table.items() if not isinstance(v, dict)
        ]
        own += [f"# {line}" for line in (remarks or {}).get(name, "").splitlines()]
        for key, value in table.items():
            if isinstance(value, dict):
                key = key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else json.dumps(key, ensure_ascii=False)
                own += lines(value, f"{name}.{key}" if name else key)
        return own

    with replacing(path) as partial:
        partial.write_text("\n".join(lines({"format": FORMAT_VERSION} | description, "")) + "\n", "utf-8")
