"""The tables of a corpus description, as types. docs/laboratory.md explains each key."""

from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Literal

from tonguetrace.io.readers.raw import Layout
from tonguetrace.motion.cleaning import MAX_GAP, SPEECH_CUTOFF

Role = Literal["motion", "sound", "labels", "transcript", "face", "video", "palate"]
Sync = Literal["none", "trigger", "speech"]


class _Table:
    """Tells pydantic what to refuse, without importing it for a take that is made by hand."""

    __pydantic_config__: ClassVar[dict[str, Any]] = {"extra": "forbid", "allow_inf_nan": False}


@dataclass(frozen=True)
class SystemSettings(Layout, _Table):
    """How to read the files of one system of sensors or markers."""

    lag: float = 0.0  # seconds to add to its clock
    rename: dict[str, str] = field(default_factory=dict)

    @property
    def layout(self) -> Layout:
        return Layout(**{key.name: getattr(self, key.name) for key in fields(Layout)})


@dataclass(frozen=True)
class MotionSettings(SystemSettings):
    palate: str | None = None


@dataclass(frozen=True)
class SoundSettings(_Table):
    channel: int | None = None


@dataclass(frozen=True)
class LabelSettings(_Table):
    tier: str | None = None


@dataclass(frozen=True)
class VideoSettings(_Table):
    mouth_box: tuple[int, int, int, int] | None = None
    tracker: str | None = None
    lag: float = 0.0


@dataclass(frozen=True)
class SystemAlignment(_Table):
    """Each system's recording of the same still points."""

    motion: str
    face: str


@dataclass(frozen=True)
class BitePlane(_Table):
    origin: str
    behind: tuple[str, ...]
    above: str
    file: str | None = None


@dataclass(frozen=True)
class PrepareSettings(_Table):
    sync: Sync = "none"
    trigger_channel: int | None = None
    sync_face: bool = False
    align: SystemAlignment | None = None
    references: tuple[str, ...] = ()
    bite_plane: BitePlane | None = None
    max_gap: float = MAX_GAP
    low_pass: float = SPEECH_CUTOFF
    rate: float | None = None


@dataclass(frozen=True)
class Settings(_Table):
    """All that a description may state for one speaker."""

    language: str | None = None
    motion: MotionSettings = MotionSettings()
    face: SystemSettings = SystemSettings()
    sound: SoundSettings = SoundSettings()
    labels: LabelSettings = LabelSettings()
    video: VideoSettings = VideoSettings()
    prepare: PrepareSettings = PrepareSettings()


@dataclass(frozen=True)
class Description(Settings):
    """Where a corpus's files are and how to read them. `speakers` holds each one's whole settings."""

    format: int = 1
    folder: str = "."
    names: str = ""
    exclude: tuple[str, ...] = ()
    files: dict[Role, str | tuple[str, ...]] = field(default_factory=dict)
    speakers: dict[str, Settings] = field(default_factory=dict)

    def patterns(self, role: Role) -> tuple[str, ...]:
        patterns = self.files.get(role, ())
        return (patterns,) if isinstance(patterns, str) else patterns

    def settings_of(self, speaker: str) -> Settings:
        return self.speakers.get(speaker, self)


def in_description_terms(error: Exception) -> str:
    """A reader asks for an option such as `--rate`, which a corpus states under `[motion]`."""
    message = str(error)
    for key in fields(Layout):
        message = message.replace(f"--{key.name.replace('_', '-')}", f"{key.name} under [motion]")
    return message
