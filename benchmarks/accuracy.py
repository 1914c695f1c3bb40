"""The default model against real sensors, learners' errors and Hillenbrand's vowels."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import signal, stats

from benchmarks.acoustics import hillenbrand
from benchmarks.common import CACHE, DATA, in_babble, run_parts, samples_of, show
from tonguetrace import Layout, Stream, Tracks, invert, read_motion
from tonguetrace.coaching.alignment import align
from tonguetrace.coaching.assessment import posture
from tonguetrace.corpus.description import open_corpus
from tonguetrace.learning.scores import correlation
from tonguetrace.model.file import load_model
from tonguetrace.tracks import BAND
from training.augment import SCORED_NOISES, SCORED_ROOM, add_noise, room_response, stretch_of
from training.coach import corpus_words, hear
from training.measured import SCORED_TEXTS, SPEAKERS, Measured, less_mean, measured, stem_takes
from training.speech import speechocean
from training.targets import CHANNELS

Estimate = Callable[[Measured], Tracks]


def compare(takes: Sequence[Measured], estimate: Estimate) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Estimated movement, its spread, and measured movement, over the frames that were measured."""
    estimates = [estimate(take) for take in takes]
    means = np.vstack([less_mean(tracks.array(CHANNELS)) for tracks in estimates])
    spreads = np.vstack([tracks.array(f"{name}_sd" for name in CHANNELS) for tracks in estimates])
    truth = np.vstack([take.movement for take in takes])
    known = np.isfinite(truth[:, :6]).all(axis=1)
    return means[known], spreads[known], truth[known]


def tongue_scores(means: np.ndarray, spreads: np.ndarray, truth: np.ndarray) -> dict[str, object]:
    means, spreads, truth = means[:, :6], spreads[:, :6], truth[:, :6]
    errors, third = means - truth, (stats.rankdata(spreads, "ordinal", axis=0) - 1) * 3 // len(spreads)
    inside = np.abs(errors) <= BAND * spreads

    def likelihood(spread: np.ndarray) -> float:
        return stats.norm.logpdf(errors, scale=spread).mean()

    return {
        "r": correlation(means, truth).mean(),
        "rmse": np.sqrt((errors**2).mean(axis=0)).mean(),
        "slope": ((means * truth).sum(axis=0) / (means**2).sum(axis=0)).mean(),
        "in band": inside.mean(),
        "by thirds": [inside[third == index].mean() for index in range(3)],
        # The constant spread has the same mean variance, so this is what varying it earns.
        "nats over a constant": likelihood(spreads) - likelihood(np.sqrt((spreads**2).mean(axis=0))),
        "over the best constant": likelihood(spreads) - likelihood(np.sqrt((errors**2).mean(axis=0))),
    }


def degraded(condition: str, model: object = None) -> Estimate:
    rng, room = np.random.default_rng(0), room_response(DATA / f"rooms/{SCORED_ROOM}.flac")
    noises = {name: samples_of(DATA / f"noise/{name}.opus") for name in SCORED_NOISES if name in condition}

    def estimate(take: Measured) -> Tracks:
        samples = take.samples
        if condition == "seminar room":
            samples = signal.fftconvolve(samples, room)[: len(samples)]
        elif condition != "clean":
            kind, snr = condition.split()[0], float(condition.split()[1])
            samples = (
                in_babble(samples, snr, rng)
                if kind == "babble"
                else add_noise(samples, stretch_of(noises[kind], len(samples), rng), snr)
            )
        return invert(samples, sample_rate=16000, model=model)

    return estimate


def unseen_speakers() -> None:
    """Needs the two unshipped models that `python -m training` leaves in its cache."""
    takes = stem_takes(DATA, SCORED_TEXTS)
    for speaker, other in zip(SPEAKERS, SPEAKERS[::-1], strict=True):
        own = [take for take in takes if take.speaker == speaker]
        for name, model in (
            (f"figures from {other}", CACHE / f"figures-from-{other}.model"),
            ("shipped", None),
        ):
            for condition in ("clean", "babble 10", "babble 0", "seminar room", "city 10", "coffee-shop 10"):
                if model is None or model.exists():
                    show(
                        f"{speaker}, {name}, {condition}",
                        tongue_scores(*compare(own, degraded(condition, model))),
                    )


def english_takes() -> list[Measured]:
    folder, takes = DATA / "formats", []
    for name, recipe in (("mview-mat", "hprc"), ("mocha", "mocha")):
        (take,) = open_corpus(folder / name, recipe=recipe).takes
        takes.append(measured(take.name, take.speaker, take.sound().read(16000).samples, take.motion()))
    sensors = ["tongue_tip", "tongue_body", "tongue_dorsum", "jaw", "", "upper_lip", "lower_lip"]
    path = folder / "ag501-ascii-ssff/sf2_0005.txt"
    return [
        *takes,
        measured(
            path.stem, "sf2", samples_of(path.with_suffix(".wav")), read_motion(path, Layout(sensors=sensors))
        ),
    ]


def english() -> None:
    correlations = []
    for take in english_takes():
        means, spreads, truth = compare([take], degraded("clean"))
        correlations.append(correlation(means, truth))
        show(take.name, tongue_scores(means, spreads, truth))
    mean = np.mean(correlations, axis=0)
    show("English takes, r", {"tongue": mean[:6].mean()} | dict(zip(CHANNELS, mean, strict=True)))


def streaming() -> None:
    def streamed(take: Measured) -> Tracks:
        stream = Stream()
        return Tracks.concatenate([stream.push(take.samples), stream.finish()])

    takes = stem_takes(DATA, SCORED_TEXTS)
    for name, own in [
        *((s, [t for t in takes if t.speaker == s]) for s in SPEAKERS),
        ("English, pooled", english_takes()),
    ]:
        show(f"{name}, file", tongue_scores(*compare(own, degraded("clean"))))
        show(f"{name}, stream", tongue_scores(*compare(own, streamed)))


def errors_stay_visible() -> None:
    model, distances, scores = load_model(), [], []
    for utterance in (u for u in speechocean(DATA) if u.scored):
        heard = hear(model, samples_of(utterance.path))
        for segment, score in zip(
            align(heard["phones"], corpus_words(utterance)), utterance.expert_scores, strict=True
        ):
            distances.append(
                np.linalg.norm((posture(heard, segment) - model.arrays["coach/postures"][segment.phone])[:12])
            )
            scores.append(score)
    poor, good = (np.array(distances)[rows] for rows in (np.less(scores, 1), np.equal(scores, 2)))
    show(
        "Distance from the phone's usual posture, AUC",
        stats.mannwhitneyu(poor, good).statistic / len(poor) / len(good),
    )


def vowels() -> None:
    speakers: dict[str, dict[str, np.ndarray]] = {}
    for name, (samples, _, times) in hillenbrand(("iy", "ae", "aw")).items():
        at = invert(samples, sample_rate=16000).at([times[:2].mean()])
        speakers.setdefault(name[:3], {})[name[3:]] = at.array(["tongue_body_x", "tongue_body_z"])[0]
    right = {
        s: v["iy"][1] > v["ae"][1] and v["iy"][0] > v["aw"][0] for s, v in speakers.items() if len(v) == 3
    }
    groups = {"adults": "mw", "children": "bg"}
    show(
        "heed over had and before hawed",
        {g: np.mean([v for s, v in right.items() if s[0] in k]) for g, k in groups.items()}
        | {"speakers": len(right)},
    )


if __name__ == "__main__":
    run_parts([unseen_speakers, english, streaming, errors_stay_visible, vowels])
