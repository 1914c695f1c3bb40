"""Train the formant tracker's guide on synthetic vowels. No recording is involved."""

import itertools
from pathlib import Path

import numpy as np
import torch
from scipy import fft

from tonguetrace.acoustics.formants import GUIDE_BINS, SAMPLE_RATE, guide_input
from tonguetrace.acoustics.measures import WINDOWS, power_spectra
from tonguetrace.model.file import DEFAULT_MODEL

_LENGTH = 1024
_HERTZ = np.fft.rfftfreq(_LENGTH, 1 / SAMPLE_RATE).astype(np.float32)
_EXTRA_RESONANCES = (
    (0.5, 220, 750, 0.16),
    (0.4, 800, 1250, 0.13),
    (0.6, 1300, 1900, 0.09),
    (0.4, 1900, 3000, 0.06),
    (0.6, 3500, 6000, 0.09),
)


def synthetic_vowels(count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The guide's inputs, and the true log formants and tract scale."""

    def uniform(low: float, high: float, columns: int = 1) -> np.ndarray:
        return rng.uniform(low, high, (count, columns)).astype(np.float32)

    def normal(spread: float, columns: int = 1) -> np.ndarray:
        return spread * rng.standard_normal((count, columns), np.float32)

    def sometimes(share: float) -> np.ndarray:
        return uniform(0, 1) < share

    scale = np.exp(uniform(np.log(0.88), np.log(1.5)))
    # A man's vowel space is a triangle: F2's range narrows as F1 rises.
    f1 = np.exp(uniform(np.log(230), np.log(900)))
    f2 = (low := np.maximum(600, 1.15 * f1 + 170)) + uniform(0, 1) * (2680 - 0.85 * f1 - low)
    f3 = np.maximum(2450 * np.exp(normal(0.08)), f2 + uniform(200, 900))
    rhotic = sometimes(0.2) & (f2 < 1650) & (f1 < 620)
    f3 = np.where(rhotic, np.maximum(f2 + uniform(160, 600), uniform(1400, 1800)), f3)
    f4 = np.maximum(3450 * np.exp(normal(0.06)) - 200 * rhotic, f3 + 250)
    higher = (4400 + 1000 * np.arange(10, dtype=np.float32)) * np.exp(normal(0.045, 10))
    formants = np.concatenate([f1, f2, f3, f4, higher], axis=1) * scale
    bandwidths = (55 + 0.04 * formants) * np.exp(normal(0.4, 14) + normal(0.25)) * np.sqrt(scale)
    # An open glottis damps F1, most of all in open vowels.
    bandwidths[:, :1] *= 1 + sometimes(0.6) * uniform(0, 2.5) * (f1 / 700) ** 2

    response = np.ones((count, len(_HERTZ)), np.complex64)
    for index in range(formants.shape[1]):
        response /= _resonance(formants[:, index, None], bandwidths[:, index, None])
    # The poles above the last one lift the spectrum.
    response *= np.exp((_HERTZ / (1000 * scale)) ** 2 / 14)
    # Pole-zero pairs that are no formants: the nose, the trachea and the piriform fossae.
    for share, low_end, high_end, apart in _EXTRA_RESONANCES:
        centre, width = uniform(low_end, high_end), uniform(100, 350)
        zero = centre * np.exp(normal(apart) * sometimes(share))
        response *= _resonance(zero, width) / _resonance(centre, width)
    warped = np.pi * np.sqrt(_HERTZ / 8000)
    ripple = normal(0.2, 10) @ np.cos(np.arange(1, 11, dtype=np.float32)[:, None] * warped)
    response *= np.exp(ripple) / (1 + (_HERTZ / uniform(100, 600)) ** 2) ** uniform(0.3, 1.1)

    f0 = 125 * scale**2.2 * np.exp(normal(0.22))
    seconds = np.arange(_LENGTH, dtype=np.float32) / SAMPLE_RATE
    phase = np.pi * ((f0 * seconds * (1 + normal(0.6) * seconds) + uniform(0, 1)) % 1) + 1e-4
    pulses = np.sin((2 * np.floor(7600 / f0) + 1) * phase) / np.sin(phase) - 1
    source = fft.rfft(pulses / pulses.std(axis=1, keepdims=True) * ~sometimes(0.04))
    source *= 1 + uniform(0, 2.5) ** 2 * sometimes(0.6) * np.exp(-((_HERTZ / (uniform(1.2, 2.8) * f0)) ** 2))
    breath = 10 ** uniform(-1.8, -0.2) * (0.08 + _HERTZ / 2500)
    spectrum = (source + fft.rfft(normal(1, _LENGTH)) * breath) * response
    noise = fft.rfft(normal(1, _LENGTH)) / (1 + _HERTZ / 300) ** uniform(0, 1)
    noise *= 10 ** uniform(-3, -0.7) * (_level(spectrum) / _level(noise))
    cutoff = np.where(sometimes(0.25), uniform(3500, 6000), 9000)
    rolloff = np.where(sometimes(0.3), uniform(60, 350), 30)
    channel = 1 / (1 + (_HERTZ / cutoff) ** 40) / (1 + (rolloff / (_HERTZ + 1)) ** 2)
    frames = fft.irfft((spectrum + noise) * channel)[:, 120:].astype(np.float32)
    window = list(WINDOWS.values())[int(rng.random() < 0.25)][1]
    truth = np.log(np.concatenate([formants[:, :3] / 1000, scale], axis=1))
    return guide_input(power_spectra(frames, window)), truth


def _resonance(centre: np.ndarray, bandwidth: np.ndarray) -> np.ndarray:
    ratio = _HERTZ / centre
    return 1 - ratio**2 + 1j * (ratio * (bandwidth / centre))


def _level(spectrum: np.ndarray) -> np.ndarray:
    return np.linalg.norm(spectrum, axis=1, keepdims=True)


def train_formant_guide(path: Path, *, vowels: int = 700_000, epochs: int = 10) -> None:
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    batches = [synthetic_vowels(500, rng) for _ in range(vowels // 500)]
    inputs, truth = (torch.from_numpy(np.concatenate(part)).float() for part in zip(*batches, strict=True))
    sizes = [GUIDE_BINS, 256, 192, 128, 4]
    layers = [torch.nn.Linear(*pair) for pair in itertools.pairwise(sizes)]
    network = torch.nn.Sequential(*[m for layer in layers for m in (layer, torch.nn.ReLU())][:-1])
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.02, fused=True)
    steps = epochs * -(-len(inputs) // 256)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, total_steps=steps, pct_start=0.1)
    for _ in range(epochs):
        for batch in torch.randperm(len(inputs)).split(256):
            # An absolute loss picks one reading of an ambiguous spectrum, not their mean.
            loss = torch.nn.functional.smooth_l1_loss(network(inputs[batch]), truth[batch], beta=0.02)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
    arrays = [array.detach().numpy().T for layer in layers for array in (layer.weight, layer.bias)]
    np.savez(path, *[array.astype(np.float16) for array in arrays])


if __name__ == "__main__":
    train_formant_guide(DEFAULT_MODEL.with_name("formant_guide.npz"))
