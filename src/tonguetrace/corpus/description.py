"""A corpus: the takes that a description finds. See docs/laboratory.md."""

import os
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from tonguetrace.corpus.description_file import parse_description, read_description
from tonguetrace.corpus.description_file import write_description as write_description  # TO GO
from tonguetrace.corpus.settings import Description, Role
from tonguetrace.corpus.take import Take
from tonguetrace.errors import TonguetraceError
from tonguetrace.io.folders import visible_files
from tonguetrace.io.paths import PathLike

RECIPES = Path(__file__).with_name("recipes")
_SCHEMA = None  # TO GO, with _problems, once tests/test_docs.py calls parse_description


def _problems(document: dict, schema: None, prefix: str) -> None:
    parse_description(document)


@dataclass(frozen=True)
class Corpus:
    source: Path  # the description, or the folder of a recipe
    folder: Path
    description: Description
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
        description, folder = read_description(RECIPES / f"{recipe}.toml"), source
    else:
        if source.is_dir() and not (source := source / "corpus.toml").exists():
            raise TonguetraceError(
                f"{path}: is a folder; give --recipe ({', '.join(recipe_names())}), "
                "or draft a description with tonguetrace describe"
            )
        description = read_description(source)
        folder = source.parent / description.folder
    if not folder.is_dir():
        raise TonguetraceError(f"{folder}: no such folder")
    try:
        takes = _find_takes(folder, description)
    except re.error as error:
        raise TonguetraceError(f"{source}: names or a pattern of files is not valid: {error}") from error
    if not takes:
        raise TonguetraceError(f"{source}: no file in {folder} fits {description.files or '[files]'}")
    return Corpus(source, folder, description, takes)


def _find_takes(folder: Path, description: Description) -> list[Take]:
    found: dict[str, dict[Role, Path]] = {}
    named: dict[str, dict[str, str]] = {}
    listings: dict[Path, dict[str, Path]] = {}
    for role in description.files:
        for pattern in description.patterns(role):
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
        if name in description.exclude:
            continue
        match = re.search(description.names, name)
        parent, _, stem = name.rpartition("/")
        parts = {"speaker": parent.partition("/")[0] or "speaker", "text": stem} | named[name]
        parts |= {key: value for key, value in (match.groupdict() if match else {}).items() if value}
        settings = description.settings_of(parts["speaker"])
        if settings.motion.palate:
            found[name].setdefault("palate", folder / settings.motion.palate)
        takes.append(Take(name, found[name], parts["speaker"], parts["text"], settings=settings))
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
