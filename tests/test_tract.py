from dataclasses import replace

import numpy as np
import pytest

import training.anatomy
from simulation import made
from simulation.outlines import crossings, fit_error
from tonguetrace import TonguetraceError, Tracks
from tonguetrace.tracks import Origin
from tonguetrace.tract import anatomy
from tonguetrace.tract.adapt import adapt_tract, tract_of
from tonguetrace.tract.curves import spline
from tonguetrace.tract.pose import pose_rows
from tonguetrace.tract.solids import tongue_mesh
from tonguetrace.tract.tongue import Tract


def postures(seed, count=500, reach=1.0):
    values = np.random.default_rng(seed).normal(size=(count, 5)) * anatomy.SPREAD * reach
    return values.clip(anatomy.LOWEST, anatomy.HIGHEST)


def sensors_of(parameters, tract):
    tracks = Tracks.from_array(np.arange(len(parameters)) / 50, parameters, anatomy.PARAMETERS)
    jaw = anatomy.REST["jaw"] + parameters[:, :1] * anatomy.JAW_MOVEMENT
    return tract.sensors_at(tracks).with_channels({"jaw_x": jaw[:, 0], "jaw_z": jaw[:, 1]})


@pytest.mark.parametrize("seed", range(3))
def test_the_fit_finds_planted_parameters(seed):
    planted = postures(seed, reach=0.6)
    assert np.abs(Tract().fit(sensors_of(planted, Tract())) - planted).max() < 0.4


def test_wild_sensors_keep_the_ranges_and_missing_ones_are_done_without():
    tracks = sensors_of(4 * postures(0), Tract())
    tracks["tongue_body_z"][3] = np.nan
    for name in made.TONGUE_XZ:
        tracks[name][5] = np.nan
    parameters = Tract().fit(tracks)
    assert np.flatnonzero(np.isnan(parameters).any(axis=1)).tolist() == [5]
    parameters = np.delete(parameters, 5, axis=0)
    assert (parameters >= anatomy.LOWEST).all() and (parameters <= anatomy.HIGHEST).all()
    width = Tract().width(parameters)
    assert width.min() >= anatomy.NARROWEST and width.max() <= anatomy.WIDEST


def test_the_width_keeps_the_tongues_volume():
    parameters = postures(1, 20)
    x, z = (Tract().rest_outline + np.tensordot(parameters, anatomy.MODES, 1)).T
    area = (z * np.roll(x, -1, axis=0) - x * np.roll(z, -1, axis=0)).sum(axis=0) / 2
    assert np.ptp(area) > 100 and np.ptp(area * Tract().width(parameters)) / 1000 < 0.01  # cm³


def test_the_mesh_is_closed_and_faces_outward():
    shape, triangles = tongue_mesh()
    for pose in pose_rows(Tract().describe(sensors_of(postures(1, 20), Tract())), Tract()):
        # Only a closed mesh has the same signed volume about any origin.
        here, far = (np.linalg.det((shape.at(pose) + shift)[triangles]).sum() / 6000 for shift in (0, 500))
        assert 70 < here < 110 and far == pytest.approx(here, abs=0.01)  # cm³


@pytest.mark.parametrize("seed", range(3))
def test_the_outline_crosses_neither_the_roof_nor_itself(seed):
    assert crossings(Tract().outlines(postures(seed, reach=0.8)), anatomy.ROOF) == (0, 0)


def test_constriction_is_the_distance_to_the_roof():
    parameters = postures(2, 100, 0.5)
    found, fine = Tract().constrictions(parameters), spline(anatomy.ROOF, 10)
    tips = Tract().outlines(parameters)[:, anatomy.TIP - 1 : anatomy.APEX + 1]
    nearest = np.linalg.norm(tips[:, :, None] - fine, axis=3).min(axis=(1, 2))
    assert np.abs(found["tip_constriction_degree"] - nearest).mean() < 0.4
    assert found["tip_constriction_place"].mean() < 20 < 30 < found["body_constriction_place"].mean()


def test_adapting_undoes_a_speakers_frame_and_takes_a_palate(clean):
    own = Tract(turn=0.3, shift=(80.0, -40.0))
    pairs = {point: own.place(clean.array([f"{point}_x", f"{point}_z"])) for point in clean.points}
    moved = Tracks(
        clean.time, {f"{p}_{axis}": v[:, i] for p, v in pairs.items() for i, axis in enumerate("xz")}
    )
    tract = adapt_tract(moved, palate := own.place(anatomy.ROOF[6:36] + np.array([0, 3])))
    assert tract.turn == pytest.approx(-0.3, abs=0.05) and fit_error(tract, moved) < 0.8
    assert np.abs(tract.clearance(tract.place(palate))).max() < 0.3
    np.testing.assert_allclose(Tract.from_json(tract.to_json()).fit(moved), tract.fit(moved), atol=0.05)
    with pytest.raises(TonguetraceError, match="two tongue sensors"):
        adapt_tract(moved.select(["jaw_x", "jaw_z"]))


def test_the_bodys_constriction_moves_smoothly_and_stays_on_the_palate_and_uvula():
    parameters = np.zeros((200, 5))
    parameters[:, 1:3] = -4  # a low tongue, drawn from the front of the mouth to the pharynx
    parameters[:, 4] = np.linspace(8, -12, 200)
    found = Tract().constrictions(parameters)
    place, uvula = found["body_constriction_place"], 88.0
    assert np.abs(np.diff(place)).max() < 1 and place[0] + 10 < place[-1] <= uvula
    assert (found["root_constriction_place"] > uvula).all()
    assert found["root_constriction_degree"][-1] < found["root_constriction_degree"][0] - 5


def test_a_format_1_tract_gives_the_released_numbers():
    """The right answers are those of release 0.1.0."""
    rest = [["tongue_tip", -14.0, -2.0], ["tongue_body", -31.0, 4.0], ["tongue_dorsum", -48.0, 7.0]]
    stored = {
        "turn": 0.1,
        "shift": [2.0, -3.0],
        "closed_lips": 18.0,
        "rest": rest,
        "roof": anatomy.ROOF.tolist(),
    }
    sensors = np.array([[-13.0, 4.0, -30.0, 11.0, -47.0, 16.0]])
    tracks = Tract.from_json(stored).describe(Tracks.from_array(np.zeros(1), sensors, made.TONGUE_XZ))
    names = [*anatomy.PARAMETERS, "tongue_width", "tip_constriction_place", "tip_constriction_degree"]
    released = [1.6227, 0.4788, -0.5822, -0.3398, 1.1943, 41.616, 12.5351, 4.8919]
    np.testing.assert_allclose(tracks.array(names)[0], released, atol=0.001)


def test_the_origin_picks_the_tract_and_provenance_does_not(clean):
    assert tract_of(replace(clean, provenance={})).roof.tolist() == anatomy.ROOF.tolist()
    measured = replace(clean, origin=Origin()).noting(tract="reference")
    assert np.abs(tract_of(measured).roof - anatomy.ROOF).max() > 0.1


def test_the_summary_figures_follow_from_the_data(data):
    assert np.abs(training.anatomy.pellet_modes(data) - anatomy.PELLETS).max() < 0.01
    found = training.anatomy.summary(data)
    np.testing.assert_allclose(found["root"], anatomy.MRI["root"], atol=0.002)
    np.testing.assert_allclose(*([*own["profile"].values()] for own in (found, anatomy.MRI)), atol=0.02)
