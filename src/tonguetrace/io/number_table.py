"""The table of numbers in a sheet, as instruments, scripts and spreadsheets save it."""

import re
from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np

from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.io.headings import Heading, find_headings
from tonguetrace.io.sheet import Row, Sheet, count_numbers, number_in

_ROWS_AT_ONCE = 2000
# A row with a few words among its numbers has typing errors, which are reported. With more it is a header.
_MOST_WORDS = 0.35


@dataclass(frozen=True)
class Table:
    """A row of `values` for each row under the header. Missing values and words are NaN."""

    sheet: Sheet
    header: list[list[str]]
    values: np.ndarray
    is_word: np.ndarray  # for each of the values
    lines: list[int]  # on which each row starts

    @property
    def path(self) -> Path:
        return self.sheet.path

    @cached_property
    def headings(self) -> list[Heading]:
        """One for each column, or none if the columns have no names."""
        return find_headings(self.header, self.values.shape[1])

    @property
    def names(self) -> list[str]:
        return [heading.name for heading in self.headings]

    @cached_property
    def label_columns(self) -> list[int]:
        """The columns with more words than numbers."""
        return np.flatnonzero(self.is_word.sum(axis=0) > np.isfinite(self.values).sum(axis=0)).tolist()

    def filled_columns(self) -> list[int]:
        """The columns that have at least one number."""
        return np.flatnonzero(~np.isnan(self.values).all(axis=0)).tolist()

    def columns(self, indices: int | Sequence[int] | np.ndarray) -> np.ndarray:
        """The values of columns that must be numbers."""
        for column in np.ravel(indices):
            if column >= self.values.shape[1]:
                raise TonguetraceError(f"{self.path}: has fewer columns than it should")
            if self.is_word[:, column].any():
                row = self.is_word[:, column].argmax()
                word = self.texts(column)[row]
                raise TonguetraceError(f"{self.path}: line {self.lines[row]}: {word[:40]!r} is not a number")
        return self.values[:, indices]

    def texts(self, column: int) -> list[str]:
        """A column's cells as they were written."""
        cells = {line: "".join(row[column : column + 1]) for line, row in self.sheet.rows(self.lines[0])}
        return [cells[line].strip() for line in self.lines]


def find_table(
    sheet: Sheet, first: int = 1, last: int | None = None, *, codes: Mapping[str, float] | None = None
) -> Table:
    """The table between two lines of a sheet. `codes` gives numbers for the words that a format uses."""
    header, first_row = find_header(sheet, first, last)
    width = _width(header, first_row)
    body = [_with_nans(line, sheet.delimiter) for line in sheet.lines[first_row.line - 1 : last]]
    if (values := _plain_numbers(body, sheet.delimiter)) is not None and values.shape[1] == width:
        lines = [line for line, text in enumerate(body, first_row.line) if text.strip()]
        return Table(sheet, header, values, np.zeros(values.shape, bool), lines)
    rows = _checked_rows(sheet, _whole_rows(sheet, first_row.line, last), header, width)
    blocks, lines = [], []
    while block := list(islice(rows, _ROWS_AT_ONCE)):
        blocks.append(_numbers_and_words(block, codes or {}))
        lines += [row.line for row in block]
    values, is_word = map(np.vstack, zip(*blocks, strict=True))
    return Table(sheet, header, values, is_word, lines)


def column_names(sheet: Sheet) -> list[str]:
    """From the header alone, without reading the numbers. A table of words has them in its first row."""
    try:
        header, first_row = find_header(sheet)
    except TonguetraceError:
        return sheet.top[0].cells if len(sheet.top) > 1 else []
    return [heading.name for heading in find_headings(header, _width(header, first_row))]


def _width(header: list[list[str]], first_row: Row) -> int:
    return max(len(first_row.cells), len(header[-1]) if header else 0)


def find_header(sheet: Sheet, first: int = 1, last: int | None = None) -> tuple[list[list[str]], Row]:
    """The rows above the numbers, without empty ones, and the first row of numbers."""
    sample = sheet.sample(first, last)
    text_columns = _text_columns(sample)
    fewest = min(2, max(map(count_numbers, sample), default=0))
    above: list[Row] = []
    for row in sheet.rows(first, last) if fewest else ():
        if _is_data(row.cells, text_columns, fewest) and (above or not _counts_columns(row.cells)):
            # Frames at the start may be lost, with a time at most.
            while above and _is_lost_frame(above[-1].cells, text_columns, len(row.cells)):
                row = above.pop()
            header = [_tidied(cells, sheet.delimiter) for _, cells in above]
            header = [cells for cells in header if any(cells)]
            return _with_row_names(header, sample), row
        above.append(row)
    raise TonguetraceError(f"{sheet.path}: holds no table of numbers")


def _text_columns(sample: list[list[str]]) -> set[int]:
    """The columns of labels: those with a word in each row that has numbers, or in most of them."""
    most = max(map(count_numbers, sample), default=0)
    body = [cells for cells in sample if count_numbers(cells) > most / 2]
    words = Counter(column for cells in body for column, cell in enumerate(cells) if number_in(cell) is None)
    return {column for column, count in words.items() if count > len(body) / 2}


def _is_data(cells: list[str], text_columns: set[int], fewest_numbers: int) -> bool:
    measures = [cell for column, cell in enumerate(cells) if column not in text_columns]
    numbers, words = count_numbers(measures), sum(number_in(cell) is None for cell in measures)
    return not _is_comment(cells) and numbers >= fewest_numbers and words <= _MOST_WORDS * (numbers + words)


def _is_lost_frame(cells: list[str], text_columns: set[int], width: int) -> bool:
    measures = [cell for column, cell in enumerate(cells) if column not in text_columns]
    has_words = any(number_in(cell) is None for cell in measures)
    return len(cells) >= width - 1 and not has_words and not _counts_columns(cells)


def _counts_columns(cells: list[str]) -> bool:
    """pandas heads columns that have no names with 0, 1, 2 and so on."""
    numbered = cells[1:] if not cells[0] else cells
    return len(numbered) > 3 and numbered == [str(column) for column in range(len(numbered))]


def _is_comment(cells: list[str]) -> bool:
    return cells[0] == "#" or cells[0].startswith("# ")


def _tidied(cells: list[str], delimiter: str | None) -> list[str]:
    """A header row without NumPy's `#`. Where spaces part cells, `(ms)` goes back to its name."""
    tidy: list[str] = []
    for cell in (" ".join(cell.split()) for cell in cells):
        if delimiter is None and tidy and re.fullmatch(r"[\[(].*[\])]", cell) and tidy[-1][-1:] not in ")]":
            tidy[-1] += f" {cell}"
        elif tidy or cell != "#" or delimiter:
            tidy.append(cell if tidy else cell.lstrip("# "))
    return tidy


def _with_row_names(header: list[list[str]], sample: list[list[str]]) -> list[list[str]]:
    """R starts each row with a name of its own, and gives that column no heading."""
    if not header:
        return header
    body = [cells for cells in sample if len(cells) == len(header[-1]) + 1]
    names = [cells[0] for cells in body]
    are_names = len(set(names)) == len(names) and all(n.isdecimal() or number_in(n) is None for n in names)
    if len(body) >= len(sample) / 2 and are_names and any(cells[-1].strip() for cells in body):
        return [*header[:-1], ["", *header[-1]]]
    return header


def _with_nans(line: str, delimiter: str | None) -> str:
    """A line with `nan` in each empty cell."""
    if not delimiter or not line:
        return line
    fenced, empty, filled = delimiter + line + delimiter, delimiter * 2, f"{delimiter}nan{delimiter}"
    if empty not in fenced:
        return line
    # One pass fills every other cell of a run.
    return fenced.replace(empty, filled).replace(empty, filled)[1:-1]


def _plain_numbers(lines: list[str], delimiter: str | None) -> np.ndarray | None:
    """The quick way, for a table with no words in it."""
    try:
        return np.loadtxt(lines, delimiter=delimiter, comments=None, ndmin=2)
    except ValueError:
        return None


def _whole_rows(sheet: Sheet, first: int, last: int | None) -> Iterator[Row]:
    """The rows, less comments, a closing remark, and a last row that was cut off."""
    held: deque[Row] = deque()
    for row in sheet.rows(first, last):
        if not _is_comment(row.cells):
            held.append(row)
        if len(held) > 5:
            yield held.popleft()
    while len(held) > 1 and _is_remark(held[-1].cells):
        held.pop()
    *_, final = held
    before = [_filled_length(row.cells) for row in list(held)[-3:-1]]
    if len(before) == 2 and len(final.cells) < min(before):
        notices.warning(f"{sheet.path}: is cut off; using the rows that are whole")
        held.pop()
    yield from held


def _is_remark(cells: list[str]) -> bool:
    return number_in(cells[0]) is None and _filled_length(cells) == 1


def _filled_length(cells: list[str]) -> int:
    return next((column + 1 for column in reversed(range(len(cells))) if cells[column].strip()), 0)


def _checked_rows(sheet: Sheet, rows: Iterator[Row], header: list[list[str]], width: int) -> Iterator[Row]:
    """Each with `width` cells. A header that is repeated, as on each page of a printout, is left out."""
    # Trailing empty cells may be left off, where a header and a delimiter show which ones they are.
    shortest = 1 if header and sheet.delimiter else width - (sheet.delimiter is not None)
    for line, cells in rows:
        if header and cells[:2] == header[-1][:2] and not count_numbers(cells):
            continue
        if len(cells) != width:
            if len(cells) < shortest or _filled_length(cells) > width:
                raise TonguetraceError(
                    f"{sheet.path}: near line {line}, the rows do not all have {width} cells"
                )
            cells = [*cells, *[""] * width][:width]
        yield Row(line, cells)


def _numbers_and_words(rows: list[Row], codes: Mapping[str, float]) -> tuple[np.ndarray, np.ndarray]:
    """The cells' numbers, and whether each is a word, both as rows × columns."""
    values = np.empty((len(rows), len(rows[0].cells)))
    is_word = np.zeros(values.shape, bool)
    for column, cells in enumerate(zip(*(row.cells for row in rows), strict=True)):
        try:
            values[:, column] = np.array(cells, float)
        except ValueError:
            meaning = {cell: codes.get(cell.strip(), number_in(cell)) for cell in set(cells)}
            numbers = [meaning[cell] for cell in cells]
            values[:, column] = np.array(numbers, float)
            is_word[:, column] = [number is None for number in numbers]
    return values, is_word
