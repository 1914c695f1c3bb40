"""What to check after aligning: each word's confidence, the files to look at, and guessed pronunciations."""

import csv
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from math import nan
from pathlib import Path
from typing import Any, Literal, NamedTuple

from tonguetrace.alignment.result import Alignment, some_of
from tonguetrace.io.paths import PathLike
from tonguetrace.io.table import write_rows

# With their own text, 19 words in 20 of read speech are surer than this, in any language tried.
DOUBTFUL = 0.3
_MOST_DOUBTFUL, _MOST_GUESSED = 0.1, 0.3  # shares of a file's words
_MOST_OTHER_SPEECH = 0.5  # seconds


class WordRow(NamedTuple):
    """A word of the transcript, or a stretch of speech that the transcript lacks."""

    speaker: str
    text: str  # as written
    word: str  # as said
    start: float
    end: float
    confidence: float
    status: Literal["said", "guessed", "not said", "other speech"]
    phones: str


def word_rows(alignments: Mapping[str, Alignment]) -> list[WordRow]:
    """Each speaker's words in the transcript's order, and then the other speech."""
    rows = []
    for speaker, alignment in alignments.items():
        tokens, numbered = alignment.tokens, []
        for own in alignment.words:
            word, placed = own.word, (own.start, own.end, round(own.confidence, 3))
            status: Any = "guessed" if word.is_guessed else "said"
            row = WordRow(
                speaker, tokens[own.token].text, word.spelling, *placed, status, " ".join(word.labels)
            )
            numbered.append((own.token, row))
        numbered += [
            (n, WordRow(speaker, tokens[n].text, "", nan, nan, nan, "not said", "")) for n in alignment.unsaid
        ]
        rows += [row for _, row in sorted(numbered, key=lambda pair: pair[0])]
        rows += [
            WordRow(speaker, "", "", *times, nan, "other speech", "") for times in alignment.extra_speech
        ]
    return rows


def write_word_rows(path: PathLike, rows: Iterable[WordRow]) -> None:
    write_rows(path, [row._asdict() for row in rows])


def read_word_rows(path: Path) -> list[WordRow]:
    """Of a file that `write_word_rows` wrote, and that is unchanged."""
    with open(path, newline="", encoding="utf-8") as file:
        rows: list[dict[str, Any]] = list(csv.DictReader(file))
    for row in rows:
        row |= {name: float(row[name] or nan) for name in ("start", "end", "confidence")}
    return [WordRow(**row) for row in rows]


@dataclass(frozen=True)
class Review:
    """How one file's alignment went."""

    file: str
    words: int  # that were said
    confidence: float  # their mean
    doubtful: int
    not_said: list[str]
    other_speech: float  # seconds
    guessed: dict[str, str]  # each word's phones
    guessed_share: float

    @classmethod
    def of(cls, file: str, rows: list[WordRow]) -> "Review":
        said = [row for row in rows if row.status in ("said", "guessed")]
        return cls(
            file,
            len(said),
            round(sum(row.confidence for row in said) / max(len(said), 1), 3),
            sum(row.confidence < DOUBTFUL for row in said),
            [row.text for row in rows if row.status == "not said"],
            round(sum(row.end - row.start for row in rows if row.status == "other speech"), 2),
            {row.word: row.phones for row in said if row.status == "guessed"},
            Counter(row.status for row in said)["guessed"] / max(len(said), 1),
        )

    @property
    def reasons(self) -> list[str]:
        """Why somebody should look at the file."""
        checks = {
            f"not said: {some_of(self.not_said)}": bool(self.not_said),
            f"{self.other_speech:.1f} s of speech is not in the text": self.other_speech > _MOST_OTHER_SPEECH,
            f"{self.doubtful} of {self.words} words fit badly": self.doubtful > _MOST_DOUBTFUL * self.words,
            "many words are guessed: is it another language?": self.guessed_share > _MOST_GUESSED,
        }
        return [reason for reason, holds in checks.items() if holds]

    def row(self) -> dict[str, Any]:
        counts = {"not_said": len(self.not_said), "guessed": len(self.guessed)}
        facts = {name: value for name, value in asdict(self).items() if name != "guessed_share"}
        return facts | counts | {"look_at": "; ".join(self.reasons)}


def worst_first(reviews: Iterable[Review]) -> list[Review]:
    return sorted(reviews, key=lambda review: (not review.reasons, review.confidence, review.file))


def guessed_words(reviews: Iterable[Review]) -> dict[str, str]:
    return dict(sorted(pair for review in reviews for pair in review.guessed.items()))


def files_to_look_at(reviews: Iterable[Review]) -> str:
    """One line, or nothing if all went well."""
    files = [review.file for review in worst_first(reviews) if review.reasons]
    return f"look at the alignment of {some_of(files)}" if files else ""
