"""Playing and seeking in Firefox, whose decoder and clock differ from Chromium's."""

import shutil
import socket

import pytest

from tests.viewer.driving import KEEP_SOUND, READ_SOUND, place_in, samples_of

marionette_driver = pytest.importorskip("marionette_driver")

# The driver's own profile already has updates and telemetry off.
OFFLINE = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "toolkit.telemetry.enabled": False,
}


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs Firefox on the PATH")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    folder = tmp_path_factory.mktemp("firefox")
    firefox = marionette_driver.marionette.Marionette(
        bin=program, port=port, headless=True, prefs=OFFLINE, workspace=str(folder), gecko_log=str(folder)
    )
    try:
        firefox.start_session()
        yield firefox
    finally:
        firefox.cleanup()


@pytest.mark.parametrize("held", ["sample_page", "compressed_page"])
def test_it_seeks_and_plays_to_the_sample(request, firefox, speech, sample_labels, held):
    def script(code):
        return firefox.execute_script(code, sandbox=None)

    def text(name):
        return script(f"return document.getElementById('{name}').textContent")

    def wait_for(condition):
        marionette_driver.Wait(firefox, timeout=20, interval=0.02).until(lambda _: condition())

    def press(keys):
        firefox.find_element("tag name", "body").send_keys(keys)

    firefox.navigate(request.getfixturevalue(held).as_uri())
    wait_for(lambda: text("clock").startswith("0.00 /"))
    script(KEEP_SOUND)
    word = sample_labels["words"][1]
    press(".t. ")
    wait_for(lambda: text("clock").startswith(f"{word.end:.2f} /") and text("play") == "Play")
    heard = samples_of(script(f"return {READ_SOUND}"))
    start, likeness = place_in(speech, heard)
    assert (start, start + len(heard)) == (round(16000 * word.start), round(16000 * word.end))
    assert likeness > 0.9  # MP3 does not keep the waveform of a fricative

    script("audio.onplaying = () => { window.startedAt ??= audio.currentTime }")
    press(marionette_driver.keys.Keys.ESCAPE + " ")
    wait_for(lambda: float(text("clock").split()[0]) > word.end + 0.3)
    assert script("return window.startedAt") == pytest.approx(word.end, abs=0.1)
    assert text("message") == ""
