"""`train` on the made corpus, whose true tracks are known."""

import shutil
import subprocess
import sys
import time

import numpy as np
import pytest

from simulation import made
from tonguetrace import Stream, TonguetraceError, Tracks, assess, invert, load_tracks, read_motion
from tonguetrace.corpus.description import open_corpus
from tonguetrace.inversion.estimators import estimate_sound
from tonguetrace.io.sound import open_sound, read_sound
from tonguetrace.learning.evaluation import evaluate
from tonguetrace.learning.training import train
from tonguetrace.model import file
from tonguetrace.tracks import coordinates

OPTIONS = {
    "quick": {"method": "quick"},
    "lsp": {"features": "lsp", "use": "sound"},
    "pls": {"method": "pls", "fusion": "late", "face_set": "depth"},
    "network": {"epochs": 5},
}


@pytest.fixture(scope="module")
def trained(lab, tmp_path_factory):
    """The file of a model of both speakers' texts 1 to 7, by its key in `OPTIONS`."""
    folder = tmp_path_factory.mktemp("models")

    def trained(name):
        if not (folder / name).exists():
            train(open_corpus(lab).only(texts=["1-7"]), folder / name, **OPTIONS[name])
        return folder / name

    return trained


def error_of(tracks, lab, take):
    return made.distance(
        tracks.frames(slice(-2)), read_motion(lab.parent / f"pos/{take}.csv").at(tracks.time)
    )


@pytest.mark.parametrize(("name", "within"), [("quick", 1.6), ("lsp", 2.8), ("pls", 1.5), ("network", 1.6)])
def test_a_trained_model_answers_in_each_speakers_frame(lab, trained, name, within):
    model = trained(name)
    assert not list(model.parent.rglob("*checkpoint*"))
    for speaker in "AB":
        tracks = invert(lab.parent / f"wav/{speaker}_08.wav", model=model)
        assert error_of(tracks, lab, f"{speaker}_08") < within and tracks.provenance["speaker"] == speaker
        assert tracks["tongue_tip_z_sd"].min() > 0 and np.isfinite(tracks["tip_raise"]).all()
    if name != "lsp":
        sound, face = lab.parent / "wav/A_08.wav", lab.parent / "pos/A_08.csv"
        alone = invert(sound, model=model, face=face, use="face")
        assert made.r(alone.frames(slice(-2)), read_motion(face).at(alone.time), ["lower_lip_z"]) > 0.6
        assert invert(sound, model=model, face=face).origin.estimated_from == "both"


def test_trained_models_run_without_the_train_extra(lab, trained):
    code = "import sys; sys.modules.update(torch=None, sklearn=None, onnx=None); import tonguetrace\n"
    code += "for model in sys.argv[2:]: tonguetrace.invert(sys.argv[1], model=model)"
    subprocess.run(
        [sys.executable, "-c", code, lab.parent / "wav/A_08.wav", *map(trained, OPTIONS)], check=True
    )


@pytest.mark.parametrize("name", ["quick", "network"])
def test_a_speakers_model_streams_in_that_speakers_frame(lab, trained, name):
    for speaker in "AB":
        stream = Stream(model=trained(name), speaker=speaker)
        pieces = np.array_split(read_sound(lab.parent / f"wav/{speaker}_08.wav").samples, 9)
        tracks = Tracks.concatenate([*map(stream.push, pieces), stream.finish()]).frames(slice(-2))
        true = read_motion(lab.parent / f"pos/{speaker}_08.csv").at(tracks.time)
        assert made.distance(tracks, true) < 2.5 and made.r(tracks, true) > 0.7
        errors = (tracks.array(made.TONGUE_XZ) - true.array(made.TONGUE_XZ)).std()
        assert tracks.array(f"{channel}_sd" for channel in made.TONGUE_XZ).mean() == pytest.approx(
            errors, rel=0.4
        )


@pytest.mark.parametrize("name", ["quick", "network"])
def test_a_speakers_model_keeps_the_phones_and_the_coach(speech, trained, name):
    extras, sound = ("phones", "goodness", "fine_phones", "thirds"), open_sound(speech, sample_rate=16000)
    model, default = file.load_model(trained(name)), file.load_model()
    own, usual = (estimate_sound(one, sound, extras) for one in (model, default))
    assert model.inventory == default.inventory and own.phones is not None
    for extra in extras:
        np.testing.assert_equal(getattr(own, extra), getattr(usual, extra))
    coached, plain = (
        assess(speech, text=made.TEXT, sample_rate=16000, model=one) for one in (model, default)
    )
    assert [phone.score for phone in coached.phones] == [phone.score for phone in plain.phones]


@pytest.mark.parametrize("name", ["quick", "network"])
def test_a_speakers_model_needs_no_default_model(lab, trained, name, monkeypatch, tmp_path):
    model, sound, face = trained(name), lab.parent / "wav/A_08.wav", lab.parent / "pos/A_08.csv"

    def results():
        streamed = Stream(model=model).push(read_sound(sound).samples)
        return invert(sound, model=model, face=face).array(), streamed.array()

    before = results()
    monkeypatch.setattr(file, "DEFAULT_MODEL", tmp_path / "gone")
    np.testing.assert_equal(results(), before)


def test_a_papers_regression_refuses_to_stream(trained):
    with pytest.raises(TonguetraceError, match="cannot run live; train one with"):
        Stream(model=trained("lsp"))


def test_a_killed_training_resumes_to_the_same_model(lab, tmp_path):
    """Each run has a fresh process, so that no state left by other tests can change its rounding."""
    arguments = "train", lab, "--speaker", "A", "--epochs", 3, "-o"
    with subprocess.Popen(made.command(*arguments, tmp_path / "killed")) as training:
        while not (tmp_path / "killed.checkpoint").exists():
            assert training.poll() is None
            time.sleep(0.05)
        training.kill()
    assert not (tmp_path / "killed").exists()
    second = subprocess.run(made.command(*arguments, tmp_path / "killed"), check=True, capture_output=True)
    assert b"resuming after epoch 1" in second.stderr
    subprocess.run(made.command(*arguments, tmp_path / "whole"), check=True)
    resumed, whole = (
        invert(lab.parent / "wav/A_08.wav", model=tmp_path / name) for name in ("killed", "whole")
    )
    assert made.distance(resumed, whole) < 0.01


def test_train_replaces_nothing_but_its_own_model(lab, tmp_path, run):
    linear = "train", lab, "--speaker", "A", "--texts", "1-2", "--features", "lsp", "-o"
    theirs = [tmp_path / name for name in ("s.flac", "notes", "a.model.checkpoint")]
    for path in theirs:
        path.write_text("somebody's work")
    assert "end the name in .model" in run(*linear, tmp_path / "s.flac", "--force", fails=True)
    assert "not ours" in run(*linear, tmp_path / "notes", fails=True)
    assert "a.model.checkpoint" in run("train", lab, "-o", tmp_path / "a.model", fails=True)
    for _ in range(2):
        assert "from 2 takes of A" in run(*linear, tmp_path / "a.model")
    assert {path.read_text() for path in theirs} == {"somebody's work"}
    run(*linear, tmp_path / "notes", "--force")
    assert list(file.load_model(tmp_path / "notes").card.speakers) == ["A"]


def test_a_mistyped_option_is_refused(lab):
    with pytest.raises(TypeError):
        train(open_corpus(lab), methd="quick")
    with pytest.raises(TonguetraceError, match="method is one of network, quick"):
        train(open_corpus(lab), method="fast")


def test_faulty_takes_are_judged_among_all_and_left_out(lab, tmp_path, caplog):
    folder = shutil.copytree(lab.parent, tmp_path / "lab")
    for take in ("A_06", "A_07", "A_08"):
        motion = read_motion(folder / f"pos/{take}.csv")
        made.table(
            folder / f"pos/{take}.csv",
            motion.with_channels({"tongue_dorsum_z": motion["tongue_dorsum_z"] - 14}),
        )
    (folder / "wav/A_03.TextGrid").write_text('File type = "ooTextFile"\nnonsense')
    selected = open_corpus(folder).only(["A"], ["3-8"])
    assert train(selected, features="lsp").card.training.takes == ("A_04", "A_05")
    assert list(evaluate(selected, model="default").measured) == ["A_04", "A_05"]
    assert "A_03" in caplog.text and "A_08" in caplog.text


def as_contour(motion):
    """Nine points along the tongue, in pixels. The first is seldom seen, and the last is lost far back."""
    along, sensors = np.linspace(0, 2, 9), motion.array(made.TONGUE_XZ).reshape(-1, 3, 2)
    weights = np.array([np.interp(along, [0, 1, 2], row) for row in np.eye(3)])
    points = 4 * np.einsum("fsa,sp->fpa", sensors, weights)
    points[np.sin(2 * motion.time) < 0.7, 0] = np.nan
    points[points[:, -1, 0] < np.percentile(points[:, -1, 0], 25), -1] = np.nan
    names = coordinates(f"contour_{number:02}" for number in range(1, 10))
    return Tracks.from_array(motion.time, points.reshape(len(points), -1), names, "px")


def test_a_contour_with_unseen_points_is_learned_in_its_own_unit(lab, tmp_path, caplog):
    for text in range(1, 9):
        as_contour(read_motion(lab.parent / f"pos/A_0{text}.csv")).save(tmp_path / f"{text}.csv")
        shutil.copy(lab.parent / f"wav/A_0{text}.wav", tmp_path / f"{text}.wav")
    (tmp_path / "corpus.toml").write_text("[files]\nmotion = '{take}.csv'\nsound = '{take}.wav'")
    model = train(open_corpus(tmp_path).only(texts=["1-7"]), method="quick")
    tracks = invert(tmp_path / "8.wav", model=model)
    assert (
        tracks.points == [f"contour_{number:02}" for number in range(2, 10)] and "contour_01" in caplog.text
    )
    assert tracks.units["contour_09_z"] == "px" and np.isfinite(tracks.array()).all()
    result = evaluate(open_corpus(tmp_path), model=model)
    assert (result.takes, result.unit) == (1, "px") and result.methods[0].tongue.r > 0.85
    with pytest.raises(TonguetraceError, match="gives none of this corpus's tongue points"):
        evaluate(open_corpus(tmp_path), model="default")


def test_a_mouth_only_camera_trains_and_inverts_by_appearance(lab, tmp_path, run):
    for text in range(1, 5):
        motion = read_motion(shutil.copy(lab.parent / f"pos/A_0{text}.csv", tmp_path / f"{text}.csv"))
        motion = motion.frames(slice(None, None, 4))
        height = motion["upper_lip_z"] - motion["lower_lip_z"]
        made.video(tmp_path / f"{text}.mp4", [made.face(h)[150:210, 120:200] for h in height - height.min()])
    (tmp_path / "corpus.toml").write_text(
        "[files]\nmotion = '{take}.csv'\nvideo = '{take}.mp4'\n[video]\nmouth_box = [0, 0, 80, 60]"
    )
    assert "appearance" in run("train", tmp_path, "--texts", "1-3", "--method", "quick", "-o", tmp_path / "m")
    options = "--model", tmp_path / "m", "--mouth-box", "0,0,80,60"
    run("invert", tmp_path / "4.mp4", *options, "-o", tmp_path / "out.npz")
    estimate = load_tracks(tmp_path / "out.npz").at(motion.time)
    assert made.r(estimate, motion, ["lower_lip_z"]) > 0.85
