"""Two takes on one page."""

import shutil

import numpy as np
import pytest
from scipy import signal

import tonguetrace
from simulation import made
from tests.viewer.driving import Viewer, page_data, place_in
from tonguetrace.io.labels import Interval, write_textgrid

DELAY, STRETCH = 0.4, 1.25  # a fifth slower


@pytest.fixture(scope="module")
def slower(speech):
    return np.r_[np.zeros(round(16000 * DELAY)), signal.resample_poly(speech, 5, 4)]


@pytest.fixture(scope="module")
def compared(tmp_path_factory, speech, slower, sample_labels):
    folder = tmp_path_factory.mktemp("compared")
    paths = made.wav(folder / "teacher/take.wav", speech), made.wav(folder / "learner/take.wav", slower)
    later = {
        name: [Interval(DELAY + STRETCH * start, DELAY + STRETCH * end, label) for start, end, label in tier]
        for name, tier in sample_labels.items()
    }
    for path, tiers in zip(paths, (sample_labels, later), strict=True):
        write_textgrid(path.with_suffix(".TextGrid"), tiers, tiers["words"][-1].end)
    return tonguetrace.view(paths[0], folder / "a.html", overlay=paths[1])


def own_time(viewer):
    """Where the second take is, on its own clock."""
    return float(viewer.readouts("B sound")[0].split()[1])


def test_a_later_and_slower_take_shows_the_same_sounds(page, compared, sample_labels):
    viewer = Viewer(page, compared)
    assert "A teacher/take.wav" in viewer.text("#legend") and "B learner/take.wav" in viewer.text("#legend")
    for phone in sample_labels["phones"]:
        viewer.press(".")
        assert (own_time(viewer) - DELAY) / STRETCH == pytest.approx((phone.start + phone.end) / 2, abs=0.03)
    first, second = viewer.readouts("tongue_tip_z")
    assert first.startswith("A ") and second.startswith("B ") and "±" in second

    page.select_option("#alignment", "labels")
    viewer.click("A words", 1.1)
    assert own_time(viewer) == pytest.approx(DELAY + STRETCH * viewer.time, abs=0.002)
    assert viewer.readouts("A words") == viewer.readouts("B words") == ["cool"]
    page.select_option("#alignment", "clock")
    assert viewer.readouts("B words") == ["sells"] and viewer.text("#clock").endswith("5.50 s")


def test_each_can_be_heard_and_seen_on_its_own(page, compared, slower, cool):
    viewer = Viewer(page, compared)
    viewer.click("B words", 1.1)
    viewer.press("h", "Space")
    start, likeness = place_in(slower, viewer.heard())
    assert start == round(16000 * (DELAY + STRETCH * cool.start)) and likeness > 0.999
    viewer.wait_for_the_end()
    assert viewer.time == pytest.approx(cool.end, abs=0.03)
    overlaid = viewer.picture("side")
    viewer.press("o")
    assert viewer.settled().is_visible("#second-side") and viewer.picture("side") != overlaid
    assert "B estimated" in viewer.text("#second-figure")


def test_the_estimate_lies_over_a_take_s_own_sensors(tmp_path, run, page, lab):
    motion = shutil.copy(lab.parent / "pos/A_01.csv", tmp_path)
    output = tmp_path / "a.html"
    assert "no sound" in run("view", motion, "--estimate", "-o", output, fails=True)
    sound = shutil.copy(lab.parent / "wav/A_01.wav", tmp_path)
    assert "no measured motion" in run("view", sound, "--estimate", "-o", output, fails=True)
    run("view", motion, "--estimate", "-o", output)
    assert not page_data(output)["warps"]
    viewer = Viewer(page, output)
    measured, estimated = page.locator("#legend p").all_text_contents()
    assert "A: measured" in measured and "B: estimated" in estimated and "offset was removed" in estimated
    table = np.genfromtxt(viewer.saved("e"), delimiter=",", names=True)
    ours, theirs = table["tongue_tip_z"], table["B_tongue_tip_z"]
    assert abs(np.nanmean(ours - theirs)) < 0.5
    alone, shown = tonguetrace.invert(sound), np.isfinite(theirs)
    movement = np.interp(table["B_time"][shown], alone.time, alone["tongue_tip_z"])
    assert np.corrcoef(movement, theirs[shown])[0, 1] > 0.98
    assert np.nanmin(table["B_tongue_tip_z_sd"]) > 0


def test_an_mview_file_is_estimated_from_the_sound_that_it_holds(tmp_path, run, data):
    run("view", next((data / "formats/mview-mat").glob("*.mat")), "--estimate", "-o", tmp_path / "a.html")
    measured, estimated = page_data(tmp_path / "a.html")["takes"]
    assert (measured["origin"], estimated["origin"]) == ("measured", "estimated")
    assert measured["sound"] and "phones" in [tier["name"] for tier in measured["tiers"]]
