"""The open speech as one long take a speaker, labelled every 10 ms."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from rich.progress import track

from tonguetrace.acoustics.measures import measure_acoustics
from tonguetrace.io.atomic import replacing
from tonguetrace.phones import MANNERS, PHONES, VOWELS
from training.align import SAMPLE_RATE, load_aligned
from training.speech import Utterance

HOP = 160
STATES = 3
WELL_SCORED = 1.75
UNKNOWN = -1
_RESONANT = [PHONES.index(phone) for phone in (*VOWELS, "R", "W", "Y", "L")]
_VOWELS = [PHONES.index(phone) for phone in MANNERS["vowel"]]


@dataclass(frozen=True)
class Speaker:
    samples: np.ndarray  # int16, HOP to a frame
    state: np.ndarray  # 3 × phone + state, or UNKNOWN
    expert: np.ndarray  # the experts' score of the phone, 0 to 2; native speech has 2
    voiced: np.ndarray
    formants: np.ndarray  # frames × 3: log ratio to the speaker's mean; NaN outside vowels
    starts: np.ndarray  # the first frame of each utterance

    @property
    def trusted(self) -> np.ndarray:
        """Frames whose label may teach. A doubtful phone would teach the model to hide errors."""
        return (self.state != UNKNOWN) & (self.expert >= WELL_SCORED)


def by_speaker(utterances: list[Utterance]) -> dict[str, list[Utterance]]:
    groups = defaultdict(list)
    for utterance in utterances:
        groups[f"{utterance.corpus}-{utterance.speaker}"].append(utterance)
    return groups


def load_speakers(utterances: list[Utterance], cache: Path) -> dict[str, Speaker]:
    speakers = {}
    for name, group in track(by_speaker(utterances).items(), "Labelling"):
        path = cache / "labelled" / f"{name}.npz"
        if not path.exists():
            with replacing(path) as partial, open(partial, "wb") as file:
                np.savez(file, **vars(_label_speaker(group, cache)))
        with np.load(path) as arrays:
            speakers[name] = Speaker(**arrays)
    return speakers


def _label_speaker(utterances: list[Utterance], cache: Path) -> Speaker:
    parts = [_label_utterance(utterance, cache) for utterance in utterances]
    samples, state, expert = map(np.concatenate, zip(*parts, strict=True))
    acoustics = measure_acoustics(samples, sample_rate=SAMPLE_RATE)
    voiced = np.isfinite(acoustics["f0"])
    formants = np.log(acoustics.array(["f1", "f2", "f3"]))
    formants -= np.nanmean(formants[voiced & np.isin(state // STATES, _VOWELS)], axis=0)
    formants[~(voiced & np.isin(state // STATES, _RESONANT))] = np.nan
    starts = np.cumsum([0, *(len(part[1]) for part in parts[:-1])])
    return Speaker(samples, state, expert, voiced, formants, starts)


def _label_utterance(utterance: Utterance, cache: Path) -> tuple[np.ndarray, ...]:
    aligned = load_aligned(utterance, cache)
    frames = len(aligned.samples) // (2 * HOP) * 2
    state, expert = np.full(frames, UNKNOWN, np.int16), np.full(frames, 2, np.float32)
    scores = iter(utterance.expert_scores)
    edges = np.ceil(aligned.edges * SAMPLE_RATE / HOP).astype(int)
    for index, phone in enumerate(aligned.phones):
        if phone in PHONES:
            for step in range(STATES):
                state[edges[index, step] : edges[index, step + 1]] = PHONES.index(phone) * STATES + step
        if phone != "SIL":
            expert[edges[index, 0] : edges[index, -1]] = next(scores, 2)
    state[0] = state[1]
    # Silence has no inner order.
    state[(state >= 0) & (state < STATES)] = 0
    return aligned.samples[: frames * HOP], state, expert
