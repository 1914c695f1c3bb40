"""What is wrong with a corpus. Nothing here changes a file."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from tonguetrace.corpus import lag
from tonguetrace.corpus.description import Corpus
from tonguetrace.corpus.take import Take
from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.motion.cleaning import runs
from tonguetrace.motion.plausibility import implausible_range
from tonguetrace.tracks import POINTS, Progress, Tracks, coordinates

MOVED = 10.0  # mm between a take's mean position and the speaker's usual one
MOVED_CORNER = 15.0  # a smile alone moves a lip corner by over 10 mm
LOOSE = 35.0  # mm from the usual position, which no articulator reaches
LENGTHS_DISAGREE = 0.1
LONG_GAP = 0.1
NOTABLE_LAG = 0.015
_TAKE_OUT_OF_STEP = 0.08
_LEFT_OUT = ("unpaired", "unreadable", "units", "moved", "dead")


@dataclass(frozen=True)
class Finding:
    take: str  # or a speaker's name and "(all takes)"
    kind: str
    message: str

    def __str__(self) -> str:
        return f"{self.take}: {self.kind}: {self.message}"


def check_corpus(
    corpus: Corpus, *, with_sound: bool = True, progress: Progress | None = None
) -> list[Finding]:
    """Without `with_sound`, only what the motion alone shows, which is quick."""
    findings: list[Finding] = []
    # Labels are optional take by take.
    roles, done = [role for role in corpus.description.files if role not in ("labels", "transcript")], 0
    for speaker, takes in corpus.speakers.items():
        samples, pairs = {}, {}
        for take in takes:
            if progress:
                progress((done := done + 1) / len(corpus.takes))
            if missing := [role for role in roles if role not in take.files]:
                has = ", ".join(path.name for path in dict.fromkeys(take.files.values()))
                findings.append(Finding(take.name, "unpaired", f"{has} has no {' or '.join(missing)} file"))
                continue
            try:
                if "motion" in roles:
                    motion = take.motion()
                    findings += _within_take(take, motion)
                    samples[take.name] = motion.frames(slice(None, None, 1 + len(motion) // 300))
                if with_sound:
                    take.labels()
                if with_sound and "sound" in roles:
                    sound = take.sound()
                if with_sound and {"sound", "motion"} <= set(roles):
                    findings += _lengths(take, motion, sound.read().duration)
                    pairs[take.name] = lag.measured_and_estimated(motion, sound)
            except TonguetraceError as error:
                findings.append(Finding(take.name, "unreadable", str(error)))
        findings += _across_takes(speaker, samples)
        findings += _lags(speaker, pairs)
    return findings


def usable_takes(corpus: Corpus, *, keep_faulty: bool = False) -> Corpus:
    """The corpus less the takes that would teach a model something false, which are named."""
    kinds = _LEFT_OUT[:2] if keep_faulty else _LEFT_OUT
    findings = [f for f in check_corpus(corpus, with_sound=False) if f.kind in kinds]
    faulty = {finding.take for finding in findings} & {take.name for take in corpus.takes}
    if len(faulty) == len(corpus.takes):
        raise TonguetraceError(f"{corpus.source}: no take can be used, as in {findings[0]}")
    if faulty:
        names = ", ".join(sorted(faulty)[:20]) + (" and more" if len(faulty) > 20 else "")
        notices.warning(f"leaving out {len(faulty)} takes that check finds faulty: {names}")
    return replace(corpus, takes=[take for take in corpus.takes if take.name not in faulty])


sound_takes = usable_takes  # TO GO


def _within_take(take: Take, motion: Tracks) -> Iterator[Finding]:
    if doubt := implausible_range(motion):
        yield Finding(take.name, "units", doubt)
    for point in motion.points:
        gaps = runs(np.isnan(motion[f"{point}_z"]))
        lengths = np.diff(gaps, axis=1)[:, 0] / motion.rate
        if len(gaps) and lengths.max() > LONG_GAP and _is_alive(motion, point):
            start = motion.time[gaps[lengths.argmax(), 0]]
            message = f"{point} is missing for {lengths.max():.2f} s from {start:.2f} s"
            message += f", and for {lengths.sum():.2f} s in all" * (len(gaps) > 1)
            yield Finding(take.name, "gap", message)


def _lengths(take: Take, motion: Tracks, duration: float) -> Iterator[Finding]:
    own = motion.time[-1] + 1 / motion.rate - take.settings.motion.lag
    if abs(own - duration) > LENGTHS_DISAGREE:
        yield Finding(take.name, "length", f"the motion lasts {own:.3f} s and the sound {duration:.3f} s")


def _is_alive(motion: Tracks, point: str) -> bool:
    if f"{point}_z" not in motion or not np.isfinite(motion[f"{point}_z"]).any():
        return False
    # A reference sensor is still after head correction, but an articulator never is.
    return point not in POINTS or np.nanmax(motion[f"{point}_z"]) > np.nanmin(motion[f"{point}_z"])


def _across_takes(speaker: str, samples: dict[str, Tracks]) -> Iterator[Finding]:
    for point in dict.fromkeys(point for motion in samples.values() for point in motion.points):
        alive = {name: motion for name, motion in samples.items() if _is_alive(motion, point)}
        if not alive:
            yield Finding(f"{speaker} (all takes)", "dead", f"{point} never gives a position that moves")
            continue
        # Some corpora lack a lesser sensor in many takes, and lose nothing by it.
        kind = "dead" if point in POINTS and len(alive) >= len(samples) / 2 else "absent"
        yield from (
            Finding(name, kind, f"{point} gives no position that moves")
            for name in samples
            if name not in alive
        )
        paths = {
            name: np.column_stack(
                [motion.channels.get(n, np.nan * motion.time) for n in coordinates([point], "xyz")]
            )
            for name, motion in alive.items()
        }
        means = np.array([np.ma.masked_invalid(path).mean(axis=0).filled(0) for path in paths.values()])
        usual = _usual(means)
        for (name, path), mean in zip(paths.items(), means, strict=True):
            astray = np.mean(np.sqrt(np.nansum((path - usual) ** 2, axis=1)) > LOOSE)
            if (distance := np.linalg.norm(mean - usual)) > (MOVED_CORNER if "corner" in point else MOVED):
                yield Finding(
                    name, "moved", f"{point} lies {distance:.1f} mm from its place in {speaker}'s other takes"
                )
            elif astray > 0.03:
                yield Finding(
                    name, "moved", f"{point} strays over {LOOSE:.0f} mm in {astray:.0%} of the take"
                )


def _usual(means: np.ndarray) -> np.ndarray:
    """The middle of the largest cluster. A plain median would fall between two equal sittings."""
    candidates = means[:: 1 + len(means) // 200]
    near = np.linalg.norm(candidates[:, None] - means, axis=2) < 0.6 * MOVED
    return np.median(means[near[near.sum(axis=1).argmax()]], axis=0)


def _lags(speaker: str, pairs: dict[str, lag.Pair]) -> Iterator[Finding]:
    if not pairs:
        return
    lead, agreement = lag.motion_lead(list(pairs.values()))
    if agreement < lag.SURE_TOGETHER:
        message = f"the motion does not follow the sound (r {agreement:.2f}); check names, axes and pairing"
        yield Finding(f"{speaker} (all takes)", "lag", message)
    elif abs(lead) >= NOTABLE_LAG:
        yield Finding(
            f"{speaker} (all takes)", "lag", f"{_out_of_step(lead)}; add {lead:.3f} to lag under [motion]"
        )
    for name, pair in pairs.items():
        own, sureness = lag.motion_lead([pair])
        if sureness > lag.SURE_ALONE and abs(own - lead) > _TAKE_OUT_OF_STEP:
            yield Finding(name, "lag", f'{_out_of_step(own)}; sync = "speech" under [prepare] mends it')


def _out_of_step(lead: float) -> str:
    return f"the motion {'leads' if lead > 0 else 'trails'} the sound by {abs(lead) * 1000:.0f} ms"
