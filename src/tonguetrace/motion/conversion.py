"""A motion file in another format, with all of the take that the format can hold."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

import numpy as np

from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.io.companions import Contents, Kind, read_companion
from tonguetrace.io.labels import Tiers, read_labels
from tonguetrace.io.loading import load_tracks
from tonguetrace.io.mview_writer import source_sound
from tonguetrace.io.own_parts import Part, is_foreign_mview, other_mview_fields, own_parts
from tonguetrace.io.palate import read_palate
from tonguetrace.io.paths import PathLike
from tonguetrace.io.readers.raw import Layout
from tonguetrace.io.saving import TRACK_SUFFIXES
from tonguetrace.io.take_saving import clock_losses, holds_a_take, save_take
from tonguetrace.io.writing import Output, claim
from tonguetrace.motion.derived import derive_channels
from tonguetrace.motion.plausibility import anatomy_fault
from tonguetrace.tracks import Tracks

if TYPE_CHECKING:
    from tonguetrace.io.sound import Sound


class _Contents(TypedDict):
    """What `save_take` writes with the tracks."""

    sound: "Sound | None"
    tiers: Tiers | None
    palate: np.ndarray | None


@dataclass(frozen=True)
class Conversion:
    path: Path
    tracks: Tracks
    left_out: tuple[str, ...]  # what the take has and the format cannot hold, such as "sound"


def convert(
    source: PathLike,
    output: PathLike,
    *,
    layout: Layout | None = None,
    orientations: bool = True,
    derived: bool = False,
    sound: PathLike | None = None,
    textgrid: PathLike | None = None,
    palate: PathLike | None = None,
    beside: bool = False,
    force: bool = False,
) -> Conversion:
    """Write a motion file, or saved tracks, in the format of `output`'s extension.

    An MVIEW file (`.mat`) also gets the take's sound, labels and palate: those named here, or else
    the source's own, or else those that lie beside it. Other formats hold only tracks, and a notice says
    what is left out; with `beside`, that goes to files next to the output. `derived` adds speeds,
    velocities, lip aperture and the like.

    >>> whole = convert("lab/pos/A_01.csv", "whole.mat", sound="lab/wav/A_01.wav")
    >>> convert(whole.path, "speeds.csv", derived=True).left_out
    ('sound',)
    """
    source, layout = Path(source), layout or Layout()
    given: dict[Part, PathLike | None] = {"sound": sound, "labels": textgrid, "palate": palate}
    named = {part: Path(path) for part, path in given.items() if path}
    inputs = [source, *named.values()]
    claimed = claim(output, suffixes=TRACK_SUFFIXES, inputs=inputs, force=force, command="convert")
    tracks = _checked_tracks(source, layout, orientations)
    files = dict.fromkeys(own_parts(source), source) | named
    if derived:
        trace = read_palate(files["palate"], layout) if "palate" in files else None
        tracks = derive_channels(tracks, palate=trace)
    _note_losses(tracks, claimed.path)
    if holds_a_take(claimed):
        _save_mview(tracks, claimed, source, files, layout)
        return Conversion(claimed.path, tracks, ())
    save_take(tracks, claimed, **_contents(files if beside else {}, layout), beside=True)
    parts = [] if beside else list(files)
    fields = other_mview_fields(source) if is_foreign_mview(source) else []
    _note_left_out(parts, fields, claimed.path)
    return Conversion(claimed.path, tracks, (*parts, *fields))


def _checked_tracks(source: Path, layout: Layout, orientations: bool) -> Tracks:
    tracks = load_tracks(source, layout, orientations=orientations)
    if not tracks.channels:
        raise TonguetraceError(f"{source}: has no channels to write")
    if doubt := anatomy_fault(tracks, layout.axes):
        notices.warning(f"{source}: {doubt}")
    return tracks


def _contents(files: dict[Part, Path], layout: Layout) -> _Contents:
    return {
        "sound": _read_sound(files["sound"]) if "sound" in files else None,
        "tiers": read_labels(files["labels"], recording=layout.recording) if "labels" in files else None,
        "palate": read_palate(files["palate"], layout, lateral=True) if "palate" in files else None,
    }


def _save_mview(
    tracks: Tracks, output: Output, source: Path, files: dict[Part, Path], layout: Layout
) -> None:
    original = source if is_foreign_mview(source) else None
    # The original's own parts are carried over as they are stored, but a palate turns with the sensors.
    turned = {"palate"} if layout.axes or layout.units else set()
    contents = _contents(
        {part: path for part, path in files.items() if path != original or part in turned}, layout
    )
    if "sound" not in files:
        contents["sound"] = source_sound(tracks) or _companion(_read_sound, source, "sound", tracks)
    if "labels" not in files:
        contents["tiers"] = _companion(read_labels, source, "labels", tracks)
    save_take(tracks, output, **contents, original=original)


def _companion(read: Callable[[Path], Contents], source: Path, kind: Kind, tracks: Tracks) -> Contents | None:
    found = read_companion(read, source, kind, origin=tracks.origin)
    return found[1] if found else None


def _read_sound(path: PathLike) -> "Sound":
    from tonguetrace.io.sound import read_sound

    return read_sound(path)


def _note_losses(tracks: Tracks, path: Path) -> None:
    suffix = path.suffix.lower()
    for loss in clock_losses(tracks, suffix):
        notices.warning(f"{path}: {loss}")
    if suffix == ".wav" and np.isnan(tracks.array()).any():
        notices.warning(f"{path}: cannot mark missing values, so they are 0")


def _note_left_out(parts: list[Part], fields: list[str], path: Path) -> None:
    if parts:
        notices.warning(
            f"{path}: cannot hold the take's {', '.join(parts)}; a .mat can, and --beside writes "
            "each to a file of its own"
        )
    if fields:
        notices.warning(f"{path}: cannot hold the MVIEW fields {', '.join(fields)}; a .mat can")
