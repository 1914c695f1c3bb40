"""Simple sounds, and sound files."""

import av
import numpy as np
from scipy import signal
from scipy.io import wavfile

from tonguetrace.io.sound import Sound, encode_sound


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


def vowel(f0, formants, seconds=0.4, rate=16000):
    phase = 2 * np.pi * f0 * np.arange(int(seconds * rate)) / rate
    samples = sum(np.sin(k * phase) / k for k in range(1, int(7800 / f0)))
    for frequency in formants:
        pole = np.exp((-np.pi * (60 + 0.03 * frequency) + 2j * np.pi * frequency) / rate)
        samples = signal.lfilter([1], np.poly([pole, pole.conjugate()]).real, samples)
    return (0.3 * samples / np.abs(samples).max()).astype(np.float32)
