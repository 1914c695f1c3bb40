"""The sound of any audio or video file, or of an array, as one channel on the file's clock."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer, OutputContainer
from av.stream import Disposition
from numpy.typing import ArrayLike

from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.io import speech_channel, suffixes
from tonguetrace.io.guard import require_file
from tonguetrace.io.paths import PathLike

SAMPLE_RATE = 16_000  # at which speech is analysed, by every model and by `acoustics`
MAX_HOURS = 24
MAX_CHANNELS = 64
SAMPLE_RATES = (4000, 768_000)
# Going: use io.suffixes.
VIDEO_SUFFIXES, MEDIA_SUFFIXES = frozenset(suffixes.VIDEO_SUFFIXES), frozenset(suffixes.MEDIA_SUFFIXES)
_BLOCK_SECONDS = 10
# A jump in the timestamps longer than this is lost sound, and not the container's rounding.
_TIMESTAMP_SLACK = 0.06


class NoSoundError(TonguetraceError):
    """The file opens, but has no sound track."""


@dataclass(frozen=True)
class Sound:
    """One channel of samples, from time 0 of its file. `channel` counts from 1."""

    samples: np.ndarray
    sample_rate: int
    channel: int = 1

    @property
    def duration(self) -> float:
        return len(self.samples) / self.sample_rate


def read_sound(path: PathLike, *, sample_rate: int | None = None, channel: int | None = None) -> Sound:
    """Read a whole file's speech channel, or `channel`, at its own rate or at `sample_rate`."""
    return open_sound(path, channel=channel).read(sample_rate)


def open_media(path: PathLike) -> InputContainer:
    """Open a local audio or video file, or say in one line why it cannot be."""
    path = Path(path)
    require_file(path)
    try:
        # Absolute, and files only: neither a name nor a playlist may lead to the network.
        return av.open(str(path.absolute()), options={"protocol_whitelist": "file"})
    except av.InvalidDataError as error:
        raise TonguetraceError(f"{path}: is not sound or video, or is damaged") from error
    except av.FFmpegError as error:
        raise TonguetraceError(f"{path}: cannot be read: {error.strerror}") from error


def pictures(container: InputContainer) -> list[av.VideoStream]:
    """The moving pictures of a file. An album's cover is not one."""
    return [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]


def has_picture(path: PathLike) -> bool:
    if Path(path).suffix.lower() == ".mat":
        return False
    with open_media(path) as container:
        return bool(pictures(container))


def start_time(container: InputContainer) -> float:
    """The timestamp, in seconds, that is time 0 for both sound and picture."""
    return (container.start_time or 0) / av.time_base


def check_sample_rate(name: str, rate: float) -> None:
    if not SAMPLE_RATES[0] <= rate <= SAMPLE_RATES[1]:
        limits = " to ".join(map(str, SAMPLE_RATES))
        raise TonguetraceError(f"{name}: a sample rate of {rate} Hz is outside {limits} Hz")


class SoundSource:
    """Sound that is read in blocks, so that its length does not matter to memory."""

    name: str
    sample_rate: int
    channel_count: int
    duration: float | None  # as the header has it
    channel: int
    damage: str | None = None  # what was wrong with the file, once it has been read

    def blocks(self, sample_rate: int | None = None, *, quietly: bool = False) -> Iterator[np.ndarray]:
        """Yield the chosen channel as float32, some seconds at a time."""
        rate, count = sample_rate or self.sample_rate, 0
        for block in self._all_channels(rate):
            samples = block[:, self.channel - 1]
            if not np.isfinite(samples).all():
                raise TonguetraceError(f"{self.name}: holds samples that are NaN or infinite")
            count += len(samples)
            self._check_length(count / rate)
            yield samples
        if not count:
            raise TonguetraceError(f"{self.name}: holds no sound that can be read")
        if self.damage and not quietly:
            notices.warning(f"{self.name}: {self.damage}; using {count / rate:.2f} s of sound")

    def read(self, sample_rate: int | None = None) -> Sound:
        samples = np.concatenate(list(self.blocks(sample_rate)))
        return Sound(samples, sample_rate or self.sample_rate, self.channel)

    def provenance(self) -> dict[str, Any]:
        facts = {"source": self.name, "channel": self.channel, "channels": self.channel_count}
        return facts | ({"damage": self.damage} if self.damage else {})

    def _frames(self) -> Iterator[av.AudioFrame]:
        raise NotImplementedError

    def _all_channels(self, rate: int) -> Iterator[np.ndarray]:
        return _resample(self._frames(), rate)

    def _check_length(self, seconds: float) -> None:
        if seconds > MAX_HOURS * 3600:
            raise TonguetraceError(f"{self.name}: is longer than the limit of {MAX_HOURS} hours")

    def _choose_channel(self, channel: int | None) -> None:
        check_sample_rate(self.name, self.sample_rate)
        if not 1 <= self.channel_count <= MAX_CHANNELS:
            raise TonguetraceError(
                f"{self.name}: has {self.channel_count} channels, and the limit is {MAX_CHANNELS}"
            )
        self._check_length(self.duration or 0)
        if channel is None and self.channel_count > 1:
            blocks = self._all_channels(speech_channel.SAMPLE_RATE)
            channel = speech_channel.find_speech_channel(map(np.nan_to_num, blocks))
        self.channel = 1 if channel is None else channel
        if not 1 <= self.channel <= self.channel_count:
            raise TonguetraceError(
                f"{self.name}: has no channel {channel}; its channels are 1 to {self.channel_count}"
            )


class SoundFile(SoundSource):
    """The first sound track of a file. Without `channel`, the channel that holds speech."""

    def __init__(self, path: PathLike, *, channel: int | None = None) -> None:
        self.name = str(path)
        with open_media(path) as container:
            if not container.streams.audio:
                raise NoSoundError(f"{path}: has no sound track")
            stream = container.streams.audio[0]
            if stream.cctx is None:
                raise TonguetraceError(f"{path}: its sound is in a codec that cannot be read")
            self.sample_rate, self.channel_count = stream.cctx.rate, stream.cctx.layout.nb_channels
            self.duration = container.duration / av.time_base if container.duration else None
        self._choose_channel(channel)

    def _frames(self) -> Iterator[av.AudioFrame]:
        """Decoded frames, with silence where the timestamps say that sound is missing."""
        with open_media(self.name) as container:
            # Sound alone starts at its first sample. Beside a picture, it may start later.
            clock = start_time(container) if pictures(container) else None
            slack, count = 0.001, 0.0
            for frame in self._decode(container):
                if frame.time is not None and clock is not None and frame.time - clock > slack:
                    self._check_length(count + frame.time - clock)
                    yield from _silence(frame.time - clock, like=frame)
                    count, clock = count + frame.time - clock, frame.time
                if clock is None:
                    clock = frame.time or 0.0
                length = frame.samples / frame.sample_rate
                slack, count, clock = _TIMESTAMP_SLACK, count + length, clock + length
                yield frame
            if not pictures(container) and count < 0.98 * (self.duration or 0) - 0.15:
                self.damage = f"is cut off: its header promises {self.duration:.2f} s"

    def _decode(self, container: InputContainer) -> Iterator[av.AudioFrame]:
        try:
            for packet in container.demux(container.streams.audio[0]):
                if packet.is_corrupt:
                    self.damage = "is cut off or damaged"
                try:
                    yield from packet.decode()
                except av.FFmpegError:
                    self.damage = "is cut off or damaged"
        except av.FFmpegError:
            self.damage = "is cut off or damaged"


class SoundArray(SoundSource):
    """Samples in memory: one channel, or several along the shorter axis. Integers are PCM."""

    def __init__(
        self, samples: ArrayLike, sample_rate: float, *, channel: int | None = None, name: str = "samples"
    ):
        self.name = name
        array = np.asarray(samples)
        if array.dtype.kind not in "iuf" or array.ndim not in (1, 2) or not array.size:
            raise TonguetraceError(
                f"{name}: need numbers in one or two dimensions, not {array.dtype} {array.shape}"
            )
        array = array.reshape(len(array), -1)
        self._samples = array.T if array.shape[1] > array.shape[0] else array
        self.sample_rate, self.channel_count = round(sample_rate), self._samples.shape[1]
        self.duration = len(self._samples) / max(self.sample_rate, 1)
        self._choose_channel(channel)

    def _frames(self) -> Iterator[av.AudioFrame]:
        step = _BLOCK_SECONDS * self.sample_rate
        for start in range(0, len(self._samples), step):
            yield audio_frame(self._samples[start : start + step], self.sample_rate)


SoundInput = PathLike | Sound | SoundSource | np.ndarray | list[float]


def open_sound(
    source: SoundInput, *, sample_rate: int | None = None, channel: int | None = None
) -> SoundSource:
    """Whatever a function takes as its sound: a path, a `Sound`, or samples and their rate."""
    if isinstance(source, SoundSource):
        return source
    if isinstance(source, Sound):
        return SoundArray(source.samples, source.sample_rate)
    if isinstance(source, str | os.PathLike):
        if Path(source).suffix.lower() == ".mat":
            from tonguetrace.io.readers.matlab import mview_sound

            return mview_sound(Path(source), channel)
        return SoundFile(source, channel=channel)
    if sample_rate is None:
        raise TonguetraceError("samples: give their sample_rate")
    return SoundArray(source, sample_rate, channel=channel)


def sliding_pieces(
    blocks: Iterable[np.ndarray], length: int, overlap: int
) -> Iterator[tuple[int, np.ndarray, bool]]:
    """Regroup blocks into overlapping pieces: where each starts, its samples, and if it is last.

    The last piece takes up to half a length more, so that no piece is a scrap.
    """
    start, held = 0, np.zeros(0, np.float32)
    for block in blocks:
        held = np.concatenate([held, block])
        while len(held) > length * 3 // 2:
            yield start, held[:length], False
            start, held = start + length - overlap, held[length - overlap :]
    yield start, held, True


def audio_frame(samples: np.ndarray, sample_rate: int) -> av.AudioFrame:
    """Wrap samples, or samples × channels, for PyAV."""
    scaled = np.ascontiguousarray(samples, dtype=np.float32).reshape(len(samples), -1)
    if samples.dtype.kind in "iu" and samples.itemsize <= 4:
        scaled = scaled / 2 ** (8 * samples.itemsize - 1) - (samples.dtype.kind == "u")
    frame = av.AudioFrame.from_ndarray(scaled.reshape(1, -1), "flt", f"{scaled.shape[1]}c")
    frame.sample_rate = sample_rate
    return frame


def encode_sound(container: OutputContainer, stream: av.AudioStream, sound: Sound) -> None:
    """Put all of `sound` into a stream of one channel."""
    step = _BLOCK_SECONDS * sound.sample_rate
    for start in range(0, len(sound.samples), step):
        frame = audio_frame(sound.samples[start : start + step], sound.sample_rate)
        frame.pts, frame.time_base = start, Fraction(1, sound.sample_rate)
        container.mux(stream.encode(frame))
    container.mux(stream.encode())


def _silence(seconds: float, *, like: av.AudioFrame) -> Iterator[av.AudioFrame]:
    total, step = round(seconds * like.sample_rate), _BLOCK_SECONDS * like.sample_rate
    for start in range(0, total, step):
        frame = av.AudioFrame(like.format.name, like.layout, min(step, total - start))
        for plane in frame.planes:
            plane.update((b"\x80" if like.format.bytes == 1 else b"\0") * plane.buffer_size)
        frame.sample_rate = like.sample_rate
        yield frame


def _resample(frames: Iterable[av.AudioFrame], rate: int) -> Iterator[np.ndarray]:
    """Yield samples × channels at `rate`."""
    resampler = av.AudioResampler("flt", rate=rate, frame_size=_BLOCK_SECONDS * rate)
    for frame in frames:
        frame.pts = None
        yield from map(_as_array, resampler.resample(frame))
    yield from map(_as_array, resampler.resample(None))


def _as_array(frame: av.AudioFrame) -> np.ndarray:
    return frame.to_ndarray().reshape(frame.samples, -1)
