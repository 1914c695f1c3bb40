"""Every kind of sound file that users bring."""

import math
import struct

import numpy as np
import pytest
from scipy import signal
from scipy.io import wavfile

import tonguetrace
from simulation import made
from tonguetrace import TonguetraceError, invert
from tonguetrace.motion.sync import best_lag, lagged_correlation

ROUNDING = 0.06  # mm by which the 8-bit products move an estimate


@pytest.mark.parametrize(
    ("name", "codec", "rate", "within"),
    [
        ("u8.wav", "pcm_u8", 16000, 0.8),
        ("s16.WAV", "pcm_s16le", 44100, 0.1),
        ("s24.wav", "pcm_s24le", 96000, 0.1),
        ("s32.wav", "pcm_s32le", 192000, 0.1),
        ("float.wav", "pcm_f32le", 48000, 0.1),
        ("phone.wav", "pcm_s16le", 8000, 1.1),
        ("a.flac", "flac", 22050, 0.1),
        ("a.mp3", "libmp3lame", 44100, 0.3),
        ("a.m4a", "aac", 48000, 0.3),
        ("a.opus", "libopus", 48000, 0.4),
        ("a.webm", "libopus", 48000, 0.4),
    ],
)
def test_every_codec_gives_the_same_tracks_on_the_same_clock(
    tmp_path, speech, clean, name, codec, rate, within
):
    tracks = invert(made.encoded(tmp_path / name, speech, codec, rate))
    assert abs(len(tracks) - len(clean)) <= 1
    assert made.distance(tracks, clean) < within
    pair = tuple(t.array(made.TONGUE_XZ)[: len(clean) - 1] for t in (clean, tracks))
    assert abs(best_lag(*lagged_correlation([pair], 50, 0.2))[0]) < 0.003


def test_sphere_named_wav(tmp_path, speech, clean):
    header = (
        f"NIST_1A\n   1024\nchannel_count -i 1\nsample_count -i {len(speech)}\nsample_rate -i 16000\n"
        "sample_n_bytes -i 2\nsample_byte_format -s2 01\nsample_sig_bits -i 16\nend_head\n"
    )
    (tmp_path / "SA1.WAV").write_bytes(header.encode().ljust(1024) + (speech * 32767).astype("<i2").tobytes())
    assert made.distance(invert(tmp_path / "SA1.WAV"), clean) < ROUNDING


def test_a_title_in_an_old_encoding_does_not_matter(tmp_path, speech, clean):
    whole = made.wav(tmp_path / "a.wav", speech).read_bytes()
    title = (
        b"LIST" + struct.pack("<I", 18) + b"INFOINAM" + struct.pack("<I", 6) + "caf\xe9s\0".encode("latin-1")
    )
    (tmp_path / "a.wav").write_bytes(
        b"RIFF" + struct.pack("<I", len(whole) - 8 + len(title)) + whole[8:] + title
    )
    assert made.distance(invert(tmp_path / "a.wav"), clean) < ROUNDING


def other_channel(kind, speech):
    time, rng = np.arange(len(speech)) / 16000, np.random.default_rng(0)
    if kind == "laryngograph":
        f0 = tonguetrace.measure_acoustics(speech, sample_rate=16000).at(time)["f0"]
        return 0.9 * signal.sawtooth(2 * np.pi * np.nan_to_num(f0).cumsum() / 16000) * np.isfinite(f0)
    return {
        "silence": 0 * time,
        "hiss": rng.normal(0, 0.2, len(time)),
        "pulse": 0.9 * (time % 1 < 0.05),
        "tone bursts": 0.9 * np.sin(2 * np.pi * 1000 * time) * (time % 1 < 0.2),
        "low-passed voice": 3 * signal.sosfilt(signal.butter(4, 300, fs=16000, output="sos"), speech),
        "crosstalk": 0.003 * speech + rng.normal(0, 1e-5, len(time)),
    }[kind]


@pytest.mark.parametrize(
    "kind", ["silence", "hiss", "pulse", "tone bursts", "laryngograph", "low-passed voice", "crosstalk"]
)
@pytest.mark.parametrize("channel", [1, 2])
def test_the_speech_channel_is_found_and_named(tmp_path, speech, kind, channel):
    both = np.column_stack([0.1 * speech, other_channel(kind, speech)])[:, :: 1 if channel == 1 else -1]
    path = made.wav(tmp_path / "two.wav", both)
    tracks = invert(path)
    assert tracks.provenance["channel"] == channel
    assert made.distance(tracks, invert(0.1 * speech, sample_rate=16000)) < 0.01
    assert invert(path, channel=3 - channel).provenance["channel"] == 3 - channel


def test_speech_that_starts_late_still_picks_its_channel(speech):
    late = np.r_[np.zeros(25 * 16000), speech]
    both = np.column_stack([other_channel("pulse", late), late])
    assert invert(both, sample_rate=16000).provenance["channel"] == 2


def test_level_does_not_change_the_tracks(speech, clean):
    for samples in (speech * 1e-4, speech * 3e4, speech * 0.1 + 0.5):
        assert made.distance(invert(samples, sample_rate=16000), clean) < ROUNDING
    assert made.distance(invert((speech * 300).astype(np.int16), sample_rate=16000), clean) < 0.7
    assert made.distance(invert((speech * 8).clip(-1, 1), sample_rate=16000), clean) < 1


@pytest.mark.parametrize("count", [1, 319, 320, 321, 1599, 1600, 1601, 144_000, 144_001, 184_321])
def test_the_frame_count_is_the_documented_one(speech, count):
    tracks = invert(np.resize(speech[8000:], count), sample_rate=16000)
    np.testing.assert_allclose(tracks.time, 0.02 * np.arange(math.ceil(count / 320)))
    assert np.isfinite(tracks.array()).all()


def test_silence_is_not_speech_and_has_a_wide_spread(speech, clean):
    speaking = np.median(clean["tongue_tip_z_sd"][clean["speech"] > 0.9])
    hiss = np.random.default_rng(0).normal(0, 1e-4, 20 * 16000)
    for pause in (0 * hiss, hiss):
        tracks = invert(np.r_[speech, pause, speech], sample_rate=16000)
        inside = tracks.frames((tracks.time > 5) & (tracks.time < 22))
        assert inside["speech"].max() < 0.1
        assert inside["tongue_tip_z_sd"].min() > 1.2 * speaking
    assert invert(0 * hiss, sample_rate=16000)["speech"].max() < 0.05


def test_noise_widens_the_spread(speech, clean):
    spreads = [
        invert(made.noisy(speech, snr), sample_rate=16000)["tongue_body_z_sd"].mean() for snr in (40, 0, -10)
    ]
    assert spreads == sorted(spreads)
    assert spreads[-1] > 1.1 * clean["tongue_body_z_sd"].mean()


def test_a_long_file_has_no_seams(speech):
    period = len(speech) // 320
    tracks = invert(np.tile(speech[: period * 320], 14), sample_rate=16000)
    repeats = tracks.array(made.TONGUE_XZ).reshape(14, period, -1)[1:-1, 15:-15]
    departure = repeats - np.median(repeats, axis=0)
    # Each repeat has other neighbours in its window, which moves it a little, but never by a step.
    assert departure.std() < 0.3
    assert np.abs(np.diff(departure, axis=1)).max() < 0.8


def test_memory_does_not_grow_with_length(tmp_path, speech, monkeypatch):
    import tracemalloc

    from tonguetrace.inversion.invert import invert_in_pieces
    from tonguetrace.io.saving import save_tracks

    # With more threads, the peak depends on whether their windows happen to coincide.
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    peaks = []
    for repeats in (25, 100):
        path = made.wav(tmp_path / "long.wav", np.tile(speech, repeats))
        tracemalloc.start()
        save_tracks(invert_in_pieces(path), tmp_path / "long.csv")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.3 * peaks[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"Notes on this take.\n" * 20, "not sound"),
        (b"RIFF" + struct.pack("<I", 36) + b"WAVE", "not sound"),
    ],
)
def test_a_bad_file_gets_one_line_and_no_output(tmp_path, run, content, cause):
    (tmp_path / "bad.wav").write_bytes(content)
    line = run("invert", tmp_path / "bad.wav", "-o", tmp_path / "out.csv", fails=True)
    assert "bad.wav" in line and cause in line
    assert [path.name for path in tmp_path.iterdir()] == ["bad.wav"]


@pytest.mark.parametrize(
    ("name", "codec"), [("a.wav", "pcm_s16le"), ("a.flac", "flac"), ("a.mp3", "libmp3lame")]
)
def test_a_cut_off_file_is_used_and_said_to_be_so(tmp_path, speech, caplog, name, codec):
    path = made.encoded(tmp_path / name, speech, codec, 16000)
    assert "damage" not in invert(path).provenance
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 4 * 2])
    tracks = invert(path)
    assert 1 < tracks.time[-1] < 2.5
    assert "cut off" in tracks.provenance["damage"] and "cut off" in caplog.text


def test_arrays_of_any_type_and_shape(tmp_path, speech, clean):
    pcm = (speech * 32767).astype(np.int16)
    for samples in (pcm, speech.astype(float), speech.tolist(), speech[None], np.stack([speech, speech])):
        assert made.distance(invert(samples, sample_rate=16000), clean) < ROUNDING
    wavfile.write(tmp_path / "many.wav", 16000, np.column_stack([0 * pcm] * 9 + [pcm, 0 * pcm]))
    assert invert(tmp_path / "many.wav").provenance["channel"] == 10


@pytest.mark.parametrize(
    ("samples", "options", "message"),
    [
        (np.zeros(100), {}, "sample_rate"),
        (np.zeros(0), {"sample_rate": 16000}, "need numbers"),
        (np.full(999, np.nan), {"sample_rate": 16000}, "NaN"),
        (np.zeros(100), {"sample_rate": 16}, "sample rate"),
        (np.zeros(100), {"sample_rate": 16000, "channel": 2}, "no channel 2"),
        (np.zeros(100), {"sample_rate": 16000, "use": "face"}, "no picture"),
    ],
)
def test_bad_arrays_are_refused(samples, options, message):
    with pytest.raises(TonguetraceError, match=message):
        invert(samples, **options)
