"""Fine-tune the encoder on open speech alone: phones, table paths, formants and experts' scores."""

from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from tonguetrace.acoustics.log_mel import normalise
from tonguetrace.learning.network import HIDDEN, Dense
from tonguetrace.phones import PHONES
from training.batches import batches, optimise
from training.labels import STATES, UNKNOWN, WELL_SCORED, Speaker
from training.targets import CHANNELS, table_paths, velum_path
from training.whisper import pretrained_encoder

FORMANT_UNITS = np.array([0.25, 0.22, 0.10], np.float32)
PATH_UNIT = 3.0
_CONTINUOUS = len(CHANNELS) + len(FORMANT_UNITS)
_FROZEN_STEPS = 250
# Fine-tuning narrows the encoder to English. Going this far back does better on Mandarin.
_BACK_TO_WHISPER = 0.3


class Listener(torch.nn.Module):
    """The encoder, with a linear read-out for each thing that teaches it."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = pretrained_encoder()
        self.states = Dense(HIDDEN, STATES * len(PHONES))
        self.continuous = Dense(HIDDEN, _CONTINUOUS, 0.1)
        self.velum_voicing = Dense(HIDDEN, 2, 0.1)
        self.goodness = Dense(HIDDEN, len(PHONES), 0.1)

    def loss(self, spectra: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        hidden, labels = self.encoder(spectra).flatten(0, 1), labels.flatten(0, 1)
        state, expert = labels[:, 0].long(), labels[:, 1]
        trusted = (state != UNKNOWN) & (expert >= WELL_SCORED)
        states = functional.cross_entropy(self.states(hidden), state.clamp(min=0), reduction="none")
        target = labels[:, 4:]
        errors = functional.smooth_l1_loss(self.continuous(hidden), target.nan_to_num(), reduction="none")
        flags = _logistic(self.velum_voicing(hidden), labels[:, 2:4]).sum(dim=1)
        phone = (state.clamp(min=0) // STATES)[:, None]
        goodness = _logistic(self.goodness(hidden).gather(1, phone)[:, 0], expert / 2)
        errors = errors * target.isfinite()
        paths, formants = (errors[:, : len(CHANNELS)].sum(dim=1), errors[:, len(CHANNELS) :].sum(dim=1))
        taught = trusted * (states + 0.6 * paths + flags)
        return (taught + 2.0 * formants + 2.0 * goodness * (state >= STATES)).mean()


def _logistic(logits: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
    return functional.binary_cross_entropy_with_logits(logits, target, reduction="none")


def _labels(speaker: Speaker) -> np.ndarray:
    flags = [speaker.state, speaker.expert, velum_path(speaker.state).clip(0, 1), speaker.voiced]
    paths = table_paths(speaker.state) / PATH_UNIT
    return np.column_stack([*flags, paths, speaker.formants / FORMANT_UNITS]).astype(np.float32)


def train_encoder(speakers: list[Speaker], data: Path, path: Path, *, steps: int = 5000) -> None:
    torch.manual_seed(0)
    listener = Listener()
    silence = np.r_[0, 2, 0.6, 0, table_paths(np.zeros(400, int))[200] / PATH_UNIT, [np.nan] * 3]
    stream = batches(
        speakers,
        [_labels(speaker) for speaker in speakers],
        silence,
        normalise,
        data,
        frames_choices=[6, 30, 50, *[75, 100, 150, 150, 200, 200, 300] * 2, 400, 400, 600],
        batch_frames=1200,
    )
    pretrained = [*listener.encoder.stem.parameters(), *listener.encoder.blocks.parameters()]
    originals = [parameter.detach().clone() for parameter in pretrained]
    fresh = [p for p in listener.parameters() if not any(p is other for other in pretrained)]

    def loss_of_step(step: int) -> torch.Tensor:
        # Random read-outs would spoil the pretrained weights, so they learn first.
        for parameter in pretrained:
            parameter.requires_grad_(step >= _FROZEN_STEPS)
        return listener.loss(*next(stream))

    optimise([(pretrained, 1.2e-4), (fresh, 1.2e-3)], steps, loss_of_step)
    for parameter, original in zip(pretrained, originals, strict=True):
        parameter.data.lerp_(original, _BACK_TO_WHISPER)
    torch.save(listener.state_dict(), path)
