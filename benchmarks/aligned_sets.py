"""Speech whose edges people have checked, and how far an alignment is from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.common import DATA, samples_of
from tonguetrace.io.labels import Interval, choose_tier, read_labels
from tonguetrace.phonetics.ipa import phone
from tonguetrace.phonetics.notations import to_ipa

TUNING_REGIONS, SCORED_REGIONS = "13", "57"
# In a quarter of the TIMIT sample's files a byte slips midway, and loud noise follows. The mean step
# between 16-bit samples is then over 500, and in the other files under 250.
_DAMAGED_STEP = 400 / 32768


@dataclass(frozen=True)
class Sentence:
    path: Path
    words: list[Interval]
    phones: list[Interval]  # in IPA, with each stop's closure and release as one
    is_intact: bool

    @property
    def text(self) -> str:
        return " ".join(word.label for word in self.words)


def timit(regions: str) -> Iterator[Sentence]:
    for path in sorted(DATA.glob(f"timit/dr[{regions}]*/*.flac")):
        words, phones = (choose_tier(read_labels(path.with_suffix(s)), None, path) for s in (".wrd", ".phn"))
        is_intact = np.abs(np.diff(samples_of(path))).mean() < _DAMAGED_STEP
        yield Sentence(path, words, _whole_stops(_in_ipa(phones)), is_intact)


def voxangeles() -> Iterator[tuple[Path, list[Interval]]]:
    for path in sorted(DATA.glob("voxangeles/*/*.opus")):
        phones = choose_tier(read_labels(path.with_suffix(".TextGrid")), None, path)
        yield path, _in_ipa(phones)


def typed(phones: Sequence[Interval]) -> str:
    """As `align` takes them, in one word. Nothing tells it where the pauses are."""
    return " ".join(phone.label for phone in phones)


def edge_errors(found: Sequence[Interval], true: Sequence[Interval]) -> list[float]:
    """Of each interval's start and end, in seconds."""
    return [ours[side] - theirs[side] for ours, theirs in zip(found, true, strict=True) for side in (0, 1)]


def summary(errors: Sequence[float]) -> dict[str, float]:
    sizes = np.abs(errors)
    return {"Mean error, ms": float(1000 * sizes.mean()), "Within 20 ms": float((sizes <= 0.02).mean())}


def _in_ipa(tier: list[Interval]) -> list[Interval]:
    symbols = to_ipa([interval.label for interval in tier])
    return [
        Interval(start, end, symbol) for (start, end, _), symbol in zip(tier, symbols, strict=True) if symbol
    ]


def _whole_stops(tier: list[Interval]) -> list[Interval]:
    whole: list[Interval] = []
    for interval in tier:
        closure, sound = whole[-1].label if whole else "", phone(interval.label)
        is_release = (
            closure.endswith("̚") and not interval.label.endswith("̚") and sound.manner in ("stop", "affricate")
        )
        if is_release and interval.label[0] == closure[0]:
            interval = interval._replace(start=whole.pop().start)
        whole.append(interval)
    return whole
