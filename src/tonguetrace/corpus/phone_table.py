"""A corpus as one tidy table, with a row for each phone."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from tonguetrace.alignment.review import Review
from tonguetrace.errors import TonguetraceError, require
from tonguetrace.inversion.estimate import FLAGS
from tonguetrace.io.columns import write_columns
from tonguetrace.io.paths import PathLike
from tonguetrace.motion.intervals import DECIMALS, column_name
from tonguetrace.phonetics.ipa import phone
from tonguetrace.phonetics.notations import label_to_ipa, notation_of, stress_of
from tonguetrace.tracks import coordinates
from tonguetrace.tract.tongue import Tract

if TYPE_CHECKING:
    import pandas

FORMANTS = ("f1", "f2", "f3")
TONGUE_POINTS = ("tongue_tip", "tongue_blade", "tongue_body", "tongue_dorsum")
TONGUE = coordinates(TONGUE_POINTS)
StoredTract = str | dict[str, Any] | None  # as in `Origin`
_STRESSES = {"ˈ": "primary", "ˌ": "secondary", "": ""}
_ORDER = "file speaker word phone ipa previous next start end duration stress confidence motion".split()


@dataclass(frozen=True, eq=False)
class SpeakerPhones:
    """One speaker's phones in one file."""

    context: dict[str, np.ndarray]  # the table's first columns, but for `ipa` and `stress`
    values: dict[str, np.ndarray]  # for each channel, phones × fractions
    middles: dict[str, np.ndarray]  # for the channels that a report shows, the value halfway through each
    tract: StoredTract  # that of an estimate


@dataclass(frozen=True, eq=False)
class PhoneTable:
    """What `measure` gives. `table["f1_50"]` is a column, and `len(table)` the number of rows.

    >>> table = measure(sample_clip())
    >>> table["ipa"][1], bool(table["f2_50"][1] > 2000)
    ('i', True)
    """

    context: dict[str, np.ndarray]  # what each phone is, and where
    values: dict[str, np.ndarray]  # for each channel, phones × fractions
    fractions: Sequence[float]
    is_long: bool = False  # whether each fraction has its own row, and not its own columns
    is_normalised: bool = False
    middles: dict[str, np.ndarray] = field(default_factory=dict)
    tracts: dict[str, StoredTract] = field(default_factory=dict)  # of each file
    reviews: Sequence[Review] = ()  # of the files that were aligned
    failed: dict[str, str] = field(default_factory=dict)  # why each file that is left out is

    @cached_property
    def columns(self) -> dict[str, np.ndarray]:
        channels = {"": self.values, "_norm": self._normalised() if self.is_normalised else {}}
        if self.is_long:
            named = {
                name + end: own.ravel() for end, values in channels.items() for name, own in values.items()
            }
            return self._long_context() | named
        return self.context | {
            column_name(name, fraction) + end: own[:, place]
            for end, values in channels.items()
            for name, own in values.items()
            for place, fraction in enumerate(self.fractions)
        }

    def __len__(self) -> int:
        return len(self.columns["file"])

    def __getitem__(self, name: str) -> np.ndarray:
        return self.columns[name]

    def __contains__(self, name: object) -> bool:
        return name in self.columns

    def __repr__(self) -> str:
        return f"PhoneTable({len(self)} rows: {', '.join(self.columns)})"

    @cached_property
    def is_vowel(self) -> np.ndarray:
        """For each phone."""
        return np.array([bool(symbol) and phone(symbol).is_vowel for symbol in self.context["ipa"]])

    @cached_property
    def speakers(self) -> dict[str, np.ndarray]:
        """Which phones are each speaker's."""
        rows = defaultdict(list)
        for row, speaker in enumerate(self.context["speaker"]):
            rows[speaker].append(row)
        return {speaker: np.array(own) for speaker, own in sorted(rows.items())}

    def tract_of(self, rows: np.ndarray) -> Tract | None:
        """The tract in which all these phones were estimated, if there is one."""
        first, *others = (self.tracts.get(file) for file in set(self.context["file"][rows]))
        return Tract.from_json(first) if first and all(other == first for other in others) else None

    def to_pandas(self) -> "pandas.DataFrame":
        return require("pandas", "tables").DataFrame(self.columns)

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """As CSV, Parquet or XLSX, by the name's ending."""
        write_columns(path, self.columns, force=force)

    def _long_context(self) -> dict[str, np.ndarray]:
        phones, steps = len(self.context["file"]), len(self.fractions)
        context = {name: own.repeat(steps) for name, own in self.context.items()}
        fraction = np.tile(self.fractions, phones)
        time = context["start"] + fraction * context["duration"]
        token = np.arange(1, phones + 1).repeat(steps)
        return context | {"token": token, "fraction": fraction.round(6), "time": time.round(9)}

    def _normalised(self) -> dict[str, np.ndarray]:
        """Z-scores by speaker. For formants the mean and spread are the vowels', as in Lobanov (1971)."""
        scored = {}
        for name, values in self.values.items():
            if name in FLAGS or name.endswith("_sd"):
                continue
            scored[name] = np.full(values.shape, np.nan)
            for rows in self.speakers.values():
                known = values[rows[self.is_vowel[rows]] if name in FORMANTS else rows]
                known = known[np.isfinite(known)]
                if len(known) > 1 and np.ptp(known):
                    scored[name][rows] = ((values[rows] - known.mean()) / known.std(ddof=1)).round(DECIMALS)
        return scored


def joined(parts: Sequence[SpeakerPhones]) -> tuple[dict[str, np.ndarray], ...]:
    """The context, values and middles of all the parts. A channel that some lack is NaN there."""
    if not parts:
        raise TonguetraceError("there are no phones to measure")
    context = {name: np.concatenate([part.context[name] for part in parts]) for name in parts[0].context}
    context |= _in_ipa([part.context["phone"].tolist() for part in parts])
    counts = [len(part.context["phone"]) for part in parts]
    values, middles = (_padded([getattr(p, kind) for p in parts], counts) for kind in ("values", "middles"))
    return {name: context[name] for name in _ORDER}, values, middles


def _padded(parts: list[dict[str, np.ndarray]], counts: list[int]) -> dict[str, np.ndarray]:
    shapes = {name: values.shape[1:] for part in parts for name, values in part.items()}
    return {
        name: np.concatenate(
            [
                part[name] if name in part else np.full((count, *shape), np.nan)
                for part, count in zip(parts, counts, strict=True)
            ]
        )
        for name, shape in shapes.items()
    }


def _in_ipa(tiers: list[list[str]]) -> dict[str, np.ndarray]:
    """A tier too short to show its notation takes that of the corpus."""
    usual = notation_of(label for labels in tiers for label in labels)
    notations = [notation_of(labels, usual) for labels in tiers]
    labelled = [(label, own) for labels, own in zip(tiers, notations, strict=True) for label in labels]
    return {
        "ipa": np.array([label_to_ipa(*pair) or "" for pair in labelled], object),
        "stress": np.array([_STRESSES[stress_of(*pair)] for pair in labelled], object),
    }
