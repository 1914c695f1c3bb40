"""What the viewer draws over its timeline: a head, or an ultrasound contour."""

from dataclasses import dataclass

import numpy as np

from tonguetrace.corpus.take import Take
from tonguetrace.errors import TonguetraceError
from tonguetrace.motion.contours import contour_points
from tonguetrace.motion.derived import derive_channels
from tonguetrace.tracks import Tracks, coordinates
from tonguetrace.tract.adapt import carried_into
from tonguetrace.tract.contours import contour_rows, contour_scene
from tonguetrace.tract.pose import pose_rows, sensor_points
from tonguetrace.tract.scene import scene_of
from tonguetrace.tract.shapes import Scene

_USUAL_CHANNELS = ("tongue_tip_z", "tongue_body_x", "tongue_dorsum_z", "lip_aperture")


@dataclass(frozen=True)
class HeadDrawing:
    """The head of one take, into which another may be carried."""

    take: Take
    when_measured = "measured; the head around the sensors is a drawing"

    @property
    def tracks(self) -> Tracks:
        return self.take.fitted_tracks

    def scene(self) -> Scene:
        return scene_of(self.take.tract)

    def first_shown(self) -> list[str]:
        """The channels that the page opens with."""
        usual = [name for name in _USUAL_CHANNELS if name in self.tracks]
        return usual if len(usual) > 1 else [*coordinates(self.take.tract.sensors, "z"), *usual]

    def readings(self, tracks: Tracks) -> Tracks:
        """The channels to offer. The lips read as in `convert --derived`, not as they are drawn."""
        fitted = {"lip_aperture", "lip_protrusion"} - set(self.take.tracks)
        return derive_channels(tracks.select(n for n in tracks if n not in fitted), palate=self.take.palate())

    def poses(self, tracks: Tracks) -> np.ndarray:
        """Frames × the scene's drivers."""
        return pose_rows(tracks, self.take.tract)

    def sensors(self, tracks: Tracks) -> np.ndarray:
        """Frames × (x, z, x, z and so on) of the points to mark."""
        return sensor_points(tracks, self.take.tract).reshape(len(tracks), -1)

    def carry_in(self, other: Take) -> tuple[Tracks, str]:
        """Another take's tracks in this drawing, and a sentence on how they were placed."""
        carried = carried_into(other.fitted_tracks, other.tract, self.tracks, self.take.tract)
        if carried is other.fitted_tracks:
            return carried, "It is in the same head, so there was no offset to remove."
        return carried, "Its offset was removed: each point is moved to its mean place in A."


@dataclass(frozen=True)
class ContourDrawing:
    """As `HeadDrawing`, for a contour in the frame of its probe."""

    take: Take
    when_measured = "measured; a contour in the probe's frame, with the tip to the right"

    @property
    def tracks(self) -> Tracks:
        return self.take.tracks

    def scene(self) -> Scene:
        return contour_scene(self.tracks)

    def first_shown(self) -> list[str]:
        """The heights of a point in the front, the middle and the back."""
        seen = [
            name
            for name in coordinates(contour_points(self.tracks), "z")
            if np.isfinite(self.tracks[name]).any()
        ]
        return [seen[len(seen) * quarter // 4] for quarter in (1, 2, 3)]

    def readings(self, tracks: Tracks) -> Tracks:
        return tracks

    def poses(self, tracks: Tracks) -> np.ndarray:
        return contour_rows(tracks)

    def sensors(self, tracks: Tracks) -> np.ndarray:
        return tracks.array(coordinates(tracks.points))

    def carry_in(self, other: Take) -> tuple[Tracks, str]:
        points = contour_points(self.tracks)
        units = {tracks.units.get(f"{points[0]}_x", "mm") for tracks in (self.tracks, other.tracks)}
        if contour_points(other.tracks) != points or len(units) > 1:
            raise TonguetraceError(
                f"{other.name}: only a contour of the same {len(points)} points, in the same unit, "
                f"can lie over {self.take.name}; for an estimate, give a --model trained on such contours"
            )
        return other.tracks, "It is in its own probe's frame, with no offset removed."


Drawing = HeadDrawing | ContourDrawing


def drawing_of(take: Take) -> Drawing:
    return ContourDrawing(take) if contour_points(take.tracks) else HeadDrawing(take)
