import numpy as np
import pytest

from tonguetrace import TonguetraceError
from tonguetrace.phonetics.inventory import SILENCE, Inventory, distance
from tonguetrace.phonetics.ipa import phone, split


@pytest.mark.parametrize(
    ("symbol", "features"),
    [
        ("y", {"manner": "vowel", "height": 1, "backness": 0, "rounded": True}),
        ("ɑ̃ː", {"height": 0, "backness": 1, "nasal": True, "long": True}),
        ("ç", {"place": "palatal", "manner": "fricative", "voiced": False}),
        ("ˈt̪ʰ", {"place": "dental", "manner": "stop", "aspirated": True}),
        ("tʃ", {"place": "postalveolar", "manner": "affricate", "then": None}),
        ("ɡ͡b", {"place": "bilabial", "second_place": "velar", "voiced": True}),
        ("g", {"place": "velar", "voiced": True}),
        ("qʼ", {"place": "uvular", "airstream": "ejective"}),
        ("ɫ", {"lateral": True, "secondary": "velarised"}),
        ("m̥", {"nasal": True, "voiced": False}),
        ("ᵑǃ", {"manner": "click", "nasal": True}),
    ],
)
def test_features_are_those_of_the_chart(symbol, features):
    assert {name: getattr(phone(symbol), name) for name in features} == features


def test_sequences_have_parts_and_other_text_is_refused():
    assert [part.manner for part in phone("ᵐb").parts] == ["nasal", "stop"]
    assert split("ˈt͡ʃaː˥ ⁿdõ") == ["t͡ʃ", "aː", "ⁿd", "õ"]
    for text in ("AH", "ː", "?"):
        with pytest.raises(TonguetraceError, match="not IPA"):
            phone(text)


def test_distance_is_symmetric_and_zero_only_for_the_same_sound():
    symbols = "i y u a aɪ ə̃ p b m t s ʃ t͡ʃ k x q ħ h j w l r".split()
    apart = np.array([[distance(a, b) for b in symbols] for a in symbols])
    assert np.allclose(apart, apart.T) and ((apart == 0) == np.eye(len(symbols))).all()


def test_a_sound_finds_its_nearest_and_posteriors_keep_their_sum():
    inventory = Inventory((SILENCE, *"i u a p t k s m".split()))
    assert [inventory.nearest(s) for s in ("ɪ", "qʰ", "ʃ", "ɱ", SILENCE)] == ["i", "k", "s", "m", SILENCE]
    assert inventory.grouping([SILENCE, "e", "o", "d", "ɡ"]).sum(axis=1) == pytest.approx(1)
