"""From text as people write it to the words that a reader would say."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import NamedTuple

from tonguetrace.phonetics import numerals


class Written(NamedTuple):
    """A token of a text, before its words are looked up."""

    span: tuple[int, int]
    readings: list[str]  # each is small-letter words with spaces between; a letter's name ends in a dot
    is_optional: bool = False


_APOSTROPHES = str.maketrans(dict.fromkeys("’‘`´ʼ′‛＇", "'"))
# Never spoken: [laughs], {cough}, <unk>, a subtitle's markup, and a transcriber's time stamp.
_REMARK = re.compile(
    r"\[[^\[\]]{0,200}\]|\{[^{}]{0,200}\}|<[^<>\s][^<>]{0,200}>|\b\d\d?:\d\d:\d\d(?:[.,]\d+)?\b"
)
# Spoken or not: (laughs), *sighs*, and a speaker's name at the head of a line.
_PERHAPS_REMARK = re.compile(
    r"\([^()]{0,200}\)|\*\w[^*\n]{0,40}\*|^[ \t]*\w[\w.]*(?: \w+)?:(?!\d)", re.MULTILINE
)
_WORD_OF_ANY_LANGUAGE = re.compile(r"[^\W_]+(?:(?:['-]|(?<=\d)[.,](?=\d))[^\W_]+)*")

_NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)*|(?<![\w.])\.\d+"
_SIGN = f"[{''.join(numerals.CURRENCIES)}]"
_ENGLISH_TOKEN = re.compile(
    "|".join(
        (
            rf"(?P<money>(?P<sign>{_SIGN}) ?(?P<amount>{_NUMBER})"
            r"(?: ?(?P<scale>thousand|[mb]illion|trillion|bn|[kmb])\b)?)",
            rf"(?P<price>(?P<sum>{_NUMBER}) ?(?P<currency>{_SIGN})(?! ?\d))",
            r"(?P<iso_date>\d{4}-\d\d-\d\d\b)",
            r"(?P<date>\d\d?/\d\d?/(?:\d\d){1,2}\b|\d\d?[.-]\d\d?[.-]\d{4}\b)",
            r"(?P<time>[012]?\d:[0-5]\d(?!\d))",
            r"(?P<fraction>\d+/\d+|[¼-¾⅐-⅞])",
            r"(?P<ordinal>\d[\d,]*(?:st|nd|rd|th)\b)",
            r"(?P<decade>\d+0'?s\b)",
            rf"(?P<number>{_NUMBER})",
            r"(?P<range>(?<=\d)[-–](?=[\d$£€]))",
            r"(?P<minus>(?<![^\s(])[-−](?=\d))",
            r"(?P<initials>(?:[a-z]\.){2,}|(?:[a-z]\.)+[a-z]\b(?!'))",
            r"(?P<symbol>[%&+=@#°×§℃℉№]|(?<=\d)¢)",
            r"(?P<word>[^\W\d_]+(?:['-][^\W\d_]+)*)",
        )
    ),
    re.IGNORECASE,
)


def _expansions(entries: str) -> dict[str, list[str]]:
    pairs = (entry.strip().split(": ") for entry in entries.split(";"))
    return {short: readings.split(", ") for short, readings in pairs}


_SYMBOLS = _expansions(
    "%: percent; &: and; +: plus; =: equals, is; @: at; #: number, hashtag; °: degrees, degree; "
    "×: times, by; §: section; ℃: degrees celsius, degrees; "
    "℉: degrees fahrenheit, degrees; №: number; ¢: cents, cent"
)
_ABBREVIATIONS = _expansions(
    "mr: mister; mrs: missus; dr: doctor, drive; st: saint, street; prof: professor, prof; jr: junior; "
    "sr: senior; mt: mount; rd: road; ave: avenue, ave; blvd: boulevard; capt: captain; sgt: sergeant; "
    "lt: lieutenant; dept: department; ltd: limited; approx: approximately; vs: versus, v. s.; "
    "etc: et cetera; e.g: for example, e. g.; i.e: i. e., that is; feb: february; apr: april; aug: august; "
    "sep: september; sept: september; oct: october; nov: november; dec: december; thurs: thursday"
)
# Words in their own right, unless a dot follows.
_DOTTED_ABBREVIATIONS = _expansions(
    "jan: january; mar: march; jun: june; jul: july; mon: monday; tue: tuesday; tues: tuesday; "
    "wed: wednesday; thu: thursday; fri: friday; gen: general; col: colonel; gov: governor; rev: reverend; "
    "sen: senator; co: company; corp: corporation; inc: incorporated; vol: volume; ft: fort"
)
_BEFORE_A_NUMBER = _expansions("no: number; nr: number; p: page; pp: pages; ch: chapter; fig: figure")
_AFTER_A_NUMBER = _expansions(
    "km: kilometers, kilometer; m: meters, meter, million; cm: centimeters, centimeter; "
    "mm: millimeters, millimeter; kg: kilograms, kilogram, kilos; g: grams, gram; mg: milligrams, milligram; "
    "l: liters, liter; ml: milliliters; lb: pounds, pound; lbs: pounds; oz: ounces, ounce; ft: feet, foot; "
    "mi: miles, mile; mph: miles per hour, miles an hour; h: hours, hour; hr: hours, hour; hrs: hours; "
    "min: minutes, minute; s: seconds, second; sec: seconds, second; ms: milliseconds; hz: hertz; "
    "khz: kilohertz; k: k., thousand; c: celsius; f: fahrenheit; am: a. m.; pm: p. m."
)
_ROMAN = dict(
    zip(
        "II III IV VI VII VIII IX XI XII XIII XIV XV XVI".split(),
        (2, 3, 4, 6, 7, 8, 9, *range(11, 17)),
        strict=True,
    )
)
_MONTH = "(?:" + "|".join(f"{month[:3]}(?:{month[3:]})?" for month in numerals.MONTHS) + r"|sept)\b"
_CONTEXT = 12  # characters: enough for a month's name and what parts it from a day


def spelling_of(word: str) -> str:
    """A word as dictionaries list it: in small letters, with a plain apostrophe."""
    return unicodedata.normalize("NFC", word.translate(_APOSTROPHES).replace("\N{SOFT HYPHEN}", "").lower())


def split_text(text: str, *, is_english: bool, is_listed: Callable[[str], bool]) -> list[Written]:
    """The tokens of a text, without its remarks. A hyphen parts words, unless the whole `is_listed`.

    >>> tokens = split_text("Dr. Li [coughs] paid $5", is_english=True, is_listed=bool)
    >>> [token.readings[0] for token in tokens]
    ['doctor', 'li', 'paid', 'five dollars']
    """
    plain = _REMARK.sub(lambda remark: " " * len(remark[0]), _with_marks_as_letters(text))
    optional = {place for remark in _PERHAPS_REMARK.finditer(plain) for place in range(*remark.span())}
    tokens = []
    for match in (_ENGLISH_TOKEN if is_english else _WORD_OF_ANY_LANGUAGE).finditer(plain):
        start, end = match.span()
        if match.lastgroup not in (None, "word"):
            is_optional = start in optional or match.lastgroup == "range"
            tokens.append(Written((start, end), _read_figures(match), is_optional))
            continue
        for span in [(start, end)] if is_listed(spelling_of(text[start:end])) else _between_hyphens(match):
            readings = _read_word(text, *span) if is_english else [spelling_of(text[slice(*span)])]
            tokens.append(Written(span, readings, start in optional))
    # An emoji's joiners and marks are no word.
    return [token for token in tokens if any(map(str.isalnum, token.readings[0]))]


def _with_marks_as_letters(text: str) -> str:
    """Of the same length. Python's patterns would otherwise end a word at an accent or a vowel sign."""
    marks = {
        ord(c): "ª" for c in set(text) if unicodedata.category(c) in ("Mn", "Mc") or c in "\xad\u200c\u200d"
    }
    return text.translate(_APOSTROPHES).translate(marks)


def _between_hyphens(word: re.Match[str]) -> Iterator[tuple[int, int]]:
    for part in re.finditer("[^-]+", word[0]):
        yield word.start() + part.start(), word.start() + part.end()


def _read_word(text: str, start: int, end: int) -> list[str]:
    written, before, after = (
        text[start:end],
        text[max(start - _CONTEXT, 0) : start],
        text[end : end + _CONTEXT],
    )
    word = spelling_of(written)
    if word in _AFTER_A_NUMBER and re.search(r"\d ?°?$", before):
        return [*_AFTER_A_NUMBER[word], word]
    if word in _BEFORE_A_NUMBER and re.match(r"\. ?\d", after):
        return [*_BEFORE_A_NUMBER[word], word]
    if word in _DOTTED_ABBREVIATIONS and after.startswith("."):
        return [*_DOTTED_ABBREVIATIONS[word], word]
    if written in _ROMAN:
        number = str(_ROMAN[written])
        return [numerals.read_number(number)[0], f"the {numerals.read_ordinal(number)[0]}", word]
    return _ABBREVIATIONS.get(word, [word])


def _read_figures(match: re.Match[str]) -> list[str]:
    written = match[0].lower()
    parts = re.findall(r"\d+", unicodedata.normalize("NFKC", written))
    match match.lastgroup:
        case "money":
            return numerals.read_money(match["sign"], match["amount"], (match["scale"] or "").lower())
        case "price":
            return numerals.read_money(match["currency"], match["sum"], None)
        case "iso_date":
            return numerals.read_date(int(parts[1]), int(parts[2]), parts[0])
        case "date":
            return numerals.read_date(int(parts[0]), int(parts[1]), parts[2])
        case "time":
            return numerals.read_time(int(parts[0]), int(parts[1]))
        case "fraction":
            readings = numerals.read_fraction(*parts)
            follows_a_whole = re.search(r"\d ?$", match.string[max(match.start() - 2, 0) : match.start()])
            return [f"and {words}" for words in readings[:2]] + readings if follows_a_whole else readings
        case "decade":
            return numerals.read_decade(parts[0])
        case "ordinal":
            return _as_a_day(match, parts[0]) + numerals.read_ordinal("".join(parts))
        case "number":
            return _as_a_day(match, written) + numerals.read_number(written)
        case "range":
            return ["to"]
        case "minus":
            return ["minus", "negative"]
        case "initials":
            letters = " ".join(f"{letter}." for letter in written.replace(".", ""))
            return _ABBREVIATIONS.get(written.rstrip("."), [letters])
    return _SYMBOLS[written]


def _as_a_day(match: re.Match[str], digits: str) -> list[str]:
    """The readings of a number that stands beside a month's name."""
    if not re.fullmatch(r"\d\d?", digits):
        return []
    day, (start, end) = numerals.read_ordinal(digits)[0], match.span()
    if re.search(rf"\b{_MONTH}\.? $", match.string[max(start - _CONTEXT, 0) : start], re.IGNORECASE):
        return [day, f"the {day}"]
    if re.match(f" {_MONTH}", match.string[end : end + _CONTEXT], re.IGNORECASE):
        return [f"the {day} of", f"{day} of", day]
    return []
