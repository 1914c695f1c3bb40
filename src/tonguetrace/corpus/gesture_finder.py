"""One take's gestures: every constriction of some articulators, or the one of each labelled consonant."""

import bisect
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from tonguetrace.alignment.speakers import speaker_of, tiers_of_kind
from tonguetrace.corpus.gesture_corrections import Corrected
from tonguetrace.corpus.gesture_table import Gesture, Lags
from tonguetrace.corpus.take import Take
from tonguetrace.errors import TonguetraceError
from tonguetrace.io.labels import Interval
from tonguetrace.motion.articulators import Articulator, articulator_of
from tonguetrace.motion.cleaning import fill_gaps
from tonguetrace.motion.derived import lip_channels
from tonguetrace.motion.gestures import LABEL_SLACK, THRESHOLD, Landmarks, Span, Trajectory
from tonguetrace.phonetics.ipa import Phone, phone
from tonguetrace.phonetics.notations import to_ipa
from tonguetrace.tracks import Tracks
from tonguetrace.tract.anatomy import PARAMETERS

USUAL_CHANNELS = ("tongue_tip", "tongue_dorsum", "lip_aperture")
# In mm. Where a label says that a consonant is there, a smaller movement can be trusted.
MIN_SIZE, MIN_SIZE_IN_SEGMENT = 2.0, 1.0


@dataclass(frozen=True)
class Search:
    """`find_gestures`' options of the same names."""

    of: tuple[str, ...] = ()
    per_segment: bool = False
    articulators: Mapping[str, str] = field(default_factory=dict)
    threshold: float = THRESHOLD
    min_size: float | None = None
    corrections: Sequence[Corrected] = ()

    def __post_init__(self) -> None:
        if not 0 < self.threshold < 1:
            raise TonguetraceError(f"the threshold lies between 0 and 1, not {self.threshold}")
        if self.min_size is not None and not self.min_size > 0:
            raise TonguetraceError(f"the smallest gesture is above 0 mm, not {self.min_size}")
        if self.articulators and not self.per_segment:
            raise TonguetraceError("articulators are chosen for labels, so they need --per-segment")

    @property
    def size(self) -> float:
        return self.min_size or (MIN_SIZE_IN_SEGMENT if self.per_segment else MIN_SIZE)


class GestureFinder:
    """Finds one take's gestures, and keeps the trajectory that each was measured on."""

    def __init__(self, take: Take, search: Search) -> None:
        self.take, self.search = take, search
        tracks = fill_gaps(take.tracks)
        self._tracks = tracks.with_channels(lip_channels(tracks) | tracks.channels)
        live = [name for name in self._tracks if np.isfinite(self._tracks[name]).any()]
        self._available = {*live, *self._tracks.select(live).points}
        self._corrections = [c for c in search.corrections if c.is_for_file(take.name)]
        tier = _phone_tier(take, must_be_one=search.per_segment)
        self._labels = take.labels(tier) if tier else []
        self._speaker, self._words = speaker_of(tier) or take.speaker, _words_of(take, speaker_of(tier))
        self._searched: dict[Articulator, tuple[Trajectory, list[Span]]] = {}

    def gestures(self) -> list[Gesture]:
        names = [self.take.our_name(name) for name in self.search.of]
        if not self.search.per_segment:
            names = names or [name for name in USUAL_CHANNELS if name in self._available]
            found = [gesture for name in names or self._tracks.points for gesture in self._every(name)]
            return _with_lags(found, key=lambda gesture: gesture.landmarks.max_constriction)
        series = [_with_lags(list(self._of_segments(name)), key=lambda g: g.start) for name in names or [""]]
        return sorted(itertools.chain(*series), key=lambda gesture: gesture.start)

    def trajectory(self, channel: str) -> Trajectory:
        """The smoothed position and speed of a gesture's channel."""
        return self._search(Articulator(channel))[0]

    def _search(self, articulator: Articulator) -> tuple[Trajectory, list[Span]]:
        if articulator not in self._searched:
            trajectory = Trajectory.of(self._tracks_with(articulator.name), *articulator)
            self._searched[articulator] = (
                trajectory,
                trajectory.spans(self.search.size, open_ended=self.search.per_segment),
            )
        return self._searched[articulator]

    def _tracks_with(self, name: str) -> Tracks:
        """The costlier kinds of channel are worked out only for a name that needs them."""
        if name in self._tracks or name in self._tracks.points:
            return self._tracks
        if name in self.take.derived_tracks:
            return self.take.derived_tracks
        if name in (*PARAMETERS, "tongue_width") or "_constriction_" in name:
            return self.take.fitted_tracks
        sensors = ", ".join(self._tracks.points)
        raise TonguetraceError(
            f"{self.take.name}: has no sensor or channel {name}; its sensors are {sensors}"
        )

    def _every(self, name: str) -> Iterator[Gesture]:
        trajectory, spans = self._search(Articulator(name))
        labels = self._labels or self.take.labels()
        ipa = dict(zip(self._labels, to_ipa([interval.label for interval in self._labels]), strict=True))
        own = [segment for segment, symbol in ipa.items() if self._is_made_by(symbol, name)]
        for span in spans:
            landmarks = trajectory.landmarks(span, self.search.threshold)
            gesture = self._row(name, landmarks.onset, landmarks.offset, landmarks.max_constriction)
            peak = landmarks.max_constriction
            if segment := _interval_near(own, peak) or _interval_at(labels, peak):
                word = _interval_at(self._words, (segment.start + segment.end) / 2)
                gesture = replace(gesture, word=word.label) if word else gesture
                gesture = replace(gesture, label=segment.label, ipa=ipa.get(segment) or "")
            yield self._corrected(_measured(gesture, trajectory, landmarks, span), trajectory)

    def _is_made_by(self, ipa: str | None, name: str) -> bool:
        articulator = articulator_of(phone(ipa), self._available) if ipa else None
        return articulator is not None and articulator.name == name

    def _of_segments(self, name: str) -> Iterator[Gesture]:
        """A row for each consonant, on `name` if there is one, and each label that has an articulator."""
        if not (labels := self._labels):
            raise TonguetraceError(
                f"{self.take.name}: has no labels of phones; give --textgrid, or run align"
            )
        chosen = {label: self.take.our_name(own) for label, own in self.search.articulators.items()}
        for (start, end, label), ipa in zip(labels, to_ipa([i.label for i in labels]), strict=True):
            sound = phone(ipa) if ipa else None
            stated = next((chosen[own] for own in spellings(label, ipa or "") if own in chosen), "")
            if stated or (sound and not sound.is_vowel):
                row = replace(self._row("", start, end, (start + end) / 2), label=label, ipa=ipa or "")
                yield self._on_articulator(row, sound, stated or name)

    def _on_articulator(self, row: Gesture, sound: Phone | None, stated: str) -> Gesture:
        """A stated articulator that is the sound's own keeps the direction of the sound's place."""
        own = articulator_of(sound, self._available) if sound else None
        if stated:
            return self._in_segment(row, own if own and own.name == stated else Articulator(stated))
        if own is None:
            return replace(row, flag="no articulator")
        if own.name not in self._available:
            return replace(row, channel=own.name, flag="no sensor")
        return self._in_segment(row, own)

    def _in_segment(self, row: Gesture, articulator: Articulator) -> Gesture:
        trajectory, spans = self._search(articulator)
        row = replace(row, channel=articulator.name)
        if span := trajectory.span_for(spans, row.start, row.end, self.search.size):
            row = _measured(row, trajectory, trajectory.landmarks(span, self.search.threshold), span)
            if span.peak in (span.before, span.after):
                row = replace(row, note="no closing" if span.peak == span.before else "no release")
        else:
            row = replace(row, flag="no gesture" if trajectory.covers(row.start, row.end) else "missing data")
        return self._corrected(row, trajectory)

    def _row(self, channel: str, start: float, end: float, middle: float) -> Gesture:
        word = _interval_at(self._words, middle)
        return Gesture(
            self.take.name,
            self._speaker,
            channel,
            start,
            end,
            motion="estimated" if self.take.is_estimate else "measured",
            word=word.label if word else "",
        )

    def _corrected(self, gesture: Gesture, trajectory: Trajectory) -> Gesture:
        """Where several corrections are for one gesture, the last holds."""
        corrected = next((c for c in reversed(self._corrections) if c.is_for(gesture)), None)
        if corrected is None:
            return gesture
        first, last = trajectory.time[0] - LABEL_SLACK, trajectory.time[-1] + LABEL_SLACK
        if any(time < first or time > last for time in corrected.landmarks):
            raise TonguetraceError(f"{corrected.where}: a landmark lies outside {self.take.name}")
        gesture = _measured(gesture, trajectory, corrected.landmarks)
        return replace(gesture, flag="", note="", corrected="moved" if gesture.is_found else "deleted")


def spellings(label: str, ipa: str) -> tuple[str, str, str]:
    """How a user may name a segment: as it is labelled, without ARPAbet's stress, or in IPA."""
    return label, label.rstrip("012"), ipa


def _phone_tier(take: Take, *, must_be_one: bool) -> str:
    """The stated tier; or else the one of phones, by its name or as the fullest that is not of words."""
    if stated := take.settings.labels.tier:
        return stated
    named = tiers_of_kind(take.tiers, "phones")
    if must_be_one and len(set(map(speaker_of, named))) > 1:
        raise TonguetraceError(f"{take.name}: has the tiers {', '.join(named)}; choose one with --tier")
    others = [name for name in take.tiers if name not in tiers_of_kind(take.tiers, "words")]
    return max(named or others, key=lambda name: ("phon" in name.lower(), len(take.tiers[name])), default="")


def _words_of(take: Take, speaker: str) -> list[Interval]:
    by_speaker = {speaker_of(name): name for name in tiers_of_kind(take.tiers, "words")}
    name = by_speaker.get(speaker) or by_speaker.get("")
    return take.labels(name) if name else []


def _interval_at(intervals: Sequence[Interval], time: float) -> Interval | None:
    index = bisect.bisect_right(intervals, time, key=lambda interval: interval.start) - 1
    return intervals[index] if index >= 0 and time < intervals[index].end else None


def _interval_near(intervals: Sequence[Interval], time: float) -> Interval | None:
    """The one at `time`, or else one whose edge may just have been misplaced."""
    found = (_interval_at(intervals, time + slack) for slack in (0, LABEL_SLACK, -LABEL_SLACK))
    return next(filter(None, found), None)


def _measured(
    row: Gesture, trajectory: Trajectory, landmarks: Landmarks, span: Span | None = None
) -> Gesture:
    closing, release = trajectory.movements(landmarks, span)
    positions = trajectory.positions_at(landmarks)
    return replace(row, landmarks=landmarks, positions=positions, closing=closing, release=release)


def _share_a_gesture(first: Gesture, second: Gesture) -> bool:
    """Whether the second has no closing of its own after the first one's maximum."""
    closes_later = second.landmarks.peak_velocity > first.landmarks.max_constriction
    return first.channel == second.channel and first.is_found and second.is_found and not closes_later


def _with_lags(gestures: list[Gesture], key: Callable[[Gesture], float]) -> list[Gesture]:
    """Each gesture with its lags from the one before it by `key`. Neighbours that share one have none."""
    updated = {gesture: gesture for gesture in gestures}
    in_time = sorted((gesture for gesture in gestures if not np.isnan(key(gesture))), key=key)
    for first, second in itertools.pairwise(in_time):
        earlier, later = first.landmarks, second.landmarks
        updated[second] = replace(updated[second], previous=first.label)
        if _share_a_gesture(first, second):
            for gesture in (first, second):
                updated[gesture] = replace(updated[gesture], note=gesture.note or "shared")
        else:
            lags = Lags(
                later.onset - earlier.onset,
                later.target - earlier.target,
                later.max_constriction - earlier.max_constriction,
                later.target - earlier.release,
            )
            updated[second] = replace(updated[second], lags=lags)
    return list(updated.values())
