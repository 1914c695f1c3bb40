"""A text file as rows of cells, whether tabs, semicolons, commas or spaces part them."""

import csv
import math
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.text import read_text

# How R, Excel, Praat, AAA and others write a missing value.
_MISSING = {"", "na", "n/a", "#n/a", "#nv", "<na>", "null", "none", "-", "--", "--undefined--", "*", "?", "."}
_MISSING |= {"nan(ind)", "-nan(ind)", "1.#qnan", "-1.#qnan", "1.#ind", "-1.#ind"}  # C programs on Windows
# Where several would fit, the first wins: a comma may be a decimal one, and a space part of a label.
_DELIMITERS = ("\t", ";", ",", "|", None)
_SAMPLE_ROWS = 30
_LONGEST_HEADER = 200  # rows. Qualisys has one for each event.
# What is left in a cell where spaces part the numbers: "1,5 2,5" cut at commas, or "1.5 2.5" between tabs.
_LEFT_BY = {
    ",": re.compile(r"\d+\s+[-−]?\d+"),
    "\t": re.compile(r"(?=.*\.)[-+]?\d+(\.\d*)?(e[-+]?\d+)?( +[-+]?\d+(\.\d*)?(e[-+]?\d+)?)+ *", re.I),
}


class Row(NamedTuple):
    line: int  # counted from 1
    cells: list[str]


def number_in(cell: str) -> float | None:
    """A cell's number, NaN if it is missing, or None if it holds a word."""
    try:
        return float(cell)
    except ValueError:
        if cell.strip().lower() in _MISSING:
            return math.nan
    try:
        return float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None


def count_numbers(cells: Iterable[str]) -> int:
    numbers = map(number_in, cells)
    return sum(number is not None and not math.isnan(number) for number in numbers)


class Sheet:
    """The lines of a table. Its `delimiter` is None where any run of spaces parts the cells."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.lines = read_text(path).split("\n")
        self.delimiter = self._find_delimiter()

    @cached_property
    def top(self) -> list[Row]:
        """The first rows, which take in any header."""
        return list(islice(self.rows(), _LONGEST_HEADER))

    def row_starting(self, word: str) -> Row | None:
        """The first row at the top whose first cell is `word`."""
        return next((row for row in self.top if row.cells[0].strip().lower() == word.lower()), None)

    def rows(self, first: int = 1, last: int | None = None) -> Iterator[Row]:
        """From line `first` to line `last`. A blank line is no row, but a line of bare delimiters is."""
        return self._split(self.lines[first - 1 : last], self.delimiter, first)

    def sample(self, first: int = 1, last: int | None = None) -> list[list[str]]:
        """The cells of the last few rows that hold a number. They show what the table's body is like."""
        lines = _last_with_digits(self.lines[first - 1 : last])
        return [cells for line in lines for _, cells in self._split([line], self.delimiter)]

    def _find_delimiter(self) -> str | None:
        lines = _last_with_digits(self.lines)
        fitting = {delimiter: sum(self._fits(line, delimiter) for line in lines) for delimiter in _DELIMITERS}
        # A title such as "Take 1 of 2" fits spaces too, so the best need not win outright.
        return next(delimiter for delimiter in _DELIMITERS if fitting[delimiter] >= max(fitting.values()) / 2)

    def _fits(self, line: str, delimiter: str | None) -> bool:
        cells = next(self._split([line], delimiter)).cells
        if delimiter in _LEFT_BY and any(map(_LEFT_BY[delimiter].fullmatch, cells)):
            return False
        return sum(number_in(cell) is not None for cell in cells) >= 2

    def _split(self, lines: list[str], delimiter: str | None, first: int = 1) -> Iterator[Row]:
        if delimiter is None:
            lines = [line.replace("\t", " ").strip() for line in lines]
        reader = csv.reader(lines, delimiter=delimiter or " ", skipinitialspace=True)
        line = first
        try:
            for cells in reader:
                if len(cells) > 1 or "".join(cells).strip():
                    yield Row(line, cells)
                line = first + reader.line_num
        except csv.Error as error:
            raise TonguetraceError(f"{self.path}: is not a table: line {line}: {error}") from error


def _last_with_digits(lines: list[str]) -> list[str]:
    return list(islice(filter(re.compile(r"\d").search, reversed(lines)), _SAMPLE_ROWS))
