"""`measure`: one table for a corpus, and its report."""

import csv
import shutil

import numpy as np
import pytest
from scipy import stats

import tonguetrace
from simulation import made
from tonguetrace import Tracks, measure
from tonguetrace.corpus.outliers import find_outliers
from tonguetrace.io.labels import Interval, write_textgrid

FIRST_COLUMNS = "file speaker word phone ipa previous next start end duration".split()


@pytest.fixture(scope="module")
def corpus(tmp_path_factory, speech):
    """One speaker has transcripts, and the other a TextGrid in MOCHA's symbols."""
    folder = tmp_path_factory.mktemp("corpus")
    for name in ("anna/1", "anna/day 2/1", "ben/1"):
        made.wav(folder / f"{name}.wav", speech)
        (folder / f"{name}.lab").write_text(made.TEXT)
    phones = [(0, 0.15, "sil"), (0.15, 0.3, "sh"), (0.3, 0.45, "ii"), (0.45, 0.5, "breath"), (0.5, 0.7, "uh")]
    tiers = {"words": [Interval(0.15, 0.45, "=she</script>")], "phones": [Interval(*own) for own in phones]}
    write_textgrid(folder / "ben/1.TextGrid", tiers, 1)
    return folder


@pytest.fixture(scope="module")
def table(corpus):
    return measure(corpus, at=[0.2, 0.5], normalise=True)


def sensors(folder, heights):
    """A take whose tongue body rises by 10 mm a second from each phone's own height."""
    time = np.arange(100 * len(heights)) / 100
    body = np.repeat(heights, 100) + 10 * (time % 1)
    points = {"tongue_tip_x": -10.0, "tongue_tip_z": 0.0, "tongue_body_x": -30.0, "tongue_body_z": body}
    values = np.column_stack(np.broadcast_arrays(*points.values()))
    Tracks.from_array(time, values, list(points), "mm").save(folder / "take.csv")
    phones = [Interval(n, n + 0.2, "ɛ") for n in range(len(heights))]
    write_textgrid(folder / "take.TextGrid", {"Cy - phones": phones}, len(heights))


def test_a_row_for_each_phone_with_its_context(table):
    assert list(table.columns)[:10] == FIRST_COLUMNS
    assert list(dict.fromkeys(table["file"])) == ["anna/1.wav", "anna/day 2/1.wav", "ben/1.wav"]
    assert [table[name][1] for name in (*FIRST_COLUMNS[1:7], "stress")] == [
        "anna",
        "she",
        "IY1",
        "i",
        "SH",
        "S",
        "primary",
    ]
    assert [[table[name][row] for name in FIRST_COLUMNS[2:]] for row in (-3, -2, -1)] == [
        ["=she</script>", "sh", "ʃ", "", "ii", 0.15, 0.3, 0.15],
        ["=she</script>", "ii", "iː", "sh", "", 0.3, 0.45, 0.15],
        ["", "uh", "ʌ", "", "", 0.5, 0.7, 0.2],
    ]


def test_values_are_those_of_invert_and_acoustics(table, corpus):
    estimate, acoustics = (
        tonguetrace.invert(corpus / "anna/1.wav"),
        tonguetrace.measure_acoustics(corpus / "anna/1.wav"),
    )
    time = table["start"] + 0.2 * table["duration"]
    for tracks, name in (
        (estimate, "tongue_body_z"),
        (estimate, "jaw_z_sd"),
        (acoustics, "f1"),
        (acoustics, "f0"),
    ):
        assert table[f"{name}_20"] == pytest.approx(
            np.interp(time, tracks.time, tracks[name]), abs=0.01, nan_ok=True
        )


def test_formants_are_normalised_over_each_speakers_vowels(table):
    vowels = (table["speaker"] == "anna") & np.array([label[-1].isdigit() for label in table["phone"]])
    raw, scores = (np.r_[table[f"f1_20{end}"][vowels], table[f"f1_50{end}"][vowels]] for end in ("", "_norm"))
    assert scores == pytest.approx(stats.zscore(raw, ddof=1, nan_policy="omit"), abs=0.001, nan_ok=True)


@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".xlsx"])
def test_each_format_holds_the_table(table, tmp_path, suffix):
    import pandas

    table.save(path := tmp_path / f"table{suffix}")
    saved = {".csv": pandas.read_csv, ".parquet": pandas.read_parquet, ".xlsx": pandas.read_excel}[suffix](
        path
    )
    assert list(saved) == list(table.columns) and list(saved["ipa"]) == list(table["ipa"])
    assert saved["f0_50"].to_numpy() == pytest.approx(table["f0_50"], nan_ok=True)
    assert saved["word"].iloc[-2] == "'" * (suffix == ".csv") + "=she</script>"


def test_measured_motion_as_trajectories(tmp_path):
    sensors(tmp_path, [0.0, 5.0])
    table = measure(tmp_path, trajectories=3, channels=["tongue_body_z", "tongue_body_vz"], derived=True)
    assert list(table["token"]) == [1, 1, 1, 2, 2, 2] and set(table["speaker"]) == {"Cy"}
    assert table["time"] == pytest.approx([0, 0.1, 0.2, 1, 1.1, 1.2]) and set(table["motion"]) == {"measured"}
    assert table["tongue_body_z"] == pytest.approx([0, 1, 2, 5, 6, 7])
    assert table["tongue_body_vz"][2] == pytest.approx(10, abs=0.5) and "tongue_tip_z" not in table


def test_a_planted_outlier_is_listed(tmp_path):
    sensors(tmp_path, [0.0, 1, -1, 0.5, 12, 0, -0.5, 1, 0, -1])
    table = measure(tmp_path, report=tmp_path / "report.html")
    assert [(outlier.row, outlier.measure) for outlier in find_outliers(table)] == [(4, "tongue_body_z")]
    assert "<td>4.0</td><td>tongue_body_z</td>" in (tmp_path / "report.html").read_text("utf-8")


def test_the_command_with_textgrids_elsewhere_and_a_file_that_fails(corpus, tmp_path, run):
    shutil.copytree(corpus / "ben", tmp_path / "in/ben", ignore=shutil.ignore_patterns("*.TextGrid", "*.lab"))
    shutil.copy(corpus / "ben/1.wav", tmp_path / "in/ben/unlabelled.wav")
    out = tmp_path / "table.csv"
    line = run("measure", tmp_path / "in", "-o", out, "--textgrid", corpus, fails=True)
    assert "ben/unlabelled.wav: has no tier of phones, and no transcript" in line
    with open(out, encoding="utf-8") as file:
        assert [(row["speaker"], row["phone"]) for row in csv.DictReader(file)] == [
            ("ben", p) for p in ("sh", "ii", "uh")
        ]
    assert "from 0 to 1" in run("measure", corpus, "-o", out, "--at", 50, fails=True)
    assert "no take has the channel nose" in run(
        "measure", corpus / "ben", "-o", out, "--channels", "nose", fails=True
    )
    assert "end the name in" in run("measure", corpus, "-o", corpus / "ben/1.wav", fails=True)


def test_the_report_shows_each_speaker(corpus, tmp_path, run, page):
    run("measure", corpus, "-o", tmp_path / "table.csv", "--report", tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    assert page.locator("h3").all_inner_texts() == ["anna (estimated)", "ben (estimated)", "all speakers"]
    assert "F1 (Hz)" in page.locator("svg").first.text_content()
    assert "θ" in page.locator("svg").last.text_content()
