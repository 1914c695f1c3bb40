"""What a listener's answers cost against the labels."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from tonguetrace.learning.network import fit_loss
from training.inventory import INVENTORY
from training.labels import WELL_SCORED
from training.listener import HALVES, Answers
from training.targets import PROTRUSIONS

_RARITY = 0.35  # a phone counts by its frequency to minus this power
# Of each part of a loss, so that none drowns the others.
_PATH_WEIGHT, _LINEAR_PATH_WEIGHT, _FLAG_WEIGHT, _GOODNESS_WEIGHT = 8.0, 3.0, 2.5, 2.5
# The lips go forward by few mm, but that is all there is to rounding.
_PROTRUSION_WEIGHT = 3.0


def rarity_of_phones(phones: np.ndarray) -> Tensor:
    """A weight for each sound in the inventory, with a mean of 1 over the labelled frames."""
    counts = np.bincount(phones[phones >= 0], minlength=len(INVENTORY)) + 1000
    return torch.tensor(counts**-_RARITY / np.average(counts**-_RARITY, weights=counts), dtype=torch.float32)


def label_loss(own: Answers, fine: dict[str, Tensor], rarity: Tensor) -> Tensor:
    """`fine` holds the fields of `teaching.FRAME`, every 10 ms."""
    phone = fine["phone"].long().clamp(min=0)
    weight = (fine["phone"] >= 0) * rarity[phone]
    trusted = weight * (fine["expert"] >= WELL_SCORED)
    classes = _cross_entropy(own.phones, phone) + _cross_entropy(own.thirds, fine["third"].long())
    loss = (trusted * classes).mean()

    taught = {name: values[:, ::HALVES] for name, values in fine.items()}
    phone, weight, trusted = (values[:, ::HALVES, None] for values in (phone, weight, trusted))
    paths, weight = taught["paths"], _for_each_path(weight, own.paths)
    loss += _PATH_WEIGHT * fit_loss(own.paths, own.log_spread, paths, weight)
    loss += (
        _LINEAR_PATH_WEIGHT
        * (weight * paths.isfinite() * (own.linear_paths - paths.nan_to_num()) ** 2).mean()
    )
    flags = torch.stack([taught["velum"], taught["voiced"]], dim=2)
    loss += _FLAG_WEIGHT * (trusted * _logistic(own.velum_voicing, flags)).sum(dim=2).mean()
    goodness = _logistic(own.goodness.gather(2, phone), taught["expert"][..., None] / 2)
    return loss + _GOODNESS_WEIGHT * (goodness * (phone != INVENTORY.silence)).mean()


def _for_each_path(weight: Tensor, paths: Tensor) -> Tensor:
    weight = weight.expand_as(paths).clone()
    weight[..., PROTRUSIONS] *= _PROTRUSION_WEIGHT
    return weight


def _cross_entropy(logits: Tensor, right: Tensor) -> Tensor:
    """For each frame."""
    costs = functional.cross_entropy(logits.flatten(0, 1), right.flatten(0, 1), reduction="none")
    return costs.reshape(logits.shape[:2])


def _logistic(logits: Tensor, target: Tensor) -> Tensor:
    """NaN targets cost nothing."""
    costs = functional.binary_cross_entropy_with_logits(logits, target.nan_to_num(), reduction="none")
    return costs * target.isfinite()
