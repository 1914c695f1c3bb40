"""Sensors that lie as no head has them are reported, with a fix that mends them; real ones are not."""

import re
from itertools import permutations, product

import numpy as np
import pytest
from scipy.io import savemat

from tonguetrace import Layout, Tracks, open_corpus, read_motion
from tonguetrace.motion.plausibility import implausible_range, misplaced_sensors
from tonguetrace.motion.sensors import renamed, with_standard_names

HEAD = {"TT": (-14, 1, -6), "TB": (-32, 0, 2), "TD": (-50, -1, -3), "UL": (10, 0, 3), "LL": (6, 1, -22)}
SAMPLES = {
    "mview-mat/F01_B01_S01_R01_N.mat": Layout(),
    "xrmb-txy/jw11_tp005.txy": Layout(),
    "ag501-pos/ema2wav/0023.pos": Layout(sensors="rear lear nose chin tbo2 tbo1 ttip ulip llip".split()),
    "ag501-pos/reidy/0021.pos": Layout(sensors="HL HR TB TD TT UL LL".split()),
    "ag501-ascii-ssff/sf2_0005.txt": Layout(sensors="TT TB TD LT UT UL LL".split()),
}


def moving(names):
    """Frames × sensors × 3."""
    sway = np.random.default_rng(0).normal(0, 1, (50, len(names), 3)) * [2, 0.4, 2]
    return np.array([HEAD[name] for name in names]) + sway


def tracks_of(positions, names):
    channels = [f"{name}_{axis}" for name in names for axis in "xyz"]
    return Tracks.from_array(np.arange(50) / 100, positions.reshape(50, -1), channels, "mm")


@pytest.mark.parametrize("axis_count", [2, 3])
def test_the_suggested_axes_mend_every_wrong_choice(tmp_path, axis_count):
    true = moving(HEAD)
    own = true if axis_count == 3 else true[:, :, [0, 2]]
    for order, signs in product(permutations(range(axis_count)), product((1, -1), repeat=axis_count)):
        np.save(tmp_path / "a.npy", own[:, :, order] * signs)
        tracks = read_motion(tmp_path / "a.npy", Layout(rate=100, sensors=list(HEAD)))
        if doubt := misplaced_sensors(tracks):
            axes = re.search(r'axes are "(.*)"', doubt)[1]
            tracks = read_motion(tmp_path / "a.npy", Layout(rate=100, sensors=list(HEAD), axes=axes))
            assert misplaced_sensors(tracks) is None
        np.testing.assert_array_equal(tracks.array(["TT_x", "TT_z"]), true[:, 0, [0, 2]])


def test_the_fix_allows_for_the_axes_that_were_stated(tmp_path):
    np.save(tmp_path / "a.npy", moving(HEAD)[:, :, [0, 2]])
    tracks = read_motion(tmp_path / "a.npy", Layout(rate=100, sensors=list(HEAD), axes="back,up"))
    assert '"forward,up"' in misplaced_sensors(tracks, "back,up")
    np.save(tmp_path / "a.npy", moving(HEAD))
    tracks = read_motion(tmp_path / "a.npy", Layout(rate=100, sensors=list(HEAD), axes="back,left,up"))
    assert '"forward,left,up"' in misplaced_sensors(tracks, "back,left,up")


@pytest.mark.parametrize("pair", [("tongue_tip", "tongue_dorsum"), ("upper_lip", "lower_lip")])
def test_swapped_names_are_named(pair):
    tracks = with_standard_names(tracks_of(moving(HEAD), HEAD))
    assert f"{pair[0]} and {pair[1]} are swapped" in misplaced_sensors(
        renamed(tracks, dict([pair, pair[::-1]]))
    )


def test_a_tip_is_never_renamed_to_fit_wrong_axes():
    tracks = tracks_of(moving(HEAD) * [-1, -1, 1], HEAD)
    np.testing.assert_array_equal(with_standard_names(tracks)["tongue_tip_x"], tracks["TT_x"])


def test_a_tongue_alone_shows_which_way_is_up():
    tongue = ["TT", "TB", "TD"]
    assert misplaced_sensors(tracks_of(moving(tongue), tongue)) is None
    assert "forward,up,right" in misplaced_sensors(tracks_of(moving(tongue)[:, :, [0, 2, 1]], tongue))


@pytest.mark.parametrize("names", [list(HEAD), ["UL", "LL"]])
@pytest.mark.parametrize(("scale", "advice"), [(0.1, "cm"), (5, "pixels")])
def test_another_unit_is_reported(names, scale, advice):
    assert implausible_range(tracks_of(moving(names), names)) is None
    assert advice in implausible_range(tracks_of(moving(names) * scale, names))


def test_the_usc_timit_recipe_takes_y_for_up(tmp_path):
    true = moving(HEAD)
    entries = np.zeros((1, len(HEAD)), [(field, object) for field in ("NAME", "SRATE", "SIGNAL")])
    entries[0] = [(name, 100, true[:, index, [0, 2, 1]]) for index, name in enumerate(HEAD)]
    savemat(tmp_path / "usctimit_ema_f1_001_005.mat", {"take": entries})
    motion = open_corpus(tmp_path, recipe="usc-timit").takes[0].motion()
    np.testing.assert_array_equal(motion.array(["tongue_tip_x", "tongue_tip_z"]), true[:, 0, [0, 2]])


def test_the_mocha_recipe_reads_the_corpuss_own_header(tmp_path):
    coils = [["ui", "li", "ul", "ll", "tt"], ["tb", "td", "v", "", "bn"]]
    labels = [f"{coil}_{axis}" if coil else "****" for five in coils for axis in "xy" for coil in five]
    header = ["EST_File Track", "DataType binary", "ByteOrder 01", "NumChannels 20", "BreaksPresent true"]
    header += [*(f"Channel_{n} {label} " for n, label in enumerate(labels)), "EST_Header_End", ""]
    rows = np.array([[frame / 500, 1, *range(100, 2100, 100)] for frame in range(9)], "<f4")
    (tmp_path / "fsew0_001.ema").write_bytes("\n".join(header).encode() + rows.tobytes())
    motion = open_corpus(tmp_path, recipe="mocha").takes[0].motion()
    assert motion.array(["tongue_tip_x", "tongue_tip_z", "velum_x", "nose_z"])[0].tolist() == [
        -5,
        10,
        -13,
        20,
    ]


def test_the_msak0_recipe(tmp_path):
    np.save(tmp_path / "msak0_007.npy", np.tile(np.arange(100, 1500, 100), (9, 1)))
    take = open_corpus(tmp_path, recipe="mocha-msak0").takes[0]
    assert (take.speaker, take.text, take.motion().rate) == ("msak0", "007", 100)
    assert take.motion().array(["jaw_x", "tongue_tip_z", "velum_z"])[0].tolist() == [-1, 8, 14]


@pytest.mark.parametrize("name", SAMPLES)
def test_no_false_alarm_on_real_takes(data, name):
    tracks = read_motion(data / "formats" / name, SAMPLES[name])
    assert (implausible_range(tracks), misplaced_sensors(tracks)) == (None, None)


@pytest.mark.parametrize(
    ("folder", "recipe"),
    [("stem-e2va", "stem-e2va"), ("mocha-msak0", "mocha-msak0"), ("formats/mocha", "mocha")],
)
def test_no_false_alarm_on_real_corpora(data, folder, recipe):
    for take in open_corpus(data / folder, recipe=recipe).takes[:: 10 if recipe == "mocha-msak0" else 1]:
        motion = take.motion()
        assert (implausible_range(motion), misplaced_sensors(motion)) == (None, None), take.name


def test_a_real_ag500_with_x_sideways_is_reported(data):
    layout = Layout(sensors=["", "", "TD", "TM", "TT", "", "jaw", "", "", "", "LL", "UL"])
    tracks = read_motion(data / "formats/ag501-pos/rticulate/0025.pos", layout)
    assert '"left,back,up"' in misplaced_sensors(tracks)
