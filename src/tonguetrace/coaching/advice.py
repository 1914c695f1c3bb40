"""One plain instruction, from how a learner's articulation differs from the target's."""

from typing import NamedTuple

import numpy as np

from tonguetrace.inversion.fusion import CHANNELS
from tonguetrace.phones import MANNERS, VOWELS

# A posture is the twelve coordinates, in mm from rest, then these two.
POSTURE = [*CHANNELS, "velum", "voicing"]
DIMENSIONS = {
    "tip_height": {"tongue_tip_z": 1.0},
    "tip_front": {"tongue_tip_x": 1.0},
    "body_height": {"tongue_body_z": 1.0},
    "back_height": {"tongue_dorsum_z": 1.0},
    "body_front": {"tongue_body_x": 0.5, "tongue_dorsum_x": 0.5},
    "opening": {"upper_lip_z": 1.0, "lower_lip_z": -1.0},
    "rounding": {"upper_lip_x": 0.5, "lower_lip_x": 0.5},
    "velum": {"velum": 1.0},
    "voicing": {"voicing": 1.0},
}
_WEIGHTS = np.array([[weights.get(name, 0.0) for weights in DIMENSIONS.values()] for name in POSTURE])
_FLAG_ERROR = 0.3
_RIDGE, _RHOTIC, _HUSHING = ("T", "D", "N", "L"), ("R", "ER"), ("SH", "ZH", "CH", "JH")
_HISSING, _DENTAL, _VELAR, _BILABIAL, _LABIODENTAL = (
    ("S", "Z"),
    ("TH", "DH"),
    ("K", "G", "NG"),
    ("P", "B", "M"),
    ("F", "V"),
)
_ROUNDED = ("UW", "UH", "OW", "AO", "OY", "W")
_OBSTRUENTS = MANNERS["stop"] + MANNERS["fricative"]
_VOICELESS = ("P", "T", "K", "F", "TH", "S", "SH", "CH")
_OPEN = (*(vowel for vowel in VOWELS if vowel != "ER"), "Y", "W")

# Dimension, the way to move it, the targets for which a teacher would say so, and the words.
_INSTRUCTIONS: list[tuple[str, int, tuple[str, ...], str]] = [
    ("tip_height", 1, _RIDGE, "Raise the tongue tip to the ridge behind your teeth."),
    ("tip_height", 1, _HISSING, "Raise the tongue tip close to the ridge behind your teeth."),
    ("tip_height", 1, _HUSHING, "Raise the front of the tongue to just behind the ridge."),
    ("tip_height", 1, _RHOTIC, "Lift the tongue tip towards the roof of the mouth, without touching it."),
    ("tip_height", -1, (*_VELAR, *_OPEN), "Keep the tongue tip down, behind your lower teeth."),
    (
        "tip_height",
        -1,
        _DENTAL,
        "Lower the tongue tip from the ridge, and put it lightly between your teeth.",
    ),
    ("tip_front", 1, _DENTAL, "Put the tongue tip forward, lightly between your teeth."),
    ("tip_front", 1, _RIDGE, "Bring the tongue tip forward to touch the ridge behind your teeth."),
    ("tip_front", 1, _HISSING, "Bring the tongue tip forward, close behind your teeth."),
    ("tip_front", -1, _RHOTIC, "Pull the tongue tip back, and do not let it touch."),
    ("tip_front", -1, _HUSHING, "Draw the tongue back a little, to just behind the ridge."),
    ("tip_front", -1, (*_HISSING, "T", "D"), "Keep the tongue tip behind your teeth, up at the ridge."),
    ("body_height", 1, _OPEN, "Raise the middle of the tongue closer to the roof of the mouth."),
    ("body_height", 1, _HUSHING, "Raise the front of the tongue towards the roof of the mouth."),
    ("body_height", 1, _RHOTIC, "Bunch the tongue up towards the roof of the mouth, without touching it."),
    ("body_height", -1, _OPEN, "Let the tongue lie lower in the mouth."),
    (
        "body_height",
        -1,
        ("L", *_HISSING, *_DENTAL),
        "Keep the middle of the tongue low, and use only its tip.",
    ),
    ("back_height", 1, _VELAR, "Raise the back of the tongue to touch the soft palate."),
    ("back_height", 1, ("UW", "UH", "W"), "Raise the back of the tongue towards the soft palate."),
    ("back_height", 1, ("IY", "IH", "EY", "Y"), "Raise the tongue closer to the roof of the mouth."),
    (
        "back_height",
        -1,
        ("L",),
        "Touch the ridge behind your teeth with the tip, and relax the rest of the tongue.",
    ),
    (
        "back_height",
        -1,
        ("T", "D", "N", *_HISSING),
        "Keep the back of the tongue down, and raise its tip to the ridge.",
    ),
    ("back_height", -1, _DENTAL, "Keep the tongue flat, with its tip between your teeth."),
    (
        "back_height",
        -1,
        tuple(v for v in _OPEN if v not in ("UW", "W", "IY", "Y")),
        "Relax the tongue, so that it lies a little lower.",
    ),
    ("body_front", 1, _OPEN, "Move the tongue forward in the mouth."),
    ("body_front", -1, (*_OPEN, *_RHOTIC), "Pull the tongue further back in the mouth."),
    ("body_front", 1, _LABIODENTAL, "Relax the tongue, and touch your upper teeth to your lower lip."),
    ("opening", 1, tuple(v for v in _OPEN if v not in ("UW", "W")), "Open your mouth wider."),
    (
        "opening",
        1,
        (*_DENTAL, *_HISSING, *_RIDGE, *_VELAR),
        "Keep your lips apart, and make the sound with the tongue.",
    ),
    ("opening", -1, _BILABIAL, "Close your lips fully."),
    ("opening", -1, _LABIODENTAL, "Raise your lower lip to touch your upper teeth."),
    ("opening", -1, _OPEN, "Open your mouth less."),
    ("rounding", 1, (*_ROUNDED, "R"), "Round your lips and push them forward."),
    ("rounding", 1, _HUSHING, "Push your lips forward a little, and let the air rush over the tongue."),
    ("rounding", -1, _LABIODENTAL, "Do not round your lips: touch your upper teeth to your lower lip."),
    (
        "rounding",
        -1,
        (*(v for v in _OPEN if v not in _ROUNDED), *_HISSING, "L"),
        "Spread your lips, and do not round them.",
    ),
    ("velum", 1, MANNERS["nasal"], "Let the air out through your nose, as in a hum."),
    ("velum", -1, (*_OBSTRUENTS, "L", "R"), "Let the air out through your mouth, not your nose."),
    (
        "voicing",
        1,
        tuple(p for p in _OBSTRUENTS if p not in _VOICELESS),
        "Use your voice: your throat should buzz during the sound.",
    ),
    ("voicing", -1, _VOICELESS, "Use only breath: your throat should not buzz during the sound."),
]


class Advice(NamedTuple):
    dimension: str
    way: int  # 1 for more of the dimension, -1 for less
    words: str


def advise(
    phone: str, said: np.ndarray, spread: np.ndarray, target: np.ndarray, instead: np.ndarray | None
) -> Advice | None:
    """The instruction for the largest difference that is beyond the model's error, if there is one.

    `instead` is the usual posture of the sound that was heard. A difference that it shares is part
    of the mistake; one that it does not share more likely comes from the neighbouring sounds.
    """
    error = np.sqrt(np.r_[spread, _FLAG_ERROR, _FLAG_ERROR] ** 2 @ _WEIGHTS**2)
    needed = dict(zip(DIMENSIONS, (target - said) @ _WEIGHTS / error, strict=True))
    typical = (
        needed
        if instead is None
        else dict(zip(DIMENSIONS, (target - instead) @ _WEIGHTS / error, strict=True))
    )
    options = [
        (way * needed[dimension] * min(way * typical[dimension], 3), Advice(dimension, way, words))
        for dimension, way, phones, words in _INSTRUCTIONS
        if phone in phones and way * needed[dimension] > 1 and way * typical[dimension] > 0.3
    ]
    return max(options)[1] if options else None
