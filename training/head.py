"""The temporal head: smooth paths, and how unsure each is, from the frozen encoder."""

from itertools import islice
from pathlib import Path

import numpy as np
import torch

from tonguetrace.acoustics.log_mel import normalise
from tonguetrace.learning.network import HIDDEN, Head, fit_loss
from training.batches import batches, optimise
from training.encoder import FORMANT_UNITS, PATH_UNIT, Listener
from training.labels import Speaker
from training.targets import CHANNELS, Coarticulation, smooth_path, table_paths

# Chosen on texts 1 to 12 of stem-e2va: consonants pull harder and pauses less than in the
# encoder's paths, and the movement comes 10 ms before the aligner's boundaries.
STYLE = Coarticulation(critical=4.0, consonant=1.0, pause=0.01, velocity_cost=2.0, acceleration_cost=20.0)
LEAD_FRAMES = 1
PATHS = len(CHANNELS) + len(FORMANT_UNITS)
_FRAMES = 250


def path_labels(speaker: Speaker) -> np.ndarray:
    """Frames × `PATHS`: the table's paths, and each token's own formants joined up in the same way."""
    paths = table_paths(speaker.state, STYLE) / PATH_UNIT
    paths[~speaker.trusted] = np.nan
    known = np.isfinite(speaker.formants)
    formants = np.nan_to_num(speaker.formants / FORMANT_UNITS).clip(-3.5, 3.5)
    formant_paths = smooth_path(formants, np.where(known, 1.0, STYLE.pause), STYLE)
    return np.roll(np.hstack([paths, formant_paths]), -LEAD_FRAMES, axis=0)


def train_head(
    listener: Listener,
    speakers: list[Speaker],
    data: Path,
    path: Path,
    *,
    hours: float = 7,
    steps: int = 6000,
) -> None:
    torch.manual_seed(0)
    labels = [path_labels(speaker) for speaker in speakers]
    stream = batches(
        speakers,
        labels,
        np.zeros(PATHS),
        normalise,
        data,
        frames_choices=[_FRAMES],
        batch_frames=4 * _FRAMES,
        seed=1,
    )
    with torch.no_grad():
        heard = [
            (listener.encoder(x).half(), y) for x, y in islice(stream, round(hours * 180_000 / 4 / _FRAMES))
        ]
    hidden, targets = (torch.cat(part) for part in zip(*heard, strict=True))
    del heard
    head = Head(HIDDEN, PATHS)

    def loss_of_step(step: int) -> torch.Tensor:
        rows = torch.randint(len(hidden), (8,))
        frames = slice(None) if step % 4 else slice(int(torch.randint(_FRAMES - 3, ())), None)
        inputs = torch.nn.functional.dropout(hidden[rows, frames].float(), 0.05)
        return fit_loss(*head(inputs), targets[rows, frames])

    optimise([(list(head.parameters()), 1.5e-3)], steps, loss_of_step)
    torch.save(head.state_dict(), path)
