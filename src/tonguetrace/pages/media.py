"""A take's sound and picture, encoded for a page."""

import io
from dataclasses import replace
from pathlib import Path

import av
import numpy as np

from tonguetrace.io.sound import Sound, encode_sound
from tonguetrace.io.video import read_pictures, write_mp4

LEAD_IN = 8000  # samples, over four times any decoder's padding
_LONGEST_LOSSLESS = 120  # seconds, which take about 2 MB
_PEAK = 0.9  # of full scale, so that a quiet recording can be heard and seen
_QUIETEST_PEAK = 1e-4  # digital silence is not made loud
_MP3_BIT_RATE = 48000
_VIDEO_SIDE = 480  # pixels; the page shows it no larger
_VIDEO_QUALITY = 26


def encoded_sound(sound: Sound, *, with_lead_in: bool = False) -> bytes:
    """FLAC, or for a long take MP3.

    Each browser pads the start of an MP3 by another amount. A page that must be exact asks for a
    lead-in of silence with a click in its middle, finds its place by the click, and cuts that off.
    """
    centred = sound.samples - sound.samples.mean()
    samples = centred * np.float32(_PEAK / np.abs(centred).max(initial=_QUIETEST_PEAK))
    if with_lead_in:
        samples = np.pad(samples, (LEAD_IN, 0))
        samples[LEAD_IN // 2] = _PEAK
    is_lossless = sound.duration <= _LONGEST_LOSSLESS
    file = io.BytesIO()
    with av.open(file, "w", format="flac" if is_lossless else "mp3") as container:
        if is_lossless:
            stream = container.add_stream("flac", sound.sample_rate, layout="mono", format="s16")
        else:
            fastest = {"compression_level": "9"}
            stream = container.add_stream(
                "libmp3lame", sound.sample_rate, fastest, layout="mono", bit_rate=_MP3_BIT_RATE
            )
        encode_sound(container, stream, replace(sound, samples=samples))
    return file.getvalue()


def encoded_picture(video: Path) -> bytes:
    """A small, silent MP4 on the file's own clock."""
    file = io.BytesIO()
    images = ((picture.time, picture.whole(_VIDEO_SIDE)) for picture in read_pictures(video))
    write_mp4(file, images, quality=_VIDEO_QUALITY)
    return file.getvalue()
