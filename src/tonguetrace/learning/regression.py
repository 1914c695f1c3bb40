"""Regressions of the articulators on sound, face or both, with early or late fusion."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tonguetrace.corpus.description import by_speaker
from tonguetrace.corpus.take import Take
from tonguetrace.errors import TonguetraceError
from tonguetrace.inversion.causal import estimate_causally, read_out_inputs
from tonguetrace.inversion.estimators import in_context
from tonguetrace.inversion.listening import FRAME_RATE
from tonguetrace.io.sound import SAMPLE_RATE
from tonguetrace.learning.inputs import FaceInputs, features_of
from tonguetrace.learning.method import Method
from tonguetrace.learning.regressors import fit_regression
from tonguetrace.learning.scores import correlation
from tonguetrace.learning.splits import frame_masks, inner_groups
from tonguetrace.learning.takes import samples_of, times_of
from tonguetrace.learning.targets import Targets
from tonguetrace.model.card import Use
from tonguetrace.model.file import Model
from tonguetrace.model.statistics import LateFusion, Regression
from tonguetrace.motion.means import known_mean

_MOST_FRAMES = 120_000  # half a gigabyte of the quick method's inputs
_FEWEST_FRAMES = 50  # a second
_QUICK_FACE_WEIGHT = 4  # or ridge would drown a few face columns in a thousand of sound
_SPREAD_PARTS = 5  # one of which is held out, to measure the error
_READ_OUT_SECONDS = 60  # of speech: 200 frames for each of the read-out's inputs
_CONTOUR_MODES = 5  # a tongue has about as many degrees of freedom
_ROUNDS_A_MODE = 6


@dataclass(frozen=True)
class Rows:
    """Frames of many takes, stacked."""

    sound: np.ndarray
    face: np.ndarray
    target: np.ndarray
    speech: np.ndarray  # each frame's chance of being speech
    groups: np.ndarray  # the text or take of each frame, by which anything is held out

    @classmethod
    def concatenate(cls, parts: Sequence["Rows"]) -> "Rows":
        return cls(
            **{name: np.concatenate([getattr(part, name) for part in parts]) for name in vars(parts[0])}
        )

    def __getitem__(self, index: np.ndarray | slice) -> "Rows":
        return Rows(**{name: array[index] for name, array in vars(self).items()})

    def inputs(self, use: str) -> np.ndarray:
        return np.hstack([self.sound, self.face]) if use == "both" else getattr(self, use)


def stack_rows(
    takes: Sequence[Take], base: Model, method: Method, targets: Targets, face: FaceInputs
) -> Rows:
    rate, parts = method.frame_rate, []
    step = 1 + sum(len(times_of(take, rate)) for take in takes) // _MOST_FRAMES
    for take, group in zip(takes, _group_numbers(takes), strict=True):
        heard = features_of(take, base, method.features, rate)
        sound, seen = heard.features, face.values(take, rate).astype(np.float32)
        assert sound is not None
        if method.method == "quick":
            sound, seen = in_context(sound), in_context(seen)
        rows = Rows(sound, seen, targets.movement(take, rate), heard.speech, np.full(len(sound), group))
        parts.append(rows[::step])
    return _stacked(parts, targets)


def fit_regressions(rows: Rows, method: Method) -> dict[Use, Regression]:
    """A regression for each input that may be present, each with its error on held-out takes."""
    held = frame_masks(rows.groups, _SPREAD_PARTS)[0]
    taught, scored = rows[~held], rows[held]
    regressions: dict[Use, Regression] = {}
    for use in uses_of(method):
        errors = fit_use(taught, method, use)(scored.inputs(use), rows.sound.shape[1]) - scored.target
        spread = _spread_in_speech_and_pauses(errors, scored.speech, np.nanstd(rows.target, axis=0))
        regressions[use] = replace(fit_use(rows, method, use), spread=spread)
    return regressions


def uses_of(method: Method) -> list[Use]:
    """The inputs that a model must be ready for. The last is the one asked for."""
    uses: list[Use] = ["sound", "face", "both"]
    return [use for use in uses if method.use in (use, "both")]


def fit_use(rows: Rows, method: Method, use: str) -> Regression:
    rows = rows[np.isfinite(rows.target).all(axis=1) & np.isfinite(rows.inputs(use)).all(axis=1)]
    if len(rows.target) < _FEWEST_FRAMES:
        raise TonguetraceError(
            f"only {len(rows.target)} frames have every sensor and input; run tonguetrace check"
        )
    if use == "both" and method.fusion == "late":
        return _fused_late(rows, method)
    scale = _input_scale(rows, method, use)
    return Regression(fit_regression(method.method, rows.inputs(use), rows.target, rows.groups, scale))


def fit_stream_read_out(takes: Sequence[Take], base: Model, targets: Targets) -> Regression:
    """From what the base model's stream says of these takes to their measured movement."""
    speakers = by_speaker(takes).values()
    seconds = _READ_OUT_SECONDS / len(speakers)
    chosen = [take for own in speakers for take in _spread_over(own, seconds)]
    parts = []
    for take, group in zip(chosen, _group_numbers(chosen), strict=True):
        heard = estimate_causally(base, samples_of(take)[: _READ_OUT_SECONDS * SAMPLE_RATE])
        target, no_face = targets.movement(take, FRAME_RATE)[: len(heard)], np.zeros((len(heard), 0))
        parts.append(Rows(read_out_inputs(heard), no_face, target, heard.speech, np.full(len(heard), group)))
    return fit_regressions(_stacked(parts, targets), Method("quick", use="sound"))["sound"]


def _spread_over(takes: Sequence[Take], seconds: float) -> Sequence[Take]:
    """Evenly spaced takes that last at least about this long."""
    total = sum(len(samples_of(take)) for take in takes) / SAMPLE_RATE
    return takes[:: max(1, int(total / seconds))]


def _group_numbers(takes: Sequence[Take]) -> np.ndarray:
    return np.unique(inner_groups(takes), return_inverse=True)[1]


def _stacked(parts: Sequence[Rows], targets: Targets) -> Rows:
    rows = Rows.concatenate(parts)
    return replace(rows, target=completed(rows.target)) if targets.is_contour else rows


def completed(contours: np.ndarray) -> np.ndarray:
    """Fill a contour's unseen points from its principal shapes, in frames that show half of it or more.

    A regression needs every point of a frame, and the frames that have them all are not the usual ones.
    """
    known = np.isfinite(contours)
    usable = known.mean(axis=1) >= 0.5
    if known[usable].all():
        return contours
    seen, known = contours[usable], known[usable]
    filled = np.where(known, seen, np.nan_to_num(known_mean(seen)))
    # Shapes come in one by one, or the lesser ones would only learn the first guesses by heart.
    for count in np.repeat(range(1, min(_CONTOUR_MODES, seen.shape[1] // 3) + 1), _ROUNDS_A_MODE):
        mean = filled.mean(axis=0)
        shapes = np.linalg.eigh(np.cov(filled.T))[1][:, -count:]
        filled = np.where(known, seen, mean + (filled - mean) @ shapes @ shapes.T)
    result = contours.copy()
    result[usable] = filled
    return result


def _fused_late(rows: Rows, method: Method) -> Regression:
    """The paper's equation 6: each input's regression counts by its r²."""
    sound, face = (fit_use(rows, method, side).mapping for side in ("sound", "face"))
    by_sound = correlation(sound(rows.sound), rows.target) ** 2
    by_face = correlation(face(rows.face), rows.target) ** 2
    return Regression(sound, LateFusion(face, np.nan_to_num(by_sound / (by_sound + by_face + 1e-12))))


def _input_scale(rows: Rows, method: Method, use: str) -> np.ndarray:
    """Each input is scaled as a whole, to a mean spread of 1 (the paper's equation 5, right way up)."""
    sides = [rows.inputs(side) for side in ("sound", "face") if use in (side, "both")]
    scale = np.concatenate(
        [np.full(side.shape[1], side.std(axis=0).mean() + 1e-9, side.dtype) for side in sides]
    )
    if use == "both" and method.method == "quick":
        scale[rows.sound.shape[1] :] /= _QUICK_FACE_WEIGHT
    return scale


def _spread_in_speech_and_pauses(errors: np.ndarray, speech: np.ndarray, total: np.ndarray) -> np.ndarray:
    """2 × channels. A channel that no held-out frame has gets `total`, its whole range."""
    known, squared = np.isfinite(errors), np.nan_to_num(errors) ** 2
    # A little of each in the other, for a corpus without pauses.
    weights = np.array([speech, 1 - speech]) + 0.02
    in_speech, in_pauses = np.where(
        known.any(axis=0), np.sqrt(weights @ squared / (weights @ known + 1e-9)), total
    )
    return np.array([in_speech, np.maximum(in_speech, in_pauses)])
