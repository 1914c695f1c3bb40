"""Which letters of an English word stand for which of its phones."""

from collections.abc import Sequence
from functools import cache

# What each letter commonly stands for, in ARPAbet. In a digraph the first letter carries the phone.
_SOUNDS = {
    letter: {tuple(sound.split("+")) for sound in sounds.split()}
    for letter, sounds in {
        "a": "AE AH AA EY AO EH IH ER OW AW AY IY",
        "b": "B",
        "c": "K S CH SH",
        "d": "D T JH",
        "e": "EH IY AH IH ER EY UW AY OY AA OW Y Y+UW",
        "f": "F V",
        "g": "G JH ZH F K",
        "h": "HH",
        "i": "IH AY IY AH ER Y AY+AH",
        "j": "JH Y HH ZH",
        "k": "K",
        "l": "L AH+L",
        "m": "M AH+M M+AH",
        "n": "N NG AH+N N+Y",
        "o": "OW AA AH AO UW UH AW OY ER IH W W+AH W+AA",
        "p": "P F",
        "q": "K",
        "r": "R ER",
        "s": "S Z SH ZH IH+Z",
        "t": "T TH DH SH CH",
        "u": "AH UW UH ER W IH Y+UW Y+AH Y+UH Y+ER AH+W",
        "v": "V",
        "w": "W V F",
        "x": "K+S G+Z Z K+SH G+ZH",
        "y": "IY IH AY Y AH ER",
        "z": "Z S ZH T+S",
        "'": "IH AH",
    }.items()
}
LETTERS = "".join(_SOUNDS)
_UNUSUAL = 10.0  # against 1 for a silent letter

Sounds = tuple[str, ...]


def sounds_of_letters(spelling: str, codes: Sequence[str]) -> list[Sounds] | None:
    """The none, one or two ARPAbet phones of each letter; or None if there are too many phones.

    >>> sounds_of_letters("shoe", ["SH", "UW1"])
    [('SH',), (), ('UW1',), ()]
    """
    bare = tuple(code.rstrip("012") for code in codes)

    @cache
    def cheapest(letter: int, phone: int) -> tuple[float, tuple[Sounds, ...]]:
        """From this letter and this phone to the end of the word."""
        if letter == len(spelling):
            return (0.0 if phone == len(codes) else float("inf")), ()
        ways = []
        for count in (count for count in (1, 2, 0) if phone + count <= len(codes)):
            cost, rest = cheapest(letter + 1, phone + count)
            is_usual = bare[phone : phone + count] in _SOUNDS.get(spelling[letter], ())
            own = 0.0 if is_usual else _UNUSUAL * count or 1.0
            ways.append((cost + own, (tuple(codes[phone : phone + count]), *rest)))
        return min(ways, key=lambda way: way[0])

    return list(cheapest(0, 0)[1]) if len(codes) <= 2 * len(spelling) else None


def letters_of_phones(spelling: str, codes: Sequence[str]) -> list[tuple[int, int]]:
    """For each ARPAbet phone of a word, the span of its letters. Silent letters go with the phone before.

    >>> letters_of_phones("thick", ["TH", "IH1", "K"])
    [(0, 2), (2, 3), (3, 5)]
    """
    sounds = sounds_of_letters(spelling.lower(), codes)
    if sounds is None:
        return [(0, len(spelling))] * len(codes)
    sounded = [place for place, own in enumerate(sounds) if own]
    spans = zip([0, *sounded[1:]], [*sounded[1:], len(spelling)], strict=True)
    return [span for span, place in zip(spans, sounded, strict=False) for _ in sounds[place]]
