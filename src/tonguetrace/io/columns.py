"""A large table of text and numbers, written by its columns as CSV, Parquet or XLSX."""

import csv
import io
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from tonguetrace.errors import TonguetraceError, require
from tonguetrace.io.paths import PathLike
from tonguetrace.io.table import as_text
from tonguetrace.io.writing import Output, claim, replacing

Columns = Mapping[str, np.ndarray]  # of equal length; text has the dtype object

TABLE_SUFFIXES = (".csv", ".parquet", ".xlsx")
_SHEET_ROWS, _SHEET_COLUMNS = 1_048_575, 16_384  # Excel's limits, less the row of headings
_ROWS_AT_ONCE = 2000


def claim_table(path: PathLike, **terms: Any) -> Output:
    """As `claim`, and refuse a format whose library is not installed."""
    output = claim(path, suffixes=TABLE_SUFFIXES, **terms)
    if library := {".parquet": "pyarrow.parquet", ".xlsx": "xlsxwriter"}.get(output.path.suffix.lower()):
        require(library, "tables")
    return output


def write_columns(path: PathLike, columns: Columns, *, force: bool = False) -> None:
    """NaN is an empty cell, and text stays text."""
    output = claim_table(path, force=force)
    suffix, count = output.path.suffix.lower(), len(next(iter(columns.values())))
    if suffix == ".xlsx" and (count > _SHEET_ROWS or len(columns) > _SHEET_COLUMNS):
        raise TonguetraceError(
            f"{output}: {count:,} rows of {len(columns)} do not fit a sheet; use CSV or Parquet"
        )
    with replacing(output) as partial:
        {".csv": _write_csv, ".parquet": _write_parquet, ".xlsx": _write_xlsx}[suffix](partial, columns)


def _write_csv(path: Path, columns: Columns) -> None:
    with open(path, "w", newline="", encoding="utf-8") as file:
        file.write(",".join(map(_quoted, columns)) + "\n")
        for first in range(0, len(next(iter(columns.values()))), _ROWS_AT_ONCE):
            cells = [_cells(values[first : first + _ROWS_AT_ONCE]) for values in columns.values()]
            file.writelines(f"{','.join(row)}\n" for row in zip(*cells, strict=True))


def _cells(values: np.ndarray) -> list[str]:
    if values.dtype == object:
        return [_quoted(text) for text in values]
    # A JSON encoder spells numbers several times faster than Python does. Its NaN is null.
    return msgspec.json.encode(values.tolist())[1:-1].decode().replace("null", "").split(",")


@lru_cache(maxsize=4096)
def _quoted(text: str) -> str:
    csv.writer(cell := io.StringIO()).writerow([as_text(text), ""])
    return cell.getvalue().removesuffix(",\r\n")


def _write_parquet(path: Path, columns: Columns) -> None:
    import pyarrow
    import pyarrow.parquet

    arrays = {name: pyarrow.array(values, mask=values != values) for name, values in columns.items()}
    pyarrow.parquet.write_table(pyarrow.table(arrays), path)


def _write_xlsx(path: Path, columns: Columns) -> None:
    import xlsxwriter

    options = {"constant_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(path, options) as book:
        sheet = book.add_worksheet()
        # Whatever the options, the library would take text such as {=A1} for a formula.
        sheet.add_write_handler(str, lambda own, row, column, text, *_: own.write_string(row, column, text))
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, list(columns))
        for number, row in enumerate(zip(*columns.values(), strict=True), 1):
            sheet.write_row(number, 0, [cell if cell == cell else None for cell in row])  # NaN is empty
