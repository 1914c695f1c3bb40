"""Cleaning, frames of reference and synchronisation, against closed forms and SciPy."""

import numpy as np
import pytest
from scipy import signal
from scipy.spatial.transform import Rotation

from simulation.bite_plate import bite_plate_difference
from tonguetrace import TonguetraceError, Tracks, read_motion
from tonguetrace.io.sound import Sound
from tonguetrace.motion import cleaning, frames, sync
from tonguetrace.tracks import coordinates

TIME = np.arange(600) / 200


def of_points(positions, names, time=TIME):
    return Tracks.from_array(time, positions.reshape(len(positions), -1), coordinates(names, "xyz"), "mm")


def test_short_inner_gaps_are_bridged_by_a_quintic_and_nothing_is_extrapolated():
    true = np.polyval([1, -6, 9, 2, -7, 3], TIME)
    values = true.copy()
    values[[*range(3), *range(100, 118), *range(300, 330), 599]] = np.nan
    filled = cleaning.fill_gaps(Tracks(TIME, {"a": values, "dead": np.nan * TIME}))
    np.testing.assert_allclose(filled["a"][100:118], true[100:118], atol=1e-8)
    assert np.flatnonzero(np.isnan(filled["a"])).tolist() == [*range(3), *range(300, 330), 599]
    assert np.isnan(filled["dead"]).all()


@pytest.mark.parametrize("seed", range(5))
def test_no_nan_spreads_through_a_filter(seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=600)
    holed = np.where(rng.random(600) < 0.05, np.nan, values)
    smooth = cleaning.low_pass(Tracks(TIME, {"whole": values, "holed": holed}), 20)
    np.testing.assert_array_equal(np.isnan(smooth["holed"]), np.isnan(holed))
    np.testing.assert_allclose(
        smooth["whole"][60:-60], signal.filtfilt(*signal.butter(4, 20, fs=200), values)[60:-60], atol=1e-5
    )


def test_resampling_does_not_alias():
    slow = cleaning.resample(
        Tracks(TIME, {"a": np.sin(2 * np.pi * 3 * TIME) + np.sin(2 * np.pi * 47 * TIME)}), 50
    )
    np.testing.assert_allclose(slow["a"][10:-10], np.sin(2 * np.pi * 3 * slow.time)[10:-10], atol=0.02)


def test_spikes_and_ghosts_go_and_fast_speech_stays():
    true = np.column_stack([TIME, TIME, 10 * np.sin(2 * np.pi * 6 * TIME)])
    values = true.copy()
    values[50, 0] += 15
    values[200:240] += 40
    values[400:420] = np.nan
    values[408:411] = 90
    cleaned = cleaning.remove_spikes(of_points(values, ["a"]))
    assert np.flatnonzero(np.isnan(cleaned["a_z"])).tolist() == [50, *range(200, 240), *range(400, 420)]


@pytest.mark.parametrize("seed", range(5))
def test_head_movement_is_taken_out(seed):
    rng = np.random.default_rng(seed)
    still = np.tile(rng.normal(0, 60, (5, 3)), (600, 1, 1))
    still[:, 4] += rng.normal(0, 3, (600, 3))
    turns = Rotation.from_rotvec(rng.normal(0, 0.01, (600, 3)).cumsum(axis=0))
    moving = still @ turns.as_matrix().transpose(0, 2, 1) + rng.normal(0, 5, (600, 1, 3))
    moving[7, 0] = moving[9, :2] = np.nan
    tracks = of_points(moving, "abcde")
    corrected = frames.positions(frames.correct_head(tracks, "abcd", still[0, :4]), "e")[:, 0]
    assert np.isnan(corrected[9]).all()
    np.testing.assert_allclose(np.delete(corrected, 9, 0), np.delete(still[:, 4], 9, 0), atol=1e-8)

    quaternions = dict(zip(["c_qx", "c_qy", "c_qz", "c_q0"], turns.as_quat().T, strict=True))
    by_one = frames.correct_head(tracks.with_channels(quaternions), ["c"])
    np.testing.assert_allclose(frames.positions(by_one, "e")[:, 0], still[:, 4] - still[:, 2], atol=1e-8)


def test_procrustes_agrees_with_scipy_and_needs_a_plane():
    rng = np.random.default_rng(0)
    source, target = rng.normal(0, 30, (2, 6, 3))
    theirs = Rotation.align_vectors(target - target.mean(axis=0), source - source.mean(axis=0))[0]
    np.testing.assert_allclose(frames.rigid_transform(source, target)[0].T, theirs.as_matrix(), atol=1e-9)
    line = of_points(np.tile(np.outer([0, 10, 20], [1, 2, 3]), (600, 1, 1)), "abc")
    with pytest.raises(TonguetraceError, match="not on one line"):
        frames.align_systems(line, line)


@pytest.mark.parametrize("behind", [[[-30, 0, 0]], [[-30, 20, 0], [-30, -20, 0]]])
def test_the_bite_plane_becomes_the_frame(behind):
    ours = np.array([[0, 0, 0], [10, 0, 70], [-20, 5, 8], *behind], float)
    theirs = Rotation.from_rotvec([0.3, -1.1, 2]).apply(ours) + 50
    rotation, shift = frames.bite_plane(theirs[0], theirs[3:], theirs[1])
    np.testing.assert_allclose(theirs @ rotation + shift, ours, atol=1e-9)


def test_real_bite_plate_correction_against_its_export(data):
    assert bite_plate_difference(data)["any rigid transform"] < 1e-3


def test_real_head_correction_stills_a_sensor_on_the_head(data):
    raw = read_motion(data / "formats/ag501-ascii-ssff/sf2_0005.txt")
    shake = Rotation.from_rotvec(np.outer(np.sin(raw.time * 3), [0.1, 0.2, 0])).as_matrix()
    shaken = frames.transformed(raw, (shake, np.zeros((len(raw), 3))))
    corrected = frames.correct_head(
        shaken, ["ch12", "ch13", "ch14"], frames.usual_pose(raw, ["ch12", "ch13", "ch14"])
    )
    assert shaken["ch5_z"].std() > 5 and np.abs(corrected["ch1_z"] - raw["ch1_z"]).max() < 0.3


def test_a_trigger_pulse_and_a_planted_lag_are_found():
    rng = np.random.default_rng(0)
    pulse = np.r_[np.zeros(4000), np.ones(800), np.zeros(4000)] + rng.normal(0, 0.002, 8800)
    assert sync.trigger_time(Sound(pulse, 16000)) == 0.25
    with pytest.raises(TonguetraceError, match="no trigger"):
        sync.trigger_time(Sound(rng.normal(size=8000), 16000))
    first = cleaning.low_pass(Tracks(TIME, {"a": rng.normal(size=600)}), 8)
    pair = first.array(), first.shifted(0.0725).at(TIME).array()
    assert sync.best_lag(*sync.lagged_correlation([pair], 200, 0.3))[0] == pytest.approx(0.0725, abs=0.002)
