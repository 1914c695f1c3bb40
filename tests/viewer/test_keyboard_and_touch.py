"""The page with no mouse: by the keyboard alone, and on a phone."""

import numpy as np
import pytest

from tests.viewer.driving import Viewer


def tab_to(viewer, selector):
    for _ in range(60):
        viewer.press("Tab")
        if viewer.page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
    pytest.fail(f"Tab never reaches {selector}")


def test_the_keys_step_select_zoom_and_play(page, sample_page, sample_labels):
    viewer, phones = Viewer(page, sample_page), sample_labels["phones"]
    viewer.press(".", ".", ".", ",")
    assert viewer.selection == [phones[1].start, phones[1].end]
    assert viewer.text("#spoken").startswith(f"she · {phones[1].label}, selected")
    viewer.press("Alt+ArrowUp", "Alt+ArrowRight", "z")
    start, end, _ = sample_labels["words"][1]
    assert viewer.selection == [start, end] and np.ptp(viewer.span) == pytest.approx(
        1.1 * (end - start), abs=0.002
    )
    viewer.press("Escape", "Home", "ArrowRight", *["Shift+ArrowRight"] * 3, "Shift+ArrowLeft")
    assert viewer.selection == [0.02, 0.06]
    viewer.press("Escape", "0", "+")
    assert np.ptp(viewer.span) == pytest.approx(2.04, abs=0.01)
    viewer.press("s", "Space")
    page.wait_for_function("() => Number(position.value) > 0.2")
    assert page.evaluate("[audio.playbackRate, audio.preservesPitch]") == [0.5, True]


def test_each_control_can_be_reached_and_worked_and_has_a_name(page, sample_page):
    viewer = Viewer(page, sample_page)
    tab_to(viewer, "#solid")
    page.wait_for_timeout(200)  # for the finer drawing of a still tongue
    unturned = viewer.picture("solid")
    viewer.press("ArrowLeft")
    page.wait_for_timeout(200)
    assert viewer.picture("solid") != unturned and viewer.time == 0

    tab_to(viewer, "#next-frame")
    viewer.press("Space", "Enter")
    assert viewer.time == 0.04 and not viewer.is_playing
    tab_to(viewer, "#names")
    unnamed = viewer.picture("side")
    viewer.press("Space")
    assert viewer.picture("side") != unnamed

    tab_to(viewer, "summary")
    viewer.press("Space")
    tab_to(viewer, "#channels input:not(:checked)")
    name = page.evaluate("document.activeElement.parentElement.textContent.trim()")
    viewer.press("Space", "ArrowRight")
    assert viewer.row(name).is_visible() and viewer.time == 0.06
    viewer.press("Enter")
    assert not viewer.row(name).count()

    tree = page.context.new_cdp_session(page).send("Accessibility.getFullAXTree")["nodes"]
    controls = [
        n for n in tree if n["role"]["value"] in ("button", "checkbox", "combobox", "slider", "image")
    ]
    assert len(controls) > 60 and all(any(map(str.isalpha, node["name"]["value"])) for node in controls)


def test_the_theme_follows_the_system_until_it_is_chosen(page, sample_page):
    page.emulate_media(color_scheme="dark")
    viewer = Viewer(page, sample_page)
    air = "side.getContext('2d').getImageData(side.width - 5, side.height / 2, 1, 1).data[0]"
    assert viewer.settled().evaluate(air) < 60
    viewer.press("d")
    assert viewer.settled().evaluate(air) > 230


class Fingers:
    def __init__(self, page):
        self._session = page.context.new_cdp_session(page)

    def slide(self, *paths):
        """Each finger goes from one point to another."""
        for step, share in enumerate(np.linspace(0, 1, 7)):
            places = [np.add(start, share * np.subtract(end, start)) for start, end in paths]
            points = [{"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(places)]
            self._send("touchMove" if step else "touchStart", points)
        self._send("touchEnd", [])

    def _send(self, kind, points):
        self._session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})


@pytest.fixture
def phone(browser):
    page = browser.new_page(viewport={"width": 360, "height": 700}, has_touch=True, is_mobile=True)
    yield page
    page.close()


def test_on_a_phone_fingers_select_pan_zoom_and_scroll(phone, sample_page, sample_labels, cool):
    viewer, fingers = Viewer(phone, sample_page), Fingers(phone)
    assert phone.evaluate("document.documentElement.scrollWidth") <= 360
    phone.tap("#next-frame")
    assert viewer.time == 0.02
    phone.touchscreen.tap(*viewer.point("words", cool.start + 0.1))
    phone.tap("#next-label")
    following = sample_labels["words"][sample_labels["words"].index(cool) + 1]
    place = (viewer.time, viewer.selection)
    assert place[1] == [following.start, following.end]

    length = np.ptp(viewer.span)
    fingers.slide((viewer.point("spectrogram", 2.0), viewer.point("spectrogram", 1.0)))
    assert viewer.span == pytest.approx([1.0, 1.0 + length], abs=0.02)
    left, inner_left, inner_right, right = (viewer.point("spectrogram", t) for t in (1.4, 1.8, 2.6, 3.0))
    fingers.slide((inner_left, left), (inner_right, right))
    assert np.ptp(viewer.span) == pytest.approx(length / 2, abs=0.03)
    span, scrolled, (x, y) = viewer.span, phone.evaluate("scrollY"), inner_left
    fingers.slide(((x, y), (x + 5, y - 150)))
    assert viewer.settled().evaluate("scrollY") > scrolled + 50 and viewer.span == span
    assert (viewer.time, viewer.selection) == place
