"""How far training has come, kept as plain arrays after each epoch so that it can resume."""

from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from tonguetrace.errors import notices
from tonguetrace.io.records import unchanged_record
from tonguetrace.io.writing import Output, replacing

Weights = dict[str, Tensor]


@dataclass
class TrainingState:
    network: torch.nn.Module
    average: torch.optim.swa_utils.AveragedModel
    optimiser: torch.optim.Optimizer
    errors: list[float] = field(default_factory=list)  # held out, one for each epoch so far
    best: Weights = field(default_factory=dict)  # the average's, at the least of them

    @property
    def epochs_since_best(self) -> int:
        return len(self.errors) - 1 - int(np.argmin(self.errors)) if self.errors else 0

    def end_epoch(self, error: float) -> None:
        self.errors.append(error)
        if not self.epochs_since_best:
            self.best = {name: value.clone() for name, value in self.average.module.state_dict().items()}

    def save(self, checkpoint: Output, identity: str) -> None:
        groups = {
            "network": self.network.state_dict(),
            "average": self.average.state_dict(),
            "best": self.best,
        }
        groups |= {str(index): moments for index, moments in self.optimiser.state_dict()["state"].items()}
        arrays = {
            f"{group}/{name}": value.cpu().numpy()
            for group, values in groups.items()
            for name, value in values.items()
        }
        with replacing(checkpoint) as partial, open(partial, "wb") as file:
            np.savez(file, identity=identity, errors=self.errors, **arrays)

    def resume(self, checkpoint: Output, identity: str) -> None:
        """Take over a checkpoint's state, if there is one of ours and it has this identity."""
        if not checkpoint.path.exists() or unchanged_record(checkpoint.path) is None:
            return
        with np.load(checkpoint.path) as arrays:
            if str(arrays.get("identity")) != identity:
                return
            groups: dict[str, Weights] = {}
            for key in arrays:
                group, _, name = key.partition("/")
                if name:
                    groups.setdefault(group, {})[name] = torch.from_numpy(arrays[key])
            self.errors, self.best = arrays["errors"].tolist(), groups["best"]
        self.network.load_state_dict(groups["network"])
        self.average.load_state_dict(groups["average"])
        moments = {int(group): values for group, values in groups.items() if group.isdigit()}
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": moments})
        notices.warning(f"{checkpoint}: resuming after epoch {len(self.errors)}")
