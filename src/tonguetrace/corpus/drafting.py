"""A first description of a folder, for its owner to finish."""

import os
import re
import tomllib
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tonguetrace.corpus.description import RECIPES, Corpus, open_corpus, recipe_names, without_prepared
from tonguetrace.corpus.description_file import write_description
from tonguetrace.corpus.motion_draft import MotionDraft, draft_motion, spread_over
from tonguetrace.errors import TonguetraceError
from tonguetrace.io.folders import holds_saved_tracks, visible_files
from tonguetrace.io.labels import is_transcript
from tonguetrace.io.own_parts import own_parts
from tonguetrace.io.paths import PathLike, stored_path
from tonguetrace.io.readers.registry import MOTION_SUFFIXES
from tonguetrace.io.records import last_record
from tonguetrace.io.suffixes import AUDIO_SUFFIXES, LABEL_SUFFIXES, VIDEO_SUFFIXES
from tonguetrace.io.writing import claim
from tonguetrace.motion.plausibility import anatomy_fault

_SUFFIXES = {
    "motion": MOTION_SUFFIXES,
    "sound": AUDIO_SUFFIXES,
    "labels": [suffix.lower() for suffix in LABEL_SUFFIXES],
    "video": VIDEO_SUFFIXES,
}
# Text beside other files of the same name is an export, a prompt or a log, so it counts for less.
_WEIGHTS = {".csv": 0.4, ".txt": 0.3}
_TOP = """names finds speaker and text in a take's name. Without it the speaker is the subfolder,
and each take is a text of its own. For example:
names = '(?P<speaker>[A-Z]+)_(?P<text>\\d+)'"""


@dataclass(frozen=True)
class Draft:
    """A description that `describe` wrote."""

    path: Path
    corpus: Corpus
    recipe: str | None = None  # that the folder fits, and that the description copies
    sensors: tuple[str, ...] = ()  # as written, in the files' order; none if the files' own names do
    axes: str | None = None  # as written
    remarks: tuple[str, ...] = ()  # what was found or proposed
    to_do: tuple[str, ...] = ()  # what is left for the user to state


def describe(folder: PathLike, path: PathLike | None = None, *, force: bool = False) -> Draft:
    """Draft a description of a folder of takes, in `path` or else in the folder's `corpus.toml`.

    A folder that fits a recipe gets a copy of it. Otherwise, sensors without names get them, and the
    files their axes, from where the sensors lie and how they move, if that is clear.

    >>> draft = describe("lab", "lab/mine.toml")
    >>> len(draft.corpus.takes), draft.to_do
    (16, ())
    """
    folder = Path(folder)
    if not folder.is_dir():
        raise TonguetraceError(f"{folder}: no such folder")
    output = claim(path or folder / "corpus.toml", suffixes=[".toml"], force=force, command="describe")
    top = {"folder": stored_path(folder, output)}
    files = _files_by_role(folder)
    motion = draft_motion(files["motion"], files.get("sound", [])) if "motion" in files else MotionDraft()
    if recipe := next((name for name in recipe_names() if _fits(folder, name, motion)), None):
        document = tomllib.loads((RECIPES / f"{recipe}.toml").read_text("utf-8"))
        write_description(output, top | document, {"": f"A copy of the recipe {recipe}."})
        stated = document.get("motion", {})
        remark = f"the folder fits the recipe {recipe}, which this copies; --recipe {recipe} does the same"
        sensors = tuple(stated.get("sensors", ()))
        return Draft(output.path, open_corpus(output), recipe, sensors, stated.get("axes"), (remark,))
    document = top | {"files": _patterns(folder, files), "motion": motion.settings}
    write_description(output, document, {"": _TOP, "motion": "\n".join(motion.comments)})
    return Draft(
        output.path,
        open_corpus(output),
        sensors=tuple(motion.settings.get("sensors", ())),
        axes=motion.settings.get("axes"),
        remarks=motion.remarks,
        to_do=motion.to_do,
    )


def _files_by_role(folder: Path) -> dict[str, list[Path]]:
    """For each role that the folder has, the files of its commonest kind."""
    everything, files = without_prepared(visible_files(folder), folder), {}
    for role, suffixes in _SUFFIXES.items():
        found = [file for file in everything if file.suffix.lower() in suffixes]
        if role == "sound":
            found = [file for file in found if not holds_saved_tracks(file)]
        if role == "motion":
            found = [file for file in found if not _is_result(file)]
        if found:
            counts = Counter(file.suffix.lower() for file in found)
            suffix = max(counts, key=lambda suffix: counts[suffix] * _WEIGHTS.get(suffix, 1))
            files[role] = [file for file in found if file.suffix.lower() == suffix]
    if not files.keys() & {"motion", "video"}:
        raise TonguetraceError(f"{folder}: holds no motion files and no video")
    if "labels" in files and is_transcript(files["labels"][0]):
        files["transcript"] = files.pop("labels")
    return files


def _is_result(path: Path) -> bool:
    """Whether it is one of our estimates, acoustics or tables. What `convert` wrote is motion."""
    record = last_record(path)
    return record is not None and record.command not in ("", "convert")


def _patterns(folder: Path, files: dict[str, list[Path]]) -> dict[str, str]:
    patterns = {role: _pattern(folder, found) for role, found in files.items()}
    if "video" in files:
        patterns.setdefault("sound", patterns["video"])
    if "motion" in files:
        with suppress(TonguetraceError):  # the draft of [motion] tells of a file that cannot be read
            patterns = dict.fromkeys(own_parts(files["motion"][0]), patterns["motion"]) | patterns
    return patterns


def _pattern(folder: Path, files: list[Path]) -> str:
    """Files of a kind lie side by side with the others, or in a folder of their own such as `pos`."""
    parents = {file.parent.relative_to(folder).parts for file in files}
    name = "{take}" + _shared_ending(files)
    if len(parents) == 1:
        return "/".join([*parents.pop(), name])
    common = Path(os.path.commonpath([Path(*parts) for parts in parents]))
    below = [parts[len(common.parts) :] for parts in parents]
    depths, innermost = {len(parts) for parts in below}, {parts[-1:] for parts in below}
    if len(depths) == len(innermost) == 1:
        # As in A/pos or A/day1/pos. The sessions cannot be in a take's name, so the stems must differ.
        sessions = ["*"] * (len(below[0]) - 2)
        takes = {(file.relative_to(folder / common).parts[0], file.stem) for file in files}
        if len(takes) == len(files):
            return Path(common, "{speaker}", *sessions, below[0][-1], name).as_posix()
    return Path(common, name).as_posix()


def _shared_ending(files: list[Path]) -> str:
    """The suffix, with a word before it that all share, as in `.tongue.csv` or DeepLabCut's `DLC_…`."""
    endings = {found and found[0] for found in (re.search(r"(\.[a-z]+|DLC_.*)$", f.stem) for f in files)}
    shared = endings.pop() if len(endings) == 1 and len(files) > 1 else None
    return (shared or "") + files[0].suffix


def _fits(folder: Path, recipe: str, draft: MotionDraft) -> bool:
    """Whether the takes are named as the recipe expects, and their sensors then lie as it says."""
    try:
        corpus = open_corpus(folder, recipe=recipe)
        takes = [take for take in corpus.takes if take.has_motion]
        named = [take for take in takes if re.search(corpus.description.names, take.name)]
        if not corpus.description.names or len(named) <= len(takes) / 2:
            return False
        motions = [take.motion() for take in spread_over(named, 3)]
    except TonguetraceError:
        return False
    usable = [motion for motion in motions if "tongue_tip_z" in motion and not anatomy_fault(motion)]
    return len(usable) > len(motions) / 2 and draft.agrees_with(corpus.description.motion.sensors)
