"""The tracker that needs no download (Kjellström and Engwall 2009, section 3.4.1).

A particle filter follows a rectangle over the upper face. Its pose is position, width, height and
angle, and its likelihood weighs each pixel by how much that pixel varies. Lengths here are in the
mm of a face whose pupils are 63 mm apart, from the point between them.
"""

from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import cv2
import numpy as np

from tonguetrace.face import colour_lips
from tonguetrace.face.following import EYE_DISTANCE, MOUTH_SIZE, Sighting
from tonguetrace.face.lip_pixels import brightness_and_redness, ramp
from tonguetrace.face.mesh import Region
from tonguetrace.io.video import Picture

# The whole face, for finding one; its first rows are the upper face, for following it.
STEP, CORNER, SIZE, UPPER_ROWS = 3.5, np.array([-54.25, -28.0]), (32, 36), 24
_REGION_SIDE = 280.0
_PARTICLES = 80
# For x and y in mm, log width, log height, and angle.
_DIFFUSION = np.array([2.0, 2.0, 0.008, 0.008, 0.014])
_ANNEALING = (1.0, 0.5, 0.25, 0.12)
_GRID = np.mgrid[:UPPER_ROWS, : SIZE[0]][::-1].reshape(2, -1) * STEP + CORNER[:, None]
_VIEW_SIDE, _VIEW_STEP = 112, 1.75
_WORTH_A_LOOK, _IS_A_FACE, _LOST = 0.42, 0.58, 0.55  # correlations with the template
_MOST_TRIED = 5


class Following(NamedTuple):
    pose: np.ndarray  # x and y in pixels, log pixels a mm across and down, angle
    particles: np.ndarray  # about the pose, in the units of `_DIFFUSION`
    template: np.ndarray
    variance: np.ndarray
    rng: np.random.Generator


@cache
def _generic() -> tuple[np.ndarray, np.ndarray]:
    """A mean face and each pixel's variance, from training/face_template.py."""
    with (files("tonguetrace") / "data/face_template.npz").open("rb") as file:
        arrays = np.load(file)
        return arrays["mean"], arrays["variance"]


def contrast(grey: np.ndarray, step: float) -> np.ndarray:
    """Local contrast, so that neither light nor complexion counts. `step` is mm a pixel."""
    logged = np.log(grey.astype(np.float32) + 12)
    detail = cv2.GaussianBlur(logged, (0, 0), 2.0 / step) - cv2.GaussianBlur(logged, (0, 0), 11 / step)
    return detail / np.sqrt(cv2.GaussianBlur(detail**2, (0, 0), 16 / step) + 0.002)


def pose_transform(pose: np.ndarray, corner: np.ndarray, step: float) -> np.ndarray:
    """From the pixels of a patch of the face to those of the picture."""
    cos, sin = np.cos(pose[4]), np.sin(pose[4])
    axes = np.array([[cos, -sin], [sin, cos]]) * np.exp(pose[2:4])
    return np.column_stack([axes * step, pose[:2] + axes @ corner])


class TemplateTracker:
    lag = 1

    def detect(self, picture: Picture) -> list[Region]:
        image = picture.whole(480)
        grey, redness = brightness_and_redness(image)
        # Skin of any complexion is redder than it is green. A grey picture says nothing.
        skin = (redness > 4).astype(np.float32) if redness.std() > 3 else np.ones_like(grey)
        found = []
        for face_share in np.geomspace(0.16, 0.85, 16):
            zoom = SIZE[1] / (face_share * min(grey.shape))
            small, small_skin = (
                cv2.resize(a, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA) for a in (grey, skin)
            )
            likeness = cv2.matchTemplate(contrast(small, STEP), _generic()[0], cv2.TM_CCOEFF_NORMED)
            cover = cv2.boxFilter(small_skin, -1, SIZE, anchor=(0, 0))[: len(likeness), : likeness.shape[1]]
            likeness *= np.minimum(1, 0.5 + 0.7 * cover)
            pixels_a_mm = picture.size[0] / image.shape[1] / zoom / STEP
            peaks = (likeness > _WORTH_A_LOOK) & (likeness == cv2.dilate(likeness, np.ones((15, 15))))
            for row, column in np.argwhere(peaks):
                x, y = ((np.array([column, row]) + 0.5) * STEP - CORNER) * pixels_a_mm
                found.append((likeness[row, column], Region(x, y, _REGION_SIDE * pixels_a_mm, 0.0)))
        regions: list[Region] = []
        for likeness, region in sorted(found, reverse=True):
            if likeness > 0.8 * max(found)[0] and all(region.distance(other) > 0.4 for other in regions):
                regions.append(region)
        # Only once the pose is fitted does a face stand well apart from a mouth or a pattern.
        mean = _standardised(_generic()[0][:UPPER_ROWS].ravel())
        return [r for r in regions[:_MOST_TRIED] if (_start(picture, r).template * mean).mean() > _IS_A_FACE]

    def follow(self, picture: Picture, region: Region, state: Any) -> Sighting | None:
        if state is None:
            state = _start(picture, region)
        elif (region.x, region.y) != tuple(state.pose[:2]):  # found again, somewhere else
            state = _filter(picture, state._replace(pose=_pose_of(region)), (4.0, 3.0, 2.0))[0]
        state, pattern = _filter(picture, state, _ANNEALING)
        if not (likeness := float(pattern @ state.template / len(pattern))) > _LOST:
            return None
        # This face's own variance takes over from the generic one, where it blinks or speaks.
        variance = 0.98 * state.variance + 0.02 * ((pattern - state.template) ** 2 + 0.02)
        patch = picture.sample(
            pose_transform(state.pose, colour_lips.CORNER, colour_lips.STEP), colour_lips.SIZE
        )
        values = np.r_[state.pose, ramp(likeness, _LOST, 0.85), colour_lips.profiles(patch)]
        mouth = cv2.resize(patch[colour_lips.MOUTH_ROWS], MOUTH_SIZE, interpolation=cv2.INTER_AREA)
        x, y, across, down, angle = state.pose
        region = Region(x, y, _REGION_SIDE * np.exp((across + down) / 2), angle)
        return Sighting(region, values.astype(np.float32), mouth, state._replace(variance=variance))

    def finish(self, values: np.ndarray, eye_distance: float | None) -> tuple[np.ndarray, ...]:
        distances, teeth, lips = colour_lips.measure(values[:, 6:])
        transforms = np.array([pose_transform(pose, np.zeros(2), 1) for pose in values[:, :5]])
        pixels = lips @ transforms[:, :, :2].transpose(0, 2, 1) + transforms[:, None, :, 2]
        return (
            distances * (eye_distance or EYE_DISTANCE) / EYE_DISTANCE,
            np.column_stack([teeth, values[:, 5]]),
            pixels,
        )


def _pose_of(region: Region) -> np.ndarray:
    return np.array([region.x, region.y, *[np.log(region.side / _REGION_SIDE)] * 2, region.angle])


def _start(picture: Picture, region: Region) -> Following:
    """Search widely with the mean face, then take this face as the template."""
    mean, variance = (array[:UPPER_ROWS].ravel() for array in _generic())
    generic = Following(
        _pose_of(region),
        np.zeros((_PARTICLES, 5)),
        _standardised(mean),
        variance + 0.3,
        np.random.default_rng(0),
    )
    state, pattern = _filter(picture, generic, (3.0, 3.0, 2.0, 2.0, 1.5, 1.0, 0.7, 0.5))
    return state._replace(template=pattern, variance=variance + 0.02)


def _filter(picture: Picture, state: Following, spreads: tuple[float, ...]) -> tuple[Following, np.ndarray]:
    """Diffuse, weigh and resample the particles once for each spread. Also gives the best pattern."""
    corner = np.array([0, 12.0]) - _VIEW_STEP * _VIEW_SIDE / 2
    view = picture.sample(pose_transform(state.pose, corner, _VIEW_STEP), (_VIEW_SIDE,) * 2)
    view = contrast(brightness_and_redness(view)[0], _VIEW_STEP)

    def patterns(particles: np.ndarray) -> np.ndarray:
        x, y, across, down, angle = particles.astype(np.float32).T[:, :, None]
        u, v = np.exp(across) * _GRID[0].astype("f4"), np.exp(down) * _GRID[1].astype("f4")
        maps = x + np.cos(angle) * u - np.sin(angle) * v, y + np.sin(angle) * u + np.cos(angle) * v
        columns, rows = ((m - float(c)) / _VIEW_STEP for m, c in zip(maps, corner, strict=True))
        return _standardised(
            cv2.remap(view, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        )

    particles = state.particles
    for spread in spreads:
        particles = particles + spread * _DIFFUSION * state.rng.standard_normal(particles.shape)
        cost = (patterns(particles) - state.template) ** 2 @ (1 / state.variance)
        # Pixels are far from independent, so the temperature is set by the particles' own range.
        weights = np.exp(-(cost - cost.min()) / (np.percentile(cost, 15) - cost.min() + 1e-9))
        mean = weights @ particles / weights.sum()
        particles = particles[state.rng.choice(len(particles), len(particles), p=weights / weights.sum())]
    pose = np.r_[pose_transform(state.pose, mean[:2], 1)[:, 2], state.pose[2:] + mean[2:]]
    return state._replace(pose=pose, particles=particles - mean), patterns(mean[None])[0]


def _standardised(patterns: np.ndarray) -> np.ndarray:
    patterns = patterns - patterns.mean(axis=-1, keepdims=True)
    return patterns / (patterns.std(axis=-1, keepdims=True) + 1e-3)
