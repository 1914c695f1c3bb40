"""The tongue model against real sensors and ten minutes of speech; and the docs' contact sheet."""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.common import DATA, best_time, held_out_speech, long_speech, run_parts, show
from simulation.outlines import crossings, fit_error
from tonguetrace import TonguetraceError, Tracks, assess, invert, read_motion
from tonguetrace.corpus.description import open_corpus
from tonguetrace.figures.plots import save_figure
from tonguetrace.figures.stills import contact_sheet
from tonguetrace.io.palate import read_palate
from tonguetrace.motion.sensors import with_standard_names
from tonguetrace.phones import IPA
from tonguetrace.tract import anatomy
from tonguetrace.tract.adapt import adapt_tract
from tonguetrace.tract.pose import pose_rows
from tonguetrace.tract.tongue import Tract


def sensors() -> None:
    from training.measured import MOVED_TAKES

    folder = DATA / "formats/xrmb-txy"
    takes = {
        "jw11_tp005": (
            with_standard_names(read_motion(folder / "jw11_tp005.txy")),
            read_palate(folder / "jw11_pal.dat"),
        )
    }
    for speaker, own in open_corpus(DATA / "stem-e2va", recipe="stem-e2va").speakers.items():
        joined = Tracks.concatenate(take.motion() for take in own if take.name not in MOVED_TAKES)
        takes[speaker] = Tracks(np.arange(len(joined)) / 250, joined.channels), None
    for name, (motion, palate) in takes.items():
        tract = adapt_tract(motion, palate)
        show(
            name,
            {
                "RMS, mm": fit_error(tract, motion),
                "width, mm": np.nanpercentile(tract.width(tract.fit(motion)), [0, 100]),
            },
        )


def ten_minutes() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path, tract = long_speech(Path(folder, "a.wav"), 600), Tract()
        tracks, whole = invert(path), best_time(lambda: invert(path), 2)
    parameters = tracks.array(anatomy.PARAMETERS)
    past = (-tract.clearance(tract.free_outlines(parameters))).max(axis=1)
    show("Outlines that cross the roof, and themselves", crossings(tract.outlines(parameters), tract.roof))
    show(
        "Held back",
        {
            "share of frames": np.mean(past > 0),
            "median, 99th percentile and most, mm": np.percentile(past[past > 0], [50, 99, 100]),
        },
    )
    show("Width, mm", np.percentile(tracks["tongue_width"], [0, 100]))
    own = best_time(lambda: tract.describe(tracks))
    show("The fit's time as a share of the rest of invert", own / (whole - own))


def sheet() -> None:
    poses: dict[str, list[np.ndarray]] = {phone: [] for phone in "IY AA UW T K S SH L R P F N".split()}
    for utterance in held_out_speech()[::2]:
        try:
            assessment = assess(utterance.path, text=" ".join(utterance.words))
        except TonguetraceError:
            continue
        for phone, following in zip(assessment.phones, assessment.phones[1:], strict=False):
            # A textbook shows consonants before a vowel, and stops at their closure.
            is_onset = phone.phone[0] in "AIU" or (
                following.phone[0] in "AEIOU" and following.word_index == phone.word_index
            )
            if phone.phone in poses and is_onset and phone.end - phone.start > 0.07:
                share = 0.3 if phone.phone in ("T", "K", "P") else 0.5
                poses[phone.phone].append(
                    pose_rows(
                        assessment.tracks.at([phone.start + share * (phone.end - phone.start)]), Tract()
                    )[0]
                )
    means = {f"/{IPA[phone]}/  (n = {len(rows)})": np.mean(rows, axis=0) for phone, rows in poses.items()}
    save_figure(contact_sheet(Tract(), means), Path(__file__).parents[1] / "docs/contact-sheet.png")


if __name__ == "__main__":
    run_parts([sensors, ten_minutes, sheet])
