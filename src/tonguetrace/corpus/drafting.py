"""A first description of a folder, for its owner to finish."""

import os
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from tonguetrace.corpus.description import write_description
from tonguetrace.errors import TonguetraceError
from tonguetrace.io.folders import visible_files
from tonguetrace.io.labels import read_labels
from tonguetrace.io.motion import MOTION_SUFFIXES, read_motion
from tonguetrace.io.readers.matlab import mview_entries
from tonguetrace.io.sound import MEDIA_SUFFIXES, VIDEO_SUFFIXES
from tonguetrace.io.suffixes import LABEL_SUFFIXES
from tonguetrace.motion.sensors import with_standard_names
from tonguetrace.tracks import coordinates

_SUFFIXES = {
    "motion": MOTION_SUFFIXES,
    "sound": MEDIA_SUFFIXES - VIDEO_SUFFIXES,
    "labels": frozenset(map(str.lower, LABEL_SUFFIXES)),
    "video": VIDEO_SUFFIXES,
}
_TOP = """names finds speaker and text in a take's name. Without it the speaker is the subfolder,
and each take is a text of its own. For example:
names = '(?P<speaker>[A-Z]+)_(?P<text>\\d+)'"""
_LAYOUT = """State only what the files do not:
rate = 250
units = "mm"              # or cm, m, um, mm/100
axes = "forward,left,up"  # the way in which each of the file's axes grows
lag = 0.0                 # seconds by which the motion leads the sound"""
_NAMES = """Name the sensors in the files' order; "" leaves one out. Models need tongue_tip,
tongue_body or tongue_dorsum, and also use jaw, upper_lip, lower_lip, left_lip_corner and
right_lip_corner. Other names, such as those of reference sensors, are yours to choose."""


def draft_description(folder: Path, path: Path) -> list[str]:
    """Write a description of `folder` to `path`, and return what is left for the user to state."""
    if path.exists():
        raise TonguetraceError(f"{path}: is there already, and may hold your edits; choose another name")
    files, patterns, examples = visible_files(folder), {}, {}
    for role, suffixes in _SUFFIXES.items():
        found = [file for file in files if file.suffix.lower() in suffixes]
        if found:
            # Text beside binary files of the same name is an export, a prompt or a log.
            counts = Counter(file.suffix.lower() for file in found)
            suffix = max(counts, key=lambda s: counts[s] * (0.4 if s in (".txt", ".csv") else 1))
            found = [file for file in found if file.suffix.lower() == suffix]
            patterns[role], examples[role] = _pattern(folder, found), found[0]
    if not patterns.keys() & {"motion", "video"}:
        raise TonguetraceError(f"{folder}: holds no motion files and no video")
    to_do, motion, remarks = [], dict[str, Any](), {"": _TOP, "motion": _LAYOUT}
    if "video" in patterns:
        patterns.setdefault("sound", patterns["video"])
    if example := examples.get("motion"):
        try:
            tracks = read_motion(example)
        except TonguetraceError as error:
            to_do.append(f"under [motion], state what this asks for: {error}")
            remarks["motion"] += (
                "\ncolumns = 3               # values for each sensor\n"
                + _NAMES
                + '\nsensors = ["tongue_tip"]'
            )
        else:
            if example.suffix.lower() == ".mat" and any(
                e["NAME"].upper() == "AUDIO" for e in mview_entries(example)
            ):
                patterns.setdefault("sound", patterns["motion"])
                if read_labels(example):
                    patterns.setdefault("labels", patterns["motion"])
            if not any(name.startswith("tongue_") for name in with_standard_names(tracks)):
                to_do.append("under [motion], give the sensors their names")
                means = {p: tracks.array(coordinates([p], "xyz")) for p in tracks.points}
                live = {
                    p: np.nanmean(v, axis=0) for p, v in means.items() if np.isfinite(v).any(axis=0).all()
                }
                motion["sensors"] = [p if np.isfinite(v).any() else "" for p, v in means.items()]
                remarks["motion"] = "\n".join(
                    [_NAMES, f"Mean x, y and z in {example.name}, in mm:"]
                    + [f"  {p}: {x:.0f}, {y:.0f}, {z:.0f}" for p, (x, y, z) in live.items()]
                    + [_LAYOUT]
                )
    relative = Path(os.path.relpath(folder, path.parent)).as_posix()
    write_description(path, {"folder": relative, "files": patterns, "motion": motion}, remarks)
    return to_do


def _pattern(folder: Path, files: list[Path]) -> str:
    """Files of a kind lie side by side with the others, or in a folder of their own such as `pos`."""
    parents = {file.parent.relative_to(folder).parts for file in files}
    name = "{take}" + files[0].suffix
    if len(parents) == 1:
        return "/".join([*parents.pop(), name])
    if all(len(parts) == 2 for parts in parents) and len({parts[1] for parts in parents}) == 1:
        return f"{{speaker}}/{parents.pop()[1]}/{name}"
    return Path(os.path.commonpath([Path(*parts) for parts in parents]), name).as_posix()
