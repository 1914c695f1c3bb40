"""Tongue contours from AAA's exports and from DeepLabCut."""

import numpy as np
import pytest

from tonguetrace import (
    Layout,
    TonguetraceError,
    describe,
    load_tracks,
    read_labels,
    read_motion,
    split_recordings,
)
from tonguetrace.motion.contours import contour_points, contour_positions

DATES = ["29/11/2016 15:10:52", "29/11/2016 15:11:03"]


def arc(points, radius=30.0):
    """From the tip, on the right, to the root."""
    angles = np.linspace(0.2, 2.8, points)
    return (radius * np.column_stack([np.cos(angles), np.sin(angles)]) + [60, 40]).round(3)


def save(path, rows, delimiter="\t"):
    path.write_text("".join(delimiter.join(map(str, row)) + "\n" for row in rows))
    return path


def with_header(path, mirror=1):
    """Two recordings of three frames. The knots run from the root, and the radius counts the frames."""
    header = ["Client family name", "Date Time of recording", "Time of sample in recording", "Prompt"]
    header += ["Annotation Title", *(f"{axis}{n} DLC_Tongue" for n in range(11) for axis in "XY")]
    rows = [[*header, "X0 DLC_Hyoid", "Y0 DLC_Hyoid"]]
    for number, (date, prompt) in enumerate(zip(DATES, ["Dico pata", "Dico 2 paca"], strict=True)):
        for frame, label in enumerate("aat"):
            knots = arc(11, 30 + 3 * number + frame)[::-1] * [mirror, 1]
            rows.append(["it01", date, 0.5 + frame / 4, prompt, label, *knots.flat, 44, 21])
    return save(path, rows)


@pytest.mark.parametrize("mirror", [1, -1])
def test_an_export_with_a_header_runs_from_the_tip_whichever_way_the_probe_faced(tmp_path, caplog, mirror):
    tracks = read_motion(with_header(tmp_path / "a.tsv", mirror))
    np.testing.assert_allclose(contour_positions(tracks), [arc(11, 30 + frame) for frame in range(6)])
    assert tracks.time.tolist() == [0.5, 0.75, 1, 2.5, 2.75, 3] and "2 recordings" in caplog.text
    assert tracks.points[11:] == ["Hyoid_0"] and tracks.units["contour_01_x"] == "mm"


def test_an_export_is_its_own_labels_and_one_recording_keeps_its_own_clock(tmp_path):
    path = with_header(tmp_path / "a.txt")
    assert read_labels(path)["prompt"] == [(0.5, 1, "Dico pata"), (2.5, 3, "Dico 2 paca")]
    assert read_labels(path, recording=2)["annotation"] == [(0.5, 0.75, "a"), (1, 1, "t")]
    assert read_motion(path, Layout(recording=2)).time.tolist() == [0.5, 0.75, 1]
    with pytest.raises(TonguetraceError, match="has 2 recordings"):
        read_motion(path, Layout(recording=3))


@pytest.mark.parametrize(
    ("points", "derived"), [(42, [77.9, -7.7, 5.1, 67.2, -34, 35]), (100, []), (12, [3])]
)
def test_an_export_with_no_header_has_any_number_of_points(tmp_path, points, derived):
    cells = [*arc(points).flat]
    cells[:4] = "****"  # two fan lines that miss the tongue
    rows = [["it01", 1.25, date, "Dico pata", "max_TT", *derived, *cells] for date in DATES]
    tracks = read_motion(save(tmp_path / "a.tsv", rows))
    expected = np.vstack([np.full((2, 2), np.nan), arc(points)[2:]])
    np.testing.assert_allclose(contour_positions(tracks), [expected] * 2)
    assert [start for start, _, _ in read_labels(tmp_path / "a.tsv")["annotation"]] == tracks.time.tolist()


def test_split_recordings_take_the_names_of_their_sounds(tmp_path, run):
    (folder := tmp_path / "takes").mkdir()
    (folder / "File7.txt").write_text(f"Dico 2 paca\n{DATES[1]}\nit01,\n")
    run("convert", with_header(tmp_path / "a.tsv"), "--split", "-o", folder)
    takes = {take.name: take for take in describe(folder).corpus.takes}
    assert takes.keys() == {"File7", "a_001"}
    np.testing.assert_allclose(contour_positions(takes["File7"].motion())[0], arc(11, 33))
    assert takes["File7"].labels("prompt") == [(0.5, 1, "Dico 2 paca")]


def test_recordings_of_one_minute_do_not_share_a_file(tmp_path):
    export = with_header(tmp_path / "a.tsv")
    export.write_text(export.read_text().replace(DATES[0], DATES[1]).replace(DATES[1], "29/11/2016 15:11"))
    (tmp_path / "File7.txt").write_text("Dico 2 paca\n29/11/2016 15:11\nit01,\n")
    assert [path.stem for path in split_recordings(export, tmp_path / "takes")] == ["a_001", "a_002"]


def deeplabcut(path, parts, points):
    """Three pictures, counted from 30. In the second, the first part is a wild guess."""
    likelihood = np.ones((3, len(parts)))
    likelihood[1, 0] = 0.2
    rows = [
        ["scorer", *["DLC_net"] * 3 * len(parts)],
        ["bodyparts", *np.repeat(parts, 3)],
        ["coords", *["x", "y", "likelihood"] * len(parts)],
        *([30 + frame, *np.column_stack([points, likelihood[frame]]).flat] for frame in range(3)),
    ]
    return save(path, rows, ",")


@pytest.mark.parametrize("mirror", [1, -1])
def test_deeplabcut_is_turned_upright_scaled_and_cleared_of_guesses(tmp_path, caplog, mirror):
    parts = ["vallecula", "tongueRoot1", "tongueBody1", "tongueBlade1", "tongueTip1", "hyoid"]
    path = deeplabcut(tmp_path / "a.csv", parts, np.vstack([arc(5)[::-1], [9, 9]]) * [4 * mirror, -4])
    tracks = load_tracks(path, Layout(rate=60, pixels_per_mm=4))
    expected = np.array([arc(5)] * 3)
    expected[1, -1] = np.nan
    np.testing.assert_allclose(contour_positions(tracks), expected)
    assert tracks.time[0] == 0.5 and tracks.points[-1] == "hyoid" and "1 of 18 points" in caplog.text
    assert np.isfinite(read_motion(path, Layout(rate=60, min_likelihood=0))["contour_05_x"]).all()


def test_deeplabcut_with_no_scale_stays_in_pixels_and_needs_a_rate(tmp_path, caplog):
    path = deeplabcut(tmp_path / "a.csv", [f"p{n}" for n in range(7)], arc(7))
    tracks = read_motion(path, Layout(rate=60))
    assert len(contour_points(tracks)) == 7 and set(tracks.units.values()) == {"px"}
    assert "--pixels-per-mm" in caplog.text
    with pytest.raises(TonguetraceError, match="--rate"):
        read_motion(path)


@pytest.mark.parametrize(
    ("name", "shape", "tip"),
    [("it01.tsv", (11, 42), [52.2572, 4.4737]), ("it01-dlc.tsv", (521, 11), [101.7845, 65.4124])],
)
def test_real_exports(data, name, shape, tip):
    contour = contour_positions(read_motion(data / "formats/aaa-ultrasound" / name))
    assert contour.shape[:2] == shape and contour[0, 0].tolist() == tip
