"""Speed and memory: against SPARC's encoder, from cold, in batches, streaming, and in the browser."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from scipy.io import wavfile

from benchmarks.common import (
    DATA,
    best_time,
    long_speech,
    run_command,
    run_parts,
    run_python,
    samples_of,
    show,
    use_local_face_model,
)
from simulation import made
from tonguetrace import Stream, invert, view
from tonguetrace.io.video import read_pictures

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
        for _ in range(7)
    ]
    function, command, sparc = np.median(turns, axis=0)
    show(
        "Times real time",
        {"function": 600 / function, "command": 600 / command, "SPARC's encoder": 600 / sparc},
    )
    show("Times SPARC's encoder", {"function": sparc / function, "command": sparc / command})


def cold_run() -> None:
    path = long_speech(FOLDER / "short.wav", 3)
    ours = min(run_command("invert", path, "-o", FOLDER / "a.csv")[0] for _ in range(7))
    imports = min(run_python(["-c", "import numpy, onnxruntime, av"])[0] for _ in range(7))
    show("Cold run on 3 s", {"s": ours, "imports alone": imports, "ratio": ours / imports})


def memory() -> None:
    for minutes in (1, 60, 180):
        show(
            f"{minutes} minutes, s and MB",
            run_command("invert", long_speech(FOLDER / "long.wav", 60 * minutes), "-o", FOLDER / "a.csv"),
        )


def batches() -> None:
    samples = wavfile.read(long_speech(long := FOLDER / "ten-minutes.wav", 600))[1]
    (FOLDER / "many").mkdir()
    for index in range(2000):
        wavfile.write(FOLDER / f"many/{index}.wav", 16000, samples[4000 * index :][:48000])
    one, two = (
        run_command("invert", FOLDER / "many", "-o", FOLDER / f"by-{n}", "--jobs", n, OMP_NUM_THREADS="1")[0]
        for n in (1, 2)
    )
    same = all(
        path.read_bytes() == (FOLDER / "by-2" / path.name).read_bytes()
        for path in (FOLDER / "by-1").glob("*.csv")
    )
    whole = run_command("invert", long, "-o", FOLDER / "a.csv")[0]
    show("2,000 files of 3 s", {"one worker, s": one, "two": two, "ratio": one / two, "same": same})
    show("Their speed as a share of one long file's", (6000 / two) / (600 / whole))
    show(
        "Core hours for a thousand hours",
        {"of 3 s files": 1000 * 2 * two / 6000, "of long files": 1000 * 2 * whole / 600},
    )
    show("A rerun with nothing to do, s", run_command("invert", FOLDER / "many", "-o", FOLDER / "by-2")[0])


def streaming() -> None:
    for rate in (16000, 48000):
        pieces = np.split(np.repeat(samples_of(long_speech(FOLDER / "a.wav", 30)), rate // 16000), 1500)
        stream, started = Stream(rate), time.process_time()
        for piece in pieces:
            stream.push(piece)
        show(f"Share of one core, 20 ms pieces at {rate} Hz", (time.process_time() - started) / 30)


def live() -> None:
    from playwright.sync_api import sync_playwright

    use_local_face_model()
    frames = (
        cv2.resize(picture.whole()[..., ::-1], (640, 480))
        for picture in read_pictures(DATA / "grid/s2/swwp2s.mpg")
    )
    (FOLDER / "camera.mjpeg").write_bytes(
        b"".join(cv2.imencode(".jpg", frame)[1].tobytes() for frame in frames)
    )
    devices = made.fake_devices(long_speech(FOLDER / "voice.wav", 30), FOLDER / "camera.mjpeg")
    with (
        sync_playwright() as playwright,
        made.chromium(playwright, *devices) as browser,
        made.live_server() as (address, _),
    ):
        page = browser.new_page()
        page.goto(address)
        for button, inputs in (("#start", "microphone"), ("#camera", "microphone and camera")):
            page.click(button)
            page.wait_for_timeout(3000)
            page.evaluate("delays.length = 0")
            page.wait_for_timeout(15000)
            delays = page.evaluate("delays")
            show(
                f"Sound to tongue, {inputs}",
                {
                    "median, ms": np.median(delays),
                    "95th percentile": np.percentile(delays, 95),
                    "draws a second": len(delays) / 15,
                },
            )
        show("The camera's caption", page.inner_text("#face"))


def long_page() -> None:
    from playwright.sync_api import sync_playwright

    path = view(long_speech(FOLDER / "ten-minutes.wav", 600), FOLDER / "a.html")
    frame_gaps = """new Promise(done => {
        const times = [], gaps = () => times.slice(1).map((time, i) => time - times[i]);
        const tick = time => times.push(time) < 180 ? requestAnimationFrame(tick) : done(gaps());
        requestAnimationFrame(tick);
    })"""
    with sync_playwright() as playwright, made.chromium(playwright) as browser:
        page, started = browser.new_page(), time.perf_counter()
        page.goto(path.as_uri())
        page.wait_for_selector("#timeline[data-span]")
        show("Ten minutes", {"MB": path.stat().st_size / 1e6, "s to open": time.perf_counter() - started})
        for key, zoom in (("Space", "8 s"), ("0", "all")):
            page.keyboard.press(key)
            gaps = page.evaluate(frame_gaps)
            show(
                f"Playing, with {zoom} in view",
                {"frames a second": 1000 / np.mean(gaps), "95th percentile gap, ms": np.percentile(gaps, 95)},
            )


if __name__ == "__main__":
    run_parts([against_sparc, cold_run, memory, batches, streaming, live, long_page])
