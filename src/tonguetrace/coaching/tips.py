"""The few things that a learner should work on, the most useful first."""

from collections import defaultdict
from itertools import groupby

from tonguetrace.coaching.result import Added, Phone, Tip, WordVerdict

MOST_TIPS = 3
_MOST_WORDS_QUOTED = 8
# A fault with a named sound and an instruction can be practised; a vague one hardly.
_USEFULNESS = {"replaced": 1.0, "left out": 0.8, "unclear": 0.4}
_ADDED_SOUND, _UNCLEAR_WORD, _DRILLED = 0.6, 0.9, 10.0


def choose_tips(
    phones: list[Phone], words: list[WordVerdict], added: list[Added], drilled: set[str]
) -> list[Tip]:
    """First the right words, and then the right sounds. `drilled` has the IPA of a drill's contrast."""
    ranked = _sound_tips([p for p in phones if p.weak and words[p.word_index].verdict == "said"], drilled)
    ranked += [(_ADDED_SOUND, _added_tip(own)) for own in added if own.kind == "sound"]
    ranked += [
        (
            _UNCLEAR_WORD,
            Tip(f"{named(word)} sounded like something else.", index, span=(word.start, word.end)),
        )
        for index, word in enumerate(words)
        if word.verdict == "unclear"
    ]
    of_words = [*_left_out_tip(words), *_added_words_tip(added, words)]
    return [*of_words, *(tip for _, tip in sorted(ranked, key=lambda pair: -pair[0]))][:MOST_TIPS]


def named(word: WordVerdict) -> str:
    return f"“{word.text}”" if word.text else f"The part at {word.start:.1f} s"


def _sound_tips(weak: list[Phone], drilled: set[str]) -> list[tuple[float, Tip]]:
    """One tip for each kind of fault. One that comes again and again matters more."""
    kinds = defaultdict(list)
    for phone in weak:
        kinds[phone.ipa, phone.verdict, phone.heard].append(phone)
    ranked = []
    for (symbol, verdict, _), phones in kinds.items():
        worst = min(phones, key=lambda phone: (phone.advice is None, phone.score))
        usefulness = _USEFULNESS[verdict] * sum(1 - phone.score for phone in phones) + _DRILLED * (
            symbol in drilled
        )
        again = f" This happened {len(phones)} times." if len(phones) > 1 else ""
        ranked.append((usefulness, Tip(worst.remark + again, worst.word_index, worst)))
    return ranked


def _left_out_tip(words: list[WordVerdict]) -> list[Tip]:
    runs = [list(run) for verdict, run in groupby(words, lambda word: word.verdict) if verdict == "left out"]
    if not runs:
        return []
    if not runs[0][0].text:
        return [Tip("Part of what the teacher says was left out.")]
    phrases = [_quoted([word.text for word in run]) for run in runs]
    more = ", and more," if len(phrases) > MOST_TIPS else ""
    verb = "was" if len(runs) == 1 else "were"
    return [Tip(f"{', '.join(phrases[:MOST_TIPS])}{more} {verb} left out.", words.index(runs[0][0]))]


def _added_words_tip(added: list[Added], words: list[WordVerdict]) -> list[Tip]:
    others = [own for own in added if own.kind == "words"]
    if not others:
        return []
    repeated = sum(len(own.text.split()) for own in others)
    if repeated >= len(words):
        return [Tip("It was said more than once, and only one try was scored. Say it once.")]
    longest = max(others, key=lambda own: own.end - own.start)
    more = f" Words were added in {len(others)} places in all." if len(others) > 1 else ""
    return [Tip(longest.remark + more, span=(longest.start, longest.end))]


def _added_tip(added: Added) -> Tip:
    return Tip(added.remark, added.word_index, span=(added.start, added.end))


def _quoted(words: list[str]) -> str:
    shown = words if len(words) <= _MOST_WORDS_QUOTED else [*words[:3], "…", *words[-3:]]
    return f"“{' '.join(shown)}”"
