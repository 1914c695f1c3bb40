"""The default model with a face, from planted measures."""

from dataclasses import replace

import numpy as np
import pytest

from simulation import made
from tonguetrace import TonguetraceError, Tracks, invert, load_model, load_tracks, sample_clip
from tonguetrace.face.columns import APPEARANCE
from tonguetrace.tracks import coordinates


@pytest.fixture(scope="module")
def face(clean):
    channels = {
        "mouth_height": clean["upper_lip_z"] - clean["lower_lip_z"],
        "mouth_width": 48 - 2 * clean["lip_protrusion"],
    }
    return Tracks(clean.time, channels).frames(slice(None, None, 2)).with_origin(face_input="camera")


def test_in_noise_the_face_brings_lips_and_tongue_nearer_to_the_clean_estimate(speech, clean, face):
    noisy = made.noisy(speech, -10)
    alone, both = invert(noisy, sample_rate=16000), invert(noisy, sample_rate=16000, face=face)
    assert made.r(both, clean, ["lip_aperture"]) > 0.95 > made.r(alone, clean, ["lip_aperture"])
    assert made.r(both, clean) > made.r(alone, clean) + 0.02
    assert both["tongue_body_z_sd"].mean() < alone["tongue_body_z_sd"].mean()


def test_in_quiet_the_tongue_keeps_to_the_sound(speech, clean, face):
    assert made.distance(invert(speech, sample_rate=16000, face=face), clean) < 0.1


def test_an_offset_in_a_column_does_not_matter_and_any_subset_will_do(tmp_path, run, face):
    results = []
    for offset in (0, 17):
        made.table(tmp_path / "face.csv", Tracks(face.time, {"mouth_height": face["mouth_height"] + offset}))
        run("invert", sample_clip(), "--face", tmp_path / "face.csv", "-o", tmp_path / "a.csv")
        results.append(load_tracks(tmp_path / "a.csv"))
    assert results[0].provenance["use"] == "both"
    np.testing.assert_allclose(results[0].array(made.TONGUE_XZ), results[1].array(made.TONGUE_XZ), atol=2e-3)
    np.testing.assert_allclose(results[0]["lip_aperture"], results[1]["lip_aperture"], atol=2e-3)
    made.table(tmp_path / "face.csv", Tracks(face.time, {"smile": face["mouth_height"]}))
    assert "face.csv" in run(
        "invert", sample_clip(), "--face", tmp_path / "face.csv", "-o", tmp_path / "a.csv", fails=True
    )


@pytest.mark.parametrize("lag", [-0.3, 0.12, 0.5])
def test_a_face_out_of_step_is_corrected_and_said_to_be(speech, clean, face, caplog, lag):
    tracks = invert(speech, sample_rate=16000, face=face.shifted(lag))
    assert tracks.provenance["face_lag"] == pytest.approx(lag, abs=0.015) and "correcting" in caplog.text
    assert tracks.origin.face_lag == pytest.approx(lag, abs=0.015)
    assert made.r(tracks, clean, ["lower_lip_z"]) > 0.97


def test_someone_elses_face_is_dropped_and_said_to_be(speech, clean, face, caplog):
    rng = np.random.default_rng(3)
    other = Tracks(
        face.time, {"mouth_height": np.convolve(rng.normal(0, 2, len(face)), np.hanning(6), "same")}
    )
    tracks = invert(speech, sample_rate=16000, face=other)
    assert tracks.provenance["use"] == "sound" and "do not follow the sound" in caplog.text
    np.testing.assert_array_equal(tracks.array(), clean.array())


def test_a_mouth_that_a_camera_sees_held_open_stays_open_whatever_its_offset(speech, face):
    time = np.arange(225) / 25
    height = np.where(time < 3.5, np.interp(time, face.time, face["mouth_height"]), 0)
    height = np.where(time < 4, (height - np.quantile(height[:85], 0.15)).clip(0), 17.0)
    for offset in (0, 6):
        held = Tracks(time, {"mouth_height": height + offset}).with_origin(face_input="camera")
        gap = invert(np.r_[speech, np.zeros(90_000)], sample_rate=16000, face=held, use="face").at(time)[
            "lip_aperture"
        ]
        np.testing.assert_allclose(gap[110:-5], 17, atol=0.3)
        assert gap[height == 0].max() < 0.3


def test_from_the_face_alone_the_tongue_of_another_voice_is_followed():
    takes = [made.say(sentence, seed=seed) for seed, sentence in enumerate(made.SENTENCES[:4])]
    estimated, true = [], []
    for take in takes:
        face = take.motion.select(coordinates(["jaw", "upper_lip", "lower_lip"]))
        tracks = invert(take.samples, sample_rate=16000, face=face, use="face")
        estimated.append(tracks["tongue_tip_z"][:-2])
        true.append(take.motion.at(tracks.time)["tongue_tip_z"][:-2])
    assert np.corrcoef(np.concatenate(estimated), np.concatenate(true))[0, 1] > 0.4


def test_another_voice_is_not_speech_while_the_mouth_is_still(speech):
    other = made.say(made.SENTENCES[1], pitch=210, tract=0.86).samples
    samples = np.r_[speech, other * speech.std() / other.std(), speech]
    alone = invert(samples, sample_rate=16000)
    still = np.abs(alone.time - len(samples) / 32000) < len(other) / 32000
    lips = Tracks(alone.time, {"mouth_height": alone["lip_aperture"] * ~still}).with_origin(
        face_input="camera"
    )
    both, heard = invert(samples, sample_rate=16000, face=lips), alone["speech"] > 0.5
    assert both["speech"][heard & still].mean() < 0.7 < 0.9 < both["speech"][heard & ~still].mean()


def test_a_face_of_no_confidence_counts_for_nothing(speech, clean, face):
    doubted = face.with_channels(
        {"confidence": 1.0 * (face.time < 2), "mouth_height": face["mouth_height"] + 30 * (face.time >= 2)}
    )
    late = clean.time > 2.3
    np.testing.assert_allclose(
        invert(speech, sample_rate=16000, face=doubted).frames(late).array(),
        clean.frames(late).array(),
        atol=1e-3,
    )


@pytest.mark.parametrize(
    ("column", "scale", "message"),
    [("mouth_width", 5, "is about 2"), ("mouth_width", 0.1, "is about 4"), ("mouth_height", 9, "moves by")],
)
def test_measures_that_no_mouth_has_are_refused(tmp_path, run, face, column, scale, message):
    made.table(tmp_path / "face.csv", face.with_channels({column: scale * face[column]}))
    arguments = "invert", sample_clip(), "--face", tmp_path / "face.csv", "-o", tmp_path / "a.csv"
    assert f"face.csv: {column} {message}" in run(*arguments, fails=True)


def test_a_cameras_table_gives_the_same_without_its_description(tmp_path, speech, face):
    hidden = {name: np.zeros(len(face)) for name in ("upper_teeth", "lower_teeth")}
    face.with_channels(hidden | {"upper_lip_protrusion": np.sin(9 * face.time)}).save(tmp_path / "face.csv")
    described = invert(speech, sample_rate=16000, face=tmp_path / "face.csv")
    (tmp_path / "face.csv.json").unlink()
    bare = invert(speech, sample_rate=16000, face=tmp_path / "face.csv")
    np.testing.assert_array_equal(bare.array(), described.array())


def test_provenance_steers_nothing(speech, face):
    plain, noted = (
        invert(speech, sample_rate=16000, face=given.with_origin(face_input="sensors"))
        for given in (face, face.noting(tracker="landmarks", protrusion="inferred"))
    )
    np.testing.assert_array_equal(plain.array(), noted.array())


def test_sensors_that_lie_as_no_head_has_them_or_in_pixels_are_refused(speech, clean):
    lips = clean.select(coordinates(["upper_lip", "lower_lip", "jaw"])).with_origin(estimated_from=None)
    assert invert(speech, sample_rate=16000, face=lips).origin.estimated_from == "both"
    for face, message in (
        (lips.with_channels({name: -lips[name] for name in lips if name.endswith("_z")}), "lip"),
        (lips.with_channels(lips.channels, "px"), "is in px"),
    ):
        with pytest.raises(TonguetraceError, match=message):
            invert(speech, sample_rate=16000, face=face)


def test_heights_in_cm_with_no_unit_are_named_and_not_drawn(speech, clean, caplog):
    in_cm = Tracks(clean.time, {"mouth_height": clean["lip_aperture"] / 10})
    assert invert(speech, sample_rate=16000, face=in_cm).origin.estimated_from == "sound"
    assert "mouth_height (cm)" in caplog.text
    in_mm = Tracks(clean.time, {"mouth_height": clean["lip_aperture"]})
    assert invert(speech, sample_rate=16000, face=in_mm).origin.estimated_from == "both"


@pytest.fixture(scope="module")
def with_appearance(face):
    cycles = np.outer(face.time, 2 * np.pi * np.linspace(1, 4, len(APPEARANCE)))
    return face.with_channels(dict(zip(APPEARANCE, 5 + np.sin(cycles).T, strict=True)))


def with_fusion(model, **statistics):
    return replace(model, fusion=replace(model.fusion, **statistics))


@pytest.fixture(scope="module")
def planted():
    """Any sound is poor to this model, and its tongue tip rises with the appearance's first component."""
    weights = np.zeros((5 * len(APPEARANCE) + 12, 6))
    weights[2 * len(APPEARANCE), 1] = 1
    levels = 1e-3 * load_model().fusion.levels
    return with_fusion(load_model(), appearance=weights, levels=levels)


def test_appearance_moves_the_tongue_in_step_and_only_where_the_sound_is_poor(
    speech, face, with_appearance, planted
):
    def rise(model):
        before, after = (
            invert(speech, sample_rate=16000, face=given, model=model) for given in (face, with_appearance)
        )
        return (after["tongue_tip_z"] - before["tongue_tip_z"])[:-3], after.time[:-3]

    in_poor_sound, time = rise(planted)
    # Each component has a variance of a half, and 0.1 is allowed for flicker.
    np.testing.assert_allclose(in_poor_sound, np.sin(2 * np.pi * time) / np.sqrt(0.6), atol=0.15)
    assert not rise(with_fusion(planted, levels=1e6 * planted.fusion.levels))[0].any()


def test_appearance_counts_for_nothing_if_partial_or_empty_or_in_a_model_without_it(
    speech, face, with_appearance, planted
):
    cases = (
        (with_appearance.select(name for name in with_appearance if name != APPEARANCE[3]), planted),
        (face.with_channels({name: np.nan * face.time for name in APPEARANCE}), planted),
        (with_appearance, with_fusion(planted, appearance=None)),
    )
    plain = invert(speech, sample_rate=16000, face=face, use="face")
    for given, model in cases:
        tracks = invert(speech, sample_rate=16000, face=given, use="face", model=model)
        np.testing.assert_array_equal(tracks.array(), plain.array())


def test_appearance_survives_a_table_without_its_description(tmp_path, speech, with_appearance, planted):
    with_appearance.with_channels({"upper_teeth": 0 * with_appearance.time}).save(tmp_path / "face.csv")
    (tmp_path / "face.csv.json").unlink()
    given, saved = (
        invert(speech, sample_rate=16000, face=face, use="face", model=planted)
        for face in (with_appearance, tmp_path / "face.csv")
    )
    assert made.distance(given, saved) < 0.01
