"""Other voices, rooms, noises and channels, made from the open speech."""

from pathlib import Path

import numpy as np
from scipy import fft, signal

from tonguetrace.io.sound import SAMPLE_RATE, read_sound

SCORED_NOISES = ("city", "coffee-shop")
SCORED_ROOM = "seminar_room_clap"
_ENVELOPE_CEPSTRA = 26  # fewer than one period of the highest voices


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

    def __call__(self, sound: np.ndarray) -> np.ndarray:
        """In some place, on some channel."""
        rng = self.rng
        if rng.random() < 0.3:
            sound = self._in_a_room(sound)
        if rng.random() < 0.27:
            sound = add_noise(sound, self._crowd(len(sound), rng.integers(3, 9)), rng.uniform(-2, 22))
        elif rng.random() < 0.4:
            sound = add_noise(sound, self._noise(len(sound)), rng.uniform(-2, 40))
        sound = self._channel(sound)
        if rng.random() < 0.08:
            limit = np.abs(sound).max() * rng.uniform(0.08, 0.6)
            sound = sound.clip(-limit, limit)
        return sound

    def no_speech(self, length: int) -> np.ndarray:
        """Digital silence, a tone, clicks, a crowd, made laughter, or noise."""
        rng, kind = self.rng, self.rng.integers(12)
        if kind == 0:
            return np.zeros(length, np.float32)
        if kind == 1:
            sound = self.tone(length)
        elif kind == 2:
            sound = (rng.random(length) < 10 ** rng.uniform(-4.3, -3)).astype(np.float32)
        elif kind in (3, 4, 5):
            sound = self._in_a_room(self._crowd(length, rng.integers(6, 20)))
        elif kind in (6, 7):
            sound = self._laughter(length)
        else:
            return self._channel(self._noise(length))
        return self._channel(add_noise(sound, self._noise(length), rng.uniform(5, 60)))

    def tone(self, length: int) -> np.ndarray:
        hertz = np.exp(self.rng.uniform(np.log(45), np.log(4000)))
        wave = np.sin(2 * np.pi * hertz * np.arange(length, dtype=np.float32) / SAMPLE_RATE)
        return np.sign(wave) if self.rng.random() < 0.3 else wave

    def whispered(self, sound: np.ndarray) -> np.ndarray:
        """Noise under the sound's spectral envelope, with little in the lowest band."""
        transform = signal.ShortTimeFFT(signal.get_window("hann", 320), 80, SAMPLE_RATE)
        cepstra = fft.irfft(np.log(np.abs(transform.stft(sound)) + 1e-6), axis=0)
        cepstra[_ENVELOPE_CEPSTRA:-_ENVELOPE_CEPSTRA] = 0
        tilt = np.interp(transform.f, [0, self.rng.uniform(400, 900), 8000], [0.02, 1, 2])[:, None]
        noise = transform.stft(self.rng.standard_normal(len(sound)))
        envelope = np.exp(fft.rfft(cepstra, axis=0).real)
        return transform.istft(noise * tilt * envelope, k1=len(sound)).astype(np.float32)

    def _in_a_room(self, sound: np.ndarray) -> np.ndarray:
        room = self._room()[: len(sound)]
        size = fft.next_fast_len(len(sound) + len(room), real=True)
        return fft.irfft(fft.rfft(sound, size) * fft.rfft(room, size), size)[: len(sound)]

    def _crowd(self, length: int, talkers: int) -> np.ndarray:
        return babble(self.voices, length, self.rng, talkers)

    def _laughter(self, length: int) -> np.ndarray:
        """Breathy calls on one central vowel, about five a second, at a high and falling pitch.

        The rates and pitches are those of Bachorowski, Smoski and Owren (2001).
        """
        rng, seconds = self.rng, np.arange(length) / SAMPLE_RATE
        call, bout = seconds * rng.uniform(3.5, 6) % 1, (seconds / rng.uniform(0.8, 2) + rng.random()) % 1
        pitch = rng.uniform(180, 480) * (1.2 - 0.3 * bout - 0.2 * call)
        voice = signal.sawtooth(2 * np.pi * np.cumsum(pitch) / SAMPLE_RATE)
        voice *= np.exp(-(((call - 0.4) / rng.uniform(0.1, 0.22)) ** 2))
        breath = rng.standard_normal(length) * rng.uniform(0.02, 0.15) * (1.2 - call)
        sound = (voice + breath) * (1.1 - bout)
        for formant in np.array([750, 1450, 2650, 3700]) * rng.uniform(0.85, 1.2, 4):
            pole = np.exp((-np.pi * rng.uniform(100, 250) + 2j * np.pi * formant) / SAMPLE_RATE)
            sound = signal.lfilter([1], np.poly([pole, pole.conjugate()]).real, sound)
        return sound.astype(np.float32)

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
