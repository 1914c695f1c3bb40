"""What `prepare` leaves in its folder, and what it keeps of a take."""

import shutil

import numpy as np
import pytest
from scipy.io import loadmat
from scipy.spatial.transform import Rotation

from simulation import made
from tonguetrace import TonguetraceError, Tracks, find_gestures, load_tracks, read_labels, read_motion
from tonguetrace.corpus.checks import check
from tonguetrace.corpus.description import open_corpus
from tonguetrace.corpus.preparation import prepare
from tonguetrace.io.sound import read_sound
from tonguetrace.motion import frames
from tonguetrace.tracks import QUATERNION, coordinates


@pytest.fixture
def raw(lab, tmp_path):
    """Two takes of each of two speakers."""
    return shutil.copytree(lab.parent, tmp_path / "lab", ignore=shutil.ignore_patterns("*_0[3-8].*"))


@pytest.fixture
def clean(raw):
    return prepare(raw, raw.parent / "clean").description.parent


def cutoffs(folder):
    return {
        path.stem: load_tracks(path).provenance["prepared"]["low_pass"]
        for path in folder.glob("motion/*.csv")
    }


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_take_that_now_fails_does_not_keep_its_old_result(raw, clean, run):
    (raw / "pos/A_02.csv").write_text("damaged")
    assert "A_02" in run("prepare", raw, "--low-pass", "5", "-o", clean, fails=True)
    assert cutoffs(clean) == {"A_01": 5, "B_01": 5, "B_02": 5}
    assert check(clean, with_sound=False).takes == ["A_02"]


def test_a_run_that_is_stopped_leaves_no_corpus_and_the_next_a_whole_one(raw, clean):
    def stop(share):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        prepare(raw, clean, low_pass=5, progress=stop)
    assert cutoffs(clean) == {"A_01": 5} and not (clean / "corpus.toml").exists()
    for use in (check, find_gestures):
        with pytest.raises(TonguetraceError, match="prepare was stopped"):
            use(clean)
    (left_by_a_kill := clean / "motion/.A_02.csv.0123abcd.part").touch()
    assert len(prepare(raw, clean, low_pass=10).corpus) == 4
    assert set(cutoffs(clean).values()) == {10} and not left_by_a_kill.exists()


def test_speakers_add_up_only_under_one_setting(raw, tmp_path, run):
    clean = tmp_path / "clean"
    assert list(prepare(raw, clean, speakers=["A"], low_pass=5).corpus.speakers) == ["A"]
    run("prepare", raw, "--speaker", "B", "--low-pass", "5", "-o", clean)
    assert len(open_corpus(clean)) == 4 and not check(clean, with_sound=False)
    before = contents(clean)
    assert "other settings" in run("prepare", raw, "--speaker", "B", "-o", clean, fails=True)
    assert contents(clean) == before
    run("prepare", raw, "--speaker", "B", "--force", "-o", clean)
    assert cutoffs(clean) == {"B_01": 20, "B_02": 20} and len(open_corpus(clean)) == 2


@pytest.mark.parametrize("edited", ["corpus.toml", "motion/B_02.csv"])
def test_an_edit_stops_a_rerun_before_anything_is_touched(raw, clean, run, edited):
    with open(clean / edited, "a") as file:
        file.write("\n")
    before = contents(clean)
    assert "was changed" in run("prepare", raw, "--low-pass", "5", "-o", clean, fails=True)
    assert contents(clean) == before
    run("prepare", raw, "--low-pass", "5", "--force", "-o", clean)
    assert set(cutoffs(clean).values()) == {5}


def test_a_run_in_which_all_fails_or_that_meets_a_strangers_file_changes_nothing(raw, clean):
    before = contents(clean)
    for options in (
        {"references": ["nose", "left", "right"]},
        {"sync": "trigger", "trigger_channel": 2},
        {"rate": -1},
    ):
        with pytest.raises(TonguetraceError):
            prepare(raw, clean, **options)
    assert contents(clean) == before
    (clean / "motion/mine.csv").write_text("time,a_x,a_z\n0,1,2\n")
    with pytest.raises(TonguetraceError, match="would pass for a prepared take"):
        prepare(raw, clean, force=True)


def test_a_prepared_folder_inside_the_corpus_is_no_part_of_it(raw):
    (raw / "corpus.toml").write_text("[files]\nmotion = '{take}.csv'")
    for _ in range(2):
        assert len(prepare(raw, raw / "clean").corpus) == len(open_corpus(raw)) == 4


@pytest.mark.parametrize("format", ["mat", "ssff"])
def test_other_formats_replace_the_last_and_hold_the_same_takes(raw, clean, format):
    expected, source = open_corpus(clean).takes[0].motion(), open_corpus(raw).takes[0]
    prepared = prepare(raw, clean, format=format)
    take = prepared.corpus.takes[0]
    assert prepared.left_in_place == (() if format == "mat" else ("sound", "labels"))
    assert {path.suffix for path in clean.glob("motion/?_0?.*")} - {".json"} == {f".{format}"}
    assert made.distance(take.motion(), expected, made.TONGUE_XZ) < 1e-4 and take.labels() == source.labels()
    if format == "mat":
        assert read_labels(take.files["motion"]) == source.tiers
        np.testing.assert_array_equal(read_sound(take.files["motion"]).samples, source.sound().read().samples)


@pytest.mark.parametrize("columns", ["xyz", "xz"])
def test_the_palate_turns_with_the_bite_plane(raw, tmp_path, columns):
    turn = Rotation.from_rotvec([0.1, 0.4, 0.2]).as_matrix(), np.array([30.0, -20, 10])
    for path in raw.glob("pos/*.csv"):
        made.table(path, frames.transformed(read_motion(path), turn))
    points = np.tile([0, 0, 0, -30, 0, 0, 20, 0, 50], (9, 1)).astype(float)
    plate = Tracks.from_array(np.arange(9) / 100, points, coordinates(["front", "back", "nose"], "xyz"))
    made.table(raw / "pos/plate.csv", frames.transformed(plate, turn))
    palate = np.array([[-5, 0, 2], [-20, 0, 14], [-35, 0, 18], [-55, 0, 15]])
    traced = (palate @ turn[0] + turn[1])[:, ["xyz".index(axis) for axis in columns]]
    np.savetxt(raw / "palate.csv", traced, delimiter=",", header=",".join(columns), comments="")
    with open(raw / "corpus.toml", "a") as file:
        file.write(
            "[speakers.A.motion]\npalate = 'palate.csv'\n[prepare.bite_plane]\nfile = 'pos/plate.csv'\n"
        )
        file.write("origin = 'front'\nbehind = ['back']\nabove = 'nose'\n")
    a, _, b, _ = prepare(raw, tmp_path / "clean").corpus
    np.testing.assert_allclose(a.palate(), palate[:, [0, 2]], atol=0.01)
    assert b.palate() is None


def test_a_sensors_orientation_turns_with_its_position():
    own, turn = Rotation.from_rotvec([0.3, -0.2, 0.9]), Rotation.from_rotvec([0.5, 0.1, 0.2])
    channels = coordinates(["a"], [*"xyz", *QUATERNION, "phi"]) + coordinates(["ahead"], "xyz")
    row = [0, 0, 0, *np.roll(own.as_quat(), 1), 40, *own.apply([1, 0, 0])]
    moved = frames.transformed(
        Tracks.from_array(np.zeros(1), np.array([row]), channels), (turn.as_matrix(), np.zeros(3))
    )
    now = Rotation.from_quat(np.roll(moved.array(coordinates(["a"], QUATERNION))[0], -1))
    np.testing.assert_allclose(now.apply([1, 0, 0]), frames.positions(moved, ["ahead"])[0, 0], atol=1e-9)
    assert "a_phi" not in moved


def write_ndi(path, positions, reference_turn):
    """An NDI Wave table whose first sensor has six degrees of freedom."""
    header, columns = ["AudioTime[s]", "MeasId", "WavId"], [np.arange(len(positions))[:, None] * [0.01, 1, 0]]
    for index in range(positions.shape[1]):
        header += [
            f"Sensor {index + 1} Id",
            f"Sensor {index + 1} Status",
            "X[mm]",
            "Y[mm]",
            "Z[mm]",
            "Q0",
            "Qx",
            "Qy",
            "Qz",
        ]
        quaternions = np.roll(reference_turn.as_quat(), 1, axis=1)
        columns += [np.tile([index + 1, 0], (len(positions), 1)), positions[:, index], quaternions]
    np.savetxt(path, np.hstack(columns), "%.6g", "\t", header="\t".join(header), comments="")


@pytest.mark.parametrize("is_relative", [False, True])
def test_a_reference_may_move_and_the_head_is_corrected_once(lab, tmp_path, caplog, is_relative):
    true = read_motion(lab.parent / "pos/A_01.csv")
    head = Rotation.from_rotvec(np.outer(np.sin(true.time), [0.1, 0.2, 0.05]) + 0.3)
    place, on_head = 100 + np.outer(true.time, [30, 5, 0]), frames.positions(true, true.points)
    in_room = on_head @ head.as_matrix().swapaxes(1, 2) + place[:, None]
    write_ndi(tmp_path / "a.tsv", np.hstack([place[:, None], on_head if is_relative else in_room]), head)
    (tmp_path / "corpus.toml").write_text(
        f"[files]\nmotion = '{{take}}.tsv'\n[motion]\nsensors = {['six', *true.points]}\n"
        "[prepare]\nreferences = ['six']"
    )
    assert not check(tmp_path)
    (take,) = prepare(tmp_path, tmp_path / "clean", low_pass=0).corpus
    assert made.distance(take.motion(), true, made.TONGUE_XZ) < 0.01
    assert ("relative to the head already" in caplog.text) == is_relative
    assert "jaw_q0" in take.motion(orientations=True) and "jaw_q0" not in take.motion()


def test_a_real_take_that_is_relative_to_its_reference_is_not_corrected_again(data, tmp_path):
    (tmp_path / "corpus.toml").write_text(
        f"folder = '{data}/formats/ndi-wave-tsv/marquette'\nexclude = ['sub003_oe_BPC']\n"
        "[files]\nmotion = '{take}.tsv'\n"
        "[motion]\n"
        "sensors = ['six', 'molar', 'jaw', 'tongue_dorsum', 'tongue_tip', 'lower_lip', 'upper_lip']\n"
        "[prepare]\nreferences = ['six']\n"
        "bite_plane = {file = 'sub003_biteplate.tsv', origin = 'molar', behind = ['jaw'], above = 'six'}"
    )
    assert not check(tmp_path).takes
    (take,) = prepare(tmp_path, tmp_path / "clean").corpus
    export = read_motion(data / "formats/ndi-wave-tsv/marquette/sub003_oe_BPC.tsv")
    # The export has y up, and its origin 4 mm back and 1 mm down.
    assert np.nanmedian(np.abs(take.motion()["upper_lip_z"] + 1 - export["ch7_y"])) < 0.1


def test_a_real_mview_file_keeps_its_sound_labels_angles_and_names(data, tmp_path):
    (take,) = prepare(data / "formats/mview-mat", tmp_path, recipe="hprc", format="mat").corpus
    paths = data / "formats/mview-mat/F01_B01_S01_R01_N.mat", take.files["motion"]
    before, after = (loadmat(path, simplify_cells=True)[path.stem] for path in paths)
    np.testing.assert_equal(after[0], before[0])
    for old, new in zip(before[1:], after[1:], strict=True):
        assert new["NAME"] == old["NAME"] and 0 < np.abs(new["SIGNAL"] - old["SIGNAL"]).max() < 0.5
        np.testing.assert_array_equal(new["SIGNAL"][:, 3:], old["SIGNAL"][:, 3:])


def test_a_table_with_no_findings_has_its_header(lab, tmp_path):
    check(lab, with_sound=False, output=tmp_path / "findings.csv")
    assert (tmp_path / "findings.csv").read_text("utf-8") == "take,kind,message\n"
