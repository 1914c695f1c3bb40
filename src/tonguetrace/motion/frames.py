"""Frames of reference: Procrustes alignment, head correction and the bite plane."""

from collections.abc import Collection, Sequence

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.readers.raw import ANGLES
from tonguetrace.tracks import QUATERNION, Tracks, coordinates

# Points map as `points @ rotation + shift`. Both parts may have a leading axis of frames.
Rigid = tuple[np.ndarray, np.ndarray]


def positions(tracks: Tracks, points: Sequence[str]) -> np.ndarray:
    """Frames × points × (x, y, z)."""
    return tracks.array(coordinates(points, "xyz")).reshape(len(tracks), len(points), 3)


def rigid_transform(source: np.ndarray, target: np.ndarray) -> Rigid:
    """The rotation and shift that take points closest to `target` (orthogonal Procrustes)."""
    source_mean, target_mean = (source.mean(axis=-2, keepdims=True), target.mean(axis=-2, keepdims=True))
    left, _, right = np.linalg.svd((source - source_mean).swapaxes(-1, -2) @ (target - target_mean))
    left[..., -1] *= np.sign(np.linalg.det(left @ right))[..., None]  # never a mirror image
    rotation = left @ right
    return rotation, (target_mean - source_mean @ rotation)[..., 0, :]


def without_orientations(tracks: Tracks, kinds: Collection[str] = (*QUATERNION, *ANGLES)) -> Tracks:
    orientations = set(coordinates(tracks.points, kinds))
    return tracks.select(name for name in tracks if name not in orientations)


def continuous_quaternions(tracks: Tracks, points: Sequence[str]) -> dict[str, np.ndarray]:
    """The orientations of those `points` that have one, free of flips: q and -q are one rotation."""
    channels: dict[str, np.ndarray] = {}
    for point in points:
        if all(name in tracks for name in coordinates([point], QUATERNION)):
            values = tracks.array(coordinates([point], QUATERNION))
            known = np.flatnonzero(np.isfinite(values).all(axis=1))
            flips = (values[known[1:]] * values[known[:-1]]).sum(axis=1) < 0
            values[known[1:][flips.cumsum() % 2 == 1]] *= -1
            channels |= dict(zip(coordinates([point], QUATERNION), values.T, strict=True))
    return channels


def transformed(tracks: Tracks, transform: Rigid) -> Tracks:
    """Move every sensor, and turn its quaternion. Angles in a system's own terms would not hold, and go."""
    rotation, shift = transform
    moved = positions(tracks, tracks.points) @ rotation + shift[..., None, :]
    channels = dict(zip(coordinates(tracks.points, "xyz"), moved.reshape(len(tracks), -1).T, strict=True))
    for point in tracks.points:
        if f"{point}_q0" in tracks:
            names = coordinates([point], QUATERNION)
            turned = _as_quaternions(rotation.swapaxes(-1, -2) @ _as_matrices(tracks.array(names)))
            channels |= dict(zip(names, turned.T, strict=True))
    return without_orientations(tracks, set(ANGLES) - {"rms"}).with_channels(channels)


def align_systems(source: Tracks, target: Tracks) -> Rigid:
    """From one system's frame to another's, by still sensors that both saw under the same names."""
    shared = [point for point in source.points if point in target.points]
    means = [np.nanmedian(positions(tracks, shared), axis=0) for tracks in (source, target)]
    _require_a_plane(means[0], shared)
    return rigid_transform(*means)


def correct_head(tracks: Tracks, references: Sequence[str], pose: np.ndarray | None = None) -> Tracks:
    """Take out the head's movement, by three reference sensors or more, or by one with 6 degrees.

    The references end at `pose` (references × 3), or else where they usually are in this take.
    One sensor with an orientation becomes the origin and the axes. Frames that lack too many
    references are NaN.
    """
    require_references(tracks, references)
    seen = positions(tracks, references)
    if len(references) == 1:
        rotation = _as_matrices(tracks.array(coordinates(references, QUATERNION)))
        return transformed(tracks, (rotation, -(seen @ rotation)[:, 0]))
    pose = usual_pose(tracks, references) if pose is None else pose
    _require_a_plane(pose, references)
    rotation, shift = np.full((len(tracks), 3, 3), np.nan), np.full((len(tracks), 3), np.nan)
    known = np.isfinite(seen).all(axis=2)
    for pattern in np.unique(known[known.sum(axis=1) >= 3], axis=0):
        rows = (known == pattern).all(axis=1)
        rotation[rows], shift[rows] = rigid_transform(seen[rows][:, pattern], pose[pattern])
    return transformed(tracks, (rotation, shift))


def require_references(tracks: Tracks, references: Sequence[str]) -> None:
    source = tracks.origin.source or "tracks"
    if lacking := [name for name in references if name not in tracks.points]:
        raise TonguetraceError(
            f"{source}: has no sensor {', '.join(lacking)}; there are {', '.join(tracks.points)}"
        )
    if len(references) == 1 and f"{references[0]}_q0" not in tracks:
        raise TonguetraceError(
            f"{source}: {references[0]} has no orientation, so give three references or more"
        )


def usual_pose(tracks: Tracks, references: Sequence[str]) -> np.ndarray:
    """The references' mean shape, free of the head's turning, placed where it usually is."""
    seen = positions(tracks, references)
    seen = seen[np.isfinite(seen).all(axis=(1, 2))]
    if not len(seen):
        source = tracks.origin.source or "tracks"
        raise TonguetraceError(f"{source}: no frame has all of {', '.join(references)}")
    rotation, shift = rigid_transform(seen, np.median(seen, axis=0))
    return np.median(seen @ rotation + shift[:, None], axis=0)


def bite_plane(origin: np.ndarray, behind: np.ndarray, above: np.ndarray) -> Rigid:
    """The frame with its origin at the incisors and x along the bite plane's midline.

    `origin` is the bite plate's front. `behind` is one more point on its midline, or two at the
    molars. `above` is a point over the plane, such as the nose; with one point behind, it must be
    on the midline.
    """
    behind = np.atleast_2d(behind)
    forward = origin - behind.mean(axis=0)
    up = above - origin
    if len(behind) > 1:
        normal = np.cross(forward, behind[1] - behind[0])
        up = normal * np.sign(normal @ up)
    left = np.cross(up, forward)
    if not np.linalg.norm(left) > 1e-6:
        raise TonguetraceError("the bite plane's points are missing, or lie on one line")
    axes = np.column_stack([forward, left, np.cross(forward, left)])
    rotation = axes / np.linalg.norm(axes, axis=0)
    return rotation, -origin @ rotation


def _require_a_plane(points: np.ndarray, names: Sequence[str]) -> None:
    known = len(points) >= 3 and np.isfinite(points).all()
    if not known or np.linalg.svd(points - points.mean(axis=0), compute_uv=False)[1] < 1:
        raise TonguetraceError(
            f"need three working sensors that are not on one line, and have: {', '.join(names)}"
        )


def _as_matrices(quaternions: np.ndarray) -> np.ndarray:
    """From frames × 4, scalar first. A frame with no orientation is NaN."""
    from scipy.spatial.transform import Rotation

    known = np.isfinite(quaternions).all(axis=1) & quaternions.any(axis=1)
    matrices = np.full((len(quaternions), 3, 3), np.nan)
    if known.any():
        matrices[known] = Rotation.from_quat(np.roll(quaternions[known], -1, axis=1)).as_matrix()
    return matrices


def _as_quaternions(matrices: np.ndarray) -> np.ndarray:
    from scipy.spatial.transform import Rotation

    known = np.isfinite(matrices).all(axis=(1, 2))
    quaternions = np.full((len(matrices), 4), np.nan)
    if known.any():
        quaternions[known] = np.roll(Rotation.from_matrix(matrices[known]).as_quat(canonical=True), 1, axis=1)
    return quaternions
