"""One take of a corpus. Its files are read when asked for, each on its own clock."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.face.columns import as_measures
from tonguetrace.face.measuring import FaceVideo
from tonguetrace.inversion.speaking_face import track_speaker
from tonguetrace.io.labels import Interval, choose_tier, read_labels
from tonguetrace.io.loading import load_tracks
from tonguetrace.io.motion import read_motion, read_palate
from tonguetrace.io.readers.matlab import mview_sound
from tonguetrace.io.readers.raw import Layout
from tonguetrace.io.sound import SoundFile, SoundSource
from tonguetrace.motion.sensors import renamed, with_standard_names
from tonguetrace.tracks import Tracks


@dataclass(frozen=True, eq=False)
class Take:
    name: str
    speaker: str
    text: str
    files: dict[str, Path]  # by role: motion, sound, labels, face, video
    settings: dict[str, dict[str, Any]]  # the description's tables, as they hold for this speaker
    folder: Path

    def file(self, role: str) -> Path:
        if role not in self.files:
            raise TonguetraceError(f"{self.name}: has no {role} file")
        return self.files[role]

    def layout(self, role: str = "motion") -> Layout:
        return Layout(**{k: v for k, v in self.settings[role].items() if k in Layout.__dataclass_fields__})

    def motion(self, role: str = "motion", *, path: Path | None = None, orientations: bool = False) -> Tracks:
        """The sensors (or with "face", the markers) under our names, with the stated lag applied.

        `path` reads another file of the same system, such as a bite plate's.
        """
        path, layout = path or self.file(role), self.layout(role)
        tracks = read_motion(path, layout, orientations=True) if orientations else load_tracks(path, layout)
        tracks = with_standard_names(renamed(tracks, self.settings[role].get("rename", {})))
        return tracks.shifted(self.settings[role].get("lag", 0.0))

    def sound(self, channel: int | None = None) -> SoundSource:
        path, channel = self.file("sound"), channel or self.settings["sound"].get("channel")
        return (
            mview_sound(path, channel) if path.suffix.lower() == ".mat" else SoundFile(path, channel=channel)
        )

    def labels(self, tier: str | None = None) -> list[Interval]:
        """The intervals of one tier, and none if the take has no labels."""
        tiers = read_labels(self.files["labels"]) if "labels" in self.files else {}
        return choose_tier(tiers, tier or self.settings["labels"].get("tier"), self.name) if tiers else []

    def palate(self) -> np.ndarray | None:
        named = self.settings["motion"].get("palate")
        return read_palate(self.folder / named, self.layout()) if named else None

    def video(self, *, mouths: bool = False) -> FaceVideo:
        settings = self.settings["video"]
        box = settings.get("mouth_box")
        face = track_speaker(
            self.file("video"), tracker=settings.get("tracker"), mouth_box=box, mouths=mouths
        )
        return FaceVideo(face.measures.shifted(settings.get("lag", 0.0)), face.lips, face.mouths)

    def markers(self) -> Tracks:
        """The face's points: those of a face file, or else the motion file's that are not in the mouth."""
        if "face" in self.files:
            return self.motion("face")
        motion = self.motion()
        return motion.select(n for n in motion if not n.startswith(("tongue_", "velum_", "upper_incisor_")))

    def face_measures(self) -> Tracks:
        """From a face file, else from video, else from the lip and jaw sensors."""
        if "face" not in self.files and "video" in self.files and not self.settings["video"].get("mouth_box"):
            return self.video().measures
        return as_measures(self.markers())
