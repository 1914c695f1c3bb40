"""Scores of the tongue model and its drawing, for tests and benchmarks."""

import base64
import json
import tempfile
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.path import Path as Polygon

from tonguetrace import Layout, read_motion
from tonguetrace.io.palate import read_palate
from tonguetrace.motion.sensors import renamed, with_standard_names
from tonguetrace.tracks import Tracks
from tonguetrace.tract import anatomy
from tonguetrace.tract.pose import pose_rows
from tonguetrace.tract.scene import scene_of
from tonguetrace.tract.tongue import Tract


def fit_error(tract: Tract, motion: Tracks) -> float:
    """RMS over the tongue sensors' coordinates, in mm."""
    fitted = tract.sensors_at(Tracks.from_array(motion.time, tract.fit(motion), anatomy.PARAMETERS))
    return float(np.sqrt(np.nanmean((fitted.array() - motion.array(fitted)) ** 2)))


def crossings(outlines: np.ndarray, roof: np.ndarray) -> tuple[int, int]:
    """How many outlines cross the roof, and how many cross themselves, edge against edge."""

    def cross(first: np.ndarray, second: np.ndarray) -> bool:
        def straddles(line: np.ndarray, other: np.ndarray) -> np.ndarray:
            side = ((other[None] - line[:-1, None]) * np.diff(line).conj()[:, None]).imag
            return side[:, :-1] * side[:, 1:] < -1e-9

        return bool((straddles(first, second) & straddles(second, first).T).any())

    closed = np.concatenate([outlines, outlines[:, :1]], axis=1) @ [1, 1j]
    return sum(cross(line, roof @ [1, 1j]) for line in closed), sum(cross(line, line) for line in closed)


# Each line, and the areas that it must stay out of.
_KEPT_APART = {
    "tongue": (
        "upper_face",
        "velum_area",
        "skull",
        "epiglottis",
        "upper_tooth",
        "lower_tooth",
        "lower_lip_area",
    ),
    "throat": ("skull", "velum_area"),
    "velum": ("skull",),
    "lower_tooth": ("upper_tooth", "upper_face"),
    "upper_lip": ("upper_tooth", "lower_tooth"),
    "lower_lip": ("upper_face", "upper_tooth", "lower_tooth"),
    "nasal_floor": ("upper_tooth", "skull"),
    "jaw": ("tongue_area", "mandible", "hyoid"),
}


def overlaps(tract: Tract, tracks: Tracks) -> dict[tuple[str, str], float]:
    """For each line of the head and each area beside it, the most mm that it goes into that area."""
    shapes = {shape.name: shape for shape in scene_of(tract).side.shapes}
    deepest = {(name, area): 0.0 for name, areas in _KEPT_APART.items() for area in areas}
    for pose in pose_rows(tracks, tract):
        drawn = {name: shapes[name].at(pose) for name in set(chain(*deepest))}
        for name, area in deepest:
            points, edge = drawn[name], np.vstack([drawn[area], drawn[area][:1]])
            if len(inside := points[Polygon(edge).contains_points(points)]):
                deepest[name, area] = max(deepest[name, area], float(distances(inside, edge).max()))
    return deepest


def distances(points: np.ndarray, line: np.ndarray) -> np.ndarray:
    """From each point to the nearest place on a line."""
    offset, span = points[:, None] - line[:-1], np.diff(line, axis=0)
    share = ((offset * span).sum(axis=2) / (span**2).sum(axis=1).clip(1e-9)).clip(0, 1)
    return np.linalg.norm(offset - share[..., None] * span, axis=2).min(axis=1)


def real_takes(data: Path) -> dict[str, tuple[Tracks, np.ndarray | None]]:
    """Every sample of a real system that has tongue sensors, with its palate trace where it has one."""

    def read(name: str, sensors: str = "", **layout: Any) -> Tracks:
        names = sensors.split(",") if sensors else ()
        return with_standard_names(read_motion(data / "formats" / name, Layout(sensors=names, **layout)))

    xrmb, mocha = read("xrmb-txy/jw11_tp005.txy"), "mocha/fsew0_001.ema"
    return {
        "HPRC": (read("mview-mat/F01_B01_S01_R01_N.mat"), None),
        "XRMB": (xrmb, None),
        "XRMB with palate": (xrmb, read_palate(data / "formats/xrmb-txy/jw11_pal.dat")),
        "MOCHA": (read(mocha, ",JAW,UL,LL,TT,TB,TD,velum,,", units="mm/100", axes="back,up"), None),
        "AG501 tardis": (read("ag501-ascii-ssff/sf2_0005.txt", "TT,TB,TD,JAW,,UL,LL" + 9 * ","), None),
        "AG501 ema2wav": (read("ag501-pos/ema2wav/0023.pos", ",,,chin,TD,TB,TT,UL,LL" + 7 * ","), None),
        "AG501 reidy": (read("ag501-pos/reidy/0021.pos", ",,TB,TD,TT,UL,LL" + 9 * ","), None),
        "AG500": (
            read("ag501-pos/rticulate/0025.pos", ",,TD,TB,TT,,JAW,,,,LL,UL", axes="left,back,up"),
            None,
        ),
        "NDI Wave": (
            read("ndi-wave-tsv/marquette/sub003_oe_BPC.tsv", ",,JAW,TD,TT,LL,UL", axes="forward,up,right"),
            None,
        ),
        "EMU": (_emu_bundle(data / "formats/emu-ssff-json/dfgspp_mo1_prosody_0020_bndl.json"), None),
    }


def _emu_bundle(path: Path) -> Tracks:
    """The bundle holds one SSFF file for each sensor."""
    names = {"t_tip": "tongue_tip", "t_mid": "tongue_body", "t_back": "tongue_dorsum"}
    channels = {}
    with tempfile.TemporaryDirectory() as folder:
        for entry in json.loads(path.read_text("utf-8"))["ssffFiles"]:
            if (kind := entry["fileExtension"]) != "fms":
                (file := Path(folder, f"take.{kind}")).write_bytes(base64.b64decode(entry["data"]))
                sensor = read_motion(file, Layout(axes="left,back,up"))
                channels |= renamed(sensor, {sensor.points[0]: names.get(kind, kind)}).channels
    return Tracks(sensor.time, channels)
