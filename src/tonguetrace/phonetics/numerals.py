"""The ways in which English speakers read numbers, money, times and dates aloud, the most usual first."""

import re

_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
).split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_POWERS = {10**12: "trillion", 10**9: "billion", 10**6: "million", 1000: "thousand", 100: "hundred"}
_LONGEST_NUMBER = 15  # digits; a longer one is read digit by digit
_IRREGULAR_ORDINALS = dict(
    zip(
        "one two three five eight nine twelve".split(),
        "first second third fifth eighth ninth twelfth".split(),
        strict=True,
    )
)
MONTHS = "january february march april may june july august september october november december".split()
# One and several of the unit, and of its hundredth.
CURRENCIES = {
    "$": ("dollar", "dollars", "cent", "cents"),
    "£": ("pound", "pounds", "penny", "pence"),
    "€": ("euro", "euros", "cent", "cents"),
    "¥": ("yen", "yen", "sen", "sen"),
}
_SCALES = {"k": "thousand", "m": "million", "b": "billion", "bn": "billion"}


def cardinal(number: int, *, with_and: bool = False) -> str:
    """As words. British speakers say "one hundred and five"."""
    if number < 20:
        return _UNITS[number]
    if number < 100:
        tens, rest = divmod(number, 10)
        return f"{_TENS[tens - 2]} {_UNITS[rest]}" if rest else _TENS[tens - 2]
    power = next(power for power in _POWERS if power <= number)
    count, rest = divmod(number, power)
    words = [cardinal(count, with_and=with_and), _POWERS[power]]
    if rest:
        words += ["and"] * (with_and and rest < 100) + [cardinal(rest, with_and=with_and)]
    return " ".join(words)


def read_number(written: str) -> list[str]:
    """Digits, with any thousands' commas and decimal points.

    >>> read_number("1984")[0], read_number("3.5")[0]
    ('nineteen eighty four', 'three point five')
    """
    whole, *decimals = written.split(".")
    if not decimals:
        return _read_integer(whole)
    heads = ["zero", "", "oh", "nought"] if whole in ("", "0") else _read_integer(whole)[:2]
    tails = zip(*(_digit_by_digit(digits) for digits in decimals), strict=True)
    return [" point ".join([head, *tail]).strip() for tail in tails for head in heads]


def read_ordinal(digits: str) -> list[str]:
    return [re.sub(r"\w+$", lambda last: _ordinal(last[0]), words) for words in _read_count(digits)]


def read_decade(digits: str) -> list[str]:
    """Such as the 1990s, or the 60s."""
    return [re.sub("y$", "ie", words) + "s" for words in _read_integer(digits)[:2]]


def read_fraction(above: str, below: str) -> list[str]:
    count, parts = _read_count(above)[0], _read_count(below)[0]
    name = {"2": "half", "4": "quarter"}.get(below) or read_ordinal(below)[0]
    named = [f"a {name}", f"one {name}"] if above == "1" else [f"{count} {name.replace('half', 'halve')}s"]
    return [*named, f"{count} {parts}", f"{count} over {parts}", f"{count} out of {parts}"]


def read_money(sign: str, amount: str, scale: str | None) -> list[str]:
    """`scale` is what follows the amount, such as "million" or "k"."""
    one, several, one_coin, coins = CURRENCIES[sign]
    whole, _, decimals = amount.partition(".")
    if scale or len(decimals) not in (0, 2):
        power = _SCALES.get(scale or "", scale or "")
        return [f"{words} {power} {several}" for words in read_number(amount)]
    counts = _read_count(whole or "0")
    units = [f"{words} {one if whole == '1' else several}" for words in counts]
    if not (cents := int(decimals or 0)):
        return units
    change = f"{cardinal(cents)} {one_coin if cents == 1 else coins}"
    if counts[0] == "zero":
        return [change]
    short = _two_digits(cents)
    return [f"{units[0]} and {change}", f"{units[0]} {change}", f"{units[0]} {short}", f"{counts[0]} {short}"]


def read_time(hours: int, minutes: int) -> list[str]:
    hour, next_hour = cardinal(hours % 12 or 12), cardinal(hours % 12 + 1)
    if not minutes:
        return [f"{hour} o'clock", hour, f"{cardinal(hours)} hundred"]
    idioms = {15: [f"quarter past {hour}"], 30: [f"half past {hour}"], 45: [f"quarter to {next_hour}"]}
    return [f"{said} {_two_digits(minutes)}" for said in (cardinal(hours), hour)] + idioms.get(minutes, [])


def read_date(first: int, second: int, year: str) -> list[str]:
    """With the day or the month first, whichever can be."""
    readings = []
    for month, day in ((first, second), (second, first)):
        if 1 <= month <= 12 and 1 <= day <= 31:
            name, ordinal = MONTHS[month - 1], read_ordinal(str(day))[0]
            readings += [f"{name} {ordinal}", f"the {ordinal} of {name}"]
    readings.append(f"{cardinal(first)} {cardinal(second)}")
    return [f"{day} {_read_integer(year)[0]}" for day in readings]


def _read_integer(written: str) -> list[str]:
    if written.startswith("0") and "," not in written:
        return _digit_by_digit(written)[::-1] if written != "0" else ["zero", "oh", "nought"]
    counts = _read_count(written)
    if len(written) < 3 or "," in written:
        return counts
    if len(written) > 4:
        return [*counts, *_digit_by_digit(written)]
    # Years, rooms and flights are read in pairs of digits.
    hundreds, rest = divmod(int(written), 100)
    paired = f"{cardinal(hundreds)} {_two_digits(rest) if rest else 'hundred'}"
    is_year = 1100 <= int(written) < 2000 or 2010 <= int(written) < 2100
    return [*([paired, *counts] if is_year else [*counts, paired]), _digit_by_digit(written)[0]]


def _read_count(written: str) -> list[str]:
    digits = written.replace(",", "")
    if len(digits) > _LONGEST_NUMBER:
        return _digit_by_digit(digits)
    readings = [cardinal(int(digits)), cardinal(int(digits), with_and=True)]
    readings += [f"a {words[4:]}" for words in readings if words.startswith("one ")]
    return list(dict.fromkeys(readings))


def _digit_by_digit(digits: str) -> list[str]:
    words = " ".join(_UNITS[int(digit)] for digit in digits)
    return [words, words.replace("zero", "oh")]


def _two_digits(number: int) -> str:
    return cardinal(number) if number >= 10 else f"oh {cardinal(number)}"


def _ordinal(word: str) -> str:
    return _IRREGULAR_ORDINALS.get(word) or re.sub("y$", "ie", word) + "th"
