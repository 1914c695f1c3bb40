"""An export of Articulate Assistant Advanced as a folder of takes, which a corpus can pair with sound."""

from collections import Counter
from pathlib import Path

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.labels.aaa import recording_tiers
from tonguetrace.io.motion import opened_motion, tracks_of
from tonguetrace.io.paths import PathLike
from tonguetrace.io.readers import aaa
from tonguetrace.io.readers.raw import Layout, RawMotion
from tonguetrace.io.take_saving import save_take
from tonguetrace.io.text import read_text
from tonguetrace.io.writing import claim

_LARGEST_PROMPT_FILE = 10_000  # bytes. It has three lines.


def split_recordings(
    source: PathLike, folder: PathLike, *, layout: Layout | None = None, force: bool = False
) -> list[Path]:
    """Write a CSV and a TextGrid for each recording of an AAA export, on the clock of its sound.

    With each sound, AAA exports a `.txt` that holds the prompt and the date. A recording takes the name
    of the one with its date, in `folder` or beside the export. Others are numbered.

    >>> [path.name for path in split_recordings("it01.tsv", "takes")][:2]  # doctest: +SKIP
    ['it01_001.csv', 'it01_002.csv']
    """
    source, folder, layout = Path(source), Path(folder), layout or Layout()
    with opened_motion(source) as file:
        if not aaa.is_aaa(file):
            raise TonguetraceError(f"{source}: is not an AAA export, the only kind with several recordings")
        export = aaa.read_export(file, layout.axes)
    placed = export.placed(layout.recording, source)
    names = _names_by_date([source.parent, folder])
    # A date with no seconds may be that of several recordings, and then names none.
    dates = Counter(recording.date for recording in export.recordings)
    names = {date: name for date, name in names.items() if dates[date] == 1}
    stems = [names.get(recording.date, f"{source.stem}_{number:03d}") for number, _, recording in placed]
    outputs = [
        claim(folder / f"{stem}.csv", inputs=[source], force=force, command="convert", in_folder=True)
        for stem in stems
    ]
    for (number, _, recording), output in zip(placed, outputs, strict=True):
        raw = RawMotion(recording.positions, export.names, recording.time, axes=export.axes)
        tracks = tracks_of(raw, source, layout).noting(recorded=recording.date)
        save_take(tracks, output, tiers=recording_tiers([(number, 0.0, recording)]), beside=True)
    return [output.path for output in outputs]


def _names_by_date(folders: list[Path]) -> dict[str, str]:
    names = {}
    for path in (path for folder in folders for path in sorted(folder.glob("*.txt"))):
        if 0 < path.stat().st_size < _LARGEST_PROMPT_FILE:
            try:
                lines = read_text(path).split("\n")
            except TonguetraceError:
                continue
            if len(lines) > 1 and aaa.DATE_AND_TIME.fullmatch(lines[1].strip()):
                names[lines[1].strip()] = path.stem
    return names
