"""The default model, and what `invert` writes."""

import csv
import doctest
import json
import subprocess
import sys

import numpy as np
import parselmouth
import pytest
from scipy.io import loadmat

import tonguetrace
from simulation import made
from tonguetrace import TonguetraceError, load_tracks, sample_clip
from tonguetrace.inversion import invert as invert_module
from tonguetrace.inversion import stream as stream_module
from tonguetrace.io.labels import Interval, write_textgrid
from tonguetrace.model.file import DEFAULT_MODEL
from tonguetrace.tracks import POINTS


def during(tracks, phone, name):
    phones = tonguetrace.read_labels(sample_clip().with_suffix(".TextGrid"))["phones"]
    return tracks.at([(start + end) / 2 for start, end, label in phones if label == phone])[name].mean()


def test_the_estimate_is_phonetic(clean):
    assert during(clean, "IY", "tongue_body_z") > during(clean, "AE", "tongue_body_z") + 4
    assert during(clean, "IY", "tongue_body_x") > during(clean, "AA", "tongue_body_x") + 5
    assert during(clean, "K", "tongue_dorsum_z") > during(clean, "S", "tongue_dorsum_z") + 3
    assert during(clean, "T", "tip_constriction_degree") < during(clean, "AA", "tip_constriction_degree") - 5
    assert during(clean, "P", "lip_aperture") < 1.5 < 6 < during(clean, "AE", "lip_aperture")
    assert during(clean, "S", "voicing") < 0.3 < 0.8 < during(clean, "IY", "voicing")


def test_eight_bit_products_stay_close_to_torchs():
    import torch

    from tonguetrace.learning.export import load_weights, to_graph
    from tonguetrace.learning.network import Dense
    from tonguetrace.model.file import open_graph

    torch.manual_seed(0)
    layer, again, values = Dense(400, 400), Dense(400, 400), torch.randn(1, 30, 400)
    graph = to_graph(layer, {"values": values}, ["out"])
    (out,) = open_graph(graph).run(None, {"values": values.numpy()})
    load_weights(again, graph, "")
    assert len(graph) < 1.1 * 400 * 400
    np.testing.assert_allclose(out, layer(values).detach(), atol=0.06)
    np.testing.assert_allclose(again.weight.detach(), layer.weight.detach(), atol=1e-3)


def test_the_command_writes_the_designed_columns(tmp_path, run, clean):
    run("invert", sample_clip(), "-o", tmp_path / "a.csv")
    header = (tmp_path / "a.csv").read_text().splitlines()[0].split(",")
    points = [f"{point}_{end}" for point in POINTS for end in ("x", "z", "x_sd", "z_sd")]
    assert header[:30] == ["time", "speech", *points, "lip_aperture", "lip_protrusion", "velum", "voicing"]
    assert {"jaw_height", "dorsum_raise", "body_raise", "tip_raise", "tip_advance", "tongue_width"} < set(
        header
    )
    np.testing.assert_allclose(
        np.loadtxt(tmp_path / "a.csv", delimiter=",", skiprows=1)[:, 1:], clean.array(), atol=1e-3
    )
    beside = json.loads((tmp_path / "a.csv.json").read_text())
    assert (beside["model"], beside["channel"], beside["tonguetrace"]) == (
        "default",
        1,
        tonguetrace.__version__,
    )


def test_the_main_job_loads_no_heavy_package(tmp_path):
    code = (
        "import sys; from tonguetrace.cli import main; main(sys.argv[1:]);"
        "assert not {'torch', 'scipy', 'cv2', 'matplotlib', 'rich', 'joblib'} & set(sys.modules)"
    )
    subprocess.run(
        [sys.executable, "-c", code, "invert", sample_clip(), "-o", tmp_path / "a.csv"], check=True
    )
    assert DEFAULT_MODEL.stat().st_size <= 20e6


@pytest.mark.parametrize("kind", ["csv", "npz", "mat", "ssff", "parquet", "wav"])
def test_saved_tracks_open_again(tmp_path, clean, kind):
    clean.save(path := tmp_path / f"1 é.take.{kind}")
    again = load_tracks(path)
    assert (list(again), again.units, again.provenance) == (list(clean), clean.units, clean.provenance)
    np.testing.assert_allclose(again.array(), clean.at(again.time).array(), atol=1e-3)
    assert kind == "wav" or np.allclose(again.time, clean.time)


def test_praat_reads_the_wav_on_the_sounds_clock(tmp_path, clean):
    clean.save(tmp_path / "a.wav")
    sound, channel = parselmouth.Sound(str(tmp_path / "a.wav")), list(clean).index("tongue_tip_z")
    np.testing.assert_allclose(
        sound.values[channel], np.interp(sound.xs(), clean.time, clean["tongue_tip_z"]), atol=1e-4
    )
    assert f"{channel + 1}:tongue_tip_z ".encode() in (tmp_path / "a.wav").read_bytes()


def test_mview_gets_the_sound_first_and_points_as_three_columns(tmp_path, run, clean, speech):
    run("invert", sample_clip(), "-o", tmp_path / "take_1.mat")
    audio, tip, *_ = loadmat(tmp_path / "take_1.mat", simplify_cells=True)["take_1"]
    assert (audio["NAME"], audio["SRATE"], len(audio["SIGNAL"])) == ("AUDIO", 16000, len(speech))
    assert (tip["NAME"], tip["SRATE"]) == ("TT", 50)
    np.testing.assert_allclose(tip["SIGNAL"][:, 2], clean["tongue_tip_z"], atol=1e-4)


def test_pandas_xarray_and_plot(clean):
    np.testing.assert_array_equal(clean.to_pandas()["jaw_z"], clean["jaw_z"])
    assert clean.to_xarray()["jaw_z"].sel(time=1.0) == clean["jaw_z"][50]
    assert clean.to_xarray()["jaw_z"].attrs["units"] == "mm"
    (axes,) = clean.plot(["jaw_z"]).axes
    np.testing.assert_array_equal(axes.lines[0].get_ydata(), clean["jaw_z"])
    assert len(axes.collections) == 1


def test_a_textgrid_gives_a_row_for_each_interval_and_labels_stay_text(tmp_path, run, clean):
    labels = ["=A1", 'ʃ "quoted", too', "@"]
    write_textgrid(
        tmp_path / "a.TextGrid",
        {"t": [Interval(i + 0.2, i + 0.6, label) for i, label in enumerate(labels)]},
        3,
    )
    run(
        "invert",
        sample_clip(),
        "--textgrid",
        tmp_path / "a.TextGrid",
        "--at",
        0,
        0.5,
        "-o",
        tmp_path / "a.csv",
    )
    with open(tmp_path / "a.csv", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert [row["label"] for row in rows] == ["'=A1", *labels[1:]]
    assert [float(rows[1][f"jaw_z_{at}"]) for at in (0, 50)] == pytest.approx(
        clean["jaw_z"][[60, 70]], abs=1e-3
    )


def test_an_input_is_never_overwritten(tmp_path, run, speech):
    path = made.wav(tmp_path / "a.wav", speech)
    before = path.read_bytes()
    (tmp_path / "link.wav").symlink_to(path)
    assert "is an input" in run("invert", path, "-o", tmp_path / "link.wav", fails=True)
    assert "is an input" in run("invert", tmp_path, "-o", tmp_path, "--format", "wav", fails=True)
    with pytest.raises(TonguetraceError, match="is an input"):
        tonguetrace.invert(path).save(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("module", [invert_module, stream_module])
def test_docstring_examples(module):
    result = doctest.testmod(module, extraglobs={"sample_clip": sample_clip})
    assert result.attempted and not result.failed


def test_real_english_sensors(data):
    motion = tonguetrace.read_motion(
        data / "formats/ag501-ascii-ssff/sf2_0005.txt", tonguetrace.Layout(sensors=POINTS[:3])
    )
    estimate = tonguetrace.invert(data / "formats/ag501-ascii-ssff/sf2_0005.wav")
    assert made.r(estimate, motion.at(estimate.time)) > 0.5
