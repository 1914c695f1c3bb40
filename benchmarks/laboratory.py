"""Models of a known speaker, and the questions of Kjellström and Engwall, on real sensors."""

import time
from collections.abc import Iterator, Sequence

from benchmarks.common import DATA, run_parts
from benchmarks.tables import Row, record
from tonguetrace import Stream, Tracks
from tonguetrace.corpus.description import Corpus, open_corpus
from tonguetrace.learning.breakdown import MethodScores
from tonguetrace.learning.evaluation import evaluate
from tonguetrace.learning.scores import Comparison, Score, Scores
from tonguetrace.learning.training import train
from tonguetrace.model.file import Model
from tonguetrace.tracks import TONGUE_CHANNELS
from training.measured import SCORED_TEXTS, SPEAKERS, TUNING_TEXTS, stem_corpus

_RMSE = "RMSE, mm"
_FORMATS = {_RMSE: ".2f", "CPU seconds to train": ".0f"}
_USES = {"sound": "Sound", "both": "Sound and lips", "face": "Lips"}
_PARAMETERS = ("jaw_height", "body_raise", "dorsum_raise", "tip_raise", "tip_advance")  # in the paper's order


def quick() -> None:
    record("known-speaker-quick", list(_known_speakers("quick")), _FORMATS)


def network() -> None:
    """With the default settings, since fewer epochs would not be the model that users get."""
    record("known-speaker-network", list(_known_speakers("network")), _FORMATS)


def stem_paper() -> None:
    result = evaluate(stem_corpus(DATA, "1-16"), paper=True, test_texts=SCORED_TEXTS)
    record("paper-stem", [{"Method": one.name} | _cells(one.tongue) for one in result.methods], _FORMATS)


def mocha_paper() -> None:
    """From the jaw and lips alone: first as in the paper's table 1, and then by the project's own score."""
    corpus = open_corpus(DATA / "mocha-msak0", recipe="mocha-msak0")
    scored = [take.text for take in corpus.takes if int(take.text) % 5 == 0]
    result = evaluate(corpus, paper=True, target="parameters", test_texts=scored, without_pauses=True)
    record("paper-mocha", _by_parameter(result.methods), dict.fromkeys(_PARAMETERS, ".2f"))
    result = evaluate(corpus, method=["linear", "quick"], face_set=["frontal", "depth"], test_texts=scored)
    record("face-mocha", [{"Method": one.name} | _cells(one.tongue) for one in result.methods], _FORMATS)


def _known_speakers(method: str) -> Iterator[Row]:
    """One model a speaker serves all its rows."""
    for speaker in SPEAKERS:
        started = time.process_time()
        model = train(stem_corpus(DATA, TUNING_TEXTS, (speaker,)), method=method)
        cost = {"CPU seconds to train": time.process_time() - started}
        scored = stem_corpus(DATA, SCORED_TEXTS, (speaker,))
        scores = {
            name: evaluate(scored, model=model, use=use).methods[0].tongue for use, name in _USES.items()
        }
        for name, score in (scores | {"Sound, as a stream": _streamed(model, scored)}).items():
            yield {"Speaker": speaker, "Input": name} | _cells(score) | (cost if name == "Sound" else {})


def _streamed(model: Model, corpus: Corpus) -> Score:
    comparisons = []
    for take in corpus.takes:
        stream = Stream(model=model)
        tracks = Tracks.concatenate([stream.push(take.samples.samples), stream.finish()])
        measured = take.clean_motion.at(tracks.time)
        comparisons.append(
            Comparison(take.speaker, tracks.array(TONGUE_CHANNELS), measured.array(TONGUE_CHANNELS))
        )
    return Scores(comparisons).mean()


def _cells(score: Score) -> dict[str, float | None]:
    return {"r": score.r, _RMSE: score.rmse}


def _by_parameter(methods: Sequence[MethodScores]) -> list[Row]:
    return [
        {"Method": method.name.removesuffix(", to parameters")}
        | {name: method.by_parameter[name].r for name in _PARAMETERS}
        for method in methods
        if method.tongue.r is not None
    ]


if __name__ == "__main__":
    run_parts([quick, network, stem_paper, mocha_paper])
