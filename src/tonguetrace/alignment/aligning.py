"""Where a text's words and phones lie in a recording."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path

from tonguetrace.alignment.following import follow_text
from tonguetrace.alignment.forced import DEFAULT_COSTS, TooShortError
from tonguetrace.alignment.posteriors import Posteriors, posteriors_in_stretches
from tonguetrace.alignment.result import Alignment
from tonguetrace.alignment.speakers import sounds_of_speakers, tier_name
from tonguetrace.alignment.transcripts import Transcript, find_transcript, read_transcript, untimed
from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.io.guard import require_file
from tonguetrace.io.labels import Tiers
from tonguetrace.io.paths import PathLike
from tonguetrace.io.sound import SoundInput, SoundSource, open_sound
from tonguetrace.io.text import read_text
from tonguetrace.model.file import Model, load_model
from tonguetrace.phonetics.lexicon import Dictionary, EnglishNotation, Lexicon, tokens_of_phones
from tonguetrace.phonetics.words import Token
from tonguetrace.tracks import Progress

Alignments = dict[str, Alignment]  # by speaker; one without a name is ""

# A foreign sound that the model hears badly must not be passed over as other speech.
_PHONE_COSTS = replace(DEFAULT_COSTS.forcing(), extra_frame=2.5)


def align(
    source: SoundInput,
    *,
    text: str | None = None,
    phones: str | None = None,
    language: str | None = None,
    dictionary: PathLike | None = None,
    notation: EnglishNotation = "arpabet",
    sample_rate: int | None = None,
    channel: int | None = None,
    model: PathLike | Model | None = None,
    progress: Progress | None = None,
) -> Tiers:
    """The tiers `words` and `phones` of a recording of any length, as `read_labels` gives tiers.

    Give the `text` as people write it, or `phones` in IPA, ARPAbet or SAMPA, with spaces between
    and `|` between words. With neither, the transcript of the recording's name is read; if it has
    several speakers, the tiers are named as in "Anna - words".

    Text is American English, labelled in the `notation` "arpabet" or "ipa". For another `language`,
    such as "de" or "en-gb", eSpeak NG gives the pronunciations. Those of a `dictionary` file, in the
    Montreal Forced Aligner's form, come first. Speech that is not in the text gets no words. Words
    that were not said are left out, with a notice; `phones` all get an interval.

    >>> tiers = align(sample_clip(), text="She sells a cool pot of tea to 3 red cats")
    >>> tiers["words"][8].label, [phone.label for phone in tiers["phones"][:2]]
    ('three', ['SH', 'IY1'])
    """
    alignments = align_in_detail(
        source,
        text=text,
        phones=phones,
        language=language,
        dictionary=dictionary,
        notation=notation,
        sample_rate=sample_rate,
        channel=channel,
        model=model,
        progress=progress,
    )
    for alignment in alignments.values():
        for line in alignment.remarks():
            notices.warning(f"{_name(source)}: {line}")
    return tiers_of(alignments)


def align_in_detail(
    source: SoundInput,
    *,
    text: str | None = None,
    phones: str | None = None,
    language: str | None = None,
    dictionary: PathLike | None = None,
    notation: EnglishNotation = "arpabet",
    sample_rate: int | None = None,
    channel: int | None = None,
    model: PathLike | Model | None = None,
    progress: Progress | None = None,
) -> Alignments:
    """As `align`, with each word's confidence, the unsaid words and the other speech, by speaker.

    >>> alignment = align_in_detail(sample_clip(), text="She sells a cool pot of tea")[""]
    >>> alignment.words[0].confidence > 0.5, len(alignment.extra_speech)
    (True, 1)
    """
    if text is not None and phones is not None:
        raise TonguetraceError("give the text or the phones, not both")
    hear = partial(posteriors_in_stretches, model=load_model(model), progress=progress)
    aligner = Aligner(open_lexicon(language, dictionary, notation), hear, phones is not None)
    said = text if phones is None else phones
    transcript = _transcript_of(source) if said is None else untimed(said)
    sounds = sounds_of_speakers(
        lambda own: open_sound(source, sample_rate=sample_rate, channel=own), transcript, channel
    )
    return aligner.align(sounds, transcript)


def tiers_of(alignments: Alignments) -> Tiers:
    return {
        tier_name(speaker if len(alignments) > 1 else "", kind): intervals
        for speaker, alignment in alignments.items()
        for kind, intervals in alignment.tiers().items()
    }


def open_lexicon(
    language: str | None = None, dictionary: PathLike | None = None, notation: EnglishNotation = "arpabet"
) -> Lexicon:
    """With the `dictionary` file read."""
    if dictionary is None:
        return Lexicon(language, None, notation)
    require_file(path := Path(dictionary))
    return Lexicon(language, _read_dictionary(path.absolute(), path.stat().st_mtime_ns), notation)


@lru_cache(maxsize=2)
def _read_dictionary(path: Path, modified: int) -> Dictionary:
    return Dictionary.parse(read_text(path), str(path))


@dataclass(frozen=True)
class _Utterance:
    speaker: str
    start: float
    end: float
    tokens: list[Token]


@dataclass(frozen=True)
class Aligner:
    lexicon: Lexicon
    hear: Callable[[SoundSource], Iterable[Posteriors]]  # is called once for each channel
    takes_phones: bool = False  # the transcripts are phones, and each of them must get an interval

    def align(self, sounds: Mapping[str, SoundSource], transcript: Transcript) -> Alignments:
        """`sounds` has each speaker's."""
        utterances = self._utterances(transcript, next(iter(sounds.values())).name)
        parts: dict[str, list[Alignment]] = {speaker: [] for speaker in transcript}
        for sound in dict.fromkeys(sounds.values()):
            on_channel = [utterance for utterance in utterances if sounds[utterance.speaker] is sound]
            for speaker, alignment in self._align_channel(sound, on_channel):
                parts[speaker].append(alignment)
        return {speaker: Alignment.concatenate(own) for speaker, own in parts.items()}

    def tokens_of_each(self, texts: Sequence[str]) -> list[list[Token]]:
        tokens = [*map(tokens_of_phones, texts)] if self.takes_phones else self.lexicon.tokens_of_each(texts)
        if not any(tokens):
            raise TonguetraceError("the text has no words")
        return tokens

    def _utterances(self, transcript: Transcript, name: str) -> list[_Utterance]:
        """In the order of their starts."""
        turns = sorted((turn, speaker) for speaker, own in transcript.items() for turn in own)
        try:
            tokens = self.tokens_of_each([turn.label for turn, _ in turns])
        except TonguetraceError as error:
            raise TonguetraceError(f"{name}: {error}") from error
        with_tokens = zip(turns, tokens, strict=True)
        return [_Utterance(speaker, turn.start, turn.end, own) for (turn, speaker), own in with_tokens if own]

    def _align_channel(
        self, sound: SoundSource, utterances: Sequence[_Utterance]
    ) -> Iterator[tuple[str, Alignment]]:
        costs = _PHONE_COSTS if self.takes_phones else DEFAULT_COSTS
        heard = _Heard(self.hear(sound))
        next_starts = [utterance.start for utterance in utterances[1:]] + [math.inf]
        for utterance, next_start in zip(utterances, next_starts, strict=False):
            stretches = heard.between(utterance.start, utterance.end, keep_from=next_start)
            try:
                alignment = follow_text(stretches, utterance.tokens, costs)
            except TooShortError as error:
                raise TonguetraceError(f"{sound.name}: {error}") from error
            yield utterance.speaker, alignment.ending_by(min(utterance.end, sound.duration or math.inf))


class _Heard:
    """Posteriors that arrive in order, for utterances that start in order but may overlap."""

    def __init__(self, stretches: Iterable[Posteriors]) -> None:
        self._coming = iter(stretches)
        self._kept: deque[Posteriors] = deque()

    def between(self, start: float, end: float, *, keep_from: float) -> Iterator[Posteriors]:
        earlier, self._kept = self._kept, deque()
        while (stretch := earlier.popleft() if earlier else next(self._coming, None)) is not None:
            if stretch.end > keep_from:
                self._kept.append(stretch)
            if len(part := stretch.between(start, end)):
                yield part
            if stretch.end >= end:
                break
        self._kept += earlier


def _transcript_of(source: SoundInput) -> Transcript:
    if isinstance(source, str | os.PathLike):
        require_file(Path(source))
        if path := find_transcript(source):
            return read_transcript(path)
    raise TonguetraceError(f"{_name(source)}: has no transcript of its name; give the text or the phones")


def _name(source: SoundInput) -> str:
    return str(source) if isinstance(source, str | os.PathLike) else getattr(source, "name", "samples")
