"""A take as the viewer shows it, and as data for its scripts."""

import math
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tonguetrace.acoustics.measures import measure_acoustics
from tonguetrace.corpus.take import Take
from tonguetrace.io.labels import Tiers
from tonguetrace.io.sound import Sound
from tonguetrace.pages.drawing import Drawing
from tonguetrace.pages.media import LEAD_IN, encoded_picture, encoded_sound
from tonguetrace.pages.packing import base64_text, packed, packed_tracks
from tonguetrace.tracks import Tracks

_MOST_FRAMES = 90_000  # half an hour of an estimate
_POSE_SCALE = 50  # steps to a millimetre, which no screen shows
_FORMANTS = ("f1", "f2", "f3")
_ESTIMATED_FROM = {"sound": " from sound", "face": " from the face", "both": " from sound and face", None: ""}


@dataclass(frozen=True)
class ShownTake:
    """`tracks` are in the frame of the page's drawing. `remarks` are sentences on what was done to them."""

    name: str
    tracks: Tracks
    is_estimate: bool
    sound: Sound | None
    picture: Path | None
    tiers: Tiers
    remarks: tuple[str, ...] = ()

    @classmethod
    def of(cls, take: Take, tracks: Tracks) -> "ShownTake":
        sound = take.samples if take.has_sound else None
        return cls(take.name, tracks, take.is_estimate, sound, take.picture, take.tiers)

    @property
    def duration(self) -> float:
        return max(
            float(self.tracks.time[-1] + 1 / self.tracks.rate), self.sound.duration if self.sound else 0
        )

    def to_json(self, drawing: Drawing, pool: Executor) -> dict[str, Any]:
        """The sound and the picture are encoded in `pool`, beside the rest."""
        sound = self.sound and pool.submit(_sound_data, self.sound)
        picture = self.picture and pool.submit(encoded_picture, self.picture)
        stride = math.ceil(len(self.tracks) / _MOST_FRAMES)
        kept = slice(None, None, stride)
        tracks = self.tracks.frames(kept)
        unknown = tracks.frames(slice(1)).with_channels({name: np.full(1, np.nan) for name in tracks})
        sensors = None if self.is_estimate else drawing.sensors(tracks)
        poses = drawing.poses(tracks)
        return {
            "name": self.name,
            "origin": "estimated" if self.is_estimate else "measured",
            "kind": self._kind(drawing),
            "remarks": [*self.remarks, *([f"One frame in {stride} is shown."] if stride > 1 else [])],
            "duration": self.duration,
            "tracks": packed_tracks(drawing.readings(self.tracks).frames(kept)),
            "poses": packed(poses, _POSE_SCALE),
            "unknownPose": packed(drawing.poses(unknown), _POSE_SCALE),
            "usedDrivers": np.flatnonzero((poses > 0).any(axis=0)).tolist(),
            "sensors": None if sensors is None else packed(sensors, _POSE_SCALE),
            "tiers": _tier_data(self.tiers),
            "sound": sound.result() if sound else None,
            "video": (
                {"bytes": base64_text(picture.result()), "lag": tracks.origin.face_lag} if picture else None
            ),
        }

    def _kind(self, drawing: Drawing) -> str:
        if self.is_estimate:
            return f"estimated{_ESTIMATED_FROM[self.tracks.origin.estimated_from]}, not measured"
        return drawing.when_measured


def _sound_data(sound: Sound) -> dict[str, Any]:
    formants = measure_acoustics(sound.samples, sample_rate=sound.sample_rate).select(_FORMANTS)
    return {
        "bytes": base64_text(encoded_sound(sound, with_lead_in=True)),
        "leadIn": LEAD_IN,
        "formants": packed_tracks(formants),
    }


def _tier_data(tiers: Tiers) -> list[dict[str, Any]]:
    """Stretches with no label are left out, so that stepping passes over them."""
    return [
        {
            "name": name,
            "intervals": [
                {"start": round(float(start), 6), "end": round(float(end), 6), "label": label}
                for start, end, label in sorted(intervals)
                if label.strip()
            ],
        }
        for name, intervals in tiers.items()
    ]
