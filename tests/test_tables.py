"""Tables as people save them: each gives the numbers that it was made from, or a message with the cause."""

import random

import numpy as np
import pytest

from tonguetrace import Layout, TonguetraceError, load_tracks, read_motion
from tonguetrace.io.palate import read_palate

NAMES = [f"{sensor}_{axis}" for sensor in ("TT", "TB") for axis in "xyz"]
VALUES = (np.random.default_rng(0).normal(0, 1, (12, 6)) + np.array([-10, 3, -5, -30, 3, 4])).round(2)
TIME = np.arange(12) / 100


def save(path, rows, delimiter=",", encoding="utf-8", newline="\n"):
    text = "".join(delimiter.join(map(str, row)) + newline for row in rows)
    path.write_bytes(text.encode(encoding))
    return path


def timed(values=VALUES, time=TIME):
    return np.column_stack([time, values]).tolist()


def assert_is_the_take(tracks, values=VALUES):
    np.testing.assert_allclose(tracks.time, TIME, atol=1e-9)
    np.testing.assert_allclose(tracks.array(), values, atol=1e-9)


@pytest.mark.parametrize("seed", range(60))
def test_any_mix_of_habits_gives_the_same_take(tmp_path, seed):
    rng = random.Random(seed)
    delimiter = rng.choice([",", ";", "\t", " "])
    mark = "." if delimiter == "," else rng.choice(".,")
    rows = [["time", *NAMES], *([str(value).replace(".", mark) for value in row] for row in timed())]
    if rng.random() < 0.5:
        labels = [
            ["who", "word", "phone", "n"],
            *(["Zoë", '"a 1, b; 2"', rng.choice("kæ"), "x"] for _ in TIME),
        ]
        rows = [[*label[:2], *row, *label[2:]] for label, row in zip(labels, rows, strict=True)]
    if rng.random() < 0.3:  # R's row names
        rows = [rows[0], *([f'"{number}"', *row] for number, row in enumerate(rows[1:], 1))]
    for _ in range(rng.randrange(3)):
        rows.insert(rng.randrange(len(rows) + 1), rng.choice([[], [""] * 7]))
    if rng.random() < 0.5:
        rows = [["Take 1 of 2"], *rows, ["End"]]
    encoding, newline = (
        rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
        rng.choice(["\n", "\r\n", "\r"]),
    )
    assert_is_the_take(read_motion(save(tmp_path / "a.txt", rows, delimiter, encoding, newline)))


@pytest.mark.parametrize(
    ("heading", "ticks"),
    [
        *((name, 1) for name in ("time_sec", "Time (s)", "seconds", "Time in seconds", "timestamp", "t")),
        *(
            (name, 1e3)
            for name in ("time (msec)", "t_ms", "Time [milliseconds]", "time..ms.", "TimeMs", "t/ms")
        ),
        *((name, 1e6) for name in ("time (us)", "time_µs", "time (microseconds)")),
    ],
)
def test_time_in_any_usual_spelling(tmp_path, heading, ticks):
    assert_is_the_take(read_motion(save(tmp_path / "a.csv", [[heading, *NAMES], *timed(time=TIME * ticks)])))


@pytest.mark.parametrize(
    ("form", "millimetres"),
    [("{} [CM]", 10), ("{} [µm]", 0.001), ("{}_cm", 10), ("{} (metres)", 1000), ("{} (inches)", 25.4)],
)
@pytest.mark.parametrize("delimiter", ", ")
def test_length_in_any_usual_spelling(tmp_path, form, millimetres, delimiter):
    rows = [["time", *map(form.format, NAMES)], *timed(VALUES / millimetres)]
    assert_is_the_take(read_motion(save(tmp_path / "a.csv", rows, delimiter, "cp1252")))


@pytest.mark.parametrize(
    "header",
    [
        [["time", *NAMES], ["s", *["cm"] * 6]],
        [["Units: cm"], ["time", *NAMES]],
        [["", "TT (cm)", "", "", "TB (cm)", "", ""], ["time", *"xyzxyz"]],
        [["# time", "TT_x (cm)", *NAMES[1:]]],
    ],
)
def test_headers_of_other_shapes(tmp_path, header):
    tracks = read_motion(save(tmp_path / "a.csv", [*header, *timed(VALUES / 10)]))
    assert_is_the_take(tracks)
    assert list(tracks) == NAMES


@pytest.mark.parametrize(
    "header",
    [
        [["time (jiffies)", *NAMES]],
        [["time", *(f"{name} (jiffies)" for name in NAMES)]],
        [["time", *NAMES], ["s", *["jiffies"] * 6]],
    ],
)
def test_an_unknown_unit_is_refused(tmp_path, header):
    with pytest.raises(TonguetraceError, match="jiffies"):
        read_motion(save(tmp_path / "a.csv", [*header, *timed()]))


def test_whole_seconds_between_frames_get_a_notice(tmp_path, caplog):
    read_motion(save(tmp_path / "a.csv", [["time", *NAMES], *timed(time=TIME * 1000)]))
    assert "time (ms)" in caplog.text


@pytest.mark.parametrize("lost", [[0, 1, 2], [4, 5, 6], [10, 11]])
@pytest.mark.parametrize(("cell", "delimiter"), [("", ","), ("", "\t"), ("NaN", ","), ("NA", " ")])
@pytest.mark.parametrize("header", [[], [NAMES], [range(6)], [[f"V{n}" for n in range(1, 7)]]])
def test_a_lost_frame_keeps_its_row(tmp_path, lost, cell, delimiter, header):
    rows = [[cell] * 6 if frame in lost else row for frame, row in enumerate(VALUES.tolist())]
    tracks = read_motion(save(tmp_path / "a.csv", [*header, *rows], delimiter), Layout(rate=100, columns=3))
    assert_is_the_take(tracks, np.where(np.isin(range(12), lost)[:, None], np.nan, VALUES))


def test_an_empty_row_is_a_frame_only_where_the_clock_has_room(tmp_path):
    rows = timed()
    rows[4:6] = [[""] * 7] * 2
    rows.insert(9, [""] * 7)
    tracks = read_motion(save(tmp_path / "a.csv", [["time", *NAMES], *rows]))
    assert_is_the_take(tracks, np.where(np.isin(range(12), [4, 5])[:, None], np.nan, VALUES))


def test_frame_numbers_show_frames_that_were_left_out(tmp_path):
    rows = [["Frame", *NAMES], *timed(time=[1, 2, 3, *range(7, 16)])]
    assert read_motion(save(tmp_path / "a.csv", rows), Layout(rate=100)).time[2:4].tolist() == [0.02, 0.06]


def test_a_row_that_is_short_of_a_cell_is_not_shifted(tmp_path):
    rows = timed()
    del rows[4][2]
    with pytest.raises(TonguetraceError, match="line 6"):
        read_motion(save(tmp_path / "a.txt", [["time", *NAMES], *rows], " "))


def test_any_table_with_a_time_column_is_tracks(tmp_path):
    header = ["t_ms", "tongue_height (cm)", "velum", "f1 (Hz)", "jaw_min", "lip_m", "gap_mm"]
    tracks = load_tracks(save(tmp_path / "a.tsv", [header, *timed(time=TIME * 1000)], "\t"))
    assert list(tracks) == ["tongue_height", "velum", "f1", "jaw_min", "lip_m", "gap"]
    assert tracks.units == {"tongue_height": "mm", "f1": "Hz", "gap": "mm"}
    assert_is_the_take(tracks, VALUES * [10, 1, 1, 1, 1, 1])
    assert list(load_tracks(save(tmp_path / "b.csv", [["time", "velum"], *timed(VALUES[:, 0])]))) == ["velum"]


def test_sensors_and_other_measures_load_together(tmp_path):
    rows = [["time", *NAMES, "pressure"], *timed(np.column_stack([VALUES, TIME]))]
    assert list(load_tracks(save(tmp_path / "a.csv", rows))) == [*NAMES, "pressure"]
    assert list(read_motion(tmp_path / "a.csv")) == NAMES


@pytest.mark.parametrize(
    ("header", "row"),
    [
        (["id", "x", "z"], lambda n, x, z: [n, x, z]),
        (["Z (cm)", "X (cm)", "label"], lambda n, x, z: [z / 10, x / 10, "a"]),
        (["", "palate_x", "palate_y", "palate_z"], lambda n, x, z: [n, x, 1, z]),
        ([], lambda n, x, z: [n, x * 1000, z * 1000]),
    ],
)
def test_a_palates_columns_go_by_their_names(tmp_path, header, row):
    palate = np.column_stack([np.linspace(-4, -50, 9), 12 * np.sin(np.linspace(0.3, 2, 9))])
    rows = [row(n, x, z) for n, (x, z) in enumerate(palate.tolist(), 1)]
    np.testing.assert_allclose(read_palate(save(tmp_path / "a.csv", [header, *rows])), palate)


def test_vicon_among_other_sections_starts_where_it_was_cropped(tmp_path):
    devices = [
        ["Devices"],
        [1000],
        ["", "", "Mic"],
        ["Frame", "Sub Frame", "Sound"],
        ["", "", "V"],
        [1, 0, 0.1],
    ]
    markers = [
        ["Trajectories", *[""] * 7],
        [100],
        ["", "", "A:TT", "", "", "B:TT", "", ""],
        ["Frame", "Sub Frame", *"XYZXYZ"],
        ["", "", *["mm"] * 6],
        *([151 + frame, 0, *row] for frame, row in enumerate(VALUES.tolist())),
    ]
    tracks = read_motion(save(tmp_path / "a.csv", [*devices, [], *markers, [], ["Joints"], *devices[1:]]))
    assert tracks.points == ["A:TT", "B:TT"]
    assert_is_the_take(tracks.shifted(-1.5))


@pytest.mark.parametrize("heading", ["Zeit (ms)", "Sample time [msec]"])
def test_a_clock_of_any_name_is_known_by_its_unit_but_a_duration_is_not(tmp_path, heading):
    rows = np.column_stack([TIME % 0.05 * 1000, TIME * 1000, VALUES]).tolist()
    assert_is_the_take(read_motion(save(tmp_path / "a.csv", [["length (ms)", heading, *NAMES], *rows])))


@pytest.mark.parametrize("unit", ["cm", " <cm>"])
def test_a_unit_may_follow_its_axis_closely(tmp_path, unit):
    rows = [["time", *(name + unit for name in NAMES)], *timed(VALUES / 10)]
    assert_is_the_take(read_motion(save(tmp_path / "a.csv", rows)))


def test_a_sensor_that_takes_anothers_unit_is_told(tmp_path, caplog):
    rows = [["time", "TT_x (cm)", *NAMES[1:]], *timed(VALUES / 10)]
    assert_is_the_take(read_motion(save(tmp_path / "a.csv", rows)))
    assert "TB_x has no unit, so it is taken to be in cm" in caplog.text


@pytest.mark.parametrize("code", ["-9999", "999.0", "-1.#IND", "-nan(ind)"])
def test_a_scripts_code_for_a_lost_sample_is_no_position(tmp_path, code):
    rows, expected = timed(), VALUES.copy()
    rows[4][1:4], expected[4, :3] = [code] * 3, np.nan
    assert_is_the_take(read_motion(save(tmp_path / "a.csv", [["time", *NAMES], *rows])), expected)


@pytest.mark.parametrize(("newline", "is_told"), [("\n", True), ("\r\r\n", False)])
def test_a_blank_line_that_may_be_a_lost_frame_is_told(tmp_path, caplog, newline, is_told):
    rows = [NAMES, *VALUES[:4].tolist(), [], *VALUES[4:].tolist()]
    assert_is_the_take(read_motion(save(tmp_path / "a.csv", rows, newline=newline), Layout(rate=100)))
    assert ("line 6 holds no row" in caplog.text) == is_told
