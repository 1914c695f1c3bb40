"""Tracks, with their sound, labels and palate, as a file that MVIEW opens."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.descriptions import describe
from tonguetrace.io.even_clock import evenly_spaced
from tonguetrace.io.labels import Interval, Tiers, read_labels
from tonguetrace.io.motion import read_motion
from tonguetrace.io.readers.matlab import Entry, is_sensor, is_sound, matlab_variables, mview_entries
from tonguetrace.io.readers.raw import ANGLES, CARSTENS_ANGLES, NUMBERED_ANGLES
from tonguetrace.tracks import Tracks, coordinates

if TYPE_CHECKING:
    from tonguetrace.io.sound import Sound

MVIEW_NAMES = {
    "tongue_tip": "TT",
    "tongue_body": "TB",
    "tongue_dorsum": "TD",
    "jaw": "JAW",
    "upper_lip": "UL",
    "lower_lip": "LL",
}
# Which column of a sensor's signal holds what.
_COLUMNS = {
    part: n for angles in (CARSTENS_ANGLES, NUMBERED_ANGLES) for n, part in enumerate([*"xyz", *angles])
}
_OWN_FIELDS = ("NAME", "SRATE", "SIGNAL", "SOURCE", "PALATE")
_LONGEST_NAME = 63  # MATLAB's limit
_EMPTY = np.zeros((0, 0))


def write_mview(pieces: Iterator[Tracks], partial: Path, path: Path) -> Tracks:
    """Tracks alone, with the sound that they were estimated from."""
    tracks = Tracks.concatenate(pieces)
    write_mview_take(tracks, partial, path, sound=source_sound(tracks))
    return tracks


def source_sound(tracks: Tracks) -> "Sound | None":
    from tonguetrace.io.sound import read_sound

    source, channel = tracks.origin.source, tracks.origin.channel
    return read_sound(source, channel=channel) if source and channel and Path(source).is_file() else None


def write_mview_take(
    tracks: Tracks,
    partial: Path,
    path: Path,
    *,
    sound: "Sound | None" = None,
    tiers: Tiers | None = None,
    palate: np.ndarray | None = None,
    original: Path | None = None,
) -> None:
    """A struct array named as the file: the sound, each point as x y z and angles, then other channels.

    From the MVIEW file `original`, all that these do not replace is carried over as it is stored.
    """
    from scipy.io import savemat
    from scipy.io.matlab import MatWriteError

    even = evenly_spaced(tracks, start=0)
    if original:
        entries, variables = _updated_original(original, even, sound)
        own_tiers = read_labels(original)
        tiers = {name: tier for name, tier in (tiers or {}).items() if tier != own_tiers.get(name)}
    else:
        entries, variables = _new_entries(even, sound), {}
        entries[0]["SOURCE"] = json.dumps(describe(tracks, path))
    entries[0] |= _tier_fields(tiers or {})
    if palate is not None:
        entries[0]["PALATE"] = np.nan_to_num(
            palate if palate.shape[1] == 3 else np.insert(palate, 1, 0, axis=1)
        )
    variables[_matlab_name(path.stem)] = _struct_array(entries)
    try:
        with open(partial, "wb") as file:
            savemat(file, variables, long_field_names=True)
    except MatWriteError as error:  # for a function handle, or a variable over 4 GB
        raise TonguetraceError(f"{path}: cannot be written: {error}") from error


def mview_name(name: str) -> str:
    return MVIEW_NAMES.get(name, name.upper())


def mview_place(channel: str, names: Collection[str]) -> tuple[str, int | None]:
    """Which of the elements `names` a channel was saved in, and in which column if it is a sensor's."""
    if mview_name(channel) in names:
        return mview_name(channel), None
    point, _, part = channel.rpartition("_")
    return mview_name(point), _COLUMNS[part]


def _new_entries(tracks: Tracks, sound: "Sound | None") -> list[Entry]:
    entries = [_sound_entry(sound)] if sound else []
    entries += [_sensor_entry(tracks, point, mview_name(point)) for point in tracks.points]
    return entries + [_entry(mview_name(name), tracks.rate, tracks[name]) for name in _measures(tracks)]


def _updated_original(
    original: Path, tracks: Tracks, sound: "Sound | None"
) -> tuple[list[Entry], dict[str, Any]]:
    """The original's elements with the tracks' signals where they differ, and its other variables."""
    plain, variables = mview_entries(original), matlab_variables(original, as_stored=True)
    name = next(name for name, value in variables.items() if "SIGNAL" in (value.dtype.names or ()))
    structs = variables.pop(name).ravel()
    stored = [{field: struct[field] for field in structs.dtype.names} for struct in structs]
    before = read_motion(original, orientations=True)
    successors = _successors(before.points, tracks.points)
    entries = []
    for entry, as_stored in zip(plain, stored, strict=True):
        if not is_sensor(entry):
            entries.append(as_stored)
        elif point := successors.get(entry["NAME"]):
            entries.append(as_stored | _changed_fields(before, entry["NAME"], tracks, point))
    if sound:
        own_sound = next((index for index, entry in enumerate(plain) if is_sound(entry)), None)
        if own_sound is None:
            entries.insert(0, _sound_entry(sound))
        else:
            stored[own_sound] |= _sound_entry(sound)
    own_names = {str(entry["NAME"]) for entry in plain}
    added = [point for point in tracks.points if point not in successors.values()]
    entries += [_sensor_entry(tracks, point, MVIEW_NAMES.get(point, point)) for point in added]
    entries += [
        _entry(name, tracks.rate, tracks[name]) for name in _measures(tracks) if name not in own_names
    ]
    return entries, variables


def _successors(before: list[str], after: list[str]) -> dict[str, str]:
    """For each sensor that was kept, its name now. Renamed ones are known by their order."""
    if len(before) == len(after) and set(before) != set(after):
        return dict(zip(before, after, strict=True))
    return {name: name for name in before if name in after}


def _changed_fields(before: Tracks, name: str, after: Tracks, point: str) -> Entry:
    entry = _sensor_entry(after, point, name if name == point else MVIEW_NAMES.get(point, point))
    old_signal = _sensor_entry(before, name, name)["SIGNAL"]
    if before.rate == after.rate and np.array_equal(old_signal, entry["SIGNAL"], equal_nan=True):
        return {"NAME": entry["NAME"]}
    return entry


def _entry(name: str, rate: float, signal: np.ndarray) -> Entry:
    return {"NAME": name, "SRATE": float(rate), "SIGNAL": signal.reshape(len(signal), -1)}


def _sound_entry(sound: "Sound") -> Entry:
    return _entry("AUDIO", sound.sample_rate, sound.samples)


def _sensor_entry(tracks: Tracks, point: str, name: str) -> Entry:
    """A point of the midline has y = 0."""
    parts = {
        column: tracks[f"{point}_{part}"] for part, column in _COLUMNS.items() if f"{point}_{part}" in tracks
    }
    columns = [parts.get(column, np.zeros(len(tracks))) for column in range(max(parts) + 1)]
    return _entry(name, tracks.rate, np.column_stack(columns))


def _measures(tracks: Tracks) -> list[str]:
    """The channels that are no part of a sensor."""
    in_sensors = set(coordinates(tracks.points, [*"xyz", *ANGLES]))
    return [name for name in tracks if name not in in_sensors]


def _tier_fields(tiers: Tiers) -> Entry:
    """MATLAB's names are ASCII, so tiers in another script may come to share one, and are then numbered."""
    fields: Entry = {}
    for number, (name, intervals) in enumerate(tiers.items(), 1):
        field = _matlab_name(name).upper()
        if field in _OWN_FIELDS:
            field += "_TIER"
        fields[f"TIER_{number}" if field in fields else field] = _label_structs(intervals)
    return fields


def _label_structs(intervals: Sequence[Interval]) -> np.ndarray:
    """Spans in seconds, as HPRC has its words; or MVIEW's own labels, at times in ms."""
    if all(start == end for start, end, _ in intervals):
        labels = [
            {"NAME": label, "OFFSET": 1000.0 * at, "VALUE": _EMPTY, "HOOK": _EMPTY}
            for at, _, label in intervals
        ]
    else:
        labels = [{"LABEL": label, "OFFS": np.array([start, end], float)} for start, end, label in intervals]
    return _struct_array(labels) if labels else _EMPTY


def _struct_array(entries: Sequence[Entry]) -> np.ndarray:
    fields = list(dict.fromkeys(field for entry in entries for field in entry))
    structs = np.zeros((1, len(entries)), [(field, object) for field in fields])
    for index, entry in enumerate(entries):
        structs[0, index] = tuple(entry.get(field, _EMPTY) for field in fields)
    return structs


def _matlab_name(text: str) -> str:
    name = re.sub(r"\W", "_", text, flags=re.ASCII)
    return (name if name[:1].isalpha() else f"x{name}")[:_LONGEST_NAME]
