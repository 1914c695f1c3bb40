"""Planted effects are found where they were planted, and chance is called chance."""

import csv
import json
import shutil

import numpy as np
import pytest
import pywt
from sklearn.cross_decomposition import CCA

from simulation import made
from simulation.couplings import coupled_pairs, linked_tokens
from tonguetrace import TonguetraceError, Tracks
from tonguetrace.corpus.description import open_corpus
from tonguetrace.pages.report_writing import write_report
from tonguetrace.studies import tokens, wavelets
from tonguetrace.studies.bands import analyse_bands, study_bands
from tonguetrace.studies.canonical import canonical_by_chance, first_canonical
from tonguetrace.studies.curves import analyse_curves, study_curves
from tonguetrace.studies.information import holm, mutual_information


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


def test_a_coupling_is_found_in_its_own_band():
    study = analyse_bands(coupled_pairs("band"), ["pls"], shuffles=199)
    scores = {row.band: row for row in study.scores}
    assert scores["D3"].r2 > 0.5 > 0.1 > max(scores["D1"].r2, scores["A"].r2)
    assert 0.5 < scores["D3"].r2_low < scores["D3"].r2 < scores["D3"].r2_high
    assert next(row.p_corrected for row in study.information if row.band == "D3") < 0.05


def test_a_non_linear_coupling_escapes_pls_alone():
    study = analyse_bands(coupled_pairs("square"), ["pls", "network"], shuffles=199)
    full = {row.method: row.r2 for row in study.scores if row.band == "full"}
    assert full["network"] > 0.5 > 0.05 > full["pls"]
    assert study.information[-1].p < 0.01


def test_a_signal_tells_all_its_bits_about_itself():
    takes = list(np.random.default_rng(0).normal(size=(12, 300, 1)))
    found = mutual_information(takes, takes, shuffles=99)
    assert found.bits == pytest.approx(np.log2(6)) and found.shuffled_high < found.bits / 4


def test_independent_data_is_significant_one_time_in_twenty():
    significant = 0
    for seed in range(100):
        takes = coupled_pairs("none", 12, seed).takes
        found = mutual_information([t.face for t in takes], [t.tongue for t in takes], shuffles=39)
        significant += found.p <= 0.05
    assert 1 <= significant <= 11
    tests = analyse_curves(linked_tokens(0, labels=12), permutations=199).correlations
    assert np.mean([test.p <= 0.05 for test in tests]) == pytest.approx(0.05, abs=0.04)
    assert np.mean([test.r for test in tests]) > 0.88
    assert abs(np.mean([test.r_held_out for test in tests])) < 0.2
    assert np.mean([test.r_by_chance_low < test.r < test.r_by_chance_high for test in tests]) > 0.9
    assert min(test.p_corrected for test in tests) > 0.05
    np.testing.assert_allclose(holm(np.array([0.01, 0.04, 0.03])), [0.03, 0.06, 0.06])


def is_linked(test):
    return "f1" in test.acoustic and "mouth_height" in test.visual


def test_a_planted_link_between_f1_and_mouth_height_is_found():
    study = analyse_curves(linked_tokens(3, speakers=30), permutations=499)
    assert study.dropped_features == {"lower_lip_protrusion": "repeats upper_lip_protrusion"}
    for test in study.correlations:
        assert (test.p_corrected < 0.05) == is_linked(test)
        assert not is_linked(test) or test.r_held_out_high > test.r_held_out > 0.8
    assert [row.feature for row in study.prediction if row.r2_held_out > 0.3] == ["f1"]
    assert [row.feature for row in study.mean_prediction if row.r2_held_out_low > 0.3] == ["f1"]


@pytest.mark.parametrize("speakers", [8, 9])
def test_eight_or_nine_speakers_give_a_result_that_is_not_perfect_by_construction(speakers, tmp_path):
    study = analyse_curves(linked_tokens(10, speakers=speakers, labels=3), permutations=199)
    assert (study.cases, study.components) == ("speakers", 1)
    assert np.median([test.r for test in study.correlations if is_linked(test)]) > 0.97
    assert np.median([test.r for test in study.correlations if not is_linked(test)]) < 0.9
    assert "too few for two" in write_report(study, tmp_path).read_text("utf-8")


def test_few_speakers_who_repeat_a_label_are_studied_by_token():
    twice = linked_tokens(3, speakers=8) + linked_tokens(3, speakers=8, seed=1)
    rare = tokens.Token("rare", "0", twice[0].curves)
    study = analyse_curves([*twice, rare], permutations=19)
    assert (study.cases, study.correlations[0].cases, study.labels_left_out) == ("tokens", 16, ["rare"])
    with pytest.raises(TonguetraceError, match="from 8 speakers"):
        analyse_curves(linked_tokens(3, speakers=7))


def test_canonical_correlation_agrees_with_scikit_learn():
    first, second = np.random.default_rng(0).normal(size=(2, 40, 4))
    variates = CCA(1, tol=1e-12, max_iter=5000).fit_transform(first, second)
    theirs = pytest.approx(np.corrcoef(*map(np.ravel, variates))[0, 1], abs=1e-6)
    assert first_canonical(first, second)[0] == theirs
    assert canonical_by_chance(first, second[::-1], np.arange(40)[None, ::-1])[0] == theirs


def test_tokens_run_between_lip_closures():
    time = np.arange(50) / 25
    height = 20 + 9 * np.abs(np.sin(np.pi * (time - 0.2) / 0.6))
    spans = tokens.between_closures(Tracks(time, {"mouth_height": height}))
    np.testing.assert_allclose([span[:2] for span in spans], [[0.2, 0.8], [0.8, 1.4]], atol=0.01)


def test_a_study_between_closures_names_its_tokens_by_their_longest_word(tmp_path):
    corpus = open_corpus(made.corpus(tmp_path, sentences=("keep noon pot",) * 5))
    study = study_curves(corpus, cut="closures", tier="words", points=(20, 5), permutations=99)
    assert {(test.label, test.cases) for test in study.correlations} == {("noon", 10)}


def test_an_unreadable_textgrid_loses_one_take_and_an_unknown_label_is_refused(lab, tmp_path, caplog):
    folder = shutil.copytree(lab.parent, tmp_path / "lab")
    (folder / "wav/A_01.TextGrid").write_text('File type = "ooTextFile"\nnonsense')
    speaker = open_corpus(folder).only(["A"])
    study = study_curves(speaker, labels="IY", permutations=9)
    assert study.correlations[0].cases == 18 and "A_01" in caplog.text  # the IYs of texts 2 to 8
    with pytest.raises(TonguetraceError, match=r"has the label iy; there are .*IY"):
        study_curves(speaker.only(texts=["2"]), labels=["iy"])


def test_the_jaw_sensor_stands_in_for_the_chin_unless_left_out(lab):
    speaker = open_corpus(lab).only(["A"])
    with_jaw, without = (study_bands(speaker, method="pls", jaw=jaw, shuffles=1) for jaw in (True, False))
    assert set(with_jaw.face) - set(without.face) == {"jaw_x", "jaw_y", "jaw_z"}
    assert with_jaw.by_speaker[-1].r2 == pytest.approx(np.mean([row.r2 for row in with_jaw.scores[-3:]]))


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
        rows = list(csv.DictReader(file))
    assert len(rows) == len(json.loads((tmp_path / f"{study}.json").read_text())[table]) > 9
    page.goto((tmp_path / f"{study}.html").as_uri())
    assert page.locator("svg").count() == len(list(tmp_path.glob("*.svg"))) == figures
    whiskers = page.locator("svg").first.locator("[id^=LineCollection] path[d*=L]")
    assert whiskers.count() >= 4
