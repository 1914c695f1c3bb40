"""Following a text through a recording of any length, a window at a time.

A window's alignment is kept up to its last anchor, a run of words that fit well, and the next window
starts there. Where a window has no anchor, its speech is looked for in the whole text.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from tonguetrace.alignment.forced import DEFAULT_COSTS, align_tokens
from tonguetrace.alignment.graph import Costs
from tonguetrace.alignment.posteriors import Posteriors
from tonguetrace.alignment.recognition import TextIndex
from tonguetrace.alignment.result import AlignedWord, Alignment
from tonguetrace.phonetics.words import Token

WINDOW = 40.0  # seconds
_MARGIN = 3.0  # seconds at a window's end, where what comes next may still change the path
_FASTEST = 22  # phones a second; quick talk has 15
_BEAM = 150.0  # lets a path leave out about ten words
_ANCHOR_PHONES, _ANCHOR_CONFIDENCE = 15, 0.3
_RUN_UP = 5  # tokens before a found place, whose match may have been missed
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
    return Alignment(tuple(tokens), tuple(follower.words), tuple(follower.extra_speech))


class _Follower:
    def __init__(self, tokens: Sequence[Token], costs: Costs) -> None:
        self.tokens, self.costs = tokens, costs
        self.words: list[AlignedWord] = []
        self.extra_speech: list[tuple[float, float]] = []
        self.next_token = 0
        self._phones_before = np.cumsum([0, *(token.phone_count for token in tokens)])

    def advance(self, window: Posteriors) -> float:
        """Settle the start of a window, and give the time from which to go on."""
        if self.costs.unsaid == np.inf:
            self.costs = replace(self.costs, unsaid=DEFAULT_COSTS.unsaid)
        latest = window.end - _MARGIN
        alignment, anchor = self._search(window, latest, is_open=True)
        return self._keep(alignment, anchor or _end_between_tokens(alignment, latest))

    def finish(self, rest: Posteriors) -> None:
        while len(rest):
            alignment, anchor = self._search(rest, rest.end, is_open=False)
            if anchor is None or not _is_lost(alignment, self.next_token):
                self._keep(alignment, rest.end)
                return
            rest = rest.between(self._keep(alignment, anchor), np.inf)

    def _search(self, window: Posteriors, latest: float, *, is_open: bool) -> tuple[Alignment, float | None]:
        """The window's alignment, from here or from where its speech is found, and its last anchor's end."""
        alignment = self._align(window, self.next_token, is_open)
        anchor = _last_anchor(alignment, latest)
        if (
            anchor is None
            and _is_lost(alignment, self.next_token)
            and (token := self._find(window)) is not None
        ):
            elsewhere = self._align(window, token, is_open)
            if (anchor := _last_anchor(elsewhere, latest)) is not None:
                self._go_to(elsewhere.words[0].token)
                return elsewhere, anchor
        return alignment, anchor

    def _align(self, window: Posteriors, first: int, is_open: bool) -> Alignment:
        """With the tokens from `first` on, numbered as in the whole text."""
        is_forced = self.costs.unsaid == np.inf
        most = self._phones_before[first] + _FASTEST * (window.end - window.start) + _BEAM
        tokens = self.tokens[first : None if is_forced else int(np.searchsorted(self._phones_before, most))]
        local = align_tokens(window, tokens, self.costs, beam=np.inf if is_forced else _BEAM, is_open=is_open)
        words = tuple(replace(word, token=first + word.token) for word in local.words)
        return Alignment(tuple(self.tokens), words, local.extra_speech)

    def _find(self, window: Posteriors) -> int | None:
        """Going back gives up words that were placed, so it takes more evidence than they had."""
        place = self._index.find(window, self.next_token)
        if place is None or place.votes <= sum(len(w.phones) for w in self.words if w.token >= place.token):
            return None
        run_up = max(place.token - _RUN_UP, 0)
        return max(run_up, self.next_token) if place.token >= self.next_token else place.token

    @cached_property
    def _index(self) -> TextIndex:
        return TextIndex(self.tokens)

    def _go_to(self, token: int) -> None:
        while self.words and self.words[-1].token >= token:
            wrong = self.words.pop()
            self.extra_speech = sorted([*self.extra_speech, (wrong.start, wrong.end)])
        self.next_token = token

    def _keep(self, alignment: Alignment, until: float) -> float:
        for word in alignment.words:
            if word.end <= until + 1e-4:
                self.words.append(self._joined_on(word))
                self.next_token = word.token + 1
        self.extra_speech += [
            (start, min(end, until)) for start, end in alignment.extra_speech if start < until
        ]
        return until

    def _joined_on(self, word: AlignedWord) -> AlignedWord:
        """A window starts on a frame, and the word before it ended between two."""
        if not self.words or not 0 < abs(word.start - self.words[-1].end) < 0.011:
            return word
        return replace(word, phones=(word.phones[0]._replace(start=self.words[-1].end), *word.phones[1:]))


def _is_lost(alignment: Alignment, first: int) -> bool:
    unsaid = len(alignment.tokens) - first - len({word.token for word in alignment.words})
    return (
        unsaid >= _LOST_TOKENS and sum(end - start for start, end in alignment.extra_speech) >= _LOST_SECONDS
    )


def _last_anchor(alignment: Alignment, latest: float) -> float | None:
    """The end of the last token, before `latest`, that closes a run with no other speech or unsaid token."""
    interruptions = [start for start, _ in alignment.extra_speech]
    anchor, run, words = None, [], alignment.words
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
