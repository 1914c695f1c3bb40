"""Attempts whose right verdict is known, made from read speech: cut words, swapped phones and other texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import av
import numpy as np
from scipy import signal

from tonguetrace.coaching.drills import AMERICAN
from tonguetrace.coaching.target import AMERICAN_SOUNDS, Target, read_target
from tonguetrace.coaching.variants import WEAK_FORMS
from tonguetrace.coaching.verdicts import Hearing
from tonguetrace.errors import TonguetraceError
from tonguetrace.io.sound import SAMPLE_RATE, audio_frame, read_sound
from tonguetrace.phonetics.inventory import distance
from tonguetrace.phonetics.ipa import phone
from tonguetrace.phonetics.words import Token, Word
from training.speech import SpeechTake

# What learners of English often confuse.
_CONFUSED = [
    pair.split("-")
    for pair in (
        "ɹ-l s-ʃ θ-s i-ɪ t-k v-w p-b t-d k-ɡ f-v s-z ð-z ð-d θ-f n-ŋ n-l m-n ɛ-æ u-ʊ ɑ-ʌ eɪ-ɛ ɪ-ɛ t͡ʃ-ʃ b-v"
    ).split()
]
_SHORTEST_WORD = 0.22  # seconds; a shorter one, cut out, is hard even for a listener
_FADE = np.linspace(0, 1, 80, dtype=np.float32)
_HUSH = 10 ** (-50 / 20)  # of the voice's level: a quiet room


@dataclass(frozen=True, eq=False)
class CutWord:
    samples: np.ndarray
    word: Word


def samples_of(take: SpeechTake) -> np.ndarray:
    return read_sound(take.path, sample_rate=SAMPLE_RATE, channel=1).samples


def target_of(take: SpeechTake) -> Target | None:
    """The corpus's own phones, or else its text; None if that cannot be read."""
    if take.phones:
        spellings = (take.words or "").lower().split()
        spellings = spellings if len(spellings) == len(take.phones) else [""] * len(take.phones)
        return target_from([Word(s, own, own) for s, own in zip(spellings, take.phones, strict=True)])
    try:
        return read_target(take.words, language=take.language)
    except TonguetraceError:
        return None


def target_from(words: Sequence[Word], language: str | None = AMERICAN) -> Target:
    return Target(tuple(Token(word.spelling or "?", (0, 0), ((word,),)) for word in words), language)


def cut_words(samples: np.ndarray, hearing: Hearing) -> list[CutWord]:
    """The content words of one or two syllables, by the model's alignment."""
    words = []
    for said in hearing.found.said:
        syllables = sum(phone(symbol).is_vowel for symbol in said.word.phones)
        is_content = said.word.spelling not in WEAK_FORMS and len(said.phones) > 1
        if is_content and syllables in (1, 2) and said.end - said.start >= _SHORTEST_WORD:
            own = samples[round(said.start * SAMPLE_RATE) : round(said.end * SAMPLE_RATE)].copy()
            own[: len(_FADE)] *= _FADE
            own[-len(_FADE) :] *= _FADE[::-1]
            words.append(CutWord(own, said.word))
    return words


def spoken(words: Sequence[CutWord], rng: np.random.Generator) -> np.ndarray:
    """The words with a pause around each, in a quiet room."""
    parts = [np.zeros(round(rng.uniform(0.05, 0.6) * SAMPLE_RATE), np.float32)]
    for word in words:
        parts += [
            word.samples / word.samples.std(),
            np.zeros(round(rng.uniform(0.1, 0.5) * SAMPLE_RATE), "f4"),
        ]
    samples = np.concatenate(parts)
    return 0.05 * (samples + _HUSH * rng.standard_normal(len(samples), np.float32))


def slowly(word: CutWord, rng: np.random.Generator) -> CutWord:
    """As if said by itself, in a voice from a large man's to a child's."""
    resized = signal.resample_poly(word.samples, 20, rng.integers(19, 27)).astype(np.float32)
    length = round(len(word.samples) * rng.uniform(1.0, 2.7))
    graph = av.filter.Graph()
    source = graph.add_abuffer(
        sample_rate=SAMPLE_RATE, format="flt", layout="mono", time_base=Fraction(1, SAMPLE_RATE)
    )
    # FFmpeg's tempo filter can only halve the speed. It keeps back its last piece, so silence follows.
    halves = [graph.add("atempo", f"{np.sqrt(len(resized) / length):.4f}") for _ in range(2)]
    graph.link_nodes(source, *halves, graph.add("abuffersink")).configure()
    graph.push(audio_frame(np.pad(resized, (0, SAMPLE_RATE // 2)), SAMPLE_RATE))
    graph.push(None)
    samples = np.zeros(0, np.float32)
    while len(samples) < length:
        samples = np.append(samples, graph.pull().to_ndarray()[0])
    return CutWord(samples[:length], word.word)


def under(voice: np.ndarray, noise: np.ndarray, decibels: float) -> np.ndarray:
    """`noise` so far under the voice while it sounds, however long its pauses are."""
    power = (voice[: len(voice) // 400 * 400].reshape(-1, 400) ** 2).mean(axis=1)
    level = np.sqrt(power[power > power.max() / 1000].mean())
    return voice + noise * np.float32(level / (noise.std() + 1e-12) * 10 ** (-decibels / 20))


def swapped(word: Word, position: int, symbol: str) -> Word:
    phones = (*word.phones[:position], symbol, *word.phones[position + 1 :])
    return Word(word.spelling, phones, (*word.labels[:position], symbol, *word.labels[position + 1 :]))


def clear_positions(word: Word) -> list[int]:
    """Where a swap is sure to be a fault: not in a weak word, an unstressed vowel or a final t or d."""
    return [
        position
        for position, (symbol, label) in enumerate(zip(word.phones, word.labels, strict=True))
        if word.spelling not in WEAK_FORMS
        and not label.endswith("0")
        and not (symbol in ("t", "d") and position == len(word.phones) - 1)
    ]


def mistaken_for(symbol: str, rng: np.random.Generator) -> str:
    """Mostly a usual confusion, and otherwise any clearly different sound of its kind."""
    usual = [other for pair in _CONFUSED if symbol in pair for other in pair if other != symbol]
    alike = [
        s for s in AMERICAN_SOUNDS if phone(s).is_vowel == phone(symbol).is_vowel and distance(s, symbol) > 1
    ]
    return str(rng.choice(usual if usual and rng.random() < 0.75 else alike))


def is_unlike(word: Word, others: Sequence[Word]) -> bool:
    """Whether it shares under half of its sounds with each, so that it is no attempt at any of them."""
    return all(
        2 * len(set(word.phones) & set(other.phones)) < min(len(word.phones), len(other.phones))
        for other in others
    )
