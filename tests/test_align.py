"""`align`, as a function and a command. Synthesised sentences have true edges."""

import csv
import shutil
from itertools import pairwise

import numpy as np
import pytest

import tonguetrace
from simulation import made
from tonguetrace import TonguetraceError, read_labels
from tonguetrace.io.labels import Interval, write_textgrid

RATE = 16000
TEXT = "She sells a cool pot of tea to three red cats"
WORDS = TEXT.lower().split()
OTHER = made.SENTENCES[1]


def align(samples, **said):
    return tonguetrace.align(samples, sample_rate=RATE, **said)


def labels(tier):
    return [interval.label for interval in tier]


def starts(tier):
    return np.array([interval.start for interval in tier])


def rows_of(path):
    with open(path, encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def words(speech):
    return align(speech, text=TEXT)["words"]


@pytest.fixture(scope="module")
def other(speech):
    """Another voice, at the same level."""
    samples = made.say(OTHER).samples
    return (samples * speech.std() / samples.std()).astype(np.float32)


def test_edges_lie_where_the_synthesiser_put_them():
    said = made.say(made.SENTENCES[2])
    tiers = align(said.samples, text=made.SENTENCES[2])
    assert list(tiers) == ["words", "phones"] and labels(tiers["words"]) == made.SENTENCES[2].lower().split()
    assert np.abs(starts(tiers["words"]) - starts(said.tiers["words"])).mean() < 0.03
    assert all(a.start < a.end <= b.start for a, b in pairwise(tiers["phones"]))
    assert {word.end for word in tiers["words"]} <= {phone.end for phone in tiers["phones"]}


def test_the_sound_chooses_among_readings(speech):
    assert labels(align(speech, text="She [coughs] sells (sic) a cool pot of tea 2-3 red cats.")["words"])[
        6:
    ] in (["tea", "two", "three", "red", "cats"], ["tea", "two", "to", "three", "red", "cats"])


def test_each_phone_given_gets_an_interval(speech, words):
    phones = "ɕ iː | s ɛ̃ ɫ z | ɐ | qʷ uː l | ɓ ɒ ʈ | ə β | t͡s i | t ɯ | θ r i | ʁ e d | kʼ æ t sː"
    tiers = align(speech, phones=phones)
    assert labels(tiers["phones"]) == phones.replace("|", "").split()
    assert np.abs(starts(tiers["words"]) - starts(words)).mean() < 0.03
    with pytest.raises(TonguetraceError, match="too short"):
        align(speech[:1600], phones=phones)


def test_other_speech_and_noise_get_no_words(speech, other, words):
    noise = np.random.default_rng(0).normal(0, 10 * speech.std(), RATE).astype(np.float32)
    found = align(np.concatenate([other, noise, speech, noise, other]), text=TEXT)["words"]
    assert np.array(found)[:, :2].astype(float) - len(other) / RATE - 1 == pytest.approx(
        np.array(words)[:, :2].astype(float), abs=0.1
    )


def test_words_under_a_burst_of_noise_are_placed_without_confidence(speech, words):
    hidden = slice(round(words[3].start * RATE), round(words[6].end * RATE))
    damaged = speech.copy()
    damaged[hidden] = np.random.default_rng(0).normal(0, 10 * speech.std(), hidden.stop - hidden.start)
    found = tonguetrace.align_in_detail(damaged, sample_rate=RATE, text=TEXT)[""].words
    assert [word.start for word in found] == pytest.approx(starts(words), abs=0.15)
    assert found[4].confidence == 0 and found[0].confidence > 0.5


def test_words_that_were_not_said_are_reported(speech, caplog):
    tiers = align(speech, text=TEXT.replace("red", "enormous red") + " every morning")
    assert (
        labels(tiers["words"]) == WORDS and "not said, so left out: enormous, every, morning" in caplog.text
    )
    assert align(np.zeros(RATE), text=TEXT) == {"words": [], "phones": []}


def test_a_folder_in_the_forced_aligners_layout(tmp_path, speech, run, caplog):
    texts = {
        "anna/1.lab": TEXT,
        "anna/2.txt": TEXT.replace("cats", "katz's"),
        "ben/1.TXT": TEXT + " at midnight",
    }
    for name, text in texts.items():
        made.wav((tmp_path / "in" / name).with_suffix(".wav"), speech)
        (tmp_path / "in" / name).write_text(text.replace("katz's", "kattz"), "utf-16")
    out = tmp_path / "out"
    assert "3 written" in run("align", tmp_path / "in", "-o", out)
    assert labels(read_labels(out / "anna/1.TextGrid")["phones"])[:2] == ["SH", "IY1"]
    assert "look at the alignment of ben/1.TextGrid;" in caplog.text
    first, *others = rows_of(out / "alignment-summary.csv")
    assert first["look_at"] == "not said: at, midnight" and not any(row["look_at"] for row in others)
    said = rows_of(out / "ben/1.words.csv")
    assert [row["status"] for row in said] == ["said"] * 11 + ["not said"] * 2
    assert np.mean([float(row["confidence"]) for row in said[:11]]) > 0.6

    guesses = out / "guessed-words.dict"
    assert guesses.read_text().startswith("kattz\tK AE1 T")
    assert "3 already current" in run("align", tmp_path / "in", "-o", out)
    guesses.write_text("kattz\tK EH1 T S\n")
    run("align", tmp_path / "in", "-o", out, "--dictionary", guesses)
    assert labels(read_labels(out / "anna/2.TextGrid")["phones"])[-3] == "EH1"
    assert guesses.read_text() == "kattz\tK EH1 T S\n"


def test_a_tier_for_each_speaker_on_their_own_channel(tmp_path, speech, other, words, run):
    start, length = 2 * RATE, 2 * RATE + len(other)  # the second speaks over the first's last words
    channels = np.zeros((length + len(speech), 2), np.float32)
    channels[: len(speech), 1] = channels[length:, 1] = speech
    channels[start:length, 0] = other
    made.wav(tmp_path / "talk.wav", channels)
    seconds = len(speech) / RATE
    anna = [Interval(0, seconds, TEXT), Interval(length / RATE, length / RATE + seconds, TEXT)]
    tiers = {
        "Anna": anna,
        "Ben": [Interval(2, length / RATE, OTHER)],
        "notes": [Interval(0, 1, "door shuts")],
    }
    write_textgrid(tmp_path / "talk.TextGrid", tiers, len(channels) / RATE)
    run("align", tmp_path / "talk.wav", "-o", tmp_path / "out")
    found = read_labels(tmp_path / "out/talk.TextGrid")
    assert list(found) == ["Anna - words", "Anna - phones", "Ben - words", "Ben - phones"]
    assert starts(found["Anna - words"]) == pytest.approx(
        np.r_[starts(words), starts(words) + length / RATE], abs=0.05
    )
    assert labels(found["Ben - words"]) == OTHER.lower().split()

    table = tonguetrace.measure(tmp_path / "talk.wav")
    pitch = {name: np.nanmedian(table["f0_50"][table["speaker"] == name]) for name in ("Anna", "Ben")}
    alone = [
        np.nanmedian(tonguetrace.measure_acoustics(own, sample_rate=RATE)["f0"]) for own in (speech, other)
    ]
    assert list(pitch.values()) == pytest.approx(alone, rel=0.1)


ELAN = """<ANNOTATION_DOCUMENT><HEADER TIME_UNITS="milliseconds"/><TIME_ORDER>
<TIME_SLOT TIME_SLOT_ID="a" TIME_VALUE="3000"/><TIME_SLOT TIME_SLOT_ID="b" TIME_VALUE="7000"/></TIME_ORDER>
<TIER TIER_ID="tx" PARTICIPANT="Anna"><ANNOTATION>
<ALIGNABLE_ANNOTATION ANNOTATION_ID="1" TIME_SLOT_REF1="a" TIME_SLOT_REF2="b">
<ANNOTATION_VALUE>She sells a cool pot of tea to 3 red cats</ANNOTATION_VALUE>
</ALIGNABLE_ANNOTATION></ANNOTATION></TIER></ANNOTATION_DOCUMENT>"""
TIMED = {
    ".srt": "1\r\n00:00:03,500 --> 00:00:04,400\r\n<i>She sells a cool</i>\r\n\r\n"
    "2\r\n00:00:04,400 --> 00:00:06,000\r\npot of tea\r\nto 3 red cats.\r\n",
    ".vtt": "WEBVTT\n\nNOTE by hand\n\n00:03.500 --> 00:06.000 align:start\n"
    "<v Anna>She sells a cool pot of tea\nto 3 red&nbsp;cats\n",
    ".eaf": ELAN,
}


@pytest.mark.parametrize("suffix", TIMED)
def test_timed_transcripts(tmp_path, speech, words, suffix):
    made.wav(
        tmp_path / "a.wav",
        np.r_[np.zeros(3 * RATE, np.float32), speech, np.zeros(2 * RATE, np.float32), speech],
    )
    (tmp_path / f"a{suffix}").write_bytes(TIMED[suffix].encode())
    found = tonguetrace.align(tmp_path / "a.wav")["words"]
    assert labels(found) == WORDS and starts(found) == pytest.approx(starts(words) + 3, abs=0.05)


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng on the PATH")
def test_british_english(speech, words):
    tiers = align(speech, text=TEXT, language="en-gb")
    assert "ˈɒ" in labels(tiers["phones"]) and np.abs(starts(tiers["words"]) - starts(words)).mean() < 0.03


def test_bad_input_gets_one_line(tmp_path, speech, run):
    made.wav(sound := tmp_path / "a.wav", speech)
    out = ("-o", tmp_path / "a.TextGrid")
    assert "has no transcript" in run("align", sound, *out, fails=True)
    assert "has no words" in run("align", sound, *out, "--text", "[noise] …", fails=True)
    assert "not phones" in run("align", sound, *out, "--phones", "ʃ $", fails=True)
    assert "none.dict" in run("align", sound, *out, "--text", TEXT, "--dictionary", "none.dict", fails=True)
    write_textgrid(tmp_path / "a.TextGrid", {"utterance": [Interval(0, 3, TEXT)]}, 3)
    assert "is an input" in run("align", sound, *out, "--force", fails=True)


def test_timit_words_are_near_the_checked_edges(data):
    errors = []
    for path in sorted(data.glob("timit/dr1-mcpm0/s[ai]*.flac")):
        true = read_labels(path.with_suffix(".wrd"))["words"]
        found = tonguetrace.align(path, text=" ".join(labels(true)))["words"]
        errors += list(np.abs(starts(found) - starts(true)))
    assert np.median(errors) < 0.02
