"""Summary figures of the MRI outlines for the drawing: `python -m training.anatomy DATA`.

Each figure is a mean or a regression over the first 2,000 frames of each of two speakers.
"""

import json
import sys
from pathlib import Path

import numpy as np
from scipy.io import loadmat
from scipy.ndimage import gaussian_filter1d

from tonguetrace.tract import anatomy
from tonguetrace.tract.curves import along
from tonguetrace.tract.roof import polar
from tonguetrace.tract.tongue import Tract
from training import mri

# The share of the root's correction that each outline point takes. It ends 10 mm behind the dorsum's
# sensor, where the sensors' own figures take over, and fades where the epiglottis hides the root.
_ROOT_SHARE = np.sin(np.interp(np.arange(19), [0, 6, 14, 18], [0, 1, 1, 0]) * np.pi / 2) ** 2
_SEEN_ENOUGH = 0.1  # of the frames: lower points are mostly behind the epiglottis
_TRACING_NOISE = 0.7  # mm: the ridge of the root's regression, chosen within the training frames
# Each landmark is the point of a stretch that lies farthest in a direction (x, z).
_LANDMARKS = {
    "nose_tip": (slice(163, 168), (1, 0)),
    "nose_base": (slice(167, 171), (-1, 0.7)),
    "upper_lip": (slice(171, 177), (1, 0)),
    "lower_lip": (slice(44, 48), (1, 0)),
    "chin_fold": (slice(48, 51), (-1, 0)),
    "chin": (slice(51, 54), (1, -0.3)),
    "under_chin": (slice(53, 57), (0.5, -1)),
    "throat": (slice(57, 66), (-1, 1.4)),
    "epiglottis": (slice(5, 10), (0, 1)),
    "uvula": (slice(140, 145), (0, -1)),
    "velum_knee": (slice(144, 149), (-1, 1)),
}
_FROM_UPPER_LIP = ("nose_tip", "nose_base")
_FROM_LOWER_LIP = ("chin_fold", "chin", "under_chin", "throat")
_LOWERED_SHARE = 0.1  # of frames, about that of nasals in English


def summary(data: Path) -> dict[str, object]:
    speakers = mri.speakers(data)
    marks = [landmarks(speaker.training) for speaker in speakers]
    return {
        "root": root_correction(speakers).round(3).tolist(),
        "profile": _mean_over_speakers([profile(own) for own in marks]),
        "velum_lowering": _mean_over_speakers([velum_lowering(own) for own in marks]),
        "shares": _mean_over_speakers([shares(s.training, m) for s, m in zip(speakers, marks, strict=True)]),
    }


def root_correction(speakers: list[mri.Speaker]) -> np.ndarray:
    """(Rest, then the five parameters) × root points: mm to add along each point's ray from the centre.

    The regression is on the three points' movement and not on the parameters, since three points on the
    tongue cannot tell the jaw's part from the tongue's own.
    """
    movement, missed = (np.concatenate(part) for part in zip(*map(_root_misses, speakers), strict=True))
    inputs = np.column_stack([np.ones(len(movement)), movement])
    ridge = np.diag([0, *[_TRACING_NOISE**2] * movement.shape[1]])
    weights = np.zeros((inputs.shape[1], missed.shape[1]))
    for point in range(len(_ROOT_SHARE)):
        seen = np.isfinite(missed[:, point])
        if seen.mean() > _SEEN_ENOUGH:
            normal = inputs[seen].T @ inputs[seen] + seen.sum() * ridge
            weights[:, point] = np.linalg.solve(normal, inputs[seen].T @ missed[seen, point])
    weights = (gaussian_filter1d(weights, 1.5, axis=1) * _ROOT_SHARE)[:, :-1]
    by_parameter = along(anatomy.MODES, Tract().sites).reshape(len(anatomy.MODES), -1)
    return np.vstack([weights[0], by_parameter @ weights[1:]])


def _root_misses(speaker: mri.Speaker) -> tuple[np.ndarray, np.ndarray]:
    """The fitted points' movement, and how far beyond each root point the traced tongue lies."""
    tract = speaker.tract()
    outlines = mri.outlines_without_mri(tract, tract.fit(mri.tongue_tracks(speaker.training)))
    angles, radii = polar(outlines[:, : len(_ROOT_SHARE)])
    for frame, angle, radius in zip(speaker.training, angles, radii, strict=True):
        traced_angle, traced = polar(mri.surface_from_apex(frame))
        radius -= np.interp(angle, np.maximum.accumulate(traced_angle), traced, left=np.nan, right=np.nan)
    return along(outlines - tract.rest_outline, tract.sites).reshape(len(outlines), -1), -radii


def landmarks(frames: np.ndarray) -> dict[str, np.ndarray]:
    """Frames × (x, z) for each landmark. The traced points slide, so none of them is one."""
    rows = np.arange(len(frames))
    return {
        name: frames[:, stretch][rows, (frames[:, stretch] @ direction).argmax(axis=1)]
        for name, (stretch, direction) in _LANDMARKS.items()
    }


def profile(marks: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The nose from the upper lip, and the chin and throat from the lower, as MRI shows no teeth."""
    mean = {name: points.mean(axis=0) for name, points in marks.items()}
    upper = {name: mean[name] - mean["upper_lip"] for name in _FROM_UPPER_LIP}
    return upper | {name: mean[name] - mean["lower_lip"] for name in _FROM_LOWER_LIP}


def velum_lowering(marks: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """How the knee and the uvula move from the frames where the knee is highest to where it is lowest."""
    lowering = marks["velum_knee"] @ [1, -1]
    lowered, raised = lowering > np.quantile(lowering, 1 - _LOWERED_SHARE), lowering < np.median(lowering)
    parts = ("velum_knee", "uvula")
    return {name: marks[name][lowered].mean(axis=0) - marks[name][raised].mean(axis=0) for name in parts}


def shares(frames: np.ndarray, marks: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """How far one part moves forward for each mm of another."""
    root, lip, chin = frames[:, 13:15].mean(axis=1), marks["lower_lip"], marks["chin"]
    return {
        "epiglottis_with_root": _slope(root, marks["epiglottis"])[0],
        "chin_fold_with_lip": _slope(lip - chin, marks["chin_fold"] - chin)[0],
        "nose_base_with_lip": _slope(marks["upper_lip"], marks["nose_base"])[0],
    }


def pellet_modes(data: Path) -> np.ndarray:
    """`anatomy.PELLETS`, before rounding, from the X-Ray Microbeam postures."""
    postures = loadmat(data / "formats" / "xrmb-txy" / "jw11.mat")["xrmb"].astype(float)
    postures -= postures.mean(axis=0)
    tongue, jaw_height = postures[:, 4:12], postures[:, 13]
    with_jaw = jaw_height @ tongue / (jaw_height @ jaw_height)
    components = np.linalg.svd(tongue - np.outer(jaw_height, with_jaw), full_matrices=False)[2][:4]
    # Mix the components so that each moves one control's own coordinate by 1 mm, and no other's.
    (tip_x, tip_z), (_, blade_z), (_, body_z), (_, dorsum_z) = np.eye(8).reshape(4, 2, 8)
    controls = np.array([dorsum_z, 0.6 * blade_z + 0.4 * body_z, tip_z, tip_x])
    return np.vstack([with_jaw, np.linalg.solve(components @ controls.T, components)]).reshape(5, 4, 2)


def _slope(cause: np.ndarray, effect: np.ndarray) -> np.ndarray:
    cause, effect = cause - cause.mean(axis=0), effect - effect.mean(axis=0)
    return (cause * effect).sum(axis=0) / (cause**2).sum(axis=0)


def _mean_over_speakers(figures: list[dict[str, np.ndarray]]) -> dict[str, object]:
    return {name: np.mean([own[name] for own in figures], axis=0).round(2).tolist() for name in figures[0]}


if __name__ == "__main__":
    parts = [f' "{name}": {json.dumps(part)}' for name, part in summary(Path(sys.argv[1])).items()]
    anatomy.MRI_FILE.write_text("{\n" + ",\n".join(parts) + "\n}\n", "utf-8")
