"""From raw takes to clean ones on one clock and in one frame (Kroos et al. 2017, section 2.2)."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, get_args

import numpy as np

from tonguetrace.corpus import lag
from tonguetrace.corpus.description import Corpus, open_corpus
from tonguetrace.corpus.head_frame import HeadFrame
from tonguetrace.corpus.prepared_folder import Format, PreparedFolder, Streams
from tonguetrace.corpus.settings import PrepareSettings, Sync, in_description_terms
from tonguetrace.corpus.take import Take
from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.face.columns import as_measures
from tonguetrace.io.paths import PathLike
from tonguetrace.motion import cleaning, frames
from tonguetrace.motion.sync import best_lag, lagged_correlation, trigger_time
from tonguetrace.tracks import Progress, Tracks

_LONGEST_FACE_LAG = 1.0  # seconds, for two systems that were started by hand
_OWN_LAG_DIFFERS = 0.025  # seconds. One take's lag is measured to about half of this.


@dataclass(frozen=True)
class Prepared:
    """The names of the takes that were `written`, and why each of the others `failed`."""

    description: Path
    written: list[str]
    failed: dict[str, str]
    # What the format cannot hold, such as "sound". The description points to the old files for it.
    left_in_place: tuple[str, ...]

    @cached_property
    def corpus(self) -> Corpus:
        return open_corpus(self.description)


def prepare(
    corpus: Corpus | PathLike,
    folder: PathLike,
    *,
    recipe: str | None = None,
    speakers: Sequence[str] = (),
    texts: Sequence[str] = (),
    format: Format = "csv",
    sync: Sync | None = None,
    trigger_channel: int | None = None,
    references: Sequence[str] | None = None,
    max_gap: float | None = None,
    low_pass: float | None = None,
    rate: float | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> Prepared:
    """Write each take's clean motion to `folder`, with a `corpus.toml` that describes the result.

    The steps are those under `[prepare]` in the description, and the options from `sync` to `rate`
    override them. `format` is "csv", "mat" (MVIEW, with sound and labels) or "ssff". The folder is
    left as made with one setting throughout, or else without its `corpus.toml`.

    >>> print(prepare("lab", "filtered", low_pass=15).corpus)
    16 takes of 2 speakers
    """
    corpus = open_corpus(corpus, recipe=recipe, speakers=speakers, texts=texts)
    options: dict[str, Any] = {
        "sync": sync,
        "trigger_channel": trigger_channel,
        "references": None if references is None else tuple(references),
        "max_gap": max_gap,
        "low_pass": low_pass,
        "rate": rate,
    }
    stated = {name: value for name, value in options.items() if value is not None}
    steps = {take.speaker: replace(take.settings.prepare, **stated) for take in corpus.all_takes}
    corpus = corpus.with_takes([take for take in corpus.takes if take.has_motion])
    if not corpus.takes:
        raise TonguetraceError(f"{corpus.source}: has no motion files to prepare")
    for own in steps.values():
        _require_possible(own)
    preparers = {speaker: _Preparer(corpus, speaker, steps[speaker]) for speaker in corpus.speakers}
    palates = {speaker: own.palate for speaker, own in preparers.items() if own.palate is not None}
    output = PreparedFolder(corpus, Path(folder), steps, palates, format, force=force)
    written, failed = [], {}
    for done, take in enumerate(corpus.takes, 1):
        try:
            output.write_take(take, preparers[take.speaker].streams(take))
            written.append(take.name)
        except TonguetraceError as error:
            failed[take.name] = in_description_terms(error)
        if progress:
            progress(done / len(corpus.takes))
    if not written:
        name, why = next(iter(failed.items()))
        raise TonguetraceError(f"{corpus.source}: no take could be prepared, as in {name}: {why}")
    return Prepared(output.finish(), written, failed, _left_in_place(corpus, format))


def _left_in_place(corpus: Corpus, format: Format) -> tuple[str, ...]:
    not_held = ("video",) if format == "mat" else ("sound", "labels", "video")
    return tuple(role for role in not_held if any(role in take.files for take in corpus))


def _require_possible(steps: PrepareSettings) -> None:
    if steps.sync not in get_args(Sync):
        raise TonguetraceError(f"sync is one of {', '.join(get_args(Sync))}, not {steps.sync!r}")
    if steps.sync == "trigger" and steps.trigger_channel is None:
        raise TonguetraceError("sync by trigger needs trigger_channel under [prepare]")
    for name, value in (("max_gap", steps.max_gap), ("low_pass", steps.low_pass)):
        if not 0 <= value < np.inf:
            raise TonguetraceError(f"{name} is 0 or more, not {value}")


class _Preparer:
    """The steps for one speaker, with what all of that speaker's takes share."""

    def __init__(self, corpus: Corpus, speaker: str, steps: PrepareSettings) -> None:
        self.takes, self.steps = corpus.speakers[speaker], steps
        self.frame = HeadFrame.of(corpus.with_motion_of(speaker), steps, corpus.folder)
        if self.frame.is_relative:
            notices.warning(
                f"{speaker}: the sensors are relative to the head already, so it is not corrected"
            )
        self.palate = self._placed_palate()
        self._told_of_angles = False

    def streams(self, take: Take) -> Streams:
        """The clean motion, and the face's markers if the take has a file of them."""
        streams = self._in_frame(take)
        lead = self._lead(take, streams["motion"])
        steps = {name: value for name, value in asdict(self.steps).items() if value is not None}
        return {
            role: self._filtered(tracks.shifted(lead)).noting(prepared=steps, lead=round(lead, 4))
            for role, tracks in streams.items()
        }

    def _placed_palate(self) -> np.ndarray | None:
        try:
            trace = self.takes[0].palate(lateral=True)
        except TonguetraceError:
            if "palate" in self.takes[0].files:
                raise
            return None  # a damaged MVIEW file, which is told in its turn
        return None if trace is None else self.frame.place_palate(trace)

    def _in_frame(self, take: Take) -> Streams:
        motion = self._mended(take.motion(orientations=True))
        face = self._mended(take.motion("face")) if "face" in take.files else None
        if face is not None and self.frame.face_to_motion:
            face = frames.transformed(face, self.frame.face_to_motion)
        if face is not None and self.steps.sync_face:
            face = face.shifted(_face_lead(face, motion))
        # A face file shares the head's correction only if it is in the sensors' frame.
        aligned = face if self.frame.face_to_motion else None
        streams: Streams = {"motion": self.frame.place(motion, aligned)}
        if face is not None:
            streams["face"] = face if aligned is None else self.frame.place(aligned, motion)
        if len(list(streams["motion"])) < len(list(motion)) and not self._told_of_angles:
            notices.warning(
                f"{take.speaker}: the sensors' angles do not hold in the new frame, and are left out"
            )
            self._told_of_angles = True
        return streams

    def _mended(self, tracks: Tracks) -> Tracks:
        """Gaps in orientations stay, but for a reference's, which would take all sensors with them."""
        positions = cleaning.remove_spikes(frames.without_orientations(tracks))
        needed = positions.with_channels(frames.continuous_quaternions(tracks, self.steps.references))
        return tracks.with_channels(cleaning.fill_gaps(needed, max_gap=self.steps.max_gap).channels)

    def _lead(self, take: Take, motion: Tracks) -> float:
        if self.steps.sync == "trigger":
            return trigger_time(take.sound(self.steps.trigger_channel).read())
        if self.steps.sync == "speech":
            pair = self._pairs.get(take.name) or lag.measured_and_estimated(motion, take.sound())
            return _speech_lead(lag.motion_lead([pair]), self._usual_lead)
        return 0.0

    @cached_property
    def _pairs(self) -> dict[str, lag.Pair]:
        pairs = {}
        for take in self.takes:
            # A take that fails here fails again in its turn, and is told then.
            with suppress(TonguetraceError):
                pairs[take.name] = lag.measured_and_estimated(self._in_frame(take)["motion"], take.sound())
        return pairs

    @cached_property
    def _usual_lead(self) -> lag.Lead:
        return lag.motion_lead(list(self._pairs.values()))

    def _filtered(self, tracks: Tracks) -> Tracks:
        """Orientations wrap around, so they are not filtered, and each new frame takes the nearest one."""
        positions = frames.without_orientations(tracks)
        if self.steps.low_pass:
            positions = cleaning.low_pass(positions, self.steps.low_pass)
        if self.steps.rate is None:
            return tracks.with_channels(positions.channels)
        positions = cleaning.resample(positions, self.steps.rate)
        nearest = np.interp(positions.time, tracks.time, np.arange(len(tracks))).round().astype(int)
        return replace(tracks.frames(nearest), time=positions.time).with_channels(positions.channels)


def _speech_lead(own: lag.Lead, usual: lag.Lead) -> float:
    """The speaker's lag is the more exact, so a take keeps its own only where it surely differs."""
    has_usual = usual.correlation >= lag.SURE_TOGETHER
    differs = not has_usual or abs(own.seconds - usual.seconds) > _OWN_LAG_DIFFERS
    if own.correlation > lag.SURE_ALONE and differs:
        return own.seconds
    if not has_usual:
        raise TonguetraceError("its motion does not follow its sound, so no lag can be found")
    return usual.seconds


def _face_lead(face: Tracks, motion: Tracks) -> float:
    """By the lip or jaw measures that both systems give."""
    ours, theirs = as_measures(motion), as_measures(face)
    shared = [name for name in ours if name in theirs]
    pair = theirs.select(shared).at(ours.time).array(), ours.array(shared)
    lead, correlation = best_lag(*lagged_correlation([pair], ours.rate, _LONGEST_FACE_LAG))
    if correlation < lag.SURE_ALONE:
        raise TonguetraceError(
            "its face and its lip or jaw sensors do not move together, so no lag can be found"
        )
    return lead
