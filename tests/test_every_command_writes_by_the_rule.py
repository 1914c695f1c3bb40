"""No command replaces a file that is not ours, or writes under another kind's extension."""

import shutil
from pathlib import Path

import pytest

from simulation import made
from tonguetrace import sample_clip
from tonguetrace.cli import COMMANDS

# Each command up to the option that names an output, the name that it is given, and a file it writes.
CASES = [
    ("invert s.flac -o", "x.mat", None),
    ("invert s.flac --textgrid s.TextGrid -o", "x.csv", None),
    ("invert s.flac -o", "out", "out/s.csv"),
    ("acoustics s.flac -o", "x.wav", None),
    ("align s.flac --text she -o", "x.TextGrid", None),
    ("align s.flac --text she -o", "out", "out/s.TextGrid"),
    ("measure s.flac -o", "x.csv", None),
    ("measure s.flac -o t.csv --report", "x.html", None),
    ("view s.flac -o", "x.html", None),
    ("figure s.flac -o", "x.mp4", None),
    ("figure s.flac -o", "x.svg", None),
    ("face VIDEO -o", "x.csv", None),
    ("face VIDEO -o t.csv --draw", "x.mp4", None),
    ("stereo calibrate --left VIDEO --split side-by-side --square 20 -o", "x.json", None),
    ("stereo measure VIDEO VIDEO --rig s.TextGrid -o", "x.csv", None),
    ("gestures s.flac -o", "x.TextGrid", None),
    ("convert MOTION -o", "x.wav", None),
    ("describe FOLDER -o", "x.toml", None),
    ("check CORPUS -o", "x.csv", None),
    ("prepare CORPUS -o", "out", "out/corpus.toml"),
    ("train CORPUS -o", "x.model", None),
    ("evaluate CORPUS -o", "out", "out/evaluation.html"),
    ("study bands CORPUS -o", "out", "out/bands.html"),
    ("study curves CORPUS -o", "out", "out/curves.html"),
    ("coach s.flac --text she -o", "x.TextGrid", None),
    ("coach s.flac --text she -o", "x.html", None),
    ("sample", "out", "out/sample.flac"),
]


@pytest.fixture
def words(tmp_path, monkeypatch, lab, talking):
    monkeypatch.chdir(tmp_path)
    for suffix in (".flac", ".TextGrid"):
        shutil.copy(sample_clip().with_suffix(suffix), f"s{suffix}")
    Path("motion.csv").write_text("time,jaw_x,jaw_z\n0,1,2\n0.01,1,3\n")
    named = {"VIDEO": talking[0], "CORPUS": lab, "FOLDER": lab.parent, "MOTION": "motion.csv"}
    return lambda command: [named.get(word, word) for word in command.split()]


def test_every_command_that_writes_is_tried():
    assert {command.split()[0] for command, _, _ in CASES} == set(COMMANDS) - {"live"}


@pytest.mark.parametrize(("command", "output", "inside"), CASES)
def test_a_file_that_is_not_ours_is_kept(words, run, command, output, inside):
    (kept := Path(inside or output)).parent.mkdir(exist_ok=True)
    kept.write_text("a year's work")
    before = set(Path().rglob("*"))
    assert "--force" in run(*words(command), output, fails=True)
    assert kept.read_text() == "a year's work" and set(Path().rglob("*")) == before


@pytest.mark.parametrize("command", sorted({command for command, _, inside in CASES if not inside}))
def test_an_extension_that_is_not_written_is_refused_even_by_force(words, run, command):
    Path("other.flac").write_text("a recording")
    assert "other.flac" in run(*words(command), "other.flac", "--force", fails=True)
    assert Path("other.flac").read_text() == "a recording"


@pytest.mark.parametrize(
    "command",
    [
        "invert s.wav -o s.wav",
        "invert s.wav --face motion.csv -o motion.csv",
        "convert motion.csv -o motion.csv",
        "gestures s.flac --textgrid s.TextGrid -o s.TextGrid",
        "gestures s.flac -o s.TextGrid",
        "figure s.mp4 -o s.mp4",
        "face s.mp4 -o t.csv --draw s.mp4",
    ],
)
def test_an_input_is_kept_even_by_force(words, run, speech, talking, command):
    made.wav(Path("s.wav"), speech)
    shutil.copy(talking[0], "s.mp4")
    before = (kept := Path(command.split()[-1])).read_bytes()
    assert "is an input" in run(*words(command), "--force", fails=True)
    assert kept.read_bytes() == before
