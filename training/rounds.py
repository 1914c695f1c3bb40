"""The rounds in which the listener is trained, and how their networks are averaged."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from training.batches import Examples, made_ahead
from training.listener import FRONT_END, HALVES, Listener, save_state
from training.losses import label_loss, rarity_of_phones
from training.optimising import optimise
from training.teaching import FRAME

_LENGTHS = [6, 30, 40, 50, *[75, 100, 100, 150, 150, 200, 300] * 2, 450]  # of an example, in frames
_BATCH_FRAMES, _MOST_EXAMPLES = 1200, 30
_WHISPER_RATE, _OWN_RATE, _SETTLING_RATE = 2.5e-4, 1.2e-3, 4e-4
# Fine-tuning narrows Whisper's blocks to what is taught, and going part of the way back carries better
# to real sensors. These shares were chosen on stem-e2va's tuning texts.
_BACK_TO_WHISPER, _BACK_AT_LAST, _BACK_TO_EARLIER = 0.3, 0.45, 0.4
_SETTLING = 0.2  # share of the steps


def train_round(
    folder: Path, data: Path, decoded: Path, prepared: Path, steps: int, earlier: Path | None = None
) -> None:
    """Go on from an `earlier` stage's network, or else from the released one."""
    listener = Listener.load(earlier) if earlier else Listener.from_release()
    next_loss = _losses(listener, Examples(data, decoded, prepared, seed=steps), seed=steps)
    _fine_tune(listener, steps, next_loss, _BACK_TO_WHISPER)
    optimise([(listener.above_whisper(), _SETTLING_RATE)], round(_SETTLING * steps), next_loss)
    save_state(listener, folder)


def average(folder: Path, earlier: Path, later: Path) -> None:
    listener = Listener.load(later)
    for parameter, before in zip(listener.parameters(), Listener.load(earlier).parameters(), strict=True):
        parameter.data.lerp_(before.data, _BACK_TO_EARLIER)
    save_state(listener, folder)


def train_last_round(
    folder: Path, data: Path, decoded: Path, prepared: Path, steps: int, earlier: Path
) -> None:
    """As `train_round`, but the upper layers do not settle again after Whisper's blocks go back."""
    listener = Listener.load(earlier)
    next_loss = _losses(listener, Examples(data, decoded, prepared, seed=3), seed=3)
    _fine_tune(listener, steps, next_loss, _BACK_AT_LAST)
    save_state(listener, folder)


def _fine_tune(listener: Listener, steps: int, next_loss: Callable[[], Tensor], back: float) -> None:
    """Afterwards Whisper's blocks go `back` by this share to where they started, and are frozen."""
    groups = [(listener.of_whisper(), _WHISPER_RATE), (listener.above_whisper(), _OWN_RATE)]
    optimise(groups, steps, next_loss)
    for parameter, original in zip(listener.of_whisper(), Listener.from_release().of_whisper(), strict=True):
        parameter.requires_grad_(False).lerp_(original.detach(), back)


def _losses(listener: Listener, examples: Examples, seed: int) -> Callable[[], Tensor]:
    """A function that gives the loss of one batch after another."""
    torch.manual_seed(seed)
    rng = examples.rng

    def batch() -> tuple[np.ndarray, dict[str, np.ndarray]]:
        length = int(rng.choice(_LENGTHS))
        drawn = [examples.draw(HALVES * length) for _ in range(min(_MOST_EXAMPLES, _BATCH_FRAMES // length))]
        spectra = np.stack([FRONT_END.normalised(own) for own, _ in drawn])
        # The peak that sets the level may be a click, or lie in another word.
        spectra += rng.normal(0, 0.03, (len(spectra), 1, 1)).astype(np.float32)
        frames = np.stack([own for _, own in drawn])
        return spectra, {name: frames[name].astype(np.float32) for name in FRAME.names}

    batches, rarity = made_ahead(batch), rarity_of_phones(examples.frames["phone"])
    listener.train()

    def next_loss() -> Tensor:
        spectra, labels = next(batches)
        return label_loss(listener(spectra), labels, rarity)

    return next_loss
