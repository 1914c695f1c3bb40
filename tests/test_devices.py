"""Sound and video as recorders, phones and `cat` write them."""

import struct
import sys
from fractions import Fraction

import av
import numpy as np
import pytest
from scipy import io, signal

from simulation import made
from tonguetrace import SeveralSpeakersError, TonguetraceError, invert, invert_files, measure_face, read_sound
from tonguetrace.io.media import media_duration
from tonguetrace.io.sound import audio_frame, open_sound
from tonguetrace.io.video import read_pictures


def encoded(path, tracks, codec, rate, layout="mono"):
    """Each of `tracks`, at 16 kHz, as a sound track of its own."""
    with av.open(str(path), "w") as output:
        streams = [output.add_stream(codec, rate, {"strict": "experimental"}, layout=layout) for _ in tracks]
        for stream, samples in zip(streams, tracks, strict=True):
            frame = audio_frame(samples, 16000)
            frame.pts, frame.time_base = 0, Fraction(1, 16000)
            output.mux(stream.encode(frame) + stream.encode())
    return path


def holds(samples, part):
    """The best correlation of `part` with any stretch of `samples`, under 2 kHz."""
    # Higher up, a codec's delay of half a sample would spoil it.
    samples, part = (
        signal.sosfilt(signal.butter(4, 2000, fs=16000, output="sos"), x) for x in (samples, part)
    )
    start = signal.correlate(samples, part, "valid").argmax()
    return np.corrcoef(samples[start : start + len(part)], part)[0, 1]


@pytest.mark.parametrize(
    ("suffix", "codec", "first", "second"),
    [
        ("mp3", "libmp3lame", (44100, "mono"), (22050, "stereo")),
        ("mp3", "libmp3lame", (32000, "stereo"), (32000, "mono")),
        ("aac", "aac", (44100, "stereo"), (24000, "mono")),
        ("ts", "ac3", (48000, "mono"), (44100, "stereo")),
        ("ogg", "libopus", (48000, "mono"), (48000, "stereo")),
        ("ogg", "vorbis", (44100, "stereo"), (22050, "stereo")),
    ],
)
def test_a_format_that_changes_midway_is_read_whole(tmp_path, speech, caplog, suffix, codec, first, second):
    halves = np.split(speech[:48000], 2)
    parts = [
        encoded(tmp_path / f"part.{suffix}", [half], codec, *form).read_bytes()
        for half, form in zip(halves, (first, second), strict=True)
    ]
    (path := tmp_path / f"joined.{suffix}").write_bytes(b"".join(parts))
    sound = read_sound(path, sample_rate=16000)
    assert sound.duration == pytest.approx(3, abs=0.2) and not caplog.messages
    assert min(holds(sound.samples, half[3000:-3000]) for half in halves) > 0.9


def test_a_guessed_duration_is_not_believed(tmp_path, speech, caplog):
    # Silence first, so that the first frames' bit rate promises a far longer file.
    samples = np.r_[np.zeros(32000, np.float32), speech]
    path = encoded(tmp_path / "a.aac", [samples], "aac", 44100)
    assert media_duration(path) == pytest.approx(len(samples) / 16000, abs=0.1)
    assert "damage" not in invert(path).provenance and not caplog.messages


@pytest.mark.parametrize("size", [0, 0x7FFFF000, 0xFFFFFFFF])
def test_a_wav_written_to_a_pipe_is_not_cut_off(tmp_path, speech, caplog, size):
    data = made.wav(path := tmp_path / "a.wav", speech).read_bytes()
    at, unknown = data.index(b"data") + 4, struct.pack("<I", size)
    path.write_bytes(b"RIFF" + unknown + data[8:at] + unknown + data[at + 4 :])
    assert len(read_sound(path).samples) == len(speech) and not caplog.messages


@pytest.mark.parametrize("leak", [0, 0.03, 0.2])
def test_a_speaker_on_each_channel_must_be_chosen(tmp_path, run, speech, leak):
    other = made.say(made.SENTENCES[1], pitch=210, tract=0.86).samples
    turns = np.column_stack([np.r_[speech, 0 * other], np.r_[0 * speech, other * speech.std() / other.std()]])
    path = made.wav(tmp_path / "interview.wav", 0.5 * turns @ [[1, leak], [leak, 1]])
    assert "--channel" in run("invert", path, "-o", tmp_path / "a.csv", fails=True)
    with pytest.raises(SeveralSpeakersError) as refusal:
        open_sound(path)
    assert refusal.value.channels == (1, 2)
    assert holds(read_sound(path, channel=2).samples, other) > 0.99


def test_two_microphones_on_one_speaker_stay_one(speech):
    time, rng = np.arange(8000) / 16000, np.random.default_rng(0)
    echo = np.r_[np.zeros(800), 1, 0.05 * rng.normal(size=len(time)) * 10 ** (-4 * time)]
    far = 0.1 * signal.fftconvolve(speech, echo)[: len(speech)] + rng.normal(0, 1e-4, len(speech))
    assert open_sound(np.column_stack([far, speech]), sample_rate=16000).channel == 2


def test_speech_on_a_second_sound_track_is_found(tmp_path, speech):
    hiss = np.random.default_rng(0).normal(0, 0.01, len(speech)).astype(np.float32)
    path = encoded(tmp_path / "a.mka", [hiss, speech], "flac", 16000)
    sound = read_sound(path)
    assert sound.channel == 2 and holds(sound.samples, speech) > 0.999
    assert holds(read_sound(path, channel=1).samples, hiss) > 0.999


def test_a_length_past_the_limit_is_refused_by_the_header(tmp_path, speech):
    data = bytearray(made.encoded(path := tmp_path / "a.flac", speech, "flac", 16000).read_bytes())
    data[22:26] = struct.pack(">I", 25 * 3600 * 16000)  # the count of samples, in STREAMINFO
    path.write_bytes(data)
    with pytest.raises(TonguetraceError, match="limit of 24 hours"):
        open_sound(path)


def test_an_mview_file_is_inverted_from_its_own_sound(tmp_path, speech, clean):
    entries = np.zeros((1, 2), [(field, object) for field in ("NAME", "SRATE", "SIGNAL")])
    entries[0] = [("AUDIO", 16000.0, speech[:, None]), ("TT", 100.0, np.ones((50, 3)))]
    io.savemat(tmp_path / "take.mat", {"take": entries})
    assert made.distance(invert(tmp_path / "take.mat"), clean) < 0.01
    io.savemat(tmp_path / "silent.mat", {"silent": entries[:, 1:]})
    assert invert_files(tmp_path, tmp_path / "out", format="mat").written == [tmp_path / "out/take.mat"]
    assert invert_files(tmp_path, tmp_path / "out", format="mat").current == [tmp_path / "out/take.mat"]


def one_picture(path, frame, prepare=lambda stream: None):
    with av.open(str(path), "w") as output:
        stream = output.add_stream("libx264", 25, {"crf": "4", "preset": "ultrafast"})
        stream.cctx.width, stream.cctx.height, stream.cctx.pix_fmt = (
            frame.width,
            frame.height,
            frame.format.name,
        )
        prepare(stream)
        output.mux(stream.encode(frame) + stream.encode())
    return next(read_pictures(path)).whole().astype(int)


@pytest.mark.parametrize("turns", range(4))
def test_a_mirroring_display_matrix_is_applied(tmp_path, turns):
    image = made.face(8, shift=(40, 10))
    stored = av.VideoFrame.from_ndarray(np.ascontiguousarray(np.rot90(image[:, ::-1], -turns)), "rgb24")
    shown = one_picture(
        tmp_path / "a.mp4",
        stored.reformat(format="yuv420p"),
        lambda stream: stream.set_display_rotation(90 * turns, hflip=True),
    )
    assert np.abs(shown - image).mean() < 3


def hlg(candelas):
    scene = (candelas / 1000) ** (1 / 1.2)
    return np.where(
        scene < 1 / 12, np.sqrt(3 * scene), 0.178833 * np.log(np.abs(12 * scene - 0.284669)) + 0.559911
    )


def pq(candelas):
    power = (candelas / 10_000) ** (2610 / 16384)
    return ((3424 + 2413 * 32 * power) / (4096 + 2392 * 32 * power)) ** (2523 / 32)


@pytest.mark.parametrize(("transfer", "curve"), [(18, hlg), (16, pq)])
def test_hdr_gives_the_colours_of_the_plain_picture(tmp_path, transfer, curve):
    image = made.face(8)
    to_wide = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])
    red, green, blue = curve(203 * (image / 255) ** 2.4 @ to_wide.T).transpose(2, 0, 1)
    luma = 0.2627 * red + 0.6780 * green + 0.0593 * blue
    planes = [64 + 876 * luma, 512 + 896 * (blue - luma) / 1.8814, 512 + 896 * (red - luma) / 1.4746]
    frame = av.VideoFrame(image.shape[1], image.shape[0], "yuv444p10le")
    for plane, values in zip(frame.planes, planes, strict=True):
        plane.update(np.pad(values.round(), ((0, 0), (0, plane.line_size // 2 - frame.width))).astype("<u2"))

    def tag(stream):
        stream.cctx.color_trc, stream.cctx.color_primaries, stream.cctx.colorspace = transfer, 9, 9

    assert np.abs(one_picture(tmp_path / "a.mp4", frame, tag) - image).mean() < 4


def test_videos_that_were_joined_keep_all_their_frames(tmp_path):
    part = made.video(tmp_path / "a.ts", [made.face(4)[:32, :32]] * 25).read_bytes()
    (tmp_path / "joined.ts").write_bytes(2 * part)
    times = [picture.time for picture in read_pictures(tmp_path / "joined.ts")]
    np.testing.assert_allclose(times, np.arange(50) / 25, atol=1e-3)


def test_without_litert_the_template_tracker_serves(tmp_path, monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "ai_edge_litert.interpreter", None)
    path = made.video(tmp_path / "a.mp4", [made.face(height) for height in (0, 4, 8)])
    assert measure_face(path).provenance["tracker"] == "template" and "LiteRT" in caplog.text
    with pytest.raises(TonguetraceError, match="needs LiteRT"):
        measure_face(path, tracker="landmarks")
