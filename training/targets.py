"""Articulatory targets for phones, and the coarticulated paths through them.

`phone_targets.csv` is a model-labelled table, in mm from rest. An empty cell follows its
neighbours, and `critical` names the channels that must reach their target.
"""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy.linalg import solveh_banded
from scipy.ndimage import gaussian_filter1d

from tonguetrace.phones import MANNERS, PHONES, VOWELS
from tonguetrace.tracks import POINTS, coordinates
from training.labels import STATES

CHANNELS = coordinates(POINTS)
GLIDES = {"AY": ("AA", "EY"), "AW": ("AE", "OW"), "OY": ("AO", "IH")}
_NASALS = [PHONES.index(phone) for phone in MANNERS["nasal"]]


@dataclass(frozen=True)
class Coarticulation:
    """How hard each kind of target pulls, against the cost of moving."""

    critical: float = 4.0
    consonant: float = 0.5
    free: float = 0.02
    pause: float = 0.03
    velocity_cost: float = 4.0
    acceleration_cost: float = 60.0
    vowel_states: tuple[float, ...] = (0.5, 1.5, 0.7)
    stop_states: tuple[float, ...] = (1.3, 1.3, 0.3)


@cache
def state_targets(style: Coarticulation) -> tuple[np.ndarray, np.ndarray]:
    """Targets and their pull, each states × channels."""
    with open(Path(__file__).with_name("phone_targets.csv"), newline="") as file:
        rows = {row["phone"]: row for row in csv.DictReader(file)}
    table = {p: np.array([float(row[c] or "nan") for c in CHANNELS]) for p, row in rows.items()}
    targets, pulls = [], []
    for phone in PHONES:
        first, last = (table[name] for name in GLIDES.get(phone, (phone, phone)))
        targets.append([first, 0.7 * first + 0.3 * last, last])
        pull = np.full(len(CHANNELS), 1.0 if phone in (*VOWELS, "R", "W", "Y") else style.consonant)
        if phone in rows:
            pull[np.isin(CHANNELS, rows[phone]["critical"].split())] = style.critical
        pull = np.where(np.isnan(first), style.free, style.pause if phone == "SIL" else pull)
        timing = (1.0,) * STATES
        if phone in VOWELS:
            timing = style.vowel_states
        elif phone in MANNERS["stop"]:
            timing = style.stop_states
        pulls.append(np.outer(timing, pull))
    return np.nan_to_num(np.concatenate(targets)), np.concatenate(pulls)


def smooth_path(target: np.ndarray, pull: np.ndarray, style: Coarticulation) -> np.ndarray:
    """The least-squares path, frames × channels, through targets that pull with given weights."""
    velocity, acceleration = style.velocity_cost, style.acceleration_cost
    bands = np.zeros((3, len(target)))
    bands[0], bands[1] = acceleration, -velocity - 4 * acceleration
    path = np.empty(target.shape, np.float32)
    for channel in range(target.shape[1]):
        bands[2] = pull[:, channel] + 2 * velocity + 6 * acceleration
        path[:, channel] = solveh_banded(bands, pull[:, channel] * target[:, channel])
    return path


def table_paths(state: np.ndarray, style: Coarticulation = Coarticulation()) -> np.ndarray:
    """Frames × channels, from the phone states of frames 10 ms apart."""
    targets, pulls = state_targets(style)
    return smooth_path(targets[state.clip(0)], pulls[state.clip(0)], style)


def velum_path(state: np.ndarray) -> np.ndarray:
    """1 in nasals, half open in pauses, and opening early in a vowel before a nasal."""
    phone = state.clip(0) // STATES
    nasal = np.isin(phone, _NASALS).astype(np.float32)
    vowel = np.isin(phone, [PHONES.index(name) for name in VOWELS])
    early = vowel * np.roll(gaussian_filter1d(nasal, 4), -3)
    resting = 0.6 * gaussian_filter1d((phone == 0).astype(np.float32), 8) ** 3
    return gaussian_filter1d(np.maximum(nasal, np.maximum(early, resting)), 1.5)
