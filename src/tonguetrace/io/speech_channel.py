"""Which channels of a recording hold speech, and whether it is one speaker's."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

SURVEY_RATE = 8000
_FRAME = 256
_BAND_EDGES = np.unique(np.geomspace(2, 124, 22).round().astype(int))
_FORMANT_BANDS = _BAND_EDGES[:-1] * SURVEY_RATE / _FRAME >= 450
# Cosines 2 to 7 across the bands see formants, but neither level nor tilt.
_RIPPLES = np.cos(np.outer(np.linspace(0, np.pi, len(_BAND_EDGES) - 1), np.arange(2, 8))).astype("f4")
_LOUD = 0.01  # of the power of the loudest frame around
_STRETCH = 300  # frames, about 10 s, over which a channel's level and usual shape are taken
_FORMANT_SHARE = 0.15  # of speech's power at least; a laryngograph has far less
_AS_GOOD = 0.75  # of the best channel's formant movement

# These separate the cases of `python -m benchmarks.channels`.
_REACH = 10  # frames: one voice may reach another microphone 0.3 s later, by echo or by latency
_OWN_TURN = 10**1.5  # a channel is this much louder, against the other, than it is in the other's turns
_LEAST_MOVEMENT = 8.0  # about half a second of speech
_LEAST_MOVEMENT_A_FRAME = 0.25
_OVER_A_LULL = 10.0
_SAME_VOICE = 0.4  # correlation of two channels' formants
_FRAMES_COMPARED = 20_000


@dataclass(frozen=True)
class Survey:
    """One channel, in frames of 32 ms."""

    power: np.ndarray
    formant_power: np.ndarray
    shape: np.ndarray  # frames × ripples

    @cached_property
    def loud(self) -> np.ndarray:
        return self.power > _LOUD * _near(self.power, _STRETCH // 2).max(axis=1)

    @cached_property
    def bursts(self) -> np.ndarray:
        """The loud frames that stand out from a lull close by, as syllables do and steady noise does not."""
        return self.loud & (self.power > _OVER_A_LULL * _near(self.power, _REACH).min(axis=1))

    def movement(self, frames: np.ndarray) -> float:
        """How far the spectrum's shape moves over the frames of a mask, summed.

        Silence, sync pulses and a laryngograph have a spectrum of one shape, however loud they are.
        """
        starts = range(0, len(frames), _STRETCH)
        stretches = (start + np.flatnonzero(frames[start : start + _STRETCH]) for start in starts)
        return sum(self._movement_over(stretch) for stretch in stretches if len(stretch))

    def has_speech(self, frames: np.ndarray) -> bool:
        return self.movement(frames) > max(_LEAST_MOVEMENT, _LEAST_MOVEMENT_A_FRAME * frames.sum())

    def _movement_over(self, index: np.ndarray) -> float:
        departure = self.shape[index] - self.shape[index].mean(axis=0)
        # Products of neighbouring frames keep what lasts, and cancel the flicker of noise.
        lasting = max(0.0, float((departure[1:] * departure[:-1]).sum())) / 10
        formant_share = float(np.mean(self.formant_power[index] / self.power[index]))
        return lasting * min(1.0, formant_share / _FORMANT_SHARE) ** 2

    def padded(self, length: int) -> "Survey":
        more = (0, length - len(self.power))
        return Survey(
            np.pad(self.power, more), np.pad(self.formant_power, more), np.pad(self.shape, (more, (0, 0)))
        )


def survey(blocks: Iterable[np.ndarray]) -> list[Survey]:
    """A survey of each channel, from blocks of samples × channels at `SURVEY_RATE`."""
    pieces = [_survey_block(np.nan_to_num(block)) for block in blocks]
    arrays = [np.concatenate(parts, axis=1) for parts in zip(*pieces, strict=True)]
    return [Survey(*channel) for channel in zip(*arrays, strict=True)]


def speakers_channels(surveys: Sequence[Survey]) -> list[int]:
    """The best channel of each speaker, counted from 1. There is always at least one."""
    length = max(len(channel.power) for channel in surveys)
    surveys = [channel.padded(length) for channel in surveys]
    movement = np.array([channel.movement(channel.loud) for channel in surveys])
    energy = np.array([channel.formant_power.sum() for channel in surveys])
    # Two microphones, or crosstalk: both hold the speech, and the louder holds it better.
    chosen = [int(np.argmax(np.where(movement >= _AS_GOOD * movement.max(), energy, -1)))]
    for index in map(int, np.argsort(-energy)):
        if index not in chosen and all(_is_another_voice(surveys[index], surveys[i]) for i in chosen):
            chosen.append(index)
    return sorted(index + 1 for index in chosen)


def _survey_block(block: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    frames = np.pad(block, ((0, -len(block) % _FRAME), (0, 0))).T.reshape(block.shape[1], -1, _FRAME)
    frames = frames - frames.mean(axis=2, keepdims=True)
    spectrum = np.fft.rfft(frames * np.hanning(_FRAME).astype("f4"))
    bands = np.add.reduceat(spectrum.real**2 + spectrum.imag**2, _BAND_EDGES, axis=2)[..., :-1]
    shape = np.log10(bands + 1e-4 * bands.max(axis=2, keepdims=True) + 1e-30) @ _RIPPLES
    return bands.sum(axis=2), bands[..., _FORMANT_BANDS].sum(axis=2), shape


def _is_another_voice(channel: Survey, known: Survey) -> bool:
    """Whether `channel` has turns of speech that `known` lacks, or other speech at the same time."""
    if not channel.has_speech(channel.bursts):
        return False
    return channel.has_speech(_own_turns(channel, known)) or _likeness(channel, known) < _SAME_VOICE


def _own_turns(channel: Survey, known: Survey) -> np.ndarray:
    ours, theirs = (_near(each.formant_power, _REACH).max(axis=1) + 1e-20 for each in (channel, known))
    # The microphones' gains are unknown, so go by how much of the known voice leaks into this channel.
    leak = np.quantile((ours / theirs)[known.bursts], 0.1) if known.bursts.any() else 0.0
    audible = ours > _LOUD * theirs
    return channel.bursts & audible & (ours > _OWN_TURN * leak * theirs)


def _likeness(channel: Survey, known: Survey) -> float:
    """The correlation of the two spectra's shapes where both are loud, at the lag where it is highest."""
    theirs_loud, best = known.loud, 0.0
    frames = np.flatnonzero(channel.bursts)[:_FRAMES_COMPARED]
    for lag in range(-_REACH, _REACH + 1):
        lagged = (frames + lag).clip(0, len(theirs_loud) - 1)
        if (both := theirs_loud[lagged]).sum() > _REACH:
            ours, theirs = channel.shape[frames[both]], known.shape[lagged[both]]
            ours, theirs = ours - ours.mean(axis=0), theirs - theirs.mean(axis=0)
            best = max(best, (ours * theirs).sum() / (np.linalg.norm(ours) * np.linalg.norm(theirs) + 1e-9))
    return best


def _near(values: np.ndarray, reach: int) -> np.ndarray:
    """For each value, those within `reach` of it."""
    return sliding_window_view(np.pad(values, reach, "edge"), 2 * reach + 1)
