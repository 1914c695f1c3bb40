"""The gestures of files, folders and corpora."""

import itertools
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from tonguetrace.corpus.aligned_take import with_labels
from tonguetrace.corpus.gesture_corrections import read_corrections, require_placed
from tonguetrace.corpus.gesture_finder import GestureFinder, Search, spellings
from tonguetrace.corpus.gesture_table import SUFFIXES, Gestures
from tonguetrace.corpus.sources import Sources, open_takes
from tonguetrace.corpus.take import Take
from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.io.paths import PathLike
from tonguetrace.io.readers.raw import Layout
from tonguetrace.io.workers import run_each
from tonguetrace.io.writing import claim
from tonguetrace.model.file import Model
from tonguetrace.motion.gestures import THRESHOLD
from tonguetrace.tracks import Progress


def find_gestures(
    inputs: Sources,
    of: str | Sequence[str] = (),
    *,
    per_segment: bool = False,
    articulators: Mapping[str, str] | None = None,
    threshold: float = THRESHOLD,
    min_size: float | None = None,
    corrections: PathLike | Sequence[PathLike] = (),
    recipe: str | None = None,
    textgrid: PathLike | None = None,
    tier: str | None = None,
    palate: PathLike | None = None,
    layout: Layout | None = None,
    channel: int | None = None,
    model: PathLike | Model | None = None,
    output: PathLike | None = None,
    force: bool = False,
    jobs: int = 1,
    progress: Progress | None = None,
) -> Gestures:
    """Landmarks, amplitude, peak speed and stiffness of the gestures in takes, measured or estimated.

    `inputs` are recordings, motion files, `Tracks`, takes, folders or corpora. `of` names points or
    channels, by the file's names or ours, and each of their constrictions of `min_size` mm (2) is a row.

    With `per_segment` there is a row for each labelled consonant, on its own articulator and for
    movements from 1 mm. `articulators` chooses another for some labels, as in `{"l": "tongue_dorsum"}`,
    and `of` for all. A landmark is where the speed passes `threshold` of its peak. `corrections` are
    tables that the viewer saved. `output` is a .csv or .TextGrid to write.

    >>> gestures = find_gestures(sample_clip(), per_segment=True)
    >>> {gesture.channel for gesture in gestures if gesture.ipa == "k"}
    {'tongue_dorsum'}
    """
    correction_files = [corrections] if isinstance(corrections, str | os.PathLike) else list(corrections)
    search = Search(
        (of,) if isinstance(of, str) else tuple(of),
        per_segment,
        articulators or {},
        threshold,
        min_size,
        read_corrections(correction_files),
    )
    takes = open_takes(
        inputs,
        recipe=recipe,
        textgrid=textgrid,
        tier=tier,
        palate=palate,
        layout=layout,
        channel=channel,
        model=model,
    )
    if output is not None:
        read = itertools.chain(*(take.inputs for take in takes), correction_files)
        output = claim(output, suffixes=SUFFIXES, inputs=read, force=force)
        if len(takes) > 1 and Path(output).suffix.lower() != ".csv":
            raise TonguetraceError(f"{output}: a TextGrid holds one take's gestures; write several to a .csv")
    gestures = _of_one(takes[0], search) if len(takes) == 1 else _of_many(takes, search, jobs, progress)
    _require_some(gestures, takes[0].name, search)
    _note_unused_labels(gestures, search)
    require_placed(search.corrections, gestures)
    if output is not None:
        gestures.save(output)
    return gestures


def _of_one(take: Take, search: Search) -> Gestures:
    take = with_labels(take) if search.per_segment else take
    return Gestures(GestureFinder(take, search).gestures(), [], float(take.tracks.time[-1]))


def _of_copy(search: Search, take: Take) -> Gestures:
    """A copy forgets its tracks, so a corpus's need not fit in memory."""
    return _of_one(replace(take), search)


def _of_many(takes: list[Take], search: Search, jobs: int, progress: Progress | None) -> Gestures:
    unordered = run_each(partial(_of_copy, search), takes, jobs=jobs, progress=progress)
    outcomes = sorted(unordered, key=lambda outcome: outcome.item.name)
    found = [outcome.value for outcome in outcomes if outcome.value is not None]
    failed = [outcome.error for outcome in outcomes if outcome.error]
    if not found:
        raise TonguetraceError(f"none of the {len(takes)} takes can be used, as in {failed[0]}")
    return Gestures(list(itertools.chain(*found)), failed, max(each.duration for each in found))


def _require_some(gestures: Gestures, name: str, search: Search) -> None:
    if not search.per_segment and not gestures:
        raise TonguetraceError(f"{name}: has no gesture of {search.size} mm or more")
    if not gestures:
        raise TonguetraceError(f"{name}: none of its labels is a consonant; choose the phones with --tier")
    if {gesture.flag for gesture in gestures} - {"no articulator"} == {"no sensor"}:
        raise TonguetraceError(f"{name}: has no sensor that we know; name them with --sensors or --of")


def _note_unused_labels(gestures: Gestures, search: Search) -> None:
    used = {spelling for gesture in gestures for spelling in spellings(gesture.label, gesture.ipa)}
    if unused := [label for label in search.articulators if label not in used]:
        notices.warning(f"no segment is labelled {', '.join(unused)}, so no articulator was chosen for it")
