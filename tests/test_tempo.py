"""Changing a sound's tempo."""

import numpy as np
import pytest
from scipy import signal

from tonguetrace.acoustics.tempo import stretched


@pytest.mark.parametrize("seed", range(12))
def test_a_tone_keeps_its_pitch_and_level_and_its_start_moves_in_step(seed):
    rng = np.random.default_rng(seed)
    pitch, factor, count = rng.uniform(90, 400), 0.45 * 9 ** rng.random(), rng.integers(16000, 24000)
    time = np.arange(count) / 16000
    result = stretched((np.sin(2 * np.pi * pitch * time) * (time > 0.4)).astype(np.float32), 16000, factor)
    assert len(result) == round(count * factor)
    hertz, power = signal.periodogram(result, 16000, nfft=1 << 17)
    assert hertz[power.argmax()] == pytest.approx(pitch, rel=0.01)
    assert np.argmax(np.abs(result) > 0.5) / 16000 / factor == pytest.approx(0.4, abs=0.025)
    assert result[round(8000 * factor) : round(14000 * factor)].std() == pytest.approx(0.5**0.5, rel=0.05)
