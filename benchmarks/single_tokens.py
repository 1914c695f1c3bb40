"""Whether the estimate follows what this token did, also in hard recordings. No sensors are needed."""

from collections import defaultdict
from itertools import pairwise

import numpy as np
from scipy import stats

from benchmarks.acoustics import hillenbrand
from benchmarks.common import DATA, held_out_speech, run_parts, samples_of
from benchmarks.tables import record
from simulation.whisper import whispered
from tonguetrace import Tracks, align, invert
from tonguetrace.io.sound import SAMPLE_RATE
from tonguetrace.tracks import TONGUE_CHANNELS

_TURN = 3 * SAMPLE_RATE
_BEFORE_THE_END = 0.04  # seconds
_SPREADS = [f"{channel}_sd" for channel in TONGUE_CHANNELS]


def estimate(samples: np.ndarray) -> Tracks:
    return invert(samples, sample_rate=SAMPLE_RATE)


def within_vowels() -> None:
    """Each talker's log formants are taken less their own mean."""
    by_talker: dict[str, dict[str, np.ndarray]] = defaultdict(dict)
    for name, (samples, values, times) in hillenbrand().items():
        body = estimate(samples).at([times[:2].mean()]).array(["tongue_body_z", "tongue_body_x"])[0]
        by_talker[name[:3]][name[3:]] = np.r_[body, np.log(np.where(values[1:3] > 0, values[1:3], np.nan))]
    vowels = list(next(iter(by_talker.values())))
    table = np.array([[own[vowel] for vowel in vowels] for own in by_talker.values()])
    table[..., 2:] -= np.nanmean(table[..., 2:], axis=1, keepdims=True)

    def mean_r(position: int, formant: int) -> float:
        pairs = (own[np.isfinite(own[:, formant])] for own in table.transpose(1, 0, 2))
        return np.mean([stats.pearsonr(own[:, position], own[:, formant]).statistic for own in pairs])

    heed, had, hawed = (table[:, vowels.index(vowel)] for vowel in ("iy", "ae", "aw"))
    figures = {
        "Mean r within a vowel: the body's height with F1": mean_r(0, 2),
        "The body's height with F2": mean_r(0, 3),
        "The body's frontness with F2": mean_r(1, 3),
        "Share of talkers with “heed” over “had” and before “hawed”": np.mean(
            (heed[:, 0] > had[:, 0]) & (heed[:, 1] > hawed[:, 1])
        ),
    }
    record(
        "within-vowels", [{"": name, "Figure": value} for name, value in figures.items()], {"Figure": ".2f"}
    )


def splicing() -> None:
    """Vowels from before /d/ and before /n/ swap what follows them, within one speaker and vowel."""
    found = defaultdict(list)
    for take in held_out_speech()[::2]:
        samples, phones = samples_of(take.path), align(take.path, text=take.words)["phones"]
        for vowel, after in pairwise(phones):
            is_long = vowel.end - vowel.start > 2 * _BEFORE_THE_END and vowel.end > 0.5
            if vowel.label[-1] == "1" and after.label in ("D", "N") and after.start == vowel.end and is_long:
                cut = round(vowel.end * SAMPLE_RATE)
                found[take.speaker, vowel.label, after.label].append(
                    np.split(samples[cut - 8000 : cut + 8000], [8000])
                )
    velum = defaultdict(list)
    for (speaker, vowel, consonant), oral in list(found.items()):
        for pair in zip(oral, found[speaker, vowel, "N"], strict=False) if consonant == "D" else ():
            for source, following in np.ndindex(2, 2):
                spliced = estimate(np.r_[pair[source][0], pair[following][1]])
                velum[source, following].append(spliced.at([0.5 - _BEFORE_THE_END])["velum"][0])
    rows = [
        {"The vowel, from before": name, "Tokens": len(velum[source, 0])}
        | {
            f"Followed by {after}": np.mean(velum[source, index])
            for index, after in enumerate(("/d/", "/n/"))
        }
        for source, name in enumerate(("/d/", "/n/"))
    ]
    record("splicing", rows, dict.fromkeys(("Followed by /d/", "Followed by /n/"), ".2f"))


def hard_recordings() -> None:
    takes, rng = held_out_speech(), np.random.default_rng(0)
    stretches = [samples_of(take.path)[8000:] for take in takes[::5]]
    turns = [samples[:_TURN] / samples[:_TURN].std() for samples in stretches if len(samples) > _TURN]
    beep = np.sqrt(2) * np.sin(2 * np.pi * 1000 * np.arange(SAMPLE_RATE // 2) / SAMPLE_RATE)
    figures = defaultdict(list)
    for turn, other in zip(turns, turns[::-1], strict=True):
        alone = estimate(turn)
        for name, around, decibels in (
            ("other speech", other, 15),
            ("other speech", other, 25),
            ("a beep", beep, 35),
        ):
            among = estimate(np.r_[around, turn * 10 ** (-decibels / 20), around])
            error = among.shifted(-len(around) / SAMPLE_RATE).at(alone.time).array(
                TONGUE_CHANNELS
            ) - alone.array(TONGUE_CHANNELS)
            figures[f"A 3 s turn {decibels} dB under {name}: mm RMS from the turn alone"].append(
                np.sqrt((error**2).mean())
            )
        figures["`voicing` in speech"].append(alone["voicing"].mean())
        figures["`voicing` in the same speech, made a whisper"].append(
            estimate(whispered(turn, rng))["voicing"].mean()
        )
        figures["The tongue's `_sd` in speech, mm"].append(
            alone.array(_SPREADS)[alone["speech"] > 0.5].mean()
        )
    crowd = estimate(samples_of(DATA / "noise/coffee-shop.opus"))
    figures["The tongue's `_sd` in a café's crowd, mm"] = crowd.array(_SPREADS)
    figures["`speech` in that crowd"] = crowd["speech"]
    record(
        "hard-recordings",
        [{"": name, "Mean": np.mean(own)} for name, own in figures.items()],
        {"Mean": ".2f"},
    )


if __name__ == "__main__":
    run_parts([within_vowels, splicing, hard_recordings])
