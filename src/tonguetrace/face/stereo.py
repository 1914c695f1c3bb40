"""Two calibrated cameras, and true 3D lip measures from them (Goecke et al., section 2.1)."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.face.measuring import FaceVideo, track_face
from tonguetrace.io.guard import reading
from tonguetrace.io.paths import PathLike
from tonguetrace.io.table import write_json
from tonguetrace.io.video import Picture, read_pictures
from tonguetrace.io.writing import claim
from tonguetrace.tracks import Tracks, coordinates

FORMAT_VERSION = 1
SPLITS = ("side-by-side", "top-bottom")
LIP_POINTS = ("right_lip_corner", "left_lip_corner", "upper_lip", "lower_lip")
_FEWEST_PAIRS, _MOST_PAIRS = 3, 60
_FRAMES_BETWEEN_PAIRS = 10  # in a video, neighbouring frames show the board in the same pose


@dataclass(frozen=True)
class StereoRig:
    """OpenCV's camera model. Lengths are in mm, in the first camera's frame."""

    matrices: np.ndarray
    distortions: np.ndarray
    rotation: np.ndarray
    translation: np.ndarray
    size: np.ndarray  # of a view, in pixels
    error: np.ndarray  # RMS, in pixels

    @property
    def baseline(self) -> float:
        """How far apart the cameras are, in mm."""
        return float(np.linalg.norm(self.translation))

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write JSON. Without `force`, it replaces only an unchanged result of tonguetrace."""
        write_json(claim(path, suffixes=[".json"], force=force), {"format": FORMAT_VERSION, **vars(self)})

    @classmethod
    def load(cls, path: PathLike) -> "StereoRig":
        """Open what `save` wrote."""
        with reading(path := Path(path), "a stereo calibration", TypeError):  # JSON of another shape
            stored = json.loads(path.read_text("utf-8-sig"))
            if stored["format"] > FORMAT_VERSION:
                raise TonguetraceError(f"{path}: was saved by a later tonguetrace; upgrade to open it")
            return cls(*(np.array(stored[field.name], float) for field in fields(cls)))

    def triangulate(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Points in mm from their pixels in both views, … × 2 to … × 3. NaN stays NaN."""
        views = np.array([first.reshape(-1, 2), second.reshape(-1, 2)], float)
        seen = np.isfinite(views).all(axis=(0, 2))
        points = np.full((len(seen), 3), np.nan)
        if seen.any():
            rays = [
                cv2.undistortPoints(view[seen][:, None], matrix, distortion).reshape(-1, 2).T
                for view, matrix, distortion in zip(views, self.matrices, self.distortions, strict=True)
            ]
            found = cv2.triangulatePoints(
                np.eye(3, 4), np.column_stack([self.rotation, self.translation]), *rays
            )
            points[seen] = (found[:3] / found[3]).T
        return points.reshape(*first.shape[:-1], 3)


def chessboard_corners(picture: Picture, board: tuple[int, int]) -> np.ndarray | None:
    grey = cv2.cvtColor(picture.whole(), cv2.COLOR_RGB2GRAY)
    found, corners = cv2.findChessboardCorners(
        grey, board, flags=cv2.CALIB_CB_ADAPTIVE_THRESH | cv2.CALIB_CB_FAST_CHECK
    )
    if not found:
        return None
    spacing = np.linalg.norm(np.diff(corners.reshape(board[1], board[0], 2), axis=1), axis=2).min()
    stop = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_MAX_ITER, 30, 0.01)
    reach = max(2, int(spacing / 4))
    return cv2.cornerSubPix(grey, corners, (reach, reach), (-1, -1), stop).reshape(-1, 2)


def calibrate_stereo(
    left: Sequence[PathLike],
    right: Sequence[PathLike] = (),
    *,
    square: float,
    corners: tuple[int, int] = (9, 6),
    split: str | None = None,
) -> StereoRig:
    """Calibrate two cameras from stills or videos of a chessboard, whose squares are `square` mm.

    `left` and `right` are the cameras' files, in the same order, and `corners` counts the board's inner
    corners. Where one picture holds both views, give only `left`, and `split` as "side-by-side" or
    "top-bottom".

    >>> rig = calibrate_stereo(["left.mp4"], ["right.mp4"], square=25)  # doctest: +SKIP
    >>> rig.save("rig.json")  # doctest: +SKIP
    """
    return calibrate(picture_pairs(left, right, split), corners, square)


def calibrate(pairs: Iterable[tuple[Picture, Picture]], board: tuple[int, int], square: float) -> StereoRig:
    """From pairs of views of a chessboard with `board` inner corners and squares of `square` mm."""
    views, size = [], (0, 0)
    for pair in pairs:
        first, second = (chessboard_corners(picture, board) for picture in pair)
        if first is not None and second is not None:
            # A board looks the same upside down, and the two views must count from the same end.
            same_way = (first[-1] - first[0]) @ (second[-1] - second[0]) > 0
            views.append((first, second if same_way else second[::-1].copy()))
            size = pair[0].size
    if len(views) < _FEWEST_PAIRS:
        raise TonguetraceError(
            f"a chessboard of {board[0]}×{board[1]} inner corners shows in both views of "
            f"{len(views)} pairs, and {_FEWEST_PAIRS} are the fewest that will do"
        )
    firsts, seconds = map(list, zip(*views[:: 1 + len(views) // _MOST_PAIRS], strict=True))
    grid = np.mgrid[: board[1], : board[0]][::-1].reshape(2, -1).T * square
    boards = [np.pad(grid, ((0, 0), (0, 1))).astype(np.float32)] * len(firsts)
    # Each camera's own matrix and distortion, as a start for fitting both together.
    first_alone, second_alone = (
        cv2.calibrateCamera(boards, seen, size, None, None)[1:3] for seen in (firsts, seconds)
    )
    error, *cameras, rotation, translation = cv2.stereoCalibrate(
        boards, firsts, seconds, *first_alone, *second_alone, size, flags=cv2.CALIB_USE_INTRINSIC_GUESS
    )[:7]
    return StereoRig(
        np.array(cameras[::2]),
        np.array(cameras[1::2]),
        rotation,
        translation.ravel(),
        np.array(size),
        np.array(error),
    )


def half(split: str, index: int) -> Callable[[Picture], Picture]:
    """Takes one of the two views that share a picture."""
    if split not in SPLITS:
        raise TonguetraceError(f"the split is {' or '.join(SPLITS)}, not {split!r}")

    def view(picture: Picture) -> Picture:
        width, height = picture.size
        if split == "side-by-side":
            return picture.part(index * (width // 2), 0, width // 2, height)
        return picture.part(0, index * (height // 2), width, height // 2)

    return view


def picture_pairs(
    firsts: Sequence[PathLike], seconds: Sequence[PathLike], split: str | None
) -> Iterator[tuple[Picture, Picture]]:
    """From stills or videos: two lists of files, or one list with both views in each picture."""
    if not split and len(firsts) != len(seconds):
        raise TonguetraceError(
            f"{len(firsts)} files of one camera do not pair with {len(seconds)} of the other"
        )
    for index, first in enumerate(firsts):
        pairs: Iterator[tuple[Picture, Picture]]
        if split:
            pairs = ((half(split, 0)(both), half(split, 1)(both)) for both in read_pictures(first))
        else:
            pairs = zip(read_pictures(first), read_pictures(seconds[index]), strict=False)
        yield from islice(pairs, 0, None, _FRAMES_BETWEEN_PAIRS)


def measure_stereo(
    videos: Sequence[PathLike],
    rig: StereoRig | PathLike,
    *,
    split: str | None = None,
    tracker: str | None = None,
) -> Tracks:
    """Face measures, and the four lip points in 3D, from two videos or from one that is `split`.

    `rig` is from `calibrate_stereo`, or the file that it was saved as.

    >>> lips = measure_stereo(["left.mp4", "right.mp4"], "rig.json")  # doctest: +SKIP
    """
    rig = rig if isinstance(rig, StereoRig) else StereoRig.load(rig)
    if len(videos) != (1 if split else 2):
        raise TonguetraceError("stereo takes two videos, or one with --split")
    views = []
    for index, video in enumerate([videos[0], videos[-1]]):
        part = half(split, index) if split else None
        picture = next(read_pictures(video))
        if (size := (part(picture) if part else picture).size) != tuple(rig.size):
            raise TonguetraceError(
                f"{video}: a view has {size} pixels, but the calibration's has {tuple(map(int, rig.size))}"
            )
        views.append(track_face(video, tracker=tracker, part=part))
    return stereo_measures(*views, rig=rig)


def _lips_at(face: FaceVideo, time: np.ndarray) -> np.ndarray:
    """Its lip points at the other camera's times."""
    pixels = Tracks.from_array(
        face.measures.time, face.lips.reshape(len(face.lips), -1), coordinates(LIP_POINTS, "xy")
    )
    return pixels.at(time).array().reshape(len(time), -1, 2)


def stereo_measures(first: FaceVideo, second: FaceVideo, *, rig: StereoRig) -> Tracks:
    measures = first.measures
    points = rig.triangulate(first.lips, _lips_at(second, measures.time))
    right, left, upper, lower = points.transpose(1, 0, 2)
    width = np.linalg.norm(left - right, axis=1)
    across = (left - right) / width[:, None]
    # Lips protrude from the line between their corners, towards the cameras.
    cameras = -rig.rotation.T @ rig.translation / 2
    forward = cameras - (left + right) / 2
    forward -= across * (forward * across).sum(axis=1, keepdims=True)
    forward /= np.linalg.norm(forward, axis=1, keepdims=True)
    true_scale = np.nanmedian(width / measures["mouth_width"])
    distances = {
        "mouth_height": np.linalg.norm(upper - lower, axis=1) * (measures["mouth_height"] != 0),
        "mouth_width": width,
        "jaw_drop": measures["jaw_drop"] * true_scale,
        "upper_lip_protrusion": ((upper - (left + right) / 2) * forward).sum(axis=1),
        "lower_lip_protrusion": ((lower - (left + right) / 2) * forward).sum(axis=1),
    }
    # The speaker faces the first camera, whose z is away from it, x to the right and y down.
    ours = (points[..., [2, 0, 1]] * [-1, 1, -1]).reshape(len(points), -1).T
    channels = distances | dict(zip(coordinates(LIP_POINTS, "xyz"), ours, strict=True))
    tracks = measures.with_channels({name: v.astype(np.float32) for name, v in channels.items()}, "mm")
    tracks = tracks.with_channels({"confidence": measures["confidence"] * np.isfinite(width)})
    return tracks.noting(scale="stereo", protrusion="measured").with_origin(face_input="stereo")
