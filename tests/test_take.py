"""One take from whatever is pointed at: what it finds, and what it leaves unread."""

import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

from simulation import made
from tonguetrace import Layout, Take, TonguetraceError, find_gestures, open_corpus, open_take, sample_clip
from tonguetrace.corpus import take as take_module
from tonguetrace.corpus.sources import open_takes
from tonguetrace.io.take_saving import save_take


@pytest.fixture
def no_inversion(monkeypatch):
    monkeypatch.setattr(take_module, "invert", lambda *_, **__: pytest.fail("it was inverted"))


def test_a_take_made_by_hand_reads_nothing_until_asked(tmp_path):
    take = Take("a", {"sound": tmp_path / "none.wav"}, speaker="A", words="a text")
    assert (take.transcript(), take.tiers, take.is_estimate, take.palate()) == ("a text", {}, True, None)
    assert pickle.loads(pickle.dumps(take)).files == take.files  # as for a worker
    with pytest.raises(TonguetraceError, match="no such file"):
        take.sound()


@pytest.mark.parametrize("name", ["speech", "speech.mka", "speech.weba"])
def test_a_recording_is_known_whatever_its_name_and_its_length_before_inversion(tmp_path, name, no_inversion):
    take = open_take(shutil.copy(sample_clip(), tmp_path / name))
    assert take.is_estimate and take.has_sound and take.picture is None
    assert take.duration() == pytest.approx(4.08, abs=0.01)


def test_saved_tracks_find_their_own_recording_from_any_folder(tmp_path, monkeypatch, speech, run):
    made.wav(tmp_path / "sa/take.wav", speech)
    made.wav(tmp_path / "sb/take.wav", speech[:16000])
    shutil.copy(sample_clip().with_suffix(".TextGrid"), tmp_path / "sa/take.textgrid")
    monkeypatch.chdir(tmp_path / "sa")
    run("invert", "take.wav", "-o", "out/take.csv")
    for folder, path in (("sb", "../sa/out/take.csv"), (".", "sa/out/take.csv")):
        monkeypatch.chdir(tmp_path / folder)
        take = open_take(path)
        assert len(take.samples.samples) == len(speech) and take.labels("words")[0].label == "she"


def test_a_companion_that_cannot_be_read_stops_nothing_but_a_named_file_does(lab, tmp_path, run, caplog):
    motion = Path(shutil.copy(lab.parent / "pos/A_01.csv", tmp_path))
    motion.with_suffix(".lab").write_text("she sells a cool pot of tea\n")
    for suffix in (".wav", ".TextGrid"):
        motion.with_suffix(suffix).write_text("damaged")
    take = open_take(motion)
    assert (take.has_sound, take.tiers, take.transcript()) == (False, {}, "she sells a cool pot of tea")
    assert take.duration() > 3 and caplog.text.count("going on without it") == 2
    run("gestures", motion, "-o", tmp_path / "g.csv")
    run(
        "gestures",
        motion,
        "--textgrid",
        motion.with_suffix(".TextGrid"),
        "-o",
        tmp_path / "g.csv",
        fails=True,
    )


def test_an_mview_file_is_its_own_sound_labels_and_palate(lab, tmp_path):
    source = open_take(
        lab.parent / "pos/A_01.csv", sound=lab.parent / "wav/A_01.wav", textgrid=lab.parent / "wav"
    )
    palate = np.array([[-5.0, 2], [-20, 14], [-50, 16]])
    save_take(source.tracks, tmp_path / "a.mat", sound=source.samples, tiers=source.tiers, palate=palate)
    take = open_take(tmp_path / "a.mat")
    assert take.tiers == source.tiers != {} and not take.is_estimate and take.without_motion().is_estimate
    np.testing.assert_allclose(take.palate(), palate)
    np.testing.assert_array_equal(take.without_motion().tracks["jaw_z"], source.estimate["jaw_z"])


def test_a_folder_gives_one_take_for_each_name_and_a_corpus_its_own(lab, tmp_path, no_inversion):
    for name in ("ann/a.pos", "ann/a.wav", "ann/a.txt", "ann/b.flac", "ann/b.mp3", "bob/a.wav", "README.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("words")
    takes = [(take.name, take.speaker, take.has_motion) for take in open_takes(tmp_path)]
    assert takes == [("ann/a.pos", "ann", True), ("ann/b.flac", "ann", False), ("bob/a.wav", "bob", False)]
    assert [(take.name, take.speaker) for take in open_takes(lab.parent)][-1] == ("pos/B_08.csv", "B")


def test_options_override_a_takes_own_and_a_corpuss(lab, tmp_path):
    take = open_take(lab.parent / "wav/A_01.wav")
    assert open_take(take) is take and open_take(take, tier="words").labels()[0].label == "she"
    shutil.copy(lab.parent / "wav/A_02.TextGrid", tmp_path / "A_01.TextGrid")
    first, second, *_ = open_takes(lab, textgrid=tmp_path, layout=Layout(units="cm"))
    assert first.tiers == second.tiers != take.tiers and first.settings.motion.units == "cm"


def test_other_tables_and_earlier_results_in_a_folder_are_no_takes(tmp_path, speech, run, caplog):
    for name in "abc":
        made.wav(tmp_path / f"ann/{name}.wav", speech[:8000])
    run("invert", tmp_path / "ann", "-o", tmp_path / "out")
    run("invert", tmp_path / "ann/a.wav", "-o", tmp_path / "ann/a.npz")
    run("acoustics", tmp_path / "ann/b.wav", "-o", tmp_path / "ann/b.csv")
    (tmp_path / "ann/c.csv").write_text("start,end,word\n0.1,0.3,she\n0.3,0.5,sells\n")
    (tmp_path / "speakers.csv").write_text("speaker,sex\nann,f\n")
    (tmp_path / "damaged.csv").write_bytes(b"\0\1")
    names = [take.name for take in open_takes(tmp_path)]
    assert names == ["ann/a.npz", "ann/b.wav", "ann/c.wav", "damaged.csv"]
    assert "speakers.csv: passed over" in caplog.text
    assert len(open_takes(tmp_path / "out")) == 3


def test_a_transcript_is_aligned_where_labels_are_needed(tmp_path, run):
    sound = shutil.copy(sample_clip(), tmp_path / "a.flac")
    (tmp_path / "a.lab").write_text("She sells a cool pot of tea to three red cats.\n")
    velars = [gesture for gesture in find_gestures(sound, per_segment=True) if gesture.ipa == "k"]
    assert [gesture.word for gesture in velars] == ["cool", "cats"]
    run("figure", sound, "--labels", "K", "-o", tmp_path / "k.svg")


def test_mistyped_names_in_a_description_are_told(lab, tmp_path, caplog):
    files = f"folder = '{lab.parent}'\nexclude = ['A_01.csv']\n[files]\nmotion = 'pos/{{take}}.csv'\n"
    (tmp_path / "a.toml").write_text(files + "[motion]\nrename = {jaw = 'tongue_tip'}\n[speakers.C.motion]\n")
    corpus = open_corpus(tmp_path / "a.toml")
    assert "excludes A_01.csv, but" in caplog.text and "settings for C, but" in caplog.text
    with pytest.raises(TonguetraceError, match="two sensors would be named tongue_tip"):
        corpus.takes[0].motion()
