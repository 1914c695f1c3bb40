"""What is wrong with a corpus, and which of its takes can be used. Nothing here changes a file."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from tonguetrace.corpus import lag, sensor_checks
from tonguetrace.corpus.description import Corpus, open_corpus
from tonguetrace.corpus.findings import Finding, Findings, Kind
from tonguetrace.corpus.head_frame import HeadFrame
from tonguetrace.corpus.settings import Role, in_description_terms
from tonguetrace.corpus.take import Take
from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.io.paths import PathLike
from tonguetrace.io.sound import SAMPLE_RATE, open_sound
from tonguetrace.io.writing import claim
from tonguetrace.motion.contours import contour_points
from tonguetrace.tracks import POINTS, Progress, Tracks

LENGTHS_DISAGREE = 0.1  # seconds. Systems stop within a few frames of each other.
NOTABLE_LAG = 0.015  # seconds: under this, the estimate's own error shows
_TAKE_OUT_OF_STEP = 0.08  # seconds from the speaker's lag, far beyond the error of one take's
_FRAMES_KEPT = 300  # of each take, to compare with the speaker's others
_UNUSABLE: tuple[Kind, ...] = ("unpaired", "unreadable")
_FAULTY: tuple[Kind, ...] = ("units", "anatomy", "moved", "dead")
_PAIRED: tuple[Role, ...] = ("motion", "sound", "face", "video")  # labels are optional take by take
_MOST_NAMED = 20


def check(
    corpus: Corpus | PathLike,
    *,
    recipe: str | None = None,
    speakers: Sequence[str] = (),
    texts: Sequence[str] = (),
    with_sound: bool = True,
    output: PathLike | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> Findings:
    """Find missing and unreadable files, wrong units and axes, sensors that moved or died, gaps and lags.

    A take is compared with all of its speaker's, also where `speakers` or `texts` choose a few, and
    after any head correction that the description asks for. Without `with_sound`, lengths and lags
    are left out, which is quick. `output` is a .csv to write.

    >>> print(check("lab", with_sound=False))
    16 takes of 2 speakers; 0 with findings.
    """
    corpus = open_corpus(corpus, recipe=recipe, speakers=speakers, texts=texts)
    if output is not None:
        output = claim(output, suffixes=[".csv"], inputs=corpus.files, force=force)
    findings: list[Finding] = []
    done = 0
    for speaker, takes in corpus.speakers.items():
        checker = _SpeakerCheck(corpus, speaker, with_sound)
        checker.find_frame()
        for take in takes:
            checker.add(take)
            if progress:
                progress((done := done + 1) / len(corpus.takes))
        findings += checker.finish()
    result = Findings(corpus, findings)
    if output is not None:
        result.save(output)
    return result


def usable_takes(corpus: Corpus, *, keep_faulty: bool = False) -> Corpus:
    """The corpus less the takes that cannot be read or would teach something false, which are named.

    The motion is judged as it will be used: as it is read, with none of `prepare`'s steps.
    """
    kinds, chosen = _UNUSABLE if keep_faulty else _UNUSABLE + _FAULTY, {take.name for take in corpus.takes}
    findings: list[Finding] = []
    for speaker, takes in corpus.speakers.items():
        steps, checker = takes[0].settings.prepare, _SpeakerCheck(corpus, speaker, with_sound=False)
        if steps.references or steps.bite_plane:
            notices.warning(
                f"{speaker}: the steps under [prepare] are not applied; use the folder that it writes"
            )
        for take in takes:
            checker.add(take)
        findings += [
            finding for finding in checker.finish() if finding.kind in kinds and finding.take in chosen
        ]
    faulty = sorted({finding.take for finding in findings})
    if len(faulty) == len(chosen):
        raise TonguetraceError(f"{corpus.source}: no take can be used, as in {findings[0]}")
    tell_left_out(faulty, "that check finds faulty")
    usable = chosen.difference(faulty)
    return corpus.with_takes([take for take in corpus.takes if take.name in usable])


def tell_left_out(names: Sequence[str], why: str) -> None:
    if names:
        more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
        takes = "1 take" if len(names) == 1 else f"{len(names)} takes"
        notices.warning(f"leaving out {takes} {why}: {', '.join(names[:_MOST_NAMED])}{more}")


class _SpeakerCheck:
    """Gathers the findings of one speaker's takes, and then those that compare them."""

    def __init__(self, corpus: Corpus, speaker: str, with_sound: bool) -> None:
        self.corpus, self.speaker, self.with_sound = corpus, speaker, with_sound
        self.steps = corpus.speakers[speaker][0].settings.prepare
        self.frame, self.findings = HeadFrame(), list[Finding]()
        self.thinned: dict[str, Tracks] = {}
        self.pairs: dict[str, lag.Pair] = {}
        self.roles = [role for role in _PAIRED if role in corpus.description.files]
        present = {role for take in corpus.all_takes if take.speaker == speaker for role in take.files}
        # A recipe names the sound, which a copy of the corpus may not have at all.
        if "sound" in self.roles and "motion" in present and "sound" not in present:
            self.roles.remove("sound")
            self._of_speaker("absent", "no take has a sound file")

    def find_frame(self) -> None:
        """Judge the motion after the head correction and the bite plane that the description asks for."""
        try:
            if takes := self.corpus.with_motion_of(self.speaker):
                self.frame = HeadFrame.of(takes, self.steps, self.corpus.folder)
                takes[0].palate()
        except TonguetraceError as error:
            self._of_speaker("unreadable", in_description_terms(error))

    def add(self, take: Take) -> None:
        if missing := [role for role in self.roles if role not in take.files]:
            has = ", ".join(dict.fromkeys(path.name for role, path in take.files.items() if role != "palate"))
            self.findings.append(Finding(take.name, "unpaired", f"{has} has no {' or '.join(missing)} file"))
            return
        try:
            motion = self._motion(take) if "motion" in self.roles else None
            if motion is not None:
                self.findings += sensor_checks.within_take(take.name, motion, take.settings.motion.axes)
            _open_other_files(take)
            if self.with_sound and motion is not None and "sound" in self.roles:
                self._against_sound(take, motion)
        except TonguetraceError as error:
            self.findings.append(Finding(take.name, "unreadable", in_description_terms(error)))

    def finish(self) -> list[Finding]:
        chosen = {take.name for take in self.corpus.speakers[self.speaker]}
        others = {
            take.name: take for take in self.corpus.with_motion_of(self.speaker) if take.name not in chosen
        }
        for take in others.values():
            # These only show where the sensors usually are. What is wrong with them was not asked.
            with suppress(TonguetraceError):
                self._motion(take)
        in_order = dict(sorted(self.thinned.items()))
        across = sensor_checks.across_takes(self.speaker, in_order, self.steps.references)
        self.findings += [finding for finding in across if finding.take not in others]
        if self.thinned and not any(_has_articulators(m) or contour_points(m) for m in self.thinned.values()):
            self._of_speaker("names", "no sensor has a name that we know; give sensors under [motion]")
        return self.findings + list(_lags(self.speaker, self.pairs))

    def _of_speaker(self, kind: Kind, message: str) -> None:
        self.findings.append(Finding.of_speaker(self.speaker, kind, message))

    def _motion(self, take: Take) -> Tracks:
        motion = self.frame.place_take(take)
        # By an array of indices, so that the copy does not keep the whole take in memory.
        self.thinned[take.name] = motion.frames(np.arange(0, len(motion), 1 + len(motion) // _FRAMES_KEPT))
        return motion

    def _against_sound(self, take: Take, motion: Tracks) -> None:
        sound = take.sound().read(SAMPLE_RATE)
        length = motion.time[-1] + 1 / motion.rate - take.settings.motion.lag
        if abs(length - sound.duration) > LENGTHS_DISAGREE:
            message = f"the motion lasts {length:.3f} s and the sound {sound.duration:.3f} s"
            self.findings.append(Finding(take.name, "length", message))
        if _has_articulators(motion):
            self.pairs[take.name] = lag.measured_and_estimated(motion, open_sound(sound))


def _has_articulators(motion: Tracks) -> bool:
    return not set(POINTS).isdisjoint(motion.points)


def _open_other_files(take: Take) -> None:
    """Raise what any later use of the take would."""
    take.labels()
    if "sound" in take.files:
        take.sound()
    if "face" in take.files:
        take.motion("face")
    if "video" in take.files and take.picture is None:
        raise TonguetraceError(f"{take.files['video']}: has no picture")


def _lags(speaker: str, pairs: dict[str, lag.Pair]) -> Iterator[Finding]:
    if not pairs:
        return
    usual = lag.motion_lead(list(pairs.values()))
    if usual.correlation < lag.SURE_TOGETHER:
        message = (
            f"the motion does not follow the sound (r {usual.correlation:.2f}); check names, axes and pairing"
        )
        yield Finding.of_speaker(speaker, "lag", message)
    elif abs(usual.seconds) >= NOTABLE_LAG:
        message = f"{_out_of_step(usual.seconds)}; add {usual.seconds:.3f} to lag under [motion]"
        yield Finding.of_speaker(speaker, "lag", message)
    for name, pair in pairs.items():
        own = lag.motion_lead([pair])
        if own.correlation > lag.SURE_ALONE and abs(own.seconds - usual.seconds) > _TAKE_OUT_OF_STEP:
            yield Finding(
                name, "lag", f'{_out_of_step(own.seconds)}; sync = "speech" under [prepare] mends it'
            )


def _out_of_step(lead: float) -> str:
    return f"the motion {'leads' if lead > 0 else 'trails'} the sound by {abs(lead) * 1000:.0f} ms"
