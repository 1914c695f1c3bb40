"""Pitch, formants and energy every 10 ms."""

import numpy as np
from scipy import fft

from tonguetrace.acoustics.formants import FFT_SIZE, find_formants
from tonguetrace.acoustics.framing import frames_at
from tonguetrace.acoustics.pitch import choose_pitch, pitch_candidates
from tonguetrace.errors import TonguetraceError
from tonguetrace.io.sound import SAMPLE_RATE, SoundInput, open_sound, sliding_pieces
from tonguetrace.tracks import Progress, Tracks

HOP = 160
# Windows for pitch and energy, and for formants.
WINDOWS = {
    "default": (np.hanning(720).astype("f4"), np.hanning(560).astype("f4")),
    "goecke": (np.hanning(480).astype("f4"), np.hanning(784).astype("f4") ** 2),
}
_LONGEST = 784
_PIECE_FRAMES, _MARGIN_FRAMES = 1500, 120


def measure_acoustics(
    source: SoundInput,
    *,
    sample_rate: int | None = None,
    channel: int | None = None,
    analysis: str = "default",
    progress: Progress | None = None,
) -> Tracks:
    """`f0`, `f1`, `f2` and `f3` in Hz, and `rms` as a share of full scale, every 10 ms.

    `f0` is NaN where the sound is unvoiced, and the formants are NaN in digital silence.
    `analysis="goecke"` takes a 30 ms Hann window for pitch and energy, and a 49 ms cos⁴ window
    for formants.
    """
    if analysis not in WINDOWS:
        raise TonguetraceError(f"no analysis {analysis!r}; there are {', '.join(WINDOWS)}")
    sound = open_sound(source, sample_rate=sample_rate, channel=channel)
    margin = _MARGIN_FRAMES * HOP
    pieces = sliding_pieces(sound.blocks(SAMPLE_RATE), _PIECE_FRAMES * HOP, 2 * margin)
    rows = []
    for start, samples, is_last in pieces:
        inner = slice(_MARGIN_FRAMES if start else 0, None if is_last else -_MARGIN_FRAMES)
        rows.append(_measure(samples, *WINDOWS[analysis])[inner])
        if progress and sound.duration:
            progress((start + len(samples)) / SAMPLE_RATE / sound.duration)
    values = np.concatenate(rows)
    time = np.arange(len(values)) * HOP / SAMPLE_RATE
    tracks = Tracks.from_array(time, values[:, :4], ["f0", "f1", "f2", "f3"], "Hz")
    return tracks.with_channels({"rms": values[:, 4]}).noting(
        **sound.provenance(), analysis=analysis, frame_rate=SAMPLE_RATE / HOP
    )


def power_spectra(frames: np.ndarray, window: np.ndarray) -> np.ndarray:
    """Of the middle of each frame, under `window`."""
    start = (frames.shape[1] - len(window)) // 2
    spectrum = fft.rfft(frames[:, start : start + len(window)] * window, FFT_SIZE)
    return spectrum.real**2 + spectrum.imag**2


def _measure(samples: np.ndarray, pitch_window: np.ndarray, formant_window: np.ndarray) -> np.ndarray:
    frames = frames_at(samples, np.arange(0, len(samples), HOP), _LONGEST)
    power = power_spectra(frames, pitch_window)
    rms = np.sqrt(2 * power.sum(axis=1) / (FFT_SIZE * (pitch_window**2).sum()))
    f0 = choose_pitch(*pitch_candidates(power, pitch_window, SAMPLE_RATE), rms)
    formants = find_formants(power_spectra(frames, formant_window))
    formants[rms < 1e-7] = np.nan
    return np.column_stack([f0, formants, rms]).astype(np.float32)
