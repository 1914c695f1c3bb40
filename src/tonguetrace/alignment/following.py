"""Following a text through a recording of any length, a window at a time.

A window's alignment is kept up to its last anchor, a run of words that fit well, and the next window
starts there. Where a window has no anchor, its speech is looked for in the whole text.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from tonguetrace.alignment.forced import DEFAULT_COSTS, align_tokens
from tonguetrace.alignment.graph import Costs
from tonguetrace.alignment.posteriors import Posteriors
from tonguetrace.alignment.recognition import TextIndex
from tonguetrace.alignment.result import AlignedWord, Alignment
from tonguetrace.phonetics.words import Token

WINDOW = 40.0  # seconds
_MARGIN = 3.0  # seconds at a window's end, where what comes next may still change the path
# Phones a second for which a window gets text. If they run out, the next window starts sooner; the last
# window must have all.
_USUAL_RATE, _FASTEST_RATE = 13, 25
_BEAM = 150.0  # lets a path leave out about ten words
_ANCHOR_PHONES, _ANCHOR_CONFIDENCE = 15, 0.3
# Some word of a text is bound to fit somewhere in a long stretch of other speech. Words with such
# speech on both sides count only if they fit well, and stand between pauses or are an anchor's worth.
_LONG_SPEECH, _CLEAR_PAUSE, _CLEAR_CONFIDENCE = 1.0, 0.1, 0.5
_MOST_RETRIED = 30  # tokens without an anchor, which the next window may place anew
_RETRY_COST = 10.0
_LOST_TOKENS, _LOST_SECONDS = 6, 1.0  # so much unsaid text beside so much other speech is worth a search


def follow_text(
    stretches: Iterable[Posteriors], tokens: Sequence[Token], costs: Costs = DEFAULT_COSTS
) -> Alignment:
    """Align consecutive stretches of posteriors with all that was meant to be said in them.

    Memory does not grow with the recording. `costs` can force every token only within one window.
    """
    follower, held = _Follower(tokens, costs), []
    for stretch in stretches:
        held.append(stretch)
        while stretch.end - held[0].start > WINDOW + _MARGIN:
            posteriors = Posteriors.concatenate(held)
            reached = follower.advance(posteriors.between(posteriors.start, posteriors.start + WINDOW))
            held = [posteriors.between(reached, np.inf)]
    if held:
        follower.finish(Posteriors.concatenate(held))
    return Alignment(tuple(tokens), tuple(follower.words), merged_stretches(follower.extra_speech))


class _Follower:
    def __init__(self, tokens: Sequence[Token], costs: Costs) -> None:
        self.tokens, self.costs = tuple(tokens), costs
        self.words: list[AlignedWord] = []
        self.extra_speech: list[tuple[float, float]] = []
        self.next_token = 0
        self._after_anchor = 0  # the token
        self._phones_before = np.cumsum([0, *(token.phone_count for token in tokens)])

    def advance(self, window: Posteriors) -> float:
        """Settle the start of a window, and give the time from which to go on."""
        if self.costs.unsaid == np.inf:
            self.costs = replace(self.costs, unsaid=DEFAULT_COSTS.unsaid)
        latest = window.end - _MARGIN
        alignment, anchor = self._search(window, latest, is_open=True)
        until = anchor or _end_between_tokens(alignment, latest)
        self._keep(alignment, until, is_anchor=anchor is not None)
        return until

    def finish(self, rest: Posteriors) -> None:
        while len(rest):
            alignment, anchor = self._search(rest, rest.end, is_open=False)
            if anchor is None or not _is_lost(alignment, self.next_token):
                self._keep(alignment, rest.end, is_anchor=False)
                return
            self._keep(alignment, anchor, is_anchor=True)
            rest = rest.between(anchor, np.inf)

    def _search(self, window: Posteriors, latest: float, *, is_open: bool) -> tuple[Alignment, float | None]:
        """The window's alignment, from here or from where its speech is found, and its last anchor's end."""
        retried = min(self.next_token - self._after_anchor, _MOST_RETRIED)
        here = self._align(window, self.next_token - retried, [_RETRY_COST] * retried + [0.0], is_open)
        if (anchor := _last_anchor(here, latest)) is not None and not _starts_lost(here, self.next_token):
            return here, anchor
        if here.words and here.words[0].token < self.next_token and anchor is None:
            here = self._align(window, self.next_token, [0.0], is_open)
        if (anchor is not None or _is_lost(here, self.next_token)) and (tokens := self._find(window)):
            there = self._align(window, tokens.start, [0.0] * len(tokens), is_open)
            if _phones_placed(there) > _phones_placed(here) and (found := _last_anchor(there, latest)):
                return there, found
        return here, anchor

    def _align(self, window: Posteriors, first: int, starts: list[float], is_open: bool) -> Alignment:
        """With the tokens from `first` on, numbered as in the whole text."""
        if self.costs.unsaid == np.inf:
            return align_tokens(window, self.tokens, self.costs)
        rate = _USUAL_RATE if is_open else _FASTEST_RATE
        most = self._phones_before[first + len(starts) - 1] + rate * (window.end - window.start + _MARGIN)
        tokens = self.tokens[first : int(np.searchsorted(self._phones_before, most))]
        local = align_tokens(window, tokens, self.costs, beam=_BEAM, starts=starts, is_open=is_open)
        words = tuple(replace(word, token=first + word.token) for word in local.words)
        return _without_chance_words(Alignment(self.tokens, words, local.extra_speech))

    def _find(self, window: Posteriors) -> range | None:
        """The tokens among which the window's text begins.

        Going back gives up words that were placed, so it takes more evidence than they had.
        """
        if (place := self._index.find(window, self.next_token)) is None:
            return None
        if place.token >= self.next_token:
            return range(max(place.earliest, self.next_token), place.token + 1)
        placed = sum(len(word.phones) for word in self.words if word.token >= place.earliest)
        return range(place.earliest, place.token + 1) if place.votes > placed else None

    @cached_property
    def _index(self) -> TextIndex:
        return TextIndex(self.tokens)

    def _keep(self, alignment: Alignment, until: float, *, is_anchor: bool) -> None:
        kept = [word for word in alignment.words if word.end <= until + 1e-4]
        while kept and self.words and self.words[-1].token >= kept[0].token:
            wrong = self.words.pop()
            self.extra_speech.append((wrong.start, wrong.end))
        if kept:
            self.words += [self._joined_on(kept[0]), *kept[1:]]
            self.next_token = kept[-1].token + 1
        self._after_anchor = self.next_token if is_anchor else min(self._after_anchor, self.next_token)
        self.extra_speech += [
            (start, min(end, until)) for start, end in alignment.extra_speech if start < until
        ]

    def _joined_on(self, word: AlignedWord) -> AlignedWord:
        """A window starts on a frame, and the word before it ended between two."""
        if not self.words or not 0 < abs(word.start - self.words[-1].end) < 0.011:
            return word
        return replace(word, phones=(word.phones[0]._replace(start=self.words[-1].end), *word.phones[1:]))


def merged_stretches(stretches: Iterable[tuple[float, float]]) -> tuple[tuple[float, float], ...]:
    """In order, and as one where no clear pause parts them."""
    merged: list[tuple[float, float]] = []
    for start, end in sorted(stretches):
        if merged and start - merged[-1][1] < _CLEAR_PAUSE:
            start, end = merged[-1][0], max(end, merged.pop()[1])
        merged.append((round(start, 4), round(end, 4)))
    return tuple(merged)


def _without_chance_words(alignment: Alignment) -> Alignment:
    long_speech = [(start, end) for start, end in alignment.extra_speech if end - start > _LONG_SPEECH]
    by_chance: list[AlignedWord] = []
    for (_, before), (after, _) in pairwise(long_speech):
        words = [word for word in alignment.words if before < (word.start + word.end) / 2 < after]
        if not words:
            continue
        confidences = [word.confidence for word in words for _ in word.phones]
        is_apart = min(words[0].start - before, after - words[-1].end) > _CLEAR_PAUSE
        if not (
            np.mean(confidences) > _CLEAR_CONFIDENCE and (is_apart or len(confidences) >= _ANCHOR_PHONES)
        ):
            by_chance += words
    extra_speech = merged_stretches(
        [*alignment.extra_speech, *((word.start, word.end) for word in by_chance)]
    )
    return Alignment(alignment.tokens, tuple(w for w in alignment.words if w not in by_chance), extra_speech)


def _phones_placed(alignment: Alignment) -> float:
    return sum(word.confidence * len(word.phones) for word in alignment.words)


def _starts_lost(alignment: Alignment, first: int) -> bool:
    """Whether other speech comes before words that are not the next, as when the search fell behind."""
    word = alignment.words[0]
    before = sum(end - start for start, end in alignment.extra_speech if start < word.start)
    return word.token > first and before >= _LOST_SECONDS


def _is_lost(alignment: Alignment, first: int) -> bool:
    unsaid = len(alignment.tokens) - first - len({word.token for word in alignment.words})
    return (
        unsaid >= _LOST_TOKENS and sum(end - start for start, end in alignment.extra_speech) >= _LOST_SECONDS
    )


def _last_anchor(alignment: Alignment, latest: float) -> float | None:
    """The end of the last token, before `latest`, that closes a run with no other speech or unsaid token."""
    interruptions = [start for start, _ in alignment.extra_speech]
    anchor, words = None, alignment.words
    run: list[float] = []  # a confidence for each phone
    for number, word in enumerate(words):
        if word.end > latest:
            break
        before = words[number - 1] if number else word
        if word.token > before.token + 1 or any(before.start < start < word.start for start in interruptions):
            run = []
        run += [word.confidence] * len(word.phones)
        ends_token = number + 1 == len(words) or words[number + 1].token != word.token
        fits = min(word.confidence, sum(run[-_ANCHOR_PHONES:]) / _ANCHOR_PHONES) >= _ANCHOR_CONFIDENCE
        if ends_token and fits and len(run) >= _ANCHOR_PHONES:
            anchor = word.end
    return anchor


def _end_between_tokens(alignment: Alignment, latest: float) -> float:
    """`latest`, or the start of the token that is being said then, if that leaves some progress."""
    unfinished = next((word.token for word in alignment.words if word.end > latest), None)
    start = next((word.start for word in alignment.words if word.token == unfinished), latest)
    return start if latest - WINDOW / 2 < start < latest else latest
