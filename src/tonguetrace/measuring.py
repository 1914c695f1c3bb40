"""From a folder of recordings to one table."""

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from tonguetrace.alignment.aligning import open_lexicon
from tonguetrace.alignment.result import some_of
from tonguetrace.alignment.review import Review, files_to_look_at, guessed_words
from tonguetrace.corpus.description import Corpus
from tonguetrace.corpus.phone_table import PhoneTable, SpeakerPhones, joined
from tonguetrace.corpus.sources import open_takes
from tonguetrace.corpus.take import Take
from tonguetrace.corpus.take_phones import TakeMeasurer
from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.io.columns import claim_table
from tonguetrace.io.paths import PathLike, located
from tonguetrace.io.workers import run_each
from tonguetrace.io.writing import claim
from tonguetrace.model.file import Model, load_model
from tonguetrace.motion.intervals import check_fractions
from tonguetrace.phonetics.lexicon import EnglishNotation
from tonguetrace.tracks import Progress

Source = PathLike | Take | Corpus
MOST_STEPS = 1001


def measure(
    inputs: Source | Iterable[Source],
    output: PathLike | None = None,
    *,
    report: PathLike | None = None,
    textgrid: PathLike | None = None,
    tier: str | None = None,
    recipe: str | None = None,
    at: float | Sequence[float] = 0.5,
    trajectories: int | None = None,
    channels: Sequence[str] | None = None,
    derived: bool = False,
    normalise: bool = False,
    language: str | None = None,
    dictionary: PathLike | None = None,
    notation: EnglishNotation = "arpabet",
    channel: int | None = None,
    model: PathLike | Model | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    progress: Progress | None = None,
    on_failure: Callable[[str], None] | None = None,
) -> PhoneTable:
    """One table for recordings, motion files, folders or a corpus, with a row for each phone.

    A row has the phone's file, speaker, word, neighbours and times, and then the movement, its spread,
    F0 and formants `at` these fractions of it. The movement is measured where a take has a motion
    file, and else estimated from the sound. Phones come from a take's labels, which lie beside it or
    in the folder `textgrid`. A take with a transcript and no tier of phones is aligned, with `align`'s
    options from `language` to `model`.

    - `output`: a CSV, Parquet or XLSX file to write. `report`: a page of vowel spaces and outliers.
    - `tier`: the tier of phones, if its name does not say so. `recipe`: as for `open_corpus`.
    - `trajectories`: long form, with a row for each of this many even steps through a phone.
    - `channels`: only these. `derived`: add those of `derive_channels`.
    - `normalise`: add z-scores by speaker, whose names end in `_norm`.
    - From `jobs` on: as for `invert_files`. A take that fails is listed in the table's `failed`.

    >>> table = measure(sample_clip(), at=[0.2, 0.8])
    >>> table["word"][0], "tongue_body_z_80" in table
    ('she', True)
    """
    fractions = _fractions(at, trajectories)
    # What would fail for every take is refused once.
    load_model(model)
    open_lexicon(language, dictionary, notation).check_language()
    sources = [inputs] if isinstance(inputs, str | os.PathLike | Take | Corpus) else list(inputs)
    # A cluster's workers have another working folder.
    place = _absolute if scheduler else lambda path: path
    takes = open_takes(
        map(place, sources),
        recipe=recipe,
        textgrid=place(textgrid),
        tier=tier,
        channel=channel,
        model=place(model),
    )
    takes = [
        take for take in takes if not (output and located(output) == _motion_file(take) and len(takes) > 1)
    ]
    read = [*(path for take in takes for path in take.inputs), dictionary]
    output = output and claim_table(output, inputs=read, force=force, command="measure")
    report = report and claim(report, suffixes=[".html"], inputs=read, force=force, command="measure")

    names = [channels] if isinstance(channels, str) else channels
    measurer = TakeMeasurer(fractions, names, derived, language, _absolute(dictionary), notation)
    parts, reviews, failed = _measure_each(measurer, takes, jobs, scheduler, progress, on_failure)
    context, values, middles = joined(parts)
    _check_channels(names or (), values, takes)
    tracts = {part.context["file"][0]: part.tract for part in parts}
    table = PhoneTable(
        context, values, fractions, bool(trajectories), normalise, middles, tracts, reviews, failed
    )
    _tell_what_to_check(table)
    if output:
        table.save(output)
    if report:
        from tonguetrace.pages.corpus_report import write_corpus_report

        write_corpus_report(table, report)
    return table


def _fractions(at: float | Sequence[float], trajectories: int | None) -> list[float]:
    if trajectories is None:
        check_fractions(fractions := list(dict.fromkeys(np.atleast_1d(at).tolist())))
        return fractions
    if not 2 <= trajectories <= MOST_STEPS:
        raise TonguetraceError(f"a trajectory has 2 to {MOST_STEPS} steps, not {trajectories}")
    return np.linspace(0, 1, trajectories).tolist()


def _check_channels(names: Sequence[str], found: Collection[str], takes: list[Take]) -> None:
    for name in names:
        if name not in found and all(replace(take).our_name(name) not in found for take in takes):
            raise TonguetraceError(f"no take has the channel {name}; speeds need --derived")


def _absolute(given: Any) -> Any:
    """A path in full, and anything else as it is."""
    return Path(given).absolute() if isinstance(given, str | os.PathLike) else given


def _motion_file(take: Take) -> Path | None:
    return located(take.files["motion"]) if "motion" in take.files else None


@dataclass(frozen=True)
class _Job:
    number: int
    take: Take
    measurer: TakeMeasurer

    def __str__(self) -> str:
        return self.take.name

    def run(self) -> tuple[list[SpeakerPhones], Review | None]:
        # A copy, so that what the take reads is not kept for the rest of the corpus.
        return self.measurer(replace(self.take))


def _measure_each(
    measurer: TakeMeasurer,
    takes: list[Take],
    jobs: int | None,
    scheduler: str | None,
    progress: Progress | None,
    on_failure: Callable[[str], None] | None,
) -> tuple[list[SpeakerPhones], list[Review], dict[str, str]]:
    """In the takes' order. The failure of the only take is raised."""
    planned = [_Job(number, take, measurer) for number, take in enumerate(takes)]
    results, failed = {}, {}
    for outcome in run_each(_Job.run, planned, jobs=jobs, scheduler=scheduler, progress=progress):
        if outcome.value:
            results[outcome.item.number] = outcome.value
        elif len(takes) == 1:
            raise TonguetraceError(outcome.error)
        else:
            failed[outcome.item.take.name] = str(outcome.error)
            (on_failure or notices.warning)(str(outcome.error))
    ordered = [results[number] for number in sorted(results)]
    return [part for parts, _ in ordered for part in parts], [own for _, own in ordered if own], failed


def _tell_what_to_check(table: PhoneTable) -> None:
    if line := files_to_look_at(table.reviews):
        notices.warning(f"{line}; --report says why")
    if guesses := guessed_words(table.reviews):
        notices.warning(f"in no dictionary, so guessed: {some_of(list(guesses))}")
    if table.is_normalised and len(set(table.context["file"][table.context["speaker"] == ""])) > 1:
        notices.warning("the files that lie in no speaker's folder are normalised as one speaker")
