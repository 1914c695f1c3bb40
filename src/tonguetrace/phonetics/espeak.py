"""Pronunciations in many languages from eSpeak NG, a separate program, with its IPA mended."""

import re
import shutil
import subprocess
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from tonguetrace.errors import TonguetraceError
from tonguetrace.phonetics import ipa

_VOWEL = "[iyɨʉɯuɪʏʊeøɵɤoəɛœɜʌɔæɐaɑɒ]"
_TONES = r"(?<=\S)ɜ> \d>"
_INDIC = r"c>tʃ ɟ>dʒ r\.>ɽ"
# For each language, `pattern>replacement` pairs, in which _ is the gap between two phones. They put
# eSpeak NG 1.51's own symbols and leaked spellings into the IPA of the language's usual descriptions.
_MENDINGS = {
    "ar": r"s̪>sˤ t̪>tˤ a\.>ɑ i\.>ɪ u\.>ʊ ɣ>ʁ",
    "as": r"χ>x tʃʰ?|(?<!d)ʃ>s dʒʰ?|ɟʰ?>z ʈ>t ɖ>d [ɾr]\.?>ɹ",
    "ca": "ʋ>β",
    "cmn": rf"{_TONES} (?<=[ptksɕ.])h>ʰ ts\.>ʈʂ s\.>ʂ i\.>ɻ̩ i̪>ɨ o->ɤ onɡ>ʊ_ŋ χ>x ər>ɚ _ʲ>_j",
    "cv": "ɵ>ə ç>ɕ x>χ",
    "cy": "x>χ ʌ>ə",
    "de": rf"\?\?>ʊ_ɐ [rɾ](?=_{_VOWEL})>ʁ [rɾɜ]>ɐ ɑ>a ɔø>ɔʏ",
    "et": r"\^>ʲ ɵ>ɤ ʎ>lʲ ɲ>nʲ b>p d>t ɡ>k",
    "fa": r"\d> a>æ ɑ>ɒ x>χ",
    "ga": "A>a [rɹ]>ɾ i̯>j",
    "hi": _INDIC,
    "hu": "ɑ>ɒ",
    "ka": "x>χ ɣ>ʁ",
    "ky": r"\[>̪ Z>ʒ S>ʃ N>ŋ X>χ l->ɫ oe>ø",
    "lt": "ɭʲ?>lʲ l̩>ɫ ʂʲ?>sʲ ee>eː eɑ>æ",
    "mt": "ɹ>ɾ",
    "nl": "ɵ>ʏ ɣ>x",
    "or": f"{_INDIC} l̩>ɭ",
    "pa": _INDIC,
    "pl": "ɲʲ>ɲ tʃ>ʈʂ dʒ>ɖʐ ʃ>ʂ ʒ>ʐ",
    "pt": f"y>ɪ æ>ɐ ({_VOWEL})̃?_ŋ>\\1̃",
    "ru": 'ɭʲ>lʲ ɭ>ɫ y>ɨ tʃʲ>tɕ ʃ>ʂ ʒ>ʐ ʌ>ɐ ɑ>a u">ʉ',
    "sv": "sx>ɧ",
    "ta": "ʉ>ɯ ʌ>ɐ ɹ>ɾ _ʲ>_j",
    "vi": rf"{_TONES} y>ɯ e->ɛ tʃ>tɕ",
    # Cantonese comes out as Jyutping.
    "yue": (
        rf"{_TONES} inɡ>ɪnɡ unɡ>ʊnɡ nɡ>_ŋ yu>y oe>œ eo>ɵ e(?!i)>ɛ o(?!u)>ɔ (?<!a)a(?!a)>ɐ aa>aː "
        r"b>p d>t ɡ>k z>ts c>tsʰ"
    ),
}
_SWITCH = re.compile(r"\([a-z-]+\)")  # to another language's rules, for a word that this one lacks


class Transcription(NamedTuple):
    words: list[tuple[str, ...]]  # the IPA phones of each
    is_doubtful: bool  # part of it was read as another language, or could not be mended


def transcribe(texts: Sequence[str], language: str, *, stress: bool = False) -> list[Transcription]:
    """Each text, a word or a sentence, in IPA. `language` is a voice of eSpeak NG, such as "en-gb".

    `stress` keeps the marks before stressed vowels, for a language that needs no mending.
    """
    if (program := shutil.which("espeak-ng")) is None:
        raise TonguetraceError(
            "pronunciations by language need the program espeak-ng on the PATH, or else a dictionary"
        )
    # It answers with a line for each clause, so no text may hold punctuation that would end one.
    lines = ["".join(map(_without_punctuation, text)) for text in texts]
    run = subprocess.run(
        [program, "-q", "--ipa", "--sep=_", f"-v{language}"],
        input="".join(f"{line}\n" for line in lines if line.strip()),
        capture_output=True,
        encoding="utf-8",
    )
    if run.returncode:
        raise TonguetraceError(f"eSpeak NG has no language {language!r}; espeak-ng --voices lists them")
    answers = run.stdout.splitlines()
    if len(answers) != sum(bool(line.strip()) for line in lines):
        if len(texts) > 1:
            half = len(texts) // 2
            return [
                own
                for part in (texts[:half], texts[half:])
                for own in transcribe(part, language, stress=stress)
            ]
        answers = [" ".join(answers)]
    remaining = iter(answers)
    return [mended(next(remaining) if line.strip() else "", language, stress=stress) for line in lines]


def mended(answer: str, language: str, *, stress: bool = False) -> Transcription:
    """One line of eSpeak NG's output, whose phones are joined by `_`."""
    words, is_doubtful = [], bool(_SWITCH.search(answer))
    answer = answer if stress else re.sub("[ˈˌ]", "", answer)
    for word in _SWITCH.sub("", answer).split():
        word = unicodedata.normalize("NFD", f"_{word}_").replace("c\N{COMBINING CEDILLA}", "ç")
        for rule in _MENDINGS.get(language.lower().partition("-")[0], "").split():
            pattern, _, replacement = rule.rpartition(">")
            word = re.sub(pattern, replacement, word)
        symbols = [symbol for token in re.sub(r"[-+`.]", "", word).split("_") for symbol in _phones(token)]
        is_doubtful |= not all(map(ipa.is_ipa, symbols))
        if phones := tuple(filter(ipa.is_ipa, symbols)):
            words.append(phones)
    return Transcription(words, is_doubtful)


def _phones(token: str) -> list[str]:
    """An affricate or a diphthong is one phone. Any other run of letters is several."""
    if not ipa.is_ipa(token):
        return [token] if token.strip("ʲː") else []
    parts = ipa.phone(token).parts
    if len(parts) == 1 and parts[0].manner == "affricate":
        return ipa.split(f"{token[0]}\N{COMBINING DOUBLE INVERTED BREVE}{token[1:]}")
    if len(parts) == 1 or (len(parts) == 2 and all(part.is_vowel for part in parts)):
        return [unicodedata.normalize("NFC", token)]
    return ipa.split(token)


def _without_punctuation(character: str) -> str:
    is_spoken = unicodedata.category(character)[0] in "LMN" or character in "'’-\N{ZERO WIDTH NON-JOINER}"
    return character if is_spoken else " "
