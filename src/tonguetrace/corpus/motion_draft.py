"""The `[motion]` table of a drafted description, from a sample of the motion files."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.axes import OUR_AXES
from tonguetrace.io.motion import opened_motion, raw_motion, tracks_of
from tonguetrace.io.readers.raw import Layout
from tonguetrace.io.sound import open_sound
from tonguetrace.io.units import PIXELS
from tonguetrace.motion.contours import contour_points
from tonguetrace.motion.plausibility import implausible_range, likely_axes, misplaced_sensors
from tonguetrace.motion.recognition import Proposal, propose_sensors
from tonguetrace.motion.sensors import usual_place, with_standard_names
from tonguetrace.tracks import POINTS, Tracks

Item = TypeVar("Item")

_SAMPLE_SIZE = 9  # files
_ANY_RATE = 100.0  # for looking at positions, where the clock does not matter
# For files that do not say where a sensor ends: an AG500's channels; x y z with three angles, and so on.
_USUAL_LAYOUTS = [Layout(channels=12), *(Layout(columns=count) for count in (6, 7, 3, 2))]
_USUAL_RATES = (25, 30, 50, 60, 100, 120, 125, 200, 250, 400, 500, 1000, 1250)
_RATE_TOLERANCE = 0.015
_NAMES = """Name the sensors in the files' order; "" leaves one out. Models need tongue_tip,
tongue_body or tongue_dorsum, and also use jaw, upper_lip, lower_lip, left_lip_corner and
right_lip_corner. Other names, such as those of reference sensors, are yours to choose."""
_OTHER_KEYS = {
    "rate": "rate = 250",
    "units": 'units = "mm"              # or cm, m, um, mm/100',
    "axes": 'axes = "forward,left,up"  # the way in which each of the file\'s axes grows',
    "lag": "lag = 0.0                 # seconds by which the motion leads the sound",
}


@dataclass(frozen=True)
class MotionDraft:
    settings: dict[str, Any] = field(default_factory=dict)
    comments: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    to_do: tuple[str, ...] = ()

    def agrees_with(self, sensors: Sequence[str]) -> bool:
        """Whether no tongue, jaw or lip sensor that was recognised has another name in `sensors`."""
        pairs = zip(self.settings.get("sensors", ()), sensors, strict=False)
        return all(ours == theirs for ours, theirs in pairs if ours in POINTS)


@dataclass(frozen=True)
class _Sample:
    """One file, read as its format says, and read as bare numbers in its own axes and unit."""

    path: Path
    tracks: Tracks
    bare: Tracks
    own_names: Sequence[str]
    has_clock: bool
    default_axes: str
    default_units: str

    @property
    def live(self) -> list[bool]:
        return [usual_place(self.tracks, point) is not None for point in self.tracks.points]


def draft_motion(files: list[Path], sounds: list[Path]) -> MotionDraft:
    chosen = spread_over(files, _SAMPLE_SIZE)
    samples, error = _samples(chosen, Layout())
    settings: dict[str, Any] = {}
    proposal = None
    if not samples and (guess := _guessed_layout(chosen)):
        settings, samples, proposal = guess
    if not samples:
        hint = ("columns = 3               # values for each sensor", _NAMES, 'sensors = ["tongue_tip"]')
        return MotionDraft(
            {}, (*hint, *_other_keys({})), (), (f"under [motion], state what this asks for: {error}",)
        )
    fullest = max(samples, key=lambda sample: sum(sample.live))
    if contour_points(fullest.tracks):
        draft = _for_a_contour(fullest)
    elif any(point.startswith("tongue_") for point in with_standard_names(fullest.tracks).points):
        draft = _for_named_sensors(fullest)
        if draft.to_do and (proposal := _agreed_proposal(samples)):
            draft = _for_unnamed_sensors(samples, fullest, proposal)
    else:
        draft = _for_unnamed_sensors(samples, fullest, proposal or _agreed_proposal(samples))
    draft = replace(draft, settings=settings | draft.settings)
    if not fullest.has_clock:
        draft = _with_rate(draft, _rate_by_sound(samples, sounds))
    return replace(draft, comments=(*draft.comments, *_other_keys(draft.settings)))


def spread_over(items: Sequence[Item], count: int) -> list[Item]:
    """At most `count` items, evenly from first to last."""
    return [items[index] for index in np.unique(np.linspace(0, len(items) - 1, count).round().astype(int))]


def _samples(files: list[Path], layout: Layout) -> tuple[list[_Sample], TonguetraceError | None]:
    """The files that can be read, and why the first of the others cannot."""
    samples, errors = [], []
    for path in files:
        try:
            samples.append(_sample(path, layout))
        except TonguetraceError as error:
            errors.append(error)
    return samples, next(iter(errors), None)


def _sample(path: Path, layout: Layout) -> _Sample:
    with opened_motion(path) as file:
        raw = raw_motion(file, layout)
        has_clock = raw.time is not None or raw.rate is not None
        layout = layout if has_clock else replace(layout, rate=_ANY_RATE)
        our_axes = OUR_AXES[raw.positions.shape[2]]
        tracks = tracks_of(raw, path, layout)
        bare = tracks_of(raw, path, replace(layout, axes=our_axes, units="mm"))
    default_units = str(np.ravel(raw.units)[0])
    return _Sample(
        path, tracks, bare, raw.own_names or tracks.points, has_clock, raw.axes or our_axes, default_units
    )


def _guessed_layout(files: list[Path]) -> tuple[dict[str, Any], list[_Sample], Proposal] | None:
    """The first usual layout under which the columns make a mouth."""
    for layout in _USUAL_LAYOUTS:
        if layout.channels and files[0].suffix.lower() != ".pos":
            continue
        samples, _ = _samples(files, layout)
        if proposal := _agreed_proposal(samples):
            return (
                {"channels": layout.channels} if layout.channels else {"columns": layout.columns},
                samples,
                proposal,
            )
    return None


def _agreed_proposal(samples: list[_Sample]) -> Proposal | None:
    """What most of the takes show, if hardly any shows otherwise. Sensors may differ by speaker or day."""
    most_live = max((sum(sample.live) for sample in samples), default=0)
    full = [sample for sample in samples if sum(sample.live) == most_live]
    proposals = [proposal for sample in full if (proposal := propose_sensors(sample.bare))]
    if not proposals:
        return None
    votes = Counter(map(_essentials, proposals))
    winner, count = votes.most_common(1)[0]
    if count <= len(full) / 2 or count < 0.75 * len(proposals):
        return None
    return max((p for p in proposals if _essentials(p) == winner), key=lambda proposal: len(proposal.names))


def _essentials(proposal: Proposal) -> tuple[object, ...]:
    """A proposal less the lip corners and the velum, which one take may show and another not."""
    named = frozenset(item for item in proposal.names.items() if item[1] in POINTS)
    return named, proposal.axes, proposal.units


def _for_a_contour(sample: _Sample) -> MotionDraft:
    remark = f"the files hold a tongue contour of {len(contour_points(sample.tracks))} points"
    in_pixels = PIXELS in sample.tracks.units.values()
    return MotionDraft(remarks=(remark,), to_do=("under [motion], state pixels_per_mm",) if in_pixels else ())


def _for_named_sensors(sample: _Sample) -> MotionDraft:
    if doubt := implausible_range(sample.tracks):
        return MotionDraft(to_do=(f"under [motion], state the units: {doubt}",))
    if not (doubt := misplaced_sensors(sample.tracks, sample.default_axes)):
        return MotionDraft()
    if (axes := likely_axes(sample.tracks, sample.default_axes)) and "swapped" not in doubt:
        return MotionDraft({"axes": axes}, remarks=(f"axes {axes} are proposed from where the sensors lie",))
    return MotionDraft(to_do=(f"under [motion], mend the axes or the names: {doubt}",))


def _for_unnamed_sensors(samples: list[_Sample], fullest: _Sample, proposal: Proposal | None) -> MotionDraft:
    points = fullest.tracks.points
    alike = [sample.live for sample in samples if len(sample.live) == len(points)]
    live = dict(zip(points, np.any(alike, axis=0), strict=True))
    own = dict(zip(points, fullest.own_names, strict=True))
    proposed = proposal.names if proposal else {}
    settings: dict[str, Any] = {"sensors": [proposed.get(p, own[p]) if live[p] else "" for p in points]}
    comments = (_NAMES, *_places(fullest, own))
    if proposal is None:
        to_do = (
            "under [motion], give the sensors their names, and the axes: describe cannot tell them from "
            "where the sensors lie and how they move"
        )
        return MotionDraft(settings, comments, to_do=(to_do,))
    settings["axes"] = proposal.axes
    if proposal.units != fullest.default_units:
        settings["units"] = proposal.units
    listed = ", ".join(f"{own[point]} {proposed[point]}" for point in points if point in proposed)
    remark = f"proposed from where the sensors lie and how they move: {listed}; axes {proposal.axes}"
    to_do = "under [motion], check the proposed names against your notes, above all left and right"
    return MotionDraft(settings, ("The names and axes above are proposed.", *comments), (remark,), (to_do,))


def _places(sample: _Sample, names: dict[str, str]) -> list[str]:
    lines = [f"Median position in {sample.path.name}, in its own axes and unit:"]
    for point, name in names.items():
        if (place := usual_place(sample.bare, point)) is not None:
            measured = place if sample.default_axes.count(",") == 2 else place[[0, 2]]
            lines.append(f"  {name}: {', '.join(f'{value:.4g}' for value in measured)}")
    return lines


def _rate_by_sound(samples: list[_Sample], sounds: list[Path]) -> int | None:
    """The usual rate at which the motion lasts as long as its sound."""
    by_stem, rates = {path.stem: path for path in sounds}, []
    for sample in samples:
        with suppress(KeyError, TonguetraceError):
            rates.append(
                len(sample.tracks) / open_sound(by_stem[sample.path.stem], channel=1).read().duration
            )
    fitting = (rate for rate in _USUAL_RATES if rates and abs(np.median(rates) / rate - 1) < _RATE_TOLERANCE)
    return next(fitting, None)


def _with_rate(draft: MotionDraft, rate: int | None) -> MotionDraft:
    if rate is None:
        return replace(draft, to_do=(*draft.to_do, "under [motion], state the rate: the files have no clock"))
    remark = f"a rate of {rate} Hz is proposed, since the motion then lasts as long as the sound"
    return replace(draft, settings=draft.settings | {"rate": rate}, remarks=(*draft.remarks, remark))


def _other_keys(settings: dict[str, Any]) -> tuple[str, ...]:
    lines = [line for key, line in _OTHER_KEYS.items() if key not in settings]
    return ("State only what the files do not:", *lines)
