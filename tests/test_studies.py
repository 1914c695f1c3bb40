"""Planted effects are found where they were planted, and chance is called chance."""

import csv
import json

import numpy as np
import pytest
import pywt
from sklearn.cross_decomposition import CCA

from benchmarks.studies import simulated_pairs, simulated_tokens
from simulation import made
from tonguetrace import Tracks
from tonguetrace.studies import bands, curves, information, tokens, wavelets

AXES = ["tongue_tip_x", "tongue_tip_y", "tongue_tip_z"]


@pytest.mark.parametrize("frames", [50, 151, 400])
def test_bands_sum_to_the_signal(frames):
    values = np.random.default_rng(frames).normal(size=(frames, 2)).cumsum(axis=0)
    np.testing.assert_allclose(sum(wavelets.split_into_bands(values).values()), values, atol=1e-9)


def test_the_wavelet_is_a_cubic_spline_and_each_tone_lands_in_its_band():
    wavelet = wavelets._cubic_spline_wavelet()
    np.testing.assert_allclose(
        np.trim_zeros(np.array(wavelet.rec_lo)), np.sqrt(2) * np.array([1, 4, 6, 4, 1]) / 16
    )
    signal = np.random.default_rng(0).normal(size=64)
    np.testing.assert_allclose(pywt.idwt(*pywt.dwt(signal, wavelet), wavelet), signal, atol=1e-9)
    for band, hertz in zip(wavelets.BANDS, (18, 9, 4.5, 2.2, 0.5), strict=True):
        parts = wavelets.split_into_bands(np.sin(2 * np.pi * hertz * np.arange(150) / 50)[:, None])
        assert parts[band].var() > 0.35


def r2(result, band, method):
    return next(row["r2"] for row in result["scores"] if (row["band"], row["method"]) == (band, method))


def test_a_coupling_is_found_in_its_own_band():
    result = bands.study_bands(simulated_pairs("band"), AXES, methods=["pls"], shuffles=199)
    assert r2(result, "D3", "pls") > 0.5 > 0.1 > max(r2(result, band, "pls") for band in ("D1", "A"))
    assert next(row["p_corrected"] for row in result["information"] if row["band"] == "D3") < 0.05


def test_a_non_linear_coupling_escapes_pls_alone():
    result = bands.study_bands(simulated_pairs("square"), AXES, shuffles=199)
    assert r2(result, "full", "network") > 0.5 > 0.05 > r2(result, "full", "pls")
    assert result["information"][-1]["p"] < 0.01


def test_independent_data_is_significant_one_time_in_twenty():
    sides = [
        zip(*((p.face, p.tongue) for p in simulated_pairs("none", 12, seed)), strict=True)
        for seed in range(100)
    ]
    assert 1 <= sum(information.mutual_information(*side, shuffles=39)["p"] <= 0.05 for side in sides) <= 11
    rows = curves.study_curves(simulated_tokens(0, labels=12), permutations=199)["correlations"]
    assert np.mean([row["p"] <= 0.05 for row in rows]) == pytest.approx(0.05, abs=0.04)
    assert (
        np.mean([row["r"] for row in rows]) > 0.88 and abs(np.mean([row["r_held_out"] for row in rows])) < 0.2
    )
    assert min(row["p_corrected"] for row in rows) > 0.05
    np.testing.assert_allclose(information.holm(np.array([0.01, 0.04, 0.03])), [0.03, 0.06, 0.06])


def test_a_planted_link_between_f1_and_mouth_height_is_found():
    result = curves.study_curves(simulated_tokens(3, speakers=30), permutations=499)
    assert result["dropped_features"] == {"lower_lip_protrusion": "repeats upper_lip_protrusion"}
    for row in result["correlations"]:
        linked = "f1" in row["acoustic"] and "mouth_height" in row["visual"]
        assert (row["p_corrected"] < 0.05) == linked and (not linked or row["r_held_out"] > 0.8)
    assert [row["feature"] for row in result["prediction"] if row["r2_held_out"] > 0.3] == ["f1"]


def test_canonical_correlation_agrees_with_scikit_learn():
    first, second = np.random.default_rng(0).normal(size=(2, 40, 4))
    theirs = CCA(1, tol=1e-12, max_iter=5000).fit_transform(first, second)
    assert curves.first_canonical(first, second)[0] == pytest.approx(
        np.corrcoef(*map(np.ravel, theirs))[0, 1], abs=1e-6
    )


def test_tokens_run_between_lip_closures():
    time = np.arange(50) / 25
    spans = tokens.between_closures(
        Tracks(time, {"mouth_height": 20 + 9 * np.abs(np.sin(np.pi * (time - 0.2) / 0.6))})
    )
    np.testing.assert_allclose(
        [span[:2] for span in spans], [[0.2, 0.8], [0.8, 1.4], [1.4, 1.96]][: len(spans)], atol=0.01
    )
    assert len(spans) >= 2


def test_a_study_between_closures_names_its_tokens_by_their_longest_word(tmp_path, run):
    corpus = made.corpus(tmp_path, sentences=("keep noon pot",) * 5)
    options = "--cut closures --tier words --points 20 5 --permutations 99"
    run("study", "curves", corpus, *options.split(), "-o", tmp_path)
    rows = json.loads((tmp_path / "curves.json").read_text())["correlations"]
    assert {(row["label"], row["cases"]) for row in rows} == {("noon", 10)}


@pytest.mark.parametrize(
    ("study", "options", "table", "figures"),
    [
        ("bands", "--method pls", "scores", 5),
        ("curves", "--labels IY AE --spline --permutations 99", "correlations", 4),
    ],
)
def test_each_study_writes_tables_json_figures_and_a_page(
    lab, tmp_path, run, page, study, options, table, figures
):
    run("study", study, lab, *options.split(), "-o", tmp_path)
    with open(tmp_path / f"{study}-{table}.csv") as file:
        assert (
            len(list(csv.DictReader(file)))
            == len(json.loads((tmp_path / f"{study}.json").read_text())[table])
            > 9
        )
    page.goto((tmp_path / f"{study}.html").as_uri())
    assert page.locator("svg").count() == len(list(tmp_path.glob("*.svg"))) == figures
