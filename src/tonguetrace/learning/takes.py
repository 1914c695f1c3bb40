"""The takes that can be learned from or scored, and the clock that their parts are brought to."""

import numpy as np

from tonguetrace.corpus.checks import usable_takes
from tonguetrace.corpus.description import Corpus
from tonguetrace.corpus.take import Take
from tonguetrace.errors import TonguetraceError
from tonguetrace.io.sound import SAMPLE_RATE
from tonguetrace.tracks import frame_times

MAX_HOURS = 30  # whose sound and features fill about 20 GB


def takes_with_motion(corpus: Corpus, *, keep_faulty: bool = False) -> list[Take]:
    """The usable takes. Those that are left out are named in a notice."""
    if "motion" not in corpus.description.files:
        raise TonguetraceError(f"{corpus.source}: has no motion files, so there is nothing to learn or score")
    takes, seconds = usable_takes(corpus, keep_faulty=keep_faulty).takes, 0.0
    for take in takes:
        seconds += take.clean_motion.time[-1]
        if seconds > MAX_HOURS * 3600:
            raise TonguetraceError(
                f"{corpus.source}: is over the limit of {MAX_HOURS} hours; pick with --speaker"
            )
    return takes


def samples_of(take: Take) -> np.ndarray:
    """At 16 kHz. A take with no sound is silent for as long as its motion lasts."""
    return take.samples.samples if take.has_sound else np.zeros(_sample_count(take), np.float32)


def times_of(take: Take, rate: float) -> np.ndarray:
    """The frames that an estimate of this take has."""
    return frame_times(_sample_count(take) / SAMPLE_RATE, rate)


def _sample_count(take: Take) -> int:
    if take.has_sound:
        return len(take.samples.samples)
    return max(1, round(take.clean_motion.time[-1] * SAMPLE_RATE))
