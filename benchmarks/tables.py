"""Benchmarks keep their figures as JSON. `python -m benchmarks.tables` puts them into docs/results.md."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

RESULTS = Path(__file__).with_name("results")
PAGE = Path(__file__).parents[1] / "docs" / "results.md"
_BLOCK = re.compile(r"(<!-- table: ([\w-]+) -->\n).*?(<!-- end -->)", re.S)

Row = Mapping[str, object]


def record(name: str, rows: Sequence[Row], formats: Mapping[str, str] | None = None) -> None:
    """Keep and print one table. A row maps each heading to one value, and may leave some out.

    `formats` maps a heading, or the first cell of a row, to a format such as ".1f" or ".0%".
    """
    table = {"formats": dict(formats or {}), "rows": list(rows)}
    text = json.dumps(table, indent=1, ensure_ascii=False, default=lambda number: number.item())
    (RESULTS / f"{name}.json").write_text(text + "\n", "utf-8")
    print(markdown(name), flush=True)


def markdown(name: str) -> str:
    table = json.loads((RESULTS / f"{name}.json").read_text("utf-8"))
    rows, formats = table["rows"], table["formats"]
    headings = list(dict.fromkeys(heading for row in rows for heading in row))

    def cell(row: Row, heading: str) -> str:
        value = row.get(heading)
        if value is None or isinstance(value, str):
            return value or ""
        usual = ".3f" if isinstance(value, float) else ","
        style = formats.get(heading) or formats.get(row.get(headings[0])) or usual
        return format(value, style).replace("-", "−")

    lines = [headings, ["---"] * len(headings), *([cell(row, h) for h in headings] for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def with_tables(page: str) -> str:
    """Fill each block from `<!-- table: NAME -->` to `<!-- end -->`."""
    return _BLOCK.sub(lambda block: block[1] + markdown(block[2]) + block[3], page)


if __name__ == "__main__":
    PAGE.write_text(with_tables(PAGE.read_text("utf-8")), "utf-8")
