"""The folder that `prepare` writes: made with one setting throughout, or without its description.

Every output is claimed before any is touched. When the first new take is ready, the description and
all results that would not fit go; the new description is written last. So a run that is killed leaves
no corpus, and one in which every take fails leaves the old one.
"""

import hashlib
import json
import posixpath
from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from tonguetrace.corpus.description import DESCRIPTION_NAME, PREPARE_COMMAND, PREPARED_MARK, Corpus
from tonguetrace.corpus.description_file import Document, write_description
from tonguetrace.corpus.settings import PrepareSettings, Settings
from tonguetrace.corpus.take import System, Take
from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.io.descriptions import saved_description
from tonguetrace.io.folders import visible_files
from tonguetrace.io.paths import stored_path
from tonguetrace.io.readers.matlab import mview_entries
from tonguetrace.io.records import has_record, unchanged_record
from tonguetrace.io.table import write_rows
from tonguetrace.io.take_saving import clock_losses, holds_a_take, save_take
from tonguetrace.io.writing import Output, claim, remove_leftovers, remove_result
from tonguetrace.motion.derived import own_names
from tonguetrace.motion.sensors import renamed
from tonguetrace.tracks import Tracks

Format = Literal["csv", "mat", "ssff"]
Streams = dict[System, Tracks]
_REMARK = f"{PREPARED_MARK}. Once it is edited, a rerun needs --force."


class PreparedFolder:
    def __init__(
        self,
        corpus: Corpus,
        folder: Path,
        steps: Mapping[str, PrepareSettings],
        palates: Mapping[str, np.ndarray],
        format: Format,
        *,
        force: bool,
    ) -> None:
        """`steps` and `palates`, which are in the new frame, are by speaker."""
        if format not in get_args(Format):
            raise TonguetraceError(f"the format is one of {', '.join(get_args(Format))}, not {format!r}")
        if folder.is_file():
            raise TonguetraceError(f"{folder}: is a file, and prepare writes a folder")
        self._corpus, self._folder, self._format, self._force = corpus, folder, format, force
        self._steps, self._palates = steps, palates
        self._description = self._claim(folder / DESCRIPTION_NAME, corpus.source)
        self._outputs = {
            (take.name, role): replace(self._claim(path, take.files[role]), settings=self._digest(take))
            for take in corpus.takes
            for role, path in self._paths(take).items()
        }
        self._palate_outputs = {name: self._claim(self._palate_path(name), corpus.source) for name in palates}
        self._kept, self._outdated = self._sort_earlier_results()
        self._is_started = False
        self._losses_told: set[str] = set()

    def write_take(self, take: Take, streams: Streams) -> None:
        motion, output = streams["motion"], self._outputs[take.name, "motion"]
        sound = take.sound().read() if holds_a_take(output) and take.has_sound else None
        tiers = take.tiers if holds_a_take(output) else None
        self._start()
        for loss in sorted(set(clock_losses(motion, output.path.suffix)) - self._losses_told):
            notices.warning(f"{take.name}, and any take like it: a .{self._format} {loss}")
            self._losses_told.add(loss)
        # The motion comes last, since it is what makes a take count as prepared.
        if "face" in streams:
            streams["face"].save(self._outputs[take.name, "face"])
        if original := _mview_source(take) if holds_a_take(output) else None:
            motion = renamed(motion, own_names(take.as_recorded()))
            sound = None if take.files.get("sound") == original else sound  # it is carried over as it is
        save_take(
            motion,
            output,
            sound=sound,
            tiers=tiers,
            palate=self._palates.get(take.speaker),
            original=original,
        )

    def finish(self) -> Path:
        for speaker, output in self._palate_outputs.items():
            write_rows(output, [{"x (mm)": x, "z (mm)": z} for x, z in self._palates[speaker]])
        write_description(self._description, self._document(), {"": _REMARK})
        return self._description.path

    def _claim(self, path: Path, source: Path) -> Output:
        # Only a file that exists can be an input, and a corpus has too many to compare each with all.
        inputs = [source, *([path] if path.exists() and path.resolve() in self._inputs else [])]
        return claim(path, inputs=inputs, force=self._force, command=PREPARE_COMMAND, in_folder=True)

    @cached_property
    def _inputs(self) -> set[Path]:
        return {path.resolve() for path in self._corpus.files}

    def _paths(self, take: Take) -> dict[System, Path]:
        roles = [role for role in get_args(System) if role in take.files]
        return {role: self._folder / role / f"{take.name}.{self._format}" for role in roles}

    def _palate_path(self, speaker: str) -> Path:
        return self._folder / "palate" / f"{speaker}.csv"

    def _digest(self, take: Take) -> str:
        """Of all that the user states and a take's result depends on."""
        motion, face, steps = take.settings.motion, take.settings.face, self._steps[take.speaker]
        # Through JSON and back, so that 20 and 20.0 are one setting.
        plain = json.loads(json.dumps([asdict(motion), asdict(face), asdict(steps)]), parse_int=float)
        return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()[:16]

    def _sort_earlier_results(self) -> tuple[set[str], list[Path]]:
        """The takes that were not chosen and whose results still fit; and the files that must go."""
        planned = {output.path for output in self._outputs.values()}
        of_take = {path: take for take in self._corpus.all_takes for path in self._paths(take).values()}
        chosen = {take.name for take in self._corpus.takes}
        others = {take.name for take in self._corpus.all_takes} - chosen
        kept, outdated = set(), []
        for role in get_args(System):
            for path in visible_files(self._folder / role):
                if path in planned or not self._could_pass(path):
                    continue
                name = path.relative_to(self._folder / role).with_suffix("").as_posix()
                record, take = unchanged_record(path), of_take.get(path)
                if record and take and record.settings == self._digest(take):
                    kept.add(take.name)
                else:
                    self._require_removable(path, is_unchosen=name in others)
                    outdated.append(path)
        return kept, outdated

    def _could_pass(self, path: Path) -> bool:
        """Whether the new description would find a file, or it is a result in another format."""
        suffix = path.suffix.lower().removeprefix(".")
        return suffix == self._format or (suffix in get_args(Format) and has_record(path))

    def _require_removable(self, path: Path, *, is_unchosen: bool) -> None:
        record = unchanged_record(path)
        is_ours = record.command in (PREPARE_COMMAND, "") if record else has_record(path)
        if not is_ours or path.resolve() in self._inputs:
            raise TonguetraceError(f"{path}: would pass for a prepared take; move it, or choose a new folder")
        if record is None and not self._force:
            raise TonguetraceError(f"{path}: was changed after tonguetrace wrote it; move it, or add --force")
        if is_unchosen and not self._force:
            raise TonguetraceError(
                f"{path}: was prepared with other settings; prepare all the takes, choose a new folder, "
                "or remove such takes with --force"
            )

    def _start(self) -> None:
        if self._is_started:
            return
        replaced = [
            output.path
            for output in (self._description, *self._outputs.values(), *self._palate_outputs.values())
        ]
        try:
            for path in (*replaced, *self._outdated):
                remove_result(path)
        except OSError as error:
            raise TonguetraceError(f"{error.filename}: cannot be removed: {error.strerror}") from error
        remove_leftovers([*replaced, *self._outdated])
        self._is_started = True

    def _document(self) -> Document:
        """The motion is new and needs no layout. Sound, labels and video stay where they are."""
        old, corpus = self._corpus.description, self._corpus
        way_back = stored_path(corpus.folder, self._description)
        name = "{speaker}/{take}" if "{speaker}" in old.patterns("motion")[0] else "{take}"
        files = {
            role: f"{role}/{name}.{self._format}"
            if role in get_args(System)
            else [posixpath.join(way_back, pattern) for pattern in old.patterns(role)]
            for role in old.files
            if role != "palate"
        }
        present = {take.name for take in corpus.takes} | self._kept
        unchosen = [
            take.name for take in corpus.all_takes if "motion" in take.files and take.name not in present
        ]
        speakers = {
            speaker: self._tables(old.settings_of(speaker), old) | self._palate_table(speaker)
            for speaker in dict.fromkeys(take.speaker for take in corpus.all_takes if take.name in present)
        }
        document = self._tables(old, Settings()) | {"names": old.names, "exclude": [*old.exclude, *unchosen]}
        document |= {"files": files, "speakers": {name: own for name, own in speakers.items() if own}}
        return {key: value for key, value in document.items() if value}

    def _palate_table(self, speaker: str) -> Document:
        path = self._palate_path(speaker)
        has_one = speaker in self._palates or (speaker not in self._corpus.speakers and path.exists())
        return {"motion": {"palate": path.relative_to(self._folder).as_posix()}} if has_one else {}

    @staticmethod
    def _tables(settings: Settings, usual: Settings) -> Document:
        """What still holds after preparation, where it differs from `usual`."""
        own, shared = asdict(settings), asdict(usual)
        tables: Document = {"language": own["language"]} if own["language"] != shared["language"] else {}
        for name in ("sound", "labels", "video"):
            if differences := {key: v for key, v in own[name].items() if v != shared[name][key]}:
                tables[name] = differences
        return tables


def _mview_source(take: Take) -> Path | None:
    """The laboratory's own MVIEW file, all of whose other fields go into the new one."""
    path = take.files["motion"]
    return path if holds_a_take(path) and mview_entries(path) and not saved_description(path) else None
