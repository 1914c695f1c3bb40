"""The face trackers and stereo. The closures depend on the default model, which aligns the clips."""

import os
import subprocess
import tempfile
import time
from functools import cache
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from benchmarks.common import DATA, run_parts, use_local_face_model
from benchmarks.tables import record
from simulation import made
from simulation.still_face import still_face_spread
from tonguetrace import Tracks, align, measure_face
from tonguetrace.face import stereo
from tonguetrace.io.video import read_pictures, write_mp4
from training.speech import grid_words

_SEALED = 0.1  # mm
_BILABIALS, _LABIODENTALS, _OPEN_VOWELS = {"B", "P", "M"}, {"F", "V"}, {"AA", "AE", "AY", "AW"}


def other_speakers() -> list[Path]:
    return sorted((DATA / "grid").glob("s*/*.mpg"))


def held_out_clips() -> list[Path]:
    return sorted((DATA / "grid/s1").glob("s*.mp4"))


@cache
def landmarks(path: Path) -> Tracks:
    return measure_face(path, tracker="landmarks")


def _lips_by_phone(path: Path) -> dict[str, list[bool]]:
    face, found = landmarks(path), {}
    phones = [
        (a, b, label.rstrip("012")) for a, b, label in align(path, text=" ".join(grid_words(path)))["phones"]
    ]
    labials = [(start, end) for start, end, label in phones if label in _BILABIALS | _LABIODENTALS]
    for start, end, label in phones:
        around = face["mouth_height"][(face.time > start - 0.07) & (face.time < end + 0.02)]
        middle = (start + end) / 2
        if label in _BILABIALS:
            found.setdefault("/b p m/ under 1 mm", []).append(around.min() < 1)
        elif not any(a - 0.09 < middle < b + 0.04 for a, b in labials):
            kind = "/w/ not sealed" if label == "W" else "Other sounds not sealed"
            found.setdefault(kind, []).append(face["mouth_height"][int(middle * face.rate)] > _SEALED)
        if label in _OPEN_VOWELS:
            found.setdefault("Open vowels over 5 mm", []).append(around.max() > 5)
    return found


def closures() -> None:
    rows: dict[str, dict] = {}
    for name, clips in (("Speaker 1", held_out_clips()[::2]), ("Other speakers", other_speakers())):
        found = [_lips_by_phone(path) for path in clips]
        for kind in sorted(set().union(*found)):
            right = [is_right for clip in found for is_right in clip.get(kind, [])]
            rows.setdefault(kind, {"Lips": kind}).update(
                {name: np.mean(right), f"{name}: tokens": len(right)}
            )
    record("lip-closures", list(rows.values()), {"Speaker 1": ".0%", "Other speakers": ".0%"})


def still_face() -> None:
    """Eight frames from the speech of each of the nine speakers."""
    clips = {path.parent.name: path for path in [*other_speakers(), held_out_clips()[0]]}
    images = [
        picture.whole() for clip in clips.values() for picture in islice(read_pictures(clip), 15, 55, 5)
    ]
    with tempfile.TemporaryDirectory() as folder:
        spreads = np.array([still_face_spread(image, Path(folder)) for image in images])
    quantiles = {"Median": 0.5, "90th percentile": 0.9, "Worst": 1.0}
    rows = [
        {"SD, mm": name} | {heading: np.quantile(column, q) for heading, q in quantiles.items()}
        for name, column in zip(("Height", "Width"), spreads.T, strict=True)
    ]
    record("still-face", rows, dict.fromkeys(quantiles, ".2f"))


def template() -> None:
    speakers: dict[str, list[np.ndarray]] = {}
    for path in other_speakers() + held_out_clips()[:10:2]:
        heights = [landmarks(path)["mouth_height"], measure_face(path, tracker="template")["mouth_height"]]
        speakers.setdefault(path.parent.name, []).append(np.array(heights))
    r = [np.corrcoef(np.hstack(heights))[0, 1] for heights in speakers.values()]
    row = {
        "Over nine speakers": "r of mouth height",
        "Lowest": min(r),
        "Median": np.median(r),
        "Highest": max(r),
    }
    record("template-tracker", [row], dict.fromkeys(("Lowest", "Median", "Highest"), ".2f"))


def stereo_rig() -> None:
    folder, board, errors = DATA / "stereo-chessboard", (9, 6), []
    pairs = list(stereo.picture_pairs(sorted(folder.glob("left*")), sorted(folder.glob("right*")), None))
    for index, pair in enumerate(pairs):
        rig = stereo.calibrate(pairs[:index] + pairs[index + 1 :], board, 1.0)
        corners = rig.triangulate(*(stereo.chessboard_corners(picture, board) for picture in pair))
        sides = [np.linalg.norm(np.diff(corners.reshape(6, 9, 3), axis=axis), axis=2) for axis in (0, 1)]
        errors.append(np.concatenate(sides, axis=None) - 1)
    rng = np.random.default_rng(0)
    lips = rng.normal([0, 0, 500], 15, (2000, 3))
    seen = [view + rng.normal(0, 0.1, view.shape) for view in made.stereo_views(lips)]
    misses = np.linalg.norm(made.STEREO_RIG.triangulate(*seen) - lips, axis=1)
    figures = {
        "Real squares of a pair left out: the worst pair's mean, %": 100
        * np.abs(np.mean(errors, axis=1)).max(),
        "The same: RMS of single squares, %": 100 * np.sqrt(np.mean(np.square(errors))),
        "Simulated lip points with 0.1 px of noise: RMS, mm": np.sqrt(np.mean(misses**2)),
    }
    record("stereo", [{"Stereo": name, "Error": value} for name, value in figures.items()], {"Error": ".2f"})


_MEDIAPIPE = """
import sys, time, cv2, mediapipe as mp, numpy as np
vision = mp.tasks.vision
options = vision.FaceLandmarkerOptions(mp.tasks.BaseOptions(sys.argv[2]), vision.RunningMode.VIDEO)
with vision.FaceLandmarker.create_from_options(options) as landmarker:
    now = lambda: np.array([time.perf_counter(), time.process_time()])
    started, video, frames = now(), cv2.VideoCapture(sys.argv[1]), 0
    while (frame := video.read())[0]:
        image = mp.Image(mp.ImageFormat.SRGB, cv2.cvtColor(frame[1], cv2.COLOR_BGR2RGB))
        assert landmarker.detect_for_video(image, 40 * (frames := frames + 1)).face_landmarks
    print(*frames / (now() - started))
"""


def _clocks() -> np.ndarray:
    return np.array([time.perf_counter(), time.process_time()])


def speed() -> None:
    """MEDIAPIPE_PYTHON names a Python that has the `mediapipe` package, which needs its own OpenCV."""
    images = [picture.whole() for clip in held_out_clips()[:3] for picture in read_pictures(clip)]
    sizes = {
        "360×288": lambda image: image,
        "1080p": lambda image: cv2.copyMakeBorder(
            cv2.resize(image, (1350, 1080)), 0, 0, 285, 285, cv2.BORDER_REPLICATE
        ),
    }
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, sized in sizes.items():
            with open(path := Path(folder, "a.mp4"), "wb") as file:
                write_mp4(file, ((index / 25, sized(image)) for index, image in enumerate(images)))
            ours, theirs = [], []
            # In turns, so that a slow spell of the machine falls on both.
            for _ in range(3):
                started = _clocks()
                measure_face(path, tracker="landmarks")
                ours.append(len(images) / (_clocks() - started))
                if python := os.environ.get("MEDIAPIPE_PYTHON"):
                    command = [python, "-c", _MEDIAPIPE, path, os.environ["TONGUETRACE_FACE_MODEL"]]
                    printed = subprocess.run(command, capture_output=True, check=True).stdout
                    theirs.append(list(map(float, printed.split())))
            for index, clock in enumerate(("a second", "a CPU second")):
                row = {"Frames": f"{name}, {clock}", "tonguetrace": np.median(ours, axis=0)[index]}
                if theirs:
                    row["mediapipe"] = np.median(theirs, axis=0)[index]
                    row["Ratio"] = row["tonguetrace"] / row["mediapipe"]
                rows.append(row)
    record("tracking-speed", rows, {"tonguetrace": ".0f", "mediapipe": ".0f", "Ratio": ".1f"})


if __name__ == "__main__":
    use_local_face_model()
    run_parts([closures, still_face, template, stereo_rig, speed])
