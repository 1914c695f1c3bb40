"""Random, augmented stretches of the open speech, with their labels every 20 ms."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import torch
from scipy import fft

from tonguetrace.acoustics.log_mel import log_mel
from tonguetrace.learning.network import fast_products
from training.augment import Augmenter
from training.labels import HOP, Speaker

# Speed changes the tract's length and the pitch together: up to a child's, down to a large man's.
_SPEEDS = (0.86, 1.22)


def batches(
    speakers: list[Speaker],
    labels: list[np.ndarray],
    silent_label: np.ndarray,
    normalise: Callable[[np.ndarray], np.ndarray],
    data: Path,
    *,
    frames_choices: list[int],
    batch_frames: int,
    seed: int = 0,
) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
    """Yield spectra and labels without end. `labels` has frames × columns for each speaker."""
    rng = np.random.default_rng(seed)
    augment = Augmenter(data, [speaker.samples for speaker in speakers], rng)
    # Many voices matter more than many minutes of one.
    weights = np.array([len(speaker.state) for speaker in speakers]) ** 0.85
    while True:
        frames = int(rng.choice(frames_choices))
        length, spectra, rows = 2 * frames * HOP, [], []
        for index in rng.choice(len(speakers), min(32, batch_frames // frames), p=weights / weights.sum()):
            speaker = speakers[index]
            speed = 1.0 if rng.random() < 0.3 else np.exp(rng.uniform(*np.log(_SPEEDS)))
            taken = fft.next_fast_len(round(length * speed), real=True)
            start = rng.integers(len(speaker.state) - taken // HOP - 1)
            sound = augment(speaker.samples[start * HOP : start * HOP + taken], length)
            row = labels[index][start + np.round(2 * np.arange(frames) * taken / length).astype(int)]
            if (kind := rng.random()) < 0.035:
                sound, row[:] = augment.no_speech(length), silent_label
            elif kind < 0.07:
                first, last = np.sort(rng.integers(frames + 1, size=2))
                sound[2 * first * HOP : 2 * last * HOP], row[first:last] = 0, silent_label
            # The peak that sets the level may be a click, or lie in another word.
            spectra.append(normalise(log_mel(sound)) + np.float32(rng.normal(0, 0.04)))
            rows.append(row)
        yield torch.from_numpy(np.stack(spectra)), torch.from_numpy(np.stack(rows))


def optimise(
    groups: list[tuple[list[torch.nn.Parameter], float]],
    steps: int,
    loss_of_step: Callable[[int], torch.Tensor],
) -> None:
    """AdamW over groups of parameters, each with its peak rate: a short warm-up, then a slow fall."""
    optimiser = torch.optim.AdamW(
        [{"params": parameters, "lr": rate} for parameters, rate in groups],
        betas=(0.9, 0.98),
        weight_decay=0.02,
        fused=True,
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 150, 1.0, 1.4 * (1 - step / steps) + 0.01)
    )
    everything = [parameter for parameters, _ in groups for parameter in parameters]
    recent = []
    for step in range(steps):
        with fast_products():
            loss = loss_of_step(step)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(everything, 2.0, foreach=True)
        optimiser.step()
        schedule.step()
        recent.append(loss.item())
        if len(recent) == 200:
            print(f"step {step + 1} of {steps}: loss {np.mean(recent):.3f}", flush=True)
            recent.clear()
