"""The networks: Whisper's first encoder blocks with a temporal head, and a small causal one.

Every weight is a plain matrix product's, so that export keeps its name and can quantise it.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from tonguetrace.acoustics.log_mel import BANDS

WIDTH, HEADS, BLOCKS = 384, 6, 2
HIDDEN, HEAD_WIDTH, RECURRENT = 192, 128, 256


class Dense(nn.Module):
    def __init__(self, inputs: int, outputs: int, gain: float = 1.0) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(inputs, outputs) * gain / math.sqrt(inputs))
        self.bias = nn.Parameter(torch.randn(outputs) * 1e-3)

    def forward(self, values: Tensor) -> Tensor:
        return values @ self.weight + self.bias


def _with_neighbours(values: Tensor, distance: int = 1, step: int = 1) -> Tensor:
    """Each frame beside those `distance` before and after it. The ends are dropped."""
    far = 2 * distance
    taps = values[:, :-far:step], values[:, distance:-distance:step], values[:, far::step]
    return torch.cat(taps, dim=2)


def _hold_ends(values: Tensor, frames: int) -> Tensor:
    return torch.cat([values[:, :1]] * frames + [values] + [values[:, -1:]] * frames, dim=1)


class Stem(nn.Module):
    """Whisper's two convolutions: 2n + 3 spectra, 10 ms apart, to n frames 20 ms apart."""

    def __init__(self) -> None:
        super().__init__()
        self.first, self.second = Dense(3 * BANDS, WIDTH), Dense(3 * WIDTH, WIDTH)

    def forward(self, spectra: Tensor) -> Tensor:
        values = functional.gelu(self.first(_with_neighbours(spectra)))
        return functional.gelu(self.second(_with_neighbours(values, step=2)))


class EncoderBlock(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.attention_norm, self.feed_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.query_key_value, self.mix = Dense(WIDTH, 3 * WIDTH), Dense(WIDTH, WIDTH)
        self.widen, self.narrow = Dense(WIDTH, 4 * WIDTH), Dense(4 * WIDTH, WIDTH)

    def forward(self, values: Tensor) -> Tensor:
        packed = self.query_key_value(self.attention_norm(values))
        heads = packed.reshape(len(values), -1, 3 * HEADS, WIDTH // HEADS).transpose(1, 2)
        attended = functional.scaled_dot_product_attention(*heads.split(HEADS, dim=1))
        values = values + self.mix(attended.transpose(1, 2).flatten(2))
        return values + self.narrow(functional.gelu(self.widen(self.feed_norm(values))))


class TemporalBlock(nn.Module):
    def __init__(self, width: int, distance: int) -> None:
        super().__init__()
        self.distance = distance
        self.norm, self.dropout = nn.LayerNorm(width), nn.Dropout(0.1)
        self.gather, self.mix = Dense(3 * width, width), Dense(width, width, 0.3)

    def forward(self, values: Tensor) -> Tensor:
        padded = functional.pad(self.norm(values), (0, 0, self.distance, self.distance))
        gathered = functional.gelu(self.gather(_with_neighbours(padded, self.distance)))
        return values + self.mix(self.dropout(gathered))


class Encoder(nn.Module):
    """Log-mel spectra, batch × 2n × 80, to batch × n × `HIDDEN`."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = Stem()
        self.blocks = nn.ModuleList(EncoderBlock() for _ in range(BLOCKS))
        self.norms = nn.ModuleList(nn.LayerNorm(WIDTH) for _ in range(BLOCKS))
        self.project = Dense(BLOCKS * WIDTH, HIDDEN)
        self.temporal = nn.Sequential(*(TemporalBlock(HIDDEN, d) for d in (1, 2, 1)))
        self.norm = nn.LayerNorm(HIDDEN)

    def levels(self, spectra: Tensor) -> list[Tensor]:
        values = self.stem(_hold_ends(spectra, 2)[:, :-1])
        rates = torch.exp(-math.log(10000) * torch.arange(WIDTH // 2) / (WIDTH // 2 - 1))
        angles = (torch.arange(values.shape[1])[:, None] * rates).to(values.device)
        values = values + torch.cat([angles.sin(), angles.cos()], dim=1)
        levels = []
        for block, norm in zip(self.blocks, self.norms, strict=True):
            values = block(values)
            levels.append(norm(values))
        return levels

    def summarise(self, levels: list[Tensor]) -> Tensor:
        return self.norm(self.temporal(self.project(torch.cat(levels, dim=2))))

    def forward(self, spectra: Tensor) -> Tensor:
        return self.summarise(self.levels(spectra))


class Head(nn.Module):
    """Encoder frames, and anything measured beside them, to a mean and a log spread a channel."""

    def __init__(self, inputs: int, channels: int) -> None:
        super().__init__()
        self.project = Dense(inputs, HEAD_WIDTH)
        self.temporal = nn.Sequential(*(TemporalBlock(HEAD_WIDTH, d) for d in (1, 3, 8, 1)))
        self.mean, self.spread = Dense(HEAD_WIDTH, channels, 0.1), Dense(HEAD_WIDTH, channels, 0.1)

    def forward(self, values: Tensor) -> tuple[Tensor, Tensor]:
        values = self.temporal(self.project(values))
        return self.mean(values), self.spread(values)


class CausalEncoder(nn.Module):
    """2n + 3 spectra and a state, to n frames of `RECURRENT` values and the next state."""

    def __init__(self) -> None:
        super().__init__()
        self.stem, self.norm = Stem(), nn.LayerNorm(WIDTH)
        self.project = Dense(WIDTH, RECURRENT)
        self.recurrent = nn.LSTM(RECURRENT, RECURRENT, num_layers=2, batch_first=True)
        self.widen, self.narrow = Dense(RECURRENT, WIDTH), Dense(WIDTH, RECURRENT, 0.3)

    def forward(self, spectra: Tensor, state: Tensor | None = None) -> tuple[Tensor, Tensor]:
        heard = self.project(self.norm(self.stem(spectra)))
        values, after = self.recurrent(heard, None if state is None else (state[:2], state[2:]))
        return values + self.narrow(functional.gelu(self.widen(values + 0.3 * heard))), torch.cat(after)


def fast_products() -> torch.autocast:
    """For training: matrix products in bfloat16, on processors that do those four times as fast."""
    abilities = torch.cpu.get_capabilities()
    return torch.autocast("cpu", enabled=bool(abilities.get("avx512_bf16") or abilities.get("amx_bf16")))


def fit_loss(mean: Tensor, log_spread: Tensor, target: Tensor, weight: Tensor | float = 1) -> Tensor:
    """Squared error for the mean, and likelihood for the spread alone. NaN targets are skipped."""
    known = target.isfinite() * weight
    error = mean - target.nan_to_num()
    likelihood = log_spread + 0.5 * (error.detach() ** 2 + 1e-3) * torch.exp(-2 * log_spread)
    return (known * (error**2 + 0.05 * likelihood)).sum() / known.sum().clamp(min=1)
