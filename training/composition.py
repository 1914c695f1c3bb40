"""A target for any IPA sound, composed from its features and anchored on the measured phones.

The measured phones are English. Each other sound takes each articulator from the measured phone that
uses it in the same way. The few steps in mm are model-labelled: they follow the descriptions in
Ladefoged and Maddieson (1996), sized so that the sound has its constriction in the reference tract.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tonguetrace.phonetics.inventory import SILENCE, distance
from tonguetrace.phonetics.ipa import Phone, phone
from training.targets import CHANNELS, THIRDS, Target, TargetTable


def _channels(*starts: str, axis: str = "") -> np.ndarray:
    return np.array([name.startswith(starts) and name.endswith(axis) for name in CHANNELS], float)


_TONGUE, _BODY = _channels("tongue"), _channels("tongue_body", "tongue_dorsum")
_FRONTNESS, _LIPS, _VELUM = _channels("tongue", axis="x"), _channels("upper", "lower"), _channels("velum")
# How the measured vowels really sound, which is not always what their symbol means elsewhere.
_QUALITIES = {
    **{symbol: symbol for symbol in "ɪ ɛ æ ɒ ə".split()},
    **{"iː": "i", "ʌ": "ʌ̈", "ɑː": "ɑ", "ɔː": "ɔ", "ʊ": "ʊ̟", "uː": "ʉ", "ɜː": "ɜ", "w": "u"},
}
_AMERICAN_SPELLINGS = {"i": "iː", "u": "uː", "ɑ": "ɑː", "ɔ": "ɔː"}
_NEAR_A_MEASURED_VOWEL = 0.35  # the distance within which its own peculiarities still count
_VOWEL_RIDGE = 0.02


@dataclass(frozen=True)
class Composer:
    table: TargetTable

    def target(self, symbol: str, *, english: bool = False) -> Target:
        """In English, a sound that was measured has its own target, with its accent's peculiarities."""
        measured = _AMERICAN_SPELLINGS.get(symbol, symbol)
        if symbol == SILENCE or (english and measured in self.table.targets):
            return self.table.targets[measured]
        first, *rest = map(self._simple, phone(symbol).parts)
        return first.towards(rest[-1], np.array([[0.0], [0.35], [0.9]])) if rest else first

    def _simple(self, sound: Phone) -> Target:
        measured = self.table.targets
        target = self._vowel(sound) if sound.is_vowel else self._consonant(sound)
        if sound.is_vowel and sound.rhotic:
            target = target.towards(_held(measured["ɹ"]), 0.65)
        if sound.rounded:
            # English vowels are only half rounded. Most languages round theirs as it does /w/.
            share = 0.25 + 0.5 * sound.height if sound.is_vowel else 0.8
            target = _moved(
                target.towards(_held(measured["w"]), share * _LIPS), upper_lip_x=share, lower_lip_x=2 * share
            )
        if sound.secondary:
            like = {"palatalised": measured["j"], "velarised": measured["w"]}
            target = target.towards(like.get(sound.secondary, self._pharyngeal), 0.5 * _BODY)
        if sound.second_place:
            target = target.towards(measured["ɡ"], _TONGUE)
        return target.towards(_held(measured["n"]), _VELUM) if sound.nasal else target

    def _vowel(self, sound: Phone) -> Target:
        """A smooth function of height, backness and rounding, bent through the measured vowels."""
        held = [_held(self.table.targets[symbol]) for symbol in _QUALITIES]
        positions = np.array([target.position[0] for target in held])
        features = np.array([_vowel_features(phone(quality)) for quality in _QUALITIES.values()])
        plane = np.zeros((features.shape[1], len(CHANNELS)))
        # English rounds only its back vowels, so the data cannot tell the two apart. The tongue
        # is made to follow height and backness, and all else height and rounding.
        for channels, kept in ((_TONGUE == 1, [0, 1, 2, 3]), (_TONGUE == 0, [0, 1, 4, 5])):
            own = features[:, kept]
            normal = own.T @ own + _VOWEL_RIDGE * np.eye(len(kept))
            plane[np.ix_(kept, channels)] = np.linalg.solve(normal, own.T @ positions[:, channels])
        apart = np.array([distance(sound.symbol, quality) for quality in _QUALITIES.values()])
        near = np.exp(-((apart / _NEAR_A_MEASURED_VOWEL) ** 2))
        position = _vowel_features(sound) @ plane + near @ (positions - features @ plane) / (near.sum() + 0.5)
        dominance = np.exp(np.mean([np.log(target.dominance) for target in held], axis=0))
        return Target(np.tile(position, (THIRDS, 1)), dominance, np.mean([t.spread for t in held], axis=0))

    def _consonant(self, sound: Phone) -> Target:
        if sound.place == "glottal":
            return self.table.targets["h"]
        if sound.place == "pharyngeal":
            return self._pharyngeal
        if sound.lateral:
            return self._lateral(sound)
        closure, channel = self._closure(sound), self._fricative(sound)
        if sound.manner == "affricate" and sound.place != "postalveolar":
            return closure.towards(channel, np.array([[0.0], [0.5], [1.0]]))
        if sound.manner in ("tap", "trill") and sound.place == "alveolar":
            # The tip is free to vibrate only over a low, braced body.
            return _held(closure).towards(self.table.targets["l"], 0.4 * _BODY)
        if sound.manner == "approximant":
            return self._approximant(sound)
        is_open = sound.manner == "fricative" or (sound.manner, sound.place) == ("trill", "uvular")
        return channel if is_open else closure

    def _closure(self, sound: Phone) -> Target:
        measured, kind = self.table.targets, 2 if sound.manner == "nasal" else int(sound.voiced)
        lips, tip, back = (measured[series[kind]] for series in ("pbm", "tdn", "kɡŋ"))
        hushing = measured["d͡ʒ" if sound.voiced else "t͡ʃ"]
        palatal = _moved(_held(measured["j"]), tongue_body_z=3.5, tongue_dorsum_z=2, tongue_tip_z=1)
        return {
            "bilabial": lips,
            "labiodental": measured["v"],
            "dental": tip.towards(measured["ð"], 0.5 * _TONGUE),
            "alveolar": tip,
            "postalveolar": hushing,
            "retroflex": _moved(tip.towards(_held(measured["ɹ"]), 0.7 * _FRONTNESS), tongue_tip_z=5),
            "alveolopalatal": _palatalised(hushing, measured["j"]),
            "palatal": replace(palatal, dominance=palatal.dominance * (1 + _BODY)),
            "velar": back,
            "uvular": _at_the_uvula(back),
        }[sound.place or ""]

    def _fricative(self, sound: Phone) -> Target:
        measured, kind = self.table.targets, int(sound.voiced)
        hushing = measured["ʃʒ"[kind]]
        velar = _moved(_held(measured["ɡ"]), tongue_body_z=-1.5, tongue_dorsum_z=-2)
        return {
            "bilabial": _moved(_held(measured["b"]), lower_lip_z=-2, upper_lip_z=1.5),
            "labiodental": measured["fv"[kind]],
            "dental": measured["θð"[kind]],
            "alveolar": measured["sz"[kind]],
            "postalveolar": hushing,
            "retroflex": hushing.towards(_held(measured["ɹ"]), 0.45 * _TONGUE),
            "alveolopalatal": _palatalised(hushing, measured["j"]),
            "palatal": _moved(_held(measured["j"]), tongue_body_z=1.5),
            "velar": velar,
            "uvular": _at_the_uvula(velar),
        }[sound.place or ""]

    def _approximant(self, sound: Phone) -> Target:
        measured = self.table.targets
        if sound.rhotic:
            return measured["ɹ"]
        if sound.place == "velar":
            return measured["w"].towards(measured["ɡ"], _LIPS * (not sound.rounded))
        return measured["j"] if sound.place == "palatal" else _moved(measured["v"], lower_lip_z=-1.5)

    def _lateral(self, sound: Phone) -> Target:
        dark = self.table.targets["l"]
        if sound.secondary == "velarised":
            return dark
        return _held(self._closure(replace(sound, voiced=True))).towards(
            dark, 0.15 if sound.place == "palatal" else 0.45
        )

    @cached_property
    def _pharyngeal(self) -> Target:
        open_back = _held(self.table.targets["ɑː"])
        return replace(open_back, position=open_back.position - 3 * _FRONTNESS)


def _vowel_features(sound: Phone) -> np.ndarray:
    height, backness = sound.height - 0.5, sound.backness - 0.5
    return np.array([1, height, backness, height * backness, sound.rounded, sound.rounded * height])


def _held(target: Target) -> Target:
    """One posture throughout: that of the thirds which pull hardest."""
    weights = target.dominance / target.dominance.sum(axis=0)
    means = (weights * target.position).sum(axis=0), target.dominance.mean(axis=0), target.spread.mean(axis=0)
    return Target(*(np.tile(mean, (THIRDS, 1)) for mean in means))


def _moved(target: Target, **millimetres: float) -> Target:
    return replace(target, position=target.position + [millimetres.get(name, 0.0) for name in CHANNELS])


def _palatalised(hushing: Target, glide: Target) -> Target:
    """The blade stays up, and the body and lips are those of /j/."""
    return hushing.towards(glide, 0.2 * _TONGUE + 0.4 * np.maximum(_BODY, _FRONTNESS) + 0.6 * _LIPS)


def _at_the_uvula(velar: Target) -> Target:
    retracted = replace(
        velar, position=velar.position - 13 * _FRONTNESS, dominance=velar.dominance * (1 + _FRONTNESS)
    )
    return _moved(retracted, tongue_body_z=-4, tongue_dorsum_z=-2.5)
