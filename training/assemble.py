"""Put the trained networks and the summary figures into a model."""

from pathlib import Path

import numpy as np
import torch

from tonguetrace.acoustics.log_mel import BANDS
from tonguetrace.corpus.description import open_corpus
from tonguetrace.learning.export import to_graph
from tonguetrace.learning.network import RECURRENT
from tonguetrace.model.card import Card, Inputs, Outputs, Speaker, Training
from tonguetrace.model.file import DEFAULT_MODEL, Model
from training.closures import REST
from training.graphs import EXTRAS, SPEECH_OUTPUTS, SpeechGraph
from training.inventory import INVENTORY
from training.listener import FRONT_END, load_state
from training.measured import SPEAKERS, TUNING_TEXTS
from training.stream import DELAY, STREAM_OUTPUTS, StreamGraph
from training.targets import SENSORS

_LICENCE = "Apache-2.0. The encoder derives from whisper-tiny (MIT, © 2022 OpenAI)."
_DESCRIPTION = (
    "Taught by open speech in 41 languages, with model-labelled phones, and summary figures of MOCHA-TIMIT, "
    "HPRC and STEM-E2VA. It shows the usual articulation of what it hears, and measures nothing. "
    "docs/model.md says what its estimates can be evidence for."
)


def assemble_models(folder: Path, data: Path, network: Path, figures: Path, stream: Path) -> None:
    """The default; and, only to score the other speaker with, one with the figures of each."""
    assemble(data, network, figures / "default.npz", stream).save(folder / DEFAULT_MODEL.name)
    for speaker in SPEAKERS:
        model = assemble(data, network, figures / f"{speaker}.npz")
        model.save(folder / f"{model.card.name}.model")


def assemble(data: Path, network: Path, figures: Path, stream: Path | None = None) -> Model:
    """A model of the sound alone. `figures` is named for the speaker that it comes from, or "default"."""
    speech = SpeechGraph.load(network, figures)
    graphs = {"speech": to_graph(speech, {"spectra": torch.zeros(1, 100, BANDS)}, SPEECH_OUTPUTS)}
    if stream:
        load_state(student := StreamGraph(), stream)
        inputs = {"spectra": torch.zeros(1, 7, BANDS), "state": torch.zeros(4, 1, RECURRENT)}
        graphs["stream"] = to_graph(student, inputs, STREAM_OUTPUTS)
    speakers = (figures.stem,) if figures.stem in SPEAKERS else ()
    tuning = open_corpus(data / "stem-e2va", recipe="stem-e2va").only(speakers, [TUNING_TEXTS])
    card = Card(
        name=f"figures-from-{figures.stem}" if speakers else "default",
        licence=_LICENCE,
        front_end=FRONT_END,
        inputs=Inputs(),
        outputs=Outputs(tuple(SENSORS), extras=EXTRAS, stream=bool(stream), stream_delay=DELAY),
        inventory=INVENTORY,
        speakers={"reference": Speaker(tuple(REST.tolist()), "reference")},
        training=Training(summary_takes=tuple(take.name for take in tuning.takes), description=_DESCRIPTION),
    )
    return Model(card, graphs, np.sqrt(speech.read_out.total_variance.numpy()))
