"""The viewer's page as a user works it."""

import base64
import csv
import io
import json
import re

import numpy as np
from scipy import signal
from scipy.io import wavfile

SCALE_WIDTH = 38  # pixels left of each plot
# Keeps the last sound that the page handed to its player.
KEEP_SOUND = """{
    const create = URL.createObjectURL;
    URL.createObjectURL = (blob) => {
        if (blob.type === "audio/wav") window.lastSound = blob;
        return create(blob);
    };
}"""
READ_SOUND = """new Promise((done) => {
    const reader = new FileReader();
    reader.onload = () => done(reader.result.split(",")[1]);
    reader.readAsDataURL(window.lastSound);
})"""


def page_data(path):
    """What a saved page hands to its scripts."""
    return json.loads(re.search('id="data">(.*?)</script>', path.read_text("utf-8"))[1])


def samples_of(wav_in_base64):
    return wavfile.read(io.BytesIO(base64.b64decode(wav_in_base64)))[1].astype(float)


def place_in(whole, part):
    """The sample of `whole` at which `part` starts, and their correlation there."""
    start = int(signal.correlate(whole, part, "valid").argmax())
    return start, np.corrcoef(whole[start : start + len(part)], part)[0, 1]


class Viewer:
    def __init__(self, page, path):
        self.page = page
        page.add_init_script(KEEP_SOUND)
        page.goto(path.as_uri())
        page.wait_for_selector("#timeline[data-span]")

    def settled(self):
        self.page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        return self.page

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def row(self, name):
        return self.settled().get_by_role("group", name=name, exact=True).first

    def readouts(self, name):
        return self.row(name).locator(".readout").all_text_contents()

    def text(self, selector):
        return self.settled().text_content(selector)

    def picture(self, canvas):
        return self.settled().evaluate(f"document.getElementById('{canvas}').toDataURL()")

    @property
    def time(self):
        return float(self.readouts("time")[0].split()[0])

    @property
    def span(self):
        return [float(edge) for edge in self.settled().get_attribute("#timeline", "data-span").split(",")]

    @property
    def selection(self):
        return [float(number) for number in re.findall(r"\d+\.\d+", self.text("#selected"))]

    @property
    def is_playing(self):
        return self.text("#play") == "Pause"

    def point(self, name, time):
        """Where on the screen a row shows a time."""
        canvas, (start, end) = self.row(name).locator("canvas"), self.span
        canvas.evaluate("canvas => canvas.scrollIntoView({block: 'nearest'})")
        box = canvas.bounding_box()
        across = (time - start) / (end - start) * (box["width"] - SCALE_WIDTH)
        return box["x"] + SCALE_WIDTH + across, box["y"] + box["height"] / 2

    def click(self, name, time):
        self.page.mouse.click(*self.point(name, time))

    def drag(self, name, start, end):
        here, there = self.point(name, start), self.point(name, end)
        self.page.mouse.move(*here)
        self.page.mouse.down()
        self.page.mouse.move(*there, steps=3)
        self.page.mouse.up()

    def heard(self):
        """The samples that were last played."""
        self.page.wait_for_selector("#audio[src]", state="attached")
        return samples_of(self.page.evaluate(READ_SOUND))

    def wait_for_the_end(self):
        self.page.wait_for_selector("#play:text-is('Play')")

    def saved(self, key):
        with self.page.expect_download() as download:
            self.press(key)
        return download.value.path()


def rows_of(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
