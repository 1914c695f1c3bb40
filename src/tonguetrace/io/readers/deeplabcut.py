"""DeepLabCut's CSV: a row for each picture, with x, y and a likelihood for each body part."""

import re
from pathlib import Path

import numpy as np

from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.io.readers.contours import runs_along_x, with_contour_first
from tonguetrace.io.readers.raw import Layout, MotionFile, RawMotion
from tonguetrace.io.units import PIXELS
from tonguetrace.tracks import TONGUE

_MIN_LIKELIHOOD = 0.6  # DeepLabCut's own default, `pcutoff`
_ON_THE_TONGUE = re.compile(r"tongue|vallecula|contour|knot", re.I)
_NUMBERED = re.compile(r"(p|pt|point|bodypart|t|)[\s_]?\d+", re.I)
_FEWEST_POINTS = 3
_COORDINATES = ("x", "y", "z", "likelihood")


def read_deeplabcut(file: MotionFile, layout: Layout) -> RawMotion:
    table = file.table
    header = {row[0].lower(): row for row in table.header}
    columns = _columns_by_part(header)
    # A project with several cameras has x, y and z, in the unit of its calibration.
    is_flat = "z" not in header["coords"]
    axes = "xy" if is_flat else "xyz"
    positions = table.columns(np.array([[part[axis] for axis in axes] for part in columns.values()]))
    if "likelihood" in header["coords"]:
        likelihood = table.columns([part["likelihood"] for part in columns.values()])
        _blank_unlikely(file.path, positions, likelihood, layout.min_likelihood)
    if not is_flat:
        return RawMotion(positions, list(columns), frames=table.columns(0))
    names, contour = list(columns), _contour(list(columns))
    picture_axes = "back,down" if _faces_left(positions, names, contour) else "forward,down"
    if contour:
        positions, names = with_contour_first(positions, names, contour, layout.axes or picture_axes)
    return RawMotion(positions, names, frames=table.columns(0), units=PIXELS, axes=picture_axes)


def _columns_by_part(header: dict[str, list[str]]) -> dict[str, dict[str, int]]:
    parts = header["bodyparts"]
    if len(set(header.get("individuals", [])[1:])) > 1:
        parts = [f"{one}:{part}" for one, part in zip(header["individuals"], parts, strict=True)]
    columns: dict[str, dict[str, int]] = {}
    for column, (part, coordinate) in enumerate(zip(parts, header["coords"], strict=False)):
        if column and coordinate.lower() in _COORDINATES:
            columns.setdefault(part, {})[coordinate.lower()] = column
    return columns


def _blank_unlikely(path: Path, positions: np.ndarray, likelihood: np.ndarray, least: float | None) -> None:
    least = _MIN_LIKELIHOOD if least is None else least
    if not 0 <= least <= 1:
        raise TonguetraceError(f"{path}: a likelihood lies from 0 to 1, and cannot be {least}")
    if (unlikely := likelihood < least).any():
        positions[unlikely] = np.nan
        notices.warning(
            f"{path}: {unlikely.sum()} of {unlikely.size} points have a likelihood under {least:g}, "
            "and count as missing; --min-likelihood changes that"
        )


def _contour(parts: list[str]) -> list[int]:
    """The parts that trace the tongue. Those under our names for sensors stay flesh points."""
    traced = [i for i, part in enumerate(parts) if _ON_THE_TONGUE.search(part)]
    traced = traced or [i for i, part in enumerate(parts) if _NUMBERED.fullmatch(part)]
    are_sensors = {parts[i] for i in traced} <= {*TONGUE, "tongue_blade"}
    return traced if len(traced) >= _FEWEST_POINTS and not are_sensors else []


def _faces_left(positions: np.ndarray, names: list[str], contour: list[int]) -> bool:
    """By custom the tip is on the picture's right, but a part named for it shows where it really is."""
    tips = [place for place, point in enumerate(contour) if "tip" in names[point].lower()]
    if not tips:
        return False
    ends_at_the_tip = tips[0] >= len(contour) / 2
    return runs_along_x(positions[:, contour]) != ends_at_the_tip
