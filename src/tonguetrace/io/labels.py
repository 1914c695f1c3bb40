"""Labelled intervals: from TextGrids, `.lab` files, GRID's `.align` and MVIEW; to TextGrids."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.atomic import PathLike, replacing
from tonguetrace.io.guard import reading

LABEL_SUFFIXES = (".textgrid", ".lab", ".phn", ".align")
# Files that count time in whole ticks: HTK's 100 ns, TIMIT's samples, GRID's frames × 1000.
_TICKS_A_SECOND = {".lab": 1e7, ".phn": 16000, ".align": 25000}


class Interval(NamedTuple):
    """In seconds. A point has `start == end`."""

    start: float
    end: float
    label: str


Tiers = dict[str, list[Interval]]


def read_labels(path: PathLike) -> Tiers:
    """The labelled intervals of each tier. Unlabelled stretches are left out."""
    path = Path(path)
    if path.suffix.lower() == ".mat":
        with reading(path, "an MVIEW file"):
            return _read_mview(path)
    if path.suffix.lower() in _TICKS_A_SECOND:
        with reading(path, "a label file"):
            return {"words" if path.suffix.lower() == ".align" else "phones": _read_lab(path)}
    return _read_textgrid(path)


def choose_tier(tiers: Tiers, name: str | None, source: PathLike) -> list[Interval]:
    """The named tier; without a name, the one of phones, or else the one with most intervals."""
    if name is None and tiers:
        name = max(tiers, key=lambda t: (bool(re.search("phon|segm", t, re.I)), len(tiers[t])))
    if name not in tiers:
        raise TonguetraceError(f"{source}: no tier {name!r}; there are: {', '.join(tiers)}")
    return tiers[name]


def labels_at(intervals: list[Interval], time: np.ndarray) -> np.ndarray:
    """The label at each time, and "" where there is none."""
    labels = np.full(len(time), "", dtype=object)
    for start, end, label in intervals:
        labels[np.searchsorted(time, start) : np.searchsorted(time, end)] = label
    return labels


def write_textgrid(path: PathLike, tiers: Tiers, duration: float) -> None:
    """Write Praat's long form in UTF-8. A tier of points becomes a point tier."""
    from praatio import textgrid

    end = max([duration, *(entry.end for entries in tiers.values() for entry in entries)])
    grid = textgrid.Textgrid(0, end)
    for name, entries in tiers.items():
        if entries and all(entry.start == entry.end for entry in entries):
            points = [(float(entry.start), entry.label) for entry in entries]
            grid.addTier(textgrid.PointTier(name, points, 0, end))  # type: ignore[arg-type]
        else:
            grid.addTier(textgrid.IntervalTier(name, entries, 0, end))  # type: ignore[arg-type]
    with replacing(path) as partial:
        grid.save(str(partial), "long_textgrid", includeBlankSpaces=True)


def _read_textgrid(path: Path) -> Tiers:
    from praatio import textgrid
    from praatio.utilities.errors import PraatioException

    with reading(path, "a TextGrid in UTF-8 or UTF-16", PraatioException):
        grid = textgrid.openTextgrid(str(path), False, "silence", duplicateNamesMode="rename")
    tiers = {
        tier.name: [Interval(entry[0], entry[-2], entry[-1]) for entry in tier.entries] for tier in grid.tiers
    }
    if not tiers:
        raise TonguetraceError(f"{path}: holds no tiers")
    return tiers


def _read_lab(path: Path) -> list[Interval]:
    """Lines of `start end label`; or, after a line `#`, ESPS's `end colour label`."""
    lines = [line.strip() for line in path.read_text("utf-8-sig").splitlines()]
    ends_only = "#" in lines
    first = lines.index("#") + 1 if ends_only else 0
    intervals: list[Interval] = []
    for number, line in enumerate(lines[first:], first + 1):
        if not line or line.startswith("#"):
            continue
        found = re.fullmatch(r"(\d[\d.,e+-]*)\s+(-?\d[\d.,e+-]*)(?:\s+(.*))?", line, re.I)
        if not found:
            raise TonguetraceError(f"{path}: line {number} is not two times and a label")
        start, end = (float(text.replace(",", ".")) for text in found.groups()[:2])
        if ends_only:
            start, end = intervals[-1].end if intervals else 0.0, start
        if end < start:
            raise TonguetraceError(f"{path}: line {number} ends before it starts")
        intervals.append(Interval(start, end, found[3] or ""))
    in_ticks = all(i.end.is_integer() for i in intervals) and intervals[-1].end >= 10_000
    ticks = _TICKS_A_SECOND[path.suffix.lower()] if in_ticks else 1
    return [Interval(start / ticks, end / ticks, label) for start, end, label in intervals if label]


def _read_mview(path: Path) -> Tiers:
    from tonguetrace.io.readers.matlab import mview_entries

    tiers: Tiers = {}
    for entry in mview_entries(path):
        for field in ("WORDS", "PHONES", "LABELS"):
            items = entry.get(field, [])
            for item in [items] if isinstance(items, dict) else items:
                if "OFFS" in item:
                    interval = Interval(float(item["OFFS"][0]), float(item["OFFS"][1]), str(item["LABEL"]))
                else:
                    interval = Interval(item["OFFSET"] / 1000, item["OFFSET"] / 1000, str(item["NAME"]))
                tiers.setdefault(field.lower(), []).append(interval)
    return tiers
