"""The model file: its card, and models that 0.1.0 saved."""

import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tonguetrace import Stream, TonguetraceError, Tracks, invert, load_model, sample_clip
from tonguetrace.inversion.estimators import estimate_sound
from tonguetrace.io.sound import open_sound
from tonguetrace.model.card import FrontEnd

OLD = Path(__file__).parent / "fixtures" / "format-1-models"
RELEASED = np.load(OLD / "expected.npz")  # what 0.1.0 itself gave with those models


def assert_as_released(tracks, name):
    np.testing.assert_allclose(tracks.array(RELEASED["columns"])[::8], RELEASED[name], atol=2e-3)


@pytest.mark.parametrize("name", ["default", "quick", "late", "network"])
def test_a_format_1_model_gives_its_old_numbers_and_keeps_them_when_saved_anew(tmp_path, speech, name):
    face = Tracks.from_array(np.arange(len(RELEASED["face"])) / 50, RELEASED["face"], RELEASED["face_names"])
    old = load_model(OLD / f"{name}.model")
    old.save(tmp_path / "new")
    new = load_model(tmp_path / "new")
    assert (new.card, new.fingerprint) == (old.card, old.fingerprint)
    for use in ("sound", "face", "both"):
        assert_as_released(invert(speech, sample_rate=16000, model=new, use=use, face=face), f"{name} {use}")


def test_a_format_1_stream_gives_its_old_numbers(speech):
    stream = Stream(model=OLD / "default.model")
    assert_as_released(Tracks.concatenate([stream.push(speech), stream.finish()]), "stream")
    with pytest.raises(TonguetraceError, match="cannot run live"):
        Stream(model=OLD / "late.model")


def test_a_card_knows_the_takes_that_would_flatter_it():
    default, trained = (load_model(OLD / f"{name}.model").card.training for name in ("default", "quick"))
    assert default.used("CXYFNE12") and default.used("corpus/JJWMIA01") and not default.used("CXYFNE13")
    assert trained.used("A_01") and not trained.used("CXYFNE12")


def test_the_inventory_is_saved_with_its_features(tmp_path):
    load_model(OLD / "default.model").save(tmp_path / "new")
    with zipfile.ZipFile(tmp_path / "new") as archive:
        inventory = json.loads(archive.read("card.json"))["inventory"]
    assert inventory["symbols"][0] == "" and inventory["features"]["ŋ"]["place"] == "velar"


def test_the_cards_front_end_is_what_the_network_gets(speech):
    old, turns = load_model(OLD / "default.model"), np.r_[speech[:40000], speech[:40000] / 100]
    local = replace(old, card=replace(old.card, front_end=FrontEnd("local")))

    def change_between_turns(model):
        mean = estimate_sound(model, open_sound(turns, sample_rate=16000)).mean
        return np.abs(mean[40:100] - mean[165:225]).mean()

    assert change_between_turns(local) < change_between_turns(old) / 5


def test_posteriors_keep_their_rows_across_windows(speech):
    model = load_model()
    estimate = estimate_sound(model, open_sound(np.tile(speech, 2), sample_rate=16000), ["phones", "thirds"])
    assert estimate.phones.shape == (len(estimate), len(model.inventory)) and estimate.goodness is None
    assert np.median(np.exp(estimate.phones).sum(axis=1)) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(
    ("member", "change", "message"),
    [
        ("card.json", {"format": 99}, "later tonguetrace"),
        ("card.json", {"format": 1}, "lacks"),
        ("card.json", b"[1]", "damaged"),
        ("card.json", {"front_end": {"level": "loud"}}, "front_end.level"),
        ("card.json", {"speakers": {}}, "no speaker"),
        ("card.json", {"inventory": None}, "no inventory"),
        ("statistics.json", {"voices": "lost.npy"}, "lost.npy"),
        ("speech.onnx", b"no graph", "damaged"),
        ("voices.npy", np.array([{}], dtype=object), "allow_pickle"),
    ],
)
def test_a_model_that_is_damaged_or_pickled_or_too_new_is_refused(tmp_path, member, change, message):
    load_model(OLD / "default.model").save(tmp_path / "good")
    with zipfile.ZipFile(tmp_path / "good") as good, zipfile.ZipFile(tmp_path / "bad", "w") as bad:
        for name in set(good.namelist()) - {member}:
            bad.writestr(name, good.read(name))
        with bad.open(member, "w") as file:
            if isinstance(change, np.ndarray):
                np.save(file, change)
            elif isinstance(change, dict):
                file.write(json.dumps(json.loads(good.read(member)) | change).encode())
            else:
                file.write(change)
    with pytest.raises(TonguetraceError, match=message):
        invert(sample_clip(), model=tmp_path / "bad")
