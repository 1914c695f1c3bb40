"""A model is one zip file of JSON, ONNX graphs and NumPy arrays. Loading runs no pickle."""

import hashlib
import io
import json
import zipfile
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.guard import check_archive, reading
from tonguetrace.io.paths import PathLike
from tonguetrace.io.writing import claim, replacing
from tonguetrace.model.card import Card, Use
from tonguetrace.model.coach_statistics import CoachStatistics
from tonguetrace.model.migration import from_format_1
from tonguetrace.model.statistics import FaceScaling, FusionStatistics, Regression
from tonguetrace.phonetics.inventory import Inventory

if TYPE_CHECKING:
    import onnxruntime

FORMAT_VERSION = 2
DEFAULT_MODEL = Path(__file__).parent.parent / "data" / "default.model"
_BASE = "base/"


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """What `load_model` opens and `train` makes. See docs/formats.md for the graphs' inputs and outputs."""

    card: Card
    graphs: dict[str, bytes]  # "speech" and "stream", unless those of `base` serve
    spread_without_input: np.ndarray  # how widely each channel ranges
    regressions: dict[Use, Regression] = field(default_factory=dict)
    face_scaling: FaceScaling | None = None  # of a network that takes a face
    appearance: np.ndarray | None = None  # the basis of the mouth's appearance, if it takes that
    voices: np.ndarray | None = None  # voice print × speakers: a linear classifier
    fusion: FusionStatistics | None = None
    coach: CoachStatistics | None = None
    # A speaker's model carries the one that it was trained from, for its features, phones and stream.
    base: "Model | None" = None
    stream_read_out: Regression | None = None  # from the mean and flags of the base's stream

    def __repr__(self) -> str:
        channels, speakers = self.card.outputs.channels, ", ".join(self.card.speakers)
        return f"Model({self.card.name}: {len(channels)} channels of {speakers})"

    @property
    def inventory(self) -> Inventory:
        """The phones that it tells apart. A model that has none raises an error."""
        if self.card.inventory is None:
            raise TonguetraceError(f"the model {self.card.name} knows no phones; train it again")
        return self.card.inventory

    @property
    def general(self) -> "Model":
        """The model for any speaker that this one was trained from, or else itself."""
        return self.base or self

    @cached_property
    def fingerprint(self) -> str:
        """Tells one set of weights from another."""
        digest = hashlib.sha256()
        for data in self._members().values():
            digest.update(data)
        return digest.hexdigest()[:12]

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write one file. Without `force`, it replaces only an unchanged result of tonguetrace."""
        with replacing(claim(path, force=force)) as partial, zipfile.ZipFile(partial, "w") as archive:
            for name, data in self._members().items():
                archive.writestr(zipfile.ZipInfo(name), data)

    def session(self, graph: str) -> "onnxruntime.InferenceSession":
        if graph not in self.graphs:
            raise TonguetraceError(f"the model {self.card.name} has no graph for {graph}")
        return open_graph(self.graphs[graph])

    def _members(self) -> dict[str, bytes]:
        statistics = asdict(replace(self, base=None))
        card = {"format": FORMAT_VERSION} | statistics.pop("card")
        if inventory := self.card.inventory:
            card["inventory"]["features"] = {symbol: asdict(own) for symbol, own in inventory.phones.items()}
        members = {f"{name}.onnx": graph for name, graph in statistics.pop("graphs").items()}
        index = {name: _store_arrays(value, name, members) for name, value in statistics.items()}
        if self.base:
            members |= {f"{_BASE}{name}": data for name, data in self.base._members().items()}
        return {"card.json": _as_json(card), "statistics.json": _as_json(index)} | members


class _Versioned(msgspec.Struct):
    format: int


def load_model(model: PathLike | Model | None = None) -> Model:
    """Open a model file of any format so far, or the default model.

    >>> load_model().card.outputs.channels[:2]
    ('tongue_tip_x', 'tongue_tip_z')
    """
    if isinstance(model, Model):
        return model
    path = DEFAULT_MODEL if model is None else Path(model)
    with reading(path, "a tonguetrace model", msgspec.DecodeError):
        return _read(path.resolve(), path.stat().st_mtime_ns)


@lru_cache(maxsize=6)
def open_graph(graph: bytes) -> "onnxruntime.InferenceSession":
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # Windows of sound run side by side instead, which scales better and gives the same numbers.
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    try:
        return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no base class
        raise TonguetraceError("the model is damaged: ONNX Runtime cannot open its graph") from error


@lru_cache(maxsize=4)
def _read(path: Path, modified: int) -> Model:
    check_archive(path)
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    if msgspec.json.decode(members["card.json"], type=_Versioned).format > FORMAT_VERSION:
        raise TonguetraceError(f"{path}: was made by a later tonguetrace; upgrade to use it")
    of_base = {
        name.removeprefix(_BASE): members.pop(name) for name in list(members) if name.startswith(_BASE)
    }
    return replace(_from_members(members), base=_from_members(of_base) if of_base else None)


def _from_members(members: dict[str, bytes]) -> Model:
    card = json.loads(members["card.json"])
    graphs = {name.removesuffix(".onnx"): data for name, data in members.items() if name.endswith(".onnx")}
    arrays = {name: np.load(io.BytesIO(data)) for name, data in members.items() if name.endswith(".npy")}
    if card["format"] == 1:
        card, statistics = from_format_1(card, {n.removesuffix(".npy"): a for n, a in arrays.items()})
    else:
        statistics = msgspec.json.decode(members["statistics.json"], type=dict)

    def array(_: type, value: str | np.ndarray) -> np.ndarray:
        return arrays[value] if isinstance(value, str) else value

    return msgspec.convert({"card": card, "graphs": graphs} | statistics, Model, dec_hook=array)


def _store_arrays(value: Any, name: str, members: dict[str, bytes]) -> Any:
    """`value` for JSON. Each array in it goes into `members`, and leaves its name there behind."""
    if isinstance(value, dict):
        return {key: _store_arrays(part, f"{name}/{key}", members) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_store_arrays(part, f"{name}/{index}", members) for index, part in enumerate(value)]
    if not isinstance(value, np.ndarray):
        return value
    np.save(buffer := io.BytesIO(), value, allow_pickle=False)
    members[f"{name}.npy"] = buffer.getvalue()
    return f"{name}.npy"


def _as_json(value: Any) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value, enc_hook=np.generic.item), indent=1)
