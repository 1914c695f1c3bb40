"""What the viewer's pages cost to make, to open and to play; and the manual's picture of one."""

import resource
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from scipy import signal

import tonguetrace
from benchmarks.common import DATA, long_speech, run_command, run_parts, samples_of
from benchmarks.tables import PAGE, record
from simulation import made

FRAMES = 180
WAIT_FOR_FRAMES = """count => new Promise(done => {
    const tick = () => (count-- ? requestAnimationFrame(tick) : done());
    tick();
})"""


def _cpu_seconds(work: Callable[[], object]) -> float:
    def used() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    before = used()
    work()
    return used() - before


def making() -> None:
    clip, hprc = tonguetrace.sample_clip(), next((DATA / "formats/mview-mat").glob("*.mat"))
    with tempfile.TemporaryDirectory() as folder:
        page, long = Path(folder, "a.html"), long_speech(Path(folder, "long.wav"), 600)
        slower = made.wav(Path(folder, "slower.wav"), signal.resample_poly(samples_of(clip), 5, 4))
        tonguetrace.view(clip, page, overlay=slower)  # loads the model and the libraries

        def row(name: str, source: Path, *flags: object, **options: object) -> dict[str, object]:
            return {
                "Page": name,
                "Function, CPU s": _cpu_seconds(lambda: tonguetrace.view(source, page, **options)),
                "Command, CPU s": _cpu_seconds(lambda: run_command("view", source, *flags, "-o", page)),
                "MB": page.stat().st_size / 1e6,
            }

        rows = [
            row("The sample clip", clip),
            row("The same, compared with a second take", clip, "--overlay", slower, overlay=slower),
            row("The HPRC take, with `--estimate`", hprc, "--estimate", estimate=True),
            row("The HPRC take, with `--landmarks`", hprc, "--landmarks", landmarks=True),
            row("Ten minutes of speech", long),
        ]
    record("viewer-making", rows, {"Function, CPU s": ".2f", "Command, CPU s": ".2f", "MB": ".1f"})


def whole_corpus() -> None:
    takes = tonguetrace.open_corpus(DATA / "mocha-msak0", recipe="mocha-msak0").takes
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "a.html")
        seconds = _cpu_seconds(lambda: [tonguetrace.view(take, page, landmarks=True) for take in takes])
    row = {"Corpus": "`mocha-msak0`", "Pages with landmarks": len(takes), "Function, CPU s": seconds}
    record("viewer-corpus", [row], {"Function, CPU s": ".0f"})


def playing() -> None:
    from playwright.sync_api import sync_playwright

    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = tonguetrace.view(long_speech(Path(folder, "long.wav"), 600), Path(folder, "a.html"))
        with made.chromium(playwright) as browser:
            page = browser.new_page(viewport={"width": 1366, "height": 900})
            session = page.context.new_cdp_session(page)
            session.send("Performance.enable")

            def busy() -> float:
                metrics = session.send("Performance.getMetrics")["metrics"]
                return next(1000 * metric["value"] for metric in metrics if metric["name"] == "ThreadTime")

            def cost(work: Callable[[], object], count: int = 1) -> float:
                before = busy()
                work()
                page.evaluate(WAIT_FOR_FRAMES, count)
                return (busy() - before) / count

            def open_it() -> None:
                page.goto(path.as_uri())
                page.wait_for_selector("#timeline[data-span]")

            def start() -> None:
                page.keyboard.press("Space")
                page.wait_for_function("() => audio.currentTime > 0")

            costs = {
                "Opening": cost(open_it),
                "Decoding the sound and starting to play": cost(start),
                "A frame of playing, with 10 s in view": cost(lambda: None, FRAMES),
                "Zooming out to all": cost(lambda: page.keyboard.press("0")),
                "A frame of playing, with all in view": cost(lambda: None, FRAMES),
            }
    rows = [{"Ten minutes in Chromium": name, "Main thread, CPU ms": ms} for name, ms in costs.items()]
    record("viewer-playing", rows, {"Main thread, CPU ms": ".0f"})


def picture() -> None:
    """The manual's picture: the closure of "cool", with that word selected."""
    from playwright.sync_api import sync_playwright

    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = tonguetrace.view(tonguetrace.sample_clip(), Path(folder, "a.html"))
        with made.chromium(playwright) as browser:
            page = browser.new_page(viewport={"width": 1200, "height": 1020})
            page.goto(path.as_uri())
            page.wait_for_selector("#timeline[data-span]")
            for key in [*"." * 8, "t", "n", *["ArrowLeft"] * 5]:
                page.keyboard.press(key)
            page.wait_for_timeout(2000)  # for the finer drawing of a still tongue
            page.screenshot(path=PAGE.with_name("viewer.png"))


if __name__ == "__main__":
    run_parts([making, whole_corpus, playing, picture])
