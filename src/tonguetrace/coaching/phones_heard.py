"""For each phone of the words that were said: how it fares against other sounds, and against none."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tonguetrace.alignment.posteriors import STEP
from tonguetrace.alignment.result import AlignedPhone, AlignedWord
from tonguetrace.coaching.attempt import WordsFound
from tonguetrace.coaching.heard import Heard
from tonguetrace.coaching.hypotheses import SHORTEST, Between
from tonguetrace.coaching.sounds import Sounds
from tonguetrace.coaching.target import Target
from tonguetrace.coaching.variants import NEAR_ENOUGH, Context, Variants, variants
from tonguetrace.phonetics.inventory import SILENCE
from tonguetrace.phonetics.ipa import phone
from tonguetrace.phonetics.words import Word

FLOOR = 1e-4  # no posterior counts as less, or one frame would decide
_OMISSION_BONUS = 3.0  # a rival that is only its neighbour over again fits as well as nothing does
_TRANSITION = 10.0  # what the glide between two neighbours can gain as a sound of its own: two frames' worth
_PAUSE_REACH = 25  # frames of a pause beside a phone, into which it may move
# An added sound. These were chosen on LibriSpeech's training speakers; `benchmarks/coach.py` scores them.
_ADDED_RATIO, _ADDED_FRAMES = 22.0, 5
_STILL_THERE = 0.4  # the posterior that both its neighbours must still reach
_UNLIKE_A_NEIGHBOUR = 0.9  # by `distance`; anything nearer is that neighbour's own colouring

Place = tuple[int, Word, int]  # a token, the pronunciation of one of its words, and a position in that


@dataclass(frozen=True, eq=False)
class PhoneHeard:
    """Ratios are of log likelihoods, and positive where the target fits better."""

    word: AlignedWord
    position: int
    frames: slice
    accepted: np.ndarray  # for each of the sounds, whether it is the target or a variant of it
    may_drop: bool
    shares: np.ndarray  # how much of each sound there is in its frames
    rival: int  # the other sound that fits best
    against_rival: float
    against_omission: float
    contrast: int | None  # in a drill, the sound of the other word

    @property
    def aligned(self) -> AlignedPhone:
        return self.word.phones[self.position]

    @property
    def place(self) -> Place:
        return self.word.token, self.word.word, self.position

    @property
    def is_left_out(self) -> bool:
        return self.against_omission < min(0, self.against_rival + _TRANSITION)

    @property
    def length(self) -> int:
        return self.frames.stop - self.frames.start


class SoundAdded(NamedTuple):
    start: float
    end: float
    symbol: str
    word: AlignedWord


class PhonesHeard(NamedTuple):
    phones: list[PhoneHeard]
    added: list[SoundAdded]


@dataclass(eq=False)
class _Segment:
    """A phone of the target, or else a pause or an added sound."""

    start: int
    stop: int
    accepted: np.ndarray
    word: AlignedWord | None = None
    position: int = 0
    may_drop: bool = False

    @property
    def symbol(self) -> str:
        return self.word.phones[self.position].symbol if self.word else SILENCE


def hear_phones(
    heard: Heard, found: WordsFound, target: Target, sounds: Sounds, also: Mapping[Place, Variants]
) -> PhonesHeard:
    """`also` has further variants, such as a teacher's."""
    posteriors = heard.probabilities @ sounds.grouping
    phones = list(_phone_segments(heard, found, target, sounds, also))
    others = [heard.frames(other.start, other.end) for other in found.added]
    segments = _with_pauses(phones, others, sounds.mask([SILENCE]), len(posteriors))
    segments, added = _with_added_sounds(segments, posteriors, sounds)
    as_heard = [_as_heard(segment, posteriors, sounds) for segment in segments]
    results = [
        _weigh(segment, as_heard[index - 1], as_heard[index + 1], posteriors, target, sounds)
        for index, segment in enumerate(segments)
        if segment.word
    ]
    return PhonesHeard(results, added)


def _as_heard(segment: _Segment, posteriors: np.ndarray, sounds: Sounds) -> _Segment:
    """A neighbour stands for what replaced it too, or its fault would spread to the phone beside it."""
    likeliest = int(posteriors[segment.start : segment.stop].sum(axis=0).argmax())
    if not segment.word or sounds.is_vowel[likeliest] != phone(segment.symbol).is_vowel:
        return segment
    return replace(segment, accepted=segment.accepted | (np.arange(len(sounds)) == likeliest))


def _weigh(
    segment: _Segment, left: _Segment, right: _Segment, posteriors: np.ndarray, target: Target, sounds: Sounds
) -> PhoneHeard:
    """The target against every other sound and against none, in the frames of all three segments."""
    assert segment.word is not None
    window, own, silence = posteriors[left.start : right.stop], len(sounds), sounds.column(SILENCE)
    candidates = _log(np.column_stack([window, window @ segment.accepted]))
    fits = Between(_log(window @ left.accepted), candidates, _log(window @ right.accepted))
    is_rival = ~segment.accepted & (np.arange(len(sounds)) != silence)
    rival = int(np.where(is_rival, fits.scores[:own], -np.inf).argmax())
    omission = max(fits.without, fits.scores[silence])
    frames = slice(segment.start, segment.stop)
    if fits.scores[rival] > max(fits.scores[own], omission + _OMISSION_BONUS):
        # The first alignment will have squeezed a sound that was not the target.
        frames = slice(*(left.start + frame for frame in fits.span(rival)))
    return PhoneHeard(
        word=segment.word,
        position=segment.position,
        frames=frames,
        accepted=segment.accepted,
        may_drop=segment.may_drop,
        shares=_shares(posteriors[frames]),
        rival=rival,
        against_rival=float(fits.scores[own] - fits.scores[rival]),
        against_omission=float(fits.scores[own] - omission),
        contrast=_contrast(segment.word, segment.position, target, sounds),
    )


def _log(posteriors: np.ndarray) -> np.ndarray:
    return np.log(posteriors + FLOOR)


def _shares(posteriors: np.ndarray) -> np.ndarray:
    """The middle of a segment counts most."""
    weights = np.hanning(len(posteriors) + 2)[1:-1] + 0.2
    return weights @ posteriors / max(weights.sum(), FLOOR)


def _contrast(word: AlignedWord, position: int, target: Target, sounds: Sounds) -> int | None:
    other = target.contrasts.get((word.token, position))
    if other is None or sounds.column(other) == sounds.column(word.phones[position].symbol):
        return None
    return sounds.column(other)


def _phone_segments(
    heard: Heard, found: WordsFound, target: Target, sounds: Sounds, also: Mapping[Place, Variants]
) -> Iterator[_Segment]:
    places = [(word, position) for word in found.said for position in range(len(word.phones))]
    aligned = [word.phones[position] for word, position in places]
    for index, (word, position) in enumerate(places):
        own = aligned[index]
        before = [p.symbol for p in aligned[:index][-1:] if position or own.start - p.end < STEP]
        after = [
            p.symbol for p in aligned[index + 1 : index + 2] if p in word.phones or p.start - own.end < STEP
        ]
        context = Context(word.word, position, "".join(before), "".join(after), not target.is_careful)
        usual = variants(context, target.language)
        further = also.get((word.token, word.word, position), usual)
        accepted = sounds.mask([*usual.symbols, *further.symbols])
        if not target.is_english:
            accepted |= sounds.distances(own.symbol) < NEAR_ENOUGH
        if sounds.symbols[sounds.column(own.symbol)] != own.symbol:  # a diphthong that the model lacks
            accepted |= sounds.mask(part.symbol for part in phone(own.symbol).parts)
        may_drop = usual.may_drop or further.may_drop
        if (contrast := _contrast(word, position, target, sounds)) is not None:
            accepted[contrast], may_drop = False, False
        frames = heard.frames(own.start, own.end)
        yield _Segment(frames.start, frames.stop, accepted, word, position, may_drop)


def _with_pauses(
    phones: list[_Segment], others: list[slice], silence: np.ndarray, count: int
) -> list[_Segment]:
    """A pause on each side of every run of phones. It stops short of `others`, the added words."""
    segments: list[_Segment] = []
    for before, after in pairwise([None, *phones, None]):
        start, stop = before.stop if before else 0, after.start if after else count
        if stop > start or not (before and after):
            inside = [other for other in others if start < other.stop and other.start < stop]
            first_end = max(start, min(stop, start + _PAUSE_REACH, *(other.start for other in inside)))
            last_start = min(stop, max(start, stop - _PAUSE_REACH, *(other.stop for other in inside)))
            if before and after and first_end == stop:
                segments.append(_Segment(start, stop, silence))
            else:
                segments += [_Segment(start, first_end, silence)] if before else []
                segments += [_Segment(last_start, stop, silence)] if after else []
        segments += [after] if after else []
    return segments


def _with_added_sounds(
    segments: list[_Segment], posteriors: np.ndarray, sounds: Sounds
) -> tuple[list[_Segment], list[SoundAdded]]:
    """Each added sound takes its frames from its neighbours, so that they are not blamed for it."""
    result, added = segments[:1], []
    for left, right in pairwise(segments):
        word = left.word or right.word
        if word and (found := _added_between(left, right, posteriors, sounds)):
            column, start, stop = found
            left.stop, right.start = start, stop
            result.append(_Segment(start, stop, np.arange(len(sounds)) == column))
            began, ended = (round(max(frame - 0.5, 0) * STEP, 3) for frame in (start, stop))
            added.append(SoundAdded(began, ended, sounds.symbols[column], word))
        result.append(right)
    return result, added


def _added_between(
    left: _Segment, right: _Segment, posteriors: np.ndarray, sounds: Sounds
) -> tuple[int, int, int] | None:
    """The column and the frames of a sound between two segments that are both still there."""
    window = posteriors[left.start : right.stop]
    of_left, of_right = window @ left.accepted, window @ right.accepted
    if np.sum(np.maximum(of_left, of_right) < _STILL_THERE) < SHORTEST:
        return None
    kept = (SHORTEST if left.word else 0, SHORTEST if right.word else 0)
    fits = Between(_log(of_left), _log(window), _log(of_right), kept)
    is_possible = ~sounds.mask([SILENCE, "h", "j", "w"])  # breath and glides come by themselves
    for neighbour in (left, right):
        is_possible &= ~neighbour.accepted & (sounds.distances(neighbour.symbol) > _UNLIKE_A_NEIGHBOUR)
        if neighbour.word and phone(neighbour.symbol).is_vowel:
            is_possible &= ~sounds.is_vowel
    column = int(np.where(is_possible, fits.scores, -np.inf).argmax())
    if not is_possible[column] or fits.scores[column] <= fits.without + _ADDED_RATIO:
        return None
    start, stop = fits.span(column)
    is_clear = stop - start >= _ADDED_FRAMES and window[start:stop, column].mean() > _STILL_THERE
    remains = [rest.max() for rest, side in ((of_left[:start], left), (of_right[stop:], right)) if side.word]
    return (
        (column, left.start + start, left.start + stop) if is_clear and min(remains) > _STILL_THERE else None
    )
