"""The tongue model and its head against real sensors, and against ten minutes of speech."""

import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.common import DATA, long_speech, run_parts
from benchmarks.tables import record
from simulation.outlines import crossings, fit_error, overlaps, real_takes
from tonguetrace import Tracks, figure, invert, open_corpus
from tonguetrace.tract import anatomy
from tonguetrace.tract.adapt import adapt_tract
from tonguetrace.tract.tongue import Tract

_DRAWN_FRAMES = 600  # of each take, evenly spread


def _row(name: str, tract: Tract, tracks: Tracks) -> dict[str, object]:
    drawn = tract.describe(tracks.frames(slice(None, None, 1 + len(tracks) // _DRAWN_FRAMES)))
    parameters = drawn.array(anatomy.PARAMETERS)
    outlines = tract.outlines(parameters[np.isfinite(parameters[:, 0])])
    return {
        "Take": name,
        "Fit, mm": None if tracks.origin.is_estimate else fit_error(tract, tracks),
        "Frames drawn": len(outlines),
        "Crossings": sum(crossings(outlines, tract.roof)),
        "Deepest overlap, mm": max(overlaps(tract, drawn).values()),
    }


def _speech() -> Tracks:
    with tempfile.TemporaryDirectory() as folder:
        return invert(long_speech(Path(folder, "a.wav"), 600))


def heads() -> None:
    from training.measured import MOVED_TAKES

    takes = real_takes(DATA)
    for speaker, own in open_corpus(DATA / "stem-e2va", recipe="stem-e2va").speakers.items():
        joined = Tracks.concatenate(take.motion() for take in own if take.name not in MOVED_TAKES)
        takes[f"STEM-E2VA, {speaker}"] = Tracks(np.arange(len(joined)) / 250, joined.channels), None
    rows = [_row(name, adapt_tract(motion, palate), motion) for name, (motion, palate) in takes.items()]
    rows.append(_row("Estimates from ten minutes of speech", Tract(), _speech()))
    record("heads", rows, {"Fit, mm": ".2f", "Deepest overlap, mm": ".1f"})


def figures() -> None:
    with tempfile.TemporaryDirectory() as folder:
        tracks = invert(long_speech(Path(folder, "a.wav"), 10))
        choices = {
            "One outline, PNG": ("a.png", [1.0]),
            "Twenty outlines, PDF": ("a.pdf", np.linspace(1, 9, 20)),
            "3 s as MP4 at 1080p": ("a.mp4", [1.0, 4.0]),
            "3 s as GIF": ("a.gif", [1.0, 4.0]),
        }
        figure(tracks, time=1.0)  # so that the first row does not pay for the imports
        rows = []
        for what, (name, times) in choices.items():
            started = time.process_time()
            path = figure(tracks, Path(folder, name), time=times)
            seconds = time.process_time() - started
            rows.append({"Figure": what, "CPU, s": seconds, "Size, kB": path.stat().st_size // 1000})
    record("figures", rows, {"CPU, s": ".1f"})


if __name__ == "__main__":
    run_parts([heads, figures])
