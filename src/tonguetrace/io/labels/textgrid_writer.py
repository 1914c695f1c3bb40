"""Tiers as a TextGrid in Praat's long form."""

import math
from collections.abc import Iterator

from tonguetrace.errors import notices
from tonguetrace.io.labels.tiers import Interval, Tiers
from tonguetrace.io.paths import PathLike
from tonguetrace.io.writing import replacing

# Of two entries that start together Praat drops one, so they are kept this many seconds apart.
_LEAST_STEP = 1e-9
_ROUNDING = 1e-3  # an overlap under this comes from times that were kept in ms


def write_textgrid(path: PathLike, tiers: Tiers, duration: float) -> None:
    """Write UTF-8. A tier of points becomes a point tier, and an empty tier an interval tier."""
    laid_out = {name: _without_overlaps(entries, name, path) for name, entries in tiers.items()}
    filled = [entries for entries in laid_out.values() if entries]
    start = min([0.0, *(entries[0].start for entries in filled)])
    end = max([float(duration), *(entries[-1].end for entries in filled)])
    with replacing(path) as partial, open(partial, "w", encoding="utf-8", newline="\n") as file:
        file.write('File type = "ooTextFile"\nObject class = "TextGrid"\n\n')
        file.write(f"xmin = {_time(start)} \nxmax = {_time(end)} \n")
        file.write(f"tiers? <exists> \nsize = {len(tiers)} \nitem []: \n")
        for number, (name, entries) in enumerate(laid_out.items(), 1):
            has_points = _are_points(entries)
            file.write(
                f"    item [{number}]:\n"
                f'        class = "{"TextTier" if has_points else "IntervalTier"}" \n'
                f"        name = {_quoted(name)} \n"
                f"        xmin = {_time(start)} \n"
                f"        xmax = {_time(end)} \n"
            )
            file.writelines(_points(entries) if has_points else _intervals(_with_pauses(entries, start, end)))


def _are_points(entries: list[Interval]) -> bool:
    return bool(entries) and all(start == end for start, end, _ in entries)


def _without_overlaps(entries: list[Interval], tier: str, path: PathLike) -> list[Interval]:
    """A tier can hold one label at a time, so an entry starts no sooner than the one before ends."""
    are_points = _are_points(entries)
    laid_out, free_from, overlaps = [], -math.inf, 0
    for start, end, label in sorted(entries, key=lambda entry: entry[:2]):
        overlaps += start < free_from - _ROUNDING
        start = free_from if start < free_from + _LEAST_STEP / 2 else float(start)
        free_from = max(float(end), start + _LEAST_STEP)
        laid_out.append(Interval(start, start if are_points else free_from, label))
    if overlaps:
        notices.warning(f"{path}: {overlaps} intervals of {tier} overlap the one before, and now start later")
    return laid_out


def _with_pauses(intervals: list[Interval], start: float, end: float) -> list[Interval]:
    whole, covered = [], start
    for interval in intervals:
        if interval.start > covered:
            whole.append(Interval(covered, interval.start, ""))
        whole.append(interval)
        covered = interval.end
    if end > covered or not whole:
        whole.append(Interval(covered, end, ""))
    return whole


def _intervals(intervals: list[Interval]) -> Iterator[str]:
    yield f"        intervals: size = {len(intervals)} \n"
    for number, (start, end, label) in enumerate(intervals, 1):
        yield (
            f"        intervals [{number}]:\n"
            f"            xmin = {_time(start)} \n"
            f"            xmax = {_time(end)} \n"
            f"            text = {_quoted(label)} \n"
        )


def _points(points: list[Interval]) -> Iterator[str]:
    yield f"        points: size = {len(points)} \n"
    for number, (time, _, label) in enumerate(points, 1):
        yield (
            f"        points [{number}]:\n"
            f"            number = {_time(time)} \n"
            f"            mark = {_quoted(label)} \n"
        )


def _time(seconds: float) -> str:
    """Exact, and with no exponent, which some other programs' readers drop."""
    text = repr(seconds)
    return f"{seconds:.21f}".rstrip("0") + "0" if "e" in text else text.removesuffix(".0")


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
