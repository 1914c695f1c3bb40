"""Following every face in a video with one tracker, and keeping each one's identity."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np

from tonguetrace.cores import usable_cores
from tonguetrace.face.mesh import Region
from tonguetrace.io.video import Picture

MOUTH_SIZE = (33, 23)
EYE_DISTANCE = 63.0  # mm between an adult's pupils
_MOST_FACES = 4
_LOOK_AROUND = 25  # frames between searches for new faces
_SAME_PLACE = 0.4


class Sighting(NamedTuple):
    """One face in one frame."""

    region: Region
    values: np.ndarray  # whatever the tracker needs of this frame to make its measures
    mouth: np.ndarray | None  # stabilised, 23 × 33 × RGB
    state: Any = None
    appearance: np.ndarray | None = None  # a value for each of `APPEARANCE`


class Tracker(Protocol):
    lag: int  # how many frames old the sighting may be that a frame starts from

    def detect(self, picture: Picture) -> list[Region]: ...

    def follow(self, picture: Picture, region: Region, state: Any) -> Sighting | None: ...

    def finish(self, values: np.ndarray, eye_distance: float | None) -> tuple[np.ndarray, ...]:
        """From the frames with a face: distances, shares, and four lip points in pixels."""


@dataclass
class Face:
    region: Region
    state: Any = None
    lost: bool = False
    searched_at: int = 0
    frames: list[int] = field(default_factory=list)
    values: list[np.ndarray] = field(default_factory=list)
    mouths: list[np.ndarray | None] = field(default_factory=list)
    appearances: list[np.ndarray | None] = field(default_factory=list)


def follow_faces(
    pictures: Iterable[Picture], tracker: Tracker, *, keep_mouths: bool
) -> tuple[np.ndarray, list[Face]]:
    """The time of every frame, and each face with the frames in which it was seen."""
    times: list[float] = []
    faces: list[Face] = []
    pending: deque[tuple[int, Face, Future[Sighting | None]]] = deque()

    def collect(up_to: int) -> None:
        while pending and pending[0][0] <= up_to:
            frame, face, future = pending.popleft()
            if (sighting := future.result()) is None:
                face.lost |= frame >= face.searched_at
                continue
            face.region, face.state = sighting.region, sighting.state
            face.frames.append(frame)
            face.values.append(sighting.values)
            face.mouths.append(sighting.mouth if keep_mouths else None)
            face.appearances.append(sighting.appearance)

    # The lag is fixed, so the result does not depend on how many threads there are.
    with _one_opencv_thread(), ThreadPoolExecutor(min(usable_cores(), tracker.lag)) as pool:
        for frame, picture in enumerate(pictures):
            times.append(picture.time)
            collect(frame - tracker.lag)
            unseen_for = frame - max((face.frames[-1] for face in faces if face.frames), default=0)
            searching = all(face.lost for face in faces) and (unseen_for < 50 or frame % 5 == 0)
            if searching or frame % _LOOK_AROUND == 0:
                _admit(faces, tracker.detect(picture), frame)
            for face in faces:
                if not face.lost:
                    pending.append(
                        (frame, face, pool.submit(tracker.follow, picture, face.region, face.state))
                    )
        collect(len(times))
    return np.array(times), [face for face in faces if face.frames]


@contextmanager
def _one_opencv_thread() -> Iterator[None]:
    """Its own threads gain nothing on patches this small, and take the cores from ours."""
    import cv2

    before = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        yield
    finally:
        cv2.setNumThreads(before)


def _admit(faces: list[Face], regions: list[Region], frame: int) -> None:
    """Give each newly found region to the lost face that it most likely is, or to a new one."""
    faces[:] = [face for face in faces if face.frames or not face.lost]
    for region in regions:
        if any(not face.lost and face.region.distance(region) < _SAME_PLACE for face in faces):
            continue
        nearest = min((f for f in faces if f.lost), key=lambda f: f.region.distance(region), default=None)
        alone = len(faces) == len(regions) == 1
        if nearest and (alone or nearest.region.distance(region) < 2 * _SAME_PLACE):
            nearest.region, nearest.lost, nearest.searched_at = region, False, frame
        elif sum(not face.lost for face in faces) < _MOST_FACES:
            faces.append(Face(region, searched_at=frame))
