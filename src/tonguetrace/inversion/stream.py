"""Inversion as the sound arrives."""

from collections import deque
from dataclasses import replace

import av
import numpy as np
from numpy.typing import ArrayLike

from tonguetrace.acoustics.log_mel import SAMPLE_RATE
from tonguetrace.errors import TonguetraceError
from tonguetrace.face.columns import DISTANCES, LEAST_CONFIDENCE, as_measures
from tonguetrace.inversion import fusion
from tonguetrace.inversion.causal import CausalNetwork, read_out_inputs
from tonguetrace.inversion.channels import SpeakerFrame
from tonguetrace.inversion.estimate import Estimate
from tonguetrace.inversion.listening import FRAME_RATE
from tonguetrace.io.paths import PathLike
from tonguetrace.io.sound import audio_frame, check_sample_rate
from tonguetrace.model.file import Model, load_model
from tonguetrace.tracks import Tracks, frame_times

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

    def __init__(
        self,
        sample_rate: int = SAMPLE_RATE,
        *,
        model: PathLike | Model | None = None,
        speaker: str | None = None,
    ) -> None:
        check_sample_rate("stream", sample_rate)
        self.sample_rate, self._model = int(sample_rate), load_model(model)
        if not self._model.card.outputs.stream:
            raise TonguetraceError(
                f"the model {self._model.card.name} cannot run live; train one with --method network or quick"
            )
        self._network, self._frame = CausalNetwork(self._model.general), SpeakerFrame(self._model, speaker)
        self._resampler = av.AudioResampler("flt", rate=SAMPLE_RATE)
        self._received, self._finished = 0, False
        self._no_frames: Tracks | None = None  # small pieces ask for these very often
        self._faces: deque[np.ndarray] = deque(maxlen=_FACES_KEPT)  # time, confidence, distances
        self._offset, self._seen = np.zeros((2, len(DISTANCES)))
        self._variance, self._filmed = np.zeros(2), False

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
        resampled = self._resampled(audio_frame(samples, self.sample_rate)) if len(samples) else np.zeros(0)
        return self._tracks(self._network.push(resampled))

    def finish(self) -> Tracks:
        """Return the last frames."""
        rest = self._resampled(None) if self._received and not self._finished else np.zeros(0, np.float32)
        self._finished = True
        estimate = self._network.finish(rest)
        count = len(frame_times(self._received / self.sample_rate, FRAME_RATE))
        return self._tracks(estimate[estimate.time < (count - 0.5) / FRAME_RATE])

    def _resampled(self, frame: av.AudioFrame | None) -> np.ndarray:
        return np.concatenate(
            [np.zeros(0, np.float32), *(part.to_ndarray()[0] for part in self._resampler.resample(frame))]
        )

    def _tracks(self, estimate: Estimate) -> Tracks:
        if not len(estimate) and self._no_frames is not None:
            return self._no_frames
        estimate = self._with_face(estimate)
        if read_out := self._model.stream_read_out:
            inputs = read_out_inputs(estimate)
            mean, spread = read_out(inputs, inputs.shape[1]), read_out.spread_at(estimate.speech)
            estimate = replace(estimate, mean=mean.astype(np.float32), spread=spread.astype(np.float32))
        tracks = self._frame.tracks(estimate).noting(
            source="stream", use="both" if self._seen.any() else "sound"
        )
        if not len(tracks):
            self._no_frames = tracks
        return tracks

    def _with_face(self, frames: Estimate) -> Estimate:
        """Frame by frame, with running means where a file's fusion has the whole take's."""
        for index, time in enumerate(frames.time if self._faces and self._model.general.fusion else ()):
            while len(self._faces) > 1 and self._faces[1][0] <= time:
                self._faces.popleft()
            seen_at, confidence, *face = self._faces[0]
            if not (0 <= time - seen_at <= _FACE_HOLDS and confidence >= LEAST_CONFIDENCE):
                continue
            frame = frames[index : index + 1]
            speech = frame.flags[0, 0] + 0.02
            self._variance = 0.98 * self._variance + [
                speech * fusion.relative_variance(frame, self._model.general)[0],
                speech,
            ]
            difference = face - frame.mean[0] @ fusion.SHOWS
            self._seen += np.isfinite(difference)
            self._offset += np.nan_to_num(difference - self._offset) / self._seen.clip(1, _FACE_MEMORY)
            level, weight = self._variance[:1] / self._variance[1], np.array([min(confidence, 1.0)])
            fused = fusion.fuse(
                frame,
                self._model.general,
                (difference - self._offset)[None],
                weight,
                level,
                filmed=self._filmed,
            )
            frames.mean[index], frames.spread[index] = fused.mean[0], fused.spread[0]
        return frames
