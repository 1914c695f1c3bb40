"""A stretch of a take as a film for a slide: MP4 at 1080p with its sound, or GIF."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np
from matplotlib.colors import to_hex

from tonguetrace.acoustics.tempo import stretched
from tonguetrace.figures.painting import INKS
from tonguetrace.figures.slide import Slide
from tonguetrace.io.labels import Interval, labels_at
from tonguetrace.io.paths import PathLike
from tonguetrace.io.sound import Sound, SoundSource
from tonguetrace.io.video import write_mp4
from tonguetrace.io.writing import replacing
from tonguetrace.tracks import Progress, frame_times
from tonguetrace.tract.shapes import Scene

FORMATS = {".mp4": (1080, 50), ".gif": (540, 25)}  # lines, and frames a second
_POSES_AT_ONCE = 500
_QUALITY = 24  # keeps the error of a frame some 48 dB under white, which no eye sees
_GIF_COLOURS = 255  # the last entry is left for the pixels that do not change


@dataclass(frozen=True)
class Film:
    """`poses` gives the scene's rows for times on the take's clock. `tiers` are shown from the top down."""

    scene: Scene
    poses: Callable[[np.ndarray], np.ndarray]
    start: float
    end: float
    slow: float
    caption: str
    tiers: Sequence[list[Interval]] = ()
    sound: SoundSource | None = None
    names: bool = False


def write_film(film: Film, path: PathLike, progress: Progress | None = None) -> None:
    suffix = Path(path).suffix.lower()
    lines, rate = FORMATS[suffix]
    clock = frame_times((film.end - film.start) * film.slow, rate)
    images = _images(film, film.start + clock / film.slow, lines, progress)
    with replacing(path) as partial, open(partial, "wb") as file:
        if suffix == ".gif":
            _write_gif(file, images, rate)
        else:
            write_mp4(file, zip(clock, images, strict=True), _sound(film), quality=_QUALITY, fast=True)


def _images(film: Film, times: np.ndarray, lines: int, progress: Progress | None) -> Iterator[np.ndarray]:
    some_poses = film.poses(times[:: 1 + len(times) // _POSES_AT_ONCE])
    caption = film.caption + (f", {film.slow:g} times slower" if film.slow != 1 else "")
    slide = Slide(film.scene, some_poses, lines, caption, len(film.tiers), names=film.names)
    for first in range(0, len(times), _POSES_AT_ONCE):
        piece = times[first : first + _POSES_AT_ONCE]
        labels = [labels_at(tier, piece) for tier in film.tiers]
        for index, (time, pose) in enumerate(zip(piece, film.poses(piece), strict=True)):
            yield slide.image(time, pose, (tier[index] for tier in labels))
            if progress:
                progress((first + index + 1) / len(times))


def _write_gif(file: BinaryIO, images: Iterator[np.ndarray], rate: int) -> None:
    """All frames share the first one's palette, so nothing flickers."""
    first = next(images)
    palette = _Palette(first)
    with av.open(file, "w", format="gif") as container:
        stream = container.add_stream("gif", rate, pix_fmt="pal8", height=len(first), width=first.shape[1])
        for number, image in enumerate(chain([first], images)):
            frame = palette.frame(image)
            frame.pts, frame.time_base = number, Fraction(1, rate)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


class _Palette:
    """The inks, and an image's commonest colours. Pillow's look-up would merge the drawing's pale tints."""

    def __init__(self, image: np.ndarray) -> None:
        codes, counts = np.unique(self._codes(image), return_counts=True)
        inks = [int(to_hex(ink)[1:], 16) for ink in INKS.values()]
        commonest = codes[counts.argsort()[::-1]].tolist()
        self._colours = self._rgb(np.array(list(dict.fromkeys(inks + commonest))[:_GIF_COLOURS]))
        self._nearest = np.full(1 << 24, -1, np.int16)

    def frame(self, image: np.ndarray) -> av.VideoFrame:
        codes = self._codes(image)
        new = np.unique(codes[self._nearest[codes] < 0])
        self._nearest[new] = np.abs(self._rgb(new)[:, None] - self._colours).sum(axis=2).argmin(axis=1)
        argb = np.full((256, 4), 255, np.uint8)
        argb[: len(self._colours), 1:] = self._colours
        return av.VideoFrame.from_ndarray((self._nearest[codes].astype(np.uint8), argb), format="pal8")  # type: ignore[arg-type]

    @staticmethod
    def _codes(image: np.ndarray) -> np.ndarray:
        red, green, blue = (image[..., axis].astype(np.int32) for axis in range(3))
        return red << 16 | green << 8 | blue

    @staticmethod
    def _rgb(codes: np.ndarray) -> np.ndarray:
        return (codes[:, None] >> np.array([16, 8, 0]) & 255).astype(np.int16)


def _sound(film: Film) -> Sound | None:
    """The stretch's sound, slowed at its own pitch. Silence stands where the recording has none."""
    if film.sound is None:
        return None
    rate = film.sound.sample_rate
    samples = np.zeros(round((film.end - film.start) * rate), np.float32)
    position = -round(film.start * rate)  # of the next block, in the stretch
    for block in film.sound.blocks():
        inside = block[max(-position, 0) : len(samples) - position]
        samples[max(position, 0) :][: len(inside)] = inside
        if (position := position + len(block)) >= len(samples):
            break
    return Sound(samples if film.slow == 1 else stretched(samples, rate, film.slow), rate)
