"""A corpus: the takes that a description finds. See docs/laboratory.md."""

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from tonguetrace.corpus.description_file import read_description
from tonguetrace.corpus.settings import Description, Role
from tonguetrace.corpus.take import Take
from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.io.folders import visible_files
from tonguetrace.io.paths import PathLike
from tonguetrace.io.records import last_record

RECIPES = Path(__file__).with_name("recipes")
DESCRIPTION_NAME = "corpus.toml"
PREPARE_COMMAND = "prepare"
PREPARED_MARK = f"Written by tonguetrace {PREPARE_COMMAND}"


class _Match(NamedTuple):
    """A file that fits a pattern."""

    role: Role
    name: str  # of its take
    speaker: str | None
    path: Path


@dataclass(frozen=True, repr=False)
class Corpus:
    """Takes that are read when they are asked for. Iterate over it, or see `takes` and `speakers`."""

    source: Path  # the description, or the folder of a recipe
    folder: Path
    description: Description
    takes: list[Take]
    left_aside: tuple[Take, ...] = ()  # by a selection. They still show what is usual for a speaker.

    def __iter__(self) -> Iterator[Take]:
        return iter(self.takes)

    def __len__(self) -> int:
        return len(self.takes)

    def __repr__(self) -> str:
        return f"Corpus({self.source}: {self})"

    def __str__(self) -> str:
        counts = {"take": len(self.takes), "speaker": len(self.speakers)}
        return " of ".join(f"{count} {noun}{'s' * (count != 1)}" for noun, count in counts.items())

    @cached_property
    def speakers(self) -> dict[str, list[Take]]:
        return by_speaker(self.takes)

    @cached_property
    def all_takes(self) -> list[Take]:
        """Every take that the description finds, whatever was selected since."""
        return sorted([*self.takes, *self.left_aside], key=lambda take: take.name)

    @property
    def files(self) -> list[Path]:
        """The description and every file that it names, which no output may replace."""
        named = {path for take in self.all_takes for path in take.files.values()}
        return [self.source, *sorted(named | _calibration_files(self.folder, self.description))]

    def with_motion_of(self, speaker: str) -> list[Take]:
        """All of a speaker's takes that have motion, whatever was selected."""
        return [take for take in self.all_takes if take.speaker == speaker and take.has_motion]

    def with_takes(self, takes: list[Take]) -> "Corpus":
        """A selection of these takes."""
        chosen = set(takes)
        return replace(self, takes=takes, left_aside=tuple(t for t in self.all_takes if t not in chosen))

    def only(self, speakers: Sequence[str] = (), texts: Sequence[str] = ()) -> "Corpus":
        """The takes of some speakers and texts. A text such as "1-12" is a range of numbers."""
        speakers, texts = ([names] if isinstance(names, str) else names for names in (speakers, texts))
        if unknown := set(speakers) - set(self.speakers):
            raise TonguetraceError(
                f"{self.source}: no speaker {min(unknown)}; there are {', '.join(self.speakers)}"
            )
        takes = [
            take
            for take in self.takes
            if (not speakers or take.speaker in speakers)
            and (not texts or any(_is_text(take.text, str(t)) for t in texts))
        ]
        if not takes:
            raise TonguetraceError(f"{self.source}: no take has the text {', '.join(texts)}")
        return self.with_takes(takes)


def by_speaker(takes: Sequence[Take]) -> dict[str, list[Take]]:
    groups: dict[str, list[Take]] = {}
    for take in takes:
        groups.setdefault(take.speaker, []).append(take)
    return groups


def _is_text(text: str, wanted: str) -> bool:
    span = re.fullmatch(r"(\d+)(?:-(\d+))?", wanted)
    return text == wanted or bool(
        span and text.isdecimal() and int(span[1]) <= int(text) <= int(span[2] or span[1])
    )


def recipe_names() -> list[str]:
    return sorted(path.stem for path in RECIPES.glob("*.toml"))


def open_corpus(
    path: PathLike | Corpus,
    *,
    recipe: str | None = None,
    speakers: Sequence[str] = (),
    texts: Sequence[str] = (),
) -> Corpus:
    """Open a TOML description, a folder that holds `corpus.toml`, or a known corpus's folder by a `recipe`.

    No take is read yet. `speakers` and `texts` select some, as `Corpus.only` does, also from a `Corpus`.

    >>> [take.name for take in open_corpus("lab", speakers=["A"], texts=["1-2"])]
    ['A_01', 'A_02']
    """
    corpus = path if isinstance(path, Corpus) else _opened(Path(path), recipe)
    return corpus.only(speakers, texts) if speakers or texts else corpus


def _opened(path: Path, recipe: str | None) -> Corpus:
    source = path
    if recipe is not None:
        if recipe not in recipe_names():
            raise TonguetraceError(f"no recipe {recipe!r}; there are {', '.join(recipe_names())}")
        description, folder = read_description(RECIPES / f"{recipe}.toml"), source
    else:
        if source.is_dir() and not (source := source / DESCRIPTION_NAME).exists():
            refuse_half_prepared(path)
            raise TonguetraceError(
                f"{path}: is a folder; give --recipe ({', '.join(recipe_names())}), "
                "or draft a description with tonguetrace describe"
            )
        description = read_description(source)
        folder = source.parent / description.folder
    if not folder.is_dir():
        raise TonguetraceError(f"{folder}: no such folder")
    try:
        found = _find_takes(folder, description)
    except re.error as error:
        raise TonguetraceError(f"{source}: names or a pattern of files is not valid: {error}") from error
    if not (takes := [take for take in found if take.name not in description.exclude]):
        raise TonguetraceError(f"{source}: no file in {folder} fits {description.files or '[files]'}")
    _note_unknown_names(source, description, found)
    return Corpus(source, folder, description, takes)


def refuse_half_prepared(folder: Path) -> None:
    """For a folder with no description. `prepare` writes that last, so the folder would lack takes."""
    records = filter(None, map(last_record, visible_files(folder / "motion")[:1]))
    if any(record.command == PREPARE_COMMAND for record in records):
        raise TonguetraceError(f"{folder}: prepare was stopped before it had written all takes; run it again")


def _note_unknown_names(source: Path, description: Description, takes: list[Take]) -> None:
    """A mistyped name would leave a faulty take in, or a speaker's lag unapplied."""
    if unknown := description.speakers.keys() - {take.speaker for take in takes}:
        notices.warning(f"{source}: has settings for {min(unknown)}, but no take is of that speaker")
    unknown = set(description.exclude) - {take.name for take in takes}
    if unknown and not _is_prepared(source):  # which excludes the takes that were not written
        notices.warning(f"{source}: excludes {min(unknown)}, but takes have names such as {takes[0].name}")


def _find_takes(folder: Path, description: Description) -> list[Take]:
    files: dict[str, dict[Role, Path]] = {}
    speakers: dict[str, str | None] = {}
    for role, name, speaker, path in _matching_files(folder, description):
        files.setdefault(name, {}).setdefault(role, path)
        speakers[name] = speaker
    names = sorted(files)
    # A bite plate's recording or a palate's trace fits the takes' pattern, but has no sound or labels.
    calibration = _calibration_files(folder, description)
    spoken = [name for name in names if not calibration.issuperset(files[name].values())]
    # A note or a licence is no take, though it fits the transcripts' pattern.
    recorded = [name for name in spoken or names if files[name].keys() != {"transcript"}]
    return [_take(name, files[name], speakers[name], folder, description) for name in recorded]


def _matching_files(folder: Path, description: Description) -> Iterator[_Match]:
    listings: dict[Path, list[Path]] = {}
    for role in description.files:
        for fixed, expression in map(_split_pattern, description.patterns(role)):
            if (root := folder / fixed) not in listings:
                listings[root] = without_prepared(visible_files(root), folder)
            matches = list(_matches(role, expression, root, listings[root]))
            _require_one_file_each([match for match in matches if match.name not in description.exclude])
            yield from matches


def _matches(role: Role, expression: re.Pattern[str], root: Path, files: list[Path]) -> Iterator[_Match]:
    for path in files:
        # macOS spells accents apart from their letters, and other systems do not.
        relative = unicodedata.normalize("NFC", "/".join(path.parts[len(root.parts) :]))
        if found := expression.fullmatch(relative):
            speaker = found.groupdict().get("speaker")
            yield _Match(role, f"{speaker}/{found['take']}" if speaker else found["take"], speaker, path)


def _require_one_file_each(matches: list[_Match]) -> None:
    """A `*` may hide what tells two takes apart, such as their sessions. One would be lost, or mispaired."""
    first: dict[str, Path] = {}
    for role, name, _, path in matches:
        if first.setdefault(name, path) != path:
            raise TonguetraceError(
                f"{first[name]} and {path} are both the {role} of the take {name}; "
                "let {take} or {speaker} cover the part in which they differ"
            )


def without_prepared(files: list[Path], folder: Path) -> list[Path]:
    """What `prepare` wrote to a subfolder is a corpus of its own, though it may fit this one's patterns."""
    descriptions = [path for path in files if path.name == DESCRIPTION_NAME and path.parent != folder]
    prepared = [path.parent for path in descriptions if _is_prepared(path)]
    return [path for path in files if not any(map(path.is_relative_to, prepared))]


def _is_prepared(description: Path) -> bool:
    return PREPARED_MARK.encode() in description.read_bytes()


def _take(
    name: str, files: dict[Role, Path], speaker: str | None, folder: Path, description: Description
) -> Take:
    """Speaker and text come from `names`, or else from the folder and the file's stem."""
    match = re.search(description.names, name)
    stated = match.groupdict() if match else {}
    parent, _, stem = name.rpartition("/")
    speaker = stated.get("speaker") or speaker or parent.partition("/")[0] or "speaker"
    settings = description.settings_of(speaker)
    if settings.motion.palate:
        files = {**files, "palate": folder / settings.motion.palate}
    return Take(name, files, speaker, stated.get("text") or stem, settings=settings)


def _calibration_files(folder: Path, description: Description) -> set[Path]:
    names: list[str | None] = []
    for settings in (description, *description.speakers.values()):
        plane, align = settings.prepare.bite_plane, settings.prepare.align
        names += [settings.motion.palate, plane.file if plane else None]
        names += [align.motion, align.face] if align else []
    return {folder / name for name in names if name}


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
