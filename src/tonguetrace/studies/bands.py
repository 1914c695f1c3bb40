"""How much of the tongue's movement the face recovers, band by band (Kroos et al. 2017)."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import numpy as np

from tonguetrace.corpus.description import Corpus, open_corpus
from tonguetrace.errors import TonguetraceError
from tonguetrace.io.paths import PathLike
from tonguetrace.learning.regressors import fit_regression
from tonguetrace.learning.scores import Comparison, Scores
from tonguetrace.learning.splits import fold_masks, inner_groups
from tonguetrace.learning.takes import takes_with_motion
from tonguetrace.studies.information import Information, holm, mutual_information
from tonguetrace.studies.pairs import Pair, Pairs, pairs_of
from tonguetrace.studies.wavelets import BANDS, split_into_bands
from tonguetrace.tracks import Progress

FULL = "full"  # the signal before it is split
ALL = "all"  # in place of a speaker or a sensor, for the mean over them
OWN, ACROSS = "own", "across speakers"
REGRESSORS = {"pls": "pls", "network": "deep"}
SHUFFLES = 999
_PARTS = 5  # one of which is held out, as in the paper's section 2.4
_EXAMPLE_FRAMES = 200  # as in its figure 4


@dataclass(frozen=True)
class BandScore:
    """R² is the mean over a sensor's axes, with its 95% interval over takes. The error is in mm."""

    speaker: str
    trained_on: str  # "own" takes, or "across speakers"
    band: str
    method: str
    sensor: str
    r2: float | None
    r2_low: float | None
    r2_high: float | None
    euclidean_error: float


@dataclass(frozen=True)
class BandInformation(Information):
    speaker: str
    band: str
    p_corrected: float  # by Holm's method, over all speakers and bands


@dataclass(frozen=True)
class BandExample:
    """A speaker's first held-out frames of one channel, in mm from its mean, and each method's estimate."""

    speaker: str
    channel: str
    measured: np.ndarray
    estimated: dict[str, np.ndarray]


@dataclass(frozen=True)
class BandStudy:
    """What `study_bands` found. `by_speaker` and `by_sensor` are means of `scores`, with their intervals."""

    takes: int
    face: list[str]
    tongue: list[str]
    scores: list[BandScore]
    by_speaker: list[BandScore]
    by_sensor: list[BandScore]
    information: list[BandInformation]
    example: BandExample
    source: Path | None = field(default=None, repr=False)  # the corpus


@dataclass(frozen=True)
class _Prediction:
    """One fit's estimates of a speaker's held-out takes."""

    speaker: str
    trained_on: str
    band: str
    method: str
    takes: list[Comparison]


def study_bands(
    corpus: Corpus | PathLike,
    *,
    method: str | Sequence[str] = tuple(REGRESSORS),
    jaw: bool = True,
    shuffles: int = SHUFFLES,
    keep_faulty: bool = False,
    progress: Progress | None = None,
) -> BandStudy:
    """Predict the tongue from the face in each octave band, and test their mutual information.

    `method` is "pls", "network" (which needs the `train` extra), or both. The face is a second system's
    markers, else video, else the lip sensors, with the jaw's unless `jaw` is false. `shuffles` of whole
    takes test the information. `keep_faulty` also uses the takes that `check` would leave out.

    >>> study = study_bands(open_corpus("lab", speakers=["A"]), method="pls", shuffles=99)
    >>> [row.band for row in study.by_speaker]
    ['D1', 'D2', 'D3', 'D4', 'A', 'full']
    """
    corpus = open_corpus(corpus)
    methods = [method] if isinstance(method, str) else list(dict.fromkeys(method))
    if not methods or not set(methods) <= set(REGRESSORS):
        raise TonguetraceError(f"method is {' or '.join(REGRESSORS)}, or both, not {method!r}")
    if shuffles < 1:
        raise TonguetraceError(f"shuffles must be above 0, not {shuffles}")
    pairs = pairs_of(takes_with_motion(corpus, keep_faulty=keep_faulty), jaw=jaw)
    return replace(analyse_bands(pairs, methods, shuffles=shuffles, progress=progress), source=corpus.source)


def analyse_bands(
    pairs: Pairs, methods: Sequence[str], *, shuffles: int = SHUFFLES, progress: Progress | None = None
) -> BandStudy:
    held_out = _held_out_names(pairs.takes)
    predictions: list[_Prediction] = []
    information: dict[tuple[str, str], Information] = {}
    for number, (band, takes) in enumerate(_in_bands(pairs.takes).items(), 1):
        takes, tongue_spreads = _standardised(takes, held_out)
        for speaker, spread in tongue_spreads.items():
            own = [take for take in takes if take.speaker == speaker]
            information[speaker, band] = mutual_information(
                [take.face for take in own], [take.tongue for take in own], shuffles=shuffles
            )
            scored = [take for take in own if take.name in held_out]
            predictions += [
                _Prediction(speaker, trained_on, band, method, _predict(method, taught, scored, spread))
                for trained_on, taught in _training_sets(takes, scored)
                for method in methods
            ]
        if progress:
            progress(number / (len(BANDS) + 1))
    sensors = _columns_by_sensor(pairs.tongue_channels)
    return BandStudy(
        takes=len(pairs.takes),
        face=pairs.face_channels,
        tongue=pairs.tongue_channels,
        scores=[row for prediction in predictions for row in _score_each_sensor(prediction, sensors)],
        by_speaker=[_score_all_sensors(prediction, sensors) for prediction in predictions],
        by_sensor=[
            row for pooled in _over_speakers(predictions) for row in _score_each_sensor(pooled, sensors)
        ],
        information=_corrected(information),
        example=_example(predictions, pairs.tongue_channels),
    )


def _held_out_names(takes: Sequence[Pair]) -> set[str]:
    counts = Counter(take.speaker for take in takes)
    if not counts or min(counts.values()) < _PARTS:
        raise TonguetraceError(f"this study needs {_PARTS} takes of a second or more from each speaker")
    names = set()
    for speaker in counts:
        own = [take for take in takes if take.speaker == speaker]
        held = fold_masks(inner_groups(own), _PARTS)[0]
        names |= {take.name for take, is_held in zip(own, held, strict=True) if is_held}
    return names


def _in_bands(takes: Sequence[Pair]) -> dict[str, list[Pair]]:
    bands: dict[str, list[Pair]] = {band: [] for band in BANDS}
    for take in takes:
        for band, values in split_into_bands(np.hstack([take.face, take.tongue])).items():
            face, tongue = np.hsplit(values, [take.face.shape[1]])
            bands[band].append(replace(take, face=face, tongue=tongue))
    return bands | {FULL: list(takes)}


def _standardised(takes: Sequence[Pair], held_out: set[str]) -> tuple[list[Pair], dict[str, np.ndarray]]:
    """By each speaker's training takes alone. Also gives each tongue's spread, to get back to mm."""
    standardised, tongue_spreads = [], {}
    for speaker in sorted({take.speaker for take in takes}):
        own = [take for take in takes if take.speaker == speaker]
        faces = np.vstack([take.face for take in own if take.name not in held_out])
        tongues = np.vstack([take.tongue for take in own if take.name not in held_out])
        face_mean, face_spread = faces.mean(axis=0), faces.std(axis=0) + 1e-9
        tongue_mean, tongue_spread = tongues.mean(axis=0), tongues.std(axis=0) + 1e-9
        standardised += [
            replace(
                take,
                face=(take.face - face_mean) / face_spread,
                tongue=(take.tongue - tongue_mean) / tongue_spread,
            )
            for take in own
        ]
        tongue_spreads[speaker] = tongue_spread
    return standardised, tongue_spreads


def _training_sets(takes: Sequence[Pair], scored: Sequence[Pair]) -> Iterator[tuple[str, list[Pair]]]:
    speaker, names, texts = scored[0].speaker, {t.name for t in scored}, {t.text for t in scored}
    yield OWN, [take for take in takes if take.speaker == speaker and take.name not in names]
    # Across speakers, the scored sentences are as new to the model as the speaker is.
    if others := [take for take in takes if take.speaker != speaker and take.text not in texts]:
        yield ACROSS, others


def _predict(
    method: str, taught: Sequence[Pair], scored: Sequence[Pair], spread: np.ndarray
) -> list[Comparison]:
    mapping = fit_regression(
        REGRESSORS[method],
        np.vstack([take.face for take in taught]),
        np.vstack([take.tongue for take in taught]),
        np.repeat(inner_groups(taught), [len(take.face) for take in taught]),
    )
    return [Comparison(take.speaker, mapping(take.face) * spread, take.tongue * spread) for take in scored]


def _columns_by_sensor(channels: Sequence[str]) -> dict[str, list[int]]:
    sensors: dict[str, list[int]] = {}
    for column, name in enumerate(channels):
        sensors.setdefault(name.rpartition("_")[0], []).append(column)
    return sensors


def _over_speakers(predictions: Sequence[_Prediction]) -> list[_Prediction]:
    takes: dict[tuple[str, str], list[Comparison]] = {}
    for prediction in predictions:
        if prediction.trained_on == OWN:
            takes.setdefault((prediction.band, prediction.method), []).extend(prediction.takes)
    return [_Prediction(ALL, OWN, band, method, pooled) for (band, method), pooled in takes.items()]


def _score_each_sensor(prediction: _Prediction, sensors: dict[str, list[int]]) -> list[BandScore]:
    scores = Scores(prediction.takes)
    return [_row(prediction, scores, sensor, [axes]) for sensor, axes in sensors.items()]


def _score_all_sensors(prediction: _Prediction, sensors: dict[str, list[int]]) -> BandScore:
    return _row(prediction, Scores(prediction.takes), ALL, list(sensors.values()))


def _row(prediction: _Prediction, scores: Scores, name: str, sensors: Sequence[list[int]]) -> BandScore:
    score = scores.mean([column for axes in sensors for column in axes])
    errors = np.array([channel.rmse for channel in scores.by_channel()])
    distance = float(np.mean([np.linalg.norm(errors[axes]) for axes in sensors]))
    labels = prediction.speaker, prediction.trained_on, prediction.band, prediction.method
    return BandScore(*labels, name, score.r2, score.r2_low, score.r2_high, distance)


def _corrected(information: dict[tuple[str, str], Information]) -> list[BandInformation]:
    corrected = holm(np.array([found.p for found in information.values()]))
    return [
        BandInformation(**asdict(found), speaker=speaker, band=band, p_corrected=float(p))
        for ((speaker, band), found), p in zip(information.items(), corrected, strict=True)
    ]


def _example(predictions: Sequence[_Prediction], channels: list[str]) -> BandExample:
    speaker = predictions[0].speaker
    shown = [one for one in predictions if (one.speaker, one.trained_on, one.band) == (speaker, OWN, FULL)]
    channel = "tongue_tip_z" if "tongue_tip_z" in channels else channels[-1]

    def first_frames(takes: list[np.ndarray]) -> np.ndarray:
        return np.vstack(takes)[:_EXAMPLE_FRAMES, channels.index(channel)]

    measured = first_frames([take.measured for take in shown[0].takes])
    estimated = {one.method: first_frames([take.estimated for take in one.takes]) for one in shown}
    return BandExample(speaker, channel, measured, estimated)
