"""Whether `describe` recovers sensors' names and axes that were hidden, on real recordings."""

import tempfile
from collections import Counter
from collections.abc import Container
from pathlib import Path

import numpy as np

from benchmarks.common import DATA
from benchmarks.tables import record
from simulation.hidden_sensors import hide, outcome
from tonguetrace import Layout, Tracks, describe, open_corpus, read_motion
from tonguetrace.motion.sensors import with_standard_names

FORMATS = DATA / "formats"
TRIALS = 12  # for a single take


def take(name: str, sensors: str = "", axes: str | None = None) -> list[Tracks]:
    layout = Layout(sensors=sensors.split(), axes=axes)
    return [with_standard_names(read_motion(FORMATS / name, layout))] * TRIALS


def corpus(folder: Path, recipe: str, texts: Container[int]) -> list[Tracks]:
    return [take.motion() for take in open_corpus(folder, recipe=recipe).takes if int(take.text) in texts]


def main() -> None:
    samples = {
        ("HPRC", "yes"): take("mview-mat/F01_B01_S01_R01_N.mat"),
        ("MOCHA, fsew0", "yes"): corpus(FORMATS / "mocha", "mocha", [1]) * TRIALS,
        ("XRMB", "yes"): take("xrmb-txy/jw11_tp005.txy"),
        ("STEM-E2VA, texts 13 to 16", "other takes"): corpus(DATA / "stem-e2va", "stem-e2va", range(13, 17)),
        ("MOCHA, msak0", "other takes"): corpus(DATA / "mocha-msak0", "mocha-msak0", range(0, 461, 5)),
        ("AG501, ema2wav", "no"): take("ag501-pos/ema2wav/0023.pos", "R L N chin tbo2 tbo1 ttip ulip llip"),
        ("AG501, Reidy", "no"): take("ag501-pos/reidy/0021.pos", "HL HR TB TD TT UL LL"),
        ("AG501, tardis", "no"): take("ag501-ascii-ssff/sf2_0005.txt", "TT TB TD LT UT UL LL"),
    }
    rng, rows = np.random.default_rng(0), []
    for (name, guided), takes in samples.items():
        outcomes = Counter[str]()
        for tracks in takes:
            with tempfile.TemporaryDirectory() as folder:
                hidden = hide([tracks], Path(folder), rng)
                outcomes[outcome(describe(folder), hidden)] += 1
        row = {"Sample": name, "Guided the rules": guided, "Trials": len(takes)}
        rows.append(row | {kind: outcomes[kind] for kind in ("Right", "Cannot tell", "Wrong")})
    record("describe", rows)


if __name__ == "__main__":
    main()
