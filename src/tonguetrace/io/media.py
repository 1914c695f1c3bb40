"""Opening an audio or video file: what it holds, and how long it is."""

from contextlib import suppress
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.guard import require_file
from tonguetrace.io.paths import PathLike

# Timestamps that fall back by more seconds than this are those of a file that was joined on.
CLOCK_RESTART = 0.5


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


def is_mview(path: PathLike) -> bool:
    """MVIEW's files hold sound too, but FFmpeg does not read them."""
    return Path(path).suffix.lower() == ".mat"


def has_picture(path: PathLike) -> bool:
    if is_mview(path):
        return False
    with open_media(path) as container:
        return bool(pictures(container))


def start_time(container: InputContainer) -> float:
    """The timestamp, in seconds, that is time 0 for both sound and picture."""
    return (container.start_time or 0) / av.time_base


def stated_duration(container: InputContainer) -> float | None:
    """The seconds that the file says it has. FFmpeg's guess from a bit rate can be ten times out."""
    is_guess = container.duration_estimation_method == "bitrate"
    is_exact = all(stream.cctx and stream.cctx.name.startswith("pcm_") for stream in container.streams)
    return container.duration / av.time_base if container.duration and (is_exact or not is_guess) else None


def media_duration(path: PathLike) -> float | None:
    """A file's length in seconds, found without decoding it, so that limits can be checked first."""
    with open_media(path) as container:
        streams = [*container.streams.audio, *pictures(container)]
        if (stated := stated_duration(container)) or not streams:
            return stated
        ticks = 0
        with suppress(av.FFmpegError):  # damage is told when the file is read
            for packet in container.demux(streams[0]):
                ticks += packet.duration or 0
        return float(ticks * (streams[0].time_base or 0)) or None
