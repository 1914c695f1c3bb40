"""The measured side of every score: each take's positions and phones, on one clock."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tonguetrace.corpus.take import Take
from tonguetrace.inversion.estimators import estimate_sound
from tonguetrace.inversion.listening import FRAME_RATE
from tonguetrace.io.labels import Interval, labels_at
from tonguetrace.io.sound import open_sound
from tonguetrace.learning.takes import times_of
from tonguetrace.learning.targets import Targets, columns, is_tongue
from tonguetrace.model.file import load_model
from tonguetrace.motion.means import less_mean
from tonguetrace.phonetics.inventory import SILENCE
from tonguetrace.phonetics.ipa import phone
from tonguetrace.phonetics.notations import Notation, label_to_ipa, notation_of
from tonguetrace.tracks import Tracks

RATE = FRAME_RATE  # all methods are scored on the networks' clock
UNKNOWN = "?"  # the phone of a frame whose label names no sound


@dataclass(frozen=True)
class Measured:
    """One take."""

    time: np.ndarray
    positions: np.ndarray  # frames × channels; NaN in frames that are not to be scored
    phones: np.ndarray  # for each frame, IPA, `SILENCE` or `UNKNOWN`
    is_labelled: bool  # by the corpus, and not by the model


@dataclass(frozen=True)
class Reference:
    targets: Targets
    takes: dict[Take, Measured]
    absolute: bool  # or else each take's mean is removed from both sides
    without_pauses: bool

    @classmethod
    def of(
        cls, takes: Sequence[Take], targets: Targets, *, absolute: bool, without_pauses: bool = False
    ) -> "Reference":
        notation = notation_of(interval.label for take in takes for interval in take.labels())
        measured = {}
        for take in takes:
            time, intervals = times_of(take, RATE), _phone_intervals(take, notation)
            phones = labels_at(intervals, time) if intervals else _recognised_phones(take)
            positions = columns(take.clean_motion.at(time), targets.channels)
            if without_pauses:
                positions[phones == SILENCE] = np.nan
            measured[take] = Measured(time, positions, phones, bool(intervals))
        return cls(targets, measured, absolute, without_pauses)

    @property
    def tongue_columns(self) -> list[int]:
        return [column for column, name in enumerate(self.targets.channels) if is_tongue(name)]

    def as_scored(self, take: Take, positions: np.ndarray) -> np.ndarray:
        """Where means are removed, the movement is put about the speaker's rest, to fit the tract."""
        return positions if self.absolute else less_mean(positions) + self.targets.rest[take.speaker]

    def tracks(self, take: Take, positions: np.ndarray) -> Tracks:
        return Tracks.from_array(self.takes[take].time, positions, self.targets.channels, self.targets.unit)


def narrowed(targets: Targets, channels: Collection[str]) -> Targets:
    """Only these of its channels."""
    kept = [name in channels for name in targets.channels]
    rest = {speaker: values[kept] for speaker, values in targets.rest.items()}
    return replace(targets, channels=[name for name in targets.channels if name in channels], rest=rest)


def _phone_intervals(take: Take, notation: Notation) -> list[Interval]:
    """The take's labels in IPA, and none unless they are phones: a word can be read as IPA too."""
    intervals = [one._replace(label=_one_phone(one.label, notation)) for one in take.labels()]
    sounds = [one.label for one in intervals if one.label != SILENCE]
    return intervals if sounds.count(UNKNOWN) < len(sounds) / 3 else []


def _one_phone(label: str, notation: Notation) -> str:
    symbol = label_to_ipa(label, notation)
    is_longer_than_a_diphthong = symbol and len(phone(symbol).parts) > 2
    return UNKNOWN if symbol is None or is_longer_than_a_diphthong else symbol


def _recognised_phones(take: Take) -> np.ndarray:
    if not take.has_sound:
        return np.full(len(times_of(take, RATE)), UNKNOWN, dtype=object)
    model = load_model()
    posteriors = estimate_sound(model, open_sound(take.samples), ["phones"]).phones
    assert posteriors is not None
    return np.array(model.inventory.symbols, dtype=object)[posteriors.argmax(axis=1)]
