"""The two studies on simulated data with planted effects, and on the real corpora."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from benchmarks.common import DATA, run_parts, use_local_face_model
from benchmarks.tables import Row, record
from simulation.couplings import coupled_pairs, linked_tokens
from tonguetrace.corpus.description import open_corpus
from tonguetrace.studies.bands import OWN, REGRESSORS, BandStudy, analyse_bands, study_bands
from tonguetrace.studies.curves import CurveCorrelation, analyse_curves, study_curves
from tonguetrace.studies.information import mutual_information
from tonguetrace.studies.wavelets import BANDS

_TWO_DECIMALS = dict.fromkeys([*BANDS, "full"], ".2f")


def planted() -> None:
    rows = []
    for coupling, name in {"band": "The face's band D3", "square": "The face squared"}.items():
        study = analyse_bands(coupled_pairs(coupling), list(REGRESSORS))
        rows += [{"The tongue follows": name} | row for row in _r2_by_band(study, "speaker")]
    record("bands-planted", rows, _TWO_DECIMALS)


def chance() -> None:
    significant = []
    for seed in range(400):
        takes = coupled_pairs("none", 20, seed).takes
        found = mutual_information(
            [take.face for take in takes], [take.tongue for take in takes], shuffles=39
        )
        significant.append(found.p <= 0.05)
    rows: list[Row] = [{"Independent data": "Mutual information", "p ≤ 0.05": np.mean(significant)}]
    for speakers in (10, 8):
        tests = analyse_curves(linked_tokens(0, speakers=speakers, labels=60), permutations=399).correlations
        share = np.mean([test.p <= 0.05 for test in tests])
        rows.append(
            {"Independent data": f"Curves of {speakers} speakers", "p ≤ 0.05": share} | _mean_r(tests)
        )
    record("studies-chance", rows, {"p ≤ 0.05": ".1%"})


def stem_bands() -> None:
    study = study_bands(open_corpus(DATA / "stem-e2va", recipe="stem-e2va"))
    rows = [{"Speaker": name} | row for name in ("CXYF", "JJWM") for row in _r2_by_band(study, name)]
    record("bands-stem", rows, _TWO_DECIMALS)


def mocha_bands() -> None:
    corpus = open_corpus(DATA / "mocha-msak0", recipe="mocha-msak0")
    (speaker,) = corpus.speakers
    studies = {"Lips and jaw": study_bands(corpus), "Lips": study_bands(corpus, method="pls", jaw=False)}
    rows = [{"Sensors": name} | row for name, study in studies.items() for row in _r2_by_band(study, speaker)]
    record("bands-mocha", rows, _TWO_DECIMALS)
    sensors: dict[str, dict[str, object]] = {}
    for score in studies["Lips and jaw"].scores:
        if score.band == "full":
            sensors.setdefault(score.sensor, {"Sensor": score.sensor})[f"R², {score.method}"] = score.r2
    record("bands-mocha-sensors", list(sensors.values()))


def grid_curves() -> None:
    """Every second clip, since tracking the faces takes nearly all the time."""
    use_local_face_model()
    corpus = open_corpus(DATA / "grid/s1", recipe="grid")
    tests = study_curves(replace(corpus, takes=corpus.takes[::2])).correlations
    rows = []
    for visual in dict.fromkeys(test.visual for test in tests):
        own = [test for test in tests if (test.acoustic, test.visual) == ("f1 + f2", visual)]
        significant = sum(test.p_corrected < 0.05 for test in own)
        rows.append(
            {"F1 and F2 with": visual} | _mean_r(own) | {"Words": len(own), "Significant": significant}
        )
    record("curves-grid", rows)


def _r2_by_band(study: BandStudy, speaker: str) -> Iterator[dict[str, object]]:
    own = [row for row in study.by_speaker if (row.speaker, row.trained_on) == (speaker, OWN)]
    for method in dict.fromkeys(row.method for row in own):
        yield {"Method": method} | {row.band: row.r2 for row in own if row.method == method}


def _mean_r(tests: Sequence[CurveCorrelation]) -> dict[str, float]:
    fitted, by_chance, held_out = np.mean(
        [(test.r, test.r_by_chance, test.r_held_out) for test in tests], axis=0
    )
    return {"r": fitted, "r by chance": by_chance, "r held out": held_out}


if __name__ == "__main__":
    run_parts([planted, chance, stem_bands, mocha_bands, grid_curves])
