"""What the model hears every 10 ms, and how well any IPA sound matches it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from tonguetrace.alignment.watching import WatchedSound
from tonguetrace.errors import TonguetraceError
from tonguetrace.inversion.estimate import Estimate
from tonguetrace.inversion.estimators import run_model
from tonguetrace.io.sound import SoundSource
from tonguetrace.model.card import Extra
from tonguetrace.model.file import Model
from tonguetrace.phonetics.inventory import Inventory
from tonguetrace.phonetics.ipa import phone, split
from tonguetrace.tracks import Progress

STEP = 0.01  # seconds
EXTRAS: tuple[Extra, ...] = ("phones", "fine_phones", "thirds")  # to ask of the model
# A sound heard as another counts for exp(-this × their distance), so that a wrong or a foreign sound
# goes to the phone that is most like it and not to that phone's neighbour.
_CONFUSION_DECAY = 3.0
# No frame costs more than this, or one odd sound would outweigh a whole word.
_WORST_MATCH = -7.0
_NEAR_ENOUGH = 0.5  # the distance within which the model's diphthong stands for another
_TIE = "\N{COMBINING DOUBLE INVERTED BREVE}"


@dataclass(frozen=True, eq=False)
class Posteriors:
    """Log posteriors, with a row every `STEP` seconds."""

    inventory: Inventory
    phones: np.ndarray  # frames × inventory
    thirds: np.ndarray  # frames × 3: being in a phone's start, middle or end, less the likeliest; or zeros
    levels: np.ndarray  # frames × bands: log power; or zeros
    masked: np.ndarray  # whether a loud noise hides any speech in each frame
    first: int = 0  # the first row's number in the whole recording

    @classmethod
    def of(cls, estimate: Estimate, inventory: Inventory) -> "Posteriors":
        """From an estimate with `EXTRAS`. Those that a model lacks are made up from `phones`."""
        if estimate.fine_phones is None or estimate.thirds is None:
            assert estimate.phones is not None
            phones = _interpolated(estimate.phones)
            thirds = np.zeros((len(phones), 3), np.float32)
        else:
            phones, thirds = estimate.fine_phones.reshape(-1, len(inventory)), estimate.thirds.reshape(-1, 3)
            thirds = thirds - thirds.max(axis=1, keepdims=True)
        nothing = np.zeros(len(phones), np.float32)
        return cls(inventory, phones, thirds, nothing[:, None], nothing > 0, round(estimate.time[0] / STEP))

    @classmethod
    def concatenate(cls, stretches: Iterable["Posteriors"]) -> "Posteriors":
        parts = list(stretches)
        arrays = zip(*((part.phones, part.thirds, part.levels, part.masked) for part in parts), strict=True)
        phones, thirds, levels, masked = map(np.concatenate, arrays)
        return cls(parts[0].inventory, phones, thirds, levels, masked, parts[0].first)

    def __len__(self) -> int:
        return len(self.phones)

    @property
    def start(self) -> float:
        return self.first * STEP

    @property
    def end(self) -> float:
        return (self.first + len(self)) * STEP

    def between(self, start: float, end: float) -> "Posteriors":
        """The frames from `start` to `end`, which keep their times."""
        frames = np.ceil(np.array([start, end]) / STEP - 1e-6) - self.first
        rows = slice(*frames.clip(0, len(self)).astype(int).tolist())
        arrays = self.phones[rows], self.thirds[rows], self.levels[rows], self.masked[rows]
        return Posteriors(self.inventory, *arrays, self.first + rows.start)

    def match(self, symbols: Sequence[str]) -> np.ndarray:
        """Frames × `symbols`, in any IPA or `SILENCE`: 0 where none fits better, and less elsewhere."""
        weights = np.column_stack([_confusions(self.inventory, symbol) for symbol in symbols])
        return np.log(
            (self._probabilities @ weights / self._best).clip(max=1) + np.float32(np.exp(_WORST_MATCH))
        )

    @cached_property
    def _probabilities(self) -> np.ndarray:
        return np.exp(self.phones.clip(-30))  # smaller numbers would slow the arithmetic

    @cached_property
    def _best(self) -> np.ndarray:
        weights = np.column_stack([_confusions(self.inventory, symbol) for symbol in self.inventory])
        return (self._probabilities @ weights).max(axis=1, keepdims=True)


def inventory_of(model: Model) -> Inventory:
    inventory = model.general.card.inventory
    if inventory is None or not model.card.inputs.sound:
        raise TonguetraceError(f"the model {model.card.name} does not recognise phones, so it cannot align")
    return inventory


def posteriors_in_stretches(
    sound: SoundSource, model: Model, progress: Progress | None = None
) -> Iterator[Posteriors]:
    """A recording's posteriors, some seconds at a time."""
    return (posteriors for _, posteriors in hear(sound, model.general, progress))


def hear(
    sound: SoundSource, model: Model, progress: Progress | None = None
) -> Iterator[tuple[Estimate, Posteriors]]:
    """The estimate of a model of 50 frames a second, with its posteriors, some seconds at a time."""
    inventory, watched = inventory_of(model), WatchedSound(sound)
    for estimate in run_model(model, watched, extras=EXTRAS, progress=progress):
        posteriors = Posteriors.of(estimate, inventory)
        levels, masked = watched.next_notes(len(posteriors))
        yield estimate, replace(posteriors, levels=levels, masked=masked)


@cache
def parts_heard(inventory: Inventory, symbol: str) -> tuple[str, ...]:
    """The sound itself; or its parts in order, for a diphthong or cluster that the model lacks."""
    if not phone(symbol).then or inventory.distances(symbol).min() <= _NEAR_ENOUGH:
        return (symbol,)
    return tuple(split(symbol.replace(_TIE, "")))


@cache
def _confusions(inventory: Inventory, symbol: str) -> np.ndarray:
    """What each of the model's sounds counts for, as evidence of `symbol`."""
    apart = inventory.distances(symbol)
    return np.exp(-_CONFUSION_DECAY * (apart - apart.min())).astype(np.float32)


def _interpolated(phones: np.ndarray) -> np.ndarray:
    """Rows every 20 ms, with one more between each two."""
    between = np.logaddexp(phones, np.concatenate([phones[1:], phones[-1:]])) - np.float32(np.log(2))
    return np.stack([phones, between], axis=1).reshape(-1, phones.shape[1])
