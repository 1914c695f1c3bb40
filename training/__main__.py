"""Rebuild the default model: `python -m training DATA CACHE`. Stages in CACHE that still hold are kept."""

import os
import sys
from pathlib import Path

import torch

from training.align import label
from training.derive_targets import derive
from training.listener import train_listener
from training.read_out import find_figures
from training.recordings import decode
from training.stages import Stages
from training.stream import train_stream
from training.targets import TABLE
from training.teaching import prepare

_ROUNDS = (2400, 7000)  # steps of training, each on an alignment by the network before it
_STREAM_HOURS, _STREAM_STEPS = 8, 4000


def main(data: Path, cache: Path) -> None:
    torch.set_flush_denormal(True)
    os.environ.setdefault("TONGUETRACE_FACE_MODEL", str(data / "models/face_landmarker.task"))
    derive(data).save(TABLE)
    run = Stages(cache).run
    decoded, earlier = run("recordings", decode, data), ()
    for number, steps in enumerate(_ROUNDS, 1):
        labelled = run(f"labels{number}", label, data, decoded, *earlier)
        prepared = run(f"teaching{number}", prepare, data, decoded, labelled, TABLE)
        network = run(f"network{number}", train_listener, data, decoded, prepared, steps, *earlier)
        earlier = (network,)
    figures = run("figures", find_figures, data, decoded, prepared, network) / "default.npz"
    run("stream", train_stream, data, decoded, prepared, network, figures, _STREAM_HOURS, _STREAM_STEPS)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
