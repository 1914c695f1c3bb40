"""The look of the mouth as a few components (Kjellström and Engwall 2009, section 3.4.2)."""

import warnings

import numpy as np

from tonguetrace.errors import require
from tonguetrace.tracks import Tracks

COMPONENTS = 50
KINDS = ("independent", "principal")
_MOST_FRAMES = 3000


def differences(mouths: np.ndarray) -> np.ndarray:
    """Frames × pixels: each mouth less the take's neutral one, its median. Unseen frames are NaN."""
    pixels = mouths.reshape(len(mouths), -1)
    seen = pixels.max(axis=1) > 0
    neutral = np.median(pixels[seen][:: 1 + len(pixels) // _MOST_FRAMES], axis=0).astype(np.float32)
    return np.where(seen[:, None], (pixels - neutral) / 255, np.float32(np.nan))


def learn_basis(pixels: np.ndarray, kind: str = "independent", count: int = COMPONENTS) -> np.ndarray:
    """Pixels × components, each with unit variance over the frames given."""
    pixels = pixels[np.isfinite(pixels[:, 0])]
    pixels = pixels[:: 1 + len(pixels) // _MOST_FRAMES]
    pixels = pixels - pixels.mean(axis=0)
    sizes, directions = _principal_axes(pixels, count)
    count = max(1, int((sizes > 1e-4 * sizes[0]).sum()))
    basis = directions[:count].T * (np.sqrt(len(pixels)) / (sizes[:count] + 1e-9))
    if kind == "independent":
        ica = require("sklearn.decomposition", "train").FastICA(whiten=False, fun="exp", random_state=0)
        with warnings.catch_warnings(action="ignore"):
            basis = basis @ ica.fit(pixels @ basis).components_.T
    return basis.astype(np.float32)


def _principal_axes(pixels: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The largest singular values and their directions. Finding all of them would take seconds."""
    from scipy.sparse.linalg import svds

    if len(pixels) <= 2 * count or not pixels.any():  # too little for an iterative method
        _, sizes, directions = np.linalg.svd(pixels, full_matrices=False)
        return sizes[:count], directions[:count]
    _, sizes, directions = svds(pixels, count, random_state=0)
    largest_first = np.argsort(-sizes)
    return sizes[largest_first], directions[largest_first]


def with_own_components(measures: Tracks, mouths: np.ndarray, kind: str) -> Tracks:
    """Add the components of `mouths`, in a basis that is learned from them alone."""
    pixels = differences(mouths)
    return measures.with_channels(components(measures.time, pixels, learn_basis(pixels, kind)).channels)


def component_names(basis: np.ndarray) -> list[str]:
    return [f"appearance_{index + 1}" for index in range(basis.shape[1])]


def components(time: np.ndarray, pixels: np.ndarray, basis: np.ndarray) -> Tracks:
    return Tracks.from_array(time, pixels @ basis, component_names(basis))
