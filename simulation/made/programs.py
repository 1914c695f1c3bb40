"""The command and a browser, as other processes."""

import shutil
import sys
from contextlib import closing


def command(*arguments):
    return [sys.executable, "-m", "tonguetrace", *map(str, arguments)]


def chromium_program():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


def chromium(playwright, *flags):
    quiet = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
    ]
    return closing(playwright.chromium.launch(executable_path=chromium_program(), args=[*quiet, *flags]))


def fake_devices(sound, picture=None, *, loop=True):
    """Chromium's flags for a microphone that plays a WAV file, and a camera that plays an MJPEG one."""
    return [
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={sound}{'' if loop else '%noloop'}",
        *([f"--use-file-for-fake-video-capture={picture}"] if picture else []),
    ]
