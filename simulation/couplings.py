"""Random faces, tongues and sounds with a planted link, for the studies to find."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from tonguetrace.studies.pairs import Pair, Pairs
from tonguetrace.studies.tokens import ACOUSTIC, Token
from tonguetrace.studies.wavelets import split_into_bands
from tonguetrace.tracks import coordinates

_FEATURES = (*ACOUSTIC, "mouth_height", "mouth_width", "upper_lip_protrusion")


def coupled_pairs(coupling: str, takes: int = 30, seed: int = 0) -> Pairs:
    """Smooth random takes. The tongue follows the face in "band" D3, or its "square", or "none" of it."""
    rng, pairs = np.random.default_rng(seed), []
    for take in range(takes):
        noise = rng.normal(size=(2, rng.integers(130, 170), 3))
        face, tongue = gaussian_filter1d(noise, 1, axis=1) * [3, 2, 1]
        if coupling == "band":
            tongue = tongue - split_into_bands(tongue)["D3"] + split_into_bands(face)["D3"]
        elif coupling == "square":
            tongue = 0.3 * tongue + face**2
        pairs.append(Pair(str(take), "speaker", str(take), face, tongue))
    return Pairs(pairs, coordinates(["lower_lip"], "xyz"), coordinates(["tongue_tip"], "xyz"))


def linked_tokens(link: float, *, speakers: int = 10, labels: int = 1, seed: int = 0) -> list[Token]:
    """Smooth random curves, one token a speaker and label.

    F1 follows mouth height by `link`, and the two protrusions are twins.
    """
    rng, tokens = np.random.default_rng(seed), []
    for label, speaker in np.ndindex(labels, speakers):
        curves = {name: gaussian_filter1d(rng.normal(size=10), 2) for name in _FEATURES}
        curves["f1"] += link * curves["mouth_height"]
        curves["lower_lip_protrusion"] = 2 * curves["upper_lip_protrusion"]
        tokens.append(Token(str(label), str(speaker), curves))
    return tokens
