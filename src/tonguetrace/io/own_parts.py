"""What a motion file holds beside its motion. Only MVIEW's files and AAA's exports hold any more."""

from pathlib import Path
from typing import Literal

import numpy as np

from tonguetrace.io.descriptions import saved_description
from tonguetrace.io.labels import holds_labels, read_labels
from tonguetrace.io.palate import holds_palate
from tonguetrace.io.readers.matlab import is_sound, mview_entries

Part = Literal["sound", "labels", "palate"]

_SIGNAL_FIELDS = ("NAME", "SRATE", "SIGNAL", "PALATE")


def own_parts(path: Path) -> list[Part]:
    holds: dict[Part, bool] = {
        "sound": path.suffix.lower() == ".mat" and any(map(is_sound, mview_entries(path))),
        "labels": holds_labels(path) and bool(read_labels(path)),
        "palate": holds_palate(path),
    }
    return [part for part, is_held in holds.items() if is_held]


def is_foreign_mview(path: Path) -> bool:
    """Whether it is an MVIEW file that may have fields of any kind, since we did not save it as tracks."""
    return path.suffix.lower() == ".mat" and bool(mview_entries(path)) and not saved_description(path)


def other_mview_fields(path: Path) -> list[str]:
    """The fields that hold something other than signals, labels and a palate."""
    known = {*_SIGNAL_FIELDS, *(tier.upper() for tier in read_labels(path))}
    filled = (field for entry in mview_entries(path) for field, value in entry.items() if np.size(value))
    return [field for field in dict.fromkeys(filled) if field.upper() not in known]
