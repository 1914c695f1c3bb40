import numpy as np
import pytest
from scipy import linalg, signal

from simulation import made
from tonguetrace import load_tracks, measure_acoustics
from tonguetrace.acoustics import linear_prediction
from tonguetrace.acoustics.log_mel import log_mel

VOWELS = {"i": (300, 2250, 2950), "a": (740, 1200, 2500), "u": (350, 900, 2300), "e": (550, 1800, 2500)}


@pytest.mark.parametrize("analysis", ["default", "goecke"])
@pytest.mark.parametrize(("f0", "scale"), [(95, 1.0), (190, 1.17), (235, 1.33)])
@pytest.mark.parametrize("vowel", VOWELS)
def test_planted_pitch_and_formants_of_men_women_and_children(vowel, f0, scale, analysis):
    formants = scale * np.array([*VOWELS[vowel], 3500, 4500, 5500])
    tracks = measure_acoustics(made.vowel(f0, formants), sample_rate=16000, analysis=analysis).at([0.2])
    assert tracks["f0"] == pytest.approx(f0, rel=0.01)
    assert tracks["f1"] == pytest.approx(formants[0], abs=max(0.1 * formants[0], 0.3 * f0))
    assert tracks.array(["f2", "f3"])[0] == pytest.approx(formants[1:3], rel=0.07)


def test_energy_silence_and_the_table(tmp_path, run):
    tone = 0.5 * np.sin(2 * np.pi * 220 * np.arange(8000) / 16000)
    hiss = np.random.default_rng(0).normal(0, 0.1, 8000)
    run("acoustics", made.wav(tmp_path / "a.wav", np.r_[tone, 0 * tone, hiss]), "-o", tmp_path / "a.csv")
    lines = (tmp_path / "a.csv").read_text().splitlines()
    assert (lines[0], len(lines), lines[76]) == ("time,f0,f1,f2,f3,rms", 151, "0.750000,,,,,0")
    tracks = load_tracks(tmp_path / "a.csv")
    assert tracks["rms"][25] == pytest.approx(0.5 / np.sqrt(2), rel=0.01)
    assert np.isnan(tracks["f0"][105:]).all()


def test_a_long_file_is_measured_as_its_parts_are(speech):
    period = len(speech) // 800 * 5
    tracks = measure_acoustics(np.tile(speech[: period * 160], 12), sample_rate=16000)
    repeats = tracks.array().reshape(12, period, -1)[1:-1]
    assert np.isclose(repeats, repeats[0], rtol=1e-3, equal_nan=True).mean() > 0.999


@pytest.mark.parametrize("seed", range(5))
def test_linear_prediction_against_scipy_and_numpy(seed):
    rng = np.random.default_rng(seed)
    frame = signal.lfilter([1], [1, -1.2, 0.8], rng.normal(size=384))
    correlation = np.correlate(frame, frame, "full")[383:400]
    (polynomial,) = linear_prediction.levinson(correlation[None])
    np.testing.assert_allclose(
        -polynomial[1:], linalg.solve_toeplitz(correlation[:-1], correlation[1:]), atol=1e-5
    )
    past = linalg.toeplitz(frame[15:-1], frame[15::-1])
    np.testing.assert_allclose(
        -linear_prediction.covariance_method(frame[None], 16)[0, 1:],
        np.linalg.lstsq(past, frame[16:])[0],
        atol=1e-6,
    )
    padded = np.r_[polynomial, 0]
    angles = np.angle(np.r_[np.roots(padded + padded[::-1]), np.roots(padded - padded[::-1])])
    expected = np.sort(angles[(angles > 1e-6) & (angles < np.pi - 1e-6)])
    np.testing.assert_allclose(
        linear_prediction.line_spectrum_pairs(polynomial[None])[0], expected, atol=1e-7
    )


def test_log_mel_puts_a_tone_in_its_band():
    # On Slaney's scale 1 kHz is mel 15, and 80 bands share the 45.25 mels up to 8 kHz.
    spectrum = log_mel(np.sin(2 * np.pi * 1000 * np.arange(3200) / 16000).astype(np.float32))
    assert spectrum.shape == (20, 80) and spectrum[10].argmax() == round(15 / 45.25 * 81) - 1


def through_formants(source, formants=(600, 1100, 2500, 3500)):
    for frequency in formants:
        pole = np.exp((-np.pi * 90 + 2j * np.pi * frequency) / 16000)
        source = signal.lfilter([1], np.poly([pole, pole.conjugate()]).real, source)
    return 0.05 * source / source.std()


def test_formants_are_empty_in_pauses_and_voiceless_sounds():
    rng, time = np.random.default_rng(0), np.arange(4 * 16000) / 16000
    vowel = made.vowel(120, [600, 1100, 2500, 3500])
    fricative = 0.1 * signal.sosfilt(
        signal.butter(4, 3000, "high", fs=16000, output="sos"), rng.normal(size=6400)
    )
    hum = 0.002 * signal.sawtooth(2 * np.pi * 100 * time) + rng.normal(0, 3e-4, len(time))
    tracks = measure_acoustics(np.r_[vowel, fricative, hum], sample_rate=16000)
    assert (
        np.isfinite(tracks["f1"][5:35]).all() and np.isnan(tracks.array(["f0", "f1", "f2", "f3"])[45:]).all()
    )


@pytest.mark.parametrize("periods", [(0.01, 0.025), (0.02, 0.045)])
def test_creak_has_formants_though_it_has_no_pitch(periods):
    rng, pulses = np.random.default_rng(0), np.zeros(16000)
    times = np.cumsum(rng.uniform(*periods, 100))
    pulses[(16000 * times[times < 1]).astype(int)] = 1
    creak = through_formants(signal.lfilter([1], [1, -0.9], pulses)) + rng.normal(0, 3e-4, 16000)
    tracks = measure_acoustics(creak, sample_rate=16000).frames(slice(10, 90))
    assert np.isnan(tracks["f0"]).mean() > 0.7 and np.isfinite(tracks["f1"]).mean() > 0.95
    assert np.nanmedian(tracks.array(["f1", "f2"]), axis=0) == pytest.approx([600, 1100], rel=0.08)
