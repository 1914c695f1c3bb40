"""Inputs with a known right answer, made on the spot."""

import shutil
import subprocess
import sys
from contextlib import closing, contextmanager
from fractions import Fraction

import av
import cv2
import numpy as np
from scipy import signal
from scipy.io import wavfile

import tonguetrace
from tonguetrace.face.stereo import StereoRig
from tonguetrace.io.labels import write_textgrid
from tonguetrace.io.sound import Sound, encode_sound
from tonguetrace.tracks import POINTS, TONGUE, Tracks, coordinates

TEXT = "She sells a cool pot of tea to three red cats."
TONGUE_XZ = coordinates(TONGUE)
OFFSET = np.array([60.0, 0.0, -30.0])
STEREO_RIG = StereoRig(
    matrices=np.array([[[700.0, 0, 320], [0, 700, 240], [0, 0, 1]]] * 2),
    distortions=np.zeros((2, 1, 5)),
    rotation=cv2.Rodrigues(np.array([0, 0.2, 0.0]))[0],
    translation=np.array([-110.0, 0, 10]),
    size=np.array([640, 480]),
    error=np.array(0.0),
)


def command(*arguments):
    return [sys.executable, "-m", "tonguetrace", *map(str, arguments)]


def wav(path, samples, rate=16000):
    path.parent.mkdir(parents=True, exist_ok=True)
    wavfile.write(path, rate, np.asarray(samples, np.float32))
    return path


def encoded(path, samples, codec, rate, container=None):
    with av.open(str(path), "w", format=container) as output:
        encode_sound(output, output.add_stream(codec, rate, layout="mono"), Sound(samples, 16000))
    return path


def noisy(samples, snr, seed=0):
    noise = signal.lfilter([1], [1, -0.9], np.random.default_rng(seed).standard_normal(len(samples)))
    return (samples + noise / noise.std() * samples.std() * 10 ** (-snr / 20)).astype(np.float32)


def r(first, second, names=TONGUE_XZ):
    """Mean Pearson correlation of channels, over the frames that both have."""
    count = min(len(first), len(second))
    return np.mean([np.corrcoef(first[name][:count], second[name][:count])[0, 1] for name in names])


def distance(first, second, names=TONGUE_XZ):
    count = min(len(first), len(second))
    return np.sqrt(np.mean((first.array(names)[:count] - second.array(names)[:count]) ** 2))


def vowel(f0, formants, seconds=0.4, rate=16000):
    phase = 2 * np.pi * f0 * np.arange(int(seconds * rate)) / rate
    samples = sum(np.sin(k * phase) / k for k in range(1, int(7800 / f0)))
    for frequency in formants:
        pole = np.exp((-np.pi * (60 + 0.03 * frequency) + 2j * np.pi * frequency) / rate)
        samples = signal.lfilter([1], np.poly([pole, pole.conjugate()]).real, samples)
    return (0.3 * samples / np.abs(samples).max()).astype(np.float32)


def sensors(estimate, rate=100.0):
    """Sensors that move as a fixed mixture of an estimate's channels, in a frame of their own."""
    time = np.arange(int(estimate.time[-1] * rate)) / rate
    at, channels = estimate.at(time), {}
    for point in POINTS:
        x, z = at[f"{point}_x"], at[f"{point}_z"]
        position = np.column_stack([x + 0.1 * z, 0.1 * z, 1.1 * z]) + OFFSET
        channels |= dict(zip(coordinates([point], "xyz"), position.T, strict=True))
    return Tracks(time, channels, dict.fromkeys(channels, "mm"))


def table(path, tracks):
    """As a plain CSV, with nothing of ours beside it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    values = np.column_stack([tracks.time, tracks.array()])
    np.savetxt(path, values, "%.6f", ",", header=",".join(["time", *tracks]), comments="")
    return path


def corpus(folder, speech, takes=8):
    """Speakers A and B, each with the sample clip at several speeds. B is higher, and sits elsewhere."""
    labels = tonguetrace.read_labels(tonguetrace.sample_clip().with_suffix(".TextGrid"))
    for speaker, pitch, place in (("A", 0.9, 0), ("B", 1.12, 40)):
        for text in range(1, takes + 1):
            speed = pitch * (1 + 0.012 * (text - 4))
            samples = noisy(signal.resample(speech, int(len(speech) / speed)), 45, text)
            motion = sensors(tonguetrace.invert(samples, sample_rate=16000))
            motion = motion.with_channels({n: motion[n] + place for n in motion if n.endswith("_x")})
            name = f"{speaker}_{text:02}"
            wav(folder / "wav" / f"{name}.wav", samples)
            table(folder / "pos" / f"{name}.csv", motion)
            tiers = {
                t: [i._replace(start=i.start / speed, end=i.end / speed) for i in v]
                for t, v in labels.items()
            }
            write_textgrid(folder / "wav" / f"{name}.TextGrid", tiers, len(samples) / 16000)
    (folder / "corpus.toml").write_text(
        "names = '(?P<speaker>[AB])_(?P<text>\\d+)'\n[files]\nmotion = 'pos/{take}.csv'\n"
        "sound = 'wav/{take}.wav'\nlabels = 'wav/{take}.TextGrid'\n"
    )
    return folder / "corpus.toml"


def face(height, *, shift=(0, 0), angle=0.0, scale=1.0, size=(320, 280)):
    """A drawn face, 1 pixel a mm, with the mouth open by `height` mm."""
    fine, skin, dark, lip = 4, (205, 160, 130), (50, 35, 30), (185, 95, 95)
    image = np.full((size[1] * fine, size[0] * fine, 3), (70, 130, 180), np.uint8)

    def ellipse(x, y, a, b, colour, angles=(0, 360)):
        centre = round((size[0] / 2 + x) * fine), round((110 + y) * fine)
        cv2.ellipse(image, centre, (round(a * fine), round(b * fine)), 0, *angles, colour, -1)

    ellipse(0, 22, 78, 112, skin)
    ellipse(0, 112 + 0.5 * height, 26, 3, (170, 128, 104))
    for side in (-1, 1):
        ellipse(side * 31, -3, 21, 13, (175, 132, 108))
        ellipse(side * 32, -16, 21, 4, (90, 62, 48))
        ellipse(side * 31.5, 0, 13, 5, (190, 180, 170))
        ellipse(side * 31.5, 0, 6, 6, dark)
        ellipse(side * 9, 46, 6, 3, (110, 72, 60))
    ellipse(0, 20, 6, 22, (222, 178, 148))
    ellipse(0, 70 + 0.3 * height, 26, 9 + 0.5 * height, lip)
    ellipse(0, 70 + 0.3 * height, 22, 0.4 + 0.5 * height, dark)
    image = cv2.GaussianBlur(cv2.resize(image, size, interpolation=cv2.INTER_AREA), (0, 0), 0.8)
    return moved(image, shift, angle, scale)


def moved(image, shift=(0, 0), angle=0.0, scale=1.0):
    size = image.shape[1::-1]
    matrix = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), angle, scale)
    matrix[:, 2] += shift
    return cv2.warpAffine(image, matrix, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def video(path, images, samples=None, *, times=None, sound_starts=0.0, rotation=0):
    times = np.arange(len(images)) / 25 if times is None else times
    with av.open(str(path), "w") as output:
        picture = output.add_stream("libx264", 25, {"crf": "14", "preset": "ultrafast"})
        picture.cctx.height, picture.cctx.width = images[0].shape[:2]
        picture.cctx.time_base = Fraction(1, 1000)
        if rotation:
            picture.set_display_rotation(rotation)
        if samples is not None:
            audio = output.add_stream("pcm_s16le" if path.suffix == ".mkv" else "aac", 16000, layout="mono")
            frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "flt", "mono")
            frame.sample_rate, frame.time_base, frame.pts = (
                16000,
                Fraction(1, 16000),
                round(sound_starts * 16000),
            )
            output.mux(audio.encode(frame) + audio.encode())
        for time, image in zip(times, images, strict=True):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), format="rgb24")
            frame.pts, frame.time_base = round(time * 1000), Fraction(1, 1000)
            output.mux(picture.encode(frame))
        output.mux(picture.encode())
    return path


def stereo_views(points):
    """Points in mm, as pixels of each of `STEREO_RIG`'s cameras."""
    poses = (np.zeros(3), np.zeros(3)), (cv2.Rodrigues(STEREO_RIG.rotation)[0], STEREO_RIG.translation)
    found = [
        cv2.projectPoints(points.reshape(-1, 3), *pose, STEREO_RIG.matrices[0], None)[0] for pose in poses
    ]
    return [pixels.reshape(*points.shape[:-1], 2) for pixels in found]


def chromium_program():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


def chromium(playwright, *flags):
    quiet = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
    ]
    return closing(playwright.chromium.launch(executable_path=chromium_program(), args=[*quiet, *flags]))


def fake_devices(sound, picture=None, *, loop=True):
    """Chromium's flags for a microphone that plays a WAV file, and a camera that plays an MJPEG one."""
    return [
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={sound}{'' if loop else '%noloop'}",
        *([f"--use-file-for-fake-video-capture={picture}"] if picture else []),
    ]


@contextmanager
def live_server():
    """Yields the address and the process of `tonguetrace live`."""
    with subprocess.Popen(
        command("live", "--port", 0, "--no-browser"), stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield server.stdout.readline().split()[1], server
        finally:
            server.kill()
