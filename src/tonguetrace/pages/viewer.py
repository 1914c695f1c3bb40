"""The viewer: one self-contained page for a take."""

import base64
import io
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

import av
import numpy as np

from tonguetrace.acoustics.framing import frames_at
from tonguetrace.acoustics.log_mel import SAMPLE_RATE
from tonguetrace.corpus.opening import OpenTake, open_take
from tonguetrace.errors import TonguetraceError
from tonguetrace.io.atomic import PathLike, refuse_to_overwrite
from tonguetrace.io.labels import Interval
from tonguetrace.io.sound import Sound, encode_sound
from tonguetrace.io.video import read_pictures, write_mp4
from tonguetrace.pages import html
from tonguetrace.pages.scene import packed, scene
from tonguetrace.tracks import Tracks, coordinates, frame_times
from tonguetrace.tract.head import pose_rows
from tonguetrace.tract.tongue import Tract

MAX_MINUTES = 30
_FASTEST_RATE = 100.0
_FIRST_SHOWN = ("tongue_tip_z", "tongue_body_x", "tongue_dorsum_z", "lip_aperture")
_VIDEO_SIDE = 480
_SPECTROGRAM_BINS, _SPECTROGRAM_RANGE = 96, 55  # up to 8 kHz; dB
_FINE_COLUMNS = 24_000  # past this many, columns are 10 ms apart and not 2.5


def view(
    source: PathLike | Tracks,
    path: PathLike,
    *,
    overlay: PathLike | Tracks | None = None,
    text: str | None = None,
    **options: Any,
) -> Path:
    """Write a page that shows a recording, saved tracks, a motion file or `Tracks`.

    `overlay` is a second take, or the measured motion, to lay over the first. `text` is English to
    align and show. The other options are `sound`, `textgrid`, `palate`, `layout`, and `invert`'s.
    """
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise TonguetraceError(f"{path}: end the page's name in .html")
    take, second = open_take(source, **options), None
    if overlay is not None:
        second = open_take(
            overlay, **{k: v for k, v in options.items() if k in ("model", "speaker", "layout")}
        )
    refuse_to_overwrite([path], [*take.files, *(second.files if second else ())])
    if text:
        from tonguetrace.coaching.assessment import assess

        if take.sound is None:
            raise TonguetraceError(f"{take.name}: has no sound to align the text with; give --sound")
        take = replace(take, tiers=take.tiers | assess(take.sound, text=text).tiers())
    html.write_page(path, viewer_html(take, second))
    return Path(path)


def viewer_html(take: OpenTake, second: OpenTake | None = None) -> str:
    tract, rate = take.drawable(), min(take.tracks.rate, _FASTEST_RATE)
    duration = float(take.tracks.time[-1] + 1 / take.tracks.rate)
    if max(duration, (take.sound and take.sound.duration) or 0) > MAX_MINUTES * 60:
        raise TonguetraceError(f"{take.name}: is longer than a page's limit of {MAX_MINUTES} minutes")
    sound = take.sound.read(SAMPLE_RATE) if take.sound else None
    duration = max(duration, sound.duration if sound else 0)
    time = frame_times(duration, rate)
    with ThreadPoolExecutor(2) as pool:
        media = pool.submit(_media, take.video, sound)
        tracks = take.tracks.at(time)
        names = [name for name in tracks if not name.endswith("_sd") and np.isfinite(tracks[name]).any()]
        takes = [_take_data(take, tracks, tract, names)]
        if second:
            takes.append(_take_data(second, _laid_over(second, take, time), tract, names))
        data = {
            "duration": duration,
            "rate": rate,
            "scene": scene(tract),
            "channels": [{"name": name, "unit": tracks.units.get(name, "")} for name in names],
            "shown": [name for name in _FIRST_SHOWN if name in names] or names[:3],
            "takes": takes,
            "tiers": [
                [name, [_plain(interval) for interval in intervals]] for name, intervals in take.tiers.items()
            ],
            "sound": sound and _sound_pictures(sound),
            "media": media.result(),
        }
    body = html.web_file("viewer.html")
    return html.page(f"{take.name} · tonguetrace", body, script="viewer.js", data=data)


def _plain(interval: Interval) -> list[Any]:
    return [float(interval.start), float(interval.end), interval.label]


def _take_data(take: OpenTake, tracks: Tracks, tract: Tract, names: list[str]) -> dict[str, Any]:
    lacking = np.full(len(tracks), np.nan)
    columns = [tracks.channels.get(name + suffix, lacking) for name in names for suffix in ("", "_sd")]
    values = np.column_stack(columns)
    kind = "measured; the head around the sensors is a drawing"
    if take.is_estimate:
        inputs = {"sound": "sound", "face": "the face", "both": "sound and face"}[
            tracks.provenance.get("use", "sound")
        ]
        kind = f"estimated from {inputs}, not measured"
    sensors = [
        tract.movement(tracks, name) + tract.rest[name] for name in tract.sensors if not take.is_estimate
    ]
    return {
        "name": take.name,
        "kind": kind,
        "poses": packed(pose_rows(tracks, tract)),
        "sensors": packed(np.hstack(sensors)) if sensors else None,
        "values": packed(values, max(0.01, float(np.nan_to_num(np.abs(values)).max()) / 30000)),
    }


def _laid_over(second: OpenTake, first: OpenTake, time: np.ndarray) -> Tracks:
    """The second take in the first one's tract. From another frame, each point keeps only its movement."""
    tract, own = first.drawable(), second.drawable()
    tracks = second.tracks.at(time)
    if second.tracks.provenance.get("tract", 1) == first.tracks.provenance.get("tract", 2):
        return tracks
    back = replace(tract, turn=-tract.turn, shift=(0.0, 0.0))
    channels: dict[str, np.ndarray] = {}
    for point in set(tract.rest) & set(own.rest) & set(first.tracks.points):
        movement = back.place(own.movement(tracks, point))
        if np.isfinite(movement).any():
            placed = (
                movement
                - np.nanmean(movement, axis=0)
                + np.nanmean(first.tracks.array(coordinates([point])), axis=0)
            )
            channels |= dict(zip(coordinates([point]), placed.T, strict=True))
    moved = Tracks(time, channels, {}, tracks.provenance)
    return tract.describe(moved.with_channels(tract.lips(moved)))


def _sound_pictures(sound: Sound) -> dict[str, Any]:
    """The waveform's envelope and a wide-band spectrogram, a column at a time."""
    import cv2

    hop = 40 if len(sound.samples) < 40 * _FINE_COLUMNS else 160
    centres = np.arange(0, len(sound.samples), hop)
    size, window = 2 * _SPECTROGRAM_BINS, np.hanning(112).astype(np.float32)
    emphasised = np.diff(sound.samples, prepend=sound.samples[:1])
    blocks = [centres[start : start + 8000] for start in range(0, len(centres), 8000)]
    levels = [
        20
        * np.log10(
            np.abs(np.fft.rfft(frames_at(emphasised, block, len(window)) * window, size))[:, :-1] + 1e-9
        )
        for block in blocks
    ]
    top = max(-120.0, *(float(level.max()) for level in levels)) - 3
    images = [
        cv2.imencode(
            ".jpg",
            (((top - level) / _SPECTROGRAM_RANGE).clip(0, 1) * 255).astype(np.uint8).T[::-1],
            [cv2.IMWRITE_JPEG_QUALITY, 75],
        )[1]
        for level in levels
    ]
    envelope = np.column_stack(
        [reduce.reduceat(sound.samples, centres) for reduce in (np.minimum, np.maximum)]
    )
    envelope -= envelope.mean()
    return {
        "rate": SAMPLE_RATE / hop,
        "tiles": [base64.b64encode(image.tobytes()).decode() for image in images],
        "envelope": packed(envelope / (np.abs(envelope).max() + 1e-9), 0.01),
    }


def _media(video: Path | None, sound: Sound | None) -> dict[str, str] | None:
    """What the page plays: a small copy of the video, or the sound alone."""
    buffer = io.BytesIO()
    if sound:
        sound = replace(
            sound, samples=sound.samples * np.float32(0.9 / max(np.abs(sound.samples).max(), 1e-4))
        )
    if video:
        write_mp4(buffer, ((p.time, p.whole(_VIDEO_SIDE)) for p in read_pictures(video)), sound, quality=26)
    elif sound:
        # MP3 plays in every browser and encodes several hundred times faster than speech.
        with av.open(buffer, "w", format="mp3") as container:
            stream = container.add_stream(
                "libmp3lame", SAMPLE_RATE, {"compression_level": "9"}, layout="mono", bit_rate=48000
            )
            encode_sound(container, stream, sound)
    else:
        return None
    return {
        "type": "video/mp4" if video else "audio/mpeg",
        "data": base64.b64encode(buffer.getvalue()).decode(),
    }
