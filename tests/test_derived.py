"""Derived channels, against closed forms."""

import numpy as np
import pytest

from tonguetrace import TonguetraceError, Tracks
from tonguetrace.motion.derived import derive_channels

TIME = np.arange(500) / 250
INNER = slice(25, -25)


def of_points(**points):
    channels = {}
    for name, place in points.items():
        channels |= {f"{name}_x": np.real(place) + 0 * TIME, f"{name}_z": np.imag(place) + 0 * TIME}
    return Tracks(TIME, channels, dict.fromkeys(channels, "mm"))


def test_velocity_speed_and_acceleration_keep_the_files_names():
    turn = 2 * np.pi * 3
    derived = derive_channels(of_points(TT=5 * np.exp(1j * turn * TIME), JAW=20j * TIME**2))
    expected = {
        "TT_vx": -5 * turn * np.sin(turn * TIME),
        "TT_vz": 5 * turn * np.cos(turn * TIME),
        "TT_speed": 5 * turn + 0 * TIME,
        "JAW_acceleration": 40 + 0 * TIME,
    }
    for name, values in expected.items():
        np.testing.assert_allclose(derived[name][INNER], values[INNER], atol=0.3)
    assert (derived.units["TT_vx"], derived.units["JAW_acceleration"]) == ("mm/s", "mm/s²")
    assert derived.points == ["TT", "JAW"]


def test_a_gap_or_a_break_in_the_clock_spreads_to_no_other_frame():
    tracks = of_points(TT=10j * TIME)
    tracks["TT_z"][100:110] = np.nan
    speed = derive_channels(Tracks(TIME + (TIME >= 1.5), tracks.channels))["TT_speed"]
    assert np.flatnonzero(np.isnan(speed)).tolist() == list(range(100, 110))
    assert np.nanmax(np.abs(speed - 10)) < 0.2


def test_lips_from_sensors_but_an_estimate_keeps_its_own(clean):
    derived = derive_channels(of_points(UL=13 + 2j, LL=10 - 2j))
    assert (derived["lip_aperture"][0], derived["lip_protrusion"][0]) == (5, 11.5)
    np.testing.assert_array_equal(derive_channels(clean)["lip_aperture"], clean["lip_aperture"])


def test_distance_to_a_palate_is_to_its_line_and_negative_above_it():
    palate = np.array([[0, 0], [np.nan, np.nan], [-20, 20], [-50, 20]])
    tracks = of_points(tongue_tip=-10 + 1j * (5 + 4 * TIME), tongue_dorsum=-40 + 17j)
    derived = derive_channels(tracks, palate=palate)
    np.testing.assert_allclose(derived["tongue_tip_palate_distance"], (5 - 4 * TIME) / np.sqrt(2), atol=0.03)
    np.testing.assert_allclose(derived["tongue_dorsum_palate_distance"], 3, atol=0.01)
    with pytest.raises(TonguetraceError, match="in the sensors' frame"):
        derive_channels(tracks, palate=palate + 200)


def test_what_rides_on_a_hinged_jaw_stands_still_without_it():
    hinge, opening = -95 + 45j, np.exp(-1j * np.radians(3) * (1 - np.cos(4 * np.pi * TIME)))
    own = 2j * np.sin(6 * np.pi * TIME)
    at_rest = {"jaw": -15j, "lower_lip": 10 - 12j, "tongue_dorsum": -45 + 5j + own}
    derived = derive_channels(of_points(**{n: hinge + (p - hinge) * opening for n, p in at_rest.items()}))
    assert np.ptp(derived["lower_lip_z"]) > 10
    for name in ("lower_lip", "tongue_dorsum"):
        found = derived[f"{name}_x_less_jaw"] + 1j * derived[f"{name}_z_less_jaw"]
        assert np.abs(found - (at_rest[name] - at_rest["jaw"])).max() < 0.2


def test_an_estimates_velocity_is_its_plain_central_difference(clean):
    expected = np.gradient(clean["tongue_tip_z"], clean.time)
    np.testing.assert_allclose(derive_channels(clean)["tongue_tip_vz"], expected, atol=0.01)
