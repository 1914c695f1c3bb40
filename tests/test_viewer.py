"""The page, driven in Chromium; and the figures."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

import tonguetrace
from simulation import made
from tonguetrace import sample_clip
from tonguetrace.io.labels import Interval, write_textgrid
from tonguetrace.io.sound import read_sound
from tonguetrace.io.video import read_pictures


def opened(page, path):
    page.goto(path.as_uri())
    expect(page.locator("#clock")).to_contain_text("0.00 /")
    return page


def settled(page):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page


def clock(page):
    return float(settled(page).inner_text("#clock").split()[0])


def span(page):
    return np.ptp([float(edge) for edge in settled(page).get_attribute("#timeline", "data-span").split(",")])


def picture(page, name):
    return settled(page).evaluate(f"document.getElementById('{name}').toDataURL()")


def test_it_plays_scrubs_zooms_loops_and_turns(tmp_path, run, page):
    run("view", sample_clip(), "-o", tmp_path / "a.html")
    at_rest = {name: picture(opened(page, tmp_path / "a.html"), name) for name in ("side", "front", "solid")}
    page.keyboard.press("Space")
    expect(page.locator("#clock")).to_contain_text(re.compile(r"^(0\.[5-9]|[1-3])"))
    page.keyboard.press("Space")
    paused = clock(page)
    assert (
        page.evaluate("document.getElementById('media').currentTime") == pytest.approx(paused, abs=0.25)
        and clock(page) == paused
    )

    box, whole = page.locator("#timeline").bounding_box(), span(page)
    page.mouse.move(box["x"] + 20, box["y"] + 40)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 40)
    page.mouse.up()
    assert clock(page) == pytest.approx(whole / 2, abs=0.02)
    assert all(picture(page, name) != before for name, before in at_rest.items())
    page.keyboard.press("ArrowRight")
    assert clock(page) == pytest.approx(whole / 2 + 0.02, abs=0.02)
    page.keyboard.press("+")
    assert span(page) == pytest.approx(whole / 2, abs=0.01)
    page.mouse.wheel(0, 2000)
    page.wait_for_timeout(200)
    assert span(page) == whole

    unturned = picture(page, "solid")
    page.drag_and_drop("#solid", "#front")
    assert picture(page, "solid") != unturned

    word = next(
        w
        for w in tonguetrace.read_labels(sample_clip().with_suffix(".TextGrid"))["words"]
        if w.label == "cool"
    )
    page.mouse.click(box["x"] + box["width"] * (word.start + 0.1) / whole, box["y"] + 163)
    for key in ("l", "s", "Space"):
        page.keyboard.press(key)
    page.wait_for_timeout(1500)
    assert word.start - 0.01 <= clock(page) <= word.end + 0.01 and page.inner_text("#play") == "Pause"
    assert page.evaluate("document.getElementById('media').playbackRate") == 0.5


def test_labels_and_names_stay_text_and_a_phone_needs_no_sideways_scrolling(tmp_path, run, page, speech):
    attack = "</script><script>console.error('ran')</script><!--"
    path = made.wav(tmp_path / "<img src=x onerror=console.error(1)>.wav", speech)
    write_textgrid(path.with_suffix(".TextGrid"), {attack: [Interval(0, 3, attack)]}, 3)
    run("view", path, "--text", made.TEXT, "-o", tmp_path / "a.html")
    page.set_viewport_size({"width": 360, "height": 700})
    assert opened(page, tmp_path / "a.html").inner_text("h1") == path.name
    assert page.evaluate("JSON.parse(data.textContent).tiers.map(tier => tier[0])") == [
        attack,
        "words",
        "phones",
    ]
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_saved_tracks_motion_files_overlays_and_video(tmp_path, run, page, lab, talking):
    sound, motion = lab.parent / "wav/A_01.wav", lab.parent / "pos/A_01.csv"
    run("invert", sound, "-o", tmp_path / "saved.npz")
    for arguments, legend, media in [
        ([tmp_path / "saved.npz"], "estimated from sound", "audio"),
        ([motion], "measured", None),
        ([motion, "--sound", sound, "--overlay", sound], "A_01.wav: estimated", "audio"),
        ([sound, "--overlay", motion], "A_01.csv: measured", "audio"),
        ([talking[0], "--tracker", "template"], "sound and face", "video"),
    ]:
        run("view", *arguments, "-o", tmp_path / "a.html")
        assert legend in opened(page, tmp_path / "a.html").inner_text("#legend")
        assert page.evaluate("JSON.parse(data.textContent).media?.type.split('/')[0]") == media
        assert page.is_visible("#media") == (media == "video")
        page.keyboard.press("Space")
        expect(page.locator("#clock")).not_to_contain_text("0.00 /")


def test_a_result_shows_itself_in_a_notebook(page, clean):
    page.set_content(clean._repr_html_())
    expect(page.frame_locator("iframe").locator("#clock")).to_contain_text("0.00 /")
    assert "<svg" in clean.select(["jaw_z"])._repr_html_()


@pytest.mark.parametrize(
    ("name", "options", "start"),
    [
        ("a.svg", "--time 1 2", b"<?xml"),
        ("a.pdf", "--labels IY K", b"%PDF"),
        ("a.png", "--tier words", b"\x89PNG"),
        ("b.png", "--tracks", b"\x89PNG"),
    ],
)
def test_still_figures(tmp_path, run, name, options, start):
    run("figure", sample_clip(), *options.split(), "-o", tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)
    assert "no interval is labelled" in run(
        "figure", sample_clip(), "--labels", "ZH", "-o", tmp_path / name, fails=True
    )


def test_the_animation_and_the_mesh(tmp_path, run, clean, speech):
    run("figure", sample_clip(), "-o", tmp_path / "a.mp4")
    images = [picture.whole(140).astype(int) for picture in read_pictures(tmp_path / "a.mp4")]
    assert len(images) == len(clean) and np.abs(images[20] - images[80]).max() > 50
    assert (
        np.corrcoef(read_sound(tmp_path / "a.mp4", sample_rate=16000).samples[: len(speech)], speech)[0, 1]
        > 0.98
    )
    run("figure", sample_clip(), "--time", 1, "-o", tmp_path / "a.obj")
    vertices = np.array(
        [line.split()[1:] for line in (tmp_path / "a.obj").read_text().splitlines() if line[0] == "v"], float
    )
    assert np.ptp(vertices[:, 1]) == pytest.approx(clean["tongue_width"][50], abs=0.01)
