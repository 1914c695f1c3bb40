"""The search itself, on posteriors with planted phones, and against brute force."""

import itertools
import random

import numpy as np
import pytest

from tonguetrace.alignment.following import follow_text
from tonguetrace.alignment.forced import align_tokens
from tonguetrace.alignment.posteriors import STEP, Posteriors
from tonguetrace.alignment.recognition import recognise
from tonguetrace.alignment.viterbi import Trellis, best_path
from tonguetrace.phonetics.inventory import SILENCE, Inventory
from tonguetrace.phonetics.lexicon import tokens_of_phones

CONSONANTS, VOWELS = "p t k f s ʃ m n l ɹ".split(), "i e a o u".split()
INVENTORY = Inventory((*CONSONANTS, SILENCE, *VOWELS))
FRAMES = 8  # of each phone
TOLERANCE = 0.03  # seconds; the aligner's offsets are for a real model's habits


def heard(symbols):
    phones = np.full((FRAMES * len(symbols), len(INVENTORY)), -9, np.float32)
    phones[np.arange(len(phones)), np.repeat([INVENTORY.index(s) for s in symbols], FRAMES)] = 0
    nothing = np.zeros(len(phones), np.float32)
    return Posteriors(
        INVENTORY, phones, np.zeros((len(phones), 3), np.float32), nothing[:, None], nothing > 0
    )


def made_words(count, seed):
    rng = random.Random(seed)
    return [
        [rng.choice(own) for _ in range(rng.randint(2, 3)) for own in (CONSONANTS, VOWELS)]
        for _ in range(count)
    ]


def follow(*passages):
    """Each passage is words, whether they are said, and whether they are in the text."""
    sounds, text, starts = [SILENCE], [], {}
    for words, is_said, is_written in passages:
        for word in words:
            if is_said and is_written:
                starts[len(text)] = len(sounds) * FRAMES * STEP
            sounds += word * is_said
            text += [" ".join(word)] * is_written
        sounds += [SILENCE] * 3
    posteriors = heard(sounds)
    stretches = (posteriors.between(start, start + 5) for start in range(0, int(posteriors.end) + 1, 5))
    alignment = follow_text(stretches, tokens_of_phones(" | ".join(text)))
    found = {word.token: word.start for word in alignment.words}
    assert {token: found.get(token) for token in starts} == pytest.approx(starts, abs=2 * TOLERANCE)
    # Where other speech stands in the place of unsaid words, one may fit by chance.
    assert len(found) <= 1.01 * len(starts)
    assert all(before.end <= after.start for before, after in itertools.pairwise(alignment.phones))
    return alignment


def test_the_best_path_is_the_best_of_all():
    rng = np.random.default_rng(0)
    for _ in range(20):
        states = np.arange(4)
        sources = np.array([states, states - 1, states - 2, states + 1]).clip(0, 3)
        costs, scores = rng.random((4, 4), np.float32), rng.normal(size=(6, 4)).astype(np.float32)
        final_costs = rng.random(4)
        trellis = Trellis(states, sources, costs, np.zeros(1, np.float32), final_costs, np.full(4, 4))

        def total(path, sources=sources, costs=costs, scores=scores, final_costs=final_costs):
            arcs = (
                min(costs[sources[:, b] == a, b], default=np.inf) for a, b in itertools.pairwise((0, *path))
            )
            return scores[range(6), path].sum() - sum(arcs) - final_costs[path[-1]]

        path, score = best_path(trellis, scores)
        assert score == pytest.approx(total(path), abs=1e-4)
        assert all(total(other) <= score + 1e-4 for other in rng.integers(4, size=(60, 6)))
        neighbours = (np.where(np.arange(6) == n, state, path) for n in range(6) for state in states)
        assert all(total(other) <= score + 1e-4 for other in neighbours)


def test_a_long_text_is_followed_through_other_speech_and_skipped_passages():
    alignment = follow(
        (made_words(150, 0), True, False),
        (made_words(120, 1), True, True),
        (made_words(400, 2), False, True),
        (made_words(100, 3), True, True),
        (made_words(200, 4), True, False),
        (made_words(30, 5), False, True),
        (made_words(60, 6), True, True),
        (made_words(50, 7), False, True),
    )
    assert sum(end - start for start, end in alignment.extra_speech) == pytest.approx(
        350 * 5 * FRAMES * STEP, rel=0.05
    )


def test_a_repeated_sentence_is_counted_through_prompts():
    follow(*[(made_words(5, 0), True, True), (made_words(4, 1), True, False)] * 30)


def test_an_excerpt_is_found_in_its_book():
    follow(
        (made_words(2000, 0), False, True), (made_words(20, 1), True, True), (made_words(500, 2), False, True)
    )


def test_a_recording_that_is_cut_off_inside_a_long_word_keeps_its_start():
    word = [sound for made in made_words(12, 0) for sound in made]
    alignment = follow_text([heard([SILENCE, *word[:30]])], tokens_of_phones(" ".join(word)))
    assert [phone.label for phone in alignment.phones[:25]] == word[:25]


def test_sounds_that_the_model_lacks_get_one_interval_each():
    posteriors = heard([SILENCE, "k", "a", "u", "n", "t", "o", "o", "s", "s", SILENCE])
    phones = align_tokens(posteriors, tokens_of_phones("qʷʼ au ⁿd õː ʂ ʂ")).phones
    assert [phone.label for phone in phones] == "qʷʼ au ⁿd õː ʂ ʂ".split()
    assert [phone.start for phone in phones] == pytest.approx(
        [0.08, 0.16, 0.32, 0.48, 0.64, 0.72], abs=TOLERANCE
    )


def test_speech_without_a_text_is_recognised():
    phones = recognise(heard([SILENCE, "s", "i", "t", SILENCE]))
    assert [phone.label for phone in phones] == ["s", "i", "t"]
    assert [phone.start for phone in phones] == pytest.approx([0.08, 0.16, 0.24], abs=STEP)
