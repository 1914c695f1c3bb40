"""Whatever a user points a viewer at: a recording, saved tracks or a motion file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tonguetrace.errors import TonguetraceError
from tonguetrace.inversion.invert import invert
from tonguetrace.io.atomic import PathLike
from tonguetrace.io.labels import Tiers, read_labels
from tonguetrace.io.loading import load_tracks, saved_description
from tonguetrace.io.motion import read_palate
from tonguetrace.io.readers.matlab import mview_sound
from tonguetrace.io.readers.raw import Layout
from tonguetrace.io.sound import MEDIA_SUFFIXES, NoSoundError, SoundFile, SoundSource, has_picture
from tonguetrace.motion.sensors import with_standard_names
from tonguetrace.tracks import Tracks
from tonguetrace.tract.adapt import tract_of
from tonguetrace.tract.anatomy import PARAMETERS
from tonguetrace.tract.tongue import Tract


@dataclass(frozen=True)
class OpenTake:
    name: str
    tracks: Tracks
    sound: SoundSource | None = None
    video: Path | None = None
    tiers: Tiers = field(default_factory=dict)
    files: Sequence[PathLike | None] = ()  # all that was read, which no output may replace
    tract: Tract | None = None  # None if there are too few tongue sensors to draw
    why_no_tract: str = ""

    @property
    def is_estimate(self) -> bool:
        return "speech" in self.tracks

    def drawable(self) -> Tract:
        if self.tract is None:
            raise TonguetraceError(self.why_no_tract)
        return self.tract


def open_take(
    source: PathLike | Tracks,
    *,
    sound: PathLike | None = None,
    textgrid: PathLike | None = None,
    palate: PathLike | None = None,
    layout: Layout | None = None,
    **inversion: Any,
) -> OpenTake:
    """A recording is inverted, with `invert`'s options. Sound and labels of the same name are found."""
    if isinstance(source, Tracks):
        tracks, places = with_standard_names(source), []
    else:
        places = [Path(source)]
        tracks = (
            invert(source, **inversion)
            if _is_recording(places[0])
            else with_standard_names(load_tracks(source, layout))
        )
    if not len(tracks):
        raise TonguetraceError("the tracks have no frames")
    places.append(Path(tracks.provenance.get("source", "tracks")))
    media = sound or next(filter(_is_recording, [*places, *_beside(places, ".wav .WAV .flac")]), None)
    mview = next((place for place in places if place.suffix.lower() == ".mat" and place.is_file()), None)
    labels = textgrid or next(_beside(places, ".TextGrid .lab .align"), mview)
    picture = Path(inversion.get("video") or tracks.provenance.get("face_source") or media or "")
    try:
        channel = inversion.get("channel") or (None if sound else tracks.provenance.get("channel"))
        heard = SoundFile(media, channel=channel) if media else mview_sound(mview) if mview else None
    except NoSoundError:
        heard = None
    named = [value for value in inversion.values() if isinstance(value, Path)]
    take = OpenTake(
        places[0].name,
        tracks,
        heard,
        picture if _is_recording(picture) and has_picture(picture) else None,
        read_labels(labels) if labels else {},
        [*places, media, labels, palate, picture, *named],
    )
    trace = read_palate(palate, layout) if palate else None
    try:
        tract = tract_of(tracks, trace)
    except TonguetraceError as error:
        return replace(take, why_no_tract=str(error))
    if tracks.provenance.get("tract") is None or PARAMETERS[0] not in tracks or trace is not None:
        tracks = tract.describe(tracks.with_channels(tract.lips(tracks), "mm"))
    return replace(take, tracks=tracks, tract=tract)


def _is_recording(path: Path) -> bool:
    return path.suffix.lower() in MEDIA_SUFFIXES and path.is_file() and saved_description(path) is None


def _beside(places: Sequence[Path], suffixes: str) -> Iterator[Path]:
    return filter(
        Path.is_file, (place.with_suffix(suffix) for place in places for suffix in suffixes.split())
    )
