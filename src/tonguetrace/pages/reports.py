"""A result as JSON, as tidy CSV, and as a page with its figures, which are also saved as SVG."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from html import escape
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from tonguetrace.errors import TonguetraceError
from tonguetrace.figures.plots import svg_text
from tonguetrace.io.paths import PathLike
from tonguetrace.io.table import write_json, write_rows
from tonguetrace.io.writing import Output, claim, remove_result, replacing
from tonguetrace.pages import html

Rows = Sequence[Mapping[str, Any]]
_PAGE, _JSON = ".html", ".json"
_FILE_SUFFIX = re.compile(r"\.[a-z]{2}[a-z\d]*", re.IGNORECASE)  # and not the end of run-0.5 or scores.v2


@dataclass(frozen=True)
class ReportKind:
    """The files are `NAME.html`, `NAME.json`, and `NAME-PART.csv` or `.svg` for each table and figure."""

    command: str
    name: str
    title: str
    tables: tuple[str, ...]
    figures: tuple[str, ...]

    def claim(self, output: PathLike, inputs: Iterable[PathLike | None], force: bool) -> dict[str, Output]:
        """Every file that may be written, by its ending. `output` is a folder, the page or the JSON."""
        output, inputs = Path(output), list(inputs)
        if output.suffix.lower() in (_PAGE, _JSON):
            folder, name = output.parent, output.stem
        elif _FILE_SUFFIX.fullmatch(output.suffix) and not output.is_dir():
            raise TonguetraceError(f"{output}: name a folder, or end the name in {_PAGE} or {_JSON}")
        else:
            folder, name = output, self.name
        endings = [_PAGE, _JSON, *(f"-{t}.csv" for t in self.tables), *(f"-{f}.svg" for f in self.figures)]
        paths = {ending: folder / f"{name}{ending}" for ending in endings}
        return {
            ending: claim(path, inputs=inputs, force=force, command=self.command, in_folder=path != output)
            for ending, path in paths.items()
        }


class Report:
    """Nothing is written until `finish`, so that a failure leaves no mixture of two results."""

    def __init__(self, kind: ReportKind, files: Mapping[str, Output]) -> None:
        self._title, self._files = kind.title, files
        self._body = [f"<h1>{escape(kind.title)}</h1>"]
        self._tables: dict[str, Rows] = {}
        self._drawings: dict[str, str] = {}

    def say(self, *sentences: str) -> None:
        self._body.append(f"<p>{escape(' '.join(filter(None, sentences)))}</p>")

    def heading(self, text: str) -> None:
        self._body.append(f"<h2>{escape(text)}</h2>")

    def table(self, rows: Rows, *, folded_under: str | None = None) -> None:
        names = list(dict.fromkeys(name for row in rows for name in row))
        lines = ["".join(f"<th>{escape(name)}</th>" for name in names)]
        lines += ["".join(f"<td>{escape(_cell(row.get(name)))}</td>" for name in names) for row in rows]
        table = f'<div class="scroll"><table><tr>{"</tr><tr>".join(lines)}</tr></table></div>'
        if folded_under:
            table = f"<details><summary>{escape(folded_under)}</summary>{table}</details>"
        self._body.append(table)

    def figure(self, part: str, figure: Figure, caption: str) -> None:
        drawing = self._drawings[f"-{part}.svg"] = svg_text(figure)
        self._body.append(f"<figure>{drawing}<figcaption>{escape(caption)}</figcaption></figure>")

    def data(self, part: str, rows: Rows) -> None:
        self._tables[f"-{part}.csv"] = rows

    def finish(self, result: Any) -> Path:
        """Write all the files, with the page last, and return the page's path."""
        for earlier in self._files.values():
            remove_result(earlier.path)
        for ending, rows in self._tables.items():
            write_rows(self._files[ending], [dict(row) for row in rows])
        for ending, drawing in self._drawings.items():
            with replacing(self._files[ending]) as partial:
                partial.write_text(drawing, "utf-8")
        write_json(self._files[_JSON], as_plain(result))
        body = f'<main class="report">{"".join(self._body)}</main>'
        html.write_page(self._files[_PAGE], html.page(self._title, body))
        return self._files[_PAGE].path


def as_plain(value: Any) -> Any:
    """A result as dictionaries and lists, less the fields that its `repr` leaves out."""
    if is_dataclass(value):
        return {field.name: as_plain(getattr(value, field.name)) for field in fields(value) if field.repr}
    if isinstance(value, dict):
        return {key: as_plain(part) for key, part in value.items()}
    return [as_plain(part) for part in value] if isinstance(value, list) else value


def _cell(value: Any) -> str:
    if value is None:
        return ""
    return f"{value:z.3f}" if isinstance(value, float) else str(value)
