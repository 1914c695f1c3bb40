"""One page about a table of phones: vowel spaces, mean outlines, and what to check."""

from collections.abc import Iterator, Sequence
from html import escape

import numpy as np
from matplotlib.figure import Figure

from tonguetrace.alignment.review import guessed_words, worst_first
from tonguetrace.corpus.outliers import FEWEST_TOKENS, LIMIT, find_outliers
from tonguetrace.corpus.phone_table import PhoneTable
from tonguetrace.figures.phones import mean_shapes, vowel_spaces
from tonguetrace.figures.plots import svg_text
from tonguetrace.io.paths import PathLike
from tonguetrace.pages import html

_TITLE = "Phones of the corpus"
_MOST_ROWS = 100  # of each list


def write_corpus_report(table: PhoneTable, path: PathLike) -> None:
    sections = (
        _overview(table),
        _vowel_spaces(table),
        _outlines(table),
        _outliers(table),
        _alignments(table),
    )
    body = "".join(part for section in sections for part in section)
    html.write_page(path, html.page(_TITLE, f'<main class="report"><h1>{_TITLE}</h1>{body}</main>'))


def _overview(table: PhoneTable) -> Iterator[str]:
    context = table.context
    yield _table(
        ("speaker", "files", "phones", "vowels", "movement"),
        [
            (
                _name(speaker),
                len(set(context["file"][rows])),
                len(rows),
                table.is_vowel[rows].sum(),
                _motion(table, rows),
            )
            for speaker, rows in table.speakers.items()
        ],
    )
    if "estimated" in context["motion"]:
        yield (
            "<p>Estimated movement comes from the sound, and is given in the model's own vocal tract. "
            "It shows how sounds differ, and not a speaker's anatomy.</p>"
        )


def _vowel_spaces(table: PhoneTable) -> Iterator[str]:
    yield "<h2>Vowel spaces</h2>"
    yield (
        "<p>Halfway through each vowel, with the lips to the left: formants, the tongue body's position, "
        "and the tongue's mean shape. A symbol is at its vowel's mean, and an ellipse is one standard "
        "deviation.</p>"
    )
    for speaker, rows in table.speakers.items():
        yield f"<h3>{escape(_name(speaker))} ({_motion(table, rows)})</h3>"
        yield _figure(vowel_spaces(table, rows)) if table.is_vowel[rows].any() else "<p>No vowels.</p>"


def _outlines(table: PhoneTable) -> Iterator[str]:
    yield "<h2>Mean outlines by phone</h2>"
    yield "<p>Halfway through each phone, with its number of tokens, over the mean of all in grey.</p>"
    every_row = np.arange(len(table.context["file"]))
    is_pooled = len(table.speakers) > 1 and table.tract_of(every_row) is not None
    for name, rows in ({"all speakers": every_row} if is_pooled else table.speakers).items():
        figure = mean_shapes(table, rows)
        yield f"<h3>{escape(_name(name))}</h3>"
        yield _figure(figure) if figure else "<p>No tongue was measured.</p>"


def _outliers(table: PhoneTable) -> Iterator[str]:
    outliers = find_outliers(table)
    yield "<h2>Outliers to check</h2>"
    yield (
        f"<p>Phones over {LIMIT} robust standard deviations from the median of the speaker's same phone, "
        f"where that has {FEWEST_TOKENS} tokens or more: {len(outliers):,}.</p>"
    )
    where = ("file", "speaker", "word", "phone", "start")
    yield _table(
        (*where, "measure", "value", "median", "deviations"),
        [
            (
                *(table.context[name][row] for name in where),
                measure,
                f"{value:.4g}",
                f"{usual:.4g}",
                f"{score:.1f}",
            )
            for row, measure, value, usual, score in outliers
        ],
        _MOST_ROWS,
    )


def _alignments(table: PhoneTable) -> Iterator[str]:
    doubted = [review for review in worst_first(table.reviews) if review.reasons]
    lists = {
        "Alignments to look at": (
            ("file", "why"),
            [(review.file, "; ".join(review.reasons)) for review in doubted],
        ),
        "Guessed pronunciations": (("word", "phones"), list(guessed_words(table.reviews).items())),
        "Files left out": (("file", "why"), list(table.failed.items())),
    }
    for title, (headings, rows) in lists.items():
        if rows:
            yield f"<h2>{title}</h2>{_table(headings, rows, _MOST_ROWS)}"


def _name(speaker: str) -> str:
    return speaker or "unnamed speaker"


def _motion(table: PhoneTable, rows: np.ndarray) -> str:
    return " and ".join(sorted(set(table.context["motion"][rows])))


def _figure(figure: Figure) -> str:
    return f"<figure>{svg_text(figure)}</figure>"


def _table(headings: Sequence[str], rows: Sequence[Sequence[object]], most: int | None = None) -> str:
    if not rows:
        return ""
    head = "".join(f"<th>{heading}</th>" for heading in headings)
    lines = ("".join(f"<td>{escape(str(cell))}</td>" for cell in row) for row in rows[:most])
    more = f"<p>And {len(rows) - most:,} more.</p>" if most and len(rows) > most else ""
    return f'<div class="scroll"><table><tr>{"</tr><tr>".join([head, *lines])}</tr></table></div>{more}'
