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
_LOUD, _LULL = 0.01, 0.002  # of the power of the loudest frame around
_STRETCH = 300  # frames, about 10 s, over which a channel's level and usual shape are taken
_FORMANT_SHARE = 0.15  # of speech's power at least; a laryngograph has far less
_HOLDS_SPEECH = 0.45  # of the most evidence that any channel has, which echo can double
_AS_CLEAR = 1.5  # dB

# These separate the cases of `python -m benchmarks.channels`.
_REACH = 10  # frames: one voice may reach another microphone 0.3 s later, by echo or by latency
_OWN_TURN = 10**1.5  # a channel is this much louder, against the other, than it is in the other's turns
_LEAST_MOVEMENT = 8.0  # about half a second of speech
_LEAST_MOVEMENT_A_FRAME = 0.6
_LEAST_IN_LULLS = 0.03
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
    def syllables(self) -> np.ndarray:
        """The frames whose formants are loud, and stand out from a lull close by as steady noise does not."""
        top, lull = (
            _near(self.formant_power, _STRETCH // 2).max(axis=1),
            _near(self.formant_power, _REACH).min(axis=1),
        )
        return self.formant_power > np.maximum(_LOUD * top, _OVER_A_LULL * lull)

    @property
    def evidence(self) -> float:
        """How much this channel is like a microphone on a speaker."""
        if not self.loud.any():
            return 0.0
        formant_share = float(np.mean(self.formant_power[self.loud] / self.power[self.loud]))
        return self._movement(self.loud) * min(1.0, formant_share / _FORMANT_SHARE) ** 2

    @property
    def clarity(self) -> float:
        """How many dB deep the dips between syllables are. Echo and noise fill them, whatever the gain."""
        top = _near(self.formant_power, _REACH).max(axis=1).astype(float) + 1e-30
        return float(np.average(-10 * np.log10(self.formant_power / top + 1e-4), weights=top))

    def has_speech(self, frames: np.ndarray) -> bool:
        return self._movement(frames) > max(_LEAST_MOVEMENT, _LEAST_MOVEMENT_A_FRAME * frames.sum())

    def _movement(self, frames: np.ndarray) -> float:
        """How far the spectrum's shape moves over the frames of a mask, summed.

        Silence, sync pulses and a laryngograph have a spectrum of one shape, however loud they are.
        """
        total = 0.0
        for start in range(0, len(frames), _STRETCH):
            if len(shape := self.shape[start : start + _STRETCH][frames[start : start + _STRETCH]]):
                departure = shape - shape.mean(axis=0)
                # Products of neighbouring frames keep what lasts, and cancel the flicker of noise.
                total += max(0.0, float((departure[1:] * departure[:-1]).sum())) / 10
        return total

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
    chosen = [_best_channel(surveys)]
    for index in sorted(range(len(surveys)), key=lambda index: -surveys[index].clarity):
        if index not in chosen and all(_is_another_voice(surveys[index], surveys[i]) for i in chosen):
            chosen.append(index)
    return sorted(index + 1 for index in chosen)


def _best_channel(surveys: Sequence[Survey]) -> int:
    """Of the channels that hold speech, the clearest; and of those that are as clear, the loudest."""
    evidence = np.array([channel.evidence for channel in surveys])
    clarity = np.where(evidence >= _HOLDS_SPEECH * evidence.max(), [c.clarity for c in surveys], -np.inf)
    energy = [channel.formant_power.sum() for channel in surveys]
    return int(np.argmax(np.where(clarity >= clarity.max() - _AS_CLEAR, energy, -1)))


def _survey_block(block: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    frames = np.pad(block, ((0, -len(block) % _FRAME), (0, 0))).T.reshape(block.shape[1], -1, _FRAME)
    frames = frames - frames.mean(axis=2, keepdims=True)
    spectrum = np.fft.rfft(frames * np.hanning(_FRAME).astype("f4"))
    bands = np.add.reduceat(spectrum.real**2 + spectrum.imag**2, _BAND_EDGES, axis=2)[..., :-1]
    shape = np.log10(bands + 1e-4 * bands.max(axis=2, keepdims=True) + 1e-30) @ _RIPPLES
    return bands.sum(axis=2), bands[..., _FORMANT_BANDS].sum(axis=2), shape


def _is_another_voice(channel: Survey, known: Survey) -> bool:
    """Whether `channel` has turns of speech that `known` lacks, or other speech at the same time."""
    if not channel.has_speech(channel.syllables):
        return False
    if channel.has_speech(_own_turns(channel, known)):
        return True
    # A laryngograph has other formants too, but is silent when the voice is.
    is_lull = _near(known.power, 1).max(axis=1) < _LULL * _near(known.power, _STRETCH // 2).max(axis=1)
    in_lulls = is_lull[channel.syllables].mean()
    return bool(in_lulls > _LEAST_IN_LULLS) and _likeness(channel, known) < _SAME_VOICE


def _own_turns(channel: Survey, known: Survey) -> np.ndarray:
    ours, theirs = (_near(each.formant_power, _REACH).max(axis=1) + 1e-20 for each in (channel, known))
    # The microphones' gains are unknown, so go by how much of the known voice leaks into this channel.
    leak = np.quantile((ours / theirs)[known.syllables], 0.1) if known.syllables.any() else 0.0
    audible = ours > _LOUD * theirs
    return channel.syllables & audible & (ours > _OWN_TURN * leak * theirs)


def _likeness(channel: Survey, known: Survey) -> float:
    """The correlation of the two spectra's shapes where both are loud, at the lag where it is highest."""
    frames, correlations = np.flatnonzero(channel.syllables)[:_FRAMES_COMPARED], []
    for lag in range(-_REACH, _REACH + 1):
        lagged = (frames + lag).clip(0, len(known.loud) - 1)
        if (both := known.loud[lagged]).sum() > _REACH:
            ours, theirs = channel.shape[frames[both]], known.shape[lagged[both]]
            ours, theirs = ours - ours.mean(axis=0), theirs - theirs.mean(axis=0)
            correlations.append(
                (ours * theirs).sum() / (np.linalg.norm(ours) * np.linalg.norm(theirs) + 1e-9)
            )
    return max(correlations, default=1.0)  # with too little to compare, nothing shows another voice


def _near(values: np.ndarray, reach: int) -> np.ndarray:
    """For each value, those within `reach` of it."""
    return sliding_window_view(np.pad(values, reach, "edge"), 2 * reach + 1)
