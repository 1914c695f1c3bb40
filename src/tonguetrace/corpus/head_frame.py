"""The frame that all of one speaker's takes are brought to: the head held still, the bite plane level."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from tonguetrace.corpus.settings import BitePlane, PrepareSettings
from tonguetrace.corpus.take import Take
from tonguetrace.errors import TonguetraceError
from tonguetrace.motion import frames
from tonguetrace.motion.means import known_mean, less_mean
from tonguetrace.tracks import Tracks, coordinates

_TAKES_TO_JUDGE = 8
# Correction takes movement out. Variance that grows by this much is the head's, put back in.
_VARIANCE_GROWN = 1.3


@dataclass(frozen=True)
class HeadFrame:
    references: tuple[str, ...] = ()
    pose: np.ndarray | None = None  # where three or more references are brought to
    is_relative: bool = False  # the system has taken the head's movement out already
    face_to_motion: frames.Rigid | None = None
    bite_plane: frames.Rigid | None = None

    @classmethod
    def of(cls, takes: Sequence[Take], steps: PrepareSettings, folder: Path) -> "HeadFrame":
        """From all of a speaker's takes, and the recordings in `folder` that `steps` name."""
        frame, first = cls(steps.references), takes[0]
        if steps.align:
            face = first.motion("face", path=folder / steps.align.face)
            motion = first.motion(path=folder / steps.align.motion)
            frame = replace(frame, face_to_motion=frames.align_systems(face, motion))
        if not (steps.references or steps.bite_plane):
            return frame
        examples = list(islice(frame._readable(takes), _TAKES_TO_JUDGE))
        plate = examples[0]
        if steps.bite_plane and steps.bite_plane.file:
            own = first.motion(path=folder / steps.bite_plane.file, orientations=True)
            plate = with_borrowed(own, plate, steps.references)
        if len(steps.references) > 1:
            frame = replace(frame, pose=frames.usual_pose(plate, steps.references))
        if steps.references and frame._adds_movement(examples):
            frame = replace(frame, is_relative=True)
        if steps.bite_plane:
            frame = replace(frame, bite_plane=_bite_plane(frame.place(plate), steps.bite_plane))
        return frame

    def place(self, tracks: Tracks, other: Tracks | None = None) -> Tracks:
        """`tracks` in this frame. `other` is the second system's, for references that only it has."""
        if self.is_relative and len(self.references) == 1:
            # The reference is the origin. Its own columns say where the head was in the room.
            origin = {name: np.zeros(len(tracks)) for name in coordinates(self.references, "xyz")}
            tracks = tracks.with_channels({name: origin[name] for name in origin if name in tracks})
        elif self.references and not self.is_relative:
            whole = with_borrowed(tracks, other, self.references) if other is not None else tracks
            corrected = frames.correct_head(whole, self.references, self.pose)
            tracks = corrected.select(name for name in corrected if name in tracks)
        return frames.transformed(tracks, self.bite_plane) if self.bite_plane else tracks

    def place_take(self, take: Take) -> Tracks:
        """A take's sensors in this frame, with nothing else done to them."""
        return self.place(take.motion(orientations=len(self.references) == 1), self._markers(take))

    def place_palate(self, trace: np.ndarray) -> np.ndarray:
        """Points × (x, z) from points × (x, y, z) in the head's frame. With no y, it lies on the midline."""
        if self.bite_plane is None:
            return trace[:, [0, 2]]
        rotation, shift = self.bite_plane
        x, y, z = trace.T
        if np.isnan(y).all():
            if abs(rotation[1, 1]) < np.sqrt(0.5):
                raise TonguetraceError("the palate needs all three coordinates to be turned so far")
            y = -(x * rotation[0, 1] + z * rotation[2, 1] + shift[1]) / rotation[1, 1]
        return (np.column_stack([x, y, z]) @ rotation + shift)[:, [0, 2]]

    def _markers(self, take: Take) -> Tracks | None:
        if self.face_to_motion is None or "face" not in take.files:
            return None
        return frames.transformed(take.motion("face"), self.face_to_motion)

    def _readable(self, takes: Sequence[Take]) -> Iterator[Tracks]:
        """The motion, with its references, of each take that has them. It is an error if none has."""
        errors = []
        for take in takes:
            try:
                motion, markers = take.motion(orientations=True), self._markers(take)
                motion = motion if markers is None else with_borrowed(motion, markers, self.references)
                frames.require_references(motion, self.references)
            except TonguetraceError as error:
                errors.append(error)
            else:
                yield motion
        if len(errors) == len(takes):
            raise errors[0]

    def _adds_movement(self, examples: Sequence[Tracks]) -> bool:
        """Whether correction would spread the other sensors, within the takes or from one to the next."""
        points = [p for p in examples[0].points if all(p in tracks.points for tracks in examples)]
        names = coordinates([point for point in points if point not in self.references], "xyz")
        before = [tracks.array(names) for tracks in examples]
        after = [self.place(tracks).array(names) for tracks in examples]
        within = [_variance(np.vstack(list(map(less_mean, arrays)))) for arrays in (before, after)]
        across = [_variance(np.vstack(arrays)) for arrays in (before, after)]
        return any(grown > _VARIANCE_GROWN * raw > 0 for raw, grown in (within, across))


def with_borrowed(tracks: Tracks, other: Tracks, points: Sequence[str]) -> Tracks:
    """Borrow those of `points` that only the other system has."""
    lacking = [point for point in points if point not in tracks.points]
    borrowed = other.select(channel for channel in other if channel.rpartition("_")[0] in lacking)
    return tracks.with_channels(borrowed.at(tracks.time).channels, "mm") if lacking else tracks


def _variance(values: np.ndarray) -> float:
    return float(np.nansum(known_mean(less_mean(values) ** 2)))


def _bite_plane(plate: Tracks, plane: BitePlane) -> frames.Rigid:
    points = frames.positions(plate, [plane.origin, plane.above, *plane.behind])
    origin, above, *behind = np.nanmedian(points, axis=0)
    return frames.bite_plane(origin, np.array(behind), above)
