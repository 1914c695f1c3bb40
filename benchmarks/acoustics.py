"""Pitch and formants against Hillenbrand's hand-checked values, and against Praat."""

import re
from collections.abc import Sequence

import numpy as np
import parselmouth

from benchmarks.common import DATA, best_time, held_out_speech, run_parts, samples_of, show
from tonguetrace import measure_acoustics


def hillenbrand(vowels: Sequence[str] = ()) -> dict[str, tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """For each token: its samples; F0, and F1 to F3 at the midpoint; its start, end and steady state."""
    folder = DATA / "hillenbrand"
    values, times = (
        {
            row[:5]: np.array(row.split()[1:], float)
            for row in (folder / name).read_text().splitlines()
            if re.match(r"[mwbg]\d\d\w\w ", row)
        }
        for name in ("vowdata.dat", "timedata.dat")
    )
    paths = [path for path in sorted(folder.glob("*.flac")) if not vowels or path.stem[3:] in vowels]
    return {p.stem: (samples_of(p), values[p.stem][[1, 9, 10, 11]], times[p.stem][:3] / 1000) for p in paths}


def ours(samples: np.ndarray, middle: float, steady: float) -> list[float]:
    tracks = measure_acoustics(samples, sample_rate=16000)
    return [tracks["f0"][round(steady * 100)], *tracks.array(["f1", "f2", "f3"])[round(middle * 100)]]


def praat(samples: np.ndarray, middle: float, steady: float) -> list[float]:
    sound = parselmouth.Sound(samples.astype(float), 16000)
    formants = sound.to_formant_burg(0.01)
    return [
        sound.to_pitch(0.01).get_value_at_time(steady),
        *(formants.get_value_at_time(n, middle) for n in (1, 2, 3)),
    ]


def errors() -> None:
    tokens = hillenbrand()
    truth, is_odd = (
        np.array([values for _, values, _ in tokens.values()]),
        np.array([int(name[1:3]) % 2 == 1 for name in tokens]),
    )
    for measure in (ours, praat):
        found = np.array(
            [measure(samples, times[:2].mean(), times[2]) for samples, _, times in tokens.values()]
        )
        off = np.where(truth > 0, ~(np.abs(found - truth) <= truth * [0.2, 0.1, 0.1, 0.1]), np.nan)
        for name, rows in (("held-out speakers (even)", ~is_odd), ("tuning speakers (odd)", is_odd)):
            show(
                f"{measure.__name__}, {name}, % off",
                {"F1 to F3": 100 * np.nanmean(off[rows, 1:]), "F0": 100 * np.nanmean(off[rows, 0])},
            )


def speed() -> None:
    inputs = {
        "Hillenbrand's vowels": [samples for samples, _, _ in hillenbrand(("iy", "ah", "uw")).values()],
        "one long recording": [np.concatenate([samples_of(u.path) for u in held_out_speech()[:20]])],
    }
    for name, takes in inputs.items():
        seconds = {
            m.__name__: best_time(lambda m=m, takes=takes: [m(samples, 0.1, 0.1) for samples in takes])
            for m in (ours, praat)
        }
        show(
            f"{name}, {sum(map(len, takes)) / 16000:.0f} s",
            seconds | {"ratio": seconds["praat"] / seconds["ours"]},
        )


if __name__ == "__main__":
    run_parts([errors, speed])
