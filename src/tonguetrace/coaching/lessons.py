"""A lesson is a folder of a teacher's recordings, each with its text in a file of the same name."""

from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from tonguetrace.alignment.transcripts import find_transcript, read_transcript
from tonguetrace.coaching.target import read_target
from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.io.folders import find_files
from tonguetrace.io.paths import PathLike
from tonguetrace.io.suffixes import MEDIA_SUFFIXES


@dataclass(frozen=True)
class Exercise:
    name: str  # its path in the lesson's folder, without the extension
    recording: Path
    text: str


def open_lesson(
    folder: PathLike, *, language: str | None = None, dictionary: PathLike | None = None
) -> list[Exercise]:
    """The exercises, in the order of their names. One whose text is missing or unreadable gets a notice.

    >>> for exercise in open_lesson("week-1", language="de"):  # doctest: +SKIP
    ...     assess(f"{exercise.name}.wav", teacher=exercise.recording, text=exercise.text, language="de")
    """
    if not Path(folder).is_dir():
        raise TonguetraceError(f"{folder}: a lesson is a folder of recordings with their texts")
    exercises, faults = [], []
    for found in sorted(find_files([folder], MEDIA_SUFFIXES), key=lambda found: found.relative):
        try:
            text = _text_of(found.path)
            read_target(text, None, language, dictionary)
        except TonguetraceError as error:
            faults.append(f"{found.path}: {error}")
        else:
            exercises.append(Exercise(found.relative.with_suffix("").as_posix(), found.path, text))
    if not exercises:
        raise TonguetraceError(faults[0] if faults else f"{folder}: has no recordings")
    for fault in faults:
        notices.warning(f"{fault}; it is left out of the lesson")
    return exercises


def _text_of(recording: Path) -> str:
    if (path := find_transcript(recording)) is None:
        raise TonguetraceError(f"has no text; put it in {recording.stem}.txt")
    utterances = sorted(chain(*read_transcript(path).values()))
    return " ".join(word for utterance in utterances for word in utterance.label.split())
