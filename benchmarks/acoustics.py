"""Pitch and formants against Hillenbrand's hand-checked values, and against Praat."""

import re
import time
from collections.abc import Callable, Sequence

import numpy as np
import parselmouth

from benchmarks.common import DATA, held_out_speech, run_parts, samples_of
from benchmarks.tables import record
from tonguetrace import measure_acoustics

_KINDS = {
    "Vowels": "iy ih eh ey ae aa aw ay ah ao oy ow uh uw ux er ax ix axr",
    "Glottal stops and creak": "q",
    "Voiceless fricatives": "s sh f th ch",
    "Voiceless stops": "p t k pcl tcl kcl",
    "Pauses": "h# pau",
}
_EDGE = 0.0125  # seconds
_TURNED_TO_NOISE = 500 / 2**15  # the mean step between samples, in the files of this copy that are damaged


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


_MEASURES = {"tonguetrace": ours, "Praat's defaults": praat}


def errors() -> None:
    tokens = hillenbrand()
    truth, is_odd = (
        np.array([values for _, values, _ in tokens.values()]),
        np.array([int(name[1:3]) % 2 == 1 for name in tokens]),
    )
    rows = {"F1 to F3 more than 10% off": {}, "F0 more than 20% off": {}}
    for name, measure in _MEASURES.items():
        found = np.array(
            [measure(samples, times[:2].mean(), times[2]) for samples, _, times in tokens.values()]
        )
        off = np.where(truth > 0, ~(np.abs(found - truth) <= truth * [0.2, 0.1, 0.1, 0.1]), np.nan)[~is_odd]
        for row, columns in zip(rows.values(), (off[:, 1:], off[:, 0]), strict=True):
            row[name] = np.nanmean(columns)
    record(
        "formants", [{"Vowels": name} | row for name, row in rows.items()], dict.fromkeys(_MEASURES, ".1%")
    )


def voicing() -> None:
    """Which frames of TIMIT's regions 5 and 7 get formants, away from each phone's edges."""
    frames: dict[str, list[np.ndarray]] = {kind: [] for kind in _KINDS}
    for path in sorted((DATA / "timit").glob("dr[57]*/*.flac")):
        samples = samples_of(path)
        if np.abs(np.diff(samples)).mean() > _TURNED_TO_NOISE:
            continue
        tracks = measure_acoustics(samples, sample_rate=16000)
        for start, end, label in map(str.split, path.with_suffix(".phn").read_text().splitlines()):
            inside = (tracks.time > int(start) / 16000 + _EDGE) & (tracks.time < int(end) / 16000 - _EDGE)
            for kind in (kind for kind, labels in _KINDS.items() if label in labels.split()):
                frames[kind].append(np.isfinite(tracks.array(["f0", "f1"])[inside]))
    shares = {kind: np.vstack(known).mean(axis=0) for kind, known in frames.items()}
    rows = [{"Frames of": kind, "With F0": f0, "With formants": f1} for kind, (f0, f1) in shares.items()]
    record("voicing", rows, {"With F0": ".1%", "With formants": ".1%"})


def _cpu_seconds(measure: Callable[[np.ndarray, float, float], object], takes: Sequence[np.ndarray]) -> float:
    started = time.process_time()
    for samples in takes:
        measure(samples, 0.1, 0.1)
    return time.process_time() - started


def speed() -> None:
    inputs = {
        "Single vowels": [samples for samples, _, _ in hillenbrand(("iy", "ah", "uw")).values()],
        "One long recording": [np.concatenate([samples_of(u.path) for u in held_out_speech()[:20]])],
    }
    rows = []
    for name, takes in inputs.items():
        own, theirs = (min(_cpu_seconds(measure, takes) for _ in range(3)) for measure in (ours, praat))
        rows.append({"Input": name, "Times as fast as Praat": theirs / own})
    record("formants-speed", rows, {"Times as fast as Praat": ".1f"})


if __name__ == "__main__":
    run_parts([errors, voicing, speed])
