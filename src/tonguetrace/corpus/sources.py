"""Takes from whatever a user points at: a recording, saved tracks, a motion file, a folder or a corpus."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args

from tonguetrace.corpus.description import DESCRIPTION_NAME, Corpus, open_corpus, refuse_half_prepared
from tonguetrace.corpus.settings import Role, SoundSettings
from tonguetrace.corpus.take import Take
from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.io.columns import TABLE_SUFFIXES
from tonguetrace.io.companions import Kind, companions
from tonguetrace.io.descriptions import origin_in, saved_description
from tonguetrace.io.folders import FoundFile, find_files, holds_saved_tracks
from tonguetrace.io.guard import require_file
from tonguetrace.io.labels import holds_labels
from tonguetrace.io.loading import is_table_without_sensors
from tonguetrace.io.media import open_media
from tonguetrace.io.paths import PathLike, located, same_file, stored_path
from tonguetrace.io.readers.raw import Layout
from tonguetrace.io.readers.registry import MOTION_SUFFIXES
from tonguetrace.io.records import has_record
from tonguetrace.io.suffixes import AUDIO_SUFFIXES, MEDIA_SUFFIXES
from tonguetrace.io.take_saving import holds_a_take
from tonguetrace.model.file import Model
from tonguetrace.tracks import Origin, Progress, Tracks

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Source = PathLike | Tracks | Take | Corpus
Sources = Source | Iterable[Source]
Options = TypeVar("Options", bound="DataclassInstance")
# Of files with one stem the earliest kind is the take, so a system's own file goes before its export.
# In a folder, a .txt is a transcript or a note.
_EXPORTS = (".ssff", ".npz", ".parquet", ".tsv", ".csv")
_MOTION_IN_FOLDERS = (*sorted(set(MOTION_SUFFIXES) - {".txt", *_EXPORTS}), *_EXPORTS)


def open_take(
    source: PathLike | Tracks | Take,
    *,
    sound: PathLike | None = None,
    textgrid: PathLike | None = None,
    tier: str | None = None,
    palate: PathLike | None = None,
    layout: Layout | None = None,
    words: str | None = None,
    language: str | None = None,
    channel: int | None = None,
    model: PathLike | Model | None = None,
    speaker: str | None = None,
    use: str = "both",
    face: Tracks | PathLike | None = None,
    video: PathLike | None = None,
    tracker: str | None = None,
    mouth_box: tuple[int, int, int, int] | None = None,
    progress: Progress | None = None,
) -> Take:
    """A recording, saved tracks, a motion file or `Tracks` as one take. Nothing is inverted until asked for.

    The sound, labels and transcript that belong to the file are found, unless `sound`, `textgrid`
    or `words` gives them. `palate` is a trace in the sensors' frame, and `layout` what a motion
    file does not say. The options from `channel` on are `invert`'s. For a `Take`, they override its own.

    >>> take = open_take(sample_clip())
    >>> take.labels("words")[0].label, take.is_estimate
    ('she', True)
    """
    take = source if isinstance(source, Take) else _bare_take(source)
    labels_folder = textgrid if textgrid and Path(textgrid).is_dir() else None
    if labels_folder:
        path = source if isinstance(source, str | os.PathLike) else _main_file(take)
        textgrid = next(iter(companions(path, "labels", folder=labels_folder)), None)
    named: dict[Role, PathLike | None] = {
        "sound": sound,
        "labels": textgrid,
        "palate": palate,
        "video": video,
    }
    old = take.settings
    settings = _with(
        old,
        language=language,
        motion=_with(old.motion, **_stated(layout)),
        sound=_with(old.sound, channel=channel),
        labels=_with(old.labels, tier=tier),
        video=_with(old.video, mouth_box=mouth_box, tracker=tracker),
    )
    inversion = _with(take.inversion, model=model, speaker=speaker, face=face, progress=progress)
    inversion = inversion if use == "both" else replace(inversion, use=use)
    take = _with(_with_files(take, named), words=words, settings=settings, inversion=inversion)
    if isinstance(source, Take):
        return take
    return _with_companions(take, None if isinstance(source, Tracks) else source)


def _with(instance: Options, **options: Any) -> Options:
    """A dataclass with the options that were given. With none, it is the same one."""
    new = {
        name: value
        for name, value in options.items()
        if value is not None and value is not getattr(instance, name)
    }
    return replace(instance, **new) if new else instance


def _stated(layout: Layout | None) -> dict[str, Any]:
    usual = asdict(Layout())
    return {name: value for name, value in asdict(layout or Layout()).items() if value != usual[name]}


def _bare_take(source: PathLike | Tracks) -> Take:
    if isinstance(source, Tracks):
        return Take(Path(source.origin.source or "tracks").name, given=source)
    return _with_files(Take(Path(source).name), _own_roles(Path(source)))


def _with_files(take: Take, named: Mapping[Role, PathLike | None]) -> Take:
    """A file that the user names must be there, and takes the place of any that was found."""
    paths = {role: Path(path) for role, path in named.items() if path is not None}
    if missing := [path for path in paths.values() if not path.is_file()]:
        require_file(missing[0])
    found = {role: files for role, files in take.companions.items() if role not in paths}
    return replace(take, files={**take.files, **paths}, companions=found) if paths else take


def _main_file(take: Take) -> FoundFile | None:
    """The file by which a take is known, under the take's own name."""
    roles: tuple[Role, ...] = ("motion", "sound", "video", "face", "labels")
    path = next((take.files[role] for role in roles if role in take.files), None)
    if path is None:
        return None
    return FoundFile(path, Path(take.name).with_name(path.name), has_namesake="/" in take.name)


def _own_roles(path: Path) -> dict[Role, Path]:
    if not _is_recording(path):
        return {"motion": path}
    return {"sound": path} if path.suffix.lower() in AUDIO_SUFFIXES else {"sound": path, "video": path}


def _is_recording(path: Path) -> bool:
    """By the extension where it is a known one, and else by whether the file opens as sound or video."""
    suffix = path.suffix.lower()
    if suffix in MEDIA_SUFFIXES:
        return not holds_saved_tracks(path)
    if suffix in MOTION_SUFFIXES:
        return False
    try:
        open_media(path).close()
    except TonguetraceError:
        return False
    return True


def _with_companions(take: Take, path: PathLike | None) -> Take:
    origin = take.given.origin if take.given is not None else _saved_origin(take.files.get("motion"))
    # An MVIEW file holds its own sound and labels, and an ultrasound export its labels.
    sources = [Path(file) for file in (path, origin.source) if file and Path(file).is_file()]
    holders = {"sound": list(filter(holds_a_take, sources)), "labels": list(filter(holds_labels, sources))}
    found: dict[Role, list[Path]] = {}
    for role in get_args(Kind):
        # A recording's picture is its own or a named one, and never a neighbour's.
        if role not in take.files and (role != "video" or take.has_motion):
            found[role] = list(dict.fromkeys(companions(path, role, origin=origin) + holders.get(role, [])))
    found = {role: paths for role, paths in found.items() if paths}
    settings = take.settings
    is_the_source = "sound" in found and same_file(found["sound"][0], origin.source or "")
    if is_the_source and settings.sound.channel is None:
        settings = replace(settings, sound=SoundSettings(origin.channel))
    best = {role: paths[0] for role, paths in found.items()}
    return replace(take, files={**take.files, **best}, companions=found, settings=settings)


def _saved_origin(path: Path | None) -> Origin:
    description = saved_description(path) if path else None
    return origin_in(description, path) if path and description else Origin()


def open_takes(
    inputs: Sources,
    *,
    recipe: str | None = None,
    textgrid: PathLike | None = None,
    tier: str | None = None,
    palate: PathLike | None = None,
    layout: Layout | None = None,
    channel: int | None = None,
    model: PathLike | Model | None = None,
) -> list[Take]:
    """The takes of any files, folders and corpora, each named by its path under the folder that holds it.

    A folder is a corpus if it holds `corpus.toml`, or by `recipe`. In any other, each motion file is a
    take, and so is each recording that has none; the first subfolder is the speaker. `textgrid` is
    one take's labels, or a folder of them.
    """
    sources = [inputs] if isinstance(inputs, str | os.PathLike | Tracks | Take | Corpus) else list(inputs)
    opened = partial(
        open_take, textgrid=textgrid, tier=tier, palate=palate, layout=layout, channel=channel, model=model
    )
    takes: list[Take] = []
    paths: list[Path] = []
    for source in sources:
        if isinstance(source, Tracks | Take):
            takes.append(opened(source))
        elif isinstance(source, Corpus) or _is_corpus(Path(source), recipe):
            corpus = source if isinstance(source, Corpus) else open_corpus(source, recipe=recipe)
            takes += [_named_by_file(opened(take), corpus) for take in corpus]
        else:
            refuse_half_prepared(Path(source))
            paths.append(Path(source))
    for file in _take_files(paths, layout or Layout()) if paths else ():
        speaker = file.relative.parts[0] if len(file.relative.parts) > 1 else ""
        takes.append(replace(opened(file), name=file.relative.as_posix(), speaker=speaker))
    if len(takes) > 1 and textgrid and not Path(textgrid).is_dir():
        raise TonguetraceError(f"{textgrid}: labels one take, and there are {len(takes)}; give a folder")
    return takes


def _is_corpus(path: Path, recipe: str | None) -> bool:
    return path.suffix.lower() == ".toml" or (
        path.is_dir() and bool(recipe or (path / DESCRIPTION_NAME).exists())
    )


def _named_by_file(take: Take, corpus: Corpus) -> Take:
    main = _main_file(take)
    return replace(take, name=stored_path(main, corpus.folder / DESCRIPTION_NAME)) if main else take


def _take_files(paths: list[Path], layout: Layout) -> list[FoundFile]:
    """Every file that is named, and one file for each take in the folders."""
    is_split = bool(layout.columns or layout.count)  # into sensors, whatever the columns are called
    suffixes = [*_MOTION_IN_FOLDERS, *MEDIA_SUFFIXES]
    found, named = find_files(paths, suffixes), set(paths)
    in_folders = _without_results([file for file in found if file.path not in named])
    in_folders = in_folders if is_split else _without_other_tables(in_folders)
    best: dict[Path, FoundFile] = {}
    for file in sorted(in_folders, key=lambda file: suffixes.index(file.path.suffix.lower())):
        best.setdefault(file.relative.with_suffix(""), file)
    chosen = set(best.values())
    if not (files := [file for file in found if file.path in named or file in chosen]):
        raise TonguetraceError(f"{paths[0]}: holds no motion files and no recordings")
    return files


def _without_results(files: list[FoundFile]) -> list[FoundFile]:
    """Less our own tables, and less the tracks that would count one of these recordings a second time."""
    recordings = {located(file) for file in files if file.path.suffix.lower() in MEDIA_SUFFIXES}

    def is_result(path: Path) -> bool:
        if path.suffix.lower() in MEDIA_SUFFIXES or not has_record(path):
            return False
        if (description := saved_description(path)) is None:
            return path.suffix.lower() in TABLE_SUFFIXES
        source = located(origin_in(description, path).source or path)
        return source in recordings and source.with_suffix("") != located(path).with_suffix("")

    return [file for file in files if not is_result(file.path)]


def _without_other_tables(files: list[FoundFile]) -> list[FoundFile]:
    """Less the tables of pitch, words, speakers and the like. One with no take of its name is told."""
    others = {file for file in files if is_table_without_sensors(file.path)}
    takes = [file for file in files if file not in others]
    stems = {file.relative.with_suffix("") for file in takes}
    if lone := sorted(str(file) for file in others if file.relative.with_suffix("") not in stems):
        more = f" and {len(lone) - 1} more" if lone[1:] else ""
        notices.warning(f"{lone[0]}{more}: passed over, since no columns are named like NAME_x and NAME_z")
    return takes
