"""Planted articulation: sentences as timed phones, and the movements that say them.

The postures are a textbook sketch of English, written for the tests. No model has learned from them.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from tonguetrace.io.labels import Interval
from tonguetrace.tracks import Tracks

RATE = 200.0
SENTENCES = (
    "She sells a cool pot of tea to three red cats",
    "We keep a black sheep and two fat geese at home",
    "Bob gave me a cheap map of the old sea road",
    "You can feed the happy dogs a piece of ham",
    "My team had a long talk at the back of a shop",
    "Please pass the green bag to Sue and go to sleep",
    "A bad dream woke the sad king at noon last week",
    "Father sat on the beach to eat a mango and a bun",
)
_WORDS = """
a AH, and AE N D, at AE T, back B AE K, bad B AE D, bag B AE G, beach B IY CH, black B L AE K, bob B AA B,
bun B AH N, can K AE N, cats K AE T S, cheap CH IY P, cool K UW L, dogs D AA G Z, dream D R IY M, eat IY T,
fat F AE T, father F AA DH ER, feed F IY D, gave G EY V, geese G IY S, go G OW, green G R IY N, had HH AE D,
ham HH AE M, happy HH AE P IY, home HH OW M, keep K IY P, king K IH NG, last L AE S T, long L AO NG,
mango M AE NG G OW, map M AE P, me M IY, my M AY, noon N UW N, of AH V, old OW L D, on AA N, pass P AE S,
piece P IY S, please P L IY Z, pot P AA T, red R EH D, road R OW D, sad S AE D, sat S AE T, sea S IY,
sells S EH L Z, she SH IY, sheep SH IY P, shop SH AA P, sleep S L IY P, sue S UW, talk T AO K, tea T IY,
team T IY M, the DH AH, three TH R IY, to T UW, two T UW, we W IY, week W IY K, woke W OW K, you Y UW
"""
PRONUNCIATIONS = {word: phones for word, *phones in map(str.split, _WORDS.split(","))}

# In mm from rest, forward and up. `lips` is 1 where they meet. A dot leaves a part to its neighbours.
CONTROLS = ("tip_x", "tip_z", "body_x", "body_z", "dorsum_z", "jaw", "rounding", "lips")
_POSTURE_TABLE = """
IY          2   -1    5    8    6    2   -1    0
IH          1   -2    3    2    1   -1 -0.5    0
EH          0   -4    2   -1   -1   -3   -1    0
AE         -1   -6    2   -4   -3   -5   -1    0
AH         -2   -3   -1   -3   -1   -2    0    0
AA         -5   -7   -4   -7   -4   -5    0    0
AO         -6   -6   -5   -6   -1   -3    2    0
UH         -4   -3   -3   -2    3    0    2    0
UW         -3   -2   -2    2    6    1    3    0
ER,R       -6    4   -2    0   -1    0    1    0
W          -5   -4   -5    0    6    1    3  0.5
Y           2    0    5    8    5    1    .    0
L           2    6   -4   -3    0   -1    .    0
T,D,N       3    7    2    0    .    1    .    0
S,Z         4    4    2   -1   -1    3    0    0
SH,CH       1    5    3    5    2    3    2    0
TH,DH       6    2    1   -1   -1    0    .    0
K,G,NG      .   -3    .    5    9    0    .    0
P,B,M       .    .    .    .    .    1    .    1
F,V         .    .    .    .    .    2   -1  0.7
HH          .    .    .    .    .    .    .    .
rest        0    0    0    0    0    0    0    0
"""
_POSTURES = {
    phone: np.array([np.nan if cell == "." else float(cell) for cell in cells])
    for phones, *cells in map(str.split, _POSTURE_TABLE.strip().splitlines())
    for phone in phones.split(",")
}
_DIPHTHONGS = {"EY": ("EH", "IY"), "AY": ("AA", "IH"), "OW": ("AO", "UH")}
VOWELS = {"IY", "IH", "EH", "AE", "AH", "AA", "AO", "UH", "UW", "ER", *_DIPHTHONGS}
# The share of a stop for which it is closed. The rest is its burst and aspiration.
CLOSURES = {"P": 0.6, "T": 0.55, "K": 0.55, "CH": 0.45, "B": 0.85, "D": 0.85, "G": 0.8}
_SHORT_VOWELS = {"IH", "EH", "AH", "UH"}
_VOICELESS = {"P", "T", "K", "CH", "S", "SH", "F", "TH"}
PAUSE = 0.2  # seconds before and after a sentence
_SLUGGISHNESS = 0.018  # seconds: the SD of the window that smooths the steps between postures


def timetable(sentence: str, rng: np.random.Generator) -> dict[str, list[Interval]]:
    """The tiers `words` and `phones` (ARPAbet), with durations that differ from one saying to the next."""
    words, phones, now = [], [], PAUSE
    for word in sentence.lower().split():
        start = now
        for phone in PRONUNCIATIONS[word]:
            end = round(now + _usual_duration(phone) * rng.uniform(0.85, 1.15), 3)
            phones.append(Interval(now, end, phone))
            now = end
        words.append(Interval(start, now, word))
    return {"words": words, "phones": phones}


def _usual_duration(phone: str) -> float:
    if phone in VOWELS:
        return 0.08 if phone in _SHORT_VOWELS else 0.15
    return 0.11 if phone in _VOICELESS else 0.075


def articulate(phones: list[Interval], rng: np.random.Generator) -> Tracks:
    """`CONTROLS`, moving smoothly through each phone's posture. No two tokens are quite alike."""
    duration = phones[-1].end + PAUSE
    holds = [(0.0, PAUSE / 2, _POSTURES["rest"])]
    for interval in phones:
        miss = rng.normal(0, 0.4, len(CONTROLS)) * np.not_equal(CONTROLS, "lips")
        holds += [(start, end, _POSTURES[name] + miss) for start, end, name in _held_postures(interval)]
    holds.append((duration - PAUSE / 2, duration, _POSTURES["rest"]))
    knots = np.ravel([hold[:2] for hold in holds])
    postures = np.repeat([hold[2] for hold in holds], 2, axis=0)
    time = np.arange(round(duration * RATE)) / RATE
    paths = [np.interp(time, knots[np.isfinite(own)], own[np.isfinite(own)]) for own in postures.T]
    return Tracks.from_array(time, gaussian_filter1d(paths, _SLUGGISHNESS * RATE).T, CONTROLS)


def _held_postures(interval: Interval) -> list[tuple[float, float, str]]:
    start, end, phone = interval
    if phone in _DIPHTHONGS:
        shares = zip((0.2, 0.85), (0.35, 0.95), _DIPHTHONGS[phone], strict=True)
    elif phone in CLOSURES and phone != "CH":
        shares = [(0.0, CLOSURES[phone], phone)]
    else:
        shares = [(0.3, 0.7, phone) if phone in VOWELS else (0.1, 0.9, phone)]
    return [(start + a * (end - start), start + b * (end - start), name) for a, b, name in shares]


def flesh_points(controls: Tracks) -> Tracks:
    """Where sensors on the tongue, jaw and lips would be, in mm from the upper incisors."""
    tip_x, tip_z, body_x, body_z, dorsum_z, jaw, rounding, lips = controls.array(CONTROLS).T
    # The lips meet however low the jaw is, and go no further.
    upper_lip_z = (1 - lips) * (7 - 0.1 * jaw - 0.4 * rounding) + lips * 4
    lower_lip_z = (1 - lips) * (-16 + 1.2 * jaw + 0.3 * rounding) + lips * -11
    points = {
        "tongue_tip": (-15 + tip_x, 1 + tip_z),
        "tongue_body": (-32 + body_x, 7 + body_z),
        "tongue_dorsum": (-49 + 0.9 * body_x + 0.1 * dorsum_z, 7 + dorsum_z),
        "jaw": (-3 + 0.25 * jaw + 0.1 * rounding, -14 + jaw),
        "upper_lip": (13 + 0.7 * rounding, upper_lip_z),
        "lower_lip": (10 + rounding + 0.2 * jaw, lower_lip_z),
    }
    channels = {}
    for point, (x, z) in points.items():
        # No sensor is glued quite on the midline.
        channels |= {f"{point}_x": x, f"{point}_y": 0.1 * z, f"{point}_z": z}
    return Tracks(controls.time, channels, dict.fromkeys(channels, "mm"))
