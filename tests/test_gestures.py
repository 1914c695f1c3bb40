"""Gesture landmarks, against movements whose landmarks are known, and on real sensors."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from scipy.io import wavfile

from simulation import gestures as made
from simulation.gestures import MadeGesture
from tonguetrace import TonguetraceError, Tracks, read_labels, sample_clip
from tonguetrace.corpus.gestures import find_gestures
from tonguetrace.io.labels import Interval, write_textgrid
from tonguetrace.motion.gestures import LANDMARKS

TKP = [MadeGesture("t", 0.3), MadeGesture("k", 0.5), MadeGesture("p", 0.8)]


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


def labelled(folder, tracks, *phones):
    tracks.save(folder / "a.csv")
    write_textgrid(folder / "a.TextGrid", {"phones": [Interval(*phone) for phone in phones]}, 2)
    return folder / "a.csv"


@pytest.mark.parametrize("name", ["tongue_tip", "tongue_tip_z", "lip_aperture"])
def test_landmarks_of_a_cosine(name):
    time = np.arange(600) / 200
    height = -5 * np.cos(2 * np.pi * 2 * time)
    tracks = Tracks(time, {"tongue_tip_x": 0.5 * height, "tongue_tip_z": height, "lip_aperture": 5 - height})
    found, early = find_gestures(tracks, name), np.arcsin(0.2) / (4 * np.pi)
    assert len(found) == 6
    expected = 0.5 + np.array([early, 0.125, 0.25 - early, 0.25, 0.25 + early, 0.375, 0.5 - early])
    assert found[1].landmarks == pytest.approx(expected, abs=0.001)


@pytest.mark.parametrize(("seed", "rate"), [(0, 100), (1, 100), (2, 200), (3, 250), (4, 250)])
def test_each_segment_gets_the_known_landmarks_within_a_frame(tmp_path, seed, rate):
    truth = made.random_gestures(seed)
    found = find_gestures(made.write_take(tmp_path / "a.csv", truth, rate), per_segment=True)
    assert [gesture.channel for gesture in found] == ["tongue_tip", "tongue_dorsum", "lip_aperture"] * 3
    for gesture, true in zip(found, truth, strict=True):
        assert gesture.landmarks == pytest.approx(true.landmarks, abs=1 / rate)
        assert (gesture.word, gesture.flag, gesture.note) == (f"{true.label}a", "", "")
        for movement, seconds in ((gesture.closing, true.closing), (gesture.release, true.release)):
            assert movement.amplitude == pytest.approx(true.size, rel=0.03)
            assert movement.stiffness == pytest.approx(np.pi / 2 / seconds, rel=0.06)


def test_a_row_has_positions_and_lags(tmp_path, run):
    run("gestures", made.write_take(tmp_path / "a.csv", TKP), "--per-segment", "-o", tmp_path / "g.csv")
    t, k, p = rows_of(tmp_path / "g.csv")
    assert (k["file"], k["previous"], t["onset_lag"], p["max_constriction_z"]) == ("a.csv", "t", "", "")
    assert float(k["target_lag"]) == pytest.approx(0.2, abs=0.002)
    plateau_lag = TKP[1].landmarks.target - TKP[0].landmarks.release
    assert float(k["plateau_lag"]) == pytest.approx(plateau_lag, abs=0.005)
    numbers = [
        t["max_constriction_x"],
        t["max_constriction_z"],
        t["peak_velocity_z"],
        p["max_constriction_value"],
    ]
    assert list(map(float, numbers)) == pytest.approx([-12, 0, -4, 20], abs=0.05)


def test_every_consonant_keeps_its_row_and_says_why_it_has_no_gesture(tmp_path):
    tracks = made.motion([MadeGesture("t", 0.3, hold=0.2), MadeGesture("t", 1.6, hold=5)])
    tracks = tracks.select(name for name in tracks if "lip" not in name)
    tracks["tongue_dorsum_z"][120:150] = np.nan
    phones = [(0.4, 0.5, "N"), (0.5, 0.65, "D"), (0.65, 0.9, "AA1"), (0.9, 1.0, "HH"), (1.0, 1.1, "K")]
    phones += [(1.3, 1.4, "G"), (1.4, 1.5, "M"), (1.7, 1.8, "T")]
    found = find_gestures(labelled(tmp_path, tracks, *phones), per_segment=True)
    assert [(gesture.label, gesture.flag or gesture.note) for gesture in found] == [
        ("N", "shared"),
        ("D", "shared"),
        ("HH", "no articulator"),
        ("K", "no gesture"),
        ("G", "missing data"),
        ("M", "no sensor"),
        ("T", "no release"),
    ]
    assert [gesture.is_found for gesture in found] == [not gesture.flag for gesture in found]
    found.save(tmp_path / "g.TextGrid")
    assert [i.label for i in read_labels(tmp_path / "g.TextGrid")["tongue_tip"]][:3] == [
        "closing",
        "plateau",
        "release",
    ]


def test_sensors_go_by_the_files_names_and_the_user_may_choose_them(tmp_path, run):
    tracks = made.motion(TKP)
    short = {"tongue_tip": "TT", "tongue_body": "TB", "tongue_dorsum": "TD"}
    tracks = Tracks(tracks.time, {short.get(n[:-2], n[:-2]) + n[-2:]: tracks[n] for n in tracks})
    path = labelled(tmp_path, tracks, (0.4, 0.45, "l"), (0.55, 0.7, "ɫ"), (0.7, 0.9, "a"))
    for name in ("TT", "tongue_tip", "tt_z"):
        assert [gesture.landmarks.max_constriction for gesture in find_gestures(path, name)] == [0.42]
    run("gestures", path, "--per-segment", "--articulator", "ɫ=TD", "-o", tmp_path / "g.csv")
    found = [
        (row["channel"], round(float(row["max_constriction"]), 2)) for row in rows_of(tmp_path / "g.csv")
    ]
    assert found == [("tongue_tip", 0.42), ("tongue_dorsum", 0.62)]
    assert "its sensors are" in run("gestures", path, "--of", "XX", "-o", tmp_path / "g.csv", fails=True)


def test_a_folder_gives_one_table_and_names_what_failed(tmp_path, run):
    for name in ("ann/one.csv", "bob/one.csv", "bob/two.csv"):
        made.write_take(tmp_path / name, TKP)
    for _ in range(2):  # the second time, its own table lies in the folder
        run("gestures", tmp_path, "--per-segment", "-o", tmp_path / "g.csv")
    rows = rows_of(tmp_path / "g.csv")
    assert [(row["file"], row["speaker"]) for row in rows[::3]] == [
        ("ann/one.csv", "ann"),
        ("bob/one.csv", "bob"),
        ("bob/two.csv", "bob"),
    ]
    (tmp_path / "bob/two.TextGrid").unlink()
    assert "bob/two.csv: has no labels" in run(
        "gestures", tmp_path, "--per-segment", "-o", tmp_path / "g.csv", fails=True
    )
    assert len(rows_of(tmp_path / "g.csv")) == 6
    assert "one take" in run("gestures", tmp_path, "-o", tmp_path / "g.TextGrid", fails=True)
    assert "is an input" in run("gestures", tmp_path, "-o", tmp_path / "ann/one.csv", "--force", fails=True)


@pytest.mark.parametrize("spreadsheet", [False, True])
def test_corrections_are_read_back_marked_and_measured_again(tmp_path, run, spreadsheet):
    path = made.write_take(tmp_path / "lab/ann/one.csv", TKP)
    made.write_take(tmp_path / "lab/ann/two.csv", TKP)
    t, k, p = find_gestures(path, per_segment=True).rows()
    rows = [t | {"peak_velocity": 0.33, "offset": "", "corrected": "moved"}, k | {"corrected": "deleted"}, p]
    with open(tmp_path / "fixed.csv", "w", newline="") as file:
        writer = csv.writer(file, delimiter=";" if spreadsheet else ",")
        writer.writerow(t)
        for row in rows:
            cells = [f"{v:.3f}" if isinstance(v, float) else v for v in row.values()]
            writer.writerow([cell.replace("0.", "0,") if spreadsheet else cell for cell in cells])
    options = "--per-segment", "--corrections", tmp_path / "fixed.csv", "-o", tmp_path / "g.csv"
    run("gestures", tmp_path / "lab", *options)
    t, k, p, *others = rows_of(tmp_path / "g.csv")
    assert [row["corrected"] for row in (t, k, p, *others)] == ["moved", "deleted", "", "", "", ""]
    assert (t["peak_velocity"], t["offset"], p["onset_lag"]) == ("0.33", "", "")
    assert float(t["peak_speed"]) == pytest.approx(4 * np.pi / 0.12 * np.sin(np.pi / 4), rel=0.03)
    assert {k[name] for name in (*LANDMARKS, "stiffness")} == {""}

    made.write_take(tmp_path / "lab/bob/one.csv", TKP)
    assert "fits ann/one.csv and bob/one.csv" in run("gestures", tmp_path / "lab", *options, fails=True)
    made.write_take(path, [replace(gesture, start=gesture.start + 0.1) for gesture in TKP])
    assert "has no row for tongue_tip" in run("gestures", path, *options, fails=True)


def test_words_are_not_taken_for_phones_and_a_tier_names_its_speaker(tmp_path):
    path, words = tmp_path / "a.csv", [Interval(0.3, 0.7, "tack")]
    made.motion(TKP).save(path)
    write_textgrid(tmp_path / "a.TextGrid", {"words": words}, 2)
    with pytest.raises(TonguetraceError, match="no labels of phones"):
        find_gestures(path, per_segment=True)
    tiers = {"Ann - phones": [TKP[0].segment], "Bo - phones": [TKP[1].segment], "Bo - words": words}
    write_textgrid(tmp_path / "a.TextGrid", tiers, 2)
    with pytest.raises(TonguetraceError, match="choose one with --tier"):
        find_gestures(path, per_segment=True)
    (gesture,) = find_gestures(path, per_segment=True, tier="Bo - phones")
    assert (gesture.speaker, gesture.word, gesture.label) == ("Bo", "tack", "k")


def test_options_that_cannot_hold_are_refused():
    for options in (
        {"threshold": 1.5},
        {"min_size": 0},
        {"articulators": {"l": "jaw"}},
        {"per_segment": True},
    ):
        with pytest.raises(TonguetraceError):
            find_gestures(made.motion(TKP), **options)


def test_gestures_of_a_recording_fall_in_its_consonants(tmp_path, run):
    run("gestures", sample_clip(), "--of", "tongue_dorsum", "-o", tmp_path / "a.TextGrid")
    tiers = read_labels(tmp_path / "a.TextGrid")
    assert "K" in [point.label for point in tiers["tongue_dorsum maxima"]]
    assert [interval.label for interval in tiers["tongue_dorsum"][:3]] == ["closing", "plateau", "release"]
    run("gestures", sample_clip(), "-o", tmp_path / "a.csv")
    assert "lip_aperture,P," in (tmp_path / "a.csv").read_text("utf-8")


def test_a_real_take_has_a_gesture_for_each_consonant(data):
    found = find_gestures(data / "formats/mview-mat", per_segment=True)
    assert " ".join(gesture.label for gesture in found) == "DH B CH K N S L D N DH S M DH P L NG K S"
    assert (found[3].word, found[3].channel) == ("CANOE", "tongue_dorsum")
    assert all(map(made.is_in_place, made.stops_and_nasals(found)))
    assert found[10].landmarks.onset > found[8].landmarks.max_constriction  # /s/ is not merged with /n/


def test_a_constriction_is_named_by_its_own_consonant_though_the_edge_is_late(tmp_path, caplog):
    time = np.arange(200) / 100
    height = 8 * np.exp(-(((time - 1) / 0.1) ** 2))
    only_tip = Tracks(time, {"TT_x": 0 * time - 10, "TT_z": height})
    take = labelled(tmp_path, only_tip, (0.8, 1.02, "k"), (1.02, 1.2, "t"))
    assert [(gesture.channel, gesture.label) for gesture in find_gestures(take)] == [("tongue_tip", "t")]
    find_gestures(take, per_segment=True, articulators={"k": "TT", "q": "TT"})
    assert "no segment is labelled q," in caplog.text


def test_a_recordings_channel_can_be_chosen(tmp_path, run, speech):
    wavfile.write(tmp_path / "a.wav", 16000, np.column_stack([0 * speech, speech]))
    assert "no gesture" in run(
        "gestures", tmp_path / "a.wav", "--channel", 1, "-o", tmp_path / "a.csv", fails=True
    )
    run("gestures", tmp_path / "a.wav", "--channel", 2, "-o", tmp_path / "a.csv")
