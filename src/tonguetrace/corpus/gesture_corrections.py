"""Landmarks that were corrected by eye: a table of gestures whose `corrected` column marks them."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np

from tonguetrace.corpus.gesture_table import Gesture
from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.io.paths import PathLike
from tonguetrace.io.text import read_text
from tonguetrace.motion.gestures import LANDMARKS, Landmarks

_COLUMNS = ("file", "channel", "start", "end", "corrected", *LANDMARKS)
_SAME_TIME = 0.0006  # seconds, so that a spreadsheet may round to milliseconds


@dataclass(frozen=True)
class Corrected:
    """One marked row. A gesture that was deleted has no landmarks."""

    where: str  # its file and line, for messages
    file: PurePosixPath
    channel: str
    start: float
    end: float
    landmarks: Landmarks

    def is_for_file(self, name: str) -> bool:
        """A page knows its take's name, but not the folders above it that a corpus's table shows."""
        pairs = zip(reversed(self.file.parts), reversed(PurePosixPath(name).parts), strict=False)
        return all(ours == theirs for ours, theirs in pairs)

    def is_for(self, gesture: Gesture) -> bool:
        same_time = max(abs(self.start - gesture.start), abs(self.end - gesture.end)) < _SAME_TIME
        return same_time and self.channel == gesture.channel and self.is_for_file(gesture.file)


def read_corrections(paths: Iterable[PathLike]) -> list[Corrected]:
    corrections = []
    for path in paths:
        if not (marked := list(_marked_rows(Path(path)))):
            notices.warning(f"{path}: no row has moved or deleted under corrected, so nothing is changed")
        corrections += marked
    return corrections


def require_placed(corrections: Sequence[Corrected], gestures: Iterable[Gesture]) -> None:
    """No correction may be lost without a word, or land on two takes."""
    by_name = defaultdict(list)
    for gesture in gestures:
        by_name[PurePosixPath(gesture.file).name].append(gesture)
    for corrected in corrections:
        of_file = [gesture for gesture in by_name[corrected.file.name] if corrected.is_for_file(gesture.file)]
        files = sorted({gesture.file for gesture in of_file if corrected.is_for(gesture)})
        if len(files) > 1:
            raise TonguetraceError(
                f"{corrected.where}: fits {' and '.join(files[:2])}; write which under file"
            )
        if of_file and not files:
            raise TonguetraceError(
                f"{corrected.where}: {corrected.file} has no row for {corrected.channel} at "
                f"{corrected.start:g} s; use the labels and options that it was made with"
            )
    if others := sorted({str(c.file) for c in corrections if not by_name[c.file.name]}):
        notices.warning(f"the corrections of {', '.join(others[:5])} are for none of these takes")


def _marked_rows(path: Path) -> Iterator[Corrected]:
    for line, row in _rows(path):
        where, mark = f"{path}: line {line}", row["corrected"].lower()
        if not mark:
            continue
        if mark not in ("moved", "deleted"):
            raise TonguetraceError(f"{where}: corrected is moved, deleted or empty, not {mark!r}")
        start, end, *times = (_seconds(row[name], where) for name in ("start", "end", *LANDMARKS))
        known = [time for time in times if not np.isnan(time)]
        if mark == "moved" and known != sorted(known):
            raise TonguetraceError(f"{where}: the landmarks are not in their order: {', '.join(LANDMARKS)}")
        # A name that a spreadsheet would run as a formula was written behind an apostrophe.
        file = PurePosixPath(row["file"].removeprefix("'"))
        landmarks = Landmarks(*times) if mark == "moved" else Landmarks()
        yield Corrected(where, file, row["channel"], start, end, landmarks)


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """The rows under the header, with whichever delimiter a spreadsheet has saved it."""
    text = read_text(path)
    for delimiter in ",;\t":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter)
        rows = ([cell.strip() for cell in row] for row in reader)
        try:
            headers = ([cell.lower() for cell in row] for row in rows)
            if header := next((row for row in headers if set(_COLUMNS) <= set(row)), None):
                for row in rows:
                    yield reader.line_num, dict.fromkeys(_COLUMNS, "") | dict(zip(header, row, strict=False))
                return
        except csv.Error as error:
            raise TonguetraceError(f"{path}: is not a table: {error}") from error
    raise TonguetraceError(f"{path}: is not a table of gestures, with the columns {', '.join(_COLUMNS)}")


def _seconds(cell: str, where: str) -> float:
    try:
        return np.nan if cell in ("", "NA") else float(cell.replace(",", "."))
    except ValueError:
        raise TonguetraceError(f"{where}: {cell!r} is not a time in seconds") from None
