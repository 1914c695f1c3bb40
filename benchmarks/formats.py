"""How long reading, writing, converting and describing take, in CPU seconds."""

import logging
import resource
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import ezc3d
import parselmouth

from benchmarks.common import DATA, run_command
from benchmarks.tables import record
from tonguetrace import Layout, convert, describe, read_labels, read_motion
from tonguetrace.io.labels import Interval, write_textgrid

FORMATS, MSAK0 = DATA / "formats", DATA / "mocha-msak0"
MVIEW = FORMATS / "mview-mat/F01_B01_S01_R01_N.mat"
MSAK0_SENSORS = "jaw,upper_lip,lower_lip,tongue_tip,tongue_body,tongue_dorsum,velum"
MSAK0_LAYOUT = Layout(rate=100, units="mm/100", axes="back,up", sensors=MSAK0_SENSORS.split(","))


def cpu_seconds(work: Callable[[], object], repeats: int = 2) -> float:
    """The least of a few runs, with any processes that the work started."""

    def spent() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    times = []
    for _ in range(repeats):
        before = spent()
        work()
        times.append(spent() - before)
    return min(times)


def against_peers(folder: Path) -> None:
    grid, c3d = folder / "long.TextGrid", FORMATS / "mocap-c3d-trc-csv/pyomeca/markers_analogs.c3d"
    tiers = {"phones": [Interval(n / 10, (n + 1) / 10, "a") for n in range(50_000)]}
    write_textgrid(grid, tiers, 5000)
    in_praat = parselmouth.read(str(grid))
    tasks = [
        ("Write 50,000 intervals", lambda: write_textgrid(grid, tiers, 5000), "Praat"),
        ("Read 50,000 intervals", lambda: read_labels(grid), "Praat"),
        ("Read a C3D file of 2 MB", lambda: read_motion(c3d), "ezc3d"),
    ]
    peers = [
        lambda: in_praat.save(str(folder / "praat.TextGrid")),
        lambda: parselmouth.read(str(grid)),
        lambda: ezc3d.c3d(str(c3d)),
    ]
    rows = [
        {"Task": task, "Ours, s": cpu_seconds(ours), "Peer": name, "Peer, s": cpu_seconds(peer)}
        for (task, ours, name), peer in zip(tasks, peers, strict=True)
    ]
    record("formats-peers", rows)


def function_and_command(folder: Path) -> None:
    takes, one = sorted(MSAK0.glob("*.npy")), folder / "one"
    one.mkdir()
    shutil.copy(takes[0], one / "take.npy")
    csv, mat, toml = (folder / f"out.{suffix}" for suffix in ("csv", "mat", "toml"))
    layout = ["--rate", 100, "--units", "mm/100", "--axes", "back,up", "--sensors", MSAK0_SENSORS]

    def derive(take: Path) -> None:
        convert(take, csv, layout=MSAK0_LAYOUT, derived=True)

    tasks = {
        "convert, MVIEW to MVIEW": (lambda: convert(MVIEW, mat), ["convert", MVIEW, "-o", mat]),
        "convert --derived, one take": (
            lambda: derive(takes[0]),
            ["convert", takes[0], *layout, "--derived", "-o", csv],
        ),
        "describe, one take with no names": (lambda: describe(one, toml), ["describe", one, "-o", toml]),
        "describe, 450 takes": (lambda: describe(MSAK0, toml), ["describe", MSAK0, "-o", toml]),
    }
    rows = [
        {
            "Task": task,
            "Function, s": cpu_seconds(call),
            "Command, s": cpu_seconds(lambda a=args: run_command(*a)),
        }
        for task, (call, args) in tasks.items()
    ]
    every_take = cpu_seconds(lambda: list(map(derive, takes)), repeats=1)
    rows.insert(2, {"Task": "convert --derived, 450 takes", "Function, s": every_take})
    record("formats-speed", rows)


if __name__ == "__main__":
    logging.getLogger("tonguetrace").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as scratch:
        against_peers(Path(scratch))
        function_and_command(Path(scratch))
