import itertools
import json

import numpy as np
import pytest
from scipy import signal

from simulation import made
from tonguetrace import TonguetraceError, assess, read_labels, sample_clip
from tonguetrace.coaching import alignment, dictionary
from tonguetrace.coaching.advice import POSTURE, advise
from tonguetrace.coaching.drills import DRILLS
from tonguetrace.phones import PHONES


def test_the_right_text_scores_well():
    assessment = assess(sample_clip(), text=made.TEXT.replace("three", "3"))
    assert [word[0].word for word in assessment.words] == made.TEXT.lower()[:-1].split()
    assert assessment.score > 0.9 and sum(phone.weak for phone in assessment.phones) <= 2
    assert all(a.start < a.end <= b.start for a, b in itertools.pairwise(assessment.phones))


@pytest.mark.parametrize(
    ("said", "meant", "target", "heard", "moves"),
    [
        ("red", "led", "L", "R", {"tip_front+", "tip_height+", "body_height-"}),
        ("tea", "key", "K", "T", {"back_height+", "tip_height-"}),
        ("cool", "tool", "T", "K", {"back_height-", "tip_height+", "tip_front+"}),
        ("sells", "shells", "SH", "S", {"body_height+", "rounding+", "tip_front-", "tip_height+"}),
        ("cats", "kits", "IH", "AE", {"body_height+", "opening-", "back_height+"}),
    ],
)
def test_a_wrong_sound_is_found_named_and_advised(said, meant, target, heard, moves):
    worst = min(
        assess(sample_clip(), text=made.TEXT.replace(said, meant)).phones, key=lambda phone: phone.score
    )
    assert (worst.word, worst.phone, worst.heard, worst.weak) == (meant, target, heard, True)
    assert worst.score < 0.5 and worst.move in moves


def test_a_single_word_with_one_wrong_sound_is_still_scored(speech):
    start, end, _ = next(
        word for word in read_labels(sample_clip().with_suffix(".TextGrid"))["words"] if word.label == "tea"
    )
    word = np.pad(speech[int(start * 16000) : int(end * 16000)], 3000)
    right, wrong = (assess(word, sample_rate=16000, phones=phones).phones[0] for phones in ("t iː", "K IY"))
    assert right.score > 0.8 > 0.5 > wrong.score
    assert not right.weak and wrong.weak and wrong.heard == "T"


def test_no_advice_within_the_models_error():
    target, spread = np.zeros(len(POSTURE)), np.full(12, 2.0)
    low_tip = -1.0 * (np.array(POSTURE) == "tongue_tip_z")
    assert advise("T", 1.9 * low_tip, spread, target, None) is None
    assert (
        advise("T", 2.1 * low_tip, spread, target, None).words
        == "Raise the tongue tip to the ridge behind your teeth."
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"text": "she sells zorblax"}, "not in the English dictionary: zorblax"),
        ({"text": "Would you rather walk home in the morning?"}, "does not seem to be this text"),
        ({"text": "rock"}, "does not seem to be this text"),
        ({"text": "?!"}, "no words"),
        ({"phones": "R XX"}, "not phones of English: XX"),
        ({"text": "cats " * 200}, "too short for the text"),
        ({}, "give one of"),
    ],
)
def test_what_cannot_be_scored_gets_a_message(options, message):
    with pytest.raises(TonguetraceError, match=message):
        assess(sample_clip(), **options)


def test_silence_gets_a_message():
    with pytest.raises(TonguetraceError, match="no speech"):
        assess(np.zeros(16000), sample_rate=16000, text="rock")


def test_a_teachers_recording_needs_no_text(tmp_path, speech):
    slower = made.wav(
        tmp_path / "a.wav", np.r_[np.zeros(8000), signal.resample(speech, int(1.1 * len(speech)))]
    )
    ours, theirs = (assess(take, teacher=sample_clip()) for take in (slower, sample_clip()))
    assert ours.score > 0.85
    np.testing.assert_allclose(
        [p.start for p in ours.phones], [0.5 + 1.1 * p.start for p in theirs.phones], atol=0.07
    )
    with pytest.raises(TonguetraceError, match="what the teacher says"):
        assess(made.wav(tmp_path / "b.wav", speech[::-1][:20000]), teacher=sample_clip())


@pytest.mark.parametrize("seed", range(5))
def test_alignment_finds_planted_boundaries(seed):
    rng = np.random.default_rng(seed)
    said = [PHONES.index(phone) for phone in "SIL DH IY SIL R AA K SIL".split()]
    lengths = rng.integers(2, 9, len(said))
    posteriors = np.log(
        0.9 * np.eye(len(PHONES))[np.repeat(said, lengths)]
        + rng.uniform(0, 0.005, (lengths.sum(), len(PHONES)))
    )
    expected = [(p, stop - n, stop) for p, n, stop in zip(said, lengths, lengths.cumsum(), strict=True) if p]
    for segments in (
        alignment.align(posteriors, dictionary.words_of_text("the rock")),
        alignment.recognise(posteriors),
    ):
        assert [(s.phone, s.start, s.stop) for s in segments] == expected


def test_every_drill_is_a_minimal_pair():
    for pair in itertools.chain(*DRILLS.values()):
        first, second = dictionary.words_of_text(pair)
        options = itertools.product(first.pronunciations, second.pronunciations)
        assert any(
            len(a) == len(b) and sum(x != y for x, y in zip(a, b, strict=True)) == 1 for a, b in options
        ), pair


def test_the_command_prints_and_saves_and_its_page_shows_the_tongues(tmp_path, run, page):
    outputs = [
        part for name in ("a.html", "a.TextGrid", "a.json", "a.csv") for part in ("-o", tmp_path / name)
    ]
    assert "/k/ in “key” sounded like /t/" in run(
        "coach", sample_clip(), "--text", made.TEXT.replace("tea", "key"), *outputs
    )
    phones = json.loads((tmp_path / "a.json").read_text())["phones"]
    assert [interval.label for interval in read_labels(tmp_path / "a.TextGrid")["phones"]] == [
        p["phone"] for p in phones
    ]
    page.goto((tmp_path / "a.html").as_uri())
    page.wait_for_selector(".card canvas")
    assert page.locator(".card").count() == sum(
        p["weak"] for p in phones
    ) and "no clinical trial" in page.inner_text("body")
