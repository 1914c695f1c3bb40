"""The pictures of a video file, upright and on the file's clock; and writing MP4."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import BinaryIO

import av
import numpy as np
from av.container import InputContainer

from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.io.colour import frame_colours
from tonguetrace.io.media import CLOCK_RESTART, open_media, pictures, start_time, stated_duration
from tonguetrace.io.paths import PathLike
from tonguetrace.io.sound import Sound, encode_sound

MAX_PIXELS = 8192 * 4352
MAX_HOURS = 6


class Picture:
    """One frame. Coordinates are those of the upright picture, in square pixels.

    Only the parts asked for are turned into colour, which is what makes 1080p cheap.
    """

    def __init__(self, frame: av.VideoFrame, time: float, aspect: float = 1.0) -> None:
        self.time = time
        turn, stored_size = _display_turn(frame), np.array([frame.width * aspect, frame.height])
        # An axis that runs backward starts from the far edge.
        start = (turn.sum(axis=1) < 0) * (stored_size - 1)
        self._to_stored = np.column_stack([turn, start]) / [[aspect], [1]]
        width, height = (round(side) for side in stored_size @ np.abs(turn))
        self.size = (width, height)
        if frame.format.name not in ("yuv420p", "yuvj420p"):
            frame = frame.reformat(format="yuv420p", dst_color_range="MPEG")
        self._colours = frame_colours(frame)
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
        return self._colours.to_rgb(cv2.merge(planes))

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


def _display_turn(frame: av.VideoFrame) -> np.ndarray:
    """From the axes of the upright picture to the stored ones: quarter turns, and perhaps a mirror."""
    stated = frame.side_data.get("DISPLAYMATRIX")
    if stated is None:
        return np.eye(2)
    matrix = np.frombuffer(bytes(stated), np.int32).reshape(3, 3)[:2, :2].astype(float)
    keeps_axes = abs(matrix[0, 0]) >= abs(matrix[0, 1])
    return np.where(matrix < 0, -1, 1) * (np.eye(2) if keeps_axes else 1 - np.eye(2))


def read_pictures(path: PathLike) -> Iterator[Picture]:
    """Each frame that can be decoded, at the time that its timestamp gives."""
    with open_media(path) as container:
        stream = _picture_stream(container, path)
        aspect, step = float(stream.sample_aspect_ratio or 1), 1 / float(stream.guessed_rate or 25)
        start, last, damaged = start_time(container), -np.inf, False
        for frame in _decoded(container, stream):
            if frame is None:
                damaged = True
                continue
            if frame.time is not None and frame.time - start < last - CLOCK_RESTART:
                start = frame.time - (last + step)
            time = max(0.0, last + step) if frame.time is None else frame.time - start
            if time > last:
                last = time
                yield Picture(frame, time, aspect)
    if last == -np.inf:
        raise TonguetraceError(f"{path}: has no picture that can be read")
    if damaged:
        notices.warning(f"{path}: its picture is cut off or damaged; using the frames that are whole")


def _picture_stream(container: InputContainer, path: PathLike) -> av.VideoStream:
    if not pictures(container) or pictures(container)[0].cctx is None:
        raise TonguetraceError(f"{path}: has no picture that can be read")
    stream, hours = pictures(container)[0], (stated_duration(container) or 0) / 3600
    if stream.cctx.width * stream.cctx.height > MAX_PIXELS or hours > MAX_HOURS:
        raise TonguetraceError(f"{path}: is past the limits of 8K and {MAX_HOURS} hours of video")
    stream.cctx.thread_type = "AUTO"
    return stream


def _decoded(container: InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame | None]:
    """The frames, with None wherever the file is damaged."""
    try:
        for packet in container.demux(stream):
            try:
                yield from packet.decode()
            except av.FFmpegError:
                yield None
    except av.FFmpegError:
        yield None


def write_mp4(
    file: BinaryIO,
    images: Iterable[tuple[float, np.ndarray]],
    sound: Sound | None = None,
    *,
    quality: int = 20,
    fast: bool = False,
) -> None:
    """H.264 from (time, RGB or RGBA image) pairs with even sides, and AAC sound.

    A higher `quality` number is smaller. `fast` takes a quarter of the time, for a file twice as large.
    """
    import cv2  # converts colours six times as fast as FFmpeg

    tick = Fraction(1, 1000)
    careful = {"crf": str(quality), "preset": "veryfast", "g": "25"}
    options = {"qp": str(quality), "preset": "ultrafast", "g": "100"} if fast else careful
    with av.open(file, "w", format="mp4") as container:
        video = container.add_stream("libx264", 25, options)
        video.cctx.pix_fmt, video.cctx.time_base = "yuv420p", tick
        video.cctx.thread_type = "AUTO"  # encodes while the next image is made
        audio = container.add_stream("aac", 48000, layout="mono") if sound else None
        last, planes = -1, None
        for time, image in images:
            if last < 0:
                video.cctx.height, video.cctx.width = image.shape[:2]
            planes = cv2.cvtColor(image, cv2.COLOR_RGB2YUV_I420, planes)  # the encoder copies them
            frame = av.VideoFrame.from_numpy_buffer(planes, format="yuv420p")  # type: ignore[arg-type]
            last = max(round(time / tick), last + 1)
            frame.pts, frame.time_base = last, tick
            container.mux(video.encode(frame))
        container.mux(video.encode())
        if sound and audio:
            encode_sound(container, audio, sound)
