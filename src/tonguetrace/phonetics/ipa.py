"""Any IPA symbol as its features, after the International Phonetic Association's chart (2020)."""

import unicodedata
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

from tonguetrace.errors import TonguetraceError

# From the lips to the larynx.
PLACES = (
    "bilabial labiodental dental alveolar postalveolar retroflex alveolopalatal palatal velar uvular "
    "pharyngeal glottal"
).split()
MANNERS = ("vowel", "stop", "affricate", "fricative", "nasal", "trill", "tap", "approximant", "click")


@dataclass(frozen=True)
class Phone:
    """One sound. A diphthong or a prenasalised stop has its first part's features, and `then` the rest."""

    symbol: str
    manner: str  # one of MANNERS
    place: str | None = None  # one of PLACES; a vowel has none
    second_place: str | None = None  # of a double articulation, as in k͡p
    voiced: bool = True
    lateral: bool = False
    height: float = 0.0  # of a vowel: 0 open to 1 close
    backness: float = 0.0  # of a vowel: 0 front to 1 back
    rounded: bool = False  # also of a labialised consonant
    nasal: bool = False
    rhotic: bool = False
    secondary: str | None = None  # "palatalised", "velarised" or "pharyngealised"
    airstream: str = "pulmonic"  # or "ejective" or "implosive"
    aspirated: bool = False
    long: bool = False
    syllabic: bool = False
    then: "Phone | None" = None

    @property
    def is_vowel(self) -> bool:
        return self.manner == "vowel"

    @cached_property
    def parts(self) -> tuple["Phone", ...]:
        """The simple sounds that it is made of, in order."""
        return (replace(self, then=None), *self.then.parts) if self.then else (self,)


# For each manner, a cell for each of PLACES: the voiceless letter, then the voiced one.
_CONSONANT_CHART = {
    "stop": "pb .. .. td .. ʈɖ ȶȡ cɟ kɡ qɢ ʡ. ʔ.",
    "nasal": ".m .ɱ .. .n .. .ɳ .ȵ .ɲ .ŋ .ɴ .. ..",
    "trill": ".ʙ .. .. .r .. .. .. .. .. .ʀ ʜʢ ..",
    "tap": ".. .ⱱ .. .ɾ .. .ɽ .. .. .. .. .. ..",
    "fricative": "ɸβ fv θð sz ʃʒ ʂʐ ɕʑ çʝ xɣ χʁ ħʕ hɦ",
    "approximant": ".. .ʋ .. .ɹ .. .ɻ .. .j .ɰ .. .. ..",
    "click": "ʘ. .. ǀ. .. ǃ. .. .. ǂ. .. .. .. ..",
    "lateral fricative": ".. .. .. ɬɮ .. ꞎ. .. .. .. .. .. ..",
    "lateral approximant": ".. .. .. .l .. .ɭ .ȴ .ʎ .ʟ .. .. ..",
    "lateral tap": ".. .. .. .ɺ .. .. .. .. .. .. .. ..",
    "lateral click": ".. .. .. ǁ. .. .. .. .. .. .. .. ..",
}
# From close to open. The cells are front, near-front, central, near-back and back: unrounded, then rounded.
_VOWEL_CHART = (
    "iy .. ɨʉ .. ɯu",
    ".. ɪʏ ᵻᵿ .ʊ ..",
    "eø .. ɘɵ .. ɤo",
    ".. .. ə. .. ..",
    "ɛœ .. ɜɞ .. ʌɔ",
    "æ. .. ɐ. .. ..",
    # In most languages the letter a stands for a central vowel, and not for the cardinal one.
    ".ɶ .. a. .. ɑɒ",
)
# Letters that stand for another with a mark, and look-alikes that keyboards offer.
_SPELLED_OUT = str.maketrans(
    {
        **dict(zip("gʦʣʧʤʨʥ", ("ɡ", "t͡s", "d͡z", "t͡ʃ", "d͡ʒ", "t͡ɕ", "d͡ʑ"), strict=True)),
        **dict(zip("ɚɝɫʍɧɿʅ", ("ə˞", "ɜ˞", "lˠ", "w̥", "xʷ", "ɹ̩", "ɻ̩"), strict=True)),
        **dict(zip(":’εǝɩɷ͜", ("ː", "ʼ", "ɛ", "ə", "ɪ", "ʊ", "͡"), strict=True)),
    }
)
_TIE = "͡"
_ONSETS = dict(zip("ᵐᶬⁿᶯᶮᵑᶰ", "mɱnɳɲŋɴ", strict=True))
_MARKS: dict[str, dict[str, Any]] = {
    "ː": {"long": True},
    "ʰ": {"aspirated": True},
    "ʱ": {"aspirated": True},
    "ʷ": {"rounded": True},
    "ʲ": {"secondary": "palatalised"},
    "ᶣ": {"secondary": "palatalised", "rounded": True},
    "ˠ": {"secondary": "velarised"},
    "ˤ": {"secondary": "pharyngealised"},
    "ˁ": {"secondary": "pharyngealised"},
    "ʼ": {"airstream": "ejective"},
    "˞": {"rhotic": True},
    "\N{COMBINING TILDE}": {"nasal": True},
    "\N{COMBINING TILDE OVERLAY}": {"secondary": "velarised"},
    "\N{COMBINING RING BELOW}": {"voiced": False},
    "\N{COMBINING RING ABOVE}": {"voiced": False},
    "\N{COMBINING CARON BELOW}": {"voiced": True},
    "\N{COMBINING VERTICAL LINE BELOW}": {"syllabic": True},
    "\N{COMBINING VERTICAL LINE ABOVE}": {"syllabic": True},
    "\N{COMBINING INVERTED BREVE BELOW}": {"syllabic": False},
}
# Steps in height and backness on the vowel chart.
_VOWEL_SHIFTS = {
    "\N{COMBINING UP TACK BELOW}": (0.1, 0.0),
    "\N{COMBINING DOWN TACK BELOW}": (-0.1, 0.0),
    "\N{COMBINING PLUS SIGN BELOW}": (0.0, -0.2),
    "\N{COMBINING MINUS SIGN BELOW}": (0.0, 0.2),
}
_DENTAL, _CENTRALISED = "\N{COMBINING BRIDGE BELOW}", "\N{COMBINING DIAERESIS}"
_PROSODY = "ˈˌ'.‿˥˦˧˨˩↑↓ꜛꜜ↗↘⁰¹²³⁴⁵0123456789"


def _letters() -> dict[str, Phone]:
    letters = {}
    for kind, row in _CONSONANT_CHART.items():
        *lateral, manner = kind.split()
        for place, cell in zip(PLACES, row.split(), strict=True):
            for letter, voiced in zip(cell, (False, True), strict=True):
                letters[letter] = Phone(
                    letter, manner, place, voiced=voiced, lateral=bool(lateral), nasal=manner == "nasal"
                )
    for step, row in enumerate(_VOWEL_CHART):
        for column, cell in enumerate(row.split()):
            for letter, rounded in zip(cell, (False, True), strict=True):
                letters[letter] = Phone(
                    letter, "vowel", height=1 - step / 6, backness=column / 4, rounded=rounded, syllabic=True
                )
    del letters["."]
    for letter, plain, change in (
        ("w", "ɰ", {"rounded": True}),
        ("ɥ", "j", {"rounded": True}),
        *((letter, letter, {"rhotic": True}) for letter in "ɹɻrɾɽʀ"),
        *((own, plain, {"airstream": "implosive"}) for own, plain in zip("ɓɗᶑʄɠʛ", "bdɖɟɡɢ", strict=True)),
    ):
        letters[letter] = replace(letters[plain], symbol=letter, **change)  # type: ignore[arg-type]
    return letters


_LETTERS = _letters()


@cache
def phone(symbol: str) -> Phone:
    """The features of one sound, with any diacritics. Stress and tone are passed over.

    >>> phone("kʷ").place, phone("kʷ").rounded, phone("t͡ʃ").manner, phone("aɪ").then.symbol
    ('velar', True, 'affricate', 'ɪ')
    """
    parts: list[Phone] = []
    for character in _spelled_out(symbol):
        if character in _LETTERS or (not parts and character in _ONSETS):
            parts.append(_LETTERS[_ONSETS.get(character, character)])
        elif not _is_mark(character):
            raise TonguetraceError(f"{symbol!r} is not IPA: it holds {character!r}")
        elif parts:
            parts[-1] = _marked(parts[-1], character)
    if not parts:
        raise TonguetraceError(f"{symbol!r} is not IPA: it holds no letter")
    whole = parts.pop()
    for earlier in reversed(parts):
        whole = _joined(earlier, whole)
    return replace(whole, symbol=symbol)


def is_ipa(symbol: str) -> bool:
    try:
        phone(symbol)
    except TonguetraceError:
        return False
    return True


def split(text: str) -> list[str]:
    """The sounds of an unspaced transcription. Only a tie bar joins two letters, and prosody is dropped.

    >>> split("ˈt͡ʃaːkʷo")
    ['t͡ʃ', 'aː', 'kʷ', 'o']
    """
    symbols: list[str] = []
    for character in _spelled_out(text):
        if character in _PROSODY or character.isspace():
            continue
        is_open = bool(symbols) and (symbols[-1][-1] == _TIE or symbols[-1] in _ONSETS)
        if is_open or (symbols and _is_mark(character) and character not in _ONSETS):
            symbols[-1] += character
        else:
            symbols.append(character)
    return [unicodedata.normalize("NFC", symbol) for symbol in symbols]


def _spelled_out(text: str) -> str:
    # ç is a letter of its own, and not a c with a mark.
    decomposed = unicodedata.normalize("NFD", text.strip()).replace("c\N{COMBINING CEDILLA}", "ç")
    return decomposed.translate(_SPELLED_OUT)


def _is_mark(character: str) -> bool:
    is_modifier = unicodedata.category(character) in ("Mn", "Lm", "Sk")
    return character not in _LETTERS and (is_modifier or character in _PROSODY)


def _marked(plain: Phone, mark: str) -> Phone:
    """Marks of voice quality, tone and release leave these features as they are."""
    if plain.is_vowel and mark in _VOWEL_SHIFTS:
        up, back = _VOWEL_SHIFTS[mark]
        height, backness = (min(max(v, 0.0), 1.0) for v in (plain.height + up, plain.backness + back))
        return replace(plain, height=height, backness=backness)
    if plain.is_vowel and mark == _CENTRALISED:
        return replace(plain, backness=(plain.backness + 0.5) / 2)
    if mark == _DENTAL and plain.place in ("alveolar", "bilabial"):
        return replace(plain, place="dental" if plain.place == "alveolar" else "labiodental")
    return replace(plain, **_MARKS.get(mark, {}))


def _joined(first: Phone, rest: Phone) -> Phone:
    """Two letters as one sound: a long one, an affricate, a double articulation, or a sequence."""
    if first.symbol == rest.symbol and not rest.then:
        return replace(rest, long=True)
    places = [PLACES.index(part.place) for part in (first, rest) if part.place]
    if first.manner == "stop" and rest.manner == "fricative" and abs(places[0] - places[1]) <= 3:
        return replace(rest, manner="affricate", voiced=first.voiced)
    if first.manner == rest.manner and first.place == "velar" and rest.place == "bilabial":
        return replace(rest, second_place="velar")
    if "click" in (first.manner, rest.manner) and len(places) == 2:
        click, other = (first, rest) if first.manner == "click" else (rest, first)
        return replace(click, voiced=other.voiced, nasal=other.nasal)
    return replace(first, then=rest)
