"""One take: all that belongs to one recording, each part on its own clock and read only when asked for."""

import os
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any, Literal, TypeVar

import av
import numpy as np

from tonguetrace.corpus.settings import Role, Settings
from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.face.columns import as_measures
from tonguetrace.face.measuring import FaceVideo
from tonguetrace.inversion.invert import invert
from tonguetrace.inversion.speaking_face import track_speaker
from tonguetrace.io.companions import companions
from tonguetrace.io.labels import Interval, Tiers, choose_tier, read_labels
from tonguetrace.io.loading import load_tracks
from tonguetrace.io.media import has_picture, open_media
from tonguetrace.io.palate import holds_palate, read_palate
from tonguetrace.io.paths import PathLike
from tonguetrace.io.sound import SAMPLE_RATE, NoSoundError, Sound, SoundSource, open_sound
from tonguetrace.io.take_saving import holds_a_take
from tonguetrace.io.text import read_text
from tonguetrace.model.file import Model
from tonguetrace.motion import cleaning
from tonguetrace.motion.derived import derive_channels
from tonguetrace.motion.frames import without_orientations
from tonguetrace.motion.plausibility import anatomy_fault
from tonguetrace.motion.sensors import renamed, standard_names, with_standard_names
from tonguetrace.tracks import Progress, Tracks
from tonguetrace.tract.adapt import tract_of
from tonguetrace.tract.anatomy import PARAMETERS
from tonguetrace.tract.tongue import Tract

System = Literal["motion", "face"]  # the sensors, or a second system's markers
Result = TypeVar("Result")
_IN_THE_MOUTH = ("tongue_", "velum_", "upper_incisor_", "contour_", "hyoid_")


@dataclass(frozen=True)
class Inversion:
    """How a take's estimate is made. These are `invert`'s options of the same names."""

    model: PathLike | Model | None = None
    speaker: str | None = None
    use: str = "both"
    face: Tracks | PathLike | None = None
    progress: Progress | None = None


@dataclass(frozen=True, eq=False)
class Take:
    """A recording with its sound, motion or estimate, face, labels, transcript, palate and tract.

    Making one reads nothing. A method reads its file at each call, so a walk through a corpus
    holds one take at a time. A property is worked out once and kept. `open_take` and
    `open_corpus` make takes; so can you:

    >>> take = Take("sample", {"sound": sample_clip()}, speaker="A", words="She sells a cool pot of tea")
    >>> take.is_estimate, "tongue_tip_z" in take.tracks
    (True, True)
    """

    name: str
    files: Mapping[Role, Path] = field(default_factory=dict)
    speaker: str = "speaker"
    text: str = ""  # names what was read, so that repetitions can be kept in one split
    words: str | None = None  # the transcript, in place of a file
    settings: Settings = field(default_factory=Settings)
    inversion: Inversion = Inversion()
    given: Tracks | None = None  # motion, in place of a file
    given_tiers: Tiers | None = None  # labels, in place of a file
    # For roles that the user did not name, the files that were found, the best first. One that
    # cannot be read is passed over with a notice.
    companions: Mapping[Role, Sequence[Path]] = field(default_factory=dict)
    _kept: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def __str__(self) -> str:
        return self.name

    @property
    def language(self) -> str | None:
        return self.settings.language

    @property
    def inputs(self) -> list[Path]:
        """Every file that may be read, which no output may replace."""
        options = (self.inversion.model, self.inversion.face)
        named = [Path(path) for path in options if isinstance(path, str | os.PathLike)]
        return [*self.files.values(), *named, *chain.from_iterable(self.companions.values())]

    def file(self, role: Role) -> Path:
        if role not in self.files:
            raise TonguetraceError(f"{self.name}: has no {role} file")
        return self.files[role]

    def kept(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """Work something costly out once for this take, such as a model's features."""
        if key not in self._kept:
            self._kept[key] = compute()
        return self._kept[key]

    def duration(self) -> float:
        """Seconds to the end of the longest part, without decoding or inverting any sound."""
        ends = [0.0]
        if self.has_motion:
            ends.append(float(self.tracks.time[-1] + 1 / self.tracks.rate))
        return max(ends + [self._read(role, _media_duration) or 0.0 for role in ("sound", "video")])

    # Sound

    @property
    def has_sound(self) -> bool:
        return self._sound_file is not None

    @cached_property
    def _sound_file(self) -> Path | None:
        def opened(path: Path) -> Path:
            open_sound(path, channel=self.settings.sound.channel)
            return path

        try:
            return self._read("sound", opened)
        except NoSoundError:
            return None

    def sound(self, channel: int | None = None) -> SoundSource:
        if (path := self._sound_path()) is None:
            raise TonguetraceError(f"{self.name}: has no sound file")
        return open_sound(path, channel=channel or self.settings.sound.channel)

    def _sound_path(self) -> Path | None:
        """A named file is taken at its word. Companions are tried until one opens."""
        return self._sound_file if "sound" in self.companions else self.files.get("sound")

    @cached_property
    def samples(self) -> Sound:
        """All of the sound, at the models' sample rate."""
        return self.sound().read(SAMPLE_RATE)

    # Motion, measured or estimated

    @property
    def has_motion(self) -> bool:
        return self.given is not None or "motion" in self.files

    @property
    def is_estimate(self) -> bool:
        return not self.has_motion or self.tracks.origin.is_estimate

    def motion(
        self, role: System = "motion", *, path: Path | None = None, orientations: bool = False
    ) -> Tracks:
        """The sensors (or with "face", the markers) under our names, with the stated lag applied.

        `path` reads another file of the same system, such as a bite plate's.
        """
        return with_standard_names(self.as_recorded(role, path=path, orientations=orientations))

    def as_recorded(
        self, role: System = "motion", *, path: Path | None = None, orientations: bool = False
    ) -> Tracks:
        """As `motion`, under the names that the file or the description gives."""
        system = self.settings.motion if role == "motion" else self.settings.face
        if role == "motion" and path is None and self.given is not None:
            tracks = self.given
        else:
            tracks = load_tracks(path or self.file(role), system.layout, orientations=orientations)
        if not len(tracks):
            raise TonguetraceError(f"{self.name}: the tracks have no frames")
        tracks = tracks if orientations else without_orientations(tracks)
        return renamed(tracks, system.rename).shifted(system.lag)

    @cached_property
    def clean_motion(self) -> Tracks:
        """The motion with its short gaps bridged and its noise filtered out."""
        return _cleaned(self.motion())

    @cached_property
    def estimate(self) -> Tracks:
        """The model's estimate from this take's sound and face."""
        video = self.picture
        source = self._sound_path() or video
        if source is None:
            raise TonguetraceError(f"{self.name}: has no sound to estimate from; give --sound")
        return invert(
            source,
            channel=self.settings.sound.channel,
            model=self.inversion.model,
            speaker=self.inversion.speaker,
            use=self.inversion.use,
            face=self.inversion.face,
            video=None if video == source else video,
            tracker=self.settings.video.tracker,
            mouth_box=self.settings.video.mouth_box,
            progress=self.inversion.progress,
        )

    @cached_property
    def tracks(self) -> Tracks:
        """The motion, with a notice if it cannot be a mouth's; or else the estimate."""
        if not self.has_motion:
            return self.estimate
        motion = self.motion()
        if doubt := anatomy_fault(motion, self.settings.motion.axes):
            notices.warning(f"{self.name}: {doubt}")
        return motion

    @cached_property
    def derived_tracks(self) -> Tracks:
        """The tracks with velocities, the lips' aperture and the rest of `derive_channels`."""
        return derive_channels(self.tracks, palate=self.palate()) if self.tracks.points else self.tracks

    def our_name(self, name: str) -> str:
        """A sensor or its channel under our name, where `name` is the file's, as `TT` or `TT_speed` is."""
        if not self.has_motion or name in self.tracks or name in self.tracks.points:
            return name
        theirs = self.kept("names", lambda: standard_names(self.as_recorded()))
        ours = {"la": "lip_aperture"} | {own.casefold(): our for own, our in theirs.items()}
        sensor, underscore, rest = (name, "", "") if name.casefold() in ours else name.partition("_")
        return ours.get(sensor.casefold(), sensor) + underscore + rest

    def without_motion(self) -> "Take":
        """The same take, whose `tracks` are the estimate."""
        measured: set[Role] = {"motion", "palate"}
        files = {role: path for role, path in self.files.items() if role not in measured}
        return replace(self, files=files, given=None)

    # The tract

    def palate(self, *, lateral: bool = False) -> np.ndarray | None:
        """The palate trace in the motion's frame: points × (x, z), or with `lateral` × (x, y, z)."""
        path = self.files.get("palate")
        if path is None and "motion" in self.files and holds_palate(self.files["motion"]):
            path = self.files["motion"]
        return read_palate(path, self.settings.motion.layout, lateral=lateral) if path else None

    @cached_property
    def tract(self) -> Tract:
        """The tract to draw the tracks in. It needs two tongue sensors, and says so if they are lacking."""
        return tract_of(self.tracks, self.palate())

    @cached_property
    def fitted_tracks(self) -> Tracks:
        """The tracks with the tract's controls, constrictions and lips."""
        tracks = self.tracks
        if tracks.origin.tract is not None and PARAMETERS[0] in tracks and "palate" not in self.files:
            return tracks
        return self.tract.describe(tracks.with_channels(self.tract.lips(tracks), "mm"))

    # Labels and words

    @cached_property
    def tiers(self) -> Tiers:
        """Every tier of labels, and none if the take has no labels."""
        return self.given_tiers or self._read("labels", self._read_tiers) or {}

    def _read_tiers(self, path: Path) -> Tiers:
        tiers = read_labels(path, recording=self.settings.motion.recording)
        # TIMIT keeps its words in a file of their own.
        beside = companions(path, "labels") if path.suffix.lower() == ".phn" else []
        words = next((file for file in beside if file.suffix.lower() == ".wrd"), None)
        return tiers | read_labels(words) if words else tiers

    def labels(self, tier: str | None = None) -> list[Interval]:
        """The intervals of one tier: the named one, the description's, or else the phones."""
        return choose_tier(self.tiers, tier or self.settings.labels.tier, self.name) if self.tiers else []

    def transcript(self) -> str | None:
        """What was said, as plain text."""
        return self._read("transcript", _read_transcript) if self.words is None else self.words

    # The face

    @cached_property
    def picture(self) -> Path | None:
        """The video file, if it does have a moving picture."""
        return self._read("video", lambda path: path if has_picture(path) else None)

    def video(self, *, mouths: bool = False) -> FaceVideo:
        """The speaker's face, followed through the video once. `mouths` adds the mouth's pixels."""

        def track() -> FaceVideo:
            video = self.settings.video
            face = track_speaker(
                self.file("video"), tracker=video.tracker, mouth_box=video.mouth_box, mouths=mouths
            )
            return replace(face, measures=face.measures.shifted(video.lag))

        with_mouths = self._kept.get(("video", True))  # has all that one without them would
        return with_mouths or self.kept(("video", mouths), track)

    def markers(self) -> Tracks:
        """The face's points: those of a face file, or else the motion file's that are not in the mouth."""
        if "face" in self.files:
            return self.motion("face")
        motion = self.motion()
        return motion.select(name for name in motion if not name.startswith(_IN_THE_MOUTH))

    @cached_property
    def clean_markers(self) -> Tracks:
        return _cleaned(self.markers())

    def face_measures(self) -> Tracks:
        """From a face file, else from video, else from the lip and jaw sensors."""
        if "face" not in self.files and "video" in self.files and not self.settings.video.mouth_box:
            return self.video().measures
        return as_measures(self.markers())

    def _read(self, role: Role, read: Callable[[Path], Result]) -> Result | None:
        """What the role's named file holds, or else the first of its companions that holds anything."""
        if role not in self.companions:
            return read(self.files[role]) if role in self.files else None
        for path in self.companions[role]:
            try:
                if contents := read(path):
                    return contents
            except NoSoundError:
                continue
            except TonguetraceError as error:
                # Told once, however often the file is tried.
                self.kept(path, partial(notices.warning, f"{error}; going on without it"))
        return None


def _cleaned(tracks: Tracks) -> Tracks:
    return cleaning.low_pass(cleaning.fill_gaps(tracks), cleaning.SPEECH_CUTOFF)


def _media_duration(path: Path) -> float:
    if holds_a_take(path):
        return open_sound(path, channel=1).duration or 0.0
    with open_media(path) as container:
        return (container.duration or 0) / av.time_base


def _read_transcript(path: Path) -> str:
    return " ".join(read_text(path).split())
