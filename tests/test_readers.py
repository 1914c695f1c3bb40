"""Motion files and labels: made ones with known values, and real ones against their own exports."""

import base64
import json
import struct
import subprocess
import sys
import time

import numpy as np
import pytest
from scipy.io import savemat

from tonguetrace import Layout, TonguetraceError, load_tracks, read_labels, read_motion
from tonguetrace.io.palate import read_palate
from tonguetrace.motion.sensors import with_standard_names

NAMES = ["TT", "UL"]


@pytest.fixture
def points():
    """Frames × two sensors × (x, y, z), moving smoothly, in whole hundredths of a mm."""
    rng = np.random.default_rng(0)
    return (rng.uniform(10, 60, (2, 3)) + rng.normal(0, 0.2, (40, 2, 3)).cumsum(axis=0)).round(2)


def lines(path, rows, separator="\t"):
    path.write_text("".join(separator.join(map(str, row)) + "\n" for row in rows))
    return path


def carstens(points, count):
    values = np.zeros((len(points), count, 7), "<f4")
    values[:, :2, :3] = points
    return values


def pos(path, points, count=16):
    header = f"AG50xDATA_V003\n00000128\nNumberOfChannels={count}\nSamplingFrequencyHz=100\n".encode()
    path.write_bytes(header.ljust(128, b"\0") + carstens(points, count).tobytes())
    return path


def est(path, points, kind="binary", order="<"):
    """As mngu0 has it: cm, with y backward."""
    names = [
        f"Channel_{3 * i + j} {name}_p{axis}" for i, name in enumerate(NAMES) for j, axis in enumerate("xyz")
    ]
    fields = [
        f"DataType {kind}",
        f"ByteOrder {'01' if order == '<' else '10'}",
        "NumFrames 40",
        "NumChannels 6",
        "BreaksPresent true",
    ]
    rows = np.column_stack(
        [np.arange(40) / 100, np.ones(40), (points[..., [1, 0, 2]] * [0.1, -0.1, 0.1]).reshape(40, -1)]
    )
    body = (
        rows.astype(f"{order}f4").tobytes()
        if kind == "binary"
        else "\n".join(" ".join(map(str, r)) for r in rows).encode()
    )
    path.write_bytes("\n".join(["EST_File Track", *fields, *names, "EST_Header_End\n"]).encode() + body)
    return path


def ssff(path, points):
    columns = "".join(f"Column {name}{axis} DOUBLE 1\n" for name in NAMES for axis in "xyz")
    header = f"SSFF -- (c) SHLRC\nMachine SPARC\nRecord_Freq 100\nStart_Time 0\n{columns}-----------------\n"
    path.write_bytes(header.encode() + points.astype(">f8").tobytes())
    return path


def c3d(path, points):
    import ezc3d

    capture = ezc3d.c3d()
    for key, value in (("RATE", [100]), ("LABELS", NAMES), ("UNITS", ["m"])):
        capture["parameters"]["POINT"][key]["value"] = value
    capture["data"]["points"] = np.vstack([points.T / 1000, np.ones((1, 2, 40))])
    capture.write(str(path))
    return path


def mview(path, points):
    entries = np.zeros((1, 3), [(name, object) for name in ("NAME", "SRATE", "SIGNAL")])
    entries[0] = [("AUDIO", 16000, np.zeros((6400, 1))), ("TT", 100, points[:, 0]), ("UL", 100, points[:, 1])]
    savemat(path, {"take": entries})
    return path


def timed(points, *before):
    return [[*(f(i) for f in before), *row] for i, row in enumerate(points.reshape(len(points), -1))]


def ndi(path, points, dialect):
    rows = [
        [
            "Time[s]",
            "MeasId",
            "WavId",
            *["Id", "Status", "X[mm]", "Y[mm]", "Z[mm]", "Q0", "Qx", "Qy", "Qz"] * 2,
        ]
    ]
    if dialect == "B":
        rows = [["Wav Time", *["P01", "Frame", "State", "Q0", "Qx", "Qy", "Qz", "Tx", "Ty", "Tz"] * 2]]
    for i, frame in enumerate(points):
        cells = [
            [0, 63, *p, 1, 0, 0, 0] if dialect == "A" else ["P01", i, "OK", 1, 0, 0, 0, *p] for p in frame
        ]
        rows.append([i / 100, *[i, i] * (dialect == "A"), *cells[0], *cells[1]])
    return lines(path, rows)


def seconds(i):
    return i / 100


FORMATS = {
    "8.pos": lambda path, p: pos(path, p, 8),
    "16.pos": pos,
    "24.POS": lambda path, p: pos(path, p, 24),
    "little.ema": est,
    "big.ema": lambda path, p: est(path, p, order=">"),
    "text.ema": lambda path, p: est(path, p, "ascii"),
    "a.TT": ssff,
    "a.c3d": c3d,
    "a.mat": mview,
    "a.tsv": lambda path, p: ndi(path, p, "A"),
    "b.tsv": lambda path, p: ndi(path, p, "B"),
    "a.trc": lambda path, p: lines(
        path,
        [
            ["PathFileType", 4],
            ["DataRate", "CameraRate", "NumFrames", "NumMarkers", "Units"],
            [100, 100, 40, 2, "cm"],
            ["Frame#", "Time", "TT", "", "", "UL", "", ""],
            ["", "", "X1", "Y1", "Z1", "X2", "Y2", "Z2"],
            *timed(p / 10, int, seconds),
        ],
    ),
    "vicon.csv": lambda path, p: lines(
        path,
        [
            ["Trajectories"],
            [100],
            ["", "", "S:TT", "", "", "S:UL", "", ""],
            ["Frame", "Sub Frame", *"XYZXYZ"],
            ["", "", *["mm"] * 6],
            *timed(p, lambda i: i + 1, lambda i: 0),
        ],
        ",",
    ),
    "qualisys.tsv": lambda path, p: lines(
        path, [["NO_OF_FRAMES", 40], ["FREQUENCY", 100], ["MARKER_NAMES", *NAMES], *timed(p)]
    ),
    "plain.csv": lambda path, p: lines(
        path, [["time", *(f"{n}_{a}" for n in NAMES for a in "xyz")], *timed(p, seconds)], ","
    ),
    "ms.txt": lambda path, p: lines(
        path, [["Time(ms)", *(f"{n}.{a}" for n in NAMES for a in "XYZ")], *timed(p, lambda i: 10 * i)], " "
    ),
}


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_gives_our_units_axes_and_clock(tmp_path, points, name):
    tracks = read_motion(FORMATS[name](tmp_path / name, points))
    np.testing.assert_allclose(tracks.array()[:, :6], points.reshape(40, 6), atol=1e-4)
    np.testing.assert_allclose(tracks.time, np.arange(40) / 100, atol=1e-6)
    assert tracks.points[:2] in (NAMES, ["ch1", "ch2"])


@pytest.mark.parametrize("name", [name for name in FORMATS if name not in ("8.pos", "24.POS")])
def test_damage_gets_one_line_or_the_part_that_can_be_used(tmp_path, points, name):
    path, rng = FORMATS[name](tmp_path / name, points), np.random.default_rng(1)
    whole, started = path.read_bytes(), time.monotonic()
    damaged = [whole[:cut] for cut in (1, 20, len(whole) // 3, len(whole) - 3)]
    damaged += [
        whole.replace(b"=16", b"=999999999").replace(b"s 6", b"s 999999999").replace(b"E 1", b"E 999999999")
    ]
    for _ in range(3 if name == "a.c3d" else 40):
        changed = np.frombuffer(whole, np.uint8).copy()
        changed[rng.integers(min(len(whole), rng.choice([200, 10**6])), size=4)] = rng.integers(256, size=4)
        damaged.append(changed.tobytes())
    for content in damaged:
        path.write_bytes(content)
        try:
            assert len(read_motion(path)) <= 500
        except TonguetraceError as error:
            assert name in str(error) and "\n" not in str(error)
    assert time.monotonic() - started < 120


def test_c3d_is_read_from_a_plain_script(tmp_path, points):
    c3d(tmp_path / "a.c3d", points)
    (tmp_path / "script.py").write_text("import tonguetrace\nprint(len(tonguetrace.read_motion('a.c3d')))")
    assert subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path).split() == [b"40"]


def test_headers_that_claim_huge_arrays_are_refused(tmp_path, points):
    with open(tmp_path / "a.npy", "wb") as file:
        np.lib.format.write_array_header_1_0(
            file, {"descr": "<f8", "fortran_order": False, "shape": (10**12, 3)}
        )
    path = c3d(tmp_path / "a.c3d", points)
    path.write_bytes(path.read_bytes()[:2] + struct.pack("<4H", 60000, 0, 1, 60000) + path.read_bytes()[10:])
    for name in ("a.npy", "a.c3d"):
        with pytest.raises(TonguetraceError, match=name):
            read_motion(tmp_path / name, Layout(rate=100, columns=3))


def test_a_headerless_pos_needs_a_count_that_fits(tmp_path, points, run):
    (path := tmp_path / "a.pos").write_bytes(carstens(points, 12).tobytes())
    assert "--channels" in run("convert", path, "-o", tmp_path / "a.csv", fails=True)
    for count in (7, 8, 16):  # 8 and 16 divide the size, but scramble the sensors
        assert "do not fit" in run("convert", path, "--channels", count, "-o", tmp_path / "a.csv", fails=True)
    run("convert", path, "--channels", 12, "-o", tmp_path / "a.csv")
    tracks = load_tracks(tmp_path / "a.csv")
    np.testing.assert_allclose(tracks["ch2_z"], points[:, 1, 2], atol=1e-5)
    assert tracks.rate == 200 and np.isnan(tracks["ch3_x"]).all()


@pytest.mark.parametrize("code", ["", "NaN", "NA", "1000000", "-3.697314E28"])
def test_missing_samples_are_never_positions(tmp_path, points, code):
    rows = [["time", *(f"{n}_{a}" for n in NAMES for a in "xyz")], *timed(points, seconds)]
    rows[1][1:7], rows[5][1:4] = [code] * 6, [code] * 3
    tracks = read_motion(lines(tmp_path / "a.csv", rows, ","))
    assert np.flatnonzero(np.isnan(tracks["TT_z"])).tolist() == [0, 4]
    assert np.flatnonzero(np.isnan(tracks["UL_z"])).tolist() == [0]


def test_plain_arrays_units_and_axes(tmp_path, points, run, caplog):
    np.save(tmp_path / "a.npy", (points[..., [0, 2]] * [-100, 100]).reshape(40, 4))
    savemat(tmp_path / "a.mat", {"anything": np.dstack([points / 10, points]).reshape(40, 12)})
    flat = read_motion(tmp_path / "a.npy", Layout(rate=100, units="mm/100", axes="back,up", sensors=NAMES))
    np.testing.assert_allclose(flat.array(["UL_x", "UL_z"]), points[:, 1, [0, 2]])
    assert np.isnan(flat["UL_y"]).all()
    np.testing.assert_allclose(
        read_motion(tmp_path / "a.mat", Layout(100, "cm", columns=6)).array(), points.reshape(40, 6)
    )
    assert "--rate" in run(
        "convert", tmp_path / "a.mat", "--columns", 6, "-o", tmp_path / "a.csv", fails=True
    )
    run("convert", tmp_path / "a.npy", "--rate", 100, "--channels", 2, "-o", tmp_path / "a.csv")
    assert "no mouth does" in caplog.text


def test_a_spreadsheets_csv_reads_as_the_clean_one(tmp_path, points):
    text = FORMATS["plain.csv"](tmp_path / "clean.csv", points).read_text()
    saved = "\ufeffTake 1;;\r\n;;\r\n" + text.replace(",", ";").replace(".", ",").replace(
        "\n", "\r\n;;;\r\n", 3
    )
    (tmp_path / "saved.csv").write_text(saved, "utf-8", newline="")
    np.testing.assert_array_equal(read_motion(tmp_path / "saved.csv").array(), points.reshape(40, 6))
    (tmp_path / "saved.csv").write_text(
        saved.replace(f"{points[9, 0, 0]}".replace(".", ","), "1.234,5"), "utf-8", newline=""
    )
    with pytest.raises(TonguetraceError, match=r"line \d+: '1.234,5'"):
        read_motion(tmp_path / "saved.csv")


def test_a_missing_axis_is_refused_and_a_cut_off_row_is_left_out(tmp_path, points, caplog):
    text = FORMATS["plain.csv"](tmp_path / "a.csv", points).read_text()
    (tmp_path / "a.csv").write_text(text[:-16])
    assert len(read_motion(tmp_path / "a.csv")) == 39 and "cut off" in caplog.text
    (tmp_path / "a.csv").write_text("\n".join(line.rpartition(",")[0] for line in text.splitlines()))
    with pytest.raises(TonguetraceError, match="UL has no z"):
        read_motion(tmp_path / "a.csv")


def test_sensors_are_found_by_name_and_place(tmp_path):
    header = ["time", *(f"{n}_{a}" for n in ("ul", "TB", "TM", "TT") for a in "xz")]
    tracks = with_standard_names(
        read_motion(lines(tmp_path / "a.csv", [header, [0, 9, 1, -50, 2, -30, 3, -10, 4]], ","))
    )
    assert [tracks[f"{p}_z"][0] for p in ("upper_lip", "tongue_dorsum", "tongue_body", "tongue_tip")] == [
        1,
        2,
        3,
        4,
    ]


def test_real_carstens_against_its_text_export(data):
    binary, text = (read_motion(data / f"formats/ag501-pos/reidy/0021.{kind}") for kind in ("pos", "txt"))
    assert list(binary) == list(text) and len(binary) == 5021
    np.testing.assert_allclose(binary.array(), text.array(), atol=0.00501)
    assert len(read_motion(data / "formats/ag501-pos/rticulate/0025.pos", Layout(channels=12))) == 20


def test_real_ssff_against_its_text(data, tmp_path):
    tip, text = (read_motion(data / f"formats/ag501-ascii-ssff/sf2_0005.{kind}") for kind in ("TT", "txt"))
    np.testing.assert_allclose(tip.array(["TT_x", "TT_y", "TT_z"]), text.array()[:, :3], atol=1e-4)
    bundle = json.loads((data / "formats/emu-ssff-json/dfgspp_mo1_prosody_0020_bndl.json").read_text())
    (tmp_path / "a.t_tip").write_bytes(
        next(base64.b64decode(f["data"]) for f in bundle["ssffFiles"] if f["fileExtension"] == "t_tip")
    )
    assert len(read_motion(tmp_path / "a.t_tip").points) == 1


def test_real_c3d_against_its_vicon_export(data):
    binary, text = (
        read_motion(data / "formats/mocap-c3d-trc-csv/pyomeca" / name)
        for name in ("markers_analogs.c3d", "markers.csv")
    )
    assert binary.points == text.points
    np.testing.assert_allclose(binary.array(), text.array(), rtol=6e-6)


@pytest.mark.parametrize(
    ("name", "frames", "channel", "frame", "value"),
    [
        ("mocap-c3d-trc-csv/pyomeca/markers.trc", 93, "ASISl_y", 1, 81.0119),
        ("qualisys-tsv/Measurement1.tsv", 2000, "New 0002_z", 0, 97.003),
        ("mocha/fsew0_001.ema", None, "ch5_x", 0, -11.18862305),
        ("ndi-wave-tsv/marquette/sub003_oe.tsv", None, "ch2_y", 0, -51.090706),
        ("ndi-wave-tsv/ematoblender/Example3.tsv", 100, "ch2_x", 0, np.nan),
        ("ndi-wave-tsv/berkeley/knight_occlusal_001.tsv", None, "ch1_z", 0, -147.199),
        ("ndi-wave-tsv/berkeley/human_test_with_6dref_000.tsv", None, "ch1_x", 0, np.nan),
        ("xrmb-txy/jw11_tp005.txy", 730, "T1_x", 0, np.nan),
    ],
)
def test_real_text_formats(data, name, frames, channel, frame, value):
    tracks = read_motion(data / "formats" / name)
    assert frames in (None, len(tracks)) and np.nanmax(np.abs(tracks.array())) < 3000
    assert tracks[channel][frame] == pytest.approx(value, nan_ok=True)


def test_real_mview_labels_and_palates(data):
    path = data / "formats/mview-mat/F01_B01_S01_R01_N.mat"
    assert [label for _, _, label in read_labels(path)["words"]][1:3] == ["THE", "BIRCH"]
    assert with_standard_names(read_motion(path))["tongue_dorsum_x"].mean() == pytest.approx(-48.7, abs=0.1)
    assert read_palate(data / "formats/xrmb-txy/jw11_pal.dat")[0] == pytest.approx([-4, 4.433])
