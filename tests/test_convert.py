"""`convert` keeps a take whole where the format can hold it, and says what it cannot."""

import numpy as np
import pytest
from scipy.io import loadmat, savemat, wavfile

from tonguetrace import Layout, TonguetraceError, convert, load_tracks, read_labels, read_motion
from tonguetrace.io.labels import Interval, write_textgrid
from tonguetrace.io.palate import read_palate
from tonguetrace.io.sound import read_sound

TIME = np.arange(100) / 100
PLACES = {"TR": (-48, 0, -2), "tt": (-14, 0, -6), "UL": (10, 0, 3), "LL": (7, 0, -22)}
PALATE = np.array([[-3.0, 1, 2], [-20, 1, 12], [-45, 1, 11]])
SOUND = np.sin(np.arange(16000) / 9).astype(np.float32) / 2


def structs(rows):
    fields = list(dict.fromkeys(field for row in rows for field in row))
    array = np.zeros((1, len(rows)), [(field, object) for field in fields])
    array[0] = [tuple(row.get(field, np.zeros((1, 0))) for field in fields) for row in rows]
    return array


def signal(name):
    """Each sensor goes round a circle of 2 mm once a second, and has three angles."""
    circle = 2 * np.column_stack([np.cos(2 * np.pi * TIME), 0 * TIME, np.sin(2 * np.pi * TIME)])
    return np.hstack([PLACES[name] + circle, TIME[:, None] * [10, 20, 30]]).astype(np.float32)


@pytest.fixture
def mview(tmp_path):
    sound = {
        "NAME": "AUDIO",
        "SRATE": 16000.0,
        "SIGNAL": SOUND[:, None],
        "SOURCE": "sitting 4",
        "SENTENCE": "The birch",
        "WORDS": structs([{"LABEL": "THE", "OFFS": [0.2, 0.3]}, {"LABEL": "BIRCH", "OFFS": [0.3, 0.7]}]),
        "LABELS": structs([{"NAME": "max", "OFFSET": 250.0, "VALUE": {"GONS": 1.0}, "HOOK": "note"}]),
        "PALATE": PALATE,
    }
    sensors = [
        {"NAME": name, "SRATE": 100.0, "SIGNAL": signal(name), "COLOR": [1.0, 0, 0]} for name in PLACES
    ]
    pressure = {"NAME": "Oral", "SRATE": 200.0, "SIGNAL": np.arange(200.0)[:, None]}
    savemat(tmp_path / "take.mat", {"take": structs([sound, *sensors, pressure]), "notes": "coil 3 reglued"})
    return tmp_path / "take.mat"


def assert_same(first, second):
    assert (first.dtype, first.shape) == (second.dtype, second.shape)
    if first.dtype.names:
        for field in first.dtype.names:
            for ours, theirs in zip(first[field].flat, second[field].flat, strict=True):
                assert_same(ours, theirs)
    else:
        np.testing.assert_array_equal(first, second)


def test_mview_to_mview_loses_nothing(mview, caplog):
    result = convert(mview, mview.with_name("copy.mat"))
    before, after = loadmat(mview), loadmat(result.path)
    assert_same(before["take"], after["copy"])
    assert_same(before["notes"], after["notes"])
    assert not result.left_out and not caplog.text


def test_a_real_mview_file_loses_nothing(data, tmp_path):
    source = data / "formats/mview-mat/F01_B01_S01_R01_N.mat"
    convert(source, tmp_path / "copy.mat")
    assert_same(
        loadmat(source, mat_dtype=True)[source.stem], loadmat(tmp_path / "copy.mat", mat_dtype=True)["copy"]
    )


def test_new_names_and_axes_keep_the_rest_of_an_mview_file(mview):
    layout = Layout(axes="back,right,up", sensors=["tongue_dorsum", "tongue_tip", "top", "bottom"])
    entries = loadmat(convert(mview, mview.with_name("b.mat"), layout=layout).path, simplify_cells=True)["b"]
    assert [entry["NAME"] for entry in entries] == ["AUDIO", "TD", "TT", "top", "bottom", "Oral"]
    np.testing.assert_allclose(entries[2]["SIGNAL"], signal("tt") * [-1, -1, 1, 1, 1, 1])
    np.testing.assert_allclose(entries[0]["PALATE"], PALATE * [-1, -1, 1])
    assert entries[0]["SENTENCE"] == "The birch" and entries[2]["COLOR"].tolist() == [1, 0, 0]


@pytest.mark.parametrize("suffix", [".csv", ".npz", ".ssff"])
def test_other_formats_keep_the_angles_and_say_what_they_cannot_hold(mview, run, caplog, suffix):
    run("convert", mview, "-o", mview.with_suffix(suffix))
    tracks = load_tracks(mview.with_suffix(suffix))
    np.testing.assert_allclose(tracks.array(["tt_x", "tt_angle3"]), signal("tt")[:, [0, 5]], atol=1e-5)
    np.testing.assert_allclose(tracks["Oral"], 200 * TIME, atol=1e-4)
    assert "sound, labels, palate" in caplog.text and "SENTENCE" in caplog.text


def test_beside_writes_the_rest_to_files_that_make_an_mview_file_again(mview, tmp_path):
    convert(mview, tmp_path / "out/a.csv", beside=True)
    again = convert(tmp_path / "out/a.csv", tmp_path / "b.mat", palate=tmp_path / "out/a.palate.csv").path
    np.testing.assert_allclose(read_sound(again).samples, SOUND, atol=1e-6)
    assert read_labels(again) == {
        "words": [(0.2, 0.3, "THE"), (0.3, 0.7, "BIRCH")],
        "labels": [(0.25, 0.25, "max")],
    }
    np.testing.assert_allclose(read_palate(again, lateral=True), PALATE)
    np.testing.assert_allclose(loadmat(again, simplify_cells=True)["b"][2]["SIGNAL"], signal("tt"), atol=1e-6)


def test_a_carstens_sweep_takes_its_sound_labels_and_angles_into_mview(tmp_path):
    values = np.zeros((100, 8, 7), "<f4")
    values[:, 0, :6] = signal("UL")
    header = b"AG50xDATA_V003\n00000128\nNumberOfChannels=8\nSamplingFrequencyHz=100\n"
    (tmp_path / "a.pos").write_bytes(header.ljust(128, b"\0") + values.tobytes())
    wavfile.write(tmp_path / "a.wav", 16000, SOUND)
    tiers = {"phones": [Interval(0.1, 0.2, "ʃ")]}
    write_textgrid(tmp_path / "a.TextGrid", tiers, 1)
    path = convert(tmp_path / "a.pos", tmp_path / "a.mat", layout=Layout(sensors=["upper_lip"])).path
    audio, lip = loadmat(path, simplify_cells=True)["a"]
    np.testing.assert_allclose(audio["SIGNAL"], SOUND, atol=1e-6)
    np.testing.assert_array_equal(lip["SIGNAL"], signal("UL"))
    assert lip["NAME"] == "UL" and read_labels(path) == tiers
    np.testing.assert_array_equal(load_tracks(path)["upper_lip_theta"], signal("UL")[:, 4])
    with pytest.raises(TonguetraceError, match=r"a\.wav"):
        convert(tmp_path / "a.pos", tmp_path / "a.wav")


@pytest.mark.parametrize("suffix", [".csv", ".mat"])
def test_derived_channels_have_their_closed_form_and_load_back(mview, run, suffix):
    run("convert", mview, "--derived", "-o", path := mview.with_name(f"derived{suffix}"))
    middle = load_tracks(path).frames(slice(20, 80))
    np.testing.assert_allclose(middle["tt_speed"], 4 * np.pi, rtol=0.01)
    np.testing.assert_allclose(middle["tt_vz"], 4 * np.pi * np.cos(2 * np.pi * middle.time), atol=0.1)
    np.testing.assert_allclose(middle["lip_aperture"], np.hypot(3, 25), rtol=0.001)
    assert read_motion(path).points == list(PLACES)


def test_sensors_that_lie_as_on_no_head_get_a_notice(mview, caplog):
    convert(mview, mview.with_suffix(".npz"), layout=Layout(axes="left,forward,up"))
    assert 'the axes are "forward,' in caplog.text


def test_mview_keeps_tiers_whose_names_it_cannot_spell_and_tells_of_frames_before_zero(
    mview, tmp_path, caplog
):
    read_motion(mview).shifted(-0.05).save(tmp_path / "early.csv")
    tiers = {"音素": [Interval(0, 0.1, "a")], "词语": [Interval(0, 0.2, "b")]}
    write_textgrid(tmp_path / "early.TextGrid", tiers, 1)
    convert(tmp_path / "early.csv", tmp_path / "out.mat", textgrid=tmp_path / "early.TextGrid")
    assert list(read_labels(tmp_path / "out.mat").values()) == list(tiers.values())
    assert "earlier frames are left out" in caplog.text
