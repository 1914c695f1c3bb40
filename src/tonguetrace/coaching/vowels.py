"""Which American vowel a word has that is said slowly and by itself.

A model learns from running speech, where only tense vowels are long, so it takes a long "head" for "had".
`training/coach.py` fits a linear classifier to words that are slowed down, in voices large and small.
"""

import numpy as np

from tonguetrace.coaching.heard import Heard
from tonguetrace.model.mapping import Mapping
from tonguetrace.phonetics.ipa import phone
from tonguetrace.phonetics.words import Word

VOWELS = tuple("i ɪ eɪ ɛ æ ɑ ɔ oʊ ʊ u ʌ ɝ aɪ aʊ ɔɪ".split())
# Most languages have one vowel where English has each of these pairs.
_PAIRS = {"i": "ɪ", "æ": "ɛ", "ɑ": "ʌ", "u": "ʊ"}
USUAL_CONFUSIONS = _PAIRS | {lax: tense for tense, lax in _PAIRS.items()}
_EDGE = 0.15  # of a vowel, at either end, which belongs as much to the consonant


def only_vowel(word: Word) -> int | None:
    """The position of a monosyllable's full vowel. Before r and ng, too many vowels have merged."""
    positions = [position for position, symbol in enumerate(word.phones) if phone(symbol).is_vowel]
    if len(positions) != 1 or word.phones[positions[0]] not in VOWELS:
        return None
    return None if word.phones[positions[0] + 1 :][:1] in (("ɹ",), ("ŋ",)) else positions[0]


def vowel_shares(heard: Heard, frames: slice, classifier: Mapping) -> np.ndarray:
    """The posterior of each of `VOWELS`, if all are as likely beforehand."""
    logits = classifier(vowel_evidence(heard, frames)[None])[0]
    return np.exp(logits - np.logaddexp.reduce(logits))


def vowel_evidence(heard: Heard, frames: slice) -> np.ndarray:
    """The length of the vowel there, and the mean of the model's features in it."""
    start, stop = _whole_vowel(heard, frames)
    edge = _EDGE * (stop - start)
    features = heard.estimate.features
    assert features is not None
    middle = features[int((start + edge) / 2) : int((stop - edge) / 2) + 1]
    return np.concatenate([[np.log(stop - start)], middle.mean(axis=0)], dtype=np.float32)


def _whole_vowel(heard: Heard, frames: slice) -> tuple[int, int]:
    """The run of vowel frames that most overlaps these, so that its edges do not depend on the target."""
    runs = np.flatnonzero(np.diff(heard.is_vowel, prepend=False, append=False)).reshape(-1, 2)
    overlaps = np.minimum(runs[:, 1], frames.stop) - np.maximum(runs[:, 0], frames.start)
    if not len(runs) or 2 * overlaps.max() < frames.stop - frames.start:
        return frames.start, frames.stop
    start, stop = runs[overlaps.argmax()]
    return int(start), int(stop)
