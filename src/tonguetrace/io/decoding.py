"""Decoding one sound track of a file, with what recorders and `cat` do to it."""

import io
import mmap
import re
from collections.abc import Iterator
from itertools import pairwise

import av
from av.container import InputContainer

from tonguetrace.io.media import CLOCK_RESTART, open_media, pictures, start_time, stated_duration

_DAMAGED = "is cut off or damaged"
# A jump in the timestamps longer than this is lost sound, and not the container's rounding.
_TIMESTAMP_SLACK = 0.06
_START_SLACK = 0.001
# A codec's delay and padding make the sound a little shorter than the header says.
_SHARE_PROMISED, _SECONDS_SPARED = 0.98, 0.15
_SILENCE_AT_ONCE = 10  # seconds
_TAGS = (b"ID3", b"TAG", b"APETAGEX")  # left between MP3 files that were joined
_FIRST_OGG_PAGE = b"OggS\x00\x02"
# What FFmpeg, SoX and arecord write as a WAV's size when they cannot go back to fill it in.
_UNKNOWN_SIZES = (range(256), range(2**31 - 2**16, 2**31 + 2**16), range(2**32 - 2**16, 2**32))


class TrackDecoder:
    """Iterating gives the frames, with silence where the timestamps say that sound is missing.

    Their rate and channels may change on the way. Afterwards, `damage` says what was wrong.
    """

    def __init__(self, path: str, track: int) -> None:
        self.path, self.track = path, track
        self.damage: str | None = None

    def __iter__(self) -> Iterator[av.AudioFrame]:
        with open_media(self.path) as container:
            is_alone = len(container.streams) == 1
            starts = _ogg_links(self.path) if container.format.name == "ogg" and is_alone else []
            if len(starts) > 1:
                yield from self._chained(starts)
            else:
                yield from self._on_the_clock(container)

    def _chained(self, starts: list[int]) -> Iterator[av.AudioFrame]:
        """FFmpeg stops where a chained Ogg file changes its format, so each link is opened alone."""
        with open(self.path, "rb") as file:
            for start, end in pairwise([*starts, file.seek(0, io.SEEK_END)]):
                file.seek(start)
                try:
                    with av.open(io.BytesIO(file.read(end - start)), "r", format="ogg") as link:
                        yield from self._decode(link) if link.streams.audio else ()
                except av.FFmpegError:
                    self.damage = _DAMAGED

    def _on_the_clock(self, container: InputContainer) -> Iterator[av.AudioFrame]:
        # A lone track starts at its first sample. Beside a picture or another track, it may start later.
        is_alone = not pictures(container) and len(container.streams.audio) == 1
        clock = None if is_alone else start_time(container)
        slack, seconds = _START_SLACK, 0.0
        for frame in self._decode(container):
            gap = frame.time - clock if frame.time is not None and clock is not None else 0.0
            if gap > slack:
                yield from _silence(gap, like=frame)
                seconds += gap
            if clock is None or gap > slack or gap < -CLOCK_RESTART:
                clock = frame.time or 0.0
            length = frame.samples / frame.sample_rate
            slack, seconds, clock = _TIMESTAMP_SLACK, seconds + length, clock + length
            yield frame
        promised = stated_duration(container) if is_alone and not self._size_is_unknown() else None
        if promised and seconds < _SHARE_PROMISED * promised - _SECONDS_SPARED:
            self.damage = f"is cut off: its header promises {promised:.2f} s"

    def _decode(self, container: InputContainer) -> Iterator[av.AudioFrame]:
        try:
            for packet in container.demux(container.streams.audio[self.track]):
                # A short last packet counts as corrupt, though nothing said how long the file was.
                if packet.is_corrupt and not self._size_is_unknown():
                    self.damage = _DAMAGED
                try:
                    yield from packet.decode()
                except av.FFmpegError:
                    if not bytes(packet).startswith(_TAGS):
                        self.damage = _DAMAGED
        except av.FFmpegError:
            self.damage = _DAMAGED

    def _size_is_unknown(self) -> bool:
        """Whether this is a WAV that was written to a pipe."""
        with open(self.path, "rb") as file:
            kind, size = file.read(4), int.from_bytes(file.read(4), "little")
        return kind == b"RIFF" and any(size in sizes for sizes in _UNKNOWN_SIZES)


def _ogg_links(path: str) -> list[int]:
    """The byte at which each stream of an Ogg file starts."""
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return [match.start() for match in re.finditer(_FIRST_OGG_PAGE, data)]


def _silence(seconds: float, *, like: av.AudioFrame) -> Iterator[av.AudioFrame]:
    total, step = round(seconds * like.sample_rate), _SILENCE_AT_ONCE * like.sample_rate
    for start in range(0, total, step):
        frame = av.AudioFrame(like.format.name, like.layout, min(step, total - start))
        for plane in frame.planes:
            plane.update((b"\x80" if like.format.bytes == 1 else b"\0") * plane.buffer_size)
        frame.sample_rate = like.sample_rate
        yield frame
