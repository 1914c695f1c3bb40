"""The networks of release 0.1.0, from which training starts. They too learned from open speech alone."""

import io
import subprocess
import zipfile
from functools import cache
from pathlib import Path

import onnx
import torch
from onnx import numpy_helper

from tonguetrace.learning.export import load_weights
from tonguetrace.learning.network import HIDDEN, CausalEncoder, Dense, Encoder
from tonguetrace.phonetics.inventory import SILENCE, Inventory

_RELEASED = "bbb8342:src/tonguetrace/data/default.model"
_ENGLISH = "ɑ æ ʌ ɔ aʊ aɪ ɛ ɝ eɪ ɪ i oʊ ɔɪ ʊ u b t͡ʃ d ð f ɡ h d͡ʒ k l m n ŋ p ɹ s ʃ t θ v w j z ʒ"


@cache
def released_graph(name: str) -> bytes:
    model = subprocess.check_output(["git", "show", _RELEASED], cwd=Path(__file__).parent)
    return zipfile.ZipFile(io.BytesIO(model)).read(f"{name}.onnx")


class ReleasedListener(torch.nn.Module):
    """Hears English phones, which is enough for a first alignment of any language."""

    inventory = Inventory((SILENCE, *_ENGLISH.split()))

    def __init__(self) -> None:
        super().__init__()
        self.encoder, self.states = Encoder(), Dense(HIDDEN, 3 * len(self.inventory))
        for name, part in self.named_children():
            load_weights(part, released_graph("speech"), f"{name}.")

    def posteriors(self, spectra: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Of phones, and of their thirds, every 10 ms."""
        states = self.states(self.encoder(spectra)).float().softmax(dim=2)
        following = torch.cat([states[:, 1:], states[:, -1:]], dim=1)
        fine = torch.stack([states, (states + following) / 2], dim=2).flatten(1, 2).unflatten(2, (-1, 3))
        # It has silence as a first third, and the new labels have it as a middle.
        thirds = fine[:, :, 1:].sum(dim=2) + fine[:, :, 0].sum(dim=2, keepdim=True) * torch.eye(3)[1]
        return fine.sum(dim=3), thirds


def load_released_stream(encoder: CausalEncoder) -> None:
    graph = released_graph("stream")
    for name, part in encoder.named_children():
        if part is not encoder.recurrent:
            load_weights(part, graph, f"encoder.{name}.")
    # Export renames an LSTM's weights, and orders its gates input, output, forget, cell.
    nodes = onnx.load_from_string(graph).graph
    stored = {w.name.removesuffix(".half"): torch.tensor(numpy_helper.to_array(w)) for w in nodes.initializer}
    weights = {}
    for layer, node in enumerate(node for node in nodes.node if node.op_type == "LSTM"):
        of_input, of_state, biases = (stored[name][0].float() for name in node.input[1:4])
        names = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        for name, gates in zip(names, (of_input, of_state, *biases.chunk(2)), strict=True):
            weights[f"{name}_l{layer}"] = gates.unflatten(0, (4, -1))[[0, 2, 3, 1]].flatten(0, 1)
    encoder.recurrent.load_state_dict(weights)
