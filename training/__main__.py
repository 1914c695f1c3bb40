"""Rebuild every shipped weight: `python -m training DATA CACHE`. Finished stages in CACHE are kept."""

import os
import sys
from pathlib import Path

import numpy as np
import torch

from tonguetrace.model.file import DEFAULT_MODEL
from training.align import align_all
from training.assemble import assemble, load_listener, load_teacher, summary_figures
from training.coach import coach_figures
from training.encoder import train_encoder
from training.face_template import train_face_template
from training.formant_guide import train_formant_guide
from training.fusion import fusion_figures, sensor_figures
from training.head import train_head
from training.labels import load_speakers
from training.measured import SPEAKERS, TUNING_TEXTS, stem_takes
from training.speech import open_speech
from training.stream import train_stream


def main(data: Path, cache: Path) -> None:
    torch.set_flush_denormal(True)
    cache.mkdir(parents=True, exist_ok=True)
    os.environ.setdefault("TONGUETRACE_FACE_MODEL", str(data / "models/face_landmarker.task"))
    for name, train in (
        ("formant_guide", train_formant_guide),
        ("face_template", lambda path: train_face_template(data, path)),
    ):
        if not (made := cache / f"{name}.npz").exists():
            train(made)
        DEFAULT_MODEL.with_name(made.name).write_bytes(made.read_bytes())

    everything = open_speech(data)
    align_all(everything, cache)
    utterances = [utterance for utterance in everything if not utterance.scored]
    speakers = list(load_speakers(utterances, cache).values())
    if not (cache / "encoder.pt").exists():
        train_encoder(speakers, data, cache / "encoder.pt")
    if not (cache / "head.pt").exists():
        train_head(load_listener(cache), speakers, data, cache / "head.pt")
    teacher = load_teacher(cache)
    both, *singles = summary_figures(
        teacher, speakers, data, [SPEAKERS, *([speaker] for speaker in SPEAKERS)]
    )
    plain = assemble(teacher, both, cache, {})  # also gives the teacher the read-out that the stream learns
    if not (cache / "stream.pt").exists():
        train_stream(teacher, speakers, data, cache / "stream.pt")
    if not (cache / "arrays.npz").exists():
        clips = [utterance for utterance in utterances if utterance.corpus == "grid"]
        np.savez(
            cache / "arrays.npz",
            **fusion_figures(plain, clips, speakers, cache),
            **coach_figures(plain, utterances, cache),
        )
    arrays = dict(np.load(cache / "arrays.npz"))
    takes = stem_takes(data, TUNING_TEXTS)
    sensed = sensor_figures(plain, arrays, takes, speakers)
    assemble(teacher, both, cache, arrays | sensed).save(DEFAULT_MODEL)
    # The same recipe with one speaker's figures, to score on the other. These are not shipped.
    for speaker, figures in zip(SPEAKERS, singles, strict=True):
        name, own = f"figures-from-{speaker}", [take for take in takes if take.speaker == speaker]
        sensed = sensor_figures(assemble(teacher, figures, cache, {}, name), arrays, own, speakers)
        assemble(teacher, figures, cache, arrays | sensed, name).save(cache / f"{name}.model")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
