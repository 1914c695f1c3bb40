import tracemalloc

import numpy as np
import pytest
from scipy import signal

from simulation import made
from tonguetrace import Stream, TonguetraceError, Tracks


def streamed(samples, cuts=(), rate=16000, face=None):
    stream = Stream(sample_rate=rate)
    pieces = [
        stream.push(piece, None if index else face) for index, piece in enumerate(np.split(samples, cuts))
    ]
    return Tracks.concatenate([*pieces, stream.finish()])


def test_it_follows_the_file_model_with_the_same_channels_and_frames(speech, clean):
    tracks = streamed(speech)
    assert list(tracks) == list(clean) and np.allclose(tracks.time, clean.time)
    assert made.r(tracks, clean) > 0.88


@pytest.mark.parametrize("rate", [16000, 44100])
@pytest.mark.parametrize("seed", range(3))
def test_the_result_does_not_depend_on_the_cuts(speech, clean, rate, seed):
    samples, rng = signal.resample(speech, len(speech) * rate // 16000), np.random.default_rng(seed)
    cuts = np.sort(np.r_[0, 1, 2, 2, rng.integers(len(samples), size=10 ** (seed + 1))])
    face = Tracks(clean.time, {"mouth_height": clean["lip_aperture"]}) if seed else None
    whole, cut = (streamed(samples, c, rate, face) for c in ((), cuts))
    names = [name for name in whole if "constriction_place" not in name]
    np.testing.assert_allclose(cut.array(names), whole.array(names), atol=2e-3)


@pytest.mark.parametrize("rate", [8000, 16000, 48000])
def test_a_frame_comes_within_80_ms(rate):
    stream, step = Stream(sample_rate=rate), rate // 1000
    for pushed in range(1, 400):
        if len(tracks := stream.push(np.zeros(step))):
            assert pushed / 1000 - tracks.time[0] <= 0.08


@pytest.mark.parametrize("count", [0, 1, 320, 321])
def test_short_streams_have_the_documented_frame_count(count):
    assert len(streamed(np.zeros(count))) == -(-count // 320)


def test_a_face_that_comes_late_gives_the_same_whenever_it_is_pushed(speech, clean):
    noisy = made.noisy(speech, 0)
    face = Tracks(clean.time, {"mouth_height": clean["lip_aperture"]}).frames(clean.time >= 1)
    stream = Stream()
    pieces = [stream.push(noisy[:12000]), stream.push(noisy[12000:], face), stream.finish()]
    assert made.distance(Tracks.concatenate(pieces), streamed(noisy, face=face)) < 1e-4


def test_the_lips_follow_a_face_in_noise(speech, clean):
    noisy, face = made.noisy(speech, -10), Tracks(clean.time, {"mouth_height": clean["lip_aperture"]})
    assert (
        made.r(streamed(noisy, face=face), clean, ["lower_lip_z"])
        > 0.85
        > made.r(streamed(noisy), clean, ["lower_lip_z"])
    )


def test_memory_stays_constant(speech):
    stream, held = Stream(), []
    tracemalloc.start()
    for _ in range(12):
        stream.push(speech)
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[-1] < held[2] + 50_000


def test_bad_input_is_refused_and_loses_nothing(speech):
    stream = Stream()
    for samples in (np.full(9, np.nan), np.zeros((9, 2)), ["a"]):
        with pytest.raises(TonguetraceError, match="finite samples of one channel"):
            stream.push(samples)
    assert made.distance(Tracks.concatenate([stream.push(speech), stream.finish()]), streamed(speech)) == 0
    with pytest.raises(TonguetraceError, match="finished"):
        stream.push(speech)


@pytest.mark.parametrize("height", [0.0, 17.0])
def test_a_mouth_that_a_camera_sees_held_still_is_drawn_as_it_is(height):
    time = np.arange(150) / 25
    face = Tracks(time, {"mouth_height": np.full(150, height)}).with_origin(face_input="camera")
    hush = np.random.default_rng(0).normal(0, 1e-3, 96000)
    np.testing.assert_allclose(Stream().push(hush, face)["lip_aperture"], height, atol=0.3)


def test_samples_that_would_overflow_are_refused_and_the_stream_goes_on(speech):
    stream = Stream()
    with pytest.raises(TonguetraceError, match="larger than"):
        stream.push(np.full(800, 3e38, np.float32))
    np.testing.assert_array_equal(stream.push(speech[:8000]).array(), Stream().push(speech[:8000]).array())
