"""The one way to write a file: whole or not at all, and never in place of somebody's work.

- An input is never replaced.
- A file that tonguetrace did not write, or that was changed since, is replaced only with `force`.
- In an output folder, only the same command's result for the same source is replaced.
"""

import os
import secrets
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.descriptions import DESCRIBED_BESIDE, Description, description_path
from tonguetrace.io.paths import PathLike, same_file, stored_path
from tonguetrace.io.records import (
    Record,
    description_beside,
    fingerprint,
    has_record,
    hidden_record_path,
    record_text,
    unchanged_record,
)

# Characters of a name that its hidden half keeps. At four bytes each, they stay under the usual 255.
_NAME_KEPT = 50
_unfinished: set[Path] = set()


@dataclass(frozen=True)
class Output:
    """A path with the terms on which it may be written. Hand it to a writer as it is."""

    path: Path
    inputs: tuple[Path, ...] = ()  # the first is the source
    force: bool = False
    command: str = ""
    in_folder: bool = False
    settings: str | None = None  # see `Record`
    description: Description | None = None  # saved beside the file, as it stands once that is written

    def __fspath__(self) -> str:
        return str(self.path)

    def __str__(self) -> str:
        return str(self.path)

    @property
    def source(self) -> Path | None:
        return self.inputs[0] if self.inputs else None


def claim(
    path: PathLike,
    *,
    suffixes: Collection[str] | None = None,
    inputs: Iterable[PathLike | None] = (),
    force: bool = False,
    command: str = "",
    in_folder: bool = False,
) -> Output:
    """Refuse an output before the work, or return it for any writer to take. Nothing is written yet.

    `suffixes` are the extensions that the caller writes, such as `[".csv", ".TextGrid"]`, in any case.
    `inputs` are the files that it reads, with the source first. `in_folder` says that the user named
    only the folder, so that an earlier result must be `command`'s, and from the same source.
    Claiming an `Output` again adds to its terms.

    >>> output = claim("take.html", suffixes=[".html"], inputs=["take.wav"])
    """
    earlier = path if isinstance(path, Output) else Output(Path(path))
    output = replace(
        earlier,
        inputs=(*earlier.inputs, *(Path(given) for given in inputs if given is not None)),
        force=earlier.force or force,
        command=earlier.command or command,
        in_folder=earlier.in_folder or in_folder,
    )
    if suffixes is not None and output.path.suffix.lower() not in {s.lower() for s in suffixes}:
        choices = ", ".join(suffix for suffix in suffixes if suffix)
        raise TonguetraceError(f"{output}: end the name in {'one of ' if ',' in choices else ''}{choices}")
    with _writing(output.path):
        _refuse_to_replace(output)
        nearest = next(folder for folder in output.path.absolute().parents if folder.exists())
        tempfile.TemporaryFile(dir=nearest).close()
    return output


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a hidden path beside `path`, which takes its place once the block has ended well.

    The hidden name ends in `.part`, so tell the writer its format.
    """
    output = claim(path)
    with whole_file(output.path) as partial:
        yield partial
        _refuse_to_replace(output)  # the work may have taken hours
        text = record_text(partial, _record(output), output.description)
        place = hidden_record_path if output.description is None else description_path
        with whole_file(place(output.path)) as new_record:
            new_record.write_text(text, encoding="utf-8")
            # The old file goes first, so that a kill cannot leave it under the new one's record.
            remove_result(output.path)


def remove_result(path: Path) -> None:
    """Delete a file with its record and its description. The caller has claimed it."""
    path.unlink(missing_ok=True)
    hidden_record_path(path).unlink(missing_ok=True)
    if description_beside(path) is not None:
        description_path(path).unlink(missing_ok=True)


@contextmanager
def whole_file(path: PathLike) -> Iterator[Path]:
    """As `replacing`, but with no rule and no record: for checkpoints and caches, which we name."""
    path = Path(path)
    partial = path.with_name(f".{path.name[:_NAME_KEPT]}.{secrets.token_hex(4)}.part")
    with _writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        _unfinished.add(partial)
        try:
            yield partial
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
            _unfinished.discard(partial)


def discard_unfinished() -> None:
    """Delete the hidden halves that this process is writing, before it ends abruptly."""
    for partial in list(_unfinished):
        with suppress(OSError):
            partial.unlink()


def remove_leftovers(outputs: Iterable[PathLike]) -> None:
    """Delete the hidden halves of these outputs, and of their descriptions, that a killed run left."""
    written = (file for path in map(Path, outputs) for file in (path, description_path(path)))
    wanted = {path.with_name(path.name[:_NAME_KEPT]) for path in written}
    for folder in {path.parent for path in wanted}:
        for partial in folder.glob(".*.????????.part"):
            if partial.with_name(partial.name[1:].rsplit(".", 2)[0]) in wanted:
                partial.unlink(missing_ok=True)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TonguetraceError(f"{path}: cannot be written: {error.strerror or error}") from error


def _record(output: Output) -> Record:
    source = output.source
    return Record(
        output.command,
        stored_path(source, output.path) if source else None,
        fingerprint(source) if source and source.is_file() else None,
        output.settings,
    )


def _refuse_to_replace(output: Output) -> None:
    path = output.path
    if path.exists() and not path.is_file():
        raise TonguetraceError(f"{path}: is {'a folder' if path.is_dir() else 'not a plain file'}")
    if path.exists() and any(same_file(path, given) for given in output.inputs):
        raise TonguetraceError(f"{path}: is an input, so choose another name for the output")
    if not output.force and (reason := _why_kept(output)):
        raise TonguetraceError(f"{reason}; choose another name, or replace it with --force")


def _why_kept(output: Output) -> str | None:
    path, beside = output.path, description_path(output.path)
    if _holds_something(path):
        record = unchanged_record(path)
        if record is None and has_record(path):
            return f"{path}: was changed after tonguetrace wrote it"
        if record is None:
            return f"{path}: is there already and is not ours"
        if output.in_folder and record.command != output.command:
            return f"{path}: is a result of {record.command or 'something else'}, not of {output.command}"
        if output.in_folder and not record.is_from(output.source, path):
            return f"{path}: is the result for {record.source or 'another source'}, not for {output.source}"
    if path.suffix.lower() in DESCRIBED_BESIDE and _holds_something(beside) and not description_beside(path):
        return f"{beside}: is there already and is not ours"
    return None


def _holds_something(path: Path) -> bool:
    return os.path.isfile(path) and path.stat().st_size > 0
