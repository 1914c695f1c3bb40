"""Scoring a model, and comparing methods by cross-validation (Kjellström and Engwall, section 5)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.inversion.channels import SpeakerFrame
from tonguetrace.inversion.estimate import Estimate
from tonguetrace.inversion.estimators import estimate_sound, estimator, regress
from tonguetrace.inversion.invert import invert
from tonguetrace.inversion.windows import over_windows
from tonguetrace.io.labels import labels_at
from tonguetrace.io.sound import open_sound
from tonguetrace.learning import scores
from tonguetrace.learning.examples import FaceInputs, Recording, Targets, columns, with_available_inputs
from tonguetrace.learning.method import Method
from tonguetrace.learning.splits import folds
from tonguetrace.learning.training import train
from tonguetrace.model.file import Model, load_model
from tonguetrace.phones import FRICATIVE_PLACES, IPA, MANNERS, PHONES, VOWELS, as_arpabet
from tonguetrace.phonetics.inventory import SILENCE
from tonguetrace.tracks import Progress, Tracks
from tonguetrace.tract import anatomy

_RATE = 50.0  # all methods are scored on one clock
_TOP = slice(anatomy.ROOT, anatomy.APEX + 1)
Estimates = dict[Recording, Tracks]


@dataclass(frozen=True)
class _Truth:
    """The measured side of every score."""

    targets: Targets
    measured: Estimates
    phones: dict[Recording, np.ndarray]

    @classmethod
    def of(cls, recordings: Sequence[Recording]) -> "_Truth":
        measured = {r: r.motion.at(r.time(_RATE)) for r in recordings}
        return cls(Targets.of(recordings, "sensors"), measured, {r: _phones(r) for r in recordings})

    def array(self, recording: Recording) -> np.ndarray:
        return columns(self.measured[recording], self.targets.channels)


def score_model(
    recordings: Sequence[Recording], model: Model, *, use: str = "sound", progress: Progress | None = None
) -> dict[str, Any]:
    """Score a finished model. Takes that taught it are refused; unknown speakers lose their offsets."""
    if seen := [r.take.name for r in recordings if model.card.training.used(r.take.name)]:
        if len(seen) == len(recordings):
            raise TonguetraceError(
                "the model was trained on all of these takes; train on some with --texts and score on the "
                "others, or leave out --model to cross-validate"
            )
        recordings = [r for r in recordings if r.take.name not in set(seen)]
    known = all(r.take.speaker in model.card.speakers for r in recordings)
    estimates = {}
    for index, recording in enumerate(recordings):
        estimates[recording] = _estimate(model, recording, use)
        if progress:
            progress(index / len(recordings))
    truth = _Truth.of(recordings)
    # Baselines need takes to learn from, and here there are only the scored ones to fold.
    splits = folds([r.take.name for r in recordings], 10) if len(recordings) > 1 else []
    named = {f"{model.card.name} on {use}": estimates}
    facts = {"model": model.card.name, "takes_left_out_as_trained_on": len(seen)}
    return facts | _report(named, truth, list(recordings), splits, absolute=known)


def cross_validate(
    recordings: Sequence[Recording],
    methods: Sequence[Method],
    *,
    split: str = "takes",
    fold_count: int = 10,
    held_out: Callable[[Recording], bool] | None = None,
    epochs: int | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Compare methods on the same folds, or on one `held_out` part.

    Over takes and texts each speaker has models of their own, and absolute positions are scored.
    Over speakers, each take's mean is first removed from both sides.
    """
    recordings, truth = list(recordings), _Truth.of(recordings)
    key = {"takes": "name", "texts": "text", "speakers": "speaker"}[split]
    if held_out:
        splits = [np.array([held_out(r) for r in recordings])]
    else:
        splits = folds([getattr(r.take, key) for r in recordings], fold_count)
    speakers = np.array([r.take.speaker if split != "speakers" else "" for r in recordings])
    parts = [(speakers == speaker, held) for held in splits for speaker in dict.fromkeys(speakers)]
    parts = [(own & ~held, own & held) for own, held in parts if (own & held).any()]
    methods = list(dict.fromkeys(with_available_inputs(method, recordings) for method in methods))
    named: dict[str, Estimates] = {str(method): {} for method in methods}
    for number, masks in enumerate(parts):
        taught, scored = ([r for r, chosen in zip(recordings, mask, strict=True) if chosen] for mask in masks)
        if not taught:
            raise TonguetraceError(f"{scored[0].take.speaker}: has too few {split} to hold some out")
        targets = {kind: Targets.of(taught, kind) for kind in {method.target for method in methods}}
        for index, method in enumerate(methods):
            model = train(taught, method, targets=targets[method.target], with_spread=False, epochs=epochs)
            named[str(method)] |= {r: _estimate(model, r, method.use, method) for r in scored}
            if progress:
                progress((number + (index + 1) / len(methods)) / len(parts))
    facts = {"split": "held-out texts" if held_out else split, "folds": len(splits)}
    return facts | _report(named, truth, recordings, splits, absolute=split != "speakers")


def _estimate(model: Model, recording: Recording, use: str, method: Method | None = None) -> Tracks:
    """With `method`, the model is fresh from these recordings, and their features can be reused."""
    card, speaker = model.card, recording.take.speaker
    speaker = speaker if speaker in card.speakers else next(iter(card.speakers))
    if use != "sound" and not card.inputs.face:
        return invert(recording.sound, model=model, speaker=speaker, use=use, face=recording.measures)
    time, names = recording.time(card.outputs.frame_rate), card.inputs.face
    face = FaceInputs(card.inputs.face_set, list(names), model.appearance)
    seen = (
        face.values(recording, card.outputs.frame_rate)
        if use != "sound"
        else np.full((len(time), len(names)), np.nan)
    )
    heard = use != "face" and card.inputs.sound
    if method and method.method != "network":
        frames = regress(model, recording.heard(method), seen, heard)
    else:
        estimate = estimator(model, Tracks.from_array(time, seen, names), heard=heard)
        frames = Estimate.concatenate(
            over_windows([recording.sound.samples * heard], estimate, card.outputs.frame_rate)
        )
    return SpeakerFrame(model, speaker).tracks(frames)


def _phones(recording: Recording) -> np.ndarray:
    """A phone for each frame: the take's own labels, or else the default model's."""
    time = recording.time(_RATE)
    intervals = [interval._replace(label=as_arpabet(interval.label)) for interval in recording.take.labels()]
    if sum(interval.label in PHONES[1:] for interval in intervals) > len(intervals) / 3:
        return labels_at(intervals, time)
    model = load_model()
    heard = estimate_sound(model, open_sound(recording.sound), ["phones"])
    assert heard.phones is not None
    english = [SILENCE, *(IPA[phone] for phone in PHONES[1:])]
    shares = np.exp(heard.phones) @ model.inventory.grouping(english)
    return np.array(PHONES, dtype=object)[shares.argmax(axis=1)]


def _baselines(
    truth: _Truth, recordings: list[Recording], splits: list[np.ndarray], absolute: bool
) -> dict[str, Estimates]:
    """The mean shape; and each vowel's mean shape, with one shape for all other frames."""
    named: dict[str, Estimates] = {"mean shape (baseline)": {}, "vowel prototypes (baseline)": {}}
    classes = {
        r: np.array([VOWELS.index(p) + 1 if p in VOWELS else 0 for p in truth.phones[r]]) for r in recordings
    }
    values = {r: truth.array(r) if absolute else _less_mean(truth.array(r)) for r in recordings}
    for held in splits:
        for speaker in {r.take.speaker for r, out in zip(recordings, held, strict=True) if out}:
            taught = [
                r
                for r, out in zip(recordings, held, strict=True)
                if not out and (r.take.speaker == speaker or not absolute)
            ]
            if not taught:
                return {}
            pooled, kinds = (
                np.ma.masked_invalid(np.vstack([values[r] for r in taught])),
                np.concatenate([classes[r] for r in taught]),
            )
            mean = pooled.mean(axis=0).filled(np.nan)
            shapes = np.array(
                [
                    pooled[kinds == k].mean(axis=0).filled(mean) if (kinds == k).any() else mean
                    for k in range(len(VOWELS) + 1)
                ]
            )
            for recording in (
                r for r, out in zip(recordings, held, strict=True) if out and r.take.speaker == speaker
            ):
                for estimates, rows in zip(
                    named.values(),
                    (np.tile(mean, (len(classes[recording]), 1)), shapes[classes[recording]]),
                    strict=True,
                ):
                    estimates[recording] = Tracks.from_array(
                        recording.time(_RATE), rows, truth.targets.channels
                    )
    return named if splits else {}


def _less_mean(values: np.ndarray) -> np.ndarray:
    return values - np.ma.masked_invalid(values).mean(axis=0).filled(np.nan)


def _report(
    named: dict[str, Estimates],
    truth: _Truth,
    recordings: list[Recording],
    splits: list[np.ndarray],
    *,
    absolute: bool,
) -> dict[str, Any]:
    named = named | _baselines(truth, recordings, splits, absolute)
    scored = list(next(iter(named.values())))
    labelled = sum(bool(r.take.labels()) for r in scored)
    return {
        "speakers": sorted({r.take.speaker for r in scored}),
        "takes": len(scored),
        "positions": "absolute" if absolute else "less each take's mean",
        "phones": "the corpus's labels"
        if labelled == len(scored)
        else "model-labelled" + " in part" * bool(labelled),
        "methods": [{"name": name} | _score(estimates, truth, absolute) for name, estimates in named.items()],
    }


def _score(estimates: Estimates, truth: _Truth, absolute: bool) -> dict[str, Any]:
    channels = truth.targets.channels
    tongue = [index for index, name in enumerate(channels) if name.startswith("tongue_")]
    sums: dict[str, dict[str, list[np.ndarray]]] = {}
    fricatives = []
    for recording, tracks in estimates.items():
        speaker, measured, phones = (recording.take.speaker, truth.array(recording), truth.phones[recording])
        tract, at = truth.targets.tracts[speaker], tracks.at(recording.time(_RATE))
        if tract and not any(name in at for name in channels):  # a model of the tongue's parameters
            at = tract.sensors_at(at)
        estimated = columns(at, channels)
        if not absolute:
            estimated, measured = (
                _less_mean(values) + truth.targets.rest[speaker] for values in (estimated, measured)
            )
        parts = {"channels": scores.moments(estimated, measured)}
        for manner, members in MANNERS.items():
            rows = np.isin(phones, members)
            parts[manner] = scores.moments(estimated[rows][:, tongue], measured[rows][:, tongue])
        if tract:
            fitted = [
                tract.fit(Tracks.from_array(at.time, values, channels)) for values in (estimated, measured)
            ]
            parts["parameters"] = scores.moments(*(np.column_stack([p, tract.width(p)]) for p in fitted))
            outlines = (tract.free_outlines(p, _TOP).reshape(len(p), -1) for p in fitted)
            parts["outline"] = scores.moments(*outlines).sum(axis=1, keepdims=True)
        for name, part in parts.items():
            sums.setdefault(name, {}).setdefault(speaker, []).append(part)
        rows = np.isin(phones, list(FRICATIVE_PLACES)) & np.isfinite(estimated + measured)[:, tongue].all(
            axis=1
        )
        fricatives.append((speaker, phones[rows], estimated[rows][:, tongue], measured[rows][:, tongue]))
    drawn = {
        name: scores.bootstrap([np.array(takes) for takes in speakers.values()])
        for name, speakers in sums.items()
    }

    def each(name: str, names: Sequence[str]) -> dict[str, Any]:
        return (
            {own: scores.with_interval(drawn[name][..., i]) for i, own in enumerate(names)}
            if name in drawn
            else {}
        )

    speakers = {
        s: scores.with_interval(scores.bootstrap([np.array(t)])[..., tongue].mean(axis=2))
        for s, t in sums["channels"].items()
    }
    # The outline's error is a distance in the plane, and its moments are of single coordinates.
    outline = scores.with_interval(np.sqrt(2) * drawn["outline"][..., 0]) if "outline" in drawn else {}
    return {
        "tongue": scores.with_interval(drawn["channels"][..., tongue].mean(axis=2)),
        "outline": {key: value for key, value in outline.items() if key.startswith("rmse")},
        "by_speaker": speakers,
        "by_channel": each("channels", channels),
        "by_parameter": each("parameters", [*anatomy.PARAMETERS, "tongue_width"]),
        "by_manner": {manner: scores.with_interval(drawn[manner].mean(axis=2)) for manner in MANNERS},
        "fricative_place": _fricative_place(fricatives),
    }


def _fricative_place(takes: list[tuple[str, np.ndarray, np.ndarray, np.ndarray]]) -> dict[str, Any]:
    """For each place, the share of its frames whose estimate is nearest to that place's measured mean."""
    hits: dict[str, list[bool]] = {}
    for speaker in dict.fromkeys(take[0] for take in takes):
        phones, estimated, measured = map(
            np.concatenate, zip(*(take[1:] for take in takes if take[0] == speaker), strict=True)
        )
        places = np.array([FRICATIVE_PLACES[phone] for phone in phones])
        if len(present := np.unique(places)) > 1:
            prototypes = np.array([measured[places == place].mean(axis=0) for place in present])
            nearest = present[np.linalg.norm(estimated[:, None] - prototypes, axis=2).argmin(axis=1)]
            for place in present:
                hits.setdefault(str(place), []).extend(nearest[places == place] == place)
    return {place: {"right": float(np.mean(found)), "frames": len(found)} for place, found in hits.items()}
