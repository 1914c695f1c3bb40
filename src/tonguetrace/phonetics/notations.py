"""Phone labels in ARPAbet, TIMIT's or MOCHA's symbols, SAMPA or IPA, as IPA.

One label can mean different sounds: `y` is a vowel in IPA and a glide in TIMIT, and `uh` is /ʊ/ in
TIMIT and /ʌ/ in MOCHA. So a notation is chosen once, from all the labels of a tier.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Literal, get_args

from tonguetrace.phonetics.inventory import SILENCE, distance
from tonguetrace.phonetics.ipa import is_ipa, phone

# Of notations that fit a tier equally well, the earlier is taken.
Notation = Literal["ipa", "arpabet", "timit", "mocha", "sampa"]
NOTATIONS: tuple[Notation, ...] = get_args(Notation)
STRESS_MARKS = {"1": "ˈ", "2": "ˌ", "0": ""}


def _table(pairs: str) -> dict[str, str]:
    return dict(pair.rsplit("=", 1) for pair in pairs.split())


_CONSONANTS = _table(
    "b=b ch=t͡ʃ d=d dh=ð f=f g=ɡ jh=d͡ʒ k=k l=l m=m n=n ng=ŋ p=p r=ɹ s=s sh=ʃ t=t th=θ v=v w=w y=j z=z zh=ʒ"
)
# The 39 phones of CMUdict.
_AMERICAN = _CONSONANTS | _table(
    "hh=h aa=ɑ ae=æ ah=ʌ ao=ɔ aw=aʊ ay=aɪ eh=ɛ er=ɝ ey=eɪ ih=ɪ iy=i ow=oʊ oy=ɔɪ uh=ʊ uw=u"
)
# After the corpus's phoncode.doc (Garofolo et al. 1993). A stop's closure is the stop, unreleased.
_TIMIT = _AMERICAN | _table(
    "ax=ə ax-h=ə̥ axr=ɚ ix=ɨ ux=ʉ dx=ɾ nx=ɾ̃ q=ʔ hv=ɦ wh=ʍ el=l̩ em=m̩ en=n̩ eng=ŋ̍ "
    "bcl=b̚ dcl=d̚ gcl=ɡ̚ pcl=p̚ tcl=t̚ kcl=k̚ h#= pau= epi="
)
# Southern British English (Wrench 1999).
_MOCHA = _CONSONANTS | _table(
    "h=h @=ə @@=ɜː a=æ aa=ɑː ai=aɪ e=ɛ ei=eɪ eir=ɛə e@=ɛə i=ɪ i@=ɪə ii=iː iy=i o=ɒ oi=ɔɪ oo=ɔː ou=əʊ "
    "ow=aʊ au=aʊ u=ʊ u@=ʊə uh=ʌ uu=uː breath="
)
_CODES: dict[Notation, dict[str, str]] = {
    "arpabet": {code.upper(): symbol for code, symbol in _TIMIT.items()},
    "timit": _TIMIT,
    "mocha": _MOCHA,
}
_ARPABET_OF = {symbol: code.upper() for code, symbol in _AMERICAN.items()} | {"ə": "AH"}

# X-SAMPA (Wells 1995), which holds the SAMPA of each language. Small letters are as in IPA.
_SAMPA = {letter: letter for letter in "abcdefhijklmnopqrstuvwxyz"} | {
    **_table(
        "g=ɡ A=ɑ B=β C=ç D=ð E=ɛ F=ɱ G=ɣ H=ɥ I=ɪ J=ɲ K=ɬ L=ʎ M=ɯ N=ŋ O=ɔ P=ʋ Q=ɒ R=ʁ S=ʃ T=θ U=ʊ V=ʌ W=ʍ X=χ "
        "Y=ʏ Z=ʒ @=ə {=æ }=ʉ 1=ɨ 2=ø 3=ɜ 4=ɾ 5=ɫ 6=ɐ 7=ɤ 8=ɵ 9=œ &=ɶ ?=ʔ :=ː '=ʲ `=˞ @`=ɚ 3`=ɝ "
        r"d`=ɖ l`=ɭ n`=ɳ r`=ɽ s`=ʂ t`=ʈ z`=ʐ r\`=ɻ h\=ɦ j\=ʝ l\=ɺ p\=ɸ r\=ɹ s\=ɕ v\=ʋ x\=ɧ z\=ʑ B\=ʙ "
        r"G\=ɢ H\=ʜ I\=ᵻ J\=ɟ K\=ɮ L\=ʟ M\=ɰ N\=ɴ O\=ʘ R\=ʀ U\=ᵿ X\=ħ @\=ɘ 3\=ɞ ?\=ʕ !\=ǃ |\=ǀ =\=ǂ "
        r"|\|\=ǁ b_<=ɓ d_<=ɗ g_<=ɠ J\_<=ʄ G\_<=ʛ :\=ˑ _h=ʰ _w=ʷ _j=ʲ _G=ˠ _?\=ˤ _>=ʼ"
    ),
    **dict.fromkeys(("~", "_~"), "\N{COMBINING TILDE}"),
    **dict.fromkeys(("=", "_="), "\N{COMBINING VERTICAL LINE BELOW}"),
    **dict.fromkeys(('"', "%", "_"), ""),  # stress, and the tie bar
    "_0": "\N{COMBINING RING BELOW}",
    "_v": "\N{COMBINING CARON BELOW}",
    "_d": "\N{COMBINING BRIDGE BELOW}",
    "_t": "\N{COMBINING DIAERESIS BELOW}",
    "_k": "\N{COMBINING TILDE BELOW}",
    "_^": "\N{COMBINING INVERTED BREVE BELOW}",
    "_}": "\N{COMBINING LEFT ANGLE ABOVE}",
}
_SAMPA_SIGN = re.compile("|".join(map(re.escape, sorted(_SAMPA, key=len, reverse=True))))
_TYPED_IPA = str.maketrans("g:", "ɡː", "ˈˌ")
# What TIMIT, MOCHA, HTK, Kaldi, MFA, P2FA, MAUS and SPPAS write where no phone is.
_PAUSE = re.compile(
    r"|sil(_?[bes])?|sp|spn|nsn|pau|epi|h#|[#_.*+·-]+|<[^<>]*>|\{\w+\}|\(\.+\)", re.IGNORECASE
)
_PAUSE_AMONG_PHONES = ("silence", "pause", "breath", "noise")


def is_pause(label: str, *, among_words: bool = False) -> bool:
    """Whether a label marks a pause, a breath or a noise. In a tier of words, "breath" is a word."""
    label = label.strip().lower()
    return _PAUSE.fullmatch(label) is not None or (not among_words and label in _PAUSE_AMONG_PHONES)


def notation_of(labels: Iterable[str], usual: Notation = "ipa") -> Notation:
    """The notation that accounts best for a tier's labels; `usual`, where that does as well as any.

    >>> notation_of(["sh", "iy", "h#"]), notation_of(["dh", "i", "s"]), notation_of(["t", "y"])
    ('timit', 'mocha', 'ipa')
    """
    distinct = {label.strip() for label in labels}
    return max((usual, *NOTATIONS), key=lambda own: sum(_evidence(label, own) for label in distinct))


def to_ipa(labels: Sequence[str], notation: Notation | None = None) -> list[str | None]:
    """Each label of a tier in IPA, without stress: `SILENCE` for a pause, and None if it names no sound.

    >>> to_ipa(["sil", "DH", "AH0", "K", "AH1", "P", "?!"])
    ['', 'ð', 'ə', 'k', 'ʌ', 'p', None]
    """
    notation = notation or notation_of(labels)
    return [label_to_ipa(label, notation) for label in labels]


def is_phone_tier(labels: Sequence[str]) -> bool:
    """Whether nine labels in ten are single sounds. Many a short word could be read as a run of them."""
    symbols = [symbol for symbol in to_ipa(labels) if symbol != SILENCE]
    single = sum(
        symbol is not None and len(phone(symbol).parts) <= 1 + phone(symbol).is_vowel for symbol in symbols
    )
    return single >= 0.9 * len(symbols) > 0


@cache
def label_to_ipa(label: str, notation: Notation) -> str | None:
    """One label of a tier whose notation is known, as `to_ipa` gives it."""
    label = label.strip()
    if is_pause(label):
        return SILENCE
    # A label beyond ASCII can only be IPA, as where a user has corrected a tier by hand.
    if notation == "ipa" or not label.isascii():
        symbol = unicodedata.normalize("NFC", label).translate(_TYPED_IPA)
        return symbol if is_ipa(symbol) else None
    return _from_sampa(label) if notation == "sampa" else _from_code(label, notation)


def stress_of(label: str, notation: Notation) -> str:
    """A label's stress as IPA marks it: ˈ, ˌ or nothing."""
    label = label.strip()
    if notation in _CODES:
        return STRESS_MARKS.get(label[-1:], "")
    return {"ˈ": "ˈ", '"': "ˈ", "ˌ": "ˌ", "%": "ˌ"}.get(label[:1], "")


def to_arpabet(symbol: str) -> str:
    """The nearest of CMUdict's 39 phones to an IPA sound. A stress mark becomes a digit; a pause stays empty.

    >>> to_arpabet("t͡ʃ"), to_arpabet("ə"), to_arpabet("ˈiː")
    ('CH', 'AH', 'IY1')
    """
    if symbol == SILENCE:
        return SILENCE
    code = _ARPABET_OF[min(_ARPABET_OF, key=lambda english: distance(english, symbol))]
    return code + {"ˈ": "1", "ˌ": "2"}.get(symbol[0], "")


def _from_code(label: str, notation: Notation) -> str | None:
    # Kaldi adds a phone's place in its word, as in AH0_B.
    code = re.sub(r"_[BIES]$", "", label)
    if code.upper() == "AH0":
        return "ə"
    return _CODES[notation].get(re.sub(r"(?<=\D)[012]$", "", code))


def _from_sampa(label: str) -> str | None:
    signs = _SAMPA_SIGN.findall(label)
    symbol = "".join(_SAMPA[sign] for sign in signs)
    if "".join(signs) != label or not is_ipa(symbol):
        return None
    if phone(symbol).manner == "affricate":
        symbol = f"{symbol[0]}\N{COMBINING DOUBLE INVERTED BREVE}{symbol[1:]}"
    return unicodedata.normalize("NFC", symbol)


@cache
def _evidence(label: str, notation: Notation) -> float:
    """How far one label speaks for a notation."""
    if not label.isascii():
        return 2.0 * (notation == "ipa" and is_ipa(label))
    if notation in _CODES:
        return float(_from_code(label, notation) is not None)
    if not label_to_ipa(label, notation):
        return 0.0
    # IPA and SAMPA can read almost any letters as a run of sounds, but "sh" is more likely a code.
    is_code = len(label) > 1 and any(_from_code(label, coded) for coded in _CODES)
    return 0.75 if is_code else 1.0
