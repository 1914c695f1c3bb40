"""Tables of numbers in text, as instruments, scripts and spreadsheets save them."""

import csv
import json
import re
from array import array
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.io.atomic import PathLike, replacing

_MISSING = {"", "na", "n/a", "#n/a", "null", "none", "-", "--", "--undefined--"}
_HEADER_LINES = 200
_NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")


@dataclass(frozen=True)
class Table:
    """`header` holds the rows above the numbers, empty ones left out."""

    path: Path
    header: list[list[str]]
    values: np.ndarray
    words: dict[int, tuple[int, str]]  # for a column that holds text: its first line and cell

    @property
    def names(self) -> list[str]:
        """The last header row that names the columns, without units in brackets; or none."""
        for row in reversed(self.header):
            names = [re.sub(r"\s*[\[(][^()\[\]]*[\])]$", "", cell) for cell in row]
            if len({name for name in names if name[:1].isalpha()} - {"s", "ms", "mm", "cm", "m"}) >= 2:
                return [*names, *[""] * self.values.shape[1]][: self.values.shape[1]]
        return []

    def columns(self, indices: Sequence[int] | np.ndarray) -> np.ndarray:
        """The values of columns that must be numbers."""
        for index in np.ravel(indices):
            if index >= self.values.shape[1]:
                raise TonguetraceError(f"{self.path}: has fewer columns than its header names")
            if index in self.words:
                line, cell = self.words[index]
                raise TonguetraceError(f"{self.path}: line {line}: {cell[:40]!r} is not a number")
        return self.values[:, indices]


def read_table(path: PathLike) -> Table:
    """Read a table with tabs, semicolons, commas or spaces between its cells."""
    path = Path(path)
    with open(path, encoding="utf-8-sig", errors="replace", newline="") as file:
        top = list(islice(file, _HEADER_LINES))
        if any("\0" in line for line in top):
            raise TonguetraceError(f"{path}: is not a table in UTF-8 text")
        delimiter = max(["\t", ";", ",", "|", None], key=lambda d: _numeric_rows(top, d))
        file.seek(0)
        try:
            return _parse(path, _rows(file, delimiter))
        except csv.Error as error:
            raise TonguetraceError(f"{path}: is not a table: {error}") from error


def _rows(lines: Iterable[str], delimiter: str | None) -> Iterable[list[str]]:
    if delimiter is None:
        return (line.split() for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _numeric_rows(lines: list[str], delimiter: str | None) -> int:
    return sum(map(_is_data, _rows((line[:20000] for line in lines), delimiter)))


def _is_data(row: list[str]) -> bool:
    cells = [cell.strip() for cell in row if cell.strip().lower() not in {*_MISSING, "nan"}]
    numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)
    return numbers >= 2 and numbers > 0.7 * len(cells)


def _parse(path: Path, rows: Iterable[list[str]]) -> Table:
    numbered = ((line, row) for line, row in enumerate(rows, 1) if "".join(row).strip())
    header, first = _header(path, numbered)
    width, words = max(len(first[1]), len(header[-1]) if header else 0), dict[int, tuple[int, str]]()
    numbers, lengths = array("d"), deque[int](maxlen=3)
    for line, row in chain([first], numbered):
        if _is_comment(row) or (header and row[0].strip() and row[:2] == header[-1][:2]):
            continue
        # Under a header, trailing empty cells may be left off. Without one, a short row is a puzzle.
        if "".join(row[width:]).strip() or (not header and lengths and lengths[-1] < width - 1):
            raise TonguetraceError(f"{path}: near line {line}, the rows do not all have {width} cells")
        lengths.append(len(row))
        row = [*row, *[""] * (width - len(row))][:width]
        try:
            numbers.extend([float(cell or "nan") for cell in row])
        except ValueError:
            for column, cell in enumerate(row):
                value = _number(cell)
                numbers.append(np.nan if value is None else value)
                if value is None:
                    words.setdefault(column, (line, cell))
    values = np.frombuffer(numbers).reshape(-1, width)
    if len(lengths) == 3 and lengths[2] < min(lengths[0], lengths[1], width - 1):
        notices.warning(f"{path}: is cut off; using the rows that are whole")
        values, words = values[:-1], {column: at for column, at in words.items() if at[0] != line}
    return Table(path, header, values, words)


def _header(
    path: Path, numbered: Iterator[tuple[int, list[str]]]
) -> tuple[list[list[str]], tuple[int, list[str]]]:
    """The rows above the numbers, and the first row of numbers with its line."""
    header: list[list[str]] = []
    for line, row in islice(numbered, _HEADER_LINES):
        # TRC's line of rates is numbers too, and belongs to the line above it.
        belongs_above = header and header[-1][0] == "DataRate"
        lone_time = header and len(row) == len(header[-1]) and _only_a_time(header[-1], row)
        if not belongs_above and not _is_comment(row) and (_is_data(row) or lone_time):
            return header, (line, row)
        header.append([" ".join(cell.split()).removeprefix("# ") for cell in row if cell != "#"])
    raise TonguetraceError(f"{path}: holds no table of numbers")


def _is_comment(row: list[str]) -> bool:
    return row[0] == "#" or row[0].startswith("# ")


def _only_a_time(header: list[str], row: list[str]) -> bool:
    """A first row of a time and little else: all its measures are missing, or words."""
    return "time" in "".join(header).lower() and any(_NUMBER.fullmatch(c.strip()) for c in row)


def _number(cell: str) -> float | None:
    cell = cell.strip()
    if cell.lower() in {*_MISSING, "nan"}:
        return np.nan
    if cell == "OK":  # NDI's word for a sound sample; its complaints stay NaN
        return 0.0
    return float(cell.replace(",", ".").replace("−", "-")) if _NUMBER.fullmatch(cell) else None


def as_text(label: str) -> str:
    """Keep a spreadsheet from running a label as a formula."""
    return f"'{label}" if len(label) > 1 and label.lstrip()[:1] in tuple("=+-@") else label


def write_rows(path: PathLike, rows: Sequence[dict[str, Any]]) -> None:
    """Write a tidy CSV of text and numbers. NaN is an empty cell."""

    def cell(value: Any) -> Any:
        if isinstance(value, float | np.floating):
            return "" if np.isnan(value) else f"{round(float(value), 6):.10g}"
        return as_text(value) if isinstance(value, str) else value

    names = list(dict.fromkeys(name for row in rows for name in row))
    with replacing(path) as partial, open(partial, "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(as_text, names))
        writer.writerows([cell(row.get(name, "")) for name in names] for row in rows)


def write_json(path: PathLike, value: Any) -> None:
    """Write strict JSON, in which NaN is null."""
    plain = json.loads(json.dumps(value, default=lambda v: v.tolist()), parse_constant=lambda _: None)
    with replacing(path) as partial:
        partial.write_text(json.dumps(plain, indent=1) + "\n", encoding="utf-8")
