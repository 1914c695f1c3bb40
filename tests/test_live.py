"""The live server and its page. The microphone plays what a test gives it, and the camera shows a colour."""

import asyncio
import base64
import http.client
import json
import shutil
import signal
import socket
import struct
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.parse import urlsplit

import aiohttp
import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

import tonguetrace
from simulation import made
from tonguetrace import sample_clip
from tonguetrace.inversion.stream import Stream
from tonguetrace.io.sound import read_sound
from tonguetrace.io.video import read_pictures
from tonguetrace.live.camera import Camera
from tonguetrace.live.session import Session

expect.set_options(timeout=60_000)

DEVICES = """
window.opened = [];
if (navigator.mediaDevices) navigator.mediaDevices.getUserMedia = async ({ video }) => {
  await new Promise((resolve) => setTimeout(resolve, 50));
  if (video) {
    const canvas = Object.assign(document.createElement("canvas"), { width: 32, height: 24 });
    setInterval(() => canvas.getContext("2d").fillRect(0, 0, 32, 24), 100);
    return opened[opened.push(canvas.captureStream()) - 1];
  }
  const room = new AudioContext({ sampleRate: 16000 });
  const microphone = room.createMediaStreamDestination();
  window.speak = (text) => new Promise((resolve) => {
    const samples = new Float32Array(Uint8Array.from(atob(text), (c) => c.charCodeAt(0)).buffer);
    const buffer = room.createBuffer(1, samples.length, 16000);
    buffer.copyToChannel(samples, 0);
    const voice = Object.assign(new AudioBufferSourceNode(room, { buffer }), { onended: () => resolve() });
    voice.connect(microphone);
    voice.start();
  });
  return opened[opened.push(microphone.stream) - 1];
};
// Software drawing would take most of the test's time.
window.requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), 400);
window.cancelAnimationFrame = clearTimeout;
"""
DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([Uint8Array.from(atob(text), (c) => c.charCodeAt(0))], name));
  return document.dispatchEvent(new DragEvent("drop", { dataTransfer, cancelable: true }));
}"""


@contextmanager
def serving(*options):
    command = made.command("live", "--port", 0, "--no-browser", *options)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[1], server
        finally:
            server.kill()


@pytest.fixture(scope="module")
def address():
    with serving() as (address, _):
        yield address


def run_apart(coroutine):
    """Playwright keeps an event loop running in this thread."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()


def visit(page, address):
    page.add_init_script(DEVICES)
    page.goto(address)


def speak(page, samples):
    page.evaluate("text => speak(text)", base64.b64encode(samples.astype("<f4").tobytes()).decode())


def attempt(page, samples):
    page.click("#record")
    expect(page.locator("#recording")).to_be_visible()
    speak(page, samples)


def saved(page, button):
    with page.expect_download() as download:
        page.click(button)
    return download.value


def saved_tracks(page):
    return np.genfromtxt(saved(page, "#save").path(), delimiter=",", names=True)


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        ("/", {}, 200),
        ("/stream?rate=16000", {"Origin": "http://other.invalid"}, 403),
        ("/stream?rate=16000", {"Origin": "null"}, 403),
        ("/stream?rate=16000", {"Origin": "http://127.0.0.1:1"}, 403),
        ("/", {"Host": "other.invalid"}, 403),
        ("/", {"Host": "a:b"}, 403),
        ("/stream?rate=" + "9" * 5000, {}, 400),
        ("/stream?rate=9999999", {}, 400),
    ],
    ids=lambda value: str(value)[:24],
)
def test_other_origins_and_malformed_requests_are_refused(address, path, headers, status):
    connection = http.client.HTTPConnection(urlsplit(address).netloc)
    connection.request("GET", path, headers=headers)
    assert urlsplit(address).hostname == "127.0.0.1" and connection.getresponse().status == status


def test_impossible_samples_are_refused_and_the_stream_goes_on(address, speech):
    huge, header = np.full(8000, 3e38, "<f4").tobytes(), struct.pack("<ff", 0, 0)

    async def exchange():
        async with aiohttp.ClientSession() as client:
            form = aiohttp.FormData({"rate": "16000", "text": "cat"})
            form.add_field("samples", huge, filename="samples")
            status = (await client.post(f"{address}assess", data=form)).status
            async with client.ws_connect(f"{address}stream?rate=16000") as connection:
                for body in (huge, speech[:16000].tobytes()):
                    await connection.send_bytes(header + body)
                await connection.send_str("finish")
                return status, [json.loads(message.data) async for message in connection]

    status, (refusal, *answers) = run_apart(exchange())
    rows = np.array([row for answer in answers for row in answer["frames"]["rows"]], float)
    assert status == 400 and "larger than" in refusal["error"]
    assert len(rows) == 50 and np.isfinite(rows).all()


def test_a_port_in_use_gets_one_line(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in run("live", "--port", taken.getsockname()[1], "--no-browser", fails=True)


def test_a_refused_microphone_and_dropped_files(address, page, tmp_path):
    page.add_init_script(
        "if (navigator.mediaDevices) navigator.mediaDevices.getUserMedia = () =>"
        "Promise.reject(new DOMException('', 'NotAllowedError'))"
    )
    page.goto(address)
    page.click("#start")
    expect(page.locator("#message")).to_contain_text("microphone was refused")
    (tmp_path / "notes.wav").write_text("not sound")
    for _ in range(2):  # the same file again
        page.evaluate("message.textContent = ''")
        page.set_input_files("#file", tmp_path / "notes.wav")
        expect(page.locator("#message")).to_contain_text("notes.wav: is not sound")
    page.set_input_files("#file", sample_clip())
    expect(page.frame_locator("#viewer").locator("h1")).to_have_text("sample.flac")
    assert saved(page, "#save").suggested_filename == "sample.csv"

    cut_off = base64.b64encode(sample_clip().read_bytes()[:30000]).decode()
    page.wait_for_function("() => Boolean(viewer.contentDocument.ondrop)")
    assert not page.frames[1].evaluate(DROP, ["half.flac", cut_off])  # so the browser does not open it
    expect(page.frame_locator("#viewer").locator("h1")).to_have_text("half.flac")
    expect(page.locator("#message")).to_contain_text("half.flac: ")
    page.evaluate(
        "DataTransferItem.prototype.webkitGetAsEntry = () => ({ isDirectory: true, name: 'takes' }); 0"
    )
    page.evaluate(DROP, ["takes", ""])
    expect(page.locator("#message")).to_have_text("takes is a folder. Drop one recording.")


def test_practising_twice_compares_and_keeps_progress(address, page, speech):
    words = tonguetrace.read_labels(sample_clip().with_suffix(".TextGrid"))["words"]
    tea = np.pad(speech[slice(*(int(16000 * time) for time in words[6][:2]))], 2500)
    visit(page, address)
    page.fill("#text", "猫 $5")
    page.click("#record")
    expect(page.locator("#reading")).to_contain_text("no pronunciation is known for: 猫")
    assert page.evaluate("opened.length") == 0

    page.select_option("#drill", "tea, key")
    attempt(page, np.r_[tea, tea])
    expect(page.locator("#feedback")).to_contain_text("/k/ in “key” sounded like /t/")  # it stopped by itself
    attempt(page, tea)
    expect(page.locator("#feedback")).to_contain_text("sounded like")
    page.click("#start")  # Stop ends the attempt, and does not lose it
    expect(page.locator("#feedback")).to_contain_text("“key” was left out")
    expect(page.locator("#change")).to_contain_text("The score was")
    assert "sounded like" in page.text_content("#before")

    page.reload()
    page.click("#progress summary")
    expect(page.locator("#progress tbody tr").first).to_have_text("/k/en-us0 of 10 of 11")
    assert "en-us,k,1,0" in saved(page, "#export").path().read_text("utf-8-sig")
    page.once("dialog", lambda dialog: dialog.accept())
    page.click("#erase")
    assert page.locator("#progress tbody tr").count() == page.evaluate("localStorage.length") == 0


def test_an_attempt_of_noise_gets_no_score_and_a_double_click_is_one(address, page):
    visit(page, address)
    page.select_option("#drill", "sheep, ship")
    page.dblclick("#record", delay=100)
    expect(page.locator("#recording")).to_be_visible()
    speak(page, np.random.default_rng(0).normal(0, 0.1, 12000))
    page.click("#start")
    expect(page.locator("#refusal")).to_contain_text("Your attempt: ")
    assert page.inner_text("#feedback") == "" and page.is_visible("#refusal audio")


@pytest.mark.skipif(sys.platform == "win32", reason="a process cannot be frozen there")
def test_nothing_spoken_is_lost_by_stopping_opening_a_file_or_losing_the_server(browser, speech, tmp_path):
    with serving() as (address, server), browser.new_page() as page:
        visit(page, address)
        for part in (speech[3000:19000], speech[19000:35000]):
            page.click("#start")
            expect(page.locator("#status")).to_have_text("Listening")
            speak(page, part)
            page.click("#start")
            expect(page.locator("#status")).to_have_text("Not listening")
        page.set_input_files("#file", made.wav(tmp_path / "a.wav", speech[:8000]))
        expect(page.locator("#opened")).to_be_visible()
        page.click("#start")
        server.send_signal(signal.SIGSTOP)
        expect(page.locator("#status")).to_have_text("tonguetrace is not answering")
        server.kill()
        expect(page.locator("#message")).to_contain_text("connection to tonguetrace was lost")
        tracks = saved_tracks(page)
    np.testing.assert_allclose(np.diff(tracks["time"]), 0.02, atol=0.021)
    assert (tracks["speech"] > 0.5).sum() > 80 and np.ptp(tracks["tongue_body_z"]) > 8


def test_the_camera_is_off_when_it_seems_off_and_its_caption_is_true(address, page):
    def live_cameras():
        return page.evaluate(
            "opened.flatMap(s => s.getVideoTracks()).filter(t => t.readyState === 'live').length"
        )

    visit(page, address)
    page.dblclick("#camera")
    expect(page.locator("#face")).to_contain_text("not in use until the microphone is on")
    assert live_cameras() == 1
    page.click("#camera")
    assert live_cameras() == 0
    for end, message in (
        (lambda: page.evaluate(DROP, ["a.wav", "AAAA"]), "a.wav"),
        (lambda: page.evaluate("opened.at(-1).getTracks()[0].onended()"), "permission withdrawn"),
    ):
        page.click("#camera")
        expect(page.locator("#video-figure")).to_be_visible()
        end()
        expect(page.locator("#message")).to_contain_text(message)
        assert live_cameras() == 0 and page.is_hidden("#video-figure")


@pytest.mark.parametrize(("lateness", "state"), [(0.05, "followed"), (0.24, "late")])
def test_pictures_that_come_too_late_are_not_said_to_be_followed(monkeypatch, lateness, state):
    class Page:
        def __init__(self):
            self.answers = []

        async def __aiter__(self):
            for kind, time, body in ((0, 0, bytes(4 * 16000)), (1, 1 - lateness, b"picture")):
                yield aiohttp.WSMessage(aiohttp.WSMsgType.BINARY, struct.pack("<ff", kind, time) + body, None)
            while len(self.answers) < 2:
                await asyncio.sleep(0.01)

        async def send_json(self, answer):
            self.answers.append(answer)

    def measure(self, jpeg, time):
        return tonguetrace.Tracks(np.array([time]), {"mouth_height": np.ones(1)})

    monkeypatch.setattr(Camera, "measure", measure)
    page, stream = Page(), Stream()
    run_apart(Session(page, stream, stream.tract).run())
    assert page.answers[1] == {"face": state}


def test_a_teacher_and_a_learner_who_are_two_real_people(data, page, tmp_path):
    shutil.copy(data / "timit/dr1-mcpm0/sa1.flac", tmp_path)
    (tmp_path / "sa1.txt").write_text(text := "She had your dark suit in greasy wash water all year.")
    with serving("--lesson", tmp_path) as (address, _):
        visit(page, address)
        page.select_option("#drill", text)
        page.click("#hear-teacher")
        page.wait_for_function("() => teacher.duration > 2")
        attempt(page, read_sound(data / "timit/dr3-madc0/sa1.flac", sample_rate=16000).samples)
        expect(page.locator("#feedback .sentence")).to_contain_text("greasy")
        assert (
            int(page.inner_text(".score").split()[1]) >= 85 and page.locator("#feedback audio").count() == 2
        )
        page.goto("about:blank")


def test_a_speakers_model_is_seen_live_in_their_own_frame(lab, tmp_path):
    model = tonguetrace.train(tonguetrace.open_corpus(lab).only(["A"], ["1-3"]), method="quick", use="sound")
    model.save(tmp_path / "a.model")
    with serving("--model", tmp_path / "a.model") as (address, _):
        connection = http.client.HTTPConnection(urlsplit(address).netloc)
        connection.request("GET", "/")
        page = connection.getresponse().read().decode()
    data = json.loads(page.partition('id="data">')[2].partition("</script>")[0])
    assert set(model.card.outputs.channels) <= set(data["columns"])
    assert data["scene"]["side"] != data["feedbackScene"]["side"]


def test_the_cameras_pictures_give_lip_measures(data, face_model):
    camera = Camera()
    pictures = list(read_pictures(data / "grid/s1/bbaf2n.mp4"))[20:45]
    heights = [
        camera.measure(cv2.imencode(".jpg", p.whole()[..., ::-1])[1].tobytes(), p.time)["mouth_height"][0]
        for p in pictures
    ]
    assert min(heights) < 1 < 7 < max(heights)
