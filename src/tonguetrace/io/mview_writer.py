"""Tracks as a file that MVIEW opens."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tonguetrace.io.descriptions import describe
from tonguetrace.io.even_clock import evenly_spaced
from tonguetrace.tracks import Tracks, coordinates

MVIEW_NAMES = {
    "tongue_tip": "TT",
    "tongue_body": "TB",
    "tongue_dorsum": "TD",
    "jaw": "JAW",
    "upper_lip": "UL",
    "lower_lip": "LL",
}


def write_mview(pieces: Iterator[Tracks], partial: Path, path: Path) -> Tracks:
    """A struct array named as the file: the sound, each point as x y z, then the other channels."""
    from scipy.io import savemat

    from tonguetrace.io.sound import read_sound

    tracks = Tracks.concatenate(pieces)
    even = evenly_spaced(tracks, start=0)
    source = tracks.origin.source
    signals: list[tuple[str, float, np.ndarray]] = []
    if source and tracks.origin.channel and Path(source).is_file():
        sound = read_sound(source, channel=tracks.origin.channel)
        signals.append(("AUDIO", sound.sample_rate, sound.samples[:, None]))
    for point in even.points:
        axes = [even.channels.get(name, 0 * even.time) for name in coordinates([point], "xyz")]
        signals.append((mview_name(point), even.rate, np.column_stack(axes)))
    in_points = set(coordinates(even.points, "xyz"))
    signals += [(mview_name(n), even.rate, even[n][:, None]) for n in even if n not in in_points]
    entries = np.zeros((1, len(signals)), [(f, object) for f in ("NAME", "SRATE", "SIGNAL", "SOURCE")])
    for index, (name, rate, signal) in enumerate(signals):
        entries[0, index] = name, float(rate), signal, "" if index else json.dumps(describe(tracks, path))
    variable = re.sub(r"^(?![A-Za-z])", "x", re.sub(r"\W", "_", path.stem, flags=re.ASCII))[:63]
    with open(partial, "wb") as file:
        savemat(file, {variable: entries})
    return tracks


def mview_name(name: str) -> str:
    return MVIEW_NAMES.get(name, name.upper())
