"""Finding the files that belong with a file, and never another recording's."""

import shutil
from pathlib import Path

import pytest

from simulation import made
from tonguetrace import load_tracks, measure_acoustics, read_labels
from tonguetrace.io.companions import companions, read_companion
from tonguetrace.io.folders import find_files


@pytest.fixture
def speakers(tmp_path, monkeypatch, speech):
    """Folders `sa` and `sb`, each with its own take.wav and labels. `sa` has tracks too."""
    for index, folder in enumerate(("sa", "sb")):
        made.wav(tmp_path / folder / "take.wav", speech[4000 * index :][:4000])
        (tmp_path / folder / "take.lab").write_text(f"0.0 0.2 {folder}\n")
    monkeypatch.chdir(tmp_path / "sa")
    measure_acoustics("take.wav").save("take.csv")
    return tmp_path


def found(path, kind):
    return [file.resolve() for file in companions(path, kind, origin=load_tracks(path).origin)]


@pytest.mark.parametrize(("folder", "path"), [("sb", "../sa/take.csv"), (".", "sa/take.csv")])
def test_the_working_folder_plays_no_part(speakers, monkeypatch, folder, path):
    monkeypatch.chdir(speakers / folder)
    assert found(path, "sound") == [speakers / "sa/take.wav"]
    assert found(path, "labels") == [speakers / "sa/take.lab"]


def test_tracks_saved_beside_another_recording_keep_their_own(speakers):
    measure_acoustics("take.wav").save("../sb/take.npz")
    assert found("../sb/take.npz", "sound") == [speakers / "sa/take.wav"]
    assert found("../sb/take.npz", "labels") == [speakers / "sa/take.lab"]


def test_tracks_moved_beside_another_recording_get_none(speakers, caplog):
    for name in ("take.csv", "take.csv.json"):
        shutil.move(name, speakers / "sb")
    assert found("../sb/take.csv", "sound") == found("../sb/take.csv", "labels") == []
    assert len(caplog.messages) == 1 and "is not the recording" in caplog.text


def test_suffixes_in_any_case_and_a_transcript_named_like_labels(speakers):
    Path("take.lab").write_text("she had your dark suit\n")
    Path("take.textgrid").write_text("labels")
    assert [file.name.lower() for file in companions("take.wav", "labels")] == ["take.textgrid"]
    assert companions("take.wav", "transcript") == [Path("take.lab")]


def test_a_companion_that_cannot_be_read_is_passed_over(speakers, caplog):
    Path("take.TextGrid").write_text("not labels")
    path, tiers = read_companion(read_labels, "take.wav", "labels")
    assert path == Path("take.lab") and tiers and "take.TextGrid" in caplog.text


def test_a_flat_folder_of_labels_serves_only_names_that_are_unique(speakers):
    shutil.copy("take.wav", "other.wav")
    (flat := speakers / "labels").mkdir()
    for stem in ("take", "other"):
        shutil.copy("take.lab", flat / f"{stem}.lab")
    recordings = find_files([speakers], [".wav"])
    labels = {file.relative.as_posix(): companions(file, "labels", folder=flat) for file in recordings}
    assert labels == {"sa/other.wav": [flat / "other.lab"], "sa/take.wav": [], "sb/take.wav": []}
