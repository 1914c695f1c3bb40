"""Describing, checking and preparing a corpus."""

import re
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from simulation import made
from tonguetrace import Layout, TonguetraceError, Tracks, read_motion
from tonguetrace.corpus.checks import check, usable_takes
from tonguetrace.corpus.description import open_corpus
from tonguetrace.corpus.description_file import parse_description
from tonguetrace.corpus.preparation import prepare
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
    before = {path: path.read_bytes() for path in copy.rglob("[!.]*.*")}
    found = {(finding.take, finding.kind) for finding in check(open_corpus(copy))}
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
    assert {path: path.read_bytes() for path in copy.rglob("[!.]*.*")} == before
    assert len(usable_takes(open_corpus(copy)).takes) == 11


def test_a_jump_between_two_equal_sittings_is_found(copy):
    for text in range(5, 9):
        rewrite(
            copy / f"pos/A_0{text}.csv", lambda t: t.with_channels({"tongue_tip_z": t["tongue_tip_z"] + 12})
        )
    assert len(check(open_corpus(copy), with_sound=False)) == 4


@pytest.mark.parametrize("lead", [0.02, 0.2])
def test_a_lag_is_reported_and_can_be_applied(copy, run, lead):
    for path in copy.glob("pos/A*.csv"):
        rewrite(path, lambda t: t.shifted(-lead).at(t.time[:-25]))
    (finding,) = [f for f in check(open_corpus(copy)) if f.kind == "lag"]
    found = int(re.search(r"leads the sound by (\d+) ms", finding.message)[1])
    assert found == pytest.approx(1000 * lead, abs=8) and finding.take.startswith("A")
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
    findings = check(open_corpus(data / "stem-e2va", recipe="stem-e2va"), with_sound=False)
    roots = {f.take for f in findings if "tongue_dorsum" in f.message}
    assert roots >= {"CXYFNE06", "CXYFNE07", *(f"JJWMMS{text}" for text in range(10, 17))}
    assert len({finding.take for finding in findings}) < 21


def test_moved_is_judged_among_all_of_a_speakers_takes_and_not_those_chosen(copy):
    for text in (6, 7, 8):
        rewrite(copy / f"pos/A_0{text}.csv", lambda t: t.with_channels({"jaw_z": t["jaw_z"] - 12}))
    chosen = open_corpus(copy, speakers=["A"], texts=["5-8"])
    assert [take.name for take in usable_takes(chosen)] == ["A_05"]
    assert check(chosen, with_sound=False).takes == ["A_06", "A_07", "A_08"]


@pytest.mark.parametrize("damaged", ["wav/A_02.TextGrid", "wav/A_02.wav"])
def test_a_take_with_an_unreadable_file_is_always_left_out(copy, damaged):
    (copy / damaged).write_text("nothing that can be read")
    corpus = open_corpus(copy, speakers=["A"], texts=["1-3"])
    assert [take.name for take in usable_takes(corpus, keep_faulty=True)] == ["A_01", "A_03"]


def test_sensors_that_lie_as_on_no_head_are_named_with_the_fix_and_left_out(copy):
    swap = {"tongue_tip": "tongue_dorsum", "tongue_dorsum": "tongue_tip"}
    with open(copy / "corpus.toml", "a") as file:
        file.write("[speakers.B.motion.rename]\n" + "".join(f"{a} = '{b}'\n" for a, b in swap.items()))
    findings = check(copy, with_sound=False)
    assert {finding.kind for finding in findings} == {"anatomy"} and "are swapped" in findings[0].message
    assert list(usable_takes(open_corpus(copy)).speakers) == ["A"]


def test_one_cause_is_told_once_and_each_take_is_in_the_table(copy, run):
    with open(copy / "corpus.toml", "a") as file:
        file.write("[speakers.A.labels]\ntier = 'none'\n[speakers.B.labels]\ntier = 'none'\n")
    told = run("check", copy, "--quick", "-o", copy / "findings.csv")
    assert told.count("no tier") == 1 and "A_01 and 15 more" in told
    assert (copy / "findings.csv").read_text().count("no tier") == 16
    assert "end the name in .csv" in run("check", copy, "-o", copy / "other.wav", fails=True)


def test_what_a_reader_asks_for_is_told_in_the_descriptions_terms(tmp_path):
    np.save(tmp_path / "a.npy", np.ones((9, 2, 3)))
    (tmp_path / "corpus.toml").write_text("[files]\nmotion = '{take}.npy'")
    assert check(tmp_path)[0].message.endswith("give rate under [motion]")


def test_a_contour_in_pixels_is_neither_moved_nor_cleaned_of_spikes(tmp_path):
    time, names = np.arange(120) / 60, coordinates(["contour_01", "contour_02", "contour_03", "hyoid"])
    values = 30.0 * np.arange(8) + 80 * (np.sin(30 * time) > 0.5)[:, None]
    Tracks.from_array(time, values, names, "px").save(tmp_path / "a.csv")
    (tmp_path / "corpus.toml").write_text("[files]\nmotion = '{take}.csv'")
    assert not check(tmp_path)
    (take,) = prepare(tmp_path, tmp_path / "clean", low_pass=0).corpus
    np.testing.assert_array_equal(take.motion().array(names), values)


def test_a_corpus_may_have_no_sound(copy):
    for path in copy.glob("wav/*.wav"):
        path.unlink()
    assert [finding.message for finding in check(copy)] == ["no take has a sound file"] * 2
    assert len(usable_takes(open_corpus(copy))) == 16


def test_a_description_by_the_first_release_opens_whole(tmp_path):
    shutil.copy(Path(__file__).with_name("fixtures") / "description-format-1.toml", tmp_path / "corpus.toml")
    for name in ("pos/A_01.pos", "pos/B_02.pos", "pos/B_03.pos", "wav/A_01.flac", "face/A_01.c3d"):
        (tmp_path / "raw" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "raw" / name).touch()
    a, b = open_corpus(tmp_path)
    assert (a.speaker, a.text, sorted(a.files)) == ("A", "01", ["face", "motion", "palate", "sound"])
    assert a.settings.motion.layout == Layout(250, "cm", "back,left,up", ["TT", "", "TB"], 3, 7)
    assert (a.settings.motion.lag, b.settings.motion.lag, b.settings.motion.units) == (0.02, 0, "cm")
    assert (a.settings.video.mouth_box, a.settings.face.rename) == ((1, 2, 30, 40), {"M1": "upper_lip"})
    assert (a.settings.sound.channel, b.settings.sound.channel, a.settings.labels.tier) == (1, 2, "segments")
    steps = b.settings.prepare
    assert (steps.sync, steps.low_pass, steps.references) == ("trigger", 10, ("nose", "left", "right"))
    assert (steps.bite_plane.behind, steps.align.face) == (("B", "C"), "wand.c3d")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[speakers.A.sound]\nchanel = 1", "speakers.A.sound.chanel is not one of channel"),
        ("[files]\naudio = '{take}.wav'", "files.audio is not one of motion, sound"),
        ("[files]\nsound = 3", "files.sound cannot be 3$"),
        ("[prepare]\nsync = 'pulse'", "prepare.sync is 'none', 'trigger' or 'speech', not 'pulse'"),
        ("[prepare.bite_plane]\norigin = 'A'\nbelow = 'B'", "below is not one of .*behind is missing"),
        ("[motion]\nlag = nan", "motion.lag cannot be nan"),
        ("[motion]\nsensors = 'TT'", "motion.sensors cannot be 'TT'"),
        ("format = 2\nnew = 1", "a later tonguetrace"),
    ],
)
def test_a_wrong_key_or_value_is_named(text, message):
    with pytest.raises(TonguetraceError, match=message):
        parse_description(tomllib.loads(text))
