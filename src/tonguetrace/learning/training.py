"""From a corpus to a model that `invert` can use."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from tonguetrace.cores import one_blas_thread
from tonguetrace.errors import TonguetraceError, require
from tonguetrace.inversion.voices import voice_print
from tonguetrace.learning.examples import FaceInputs, Recording, Targets, with_available_inputs
from tonguetrace.learning.method import Method
from tonguetrace.learning.regression import fit_regressions, stack_rows
from tonguetrace.learning.splits import folds, inner_groups
from tonguetrace.model.card import Card, Inputs, Outputs, Speaker, Training
from tonguetrace.model.file import Model, load_model
from tonguetrace.model.statistics import FaceScaling
from tonguetrace.tracks import Progress

_HELD_OUT_PARTS = 12
_MOST_HELD_OUT = 60  # takes


def train(
    recordings: Sequence[Recording],
    method: Method,
    *,
    name: str = "model",
    targets: Targets | None = None,
    with_spread: bool = True,
    epochs: int | None = None,
    checkpoint: Path | None = None,
    progress: Progress | None = None,
) -> Model:
    """Learn each speaker's movement about their own rest position.

    `with_spread=False` makes a regression only good for scoring: one fit, for the inputs asked for.
    """
    method = with_available_inputs(method, recordings)
    targets = targets or Targets.of(recordings, method.target)
    face = FaceInputs.of(recordings, method)
    base, is_network = load_model(), method.method == "network"
    card = Card(
        name=name,
        licence=base.card.licence,
        front_end=base.card.front_end,
        inputs=Inputs(
            sound=method.use != "face",
            features="spectra" if is_network else "lsp" if method.features == "lsp" else "encoder",
            in_context=method.method == "quick",
            face=tuple(face.names),
            face_set=method.face_set,
        ),
        outputs=Outputs(
            tuple(targets.channels), "mm", method.frame_rate, () if is_network else base.card.outputs.extras
        ),
        inventory=None if is_network else base.card.inventory,
        speakers={
            speaker: Speaker(
                tuple(rest.round(4).tolist()), tract.to_json() if (tract := targets.tracts[speaker]) else None
            )
            for speaker, rest in targets.rest.items()
        },
        training=Training(asdict(method), tuple(recording.take.name for recording in recordings)),
    )
    if is_network:
        graph, total, scaling = _train_network(
            recordings, method, targets, face, base, epochs, checkpoint, progress
        )
        model = Model(card, {"speech": graph}, total, face_scaling=scaling)
    else:
        rows = stack_rows(recordings, method, targets, face)
        total = np.nanstd(rows.target, axis=0).astype(np.float32)
        regressions = fit_regressions(rows, method, with_spread=with_spread)
        model = Model(card, {"speech": base.graphs["speech"]}, total, regressions)
    voices = _voices(recordings, list(targets.rest)) if len(targets.rest) > 1 and with_spread else None
    return replace(model, appearance=face.basis, voices=voices)


def _train_network(
    recordings: Sequence[Recording],
    method: Method,
    targets: Targets,
    face: FaceInputs,
    base: Model,
    epochs: int | None,
    checkpoint: Path | None,
    progress: Progress | None,
) -> tuple[bytes, np.ndarray, FaceScaling]:
    for package in ("torch", "onnx"):
        require(package, "train")
    from tonguetrace.learning.finetuning import EPOCHS, Example, fine_tune

    if len(recordings) < 2:
        raise TonguetraceError(
            "the network needs two takes, one to stop on; for a single take use --method quick"
        )
    rate = method.frame_rate
    seen = [face.values(recording, rate) for recording in recordings]
    pooled = np.ma.masked_invalid(np.vstack(seen))
    mean, scale = pooled.mean(axis=0).filled(0), pooled.std(axis=0).filled(1) + 1e-6
    examples = [
        Example(r.sound.samples, (values - mean) / scale, targets.movement(r, rate), r.flags())
        for r, values in zip(recordings, seen, strict=True)
    ]
    groups = inner_groups([r.take.text for r in recordings], [r.take.name for r in recordings])
    held = folds(groups, max(_HELD_OUT_PARTS, len(recordings) // _MOST_HELD_OUT))[0]
    taught, held_out = (
        [example for example, out in zip(examples, held, strict=True) if out == side]
        for side in (False, True)
    )
    with one_blas_thread():
        graph = fine_tune(
            base,
            taught,
            held_out,
            method.use,
            epochs=epochs or EPOCHS,
            checkpoint=checkpoint,
            progress=progress,
        )
    total = np.nanstd(np.vstack([example.target for example in examples]), axis=0).astype(np.float32)
    return graph, total, FaceScaling(mean, scale)


def _voices(recordings: Sequence[Recording], speakers: list[str]) -> np.ndarray:
    """A linear classifier of voice prints."""
    prints = np.array([voice_print(r.sound.samples[:1_000_000]) for r in recordings])
    who = np.equal.outer([r.take.speaker for r in recordings], speakers)
    return np.linalg.solve(prints.T @ prints + 0.02 * np.eye(prints.shape[1]), prints.T @ who)
