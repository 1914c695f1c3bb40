"""Files and folders through `invert`, `measure_acoustics` and `measure_face`, and into saved tracks."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.companions import companions
from tonguetrace.io.descriptions import describe
from tonguetrace.io.folders import FoundFile
from tonguetrace.io.jobs import BatchResult, Inputs, as_paths, is_one_file, output_suffix, write_each
from tonguetrace.io.paths import PathLike, located, stored_path
from tonguetrace.io.saving import TRACK_SUFFIXES, require_writer, save_tracks
from tonguetrace.io.suffixes import VIDEO_SUFFIXES
from tonguetrace.io.writing import Output
from tonguetrace.tracks import Progress, Tracks

if TYPE_CHECKING:
    from tonguetrace.model.file import Model

FRACTIONS = (0.25, 0.5, 0.75)

_Measure = Callable[[Path, Progress | None], Iterable[Tracks]]


def invert_files(
    inputs: Inputs,
    output: PathLike,
    *,
    channel: int | None = None,
    model: "PathLike | Model | None" = None,
    speaker: str | None = None,
    use: str = "both",
    face: PathLike | None = None,
    video: PathLike | None = None,
    tracker: str | None = None,
    mouth_box: tuple[int, int, int, int] | None = None,
    textgrid: PathLike | None = None,
    tiers: Sequence[str] | None = None,
    at: Sequence[float] = FRACTIONS,
    format: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    progress: Progress | None = None,
    on_failure: Callable[[str], None] | None = None,
) -> BatchResult:
    """`invert` one file into a file, or files and folders into a folder, and save the tracks.

    In a folder the results have the `format` given, by default "csv", and subfolders are mirrored.
    They are shared among `jobs` processes, or the workers of a Dask `scheduler`. A rerun skips what
    is current. An input that fails is told to `on_failure`, or else as a notice, and the rest go on.
    `force` redoes everything, and replaces files that are not ours or were changed.

    With `textgrid`, a file or a folder of them, a result is a table with a row for each labelled
    interval of `tiers`, read `at` these fractions of it. The other options are `invert`'s.

    >>> result = invert_files("recordings", "tracks", format="npz")
    >>> result.failed
    {}
    """
    from tonguetrace.model.file import load_model

    inputs = as_paths(inputs)
    if (face or video) and not is_one_file(inputs, output):
        raise TonguetraceError("--face and --video go with one input and one output file")
    options = {"channel": channel, "speaker": speaker, "use": use, "tracker": tracker, "mouth_box": mouth_box}
    settings = options | {"model": load_model(model).fingerprint}
    model_file = located(model) if isinstance(model, str | os.PathLike) else None
    task = _TracksTask(
        partial(_invert, options | {"model": model_file or model, "face": face, "video": video}),
        _Intervals.asked(textgrid, tiers, at),
        (model_file, face, video),
    )
    return task.write_each(
        "invert",
        inputs,
        output,
        format=format,
        settings=settings,
        jobs=jobs,
        scheduler=scheduler,
        force=force,
        progress=progress,
        on_failure=on_failure,
    )


def measure_acoustics_files(
    inputs: Inputs,
    output: PathLike,
    *,
    channel: int | None = None,
    analysis: str = "default",
    textgrid: PathLike | None = None,
    tiers: Sequence[str] | None = None,
    at: Sequence[float] = FRACTIONS,
    format: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    progress: Progress | None = None,
    on_failure: Callable[[str], None] | None = None,
) -> BatchResult:
    """`measure_acoustics` for files and folders. The other options are those of `invert_files`.

    >>> result = measure_acoustics_files("recordings", "vowels", textgrid="recordings", at=[0.5])
    """
    inputs, options = as_paths(inputs), {"channel": channel, "analysis": analysis}
    task = _TracksTask(partial(_measure_acoustics, options), _Intervals.asked(textgrid, tiers, at))
    return task.write_each(
        "acoustics",
        inputs,
        output,
        format=format,
        settings=options,
        jobs=jobs,
        scheduler=scheduler,
        force=force,
        progress=progress,
        on_failure=on_failure,
    )


def measure_face_files(
    inputs: Inputs,
    output: PathLike,
    *,
    tracker: str | None = None,
    eye_distance: float | None = None,
    mouth_box: tuple[int, int, int, int] | None = None,
    appearance: str | None = None,
    draw: PathLike | None = None,
    format: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    progress: Progress | None = None,
    on_failure: Callable[[str], None] | None = None,
) -> BatchResult:
    """`measure_face` for videos and folders of them. The other options are those of `invert_files`.

    >>> result = measure_face_files("clip.mp4", "face.csv", draw="tracked.mp4")
    """
    inputs = as_paths(inputs)
    if draw and not is_one_file(inputs, output):
        raise TonguetraceError("--draw goes with one video and one output file")
    options = {
        "tracker": tracker,
        "eye_distance": eye_distance,
        "mouth_box": mouth_box,
        "appearance": appearance,
    }
    task = _TracksTask(partial(_measure_face, options | {"draw": draw, "force": force}))
    return task.write_each(
        "face",
        inputs,
        output,
        reads=VIDEO_SUFFIXES,
        format=format,
        settings=options,
        jobs=jobs,
        scheduler=scheduler,
        force=force,
        progress=progress,
        on_failure=on_failure,
    )


def _invert(options: dict[str, Any], source: Path, progress: Progress | None) -> Iterable[Tracks]:
    from tonguetrace.inversion.invert import invert_in_pieces

    return invert_in_pieces(source, progress=progress, **options)


def _measure_acoustics(options: dict[str, Any], source: Path, progress: Progress | None) -> list[Tracks]:
    from tonguetrace.acoustics.measures import measure_acoustics

    return [measure_acoustics(source, progress=progress, **options)]


def _measure_face(options: dict[str, Any], video: Path, progress: Progress | None) -> list[Tracks]:
    from tonguetrace.inversion.speaking_face import measure_face

    return [measure_face(video, progress=progress, **options)]


@dataclass(frozen=True)
class _Intervals:
    """The labelled intervals at which tracks are read."""

    textgrid: Path  # or a folder of them
    tiers: Sequence[str] | None
    fractions: Sequence[float]

    @classmethod
    def asked(
        cls, textgrid: PathLike | None, tiers: Sequence[str] | None, fractions: Sequence[float]
    ) -> "_Intervals | None":
        if textgrid is None:
            if tiers or tuple(fractions) != FRACTIONS:
                raise TonguetraceError("--tier and --at go with --textgrid")
            return None
        if not all(0 <= fraction <= 1 for fraction in fractions):
            raise TonguetraceError(f"fractions of an interval lie from 0 to 1, not {list(fractions)}")
        return cls(Path(textgrid).absolute(), [tiers] if isinstance(tiers, str) else tiers, list(fractions))

    def file_of(self, source: FoundFile) -> Path:
        if not self.textgrid.is_dir():
            return self.textgrid
        for path in companions(source, "labels", folder=self.textgrid):
            return path
        raise TonguetraceError(f"{source}: has no TextGrid in {self.textgrid}")

    def write(self, source: FoundFile, measure: Callable[[], Iterable[Tracks]], output: Output) -> None:
        from tonguetrace.io.labels import choose_tier, note_overrun, read_labels
        from tonguetrace.io.table import write_rows
        from tonguetrace.motion.intervals import interval_table

        path = self.file_of(source)
        tiers = read_labels(path)
        if self.tiers:
            tiers = {name: choose_tier(tiers, name, path) for name in self.tiers}
        if not any(tiers.values()):
            raise TonguetraceError(f"{path}: has no labelled intervals")
        tracks = Tracks.concatenate(measure())
        note_overrun(tiers, tracks.time[-1] + 1 / tracks.rate, path)
        description = describe(tracks.noting(labels=stored_path(path, output)), output)
        write_rows(replace(output, description=description), interval_table(tracks, tiers, self.fractions))


@dataclass(frozen=True)
class _TracksTask:
    """Measures one file, and saves its tracks or a table of their intervals."""

    measure: _Measure
    intervals: _Intervals | None = None
    also_reads: Sequence[PathLike | None] = ()

    def write_each(
        self,
        command: str,
        inputs: Sequence[Path],
        output: PathLike,
        *,
        format: str | None,
        settings: dict[str, Any],
        **batch_options: Any,
    ) -> BatchResult:
        self.check(inputs, output, format)
        if self.intervals:
            settings = settings | {"tiers": self.intervals.tiers, "at": self.intervals.fractions}
        return write_each(
            command,
            self,
            inputs,
            output,
            writes=TRACK_SUFFIXES,
            format=format,
            settings=settings,
            other_inputs=self.other_inputs,
            **batch_options,
        )

    def other_inputs(self, source: FoundFile) -> list[PathLike | None]:
        return [*self.also_reads, self.intervals.file_of(source) if self.intervals else None]

    def check(self, inputs: Sequence[Path], output: PathLike, format: str | None) -> None:
        """Refuse once what would fail for every input."""
        suffix = output_suffix(inputs, output, TRACK_SUFFIXES, format).lower()
        require_writer(suffix)
        if self.intervals and suffix != ".csv":
            raise TonguetraceError("--textgrid writes a table of labels, which must be CSV")
        several = len(inputs) > 1 or any(path.is_dir() for path in inputs)
        if self.intervals and several and not self.intervals.textgrid.is_dir():
            raise TonguetraceError(f"{self.intervals.textgrid}: several inputs need a folder of TextGrids")

    def __call__(self, source: FoundFile, output: Output, progress: Progress | None) -> None:
        measure = partial(self.measure, source.path, progress)
        if self.intervals:
            self.intervals.write(source, measure, output)
        else:
            save_tracks(measure(), output)
