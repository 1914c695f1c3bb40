"""One take against another."""

import numpy as np
import pytest
from scipy.signal import resample_poly

from tonguetrace import TonguetraceError, read_labels, sample_clip
from tonguetrace.alignment.warping import warp_by_labels, warp_by_sound, warping_path
from tonguetrace.io.labels import Interval
from tonguetrace.io.sound import Sound


@pytest.mark.parametrize("slower", [1.2, 1.25])
def test_a_take_matches_itself_later_and_slower(speech, slower):
    later = np.r_[np.zeros(6400), resample_poly(speech, round(20 * slower), 20)].astype(np.float32)
    warp = warp_by_sound(Sound(speech, 16000), Sound(later, 16000))
    words = read_labels(sample_clip().with_suffix(".TextGrid"))["words"]
    time = np.arange(words[0].start, words[-1].end, 0.01)
    assert warp.to_second(time) == pytest.approx(0.4 + slower * time, abs=0.03)
    assert warp.to_first(warp.to_second(time)) == pytest.approx(time)
    with pytest.raises(TonguetraceError, match="no speech"):
        warp_by_sound(Sound(speech, 16000), Sound(np.zeros(16000), 16000))


def test_labels_match_across_notations_and_over_an_added_sound():
    first = [Interval(n, n + 1, label) for n, label in enumerate("sil SH IY1 S EH1 L Z".split())]
    second = [Interval(2 * n, 2 * n + 2, label) for n, label in enumerate("ʃ i ə s ɛ l z".split())]
    assert warp_by_labels(first, second).to_second(np.array([0, 1.5, 4.5, 7])) == pytest.approx(
        [-1, 1, 9, 14]
    )
    with pytest.raises(TonguetraceError, match="too few"):
        warp_by_labels(first, [Interval(0, 1, "hello"), Interval(1, 2, "there")])


def test_long_takes_are_searched_in_a_band_and_still_match():
    rng = np.random.default_rng(0)
    first = rng.normal(size=(1000, 8)).repeat(4, axis=0) + rng.normal(0, 0.5, (4000, 8))
    copied = np.arange(4000).repeat(np.where(np.arange(4000) < 1500, 2, 1))
    rows, columns = warping_path(first, first[copied]).T
    assert (copied[columns] == rows).all()
