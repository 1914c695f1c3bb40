"""A copy of a video with the tracking drawn on it."""

from collections.abc import Iterator

import cv2
import numpy as np

from tonguetrace.face.measuring import FaceVideo
from tonguetrace.io.paths import PathLike
from tonguetrace.io.sound import NoSoundError, SeveralSpeakersError, read_sound
from tonguetrace.io.video import read_pictures, write_mp4
from tonguetrace.io.writing import replacing

_SUBPIXEL_BITS = 4


def draw_tracking(video: PathLike, face: FaceVideo, path: PathLike) -> None:
    try:
        sound = read_sound(video)
    except SeveralSpeakersError as error:
        sound = read_sound(video, channel=error.channels[0])
    except NoSoundError:
        sound = None
    with replacing(path) as partial, open(partial, "wb") as file:
        write_mp4(file, _drawn(video, face), sound)


def _drawn(video: PathLike, face: FaceVideo) -> Iterator[tuple[float, np.ndarray]]:
    angles = np.linspace(0, 2 * np.pi, 32, endpoint=False)[:, None]
    for index, picture in enumerate(read_pictures(video)):
        image, caption = picture.whole(), "no face"
        size = max(1, round(min(picture.size) / 400))
        if np.isfinite(face.lips[index]).all():
            left, right, upper, lower = face.lips[index]
            middle = (left + right) / 2
            bulge = np.where(np.sin(angles) > 0, upper - middle, lower - middle) * np.sin(angles) ** 2
            contour = (middle + np.cos(angles) * (right - middle) + bulge) * 2**_SUBPIXEL_BITS
            cv2.polylines(
                image, [contour.astype(np.int32)], True, (60, 255, 120), size, cv2.LINE_AA, _SUBPIXEL_BITS
            )
            height, width = (face.measures[name][index] for name in ("mouth_height", "mouth_width"))
            caption = f"height {height:4.1f} mm  width {width:4.1f} mm"
        cv2.rectangle(image, (0, 0), (image.shape[1], 24 * size), (0, 0, 0), -1)
        cv2.putText(
            image,
            caption,
            (6 * size, 17 * size),
            cv2.FONT_HERSHEY_SIMPLEX,
            0.5 * size,
            (255, 255, 255),
            size,
            cv2.LINE_AA,
        )
        yield picture.time, image
