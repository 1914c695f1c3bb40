"""The head that is drawn around the tongue."""

import json
from dataclasses import replace

import numpy as np
import pytest

from simulation import made
from simulation.outlines import crossings, distances, fit_error, overlaps, real_takes
from tonguetrace import Tracks, read_labels
from tonguetrace.tracks import BAND, coordinates
from tonguetrace.tract import anatomy
from tonguetrace.tract.adapt import adapt_tract, carried_into
from tonguetrace.tract.colours import COLOURS
from tonguetrace.tract.pose import DRIVERS, pose_rows
from tonguetrace.tract.scene import scene_of
from tonguetrace.tract.tongue import Tract

TOUCHING = 0.5  # mm: two lines, each 0.36 wide, that overlap by no more than this look like contact
# The RMS in mm with which release 0.1.0 reproduced each real sample's tongue sensors.
RELEASED_FITS = {
    "HPRC": 0.952,
    "XRMB": 0.755,
    "XRMB with palate": 0.755,
    "MOCHA": 0.756,
    "AG501 tardis": 0.307,
    "AG501 ema2wav": 0.506,
    "AG501 reidy": 0.489,
    "AG500": 0.041,
    "NDI Wave": 0.369,
    "EMU": 0.64,
}


@pytest.fixture(scope="module")
def scene():
    return scene_of(Tract())


@pytest.fixture(scope="module")
def spoken():
    return made.say(made.SENTENCES[0]).motion


@pytest.fixture(scope="module")
def samples(data):
    return real_takes(data)


def at_rest(**changes):
    """One frame of the reference's points, moved by so many mm, with any other channels."""
    values = dict(zip(coordinates(anatomy.REST), np.ravel([*anatomy.REST.values()]), strict=True))
    values |= {name: values.get(name, 0) + change for name, change in changes.items()}
    tracks = Tracks(np.zeros(1), {name: np.array([value], float) for name, value in values.items()})
    return pose_rows(Tract().describe(tracks), Tract())[0]


def shown(scene, pose):
    return {shape.name: shape.at(pose) for shape in scene.side.shapes if scene.opacity(shape, pose) > 0}


def test_the_velum_shuts_and_opens_the_nose(scene):
    oral, nasal = (shown(scene, at_rest(velum=lowering)) for lowering in (0, 1))
    assert distances(oral["velum"], oral["nose_and_pharynx"]).min() < 0.2 and "breath" not in oral
    assert distances(nasal["velum"], nasal["nose_and_pharynx"]).min() > 4 and "breath" in nasal


@pytest.mark.parametrize(("raised", "gap"), [(9, 0), (7, 0), (0, 7), (-5, 12)])
def test_the_lips_part_by_their_aperture_and_are_marked_when_closed(scene, raised, gap):
    drawn = shown(scene, at_rest(lower_lip_z=raised))
    assert distances(drawn["upper_lip"], drawn["lower_lip"]).min() == pytest.approx(gap, abs=0.2)
    assert ("lip_closure" in drawn) == (gap == 0)


def test_a_closure_is_marked_where_the_tongue_touches(scene):
    assert not {"tip_closure", "body_closure"} & set(shown(scene, at_rest()))
    drawn = shown(scene, at_rest(tongue_dorsum_z=8, tongue_body_z=3))
    mark = drawn["body_closure"].mean(axis=0, keepdims=True)
    assert "tip_closure" not in drawn and -62 < mark[0, 0] < -42
    assert distances(mark, drawn["tongue"])[0] < TOUCHING


def test_the_band_is_as_wide_as_the_spread(scene):
    pose = at_rest(tongue_body_z_sd=2, tongue_tip_z_sd=2, tongue_dorsum_z_sd=2)
    band = next(shape for shape in scene.side.shapes if shape.layer == "band").at(pose)
    assert distances(np.array([anatomy.REST["tongue_dorsum"]]), band)[0] == pytest.approx(2 * BAND, abs=0.2)


def test_what_has_no_data_is_drawn_as_unknown(scene, spoken):
    tongue = spoken.select(made.TONGUE_XZ)
    tongue = tongue.with_channels({name: np.r_[np.nan, tongue[name][1:]] for name in tongue})
    lost, found = pose_rows(Tract().describe(tongue), Tract())[:2]
    parts = {"velum", "jaw", "upper_lip", "lower_lip"}
    assert {f"{part}_unknown" for part in parts} | {"tongue"} <= set(shown(scene, found))
    assert not (parts | {"tongue_unknown", "breath", "lip_closure"}) & set(shown(scene, found))
    assert "tongue_unknown" in shown(scene, lost) and np.isfinite(lost).all()


def test_a_sensor_on_the_velum_moves_it(spoken):
    height = np.where(spoken.time > 1, 20.0, 17.0)
    tracks = spoken.select(made.TONGUE_XZ).with_channels({"velum_x": 0 * height - 60, "velum_z": height})
    nasal = pose_rows(Tract().describe(tracks), Tract())[:, DRIVERS.index("nasal")]
    assert nasal.tolist() == (spoken.time <= 1).tolist()


@pytest.mark.parametrize("origin", [(0, 0), (3, 11), (-6, -8), (90, -40)])
def test_the_head_is_the_same_wherever_the_laboratory_puts_its_origin(spoken, origin):
    points = coordinates(anatomy.REST)
    moved = Tracks.from_array(spoken.time, spoken.array(points) - np.tile(origin, 6), points)
    tract = adapt_tract(moved)
    assert np.abs(tract.rest["jaw"] - spoken.array(["jaw_x", "jaw_z"]).mean(axis=0)).max() < 3
    assert max(overlaps(tract, tract.describe(moved.frames(slice(None, None, 15)))).values()) < TOUCHING


def test_no_line_of_an_estimate_crosses_another(clean):
    assert max(overlaps(Tract(), clean.frames(slice(None, None, 2))).values()) < TOUCHING


@pytest.mark.parametrize("name", RELEASED_FITS)
def test_each_real_sample_is_fitted_and_drawn_without_crossings(samples, name):
    motion, palate = samples[name]
    tract = adapt_tract(motion, palate)
    assert fit_error(tract, motion) < RELEASED_FITS[name] + 0.005
    drawn = tract.describe(motion.frames(slice(None, None, 1 + len(motion) // 40)))
    assert crossings(tract.outlines(np.nan_to_num(drawn.array(anatomy.PARAMETERS))), tract.roof) == (0, 0)
    assert max(overlaps(tract, drawn).values()) < TOUCHING


def test_one_hprc_sentence_closes_its_stops_and_not_its_open_vowels(samples, data):
    motion, _ = samples["HPRC"]
    tracks = adapt_tract(motion).describe(motion)
    phones = read_labels(data / "formats/mview-mat/F01_B01_S01_R01_N.mat")["phones"]

    def least(part, label):
        during = [(tracks.time >= start) & (tracks.time <= end) for start, end, own in phones if own == label]
        return max(tracks[f"{part}_constriction_degree"][frames].min() for frames in during)

    assert least("tip", "D") < 1 and least("tip", "N") < 1.5 and least("body", "K") < 1
    assert least("tip", "AE1") > 2 and least("tip", "AA1") > 2


def test_another_speakers_take_keeps_its_movement_about_the_hosts_means(clean, spoken):
    assert carried_into(clean, Tract(), replace(clean), Tract()) is clean
    host = spoken.with_channels({name: spoken[name] + 5 for name in coordinates(anatomy.REST)})
    carried = carried_into(clean, Tract(), host, adapt_tract(host))
    height = clean["tongue_tip_z"] - clean["tongue_tip_z"].mean() + host["tongue_tip_z"].mean()
    np.testing.assert_allclose(carried["tongue_tip_z"], height, atol=0.001)
    assert {"tongue_tip_z_sd", "velum", "tip_raise"} <= set(carried)


def test_the_pages_json_gives_the_figures_points(scene):
    pose, sent = (
        at_rest(tongue_tip_z=3, jaw_z=-4, velum=1),
        json.loads(json.dumps(scene.to_json(), allow_nan=False)),
    )
    for shape, own in zip(scene.side.shapes, sent["side"]["shapes"], strict=True):
        points, terms = np.array(own["rest"]), own["terms"]
        np.add.at(points, terms["coordinate"], np.array(terms["weight"]) * pose[terms["driver"]])
        np.testing.assert_allclose(points.reshape(-1, 2), shape.at(pose), atol=0.1)
        assert {own["fill"], own["stroke"]} <= {None, *COLOURS["dark"]}
