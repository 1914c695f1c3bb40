"""A model is one zip file: `card.json`, ONNX graphs and NumPy arrays. Loading runs no pickle."""

import hashlib
import io
import json
import zipfile
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.atomic import PathLike, replacing
from tonguetrace.io.guard import check_archive, reading

if TYPE_CHECKING:
    import onnxruntime

FORMAT_VERSION = 1
DEFAULT_MODEL = Path(__file__).parent.parent / "data" / "default.model"
_CARD_KEYS = {"name", "method", "channels", "unit", "frame_rate", "hears", "face_inputs", "speakers"}


@dataclass(frozen=True, eq=False)
class Model:
    """See docs/formats.md for the card's keys and the graphs' inputs and outputs."""

    card: dict[str, Any]
    graphs: dict[str, bytes] = field(repr=False)
    arrays: dict[str, np.ndarray] = field(default_factory=dict, repr=False)

    def save(self, path: PathLike) -> None:
        members = {"card.json": json.dumps({**self.card, "format": FORMAT_VERSION}, indent=1).encode()}
        members |= {f"{name}.onnx": graph for name, graph in self.graphs.items()}
        for name, array in self.arrays.items():
            np.save(buffer := io.BytesIO(), array, allow_pickle=False)
            members[f"{name}.npy"] = buffer.getvalue()
        with replacing(path) as partial, zipfile.ZipFile(partial, "w") as archive:
            for name, data in members.items():
                archive.writestr(zipfile.ZipInfo(name), data)

    @cached_property
    def fingerprint(self) -> str:
        """Tells one set of weights from another, in provenance."""
        digest = hashlib.sha256(json.dumps(self.card, sort_keys=True).encode())
        for part in (*self.graphs.values(), *(array.tobytes() for array in self.arrays.values())):
            digest.update(part)
        return digest.hexdigest()[:12]

    def arrays_under(self, prefix: str) -> dict[str, np.ndarray]:
        start = f"{prefix}/"
        return {n.removeprefix(start): a for n, a in self.arrays.items() if n.startswith(start)}

    def session(self, graph: str) -> "onnxruntime.InferenceSession":
        if graph not in self.graphs:
            raise TonguetraceError(f"the model {self.card['name']} has no graph for {graph}")
        return _session(self.graphs[graph])


@lru_cache(maxsize=6)
def _session(graph: bytes) -> "onnxruntime.InferenceSession":
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # Windows of sound run side by side instead, which scales better and gives the same numbers.
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    try:
        return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no base class
        raise TonguetraceError("the model is damaged: ONNX Runtime cannot open its graph") from error


def load_model(model: PathLike | Model | None = None) -> Model:
    """Open a model file, or the default model."""
    if isinstance(model, Model):
        return model
    path = DEFAULT_MODEL if model is None else Path(model)
    with reading(path, "a tonguetrace model"):
        return _read(path.resolve(), path.stat().st_mtime_ns)


@lru_cache(maxsize=4)
def _read(path: Path, modified: int) -> Model:
    check_archive(path)
    with zipfile.ZipFile(path) as archive:
        card = json.loads(archive.read("card.json"))
        if card["format"] > FORMAT_VERSION:
            raise TonguetraceError(f"{path}: was made by a later tonguetrace; upgrade to use it")
        if missing := _CARD_KEYS - card.keys():
            raise ValueError(f"its card lacks {', '.join(sorted(missing))}")
        members = {name: archive.read(name) for name in archive.namelist()}
    graphs = {name[:-5]: data for name, data in members.items() if name.endswith(".onnx")}
    arrays = {n[:-4]: np.load(io.BytesIO(data)) for n, data in members.items() if n.endswith(".npy")}
    return Model(card, graphs, arrays)
