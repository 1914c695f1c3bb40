"""What the viewer draws over its timeline: a head, or an ultrasound contour."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from tonguetrace.corpus.take import Take
from tonguetrace.motion.derived import derive_channels
from tonguetrace.tracks import Tracks, coordinates
from tonguetrace.tract.pose import pose_rows, sensor_points
from tonguetrace.tract.scene import scene_of
from tonguetrace.tract.shapes import Scene


class Drawing(Protocol):
    """The scene of one take, into which another may be carried."""

    when_measured: str  # how much of the picture a measurement vouches for

    @property
    def tracks(self) -> Tracks: ...

    def scene(self) -> Scene: ...

    def readings(self, tracks: Tracks) -> Tracks:
        """The channels that the timeline offers."""

    def poses(self, tracks: Tracks) -> np.ndarray:
        """Frames × the scene's drivers."""

    def sensors(self, tracks: Tracks) -> np.ndarray | None:
        """Frames × (x, z, x, z and so on) of the points to mark."""

    def carry_in(self, other: Take) -> tuple[Tracks, bool]:
        """Another take's tracks in this scene, and whether that took away their offset."""


def drawing_of(take: Take) -> Drawing:
    return HeadDrawing(take)


@dataclass
class HeadDrawing:
    take: Take
    when_measured: str = "measured; the head around the sensors is a drawing"

    @property
    def tracks(self) -> Tracks:
        return self.take.fitted_tracks

    def scene(self) -> Scene:
        return scene_of(self.take.tract)

    def readings(self, tracks: Tracks) -> Tracks:
        """The lips read as `convert --derived` gives them, and not as they were fitted to be drawn."""
        fitted = {"lip_aperture", "lip_protrusion"} - set(self.take.tracks)
        return derive_channels(tracks.select(n for n in tracks if n not in fitted), palate=self.take.palate())

    def poses(self, tracks: Tracks) -> np.ndarray:
        return pose_rows(tracks, self.take.tract)

    def sensors(self, tracks: Tracks) -> np.ndarray:
        return sensor_points(tracks, self.take.tract).reshape(len(tracks), -1)

    def carry_in(self, other: Take) -> tuple[Tracks, bool]:
        tracks, tract, own = other.fitted_tracks, self.take.tract, other.tract
        if tracks.origin.tract is not None and tracks.origin.tract == self.tracks.origin.tract:
            return tracks, False
        back = replace(tract, turn=-tract.turn, shift=(0.0, 0.0))
        channels = {
            name: tracks[name] for name in tracks if name.endswith("_sd") or name in ("velum", "voicing")
        }
        for point in set(tract.rest) & set(own.rest) & set(self.tracks.points):
            movement = back.place(own.movement(tracks, point))
            placed = (
                movement
                - np.nanmean(movement, axis=0)
                + np.nanmean(self.tracks.array(coordinates([point])), axis=0)
            )
            channels |= dict(zip(coordinates([point]), placed.T, strict=True))
        moved = replace(tracks, channels=channels)
        return tract.describe(moved.with_channels(tract.lips(moved))), True
