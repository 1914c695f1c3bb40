"""Running the `speech` graph on one window of sound."""

from collections.abc import Sequence

import numpy as np

from tonguetrace.inversion.estimate import Estimate
from tonguetrace.model.card import Extra
from tonguetrace.model.file import Model

FRAME_RATE = 50.0  # of the networks, whatever that of a regression on top of them


def listen(
    model: Model, samples: np.ndarray, extras: Sequence[Extra] = (), face: np.ndarray | None = None
) -> Estimate:
    """The graph's own outputs for 16 kHz samples, with those of `extras` that the model has.

    `face` is from `face_input`, for a network that takes one.
    """
    card, spectra = model.card, model.card.front_end.spectra(samples)
    frames, inputs = len(spectra) // 2, {"spectra": spectra[None]}
    if model.face_scaling:
        unseen = np.full((frames, len(card.inputs.face)), np.nan)
        inputs["face"] = (face_input(unseen, heard=True) if face is None else face)[None]
    names = ["mean", "spread", "flags", *(name for name in extras if name in card.outputs.extras)]
    outputs = [batch[0] for batch in model.session("speech").run(names, inputs)]
    return Estimate(np.arange(frames) / FRAME_RATE, **dict(zip(names, outputs, strict=True)))


def face_input(values: np.ndarray, *, heard: bool) -> np.ndarray:
    """For a network that also sees: the values, which of them are known, and if there is sound."""
    known = np.isfinite(values)
    return np.column_stack([np.nan_to_num(values), known, np.full(len(values), heard)]).astype("f4")
