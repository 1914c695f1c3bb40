"""`describe`: recipes, live sensors, and names and axes from where sensors lie and how they move."""

import numpy as np
import pytest
from scipy.io import savemat, wavfile

from simulation.hidden_sensors import hide, outcome
from tonguetrace import TonguetraceError, Tracks, describe, open_corpus, read_motion
from tonguetrace.motion.sensors import with_standard_names
from tonguetrace.tracks import coordinates

# Each sensor's place, and how far it goes with the jaw, the tongue's fronting and the tongue's raising.
HEAD = {
    "upper_lip": ((10, 0, 3), (-0.6, 0, 0)),
    "lower_lip": ((7, 0, -22), (3, 0, 0)),
    "left_lip_corner": ((-6, 27, -9), (1, 0, 0)),
    "right_lip_corner": ((-6, -27, -9), (1, 0, 0)),
    "tongue_dorsum": ((-48, 1, 0), (1, 3, 3)),
    "tongue_body": ((-32, 0, 2), (1.5, 3.5, 2.5)),
    "tongue_tip": ((-14, -1, -6), (2, 4, 1)),
    "jaw": ((-3, 0, -21), (2, 0, 0)),
    "nose": ((5, 0, 55), (0, 0, 0)),
}


def speaking(sensors=tuple(HEAD), seed=0):
    rng = np.random.default_rng(seed)
    jaw, fronting, raising = rng.normal(0, 1, (3, 250, 1))
    paths = []
    for place, (with_jaw, with_fronting, with_raising) in map(HEAD.get, sensors):
        movement = with_jaw * jaw * [0.3, 0, 1] + with_fronting * fronting * [1, 0, 0]
        paths.append(place + movement + with_raising * raising * [0, 0, 1] + rng.normal(0, 0.1, (250, 3)))
    return Tracks.from_array(np.arange(250) / 250, np.hstack(paths), coordinates(sensors, "xyz"), "mm")


@pytest.mark.parametrize("seed", range(8))
def test_hidden_names_and_axes_are_recovered(tmp_path, seed):
    takes = [speaking(seed=seed), speaking(seed=seed + 10)]
    if seed % 2:
        midline = [name for name in takes[0] if "corner" not in name and not name.endswith("_y")]
        takes = [take.select(midline) for take in takes]
    hidden = hide(takes, tmp_path, np.random.default_rng(seed))
    assert outcome(describe(tmp_path), hidden) == "Right"


@pytest.mark.parametrize("kept", [["tongue_tip", "tongue_body", "tongue_dorsum", "jaw"], list(HEAD)[:4]])
def test_without_both_lips_and_a_tongue_it_says_that_it_cannot(tmp_path, run, kept):
    hide([speaking(kept)], tmp_path, np.random.default_rng(0))
    assert "cannot tell" in run("describe", tmp_path)
    assert "tongue" not in "".join(open_corpus(tmp_path).description.motion.sensors)


def test_columns_unit_and_rate_of_a_plain_array_are_proposed(tmp_path):
    take = speaking()
    positions = take.array().reshape(250, -1, 3) / 10
    savemat(tmp_path / "a.mat", {"a": np.dstack([positions, np.full_like(positions, 90)]).reshape(250, -1)})
    wavfile.write(tmp_path / "a.wav", 16000, np.ones(16000, np.int16))
    motion = describe(tmp_path).corpus.takes[0].motion()
    channels = coordinates(list(HEAD)[:-1], "xyz")
    np.testing.assert_allclose(motion.array(channels), take.array(channels))
    assert motion.rate == 250


def test_named_sensors_get_the_axes_under_which_they_make_a_head(tmp_path):
    take = speaking()
    take.with_channels({name: -take[name] for name in take if not name.endswith("_z")}).save(
        tmp_path / "a.csv"
    )
    draft = describe(tmp_path)
    assert draft.axes == "back,right,up"
    np.testing.assert_allclose(draft.corpus.takes[0].motion().array(), take.array(), atol=1e-6)


@pytest.mark.parametrize("shuffled", [False, True])
def test_a_recipe_is_suggested_only_if_the_sensors_lie_as_it_says(tmp_path, run, shuffled):
    sensors = list(HEAD)[:7]
    if shuffled:
        sensors[4:6] = sensors[5], sensors[4]
    positions = speaking(sensors).array().reshape(250, -1, 3)
    savemat(tmp_path / "ABCDNE01.mat", {"a": np.dstack([positions, 0 * positions]).reshape(250, -1)})
    assert ("--recipe stem-e2va" in run("describe", tmp_path)) != shuffled
    assert list(open_corpus(tmp_path).description.motion.sensors) == sensors


def test_every_live_sensor_is_listed_under_the_files_own_number(tmp_path):
    def ndi(name, live):
        columns = ["Status", "X[mm]", "Y[mm]", "Z[mm]", "Q0", "Qx", "Qy", "Qz"]
        header = ["Time[s]", *(cell for n in (1, 3, 4, 7) for cell in (f"Sensor {n} Id", *columns))]
        sensors = [[n, 63, *([9 * n, 5, 5, 1, 0, 0, 0] if n in live else [""] * 7)] for n in (1, 3, 4, 7)]
        rows = [
            header,
            *([frame / 100, *(cell for cells in sensors for cell in cells)] for frame in range(5)),
        ]
        (tmp_path / name).write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))

    ndi("a_biteplate.tsv", live=(1, 3))
    ndi("b_speech.tsv", live=(1, 7))
    assert describe(tmp_path).sensors == ("sensor1", "sensor3", "", "sensor7")


def test_an_edited_description_is_replaced_only_by_force(tmp_path):
    speaking().save(tmp_path / "a.csv")
    path = describe(tmp_path).path
    path.write_text(path.read_text() + "lag = 0.02\n")
    with pytest.raises(TonguetraceError, match="--force"):
        describe(tmp_path)
    assert describe(tmp_path, force=True).corpus.description.motion.lag == 0


@pytest.mark.parametrize("name", ["mview-mat/F01_B01_S01_R01_N.mat", "xrmb-txy/jw11_tp005.txy"])
def test_real_takes_are_recovered(data, tmp_path, name):
    hidden = hide(
        [with_standard_names(read_motion(data / "formats" / name))], tmp_path, np.random.default_rng(0)
    )
    assert outcome(describe(tmp_path), hidden) == "Right"


def test_sessions_are_paired_and_our_own_results_are_not_motion(tmp_path, run):
    for speaker, session, name in (("A", "day1", "01"), ("A", "day2", "02"), ("B", "day1", "01")):
        folder = tmp_path / "raw" / speaker / session
        speaking().save(folder / f"pos/{name}.csv")
        (folder / "wav").mkdir()
        wavfile.write(folder / f"wav/{name}.wav", 16000, np.zeros(16000, np.int16))
    run("invert", tmp_path / "raw", "-o", tmp_path / "estimates")
    corpus = describe(tmp_path).corpus
    assert [(take.name, take.has_sound) for take in corpus] == [
        ("A/01", True),
        ("A/02", True),
        ("B/01", True),
    ]
    speaking().save(tmp_path / "raw/A/day2/pos/01.csv")
    with pytest.raises(TonguetraceError, match="are both the motion of the take A/01"):
        open_corpus(tmp_path)
