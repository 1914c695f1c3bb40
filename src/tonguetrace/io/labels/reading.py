"""Labels from any kind of file that has them."""

from collections.abc import Callable
from pathlib import Path

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.guard import reading
from tonguetrace.io.labels.aaa import read_aaa_labels
from tonguetrace.io.labels.elan import elan_participants, read_elan
from tonguetrace.io.labels.lines import LINE_FORMATS, has_times, read_audacity, read_lines
from tonguetrace.io.labels.mview import read_mview_labels
from tonguetrace.io.labels.textgrid import is_praat_file, read_textgrid
from tonguetrace.io.labels.tiers import Tiers
from tonguetrace.io.paths import PathLike
from tonguetrace.io.readers.raw import MotionFile
from tonguetrace.io.readers.registry import AAA
from tonguetrace.io.text import read_text

_READERS: dict[str, tuple[str, Callable[[Path], Tiers]]] = {
    ".eaf": ("an ELAN file", read_elan),
    ".mat": ("an MVIEW file", read_mview_labels),
    ".txt": ("Audacity's labels", read_audacity),
    **dict.fromkeys(LINE_FORMATS, ("a label file", read_lines)),
}


def read_labels(path: PathLike, *, recording: int | None = None) -> Tiers:
    """The labelled intervals of each tier, as `(start, end, label)` in seconds.

    Reads any TextGrid that Praat opens, ELAN's `.eaf`, `.lab`, `.phn`, `.wrd`, `.align`, Audacity's
    `.txt`, and the labels inside an MVIEW file or an AAA export, of which `recording` picks one as it
    does in a `Layout`. Unlabelled stretches are left out, and a point has `start == end`.

    >>> read_labels(sample_clip().with_suffix(".TextGrid"))["words"][0].label.lower()
    'she'
    """
    path = Path(path)
    if _is_aaa_export(path):
        with reading(path, "an AAA export"):
            return read_aaa_labels(path, recording)
    kind, read = _READERS.get(path.suffix.lower(), ("a TextGrid", read_textgrid))
    with reading(path, kind):
        return read_textgrid(path) if is_praat_file(path) else read(path)


def tier_speakers(path: PathLike) -> dict[str, str]:
    """Who speaks in each tier, for the tiers that say so. Only ELAN's do."""
    path = Path(path)
    if path.suffix.lower() != ".eaf":
        return {}
    with reading(path, "an ELAN file"):
        return elan_participants(path)


def is_transcript(path: PathLike) -> bool:
    """Whether a `.lab` holds only what was said, with no times, as the Montreal Forced Aligner's do."""
    path = Path(path)
    try:
        return path.suffix.lower() == ".lab" and not (has_times(read_text(path)) or is_praat_file(path))
    except TonguetraceError:
        return False


def holds_labels(path: PathLike) -> bool:
    """Whether a motion file is of a kind that can be its own labels."""
    return Path(path).suffix.lower() == ".mat" or _is_aaa_export(Path(path))


def _is_aaa_export(path: Path) -> bool:
    try:
        return path.suffix.lower() in AAA.suffixes and AAA.fits(MotionFile(path))
    except TonguetraceError:
        return False
