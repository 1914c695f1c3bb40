"""How the tongue, jaw and lips move, from a recording of speech. See docs/api.md."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tonguetrace.errors import TonguetraceError
from tonguetrace.version import __version__

if TYPE_CHECKING:
    from tonguetrace.acoustics.measures import measure_acoustics
    from tonguetrace.coaching.assessment import assess
    from tonguetrace.display.page import view
    from tonguetrace.inversion.invert import invert
    from tonguetrace.inversion.speaking_face import measure_face
    from tonguetrace.inversion.stream import Stream
    from tonguetrace.io.labels import read_labels
    from tonguetrace.io.loading import load_tracks
    from tonguetrace.io.motion import read_motion
    from tonguetrace.io.readers.raw import Layout
    from tonguetrace.tracks import Tracks

__all__ = [
    "Layout",
    "Stream",
    "TonguetraceError",
    "Tracks",
    "__version__",
    "assess",
    "invert",
    "load_tracks",
    "measure_acoustics",
    "measure_face",
    "read_labels",
    "read_motion",
    "sample_clip",
    "view",
]

# Each is imported on first use, so that a command pays only for what it runs.
_HOMES = {
    "Layout": "io.readers.raw",
    "Stream": "inversion.stream",
    "Tracks": "tracks",
    "assess": "coaching.assessment",
    "invert": "inversion.invert",
    "load_tracks": "io.loading",
    "measure_acoustics": "acoustics.measures",
    "measure_face": "inversion.speaking_face",
    "read_labels": "io.labels",
    "read_motion": "io.motion",
    "view": "display.page",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tonguetrace' has no attribute {name!r}")
    return getattr(import_module(f"tonguetrace.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__


def sample_clip() -> Path:
    """A few seconds of synthetic English speech. Its TextGrid lies beside it."""
    return Path(__file__).parent / "data" / "sample.flac"
