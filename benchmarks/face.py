"""What the face adds to the tongue's r. Real lip and jaw sensors stand in for the face."""

from collections.abc import Sequence

import numpy as np

from benchmarks.accuracy import compare, english_takes
from benchmarks.common import DATA, in_babble, run_parts
from benchmarks.tables import record
from tonguetrace import Stream, Tracks, invert
from tonguetrace.face.columns import as_measures
from tonguetrace.inversion.listening import FRAME_RATE
from tonguetrace.io.sound import SAMPLE_RATE
from tonguetrace.learning.scores import correlation
from tonguetrace.tracks import CHANNELS, TONGUE_CHANNELS, frame_times
from training.measured import SCORED_TEXTS, SPEAKERS, Measured, measured, stem_takes
from training.mocha import msak0_takes

_PICTURES_A_SECOND, _TRACKER_NOISE = 25, 0.3  # and mm
_CONDITIONS = {"Quiet": None, "Babble at 10 dB": 10, "0 dB": 0, "−5 dB": -5}
_ENGLISH_DRAWS = 8  # of babble, since those takes last only 8 s


def _as_filmed(take: Measured, rng: np.random.Generator) -> Tracks:
    face = as_measures(take.motion).at(frame_times(take.motion.time[-1], _PICTURES_A_SECOND))
    return face.with_channels({name: face[name] + rng.normal(0, _TRACKER_NOISE, len(face)) for name in face})


def _tongue_r(takes: Sequence[Measured], snr: float | None, use: str, *, live: bool = False) -> float:
    """The same babble and the same noise in the face, whatever the `use`."""
    rng = np.random.default_rng(0)

    def estimate(take: Measured) -> Tracks:
        samples, face = (
            take.samples if snr is None else in_babble(take.samples, snr, rng),
            _as_filmed(take, rng),
        )
        if live:
            stream = Stream()
            return Tracks.concatenate(
                [stream.push(samples, face if use == "both" else None), stream.finish()]
            )
        tracks = invert(samples, sample_rate=SAMPLE_RATE, face=face, use=use)
        time = np.arange(len(take.movement)) / FRAME_RATE
        return tracks.at(time.clip(max=tracks.time[-1]))

    means, _, truth = compare(takes, estimate)
    return float(correlation(means, truth)[: len(TONGUE_CHANNELS)].mean())


def _sets() -> dict[str, list[Measured]]:
    stem = stem_takes(DATA, SCORED_TEXTS)
    return {"English": english_takes() * _ENGLISH_DRAWS} | {
        speaker: [take for take in stem if take.speaker == speaker] for speaker in SPEAKERS
    }


def with_sound() -> None:
    sets = _sets()
    for table, live, conditions in (
        ("face-gain", False, list(_CONDITIONS)),
        ("face-gain-live", True, ["Quiet", "0 dB"]),
    ):
        rows = [{"Sound": condition} for condition in conditions]
        for row in rows:
            for name, takes in sets.items():
                alone, both = (
                    _tongue_r(takes, _CONDITIONS[row["Sound"]], use, live=live) for use in ("sound", "both")
                )
                row |= {f"{name}: r from sound": alone, f"{name}: change": both - alone}
        record(table, rows, {f"{name}: change": "+.3f" for name in sets})


def alone() -> None:
    msak0 = []
    for take in msak0_takes(DATA, scored=True):
        sensors = Tracks.from_array(
            np.arange(len(take.motion)) / 100, take.motion[:, : len(CHANNELS)], CHANNELS
        )
        msak0.append(measured("", "msak0", np.zeros(len(sensors) * SAMPLE_RATE // 100, np.float32), sensors))
    sets = {"msak0": msak0} | _sets()
    row = {name: _tongue_r(takes, None, "face") for name, takes in sets.items()}
    record("face-alone", [{"From the face alone": "Tongue r"} | row])


if __name__ == "__main__":
    run_parts([with_sound, alone])
