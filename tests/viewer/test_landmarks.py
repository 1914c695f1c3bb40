"""Landmarks that are corrected in the page, and read back by `gestures`."""

import pytest

from tests.viewer.driving import Viewer, rows_of
from tonguetrace.motion.gestures import LANDMARKS


@pytest.fixture
def take(lab):
    return [lab.parent / "pos/A_01.csv", "--textgrid", lab.parent / "wav/A_01.TextGrid"]


@pytest.fixture
def gestures(tmp_path, run, take):
    """The rows of `gestures`, by word and label."""

    def gestures(*options):
        run("gestures", *take, "--per-segment", *options, "-o", tmp_path / "gestures.csv")
        return {(row["word"], row["label"]): row for row in rows_of(tmp_path / "gestures.csv")}

    return gestures


def test_the_mouse_drags_a_landmark_up_to_its_neighbour_and_deletes(tmp_path, run, page, take, gestures):
    found = gestures()
    cool, cats = found["cool", "K"], found["cats", "K"]
    run("view", *take, "--landmarks", "-o", tmp_path / "a.html")
    viewer = Viewer(page, tmp_path / "a.html")
    viewer.drag("tongue_dorsum_speed", float(cool["onset"]), float(cool["onset"]) - 0.1)
    viewer.drag("tongue_dorsum_z", float(cool["offset"]), float(cool["onset"]))
    viewer.click("tongue_dorsum_z", float(cats["onset"]))
    page.click("#delete-gesture")
    saved = viewer.saved("Control+s")
    assert "gestures A_01.csv --per-segment --corrections" in viewer.text("#picked")

    corrected = gestures("--corrections", saved)
    moved, deleted = corrected["cool", "K"], corrected["cats", "K"]
    assert float(moved["onset"]) == pytest.approx(float(cool["onset"]) - 0.1, abs=0.005)
    assert moved["offset"] == moved["release_peak_velocity"] == cool["release_peak_velocity"]
    assert not any(deleted[name] for name in LANDMARKS)
    marks = {key: row["corrected"] for key, row in corrected.items() if row["corrected"]}
    assert marks == {("cool", "K"): "moved", ("cats", "K"): "deleted"}

    run("view", *take, "--corrections", saved, "-o", tmp_path / "b.html")
    assert rows_of(Viewer(page, tmp_path / "b.html").saved("Control+s")) == rows_of(saved)


def test_the_keys_pick_move_delete_and_undo(tmp_path, run, page, take, gestures):
    cool = gestures()["cool", "K"]
    run("view", *take, "-o", tmp_path / "a.html")
    viewer = Viewer(page, tmp_path / "a.html")
    viewer.press("g", "k")
    for _ in range(20):
        if viewer.text("#spoken").startswith("K in “cool”"):
            break
        viewer.press("i")
    assert "onset" in viewer.text("#spoken") and viewer.time == pytest.approx(float(cool["onset"]), abs=0.001)
    viewer.press("ArrowLeft", "ArrowLeft", "ArrowLeft", "Shift+Delete", "Control+z", "Control+z")
    viewer.press("k", "Delete", "j", "Escape")
    corrected = gestures("--corrections", viewer.saved("Control+s"))["cool", "K"]
    assert corrected["peak_velocity"] == "" and corrected["target"] == cool["target"]
    onset = float(corrected["onset"])
    assert round(100 * onset, 3) == int(100 * float(cool["onset"])) - 1
    viewer.press("ArrowRight")
    assert viewer.time == pytest.approx(onset + 0.01)


def test_a_segment_with_no_gesture_can_be_given_one(tmp_path, run, page, take, gestures):
    (tmp_path / "deleted.csv").write_text(
        f"file,channel,start,end,corrected,{','.join(LANDMARKS)}\n"
        + "{file},{channel},{start},{end},deleted\n".format(**(cool := gestures()["cool", "K"]))
    )
    run("view", *take, "--corrections", tmp_path / "deleted.csv", "-o", tmp_path / "a.html")
    viewer = Viewer(page, tmp_path / "a.html")
    viewer.click("tongue_dorsum_z", (float(cool["start"]) + float(cool["end"])) / 2)
    page.get_by_text("Add gesture", exact=True).click()
    added = gestures("--corrections", viewer.saved("Control+s"))["cool", "K"]
    assert (added["corrected"], added["onset"], added["offset"]) == ("moved", cool["start"], cool["end"])
