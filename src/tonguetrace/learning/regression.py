"""Regressions of the articulators on sound, face or both, with early or late fusion."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.inversion.estimators import in_context
from tonguetrace.learning.examples import FaceInputs, Recording, Targets
from tonguetrace.learning.method import Method
from tonguetrace.learning.regressors import fit_regression
from tonguetrace.learning.scores import correlation
from tonguetrace.learning.splits import folds, inner_groups
from tonguetrace.model.card import Use
from tonguetrace.model.statistics import LateFusion, Regression

_MOST_FRAMES = 120_000
_FEWEST_FRAMES = 50
_QUICK_FACE_WEIGHT = 4  # or ridge would drown a few face columns in a thousand of sound


@dataclass(frozen=True)
class Rows:
    """Frames of many takes, stacked."""

    sound: np.ndarray
    face: np.ndarray
    target: np.ndarray
    speech: np.ndarray
    groups: np.ndarray

    def __getitem__(self, index: np.ndarray) -> "Rows":
        return Rows(*(array[index] for array in vars(self).values()))

    def inputs(self, use: str) -> np.ndarray:
        return np.hstack([self.sound, self.face]) if use == "both" else getattr(self, use)


def stack_rows(recordings: Sequence[Recording], method: Method, targets: Targets, face: FaceInputs) -> Rows:
    rate, parts = method.frame_rate, []
    groups = inner_groups([r.take.text for r in recordings], [r.take.name for r in recordings])
    step = 1 + sum(len(r.time(rate)) for r in recordings) // _MOST_FRAMES
    for recording, group in zip(recordings, np.unique(groups, return_inverse=True)[1], strict=True):
        heard, seen = recording.heard(method), face.values(recording, rate).astype(np.float32)
        sound = heard.features
        assert sound is not None
        if method.method == "quick":
            sound, seen = in_context(sound), in_context(seen)
        arrays = (sound, seen, targets.movement(recording, rate), heard.speech, np.full(len(sound), group))
        parts.append([array[::step] for array in arrays])
    return Rows(*map(np.concatenate, zip(*parts, strict=True)))


def fit_use(rows: Rows, method: Method, use: str) -> Regression:
    rows = rows[np.isfinite(rows.target).all(axis=1) & np.isfinite(rows.inputs(use)).all(axis=1)]
    if len(rows.target) < _FEWEST_FRAMES:
        raise TonguetraceError(
            f"only {len(rows.target)} frames have every sensor and input; run tonguetrace check"
        )
    if use == "both" and method.fusion == "late":
        alone = {side: fit_use(rows, method, side) for side in ("sound", "face")}
        shares = [
            correlation(regression(rows.inputs(side), 0), rows.target) ** 2
            for side, regression in alone.items()
        ]
        sound_weight = shares[0] / (shares[0] + shares[1] + 1e-12)
        return Regression(alone["sound"].mapping, LateFusion(alone["face"].mapping, sound_weight))
    # Each input is scaled as a whole, to a mean spread of 1 (the paper's equation 5, right way up).
    sides = [rows.inputs(side) for side in ("sound", "face") if use in (side, "both")]
    scale = np.concatenate(
        [np.full(side.shape[1], side.std(axis=0).mean() + 1e-9, side.dtype) for side in sides]
    )
    if use == "both" and method.method == "quick":
        scale[rows.sound.shape[1] :] /= _QUICK_FACE_WEIGHT
    return Regression(fit_regression(method.method, rows.inputs(use), rows.target, rows.groups, scale))


def fit_regressions(rows: Rows, method: Method, *, with_spread: bool = True) -> dict[Use, Regression]:
    """A regression for each input that may be present, each with its error on held-out takes."""
    uses = ("sound", "face", "both") if method.use == "both" and with_spread else (method.use,)
    total = np.nanstd(rows.target, axis=0)
    regressions: dict = {}
    for use in uses:
        spread = np.array([total, total])
        if with_spread:
            groups = rows.groups if rows.groups.any() else np.arange(len(rows.groups)) * 5 // len(rows.groups)
            held = folds(list(groups), 5)[0]
            estimate = fit_use(rows[~held], method, use)(rows[held].inputs(use), rows.sound.shape[1])
            spread = spread_in_speech_and_pauses(estimate - rows.target[held], rows.speech[held])
        regressions[use] = replace(fit_use(rows, method, use), spread=spread)
    return regressions


def spread_in_speech_and_pauses(errors: np.ndarray, speech: np.ndarray) -> np.ndarray:
    known, squared = np.isfinite(errors), np.nan_to_num(errors) ** 2
    # A little of each in the other, for a corpus without pauses.
    weights = np.array([speech, 1 - speech]) + 0.02
    in_speech, in_pauses = np.sqrt(weights @ squared / (weights @ known + 1e-9))
    return np.array([in_speech, np.maximum(in_speech, in_pauses)])
