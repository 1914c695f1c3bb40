"""Labels with a line for each interval: those of HTK, ESPS, TIMIT, GRID and Audacity."""

import re
from pathlib import Path

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.labels.tiers import Interval, Tiers, labelled_tiers
from tonguetrace.io.text import read_text

# For each suffix, its tier, and how many of its whole-numbered ticks make a second.
LINE_FORMATS = {
    ".lab": ("phones", 10_000_000),
    ".phn": ("phones", 16_000),
    ".wrd": ("words", 16_000),
    ".align": ("words", 25_000),
}
# A `.lab` may be in whole seconds. This many would be nearly three hours, and in HTK's ticks are 1 ms.
_FEWEST_HTK_TICKS = 10_000
_NUMBER = r"-?(?:\d+[.,]?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_TIMED_LINE = re.compile(rf"({_NUMBER})\s+({_NUMBER})(?:\s+(.*))?")
_HTK_SCORED = re.compile(rf"(\S+)\s+{_NUMBER}(?:\s+(\S+).*)?")
_HTK_PLAIN = re.compile(r"(\S+)(?:\s+(\S+))?")


def read_lines(path: Path) -> Tiers:
    tier, ticks = LINE_FORMATS[path.suffix.lower()]
    intervals = _timed_lines(path)
    is_lab = path.suffix.lower() == ".lab"
    in_ticks = all(start.is_integer() and end.is_integer() for start, end, _ in intervals)
    if is_lab and max(interval.end for interval in intervals) < _FEWEST_HTK_TICKS:
        in_ticks = False
    if in_ticks:
        intervals = [Interval(start / ticks, end / ticks, label) for start, end, label in intervals]
    if is_lab and (fields := _htk_fields(intervals, in_ticks)):
        return _htk_levels(intervals, fields)
    return labelled_tiers([(tier, intervals)])


def read_audacity(path: Path) -> Tiers:
    return labelled_tiers([("labels", _timed_lines(path))])


def has_times(text: str) -> bool:
    return any(_TIMED_LINE.fullmatch(line.strip()) for line in text.split("\n"))


def _timed_lines(path: Path) -> list[Interval]:
    """Lines of `start end label`; or, after a line `#`, ESPS's `end colour label`."""
    text = read_text(path)
    if not has_times(text):
        raise TonguetraceError(f"{path}: has no times, so it is a transcript and not labels")
    lines = [line.strip() for line in text.split("\n")]
    ends_only = "#" in lines
    first = lines.index("#") + 1 if ends_only else 0
    intervals: list[Interval] = []
    for number, line in enumerate(lines[first:], first + 1):
        if not line or line.startswith("#"):
            continue
        if not (found := _TIMED_LINE.fullmatch(line)):
            raise TonguetraceError(f"{path}: line {number} is not two times and a label")
        start, end = (float(time.replace(",", ".")) for time in found.group(1, 2))
        if ends_only:
            start, end = intervals[-1].end if intervals else 0.0, start
        if end < start:
            raise TonguetraceError(f"{path}: line {number} ends before it starts")
        intervals.append(Interval(start, end, found[3] or ""))
    return intervals


def _htk_fields(intervals: list[Interval], in_ticks: bool) -> list[re.Match[str]] | None:
    """Each line's phone and word, if the lines are HTK's `phone [score] [word]`, not labels with spaces."""
    scored = [found for interval in intervals if (found := _HTK_SCORED.fullmatch(interval.label))]
    if len(scored) == len(intervals) and (in_ticks or any(" -" in found[0] for found in scored)):
        return scored
    plain = [found for interval in intervals if (found := _HTK_PLAIN.fullmatch(interval.label))]
    # HTK names a word at its first phone only.
    if in_ticks and len(plain) == len(intervals) and plain[0][2] and not all(found[2] for found in plain):
        return plain
    return None


def _htk_levels(intervals: list[Interval], fields: list[re.Match[str]]) -> Tiers:
    phones, words = [], list[Interval]()
    for (start, end, _), found in zip(intervals, fields, strict=True):
        phone, word = found.groups()
        phones.append(Interval(start, end, phone))
        if word:
            words.append(Interval(start, end, word))
        elif words:
            words[-1] = words[-1]._replace(end=end)
    return {"phones": phones, "words": words} if words else {"phones": phones}
