"""What the face's corrections learn from: open speech and real films, heard clean and in babble."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from tonguetrace.acoustics.log_mel import HOP
from tonguetrace.face.measuring import FaceVideo, track_face
from tonguetrace.inversion.estimate import Estimate
from tonguetrace.inversion.fusion import SeenFace
from tonguetrace.inversion.listening import listen
from tonguetrace.inversion.with_face import seen_at
from tonguetrace.model.file import Model
from training.augment import add_noise, babble, stretch_of
from training.batches import voices
from training.recordings import Recordings
from training.speech import SpeechTake, teaching_speech
from training.time_courses import TimeCourses

FILM_SNRS = (60, 10, 4, 0, -5, -12)  # these give the fusion's levels, which the corrections name by index
_FRAMES = 148  # of a stretch: just under a GRID clip
_LENGTH = 2 * HOP * _FRAMES
_STRETCHES = 2400
_SHARES = {"librispeech": 0.5, "common-voice": 0.4, "speechocean762": 0.1}
_TALKERS = (1, 3, 6, 6, 8)


@dataclass(frozen=True)
class Heard:
    """A stretch's estimate from its clean sound, and those in babble, by their SNR in dB."""

    clean: Estimate
    noisy: dict[float, Estimate]
    like_msak0: np.ndarray | None = None  # the movement that he would make, for a face to be made from
    video: FaceVideo | None = None  # or else the real one

    @cached_property
    def face(self) -> SeenFace:
        return seen_at(self.video.measures, self.clean.time)


def hear_speech(
    model: Model, data: Path, decoded: Path, courses: TimeCourses, rng: np.random.Generator
) -> list[Heard]:
    """Stretches of the open speech, each in light and in heavy babble."""
    recordings, takes = Recordings.load(decoded), teaching_speech(data)
    talkers, corpora = voices(recordings, takes), np.array([take.corpus for take in takes])
    heard = []
    for corpus in rng.choice(list(_SHARES), _STRETCHES, p=list(_SHARES.values())):
        own = recordings.frames(rng.choice(np.flatnonzero(corpora == corpus)))
        samples = stretch_of(recordings.samples[own.start * HOP : own.stop * HOP], _LENGTH, rng)
        noisy = {
            snr: listen(model, add_noise(samples, babble(talkers, _LENGTH, rng, rng.choice(_TALKERS)), snr))
            for snr in (rng.uniform(0, 14), rng.uniform(-10, 1))
        }
        clean = listen(model, samples, ["phones"])
        heard.append(Heard(replace(clean, phones=None), noisy, courses.movement(clean.phones)))
    return heard


def hear_films(
    model: Model, data: Path, decoded: Path, clips: list[SpeechTake], rng: np.random.Generator
) -> list[Heard]:
    """GRID's clips at each of `FILM_SNRS`."""
    talkers, heard = voices(Recordings.load(decoded), teaching_speech(data)), []
    for clip in clips:
        samples = np.resize(clip.samples.samples, _LENGTH)
        noisy = {
            snr: listen(model, add_noise(samples, babble(talkers, _LENGTH, rng, 6), snr)) for snr in FILM_SNRS
        }
        video = track_face(clip.path, tracker="landmarks", mouths=True)
        heard.append(Heard(noisy[FILM_SNRS[0]], noisy, video=video))
    return heard
