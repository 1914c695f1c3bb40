"""The default model against real sensors."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import signal, stats

from benchmarks.common import CACHE, DATA, in_babble, run_parts, samples_of
from benchmarks.tables import record
from tonguetrace import Layout, Stream, Tracks, invert, open_corpus, read_motion
from tonguetrace.learning.scores import correlation
from tonguetrace.motion.means import less_mean
from tonguetrace.tracks import BAND, CHANNELS, TONGUE_CHANNELS
from training import targets
from training.augment import SCORED_NOISES, SCORED_ROOM, add_noise, room_response, stretch_of
from training.measured import SCORED_TEXTS, SPEAKERS, Measured, measured, stem_takes
from training.mocha import msak0_takes

Estimator = Callable[[Measured], Tracks]
_TONGUE = slice(len(TONGUE_CHANNELS))
_FORMATS = {
    "RMSE, mm": ".2f",
    "Slope of measured on estimated": ".2f",
    "Inside the 90% band": ".0%",
    "The same in babble at 10 dB": ".0%",
}


def compare(takes: Sequence[Measured], estimate: Estimator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Estimated movement, its spread, and measured movement, over the frames that were measured."""
    estimates = [estimate(take) for take in takes]
    means = np.vstack([less_mean(tracks.array(CHANNELS)) for tracks in estimates])
    spreads = np.vstack([tracks.array(f"{name}_sd" for name in CHANNELS) for tracks in estimates])
    truth = np.vstack([take.movement for take in takes])
    known = np.isfinite(truth[:, _TONGUE]).all(axis=1)
    return means[known], spreads[known], truth[known]


def tongue_scores(takes: Sequence[Measured], estimate: Estimator) -> dict[str, float]:
    means, spreads, truth = (part[:, _TONGUE] for part in compare(takes, estimate))
    errors = means - truth

    def likelihood(spread: np.ndarray) -> float:
        return stats.norm.logpdf(errors, scale=spread).mean()

    return {
        "r": correlation(means, truth).mean(),
        "RMSE, mm": np.sqrt((errors**2).mean(axis=0)).mean(),
        "Slope of measured on estimated": ((means * truth).sum(axis=0) / (means**2).sum(axis=0)).mean(),
        "Inside the 90% band": (np.abs(errors) <= BAND * spreads).mean(),
        # The constant spread has the same mean variance, so this is what varying it earns.
        "Nats over a constant spread": likelihood(spreads) - likelihood(np.sqrt((spreads**2).mean(axis=0))),
    }


def degraded(condition: str, model: object = None) -> Estimator:
    """`condition` is "clean", "seminar room", or a noise and its dB under the speech."""
    rng, room = np.random.default_rng(0), room_response(DATA / f"rooms/{SCORED_ROOM}.flac")
    noises = {name: samples_of(DATA / f"noise/{name}.opus") for name in SCORED_NOISES if name in condition}

    def estimate(take: Measured) -> Tracks:
        samples, (kind, _, snr) = take.samples, condition.partition(" ")
        if condition == "seminar room":
            samples = signal.fftconvolve(samples, room)[: len(samples)]
        elif kind == "babble":
            samples = in_babble(samples, float(snr), rng)
        elif kind in noises:
            samples = add_noise(samples, stretch_of(noises[kind], len(samples), rng), float(snr))
        return invert(samples, sample_rate=16000, model=model)

    return estimate


def streamed(take: Measured) -> Tracks:
    stream = Stream()
    return Tracks.concatenate([stream.push(take.samples), stream.finish()])


def by_measure(columns: dict[str, dict[str, float]]) -> list[dict[str, object]]:
    measures = dict.fromkeys(measure for column in columns.values() for measure in column)
    return [{"": measure} | {name: own.get(measure) for name, own in columns.items()} for measure in measures]


def stem_e2va() -> None:
    """Needs the two unshipped models that `python -m training` leaves in its cache."""
    takes, columns = stem_takes(DATA, SCORED_TEXTS), {}
    for kind in ("figures from the other", "shipped"):
        for speaker, other in zip(SPEAKERS, SPEAKERS[::-1], strict=True):
            own = [take for take in takes if take.speaker == speaker]
            model = None if kind == "shipped" else CACHE / f"figures-from-{other}.model"
            babble = tongue_scores(own, degraded("babble 10", model))
            column = tongue_scores(own, degraded("clean", model)) | {
                "r in babble at 10 dB": babble["r"],
                "Inside the band there": babble["Inside the 90% band"],
                "r in a seminar room": tongue_scores(own, degraded("seminar room", model))["r"],
                "r in city noise at 10 dB": tongue_scores(own, degraded("city 10", model))["r"],
            }
            streams = {} if model else {"r of the stream": tongue_scores(own, streamed)["r"]}
            columns[f"{speaker}, {kind}"] = column | streams
    record("stem-e2va", by_measure(columns), _FORMATS | {"Inside the band there": ".0%"})


def english_takes() -> list[Measured]:
    folder, takes = DATA / "formats", []
    for name, recipe in (("mview-mat", "hprc"), ("mocha", "mocha")):
        (take,) = open_corpus(folder / name, recipe=recipe).takes
        takes.append(measured(take.name, take.speaker, take.samples.samples, take.motion()))
    sensors = ["tongue_tip", "tongue_body", "tongue_dorsum", "jaw", "", "upper_lip", "lower_lip"]
    path = folder / "ag501-ascii-ssff/sf2_0005.txt"
    motion = read_motion(path, Layout(sensors=sensors))
    return [*takes, measured(path.stem, "sf2", samples_of(path.with_suffix(".wav")), motion)]


def english() -> None:
    columns = {}
    for name, take in zip(("HPRC", "MOCHA-TIMIT", "AG501"), english_takes(), strict=True):
        means, _, truth = compare([take], degraded("clean"))
        others = dict(zip(CHANNELS, correlation(means, truth), strict=True))
        columns[name] = (
            tongue_scores([take], degraded("clean"))
            | {"r of the stream": tongue_scores([take], streamed)["r"]}
            | {f"r of `{channel}`": r for channel, r in others.items() if channel not in TONGUE_CHANNELS}
        )
    columns["Mean"] = {key: np.mean([own[key] for own in columns.values()]) for key in columns["HPRC"]}
    record("english-takes", by_measure(columns), _FORMATS)


def targets_from_labels() -> None:
    """No sound and no network: the table's paths through msak0's own labels."""
    table, estimated, truth = targets.TargetTable.load(), [], []
    symbols = list(table.targets)
    for take in msak0_takes(DATA, scored=True):
        which = np.array([symbols.index(symbol) for symbol in take.symbol])
        paths = targets.paths(list(table.targets.values()), which, take.third, table.nearness)
        estimated.append(less_mean(paths[:, : len(CHANNELS)]))
        truth.append(less_mean(take.motion[:, : len(CHANNELS)]))
    r = correlation(np.vstack(estimated), np.vstack(truth))
    record("targets", [{"": "r", "Tongue": r[_TONGUE].mean(), "Jaw": r[6:8].mean(), "Lips": r[8:].mean()}])


if __name__ == "__main__":
    run_parts([stem_e2va, english, targets_from_labels])
