"""A take's phones and words by speaker, and the context of each phone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tonguetrace.alignment.result import Alignment
from tonguetrace.alignment.speakers import names_a_speaker, speaker_of, tiers_of_kind
from tonguetrace.corpus.take import Take
from tonguetrace.io.labels import Interval, Tiers, choose_tier, is_transcript
from tonguetrace.phonetics.notations import is_pause, is_phone_tier

_TOUCHING = 0.001  # seconds; a longer gap between two phones is a pause
_LONGEST_PHONE = 0.3  # seconds: the median of a tier whose name does not say that it holds phones


@dataclass(frozen=True)
class PhoneLabels:
    """One speaker's, without pauses."""

    phones: list[Interval]
    words: list[Interval]
    confidences: Sequence[float] = ()  # of the words, where we aligned them

    @classmethod
    def aligned(cls, alignment: Alignment) -> "PhoneLabels":
        tiers = alignment.tiers()
        return cls(
            _spoken(tiers["phones"]), tiers["words"], [round(w.confidence, 3) for w in alignment.words]
        )

    def context(self) -> dict[str, np.ndarray]:
        """Each phone's times, word and neighbours. A neighbour beyond a pause is empty."""
        starts, ends = np.array([phone[:2] for phone in self.phones]).T
        labels = np.array([phone.label for phone in self.phones], object)
        touching = starts[1:] - ends[:-1] < _TOUCHING
        word = self._word_at((starts + ends) / 2)
        confidences = self.confidences or [np.nan] * len(self.words)
        return {
            "word": np.array([*(word.label for word in self.words), ""], object)[word],
            "phone": labels,
            "previous": np.insert(np.where(touching, labels[:-1], ""), 0, ""),
            "next": np.append(np.where(touching, labels[1:], ""), ""),
            "start": starts,
            "end": ends,
            "duration": (ends - starts).round(9),
            "confidence": np.array([*confidences, np.nan])[word],
        }

    def _word_at(self, times: np.ndarray) -> np.ndarray:
        """Each one's number, and -1 where there is none."""
        word = np.searchsorted([word.start for word in self.words], times, "right") - 1
        ends = np.array([*(word.end for word in self.words), -np.inf])
        return np.where(times <= ends[word], word, -1)


def own_labels(take: Take) -> dict[str, PhoneLabels]:
    """By speaker, with "" for a tier that names none. Empty if the take has no tier of phones."""
    files = take.companions.get("labels") or ([take.file("labels")] if "labels" in take.files else [])
    if all(map(is_transcript, files)):
        return {}
    tiers, chosen = take.tiers, take.settings.labels.tier
    if chosen:
        choose_tier(tiers, chosen, take.file("labels"))
    names = [chosen] if chosen else tiers_of_kind(tiers, "phones") or _likeliest_phone_tier(tiers)
    words = {
        speaker_of(name): _spoken(tiers[name], among_words=True) for name in tiers_of_kind(tiers, "words")
    }
    labels = {}
    for name in names:
        speaker = speaker_of(name) if len(names) > 1 or names_a_speaker(name) else ""
        if phones := _spoken(tiers[name]):
            labels[name if speaker in labels else speaker] = PhoneLabels(
                phones, words.get(speaker_of(name)) or words.get("", [])
            )
    return labels


def _likeliest_phone_tier(tiers: Tiers) -> list[str]:
    """The longest tier of short intervals whose labels are phones, if there is one."""
    words = tiers_of_kind(tiers, "words")
    names = [
        name
        for name, intervals in tiers.items()
        if name not in words
        and is_phone_tier([interval.label for interval in intervals])
        and 0 < np.median([end - start for start, end, _ in intervals]) < _LONGEST_PHONE
    ]
    return sorted(names, key=lambda name: len(tiers[name]))[-1:]


def _spoken(intervals: list[Interval], *, among_words: bool = False) -> list[Interval]:
    return [
        Interval(start, end, label.strip())
        for start, end, label in intervals
        if not is_pause(label, among_words=among_words)
    ]
