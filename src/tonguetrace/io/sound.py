"""The sound of any audio or video file, or of an array, as one channel on the file's clock."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, groupby
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from av.container import OutputContainer
from numpy.typing import ArrayLike

from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.io.decoding import TrackDecoder
from tonguetrace.io.media import is_mview, media_duration, open_media
from tonguetrace.io.paths import PathLike
from tonguetrace.io.speech_channel import SURVEY_RATE, speakers_channels, survey

SAMPLE_RATE = 16_000  # at which speech is analysed, by every model and by `acoustics`
MAX_HOURS = 24
MAX_CHANNELS = 64
SAMPLE_RATES = (4000, 768_000)
_BLOCK_SECONDS = 10
_UNNAMED = "samples"


class NoSoundError(TonguetraceError):
    """The file opens, but has no sound track."""


class SeveralSpeakersError(TonguetraceError):
    """There is a speaker on each of `channels`, counted from 1, and none was chosen."""

    def __init__(self, name: str, channels: Sequence[int]) -> None:
        super().__init__(name, channels)
        self.name, self.channels = name, tuple(channels)

    def __str__(self) -> str:
        *others, last = map(str, self.channels)
        listed = f"{', '.join(others)} and {last}"
        return f"{self.name}: has a different voice on channels {listed}; choose one with --channel"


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
    """Read a whole file's speech channel, or `channel`, at its own rate or at `sample_rate`.

    >>> read_sound(sample_clip(), sample_rate=8000).sample_rate
    8000
    """
    return open_sound(path, channel=channel).read(sample_rate)


def check_sample_rate(name: str, rate: float) -> None:
    if not SAMPLE_RATES[0] <= rate <= SAMPLE_RATES[1]:
        limits = " to ".join(map(str, SAMPLE_RATES))
        raise TonguetraceError(f"{name}: a sample rate of {rate} Hz is outside {limits} Hz")


class _Track(NamedTuple):
    sample_rate: int
    channel_count: int


class SoundSource:
    """Sound that is read in blocks, so that its length does not matter to memory.

    The channels of a file with several sound tracks are counted through them all.
    """

    def __init__(self, name: str, tracks: dict[int, _Track], duration: float | None, channel: int | None):
        self.name = name
        self.duration = duration  # in seconds, if it can be known without decoding
        self.damage: str | None = None  # what was wrong with the file, once it has been read
        self._tracks = tracks
        self._places = [(i, column) for i, track in tracks.items() for column in range(track.channel_count)]
        self.channel_count = len(self._places)
        self._check_limits()
        self.channel = self._speech_channel() if channel is None else channel
        if not 1 <= self.channel <= self.channel_count:
            raise TonguetraceError(
                f"{self.name}: has no channel {channel}; its channels are 1 to {self.channel_count}"
            )
        self._track, self._column = self._places[self.channel - 1]
        self.sample_rate = tracks[self._track].sample_rate

    @property
    def path(self) -> str | None:
        """The file that the sound is from, if it is from one."""
        return None if self.name == _UNNAMED else self.name

    def blocks(self, sample_rate: int | None = None, *, quietly: bool = False) -> Iterator[np.ndarray]:
        """Yield the chosen channel as float32, some seconds at a time."""
        rate, count = sample_rate or self.sample_rate, 0
        for block in self._track_blocks(self._track, rate):
            samples = block[:, self._column]
            if not np.isfinite(samples).all():
                raise TonguetraceError(f"{self.name}: holds samples that are NaN or infinite")
            count += len(samples)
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

    def _frames(self, track: int) -> Iterator[av.AudioFrame]:
        raise NotImplementedError

    def _track_blocks(self, track: int, rate: int) -> Iterator[np.ndarray]:
        """Yield samples × the track's channels, at `rate`."""
        count = 0
        for block in _resample(self._frames(track), rate):
            count += len(block)
            self._check_length(count / rate)
            yield _with_channels(block, self._tracks[track].channel_count)

    def _check_limits(self) -> None:
        for track in self._tracks.values():
            check_sample_rate(self.name, track.sample_rate)
        if not 1 <= self.channel_count <= MAX_CHANNELS:
            raise TonguetraceError(
                f"{self.name}: has {self.channel_count} channels, and the limit is {MAX_CHANNELS}"
            )
        self._check_length(self.duration or 0)

    def _check_length(self, seconds: float) -> None:
        if seconds > MAX_HOURS * 3600:
            raise TonguetraceError(f"{self.name}: is longer than the limit of {MAX_HOURS} hours")

    def _speech_channel(self) -> int:
        if self.channel_count == 1:
            return 1
        surveys = []
        for index, track in self._tracks.items():
            # A frame of silence at the end gives an empty track a survey too.
            blocks = chain(self._track_blocks(index, SURVEY_RATE), [np.zeros((1, track.channel_count), "f4")])
            surveys += survey(blocks)
        if len(channels := speakers_channels(surveys)) > 1:
            raise SeveralSpeakersError(self.name, channels)
        return channels[0]


class SoundFile(SoundSource):
    """The sound of an audio or video file. Without `channel`, the channel that holds speech."""

    def __init__(self, path: PathLike, *, channel: int | None = None) -> None:
        with open_media(path) as container:
            if not container.streams.audio:
                raise NoSoundError(f"{path}: has no sound track")
            codecs = {index: stream.cctx for index, stream in enumerate(container.streams.audio)}
            # Phones add a track of spatial sound that FFmpeg cannot decode.
            tracks = {i: _Track(c.rate, c.layout.nb_channels) for i, c in codecs.items() if c and c.rate}
        if not tracks:
            raise TonguetraceError(f"{path}: its sound is damaged, or in a codec that cannot be read")
        super().__init__(str(path), tracks, media_duration(path), channel)

    def _frames(self, track: int) -> Iterator[av.AudioFrame]:
        decoder = TrackDecoder(self.name, track)
        yield from decoder
        self.damage = decoder.damage


class SoundArray(SoundSource):
    """Samples in memory: one channel, or several along the shorter axis. Integers are PCM."""

    def __init__(
        self, samples: ArrayLike, sample_rate: float, *, channel: int | None = None, name: str = _UNNAMED
    ):
        array = np.asarray(samples)
        if array.dtype.kind not in "iuf" or array.ndim not in (1, 2) or not array.size:
            raise TonguetraceError(
                f"{name}: need numbers in one or two dimensions, not {array.dtype} {array.shape}"
            )
        array = array.reshape(len(array), -1)
        self._samples = array.T if array.shape[1] > array.shape[0] else array
        self._rate = round(sample_rate)
        tracks = {0: _Track(self._rate, self._samples.shape[1])}
        super().__init__(name, tracks, len(self._samples) / max(self._rate, 1), channel)

    def _frames(self, track: int) -> Iterator[av.AudioFrame]:
        step = _BLOCK_SECONDS * self._rate
        for start in range(0, len(self._samples), step):
            yield audio_frame(self._samples[start : start + step], self._rate)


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
        if is_mview(source):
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


def _resample(frames: Iterable[av.AudioFrame], rate: int) -> Iterator[np.ndarray]:
    """Yield samples × channels at `rate`. Each stretch of one format gets a resampler of its own."""
    for _, alike in groupby(frames, lambda frame: (frame.sample_rate, frame.layout.name, frame.format.name)):
        resampler = av.AudioResampler("flt", rate=rate, frame_size=_BLOCK_SECONDS * rate)
        for frame in alike:
            frame.pts = None
            yield from map(_as_array, resampler.resample(frame))
        yield from map(_as_array, resampler.resample(None))


def _with_channels(block: np.ndarray, count: int) -> np.ndarray:
    """Where a track changes its number of channels, each of the `count` gets their mix."""
    return block if block.shape[1] == count else np.repeat(block.mean(axis=1, keepdims=True), count, axis=1)


def _as_array(frame: av.AudioFrame) -> np.ndarray:
    return frame.to_ndarray().reshape(frame.samples, -1)
