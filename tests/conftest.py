import os
from pathlib import Path

import pytest

import tonguetrace
from simulation import made
from tonguetrace.cli import main
from tonguetrace.face import mesh_model
from tonguetrace.io.sound import read_sound

SHARED = Path(os.environ.get("TONGUETRACE_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(autouse=True)
def no_download(monkeypatch, tmp_path_factory):
    """No test may reach for the real face model: its address is a closed port on this machine."""
    monkeypatch.delenv("TONGUETRACE_FACE_MODEL", raising=False)
    monkeypatch.setenv("TONGUETRACE_FACE_MODEL_URL", "http://127.0.0.1:1/face_landmarker.task")
    monkeypatch.setenv("TONGUETRACE_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    mesh_model._failures.clear()


@pytest.fixture(scope="session")
def data():
    if not SHARED.is_dir():
        pytest.skip("needs the real recordings in ../shared/data")
    return SHARED


@pytest.fixture
def face_model(data, monkeypatch):
    monkeypatch.setenv("TONGUETRACE_FACE_MODEL", str(data / "models/face_landmarker.task"))


@pytest.fixture(scope="session")
def speech():
    return read_sound(tonguetrace.sample_clip(), sample_rate=16000).samples


@pytest.fixture(scope="session")
def clean(speech):
    return tonguetrace.invert(speech, sample_rate=16000)


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    """The description of a corpus that is synthesised from known tracks: see `made.corpus`."""
    return made.corpus(tmp_path_factory.mktemp("lab"))


@pytest.fixture(scope="session")
def talking(tmp_path_factory, speech, clean):
    """A drawn face whose mouth follows the sample clip, and its true mouth height."""
    path = tmp_path_factory.mktemp("talking") / "talking.mp4"
    height = 1.3 * clean["lip_aperture"][::2]
    made.video(path, [made.face(h) for h in height], speech)
    return path, height


@pytest.fixture
def run(capsys, caplog):
    """Run the command. Returns what it printed; with `fails`, the one line of its complaint."""

    def run(*arguments, fails=False):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        assert bool(status) == fails, err
        if fails:
            assert len(err.splitlines()) == 1, err
        return err if fails else out

    return run


@pytest.fixture(scope="session")
def playwright_instance():
    from playwright.sync_api import sync_playwright

    if not made.chromium_program():
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="session")
def browser(playwright_instance):
    with made.chromium(playwright_instance) as browser:
        yield browser


@pytest.fixture
def page(browser):
    """A page on which any console error, or request to anywhere else, fails the test."""
    page, problems = browser.new_page(viewport={"width": 1100, "height": 900}), []
    page.set_default_timeout(30_000)
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(str(error)))
    local = ("file:", "blob:", "data:", "http://127.0.0.1")
    page.on("request", lambda request: request.url.startswith(local) or problems.append(request.url))
    yield page
    page.close()
    assert not problems
