"""Describing, checking and preparing a corpus."""

import shutil

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from simulation import made
from tonguetrace import TonguetraceError, Tracks, read_motion
from tonguetrace.corpus.checks import check_corpus, sound_takes
from tonguetrace.corpus.description import open_corpus
from tonguetrace.io.sound import read_sound
from tonguetrace.motion import frames
from tonguetrace.tracks import coordinates


@pytest.fixture
def copy(lab, tmp_path):
    return shutil.copytree(lab.parent, tmp_path / "lab")


def rewrite(path, change):
    made.table(path, change(read_motion(path)))


def test_a_draft_leaves_out_dead_sensors_but_not_those_with_two_axes(tmp_path, run):
    (tmp_path / "a.csv").write_text("time,p_x,p_z,q_x,q_z\n0,1,2,,\n0.01,2,3,,\n0.02,3,4,,\n")
    run("describe", tmp_path)
    assert 'sensors = ["p", ""]' in (tmp_path / "corpus.toml").read_text()


def test_a_sound_corpus_has_no_findings_and_a_draft_finds_its_takes(copy, run):
    assert run("check", copy, "--strict").startswith("16 takes of 2 speakers; 0 with")
    assert "there already" in run("describe", copy, fails=True)
    run("describe", copy, "-o", copy.parent / "draft.toml")
    assert [take.files for take in open_corpus(copy.parent / "draft.toml").takes] == [
        take.files for take in open_corpus(copy).takes
    ]


def test_check_names_each_planted_fault_and_changes_nothing(copy):
    (copy / "wav/A_01.wav").unlink()
    rewrite(copy / "pos/A_02.csv", lambda t: t.frames(slice(-30)))
    rewrite(
        copy / "pos/A_03.csv",
        lambda t: t.with_channels(
            {"tongue_tip_z": np.where(abs(t.time - 1) < 0.2, np.nan, t["tongue_tip_z"])}
        ),
    )
    rewrite(
        copy / "pos/A_04.csv",
        lambda t: t.with_channels({n: np.nan * t.time for n in t if n.startswith("jaw")}),
    )
    rewrite(copy / "pos/A_05.csv", lambda t: t.with_channels({"tongue_body_x": t["tongue_body_x"] + 12}))
    rewrite(copy / "pos/B_01.csv", lambda t: t.with_channels({n: t[n] / 10 for n in t}))
    rewrite(copy / "pos/B_02.csv", lambda t: t.select(list(t)[::-1]).frames(slice(None, None, 2)))  # no fault
    (copy / "pos/B_03.csv").write_text("nothing")
    before = {path: path.read_bytes() for path in copy.rglob("*.*")}
    found = {(finding.take, finding.kind) for finding in check_corpus(open_corpus(copy))}
    expected = {
        "A_01": "unpaired",
        "A_02": "length",
        "A_03": "gap",
        "A_04": "dead",
        "A_05": "moved",
        "B_01": "units",
        "B_03": "unreadable",
    }
    assert found - {("B_01", "moved")} == set(expected.items())
    assert {path: path.read_bytes() for path in copy.rglob("*.*")} == before
    assert len(sound_takes(open_corpus(copy)).takes) == 11


def test_a_jump_between_two_equal_sittings_is_found(copy):
    for text in range(5, 9):
        rewrite(
            copy / f"pos/A_0{text}.csv", lambda t: t.with_channels({"tongue_tip_z": t["tongue_tip_z"] + 12})
        )
    assert len(check_corpus(open_corpus(copy), with_sound=False)) == 4


@pytest.mark.parametrize("lead", [0.02, 0.2])
def test_a_lag_is_reported_and_can_be_applied(copy, run, lead):
    for path in copy.glob("pos/A*.csv"):
        rewrite(path, lambda t: t.shifted(-lead).at(t.time[:-25]))
    (finding,) = [f for f in check_corpus(open_corpus(copy)) if f.kind == "lag"]
    assert f"leads the sound by {lead * 1000:.0f} ms" in finding.message and finding.take.startswith("A")
    run("prepare", copy, "--sync", "speech", "-o", copy.parent / "clean")
    assert "lag" not in run("check", copy.parent / "clean")
    with open(copy / "corpus.toml", "a") as file:
        file.write(f"[speakers.A.motion]\nlag = {lead}\n")
    assert "lag" not in run("check", copy)


def test_prepare_recovers_the_motion_from_a_raw_rig(lab, tmp_path, run):
    """The head turns, the sound starts early, there are spikes and gaps, and a camera has its own frame."""
    true, rng = read_motion(lab.parent / "pos/A_01.csv"), np.random.default_rng(0)
    head = {
        "nose": (90, 0, 40),
        "left": (-40, 70, 0),
        "right": (-40, -70, 0),
        "front": (0, 0, 0),
        "back": (-30, 0, 0),
    }
    still = true.with_channels(
        {
            n: v + 0.0 * true.time
            for p, xyz in head.items()
            for n, v in zip(coordinates([p], "xyz"), xyz, strict=True)
        }
    )
    turning = (
        Rotation.from_rotvec(np.outer(np.sin(true.time), [0.1, 0.2, 0.05]) + 0.4).as_matrix(),
        20 + np.outer(true.time, [1, 2, 3]),
    )
    raw, camera = (
        frames.transformed(still, turning),
        (Rotation.from_rotvec([1, 0, 0.5]).as_matrix(), np.array([500.0, 0, 9])),
    )
    wand = Tracks.from_array(
        true.time[:9], np.tile(rng.normal(0, 40, 12), (9, 1)), coordinates("abcd", "xyz")
    )
    for name, tracks in {"plate": raw, "wand": wand, "wand-seen": frames.transformed(wand, camera)}.items():
        made.table(tmp_path / f"{name}.csv", tracks)
    lips = raw.select(coordinates(["upper_lip", "lower_lip"], "xyz"))
    made.table(tmp_path / "face/take.csv", frames.transformed(lips, camera).shifted(0.3))
    raw["tongue_tip_z"][100] += 25
    raw["tongue_body_x"][200:204] = np.nan
    made.table(tmp_path / "pos/take.csv", raw)
    samples = np.r_[np.zeros(4000), read_sound(lab.parent / "wav/A_01.wav").samples]
    made.wav(tmp_path / "wav/take.wav", np.column_stack([samples, 0.8 * (np.arange(len(samples)) >= 4000)]))
    (tmp_path / "corpus.toml").write_text(
        "[files]\nmotion = 'pos/{take}.csv'\nsound = 'wav/{take}.wav'\nface = 'face/{take}.csv'\n"
        "[prepare]\nsync = 'trigger'\ntrigger_channel = 2\nsync_face = true\n"
        "references = ['nose', 'left', 'right']\nrate = 200\n"
        "align = {motion = 'wand.csv', face = 'wand-seen.csv'}\n"
        "bite_plane = {file = 'plate.csv', origin = 'front', behind = ['back'], above = 'nose'}\n"
    )
    run("prepare", tmp_path, "-o", tmp_path / "clean")
    (take,) = open_corpus(tmp_path / "clean").takes
    for role, names in (("motion", made.TONGUE_XZ), ("face", ["lower_lip_z", "upper_lip_x"])):
        found = take.motion(role).at(true.time[5:-5] + 0.25)
        assert made.distance(found, true.frames(slice(5, -5)), names) < 0.15 and take.motion(role).rate == 200
    assert "is an input" in run("prepare", tmp_path, "-o", tmp_path, fails=True)


def test_files_pair_across_folders_dots_case_and_accents(tmp_path):
    for name in (
        "s1/pos/a.1.pos",
        "s1/wav/a.1.WAV",
        "s2/pos/a.1.pos",
        "s2/wav/a.1.wav",
        "s2/pos/caf\u00e9 2.pos",
        "s2/wav/cafe\u0301 2.wav",
    ):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "corpus.toml").write_text(
        "[files]\nmotion = '{speaker}/pos/{take}.pos'\nsound = '{speaker}/wav/{take}.wav'"
    )
    takes = open_corpus(tmp_path).takes
    assert [(take.speaker, take.text, len(take.files)) for take in takes] == [
        ("s1", "a.1", 2),
        ("s2", "a.1", 2),
        ("s2", "café 2", 2),
    ]


def test_a_wrong_description_lists_all_that_is_wrong(tmp_path):
    (tmp_path / "corpus.toml").write_text("[motion]\nunit = 'cm'\nrate = 'fast'")
    with pytest.raises(TonguetraceError, match=r"motion.unit is not one of .*; motion.rate cannot be 'fast'"):
        open_corpus(tmp_path)


@pytest.mark.parametrize(
    ("folder", "recipe", "speaker"),
    [("mview-mat", "hprc", "F01"), ("mocha", "mocha", "fsew0"), ("xrmb-txy", "xrmb", "jw11")],
)
def test_recipes_on_real_takes(data, folder, recipe, speaker):
    corpus = open_corpus(data / "formats" / folder, recipe=recipe)
    (take,) = corpus.takes
    motion = take.motion()
    assert take.speaker == speaker and len(take.labels()) > 5 and take.sound().duration > 2
    assert (
        np.nanmean(motion["upper_lip_x"])
        > np.nanmean(motion["tongue_tip_x"])
        > np.nanmean(motion["tongue_dorsum_x"])
    )


def test_real_moved_sensors_are_named(data):
    findings = check_corpus(open_corpus(data / "stem-e2va", recipe="stem-e2va"), with_sound=False)
    roots = {f.take for f in findings if "tongue_dorsum" in f.message}
    assert roots >= {"CXYFNE06", "CXYFNE07", *(f"JJWMMS{text}" for text in range(10, 17))}
    assert len({finding.take for finding in findings}) < 21
