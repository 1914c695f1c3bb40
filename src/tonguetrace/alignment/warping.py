"""Which moment of one take goes with which of another, by their sounds or by their labels."""

from dataclasses import dataclass

import numpy as np

from tonguetrace.alignment.posteriors import inventory_of
from tonguetrace.errors import TonguetraceError
from tonguetrace.inversion.estimate import Estimate
from tonguetrace.inversion.estimators import estimate_sound
from tonguetrace.io.labels import Interval
from tonguetrace.io.paths import PathLike
from tonguetrace.io.sound import SoundInput, open_sound
from tonguetrace.model.file import Model, load_model
from tonguetrace.phonetics.notations import is_pause, is_phone_tier, to_ipa

_MOST_CELLS = 4_000_000  # beyond this, a coarser path is found first and only its surroundings searched
_COARSER, _RADIUS = 4, 50  # frames
_STRETCH_COST = 0.1  # for a step in one take alone, against 2 for two wholly different phones
_MOVEMENT_SCALE = 8.0  # mm: the RMS difference that costs 1. Movement tells places within one phone apart.
_SMOOTHING = 11  # steps of the path, which turns a staircase into a slope
_LEAST_SHARED = 0.3  # of the shorter tier's labels


@dataclass(frozen=True, eq=False)
class Warp:
    """Times that go together, in seconds. Both increase, so `np.interp` leads either way."""

    first: np.ndarray
    second: np.ndarray

    @classmethod
    def through(cls, pairs: np.ndarray) -> "Warp":
        """Before the first of these pairs and after the last, the two clocks run alike."""
        pairs = pairs[np.r_[True, (np.diff(np.maximum.accumulate(pairs), axis=0) > 1e-6).all(axis=1)]]
        day = 24 * 3600.0
        first, second = np.vstack([pairs[0] - day, pairs, pairs[-1] + day]).T
        return cls(first, second)

    def to_second(self, time: np.ndarray) -> np.ndarray:
        return np.interp(time, self.first, self.second)

    def to_first(self, time: np.ndarray) -> np.ndarray:
        return np.interp(time, self.second, self.first)


def warp_by_sound(first: SoundInput, second: SoundInput, *, model: PathLike | Model | None = None) -> Warp:
    """Match two recordings of the same words, by any speakers. Pauses are stretched evenly.

    >>> warp = warp_by_sound(sample_clip(), sample_clip())
    >>> float(warp.to_second(1.0))
    1.0
    """
    model = load_model(model)
    inventory_of(model)
    ours, theirs = (estimate_sound(model.general, open_sound(s), ("phones",)) for s in (first, second))
    return warp_estimates(ours, theirs)


def warp_estimates(first: Estimate, second: Estimate) -> Warp:
    """As `warp_by_sound`, from one model's estimates with their `phones`."""
    path = warping_path(_features(first), _features(second))
    times = np.column_stack([first.time[path[:, 0]], second.time[path[:, 1]]])
    is_speech = (first.speech[path[:, 0]] > 0.5) & (second.speech[path[:, 1]] > 0.5)
    if not is_speech.any():
        raise TonguetraceError("the takes cannot be matched by sound, since one of them has no speech")
    runs = np.split(times, np.flatnonzero(np.diff(is_speech)) + 1)[int(not is_speech[0]) :: 2]
    return Warp.through(np.vstack([_smoothed(run) for run in runs]))


def warp_by_labels(first: list[Interval], second: list[Interval]) -> Warp:
    """Match two tiers, of phones in any notations or of words, at the edges of the labels that they share."""
    tiers = [[interval for interval in tier if not is_pause(interval.label)] for tier in (first, second)]
    names = [_comparable([interval.label for interval in tier]) for tier in tiers]
    shared = np.array(sorted({*names[0]} & {*names[1]}))
    pairs: list[tuple[int, int]] = []
    if len(shared):
        path = warping_path(*((np.array(own)[:, None] == shared).astype(np.float32) for own in names))
        for ours, theirs in path.tolist():
            is_new = not pairs or (ours > pairs[-1][0] and theirs > pairs[-1][1])
            if is_new and names[0][ours] == names[1][theirs]:
                pairs.append((ours, theirs))
    if not pairs or len(pairs) < _LEAST_SHARED * min(map(len, tiers)):
        raise TonguetraceError("the takes cannot be matched by labels, since too few of them are the same")
    edges = [(tiers[0][ours][side], tiers[1][theirs][side]) for ours, theirs in pairs for side in (0, 1)]
    return Warp.through(np.array(edges))


def warping_path(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Dynamic time warping by squared distance: steps × a row of each. Memory grows only with length."""
    lows, highs = np.zeros(len(first), int), np.full(len(first), len(second))
    if len(first) * len(second) > _MOST_CELLS:
        rows, columns = (_COARSER * warping_path(_pooled(first), _pooled(second))).T
        own = np.arange(len(first))
        lows = (columns[np.searchsorted(rows, own - _RADIUS)] - _RADIUS).clip(0)
        highs = (columns[np.searchsorted(rows, own + _RADIUS, "right") - 1] + _RADIUS).clip(max=len(second))
    return _trace_back(_least_costs(first, second, lows, highs), lows)


def _least_costs(
    first: np.ndarray, second: np.ndarray, lows: np.ndarray, highs: np.ndarray
) -> list[np.ndarray]:
    """Of a path to each cell of each row's band."""
    squares, totals = (second**2).sum(axis=1), []
    above = np.r_[0.0, np.full(len(second), np.inf)]  # the row before, one cell to the right
    for frame, low, high in zip(first, lows, highs, strict=True):
        costs = (squares[low:high] - 2 * second[low:high] @ frame + frame @ frame).astype(float)
        entering = np.minimum(above[low:high], above[low + 1 : high + 1] + _STRETCH_COST) + costs
        # Steps along the row are a running minimum, once their own costs are taken out.
        along = (costs + _STRETCH_COST).cumsum()
        totals.append(np.minimum.accumulate(entering - along) + along)
        above[low], above[low + 1 : high + 1] = np.inf, totals[-1]
    return totals


def _trace_back(totals: list[np.ndarray], lows: np.ndarray) -> np.ndarray:
    def total(row: int, column: int) -> float:
        is_inside = row >= 0 and 0 <= column - lows[row] < len(totals[row])
        return totals[row][column - lows[row]] if is_inside else np.inf

    path = [(len(totals) - 1, int(lows[-1]) + len(totals[-1]) - 1)]
    while path[-1] != (0, 0):
        row, column = path[-1]
        steps = {
            (row - 1, column - 1): 0.0,
            (row - 1, column): _STRETCH_COST,
            (row, column - 1): _STRETCH_COST,
        }
        path.append(min(steps, key=lambda cell: total(*cell) + steps[cell]))
    return np.array(path[::-1])


def _pooled(frames: np.ndarray) -> np.ndarray:
    return np.add.reduceat(frames, np.arange(0, len(frames), _COARSER)) / _COARSER


def _features(estimate: Estimate) -> np.ndarray:
    assert estimate.phones is not None
    movement = estimate.mean * estimate.speech[:, None] / (_MOVEMENT_SCALE * np.sqrt(estimate.mean.shape[1]))
    return np.hstack([np.exp(estimate.phones / 2), movement]).astype(np.float32)


def _smoothed(times: np.ndarray) -> np.ndarray:
    """A moving mean, whose ends stay where they are."""
    padded = np.pad(times, ((_SMOOTHING // 2,) * 2, (0, 0)), "reflect", reflect_type="odd")
    return np.lib.stride_tricks.sliding_window_view(padded, _SMOOTHING, axis=0).mean(axis=2)


def _comparable(labels: list[str]) -> list[str]:
    """IPA for a tier of phones, and small letters for any other."""
    symbols = to_ipa(labels) if is_phone_tier(labels) else [None] * len(labels)
    return [symbol or label.strip().lower() for label, symbol in zip(labels, symbols, strict=True)]
