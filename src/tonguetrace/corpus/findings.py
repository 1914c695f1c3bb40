"""What `check` finds, and how it is told."""

import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, fields
from typing import Literal

from tonguetrace.corpus.description import Corpus
from tonguetrace.io.paths import PathLike
from tonguetrace.io.table import write_rows
from tonguetrace.io.writing import claim

Kind = Literal[
    "unpaired", "unreadable", "units", "anatomy", "moved", "dead", "absent", "names", "gap", "length", "lag"
]
_TOLD_ONE_BY_ONE = 8  # more takes with one fault have one cause, which a long list would hide


@dataclass(frozen=True)
class Finding:
    take: str  # or a speaker's name and "(all takes)"
    kind: Kind
    message: str

    @classmethod
    def of_speaker(cls, speaker: str, kind: Kind, message: str) -> "Finding":
        return cls(f"{speaker} (all takes)", kind, message)

    def __str__(self) -> str:
        return f"{self.take}: {self.kind}: {self.message}"


@dataclass(frozen=True, repr=False)
class Findings:
    """What `check` gives: iterate over it for each `Finding`, or print it."""

    corpus: Corpus
    findings: list[Finding]

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    def __len__(self) -> int:
        return len(self.findings)

    def __getitem__(self, index: int) -> Finding:
        return self.findings[index]

    def __repr__(self) -> str:
        lines = []
        for same in self._by_cause().values():
            if len(same) > _TOLD_ONE_BY_ONE:
                lines.append(f"{same[0].take} and {len(same) - 1} more: {same[0].kind}: {same[0].message}")
            else:
                lines += map(str, same)
        return "\n".join([*lines, f"{self.corpus}; {len(self.takes)} with findings."])

    @property
    def takes(self) -> list[str]:
        """The names of the takes that have a finding of their own."""
        named = {finding.take for finding in self}
        return [take.name for take in self.corpus.takes if take.name in named]

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write a table with a row for each finding."""
        header = [column.name for column in fields(Finding)]
        write_rows(claim(path, suffixes=[".csv"], force=force), list(map(asdict, self)), header)

    def _by_cause(self) -> dict[object, list[Finding]]:
        """Faults of reading have one cause if they differ only in their file and figures."""
        files = {take.name: take.files.values() for take in self.corpus.takes}
        causes: dict[object, list[Finding]] = {}
        for finding in self:
            cause = finding.message
            for path in files.get(finding.take, ()):
                cause = cause.replace(str(path), "").replace(path.name, "")
            is_shared = finding.kind in ("unpaired", "unreadable", "units", "anatomy")
            key = (
                (finding.kind, re.sub(r"[-\d.]+", "", cause.replace(finding.take, "")))
                if is_shared
                else finding
            )
            causes.setdefault(key, []).append(finding)
        return causes
