"""What `view` takes, refuses and puts into its page."""

import base64
import shutil
import zlib

import numpy as np
import pytest
from scipy.io import wavfile

import tonguetrace
from simulation import made
from tests.viewer.driving import Viewer, page_data
from tonguetrace import sample_clip
from tonguetrace.io.labels import Interval, write_textgrid
from tonguetrace.io.sound import Sound, read_sound
from tonguetrace.pages.media import encoded_sound
from tonguetrace.pages.packing import packed
from tonguetrace.tracks import Tracks, coordinates


def test_it_replaces_only_its_own_unchanged_page(tmp_path, run, clean):
    clean.save(tracks := tmp_path / "take.csv")
    page = tmp_path / "a.html"
    for _ in range(2):
        run("view", tracks, "-o", page)
    page.write_text("my notes")
    assert "--force" in run("view", tracks, "-o", page, fails=True) and page.read_text() == "my notes"
    run("view", tracks, "-o", page, "--force")
    assert page_data(page)["title"] == "take.csv"
    assert ".html" in run("view", tracks, "-o", tmp_path / "a.wav", fails=True)
    with pytest.raises(TypeError):
        tonguetrace.view(tracks, page, overlai=tracks)


def test_three_hours_are_refused_before_any_is_inverted(tmp_path, run, monkeypatch):
    wavfile.write(path := tmp_path / "long.wav", 8000, np.zeros(3 * 3600 * 8000, np.uint8))
    monkeypatch.setattr("tonguetrace.corpus.take.invert", lambda *_, **__: pytest.fail("it was inverted"))
    for arguments in ([path], [sample_clip(), "--overlay", path]):
        assert "long.wav: is longer than" in run("view", *arguments, "-o", tmp_path / "a.html", fails=True)


def test_an_estimate_is_called_one_whatever_its_columns_or_provenance(tmp_path, clean):
    clean.select(name for name in clean if name != "speech").noting(use="face").save(tmp_path / "take.csv")
    (take,) = page_data(tonguetrace.view(tmp_path / "take.csv", tmp_path / "a.html"))["takes"]
    assert take["kind"] == "estimated from sound, not measured"


@pytest.mark.parametrize(("name", "container"), [("speech.mka", "matroska"), ("speech", "ogg")])
def test_sound_under_any_name_is_a_recording(tmp_path, run, speech, name, container):
    path = made.encoded(tmp_path / name, speech[:16000], "flac", 16000, container)
    run("view", path, "-o", tmp_path / "a.html")
    (take,) = page_data(tmp_path / "a.html")["takes"]
    assert take["origin"] == "estimated" and take["sound"]


def test_aligned_text_stands_beside_the_user_s_own_tiers(tmp_path, run, sample_labels):
    run("view", sample_clip(), "--text", made.TEXT, "-o", tmp_path / "a.html")
    tiers = {tier["name"]: tier["intervals"] for tier in page_data(tmp_path / "a.html")["takes"][0]["tiers"]}
    assert list(tiers) == ["words", "phones", "aligned words", "aligned phones"]
    own = [(interval["start"], interval["label"]) for interval in tiers["phones"]]
    assert own == [(pytest.approx(start), label) for start, _, label in sample_labels["phones"]]
    assert [word["label"] for word in tiers["aligned words"]] == made.TEXT.lower().strip(".").split()


def test_encoded_sound_starts_with_the_recording(tmp_path, speech):
    (path := tmp_path / "a.flac").write_bytes(encoded_sound(Sound(speech, 16000)))
    assert np.corrcoef(read_sound(path).samples, speech)[0, 1] > 0.9999


def test_packed_numbers_come_back_to_their_last_decimal():
    rng = np.random.default_rng(0)
    for size in (1e-2, 1e2, 1e6):
        values = (size * rng.uniform(-1, 1, (50, 3))).round(3)
        values[rng.random(values.shape) < 0.2] = np.nan
        table = packed(values, 1000)
        planes = np.frombuffer(zlib.decompress(base64.b64decode(table["bytes"])), np.uint8).reshape(4, -1)
        zigzag = 256 ** np.arange(4) @ planes
        wholes = np.where(zigzag % 2, -(zigzag + 1) // 2, zigzag // 2).cumsum().astype(np.int32)
        back = np.where(wholes == table["missing"], np.nan, wholes / table["scale"])
        np.testing.assert_array_equal(back.reshape(3, 50).T, values)


def test_labels_and_names_stay_text(tmp_path, run, page, speech):
    markup = "</script><script>console.error('ran')</script><!--"
    path = made.wav(tmp_path / "<img src=x onerror=console.error(1)>.wav", speech[:16000])
    write_textgrid(path.with_suffix(".TextGrid"), {markup: [Interval(0, 1, markup)]}, 1)
    run("view", path, "-o", tmp_path / "a.html")
    viewer = Viewer(page, tmp_path / "a.html")
    assert viewer.text("h1") == path.name and viewer.readouts(markup) == [markup]


def test_motion_with_no_sound_plays_and_offers_derived_channels(tmp_path, run, page, lab):
    path = shutil.copy(lab.parent / "pos/A_01.csv", tmp_path)
    run("view", path, "-o", tmp_path / "a.html")
    viewer = Viewer(page, tmp_path / "a.html")
    assert viewer.text("#legend").startswith("measured")
    page.get_by_text("Choose tracks").click()
    page.get_by_label("tongue_tip_vz", exact=True).check()
    motion = tonguetrace.load_tracks(path)
    velocity = np.gradient(motion["tongue_tip_z"], motion.time)
    fastest = int(velocity.argmax())
    viewer.click("tongue_tip_vz", motion.time[fastest])
    value, unit = viewer.readouts("tongue_tip_vz")[0].split()
    assert float(value) == pytest.approx(velocity[fastest], rel=0.1) and unit == "mm/s"
    lips = np.hypot(*(motion[f"upper_lip_{axis}"] - motion[f"lower_lip_{axis}"] for axis in "xz"))
    assert float(viewer.readouts("lip_aperture")[0].split()[0]) == pytest.approx(lips[fastest], abs=0.001)
    page.click("#play")
    page.wait_for_function("start => Number(position.value) > start + 0.1", arg=motion.time[fastest])


def test_an_ultrasound_contour_is_drawn_in_place_of_the_head(tmp_path, run, page):
    time, across = np.arange(100) / 100, np.linspace(30, -30, 7)
    heights = (10 + 20 * time[:, None]) * np.cos(across / 25)
    heights[50:, 0] = np.nan
    points = np.stack([np.broadcast_to(across, heights.shape), heights], axis=2).reshape(100, -1)
    contour = Tracks.from_array(time, points, coordinates(f"contour_{n:02}" for n in range(1, 8)), "mm")
    path = made.table(tmp_path / "contour.csv", contour)
    run("view", path, "--overlay", path, "-o", tmp_path / "a.html")
    viewer = Viewer(page, tmp_path / "a.html")
    low = viewer.picture("side")
    viewer.click("contour_04_z", 0.75)
    assert viewer.readouts("contour_04_z") == ["A 25.000 mm", "B 25.000 mm"]
    assert viewer.picture("side") != low and not page.is_visible("#solid")
    assert "same 7 points" in run(
        "view", path, "--overlay", sample_clip(), "-o", tmp_path / "a.html", fails=True
    )


def test_a_picture_is_shifted_by_the_lag_that_was_corrected(tmp_path, page, clean, talking):
    tracks = clean.with_origin(estimated_from="both", face_source=str(talking[0]), face_lag=0.24)
    viewer = Viewer(page, tonguetrace.view(tracks, tmp_path / "a.html"))
    assert "sound and face" in viewer.text("#legend") and page.is_visible("#video")
    viewer.click("time", 1.0)
    assert viewer.settled().evaluate("video.currentTime") == pytest.approx(1.24, abs=0.01)


def test_a_result_shows_itself_in_a_notebook(page, clean):
    page.set_content(clean._repr_html_())
    page.frame_locator("iframe").get_by_text("0.00 / 4.08 s").wait_for()
    assert "<svg" in clean.select(["jaw_z"])._repr_html_()
