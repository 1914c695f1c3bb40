"""The template tracker's mean face and per-pixel variance, from GRID speaker 1."""

import sys
from itertools import islice
from pathlib import Path

import numpy as np

from tonguetrace.face import template_tracker as template
from tonguetrace.face.following import EYE_DISTANCE
from tonguetrace.face.lip_pixels import brightness_and_redness
from tonguetrace.face.mesh import FaceMesh
from tonguetrace.face.mesh_model import face_model
from tonguetrace.io.video import read_pictures
from tonguetrace.model.file import DEFAULT_MODEL
from training.speech import grid

_MARGIN = 8  # pixels, so that the edges of the patch do not count as contrast


def train_face_template(data: Path, path: Path) -> None:
    mesh, rng, patterns = FaceMesh(face_model()), np.random.default_rng(0), []
    for utterance in [u for u in grid(data) if not u.scored][::5]:
        for picture in islice(read_pictures(utterance.path), 0, None, 12):
            points = mesh.locate(picture, mesh.detect(picture)[0]).points[:, :2]
            across = points[473] - points[468]
            scale = np.log(np.linalg.norm(across) / EYE_DISTANCE)
            pose = np.r_[(points[473] + points[468]) / 2, scale, scale, np.arctan2(*across[::-1])]
            # Other faces have other proportions.
            pose[2:4] += rng.normal(0, [0.03, 0.06])
            transform = template.pose_transform(
                pose, template.CORNER - _MARGIN * template.STEP, template.STEP / 2
            )
            image = picture.sample(transform, tuple(2 * (side + 2 * _MARGIN) for side in template.SIZE))
            whole = template.contrast(brightness_and_redness(image)[0], template.STEP / 2)
            pattern = whole[::2, ::2][_MARGIN:-_MARGIN, _MARGIN:-_MARGIN]
            patterns += [pattern, pattern[:, ::-1]]
    np.savez(path, mean=np.mean(patterns, axis=0), variance=np.var(patterns, axis=0))


if __name__ == "__main__":
    train_face_template(Path(sys.argv[1]), DEFAULT_MODEL.with_name("face_template.npz"))
