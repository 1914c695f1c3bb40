"""The live server and its page, with a fake microphone and camera fed from files."""

import http.client
import socket
from urllib.parse import urlsplit

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.io import wavfile

from simulation import made
from tonguetrace import sample_clip
from tonguetrace.io.video import read_pictures

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def address():
    with made.live_server() as (address, _):
        yield address


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Origin": "http://other.invalid"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Host": "other.invalid"}, 403),
    ],
)
def test_other_origins_are_refused(address, headers, status):
    connection = http.client.HTTPConnection(urlsplit(address).netloc)
    connection.request("GET", "/" if status == 200 else "/stream?rate=16000", headers=headers)
    assert urlsplit(address).hostname == "127.0.0.1" and connection.getresponse().status == status


def test_a_port_in_use_gets_one_line(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in run("live", "--port", taken.getsockname()[1], "--no-browser", fails=True)


def test_a_refused_microphone_and_a_dropped_file(address, page, tmp_path):
    page.add_init_script(
        "if (navigator.mediaDevices) navigator.mediaDevices.getUserMedia = () =>"
        "Promise.reject(new DOMException('', 'NotAllowedError'))"
    )
    page.goto(address)
    page.click("#start")
    expect(page.locator("#message")).to_contain_text("microphone was refused")
    (tmp_path / "notes.wav").write_text("not sound")
    page.set_input_files("#file", tmp_path / "notes.wav")
    expect(page.locator("#message")).to_contain_text("notes.wav: is not sound")
    page.set_input_files("#file", sample_clip())
    expect(page.frame_locator("#viewer").locator("h1")).to_have_text("sample.flac")
    with page.expect_download() as download:
        page.click("#save")
    assert download.value.suggested_filename == "sample.csv"


def test_speaking_practising_saving_and_losing_the_server(tmp_path, speech, playwright_instance):
    wavfile.write(tmp_path / "voice.wav", 16000, (speech * 30000).astype(np.int16))
    with (
        made.chromium(playwright_instance, *made.fake_devices(tmp_path / "voice.wav", loop=False)) as browser,
        made.live_server() as (address, server),
    ):
        page = browser.new_page()
        page.goto(address)
        page.fill("#text", made.TEXT.replace("tea", "key"))
        page.click("#record")
        expect(page.locator("#status")).to_have_text("Hearing speech")
        first = page.evaluate("side.toDataURL()")
        page.wait_for_timeout(4500)
        assert page.evaluate("side.toDataURL()") != first
        page.click("#record")
        expect(page.locator("#feedback")).to_contain_text("/k/ in “key” sounded like /t/")
        with page.expect_download() as download:
            page.click("#save")
        saved = np.genfromtxt(download.value.path(), delimiter=",", names=True)
        assert len(saved) > 150 and np.ptp(saved["tongue_body_z"]) > 8
        page.click("#camera")
        expect(page.locator("#message")).to_contain_text("camera cannot be used")
        server.kill()
        expect(page.locator("#message")).to_contain_text("connection to tonguetrace was lost")


def test_the_cameras_pictures_give_lip_measures(data, face_model):
    from tonguetrace.live.camera import Camera

    camera = Camera()
    pictures = list(read_pictures(data / "grid/s1/bbaf2n.mp4"))[20:45]
    heights = [
        camera.measure(cv2.imencode(".jpg", p.whole()[..., ::-1])[1].tobytes(), p.time)["mouth_height"][0]
        for p in pictures
    ]
    assert min(heights) < 1 < 7 < max(heights)
