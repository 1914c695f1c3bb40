"""Speed and memory: against SPARC's encoder, from cold, in batches and streaming."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.io import wavfile

from benchmarks.common import best_time, long_speech, run_command, run_parts, run_python, samples_of
from benchmarks.tables import record
from tonguetrace import Stream, invert

FOLDER = Path((_scratch := tempfile.TemporaryDirectory()).name)


def _sparc_encoder() -> Callable[[], None]:
    """WavLM-large's shape, cut to 9 blocks, with random weights, on a 10 s piece."""
    import torch
    from torch import nn

    shapes = zip((1, *[512] * 6), (10, 3, 3, 3, 3, 2, 2), (5, 2, 2, 2, 2, 2, 2), strict=True)
    convolutions = [
        (nn.Conv1d(inputs, 512, size, stride), nn.LayerNorm(512)) for inputs, size, stride in shapes
    ]
    project, position = nn.Linear(512, 1024), nn.Conv1d(1024, 1024, 128, padding=64, groups=16)
    blocks = nn.Sequential(
        *(
            nn.TransformerEncoderLayer(1024, 16, 4096, 0, "gelu", batch_first=True, norm_first=True)
            for _ in range(9)
        )
    ).eval()

    @torch.no_grad()
    def encode() -> None:
        values = torch.randn(1, 1, 160_000)
        for convolution, norm in convolutions:
            values = nn.functional.gelu(norm(convolution(values).mT)).mT
        values = project(values.mT)
        blocks(values + nn.functional.gelu(position(values.mT)[..., :-1]).mT)

    return encode


def against_sparc() -> None:
    path = long_speech(FOLDER / "ten-minutes.wav", 600)
    encode = _sparc_encoder()
    # In turns, so that a slow spell of the machine falls on all three.
    turns = [
        (
            best_time(lambda: invert(path).save(FOLDER / "a.csv"), 1),
            run_command("invert", path, "-o", FOLDER / "a.csv")[0],
            60 * best_time(encode, 1),
        )
        for _ in range(5)
    ]
    function, command, sparc = np.median(turns, axis=0)
    rows = [
        {
            "Ten minutes of speech, from file to CSV": name,
            "Times real time": 600 / seconds,
            "Times SPARC's encoder": sparc / seconds,
        }
        for name, seconds in (("The function", function), ("The command", command))
    ]
    record("against-sparc", rows, {"Times real time": ".0f", "Times SPARC's encoder": ".0f"})


def _cold_run() -> dict[str, float]:
    path = long_speech(FOLDER / "short.wav", 3)
    ours = min(run_command("invert", path, "-o", FOLDER / "a.csv")[0] for _ in range(5))
    imports = min(run_python(["-c", "import numpy, onnxruntime, av"])[0] for _ in range(5))
    return {
        "A cold run on a 3 s clip, s": ours,
        "The same, times a Python that imports NumPy, ONNX Runtime and PyAV": ours / imports,
    }


def _memory() -> dict[str, int]:
    return {
        f"Peak MB on {minutes} min of sound": round(
            run_command("invert", long_speech(FOLDER / "long.wav", 60 * minutes), "-o", FOLDER / "a.csv")[1]
        )
        for minutes in (1, 60)
    }


def _batches(files: int = 1000) -> dict[str, float]:
    samples = wavfile.read(long_speech(long := FOLDER / "ten-minutes.wav", 600))[1]
    (FOLDER / "many").mkdir()
    for index in range(files):
        wavfile.write(FOLDER / f"many/{index}.wav", 16000, samples[4000 * index :][:48000])
    one, two = (
        run_command("invert", FOLDER / "many", "-o", FOLDER / f"by-{n}", "--jobs", n, OMP_NUM_THREADS="1")[0]
        for n in (1, 2)
    )
    whole = run_command("invert", long, "-o", FOLDER / "a.csv")[0]
    return {
        f"{files:,} files of 3 s: times as fast with two workers as with one": one / two,
        "Core hours for a thousand hours in such files, scaled from that run": 1000 * 2 * two / (3 * files),
        "The same in long files": 1000 * 2 * whole / 600,
    }


def _streaming() -> dict[str, float]:
    pieces = np.split(np.repeat(samples_of(long_speech(FOLDER / "a.wav", 30)), 3), 1500)
    stream, started = Stream(48000), time.process_time()
    for piece in pieces:
        stream.push(piece)
    return {
        "Per cent of one core for a stream, in 20 ms pieces at 48 kHz": 100
        * (time.process_time() - started)
        / 30
    }


def costs() -> None:
    figures = _cold_run() | _memory() | _batches() | _streaming()
    record("costs", [{"": name, "Figure": value} for name, value in figures.items()], {"Figure": ".3g"})


if __name__ == "__main__":
    run_parts([against_sparc, costs])
