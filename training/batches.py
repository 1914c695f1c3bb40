"""Random, augmented stretches of the open speech, with what is taught for every 10 ms."""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import torch
from scipy import fft

from tonguetrace.acoustics.log_mel import HOP, log_mel
from training.augment import Augmenter
from training.inventory import INVENTORY
from training.recordings import Recordings
from training.speech import SpeechTake, teaching_speech
from training.teaching import load_frames, pause_frame, token_starts

# Many voices and languages matter more than many minutes of one.
_SHARES = {
    "common-voice": 0.49,
    "librispeech": 0.23,
    "speechocean762": 0.2,
    "festvox-ru": 0.025,
    "asterisk": 0.02,
    "ipa-sounds": 0.025,
    "grid": 0.01,
}
# Speed changes the tract's length and the pitch together: up to a child's, down to a large man's.
_SPEEDS = (0.86, 1.22)
_TEMPOS = (0.4, 1.15)  # words said alone are slow
_AROUND_A_RARE_SOUND = 0.35  # share of stretches, for which each sound is about as likely as any other
_FEWEST_TOKENS = 400  # rarer sounds than this are not repeated more, or they would be learned by heart
_SPLICED = 0.25  # share of stretches
_BACKWARD = 0.08  # speech played backward has sounds in orders that its own language forbids
_VOWEL_END = 14  # frames in which the velum opens ahead of a nasal
_SPLICE_REACH = 12  # joins between which a stretch may jump, so that it stays with one speaker

# For each class, and last for an unknown one.
_IS_ORAL_VOWEL = np.array(
    [bool(s and s.is_vowel and not s.nasal) for s in map(INVENTORY.phones.get, [*INVENTORY, None])]
)


class Examples:
    def __init__(self, data: Path, decoded: Path, prepared: Path, seed: int) -> None:
        recordings, frames, utterances = (
            Recordings.load(decoded),
            load_frames(prepared),
            teaching_speech(data),
        )
        self.recordings, self.frames, self.rng = recordings, frames, np.random.default_rng(seed)
        self.augment = Augmenter(data, voices(recordings, utterances), self.rng)
        self._pause = pause_frame()
        known = np.add.reduceat(frames["phone"] >= 0, recordings.starts[:-1], dtype=int)
        totals = Counter[str]()
        for utterance, count in zip(utterances, known, strict=True):
            totals[utterance.corpus] += count
        self._cumulative = np.cumsum(known * [_SHARES[u.corpus] / totals[u.corpus] for u in utterances])
        starts = token_starts(frames["phone"], frames["third"])[1:]
        tokens = starts[frames["phone"][starts] > 0]
        rarity = 1 / (np.bincount(frames["phone"][tokens]) + _FEWEST_TOKENS)[frames["phone"][tokens]]
        self._rare = self.rng.choice(tokens, 100_000, p=rarity / rarity.sum())
        self._vowel_ends = starts[_IS_ORAL_VOWEL[frames["phone"][starts - 1]] & (frames["phone"][starts] > 0)]

    def draw(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """`count` log10 spectra, and the frames that go with them."""
        rng = self.rng
        speed = 1.0 if rng.random() < 0.35 else np.exp(rng.uniform(*np.log(_SPEEDS)))
        tempo = 1.0 if rng.random() < 0.7 else rng.uniform(*_TEMPOS)
        length = fft.next_fast_len(round(count * tempo * HOP) + HOP, real=True)
        taken = fft.next_fast_len(round(length * speed), real=True)
        source = self._source_frames(taken // HOP + 2, spliced=rng.random() < _SPLICED)
        sound = self.recordings.samples.reshape(-1, HOP)[source].ravel()[:taken].astype(np.float32)
        sound = fft.irfft(fft.rfft(sound), length)
        centres = np.round(np.arange(count) * tempo * HOP).astype(int)
        frames = self._taught(source)[np.round(centres * taken / length / HOP).astype(int)]
        spectra = log_mel(self._degraded(sound, frames, centres), centres)
        return (spectra[::-1], frames[::-1]) if rng.random() < _BACKWARD else (spectra, frames)

    def _taught(self, source: np.ndarray) -> np.ndarray:
        """An oral vowel's end teaches nasality only before a splice, where the next sound cannot tell."""
        frames = self.frames[source]
        own_sequel_follows = np.roll(source, -_VOWEL_END) == source + _VOWEL_END
        next_end = self._vowel_ends[
            np.searchsorted(self._vowel_ends, source).clip(max=len(self._vowel_ends) - 1)
        ]
        at_its_end = _IS_ORAL_VOWEL[frames["phone"]] & (next_end - source <= _VOWEL_END)
        frames["velum"][at_its_end & own_sequel_follows] = np.nan
        return frames

    def _source_frames(self, count: int, *, spliced: bool) -> np.ndarray:
        """Where spliced, what follows a vowel is not what followed it, so the vowel must speak for itself."""
        rng = self.rng
        own = self.recordings.frames(np.searchsorted(self._cumulative, rng.random() * self._cumulative[-1]))
        middle = (
            rng.choice(self._rare)
            if rng.random() < _AROUND_A_RARE_SOUND
            else rng.integers(own.start, own.stop)
        )
        start = np.clip(middle - count // 2, 0, len(self.frames) - count)
        if not spliced:
            return start + np.arange(count)
        ends, runs = self._vowel_ends, []
        home = np.searchsorted(ends, start + count // 2).clip(_SPLICE_REACH, len(ends) - 2 * _SPLICE_REACH)
        while sum(map(len, runs)) < count:
            first = home + rng.integers(-_SPLICE_REACH, _SPLICE_REACH)
            runs.append(np.arange(ends[first], ends[first + rng.choice([1, 1, 2])]))
        return np.concatenate(runs)[:count]

    def _degraded(self, sound: np.ndarray, frames: np.ndarray, centres: np.ndarray) -> np.ndarray:
        """`frames` is changed to match."""
        rng, augment, kind = self.rng, self.augment, self.rng.random()
        first, last = np.sort(rng.integers(len(sound), size=2))
        if kind < 0.05:
            frames[:] = self._pause
            return augment.no_speech(len(sound))
        if kind < 0.075 and len(sound) > 4 * HOP:
            sound, frames["voiced"] = augment.whispered(sound), 0
        elif kind < 0.16:  # a quiet turn beside a loud one
            sound[slice(first) if rng.random() < 0.5 else slice(first, None)] *= 10 ** -rng.uniform(0.4, 1.7)
        elif kind < 0.22:  # a word alone
            sound[:first] = sound[last:] = 0
            frames[(centres < first) | (centres >= last)] = self._pause
        sound = augment(sound)
        if kind > 0.96:  # cut out, or bleeped
            loudness = (kind > 0.98) * sound.std() * 10 ** rng.uniform(0, 2)
            sound[first:last] = loudness * augment.tone(last - first)
            frames[(centres >= first) & (centres < last)] = self._pause
        return sound


def voices(recordings: Recordings, utterances: list[SpeechTake]) -> list[np.ndarray]:
    """Unbroken speech to make babble from."""
    chosen = [index for index, u in enumerate(utterances) if u.corpus in ("librispeech", "common-voice")]
    stretches = (recordings.frames(index) for index in chosen[::4])
    return [np.asarray(recordings.samples[own.start * HOP : own.stop * HOP]) for own in stretches]


class _Endless(torch.utils.data.IterableDataset):
    def __init__(self, make: Callable[[], object]) -> None:
        self.make = make

    def __iter__(self) -> Iterator[object]:
        while True:
            yield self.make()


def made_ahead(make: Callable[[], object]) -> Iterator:
    """Call `make` without end in another process, so that a second core has work. Arrays become tensors."""
    loader = torch.utils.data.DataLoader(_Endless(make), None, num_workers=1, multiprocessing_context="fork")
    return iter(loader)
