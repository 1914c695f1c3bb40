"""Telling a speaker on each channel from one speaker on two microphones, in mixes of real speech."""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy import signal

from benchmarks.common import DATA, samples_of
from benchmarks.tables import record
from tonguetrace.io.sound import SAMPLE_RATE, SeveralSpeakersError, open_sound
from training.speech import librispeech

_MIXES = 30
Mix = Callable[[np.ndarray, np.ndarray, np.random.Generator], tuple[np.ndarray, np.ndarray]]


def in_a_hall(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Up to 100 ms late, with an echo of 0.3 to 1.5 s that is up to 10 dB over the direct sound."""
    time = np.arange(SAMPLE_RATE) / SAMPLE_RATE
    echo = rng.normal(size=len(time)) * 10 ** (-3 * time / rng.uniform(0.3, 1.5))
    latency = np.zeros(rng.integers(1600))
    response = np.r_[latency, 1, echo / np.linalg.norm(echo) * 10 ** rng.uniform(-0.3, 0.5)]
    return signal.fftconvolve(samples, response)[: len(samples)]


def turns(leak: float) -> Mix:
    def mix(first: np.ndarray, second: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        first, second = np.r_[first, 0 * second], np.r_[0 * first, second]
        return first + leak * np.roll(second, 50), second + leak * np.roll(first, 50)

    return mix


def hissing(samples: np.ndarray, decibels: float, rng: np.random.Generator) -> np.ndarray:
    return samples + rng.normal(0, samples.std() * 10 ** (-decibels / 20), len(samples))


def thin(samples: np.ndarray) -> np.ndarray:
    return signal.sosfilt(signal.butter(2, [400, 2500], "bandpass", fs=SAMPLE_RATE, output="sos"), samples)


@cache
def noises() -> list[np.ndarray]:
    return [samples_of(path) for path in sorted((DATA / "noise").glob("*.opus"))]


def ambient(length: int, rng: np.random.Generator) -> np.ndarray:
    noise = np.resize(noises()[rng.integers(len(noises()))][SAMPLE_RATE:], length)
    return noise / noise.std()


CASES: dict[str, tuple[int, Mix]] = {
    "Turns, no crosstalk": (2, turns(0)),
    "Turns, crosstalk at −20 dB": (2, turns(0.1)),
    "Turns, crosstalk at −12 dB": (2, turns(0.25)),
    "Both speak at once": (2, lambda first, second, rng: (first, second)),
    "A second microphone with another response": (1, lambda first, _, rng: (first, thin(first))),
    "A second microphone with hiss at 5 dB": (1, lambda first, _, rng: (first, hissing(first, 5, rng))),
    "A second microphone far off in a hall": (1, lambda first, _, rng: (first, in_a_hall(first, rng))),
    "Ambient noise on the other channel": (1, lambda first, _, rng: (first, ambient(len(first), rng))),
}


def speakers_found(first: np.ndarray, second: np.ndarray, rng: np.random.Generator) -> int:
    """With gains up to 12 dB apart, and a noise floor."""
    both = np.column_stack([hissing(first, 45, rng), hissing(second, 45, rng) * 10 ** rng.uniform(-0.6, 0.6)])
    try:
        open_sound(both, sample_rate=SAMPLE_RATE)
    except SeveralSpeakersError as error:
        return len(error.channels)
    return 1


def main(*, scored: bool = True) -> None:
    rng = np.random.default_rng(0)
    utterances = [utterance for utterance in librispeech(DATA) if utterance.scored == scored]
    clips = [samples_of(utterances[i].path) for i in rng.permutation(len(utterances))[:_MIXES]]
    clips = [np.resize(clip / clip.std(), 12 * SAMPLE_RATE) for clip in clips]
    rows = []
    for case, (speakers, mix) in CASES.items():
        right = []
        for first, second in zip(clips, clips[1:] + clips[:1], strict=True):
            length = rng.integers(2 * SAMPLE_RATE, len(first))
            right.append(speakers_found(*mix(first[:length], second[:length], rng), rng) == speakers)
        rows.append({"Two channels": case, "Speakers": speakers, "Counted right": np.mean(right)})
    record("channels", rows, {"Counted right": ".0%"})


if __name__ == "__main__":
    main()
