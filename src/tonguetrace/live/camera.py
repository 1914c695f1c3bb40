"""Lip measures from a browser's camera, a picture at a time."""

from functools import cached_property

import av
import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.face.following import EYE_DISTANCE
from tonguetrace.face.landmark_tracker import LandmarkTracker
from tonguetrace.face.mesh import Region
from tonguetrace.face.mesh_model import face_model
from tonguetrace.io.video import Picture
from tonguetrace.tracks import Tracks


class Camera:
    def __init__(self) -> None:
        self._region: Region | None = None

    @cached_property
    def _tracker(self) -> LandmarkTracker:
        return LandmarkTracker(face_model())

    def measure(self, jpeg: bytes, time: float) -> Tracks | None:
        """One frame of face measures, or None if no face is seen."""
        try:
            (frame,) = av.CodecContext.create("mjpeg", "r").decode(av.Packet(jpeg))
        except (av.FFmpegError, ValueError) as error:
            raise TonguetraceError("the camera's picture cannot be read") from error
        picture = Picture(frame, time)
        region = self._region or next(iter(self._tracker.detect(picture)), None)
        sighting = region and self._tracker.follow(picture, region)
        self._region = sighting.region if sighting else None
        if not sighting:
            return None
        distances, shares, _ = self._tracker.finish(sighting.values[None], EYE_DISTANCE)
        channels = {
            "mouth_height": distances[:, 0],
            "mouth_width": distances[:, 1],
            "confidence": shares[:, 2],
        }
        return Tracks(np.array([time]), channels).with_origin(face_input="camera")
