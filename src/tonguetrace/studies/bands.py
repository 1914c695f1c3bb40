"""How much of the tongue's movement the face recovers, band by band (Kroos et al. 2017)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.learning import scores
from tonguetrace.learning.examples import Recording, columns
from tonguetrace.learning.regressors import fit_regression
from tonguetrace.learning.splits import folds, inner_groups
from tonguetrace.motion.cleaning import fill_gaps, resample, runs
from tonguetrace.studies.information import holm, mutual_information
from tonguetrace.studies.wavelets import BANDS, RATE, split_into_bands
from tonguetrace.tracks import Progress, Tracks, coordinates

FULL = "full"
METHODS = {"pls": "pls", "network": "deep"}
ACROSS = "across speakers"
_SHORTEST = 50  # frames
_FEWEST_TAKES = 5
_EXAMPLE_FRAMES = 200


@dataclass(frozen=True)
class Pair:
    """One take's face and tongue, frames × channels at 50 Hz, with no gaps."""

    name: str
    speaker: str
    text: str
    face: np.ndarray
    tongue: np.ndarray


def pairs_of(recordings: Sequence[Recording]) -> tuple[list[Pair], list[str], list[str]]:
    """Each take's longest whole stretch, and the names of the face's and the tongue's channels."""
    tongues = [resample(fill_gaps(r.take.motion()), RATE) for r in recordings]
    faces = [resample(fill_gaps(_face(r)), RATE).at(t.time) for r, t in zip(recordings, tongues, strict=True)]

    def usually_there(takes: list[Tracks], names: Sequence[str]) -> list[str]:
        return [
            n
            for n in names
            if np.mean([n in t and np.isfinite(t[n]).any() and np.nanstd(t[n]) > 0 for t in takes]) > 0.8
        ]

    tongue_names = usually_there(
        tongues, coordinates([p for p in tongues[0].points if p.startswith("tongue_")], "xyz")
    )
    face_names = usually_there(faces, [name for name in faces[0] if name != "confidence"])
    if not (tongue_names and face_names):
        raise TonguetraceError("this study needs tongue sensors, and lip sensors, face markers or video")
    pairs = []
    for recording, face, tongue in zip(recordings, faces, tongues, strict=True):
        sides = columns(face, face_names), columns(tongue, tongue_names)
        start, stop = max(runs(np.isfinite(np.hstack(sides)).all(axis=1)), key=np.ptp, default=(0, 0))
        if stop - start >= _SHORTEST:
            pairs.append(
                Pair(
                    recording.take.name,
                    recording.take.speaker,
                    recording.take.text,
                    *(s[start:stop] for s in sides),
                )
            )
    return pairs, face_names, tongue_names


def _face(recording: Recording) -> Tracks:
    """A jaw sensor is in the mouth, and would tell what no face does."""
    if "face" not in recording.take.files and "video" in recording.take.files:
        return recording.measures
    markers = recording.take.markers()
    return markers if "face" in recording.take.files else markers.select(n for n in markers if "lip" in n)


def study_bands(
    pairs: Sequence[Pair],
    tongue_names: Sequence[str],
    *,
    methods: Sequence[str] = tuple(METHODS),
    shuffles: int = 999,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Tidy rows of `scores` and of `information`, and an `example` of each method's prediction."""
    speakers = sorted({pair.speaker for pair in pairs})
    who = np.array([pair.speaker for pair in pairs])
    if not speakers or min((who == speaker).sum() for speaker in speakers) < _FEWEST_TAKES:
        raise TonguetraceError(
            f"this study needs {_FEWEST_TAKES} takes of a second or more from each speaker"
        )
    held = np.zeros(len(pairs), bool)
    for speaker in speakers:
        own = [pair for pair in pairs if pair.speaker == speaker]
        held[who == speaker] = folds(inner_groups([p.text for p in own], [p.name for p in own]), 5)[0]
    split = [[split_into_bands(side) | {FULL: side} for side in (pair.face, pair.tongue)] for pair in pairs]
    result: dict[str, Any] = {"scores": [], "information": [], "example": {}}
    for number, band in enumerate([*BANDS, FULL]):
        face, tongue = ([sides[index][band] for sides in split] for index in (0, 1))
        (face, _), (tongue, size) = (_standardised(side, who, held) for side in (face, tongue))
        for speaker in speakers:
            own = who == speaker
            information = mutual_information(_chosen(face, own), _chosen(tongue, own), shuffles=shuffles)
            result["information"].append({"speaker": speaker, "band": band} | information)
            # Across speakers, the scored sentences are as new to the model as the speaker is.
            unseen_text = ~np.isin([p.text for p in pairs], [p.text for p in _chosen(pairs, own & held)])
            for training, taught in (("own", own & ~held), (ACROSS, ~own & unseen_text)):
                for method in methods if taught.any() else ():
                    chosen = _chosen(pairs, taught)
                    groups = np.repeat(
                        inner_groups([p.text for p in chosen], [p.name for p in chosen]),
                        [len(p.face) for p in chosen],
                    )
                    mapping = fit_regression(
                        METHODS[method],
                        np.vstack(_chosen(face, taught)),
                        np.vstack(_chosen(tongue, taught)),
                        groups,
                    )
                    estimates = [mapping(take) * size[speaker] for take in _chosen(face, own & held)]
                    measured = [take * size[speaker] for take in _chosen(tongue, own & held)]
                    labels = {"speaker": speaker, "trained_on": training, "band": band, "method": method}
                    result["scores"] += [
                        labels | row for row in _by_sensor(estimates, measured, tongue_names)
                    ]
                    if (band, speaker, training) == (FULL, speakers[0], "own"):
                        column = next(
                            i
                            for i, name in enumerate(tongue_names)
                            if name.endswith("_z") and ("tip" in name or "tongue_tip_z" not in tongue_names)
                        )
                        shown = {"measured": measured, method: estimates}
                        result["example"] |= {"channel": tongue_names[column]} | {
                            k: np.vstack(v)[:_EXAMPLE_FRAMES, column] for k, v in shown.items()
                        }
        if progress:
            progress((number + 1) / (len(BANDS) + 1))
    for row, corrected in zip(
        result["information"], holm(np.array([row["p"] for row in result["information"]])), strict=True
    ):
        row["p_corrected"] = corrected
    return result


def _chosen(items: Sequence[Any], mask: np.ndarray) -> list[Any]:
    return [item for item, wanted in zip(items, mask, strict=True) if wanted]


def _standardised(
    takes: list[np.ndarray], who: np.ndarray, held: np.ndarray
) -> tuple[list[np.ndarray], dict[str, np.ndarray]]:
    """By each speaker's training takes alone. Also gives each speaker's spread, to get back to mm."""
    pooled = {speaker: np.vstack(_chosen(takes, (who == speaker) & ~held)) for speaker in set(who)}
    mean, size = (
        {speaker: f(values, axis=0) + 1e-9 for speaker, values in pooled.items()} for f in (np.mean, np.std)
    )
    return [(take - mean[speaker]) / size[speaker] for take, speaker in zip(takes, who, strict=True)], size


def _by_sensor(
    estimates: list[np.ndarray], measured: list[np.ndarray], names: Sequence[str]
) -> list[dict[str, Any]]:
    """R², as the mean over a sensor's axes, with its interval over takes; and the Euclidean error."""
    drawn = scores.bootstrap(
        [np.array([scores.moments(*pair) for pair in zip(estimates, measured, strict=True)])]
    )
    sensors, rows = np.array([name[:-2] for name in names]), []
    for sensor in dict.fromkeys(sensors):
        own = drawn[..., sensors == sensor]
        explained = {
            key: value
            for key, value in scores.with_interval(own.mean(axis=2)).items()
            if key.startswith("r2")
        }
        rows.append(
            {"sensor": str(sensor)} | explained | {"euclidean_error": float(np.linalg.norm(own[0, 1]))}
        )
    return rows
