"""What each utterance of the open speech should sound like, in IPA."""

import re
from collections import defaultdict

from tonguetrace.phonetics import ipa
from tonguetrace.phonetics.espeak import transcribe
from tonguetrace.phonetics.lexicon import american_pronunciations
from training.inventory import INVENTORY
from training.speech import SpeechTake

Pronunciation = tuple[str, ...]
Words = list[tuple[Pronunciation, ...]]  # for each word, the ways in which it may be said


def pronounce(utterances: list[SpeechTake]) -> list[Words]:
    """From the corpus, or CMUdict, or eSpeak NG. An utterance that eSpeak NG doubts gets no words."""
    found: list[Words] = [[(word,) for word in utterance.phones] for utterance in utterances]
    by_language = defaultdict(list)
    for index, utterance in enumerate(utterances):
        if not utterance.phones:
            by_language[utterance.language].append(index)
    for language, indices in by_language.items():
        texts = [utterances[index].words for index in indices]
        spoken = _american(texts) if language == "en-us" else _from_espeak(texts, language)
        for index, words in zip(indices, spoken, strict=True):
            found[index] = words
    return found


def _from_espeak(texts: list[str], language: str) -> list[Words]:
    return [
        [] if is_doubtful else [(_in_units(word, english=language.startswith("en")),) for word in words]
        for words, is_doubtful in transcribe(texts, language)
    ]


def _american(texts: list[str]) -> list[Words]:
    spellings = [re.findall(r"[a-z]+(?:'[a-z]+)*", text.lower().replace("’", "'")) for text in texts]
    lexicon = {word: tuple(american_pronunciations(word)) for words in spellings for word in words}
    unknown = [word for word, listed in lexicon.items() if not listed]
    for word, guess in zip(unknown, transcribe(unknown, "en-us"), strict=True):
        lexicon[word] = (_in_units(sum(guess.words, ()), english=True),)
    return [[lexicon[word] for word in words] for words in spellings]


def _in_units(phones: Pronunciation, *, english: bool) -> Pronunciation:
    """Only English diphthongs are classes of the model. Any other is its two vowels."""
    units: list[str] = []
    for symbol in phones:
        is_whole = not ipa.phone(symbol).then or (english and symbol in INVENTORY)
        units += [symbol] if is_whole else ipa.split(symbol)
    return tuple(units)
