"""Trackers, and every kind of video that users bring."""

import functools
import http.server
import threading

import cv2
import numpy as np
import pytest

from simulation import made
from simulation.still_face import still_face_spread
from tonguetrace import TonguetraceError, invert, load_tracks, measure_face
from tonguetrace.face import appearance, mesh_model, stereo
from tonguetrace.face.alike_frames import mean_of_alike, thumbnail
from tonguetrace.face.columns import APPEARANCE, face_tracks
from tonguetrace.face.general_appearance import general_components, pixel_features
from tonguetrace.face.lip_opening import mouth_height
from tonguetrace.face.measuring import FaceVideo
from tonguetrace.io.sound import read_sound
from tonguetrace.io.video import read_pictures


def follows(measured, true):
    return np.corrcoef(measured[np.isfinite(measured)], true[np.isfinite(measured)])[0, 1]


def drawn_mouth(height):
    return cv2.resize(made.face(height)[155:205, 120:200], (33, 23), interpolation=cv2.INTER_AREA)


def test_the_template_tracker_measures_a_drawn_mouth(tmp_path, run, talking):
    path, height = talking
    run(
        "face",
        path,
        "--tracker",
        "template",
        "--appearance",
        "independent",
        "--draw",
        tmp_path / "drawn.mp4",
        "-o",
        tmp_path / "a.csv",
    )
    tracks = load_tracks(tmp_path / "a.csv")
    assert follows(tracks["mouth_height"], height) > 0.9 and tracks["mouth_height"][height == 0].max() < 1
    assert np.polyfit(height, tracks["mouth_height"], 1)[0] == pytest.approx(1, abs=0.3)
    assert tracks.provenance["protrusion"] == "inferred" and "appearance_10" in tracks
    assert len(list(read_pictures(tmp_path / "drawn.mp4"))) == len(height)


def test_without_the_model_invert_goes_on_says_so_and_records_it(talking, caplog):
    tracks = invert(talking[0])
    assert (tracks.provenance["use"], tracks.provenance["tracker"]) == ("both", "template")
    assert len(caplog.messages) == 1 and "using the template tracker" in caplog.text
    with pytest.raises(TonguetraceError, match="could not be downloaded"):
        measure_face(talking[0], tracker="landmarks")


def test_the_model_is_downloaded_once_and_checked(tmp_path, monkeypatch):
    import hashlib

    (tmp_path / "model.task").write_bytes(b"weights")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("TONGUETRACE_FACE_MODEL_URL", f"http://127.0.0.1:{server.server_port}/model.task")
        with pytest.raises(mesh_model.NoFaceModelError):
            mesh_model.face_model()
        mesh_model._failures.clear()
        monkeypatch.setattr(mesh_model, "SHA256", hashlib.sha256(b"weights").hexdigest())
        assert mesh_model.face_model().read_bytes() == b"weights"
        server.shutdown()
    assert mesh_model.face_model().read_bytes() == b"weights"


def test_times_come_from_the_container(tmp_path, speech, clean):
    times = np.cumsum(np.random.default_rng(0).choice([0.02, 0.04, 0.08], 30)).round(3)
    path = made.video(
        tmp_path / "a.mkv", [made.face(5)] * 30, speech, times=times - times[0], sound_starts=0.5
    )
    np.testing.assert_allclose(measure_face(path, tracker="template").time, times - times[0], atol=1e-6)
    late = invert(path, use="sound")
    assert len(late) == len(clean) + 25 and made.distance(late.frames(slice(25, None)), clean) < 0.5


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_rotation_metadata_is_applied(tmp_path, turns):
    image = made.face(8)
    path = made.video(tmp_path / "a.mp4", [np.rot90(image, -turns)] * 2, rotation=90 * turns)
    assert np.abs(next(read_pictures(path)).whole().astype(int) - image).mean() < 3


def test_a_covered_face_leaves_nan_rows_and_a_wider_spread(tmp_path, talking, speech, clean):
    images = [
        made.face(h) if not 30 <= i < 55 else np.full((280, 320, 3), 90, np.uint8)
        for i, h in enumerate(talking[1])
    ]
    path = made.video(tmp_path / "a.mp4", images, speech)
    face = measure_face(path, tracker="template")
    assert np.flatnonzero(np.isnan(face["mouth_height"]))[[0, -1]].tolist() == pytest.approx([30, 55], abs=1)
    assert len(face) == len(images) and face["confidence"][40] == 0
    both, whole = (invert(p, tracker="template").at([1.7]) for p in (path, talking[0]))
    assert both["lower_lip_z_sd"] > 1.2 * whole["lower_lip_z_sd"] and np.isfinite(both.array()).all()


def test_a_silent_film_and_sound_in_a_file_of_its_own(tmp_path, talking, speech, clean):
    silent = made.video(tmp_path / "a.mp4", [made.face(h) for h in talking[1]])
    alone = invert(silent, tracker="template")
    assert alone.provenance["use"] == "face" and made.r(alone, clean, ["lip_aperture"]) > 0.8
    assert alone["tongue_body_z_sd"].mean() > 1.2 * np.median(clean["tongue_body_z_sd"])
    assert (
        invert(made.wav(tmp_path / "a.wav", speech), video=silent, tracker="template").provenance["use"]
        == "both"
    )
    with pytest.raises(TonguetraceError, match="no sound track"):
        invert(silent, use="sound")


def test_of_two_faces_the_one_that_speaks_is_followed(tmp_path, talking, speech):
    height = talking[1]
    images = [
        np.hstack([made.face(other), made.face(own)])
        for own, other in zip(height, np.roll(height[::-1], 9), strict=True)
    ]
    assert (
        follows(
            measure_face(made.video(tmp_path / "a.mp4", images, speech), tracker="template")["mouth_height"],
            height,
        )
        > 0.9
    )


def test_a_mouth_only_camera_is_told_what_it_needs(tmp_path, run):
    path = made.video(
        tmp_path / "a.mp4", [cv2.resize(made.face(h)[155:205, 120:200], (320, 200)) for h in range(12)]
    )
    assert "--mouth-box" in run("face", path, "--tracker", "template", "-o", tmp_path / "a.csv", fails=True)
    assert "does not fit" in run(
        "face", path, "--mouth-box", "0,0,999,99", "-o", tmp_path / "a.csv", fails=True
    )
    run("face", path, "--mouth-box", "0,0,320,200", "-o", tmp_path / "a.csv")
    assert abs(follows(load_tracks(tmp_path / "a.csv")["appearance_1"], np.arange(12))) > 0.9


def test_a_narrow_opening_is_not_sealed_and_closed_lips_are_whatever_the_mesh_makes_of_them():
    # The mesh leaves this speaker's closed lips 1 mm ajar, and misses the opening of a /w/.
    states = {"closed": (1.0, 1.8), "w": (1.1, 2.5), "open": (12.0, 6.0)}
    sequence = np.repeat(["closed", "w", "open", "closed"], [15, 5, 5, 15])
    height = mouth_height(*np.array([states[state] for state in sequence]).T)
    assert height[sequence == "closed"].max() == 0 and height[sequence == "w"].min() > 0.5
    assert height[sequence == "open"] == pytest.approx(12, abs=0.2)


def test_a_line_as_dark_as_resting_lips_is_an_opening_in_speech_where_closed_lips_press():
    states = {"rest": (0.1, 1.3), "w": (0.2, 1.45), "p": (0.1, 0.9), "open": (12.0, 6.0)}
    sequence = np.repeat(["rest", "open", "w", "open", "p", "open", "rest"], [20, 4, 3, 4, 3, 4, 20])
    height = mouth_height(*np.array([states[state] for state in sequence]).T)
    assert height[np.isin(sequence, ["rest", "p"])].max() == 0 and height[sequence == "w"].min() > 0.5


def test_flicker_goes_where_the_mouth_looks_the_same_and_a_brief_movement_stays():
    rng = np.random.default_rng(0)
    true = np.repeat([4.0, 9.0, 4.0, 1.0], [30, 1, 30, 30])
    thumbnails = np.array([thumbnail(pixel_features(drawn_mouth(height)[None])) for height in true])
    flicker = rng.normal(0, 0.5, len(true)) * (true != 9)
    steady = mean_of_alike((true + flicker)[:, None], thumbnails)[:, 0]
    assert np.std(steady - true) < 0.2 and steady[30] == pytest.approx(9, abs=0.05)


def test_the_general_appearance_follows_the_mouth_and_not_a_mirror_or_the_exposure():
    mouths = np.array([drawn_mouth(height) for height in (0, 3, 6, 12)])
    mouths[:, :, :9] //= 2  # a shadow on one side
    components = general_components(pixel_features(mouths))
    np.testing.assert_allclose(general_components(pixel_features(mouths[:, :, ::-1])), components, atol=1e-3)
    dimmer = general_components(pixel_features(mouths * [0.7, 0.75, 0.8]))
    assert np.std(np.diff(dimmer - components, axis=0)) < 0.15 * np.std(np.diff(components, axis=0))


def test_independent_components_unmix_planted_sources():
    rng = np.random.default_rng(0)
    sources = rng.laplace(size=(2000, 3))
    pixels = (sources @ rng.normal(size=(3, 200))).astype(np.float32)
    found = pixels @ appearance.learn_basis(pixels, "independent", 3)
    assert (np.abs(np.corrcoef(found.T, sources.T)[:3, 3:]).max(axis=0) > 0.98).all()


def test_stereo_from_drawn_chessboards_to_lip_points(tmp_path, run):
    views, rng = made.stereo_views, np.random.default_rng(0)
    board = np.kron(
        np.pad(np.indices((7, 10)).sum(axis=0) % 2, 1, constant_values=1), np.full((40, 40), 255)
    ).astype(np.uint8)
    corners = np.array([[0, 0], [480, 0], [480, 360], [0, 360]], np.float32)
    for index in range(8):
        placed = (
            np.c_[(corners - [240, 180]) / 2, np.zeros(4)] @ cv2.Rodrigues(rng.normal(0, 0.3, 3))[0].T
            + [0, 0, 520]
            + rng.normal(0, 20, 3)
        )
        pair = [
            cv2.warpPerspective(
                board,
                cv2.getPerspectiveTransform(corners, view.astype(np.float32)),
                (640, 480),
                borderValue=255,
            )
            for view in views(placed)
        ]
        cv2.imwrite(str(tmp_path / f"{index}.png"), np.hstack(pair))
    run(
        "stereo",
        "calibrate",
        "--left",
        *tmp_path.glob("*.png"),
        "--split",
        "side-by-side",
        "--square",
        20,
        "-o",
        tmp_path / "rig.json",
    )
    lips = np.array([[[-25, 0, 500], [25, 0, 500], [0, -4, 488], [0, 5, 490]]] * 3, float)
    face = face_tracks(np.arange(3) / 25, np.full((3, 5), 9.0), np.ones((3, 3)))
    measured = stereo.stereo_measures(
        *(FaceVideo(face, view, None) for view in views(lips)),
        rig=stereo.StereoRig.load(tmp_path / "rig.json"),
    )
    expected = {
        "mouth_width": 50,
        "mouth_height": np.hypot(9, 2),
        "upper_lip_protrusion": 12,
        "lower_lip_protrusion": 10,
    }
    assert {name: measured[name][0] for name in expected} == pytest.approx(expected, abs=0.5)


def test_stereo_measures_a_video_with_both_views(tmp_path, run, talking):
    height, matrices = talking[1][:40], np.array([[[500.0, 0, 160], [0, 500, 140], [0, 0, 1]]] * 2)
    stereo.StereoRig(
        matrices, np.zeros((2, 1, 5)), np.eye(3), np.array([-40.0, 0, 0]), np.array([320, 280]), np.array(0.0)
    ).save(tmp_path / "rig.json")
    path = made.video(
        tmp_path / "a.mp4",
        [np.hstack([made.face(h, shift=(20, 0)), made.face(h, shift=(-20, 0))]) for h in height],
    )
    run(
        "stereo",
        "measure",
        path,
        "--split",
        "side-by-side",
        "--rig",
        tmp_path / "rig.json",
        "--tracker",
        "template",
        "-o",
        tmp_path / "a.csv",
    )
    tracks = load_tracks(tmp_path / "a.csv")
    assert (
        np.median(tracks["upper_lip_x"]) == pytest.approx(-500, rel=0.03)
        and follows(tracks["mouth_height"], height) > 0.85
    )


@pytest.mark.usefixtures("face_model")
class TestLandmarksOnRealFaces:
    def test_lips_close_and_open_and_agree_with_the_sound(self, data):
        face = measure_face(data / "grid/s1/bbaf2n.mp4")
        assert (
            face.provenance["tracker"] == "landmarks"
            and face["mouth_height"].min() == 0
            and face["mouth_height"].max() > 8
        )
        both = invert(data / "grid/s1/bbaf2n.mp4")
        assert both.provenance["use"] == "both" and both.provenance["face_lag"] == 0
        assert follows(both.at(face.time)["lip_aperture"], face["mouth_height"]) > 0.95

    @pytest.mark.parametrize("frame", [22, 35])
    def test_a_still_mouth_stays_still_while_the_head_moves(self, data, tmp_path, frame):
        image = list(read_pictures(data / "grid/s1/bbaf2n.mp4"))[frame].whole()
        assert (still_face_spread(image, tmp_path) < [0.3, 0.5]).all()

    def test_in_speech_the_lips_are_sealed_for_p_alone(self, data):
        # "set white with p two now" lasts from frame 14 to 51, and /p/ is seen to close in 33 to 35.
        height = measure_face(data / "grid/s1/swwp2n.mp4")["mouth_height"]
        assert (14 + np.flatnonzero(height[14:52] < 0.1)).tolist() == [33, 34, 35]

    def test_a_saved_table_gives_what_its_video_gives(self, data, tmp_path):
        video, table = data / "grid/s2/swwp2s.mpg", tmp_path / "face.csv"
        measure_face(video).save(table)
        table.with_suffix(".csv.json").unlink()
        assert made.distance(invert(video, face=table, use="face"), invert(video, use="face")) < 0.01

    def test_appearance_brings_an_unseen_speakers_tongue_nearer_to_that_from_sound(self, data):
        gains = []
        for video in sorted((data / "grid/s30").glob("*.mpg")):
            face, heard = measure_face(video), invert(video, use="sound")
            measures = face.select(name for name in face if name not in APPEARANCE)
            without, whole = (invert(video, face=given, use="face") for given in (measures, face))
            gains.append(made.r(whole.at(heard.time), heard) - made.r(without.at(heard.time), heard))
        assert np.mean(gains) > 0.01

    def test_confidence_falls_when_the_face_is_too_small_to_measure(self, data, tmp_path):
        image = next(read_pictures(data / "grid/s1/bbaf2n.mp4")).whole
        small, large = (
            measure_face(made.video(tmp_path / "a.mp4", [image(side)] * 2)) for side in (100, 360)
        )
        assert small["confidence"].max() < 0.4 and large["confidence"].min() > 0.95

    def test_damaged_clips_keep_their_rows(self, data):
        faces = [measure_face(path) for path in sorted((data / "grid/damaged").glob("*.mpg"))]
        assert sorted((len(face), np.isnan(face["mouth_height"]).sum()) for face in faces) == [
            (74, 0),
            (75, 12),
        ]

    def test_of_two_real_faces_the_heard_one_is_followed(self, data, tmp_path):
        paths = data / "grid/s1/bbaf2n.mp4", data / "grid/s1/lwbs1s.mp4"
        images = [
            np.hstack([picture.whole() for picture in pair])
            for pair in zip(*map(read_pictures, paths), strict=True)
        ]
        for path in paths:
            both = invert(made.video(tmp_path / "a.mp4", images, read_sound(path, sample_rate=16000).samples))
            alone = measure_face(path)
            assert follows(both.at(alone.time)["lip_aperture"], alone["mouth_height"]) > 0.9
