"""Inversion as the sound arrives."""

from collections import deque
from functools import cached_property

import av
import numpy as np
from numpy.typing import ArrayLike

from tonguetrace.acoustics.log_mel import BANDS, HOP, SAMPLE_RATE, WINDOW, log_mel, normalise, running_peak
from tonguetrace.errors import TonguetraceError
from tonguetrace.face.columns import DISTANCES, LEAST_CONFIDENCE, as_measures
from tonguetrace.inversion import fusion
from tonguetrace.inversion.channels import Answerer
from tonguetrace.inversion.listening import FRAME_RATE
from tonguetrace.inversion.windows import Frames
from tonguetrace.io.sound import audio_frame, check_sample_rate
from tonguetrace.model.file import load_model
from tonguetrace.tracks import Tracks, frame_times

DELAY = 3  # frames that the network hears past the one that it answers for
CONTEXT = 4  # spectra before a frame's own that the network's stem takes
_FACE_HOLDS = 0.15  # seconds for which a face measure stays good
_FACE_MEMORY = 250  # frames over which the face's offset is learned
_FACES_KEPT = 20_000


class Stream:
    """Sound in pieces of any size, and tracks out, 72.5 ms behind.

    The result does not depend on how the sound is cut, and memory does not grow. It has the
    channels and the frame count that `invert` gives, from a smaller, causal network.

    >>> stream = Stream(sample_rate=16000)
    >>> len(stream.push(np.zeros(8000))) + len(stream.finish())
    25
    """

    def __init__(self, sample_rate: int = SAMPLE_RATE) -> None:
        check_sample_rate("stream", sample_rate)
        self.sample_rate, self._model = int(sample_rate), load_model()
        self._session, self._answer = self._model.session("stream"), Answerer(self._model)
        self._resampler = av.AudioResampler("flt", rate=SAMPLE_RATE)
        self._samples, self._spectra = np.zeros(0, np.float32), np.zeros((0, BANDS), np.float32)
        self._state = np.zeros(self._session.get_inputs()[1].shape, np.float32)
        self._peak, self._received, self._steps, self._finished = -np.inf, 0, 0, False
        self._faces: deque[np.ndarray] = deque(maxlen=_FACES_KEPT)  # time, confidence, distances
        self._offset, self._seen = np.zeros((2, len(DISTANCES)))
        self._doubt, self._filmed = np.zeros(2), False

    def push(self, samples: ArrayLike, face: Tracks | None = None) -> Tracks:
        """Take one channel of samples, and return the frames that are now ready, which may be none.

        `face` holds face measures on the stream's clock. Each counts from its own time on, if it
        is pushed before that frame is ready.
        """
        samples = np.asarray(samples)
        if self._finished:
            raise TonguetraceError("stream: it has finished; start a new Stream")
        if (
            samples.dtype.kind not in "iuf"
            or samples.shape[1:] not in ((), (1,))
            or not samples.ndim
            or not np.isfinite(samples).all()
        ):
            raise TonguetraceError(
                f"stream: needs finite samples of one channel, not {samples.dtype} {samples.shape}"
            )
        if face is not None and len(face):
            measures, self._filmed = as_measures(face).channels, fusion.is_filmed(face)
            columns = [measures.get(name, np.nan * face.time) for name in DISTANCES]
            self._faces.extend(
                np.column_stack([face.time, measures.get("confidence", 1 + 0 * face.time), *columns])
            )
        self._received += len(samples)
        return self._advance(
            self._resampled(audio_frame(samples, self.sample_rate)) if len(samples) else samples[:0]
        )

    def finish(self) -> Tracks:
        """Return the last frames."""
        rest = self._resampled(None) if self._received and not self._finished else np.zeros(0, np.float32)
        self._finished = True
        held = np.r_[self._samples, rest][-1:].repeat(WINDOW + 2 * HOP * (DELAY + 1))
        tracks = self._advance(np.r_[rest, held])
        return tracks.frames(
            tracks.time < len(frame_times(self._received / self.sample_rate, FRAME_RATE)) / FRAME_RATE - 1e-6
        )

    def _resampled(self, frame: av.AudioFrame | None) -> np.ndarray:
        return np.concatenate(
            [np.zeros(0, np.float32), *(part.to_ndarray()[0] for part in self._resampler.resample(frame))]
        )

    def _advance(self, samples: np.ndarray) -> Tracks:
        lead_in = samples[:1].repeat(0 if len(self._samples) else WINDOW // 2)
        self._samples = np.concatenate([self._samples, lead_in, samples.ravel()], dtype=np.float32)
        if (count := (len(self._samples) - WINDOW) // HOP + 1) > 0:
            spectra = log_mel(self._samples, WINDOW // 2 + HOP * np.arange(count))
            peak = running_peak(spectra, self._peak)
            spectra, self._peak, self._samples = (
                normalise(spectra, peak),
                peak[-1, 0],
                self._samples[count * HOP :],
            )
            lead_in = spectra[:1].repeat(0 if len(self._spectra) else CONTEXT, axis=0)
            self._spectra = np.concatenate([self._spectra, lead_in, spectra])
        if (steps := (len(self._spectra) - CONTEXT + 1) // 2) < 1:
            return self._no_frames
        inputs = {"spectra": self._spectra[None, : 2 * steps + CONTEXT - 1], "state": self._state}
        *outputs, self._state = self._session.run(None, inputs)
        index = np.arange(self._steps, self._steps + steps) - DELAY
        self._spectra, self._steps = self._spectra[2 * steps :], self._steps + steps
        frames = {"time": index / FRAME_RATE} | {
            name: part[0] for name, part in zip(("mean", "spread", "flags"), outputs, strict=True)
        }
        return self._tracks(self._with_face({name: values[index >= 0] for name, values in frames.items()}))

    @cached_property
    def _no_frames(self) -> Tracks:
        none = np.zeros((0, len(fusion.CHANNELS)), np.float32)
        return self._tracks({"time": np.zeros(0), "mean": none, "spread": none, "flags": none[:, :3]})

    def _tracks(self, frames: Frames) -> Tracks:
        return self._answer(frames).noting(source="stream", use="both" if self._seen.any() else "sound")

    def _with_face(self, frames: Frames) -> Frames:
        """Frame by frame, with running means where a file's fusion has the whole take's."""
        for index, time in enumerate(frames["time"] if self._faces else ()):
            while len(self._faces) > 1 and self._faces[1][0] <= time:
                self._faces.popleft()
            seen_at, confidence, *face = self._faces[0]
            if not (0 <= time - seen_at <= _FACE_HOLDS and confidence >= LEAST_CONFIDENCE):
                continue
            frame = {name: values[index : index + 1] for name, values in frames.items()}
            speech = frame["flags"][0, 0] + 0.02
            self._doubt = 0.98 * self._doubt + [speech * fusion.doubt(frame, self._model)[0], speech]
            difference = face - frame["mean"][0] @ fusion.SHOWS
            self._seen += np.isfinite(difference)
            self._offset += np.nan_to_num(difference - self._offset) / self._seen.clip(1, _FACE_MEMORY)
            level, weight = self._doubt[:1] / self._doubt[1], np.array([min(confidence, 1.0)])
            fused = fusion.fuse(
                frame, self._model, (difference - self._offset)[None], weight, level, filmed=self._filmed
            )
            frames["mean"][index], frames["spread"][index] = fused["mean"][0], fused["spread"][0]
        return frames
