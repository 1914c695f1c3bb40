"""The coach's verdicts, on the sample clip and on words cut from it."""

import itertools
import json
import shutil

import numpy as np
import pytest
from scipy import signal

from simulation import made
from tonguetrace import TonguetraceError, assess, read_labels, sample_clip
from tonguetrace.acoustics.tempo import stretched
from tonguetrace.coaching.advice import POSTURE, advise
from tonguetrace.coaching.drills import LANGUAGES, drills
from tonguetrace.coaching.examples import example_of
from tonguetrace.coaching.hypotheses import SHORTEST, Between
from tonguetrace.coaching.lessons import open_lesson
from tonguetrace.coaching.target import read_target
from tonguetrace.coaching.variants import Context, variants
from tonguetrace.io.sound import read_sound

WORDS = {word.label: word for word in read_labels(sample_clip().with_suffix(".TextGrid"))["words"]}


@pytest.fixture(scope="module")
def cut(speech):
    """The named words of the sample clip, each between pauses."""

    def cut(*names):
        words = [speech[int(WORDS[name].start * 16000) : int(WORDS[name].end * 16000)] for name in names]
        samples = np.concatenate([np.pad(word, 3000) for word in words])
        return samples + np.random.default_rng(0).normal(0, 1e-4, len(samples))

    return cut


def against(text):
    return assess(sample_clip(), text=text)


def test_the_right_text_scores_well():
    result = against(made.TEXT.replace("three", "3"))
    assert [word[0].word for word in result.words] == made.TEXT.lower()[:-1].split()
    assert result.score > 0.9 and sum(phone.weak for phone in result.phones) <= 1 and not result.added
    assert all(a.start < a.end <= b.start for a, b in itertools.pairwise(result.phones))


@pytest.mark.parametrize(
    ("said", "meant", "target", "heard", "letters", "moves"),
    [
        ("red", "led", "L", {"R"}, "l", {"tip_front+", "tip_height+", "body_height-"}),
        ("tea", "key", "K", {"T"}, "k", {"back_height+", "tip_height-"}),
        ("cool", "tool", "T", {"K"}, "t", {"back_height-", "tip_height+", "tip_front+"}),
        ("sells", "shells", "SH", {"S"}, "sh", {"body_height+", "rounding+", "tip_front-", "tip_height+"}),
        ("cats", "kits", "IH", {"AE", "EH"}, "i", {"body_height+", "opening-", "back_height+"}),
    ],
)
def test_a_wrong_sound_is_found_named_and_advised(said, meant, target, heard, letters, moves):
    worst = against(made.TEXT.replace(said, meant)).tips[0].phone
    assert (worst.word, worst.phone, worst.verdict, worst.weak) == (meant, target, "replaced", True)
    assert worst.score < 0.5 and worst.move in moves and worst.heard in heard
    assert meant[slice(*worst.letters)] == letters


def test_words_added_are_told_and_no_sound_is_blamed():
    result = against(made.TEXT.replace("a cool pot of ", ""))
    (added,) = result.added
    assert (added.kind, added.remark) == ("words", "Words were added after “sells”.")
    assert (added.start, added.end) == pytest.approx((WORDS["a"].start, WORDS["of"].end), abs=0.12)
    assert not any(phone.advice for phone in result.phones)


def test_a_word_left_out_is_named_and_keeps_its_phones():
    result = against(made.TEXT.replace("red", "big red"))
    assert result.tips[0].text == "“big” was left out." and not any(p.advice for p in result.phones)
    missing = [(p.phone, p.heard, p.score) for p in result.phones if p.word == "big"]
    assert missing == [("B", "SIL", 0), ("IH", "SIL", 0), ("G", "SIL", 0)]
    assert "big" not in [word.label for word in result.tiers()["words"]]


def test_a_word_left_out_is_named_although_another_is_said_badly():
    result = against(made.TEXT.replace("red", "big red").replace("sells", "shoals"))
    assert [word.text for word in result.word_verdicts if word.verdict == "left out"] == ["big"]


def test_a_short_added_word_is_found_although_another_is_said_badly():
    (added,) = against(made.TEXT.replace("to ", "").replace("sells", "shoals")).added
    assert added.kind == "words" and added.start < WORDS["to"].end and WORDS["to"].start < added.end


def test_slow_speech_is_no_fault_and_keeps_its_own_times(speech):
    result = assess(stretched(speech, 16000, 2.5), sample_rate=16000, text=made.TEXT)
    assert result.score > 0.9 and sum(phone.weak for phone in result.phones) <= 1
    starts = [word.start / 2.5 for word in result.word_verdicts]
    assert starts == pytest.approx([word.start for word in WORDS.values() if word.label], abs=0.06)


def test_a_real_slow_and_hesitant_learner_has_all_her_words_found(data):
    text = "This girl she was everything I never was"
    result = assess(data / "speechocean762/audio/096150011.opus", text=text)
    assert [word.text for word in result.word_verdicts if word.end > word.start] == text.lower().split()


def test_sounds_added_are_named():
    result = against(made.TEXT.replace("sells", "sell").replace("cats", "cat"))
    added = [(own.kind, result.word_verdicts[own.word_index].text) for own in result.added]
    assert added == [("sound", "sell"), ("sound", "cat")] and result.added[1].text == "s"
    assert not any(phone.advice for phone in result.phones)


@pytest.mark.parametrize(("said", "text", "missing"), [("red", "bred", "B"), ("cool", "school", "S")])
def test_a_sound_left_out_gets_no_advice_about_the_tongue(said, text, missing):
    phones = against(made.TEXT.replace(said, text)).phones
    (phone,) = [phone for phone in phones if (phone.word, phone.phone) == (text, missing)]
    assert (phone.verdict, phone.heard, phone.advice) == ("left out", "SIL", None)


def test_there_are_at_most_three_tips():
    result = against("See shells a tool pot of key to three led kits")
    assert sum(phone.weak for phone in result.phones) > 3 == len(result.tips)


def test_a_single_word_with_one_wrong_sound_is_still_scored(cut):
    right, wrong = (assess(cut("tea"), sample_rate=16000, phones=own).phones[0] for own in ("t iː", "K IY"))
    assert right.score > 0.8 > 0.5 > wrong.score
    assert (right.phone, right.weak, wrong.weak, wrong.heard) == ("T", False, True, "T")


@pytest.mark.parametrize(("word", "text"), [("tea", "tea, key"), ("cool", "tool cool"), ("she", "see she")])
def test_a_drill_catches_the_same_word_said_for_both(cut, word, text):
    result = assess(cut(word, word), sample_rate=16000, text=text)
    assert [own[0].weak for own in result.words] == [own[0].word != word for own in result.words]


def test_a_drill_said_by_half_or_twice_is_told_so(cut):
    half = assess(cut("tea"), sample_rate=16000, text="tea key")
    assert [tip.text for tip in half.tips] == ["“key” was left out."] and half.score <= 0.5
    twice = assess(cut("tea", "cats", "tea", "cats"), sample_rate=16000, text="tea cats")
    assert "more than once" in twice.tips[0].text and twice.score > 0.8


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"text": "she sells 猫"}, "no pronunciation is known for: 猫"),
        ({"text": "Would you rather walk home in the morning?"}, "does not seem to be this text"),
        ({"text": "rock lock"}, "does not seem to be this text"),
        ({"text": "?!"}, "no words"),
        ({"phones": "ʃ i 猫"}, "not phones"),
        ({"text": "cats " * 800}, "limit of 3000 phones"),
        ({"text": "a", "phones": "a"}, "give one of"),
        ({}, "give one of"),
    ],
)
def test_what_cannot_be_scored_gets_a_message(options, message):
    with pytest.raises(TonguetraceError, match=message):
        assess(sample_clip(), **options)


def test_silence_noise_and_a_crowd_get_no_score(speech):
    rng = np.random.default_rng(0)
    crowd = sum(
        np.roll(signal.resample(speech, rng.integers(55000, 75000))[:55000], 9000 * n) for n in range(6)
    )
    for samples in (np.zeros(16000), rng.normal(0, 0.1, 32000), crowd):
        with pytest.raises(TonguetraceError, match=r"no speech|no score"):
            assess(samples, sample_rate=16000, text="sheep ship")


def test_a_cafe_gets_no_score_in_any_drill(data):
    cafe = read_sound(data / "noise/coffee-shop.opus", sample_rate=16000).samples
    for number, pairs in enumerate(drills().values()):
        with pytest.raises(TonguetraceError, match=r"no speech|no score"):
            assess(cafe[number * 32000 :][:48000], sample_rate=16000, text=pairs[0])


def test_real_talkers_saying_heed_for_hid_are_caught(data):
    takes = [
        read_sound(p, sample_rate=16000).samples for p in sorted(data.glob("hillenbrand/*iy.flac"))[::12]
    ]
    for take in takes:
        heed, hid = assess(np.tile(np.pad(take, 3000), 2), sample_rate=16000, text="heed, hid").words
        assert (heed[1].weak, hid[1].heard) == (False, "IY")


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("I don´t think you`re late", "i don't think you're late"),
        ("It costs $5", "it costs five dollars"),
        ("3.5 or 25", "three point five or twenty five"),
        ("Zorblax", "No dictionary has “zorblax”"),
    ],
)
def test_text_is_checked_without_a_recording(run, text, reading):
    assert reading in run("coach", "--text", text)


@pytest.mark.parametrize(
    ("text", "position", "around", "is_running", "other", "is_variant"),
    [
        ("water", 2, ("ɔ", "ɝ"), False, "ɾ", True),
        ("tea", 0, ("", "i"), False, "d", False),
        ("caught", 1, ("k", "t"), False, "ɑ", True),
        ("for", 1, ("f", "ɹ"), True, "ə", True),
        ("ship", 1, ("ʃ", "p"), True, "i", False),
        ("ten", 2, ("ɛ", "m"), True, "m", True),
        ("milk", 2, ("ɪ", "k"), True, "ʊ", True),
        ("lake", 0, ("ə", "eɪ"), True, "w", False),
        ("going", 3, ("ɪ", ""), True, "n", True),
        ("sing", 2, ("ɪ", ""), True, "n", False),
    ],
)
def test_native_variants_are_accepted_only_where_natives_use_them(
    text, position, around, is_running, other, is_variant
):
    (word,) = read_target(text).tokens[0].readings[0]
    assert (other in variants(Context(word, position, *around, is_running), "en-us").symbols) == is_variant


@pytest.mark.parametrize("seed", range(5))
def test_competing_accounts_match_a_search_of_all_edges(seed):
    rng = np.random.default_rng(seed)
    left, right, *candidates = rng.normal(size=(5, 12))
    fits = Between(left, np.transpose(candidates), right, kept=(2, 1))
    for index, candidate in enumerate(candidates):
        edges = [(a, b) for a in range(2, 12) for b in range(a + SHORTEST, 12)]
        scores = [left[:a].sum() + candidate[a:b].sum() + right[b:].sum() for a, b in edges]
        assert (fits.scores[index], fits.span(index)) == (
            pytest.approx(max(scores)),
            edges[np.argmax(scores)],
        )
    assert fits.without == pytest.approx(max(left[:a].sum() + right[a:].sum() for a in range(2, 12)))


def test_advice_follows_what_the_mistake_and_the_attempt_share():
    target, spread = np.zeros(len(POSTURE)), np.full(12, 2.0)
    low_tip, spread_lips = (-4.0 * (np.array(POSTURE) == name) for name in ("tongue_tip_z", "lower_lip_x"))
    assert advise("t", low_tip, spread, target, low_tip).words.startswith("Raise the tongue tip to the ridge")
    assert advise("t", -low_tip, spread, target, low_tip) is None
    assert advise("y", spread_lips + low_tip, spread, target, spread_lips).move == "rounding+"


def test_a_teachers_recording_needs_no_text_and_shows_no_guessed_words(tmp_path, speech):
    slower = made.wav(
        tmp_path / "a.wav", np.r_[np.zeros(8000), signal.resample(speech, int(1.1 * len(speech)))]
    )
    ours, theirs = (assess(take, teacher=sample_clip()) for take in (slower, sample_clip()))
    assert ours.score > 0.85 and {phone.word for phone in ours.phones} == {""} and not ours.tiers()["words"]
    np.testing.assert_allclose(
        [p.start for p in ours.phones], [0.5 + 1.1 * p.start for p in theirs.phones], atol=0.07
    )
    with pytest.raises(TonguetraceError, match="what the teacher says"):
        assess(made.wav(tmp_path / "b.wav", speech[::-1][:20000]), teacher=sample_clip())


def test_a_teacher_with_text_gives_words_and_the_teachers_own_variants(tmp_path, run):
    text = made.TEXT.replace("cats", "kits")
    result = assess(sample_clip(), text=text, teacher=sample_clip())
    assert result.score > 0.9 and not [phone for phone in result.words[-1] if phone.verdict == "replaced"]
    assert result.word_verdicts[-1].in_teachers_take == pytest.approx(WORDS["cats"][:2], abs=0.1)
    shutil.copy(sample_clip(), tmp_path / "teacher.flac")
    complaint = run(
        "coach", sample_clip(), "--teacher", tmp_path / "teacher.flac", "--text", "rock", fails=True
    )
    assert "teacher.flac: does not seem to be this text" in complaint


def test_a_lesson_is_a_folder_of_recordings_with_texts(tmp_path, run, caplog):
    for name in ("sample", "untitled"):
        shutil.copy(sample_clip(), tmp_path / f"{name}.flac")
    (tmp_path / "sample.txt").write_text(made.TEXT + "\n", "utf-16")
    assert [(exercise.name, exercise.text) for exercise in open_lesson(tmp_path)] == [("sample", made.TEXT)]
    assert "untitled.flac: has no text" in caplog.text
    assert "cats " in run("coach", sample_clip(), "--lesson", tmp_path)
    assert "named like one" in run("coach", tmp_path / "untitled.flac", "--lesson", tmp_path, fails=True)


def test_another_language_is_judged_and_labelled_in_ipa(cut):
    result = assess(cut("tea", "tea"), sample_rate=16000, phones="t i | t u", language="fr")
    assert [phone.phone for phone in result.phones] == ["t", "i", "t", "u"]
    assert (result.phones[1].weak, result.phones[3].heard) == (False, "i")


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_drill_is_a_minimal_pair_with_examples_and_needs_no_other_program(language, monkeypatch):
    monkeypatch.setenv("PATH", "")
    for text in itertools.chain(*drills(language).values()):
        target = read_target(text, language=language)
        assert len(target.contrasts) == 2 and all(map(example_of, target.contrasts.values())), text


def test_a_drill_keeps_every_reading_that_makes_its_contrast():
    def said(text):
        return [{"".join(way[0].phones) for way in token.readings} for token in read_target(text).tokens]

    assert said("leave, live") == [{"liv"}, {"lɪv"}]
    assert said("read, lead") == [{"ɹid", "ɹɛd"}, {"lid", "lɛd"}]


def test_the_command_prints_and_saves(tmp_path, run):
    outputs = [part for name in ("a.TextGrid", "a.json", "a.csv") for part in ("-o", tmp_path / name)]
    command = "coach", sample_clip(), "--text", made.TEXT.replace("tea", "key"), *outputs
    assert "/k/ in “key” sounded like /t/" in run(*command)
    phones = json.loads((tmp_path / "a.json").read_text("utf-8"))["phones"]
    assert [own.label for own in read_labels(tmp_path / "a.TextGrid")["phones"]] == [
        p["phone"] for p in phones
    ]
    assert len((tmp_path / "a.csv").read_text("utf-8").splitlines()) == len(phones) + 1
    (tmp_path / "a.TextGrid").write_text("corrected labels")
    assert "--force" in run(*command, fails=True)
    assert (tmp_path / "a.TextGrid").read_text() == "corrected labels"


def test_the_saved_page_holds_the_sound_and_reads_without_scripts(tmp_path, run, page, browser):
    shutil.copy(sample_clip(), source := tmp_path / "a&amp;b.flac")
    run("coach", source, "--text", made.TEXT.replace("tea", "key"), "-o", tmp_path / "a.html")
    plain = browser.new_page(java_script_enabled=False)
    plain.goto((tmp_path / "a.html").as_uri())
    text = plain.inner_text("body")
    assert all(
        part in text for part in ("a&amp;b.flac", "sounded like /t/", "/t/ as in tea", "clinical trial")
    )
    assert (
        plain.inner_text(".card mark") == "k" and plain.is_visible("audio") and plain.is_hidden(".playback")
    )
    plain.close()

    page.goto((tmp_path / "a.html").as_uri())
    page.wait_for_function("() => document.querySelector('audio').duration > 4")
    for button, canvas in (
        (".card .move", ".card canvas"),
        (".sentence button:has-text('cats')", ".playback"),
    ):
        before = page.locator(canvas).first.evaluate("canvas => canvas.toDataURL()")
        page.locator(button).first.click()
        page.wait_for_function(f"() => document.querySelector('{canvas}').toDataURL() !== '{before}'")
