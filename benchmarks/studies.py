"""The two studies on simulated data with planted effects, and on the real corpora."""

import json
import tempfile
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d

from benchmarks.common import DATA, run_command, run_parts, show, use_local_face_model
from tonguetrace.studies import bands, curves
from tonguetrace.studies.information import mutual_information
from tonguetrace.studies.tokens import ACOUSTIC, Token
from tonguetrace.studies.wavelets import split_into_bands

_AXES = ["tongue_tip_x", "tongue_tip_y", "tongue_tip_z"]


def simulated_pairs(coupling: str, takes: int = 30, seed: int = 0) -> list[bands.Pair]:
    """Smooth random takes. The tongue follows the face in band D3, or its square, or not at all."""
    rng, pairs = np.random.default_rng(seed), []
    for take in range(takes):
        face, tongue = gaussian_filter1d(rng.normal(size=(2, rng.integers(130, 170), 3)), 1, axis=1) * [
            3,
            2,
            1,
        ]
        if coupling == "band":
            tongue = tongue - split_into_bands(tongue)["D3"] + split_into_bands(face)["D3"]
        elif coupling == "square":
            tongue = 0.3 * tongue + face**2
        pairs.append(bands.Pair(str(take), "speaker", str(take), face, tongue))
    return pairs


def simulated_tokens(link: float, *, speakers: int = 10, labels: int = 1, seed: int = 0) -> list[Token]:
    """Smooth random curves. F1 follows mouth height by `link`, and the two protrusions are twins."""
    rng, tokens = np.random.default_rng(seed), []
    for index in range(speakers * labels):
        own = {
            n: gaussian_filter1d(rng.normal(size=10), 2)
            for n in (*ACOUSTIC, "mouth_height", "mouth_width", "upper_lip_protrusion")
        }
        own["f1"] += link * own["mouth_height"]
        tokens.append(
            Token(
                str(index // speakers),
                str(index % speakers),
                own | {"lower_lip_protrusion": 2 * own["upper_lip_protrusion"]},
            )
        )
    return tokens


def simulated() -> None:
    for coupling in ("band", "square"):
        result = bands.study_bands(simulated_pairs(coupling), _AXES)
        for method in bands.METHODS:
            show(
                f"Planted {coupling}, {method}, R²",
                {row["band"]: row["r2"] for row in result["scores"] if row["method"] == method},
            )
        show(
            f"Planted {coupling}, information, corrected p",
            {row["band"]: row["p_corrected"] for row in result["information"]},
        )
    sides = (
        zip(*((p.face, p.tongue) for p in simulated_pairs("none", 20, seed)), strict=True)
        for seed in range(400)
    )
    show(
        "Independent takes with p ≤ 0.05",
        np.mean([mutual_information(*side, shuffles=39)["p"] <= 0.05 for side in sides]),
    )
    rows = curves.study_curves(simulated_tokens(0, labels=60), permutations=399)["correlations"]
    show(
        "Independent curves of ten speakers",
        {"p ≤ 0.05": np.mean([r["p"] <= 0.05 for r in rows]), "mean r": np.mean([r["r"] for r in rows])},
    )


def _study(name: str, *corpus: object) -> dict:
    with tempfile.TemporaryDirectory() as folder:
        show(f"study {name}, seconds and MB", run_command("study", name, *corpus, "-o", folder))
        return json.loads(Path(folder, f"{name}.json").read_text())


def real_bands() -> None:
    result = _study("bands", DATA / "stem-e2va", "--recipe", "stem-e2va")
    for key in dict.fromkeys((row["trained_on"], row["speaker"], row["method"]) for row in result["scores"]):
        rows = [row for row in result["scores"] if (row["trained_on"], row["speaker"], row["method"]) == key]
        show(
            ", ".join(key),
            {
                band: np.mean([r["r2"] for r in rows if r["band"] == band])
                for band in dict.fromkeys(r["band"] for r in rows)
            },
        )
    show("Information, corrected p", [row["p_corrected"] for row in result["information"]])


def real_curves() -> None:
    use_local_face_model()
    result = _study("curves", DATA / "grid/s1", "--recipe", "grid")
    rows = result["correlations"]
    show(
        "Labels, tests, and tests with corrected p < 0.05",
        [len({r["label"] for r in rows}), len(rows), sum(r["p_corrected"] < 0.05 for r in rows)],
    )
    show("Dropped", result["dropped_features"])
    for side in ("acoustic", "visual"):
        for pair in dict.fromkeys(row[side] for row in rows):
            own = [r for r in rows if r[side] == pair and (side == "acoustic" or r["acoustic"] == "f1 + f2")]
            show(
                pair if side == "acoustic" else f"f1 + f2 with {pair}",
                {key: np.mean([r[key] for r in own]) for key in ("r", "r_by_chance", "r_held_out")},
            )
    show(
        "Held-out R² from the face",
        {
            name: np.mean([r["r2_held_out"] for r in result["prediction"] if r["feature"] == name])
            for name in ACOUSTIC
        },
    )


if __name__ == "__main__":
    run_parts([simulated, real_bands, real_curves])
