"""The timeline under the mouse: reading, selecting, playing and saving."""

import itertools

import numpy as np
import pytest
from PIL import Image

import tonguetrace
from simulation import made
from tests.viewer.driving import SCALE_WIDTH, Viewer, place_in, rows_of
from tonguetrace.io.labels import Interval, write_textgrid

# Notes where on which row each text is written.
KEEP_TEXTS = """{
    window.texts = [];
    const fillText = CanvasRenderingContext2D.prototype.fillText;
    CanvasRenderingContext2D.prototype.fillText = function (text, x, y, widest = Infinity) {
        const width = Math.min(widest, this.measureText(text).width);
        window.texts.push({ row: this.canvas.ariaLabel, text, x, y, width });
        fillText.apply(this, arguments);
    };
}"""

INK_BY_LINE = """(canvas) => Array.from({ length: canvas.height }, (_, y) => {
    const { data } = canvas.getContext("2d").getImageData(canvas.width / 2, y, 200, 1);
    return data.filter((_, index) => index % 4 === 3).reduce((sum, opacity) => sum + opacity, 0);
})"""


def test_scrubbing_moves_the_head_and_the_wheel_zooms(page, sample_page, cool):
    viewer = Viewer(page, sample_page)
    at_rest = {name: viewer.picture(name) for name in ("side", "front", "solid")}
    viewer.drag("time", 0.2, cool.start + 0.05)
    assert viewer.time == pytest.approx(cool.start + 0.05, abs=0.01) and not viewer.selection
    assert all(viewer.picture(name) != before for name, before in at_rest.items())
    assert viewer.readouts("words") == ["cool"] and "cool · K" in viewer.text("#side-figure")
    whole = viewer.span
    page.mouse.wheel(0, -400)
    page.wait_for_selector(f"#timeline:not([data-span$='{whole[1]:.3f}'])")
    assert np.ptp(viewer.span) == pytest.approx(whole[1] / np.e, abs=0.01)


def test_the_head_stays_in_view(page, sample_page):
    page.set_viewport_size({"width": 1100, "height": 600})
    Viewer(page, sample_page).row("lip_aperture").scroll_into_view_if_needed()
    assert page.evaluate("scrollY") > 200 and page.locator("#side").bounding_box()["y"] >= 0


def test_readouts_and_the_saved_table_are_the_csv_s_on_its_frames(tmp_path, page, clean):
    tracks = clean.with_channels({"lip_aperture": np.full(len(clean), -0.0004, np.float32)})
    tracks.save(path := tmp_path / "take.csv")
    write_textgrid(path.with_suffix(".TextGrid"), {"notes": [Interval(1, 1.3, '=A1, "so"')]}, 4)
    viewer, saved = Viewer(page, tonguetrace.view(path, tmp_path / "a.html")), rows_of(path)
    viewer.click("tongue_tip_z", 1.011)
    viewer.press("ArrowRight")
    for row in saved[51:55]:
        assert viewer.time == float(row["time"])
        assert viewer.readouts("tongue_tip_z")[0].split()[0].replace("−", "-") == row["tongue_tip_z"]
        viewer.press("ArrowRight")
    assert viewer.readouts("lip_aperture")[0].startswith("0.000 ")

    viewer.click("notes", 1.1)
    table = rows_of(viewer.saved("e"))
    assert len(table) == 16 and table[0]["notes"] == '\'=A1, "so"'
    for ours, theirs in zip(table, saved[50:], strict=False):
        assert {name: float(ours[name]) for name in theirs} == {n: float(v) for n, v in theirs.items()}
    picture = np.asarray(Image.open(viewer.saved("p")).convert("RGB"))
    is_track = (np.abs(picture.astype(int) - [0xB2, 0x3A, 0x42]).sum(axis=2) < 30)[-400:]
    assert picture.shape[1] > 2000 and is_track.any(axis=0).mean() > 0.7


def test_the_spectrogram_and_formants_show_a_known_vowel(tmp_path, page):
    path = made.wav(tmp_path / "vowel.wav", made.vowel(110, [700, 1800, 2700]))
    viewer = Viewer(page, tonguetrace.view(path, tmp_path / "a.html"))
    viewer.click("spectrogram", 0.2)
    formants = [float(text.split()[1]) for text in viewer.readouts("spectrogram")]
    assert formants == pytest.approx([700, 1800, 2700], rel=0.06)
    page.uncheck("#formants")
    ink = viewer.row("spectrogram").locator("canvas").evaluate(INK_BY_LINE)
    hertz = 5000 * (1 - (np.arange(len(ink)) + 0.5) / len(ink))
    for formant in (700, 1800, 2700):
        near = np.abs(hertz - formant) < 400
        assert hertz[near][np.argmax(np.array(ink)[near])] == pytest.approx(formant, abs=100)


@pytest.mark.parametrize("held", ["sample_page", "compressed_page"])
def test_a_selection_plays_to_the_sample(request, page, speech, cool, held):
    viewer = Viewer(page, request.getfixturevalue(held))
    viewer.click("words", cool.start + 0.05)
    viewer.press("Space")
    heard = viewer.heard()
    start, likeness = place_in(speech, heard)
    assert (start, start + len(heard)) == (round(16000 * cool.start), round(16000 * cool.end))
    assert likeness > 0.98
    viewer.wait_for_the_end()
    assert viewer.time == pytest.approx(cool.end, abs=0.001)


def test_a_loop_outlasts_a_click_inside_it_and_a_shift_click_selects(page, sample_page, cool):
    viewer = Viewer(page, sample_page)
    viewer.click("words", cool.start + 0.05)
    viewer.press("l", "Space")
    viewer.click("spectrogram", cool.end - 0.05)
    page.wait_for_timeout(1000 * 1.5 * (cool.end - cool.start))
    assert viewer.is_playing and viewer.selection == [cool.start, cool.end]
    assert cool.start <= viewer.time <= cool.end
    viewer.press("Space", "l")

    viewer.click("spectrogram", 2.0)
    page.keyboard.down("Shift")
    viewer.click("spectrogram", 2.0)
    assert not viewer.selection
    viewer.click("spectrogram", 2.2)
    page.keyboard.up("Shift")
    assert viewer.selection == pytest.approx([2.0, 2.2], abs=0.006)
    viewer.press("Space")
    viewer.wait_for_the_end()
    assert len(viewer.heard()) == pytest.approx(3200, abs=100)
    viewer.drag("tongue_tip_z", 3.0, 2.5)
    assert viewer.selection == pytest.approx([2.5, 3.0], abs=0.006)


def test_short_intervals_and_points_can_be_read(tmp_path, page, clean):
    clean.save(path := tmp_path / "take.csv")
    tiers = {
        "spans": [Interval(0, 1, "long"), Interval(1, 1.02, "a short one"), Interval(1.02, 2, "last")],
        "points": [Interval(time, time, f"point {n}") for n, time in enumerate([0, 1, 1.02, 1.04, 3])],
    }
    write_textgrid(path.with_suffix(".TextGrid"), tiers, 4)
    page.add_init_script(KEEP_TEXTS)
    viewer = Viewer(page, tonguetrace.view(path, tmp_path / "a.html"))
    written = {t["text"]: t for t in viewer.settled().evaluate("texts") if t["row"].startswith("The tier")}
    assert {"long", "a short one", "last", "point 0", "point 1", "point 2", "point 4"} <= set(written)
    assert all(text["x"] >= SCALE_WIDTH for text in written.values())
    for one, other in itertools.combinations(sorted(written.values(), key=lambda text: text["x"]), 2):
        assert (one["row"], one["y"]) != (other["row"], other["y"]) or one["x"] + one["width"] <= other["x"]
    viewer.click("points", 1.042)
    assert viewer.time == 1.04 and viewer.readouts("points") == ["point 3"]
