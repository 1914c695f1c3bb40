"""Training on a known speaker, `check`, and bite-plate correction against a real export."""

import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.common import DATA, run_command, run_parts, show
from tonguetrace import read_motion
from tonguetrace.corpus.checks import check_corpus
from tonguetrace.corpus.description import open_corpus
from tonguetrace.learning.evaluation import score_model
from tonguetrace.learning.examples import recordings_of
from tonguetrace.model.file import load_model
from tonguetrace.motion import frames


def known_speaker(options: str, uses: tuple[str, ...]) -> None:
    """`tonguetrace train` on texts 1 to 12, scored in absolute positions on texts 13 to 16."""
    from training.measured import SCORED_TEXTS, SPEAKERS, TUNING_TEXTS, stem_corpus

    for speaker in SPEAKERS:
        with tempfile.TemporaryDirectory() as folder:
            corpus = (
                DATA / "stem-e2va",
                "--recipe",
                "stem-e2va",
                "--speaker",
                speaker,
                "--texts",
                TUNING_TEXTS,
            )
            seconds, megabytes = run_command("train", *corpus, *options.split(), "-o", Path(folder, "m"))
            model = load_model(Path(folder, "m"))
        for use in uses:
            scores = score_model(recordings_of(stem_corpus(DATA, SCORED_TEXTS, (speaker,))), model, use=use)[
                "methods"
            ][0]["tongue"]
            show(
                f"{speaker}, train {options or 'by default'}, from {use}",
                {"r": scores["r"], "rmse": scores["rmse"], "s": seconds, "MB": megabytes},
            )


def network() -> None:
    known_speaker("", ("sound", "both", "face"))
    known_speaker("--face-set markers", ("sound", "both"))


def regressions() -> None:
    known_speaker("--method quick", ("sound", "both"))
    known_speaker("--features lsp --method linear --face-set markers", ("sound", "both"))


def check() -> None:
    started, corpus = time.perf_counter(), open_corpus(DATA / "stem-e2va", recipe="stem-e2va")
    findings = check_corpus(corpus)
    print(*findings, sep="\n")
    show(
        "check",
        {
            "takes named": len({f.take for f in findings}),
            "of": len(corpus.takes),
            "s": time.perf_counter() - started,
        },
    )


def bite_plate_difference(data: Path) -> dict[str, float]:
    """The largest difference in mm from Marquette's export, over the six sensors in the mouth."""
    raw, export, plate = (
        read_motion(data / f"formats/ndi-wave-tsv/marquette/sub003_{name}.tsv")
        for name in ("oe", "oe_BPC", "biteplate")
    )
    names = raw.points[1:]
    before, after = (frames.positions(tracks, names).reshape(-1, 3) for tracks in (raw, export))
    known = np.isfinite(before + after).all(axis=1)
    # The raw take is already relative to a sensor on the nose, which is thus the point above.
    front, behind = np.nanmedian(frames.positions(plate, ["ch2", "ch3"]), axis=0)
    rotation, shift = frames.bite_plane(front, behind, np.zeros(3))
    # The export has x forward, y up and z to the right.
    transforms = {
        "any rigid transform": frames.rigid_transform(before[known], after[known]),
        "our bite plane": (rotation[:, [0, 2, 1]] * [1, 1, -1], shift[[0, 2, 1]] * [1, 1, -1]),
    }
    turn, move = transforms["our bite plane"]
    transforms["ours, with the origin 4 mm back and 1 mm down"] = turn, move + np.array([4, 1, 0])
    return {name: float(np.abs(before @ r + s - after)[known].max()) for name, (r, s) in transforms.items()}


def bite_plate() -> None:
    show(
        "Against sub003_oe_BPC.tsv, mm",
        {name: f"{value:.5f}" for name, value in bite_plate_difference(DATA).items()},
    )


if __name__ == "__main__":
    run_parts([network, regressions, check, bite_plate])
