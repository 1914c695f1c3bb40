"""Other voices, rooms, noises and channels, made from the open speech."""

from pathlib import Path

import numpy as np
from scipy import fft

from tonguetrace.acoustics.log_mel import SAMPLE_RATE
from tonguetrace.io.sound import read_sound

SCORED_NOISES = ("city", "coffee-shop")
SCORED_ROOM = "seminar_room_clap"


def room_response(path: Path) -> np.ndarray:
    """A response that starts at its direct sound, so that it delays nothing."""
    response = read_sound(path, sample_rate=SAMPLE_RATE, channel=1).samples
    response = response[np.abs(response).argmax() :]
    return response / np.linalg.norm(response)


def add_noise(speech: np.ndarray, noise: np.ndarray, snr: float) -> np.ndarray:
    """Mix at a ratio of mean powers, in dB."""
    return speech + noise * np.float32(speech.std() / (noise.std() + 1e-12) * 10 ** (-snr / 20))


def stretch_of(samples: np.ndarray, length: int, rng: np.random.Generator) -> np.ndarray:
    start = rng.integers(max(1, len(samples) - length))
    return np.resize(samples[start : start + length], length).astype(np.float32)


def babble(voices: list[np.ndarray], length: int, rng: np.random.Generator, count: int) -> np.ndarray:
    talkers = [stretch_of(voices[i], length, rng) for i in rng.integers(len(voices), size=count)]
    return sum(talker / (talker.std() + 1e-9) for talker in talkers)


class Augmenter:
    def __init__(self, data: Path, voices: list[np.ndarray], rng: np.random.Generator) -> None:
        self.rng, self.voices = rng, voices
        self.noises = [
            read_sound(path, sample_rate=SAMPLE_RATE, channel=1).samples
            for path in sorted((data / "noise").glob("*.opus"))
            if path.stem not in SCORED_NOISES
        ]
        rooms = sorted((data / "rooms").glob("*.flac"))
        self.rooms = [room_response(path) for path in rooms if path.stem != SCORED_ROOM]

    def __call__(self, samples: np.ndarray, length: int) -> np.ndarray:
        """`samples` played faster or slower to fill `length`, in some place, on some channel."""
        rng = self.rng
        sound = fft.irfft(fft.rfft(samples.astype(np.float32) / 32768), length)
        if rng.random() < 0.3:
            sound = self._in_a_room(sound)
        if rng.random() < 0.22:
            talkers = babble(self.voices, length, rng, rng.integers(3, 9))
            sound = add_noise(sound, talkers, rng.uniform(-3, 22))
        elif rng.random() < 0.45:
            sound = add_noise(sound, self._noise(length), rng.uniform(-3, 40))
        sound = self._channel(sound)
        if rng.random() < 0.1:
            limit = np.abs(sound).max() * rng.uniform(0.08, 0.6)
            sound = sound.clip(-limit, limit)
        return sound

    def _in_a_room(self, sound: np.ndarray) -> np.ndarray:
        size = fft.next_fast_len(len(sound) + SAMPLE_RATE, real=True)
        return fft.irfft(fft.rfft(sound, size) * fft.rfft(self._room(), size), size)[: len(sound)]

    def no_speech(self, length: int) -> np.ndarray:
        """Noise, a tone, clicks or digital silence."""
        rng, seconds = self.rng, np.arange(length, dtype=np.float32) / SAMPLE_RATE
        kind = rng.integers(8)
        if kind == 0:
            return np.zeros(length, np.float32)
        if kind == 1:
            wave = np.sin(2 * np.pi * np.exp(rng.uniform(np.log(45), np.log(4000))) * seconds)
            sound = np.sign(wave) if rng.random() < 0.3 else wave
        elif kind == 2:
            sound = rng.random(length) < 10 ** rng.uniform(-4.3, -3)
        else:
            return self._channel(self._noise(length))
        return add_noise(sound.astype(np.float32), self._noise(length), rng.uniform(10, 80))

    def _noise(self, length: int) -> np.ndarray:
        rng = self.rng
        if rng.random() < 0.55:
            return stretch_of(self.noises[rng.integers(len(self.noises))], length, rng)
        white = fft.rfft(rng.standard_normal(length, np.float32))
        tilt = (1 + np.linspace(0, 80, len(white), dtype=np.float32)) ** max(0, rng.uniform(-0.3, 1))
        return fft.irfft(white / tilt, length).astype(np.float32)

    def _room(self) -> np.ndarray:
        rng = self.rng
        if rng.random() < 0.25:
            tail = self.rooms[rng.integers(len(self.rooms))][:SAMPLE_RATE].copy()
        else:
            decay = 6.9 * np.arange(SAMPLE_RATE) / SAMPLE_RATE / rng.uniform(0.15, 1.2)
            tail = rng.standard_normal(SAMPLE_RATE) * np.exp(-decay)
            tail[: rng.integers(30, 200)] = 0
        tail *= 10 ** (rng.uniform(-12, 12) / 20) / np.linalg.norm(tail)
        tail[0] += 1
        return tail.astype(np.float32)

    def _channel(self, sound: np.ndarray) -> np.ndarray:
        """An uneven microphone, and now and then a telephone or a low sample rate."""
        rng, spectrum = self.rng, fft.rfft(sound)
        hertz = np.linspace(0, SAMPLE_RATE / 2, len(spectrum), dtype=np.float32)
        knots = [0, 150, 400, 1000, 2000, 3500, 5500, 8000]
        gain = np.interp(hertz, knots, 10 ** (rng.normal(0, rng.uniform(0, 7), len(knots)) / 20))
        if (kind := rng.random()) < 0.08:
            gain *= np.interp(hertz, [150, 320, 3300, 3700], [0, 1, 1, 0])
        elif kind < 0.22:
            edge = rng.choice([4000, 4000, 5512, 7000])
            gain *= np.interp(hertz, [0.92 * edge, 1.03 * edge], [1, 0])
        return fft.irfft(spectrum * gain.astype(np.float32), len(sound))
