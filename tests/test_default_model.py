"""What the default model must show of ordinary and of hard recordings."""

import numpy as np
import pytest
from scipy import signal

from simulation import made
from simulation.whisper import whispered
from tonguetrace import invert, read_labels, sample_clip
from tonguetrace.acoustics.level import local_peak
from tonguetrace.io.sound import read_sound

GAPS = ["lip_aperture", "tip_constriction_degree", "body_constriction_degree"]


def within(tracks, word, phone):
    tiers = read_labels(sample_clip().with_suffix(".TextGrid"))
    start, end, _ = next(interval for interval in tiers["words"] if interval.label == word)
    start, end, _ = next(i for i in tiers["phones"] if start <= i.start < end and i.label == phone)
    return tracks.frames((tracks.time >= start) & (tracks.time < end))


def test_stops_close_and_vowels_do_not(clean):
    assert within(clean, "cool", "K")["body_constriction_degree"].min() < 0.2
    assert within(clean, "tea", "T")["tip_constriction_degree"].min() < 0.2
    assert within(clean, "pot", "P")["lip_aperture"].min() < 0.2
    assert within(clean, "tea", "IY").frames(slice(1, -1)).array(GAPS).min() > 0.5


def test_the_level_keeps_a_step_between_turns_and_fills_a_consonants_dip():
    level = np.r_[np.zeros(200), np.full(200, -2.5)]
    level[100:110] = -4
    peak = local_peak(np.tile(level[:, None], 80))[:, 0]
    assert peak[105] == pytest.approx(peak[50]) and peak[50] - peak[230] == pytest.approx(2.5)


@pytest.mark.parametrize(("around", "decibels"), [("speech", 25), ("beep", 35)])
def test_a_quiet_turn_is_heard_as_it_is_alone(speech, clean, around, decibels):
    beep = np.sqrt(2) * speech.std() * np.sin(2 * np.pi * 1000 * np.arange(32000) / 16000)
    loud = speech[8000:40000] if around == "speech" else beep
    among = invert(np.r_[loud, speech * 10 ** (-decibels / 20), loud], sample_rate=16000)
    turn = among.shifted(-2).at(clean.time).frames(clean["speech"] > 0.9)
    assert turn["speech"].mean() > 0.9
    assert made.distance(turn, clean.frames(clean["speech"] > 0.9)) < 1


def test_a_whisper_is_speech_without_voicing(speech, clean):
    whisper = invert(whispered(speech, np.random.default_rng(0)), sample_rate=16000).frames(
        clean["voicing"] > 0.8
    )
    assert whisper["voicing"].mean() < 0.15 and whisper["speech"].mean() > 0.8


def test_height_follows_the_first_formant_and_frontness_the_second():
    def body(f1, f2):
        vowel = made.vowel(120, [f1, f2, 2500, 3500]) * signal.windows.tukey(6400, 0.2)
        tracks = invert(np.pad(vowel, 3200), sample_rate=16000)
        return tracks.at([0.4]).array(["tongue_body_x", "tongue_body_z"])[0]

    assert body(380, 1900)[1] > body(450, 1900)[1] > body(520, 1900)[1]
    assert body(350, 1400)[0] > body(350, 1150)[0] > body(350, 900)[0]


def test_a_crowd_gets_a_wider_band_than_speech(data, clean):
    crowd = invert(
        read_sound(data / "noise/coffee-shop.opus", sample_rate=16000).samples[:160_000], sample_rate=16000
    )
    assert crowd["tongue_body_z_sd"].mean() > 1.1 * clean["tongue_body_z_sd"][clean["speech"] > 0.9].mean()
