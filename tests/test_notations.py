import pytest

from tonguetrace.phonetics.inventory import SILENCE
from tonguetrace.phonetics.notations import is_pause, notation_of, stress_of, to_arpabet, to_ipa

CMUDICT_PHONES = (
    "AA AE AH AO AW AY B CH D DH EH ER EY F G HH IH IY JH K L M N NG OW OY P R S SH T TH UH UW V W Y Z ZH"
)


@pytest.mark.parametrize(
    ("notation", "labels", "symbols"),
    [
        ("ipa", "t y r a u", "t y r a u"),
        ("ipa", "ˈai ei ou g ɛ: kʷ", "ai ei ou ɡ ɛː kʷ"),
        ("arpabet", "DH AH0 K AH1 P Y UW2 R", "ð ə k ʌ p j u ɹ"),
        ("arpabet", "B_B IY1_I ɾ ER0_E", "b i ɾ ɝ"),
        ("timit", "y uh bcl b ix dx q", "j ʊ b̚ b ɨ ɾ ʔ"),
        ("timit", "b iy", "b i"),
        ("mocha", "dh i s k uh p y uu @", "ð ɪ s k ʌ p j uː ə"),
        ("sampa", r"tS y: N { 9 r\ t_h aI", "t͡ʃ yː ŋ æ œ ɹ tʰ aɪ"),
        ("sampa", "S i s", "ʃ i s"),
    ],
)
def test_one_notation_is_chosen_for_the_whole_tier(notation, labels, symbols):
    assert notation_of(labels.split()) == notation
    assert to_ipa(labels.split()) == symbols.split()


@pytest.mark.parametrize("pause", ["", " ", "h#", "pau", "epi", "breath", "sp", "SIL", "spn", "<p:>", "{LG}"])
@pytest.mark.parametrize("tier", ["SH IY1", "sh iy", "sh ii", "S i:", "ʃ i"])
def test_pauses_are_silence_in_every_notation(pause, tier):
    assert to_ipa([pause, *tier.split()])[:2] == [SILENCE, "ʃ"]


def test_words_that_look_like_pauses_are_words():
    labels = ["sp", "silk", "breath", "Silence", "<sil>"]
    assert [is_pause(label, among_words=True) for label in labels] == [True, False, False, False, True]


def test_a_stray_label_names_no_sound_and_changes_no_other():
    assert to_ipa("DH AH0 XX S IY1 T CH EH1 NG".split())[:4] == ["ð", "ə", None, "s"]


def test_english_goes_to_ipa_and_back():
    codes = CMUDICT_PHONES.split()
    assert [to_arpabet(symbol) for symbol in to_ipa(codes)] == codes
    assert [to_arpabet(symbol) for symbol in ("tʃ", "ˈiː", "ɚ", "pʰ")] == ["CH", "IY1", "ER", "P"]


def test_stress_is_read_in_each_notation():
    assert [stress_of(label, "arpabet") for label in ("AH1", "AH2", "AH0", "T")] == ["ˈ", "ˌ", "", ""]
    assert [stress_of("ˈa", "ipa"), stress_of('"a', "sampa"), stress_of("2", "sampa")] == ["ˈ", "ˈ", ""]
