"""A formant synthesiser that planted articulation drives, so that sound comes with its true tracks.

Voice and aspiration pass through a cascade of resonances, and frication lies beside it, as in Klatt (1980).
"""

from dataclasses import dataclass

import numpy as np
from scipy import signal, special
from scipy.ndimage import gaussian_filter1d

from simulation.made import articulation
from simulation.made.articulation import CLOSURES, CONTROLS, RATE, VOWELS
from tonguetrace.io.labels import Interval
from tonguetrace.tracks import Tracks

SAMPLE_RATE = 16000
_STFT = signal.ShortTimeFFT(signal.get_window("hann", 240), round(SAMPLE_RATE / RATE), SAMPLE_RATE, mfft=512)
_NASALS = {"M", "N", "NG"}
_VOICING = (
    dict.fromkeys(VOWELS, 1.0)
    | dict.fromkeys(("L", "R", "W", "Y", *_NASALS), 0.6)
    | dict.fromkeys(("V", "DH", "Z"), 0.2)
    | dict.fromkeys(("B", "D", "G"), 0.1)
)
# The noise of a fricative or a burst: its centre and its width in Hz, and its strength.
_NOISES = {
    phone: noise
    for phones, noise in {
        "S Z": (6000, 1300, 0.5),
        "SH CH": (3300, 900, 0.7),
        "F V TH DH": (5000, 4000, 0.05),
        "T D": (4500, 1400, 0.5),
        "K G": (2000, 500, 0.8),
        "P B": (700, 1500, 0.3),
    }.items()
    for phone in phones.split()
}
_BURST = 0.018  # seconds


@dataclass(frozen=True)
class Saying:
    samples: np.ndarray  # at 16 kHz
    motion: Tracks  # tongue, jaw and lips, in mm from the upper incisors
    tiers: dict[str, list[Interval]]  # words, and phones in ARPAbet


def say(sentence: str, *, pitch: float = 115.0, tract: float = 1.0, seed: int = 0) -> Saying:
    """Speak words of `SENTENCES`. `pitch` is in Hz; a `tract` under 1 is shorter than a man's."""
    rng = np.random.default_rng(seed)
    tiers = articulation.timetable(sentence, rng)
    controls = articulation.articulate(tiers["phones"], rng)
    sources = _sources(tiers["phones"], controls.time)
    count = len(controls) * _STFT.hop
    voice, noise = (
        _STFT.stft(source, p0=0, p1=len(controls)).T
        for source in (_glottal_pulses(count, pitch, rng), rng.standard_normal(count))
    )
    hertz = _STFT.f * tract
    resonances = _resonances(_formants(controls), sources["nasality"], hertz)
    # The voice falls by 6 dB an octave as it leaves the lips, and breath has little under F1.
    glottis = sources["voicing"] * voice / (1 + 1j * hertz / 250)
    glottis += (sources["aspiration"] + 0.03 * sources["voicing"]) * noise * 0.06 * hertz / (hertz + 1000)
    hiss = sources["frication"] * np.exp(-0.5 * ((hertz - sources["centre"]) / sources["width"]) ** 2)
    spectra = np.pad(
        glottis * resonances + hiss * noise, ((-_STFT.p_min, _STFT.p_max(count) - len(controls)), (0, 0))
    )
    samples = _STFT.istft(spectra.T, k1=count)
    samples = (0.4 * samples / np.abs(samples).max()).astype(np.float32)
    return Saying(samples, articulation.flesh_points(controls), tiers)


def _formants(controls: Tracks) -> np.ndarray:
    """Frames × F1 to F3 of a man, by the phonetician's rules of thumb.

    A low tongue raises F1, and a closure lowers it. A front tongue raises F2, and the lips lower it. A
    curled tip lowers F3, and so does a velar closure.
    """
    tip_x, tip_z, body_x, body_z, dorsum_z, jaw, rounding, lips = controls.array(CONTROLS).T
    alveolar, velar, curled = np.clip([(tip_z - 1) / 6, (dorsum_z - 5) / 4, (tip_z - tip_x - 4) / 6], 0, 1)
    closure = np.max([alveolar * (1 - curled), velar, lips], axis=0)
    f1 = 470 * np.exp(-0.045 * body_z - 0.015 * dorsum_z - 0.025 * jaw - 0.04 * rounding - 0.5 * closure)
    f2 = 1450 * np.exp(0.06 * body_x + 0.018 * body_z - 0.07 * rounding - 0.3 * lips)
    f3 = (
        2500 + 65 * body_z.clip(0) - 50 * rounding + 200 * alveolar - 1000 * curled - 550 * velar - 250 * lips
    )
    return np.column_stack([f1, f2, np.maximum(f3, f2 + 250)])


def _resonances(formants: np.ndarray, nasality: np.ndarray, hertz: np.ndarray) -> np.ndarray:
    """Frames × frequencies: the tract's response. The nose damps it, and takes away its upper part."""
    response = np.ones((len(formants), len(hertz)), np.complex64)
    delay = np.exp(-2j * np.pi * hertz / SAMPLE_RATE)
    for centre in (*formants.T[:, :, None], 3500, 4500, 5500, 6500, 7500):
        radius = np.exp(-np.pi * (55 + 0.035 * centre) / SAMPLE_RATE)
        first, second = -2 * radius * np.cos(2 * np.pi * centre / SAMPLE_RATE), radius**2
        response *= (1 + first + second) / (1 + first * delay + second * delay**2)
    return response * (1 - 0.85 * nasality * hertz**2 / (hertz**2 + 500**2))


def _sources(phones: list[Interval], time: np.ndarray) -> dict[str, np.ndarray]:
    """Frames × 1 for each: how strong the sources are, and where the frication lies."""
    voicing, nasality, aspiration, frication = np.zeros((4, len(time)))
    centre, width = np.full((2, len(time)), 3000.0)
    for start, end, phone in phones:
        within = (time >= start) & (time < end)
        voicing[within], nasality[within] = _VOICING.get(phone, 0.0), phone in _NASALS
        release = start + CLOSURES.get(phone, 0.0) * (end - start)
        released = within & (time >= release)
        aspiration[released] = phone in ("P", "T", "K", "HH")
        if phone in _NOISES:
            is_burst = phone in CLOSURES and phone != "CH"
            centre[within], width[within], strength = _NOISES[phone]
            frication[released] = strength * np.exp(-is_burst * (time[released] - release) / _BURST)
    strengths = {"voicing": voicing, "nasality": nasality, "aspiration": aspiration, "frication": frication}
    smooth = {name: gaussian_filter1d(values, 0.8) for name, values in strengths.items()}
    return {name: values[:, None] for name, values in (smooth | {"centre": centre, "width": width}).items()}


def _glottal_pulses(count: int, pitch: float, rng: np.random.Generator) -> np.ndarray:
    """All harmonics at one strength, on a pitch that wavers and falls."""
    time = np.arange(count) / SAMPLE_RATE
    accents = 0.07 * np.sin(2 * np.pi * (rng.uniform(1, 2) * time + rng.random()))
    phase = 2 * np.pi * np.cumsum(pitch * (1.1 - 0.25 * time / time[-1] + accents)) / SAMPLE_RATE
    harmonics = int(SAMPLE_RATE / 2 / (1.2 * pitch))
    return special.diric(phase, 2 * harmonics + 1) * np.sqrt(2 * harmonics)
