"""Several speakers in one recording: the names of their tiers, and the channel that each is on."""

import re
from collections.abc import Callable, Mapping
from typing import Literal

import numpy as np

from tonguetrace.io.labels import Interval, Tiers
from tonguetrace.io.sound import SeveralSpeakersError, SoundSource, sliding_pieces

TierKind = Literal["words", "phones"]

_KIND_NAMES = {"words": "words?|^ORT-MAU$", "phones": "phones?|phonemes?|phon|segments?|seg|^MAU$"}
_LEVEL_RATE, _LEVEL_STEP = 8000, 0.1  # Hz and seconds, for comparing channels


def tier_name(speaker: str, kind: str) -> str:
    """As the Montreal Forced Aligner names a speaker's tier."""
    return f"{speaker} - {kind}" if speaker else kind


def tiers_of_kind(tiers: Tiers, kind: TierKind) -> list[str]:
    """The names such as "phones", "Anna - phone" or "phones@Anna"."""
    return [name for name in tiers if _kind_in(name, _KIND_NAMES[kind])]


def speaker_of(tier: str) -> str:
    """What a name holds beside the tier's kind; "" if it holds no more, or no kind."""
    kind = _kind_in(tier, "|".join(_KIND_NAMES.values()))
    return (kind["before"] or kind["after"] or "") if kind else ""


def names_a_speaker(tier: str) -> bool:
    """Whether the name has the form that aligners or ELAN give a speaker's tier, unlike "phones_checked"."""
    return " - " in tier or "@" in tier


def _kind_in(name: str, kinds: str) -> re.Match[str] | None:
    pattern = rf"(?:{kinds})|(?P<before>.+?)[ _:/-]+(?:{kinds})|(?:{kinds})[ _:/@-]+(?P<after>.+)"
    return re.fullmatch(pattern, name.strip(), re.IGNORECASE)


def sounds_of_speakers(
    open_channel: Callable[[int | None], SoundSource],
    turns: Mapping[str, list[Interval]],
    channel: int | None = None,
) -> dict[str, SoundSource]:
    """Each speaker's sound. Where several channels hold speech, it is the one loudest in their turns."""
    try:
        return dict.fromkeys(turns, open_channel(channel))
    except SeveralSpeakersError as error:
        if any(turn.end == np.inf for own in turns.values() for turn in own):
            raise
        sounds = [open_channel(number) for number in error.channels]
    levels = np.array([_levels(sound) for sound in sounds])
    levels /= levels.mean(axis=1, keepdims=True)  # microphones differ in gain
    return {speaker: sounds[_loudest(levels, own)] for speaker, own in turns.items()}


def _levels(sound: SoundSource) -> np.ndarray:
    pieces = sliding_pieces(sound.blocks(_LEVEL_RATE, quietly=True), round(_LEVEL_STEP * _LEVEL_RATE), 0)
    return np.array([samples.std() for _, samples, _ in pieces])


def _loudest(levels: np.ndarray, turns: list[Interval]) -> int:
    spans = (slice(max(int(start / _LEVEL_STEP), 0), int(end / _LEVEL_STEP) + 1) for start, end, _ in turns)
    return int(np.argmax(sum(levels[:, span].sum(axis=1) for span in spans)))
