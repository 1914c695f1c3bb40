"""The labels in an export of Articulate Assistant Advanced."""

from pathlib import Path

from tonguetrace.io.labels.tiers import Interval, Tiers, labelled_tiers
from tonguetrace.io.readers.aaa import Recording, read_export
from tonguetrace.io.readers.raw import MotionFile


def read_aaa_labels(path: Path, number: int | None) -> Tiers:
    return recording_tiers(read_export(MotionFile(path)).placed(number, path))


def recording_tiers(placed: list[tuple[int, float, Recording]]) -> Tiers:
    """The tiers `annotation`, `prompt` and `recording`. What has only one frame is a point."""
    annotations, prompts, numbers = [], [], []
    for number, offset, recording in placed:
        annotations += [Interval(offset + a, offset + b, label) for a, b, label in recording.annotations]
        start, end = (offset + recording.time[[0, -1]]).tolist()
        prompts.append(Interval(start, end, recording.prompt))
        numbers.append(Interval(start, end, str(number)))
    tiers = labelled_tiers([("annotation", annotations), ("prompt", prompts), ("recording", numbers)])
    return {name: intervals for name, intervals in tiers.items() if intervals}
