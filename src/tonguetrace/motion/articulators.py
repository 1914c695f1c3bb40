"""Which articulator makes a consonant's constriction, and in which direction."""

from collections.abc import Collection
from typing import NamedTuple

from tonguetrace.phonetics.ipa import Phone


class Articulator(NamedTuple):
    name: str  # a point or a channel
    tilt: float = 0.0  # degrees forward from upright, in which a point goes to constrict


_LIPS = ("lip_aperture", "lower_lip")
_TIP = ("tongue_tip", "tongue_blade")
_BODY = ("tongue_body", "tongue_blade", "tongue_dorsum")
_DORSUM = ("tongue_dorsum", "tongue_body")
# For each place, the sensors that show it, the best first, and the way that the roof faces there.
# The alveolar and velar tilts gave the most clear peaks on MOCHA's training takes, of 0°, 20° and 40°.
_AT_PLACE = {
    "bilabial": (_LIPS, 0),
    "labiodental": (_LIPS, 0),
    "dental": (_TIP, 50),
    "alveolar": (_TIP, 20),
    "postalveolar": (_TIP, 0),
    "retroflex": (_TIP, 0),
    "alveolopalatal": (_TIP[::-1], 0),
    "palatal": (_BODY, 0),
    "velar": (_DORSUM, -20),
    "uvular": (_DORSUM, -50),
    "pharyngeal": (_DORSUM, -90),
}


def articulator_of(sound: Phone, available: Collection[str]) -> Articulator | None:
    """The best of the `available` points and channels, or else the usual one; None for a glottal or a vowel.

    >>> from tonguetrace.phonetics.ipa import phone
    >>> articulator_of(phone("ŋ"), ["tongue_tip", "tongue_body"]).name
    'tongue_body'
    """
    place = sound.place
    if sound.manner == "approximant" and sound.rounded and place in ("velar", "palatal"):
        place = "bilabial"  # /w/ and /ɥ/
    elif sound.symbol.startswith("ɹ"):
        place = "postalveolar"  # the tip rises and draws back
    if place not in _AT_PLACE:
        return None
    names, tilt = _AT_PLACE[place]
    name = next((name for name in names if name in available), names[0])
    return Articulator(name, tilt)
