"""The default model against synthetic speech whose articulation is known. It needs no outside data."""

import numpy as np
import pytest
from scipy import signal

import tonguetrace
from simulation import made
from tonguetrace.tracks import POINTS, coordinates

CHANNELS = coordinates(POINTS)
VOICES = {"man": {"pitch": 105, "tract": 1.0}, "woman": {"pitch": 205, "tract": 0.86}}


@pytest.fixture(scope="module", params=VOICES)
def said(request):
    return made.say(" ".join(made.SENTENCES[:4]), **VOICES[request.param])


@pytest.fixture(scope="module")
def estimate(said):
    return tonguetrace.invert(said.samples, sample_rate=16000).frames(slice(-1))


def test_every_point_follows_its_planted_path_and_moves_about_as_far(said, estimate):
    planted = said.motion.at(estimate.time)
    assert made.r(estimate, planted) > 0.7
    assert [name for name in CHANNELS if made.r(estimate, planted, [name]) < 0.5] == []
    ratios = estimate.array(CHANNELS).std(axis=0) / planted.array(CHANNELS).std(axis=0)
    assert ratios.min() > 0.4 and ratios.max() < 2.5


def test_the_points_lie_where_they_were_planted(said, estimate):
    offsets = estimate.array(CHANNELS).mean(axis=0) - said.motion.array(CHANNELS).mean(axis=0)
    assert np.abs(offsets).max() < 4


def test_the_estimate_keeps_time_with_the_articulation(said, estimate):
    pairs = zip(estimate.array(CHANNELS).T, said.motion.at(estimate.time).array(CHANNELS).T, strict=True)
    products = sum(signal.correlate(np.diff(ours), np.diff(planted)) for ours, planted in pairs)
    assert signal.correlation_lags(len(estimate) - 1, len(estimate) - 1)[products.argmax()] == 0


@pytest.mark.parametrize(
    ("channel", "more", "less"),
    [
        ("tongue_body_z", "IY", "AE AA"),
        ("tongue_body_x", "IY", "AA AO"),
        ("tongue_tip_z", "T D N", "P B M"),
        ("tongue_dorsum_z", "K G", "T D"),
        ("jaw_z", "S Z SH", "AE AA"),
        ("lower_lip_x", "UW W", "IY"),
        ("lip_aperture", "T D N K G", "P B M"),
    ],
)
def test_phones_differ_as_they_were_said(said, estimate, channel, more, less):
    def mean_of(phones):
        middles = [(start + end) / 2 for start, end, label in said.tiers["phones"] if label in phones.split()]
        return estimate.at(middles)[channel].mean()

    assert mean_of(more) > mean_of(less) + 1


def test_the_synthesiser_gives_its_vowels_their_textbook_formants():
    """Praat measures them. The means are those of Peterson and Barney's (1952) men."""
    parselmouth = pytest.importorskip("parselmouth")
    said = made.say("feed sad father")
    formants = parselmouth.Sound(said.samples.astype(float), 16000).to_formant_burg(maximum_formant=5000)
    middles = {label: (start + end) / 2 for start, end, label in said.tiers["phones"]}
    for vowel, textbook in {"IY": (270, 2290), "AE": (660, 1720), "AA": (730, 1090)}.items():
        found = [formants.get_value_at_time(number, middles[vowel]) for number in (1, 2)]
        assert found == pytest.approx(textbook, rel=0.2)
