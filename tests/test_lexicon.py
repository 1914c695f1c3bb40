"""Text as people write it, and where its pronunciations come from."""

import random
import shutil

import pytest

from tonguetrace import TonguetraceError
from tonguetrace.phonetics.letters import letters_of_phones
from tonguetrace.phonetics.lexicon import Dictionary, Lexicon, tokens_of_phones
from tonguetrace.phonetics.numerals import cardinal

needs_espeak = pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng on the PATH")


def can_be_read_as(text, words):
    remaining = {words + " "}
    for token in Lexicon().tokens(text):
        readings = ["".join(f"{word.spelling} " for word in reading) for reading in token.readings]
        readings += [""] * token.is_optional
        remaining = {rest.removeprefix(own) for rest in remaining for own in readings if rest.startswith(own)}
    return "" in remaining


def labels(text, **options):
    return [" ".join(word.labels) for token in Lexicon(**options).tokens(text) for word in token.readings[0]]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        *((f"I don{mark}t, ‘Sue’", "i don't sue") for mark in "'’‘´`ʼ"),
        ("It costs $5 today", "it costs five dollars today"),
        ("£1.50, or 3 €", "one pound fifty or three euros"),
        ("$2.5m and $0.01", "two point five million dollars and one cent"),
        ("3.5, 25 and .05", "three point five twenty five and point oh five"),
        ("1,204,000", "one million two hundred four thousand"),
        ("105 in 1984", "a hundred and five in nineteen eighty four"),
        ("the 21st, in the 1960s", "the twenty first in the nineteen sixties"),
        ("Jan. 3 or 12 May", "january third or the twelfth of may"),
        ("2021-03-04", "march fourth twenty twenty one"),
        ("25/12/1999", "the twenty fifth of december nineteen ninety nine"),
        ("at 9:05 p.m.", "at nine oh five p m"),
        ("2½ or 3/4", "two and a half or three quarters"),
        ("10-20% at -4°C", "ten to twenty percent at minus four degrees celsius"),
        ("Dr. Li & Mrs Day, e.g.", "doctor li and missus day for example"),
        ("No. 5, no.", "number five no"),
        ("5 km with Henry VIII", "five kilometers with henry the eighth"),
        ("ANNA: so [laughs] (sighs) {cough} <i>yes</i> 00:01:02", "so yes"),
        ("so (I think) yes", "so i think yes"),
        ("a tea-shop—naïve 👩\u200d💻 № 1", "a tea shop naïve number one"),
    ],
)
def test_text_is_read_as_people_say_it(text, words):
    assert can_be_read_as(text, words)
    assert not can_be_read_as(text, f"{words} more")


def test_spelled_numbers_add_up_to_themselves():
    small = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    values = {word: n for n, word in enumerate(f"{small} sixteen seventeen eighteen nineteen".split())}
    values |= {
        word: 20 + 10 * n
        for n, word in enumerate("twenty thirty forty fifty sixty seventy eighty ninety".split())
    }
    rng = random.Random(0)
    for number in (rng.randrange(10 ** rng.randint(1, 12)) for _ in range(300)):
        total = group = 0
        for word in cardinal(number).split():
            if power := {"thousand": 3, "million": 6, "billion": 9}.get(word):
                total, group = total + group * 10**power, 0
            else:
                group = group * 100 if word == "hundred" else group + values[word]
        assert total + group == number


def test_any_text_gives_tokens_with_phones_and_true_spans():
    rng = random.Random(1)
    pieces = [
        *"0159$€.,:/-'%()[]°½²٣ \n",
        "st",
        "May",
        "s",
        "é",
        "e\u0301",
        "İ",
        "ſ",
        "中",
        "9" * 30,
        "ii",
        "\xad",
    ]
    for text in ("a " + "".join(rng.choices(pieces, k=12)) for _ in range(500)):
        for token in Lexicon().tokens(text):
            assert text[slice(*token.span)] == token.text
            assert token.readings and all(
                reading and all(w.phones for w in reading) for reading in token.readings
            )


def test_english_keeps_its_stress():
    assert labels("above") == ["AH0 B AH1 V"]
    assert labels("above", notation="ipa") == ["ə b ˈʌ v"]


def test_an_unknown_word_is_guessed_and_marked():
    assert labels("blorping Zelig's NHS") == ["B L AO1 R P IH0 NG", "Z EH1 L IH0 G Z", "EH1 N EY1 CH EH1 S"]
    assert [token.readings[0][0].is_guessed for token in Lexicon().tokens("a blorp")] == [False, True]
    assert labels("say 中文") == ["S EY1", "spn"]
    with pytest.raises(TonguetraceError, match="give its language or a dictionary"):
        labels("привет мир")


def test_each_phone_has_its_letters():
    spans = letters_of_phones("Thought", ["TH", "AO1", "T"])
    assert ["Thought"[start:end] for start, end in spans] == ["Th", "ough", "t"]
    assert letters_of_phones("box", ["B", "AA1", "K", "S"])[2:] == [(2, 3), (2, 3)]


def test_a_dictionary_comes_first_and_cmudict_fills_in():
    dictionary = Dictionary.parse("TOMATO\tT AH0 M AA1 T OW2\n<unk>\tspn\n", "own.dict")
    assert labels("a tomato", dictionary=dictionary) == ["AH0", "T AH0 M AA1 T OW2"]


def test_a_dictionary_with_probabilities_serves_any_language():
    lines = "perro\t0.99\t0.1\t1.0\t1.0\tp e r o\nniño\t1\tn i ɲ o\nniño(2) n i ɲ u\nहिंदी\tɦ ɪ n̪ d̪ iː\n"
    tokens = Lexicon(dictionary=Dictionary.parse(lines, "own.dict")).tokens(
        "¿Perro, NIN\u0303O हिंदी ladrando?"
    )
    assert [[" ".join(r[0].labels) for r in token.readings] for token in tokens] == [
        ["p e r o"],
        ["n i ɲ o", "n i ɲ u"],
        ["ɦ ɪ n̪ d̪ iː"],
        ["spn"],
    ]


@pytest.mark.parametrize(
    ("lines", "cause"), [("a AH0\nword\n", "line 2"), ("", "no words"), ("a [x] $$", "IPA")]
)
def test_a_bad_dictionary_is_refused(lines, cause):
    with pytest.raises(TonguetraceError, match=f"own.dict: .*{cause}"):
        Dictionary.parse(lines, "own.dict")


def test_typed_phones_keep_their_labels():
    (first,), (second,) = (token.readings[0] for token in tokens_of_phones("ˈt͡ʃ aː | kʷ õ"))
    assert (first.labels, first.phones, second.phones) == (("ˈt͡ʃ", "aː"), ("t͡ʃ", "aː"), ("kʷ", "õ"))
    with pytest.raises(TonguetraceError, match=r"not phones.*: \$"):
        tokens_of_phones("ʃ i $")


@needs_espeak
def test_other_languages_come_from_espeak():
    assert labels("Jota 2", language="es") == ["x o t a", "d o s"]
    assert labels("car pot", language="en_GB") == ["k ˈɑː", "p ˈɒ t"]
