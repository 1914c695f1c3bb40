"""The loop that trains each of the default model's networks."""

import time
from collections.abc import Callable, Iterable

import numpy as np
import torch

from tonguetrace.learning.network import fast_products

_WARM_UP = 100  # steps
_STEPS_A_LINE = 200


def optimise(
    groups: list[tuple[Iterable[torch.nn.Parameter], float]],
    steps: int,
    next_loss: Callable[[], torch.Tensor],
) -> None:
    """AdamW over groups of parameters, each with its peak rate: a short warm-up, then a slow fall."""
    torch.set_flush_denormal(True)
    optimiser = torch.optim.AdamW(
        [{"params": list(parameters), "lr": rate} for parameters, rate in groups],
        betas=(0.9, 0.98),
        weight_decay=0.02,
        fused=True,
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / _WARM_UP, 1.0, 1.4 * (1 - step / steps) + 0.01)
    )
    everything = [parameter for group in optimiser.param_groups for parameter in group["params"]]
    recent, started = [], time.monotonic()
    for step in range(1, steps + 1):
        with fast_products():
            loss = next_loss()
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(everything, 2.0, foreach=True)
        optimiser.step()
        schedule.step()
        recent.append(loss.item())
        if step % _STEPS_A_LINE == 0:
            print(
                f"step {step} of {steps}: loss {np.mean(recent):.3f}, {time.monotonic() - started:.0f} s",
                flush=True,
            )
            recent.clear()
