"""C3D files, written by ezc3d or byte by byte."""

import struct

import ezc3d
import numpy as np
import pytest

from tonguetrace import read_motion


def write(path, points, labels, first_frame=0):
    capture = ezc3d.c3d()
    capture["parameters"]["POINT"]["RATE"]["value"] = [100]
    capture["parameters"]["POINT"]["LABELS"]["value"] = labels
    capture["header"]["points"]["first_frame"] = first_frame
    capture["data"]["points"] = np.vstack([points.T, np.ones((1, *points.T.shape[1:]))])
    capture.write(str(path))
    return path


def made(frames, markers):
    return np.random.default_rng(0).integers(10, 400, (frames, markers, 3)) / 4


@pytest.mark.parametrize(("frames", "markers"), [(3, 300), (70_000, 1)])
def test_more_markers_and_frames_than_the_header_can_count(tmp_path, caplog, frames, markers):
    points, labels = made(frames, markers), [f"M{number}" for number in range(markers)]
    tracks = read_motion(write(tmp_path / "a.c3d", points, labels))
    assert tracks.points == labels and not caplog.text
    np.testing.assert_array_equal(tracks.array(), points.reshape(frames, -1))


def test_a_crop_two_subjects_and_an_unseen_marker(tmp_path):
    points = made(50, 2)
    points[7, 1] = np.nan
    tracks = read_motion(write(tmp_path / "a.c3d", points, ["A:UL", "B:UL"], first_frame=200))
    assert tracks.points == ["A:UL", "B:UL"] and tracks.time[0] == 2
    np.testing.assert_array_equal(tracks.array(), points.reshape(50, -1))


def test_a_file_that_is_cut_off_gives_its_whole_frames_and_a_notice(tmp_path, caplog):
    points = made(1000, 2)
    path = write(tmp_path / "a.c3d", points, ["UL", "LL"])
    path.write_bytes(path.read_bytes()[:24_000])
    tracks = read_motion(path)
    assert 600 < len(tracks) < 750 and f"its {len(tracks)} of 1000 frames" in caplog.text
    np.testing.assert_array_equal(tracks.array(), points[: len(tracks)].reshape(-1, 6))


@pytest.mark.parametrize(
    ("processor", "order", "scale_and_rate"),
    [
        (84, "<", struct.pack("<f4xf", 0.25, 100)),
        (85, "<", bytes.fromhex("803f0000 00000000 c8430000")),  # the same two numbers on a VAX
        (86, ">", struct.pack(">f4xf", 0.25, 100)),
    ],
)
def test_scaled_integers_from_each_processor(tmp_path, processor, order, scale_and_rate):
    points = made(5, 2)
    header = b"\2\x50" + struct.pack(f"{order}5H", 2, 1, 1, 5, 0) + scale_and_rate
    header = header[:16] + struct.pack(f"{order}H", 3) + header[18:]
    with_residuals = np.dstack([points * 4, np.zeros((5, 2))]).reshape(5, 8)
    frames = np.column_stack([with_residuals, np.full(5, 77)]).astype(f"{order}i2")  # and an analog sample
    parameters = bytes([1, 0x50, 1, processor])
    (tmp_path / "a.c3d").write_bytes(
        header.ljust(512, b"\0") + parameters.ljust(512, b"\0") + frames.tobytes()
    )
    tracks = read_motion(tmp_path / "a.c3d")
    assert tracks.rate == 100
    np.testing.assert_array_equal(tracks.array(), points.reshape(5, 6))
