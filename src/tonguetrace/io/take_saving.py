"""A take saved whole: its tracks, and the sound, labels and palate that go with them."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from tonguetrace.io.even_clock import evenly_spaced
from tonguetrace.io.labels import Tiers, write_textgrid
from tonguetrace.io.mview_writer import write_mview_take
from tonguetrace.io.paths import PathLike
from tonguetrace.io.saving import TRACK_SUFFIXES, save_tracks
from tonguetrace.io.table import write_rows
from tonguetrace.io.writing import Output, claim, replacing
from tonguetrace.tracks import Tracks

if TYPE_CHECKING:
    from tonguetrace.io.sound import Sound

_WITHOUT_TIMES = (".mat", ".ssff", ".wav")  # formats that hold only a rate
_FROM_ZERO = (".mat", ".wav")  # and no start
_SUFFIXES_BESIDE = {"sound": ".wav", "labels": ".TextGrid", "palate": ".palate.csv"}


def save_take(
    tracks: Tracks,
    path: PathLike,
    *,
    sound: "Sound | None" = None,
    tiers: Tiers | None = None,
    palate: np.ndarray | None = None,
    original: Path | None = None,
    beside: bool = False,
    force: bool = False,
) -> None:
    """Write as much of a take as the format of `path` can hold.

    An MVIEW file (`.mat`) holds them all, and all else that the MVIEW file `original` has. Other formats
    hold only tracks; with `beside`, the rest goes to `NAME.wav`, `NAME.TextGrid` and `NAME.palate.csv`.
    """
    output = claim(path, suffixes=TRACK_SUFFIXES, inputs=[tracks.origin.source, original], force=force)
    if holds_a_take(output):
        with replacing(output) as partial:
            write_mview_take(
                tracks, partial, output.path, sound=sound, tiers=tiers, palate=palate, original=original
            )
        return
    given = {"sound": sound is not None, "labels": bool(tiers), "palate": palate is not None}
    parts = [part for part, is_given in given.items() if is_given and beside]
    others = {part: _claim_beside(output, _SUFFIXES_BESIDE[part]) for part in parts}
    save_tracks([tracks], output)
    if not beside:
        return
    if sound is not None:
        _write_sound(others["sound"], sound)
    if tiers:
        write_textgrid(others["labels"], tiers, sound.duration if sound else float(tracks.time[-1]))
    if palate is not None:
        headings = [f"{axis} (mm)" for axis in ("xz" if palate.shape[1] == 2 else "xyz")]
        write_rows(others["palate"], [dict(zip(headings, point, strict=True)) for point in palate])


def holds_a_take(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".mat"


def clock_losses(tracks: Tracks, suffix: str) -> list[str]:
    """What a file with this extension cannot keep of the tracks' clock."""
    losses = []
    if suffix in _WITHOUT_TIMES and evenly_spaced(tracks) is not tracks:
        losses.append("holds only an even clock, so the frames are resampled")
    if suffix in _FROM_ZERO and tracks.time[0] < -0.5 / tracks.rate:
        losses.append("starts at 0 s, so earlier frames are left out")
    return losses


def _claim_beside(output: Output, suffix: str) -> Output:
    # A file of tracks named .wav leaves the sound no such name.
    suffix = f".sound{suffix}" if output.path.suffix.lower() == suffix else suffix
    path = output.path.with_suffix(suffix)
    return claim(path, inputs=output.inputs, force=output.force, command=output.command, in_folder=True)


def _write_sound(path: Output, sound: "Sound") -> None:
    from scipy.io import wavfile

    with replacing(path) as partial:
        wavfile.write(partial, sound.sample_rate, sound.samples)
