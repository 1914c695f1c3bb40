"""One plain instruction, from how a learner's articulation differs from the target's."""

from typing import NamedTuple

import numpy as np

from tonguetrace.phonetics.ipa import phone
from tonguetrace.tracks import CHANNELS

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
_FLAG_ERROR = 0.3  # velum and voicing run from 0 to 1, and have no spread of their own
# In units of the model's error: how far the two sounds' usual postures must differ for a dimension to
# be part of the mistake, and beyond which a larger difference says no more.
_LEAST_TYPICAL, _MOST_TYPICAL = 0.3, 3.0

# The dimension and the way to move it, the kinds of sound for which a teacher would say so, and the words.
_INSTRUCTIONS = [
    ("tip_height+", "ridge", "Raise the tongue tip to the ridge behind your teeth."),
    ("tip_height+", "hissing", "Raise the tongue tip close to the ridge behind your teeth."),
    ("tip_height+", "hushing", "Raise the front of the tongue to just behind the ridge."),
    ("tip_height+", "rhotic", "Lift the tongue tip towards the roof of the mouth, without touching it."),
    (
        "tip_height+",
        "trill",
        "Hold the tongue tip loosely at the ridge behind your teeth, and let the air shake it.",
    ),
    ("tip_height+", "tap", "Flick the tongue tip once against the ridge behind your teeth."),
    ("tip_height-", "velar back_friction palatal open", "Keep the tongue tip down, behind your lower teeth."),
    ("tip_height-", "dental", "Lower the tongue tip from the ridge, and put it lightly between your teeth."),
    ("tip_front+", "dental", "Put the tongue tip forward, lightly between your teeth."),
    ("tip_front+", "ridge", "Bring the tongue tip forward to touch the ridge behind your teeth."),
    ("tip_front+", "hissing", "Bring the tongue tip forward, close behind your teeth."),
    ("tip_front-", "rhotic", "Pull the tongue tip back, and do not let it touch."),
    ("tip_front-", "retroflex", "Curl the tongue tip back, to touch behind the ridge."),
    ("tip_front-", "hushing", "Draw the tongue back a little, to just behind the ridge."),
    ("tip_front-", "hissing ridge_stop", "Keep the tongue tip behind your teeth, up at the ridge."),
    ("body_height+", "open", "Raise the middle of the tongue closer to the roof of the mouth."),
    ("body_height+", "palatal", "Raise the middle of the tongue to the roof of the mouth."),
    ("body_height+", "hushing", "Raise the front of the tongue towards the roof of the mouth."),
    ("body_height+", "rhotic", "Bunch the tongue up towards the roof of the mouth, without touching it."),
    ("body_height-", "open", "Let the tongue lie lower in the mouth."),
    (
        "body_height-",
        "lateral hissing dental tap trill",
        "Keep the middle of the tongue low, and use only its tip.",
    ),
    ("back_height+", "velar", "Raise the back of the tongue to touch the soft palate."),
    ("back_height+", "back_friction close_back", "Raise the back of the tongue towards the soft palate."),
    ("back_height+", "close_front", "Raise the tongue closer to the roof of the mouth."),
    (
        "back_height-",
        "back_friction",
        "Leave a narrow gap over the back of the tongue, so that the air rubs.",
    ),
    (
        "back_height-",
        "lateral",
        "Touch the ridge behind your teeth with the tip, and relax the rest of the tongue.",
    ),
    (
        "back_height-",
        "ridge_stop hissing",
        "Keep the back of the tongue down, and raise its tip to the ridge.",
    ),
    ("back_height-", "dental", "Keep the tongue flat, with its tip between your teeth."),
    ("back_height-", "not_close", "Relax the tongue, so that it lies a little lower."),
    ("body_front+", "open", "Move the tongue forward in the mouth."),
    ("body_front+", "labiodental", "Relax the tongue, and touch your upper teeth to your lower lip."),
    ("body_front-", "open rhotic back_friction", "Pull the tongue further back in the mouth."),
    ("opening+", "not_close", "Open your mouth wider."),
    ("opening+", "dental hissing ridge velar", "Keep your lips apart, and make the sound with the tongue."),
    ("opening-", "bilabial", "Close your lips fully."),
    ("opening-", "labiodental", "Raise your lower lip to touch your upper teeth."),
    ("opening-", "open", "Open your mouth less."),
    ("rounding+", "rounded", "Round your lips and push them forward."),
    ("rounding+", "hushing", "Push your lips forward a little, and let the air rush over the tongue."),
    ("rounding-", "labiodental", "Do not round your lips: touch your upper teeth to your lower lip."),
    ("rounding-", "spread hissing lateral", "Spread your lips, and do not round them."),
    ("velum+", "nasal", "Let the air out through your nose, as in a hum."),
    ("velum-", "oral", "Let the air out through your mouth, not your nose."),
    ("voicing+", "voiced", "Use your voice: your throat should buzz during the sound."),
    ("voicing-", "voiceless", "Use only breath: your throat should not buzz during the sound."),
]


class Advice(NamedTuple):
    move: str  # a dimension, and + for more of it or - for less
    words: str


def advise(
    symbol: str, said: np.ndarray, spread: np.ndarray, target: np.ndarray, instead: np.ndarray
) -> Advice | None:
    """The instruction that best leads from the sound that was heard to `symbol`, if any does.

    `instead` is the usual posture of the sound that was heard. A difference that it shares is part of
    the mistake; one that it does not share more likely comes from the neighbouring sounds.
    """
    error = np.sqrt(np.r_[spread, _FLAG_ERROR, _FLAG_ERROR] ** 2 @ _WEIGHTS**2)
    needed, typical = (
        dict(zip(DIMENSIONS, (target - posture) @ _WEIGHTS / error, strict=True))
        for posture in (said, instead)
    )
    kinds, options = _kinds_of(symbol), []
    for move, suited, words in _INSTRUCTIONS:
        dimension, way = move[:-1], 1 if move.endswith("+") else -1
        own, usual = way * needed[dimension], way * typical[dimension]
        if kinds & set(suited.split()) and own > 0 and usual > _LEAST_TYPICAL:
            options.append((own * min(usual, _MOST_TYPICAL), Advice(move, words)))
    return max(options)[1] if options else None


def _kinds_of(symbol: str) -> set[str]:
    sound = phone(symbol)
    place, manner = sound.place, sound.manner
    is_closed, has_friction = manner in ("stop", "nasal"), manner in ("fricative", "affricate")
    is_rhotic = sound.rhotic and manner in ("vowel", "approximant")
    is_glide = manner == "approximant" and place in ("palatal", "velar") and not sound.lateral
    is_open = (sound.is_vowel or is_glide) and not is_rhotic
    height, is_back = (1.0, place == "velar") if is_glide else (sound.height, sound.backness > 0.5)
    is_at_the_ridge = place == "alveolar" or (place == "dental" and not has_friction)
    is_obstruent = has_friction or manner == "stop"
    kinds = {
        "bilabial": place == "bilabial" and is_closed,
        "labiodental": place == "labiodental",
        "dental": place == "dental" and has_friction,
        "ridge": is_at_the_ridge and (is_closed or sound.lateral),
        "ridge_stop": is_at_the_ridge and is_closed,
        "lateral": is_at_the_ridge and sound.lateral,
        "trill": is_at_the_ridge and manner == "trill",
        "tap": is_at_the_ridge and manner == "tap",
        "hissing": place == "alveolar" and has_friction and not sound.lateral,
        "hushing": place in ("postalveolar", "alveolopalatal", "retroflex") and has_friction,
        "retroflex": place == "retroflex" and not has_friction and not is_rhotic,
        "rhotic": is_rhotic,
        "palatal": place == "palatal" and not is_glide,
        "velar": place in ("velar", "uvular") and is_closed,
        "back_friction": place in ("velar", "uvular") and (has_friction or manner == "trill"),
        "open": is_open and not (is_glide and sound.rounded),  # a w is taught by the lips and the back
        "close_front": is_open and height > 0.6 and not is_back,
        "close_back": is_open and height > 0.8 and is_back,
        "not_close": is_open and height < 0.9,
        "rounded": sound.rounded or symbol == "ɹ",
        "spread": is_open and not any(part.rounded for part in sound.parts),
        "nasal": sound.nasal,
        "oral": not sound.nasal,
        "voiced": is_obstruent and sound.voiced,
        "voiceless": is_obstruent and not sound.voiced,
    }
    return {kind for kind, holds in kinds.items() if holds}
