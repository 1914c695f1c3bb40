"""What the sensors show to be wrong: within one take, and across a speaker's takes."""

import re
from collections.abc import Collection, Iterator, Mapping

import numpy as np

from tonguetrace.corpus.findings import Finding, Kind
from tonguetrace.io.units import PIXELS
from tonguetrace.motion.cleaning import MAX_GAP, runs
from tonguetrace.motion.contours import contour_points
from tonguetrace.motion.means import known_mean
from tonguetrace.motion.plausibility import implausible_range, misplaced_sensors
from tonguetrace.tracks import POINTS, Tracks, coordinates

# In mm between a take's mean position and the speaker's usual one. Sentences differ by a few mm, a
# sensor that is glued back by 10 or more, and a smile alone moves a lip corner by over 10.
MOVED, MOVED_CORNER = 10.0, 15.0
LOOSE = 35.0  # mm from the usual position, which no articulator reaches
_LOOSE_SHARE = 0.03  # of a take's frames. Fewer are spikes, which prepare takes out.
_ONE_SITTING = 0.6 * MOVED
_OFF_THE_FACE = 150.0  # mm from the other sensors
_REFERENCE = re.compile(r"ref|head|nose|nasion|bridge|mastoid|(^|_)ear($|_)", re.IGNORECASE)
_MOST_CANDIDATES = 200


def within_take(name: str, motion: Tracks, axes: str | None) -> Iterator[Finding]:
    """`axes` are the description's, so that a fix can be given in its terms."""
    if doubt := implausible_range(motion):
        yield Finding(name, "units", doubt)
    elif doubt := misplaced_sensors(motion, axes):
        yield Finding(name, "anatomy", doubt)
    for point in _sensors(motion):
        gaps = runs(np.isnan(motion[f"{point}_z"]))
        lengths = (gaps[:, 1] - gaps[:, 0]) / motion.rate if len(gaps) else np.zeros(1)
        if lengths.max() > MAX_GAP and _is_alive(motion, point):
            start = motion.time[gaps[lengths.argmax(), 0]]
            message = f"{point} is missing for {lengths.max():.2f} s from {start:.2f} s"
            in_all = f", and for {lengths.sum():.2f} s in all" if len(gaps) > 1 else ""
            yield Finding(name, "gap", message + in_all)


def across_takes(speaker: str, takes: Mapping[str, Tracks], references: Collection[str]) -> Iterator[Finding]:
    """`takes` may be thinned to a few hundred frames each. A reference on the head is free to move."""
    for point in dict.fromkeys(point for motion in takes.values() for point in _sensors(motion)):
        alive = {name: motion for name, motion in takes.items() if _is_alive(motion, point)}
        if not alive:
            yield Finding.of_speaker(speaker, "dead", f"{point} never gives a position that moves")
            continue
        # Some corpora lack a lesser sensor in many takes, and lose nothing by it.
        kind: Kind = "dead" if point in POINTS and len(alive) >= len(takes) / 2 else "absent"
        for name in takes:
            if name not in alive:
                yield Finding(name, kind, f"{point} gives no position that moves")
        if point not in references and not _is_reference(point, next(iter(alive.values()))):
            yield from _moved(speaker, point, alive)


def _sensors(motion: Tracks) -> list[str]:
    """What is traced in a picture is not glued on: it slides, comes and goes, and may be in pixels."""
    is_traced = contour_points(motion) or PIXELS in motion.units.values()
    return [] if is_traced else motion.points


def _is_alive(motion: Tracks, point: str) -> bool:
    if f"{point}_z" not in motion or not np.isfinite(motion[f"{point}_z"]).any():
        return False
    # A reference sensor is still after head correction, but an articulator never is.
    return point not in POINTS or np.nanmax(motion[f"{point}_z"]) > np.nanmin(motion[f"{point}_z"])


def _is_reference(point: str, motion: Tracks) -> bool:
    """By its name, or by its place: where the others are relative to it, its own is in the room's frame."""
    if point in POINTS:
        return False
    live = [other for other in motion.points if _is_alive(motion, other)]
    places = {other: np.nan_to_num(known_mean(_path(motion, other))) for other in live}
    distance = np.linalg.norm(places[point] - np.median(list(places.values()), axis=0))
    return bool(_REFERENCE.search(point) or distance > _OFF_THE_FACE)


def _path(motion: Tracks, point: str) -> np.ndarray:
    unmeasured = np.full(len(motion), np.nan)
    return np.column_stack([motion.channels.get(name, unmeasured) for name in coordinates([point], "xyz")])


def _moved(speaker: str, point: str, takes: Mapping[str, Tracks]) -> Iterator[Finding]:
    paths = {name: _path(motion, point) for name, motion in takes.items()}
    means = np.nan_to_num([known_mean(path) for path in paths.values()])
    usual = _usual_place(means)
    for (name, path), mean in zip(paths.items(), means, strict=True):
        distance = np.linalg.norm(mean - usual)
        astray = np.mean(np.sqrt(np.nansum((path - usual) ** 2, axis=1)) > LOOSE)
        if distance > (MOVED_CORNER if "corner" in point else MOVED):
            yield Finding(
                name, "moved", f"{point} lies {distance:.1f} mm from its place in {speaker}'s other takes"
            )
        elif astray > _LOOSE_SHARE:
            yield Finding(name, "moved", f"{point} strays over {LOOSE:.0f} mm in {astray:.0%} of the take")


def _usual_place(means: np.ndarray) -> np.ndarray:
    """The middle of the largest cluster. A plain median would fall between two equal sittings."""
    candidates = means[:: 1 + len(means) // _MOST_CANDIDATES]
    near = np.linalg.norm(candidates[:, None] - means, axis=2) < _ONE_SITTING
    return np.median(means[near[near.sum(axis=1).argmax()]], axis=0)
