"""The constrictions that consonants must reach, as geometry of the reference tract.

An estimate is a mean over all that the sound leaves possible, so it stops short of the palate. Where
the network hears a closure, the read-out takes that one articulator the rest of the way. Where it
hears air flow through the mouth, it keeps a passage open.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tonguetrace.phonetics.ipa import Phone
from tonguetrace.tracks import POINTS, Tracks
from tonguetrace.tract import anatomy
from tonguetrace.tract.roof import REGIONS
from tonguetrace.tract.tongue import Tract
from training.composition import Composer
from training.inventory import INVENTORY
from training.targets import SENSORS, THIRDS

REST = np.array([value for point in POINTS for value in anatomy.REST[point]])
POINTS_WATCHED = 24  # of the outline, for each constriction; fewer are repeated
_CLOSING = ("stop", "affricate", "nasal", "trill", "tap")
# How each articulator moves to make its constriction, as the phones of phone_targets.csv do.
_LIPS = {"lower_lip_z": 0.7, "upper_lip_z": -0.3, "jaw_z": 0.1}
_TIP = {"tongue_tip_z": 1.0, "tongue_body_z": 0.25, "jaw_z": 0.1}
_FRONT = {"tongue_body_z": 1.0, "tongue_dorsum_z": 0.6, "tongue_tip_z": 0.3}
_BACK = {"tongue_dorsum_z": 1.0, "tongue_body_z": 0.5}
_UVULAR = {"tongue_dorsum_z": 1.0} | {f"{point}_x": -0.6 for point in POINTS[:3]}
# In mm. Tissue gives way in a closure, friction needs a narrow gap, and any airflow needs some.
_CONTACT, _CHANNEL, _PASSAGE = -1.2, 1.2, 1.1
_REACHED, _SCATTER = 0.75, 2.5  # the share of a target that speech reaches, and mm about that


@dataclass(frozen=True)
class Constriction:
    is_made_in: Callable[[Phone], bool]
    region: str  # "lips", or one of the tongue's
    movement: dict[str, float]
    gap: float
    eagerness: float = 1.0  # under 1, the sound must be likelier before it is made


def _closure_at(*places: str) -> Callable[[Phone], bool]:
    return lambda sound: sound.place in places and sound.manner in _CLOSING


def _friction_at(*places: str) -> Callable[[Phone], bool]:
    return lambda sound: sound.place in places and sound.manner == "fricative"


CONSTRICTIONS = (
    Constriction(_closure_at("bilabial"), "lips", _LIPS, _CONTACT),
    Constriction(_closure_at("alveolar"), "tip", _TIP, _CONTACT),
    Constriction(_closure_at("postalveolar", "retroflex", "alveolopalatal"), "tip", _TIP, _CONTACT),
    Constriction(lambda s: s.lateral and s.place != "palatal" and not s.secondary, "tip", _TIP, 0.5),
    Constriction(
        _friction_at("alveolar", "postalveolar", "retroflex", "alveolopalatal"), "tip", _TIP, _CHANNEL
    ),
    Constriction(
        lambda s: s.place == "palatal" and (s.lateral or s.manner in _CLOSING), "body", _FRONT, _CONTACT
    ),
    Constriction(_friction_at("palatal"), "body", _FRONT, _CHANNEL),
    Constriction(_closure_at("velar"), "body", _BACK, _CONTACT),
    Constriction(_friction_at("velar"), "body", _BACK, _CHANNEL),
    Constriction(_closure_at("uvular"), "body", _UVULAR, _CONTACT),
    Constriction(_friction_at("uvular"), "body", _UVULAR, _CHANNEL),
)


def _is_open(sound: Phone) -> bool:
    return sound.manner not in _CLOSING and not sound.lateral and sound.place != "glottal"


PASSAGES = (
    Constriction(_is_open, "lips", _LIPS, 0.7 * _PASSAGE),
    Constriction(_is_open, "tip", _TIP, _PASSAGE),
    Constriction(lambda sound: sound.is_vowel, "tip", _TIP, 2 * _PASSAGE, eagerness=0.09),
    Constriction(_is_open, "body", _BACK | {"tongue_body_z": 1.0}, 1.4 * _PASSAGE),
)


def closure_figures(composer: Composer) -> dict[str, np.ndarray]:
    kinds = {"closures": CONSTRICTIONS, "passages": PASSAGES}
    return {
        f"{kind}.{name}": values
        for kind, own in kinds.items()
        for name, values in _figures(own, composer).items()
    }


def _figures(constrictions: tuple[Constriction, ...], composer: Composer) -> dict[str, np.ndarray]:
    """For each constriction: when it holds, how far a posture is from it, and how to get there.

    The distance is the least of `posture @ slopes + offsets` over the points watched, in steps of `movement`.
    """
    holds, slopes, offsets, movements = [], [], [], []
    for constriction in constrictions:
        members = [s for s, sound in INVENTORY.phones.items() if constriction.is_made_in(sound)]
        holds.append(
            [constriction.eagerness * _holding(symbol) * (symbol in members) for symbol in INVENTORY]
        )
        usual = np.mean([composer.target(symbol).position[0, : len(SENSORS)] for symbol in members], axis=0)
        postures = _REACHED * usual + _SCATTER * _likely_changes(np.random.default_rng(0))
        clearances = _clearances(postures, constriction.region) - constriction.gap
        *slope, offset = np.linalg.lstsq(np.c_[postures, np.ones(len(postures))], clearances, rcond=None)[0]
        movement = np.array([constriction.movement.get(name, 0.0) for name in SENSORS])
        # A point that this movement hardly brings nearer cannot be the one that touches.
        rate = -movement @ slope
        watched = np.resize(np.flatnonzero(rate > 0.4 * rate.max()), POINTS_WATCHED)
        slopes.append((slope / rate)[:, watched])
        offsets.append((offset / rate)[watched])
        movements.append(movement)
    return {
        "holds": np.transpose(holds, (2, 1, 0)).reshape(-1, len(constrictions)),  # (thirds × phones) × these
        "slopes": np.hstack(slopes),
        "offsets": np.hstack(offsets),
        "movements": np.array(movements),
    }


def _holding(symbol: str) -> np.ndarray:
    """How far each third of a sound is at its constriction. A stop's last third is its release."""
    if symbol in INVENTORY.phones and INVENTORY.phones[symbol].is_vowel:
        return np.ones(THIRDS)
    is_released = symbol in INVENTORY.phones and INVENTORY.phones[symbol].manner in ("stop", "affricate")
    return np.array([0.5, 1.0, 0.0] if is_released else [0.4, 1.0, 0.4])


def _likely_changes(rng: np.random.Generator, count: int = 500) -> np.ndarray:
    """The tongue's points move forward and back together, and up and down more freely."""
    changes = rng.standard_normal((count, len(SENSORS)))
    changes[:, 0:6:2] = changes[:, :1] + 0.3 * rng.standard_normal((count, 3))
    return changes


def _clearances(postures: np.ndarray, region: str) -> np.ndarray:
    """Postures × points: the gap in mm, and negative past contact."""
    tracks = Tracks.from_array(np.arange(len(postures), dtype=float), REST + postures, SENSORS)
    if region == "lips":
        return (tracks["upper_lip_z"] - tracks["lower_lip_z"] - anatomy.CLOSED_LIPS)[:, None]
    tract = Tract()
    return tract.clearance(tract.free_outlines(tract.fit(tracks), REGIONS[region].tongue))
