import shutil

import pytest

from tonguetrace import TonguetraceError
from tonguetrace.phonetics.espeak import mended, transcribe

needs_espeak = pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng on the PATH")


@pytest.mark.parametrize(
    ("language", "answer", "phones"),
    [
        ("de", "r_ˈoː_t m_ˈiː_ɾ", "ʁ oː t | m iː ɐ"),
        ("ru", "m_ˈy_ɭ_ʌ", "m ɨ lˠ ɐ"),
        ("vi", "ɲ_ˌy5_ŋ_ l_ˈaːɜ_", "ɲ ɯ ŋ | l aː"),
        ("ky", "t[_ˈɑ_S dZ_ˈoe_l", "t̪ ɑ ʃ | d͡ʒ ø l"),
        ("cmn", "ts.h_ˈonɡ5_ h_ˈo-ɜ", "ʈ͡ʂʰ ʊ ŋ | h ɤ"),
    ],
)
def test_symbols_are_mended_by_language(language, answer, phones):
    words, is_doubtful = mended(answer, language)
    assert " | ".join(map(" ".join, words)).replace("ɫ", "lˠ") == phones and not is_doubtful


def test_a_switch_of_language_is_doubtful():
    assert mended("(en)_ʃ_ˈəʊ_(de)", "de") == ([("ʃ", "əʊ")], True)


@needs_espeak
def test_each_text_gets_its_own_answer():
    first, empty, last = transcribe(["Jota, mucho.", "…", "año"], "es")
    assert first.words == [("x", "o", "t", "a"), ("m", "u", "t͡ʃ", "o")]
    assert empty.words == [] and last.words == [("a", "ɲ", "o")]
    with pytest.raises(TonguetraceError, match="no language"):
        transcribe(["a"], "xx")
