"""What was said in a recording, and by whom: from plain text, subtitles, a TextGrid or an ELAN file."""

import html
import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from tonguetrace.alignment.speakers import speaker_of, tiers_of_kind
from tonguetrace.errors import TonguetraceError
from tonguetrace.io.companions import companions
from tonguetrace.io.labels import Interval, Tiers, holds_labels, is_transcript, read_labels, tier_speakers
from tonguetrace.io.paths import PathLike
from tonguetrace.io.text import read_text
from tonguetrace.phonetics.notations import is_pause

# For each speaker, utterances in order. A speaker without a name is "".
Transcript = dict[str, list[Interval]]

_SUBTITLES, _ANNOTATIONS = (".srt", ".vtt"), (".textgrid", ".eaf")
_NOT_SPEECH = re.compile(
    r"\b(notes?|comments?|transla\w+|gloss\w*|noises?|syllab\w+|tones?)\b", re.IGNORECASE
)
_NOT_A_NAME = re.compile(
    r"utt\w*|sentences?|phrases?|te?xt|tx|transcri\w+|ortho?\w*|speech|default|silences|ipus?", re.I
)
_CUE = re.compile(r"^ *([\d:.,]+) *--> *([\d:.,]+).*\n((?:.+\n?)*)", re.MULTILINE)
_SUBTITLE_SLACK = 1.0  # seconds by which subtitles, and words that are to be aligned again, may be off
_TIMIT_SAMPLES = re.compile(r"\A0 \d{4,} ")  # the corpus's transcripts begin with a range of samples


def untimed(text: str) -> Transcript:
    return {"": [Interval(0.0, math.inf, text)]}


def find_transcript(recording: PathLike) -> Path | None:
    """The file of the recording's name that has its words: text or subtitles, or else an annotation."""
    files = (*companions(recording, "transcript"), *companions(recording, "labels"))
    # An MVIEW file has its own words.
    return next(filter(holds_transcript, files), Path(recording) if holds_labels(recording) else None)


def holds_transcript(path: Path) -> bool:
    """By the file's kind. A `.lab` with times holds phones."""
    return path.suffix.lower() in (".txt", *_SUBTITLES, *_ANNOTATIONS) or is_transcript(path)


def read_transcript(path: Path, tiers: Sequence[str] | None = None) -> Transcript:
    """`tiers` names an annotation's tiers of utterances. By default they are all that look like speech."""
    if path.suffix.lower() in _ANNOTATIONS or holds_labels(path):
        return _read_annotation(path, tiers)
    if path.suffix.lower() in _SUBTITLES:
        return _read_subtitles(path)
    return untimed(_TIMIT_SAMPLES.sub("", read_text(path)))


def _read_annotation(path: Path, names: Sequence[str] | None) -> Transcript:
    tiers = {
        name: [interval for interval in intervals if not is_pause(interval.label, among_words=True)]
        for name, intervals in read_labels(path).items()
    }
    if missing := [name for name in names or () if name not in tiers]:
        raise TonguetraceError(f"{path}: no tier {missing[0]!r}; there are: {', '.join(tiers)}")
    word_tiers = tiers_of_kind(tiers, "words")
    chosen = names or _utterance_tiers(tiers) or word_tiers
    if not chosen:
        raise TonguetraceError(f"{path}: has no tier of utterances or words")
    participants = tier_speakers(path)
    speakers = {
        name: participants.get(name) or _speaker_named_by(name, name in word_tiers) for name in chosen
    }
    counts = Counter(speakers.values())
    return {
        speaker if counts[speaker] == 1 else name: _joined(tiers[name]) if name in word_tiers else tiers[name]
        for name, speaker in speakers.items()
    }


def _utterance_tiers(tiers: Tiers) -> list[str]:
    finer = {*tiers_of_kind(tiers, "words"), *tiers_of_kind(tiers, "phones")}
    return [
        name
        for name, intervals in tiers.items()
        if name not in finer and not _NOT_SPEECH.search(name) and any(i.end > i.start for i in intervals)
    ]


def _speaker_named_by(tier: str, is_of_words: bool) -> str:
    return speaker_of(tier) if is_of_words else "" if _NOT_A_NAME.fullmatch(tier.strip()) else tier


def _read_subtitles(path: Path) -> Transcript:
    text = read_text(path)
    # Automatic captions time each word, and repeat the line before so that it scrolls up.
    scrolls = bool(re.search(r"<\d[\d:.]+><c>", text))
    cues, speaker = defaultdict(list), ""
    for start, end, lines in _CUE.findall(text):
        lines = "".join(line for line in lines.splitlines(True) if "<c>" in line or not scrolls)
        for name, said in re.findall(r"(?:<v(?:\.\S+)? ([^>]+)>)?((?:(?!<v[ .]).)*)", lines, re.DOTALL):
            speaker = name or speaker
            if said.strip():
                plain = html.unescape(re.sub("<[^>]*>", "", said))
                cues[speaker].append(Interval(_seconds(start, path), _seconds(end, path), plain))
    if not cues:
        raise TonguetraceError(f"{path}: holds no subtitles")
    return {speaker: _joined(sorted(own)) for speaker, own in cues.items()}


def _seconds(stamp: str, path: Path) -> float:
    if not re.fullmatch(r"(\d+:){1,2}\d+([.,]\d+)?", stamp):
        raise TonguetraceError(f"{path}: {stamp} is not a subtitle's time")
    return sum(float(part) * 60**power for power, part in enumerate(stamp.replace(",", ".").split(":")[::-1]))


def _joined(pieces: list[Interval]) -> list[Interval]:
    """Pieces that follow closely become one utterance, with slack at both ends."""
    groups: list[list[Interval]] = []
    for piece in pieces:
        if groups and piece.start - groups[-1][-1].end < 2 * _SUBTITLE_SLACK:
            groups[-1].append(piece)
        else:
            groups.append([piece])
    return [
        Interval(
            max(own[0].start - _SUBTITLE_SLACK, 0),
            own[-1].end + _SUBTITLE_SLACK,
            "\n".join(p.label for p in own),
        )
        for own in groups
    ]
