"""Two takes on one page: telling them apart, and lining them up in time."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from tonguetrace.alignment.warping import Warp, warp_by_labels, warp_by_sound
from tonguetrace.corpus.take import Take
from tonguetrace.errors import TonguetraceError
from tonguetrace.io.labels import choose_tier
from tonguetrace.pages.shown_take import ShownTake


@dataclass(frozen=True)
class Comparison:
    """`warps` are the ways to line the second take up with the first, best first, by their names."""

    second: ShownTake
    warps: dict[str, Warp]


def compare(first: ShownTake, second: ShownTake) -> Comparison:
    """Two views of one recording, such as its sensors and its estimate, share their clock and labels."""
    same_labels = first.tiers == second.tiers
    if _share_their_sound(first, second):
        return Comparison(replace(second, sound=None, tiers={} if same_labels else second.tiers), {})
    if same_labels and not (first.sound and second.sound):
        return Comparison(replace(second, tiers={}), {})

    ways: dict[str, Callable[[], Warp]] = {}
    if first.sound and second.sound:
        ways["sound"] = partial(warp_by_sound, first.sound, second.sound)
    if first.tiers and second.tiers:
        ways["labels"] = partial(_warp_by_labels, first, second)
    warps, remarks = {}, list(second.remarks)
    for name, find in ways.items():
        try:
            warps[name] = find()
        except TonguetraceError as error:
            remarks.append(f"{str(error).capitalize()}.")
    if not warps:
        remarks.append("It is compared by the clock.")
    return Comparison(replace(second, remarks=tuple(remarks)), warps)


def _share_their_sound(first: ShownTake, second: ShownTake) -> bool:
    return bool(first.sound and second.sound and np.array_equal(first.sound.samples, second.sound.samples))


def _warp_by_labels(first: ShownTake, second: ShownTake) -> Warp:
    """By the finest kind of tier that both have, so that one take's words meet no phones."""
    shared = [name for name in first.tiers if name in second.tiers]
    ours, theirs = ({name: take.tiers[name] for name in shared} or take.tiers for take in (first, second))
    return warp_by_labels(choose_tier(ours, None, first.name), choose_tier(theirs, None, second.name))


def distinct_names(first: Take, second: Take) -> tuple[str, str]:
    """The takes' names. Where those are the same, with as many folders as tell them apart."""
    ours, theirs = (_main_file(take).absolute().parts for take in (first, second))
    if first.name != second.name or ours == theirs or {*second.inputs} <= {*first.inputs}:
        return first.name, second.name
    depth = next(n for n in itertools.count(1) if ours[-n:] != theirs[-n:])
    return Path(*ours[-depth:]).as_posix(), Path(*theirs[-depth:]).as_posix()


def _main_file(take: Take) -> Path:
    return next((path for path in take.files.values() if path.name == take.name), Path(take.name))
