"""The open speech that teaches the default model, and the part of it that is kept for scores."""

import csv
import gzip
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from tonguetrace.corpus.settings import Settings
from tonguetrace.corpus.take import Take
from tonguetrace.phonetics.ipa import phone
from tonguetrace.phonetics.notations import to_ipa

LIBRISPEECH_SCORED = {"19", "460", "1737", "8629"}
# Where Debian's packages put them.
FESTVOX_RU = Path("/usr/share/festival/voices/russian/msu_ru_nsh_clunits")
ASTERISK = Path("/usr/share")
_GRID_WORDS = (
    {"b": "bin", "l": "lay", "p": "place", "s": "set"},
    {"b": "blue", "g": "green", "r": "red", "w": "white"},
    {"a": "at", "b": "by", "i": "in", "w": "with"},
    {letter: letter for letter in "abcdefghijklmnopqrstuvxyz"},
    dict(zip("z123456789", "zero one two three four five six seven eight nine".split(), strict=True)),
    {"a": "again", "n": "now", "p": "please", "s": "soon"},
)
# festvox-ru's phones. Any other doubled consonant is palatalised, and any other single one is itself.
_RUSSIAN = dict(
    pair.split("=")
    for pair in (
        "a=ɐ aa=a ae=ɪ ay=ə e=ɪ ee=e i=ɪ ii=i oo=o u=ʊ ur=ʊ uu=u y=ɨ yy=ɨ "
        "c=t͡s ch=t͡ɕ sch=ɕ sh=ʂ zh=ʐ h=x hh=ç l=ɫ"
    ).split()
)


@dataclass(frozen=True, eq=False, kw_only=True)
class SpeechTake(Take):
    """A take with what its corpus says of it. Its language is named as eSpeak NG names it."""

    corpus: str
    scored: bool = False  # kept for scores, so never trained on
    phones: tuple[tuple[str, ...], ...] = ()  # each word's IPA, where the corpus gives it
    expert_scores: tuple[float, ...] = ()  # one a phone, 0 to 2

    @classmethod
    def of(
        cls, corpus: str, speaker: str, path: Path, words: str, language: str = "en-us", **facts: Any
    ) -> Self:
        settings = Settings(language=language)
        return cls(
            path.stem, {"sound": path}, speaker, words=words, settings=settings, corpus=corpus, **facts
        )

    @property
    def path(self) -> Path:
        return self.file("sound")


def teaching_speech(data: Path) -> list[SpeechTake]:
    sets = (librispeech, speechocean, grid, common_voice, ipa_sounds)
    everything = [*(u for utterances in sets for u in utterances(data)), *festvox_russian(), *asterisk()]
    return [utterance for utterance in everything if not utterance.scored]


def librispeech(data: Path) -> list[SpeechTake]:
    utterances = []
    for name, words in _table(data / "librispeech/text").items():
        speaker = name.split("-")[0]
        path = data / "librispeech" / speaker / f"{name}.opus"
        utterances.append(
            SpeechTake.of("librispeech", speaker, path, words, scored=speaker in LIBRISPEECH_SCORED)
        )
    return utterances


def speechocean(data: Path) -> list[SpeechTake]:
    folder = data / "speechocean762"
    speakers = _table(folder / "utt2spk")
    phones = defaultdict(list)
    by_word = _table(folder / "text-phone")
    for key in sorted(by_word, key=lambda key: int(key.split(".")[1])):
        phones[key.split(".")[0]].append(tuple(to_ipa(re.sub("_.", "", by_word[key]).split(), "arpabet")))
    with open(folder / "phone_scores.csv", newline="") as file:
        scores = {Path(row["file_name"]).stem: row["p_scores"] for row in csv.DictReader(file)}
    return [
        SpeechTake.of(
            "speechocean762",
            speakers[name],
            folder / "audio" / f"{name}.opus",
            words,
            scored=int(speakers[name]) % 5 == 0,
            phones=tuple(phones[name]),
            expert_scores=tuple(map(float, scores[name].split())),
        )
        for name, words in _table(folder / "text").items()
    ]


def grid(data: Path) -> list[SpeechTake]:
    """Speaker 1's clips."""
    return [
        SpeechTake.of(
            "grid", "s1", path, " ".join(grid_words(path)), "en-gb", scored=path.stem.startswith("s")
        )
        for path in sorted((data / "grid/s1").glob("*.mp4"))
    ]


def grid_words(path: Path) -> tuple[str, ...]:
    """A clip's name spells its sentence."""
    return tuple(words[letter] for words, letter in zip(_GRID_WORDS, path.stem, strict=True))


def common_voice(data: Path) -> list[SpeechTake]:
    folder = data / "common-voice"
    with open(folder / "clips.tsv", encoding="utf-8", newline="") as file:
        clips = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    return [
        SpeechTake.of(
            "common-voice",
            clip["speaker"],
            folder / clip["language"] / f"{clip['clip']}.opus",
            clip["text"],
            clip["espeak_voice"],
            scored=clip["clip"].endswith("0"),
        )
        for clip in clips
    ]


def ipa_sounds(data: Path) -> list[SpeechTake]:
    """Each vowel is said alone, and each consonant between two open vowels."""
    return [
        SpeechTake.of(
            "ipa-sounds",
            "phonetician",
            path,
            path.stem,
            "und",
            phones=((path.stem,) if phone(path.stem).is_vowel else ("a", path.stem, "a"),),
        )
        for path in sorted((data / "ipa-sounds").glob("*.opus"))
    ]


def festvox_russian() -> list[SpeechTake]:
    """The corpus's own phones. It marks no words, so each stretch between two pauses stands for one."""

    def as_ipa(name: str) -> str:
        return _RUSSIAN.get(name) or name[0] + "ʲ" * (len(name) - 1)

    utterances = []
    for labels in sorted((FESTVOX_RU / "lab").glob("*.lab")):
        names = " ".join(line.split()[2] for line in labels.read_text().splitlines()[1:])
        phones = tuple(tuple(map(as_ipa, part.split())) for part in names.split("pau") if part.strip())
        path = FESTVOX_RU / "wav" / f"{labels.stem}.wav"
        utterances.append(SpeechTake.of("festvox-ru", "nsh", path, "", "ru", phones=phones))
    return utterances


def asterisk() -> list[SpeechTake]:
    """Telephone prompts. Those with brackets, digits or Latin abbreviations are not read as written."""
    utterances = []
    for language, unreadable in (("it", r"[\d\[(<*#]|[A-Z]{2}"), ("ru", r"[\d\[(<*#A-Za-z]")):
        prompts = ASTERISK / f"doc/asterisk-core-sounds-{language}/core-sounds-{language}.txt.gz"
        lines = gzip.decompress(prompts.read_bytes()).decode()
        for name, text in re.findall(r"^([\w/-]+): *(.+)$", lines, re.M):
            path = ASTERISK / f"asterisk/sounds/{language}/{name}.g722"
            if path.exists() and not re.search(unreadable, text):
                utterances.append(SpeechTake.of("asterisk", language, path, text, language))
    return utterances


def _table(path: Path) -> dict[str, str]:
    return dict(line.split(maxsplit=1) for line in path.read_text().splitlines())
