"""Finding faces, and 478 landmarks on one."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tonguetrace.face.mesh_model import networks
from tonguetrace.io.video import Picture

_DETECTOR_SIDE, _MESH_SIDE = 128, 256
_MARGIN = 1.5  # the mesh was trained on squares this much larger than the face
_OUTER_EYES = [33, 263]
_LEAST_CONTRAST = 0.05  # a real face has about 0.2
_ANCHORS = np.vstack(
    [
        np.repeat((np.mgrid[:cells, :cells][::-1].reshape(2, -1).T + 0.5) / cells, count, axis=0)
        for cells, count in ((16, 2), (8, 6))
    ]
)


class Region(NamedTuple):
    """A turned square around a face, in pixels."""

    x: float
    y: float
    side: float
    angle: float

    def transform(self, pixels: int) -> np.ndarray:
        cos, sin = np.cos(self.angle), np.sin(self.angle)
        turn = np.array([[cos, -sin], [sin, cos]]) * self.side / pixels
        return np.column_stack([turn, [self.x, self.y] - turn.sum(axis=1) * (pixels - 1) / 2])

    def distance(self, other: "Region") -> float:
        """How far apart two regions are, in sides."""
        return float(np.hypot(self.x - other.x, self.y - other.y) / max(self.side, other.side))


@dataclass(frozen=True)
class Mesh:
    points: np.ndarray  # 478 × (x right, y down, z away), in pixels
    presence: float

    @cached_property
    def region(self) -> Region:
        across = np.diff(self.points[_OUTER_EYES, :2], axis=0)[0]
        angle = np.arctan2(across[1], across[0])
        axes = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        upright = axes @ self.points[:, :2].T
        low, high = upright.min(axis=1), upright.max(axis=1)
        x, y = (low + high) / 2 @ axes
        return Region(x, y, _MARGIN * (high - low).max(), angle)


def _is_a_ghost(image: np.ndarray) -> bool:
    """In a damaged video's grey frames the mesh finds a face, but one with no eyes to be seen."""
    eyes = image[80:128:3, 80:176:3, 1]
    return bool(eyes.std() < _LEAST_CONTRAST * eyes.mean())


class FaceMesh:
    def __init__(self, model: Path) -> None:
        self._detector, self._mesh = networks(model)

    def detect(self, picture: Picture) -> list[Region]:
        """Faces, surest first. The detector sees little, so it also looks at parts of the picture."""
        width, height = picture.size
        views = [Region(width / 2, height / 2, max(width, height), 0)]
        if max(width, height) > 1.4 * (side := min(width, height)):
            count = int(np.ceil(1.5 * max(width, height) / side))
            centres = np.linspace([side / 2] * 2, [width - side / 2, height - side / 2], min(count, 6))
            views += [Region(x, y, side, 0) for x, y in centres]
        found = [face for view in views for face in self._detect_in(picture, view)]
        if not found:
            quarters = [(x * width, y * height) for x in (0.27, 0.5, 0.73) for y in (0.3, 0.6)]
            found = [f for x, y in quarters for f in self._detect_in(picture, Region(x, y, 0.6 * side, 0))]
        faces: list[Region] = []
        for _, region in sorted(found, reverse=True):
            if all(region.distance(other) > 0.4 for other in faces):
                faces.append(region)
        return [
            f for f in faces if not _is_a_ghost(picture.sample(f.transform(_MESH_SIDE), (_MESH_SIDE,) * 2))
        ]

    def locate(self, picture: Picture, region: Region) -> Mesh | None:
        """The landmarks of the face near `region`, or None if there is none. Nothing is smoothed."""
        for _ in range(3):
            transform = region.transform(_MESH_SIDE)
            image = picture.sample(transform, (_MESH_SIDE,) * 2)
            points, logit, _ = self._mesh(image, 1 / 255, 0)
            if logit.item() < 0 or _is_a_ghost(image):
                return None
            points = points.reshape(-1, 3).astype(float)
            flat = (points[:, :2] - 0.5) @ transform[:, :2].T + transform[:, 2]
            depth = points[:, 2:] * region.side / _MESH_SIDE
            mesh = Mesh(np.hstack([flat, depth]), float(1 / (1 + np.exp(-logit.item()))))
            used, region = region, mesh.region
            resized, turned = abs(np.log(used.side / region.side)), abs(used.angle - region.angle)
            if used.distance(region) < 0.04 and resized < 0.08 and turned < 0.1:
                break
        return mesh

    def _detect_in(self, picture: Picture, view: Region) -> list[tuple[float, Region]]:
        import cv2

        fine = picture.sample(view.transform(2 * _DETECTOR_SIDE), (2 * _DETECTOR_SIDE,) * 2)
        image = cv2.resize(fine, (_DETECTOR_SIDE,) * 2, interpolation=cv2.INTER_AREA)
        boxes, logits = (output[0] for output in self._detector(image, 2 / 255, -1))
        faces = []
        for index in np.flatnonzero(logits[:, 0] > 0.2):
            box = boxes[index] / _DETECTOR_SIDE
            x, y = (box[:2] + _ANCHORS[index] - 0.5) * view.side + (view.x, view.y)
            across = box[6:8] - box[4:6]
            region = Region(x, y, _MARGIN * box[2:4].max() * view.side, np.arctan2(across[1], across[0]))
            faces.append((float(logits[index, 0]), region))
        return faces
