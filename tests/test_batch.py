"""Folders: where outputs go, reruns, workers, clusters and faults."""

import csv
import os
import resource
import signal
import subprocess
import time

import psutil
import pytest

from simulation import made
from tonguetrace import invert_files, load_model, load_tracks, sample_clip


@pytest.fixture
def folder(tmp_path, speech):
    for index, name in enumerate(["a.wav", "b.take 1.WAV", "sub/a.wav", "sub/é.wav"]):
        made.wav(tmp_path / "in" / name, speech[4000 * index :])
    made.encoded(tmp_path / "in/a.flac", speech, "flac", 16000)
    (tmp_path / "in/._a.wav").write_text("macOS")
    return tmp_path / "in"


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*.csv")}


def test_subfolders_are_mirrored_and_no_output_overwrites_another(tmp_path, run, folder):
    run("invert", folder, "-o", tmp_path / "out")
    assert set(contents(tmp_path / "out")) == {
        "a.wav.csv",
        "a.flac.csv",
        "b.take 1.csv",
        "sub/a.csv",
        "sub/é.csv",
    }
    run("acoustics", folder / "a.wav", folder / "sub/a.wav", "-o", tmp_path / "two", "--format", "parquet")
    assert load_tracks(tmp_path / "two/sub/a.parquet").provenance["source"] == str(folder / "sub/a.wav")


@pytest.mark.parametrize("kind", ["csv", "npz", "mat", "parquet"])
def test_a_rerun_does_only_what_is_stale(tmp_path, run, folder, speech, kind):
    command = "invert", folder, "-o", tmp_path / "out", "--format", kind
    assert "5 written" in run(*command)
    assert "0 written, 5 already current" in run(*command)
    made.wav(folder / "sub/a.wav", speech[::-1])
    (tmp_path / f"out/sub/é.{kind}").unlink()
    assert "2 written, 3 already current" in run(*command)
    assert "5 written" in run(*command, "--use", "sound")


def test_someone_elses_file_is_left_alone(tmp_path, run, folder):
    (folder / "sub/a.mat").write_text("a year of articulography")
    assert "not ours" in run("invert", folder, "-o", folder, "--format", "mat", fails=True)
    assert (folder / "sub/a.mat").read_text() == "a year of articulography"


def test_one_bad_file_is_reported_and_the_rest_go_on(tmp_path, run, folder):
    (folder / "bad.wav").write_text("no sound")
    assert "bad.wav" in run("invert", folder, "-o", tmp_path / "out", "--jobs", 2, fails=True)
    run("invert", folder, "-o", tmp_path / "one", "--jobs", 1, fails=True)
    assert len(contents(tmp_path / "out")) == 5 and contents(tmp_path / "out") == contents(tmp_path / "one")


def test_textgrids_are_paired_by_name(tmp_path, run, lab):
    wav = lab.parent / "wav"
    assert "16 written" in run("invert", wav, "--textgrid", wav, "--tier", "words", "-o", tmp_path)
    assert len((tmp_path / "A_01.csv").read_text().splitlines()) == 1 + len(made.TEXT.split())
    assert "16 already current" in run("invert", wav, "--textgrid", wav, "--tier", "words", "-o", tmp_path)


@pytest.mark.parametrize("inputs", [["r"], ["r/b"], ["r/b/sample.wav"]])
def test_a_recording_never_gets_another_ones_textgrid(tmp_path, run, speech, inputs):
    run("sample", tmp_path / "r")
    made.wav(tmp_path / "r/b/sample.wav", speech[::-1])
    paths = [tmp_path / name for name in inputs]
    assert "has no TextGrid" in run(
        "acoustics", *paths, "--textgrid", tmp_path / "r", "-o", tmp_path / "out", fails=True
    )
    assert set(contents(tmp_path / "out")) <= {"sample.csv"} and len(contents(tmp_path / "out")) == (
        inputs == ["r"]
    )


def test_a_table_of_intervals_is_stale_with_its_labels_and_reported_when_cut(tmp_path, run):
    run("sample", tmp_path / "r")
    command = "acoustics", tmp_path / "r", "--textgrid", tmp_path / "r", "--at", 0.5, "-o", tmp_path / "out"
    run(*command)
    table, labels = tmp_path / "out/sample.csv", tmp_path / "r/sample.TextGrid"
    rows = list(csv.DictReader(table.read_text("utf-8").splitlines()))
    assert all(float(row["f2_50"]) > 1800 > 500 > float(row["f1_50"]) for row in rows if row["label"] == "IY")
    assert {row["f1_50"] for row in rows if row["label"] == "SH"} == {""}
    labels.write_text(labels.read_text("utf-8").replace('"IY"', '"i"'), "utf-8")
    assert "1 written" in run(*command) and ",i," in table.read_text("utf-8")
    table.write_bytes(table.read_bytes()[:400])
    assert "was changed" in run(*command, fails=True)


def test_labels_far_longer_than_the_sound_get_a_notice(tmp_path, run, speech, caplog):
    labels = sample_clip().with_suffix(".TextGrid")
    run(
        "acoustics",
        made.wav(tmp_path / "a.wav", speech[:8000]),
        "--textgrid",
        labels,
        "-o",
        tmp_path / "a.csv",
    )
    assert "longer than the recording" in caplog.text


def test_many_files_from_python(tmp_path, folder, caplog):
    (folder / "bad.wav").write_text("no sound")
    result = invert_files(folder, tmp_path / "out", format="npz", model=load_model())
    assert (
        len(result.written) == 5 and list(result.failed) == [folder / "bad.wav"] and "bad.wav" in caplog.text
    )
    assert invert_files([folder], str(tmp_path / "out"), format="npz").current == result.written
    with pytest.raises(TypeError):
        invert_files(folder, tmp_path / "out", fromat="npz")


def test_linked_folders_are_followed_once(tmp_path, run, folder):
    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus/B").symlink_to(folder / "sub")
    (folder / "sub/back").symlink_to(tmp_path / "corpus")
    run("acoustics", tmp_path / "corpus", "-o", tmp_path / "out")
    assert set(contents(tmp_path / "out")) == {"B/a.csv", "B/é.csv"}


def test_inputs_on_two_drives_keep_apart(tmp_path, run, folder, monkeypatch):
    def on_windows(*paths):
        raise ValueError("Paths don't have the same drive")

    monkeypatch.setattr(os.path, "commonpath", on_windows)
    monkeypatch.setattr(os.path, "relpath", on_windows)
    run("acoustics", folder / "a.wav", folder / "sub/a.wav", "-o", tmp_path / "out")
    sources = {load_tracks(path).origin.source for path in (tmp_path / "out").rglob("*.csv")}
    assert sources == {str(folder / "a.wav"), str(folder / "sub/a.wav")}


def test_output_that_is_redirected_on_windows_takes_any_name(tmp_path):
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    result = subprocess.run(made.command("sample", tmp_path / "ʃiː"), env=environment, capture_output=True)
    assert result.returncode == 0 and "ʃiː" in result.stdout.decode()


@pytest.fixture
def many(tmp_path, speech, run):
    """Sixty files, and the outputs of an undisturbed run."""
    for index in range(60):
        made.wav(tmp_path / f"many/{index}.wav", speech[100 * index :])
    run("invert", tmp_path / "many", "-o", tmp_path / "right", "--jobs", 1)
    return tmp_path / "many", contents(tmp_path / "right")


def once_started(output):
    deadline = time.monotonic() + 90
    while len(list(output.glob("*.csv"))) < 3:
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("victim", ["batch", "worker"])
def test_after_a_kill_no_worker_lives_on_and_a_rerun_ends_with_the_same_result(tmp_path, run, many, victim):
    folder, right = many
    arguments = "invert", folder, "-o", tmp_path / "out", "--jobs", 2
    with subprocess.Popen(made.command(*arguments), stderr=subprocess.PIPE, text=True) as batch:
        once_started(tmp_path / "out")
        workers = psutil.Process(batch.pid).children()
        if victim == "batch":
            batch.kill()
        else:
            max(workers, key=lambda child: child.memory_info().rss).kill()
            assert "a worker was killed" in batch.stderr.readline()
        assert batch.wait(60)
        batch.communicate(timeout=60)  # the workers share its stderr, which ends when the last one does
    finished = contents(tmp_path / "out")
    assert 3 <= len(finished) < 60 and finished.items() <= right.items()
    assert f" {len(finished)} already current" in run(*arguments[:-1], 1)
    assert contents(tmp_path / "out") == right
    assert not list((tmp_path / "out").glob(".*"))


def test_dask_workers_that_join_late_do_the_work_though_one_dies(tmp_path, many):
    from distributed import Client, LocalCluster

    folder, right = many
    options = {"n_workers": 0, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(processes=True, **options) as cluster, Client(cluster) as client:
        command = made.command("invert", folder.name, "-o", "out", "--scheduler", cluster.scheduler_address)
        with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as batch:
            assert "waiting for a worker" in batch.stderr.readline()
            cluster.scale(1)
            once_started(tmp_path / "out")
            (first,) = client.run(os.getpid).values()
            os.kill(first, signal.SIGKILL)  # the cluster starts another in its place
            assert batch.wait(120) == 0
        done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(done.values()) > 0 and contents(tmp_path / "out") == right


@pytest.mark.parametrize("kind", ["csv", "npz", "mat", "ssff", "wav", "parquet"])
def test_a_full_disk_leaves_the_old_output_whole(tmp_path, folder, kind):
    (output := tmp_path / f"a.{kind}").write_text("the earlier result")
    result = subprocess.run(
        made.command("invert", folder / "a.wav", "-o", output, "--force"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)),
        capture_output=True,
        text=True,
    )
    assert (
        result.returncode == 1
        and len(result.stderr.splitlines()) == 1
        and "cannot be written" in result.stderr
    )
    assert output.read_text() == "the earlier result" and not list(tmp_path.glob(".*"))


def test_an_output_that_cannot_be_written_gets_one_line(tmp_path, run, folder):
    assert "cannot be written" in run(
        "invert", folder / "a.wav", "-o", folder / "a.wav/below.csv", fails=True
    )
    assert "end the name" in run("invert", folder / "a.wav", "-o", tmp_path / "a.xlsx", fails=True)
    assert "no Dask scheduler" in run(
        "invert", folder, "-o", tmp_path / "out", "--scheduler", "nonsense://", fails=True
    )
