"""Distil the causal network from the file model. The teacher hears the same degraded sound, whole."""

from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from tonguetrace.acoustics.log_mel import normalise, running_peak
from tonguetrace.inversion.stream import CONTEXT, DELAY
from tonguetrace.learning.network import HIDDEN, RECURRENT, Dense, fast_products
from tonguetrace.phones import PHONES
from training.batches import batches, optimise
from training.encoder import PATH_UNIT
from training.graphs import SpeechGraph, StreamGraph
from training.labels import Speaker
from training.targets import CHANNELS

_FRAMES, _CROP, _BATCH = 300, 100, 24


def _both_ways(spectra: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """For teacher and student. Slow speech, and speech played backward, stand in for other languages."""
    if (luck := rng.random()) < 0.35:
        spectra = spectra[(np.arange(len(spectra)) / rng.uniform(1, 1.8)).astype(int)]
    if luck < 0.05 or luck > 0.9:
        spectra = spectra[::-1]
    return np.stack([normalise(spectra), normalise(spectra, running_peak(spectra))])


def train_stream(
    teacher: SpeechGraph,
    speakers: list[Speaker],
    data: Path,
    path: Path,
    *,
    hours: float = 16,
    steps: int = 9000,
) -> None:
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    unused = [np.zeros((len(speaker.state), 1), np.float16) for speaker in speakers]
    stream = batches(
        speakers,
        unused,
        np.zeros(1),
        partial(_both_ways, rng=rng),
        data,
        frames_choices=[_FRAMES],
        batch_frames=_FRAMES,
        seed=2,
    )
    lessons = []
    with torch.no_grad():
        for spectra, _ in islice(stream, round(hours * 180_000 / _FRAMES)):
            with fast_products():
                heard = teacher.hear(spectra[:, 0])
            heard = {name: values.float() for name, values in heard.items()}
            taught = [
                teacher.read_out(heard["basis"]) / PATH_UNIT,
                heard["phones"].exp(),
                heard["doubt"][..., :-2],
                heard["flags"],
                heard["doubt"][..., -1:],
                heard["features"][..., -HIDDEN:],
            ]
            lessons.append(
                (
                    functional.pad(spectra[0, 1].T, (CONTEXT, 0), "replicate").T.half(),
                    torch.cat(taught, dim=2)[0].half(),
                )
            )
    sizes = [len(CHANNELS), len(PHONES), len(CHANNELS), 4, HIDDEN]

    # The phones and the teacher's own frames only help it learn, and are not kept.
    student, helpers = StreamGraph(), Dense(RECURRENT, len(PHONES) + HIDDEN)
    student.encoder.stem.load_state_dict(teacher.encoder.stem.state_dict())

    def loss_of_step(step: int) -> torch.Tensor:
        # Mostly short crops, for a large batch; some whole ones, so that the state learns to last.
        frames, count = (_CROP, _BATCH) if step % 6 else (_FRAMES, _BATCH // 3)
        picks = [
            (lessons[i], max(0, rng.integers(-60, _FRAMES - frames + 1)))
            for i in rng.integers(len(lessons), size=count)
        ]
        spectra = torch.stack([x[2 * at : 2 * (at + frames) + CONTEXT - 1].float() for (x, _), at in picks])
        paths, phones, doubt, flags, hidden = torch.stack(
            [y[at : at + frames - DELAY].float() for (_, y), at in picks]
        ).split(sizes, dim=2)
        own = student.encoder(spectra)[0][:, DELAY:]
        error = (student.mean(own) - paths) ** 2
        own_phones, own_hidden = helpers(own).split([len(PHONES), HIDDEN], dim=2)
        # Its doubt is the teacher's, and its own distance from the teacher.
        log_spread, variance = (student.log_spread(own), doubt + error.detach())
        return (
            20 * error.mean()
            + 0.5 * functional.cross_entropy(own_phones.flatten(0, 1), phones.flatten(0, 1))
            + 2 * functional.binary_cross_entropy_with_logits(student.flags(own), flags.clamp(0, 1))
            + 0.3 * (log_spread + 0.5 * variance * torch.exp(-2 * log_spread)).mean()
            + functional.mse_loss(own_hidden, hidden)
        )

    stem = list(student.encoder.stem.parameters())
    rest = [p for name, p in student.named_parameters() if ".stem." not in name] + list(helpers.parameters())
    optimise([(stem, 3e-4), (rest, 2e-3)], steps, loss_of_step)
    torch.save(student.state_dict(), path)
