"""The mouth's appearance for any speaker: the tracker's basis, and the default model's use of it.

Only GRID's speaker 1 is filmed at length, so his mouth is reshaped, recoloured and relit for each use.
The basis is not part of a model, so that a saved table of a face means the same to every model.
"""

import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from tonguetrace.face.columns import APPEARANCE
from tonguetrace.face.following import MOUTH_SIZE
from tonguetrace.face.general_appearance import general_components, pixel_features
from tonguetrace.face.measuring import FaceVideo, track_face
from tonguetrace.inversion.estimate import Estimate
from tonguetrace.inversion.estimators import estimate_sound
from tonguetrace.inversion.face_appearance import LAGS, NOISE_VARIANCE, appearance_inputs
from tonguetrace.inversion.face_network import correct_take
from tonguetrace.inversion.with_face import fuse
from tonguetrace.io.sound import open_sound
from tonguetrace.model.file import DEFAULT_MODEL, Model, load_model
from tonguetrace.motion.means import less_mean
from tonguetrace.tracks import TONGUE_CHANNELS, Tracks
from training.face_material import Heard
from training.optimising import optimise
from training.speech import grid

# How far a mouth is varied, either way. Places are in halves of the patch's width and height.
_STRETCH_SHEAR_SHIFT = np.array([[0.18, 0.08, 0.08], [0.08, 0.22, 0.16]])
_WARP, _SATURATION, _LOG_GAMMA, _LOG_TINT, _LOG_LIGHT = 0.08, 0.5, 0.4, 0.1, 0.3
_GREY = 0.05  # share of the mouths that lose all colour
_TONGUE = slice(len(TONGUE_CHANNELS))
_PICTURES = 74  # that every clip has
_VARIANTS, _BATCH, _STEPS = 12, 16, 2000  # of each clip, and of the basis's training
_RIDGE = 0.01  # of an input's variance, which is about 1


def varied(mouths: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The same movements in a mouth of another shape and colour, under another light."""

    def up_to(size: float | np.ndarray, *shape: int) -> np.ndarray:
        return (size * rng.uniform(-1, 1, shape)).astype(np.float32)

    across, down = np.meshgrid(*(np.linspace(-1, 1, side) for side in MOUTH_SIZE))
    affine = np.eye(2, 3) + up_to(_STRETCH_SHEAR_SHIFT, 2, 3)
    places = np.dstack([across, down, np.ones_like(down)]) @ affine.T
    places += cv2.resize(up_to(_WARP, 3, 4, 2), MOUTH_SIZE)
    sources = ((places + 1) * (np.array(MOUTH_SIZE) - 1) / 2).astype(np.float32)
    warped = [cv2.remap(m, sources, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE) for m in mouths]
    colours = np.array(warped, np.float32) / 255
    grey = colours.mean(axis=3, keepdims=True)
    saturation = 0 if rng.random() < _GREY else 1 + up_to(_SATURATION)
    colours = (grey + saturation * (colours - grey)).clip(0.01, 1)
    light = np.exp(cv2.resize(up_to(_LOG_LIGHT, 2, 3), MOUTH_SIZE))[..., None]
    return 255 * light * colours ** np.exp(up_to(_LOG_GAMMA) + up_to(_LOG_TINT, 3))


def fit_correction(model: Model, films: list[Heard]) -> np.ndarray:
    """A ridge regression on what the face's network leaves of the tongue's error, in noise and unheard."""
    rng, inputs, errors = np.random.default_rng(0), [], []
    for film in films:
        at_rest = replace(film.clean, mean=np.zeros_like(film.clean.mean))
        for heard in [*film.noisy.values(), None]:
            corrected = correct_take(heard or at_rest, film.face, model, heard=heard is not None)
            for _ in range(2):
                components = general_components(pixel_features(varied(film.video.mouths, rng)))
                seen = Tracks.from_array(film.video.measures.time, components, APPEARANCE)
                face = replace(film.face, appearance=seen.at(film.clean.time).array())
                inputs.append(appearance_inputs(corrected, heard, face, model))
                errors.append(less_mean(film.clean.mean - corrected.mean)[:, _TONGUE])
    x, y = np.vstack(inputs).astype(float), np.vstack(errors)
    return np.linalg.solve(x.T @ x + _RIDGE * len(x) * np.eye(x.shape[1]), x.T @ y).astype(np.float32)


class _Correction(nn.Module):
    """`face_appearance`'s step at the pictures' rate, with the basis left to be learned."""

    def __init__(self, features: int, channels: int) -> None:
        super().__init__()
        self.basis = nn.Linear(features, len(APPEARANCE), bias=False)
        self.of_components = nn.Conv1d(len(APPEARANCE), len(TONGUE_CHANNELS), len(LAGS), padding="same")
        self.of_estimate = nn.Linear(channels, len(TONGUE_CHANNELS))

    def forward(self, features: Tensor, estimate: Tensor) -> Tensor:
        components = self.basis(features)
        scaled = components / (components.square().mean(dim=(1, 2), keepdim=True) + NOISE_VARIANCE).sqrt()
        return self.of_components(scaled.mT).mT + self.of_estimate(estimate)


def learn_basis(model: Model, videos: list[FaceVideo], clean: list[Estimate]) -> np.ndarray:
    """Features × `APPEARANCE`: the directions that best mend the tongue that the measures alone give."""
    rng, scale = np.random.default_rng(0), model.spread_without_input
    torch.manual_seed(0)
    at_pictures = slice(0, 2 * _PICTURES, 2)
    measures = [v.measures.select(n for n in v.measures if n not in APPEARANCE) for v in videos]
    unheard = np.array([less_mean(fuse(model, None, face).mean[at_pictures]) for face in measures]) / scale
    wanted = np.array([less_mean(estimate.mean[at_pictures]) for estimate in clean]) / scale - unheard
    features = np.array(
        [
            [less_mean(pixel_features(varied(video.mouths[:_PICTURES], rng))) for _ in range(_VARIANTS)]
            for video in videos
        ],
        np.float32,
    )
    spread = features.std(axis=(0, 1, 2))
    inputs, estimates, errors = (torch.tensor(part).float() for part in (features / spread, unheard, wanted))
    network = _Correction(len(spread), len(scale))

    def next_loss() -> Tensor:
        clips, variants = torch.randint(len(videos), (_BATCH,)), torch.randint(_VARIANTS, (_BATCH,))
        change = network(inputs[clips, variants], estimates[clips])
        return (change - errors[clips][..., _TONGUE]).square().mean()

    optimise([(network.parameters(), 3e-3)], _STEPS, next_loss)
    basis = network.basis.weight.detach().numpy().T / spread[:, None]
    return basis / (features @ basis).std(axis=(0, 1, 2))


def train_appearance_basis(data: Path, path: Path) -> None:
    model, paths = load_model(), [clip.path for clip in grid(data) if not clip.scored]
    videos = [track_face(clip, tracker="landmarks", mouths=True) for clip in paths]
    np.save(path, learn_basis(model, videos, [estimate_sound(model, open_sound(clip)) for clip in paths]))


if __name__ == "__main__":
    train_appearance_basis(Path(sys.argv[1]), DEFAULT_MODEL.with_name("appearance_basis.npy"))
