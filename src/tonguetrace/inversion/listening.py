"""What the speech network hears in one window of sound."""

from collections.abc import Sequence

import numpy as np

from tonguetrace.acoustics.log_mel import SAMPLE_RATE, log_mel, normalise
from tonguetrace.inversion.windows import Frames, joined, over_windows
from tonguetrace.io.sound import SoundSource
from tonguetrace.model.file import Model

FRAME_RATE = 50.0
FLAGS = ("speech", "velum", "voicing")


def listen(
    model: Model, samples: np.ndarray, outputs: Sequence[str], face: np.ndarray | None = None
) -> Frames:
    """The named outputs of the model's `speech` graph, a row every 20 ms."""
    inputs = {"spectra": normalise(log_mel(samples))[None]}
    session = model.session("speech")
    if len(expected := session.get_inputs()) > 1:
        frames = inputs["spectra"].shape[1] // 2
        unseen = face_input(np.full((frames, expected[1].shape[2] // 2), np.nan), heard=True)
        inputs["face"] = (unseen if face is None else face)[None]
    results = session.run(list(outputs), inputs)
    return {name: result[0] for name, result in zip(outputs, results, strict=True)}


def listen_to_all(model: Model, sound: SoundSource, outputs: Sequence[str]) -> Frames:
    """The same for a whole recording, with `time`."""
    blocks = sound.blocks(SAMPLE_RATE)
    return joined(over_windows(blocks, lambda samples, _: listen(model, samples, outputs), FRAME_RATE))


def face_input(values: np.ndarray, *, heard: bool) -> np.ndarray:
    """For a network that also sees: the values, which of them are known, and if there is sound."""
    known = np.isfinite(values)
    return np.column_stack([np.nan_to_num(values), known, np.full(len(values), heard)]).astype("f4")
