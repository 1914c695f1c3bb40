"""Units of length and time, in the spellings that tables use."""

import unicodedata

PIXELS = "px"
MILLIMETRES = {"mm": 1.0, "cm": 10.0, "dm": 100.0, "m": 1000.0, "um": 0.001, "mm/100": 0.01, "in": 25.4}
TICKS_A_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9, "min": 1 / 60}

_PREFIXES = {"": "", "m": "milli", "c": "centi", "d": "deci", "u": "micro", "n": "nano"}
_SPELLINGS = {
    **{f"{_PREFIXES[short]}{word}": f"{short}m" for short in ("", *"mcdu") for word in ("meter", "metre")},
    **{f"{_PREFIXES[short]}{word}": f"{short}s" for short in ("", *"mun") for word in ("second", "sec")},
    **{f"{short}sec": f"{short}s" for short in "mun"},
    **dict.fromkeys(["1/100mm", "0.01mm", "0,01mm", "10um"], "mm/100"),
    **{"milli": "ms", "micro": "us", "minute": "min", "micron": "um", "inch": "in", "inche": "in"},
    **dict.fromkeys(["pixel", "pix"], PIXELS),
    **{unit: unit for unit in (*MILLIMETRES, *TICKS_A_SECOND, PIXELS)},
}


def unit_named(spelling: str) -> str | None:
    """Our symbol for a unit such as `Millimetres`, `µm` or `in msec.`, or None if it is not known."""
    plain = unicodedata.normalize("NFKC", spelling).lower().replace("μ", "u")
    plain = plain.strip(" .").removeprefix("in ").replace(" ", "")
    return _SPELLINGS.get(plain) or _SPELLINGS.get(plain.removesuffix("s"))
