"""Every command at one and ten times a usual size: a Markdown table of seconds and peak MB.

The function's time is that of the same call in a process that has already imported everything.
"""

import contextlib
import io
import sys
import tempfile
from collections.abc import Callable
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
    from training.coach import corpus_words

    chosen = [u for u in held_out_speech() if 20 < len(u.words) < 35 and corpus_words(u)][:sentences]
    path = made.wav(folder / "reading.wav", np.concatenate([samples_of(u.path) for u in chosen]))
    return [path, "--text", " ".join(word for u in chosen for word in u.words)]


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


def row(command: str, size: str, case: Case) -> str:
    cells = []
    for scale in (1, 10):
        with tempfile.TemporaryDirectory() as name, contextlib.redirect_stdout(io.StringIO()):
            arguments = list(map(str, case(Path(name), scale)))

            def again(name: str = name, arguments: list[str] = arguments) -> None:
                Path(name, "new.toml").unlink(missing_ok=True)
                assert main(arguments) == 0

            seconds, megabytes = run_command(*arguments)
            cells += [f"{seconds:.1f}", f"{best_time(again, 2 if scale == 1 else 1):.2f}", f"{megabytes:.0f}"]
    return f"| `{command}` | {size} | {' | '.join(cells)} |"


if __name__ == "__main__":
    use_local_face_model()
    for (command, size), case in CASES.items():
        if command.split()[0].strip(",") in sys.argv[1:] or not sys.argv[1:]:
            print(row(command, size, case), flush=True)
