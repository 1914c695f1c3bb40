"""Pitch, formants and energy every 10 ms."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from tonguetrace.acoustics.creak import find_creak
from tonguetrace.acoustics.formants import FFT_SIZE, find_formants
from tonguetrace.acoustics.framing import frames_at
from tonguetrace.acoustics.pitch import audible_frames, choose_pitch, pitch_candidates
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
_DIGITAL_SILENCE = 1e-7  # under the last bit of 24
# No voice stays within 6 dB for this many frames either side, and 20 dB under the file's loudest.
_STEADY_FRAMES, _FAINT = 50, 0.1


def measure_acoustics(
    source: SoundInput,
    *,
    sample_rate: int | None = None,
    channel: int | None = None,
    analysis: str = "default",
    progress: Progress | None = None,
) -> Tracks:
    """`f0`, `f1`, `f2` and `f3` in Hz, and `rms` as a share of full scale, every 10 ms.

    `f0` is NaN where the sound has no pitch. The formants are NaN in pauses and voiceless sounds,
    but not in creak.
    `analysis="goecke"` takes a 30 ms Hann window for pitch and energy, and a 49 ms cos⁴ window
    for formants.

    >>> vowels = measure_acoustics(sample_clip())
    >>> list(vowels)
    ['f0', 'f1', 'f2', 'f3', 'rms']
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
    values[_background(values[:, 4], np.isfinite(values[:, 0])), :4] = np.nan
    time = np.arange(len(values)) * HOP / SAMPLE_RATE
    tracks = Tracks.from_array(time, values[:, :4], ["f0", "f1", "f2", "f3"], "Hz")
    tracks = tracks.with_channels({"rms": values[:, 4]})
    tracks = tracks.noting(**sound.provenance(), analysis=analysis, frame_rate=SAMPLE_RATE / HOP)
    return tracks.with_origin(source=sound.path, channel=sound.channel, frame_rate=SAMPLE_RATE / HOP)


def power_spectra(frames: np.ndarray, window: np.ndarray) -> np.ndarray:
    """Of the middle of each frame, under `window`."""
    start = (frames.shape[1] - len(window)) // 2
    spectrum = fft.rfft(frames[:, start : start + len(window)] * window, FFT_SIZE)
    return spectrum.real**2 + spectrum.imag**2


def _measure(samples: np.ndarray, pitch_window: np.ndarray, formant_window: np.ndarray) -> np.ndarray:
    frames = frames_at(samples, np.arange(0, len(samples), HOP), _LONGEST)
    power = power_spectra(frames, pitch_window)
    rms = np.sqrt(2 * power.sum(axis=1) / (FFT_SIZE * (pitch_window**2).sum()))
    audible = audible_frames(rms) & (rms > _DIGITAL_SILENCE)
    f0 = choose_pitch(*pitch_candidates(power, pitch_window, SAMPLE_RATE), rms, audible)
    pitched = np.isfinite(f0)
    formants = find_formants(power_spectra(frames, formant_window))
    formants[~(pitched | find_creak(frames, power, pitched, audible))] = np.nan
    return np.column_stack([f0, formants, rms]).astype(np.float32)


def _background(rms: np.ndarray, voiced: np.ndarray) -> np.ndarray:
    """A mask of the frames in long pauses, where a hum has nothing louder nearby and passes for voice."""
    if not voiced.any():
        return voiced
    around = sliding_window_view(np.pad(rms, _STEADY_FRAMES, "reflect"), 2 * _STEADY_FRAMES + 1)
    is_steady = around.max(axis=1) < 2 * around.min(axis=1)
    return is_steady & (rms < _FAINT * rms[voiced].max())
