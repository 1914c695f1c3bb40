"""The coach's statistics for a model, from open speech alone.

The scorer learns from the experts' scores of learners. A second network also learns from native speech (all
good), and from native speech with a phone of its text swapped (bad). The gate learns to tell those attempts
from noise, crowds, other languages and other words. The vowel classifier learns from slowed words.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

from tonguetrace.acoustics.tempo import stretched
from tonguetrace.coaching.drills import drills
from tonguetrace.coaching.evidence import phone_scores
from tonguetrace.coaching.heard import Heard
from tonguetrace.coaching.report import posture
from tonguetrace.coaching.target import Target, read_target
from tonguetrace.coaching.verdicts import Hearing, hear_target
from tonguetrace.coaching.vowels import VOWELS, only_vowel, vowel_evidence
from tonguetrace.io.sound import SAMPLE_RATE, read_sound
from tonguetrace.model.coach_statistics import CoachStatistics
from tonguetrace.model.file import Model, load_model
from tonguetrace.model.mapping import Mapping
from tonguetrace.phonetics.inventory import SILENCE, Inventory
from tonguetrace.phonetics.words import Word
from training import attempts
from training.attempts import CutWord, target_from
from training.augment import SCORED_NOISES, babble, stretch_of
from training.speech import SpeechTake, common_voice, librispeech, speechocean

# How many of each, which together take under four minutes on one core.
_LEARNERS, _NATIVES, _FOREIGN, _CUT_WORDS, _NOISES = 2000, 180, 140, 700, 240
_OF_EACH_VOWEL = 180
# Of each kind of phone, in the two networks' losses.
_SCORER_WEIGHTS = {"learner": 1.0, "native": 0.05, "swap": 0.05}
_SWAPS_WEIGHTS = {"learner": 1.0, "native": 0.25, "swap": 3.0}
_POOR_FLAGGED = 78  # per cent of the phones that experts scored under 1; fewer for speakers new to the model
_ATTEMPTS_REFUSED = 0.8  # per cent, of attempts that are harder than most
_VOWELS_C, _LENGTH_WEIGHT = 0.002, 8.0  # by the log loss on held-out training speakers
_JITTER = 0.3  # of each input's spread, while a network learns; chosen on held-out training speakers
_STEADY = 5  # frames; a shorter phone never reaches its target
_FEWEST_POSTURES = 4


def add_coach(folder: Path, data: Path, model: Path) -> None:
    """Save a general model, which has phones and goodness, in `folder` with its coach's statistics."""
    given = load_model(model)
    replace(given, coach=fit(gather(given, data), given.inventory)).save(folder / model.name, force=True)


class Examples:
    """What the scorer, the gate and the postures are learned from."""

    def __init__(self) -> None:
        self.phones: list[tuple[np.ndarray, float, str]] = []  # evidence, score from 0 to 1, and a kind
        self.takes: list[tuple[np.ndarray, bool]] = []  # evidence, and whether it is an attempt
        self.vowels: list[tuple[np.ndarray, int]] = []  # evidence, and which of `VOWELS` it is
        self.posteriors: list[np.ndarray] = []  # summed over each native take
        self.postures: dict[int, list[np.ndarray]] = defaultdict(list)

    def attempt(self, heard: Heard, target: Target, *, is_one: bool = True) -> Hearing | None:
        if hearing := hear_target(heard, target):
            self.takes.append((hearing.attempt_evidence, is_one))
        return hearing

    def native(self, hearing: Hearing) -> None:
        self.phones += [(row, 1.0, "native") for row in hearing.phone_evidence]

    def add_postures(self, hearing: Hearing) -> None:
        self.posteriors.append(hearing.heard.probabilities.sum(axis=0))
        for phone in hearing.phones:
            if phone.length >= _STEADY and phone.against_rival > 0:
                column = hearing.sounds.in_model(phone.aligned.symbol)
                self.postures[column].append(posture(hearing.heard, phone))

    def swap(self, heard: Heard, words: list[Word], rng: np.random.Generator) -> None:
        """The same sound against a text in which one phone in about ten words is another."""
        words, places = list(words), set()
        for number in rng.permutation(len(words))[: 1 + len(words) // 10]:
            if positions := attempts.clear_positions(words[number]):
                position = int(rng.choice(positions))
                other = attempts.mistaken_for(words[number].phones[position], rng)
                words[number] = attempts.swapped(words[number], position, other)
                places.add((number, position))
        if places and (hearing := self.attempt(heard, target_from(words))):
            for phone, row in zip(hearing.phones, hearing.phone_evidence, strict=True):
                if (phone.word.token, phone.position) in places:
                    self.phones.append((row, 0.0, "swap"))


class _Gatherer:
    def __init__(self, model: Model, data: Path) -> None:
        self.model, self.examples, self.rng = model, Examples(), np.random.default_rng(0)
        self.noises = [
            read_sound(path, sample_rate=SAMPLE_RATE, channel=1).samples
            for path in sorted((data / "noise").glob("*.opus"))
            if path.stem not in SCORED_NOISES
        ]
        self.drills = [read_target(text) for text in chain(*drills().values())]
        self.voices: list[np.ndarray] = []
        self.words: list[CutWord] = []

    def natives(self, takes: Sequence[SpeechTake]) -> None:
        for take in takes:
            samples, target = attempts.samples_of(take), attempts.target_of(take)
            if not (target and (hearing := hear_target(Heard.of(samples, self.model), target))):
                continue
            self.voices.append(samples)
            self.words += attempts.cut_words(samples, hearing)
            self.examples.native(hearing)
            self.examples.add_postures(hearing)
            self._phrase(samples, hearing)

    def learners(self, takes: Sequence[SpeechTake]) -> None:
        for number, take in enumerate(takes):
            samples, target = attempts.samples_of(take), attempts.target_of(take)
            if number % 4 == 3:  # the model has learned these takes by heart, but not at this tempo
                samples = stretched(samples, SAMPLE_RATE, self.rng.uniform(1.2, 2.0))
            heard = Heard.of(self._in_noise(samples) if number % 10 == 0 else samples, self.model)
            if not (target and (hearing := self.examples.attempt(heard, target))):
                continue
            firsts = np.cumsum([0, *map(len, take.phones)])
            for phone, row in zip(hearing.phones, hearing.phone_evidence, strict=True):
                score = take.expert_scores[firsts[phone.word.token] + phone.position]
                self.examples.phones.append((row, score / 2, "learner"))
            if number % 8 == 0 and np.mean(take.expert_scores) > 1.6:
                self.words += attempts.cut_words(samples, hearing)[:1]
            if number % 6 == 0 and (other := takes[number - len(takes) // 2]).words != take.words:
                self.examples.attempt(heard, attempts.target_of(other) or target, is_one=False)
            if number % 10 == 1:
                self._no_attempt(heard)

    def other_languages(self, takes: Sequence[SpeechTake]) -> None:
        for take in takes:
            samples, target = attempts.samples_of(take), attempts.target_of(take)
            heard = Heard.of(samples, self.model)
            if target and (hearing := self.examples.attempt(heard, target)):
                self.examples.native(hearing)
                self.examples.add_postures(hearing)
            self._no_attempt(heard)
            piece = stretch_of(samples, round(self.rng.uniform(0.6, 1.8) * SAMPLE_RATE), self.rng)
            self._no_attempt(
                Heard.of(attempts.spoken([CutWord(piece, Word("", (), ()))], self.rng), self.model), 3
            )

    def cut_words(self, count: int) -> None:
        """One word or two, as in a drill: right, with a swap, half said, said twice, and as other words."""
        for number in range(count):
            first, second, other = (self.words[i] for i in self.rng.integers(len(self.words), size=3))
            said = [first, second, first, second][: self.rng.choice([1, 2, 4], p=[0.4, 0.5, 0.1])]
            samples = attempts.spoken(said, self.rng)
            heard = Heard.of(self._in_noise(samples) if self.rng.random() < 0.4 else samples, self.model)
            words = [cut.word for cut in said[:2]]
            is_half = len(said) == 1 and self.rng.random() < 0.3
            if hearing := self.examples.attempt(heard, target_from(words + [second.word] * is_half)):
                self.examples.native(hearing)
            self.examples.swap(heard, words, self.rng)
            drill = self.drills[self.rng.integers(len(self.drills))]
            for target in (drill, target_from([other.word]))[: 1 + number % 2]:
                if all(attempts.is_unlike(w, [t.readings[0][0] for t in target.tokens]) for w in words):
                    self.examples.attempt(heard, target, is_one=False)

    def slow_words(self, count: int) -> None:
        """So many monosyllables with each vowel. Some also teach the scorer and the gate."""
        places = [(cut, position) for cut in self.words if (position := only_vowel(cut.word)) is not None]
        for index, vowel in enumerate(VOWELS):
            own = [(cut, position) for cut, position in places if cut.word.phones[position] == vowel]
            for number in range(count if own else 0):
                cut, position = own[self.rng.integers(len(own))]
                samples = attempts.spoken([attempts.slowly(cut, self.rng)], self.rng)
                heard = Heard.of(self._in_noise(samples) if number % 5 == 1 else samples, self.model)
                if not (hearing := hear_target(heard, target_from([cut.word]))):
                    continue
                if heard.is_vowel[frames := hearing.phones[position].frames].any():
                    self.examples.vowels.append((vowel_evidence(heard, frames), index))
                if number % 6 == 0:
                    self.examples.takes.append((hearing.attempt_evidence, True))
                    self.examples.native(hearing)
                    self.examples.swap(heard, [cut.word], self.rng)

    def noise(self, count: int) -> None:
        for _ in range(count):
            noise = self._background(round(self.rng.uniform(1, 5) * SAMPLE_RATE))
            self._no_attempt(Heard.of(0.05 * noise / noise.std(), self.model), 3)

    def _phrase(self, samples: np.ndarray, hearing: Hearing) -> None:
        """A learner's length of it: with swaps, with words added to the text, and with some taken out."""
        said = hearing.found.said[: self.rng.integers(4, 14)]
        samples, words = samples[: round((said[-1].end + 0.03) * SAMPLE_RATE)], [own.word for own in said]
        heard = Heard.of(self._in_noise(samples) if self.rng.random() < 0.3 else samples, self.model)
        for _ in range(4):
            self.examples.swap(heard, words, self.rng)
        cut = self.rng.integers(len(words))
        self.examples.attempt(heard, target_from(words[:cut] + words[cut + len(words) // 3 :]))
        more = [self.words[i].word for i in self.rng.integers(len(self.words), size=self.rng.integers(1, 6))]
        self.examples.attempt(heard, target_from(words[:cut] + more + words[cut:]))
        self._no_attempt(heard)

    def _no_attempt(self, heard: Heard, drill_count: int = 1) -> None:
        for index in self.rng.integers(len(self.drills), size=drill_count):
            self.examples.attempt(heard, self.drills[index], is_one=False)

    def _background(self, length: int) -> np.ndarray:
        noise = stretch_of(self.noises[self.rng.integers(len(self.noises))], length, self.rng)
        if self.rng.random() < 0.35:
            return noise
        crowd = babble(self.voices, length, self.rng, self.rng.integers(3, 14))
        return crowd / crowd.std() + self.rng.uniform(0, 1) * noise / (noise.std() + 1e-9)

    def _in_noise(self, samples: np.ndarray) -> np.ndarray:
        return attempts.under(samples, self._background(len(samples)), self.rng.uniform(12, 25))


def gather(model: Model, data: Path) -> Examples:
    def some(takes: Sequence[SpeechTake], count: int) -> list[SpeechTake]:
        open_takes = [take for take in takes if not take.scored]
        return [open_takes[i] for i in np.unique(np.linspace(0, len(open_takes) - 1, count).astype(int))]

    gatherer = _Gatherer(model, data)
    gatherer.natives(some(librispeech(data), _NATIVES))
    gatherer.learners(some(speechocean(data), _LEARNERS))
    gatherer.other_languages(some([t for t in common_voice(data) if t.language[:2] != "en"], _FOREIGN))
    gatherer.cut_words(_CUT_WORDS)
    gatherer.slow_words(_OF_EACH_VOWEL)
    gatherer.noise(_NOISES)
    return gatherer.examples


def fit(examples: Examples, inventory: Inventory) -> CoachStatistics:
    evidence, scores, kinds = map(np.array, zip(*examples.phones, strict=True))
    scorer, swaps = (
        fit_network(evidence, scores, np.array([weights[kind] for kind in kinds]), units=48, steps=2500)
        for weights in (_SCORER_WEIGHTS, _SWAPS_WEIGHTS)
    )
    statistics = CoachStatistics(
        postures=_postures(examples, inventory),
        frequencies=np.sum(examples.posteriors, axis=0) / np.sum(examples.posteriors),
        scorer=scorer,
        swaps=swaps,
        gate=fit_gate(*map(np.array, zip(*examples.takes, strict=True))),
        vowels=fit_vowels(*map(np.array, zip(*examples.vowels, strict=True))),
    )
    poor = phone_scores(evidence[(kinds == "learner") & (scores < 0.5)], statistics)
    return replace(statistics, weak=float(np.percentile(poor, _POOR_FLAGGED)))


def fit_gate(evidence: np.ndarray, is_attempt: np.ndarray) -> Mapping:
    """Its zero lies where a set share of the true attempts is refused."""
    network = fit_network(evidence, is_attempt, np.ones(len(evidence)), units=12, steps=2000)
    least = np.percentile(network(evidence[is_attempt]), _ATTEMPTS_REFUSED)
    kind, matrix, bias = network.layers[-1]
    return Mapping([*network.layers[:-1], (kind, matrix, (bias - least).astype(np.float32))])


def fit_network(
    inputs: np.ndarray, targets: np.ndarray, weights: np.ndarray, units: int, steps: int
) -> Mapping:
    """The logit of targets from 0 to 1, by four small networks that are averaged into one."""
    members, batch_size = 4, 256
    centre, scale = inputs.mean(axis=0), inputs.std(axis=0).clip(0.1)
    x, y, w = (torch.tensor(a, dtype=torch.float32) for a in ((inputs - centre) / scale, targets, weights))
    torch.manual_seed(0)
    hidden = torch.nn.Linear(x.shape[1], members * units)
    last = torch.nn.Parameter(0.1 * torch.randn(members, 1 + units))  # a bias, and then weights
    optimiser = torch.optim.AdamW([*hidden.parameters(), last], weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=steps)
    for batch in torch.randint(len(x), (steps, batch_size)):
        active = hidden(x[batch] + _JITTER * torch.randn(batch_size, x.shape[1])).tanh()
        logits = (active.reshape(batch_size, members, units) * last[:, 1:]).sum(dim=2) + last[:, 0]
        wanted = y[batch, None].expand_as(logits)
        optimiser.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(logits, wanted, w[batch, None]).backward()
        optimiser.step()
        schedule.step()
    matrix, outputs = hidden.weight.detach().numpy().T / scale[:, None], last.detach().numpy()
    return Mapping(
        [
            ("tanh", matrix, hidden.bias.detach().numpy() - centre @ matrix),
            ("affine", outputs[:, 1:].reshape(-1, 1) / members, outputs[:, :1].mean(axis=0)),
        ]
    )


def fit_vowels(evidence: np.ndarray, vowels: np.ndarray) -> Mapping:
    """Logistic regression. The vowel's length is penalised less than each of the model's many features."""
    centre, scale = evidence.mean(axis=0), evidence.std(axis=0) + 1e-6
    scale[0] /= _LENGTH_WEIGHT
    fitted = LogisticRegression(C=_VOWELS_C, class_weight="balanced", max_iter=500).fit(
        (evidence - centre) / scale, vowels
    )
    matrix = (fitted.coef_ / scale).T.astype(np.float32)
    return Mapping([("affine", matrix, fitted.intercept_.astype(np.float32) - centre @ matrix)])


def _postures(examples: Examples, inventory: Inventory) -> np.ndarray:
    """A phone that was seldom heard takes the posture of the nearest that was."""
    known = [column for column, found in examples.postures.items() if len(found) >= _FEWEST_POSTURES]
    means = np.array([np.mean(examples.postures[column], axis=0) for column in known], np.float32)
    nearest = [means[inventory.distances(symbol)[known].argmin()] for symbol in inventory]
    return np.array(nearest) * np.array([symbol != SILENCE for symbol in inventory])[:, None]
