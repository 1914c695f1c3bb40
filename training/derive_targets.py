"""Derive phone_targets.csv from measured motion: `python -m training.derive_targets DATA`.

The table holds summary figures alone. They come from msak0's takes that are not kept for scores,
and for nine vowels also from HPRC's six speakers.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from tonguetrace.phonetics.inventory import SILENCE
from training.hprc import vowel_middles
from training.mocha import LabelledMotion, msak0_takes
from training.targets import CHANNELS, REACH, SENSORS, TABLE, THIRDS, Target, TargetTable

_STEPS = 150
# In frames' worth of evidence. They keep a target near where the phone was seen, and a rare one plain.
_TOWARDS_THE_MEAN, _TOWARDS_EQUAL_DOMINANCE = 12.0, 3.0
_KNOTS = 13
_AMERICAN_SHARE = 0.5  # of a vowel that both corpora have: one accent each
_BRITISH_TWINS = {"i": "iː", "ɑ": "ɑː", "ɔ": "ɔː", "u": "uː"}


def derive(data: Path) -> TargetTable:
    takes = msak0_takes(data, scored=False)
    symbol, third = (np.concatenate([getattr(take, name) for take in takes]) for name in ("symbol", "third"))
    symbols, which = np.unique(symbol, return_inverse=True)
    table, means = _fit(_channels(takes, symbol), which * THIRDS + third, takes, symbols.tolist())
    return _with_american_vowels(table, means, data)


def _channels(takes: list[LabelledMotion], symbol: np.ndarray) -> np.ndarray:
    """Frames × `CHANNELS`. The velum's coil counts along the line from voiced stops to nasals."""
    motion = np.vstack([take.motion for take in takes])
    sensors, velum = motion[:, : len(SENSORS)], motion[:, len(SENSORS) :]
    # The tongue pushes the velum up in /ɡ ŋ/, so those are left out.
    oral, nasal = (velum[np.isin(symbol, kind)].mean(axis=0) for kind in (["b", "d"], ["m", "n"]))
    opening = (velum - oral) @ (nasal - oral) / ((nasal - oral) ** 2).sum()
    return np.column_stack([sensors - sensors[symbol != SILENCE].mean(axis=0), opening])


def _fit(
    measured: np.ndarray, state: np.ndarray, takes: list[LabelledMotion], symbols: list[str]
) -> tuple[TargetTable, dict[str, np.ndarray]]:
    """The table whose paths come closest to the motion, and where each phone's middle was seen."""
    size = measured.std(axis=0)
    motion, states = torch.tensor(measured / size, dtype=torch.float32), torch.tensor(state)
    lengths = torch.tensor([len(take.motion) for take in takes])
    take_of_frame = torch.repeat_interleave(lengths)

    def mean_by(groups: torch.Tensor, values: torch.Tensor, count: int) -> torch.Tensor:
        totals = torch.zeros(count, len(CHANNELS)).index_add(0, groups, values)
        return totals / torch.bincount(groups, minlength=count).clamp(min=1)[:, None]

    seen = mean_by(states, motion, THIRDS * len(symbols))
    position, log_dominance = seen.clone().requires_grad_(), torch.zeros_like(seen, requires_grad=True)
    knots = (-torch.linspace(-6, 6, _KNOTS).abs()).repeat(len(CHANNELS), 1).requires_grad_()
    optimiser = torch.optim.Adam([position, log_dominance, knots], 0.08)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, _STEPS)
    for _ in range(_STEPS):
        nearness = functional.interpolate(knots[None], 2 * REACH + 1, mode="linear", align_corners=True)[
            0
        ].exp()
        error = _paths(position, log_dominance.exp(), nearness, states) - motion
        # The coils drift by about a millimetre from take to take, which is no part of any phone.
        error = error - 0.8 * mean_by(take_of_frame, error, len(takes))[take_of_frame]
        loss = (error**2).sum() + _TOWARDS_THE_MEAN * ((position - seen) ** 2).sum()
        loss = loss + _TOWARDS_EQUAL_DOMINANCE * (log_dominance**2).sum()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()

    spread = mean_by(states, error**2, len(seen)).sqrt()
    position, dominance, spread, seen = (
        part.detach().numpy().reshape(len(symbols), THIRDS, -1)
        for part in (position, log_dominance.exp(), spread, seen)
    )
    targets = dict(zip(symbols, map(Target, position * size, dominance, spread * size), strict=True))
    weights = nearness.detach().numpy().T
    return TargetTable(targets, weights / weights.max(axis=0)), dict(
        zip(symbols, seen[:, 1] * size, strict=True)
    )


def _paths(
    position: torch.Tensor, dominance: torch.Tensor, nearness: torch.Tensor, states: torch.Tensor
) -> torch.Tensor:
    """As `targets.paths`, so that it can be differentiated."""
    parts = torch.stack([dominance * position, dominance]).transpose(1, 2).index_select(2, states)
    size = 2 ** int(np.ceil(np.log2(len(states) + 2 * REACH)))
    spectrum = torch.fft.rfft(parts, size) * torch.fft.rfft(nearness.flip(1), size)
    pulled, total = torch.fft.irfft(spectrum, size)[..., REACH : REACH + len(states)]
    return (pulled / total).T


def _with_american_vowels(table: TargetTable, means: dict[str, np.ndarray], data: Path) -> TargetTable:
    vowels, sensors, _ = vowel_middles(data)
    twins = [_BRITISH_TWINS.get(vowel, vowel) for vowel in vowels]
    british = np.array([means[twin][: len(SENSORS)] for twin in twins])
    shifts = _AMERICAN_SHARE * (sensors.mean(axis=0) - (british - british.mean(axis=0)))
    targets = dict(table.targets)
    for twin, shift in zip(twins, shifts, strict=True):
        targets[twin] = replace(targets[twin], position=targets[twin].position + np.r_[shift, 0])
    return replace(table, targets=targets)


def write_table(folder: Path, data: Path) -> None:
    derive(data).save(folder / TABLE.name)


if __name__ == "__main__":
    write_table(TABLE.parent, Path(sys.argv[1]))
