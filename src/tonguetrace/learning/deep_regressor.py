"""The network of Kroos et al. (2017): five tanh layers of 117, here trained with Adam."""

from collections.abc import Iterator
from itertools import islice, pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss

from tonguetrace.model.mapping import Layer

_HIDDEN = (117,) * 5
_STEPS, _BATCH = 30, 256  # a round, after which the held-out error is looked at
_MOST_ROUNDS, _PATIENCE = 80, 8
_MOST_HELD_OUT = 3000  # frames


def fit_deep(inputs: np.ndarray, targets: np.ndarray, held_out: np.ndarray) -> list[Layer]:
    """The `held_out` frames choose how long to train. The network then starts again, on all frames."""
    x, y = (torch.tensor(array, dtype=torch.float32) for array in (inputs, targets))
    held = torch.from_numpy(held_out)
    step = 1 + int(held.sum()) // _MOST_HELD_OUT
    rounds = _best_rounds(_training(x[~held], y[~held]), x[held][::step], y[held][::step])
    *_, network = islice(_training(x, y), rounds)
    *hidden, last = [(m.weight.detach().numpy().T, m.bias.detach().numpy()) for m in network[::2]]
    return [*(("tanh", *layer) for layer in hidden), ("affine", *last)]


def _best_rounds(training: Iterator[nn.Sequential], inputs: Tensor, targets: Tensor) -> int:
    errors = []
    for network in islice(training, _MOST_ROUNDS):
        with torch.no_grad():
            errors.append(float(mse_loss(network(inputs), targets)))
        if len(errors) - np.argmin(errors) > _PATIENCE:
            break
    return int(np.argmin(errors)) + 1


def _training(inputs: Tensor, targets: Tensor) -> Iterator[nn.Sequential]:
    """Yields the one network after each round, without end."""
    torch.manual_seed(0)
    *hidden, last = (nn.Linear(*pair) for pair in pairwise([inputs.shape[1], *_HIDDEN, targets.shape[1]]))
    network = nn.Sequential()
    for layer in hidden:
        nn.init.orthogonal_(layer.weight)
        network.extend([layer, nn.Tanh()])
    network.append(last)
    optimiser = torch.optim.AdamW(network.parameters(), 1e-3, weight_decay=0.05, fused=True)
    while True:
        for rows in torch.randint(len(inputs), (_STEPS, _BATCH)):
            optimiser.zero_grad()
            mse_loss(network(inputs[rows]), targets[rows]).backward()
            optimiser.step()
        yield network
