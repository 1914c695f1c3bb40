"""Aligning files and folders into TextGrids."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from tonguetrace.alignment.aligning import Aligner, open_lexicon, tiers_of
from tonguetrace.alignment.posteriors import inventory_of, posteriors_in_stretches
from tonguetrace.alignment.result import some_of
from tonguetrace.alignment.review import (
    Review,
    files_to_look_at,
    guessed_words,
    read_word_rows,
    word_rows,
    worst_first,
    write_word_rows,
)
from tonguetrace.alignment.speakers import sounds_of_speakers
from tonguetrace.alignment.transcripts import find_transcript, read_transcript, untimed
from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.io.folders import FoundFile
from tonguetrace.io.jobs import BatchResult, Inputs, as_paths, is_one_file, write_each
from tonguetrace.io.labels import write_textgrid
from tonguetrace.io.paths import PathLike, located
from tonguetrace.io.records import unchanged_record
from tonguetrace.io.sound import open_sound
from tonguetrace.io.table import write_rows
from tonguetrace.io.writing import Output, claim, remove_result, replacing
from tonguetrace.model.file import Model, load_model
from tonguetrace.phonetics.lexicon import EnglishNotation
from tonguetrace.tracks import Progress

SUMMARY, GUESSED_WORDS = "alignment-summary.csv", "guessed-words.dict"


def align_files(
    inputs: Inputs,
    output: PathLike,
    *,
    text: str | None = None,
    phones: str | None = None,
    language: str | None = None,
    dictionary: PathLike | None = None,
    notation: EnglishNotation = "arpabet",
    tiers: Sequence[str] | None = None,
    channel: int | None = None,
    model: PathLike | Model | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    progress: Progress | None = None,
    on_failure: Callable[[str], None] | None = None,
) -> BatchResult:
    """`align` one file into a TextGrid, or files and folders into a folder of them.

    Each recording takes the transcript of its name, unless `text` or `phones` says what is in all of
    them. `tiers` names the tiers of utterances in a TextGrid or ELAN transcript. Beside each TextGrid,
    `NAME.words.csv` has each word's confidence and the words that were not said. A folder also gets
    `alignment-summary.csv`, with the files to look at first, and `guessed-words.dict`, which you can
    correct and give as the `dictionary`. The options from `jobs` on are those of `invert_files`.

    >>> align_files("recordings", "aligned").failed
    {}
    """
    if text is not None and phones is not None:
        raise TonguetraceError("give the text or the phones, not both")
    inputs, loaded = as_paths(inputs), load_model(model)
    task = _AlignTask(
        said=text if phones is None else phones,
        takes_phones=phones is not None,
        language=language,
        dictionary=located(dictionary) if dictionary else None,
        notation=notation,
        tiers=[tiers] if isinstance(tiers, str) else tiers,
        channel=channel,
        model=located(model) if isinstance(model, str | os.PathLike) else model,
    )
    task.check()
    result = write_each(
        "align",
        task,
        inputs,
        output,
        writes=[".TextGrid"],
        settings=vars(task) | {"model": loaded.fingerprint},
        other_inputs=task.other_inputs,
        jobs=jobs,
        scheduler=scheduler,
        force=force,
        progress=progress,
        on_failure=on_failure,
    )
    if is_one_file(inputs, output):
        _tell_of_one(Review.of(str(inputs[0]), read_word_rows(_words_path(Path(output)))))
    elif textgrids := [*result.written, *result.current]:
        _summarise(Path(output), textgrids, task.dictionary, force)
    return result


@dataclass(frozen=True)
class _AlignTask:
    said: str | None  # the text or the phones of every recording
    takes_phones: bool
    language: str | None
    dictionary: Path | None
    notation: EnglishNotation
    tiers: Sequence[str] | None
    channel: int | None
    model: Path | Model | None

    def aligner(self, progress: Progress | None = None) -> Aligner:
        lexicon = open_lexicon(self.language, self.dictionary, self.notation)
        hear = partial(posteriors_in_stretches, model=load_model(self.model), progress=progress)
        return Aligner(lexicon, hear, self.takes_phones)

    def check(self) -> None:
        """Refuse once what would fail for every input."""
        aligner = self.aligner()
        inventory_of(load_model(self.model))
        if self.said is not None:
            aligner.tokens_of_each([self.said])
        aligner.lexicon.check_language()

    def other_inputs(self, source: FoundFile) -> list[Path | None]:
        model = self.model if isinstance(self.model, Path) else None
        return [self._transcript_file(source) if self.said is None else None, self.dictionary, model]

    def __call__(self, source: FoundFile, output: Output, progress: Progress | None) -> None:
        words = claim(replace(output, path=_words_path(output.path)))
        if self.said is None:
            transcript = read_transcript(self._transcript_file(source), self.tiers)
        else:
            transcript = untimed(self.said)
        sounds = sounds_of_speakers(
            lambda own: open_sound(source.path, channel=own), transcript, self.channel
        )
        alignments = self.aligner(progress).align(sounds, transcript)
        write_word_rows(words, word_rows(alignments))
        duration = max(sound.duration or 0.0 for sound in sounds.values())
        write_textgrid(output, tiers_of(alignments), duration)

    def _transcript_file(self, source: FoundFile) -> Path:
        if path := find_transcript(source):
            return path
        raise TonguetraceError(
            f"{source}: has no transcript: no .txt, .lab, .srt, .vtt, TextGrid or .eaf of its name"
        )


def _words_path(textgrid: Path) -> Path:
    return textgrid.with_suffix(".words.csv")


def _tell_of_one(review: Review) -> None:
    for reason in review.reasons:
        notices.warning(f"{review.file}: {reason}")
    if guesses := [f"{word} ({phones})" for word, phones in review.guessed.items()]:
        notices.warning(f"{review.file}: in no dictionary, so guessed: {some_of(guesses)}")


def _summarise(folder: Path, textgrids: list[Path], dictionary: Path | None, force: bool) -> None:
    reviews = [
        Review.of(textgrid.absolute().relative_to(folder.absolute()).as_posix(), read_word_rows(words))
        for textgrid in textgrids
        if unchanged_record(words := _words_path(textgrid))
    ]
    if line := files_to_look_at(reviews):
        notices.warning(f"{line}; {folder / SUMMARY} says why")
    if guesses := guessed_words(reviews):
        notices.warning(
            f"in no dictionary, so guessed: {some_of(list(guesses))}; see {folder / GUESSED_WORDS}"
        )
    try:
        write_rows(claim(folder / SUMMARY, force=force), [review.row() for review in worst_first(reviews)])
        _write_guesses(folder / GUESSED_WORDS, guesses, dictionary, force)
    except TonguetraceError as error:  # the user's corrections matter more than a new list
        notices.warning(str(error))


def _write_guesses(path: Path, guesses: dict[str, str], dictionary: Path | None, force: bool) -> None:
    if guesses:
        with replacing(claim(path, inputs=[dictionary], force=force)) as unfinished:
            unfinished.write_text("".join(f"{word}\t{phones}\n" for word, phones in guesses.items()), "utf-8")
    elif located(path) != dictionary and unchanged_record(path):
        remove_result(path)
