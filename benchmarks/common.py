"""What the benchmarks share: the data, the score, held-out noise, and timing."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from scipy.io import wavfile

from tonguetrace.io.sound import read_sound
from training.augment import add_noise, babble
from training.speech import SpeechTake, librispeech

DATA = Path(os.environ.get("TONGUETRACE_DATA", Path(__file__).parents[2] / "shared" / "data"))
CACHE = Path(os.environ.get("TONGUETRACE_TRAINING_CACHE", Path(__file__).parents[1] / "build" / "training"))


def use_local_face_model() -> None:
    os.environ.setdefault("TONGUETRACE_FACE_MODEL", str(DATA / "models/face_landmarker.task"))


def samples_of(path: Path) -> np.ndarray:
    return read_sound(path, sample_rate=16000).samples


def held_out_speech() -> list[SpeechTake]:
    return [utterance for utterance in librispeech(DATA) if utterance.scored]


@cache
def _voices() -> list[np.ndarray]:
    return [samples_of(utterance.path) for utterance in held_out_speech()[::8]]


def in_babble(samples: np.ndarray, snr: float, rng: np.random.Generator) -> np.ndarray:
    """Six talkers, from the LibriSpeech speakers that are kept for scores."""
    return add_noise(samples, babble(_voices(), len(samples), rng, 6), snr)


def long_speech(path: Path, seconds: float) -> Path:
    """Held-out speech as one 16-bit WAV file, repeated if it has to be."""
    parts, total = [], 0
    for utterance in held_out_speech():
        parts.append(samples_of(utterance.path))
        if (total := total + len(parts[-1])) >= min(seconds, 600) * 16000:
            break
    wavfile.write(
        path,
        16000,
        np.resize((np.concatenate(parts).clip(-1, 1) * 32767).astype(np.int16), round(seconds * 16000)),
    )
    return path


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def run_python(arguments: Sequence[object], **environment: str) -> tuple[float, float]:
    """Seconds and peak MB of a fresh process. A small one starts it, since a child inherits its peak."""
    watcher = (
        "import os, subprocess, sys, time; t = time.perf_counter();"
        "_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0);"
        "print(time.perf_counter() - t, usage.ru_maxrss / 1024); sys.exit(bool(status))"
    )
    command = [sys.executable, "-c", watcher, sys.executable, *map(str, arguments)]
    seconds, megabytes = subprocess.run(
        command, env=os.environ | environment, check=True, stdout=subprocess.PIPE
    ).stdout.split()
    return float(seconds), float(megabytes)


def run_command(*arguments: object, **environment: str) -> tuple[float, float]:
    return run_python(["-m", "tonguetrace", *arguments], **environment)


def run_parts(parts: Iterable[Callable[[], None]]) -> None:
    """All of a benchmark's parts, or those named on the command line."""
    for part in parts:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
