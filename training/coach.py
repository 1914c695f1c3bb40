"""The coach's scorer, its thresholds, and each phone's usual posture in native speech.

It learns from the experts' scores of learners, from native speech (all good), and from native
speech with one phone of its text swapped (bad).
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from rich.progress import track

from tonguetrace.coaching import scoring
from tonguetrace.coaching.alignment import align
from tonguetrace.coaching.assessment import posture
from tonguetrace.errors import TonguetraceError
from tonguetrace.inversion.listening import listen_to_all
from tonguetrace.inversion.windows import Frames
from tonguetrace.io.sound import SoundArray
from tonguetrace.model.file import Model
from tonguetrace.model.mapping import Mapping
from tonguetrace.phones import PHONES, VOWELS
from tonguetrace.phonetics.dictionary import Word, words_of_text
from training.align import SAMPLE_RATE, load_aligned
from training.speech import Utterance

_NATIVE_UTTERANCES = 320
_SWAPS_AN_UTTERANCE = 3
_NATIVE_WEIGHT, _SWAP_WEIGHT = 0.25, 0.6
_NATIVE_FLAGGED = 3.0  # per cent; the encoder has heard these speakers, so others will have more
_LEARNERS_REFUSED = 0.4  # per cent
_MEMBERS, _UNITS = 4, 48
_CONFUSED = (
    "R-L S-SH TH-S IY-IH T-K V-W P-B T-D K-G F-V S-Z DH-Z DH-D TH-F N-NG N-L M-N "
    "EH-AE UW-UH AA-AH EY-EH CH-SH B-V"
).split()


@dataclass(frozen=True)
class Phones:
    features: np.ndarray
    scores: np.ndarray
    kinds: np.ndarray  # "learner", "native" or "swap"
    speakers: np.ndarray


def hear(model: Model, samples: np.ndarray) -> Frames:
    return listen_to_all(model, SoundArray(samples, SAMPLE_RATE), scoring.OUTPUTS)


def corpus_words(utterance: Utterance) -> list[Word] | None:
    """The corpus's own phones, or the dictionary's; None if it lacks a word."""
    if utterance.pronunciations:
        return [Word(phones, (tuple(phones.split()),)) for phones in utterance.pronunciations]
    try:
        return words_of_text(" ".join(utterance.words))
    except TonguetraceError:
        return None


def with_swap(words: list[Word], segments: list, index: int, phone: str) -> list[Word]:
    """The aligned phones as text, with one of them changed."""
    said = [phone if i == index else PHONES[segment.phone] for i, segment in enumerate(segments)]
    return [
        Word(
            word.text,
            (tuple(p for p, segment in zip(said, segments, strict=True) if segment.word == number),),
        )
        for number, word in enumerate(words)
    ]


def _other_phone(phone: str, rng: np.random.Generator) -> str:
    near = [
        other for pair in _CONFUSED if phone in pair.split("-") for other in pair.split("-") if other != phone
    ]
    alike = [other for other in PHONES[1:] if other != phone and (other in VOWELS) == (phone in VOWELS)]
    return str(rng.choice(near if near and rng.random() < 0.7 else alike))


def gather(model: Model, utterances: list[Utterance], cache: Path) -> tuple[Phones, dict[str, np.ndarray]]:
    rng, rows, mismatches, postures = np.random.default_rng(0), [], [], [[] for _ in PHONES]
    natives = [u for u in utterances if u.corpus == "librispeech"]
    for utterance in track(
        [u for u in utterances if u.expert_scores] + natives[:: len(natives) // _NATIVE_UTTERANCES], "Coach"
    ):
        if (words := corpus_words(utterance)) is None:
            continue
        heard = hear(model, load_aligned(utterance, cache).samples)
        segments = align(heard["phones"], words)
        features = scoring.evidence(heard, segments)
        if utterance.expert_scores:
            mismatches.append(scoring.mismatch(heard, segments))
            rows += [
                (f, score / 2, "learner", utterance.speaker)
                for f, score in zip(features, utterance.expert_scores, strict=True)
            ]
            continue
        rows += [(f, 1.0, "native", utterance.speaker) for f in features]
        for segment in segments:
            if segment.stop - segment.start >= 3:  # a shorter one never reaches its target
                postures[segment.phone].append(posture(heard, segment))
        # Learners also try single words, so cut some out, with and without a swap.
        for trial in range(4 * _SWAPS_AN_UTTERANCE):
            first = rng.integers(len(words))
            chosen = [s for s in segments if first <= s.word < first + (1 if trial % 2 else 8)]
            part = {name: values[chosen[0].start : chosen[-1].stop] for name, values in heard.items()}
            chosen = [s._replace(word=s.word - first) for s in chosen]
            index, own = rng.integers(len(chosen)), words[first : first + chosen[-1].word + 1]
            said = PHONES[chosen[index].phone]
            for phone, score, kind in ((_other_phone(said, rng), 0.0, "swap"), (said, 1.0, "native")):
                again = align(part["phones"], with_swap(own, chosen, index, phone))
                rows.append((scoring.evidence(part, again)[index], score, kind, utterance.speaker))
    usual = np.array(
        [np.mean(found, axis=0) if found else np.zeros(len(postures[1][0])) for found in postures]
    )
    arrays = {
        "coach/postures": usual.astype(np.float32),
        "coach/mismatch": np.percentile(mismatches, 100 - _LEARNERS_REFUSED),
    }
    return Phones(*map(np.array, zip(*rows, strict=True))), arrays


def fit_scorer(phones: Phones, rows: np.ndarray) -> Mapping:
    """A few small networks, side by side as one."""
    features = phones.features[rows]
    centre, scale = features.mean(axis=0), features.std(axis=0).clip(0.3)
    x, y = (torch.tensor((features - centre) / scale), torch.tensor(phones.scores[rows], dtype=torch.float32))
    weight = torch.tensor(
        [{"native": _NATIVE_WEIGHT, "swap": _SWAP_WEIGHT}.get(kind, 1.0) for kind in phones.kinds[rows]]
    )
    torch.manual_seed(0)
    hidden, last = (
        torch.nn.Linear(x.shape[1], _MEMBERS * _UNITS),
        torch.nn.Parameter(0.1 * torch.randn(_MEMBERS, _UNITS + 1)),
    )
    optimiser = torch.optim.AdamW([*hidden.parameters(), last], weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=4000)
    for batch in torch.randint(len(x), (4000, 256)):
        units = torch.nn.functional.dropout(hidden(x[batch] + 0.1 * torch.randn(256, x.shape[1])).tanh(), 0.1)
        logits = (units.reshape(256, _MEMBERS, _UNITS) * last[:, 1:]).sum(dim=2) + last[:, 0]
        loss = torch.nn.functional.binary_cross_entropy_with_logits(
            logits, y[batch, None].expand_as(logits), weight[batch, None]
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    matrix, bias, last = (
        hidden.weight.detach().numpy().T / scale[:, None],
        hidden.bias.detach().numpy(),
        last.detach().numpy(),
    )
    return Mapping(
        [
            ("tanh", matrix, bias - centre @ matrix),
            ("affine", last[:, 1:].reshape(-1, 1) / _MEMBERS, last[:, :1].mean(axis=0)),
        ]
    )


def coach_figures(model: Model, utterances: list[Utterance], cache: Path) -> dict[str, np.ndarray]:
    phones, arrays = gather(model, utterances, cache)
    scorer = fit_scorer(phones, np.ones(len(phones.scores), bool))
    native = 1 / (1 + np.exp(-scorer(phones.features[phones.kinds == "native"])))
    arrays["coach/weak"] = np.percentile(native, _NATIVE_FLAGGED)
    return {name: np.asarray(value) for name, value in arrays.items()} | {
        f"coach/scorer/{n}": a for n, a in scorer.to_arrays().items()
    }
