"""What saved tracks say about themselves: their columns, units, origin and provenance."""

import json
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np

from tonguetrace.errors import TonguetraceError, require
from tonguetrace.io.guard import check_archive, reading
from tonguetrace.io.paths import PathLike, located, restored_path, stored_path
from tonguetrace.tracks import Origin, Tracks
from tonguetrace.version import __version__

Description = dict[str, Any]

FORMAT_VERSION = 2
# These formats cannot hold a description, so it goes beside them.
DESCRIBED_BESIDE = (".csv", ".ssff", ".wav")
_NOT_PROVENANCE = {"format", "tonguetrace", "columns", "units", "origin", "written", "checksum"}
_PATH_FIELDS = ("source", "face_source")


def description_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.json")


def describe(tracks: Tracks, path: PathLike) -> Description:
    """The description of `tracks` when they are saved as `path`."""
    origin = asdict(tracks.origin)
    origin |= {name: stored_path(origin[name], path) for name in _PATH_FIELDS if origin[name]}
    return {
        "format": FORMAT_VERSION,
        "tonguetrace": __version__,
        **provenance_in(tracks.provenance),
        "origin": origin,
        "columns": list(tracks),
        "units": tracks.units,
    }


def saved_description(path: Path) -> Description | None:
    """What we wrote about a file when we saved it, or None if it has no description."""
    try:
        with reading(path, "saved tracks"):
            return parse_description(_description_text(path))
    except TonguetraceError:
        return None


def parse_description(text: str | bytes) -> Description | None:
    try:
        description = json.loads(text)
    except ValueError:
        return None
    is_ours = isinstance(description, dict) and "tonguetrace" in description
    return description if is_ours and isinstance(description.get("format"), int) else None


def _description_text(path: Path) -> str | bytes:
    suffix = path.suffix.lower()
    if suffix in DESCRIBED_BESIDE:
        return description_path(path).read_bytes()
    if suffix == ".npz":
        check_archive(path)
        with np.load(path) as arrays:
            return str(arrays.get("provenance", ""))
    if suffix == ".parquet":
        metadata = require("pyarrow.parquet", "tables").read_metadata(path).metadata or {}
        return metadata.get(b"tonguetrace", "")
    if suffix == ".mat":
        from tonguetrace.io.readers.matlab import mview_entries

        entries = mview_entries(path)
        return str(entries[0].get("SOURCE", "")) if entries else ""
    return ""


def provenance_in(description: Description) -> dict[str, Any]:
    return {key: value for key, value in description.items() if key not in _NOT_PROVENANCE}


def origin_in(description: Description, path: Path) -> Origin:
    """The origin of the tracks saved as `path`, with paths that hold from any working folder."""
    if description["format"] == 1:
        return _origin_in_format_1(description, path)
    saved = description.get("origin", {})
    origin = {field.name: saved[field.name] for field in fields(Origin) if field.name in saved}
    origin |= {name: str(restored_path(origin[name], path)) for name in _PATH_FIELDS if origin.get(name)}
    return Origin(**origin)


def _origin_in_format_1(description: Description, path: Path) -> Origin:
    """Release 0.1.0 kept these facts among the provenance."""
    is_estimate = "model" in description
    by_camera = "tracker" in description and not is_estimate
    return Origin(
        estimated_from=description.get("use", "sound") if is_estimate else None,
        tract=description.get("tract"),
        face_input="stereo" if description.get("scale") == "stereo" else "camera" if by_camera else "sensors",
        source=_path_in_format_1(description.get("source"), path),
        face_source=_path_in_format_1(description.get("face_source"), path),
        channel=description.get("channel"),
        frame_rate=description.get("frame_rate"),
    )


def _path_in_format_1(typed: str | None, path: Path) -> str | None:
    """Release 0.1.0 kept a path as it was typed, in a working folder that it did not record.

    That folder was most likely the saved file's own, or the nearest above it that has such a file.
    """
    if not typed:
        return None
    places = (folder / typed for folder in located(path).parents[:3])
    return next((str(located(place)) for place in places if place.is_file()), None)
