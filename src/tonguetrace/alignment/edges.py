"""From a path of states to stretches of time, with edges that lie between frames.

The weights and lengths were chosen on TIMIT's regions 1 and 3. `benchmarks/alignment_offsets.py` takes
the offsets from the same speech.
"""

import json
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tonguetrace.alignment.graph import Graph, Kind, Unit
from tonguetrace.alignment.posteriors import STEP, Posteriors
from tonguetrace.phonetics.inventory import SILENCE
from tonguetrace.phonetics.ipa import phone
from tonguetrace.phonetics.words import ANY_SPEECH

_REACH = 10  # frames by which an edge may move from the best path's
# What speaks for each place of an edge: the model's scores, which repeat themselves from frame to frame;
# which side's spectrum each frame is more like; how fast the spectrum changes; and the usual lengths.
_SCORE_WEIGHT, _LIKENESS_WEIGHT, _CHANGE_WEIGHT, _LENGTH_WEIGHT = 0.35, 1.0, 2.0, 1.5
_SIDE = 12  # frames at most, whose mean spectrum stands for one side of an edge
_USUAL_LENGTHS = {
    "reduced": 0.06,
    "vowel": 0.11,
    "long": 0.14,
    "voiced": 0.06,
    "voiceless": 0.09,
    "word": 0.35,
}
# Seconds from where the model puts an edge to where phoneticians do, by the kinds of sound that meet there.
OFFSETS_FILE = Path(__file__).parents[1] / "data" / "edge_offsets.json"
OFFSETS: dict[str, dict[str, float]] = json.loads(OFFSETS_FILE.read_text("utf-8"))


class Stretch(NamedTuple):
    start: float
    end: float
    unit: Unit
    match: float  # the mean score of its frames


def stretches_of(path: np.ndarray, graph: Graph, scores: np.ndarray, posteriors: Posteriors) -> list[Stretch]:
    """One for each phone, pause and piece of other speech, from the first frame to the last."""
    path = _without_unsaid(path, graph)
    numbers, columns = graph.unit_of_state[path], graph.trellis.columns[path]
    frames = np.r_[0, np.flatnonzero(np.diff(numbers)) + 1, len(path)]
    units = [graph.units[number] for number in numbers[frames[:-1]]]
    symbols = [unit.symbol for unit in units]
    inner = posteriors.start + STEP * (_edges(frames, symbols, columns, scores, posteriors.levels) - 0.5)
    times = [posteriors.start, *inner.tolist(), posteriors.end]
    matches = np.add.reduceat(scores[np.arange(len(path)), columns], frames[:-1]) / np.diff(frames)
    return list(map(Stretch, times, times[1:], units, matches.tolist()))


@cache
def usual_length(symbol: str) -> float:
    """In seconds, in read speech. A pause has none."""
    if symbol in (SILENCE, ANY_SPEECH):
        return np.nan if symbol == SILENCE else _USUAL_LENGTHS["word"]
    sound = phone(symbol)
    if sound.then or sound.long:
        return _USUAL_LENGTHS["long"]
    if sound.is_vowel:
        return _USUAL_LENGTHS["reduced" if symbol in ("ə", "ɪ", "ʊ") else "vowel"]
    return _USUAL_LENGTHS["voiced" if sound.voiced else "voiceless"]


@cache
def kind_of(symbol: str) -> str:
    """One of pause, stop, fricative, nasal, approximant and vowel."""
    if symbol in (SILENCE, ANY_SPEECH):
        return "pause" if symbol == SILENCE else "vowel"
    manner = phone(symbol).manner
    return {"affricate": "stop", "click": "stop", "trill": "approximant", "tap": "approximant"}.get(
        manner, manner
    )


def _without_unsaid(path: np.ndarray, graph: Graph) -> np.ndarray:
    """The frame that stands for an unsaid token goes to the state before it, or at the start after it."""
    is_real = np.array([unit.kind is not Kind.UNSAID for unit in graph.units])[graph.unit_of_state[path]]
    return path[np.maximum.accumulate(np.where(is_real, np.arange(len(path)), is_real.argmax()))]


def _edges(
    frames: np.ndarray, symbols: list[str], columns: np.ndarray, scores: np.ndarray, levels: np.ndarray
) -> np.ndarray:
    """Each inner edge, in frames: its mean place if the others stay where they are, and its offset."""
    edges, shifts, lengths = frames[1:-1, None], np.arange(-_REACH, _REACH + 1), np.diff(frames)[:, None]
    places = (edges + shifts).clip(0, len(scores) - 1)
    for_the_earlier = _SCORE_WEIGHT * (scores[places, columns[edges - 1]] - scores[places, columns[edges]])
    for_the_earlier += _LIKENESS_WEIGHT * _likeness_to_the_earlier(levels, frames, places)
    evidence = for_the_earlier.cumsum(axis=1) - for_the_earlier + _CHANGE_WEIGHT * _change(levels)[places]
    evidence -= _LENGTH_WEIGHT * _imbalance(lengths[:-1] + shifts, lengths[1:] - shifts, symbols)
    # Neither neighbour may lose half its length, so edges cannot cross.
    earliest, latest = -(lengths[:-1] - 0.5) / 2, (lengths[1:] - 0.5) / 2
    evidence[(shifts < earliest) | (shifts > latest)] = -np.inf
    weights = np.exp(evidence - evidence.max(axis=1, keepdims=True))
    offsets = np.array([OFFSETS[before][after] for before, after in pairwise(map(kind_of, symbols))]) / STEP
    moves = weights @ shifts / weights.sum(axis=1) + offsets
    return edges[:, 0] + moves.clip(earliest[:, 0], latest[:, 0])


def _likeness_to_the_earlier(levels: np.ndarray, frames: np.ndarray, places: np.ndarray) -> np.ndarray:
    """How much nearer the spectrum at each place is to that before its edge than to that after it."""
    totals, edges = np.pad(levels.cumsum(axis=0, dtype=float), ((1, 0), (0, 0))), frames[1:-1]
    earlier, later = (
        ((totals[far] - totals[edges]) / (far - edges)[:, None])[:, None]
        for far in (np.maximum(frames[:-2], edges - _SIDE), np.minimum(frames[2:], edges + _SIDE))
    )
    return _apart(levels[places], later) - _apart(levels[places], earlier)


def _change(levels: np.ndarray) -> np.ndarray:
    """From the two frames before each, to it and the next."""
    padded = np.pad(levels, ((2, 1), (0, 0)), "edge")
    pairs = (padded[1:] + padded[:-1]) / 2
    return _apart(pairs[2:], pairs[:-2])


def _apart(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.sqrt(((first - second) ** 2).mean(axis=-1))


def _imbalance(earlier: np.ndarray, later: np.ndarray, symbols: list[str]) -> np.ndarray:
    """How unusual the ratio of two neighbours' lengths is, whatever the pace. Beside a pause, none is."""
    usual = np.array([usual_length(symbol) for symbol in symbols])[:, None]
    return np.nan_to_num(np.log(earlier.clip(1) / later.clip(1) * usual[1:] / usual[:-1]) ** 2)
