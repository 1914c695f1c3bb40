"""Decode the open speech once, and label its phones with pocketsphinx's forced alignment."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pocketsphinx import Decoder
from rich.progress import track

from tonguetrace.io.atomic import replacing
from tonguetrace.io.sound import read_sound
from training.speech import Utterance

SAMPLE_RATE = 16000
ALIGNER_STEP = 0.01
# The aligner stamps a 25.6 ms window by its start, and a boundary falls between two windows.
ALIGNER_LAG = 0.0078


@dataclass(frozen=True)
class Aligned:
    """An utterance with model-labelled phones. It has none if the alignment failed."""

    samples: np.ndarray  # int16
    phones: np.ndarray  # ARPAbet, and SIL
    edges: np.ndarray  # phones × 4: the start of each of its three states, and its end, in seconds


def load_aligned(utterance: Utterance, cache: Path) -> Aligned:
    with np.load(cache / "aligned" / f"{utterance.name}.npz") as arrays:
        return Aligned(**arrays)


def align_all(utterances: list[Utterance], cache: Path) -> None:
    decoder = Decoder(lm=None, bestpath=False, loglevel="FATAL", beam=1e-70, wbeam=1e-50)
    for utterance in track(utterances, "Aligning"):
        path = cache / "aligned" / f"{utterance.name}.npz"
        if path.exists():
            continue
        samples = read_sound(utterance.path, sample_rate=SAMPLE_RATE).samples
        pcm = (samples / np.abs(samples).max() * 30000).astype(np.int16)
        phones, edges = _align(decoder, pcm.tobytes(), _words(decoder, utterance))
        with replacing(path) as partial, open(partial, "wb") as file:
            np.savez(file, samples=pcm, phones=phones, edges=edges)


def _words(decoder: Decoder, utterance: Utterance) -> list[str]:
    """Dictionary entries for the text: the corpus's own phones where it has them."""
    if not utterance.pronunciations:
        return [word if decoder.lookup_word(word) else _unknown(decoder, word) for word in utterance.words]
    return [_entry(decoder, phones) for phones in utterance.pronunciations]


def _unknown(decoder: Decoder, word: str) -> str:
    """Spell a word that the dictionary lacks from the fewest pieces that it has."""
    best: dict[int, list[str]] = {0: []}
    letters = word.replace("'", "")
    for end in range(1, len(letters) + 1):
        options = []
        for start in range(end):
            piece = letters[start:end]
            sounds = _LETTERS.get(piece) or (len(piece) > 3 and decoder.lookup_word(piece))
            if sounds and start in best:
                options.append([*best[start], sounds])
        if options:
            best[end] = min(options, key=len)
    return _entry(decoder, " ".join(best[len(letters)]), prefix="?")


def _entry(decoder: Decoder, phones: str, prefix: str = "=") -> str:
    word = prefix + phones.replace(" ", "-")
    if not decoder.lookup_word(word):
        decoder.add_word(word, phones, False)
    return word


_LETTERS = dict(
    pair.split(":")
    for pair in (
        "a:AE,b:B,c:K,d:D,e:EH,f:F,g:G,h:HH,i:IH,j:JH,k:K,l:L,m:M,n:N,o:AA,p:P,q:K,r:R,s:S,t:T,"
        "u:AH,v:V,w:W,x:K S,y:IY,z:Z,ch:CH,sh:SH,th:TH,ph:F,ee:IY,oo:UW,er:ER,ed:D,ing:IH NG"
    ).split(",")
)


def _align(decoder: Decoder, pcm: bytes, words: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Phones and their edges. A guessed word holds its place, and its phones are labelled `?`."""
    try:
        decoder.set_align_text(" ".join(words))
        _decode(decoder, pcm)
        decoder.set_alignment()
        _decode(decoder, pcm)
        alignment = decoder.get_alignment()
    except RuntimeError:
        return np.array([], dtype=str), np.zeros((0, 4))
    phones, edges = [], []
    for word in alignment:
        for phone in word:
            name = "SIL" if phone.name.startswith("+") else phone.name
            phones.append("?" if word.name.startswith("?") else name)
            edges.append([*(state.start for state in phone), phone.start + phone.duration])
    return np.array(phones), np.array(edges) * ALIGNER_STEP + ALIGNER_LAG


def _decode(decoder: Decoder, pcm: bytes) -> None:
    decoder.start_utt()
    decoder.process_raw(pcm, full_utt=True)
    decoder.end_utt()
