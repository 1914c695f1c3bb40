"""Find how far the aligner's edges lie from phoneticians', on TIMIT's regions 1 and 3, and save that.

    python -m benchmarks.alignment_offsets [MODEL]

Run it when the default model changes. It prints what the offsets do for a speaker who did not give them.
"""

import json
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from benchmarks.aligned_sets import TUNING_REGIONS, Sentence, summary, timit, typed
from tonguetrace import align_in_detail
from tonguetrace.alignment import edges
from tonguetrace.alignment.result import AlignedPhone
from tonguetrace.model.file import Model, load_model

KINDS = ("pause", "stop", "fricative", "nasal", "approximant", "vowel")
PRIOR_EDGES = 10  # a pair of kinds with this few is drawn halfway to the offset of its like


class Edge(NamedTuple):
    speaker: str
    before: str
    after: str
    early: float  # seconds by which ours is before the true one
    is_of_word: bool


def edges_of(sentence: Sentence, model: Model) -> Iterator[Edge]:
    speaker = sentence.path.parent.name
    by_phones = align_in_detail(sentence.path, phones=typed(sentence.phones), model=model)[""].phones
    for (before, own, after), ours, true in zip(_kinds(by_phones), by_phones, sentence.phones, strict=True):
        yield Edge(speaker, before, own, true.start - ours.start, False)
        if after == "pause":
            yield Edge(speaker, own, after, true.end - ours.end, False)
    by_text = align_in_detail(sentence.path, text=sentence.text, model=model)[""]
    kinds = dict(zip(by_text.phones, _kinds(by_text.phones), strict=True))
    for word in by_text.words:
        true, first, last = sentence.words[word.token], kinds[word.phones[0]], kinds[word.phones[-1]]
        yield Edge(speaker, first[0], first[1], true.start - word.start, True)
        yield Edge(speaker, last[1], last[2], true.end - word.end, True)


def _kinds(phones: Sequence[AlignedPhone]) -> Iterator[tuple[str, str, str]]:
    """Of what comes before each phone, of itself, and of what follows."""
    ending, starting = ({phone[side]: edges.kind_of(phone.symbol) for phone in phones} for side in (1, 0))
    for phone in phones:
        yield ending.get(phone.start, "pause"), starting[phone.start], starting.get(phone.end, "pause")


def offsets_from(found: Sequence[Edge]) -> dict[str, dict[str, float]]:
    """Medians. A pair's likes are all edges into a pause, all out of one, or all others."""
    by_pair, by_likeness = defaultdict(list), defaultdict(list)
    for edge in found:
        by_pair[edge.before, edge.after].append(edge.early)
        by_likeness[edge.before == "pause", edge.after == "pause"].append(edge.early)

    def offset(before: str, after: str) -> float:
        usual = np.median(by_likeness[before == "pause", after == "pause"] or [0.0])
        own = by_pair[before, after]
        return round(usual + len(own) / (len(own) + PRIOR_EDGES) * (np.median(own or [0.0]) - usual), 4)

    return {before: {after: offset(before, after) for after in KINDS} for before in KINDS}


def main() -> None:
    model = load_model(*sys.argv[1:])
    edges.OFFSETS.update({kind: dict.fromkeys(KINDS, 0.0) for kind in KINDS})
    found = [edge for own in timit(TUNING_REGIONS) if own.is_intact for edge in edges_of(own, model)]
    others = {
        name: offsets_from([e for e in found if e.speaker != name]) for name in {e.speaker for e in found}
    }
    for title, is_of_word in {"words": True, "phones": False}.items():
        own = [edge for edge in found if edge.is_of_word == is_of_word]
        print(title, "plain:", summary([edge.early for edge in own]))
        print(title, "with offsets:", summary([e.early - others[e.speaker][e.before][e.after] for e in own]))
    edges.OFFSETS_FILE.write_text(json.dumps(offsets_from(found), indent=1) + "\n")


if __name__ == "__main__":
    main()
