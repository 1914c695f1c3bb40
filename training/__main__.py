"""Rebuild the default model: `python -m training DATA CACHE`. Stages in CACHE that still hold are kept."""

import os
import shutil
import sys
from pathlib import Path

from tonguetrace.model.file import DEFAULT_MODEL
from training.stages import Stages
from training.targets import TABLE

_ROUNDS = (1200, 8000)  # steps of training, each on an alignment by the network before it
_LAST_ROUND = 12_000  # steps from the average of those


def main(data: Path, cache: Path) -> None:
    os.environ.setdefault("TONGUETRACE_FACE_MODEL", str(data / "models/face_landmarker.task"))
    run = Stages(cache).run
    shutil.copy(run("targets", "training.derive_targets:write_table", data) / TABLE.name, TABLE)
    decoded = run("recordings", "training.recordings:decode", data)
    networks: list[Path] = []
    for number, steps in enumerate(_ROUNDS, 1):
        labelled = run(f"labels{number}", "training.align:label", data, decoded, *networks[-1:])
        prepared = run(f"teaching{number}", "training.teaching:prepare", data, decoded, labelled, TABLE)
        inputs = data, decoded, prepared, steps, *networks[-1:]
        networks.append(run(f"network{number}", "training.rounds:train_round", *inputs))
    averaged = run("averaged", "training.rounds:average", *networks)
    speech = data, decoded, prepared
    network = run("network", "training.rounds:train_last_round", *speech, _LAST_ROUND, averaged)
    figures = run("figures", "training.read_out:find_figures", *speech, network)
    stream = run("stream", "training.stream:train_stream", *speech, network, figures)
    of_sound = run("sound", "training.assemble:assemble_models", data, network, figures, stream)
    with_face = run("face", "training.face:add_face", *speech, of_sound / DEFAULT_MODEL.name)
    whole = run("coach", "training.coach:add_coach", data, with_face / DEFAULT_MODEL.name)
    shutil.copy(whole / DEFAULT_MODEL.name, DEFAULT_MODEL)
    for unshipped in of_sound.glob("figures-from-*.model"):
        shutil.copy(unshipped, cache)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
