"""A motion file in another format, with all of the take that the format can hold."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.io.companions import read_companion
from tonguetrace.io.descriptions import saved_description
from tonguetrace.io.even_clock import evenly_spaced
from tonguetrace.io.labels import Tiers, holds_labels, read_labels
from tonguetrace.io.loading import load_tracks
from tonguetrace.io.mview_writer import source_sound
from tonguetrace.io.palate import holds_palate, read_palate
from tonguetrace.io.paths import PathLike
from tonguetrace.io.readers.matlab import is_sound, mview_entries
from tonguetrace.io.readers.raw import Layout
from tonguetrace.io.saving import TRACK_SUFFIXES
from tonguetrace.io.take_saving import holds_a_take, save_take
from tonguetrace.io.writing import claim
from tonguetrace.motion.derived import derive_channels
from tonguetrace.motion.plausibility import implausible_range, misplaced_sensors
from tonguetrace.tracks import Tracks

if TYPE_CHECKING:
    from tonguetrace.io.sound import Sound

_WITHOUT_TIMES = (".mat", ".ssff", ".wav")  # formats that hold only a rate
_PLAIN_FIELDS = {"NAME", "SRATE", "SIGNAL", "PALATE"}


@dataclass(frozen=True)
class Conversion:
    path: Path
    tracks: Tracks
    left_out: tuple[str, ...]  # what the take has and the format cannot hold, such as "sound"


@dataclass(frozen=True)
class _Parts:
    """What goes with a take's tracks."""

    sound: "Sound | None" = None
    tiers: Tiers | None = None
    palate: np.ndarray | None = None  # points × (x, y, z)
    other_fields: tuple[str, ...] = ()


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

    >>> convert("F01_B01_S01_R01_N.mat", "take.csv", derived=True).left_out[:2]
    ('sound', 'labels')
    """
    source, layout = Path(source), layout or Layout()
    claimed = claim(
        output,
        suffixes=TRACK_SUFFIXES,
        inputs=[source, sound, textgrid, palate],
        force=force,
        command="convert",
    )
    tracks = load_tracks(source, layout, orientations=orientations)
    if not tracks.channels:
        raise TonguetraceError(f"{source}: has no channels to write")
    if doubt := implausible_range(tracks) or misplaced_sensors(tracks, layout.axes):
        notices.warning(f"{source}: {doubt}")
    original = (
        source if holds_a_take(source) and mview_entries(source) and not saved_description(source) else None
    )
    carries_over = original is not None and holds_a_take(claimed)
    own = _own_parts(source, layout)
    parts = _with_named_parts(own, sound, textgrid, palate, layout)
    if holds_a_take(claimed):
        parts = _with_companions(parts, source, tracks)
    if derived:
        tracks = derive_channels(tracks, palate=None if parts.palate is None else parts.palate[:, [0, 2]])
    if carries_over:
        parts = _changed_parts(parts, own, layout)
    _note_losses(tracks, claimed.path)
    left_out = save_take(
        tracks,
        claimed,
        sound=parts.sound,
        tiers=parts.tiers,
        palate=parts.palate,
        original=original,
        beside=beside,
    )
    _note_left_out(left_out, () if carries_over else own.other_fields, claimed.path)
    return Conversion(claimed.path, tracks, (*left_out, *(() if carries_over else own.other_fields)))


def _own_parts(source: Path, layout: Layout) -> _Parts:
    """What an MVIEW file or an AAA export holds beside its motion."""
    tiers = read_labels(source, recording=layout.recording) if holds_labels(source) else {}
    if not (holds_a_take(source) and (entries := mview_entries(source))):
        return _Parts(tiers=tiers)
    filled = (field for entry in entries for field, value in entry.items() if np.size(value))
    described = {"SOURCE"} if saved_description(source) else set()
    kept = _PLAIN_FIELDS | described | {tier.upper() for tier in tiers}
    return _Parts(
        _read_sound(source) if any(map(is_sound, entries)) else None,
        tiers,
        read_palate(source, layout, lateral=True) if holds_palate(source) else None,
        tuple(field for field in dict.fromkeys(filled) if field not in kept),
    )


def _with_named_parts(
    own: _Parts, sound: PathLike | None, textgrid: PathLike | None, palate: PathLike | None, layout: Layout
) -> _Parts:
    return replace(
        own,
        sound=_read_sound(sound) if sound else own.sound,
        tiers=read_labels(textgrid) if textgrid else own.tiers,
        palate=read_palate(palate, layout, lateral=True) if palate else own.palate,
    )


def _with_companions(parts: _Parts, source: Path, tracks: Tracks) -> _Parts:
    beside_source = partial(read_companion, path=source, origin=tracks.origin)
    sound, tiers = parts.sound or source_sound(tracks), parts.tiers
    if sound is None and (found_sound := beside_source(_read_sound, kind="sound")):
        _, sound = found_sound
    if not tiers and (found_labels := beside_source(read_labels, kind="labels")):
        _, tiers = found_labels
    return replace(parts, sound=sound, tiers=tiers)


def _changed_parts(parts: _Parts, own: _Parts, layout: Layout) -> _Parts:
    """What an MVIEW file already holds is carried over as it is stored, and so is not written anew."""
    same_palate = parts.palate is own.palate and not (layout.axes or layout.units)
    sound = None if parts.sound is own.sound else parts.sound
    return replace(parts, sound=sound, palate=None if same_palate else parts.palate)


def _read_sound(path: PathLike) -> "Sound":
    from tonguetrace.io.sound import read_sound

    return read_sound(path)


def _note_losses(tracks: Tracks, path: Path) -> None:
    suffix = path.suffix.lower()
    if suffix in _WITHOUT_TIMES and evenly_spaced(tracks) is not tracks:
        notices.warning(
            f"{path}: holds only an even clock, so the frames are resampled at {tracks.rate:g} Hz"
        )
    if suffix == ".wav" and np.isnan(tracks.array()).any():
        notices.warning(f"{path}: cannot mark missing values, so they are 0")


def _note_left_out(parts: list[str], fields: tuple[str, ...], path: Path) -> None:
    if parts:
        notices.warning(
            f"{path}: cannot hold the take's {', '.join(parts)}; a .mat can, and --beside writes them "
            "to files of their own"
        )
    if fields:
        notices.warning(f"{path}: cannot hold the MVIEW fields {', '.join(fields)}; a .mat can")
