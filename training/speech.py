"""The open speech that teaches the default model, and the part of it that is kept for scores."""

import csv
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

LIBRISPEECH_SCORED = {"19", "460", "1737", "8629"}
_GRID_WORDS = (
    {"b": "bin", "l": "lay", "p": "place", "s": "set"},
    {"b": "blue", "g": "green", "r": "red", "w": "white"},
    {"a": "at", "b": "by", "i": "in", "w": "with"},
    {letter: letter for letter in "abcdefghijklmnopqrstuvxyz"},
    dict(zip("z123456789", "zero one two three four five six seven eight nine".split(), strict=True)),
    {"a": "again", "n": "now", "p": "please", "s": "soon"},
)


@dataclass(frozen=True)
class Utterance:
    corpus: str
    speaker: str
    path: Path
    words: tuple[str, ...]
    scored: bool  # kept for scores, so never trained on
    pronunciations: tuple[str, ...] = ()  # one a word, where the corpus gives them
    expert_scores: tuple[float, ...] = ()  # one a phone, 0 to 2

    @property
    def name(self) -> str:
        return f"{self.corpus}-{self.path.stem}"


def open_speech(data: Path) -> list[Utterance]:
    return [*librispeech(data), *speechocean(data), *grid(data)]


def librispeech(data: Path) -> list[Utterance]:
    utterances = []
    for name, words in _table(data / "librispeech/text").items():
        speaker = name.split("-")[0]
        path = data / "librispeech" / speaker / f"{name}.opus"
        scored = speaker in LIBRISPEECH_SCORED
        utterances.append(Utterance("librispeech", speaker, path, _lower(words), scored))
    return utterances


def speechocean(data: Path) -> list[Utterance]:
    folder = data / "speechocean762"
    speakers = _table(folder / "utt2spk")
    pronunciations = defaultdict(list)
    by_word = _table(folder / "text-phone")
    for key in sorted(by_word, key=lambda key: int(key.split(".")[1])):
        pronunciations[key.split(".")[0]].append(re.sub(r"\d|_.", "", by_word[key]))
    with open(folder / "phone_scores.csv", newline="") as file:
        scores = {Path(row["file_name"]).stem: row["p_scores"] for row in csv.DictReader(file)}
    return [
        Utterance(
            "speechocean762",
            speakers[name],
            folder / "audio" / f"{name}.opus",
            _lower(words),
            int(speakers[name]) % 5 == 0,
            tuple(pronunciations[name]),
            tuple(map(float, scores[name].split())),
        )
        for name, words in _table(folder / "text").items()
    ]


def grid(data: Path) -> list[Utterance]:
    """Speaker 1's clips."""
    return [
        Utterance("grid", "s1", path, grid_words(path), path.stem.startswith("s"))
        for path in sorted((data / "grid/s1").glob("*.mp4"))
    ]


def grid_words(path: Path) -> tuple[str, ...]:
    """A clip's name spells its sentence."""
    return tuple(words[letter] for words, letter in zip(_GRID_WORDS, path.stem, strict=True))


def _table(path: Path) -> dict[str, str]:
    return dict(line.split(maxsplit=1) for line in path.read_text().splitlines())


def _lower(words: str) -> tuple[str, ...]:
    return tuple(words.lower().split())
