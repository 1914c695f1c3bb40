"""`evaluate`, its baselines and its report."""

import csv
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from simulation import made
from tonguetrace import TonguetraceError, invert, read_motion
from tonguetrace.corpus.description import open_corpus
from tonguetrace.learning.evaluation import evaluate
from tonguetrace.learning.training import train
from tonguetrace.model.file import load_model
from tonguetrace.pages.report_writing import write_report
from tonguetrace.tracks import coordinates


@pytest.fixture
def copy(lab, tmp_path):
    return shutil.copytree(lab.parent, tmp_path / "lab")


@pytest.fixture(scope="module")
def one_take(lab):
    return evaluate(open_corpus(lab).only(["A"], ["1"]), model="default")


def test_evaluate_compares_methods_beside_the_baselines(lab, tmp_path, run, page):
    options = "--method linear --features lsp --use sound both --target sensors parameters --split texts"
    printed = run("evaluate", lab, "-o", tmp_path, *options.split(), "--folds", 4)
    result = json.loads((tmp_path / "evaluation.json").read_text())
    sound, by_parameters, both, _, mean, vowels = result["methods"]
    assert (
        both["tongue"]["rmse"] < sound["tongue"]["rmse"] < mean["tongue"]["rmse"] > vowels["tongue"]["rmse"]
    )
    assert sound["tongue"]["r_low"] < sound["tongue"]["r"] < sound["tongue"]["r_high"]
    assert by_parameters["tongue"]["r"] == pytest.approx(sound["tongue"]["r"], abs=0.05)
    assert both["by_channel"]["lower_lip_z"]["r"] > 0.95 and both["outline"]["rmse"] < mean["outline"]["rmse"]
    assert len(both["by_parameter"]) == 6 and both["by_manner"]["stop"]["r"] > 0.5
    assert "alveolar" in both["fricative_place"] and result["phones"] == "the corpus's labels"
    assert mean["tongue"]["r"] is None and mean["by_channel"]["jaw_z"]["r"] is None and "nan" not in printed
    with open(tmp_path / "evaluation-takes.csv") as file:
        assert len(list(csv.DictReader(file))) == 16 * 4
    page.goto((tmp_path / "evaluation.html").as_uri())
    assert page.locator("svg").count() == 8 and "vowel prototypes" in page.locator("table").first.inner_text()
    worst = min(both["by_take"], key=lambda take: both["by_take"][take]["r"])
    assert page.locator("figure", has_text="the worst take").locator("svg", has_text="measured").count() == 1
    page.get_by_text("Each take's score").click()
    assert page.locator("details td", has_text=worst).first.is_visible()


def test_a_take_s_score_is_that_of_its_estimate_and_has_no_interval(lab, one_take, tmp_path):
    estimate = invert(lab.parent / "wav/A_01.wav")
    (method,) = one_take.methods
    assert method.tongue.r == pytest.approx(
        made.r(estimate, read_motion(lab.parent / "pos/A_01.csv").at(estimate.time)), abs=0.005
    )
    assert method.by_take == {"A_01": method.tongue} and method.tongue.r_low is None
    assert (
        " to "
        not in write_report(one_take, tmp_path).read_text("utf-8").split("<table>")[1].split("</table>")[0]
    )


def test_evaluate_scores_a_model_but_not_on_what_taught_it(lab, caplog):
    corpus = open_corpus(lab)
    model = train(corpus.only(texts=["1-6"]), features="lsp", use="sound")
    with pytest.raises(TonguetraceError, match="trained on all"):
        evaluate(corpus.only(texts=["1-6"]), model=model)
    with pytest.raises(TonguetraceError, match="trained without a face"):
        evaluate(corpus, model=model, use="face")
    result = evaluate(corpus, model=model)
    assert (result.takes, result.positions, len(result.left_out)) == (
        4,
        "absolute",
        12,
    ) and "B_06" in caplog.text


def test_an_unknown_speaker_is_scored_without_each_take_s_mean(lab):
    """B sits 40 mm from A, and both sit 60 mm from the default model's frame."""
    for options in ({"model": "default"}, {"split": "speakers", "use": "sound"}):
        result = evaluate(open_corpus(lab), **options)
        assert (result.takes, result.positions) == (16, "less each take's mean")
        assert result.methods[0].tongue.r > 0.7 and result.methods[0].tongue.rmse < 4


def test_takes_that_gave_the_model_its_figures_are_named_and_left_out(lab, tmp_path, caplog):
    card = load_model().card
    training = replace(card.training, summary_takes=("A_01", "A_02"))
    model = replace(load_model(), card=replace(card, training=training))
    result = evaluate(open_corpus(lab).only(["A"], ["1-3"]), model=model)
    assert (list(result.measured), result.left_out) == (["A_03"], ["A_01", "A_02"])
    assert "gave the model its summary figures: A_01, A_02" in caplog.text
    assert "A_02" in write_report(result, tmp_path).read_text("utf-8")


def test_a_sensor_that_the_model_lacks_is_named_and_spoils_no_score(copy, one_take):
    motion = read_motion(copy / "pos/A_01.csv")
    blade = {
        f"tongue_blade_{axis}": (motion[f"tongue_tip_{axis}"] + motion[f"tongue_body_{axis}"]) / 2
        for axis in "xyz"
    }
    made.table(copy / "pos/A_01.csv", motion.with_channels(blade))
    result = evaluate(open_corpus(copy).only(["A"], ["1"]), model="default")
    assert result.not_estimated == coordinates(["tongue_blade"])
    assert result.methods[0].tongue == one_take.methods[0].tongue and result.methods[0].outline.rmse < 6


def test_pauses_can_be_left_unscored(copy, one_take):
    motion = read_motion(copy / "pos/A_01.csv")
    swallow = 12 * np.exp(-(((motion.time - 0.08) / 0.03) ** 2))
    made.table(copy / "pos/A_01.csv", motion.with_channels({n: motion[n] + swallow for n in made.TONGUE_XZ}))
    corpus = open_corpus(copy).only(["A"], ["1"])
    scores = [
        evaluate(corpus, model="default", without_pauses=flag).methods[0].tongue.r for flag in (False, True)
    ]
    assert scores[0] + 0.04 < scores[1] == pytest.approx(one_take.methods[0].tongue.r, abs=0.03)


def test_words_are_not_taken_for_phones(copy):
    with open(copy / "corpus.toml", "a") as file:
        file.write("[labels]\ntier = 'words'\n")
    result = evaluate(open_corpus(copy).only(["A"], ["1-2"]), model="default")
    assert result.phones == "model-labelled" and result.methods[0].by_manner["vowel"].r > 0.7


def test_a_corpus_with_no_sound_goes_by_its_face(copy):
    (copy / "corpus.toml").write_text((copy / "corpus.toml").read_text().replace("sound = ", "# "))
    corpus = open_corpus(copy).only(["A"], ["1-4"])
    result = evaluate(corpus, folds=2, method=["quick", "linear"])
    assert [method.name for method in result.methods[:2]] == [
        "quick on face (measures)",
        "linear on face (measures)",
    ]
    assert result.methods[0].by_channel["jaw_z"].r > 0.9 and result.methods[0].tongue.r > 0.3
    assert evaluate(corpus, model="default").methods[0].name == "default on face"
    assert all(" on face" in m.name for m in evaluate(corpus, paper=True, test_texts="4").methods[:-2])
    with pytest.raises(TonguetraceError, match="has no sound"):
        evaluate(corpus, use="sound")


def test_a_report_replaces_only_its_own_unchanged_files(lab, one_take, tmp_path, run):
    write_report(evaluate(open_corpus(lab).only(["A"], ["1-3"]), model="default"), tmp_path)
    assert (tmp_path / "evaluation-worst-take.svg").exists()
    write_report(one_take, tmp_path)
    assert not (tmp_path / "evaluation-worst-take.svg").exists()
    (tmp_path / "evaluation-scores.csv").write_text("edited")
    assert "was changed" in run("evaluate", lab, "-o", tmp_path, fails=True)
    assert "name a folder" in run("evaluate", lab, "-o", tmp_path / "take.wav", fails=True)
    with pytest.raises(TonguetraceError, match="was changed"):
        write_report(one_take, tmp_path)
    assert (tmp_path / "evaluation-scores.csv").read_text() == "edited"
    write_report(one_take, tmp_path, force=True)
    assert (tmp_path / "evaluation-scores.csv").read_text().startswith("method,")


def test_the_real_microbeam_take_has_a_score(data):
    result = evaluate(open_corpus(data / "formats/xrmb-txy", recipe="xrmb"), model="default")
    assert result.methods[0].tongue.r > 0.65 and result.not_estimated == coordinates(["tongue_blade"])


def test_the_default_model_is_not_scored_on_the_real_takes_that_gave_its_figures(data):
    corpus = open_corpus(data / "stem-e2va", recipe="stem-e2va").only(["CXYF"], ["12-13"])
    result = evaluate(corpus, model="default")
    assert {name[-2:] for name in result.left_out} == {"12"} and {name[-2:] for name in result.measured} == {
        "13"
    }
