"""The one rule for writing, and what saved tracks remember."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from simulation import made
from tonguetrace import Origin, StereoRig, TonguetraceError, Tracks, invert, load_tracks
from tonguetrace.io.guard import reading
from tonguetrace.io.writing import claim, replacing

FORMATS = ["csv", "npz", "mat", "ssff", "wav", "parquet"]
RELEASED = Path(__file__).parent / "fixtures/format-1-tracks"


@pytest.fixture
def desk(tmp_path, monkeypatch, speech):
    monkeypatch.chdir(tmp_path)
    made.wav(Path("r/take.wav"), speech[:8000])
    made.wav(Path("r2/take.wav"), speech[8000:16000])


def write(path, text="a result"):
    with replacing(path) as partial:
        partial.write_text(text)


def test_only_our_own_unchanged_file_is_replaced(tmp_path):
    write(page := tmp_path / "a.html", "x" * 300_000)
    write(page, "y" * 300_000)
    page.write_text(edited := "y" * 150_000 + "z" + "y" * 149_999)
    with pytest.raises(TonguetraceError, match=r"was changed.*--force"):
        write(page)
    assert page.read_text() == edited
    write(claim(page, force=True))
    assert page.read_text() == "a result"


def test_an_input_is_kept_under_any_name_even_by_force(tmp_path):
    (source := tmp_path / "take.wav").write_text("a recording")
    (tmp_path / "link.wav").hardlink_to(source)
    with pytest.raises(TonguetraceError, match="is an input"):
        claim(tmp_path / "link.wav", inputs=[source], force=True)


def test_an_empty_file_may_be_replaced_but_not_one_that_appears_during_the_work(tmp_path):
    (path := tmp_path / "a.txt").touch()
    with pytest.raises(TonguetraceError, match="not ours"), replacing(path) as partial:
        partial.write_text("a result")
        path.write_text("notes")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["notes"]


def test_a_glob_after_o_does_not_destroy_the_first_recording(desk, run):
    before = Path("r/take.wav").read_bytes()
    assert "not ours" in run("invert", "-o", "r/take.wav", "r2/take.wav", fails=True)
    assert Path("r/take.wav").read_bytes() == before


@pytest.mark.parametrize("content", ['{"notes": "mine"}', "not JSON"])
def test_a_file_where_the_description_would_go_is_kept(desk, run, content):
    Path("a.csv.json").write_text(content)
    assert "a.csv.json" in run("acoustics", "r/take.wav", "-o", "a.csv", fails=True)
    assert Path("a.csv.json").read_text() == content


@pytest.mark.parametrize("kind", ["csv", "npz"])
def test_in_a_folder_only_the_same_commands_result_for_the_same_source_is_replaced(desk, run, kind):
    into = "-o", "out", "--format", kind
    run("acoustics", "r", *into)
    first = Path(f"out/take.{kind}").read_bytes()
    assert "is a result of acoustics" in run("invert", "r", *into, fails=True)
    assert "is the result for ../r/take.wav" in run("acoustics", "r2", *into, fails=True)
    assert Path(f"out/take.{kind}").read_bytes() == first
    assert "1 written" in run("acoustics", "r", *into, "--analysis", "goecke")
    assert "1 written" in run("acoustics", "r2", *into, "--force")


@pytest.mark.parametrize("kind", ["csv", "npz"])
def test_results_are_still_ours_after_their_folder_or_the_recordings_have_moved(desk, run, kind):
    run("acoustics", "r", "-o", "out", "--format", kind)
    shutil.copytree("out", "deep/er/out")
    assert "1 already current" in run("acoustics", "r", "-o", "deep/er/out", "--format", kind)
    shutil.move("r", "renamed")
    assert "1 already current" in run("acoustics", "renamed", "-o", "out", "--format", kind)


@pytest.mark.parametrize("kind", FORMATS)
def test_an_origin_is_saved_whole_and_moves_with_its_folder(desk, kind):
    facts = {"tract": {"palate": [1, 2]}, "face_input": "stereo", "channel": 1, "frame_rate": 50.0}
    origin = Origin("both", source="r/take.wav", face_source="r2/take.wav", **facts)
    Tracks(np.arange(5) / 50, {"velum": np.linspace(0, 1, 5)}, origin=origin).save(f"out/a.{kind}")
    for folder in ("r", "r2", "out"):
        shutil.move(folder, f"moved/{folder}")
    source, face_source = (str(Path(f"moved/{folder}/take.wav").resolve()) for folder in ("r", "r2"))
    moved = Origin("both", source=source, face_source=face_source, **facts)
    assert load_tracks(f"moved/out/a.{kind}").origin == moved


def test_an_estimate_is_known_without_its_description_or_its_speech_column(desk):
    tracks = invert("r/take.wav")
    tracks.select([name for name in tracks if name != "speech"]).save("a.csv")
    assert load_tracks("a.csv").origin.is_estimate
    Path("a.csv.json").unlink()
    assert load_tracks("a.csv").origin.is_estimate


@pytest.mark.parametrize("kind", FORMATS)
def test_tracks_of_the_first_release_open_whole(kind):
    tracks = load_tracks(RELEASED / f"results/take.{kind}")
    source = str((RELEASED / "in/take.wav").resolve())
    assert tracks.origin == Origin("sound", "reference", source=source, channel=1, frame_rate=50.0)
    table = np.genfromtxt(RELEASED / "results/take.csv", delimiter=",", names=True)
    assert list(tracks) == list(table.dtype.names[1:]) and tracks.units["jaw_z"] == "mm"
    assert tracks.at([0.04])["jaw_z"] == pytest.approx(table["jaw_z"][2], abs=0.2 if kind == "wav" else 1e-3)


def test_face_measures_and_rigs_of_the_first_release_open_whole():
    face, acoustics = (load_tracks(RELEASED / f"results/{name}.csv").origin for name in ("face", "acoustics"))
    assert face.face_input == "camera" and not face.is_estimate and not acoustics.is_estimate
    assert StereoRig.load(RELEASED / "results/rig.json").baseline == 40


def test_unchanged_results_of_the_first_release_are_ours(tmp_path, run):
    shutil.copytree(RELEASED, copy := tmp_path / "copy")
    for kind in ("csv", "npz"):
        assert "1 written" in run("invert", copy / "in/take.wav", "-o", copy / "results", "--format", kind)
    with open(edited := copy / "results/acoustics.csv", "a") as file:
        file.write("0.1,,,,,0\n")
    assert "was changed" in run("acoustics", copy / "in/take.wav", "-o", edited, fails=True)


@pytest.mark.parametrize("bug", [TypeError, AttributeError])
def test_a_bug_in_a_reader_is_not_blamed_on_the_file(bug):
    with pytest.raises(bug), reading(RELEASED / "results/take.csv", "a table"):
        raise bug
    with (
        pytest.raises(TonguetraceError, match="is damaged"),
        reading(RELEASED / "results/take.csv", "a table"),
    ):
        float("text")
