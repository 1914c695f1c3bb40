"""Regressors and scores against outside answers; `train` and `evaluate` on a made corpus."""

import json
import subprocess
import sys
import time

import numpy as np
import pytest
from scipy import stats
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score

from simulation import made
from tonguetrace import invert, load_tracks, read_motion
from tonguetrace.learning import regressors, scores
from tonguetrace.learning.method import Method
from tonguetrace.learning.regression import Rows, fit_use
from tonguetrace.learning.splits import folds

GROUPS = np.arange(1500) // 100


@pytest.mark.parametrize("seed", range(3))
def test_linear_pls_and_scores_agree_with_other_libraries(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(5, [1, 2, 3, 4, 5], (1500, 5))
    y = x @ rng.normal(size=(5, 2)) + rng.normal(7, 4, (1500, 2))
    estimate = regressors.fit_regression("linear", x, y, GROUPS)(x)
    np.testing.assert_allclose(estimate, LinearRegression().fit(x, y).predict(x), atol=1e-6)
    xc, yc = x - x.mean(axis=0), y - y.mean(axis=0)
    theirs = PLSRegression(2, scale=False, tol=1e-14).fit(x, y).coef_.T
    np.testing.assert_allclose(regressors._pls_solutions(xc.T @ xc, xc.T @ yc)[1], theirs, atol=1e-5)
    r, rmse, r2 = scores.scores_of(scores.moments(estimate, y))
    np.testing.assert_allclose(
        [r, r2], [stats.pearsonr(estimate, y).statistic, r2_score(y, estimate, multioutput="raw_values")]
    )
    np.testing.assert_allclose(rmse, np.sqrt(((estimate - y) ** 2).mean(axis=0)))


@pytest.mark.parametrize(
    ("name", "finds"),
    [("linear", False), ("pls", False), ("mlp", True), ("svr", True), ("rvm", True), ("deep", True)],
)
def test_only_the_non_linear_methods_find_a_square(name, finds):
    x = np.random.default_rng(0).uniform(-2, 2, (2000, 2)) + 10
    y = (x[:, :1] - 10) ** 2
    mapping = regressors.fit_regression(name, x[:1500], y[:1500], GROUPS)
    assert r2_score(y[1500:], mapping(x[1500:])) == pytest.approx(float(finds), abs=0.1)


def test_late_fusion_weighs_by_r_squared():
    rng = np.random.default_rng(0)
    target = rng.normal(size=(30000, 1))
    rows = Rows(
        target + rng.normal(size=target.shape),
        target + 2 * rng.normal(size=target.shape),
        target,
        target[:, 0],
        np.arange(30000) // 999,
    )
    regression = fit_use(rows, Method("linear", fusion="late"), "both")
    assert regression.late_fusion.sound_weight == pytest.approx(0.5 / (0.5 + 0.2), abs=0.02)
    assert regression(np.array([[1.0, 0.0]]), 1) == pytest.approx(0.5 * 0.5 / 0.7, abs=0.02)


def test_a_group_is_never_split_and_each_is_held_out_once():
    groups = np.random.default_rng(0).choice(list("abcdefg"), 50)
    masks = folds(list(groups), 3)
    assert (np.sum(masks, axis=0) == 1).all() and not any(
        set(groups[mask]) & set(groups[~mask]) for mask in masks
    )


def error_on_take(lab, name, **options):
    tracks = invert(lab.parent / f"wav/{name}.wav", **options)
    return made.distance(
        tracks.frames(slice(-2)), read_motion(lab.parent / f"pos/{name}.csv").at(tracks.time)
    ), tracks


@pytest.mark.parametrize(
    ("options", "within"),
    [
        ("--method quick", 0.5),
        ("--features lsp --use sound", 2.8),
        ("--method pls --fusion late --face-set depth", 1.5),
        ("--epochs 5", 1.6),
    ],
)
def test_a_trained_model_answers_in_each_speakers_frame(lab, tmp_path, run, options, within):
    run("train", lab, "--texts", "1-7", "-o", tmp_path / "m", *options.split())
    assert [path.name for path in tmp_path.iterdir()] == ["m"]
    for speaker in "AB":
        error, tracks = error_on_take(lab, f"{speaker}_08", model=tmp_path / "m")
        assert error < within and tracks.provenance["speaker"] == speaker
        assert tracks["tongue_tip_z_sd"].min() > 0 and np.isfinite(tracks["tip_raise"]).all()
    if "sound" not in options:
        face = lab.parent / "pos/A_08.csv"
        alone = error_on_take(lab, "A_08", model=tmp_path / "m", face=face, use="face")[1]
        assert made.r(alone.frames(slice(-2)), read_motion(face).at(alone.time), ["lower_lip_z"]) > 0.6
        assert error_on_take(lab, "A_08", model=tmp_path / "m", face=face)[1].provenance["use"] == "both"
    code = "import sys; sys.modules.update(torch=None, sklearn=None);"
    code += "from tonguetrace.cli import main; sys.exit(main(sys.argv[1:]))"
    subprocess.run(
        [
            sys.executable,
            "-c",
            code,
            "view",
            lab.parent / "wav/A_08.wav",
            "--model",
            tmp_path / "m",
            "-o",
            tmp_path / "a.html",
        ],
        check=True,
    )


def test_a_killed_training_resumes_to_the_same_model(lab, tmp_path, run, caplog):
    arguments = "train", lab, "--speaker", "A", "--epochs", 3, "-o"
    with subprocess.Popen(made.command(*arguments, tmp_path / "killed")) as training:
        while not (tmp_path / "killed.checkpoint").exists():
            assert training.poll() is None
            time.sleep(0.05)
        training.kill()
    assert not (tmp_path / "killed").exists()
    run(*arguments, tmp_path / "killed")
    assert "resuming after epoch 1" in caplog.text
    run(*arguments, tmp_path / "whole")
    assert (
        made.distance(*(error_on_take(lab, "A_08", model=tmp_path / name)[1] for name in ("killed", "whole")))
        < 0.01
    )


def test_evaluate_compares_methods_beside_the_baselines(lab, tmp_path, run, page):
    options = (
        "--method linear --features lsp --use sound both --target sensors parameters --split texts --folds 2"
    )
    run("evaluate", lab, "-o", tmp_path, *options.split())
    result = json.loads((tmp_path / "evaluation.json").read_text())
    sound, by_parameters, both, _, mean, vowels = result["methods"]
    assert (
        both["tongue"]["rmse"] < sound["tongue"]["rmse"] < mean["tongue"]["rmse"] > vowels["tongue"]["rmse"]
    )
    assert sound["tongue"]["r_low"] < sound["tongue"]["r"] < sound["tongue"]["r_high"]
    assert by_parameters["tongue"]["r"] == pytest.approx(sound["tongue"]["r"], abs=0.05)
    assert both["by_channel"]["lower_lip_z"]["r"] > 0.95 and both["outline"]["rmse"] < mean["outline"]["rmse"]
    assert (
        len(both["by_parameter"]) == 6
        and both["by_manner"]["stop"]["r"] > 0.5
        and "alveolar" in both["fricative_place"]
    )
    page.goto((tmp_path / "evaluation.html").as_uri())
    assert page.locator("svg").count() == 4 and "vowel prototypes" in page.inner_text("table")


def test_evaluate_scores_a_model_but_not_on_what_taught_it(lab, tmp_path, run):
    run("train", lab, "--texts", "1-6", "--method", "quick", "-o", tmp_path / "m")
    assert "trained on all" in run(
        "evaluate", lab, "--texts", "1-6", "--model", tmp_path / "m", "-o", tmp_path, fails=True
    )
    for options, takes, positions in [
        (["--model", tmp_path / "m"], 4, "absolute"),
        (["--model", "default"], 16, "less each take's mean"),
        (["--split", "speakers", "--use", "sound"], 16, "less each take's mean"),
    ]:
        run("evaluate", lab, *options, "-o", tmp_path / "scores.json")
        result = json.loads((tmp_path / "scores.json").read_text())
        assert (result["takes"], result["positions"]) == (takes, positions) and result["methods"][0][
            "tongue"
        ]["r"] > 0.9


def test_a_mouth_only_camera_trains_and_inverts_by_appearance(lab, tmp_path, run):
    for text in range(1, 5):
        motion = read_motion(
            made.table(tmp_path / f"{text}.csv", read_motion(lab.parent / f"pos/A_0{text}.csv"))
        ).frames(slice(None, None, 4))
        height = motion["upper_lip_z"] - motion["lower_lip_z"]
        made.video(tmp_path / f"{text}.mp4", [made.face(h)[150:210, 120:200] for h in height - height.min()])
    (tmp_path / "corpus.toml").write_text(
        "[files]\nmotion = '{take}.csv'\nvideo = '{take}.mp4'\n[video]\nmouth_box = [0, 0, 80, 60]"
    )
    assert "appearance" in run("train", tmp_path, "--texts", "1-3", "--method", "quick", "-o", tmp_path / "m")
    run(
        "invert",
        tmp_path / "4.mp4",
        "--model",
        tmp_path / "m",
        "--mouth-box",
        "0,0,80,60",
        "-o",
        tmp_path / "out.npz",
    )
    assert made.r(load_tracks(tmp_path / "out.npz").at(motion.time), motion, ["lower_lip_z"]) > 0.85
