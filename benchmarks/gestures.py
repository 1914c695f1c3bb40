"""Landmarks on real and made movements, and the time of the laboratory's daily steps."""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import tonguetrace
from benchmarks.common import DATA, run_parts
from benchmarks.tables import record
from simulation import gestures as made
from tonguetrace.phonetics.ipa import phone

HPRC, MOCHA = DATA / "formats/mview-mat", DATA / "mocha-msak0"


def real() -> None:
    """The directions and sizes were set on MOCHA's takes whose number does not divide by 5."""
    mocha = list(tonguetrace.find_gestures(MOCHA, recipe="mocha-msak0", per_segment=True))
    sets = {
        "HPRC, one take": list(tonguetrace.find_gestures(HPRC, per_segment=True)),
        "MOCHA msak0, all takes": mocha,
        "MOCHA msak0, takes kept for scores": [g for g in mocha if int(Path(g.file).stem[-3:]) % 5 == 0],
    }
    rows = []
    for name, gestures in sets.items():
        stops = made.stops_and_nasals(gestures)
        others = [g for g in gestures if g.channel and phone(g.ipa).manner not in ("stop", "nasal")]
        rows.append(
            {
                "Takes": name,
                "Stops and nasals": len(stops),
                "With a gesture in place": np.mean(list(map(made.is_in_place, stops))),
                "Shared with a neighbour": np.mean([gesture.note == "shared" for gesture in stops]),
                "Other consonants in place": np.mean(list(map(made.is_in_place, others))),
            }
        )
    rows.append(_chance())
    record("gestures-real", rows, {heading: ".1%" for heading in list(rows[0])[2:]})


def _chance() -> dict[str, object]:
    """The same score with each take's motion run backward, so that the labels do not fit it."""
    takes = []
    for take in tonguetrace.open_corpus(MOCHA, recipe="mocha-msak0").takes[::5]:
        motion = take.motion()
        backward = motion.with_channels({name: motion[name][::-1] for name in motion})
        takes.append(tonguetrace.open_take(backward, textgrid=take.files["labels"]))
    stops = made.stops_and_nasals(tonguetrace.find_gestures(takes, per_segment=True))
    share = np.mean(list(map(made.is_in_place, stops)))
    return {
        "Takes": "Chance: motion run backward",
        "Stops and nasals": len(stops),
        "With a gesture in place": share,
    }


def known() -> None:
    rows = []
    for rate, noise in ((100, 0.0), (250, 0.0), (100, 0.1)):
        errors = []
        for seed in range(20):
            truth, rng = made.random_gestures(seed), np.random.default_rng(seed)
            with tempfile.TemporaryDirectory() as folder:
                take = tonguetrace.open_take(made.write_take(Path(folder, "a.npz"), truth, rate))
                noisy = {
                    name: values + rng.normal(0, noise, len(values))
                    for name, values in take.tracks.channels.items()
                }
                found = tonguetrace.find_gestures(
                    take.tracks.with_channels(noisy), per_segment=True, textgrid=take.files["labels"]
                )
            errors += [np.subtract(g.landmarks, true.landmarks) for g, true in zip(found, truth, strict=True)]
        frames = np.abs(errors) * rate
        rows.append(
            {
                "Frames a second": rate,
                "Noise, mm": noise,
                "Landmarks": frames.size,
                "Within one frame": np.mean(frames <= 1),
                "Mean error, ms": 1000 * np.nanmean(frames) / rate,
            }
        )
    record("gestures-made", rows, {"Noise, mm": ".1f", "Within one frame": ".1%", "Mean error, ms": ".1f"})


def _function_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def _command_seconds(*arguments: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(
        [sys.executable, "-m", "tonguetrace", *map(str, arguments)], check=True, capture_output=True
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def speed() -> None:
    """CPU seconds. A function is timed once its libraries are loaded; a command from its start."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = {step: {"Step": step} for step in _STEPS}
        for size, source, recipe in (("One take", HPRC, "hprc"), ("450 takes", MOCHA, "mocha-msak0")):
            for number, (step, (function, output)) in enumerate(_STEPS.items()):
                run = partial(function, source, recipe, folder / f"{size}{number}{output}")
                if source == HPRC:
                    run()
                rows[step][f"{size}, function"] = _function_seconds(run)
                if step != "derive_channels":
                    arguments = source, "--recipe", recipe, "-o", folder / f"{size}{number}command{output}"
                    rows[step][f"{size}, command"] = _command_seconds(*step.split(), *arguments)
        arguments = next(HPRC.glob("*.mat")), "--derived", "-o", folder / "derived.csv"
        rows["derive_channels"]["One take, command"] = _command_seconds("convert", *arguments)
    record("laboratory-speed", list(rows.values()), {heading: ".2f" for heading in list(rows["check"])[1:]})


def _gestures(source: Path, recipe: str, output: Path) -> None:
    tonguetrace.find_gestures(source, recipe=recipe, per_segment=True, output=output)


def _derived(source: Path, recipe: str, output: Path) -> None:
    for take in tonguetrace.open_corpus(source, recipe=recipe):
        tonguetrace.derive_channels(take.motion())


def _check(source: Path, recipe: str, output: Path) -> None:
    tonguetrace.check(source, recipe=recipe, output=output)


def _prepare(format: str, source: Path, recipe: str, output: Path) -> None:
    tonguetrace.prepare(source, output, recipe=recipe, format=format)


_STEPS = {
    "gestures --per-segment": (_gestures, ".csv"),
    "derive_channels": (_derived, ""),
    "check": (_check, ".csv"),
    **{f"prepare --format {kind}": (partial(_prepare, kind), "") for kind in ("csv", "mat", "ssff")},
}

if __name__ == "__main__":
    run_parts([real, known, speed])
