"""Put the trained networks and the summary figures into a model file."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from tonguetrace.acoustics.log_mel import BANDS, log_mel, normalise
from tonguetrace.inversion.listening import FRAME_RATE
from tonguetrace.learning.export import to_graph
from tonguetrace.learning.network import HIDDEN, RECURRENT, Head
from tonguetrace.model.file import Model
from tonguetrace.phones import PHONES
from tonguetrace.tracks import POINTS
from tonguetrace.tract import anatomy
from training import figures
from training.encoder import Listener
from training.graphs import SPEECH_OUTPUTS, STREAM_OUTPUTS, ReadOut, SpeechGraph, StreamGraph
from training.head import PATHS
from training.labels import HOP, STATES, Speaker
from training.measured import TUNING_TEXTS, stem_takes
from training.targets import CHANNELS

_OPEN_FRAMES = 600  # of each speaker, to find the rest position
_BILABIALS = [PHONES.index(phone) for phone in ("P", "B", "M")]
_CLOSING_SHARE = 75  # per cent of bilabial closures in which the lips must meet


def load_listener(cache: Path) -> Listener:
    listener = Listener()
    listener.load_state_dict(torch.load(cache / "encoder.pt", weights_only=True))
    return listener.eval()


def load_teacher(cache: Path) -> SpeechGraph:
    head = Head(HIDDEN, PATHS)
    head.load_state_dict(torch.load(cache / "head.pt", weights_only=True))
    return SpeechGraph(load_listener(cache), head).eval()


def summary_figures(
    teacher: SpeechGraph, speakers: list[Speaker], data: Path, sources: Sequence[Sequence[str]]
) -> list[dict[str, np.ndarray]]:
    """The read-out's figures, once for each group of stem-e2va speakers that they may come from."""

    @torch.no_grad()
    def hear(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        heard = teacher.hear(torch.from_numpy(normalise(log_mel(samples.astype(np.float32))))[None])
        return heard["basis"][0].numpy(), heard["doubt"][0].numpy()

    basis = np.vstack([hear(s.samples[: _OPEN_FRAMES * HOP])[0] for s in speakers])
    state = np.concatenate([s.state[:_OPEN_FRAMES:2] for s in speakers])
    clean, degraded = figures.hear_takes(
        stem_takes(data, TUNING_TEXTS), hear, [s.samples for s in speakers], data
    )
    results = []
    for source in sources:
        own_clean, own_degraded = (
            [row for row in rows if row[0].speaker in source] for rows in (clean, degraded)
        )
        found = figures.movement_figures(own_clean, basis[state >= STATES])
        _close_the_lips(found, basis, state)
        results.append(found | figures.spread_figures(own_clean + own_degraded, found["mix"]))
    return results


def _close_the_lips(found: dict[str, np.ndarray], basis: np.ndarray, state: np.ndarray) -> None:
    """Set the lower lip's rest so that /p b m/ reach the reference tract's closure."""
    upper, lower = CHANNELS.index("upper_lip_z"), CHANNELS.index("lower_lip_z")
    movement = basis @ found["mix"] + found["offset"]
    gap = (
        anatomy.REST["upper_lip"][1] - anatomy.REST["lower_lip"][1] + movement[:, upper] - movement[:, lower]
    )
    edges = np.flatnonzero(np.diff(np.isin(state // STATES, _BILABIALS), prepend=False, append=False))
    narrowest = [gap[start:stop].min() for start, stop in edges.reshape(-1, 2)]
    found["offset"][lower] += np.percentile(narrowest, _CLOSING_SHARE) - anatomy.CLOSED_LIPS


def assemble(
    teacher: SpeechGraph,
    found: dict[str, np.ndarray],
    cache: Path,
    arrays: dict[str, np.ndarray],
    name: str = "default",
) -> Model:
    teacher.read_out = ReadOut(found)
    graphs = {"speech": to_graph(teacher, {"spectra": torch.zeros(1, 100, BANDS)}, SPEECH_OUTPUTS)}
    if name == "default" and (cache / "stream.pt").exists():
        student = StreamGraph()
        student.load_state_dict(torch.load(cache / "stream.pt", weights_only=True))
        student.read_out = teacher.read_out
        inputs = {"spectra": torch.zeros(1, 7, BANDS), "state": torch.zeros(4, 1, RECURRENT)}
        graphs["stream"] = to_graph(student, inputs, STREAM_OUTPUTS)
    rest = [value for point in POINTS for value in anatomy.REST[point]]
    card = {
        "name": name,
        "method": "network",
        "channels": CHANNELS,
        "unit": "mm",
        "frame_rate": FRAME_RATE,
        "hears": True,
        "face_inputs": [],
        "speakers": {"reference": {"rest": rest, "tract": "reference"}},
        "taught_by": "LibriSpeech, speechocean762 and GRID, with model-labelled phones; see docs/model.md",
        "licence": "Apache-2.0. The encoder derives from whisper-tiny (MIT, © 2022 OpenAI).",
    }
    return Model(
        card, graphs, arrays | {"spread_without_input": np.sqrt(found["total_variance"]).astype(np.float32)}
    )
