"""Labelled intervals: read from the formats of the field, and written as TextGrids."""

from tonguetrace.io.labels.reading import holds_labels, is_transcript, read_labels, tier_speakers
from tonguetrace.io.labels.textgrid_writer import write_textgrid
from tonguetrace.io.labels.tiers import Interval, Tiers, choose_tier, labels_at, note_overrun

__all__ = [
    "Interval",
    "Tiers",
    "choose_tier",
    "holds_labels",
    "is_transcript",
    "labels_at",
    "note_overrun",
    "read_labels",
    "tier_speakers",
    "write_textgrid",
]
