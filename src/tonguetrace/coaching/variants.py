"""What native speakers say in a phone's place, which is no fault.

The English rules are the usual ones of the textbooks: weak forms, flapping, assimilation, the loss of
a final t or d, a dark l that is a vowel, a nasal that only colours its vowel, and the mergers of
American vowels.
"""

from typing import NamedTuple

from tonguetrace.coaching.drills import AMERICAN
from tonguetrace.phonetics.inventory import SILENCE
from tonguetrace.phonetics.ipa import phone
from tonguetrace.phonetics.words import Word

# Within this distance, a sound of a language that has no rules here counts as the target.
NEAR_ENOUGH = 0.65
WEAK_FORMS = frozenset(
    "a am an and are as at be been but can could do does for from had has have he her him his in is it "
    "just must of or shall she should some than that the them there to us was we were will with would "
    "you your".split()
)
_REDUCED = ("ə", "ɪ", "ʌ")
_ANYWHERE = {"ʌ": ("ə",), "ə": ("ʌ", "ɪ", "ʊ"), "ɝ": ("ɹ",), "ɹ": ("ɝ",), "ɜː": ("ə",)}
_COT_CAUGHT = {"ɑ": ("ɔ",), "ɔ": ("ɑ",)}
_BEFORE: dict[str, dict[str, tuple[str, ...]]] = {
    "ɹ": {
        "ɪ": ("i",),
        "i": ("ɪ",),
        "ɛ": ("eɪ", "æ"),
        "æ": ("ɛ",),
        "ɔ": ("oʊ",),
        "ʊ": ("u", "ɔ", "ɝ"),
        "t": ("t͡ʃ",),
        "d": ("d͡ʒ",),
    },
    "ŋ": {"ɪ": ("i",), "æ": ("eɪ", "ɛ")},
    "j": {"t": ("t͡ʃ",), "d": ("d͡ʒ",), "s": ("ʃ",), "z": ("ʒ",)},
    "ʃ": {"s": ("ʃ",), "z": ("ʒ", "ʃ")},
    **{labial: {"n": ("m",)} for labial in "pbm"},
    **{velar: {"n": ("ŋ",)} for velar in "kɡ"},
}
_BACK_ROUNDED = ("ɔ", "ɔː", "oʊ", "əʊ", "ʊ", "u", "uː")
_UNASPIRATED = {"p": "b", "t": "d", "k": "ɡ"}
_DEVOICED = {"z": "s", "v": "f", "d": "t", "ð": "θ", "d͡ʒ": "t͡ʃ"}


class Context(NamedTuple):
    word: Word
    position: int
    before: str  # the phone, also of another word, or SILENCE
    after: str
    is_running: bool  # in a phrase, and not in a word or two said with care


class Variants(NamedTuple):
    symbols: tuple[str, ...]  # the phone itself first
    may_drop: bool


def variants(context: Context, language: str | None) -> Variants:
    symbol = context.word.phones[context.position]
    is_doubled = symbol in (context.before, context.after)
    if (language or "").partition("-")[0] != "en":
        return Variants((symbol,), is_doubled)
    others = [*_ANYWHERE.get(symbol, ()), *_BEFORE.get(context.after, {}).get(symbol, ())]
    if phone(symbol).is_vowel:
        others += _vowel_variants(symbol, context, is_american=language == AMERICAN)
    else:
        others += _consonant_variants(symbol, context)
    return Variants((symbol, *others), is_doubled or _may_drop(symbol, context))


def _is_weak(context: Context) -> bool:
    is_unstressed = context.word.labels[context.position].endswith("0")
    return is_unstressed or (context.is_running and context.word.spelling in WEAK_FORMS)


def _is_vowel(symbol: str) -> bool:
    return symbol != SILENCE and phone(symbol).is_vowel


def _vowel_variants(symbol: str, context: Context, *, is_american: bool) -> list[str]:
    others = [*_COT_CAUGHT.get(symbol, ())] if is_american and context.after != "ɹ" else []
    if context.is_running and context.after == "l":  # a dark l lowers the vowel before it
        others += {"u": ["ʊ"], "i": ["ɪ"]}.get(symbol, [])
    if _is_weak(context):
        others += [*_REDUCED, *{"ɪ": ["i"], "u": ["ʊ"], "ɔ": ["ɝ"]}.get(symbol, [])]
    return others


def _consonant_variants(symbol: str, context: Context) -> list[str]:
    is_first, is_last = context.position == 0, context.position == len(context.word.phones) - 1
    others = []
    if context.before == "s" and not is_first and symbol in _UNASPIRATED:
        others.append(_UNASPIRATED[symbol])
    if is_last and symbol in _DEVOICED and (context.is_running or symbol == "z"):
        others.append(_DEVOICED[symbol])
    is_between_vowels = (_is_vowel(context.before) or context.before == "ɹ") and _is_vowel(context.after)
    if symbol in ("t", "d") and is_between_vowels and (context.is_running or not is_last) and not is_first:
        others += ["ɾ", "d"]
    if context.is_running and symbol == "l" and _closes_a_syllable(context):
        others += ["ʊ", "oʊ", "w"]
    if context.is_running and symbol == "ŋ" and is_last and _is_participle(context.word):
        others.append("n")
    return others


def _closes_a_syllable(context: Context) -> bool:
    return context.position > 0 and _is_vowel(context.before) and not _is_vowel(context.after)


def _is_participle(word: Word) -> bool:
    return word.spelling.endswith("ing") and sum(map(_is_vowel, word.phones)) > 1


def _may_drop(symbol: str, context: Context) -> bool:
    if symbol == "ə":  # beside a syllabic consonant
        return context.position > 0 and context.after in ("l", "n", "m", "ɹ")
    if not context.is_running:
        return False
    if symbol in ("t", "d") and context.position > 0:
        return context.before == "n" or not (_is_vowel(context.after) or context.after == SILENCE)
    if symbol == "l":
        return _closes_a_syllable(context) and context.before in _BACK_ROUNDED and context.after != SILENCE
    if symbol in ("n", "m", "ŋ"):
        is_last = context.position == len(context.word.phones) - 1
        return _closes_a_syllable(context) and not is_last and context.after in _UNASPIRATED
    if symbol == "ð":  # as in "in the" and "is that"
        return context.word.spelling in WEAK_FORMS and context.before in ("n", "l", "z", "s")
    return symbol in ("h", "v") and context.word.spelling in WEAK_FORMS and context.before != SILENCE
