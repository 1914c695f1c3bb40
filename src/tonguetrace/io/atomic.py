"""Going: use `io.writing`, and `PathLike` from `io.paths`."""

from collections.abc import Iterable

from tonguetrace.io.paths import PathLike
from tonguetrace.io.writing import claim, replacing

__all__ = ["PathLike", "refuse_to_overwrite", "replacing", "require_writable"]


def require_writable(path: PathLike) -> None:
    claim(path, force=True)


def refuse_to_overwrite(outputs: Iterable[PathLike], inputs: Iterable[PathLike | None]) -> None:
    inputs = list(inputs)
    for path in outputs:
        claim(path, inputs=inputs, force=True)
