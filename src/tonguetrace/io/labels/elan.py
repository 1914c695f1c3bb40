"""ELAN's annotation documents, `.eaf`."""

from graphlib import TopologicalSorter
from itertools import groupby
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.labels.tiers import Interval, Tiers, labelled_tiers

_Span = tuple[float, float]  # in ms, as the file has it


def read_elan(path: Path) -> Tiers:
    """Every tier, on the clock of the recording. One without times of its own takes its parent's."""
    document = _parse(path)
    tiers = {tier.attrib["TIER_ID"]: tier for tier in document.iter("TIER")}
    if not tiers:
        raise TonguetraceError(f"{path}: holds no tiers")
    offset = _media_offset(document)
    slots = {
        slot.attrib["TIME_SLOT_ID"]: float(slot.attrib["TIME_VALUE"]) + offset
        for slot in document.iter("TIME_SLOT")
        if "TIME_VALUE" in slot.attrib
    }
    spans: dict[str, _Span] = {}
    for name in _parents_first(tiers):
        slots |= _unaligned_slots(tiers[name], slots)
        spans |= _own_spans(tiers[name], slots)
        spans |= _inherited_spans(tiers[name], spans)
    return labelled_tiers((name, _intervals(tier, spans)) for name, tier in tiers.items())


def elan_participants(path: Path) -> dict[str, str]:
    named = ((tier.attrib["TIER_ID"], tier.get("PARTICIPANT", "")) for tier in _parse(path).iter("TIER"))
    return {tier: participant.strip() for tier, participant in named if participant.strip()}


def _parse(path: Path) -> Element:
    try:
        return ElementTree.parse(path).getroot()
    except ElementTree.ParseError as error:
        raise ValueError(error) from error


def _media_offset(document: Element) -> float:
    """Where in the recording ELAN's clock starts. Of several recordings, the sound counts."""
    media = list(document.iter("MEDIA_DESCRIPTOR"))
    sounds = [medium for medium in media if medium.get("MIME_TYPE", "").startswith("audio")]
    return float((sounds or media)[0].get("TIME_ORIGIN", 0)) if media else 0.0


def _parents_first(tiers: dict[str, Element]) -> list[str]:
    parents = {name: {tier.get("PARENT_REF", "")} & tiers.keys() for name, tier in tiers.items()}
    return list(TopologicalSorter(parents).static_order())


def _edges(annotation: Element) -> tuple[str, str]:
    return annotation.attrib["TIME_SLOT_REF1"], annotation.attrib["TIME_SLOT_REF2"]


def _unaligned_slots(tier: Element, slots: dict[str, float]) -> dict[str, float]:
    """Boundaries that were never placed lie evenly between those that were, as ELAN shows them."""
    edges = (slot for annotation in tier.iter("ALIGNABLE_ANNOTATION") for slot in _edges(annotation))
    chain = [slot for slot, _ in groupby(edges)]
    placed = [index for index, slot in enumerate(chain) if slot in slots]
    if len(placed) == len(chain):
        return {}
    times = np.interp(range(len(chain)), placed, [slots[chain[index]] for index in placed])
    return {slot: float(time) for slot, time in zip(chain, times, strict=True) if slot not in slots}


def _own_spans(tier: Element, slots: dict[str, float]) -> dict[str, _Span]:
    spans = {}
    for annotation in tier.iter("ALIGNABLE_ANNOTATION"):
        start, end = (slots[slot] for slot in _edges(annotation))
        if not start <= end:
            raise ValueError(f"an annotation runs from {start:.0f} to {end:.0f} ms")
        spans[annotation.attrib["ANNOTATION_ID"]] = (start, end)
    return spans


def _inherited_spans(tier: Element, known: dict[str, _Span]) -> dict[str, _Span]:
    """Annotations that refer to the same parent share its time evenly."""
    children: dict[str, list[Element]] = {}
    for annotation in tier.iter("REF_ANNOTATION"):
        children.setdefault(annotation.attrib["ANNOTATION_REF"], []).append(annotation)
    spans = {}
    for parent, siblings in children.items():
        start, end = known[parent]
        share = (end - start) / len(siblings)
        for index, name in enumerate(_in_order(siblings)):
            spans[name] = (start + index * share, start + (index + 1) * share)
    return spans


def _in_order(siblings: list[Element]) -> list[str]:
    """Their names. Each one points to the one before it."""
    before = {a.attrib["ANNOTATION_ID"]: {a.get("PREVIOUS_ANNOTATION", "")} for a in siblings}
    if len(siblings) == 1:
        return list(before)
    return [name for name in TopologicalSorter(before).static_order() if name in before]


def _intervals(tier: Element, spans: dict[str, _Span]) -> list[Interval]:
    intervals = []
    for annotation in tier.iterfind("ANNOTATION/*"):
        start, end = spans[annotation.attrib["ANNOTATION_ID"]]
        intervals.append(Interval(start / 1000, end / 1000, annotation.findtext("ANNOTATION_VALUE", "")))
    return intervals
