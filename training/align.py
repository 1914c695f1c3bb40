"""Label the teaching speech by forced alignment with the model so far.

A network that hears a wide context knows which phones there are, but is free to put their edges
anywhere, and would learn its own habit again. So Gaussians of single spectra, fitted to a first
pass, take part in the later passes: they hold the edges where the sound changes.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from scipy import fft, sparse

from tonguetrace.acoustics.log_mel import log_mel, normalise
from tonguetrace.learning.network import fast_products
from tonguetrace.phonetics.inventory import SILENCE, Inventory
from training.inventory import INVENTORY
from training.labels import UNKNOWN, Labels
from training.listener import FRONT_END, Listener
from training.pronunciations import pronounce
from training.recordings import Recordings
from training.released import ReleasedListener
from training.speech import SpeechTake, teaching_speech
from training.viterbi import THIRDS, Graph, best_paths

# These were chosen on TIMIT's regions 1 and 3.
_LIKENESS_FALL = 3.0  # nats for each unit of distance between a label and a sound that was heard
_WORST_FRAME = -8.0
_THIRDS_WEIGHT, _GAUSSIAN_WEIGHT = 0.5, 0.4
_PASSES = 2
_CEPSTRA = 13
_WINDOW = 800  # spectra that the network hears at once
_SIDE_BY_SIDE = 24
_OUTLIER = 2.5  # robust SDs under its language's usual fit, past which a text is not what was said


@dataclass(frozen=True)
class Heard:
    """One utterance, every 10 ms."""

    phones: np.ndarray
    log_thirds: np.ndarray
    cepstra: np.ndarray  # with their slopes, less the utterance's mean

    @classmethod
    def of(cls, listener: Listener | ReleasedListener, samples: np.ndarray) -> "Heard":
        spectra = log_mel(samples)
        scaled = torch.from_numpy(FRONT_END.normalised(spectra))[None]
        length = 2 * -(-len(spectra) // (2 * -(-len(spectra) // _WINDOW)))
        with torch.no_grad(), fast_products():
            parts = [listener.posteriors(window) for window in scaled.split(length, dim=1)]
        phones, thirds = (torch.cat(own, dim=1)[0].float().numpy() for own in zip(*parts, strict=True))
        cepstra = fft.dct(normalise(spectra), norm="ortho")[:, :_CEPSTRA]
        slopes = np.gradient(cepstra, axis=0)
        features = np.hstack([cepstra - cepstra.mean(axis=0), slopes, np.gradient(slopes, axis=0)])
        return cls(phones.astype("f2"), np.log(thirds + 0.01).astype("f2"), features.astype("f2"))

    def powers(self) -> np.ndarray:
        cepstra = self.cepstra.astype(np.float32)
        return np.hstack([np.ones_like(cepstra[:, :1]), cepstra, cepstra**2])


def label(folder: Path, data: Path, decoded: Path, network: Path | None = None) -> None:
    """Without a `network` of this recipe's own, by the released one."""
    listener = Listener.load(network) if network else ReleasedListener().eval()
    recordings, utterances = Recordings.load(decoded), teaching_speech(data)
    graphs = {index: Graph.of(words) for index, words in enumerate(pronounce(utterances)) if words}
    heard = {index: Heard.of(listener, recordings.sound(recordings.frames(index))) for index in graphs}
    paths = align(listener.inventory, graphs, heard)
    fits = {
        index: _fit(listener.inventory, graphs[index], heard[index], path) for index, path in paths.items()
    }
    symbols = sorted({symbol for graph in graphs.values() for symbol in graph.symbols})
    count = recordings.starts[-1]
    labels = Labels(
        np.array(symbols), np.full(count, UNKNOWN, np.int16), np.ones(count, np.int8), np.full(count, 2, "f2")
    )
    for index in _believable(fits, utterances):
        frames, graph, (token, third) = (
            recordings.frames(index),
            graphs[index],
            np.divmod(paths[index], THIRDS),
        )
        is_sound = np.array(graph.symbols) != SILENCE
        labels.symbol[frames] = np.searchsorted(symbols, graph.symbols)[token]
        labels.third[frames] = np.where(is_sound[token], third, 1)
        if scores := utterances[index].expert_scores:
            expert = np.full(len(is_sound), 2.0)
            expert[is_sound] = scores
            labels.expert[frames] = expert[token]
    labels.save(folder)


def align(inventory: Inventory, graphs: dict[int, Graph], heard: dict[int, Heard]) -> dict[int, np.ndarray]:
    """Each frame's state, for the utterances that are long enough for their text."""
    order, paths, gaussians = sorted(graphs, key=lambda index: len(heard[index].phones)), {}, None
    for _ in range(_PASSES):
        if paths:
            gaussians = _fit_gaussians(graphs, heard, paths)
        for start in range(0, len(order), _SIDE_BY_SIDE):
            batch = order[start : start + _SIDE_BY_SIDE]
            scores = [_scores(inventory, graphs[index], heard[index], gaussians) for index in batch]
            found = best_paths([graphs[index] for index in batch], scores)
            paths |= {index: path for index, path in zip(batch, found, strict=True) if path is not None}
    return paths


def _log_likeness(inventory: Inventory, symbols: list[str], heard: Heard) -> np.ndarray:
    """Frames × symbols."""
    apart = np.column_stack([inventory.distances(symbol) for symbol in symbols])
    likeness = np.exp(-_LIKENESS_FALL * (apart - apart.min(axis=0))).astype(np.float32)
    return np.log(heard.phones.astype(np.float32) @ likeness + np.float32(np.exp(_WORST_FRAME)))


def _gaussian_of_states(symbols: list[str]) -> np.ndarray:
    classes = np.array([INVENTORY.distances(symbol).argmin() for symbol in symbols])
    return (THIRDS * classes[:, None] + np.arange(THIRDS)).ravel()


def _scores(inventory: Inventory, graph: Graph, heard: Heard, gaussians: np.ndarray | None) -> np.ndarray:
    """Frames × the graph's states."""
    kinds, kind_of_phone = np.unique(graph.symbols, return_inverse=True)
    symbols = kinds.tolist()
    thirds = np.where((kinds == SILENCE)[:, None], 1, np.arange(THIRDS)).ravel()
    scores = _log_likeness(inventory, symbols, heard).repeat(THIRDS, axis=1)
    scores += _THIRDS_WEIGHT * heard.log_thirds.astype(np.float32)[:, thirds]
    if gaussians is not None:
        scores += _GAUSSIAN_WEIGHT * heard.powers() @ gaussians[:, _gaussian_of_states(symbols)]
    return scores.take((THIRDS * kind_of_phone[:, None] + np.arange(THIRDS)).ravel(), axis=1)


def _fit_gaussians(
    graphs: dict[int, Graph], heard: dict[int, Heard], paths: dict[int, np.ndarray]
) -> np.ndarray:
    """Weights that turn `Heard.powers` into each state's log likelihood, with a variance for each feature."""
    sums = np.zeros((THIRDS * len(INVENTORY), 1 + 6 * _CEPSTRA))
    for index, path in paths.items():
        owner = _gaussian_of_states(graphs[index].symbols)[path]
        membership = (np.ones(len(path), np.float32), owner, np.arange(len(path) + 1))
        sums += sparse.csc_array(membership, (len(sums), len(path))) @ heard[index].powers()
    # A state that has few frames leans on all the others.
    sums += 20 * sums.sum(axis=0) / sums[:, 0].sum()
    mean, square = np.split(sums[:, 1:] / sums[:, :1], 2, axis=1)
    variance = square - mean**2
    constant = -0.5 * (np.log(variance) + mean**2 / variance).sum(axis=1, keepdims=True)
    return np.hstack([constant, mean / variance, -0.5 / variance]).T.astype(np.float32)


def _fit(inventory: Inventory, graph: Graph, heard: Heard, path: np.ndarray) -> float:
    """The mean log likeness along the path. Pauses count only where the network hears none."""
    own = _log_likeness(inventory, graph.symbols, heard)[np.arange(len(path)), path // THIRDS]
    return float(own.sum() / (np.array(graph.symbols)[path // THIRDS] != SILENCE).sum())


def _believable(fits: dict[int, float], utterances: list[SpeechTake]) -> Iterator[int]:
    """Learners' and the phonetician's odd sounds are wanted. Elsewhere a poor fit is a wrong text."""
    groups = defaultdict(list)
    for index in fits:
        groups[utterances[index].corpus, utterances[index].language].append(index)
    for (corpus, _), indices in groups.items():
        own = np.array([fits[index] for index in indices])
        least = np.median(own) - _OUTLIER * 1.4826 * np.median(np.abs(own - np.median(own)))
        yield from np.array(indices)[(own >= least) | (corpus in ("speechocean762", "ipa-sounds"))]
