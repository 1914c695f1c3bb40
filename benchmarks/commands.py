"""Every command at one and ten times a usual size: seconds and peak MB.

The function's time is that of the same call in a process that has already imported everything.
"""

import contextlib
import io
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.common import (
    DATA,
    best_time,
    held_out_speech,
    long_speech,
    run_command,
    samples_of,
    use_local_face_model,
)
from benchmarks.tables import record
from simulation import made
from tonguetrace import invert
from tonguetrace.cli import main
from tonguetrace.io.sound import Sound
from tonguetrace.io.video import read_pictures, write_mp4

Case = Callable[[Path, int], list[object]]  # a scratch folder and 1 or 10, to the command's arguments


def speech(folder: Path, seconds: float) -> Path:
    return long_speech(folder / "speech.wav", seconds)


def tracks(folder: Path, seconds: float) -> Path:
    invert(speech(folder, seconds)).save(folder / "tracks.npz")
    return folder / "tracks.npz"


def film(folder: Path, clips: int) -> Path:
    paths = sorted((DATA / "grid/s1").glob("s*.mp4"))[:clips]
    images = (picture.whole() for path in paths for picture in read_pictures(path))
    sound = Sound(np.concatenate([np.resize(samples_of(path), 48000) for path in paths]), 16000)
    with open(folder / "film.mp4", "wb") as file:
        write_mp4(file, ((index / 25, image) for index, image in enumerate(images)), sound)
    return folder / "film.mp4"


def sweep(folder: Path, repeats: int) -> Path:
    whole = (DATA / "formats/ag501-pos/reidy/0021.pos").read_bytes()
    (folder / "sweep.pos").write_bytes(whole[:402] + whole[402:] * repeats)
    return folder / "sweep.pos"


def corpus(folder: Path, takes: int) -> list[object]:
    (folder / "corpus").mkdir()
    for path in sorted(DATA.glob("stem-e2va/CXYF*.mat"))[:takes]:
        for own in path.parent.glob(f"{path.stem}.*"):
            (folder / "corpus" / own.name).symlink_to(own)
    return [folder / "corpus", "--recipe", "stem-e2va"]


def reading(folder: Path, sentences: int) -> list[object]:
    chosen = [take for take in held_out_speech() if 20 < len(take.words.split()) < 35][:sentences]
    path = made.wav(folder / "reading.wav", np.concatenate([samples_of(u.path) for u in chosen]))
    return [path, "--text", " ".join(take.words for take in chosen)]


def transcribed(folder: Path, sentences: int) -> Path:
    for take in held_out_speech()[:sentences]:
        (folder / "read" / take.speaker).mkdir(parents=True, exist_ok=True)
        (link := folder / "read" / take.speaker / take.path.name).symlink_to(take.path)
        link.with_suffix(".lab").write_text(take.words)
    return folder / "read"


def boards(folder: Path, repeats: int) -> list[object]:
    left, right = (
        sorted((DATA / "stereo-chessboard").glob(f"{side}*"))[:5] * repeats for side in ("left", "right")
    )
    return ["--left", *left, "--right", *right, "--square", 25]


CASES: dict[tuple[str, str], Case] = {
    ("invert", "1 min of sound"): lambda f, n: ["invert", speech(f, 60 * n), "-o", f / "a.csv"],
    ("invert", "6 s of video"): lambda f, n: ["invert", film(f, 2 * n), "-o", f / "a.csv"],
    ("acoustics", "1 min"): lambda f, n: ["acoustics", speech(f, 60 * n), "-o", f / "a.csv"],
    ("face", "6 s"): lambda f, n: ["face", film(f, 2 * n), "-o", f / "a.csv"],
    ("face --tracker template", "6 s"): lambda f, n: [
        "face",
        film(f, 2 * n),
        "--tracker",
        "template",
        "-o",
        f / "a.csv",
    ],
    ("stereo calibrate", "5 pairs"): lambda f, n: ["stereo", "calibrate", *boards(f, n), "-o", f / "a.json"],
    ("view", "1 min"): lambda f, n: ["view", speech(f, 60 * n), "-o", f / "a.html"],
    ("figure, MP4", "3 s"): lambda f, n: ["figure", speech(f, 3 * n), "-o", f / "a.mp4"],
    ("figure, SVG", "1 min of tracks"): lambda f, n: [
        "figure",
        tracks(f, 60 * n),
        "--time",
        1,
        "-o",
        f / "a.svg",
    ],
    ("gestures", "1 min of tracks"): lambda f, n: ["gestures", tracks(f, 60 * n), "-o", f / "a.csv"],
    ("align", "5 files of 13 s"): lambda f, n: ["align", transcribed(f, 5 * n), "-o", f / "aligned"],
    ("measure", "5 files of 13 s"): lambda f, n: ["measure", transcribed(f, 5 * n), "-o", f / "a.csv"],
    ("coach", "a sentence of 10 s"): lambda f, n: ["coach", *reading(f, n)],
    ("convert", "20 s of AG501"): lambda f, n: ["convert", sweep(f, n), "-o", f / "a.csv"],
    ("describe", "10 takes"): lambda f, n: ["describe", corpus(f, 10 * n)[0], "-o", f / "new.toml"],
    ("check", "10 takes"): lambda f, n: ["check", *corpus(f, 10 * n)],
    ("prepare", "10 takes"): lambda f, n: ["prepare", *corpus(f, 10 * n), "-o", f / "clean"],
    ("train --method quick", "10 takes"): lambda f, n: [
        "train",
        *corpus(f, 10 * n),
        "--method",
        "quick",
        "-o",
        f / "m",
    ],
    ("train --epochs 2", "10 takes"): lambda f, n: [
        "train",
        *corpus(f, 10 * n),
        "--epochs",
        2,
        "-o",
        f / "m",
    ],
    ("evaluate --features lsp", "10 takes"): lambda f, n: [
        "evaluate",
        *corpus(f, 10 * n),
        "--features",
        "lsp",
        "-o",
        f / "e",
    ],
    ("study bands --method pls", "10 takes"): lambda f, n: [
        "study",
        "bands",
        *corpus(f, 10 * n),
        "--method",
        "pls",
        "-o",
        f / "e",
    ],
}


def row(command: str, size: str, case: Case) -> dict[str, object]:
    cells: dict[str, object] = {"Command": f"`{command}`", "Usual size": size}
    for scale, prefix in ((1, ""), (10, "×10: ")):
        with tempfile.TemporaryDirectory() as name, contextlib.redirect_stdout(io.StringIO()):
            arguments = [*map(str, case(Path(name), scale)), "--force"]
            seconds, megabytes = run_command(*arguments)
            function = best_time(partial(main, arguments), 2 if scale == 1 else 1)
        cells |= {
            f"{prefix}Seconds": round(seconds, 1),
            f"{prefix}Function": round(function, 2),
            f"{prefix}MB": round(megabytes),
        }
    print(*cells.values(), flush=True)
    return cells


if __name__ == "__main__":
    use_local_face_model()
    formats = {
        f"{prefix}{name}": style
        for prefix in ("", "×10: ")
        for name, style in (("Seconds", ".1f"), ("Function", ".2f"))
    }
    record("commands", [row(command, size, case) for (command, size), case in CASES.items()], formats)
