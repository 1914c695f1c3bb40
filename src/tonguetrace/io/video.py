"""The pictures of a video file, upright and on the file's clock; and writing MP4."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cache
from typing import BinaryIO

import av
import numpy as np

from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.io.paths import PathLike
from tonguetrace.io.sound import Sound, encode_sound, open_media, pictures, start_time

MAX_PIXELS = 8192 * 4352
MAX_HOURS = 6
_BT709 = 1
_FULL_RANGE = 2


class Picture:
    """One frame. Coordinates are those of the upright picture, in square pixels.

    Only the parts asked for are turned into colour, which is what makes 1080p cheap.
    """

    def __init__(self, frame: av.VideoFrame, time: float, aspect: float = 1.0) -> None:
        self.time = time
        turns, width, height = round(frame.rotation / 90) % 4, frame.width * aspect, frame.height
        upright_to_stored = [
            [[1, 0, 0], [0, 1, 0]],
            [[0, -1, width - 1], [1, 0, 0]],
            [[-1, 0, width - 1], [0, -1, height - 1]],
            [[0, 1, 0], [-1, 0, height - 1]],
        ][turns]
        self._to_stored = np.array(upright_to_stored, float) / [[aspect], [1]]
        self.size = (height, round(width)) if turns % 2 else (round(width), height)
        if frame.format.name not in ("yuv420p", "yuvj420p"):
            frame = frame.reformat(format="yuv420p", dst_color_range="MPEG")
        self._colours = _yuv_to_rgb(frame.colorspace == _BT709, frame.color_range == _FULL_RANGE)
        self._planes = [
            np.asarray(plane).reshape(-1, plane.line_size)[: plane.height, : plane.width]
            for plane in frame.planes
        ]

    def part(self, left: int, top: int, width: int, height: int) -> "Picture":
        """A rectangle of it, such as one view of a stereo pair, as a picture of its own."""
        view = object.__new__(Picture)
        vars(view).update(vars(self), size=(width, height))
        view._to_stored = self._to_stored @ [[1, 0, left], [0, 1, top], [0, 0, 1]]
        return view

    def sample(self, transform: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        """An RGB image of `size` (width, height), whose pixel p shows `transform @ (*p, 1)`."""
        import cv2

        luma = self._to_stored @ np.vstack([transform, [0, 0, 1]])
        chroma = luma / 2 - [[0, 0, 0.0], [0, 0, 0.25]]
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        planes = [
            cv2.warpAffine(plane, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
            for plane, matrix in zip(self._planes, (luma, chroma, chroma), strict=True)
        ]
        return cv2.transform(cv2.merge(planes), self._colours)

    def whole(self, longest: int | None = None) -> np.ndarray:
        """All of it in RGB, shrunk to at most `longest` pixels a side. Both sides are even."""
        import cv2

        step = max(1.0, max(self.size) / (longest or max(self.size)))
        width, height = (max(2, int(side / step) // 2 * 2) for side in self.size)
        # Sampling finer and averaging keeps thin lines from flickering.
        fine = min(int(step), 3)
        transform = np.array([[step / fine, 0, 0], [0, step / fine, 0]])
        image = self.sample(transform, (fine * width, fine * height))
        return cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA)


@cache
def _yuv_to_rgb(is_hd: bool, is_full_range: bool) -> np.ndarray:
    red, blue = (0.2126, 0.0722) if is_hd else (0.299, 0.114)
    luma = np.array([red, 1 - red - blue, blue])
    forward = np.array([luma, ([0, 0, 1] - luma) / (2 - 2 * blue), ([1, 0, 0] - luma) / (2 - 2 * red)])
    matrix = np.linalg.inv(forward) * (1 if is_full_range else 255 / np.array([219, 224, 224]))
    return np.column_stack([matrix, -matrix @ [0 if is_full_range else 16, 128, 128]])


def video_duration(path: PathLike) -> float | None:
    with open_media(path) as container:
        return container.duration / av.time_base if container.duration else None


def read_pictures(path: PathLike) -> Iterator[Picture]:
    """Each frame that can be decoded, at the time that its timestamp gives."""
    with open_media(path) as container:
        if not pictures(container) or pictures(container)[0].cctx is None:
            raise TonguetraceError(f"{path}: has no picture that can be read")
        stream, start = pictures(container)[0], start_time(container)
        if (
            stream.cctx.width * stream.cctx.height > MAX_PIXELS
            or (container.duration or 0) > MAX_HOURS * 3600e6
        ):
            raise TonguetraceError(f"{path}: is past the limits of 8K and {MAX_HOURS} hours of video")
        stream.cctx.thread_type = "AUTO"
        aspect, step = float(stream.sample_aspect_ratio or 1), 1 / float(stream.guessed_rate or 25)
        last, damaged = -np.inf, False
        try:
            for packet in container.demux(stream):
                try:
                    frames = packet.decode()
                except av.FFmpegError:
                    frames, damaged = [], True
                for frame in frames:
                    time = max(0.0, last + step) if frame.time is None else frame.time - start
                    if time > last:
                        last = time
                        yield Picture(frame, time, aspect)
        except av.FFmpegError:
            damaged = True
    if last == -np.inf:
        raise TonguetraceError(f"{path}: has no picture that can be read")
    if damaged:
        notices.warning(f"{path}: its picture is cut off or damaged; using the frames that are whole")


def write_mp4(
    file: BinaryIO,
    images: Iterable[tuple[float, np.ndarray]],
    sound: Sound | None = None,
    *,
    quality: int = 20,
) -> None:
    """H.264 from (time, RGB image) pairs, with AAC sound. A higher `quality` number is smaller."""
    tick = Fraction(1, 1000)
    with av.open(file, "w", format="mp4") as container:
        video = container.add_stream("libx264", 25, {"crf": str(quality), "preset": "veryfast", "g": "25"})
        video.cctx.pix_fmt, video.cctx.time_base = "yuv420p", tick
        audio = container.add_stream("aac", 48000, layout="mono") if sound else None
        last = -1
        for time, image in images:
            if last < 0:
                video.cctx.height, video.cctx.width = image.shape[:2]
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), format="rgb24")
            last = max(round(time / tick), last + 1)
            frame.pts, frame.time_base = last, tick
            container.mux(video.encode(frame))
        container.mux(video.encode())
        if sound and audio:
            encode_sound(container, audio, sound)
